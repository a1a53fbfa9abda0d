"""Where things are on a tile's flash, and what kind of file a path names."""

from hexboot.handover import APP_FILE, LOADER_FOLDER

MAIN = "main.py"
FREEZE_MANIFEST = "manifest.py"

CHECKSUMS_FILE = "hextile.sha256"
"""The files that hextile wrote, as `sha256sum` lists them. No other file is ever destroyed."""

BOARD_FILE = "loader/board.json"
"""`pins` lists the numbers of those that the tile uses. `mpy` stands in for MicroPython's own."""

KEY_FILE = "hextile.key"
OPEN_FILE = "hextile.open"
"""A tile without a key takes any update if it has this file, and otherwise none."""
NEWEST_FILE = "hextile.newest"
"""When a keyed tile's present app was issued or flashed, in ms. It takes no earlier update."""

OFFER_FILE = "hextile.offer"
"""The header and the manifest of the update that brought the present app."""
ORDER_FILE = "hextile.order"
"""The same of an update that a cable has left, for this tile to try and then to spread."""
SESSION_FILE = "hextile.session"
JOURNAL_FILE = "hextile.journal"

PAGES_FOLDER = "hextile.pages"
SWITCH_FOLDER = "hextile.switch"

WORK_FILES = (JOURNAL_FILE, SESSION_FILE, ORDER_FILE)
"""A cable removes these, in that order, and then `SWITCH_FOLDER`."""

_MODULE_FOLDERS = ("lib/", LOADER_FOLDER + "/")


def is_module(path: str) -> bool:
    return path.startswith(_MODULE_FOLDERS) and path.endswith((".py", ".mpy"))


def is_data(path: str) -> bool:
    return not is_module(path) and path not in (MAIN, FREEZE_MANIFEST, APP_FILE, BOARD_FILE)


def has_forbidden_letter(path: bytes) -> bool:
    return min(path) < ord(" ") or b"\\" in path or b":" in path
