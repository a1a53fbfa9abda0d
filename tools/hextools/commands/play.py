import json
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hextools.commands import _options as options
from hextools.commands._outputs import independent_outputs
from hextools.system.printing import complain, echo

if TYPE_CHECKING:
    from hextools.stage.game import GameStage


def play(
    context: typer.Context,
    game_name: Annotated[
        str, typer.Argument(metavar="[GAME]", show_default=False, help="The game's name or folder.")
    ] = "hexxagon",
    players: Annotated[
        str | None,
        typer.Option(
            metavar="SEATS",
            help="Who plays, in the order of the colours, as in 3,5. A player is an AI tile's "
            "level, mind:FILE.py for your own AI, or hand:LEVEL for a simulated person who "
            "clicks that level's moves.",
        ),
    ] = None,
    layout: options.Layout = None,
    seed: options.Seed = 0,
    engine: options.Engine = None,
    heap: options.Heap = None,
    cpu: options.Cpu = None,
    link: options.Link = options.LinkName.UART,
    loss: options.Loss = 0,
    speed: Annotated[
        float,
        typer.Option(
            min=0.1, help="The live board runs at most this many times faster than real time."
        ),
    ] = 4,
    trace: options.Trace = None,
    gif: options.Gif = None,
    html: options.Html = None,
    as_json: options.Json = False,
    real: options.Real = None,
    real_at: options.RealAt = None,
    save: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.toml",
            dir_okay=False,
            help="Save the game as a scenario, for run and bestmove. A game that fails or is "
            "interrupted is saved too. The file may replace an earlier saved game, but no "
            "other TOML file.",
        ),
    ] = None,
) -> None:
    """Play a whole game on simulated tiles.

    A simulated person clicks the board through setup and starts it. Moves and positions are read
    from the tiles. The game must start from the layout's position and keep to the invariants that a
    scenario checks, or it ends with status 1.

    A terminal shows the board live, and a pipe gets a line for each move. If the game makes no
    progress for 60 simulated seconds, or 180 on infrared, it ends. The command then names the tiles
    that it was waiting for, and any likely cause.
    """
    from rich.console import Console

    from hexsim import TileCrashedError
    from hextools.checks.ledger import BrokenError
    from hextools.commands import _terminal as terminal
    from hextools.games.registry import find_game
    from hextools.layout import load_layout
    from hextools.scenario.inputs import inputs_of
    from hextools.scenario.report import log_line
    from hextools.scenario.review import refusals_of
    from hextools.scenario.saved import require_save_path, saving
    from hextools.scenario.target import Target
    from hextools.share.recorder import require_html_suffix, sharing
    from hextools.stage.game import GameStage, StalledError
    from hextools.stage.seats import parse_seats, usual_seat_count
    from hextools.system.outfile.paths import require_outputs
    from hextools.trace.files import recording_files, require_recording_suffixes

    if save:
        require_save_path(save)
    game = find_game(game_name)
    if players is None:
        board = load_layout(game.default_layout if layout is None else layout, seed)
        players = ",".join([str(game.default_level)] * usual_seat_count(game, board))
    # This refuses an open seat, which nobody could play here.
    parse_seats(game, players)
    keys = options.of_the_table(context)
    keys["players"] = players
    target = Target.find(game_name, **keys)
    require_recording_suffixes(trace, gif)
    require_html_suffix(html)
    outputs = {"--trace": trace, "--gif": gif, "--html": html, "--save": save}
    require_outputs(outputs, inputs_of(target), scenario="--save")
    with independent_outputs(*outputs.values()) as attempt:
        boards = options.connect_real(context)
        with target.explaining():
            stage = GameStage(target.scenario, **boards.stage_options)
            refusals = refusals_of(target.scenario, target.folder)
        boards.require_seated(stage)

        console = Console()
        view: AbstractContextManager[None] = nullcontext()
        if not as_json:
            live = console.is_terminal
            view = (
                terminal.live_board(stage, console, speed) if live else terminal.plain_lines(stage)
            )
        if real:
            stage.table.log.readers.append(lambda line: echo(log_line(line), err=True))
        keeping = saving(target.scenario, stage, save, attempt) if save else nullcontext()
        error = None
        with sharing(stage, html, target.name, attempt) as problems:
            try:
                with recording_files(stage.table, trace, gif, attempt), keeping, view:
                    stage.finish()
            except TileCrashedError as crash:
                echo(crash.failure.cause.traceback, err=True)
                error = str(crash)
            except (StalledError, BrokenError) as trouble:
                error = str(trouble)
            if refusals and not error:
                error = f"build: {refusals[0]}"
            if error and not stage.table.failures:
                problems.append(("the game", error))

        if as_json:
            echo(json.dumps(_report(stage, error) | boards.to_json()))
        else:
            result = [] if error else terminal.summary(stage)
            for line in (*result, *stage.engine_use.caveats, *boards.lines()):
                echo(line)
        if error:
            complain(error)
        if error or not stage.board.agrees():
            raise typer.Exit(1)


def _report(stage: "GameStage", error: str | None) -> dict[str, Any]:
    """Return the report of `play --json`.

    Returns:
        finished: Whether the game reached its end.
        error: Why it did not, or null.
        start: The first position, in the layout's coordinates.
        final: The last position.
        moves: Each has a `player` and a `move`, which is a list of cells. In Hexxagon those are the
            origin and the target.
        scores: The points, by player.
        winner: The player who won, or null.
        tiles_agree: Whether every tile holds the same state.
    """
    from hextools.scenario.report import run_json

    board = stage.board
    final = board.position if board.record else None
    return {
        "finished": board.is_over and not error,
        "error": error,
        "start": board.start.to_json() if final else None,
        "final": final.to_json() if final else None,
        "moves": [{"player": played.player, "move": played.move} for played in board.moves],
        "scores": final.scores() if final else None,
        "winner": final.winner() if final and board.is_over else None,
        "tiles_agree": board.agrees(),
        **run_json(stage),
    }
