import json
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hextools.commands._options import (
    CpuOption,
    EngineOption,
    HeapOption,
    JsonOption,
    LayoutOption,
    LinkName,
    LinkOption,
    LossOption,
    SeedOption,
)
from hextools.commands._recording import GifOption, TraceOption

if TYPE_CHECKING:
    from hextools.match import Match


def play(
    game_name: Annotated[str, typer.Argument(metavar="[GAME]", show_default=False)] = "hexxagon",
    players: Annotated[
        str | None,
        typer.Option(
            metavar="SEATS",
            help="Such as 3,5. A seat is an AI tile's level, or hand:LEVEL to play by clicks.",
        ),
    ] = None,
    layout: LayoutOption = None,
    seed: SeedOption = 0,
    engine: EngineOption = None,
    heap: HeapOption = None,
    cpu: CpuOption = None,
    link: LinkOption = LinkName.UART,
    loss: LossOption = 0,
    speed: Annotated[
        float, typer.Option(min=0.1, help="How many times real time the live board runs at.")
    ] = 4,
    trace: TraceOption = None,
    gif: GifOption = None,
    as_json: JsonOption = False,
) -> None:
    """Play a whole game on simulated tiles."""
    from rich.console import Console

    from hexsim import Faults, Table, TileCrashedError
    from hexsim.engines import make_engine
    from hextools.games.registry import find_game
    from hextools.layout import load_layout
    from hextools.match import FoulError, Match, Seat, StalledError, parse_seats, terminal
    from hextools.trace import recording

    game = find_game(game_name)
    board = load_layout(game.default_layout if layout is None else layout, seed)
    if players is None:
        count = len(game.players(board))
        count = count if count in game.player_counts else game.player_counts[0]
        seats = [Seat(game.default_level)] * count
    else:
        seats = parse_seats(game, players)
    table = Table(seed=seed, engine=make_engine(engine, heap, cpu), link=link, faults=Faults(loss))
    match = Match(table, game, board, seats)

    console = Console()
    view: AbstractContextManager[None] = nullcontext()
    if not as_json:
        live = console.is_terminal
        view = terminal.live_board(match, console, speed) if live else terminal.plain_lines(match)
    error = None
    try:
        with recording(table, trace, gif), view:
            match.finish()
    except TileCrashedError as crash:
        typer.echo(crash.failure.cause.traceback, err=True)
        error = str(crash)
    except (StalledError, FoulError) as trouble:
        error = str(trouble)

    if as_json:
        typer.echo(json.dumps(_report(match, error)))
    elif not error:
        typer.echo("\n".join(terminal.summary(match)))
    if error:
        typer.echo(f"hextile: {error}", err=True)
    if error or not match.tiles_agree():
        raise typer.Exit(1)


def _report(match: "Match", error: str | None) -> dict[str, Any]:
    table, positions = match.table, match.positions
    return {
        "finished": match.is_over and not error,
        "error": error,
        "start": positions[0].to_json() if positions else None,
        "final": positions[-1].to_json() if positions else None,
        "moves": [{"player": played.player, "move": played.move} for played in match.moves],
        "scores": positions[-1].scores() if positions else None,
        "winner": positions[-1].winner() if match.is_over else None,
        "tiles_agree": match.tiles_agree(),
        "sim_seconds": table.seconds,
        "frames_sent": table.frames_sent,
        "frames_lost": table.frames_lost,
        "trace_hash": table.trace_hash,
    }
