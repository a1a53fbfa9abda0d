"""`hextile install`: put MicroPython packages in a sketch's lib folder."""

from pathlib import Path
from typing import Annotated

import typer

from hextools.system.printing import echo


def install(
    packages: Annotated[
        list[str],
        typer.Argument(
            metavar="PACKAGE...",
            help="A name in micropython-lib, NAME@VERSION, github:OWNER/REPOSITORY, the address "
            "of a .py file, or the address or path of a package.json.",
        ),
    ],
    index: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Look names up in this index, not in micropython-lib."),
    ] = None,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Overwrite files in lib that differ from the package's."),
    ] = False,
) -> None:
    """Install micropython-lib packages into a sketch's lib folder.

    Run it in the sketch's folder. It needs no board. It fetches the source of each package and of
    its dependencies, and writes nothing unless all of them arrive.
    """
    from hextools.project.packages import download, save

    files = {name: content for each in packages for name, content in download(each, index).items()}
    save(files, Path(), replace=replace)
    for name in files:
        echo(f"Installed {name}")
