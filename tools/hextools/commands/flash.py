"""`hextile flash`: put an app on boards."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from hextools.commands import _options as options
from hextools.system.printing import complain, echo


def flash(
    app: Annotated[
        str,
        typer.Argument(help="What to put on: a sketch, an app such as hexxagon-ai, or selftest."),
    ],
    board: Annotated[
        str | None,
        typer.Option(
            "--board", help="A board's name, or a board file. By default the board is asked."
        ),
    ] = None,
    port: Annotated[
        str | None,
        typer.Option(
            "--port",
            help="The board's serial port, such as /dev/ttyACM0 or COM3. The default is the only"
            " attached board.",
        ),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Flash every attached board.")] = False,
    watch: Annotated[
        bool, typer.Option("--watch", help="Flash each board as it is plugged in, until Ctrl-C.")
    ] = False,
    source: Annotated[bool, typer.Option("--source", help="Copy .py files, not .mpy.")] = False,
    spread: Annotated[
        bool, typer.Option("--spread", help="Pass the app on to every tile that this one reaches.")
    ] = False,
    key: Annotated[
        Path | None,
        typer.Option(
            "--key",
            metavar="FILE",
            help="The file with the secret that signs updates. The default is your own key.",
        ),
    ] = None,
    no_key: Annotated[
        bool, typer.Option("--no-key", help="Let any tile that touches this one update it.")
    ] = False,
    mind: options.Mind = None,
) -> None:
    """Put a program on a board, or on a whole table through one board.

    The exit status is 2 if a port or a board cannot be used. It is 1 if the app has a mistake, if
    the copying broke off, or if a tile failed or did not join a spread. With --spread, the command
    gives up with status 1 once the board has reported nothing for 20 seconds.
    """
    from hexbuild.errors import FirmwareError, InputError
    from hexbuild.image import make_image
    from hextools.apps import find_app_with
    from hextools.boards import board_files, find_board
    from hextools.commands._findings import RefusedError, refuse_if_none_fits, vet
    from hextools.commands._spread import show_spread
    from hextools.deploy.device import FlashError, connect
    from hextools.deploy.flashing import flash_device
    from hextools.deploy.ports import arriving_ports, find_ports
    from hextools.spreading.keys import Key

    if port and (every or watch):
        raise InputError("--port names one board, so it does not go with --all or --watch")
    if spread and (every or watch):
        raise InputError("--spread starts from one board, so it does not go with --all or --watch")
    if key and no_key:
        raise InputError("give --key or --no-key, not both")
    signing_key = None if no_key else Key.named_or_own(key)
    firmware = find_app_with(app, mind)
    wanted = find_board(board) if board else None
    status = 0
    is_flashing = False
    try:
        # A mistake in the sketch shows before any board is stopped.
        candidates = [wanted] if wanted else [find_board(name) for name in board_files()]
        make_image(firmware, candidates[0])
        refuse_if_none_fits(firmware, candidates)
        if watch:
            echo("Plug in boards one after another. Ctrl-C ends.", err=True)
            ports: Iterable[str] = arriving_ports()
        else:
            ports = [port] if port else find_ports(several=every)
        for each in ports:
            is_flashing = True
            try:
                with connect(each) as device:
                    lines = flash_device(
                        device,
                        firmware,
                        wanted,
                        source=source,
                        vet=vet,
                        spread=spread,
                        key=signing_key,
                    )
                    for line in lines:
                        echo(f"{each}: {line}")
                    if spread and not show_spread(device.restart()):
                        status = 1
            except (InputError, FlashError) as error:
                complain(f"{each}: {error}")
                status = max(status, 2 if isinstance(error, InputError) else 1)
            except RefusedError:
                complain(f"{each}: nothing was written")
                status = max(status, 1)
            is_flashing = False
    except RefusedError:
        status = 1
    except FirmwareError as error:
        complain(error)
        status = 1
    except KeyboardInterrupt:
        if is_flashing or not watch:
            raise
    raise typer.Exit(status)
