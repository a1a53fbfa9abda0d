"""Blocks: the large frames in which an update crosses a wire.

A block is a frame that gives a length and a CRC-32, followed by that many bytes as they are. So
only C ever loops over them. Nothing acknowledges a block, and a damaged one is dropped.
"""

from binascii import crc32
from struct import pack, unpack

from hextile.compat import TYPE_CHECKING, buffer, const
from hextile.face import FOR_SKETCH, Face
from hextile.frames import BLOCK, seal

if TYPE_CHECKING:
    from collections.abc import Iterator

BLOCK_BYTES = const(243)
"""With its frame it fits the 256 bytes that a UART's driver takes without blocking."""

_PAYLOAD_FORMAT = ">BI"
_PAYLOAD_BYTES = const(5)
# Above the bits of `due` that a plain face uses.
_BLOCK_DUE = const(16)
_MAX_WAITING = const(4)
_WIRE_ROUND_TRIP_MS = const(20)


class BlockFace(Face):
    """A face that can also send and receive blocks.

    Attributes:
        blocks: Those that have arrived, oldest first, until the sketch takes them out.
        round_trip_ms: Of a datagram on this link, known from the first tick on.
    """

    def __init__(self, index: int, colors: "list[int]", sequence: int) -> None:
        super().__init__(index, colors, sequence)
        self.blocks: list[bytearray] = []
        self.outgoing: Iterator[bytes] | None = None
        self._arriving = bytearray()
        self.round_trip_ms = self._missing_bytes = self._crc = 0

    def is_wired(self) -> bool:
        """On a slower link a block would keep the neighbour from sending for too long."""
        return self.round_trip_ms <= _WIRE_ROUND_TRIP_MS

    def send_blocks(self, blocks: "Iterator[bytes]") -> None:
        """Send them whenever no other frame is due, in place of any that still wait."""
        self.outgoing = blocks
        self.due |= _BLOCK_DUE

    def hear(self, data: "bytes | bytearray", frame: bytearray) -> int:
        if not self._missing_bytes:
            return super().hear(data, frame)
        self._stream.extend(data)
        news = self._fill_block()
        return news | super().hear(b"", frame) if self._stream else news

    def beat(self, expiry_beats: int) -> int:
        if self.silent_beats:
            # It was cut off, and would swallow the neighbour's heartbeats.
            self._missing_bytes = 0
        return super().beat(expiry_beats)

    def next_frame(self, round_trip_ms: int, heartbeat_ms: int) -> "bytearray | None":
        self.round_trip_ms = round_trip_ms
        self.due &= ~_BLOCK_DUE
        frame = super().next_frame(round_trip_ms, heartbeat_ms)
        if not self.outgoing:
            return frame
        self.due |= _BLOCK_DUE
        if frame:
            return frame
        for block in self.outgoing:
            frame = bytearray(pack(_PAYLOAD_FORMAT, len(block), crc32(block)))
            seal(frame, BLOCK, self.rules_id)
            return frame + block
        self.outgoing = None
        return None

    def _accept(self, kind: int, payload: bytearray) -> int:
        if kind != BLOCK or len(payload) != _PAYLOAD_BYTES:
            return super()._accept(kind, payload)
        self._missing_bytes, self._crc = unpack(_PAYLOAD_FORMAT, payload)
        self._arriving = buffer(self._missing_bytes)
        return self._fill_block()

    def _fill_block(self) -> int:
        """Move its bytes out of the stream of frames. Return the news."""
        taken = self._stream[: self._missing_bytes]
        self._stream[: self._missing_bytes] = b""
        block = self._arriving
        block.extend(taken)
        self._missing_bytes -= len(taken)
        if self._missing_bytes or crc32(block) != self._crc or len(self.blocks) >= _MAX_WAITING:
            return 0
        self.blocks.append(block)
        return FOR_SKETCH
