"""`hextile build`: the files that go on a board."""

from pathlib import Path
from typing import Annotated

import typer

from hextools.commands import _options as options
from hextools.system.printing import complain, echo


def build(
    app: Annotated[
        str,
        typer.Argument(help="What to build: a sketch, an app such as hexxagon-ai, or selftest."),
    ],
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write.")],
    board: Annotated[
        str | None,
        typer.Option(
            "--board", help="A board's name, or a board file. The default is rpi_pico_rev2."
        ),
    ] = None,
    source: Annotated[bool, typer.Option("--source", help="Write .py files, not .mpy.")] = False,
    manifest: Annotated[
        bool, typer.Option("--manifest", help="Write source and a manifest.py that freezes it.")
    ] = False,
    arch: Annotated[
        str | None,
        typer.Option(
            "--arch",
            help="The architecture to compile native code for, such as rv32imc on a RISC-V Pico 2.",
        ),
    ] = None,
    mind: options.Mind = None,
) -> None:
    """Write the files that go on a board into a folder."""
    from hexbuild.errors import FirmwareError
    from hexbuild.image import make_frozen_image, make_image
    from hextools.apps import find_app_with
    from hextools.boards import DEFAULT_BOARD, find_board
    from hextools.commands._findings import RefusedError, vet
    from hextools.deploy.folder import write_folder
    from hextools.scenario.inputs import files_of

    firmware, target = find_app_with(app, mind), find_board(board or DEFAULT_BOARD)
    try:
        if manifest:
            image = make_frozen_image(firmware, target, arch)
        else:
            image = make_image(firmware, target, source=source, architecture=arch)
        vet(firmware, target)
    except RefusedError:
        raise typer.Exit(1) from None
    except FirmwareError as error:
        complain(error)
        raise typer.Exit(1) from None
    write_folder(image, out, [target.path, *files_of(firmware)])
    echo(f"{out}: {len(image)} files, {sum(map(len, image.values())):,} bytes")
    if manifest:
        echo("a frozen tile has no loader, so no update can spread to it or through it")
