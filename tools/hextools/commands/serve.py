from contextlib import suppress
from typing import Annotated

import typer

from hextools.commands._options import (
    CpuOption,
    EngineOption,
    HeapOption,
    LayoutOption,
    LinkOption,
    LossOption,
    SeedOption,
)


def serve(
    what: Annotated[
        str, typer.Argument(metavar="[GAME|SKETCH.py|SCENARIO.toml]", show_default=False)
    ] = "hexxagon",
    players: Annotated[
        str | None,
        typer.Option(metavar="SEATS", help="Such as open,5. An open seat is played in the page."),
    ] = None,
    layout: LayoutOption = None,
    seed: SeedOption = None,  # type: ignore[assignment]
    engine: EngineOption = None,
    heap: HeapOption = None,
    cpu: CpuOption = None,
    link: LinkOption = None,  # type: ignore[assignment]
    loss: LossOption = None,  # type: ignore[assignment]
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8606,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """Open a live table in the browser."""
    import webbrowser
    from threading import Thread

    from hextools.scenario.target import Target
    from hextools.web.host import Host
    from hextools.web.menu import ready_to_play
    from hextools.web.server import LOOPBACK, listen, make_server

    target = Target.find(
        what,
        players=players,
        layout=layout,
        seed=seed,
        engine=engine and engine.value,
        heap=heap,
        cpu=cpu and cpu.value,
        link=link and link.value,
        loss=loss,
    )
    with target.explaining():
        host = Host(
            target.scenario if target.file else ready_to_play(target.scenario), target.folder
        )
    with listen(port) as listener, suppress(KeyboardInterrupt):
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        typer.echo(f"The table is at {address} (Ctrl-C to stop)")
        if not no_browser:
            # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        make_server(host).run([listener])
