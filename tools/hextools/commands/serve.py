from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hextools.commands import _options as options
from hextools.system.printing import echo

if TYPE_CHECKING:
    from hextools.scenario import Scenario
    from hextools.web.hangs.restarter import Handover


def serve(
    context: typer.Context,
    what: Annotated[
        str,
        typer.Argument(
            metavar="[GAME|SKETCH.py|SCENARIO.toml]",
            show_default=False,
            help="The game, sketch or scenario to put on the table.",
        ),
    ] = "hexxagon",
    players: Annotated[
        str | None,
        typer.Option(
            metavar="SEATS",
            help="Who plays, as in open,5. You play an open seat in the page, and the others are"
            " as for play.",
        ),
    ] = None,
    layout: options.Layout = None,
    seed: options.Seed = None,  # type: ignore[assignment]
    engine: options.Engine = None,
    heap: options.Heap = None,
    cpu: options.Cpu = None,
    link: options.Link = None,  # type: ignore[assignment]
    loss: options.Loss = None,  # type: ignore[assignment]
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port to listen on. 0 takes any free one.")
    ] = 8606,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    board: options.Board = None,
    real: options.Real = None,
    real_at: options.RealAt = None,
    repl: Annotated[
        bool, typer.Option("--repl", help="Let the page, or a scenario, run code on tiles.")
    ] = False,
) -> None:
    """Open a table of simulated tiles in the browser."""
    import secrets
    import webbrowser
    from threading import Thread

    from hextools.web.hangs.restarter import Restarter
    from hextools.web.server.listener import LOOPBACK, listen

    token = secrets.token_urlsafe(16) if repl else ""

    def announce() -> None:
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        address += f"?token={token}" if token else ""
        echo(f"The table is at {address} (Ctrl-C to stop)")
        if not no_browser:
            # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    table = partial(
        _serve, what, options.of_the_table(context), *options.of_real_boards(context), token
    )
    with listen(port) as listener:
        Restarter(table, announce).run(listener)


def _serve(
    what: str,
    keys: dict[str, Any],
    ports: list[str],
    cells: list[tuple[int, int]],
    token: str,
    handover: "Handover",
) -> None:
    """In a process of its own, and again in a new one if a sketch hangs that."""
    from threading import Thread

    from hextools.real.connect import real_boards
    from hextools.scenario.target import Target
    from hextools.web.hangs.heartbeat import Heartbeat
    from hextools.web.input.menu import ready_to_play
    from hextools.web.server.app import make_server
    from hextools.web.server.edits import Edits, ScenarioFile
    from hextools.web.server.reloader import Reloader
    from hextools.web.server.runner import TableRunner

    def find(name: str) -> Target:
        return Target.find(name, repl=bool(token), **keys)

    def scenario_of(found: Target) -> "Scenario":
        scenario = found.scenario if found.file else ready_to_play(found.scenario)
        if scenario.game:
            return scenario
        # The working folder too may be deleted and made anew.
        return scenario.with_paths(found.folder, lambda path: str(path.absolute()))

    target = find(what)
    with real_boards(ports, cells) as boards:
        stage_options = boards.stage_options | {"allows_repl": bool(token)}
        with target.explaining():
            scenario, folder = scenario_of(target), target.folder
            runner = TableRunner(scenario, folder, **stage_options)
        boards.require_seated(runner.session.stage)
        path = target.file and target.file.absolute()
        file = ScenarioFile(path, lambda: scenario_of(find(str(path)))) if path else None
        reloader = Reloader(Edits(scenario, folder, file))
        server = make_server(runner, reloader, token)
        heartbeat = Heartbeat(runner, reloader, handover, **stage_options)
        stop = partial(setattr, server, "should_exit", True)
        Thread(target=heartbeat.run, args=[stop], name="heartbeat", daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run([handover.listener])
        for line in boards.lines():
            echo(line)
