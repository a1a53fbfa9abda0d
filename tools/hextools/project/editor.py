"""Sets a folder up so that pyright and Pylance see what a tile sees, and nothing of the host."""

import json
import shutil
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from hexbuild.boards.pinout import Board
from hextools.project.stubs import copy_stubs, fetch_stubs
from hextools.system.outfile import write_file

CONFIG_FILE = "pyrightconfig.json"
STUBS_FOLDER = ".hextile-stubs"

_BOARD_STUBS = f"{STUBS_FOLDER}/board"
# No path is of this machine, so the file can be committed.
CONFIG = {
    "typeshedPath": _BOARD_STUBS,
    "stubPath": _BOARD_STUBS,
    # With an environment of its own, pyright does not fall back on the host's modules.
    "venvPath": ".",
    "venv": STUBS_FOLDER,
    "extraPaths": ["lib"],
    # The first three run on the host, and the last is other people's code.
    "ignore": ["**/test_*.py", "**/conftest.py", "**/host.py", "lib"],
    "reportMissingModuleSource": "none",
}


def write_config(folder: Path) -> bool:
    """Return whether the folder has our settings. A file of the user's own stays as it is."""
    path = folder / CONFIG_FILE
    if not path.exists():
        write_file(path, json.dumps(CONFIG, indent=2) + "\n")
    # Pyright allows comments, which make the file the user's own.
    with suppress(ValueError):
        settings = json.loads(path.read_bytes())
        paths = ("typeshedPath", "stubPath", "venv")
        return isinstance(settings, dict) and all(settings.get(key) == CONFIG[key] for key in paths)
    return False


def write_stubs(folder: Path, board: Board) -> None:
    """Write hextile's API, which needs no network, and then the board's modules."""
    packages = _emptied(folder / STUBS_FOLDER / "lib" / "site-packages")
    write_file(folder / STUBS_FOLDER / ".gitignore", "*\n")
    for name in ("hextile", "hexgames"):
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(str(files(name)), packages / name, ignore=skipped)
    fetched = fetch_stubs(board)
    copy_stubs(fetched, _emptied(folder / _BOARD_STUBS), board)


def _emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder
