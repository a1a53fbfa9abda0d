"""Moves an update's parts across a face, a pack at a time.

A tile asks one neighbour for some of the parts that it lacks. The answer is a pack of as many as
fit, in chunks that do not wait for each other: blocks on a wire, and datagrams on a slower link.
After a gap or a silence the tile asks again from there on. Nothing is on its way while the tile
saves the pack, which is as well, since a UART is deaf while the flash erases.
"""

from struct import pack, unpack, unpack_from

from hexloader.blocks import BLOCK_BYTES
from hexloader.files import PAGE_BYTES
from hexloader.header import MAX_MANIFEST_BYTES
from hexloader.packs import HEAD_BYTES, make_pack
from hextile.compat import TYPE_CHECKING, buffer, const
from hextile.constants import MAX_DATA_BYTES
from hextile.timer import Timer

if TYPE_CHECKING:
    from collections.abc import Iterator

    from hexloader.blocks import BlockFace
    from hexloader.neighbour import Neighbour
    from hexloader.page_store import PageStore
    from hextile.tile import Tile

REQUEST = const(0x80)
"""A datagram's first byte. Lower ones answer a request, and higher ones are reports."""

# REQUEST, its number, the offset to go on from, a part, and a bit for it and each later one wanted.
_REQUEST_FORMAT = ">BBHHH"
_REQUEST_BYTES = const(8)
_MAX_PARTS = const(16)

# The request's number, and the offset of the bytes that follow.
_CHUNK_FORMAT = ">BH"
_CHUNK_HEAD_BYTES = const(3)
_LAST_CHUNK = const(0x8000)
_MAX_PACK_BYTES = const(HEAD_BYTES + MAX_MANIFEST_BYTES)

# On a wire this outlasts the neighbour's own write to its flash.
_SILENT_ROUND_TRIPS = const(10)
_MAX_SILENCES = const(8)
_SUPPLIED_MS = const(10_000)


class Fetcher:
    """Gets a pack that starts with the first of the parts that are wanted.

    Attributes:
        pack: Empty until it is whole.
        is_supplied: Whether bytes have lately come here, or to a tile on the way here.
    """

    def __init__(self, tile: "Tile") -> None:
        self.pack = b""
        self.is_supplied = False
        self._tile = tile
        self._timeout = Timer(tile)
        self._parts: list[int] = []
        self._part_bits = self._silences = self._silent_ms = 0
        self._arrived = buffer(PAGE_BYTES)
        self._source: Neighbour | None = None
        self._number = tile.random(REQUEST - 1)
        self._is_asked = False
        self._supplied = Timer(tile)

    def want(self, parts: "list[int]") -> None:
        self.pack = b""
        self._parts = parts
        self._source = None

    def choose_source(self, members: "list[Neighbour]", hops: int) -> None:
        """Ask the neighbour that is furthest on, and another if that one goes or stalls."""
        # Only a nearer tile counts, or two would keep each other waiting.
        is_upstream = any(each.is_supplied and each.hops < hops for each in members)
        self.is_supplied = is_upstream or not self._supplied.expired()
        if not self._parts or (self._source in members and self._silences < _MAX_SILENCES):
            return
        first = self._parts[0]
        ahead = [each for each in members if each.parts > first]
        others = [each for each in ahead if each is not self._source] or ahead
        self._source = max(others, key=lambda each: (each.parts, -each.hops)) if others else None
        if self._source:
            end = min(self._source.parts, first + _MAX_PARTS)
            self._part_bits = sum(1 << part - first for part in self._parts if part < end)
            # Another neighbour's pack may differ.
            self._arrived[:] = b""
            self._silences = 0
            self._silent_ms = _SILENT_ROUND_TRIPS * self._source.face.round_trip_ms
            self._ask_again()

    def send(self) -> None:
        if not self._source:
            return
        if self._timeout.expired():
            self._silences += 1
            self._ask_again()
        if not self._is_asked:
            fields = self._number, len(self._arrived), self._parts[0], self._part_bits
            self._is_asked = self._source.face.send(pack(_REQUEST_FORMAT, REQUEST, *fields))
        self._tile.rest(self._timeout.remaining())

    def receive(self, neighbour: "Neighbour", chunk: bytearray) -> bool:
        """Return whether the pack is now whole."""
        if neighbour is not self._source or len(chunk) <= _CHUNK_HEAD_BYTES:
            return False
        number, offset = unpack_from(_CHUNK_FORMAT, chunk)
        if number != self._number:
            return False
        if offset & ~_LAST_CHUNK != len(self._arrived):
            self._ask_again()
            return False
        self._arrived.extend(chunk[_CHUNK_HEAD_BYTES:])
        self._silences = 0
        self._timeout.set(self._silent_ms)
        self._supplied.set(_SUPPLIED_MS)
        if offset & _LAST_CHUNK or len(self._arrived) > _MAX_PACK_BYTES:
            self.want([])
            self.pack = bytes(self._arrived)
        return bool(self.pack)

    def _ask_again(self) -> None:
        self._number = (self._number + 1) % REQUEST
        self._is_asked = False
        self._timeout.set(self._silent_ms)


class Server:
    """Answers the latest request on one face."""

    def __init__(self, face: "BlockFace", store: "PageStore") -> None:
        self.chunks: Iterator[bytes] | None = None
        self._face = face
        self._store = store

    def receive(self, request: bytearray) -> None:
        if len(request) != _REQUEST_BYTES:
            return
        _, number, offset, first, part_bits = unpack(_REQUEST_FORMAT, request)
        end = min(self._store.count, first + _MAX_PARTS)
        parts = [part for part in range(first, end) if part_bits >> part - first & 1]
        answer = make_pack(map(self._store.record, parts))
        if self._face.is_wired():
            self._face.send_blocks(_chunks_of(answer, number % REQUEST, offset, BLOCK_BYTES))
        else:
            self.chunks = _chunks_of(answer, number % REQUEST, offset, MAX_DATA_BYTES)

    def send(self) -> None:
        """Send the next datagram, if the last has arrived."""
        if self.chunks and not self._face.is_sending():
            for chunk in self.chunks:
                self._face.send(chunk)
                return
            self.chunks = None


def _chunks_of(answer: bytes, number: int, offset: int, chunk_bytes: int) -> "Iterator[bytes]":
    while offset < len(answer):
        end = offset + chunk_bytes - _CHUNK_HEAD_BYTES
        marked = offset | _LAST_CHUNK if end >= len(answer) else offset
        yield pack(_CHUNK_FORMAT, number, marked) + answer[offset:end]
        offset = end
