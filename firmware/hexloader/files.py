"""The flash, with the few operations that MicroPython's `os` lacks.

Whatever may take long is a generator that yields after each write, so that the faces keep talking.
"""

import os
from binascii import hexlify
from hashlib import sha256

from hextile.compat import TYPE_CHECKING, const

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

PAGE_BYTES = const(4096)
"""Files travel in pages, each of which fills one block of the flash."""

_FOLDER = const(0x4000)
_END = const(2)


def exists(path: str) -> bool:
    return _mode(path) != 0


def is_folder(path: str) -> bool:
    return _mode(path) & _FOLDER != 0


def is_file(path: str) -> bool:
    mode = _mode(path)
    return mode != 0 and not mode & _FOLDER


def paths_under(folder: str) -> "Iterator[tuple[str, bool]]":
    """Yield each one, and whether it is a folder."""
    try:
        entries = list(os.ilistdir(folder))  # type: ignore[attr-defined, unused-ignore]
    except OSError:
        return
    for entry in entries:
        path = folder + "/" + entry[0]
        yield path, entry[1] == _FOLDER
        if entry[1] == _FOLDER:
            yield from paths_under(path)


def files_under(folder: str) -> "list[str]":
    return [path for path, is_a_folder in paths_under(folder) if not is_a_folder]


def free_blocks() -> int:
    status = os.statvfs(os.getcwd())
    free: int = status[0] * status[3] // PAGE_BYTES
    return free


def read(path: str, offset: int = 0, count: int = -1) -> bytes:
    """A missing file reads as an empty one, which is also what a power cut leaves of a new one."""
    try:
        with open(path, "rb") as file:
            # MicroPython allocates all that is asked for, which would break up the heap.
            left = max(file.seek(0, _END) - offset, 0)
            file.seek(offset)
            data: bytes = file.read(count if 0 <= count < left else left)
    except OSError:
        return b""
    return data


def pages_of(path: str) -> "Iterator[bytes]":
    offset = 0
    while page := read(path, offset, PAGE_BYTES):
        yield page
        if len(page) < PAGE_BYTES:
            return
        offset += PAGE_BYTES


def write(path: str, data: "bytes | bytearray") -> None:
    write_pieces(path, (data,))


def write_pieces(path: str, pieces: "Iterable[bytes | bytearray]") -> None:
    """On littlefs the old content holds until the new is whole."""
    _make_folders(path)
    with open(path, "wb") as file:
        for piece in pieces:
            file.write(piece)


def move(path: str, to: str) -> None:
    try:
        os.rename(path, to)
    except OSError:
        # Looking first would take half as long again.
        _make_folders(to)
        os.rename(path, to)


def remove(path: str) -> None:
    if exists(path):
        os.remove(path)


def remove_empty_folders(path: str) -> None:
    """Remove those above a path. An empty one would hide a module of the same name."""
    while path := path.rpartition("/")[0]:
        if is_folder(path) and not os.listdir(path):
            os.rmdir(path)


def hex_of(data: bytes) -> str:
    return str(hexlify(data), "ascii")


def digest(data: "bytes | bytearray") -> bytes:
    hashed: bytes = sha256(data).digest()
    return hashed


def _make_folders(path: str) -> None:
    folder = path.rpartition("/")[0]
    if folder and not exists(folder):
        _make_folders(folder)
        os.mkdir(folder)


def _mode(path: str) -> int:
    try:
        mode: int = os.stat(path)[0]
    except OSError:
        return 0
    return mode
