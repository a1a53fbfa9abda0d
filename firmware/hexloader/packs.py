"""Packs, in which an update's parts travel and wait on the flash.

A pack is a row of records, and fits a block of the flash unless it has only one. A record is a
part's name, its size, the size of what follows, and the part: deflated, or plain if the two sizes
are equal. Only the host deflates, since a Pico cannot.
"""

from struct import pack as pack_fields
from struct import unpack_from

from hexloader.files import PAGE_BYTES, hex_of
from hexloader.manifest import name_of
from hexloader.paths import PAGES_FOLDER
from hextile.compat import TYPE_CHECKING, const

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

SUFFIX = ".pack"
WINDOW_BITS = const(12)
HEAD_BYTES = const(12)

_HEAD_FORMAT = ">8sHH"
_LEAST_WINDOW_BITS = const(8)

try:
    from io import BytesIO

    from deflate import RAW, DeflateIO  # type: ignore[import-not-found, unused-ignore]

    def _inflate(data: bytes, size: int) -> bytes:
        # The window is allocated each time, and none need be larger than the part.
        bits = WINDOW_BITS
        while bits > _LEAST_WINDOW_BITS and size <= 1 << bits - 1:
            bits -= 1
        part: bytes = DeflateIO(BytesIO(data), RAW, bits).read(size)
        return part

except ImportError:
    from zlib import decompressobj, error  # type: ignore[import-not-found, unused-ignore]

    def _inflate(data: bytes, size: int) -> bytes:
        """The same on CPython."""
        try:
            part: bytes = decompressobj(-WINDOW_BITS).decompress(data, size)
        except error:
            return b""
        return part


def make_record(part: bytes, deflated: bytes = b"") -> bytes:
    data = deflated or part
    return pack_fields(_HEAD_FORMAT, bytes.fromhex(name_of(part)), len(part), len(data)) + data


def part_in(record: bytes, max_bytes: int = PAGE_BYTES) -> bytes:
    """Return nothing, or other bytes, for a record that is damaged."""
    _, size, data_bytes = unpack_from(_HEAD_FORMAT, record)
    if not 0 < size <= max_bytes:
        return b""
    try:
        return record[HEAD_BYTES:] if data_bytes == size else _inflate(record[HEAD_BYTES:], size)
    except (EOFError, OSError):
        return b""


def make_pack(records: "Iterable[bytes]") -> bytes:
    """Join as many of the first records as fit."""
    taken: list[bytes] = []
    size = 0
    for record in records:
        size += len(record)
        if taken and size > PAGE_BYTES:
            break
        taken.append(record)
    return b"".join(taken)


def records_in(pack: bytes) -> "Iterator[tuple[str, int, int]]":
    """Yield each one's name, and where it starts and ends."""
    start = 0
    while start + HEAD_BYTES < len(pack):
        name, _, data_bytes = unpack_from(_HEAD_FORMAT, pack, start)
        end = start + HEAD_BYTES + data_bytes
        yield hex_of(name), start, end
        start = end


def file_for(pack: bytes) -> "tuple[str, bytes]":
    """Return a path and its content. A full page is saved bare, or it would take two blocks."""
    if len(pack) > PAGE_BYTES and (page := part_in(pack)):
        return path_of(name_of(page)), page
    return path_of(name_of(pack) + SUFFIX), pack


def path_of(name: str) -> str:
    return PAGES_FOLDER + "/" + name
