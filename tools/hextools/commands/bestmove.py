import json
from collections.abc import Iterator
from functools import partial
from random import Random
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hextools.commands import _options as options
from hextools.system.printing import echo

if TYPE_CHECKING:
    from hextools.games.hexxagon import HexxagonPosition


def bestmove(
    level: Annotated[
        str,
        typer.Option(
            "--level",
            metavar="LEVEL",
            help="The AI that chooses: a level from 1 to 8, original-scored, original-counter, "
            "alphabeta:DEPTH or mind:FILE.py.",
        ),
    ] = "5",
    seed: options.Seed = 0,
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE]",
            show_default=False,
            help="A game that play --save kept, any other scenario of a game, or a layout. The "
            "listed moves are followed without running a tile, so the positions stay the "
            "same after a player's code has changed.",
        ),
    ] = None,
    ply: Annotated[
        int | None,
        typer.Option(min=0, help="Answer only the game's position after this many moves."),
    ] = None,
    explain: Annotated[
        bool,
        typer.Option(
            "--explain", help="Also give the moves that the AI weighed, with their scores."
        ),
    ] = False,
) -> None:
    """Ask an AI for its move in Hexxagon positions.

    It reads them from a file, or one a line from standard input.

    A position has 1 to 128 cells, which need not be connected. Cells that no piece could ever reach
    are left out. If the player whose turn it is cannot move, the turn passes on. A bad line stops
    the command with status 2. For a game, each answer also has the ply, the position and the move
    that was played.
    """
    from hextools.arena.builtin import find_builtin
    from hextools.games.hexxagon import GAME
    from hextools.games.hexxagon.lines import answer, position_of, read_positions
    from hextools.layout import load_layout

    ask = partial(answer, player=find_builtin(GAME, level), explains=explain)
    if file and file.lower().endswith(".toml"):
        for position, context in _game_positions(file, ply):
            # Each starts from the seed, so that --ply gives one line of the whole answer.
            echo(json.dumps(ask(position, random=Random(f"{seed}/bestmove")) | context))
        return
    if ply is not None:
        raise typer.BadParameter("it needs a game, as in bestmove game.toml", param_hint="--ply")
    random = Random(f"{seed}/bestmove")
    stdin = typer.get_binary_stream("stdin")
    for position in [position_of(load_layout(file, seed))] if file else read_positions(stdin):
        echo(json.dumps(ask(position, random=random)))


def _game_positions(
    file: str, ply: int | None
) -> Iterator[tuple["HexxagonPosition", dict[str, Any]]]:
    from hexsim import InputError
    from hextools.games.hexxagon import GAME, HexxagonPosition
    from hextools.scenario.saved import course_of
    from hextools.scenario.target import Target

    target = Target.find(file)
    if (target.scenario.game or "").lower() != GAME.name:
        raise InputError(f"{file}: this is not a game of {GAME.name}")
    with target.explaining():
        course = course_of(target.scenario, target.folder)
    if ply is not None and ply >= len(course):
        raise InputError(f"--ply: {file} has plies 0 to {len(course) - 1}")
    for number, (position, played) in enumerate(course):
        assert isinstance(position, HexxagonPosition)
        if ply in (None, number):
            yield position, {"ply": number, "played": played, "position": position.to_json()}
