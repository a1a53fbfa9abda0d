"""`hextile editor`: set a folder up for pyright and Pylance."""

import json
from pathlib import Path
from typing import Annotated

import typer

from hextools.commands import _options as options
from hextools.system.printing import echo


def editor(
    folder: Annotated[
        Path, typer.Argument(metavar="[FOLDER]", help="The folder that holds the sketch.")
    ] = Path(),
    board: options.Board = None,
) -> None:
    """Set a folder up so that an editor completes and checks its code.

    It writes pyrightconfig.json, which pyright and Pylance read, unless the folder has one. It
    puts hextile's API and the board's micropython-stubs in .hextile-stubs, which git ignores. The
    first use for a board needs a network. Run it again after you clone the project, upgrade
    hextile or change boards. A Teensy's stubs are of MicroPython 1.26, so they wrongly flag newer
    names and viper's types.
    """
    from hexbuild.errors import InputError
    from hextools.boards import DEFAULT_BOARD, find_board
    from hextools.project.editor import CONFIG, CONFIG_FILE, write_config, write_stubs

    found = find_board(board or DEFAULT_BOARD)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    has_our_settings = write_config(folder)
    write_stubs(folder, found)
    if has_our_settings:
        echo(f"Pyright and Pylance will check this project against {found.pinout.machine}.")
    else:
        echo(f"{folder / CONFIG_FILE} was left as it is. The stubs need these settings in it:")
        echo(json.dumps(CONFIG, indent=2))
