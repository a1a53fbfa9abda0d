"""Carries each tile's report from parent to parent, to the tile that was asked.

A report is the outcome's state and app, the tile's hops, its unjoined faces with `KEYED`, the
length of its serial, the serial, and the reason. It crosses a face in one datagram or several.
"""

from hexloader.transfer import REQUEST
from hextile.compat import TYPE_CHECKING, const

if TYPE_CHECKING:
    from hexloader.neighbour import Neighbour
    from hexloader.outcome import Outcome

KEYED = const(64)
HEAD_BYTES = const(5)

# Bits of a datagram's first byte.
_REPORT = const(REQUEST | 4)
_FIRST = const(1)
_LAST = const(2)

_CHUNK_BYTES = const(15)
_MAX_REPORT_BYTES = const(512)
# Any more are dropped, and a later round asks for them again.
_MAX_WAITING = const(400)


def make_report(outcome: "Outcome", serial: bytes, hops: int, has_key: bool) -> bytes:
    marks = outcome.unjoined | KEYED * has_key
    head = bytes((outcome.state, outcome.app & 255, hops, marks, len(serial)))
    return head + serial + outcome.reason.encode()


class Reports:
    """`waiting` holds those that the parent does not have yet, oldest first."""

    def __init__(self) -> None:
        self.waiting: list[bytes] = []
        self._arriving = [b""] * 6
        self._receiver: Neighbour | None = None
        self._sent = 0

    def receive(self, face: int, datagram: bytearray) -> None:
        start = b"" if datagram[0] & _FIRST else self._arriving[face]
        if not (start or datagram[0] & _FIRST):
            return
        report = self._arriving[face] = (start + datagram[1:])[:_MAX_REPORT_BYTES]
        if datagram[0] & _LAST:
            self._arriving[face] = b""
            if len(report) > HEAD_BYTES and len(self.waiting) < _MAX_WAITING:
                self.waiting.append(report)

    def send(self, parent: "Neighbour | None", members: "list[Neighbour]") -> bool:
        """Return whether the last one has just been delivered."""
        receiver = self._receiver
        if receiver not in members:
            receiver = self._receiver = parent
            self._sent = 0
        if not receiver or receiver not in members or receiver.face.is_sending():
            return False
        report = self.waiting[0]
        if self._sent >= len(report):
            self.waiting.pop(0)
            self._receiver = None
            return self.send(parent, members) if self.waiting else True
        start, self._sent = self._sent, self._sent + _CHUNK_BYTES
        kind = _REPORT | _FIRST * (start == 0) | _LAST * (self._sent >= len(report))
        receiver.face.send(bytes((kind,)) + report[start : self._sent])
        return False
