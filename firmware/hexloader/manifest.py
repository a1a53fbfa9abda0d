"""What an update offers: apps, their files, and the pages that those are made of.

It is JSON. A page is named by the start of its SHA-256, so apps and their versions share pages.
"""

import json

from hexboot.handover import APP_FILE, is_fixed
from hexloader.files import PAGE_BYTES, digest, hex_of
from hexloader.paths import has_forbidden_letter
from hextile.compat import TYPE_CHECKING, const

if TYPE_CHECKING:
    from typing import Any

# Who takes an app.
ANY_TILE = "any"
BOARD_TILE = "board"
AI_TILE = "ai"

NAME_BYTES = const(8)


class App:
    """One app, built for one kind of processor.

    Attributes:
        files: The numbers of each file's pages, by its path.
        sha256: Of the lines that the checksums have for these files.
        mpy: The version of its .mpy files, or 0 for source.
        native: The architecture and the subversion of its machine code, if it has any.
        pins: Those that it is known to use.
    """

    def __init__(self, entry: "dict[str, Any]", page_count: int) -> None:
        self.name = str(entry["name"])
        self.role = str(entry["role"])
        self.sha256 = str(entry["sha256"])
        self.mpy = int(entry["mpy"])
        self.native = [int(each) for each in entry["native"]]
        self.pins = [int(each) for each in entry["pins"]]
        self.files = {path: [int(each) for each in pages] for path, pages in entry["files"].items()}
        if APP_FILE not in self.files or len(self.native) not in (0, 2):
            raise ValueError("an app is incomplete")
        for path, pages in self.files.items():
            if not belongs_to_app(path):
                raise ValueError("no app may write " + path)
            if not all(0 <= page < page_count for page in pages):
                raise ValueError("a page is missing")


class Manifest:
    """Anything but a valid manifest raises `ValueError`."""

    def __init__(self, text: bytes) -> None:
        try:
            entries = json.loads(text)
            self.names: list[str] = [name for name, _ in entries["pages"]]
            self.sizes = [int(size) for _, size in entries["pages"]]
            self.apps = [App(entry, len(self.names)) for entry in entries["apps"]]
            is_valid = all(len(bytes.fromhex(name)) == NAME_BYTES for name in self.names)
        except (AttributeError, KeyError, OverflowError, RuntimeError, TypeError):
            is_valid = False
        if not is_valid or not all(0 < size <= PAGE_BYTES for size in self.sizes):
            raise ValueError("the manifest is malformed")


def name_of(page: "bytes | bytearray") -> str:
    return hex_of(digest(page)[:NAME_BYTES])


def belongs_to_app(path: str) -> bool:
    """Return whether an update may touch a path: none that the port or the loader rests on."""
    if path == APP_FILE:
        return True
    # As bytes, since MicroPython looks each new string up among all its names.
    name = path.encode().lower()
    # FAT knows no case, and ignores dots and spaces at the end of a name.
    parts = [part.rstrip(b". ") for part in name.split(b"/")]
    if b"" in parts or has_forbidden_letter(name):
        return False
    top = parts[0]
    if parts == [b"lib"] or top.startswith(b"hextile.") or top.endswith((b".py", b".mpy")):
        return False
    return not is_fixed((b"/".join(parts).partition(b".")[0] + b"/").decode())
