"""A survey: a tile that remembers a game asks how all now lie, and tells them their cells.

It is an echo wave of datagrams, so it disturbs neither a game nor a lobby until its verdict. Each
tile sends its record toward the asker, who fits the map to them all. Of rival surveys the one with
the highest number goes on. Every datagram starts with that number, around its kind:

    ask      the game's name, then the sender's q and r and the direction of its face
    report   whether it is the last, then up to four records
    verdict  the verdict, the turn and the shift

If no fit is whole, the nearest is used as long as most tiles remember the game, so that the gaps
show. A game takes no tiles from one that more of them remember or are starting. A survey that
changes nothing is repeated, at most 32 s apart. An asker that loses its map calls the survey off,
and the others ask again.
"""

from hextile.cluster.advert import GAME_BYTES, phase_of, read, write
from hextile.cluster.fit import CALLED_OFF, RECORD_BYTES, Fit
from hextile.cluster.grid import STEPS
from hextile.cluster.map import MAX_CELLS
from hextile.cluster.phases import PLAYING
from hextile.cluster.transfer import SURVEY
from hextile.compat import TYPE_CHECKING, buffer, const
from hextile.constants import MAX_DATA_BYTES
from hextile.timer import Timer

if TYPE_CHECKING:
    from collections.abc import Callable

    from hextile.cluster.grid import MapGrid
    from hextile.face import Face
    from hextile.tile import Tile

DECLINES = const(-1)
"""The vote of a tile that will have no part in it."""

_ASK = const(SURVEY)
_REPORT = const(SURVEY + 1)
_VERDICT = const(SURVEY + 2)
_BODY = const(3)
_PLACE = const(_BODY + GAME_BYTES)
_RECORDS = const(_BODY + 1)

# A survey that has been silent for this long has been disturbed.
_PATIENCE_MS = const(8000)
_SENDS_A_TICK = const(3)


class Survey:
    """One tile's part.

    Attributes:
        game: The game that it is for.
        is_busy: Whether `poll` has anything to do.
        verdict, key, heading: The last verdict, and where on the map that puts this tile.
    """

    def __init__(self, tile: "Tile", grid: "MapGrid", vote: "Callable[[bytearray], int]") -> None:
        self.game = bytearray(GAME_BYTES)
        self.is_busy = self._has_verdict = False
        self.verdict = self.key = self.heading = 0
        self._tile = tile
        self._vote = vote
        self._records = buffer(RECORD_BYTES * MAX_CELLS)
        self._fit = Fit(grid, self._records)
        self._packet = buffer(MAX_DATA_BYTES)
        self._patience = Timer(tile)
        self._parent: Face | None = None
        self._number = self._declined_number = -1
        self._q = self._r = self._turn = self._shift = self._room_bytes = 0
        # These have a bit for each face.
        self._to_ask = self._awaited = self._children = 0
        self._to_report = self._to_tell = self._to_decline = 0
        self._is_fitting = False

    def is_under_way(self) -> bool:
        return not self._patience.expired()

    def start(self, game: bytearray, cell: int, heading: int) -> None:
        self.game[:] = game
        self._join(self._tile.random(0xFFFF), None, 0, 0, heading)
        self._fit.begin(cell)

    def hear(self, face: "Face", packet: bytearray) -> None:
        if len(packet) <= _BODY:
            return
        self.is_busy = True
        kind = packet[1]
        number = packet[0] << 8 | packet[2]
        if number != self._number:
            is_stronger = number > self._number or not self.is_under_way()
            if kind == _ASK and len(packet) == _PLACE + 3 and is_stronger:
                self._answer(face, packet, number)
        elif kind == _VERDICT:
            if face is self._parent and len(packet) == _BODY + 4:
                self._conclude(packet[_BODY], packet[_BODY + 1] % 6, read(packet, _BODY + 2))
        elif self._awaited & face.bit:
            self._patience.set(_PATIENCE_MS)
            # A neighbour that asks in turn has another parent.
            if kind == _ASK or packet[_BODY]:
                self._awaited &= ~face.bit
            packet[:_RECORDS] = b""
            if kind == _REPORT and packet:
                self._children |= face.bit
                # What has been passed on counts too, since a stale ask can close a circle.
                if len(packet) <= self._room_bytes:
                    self._room_bytes -= len(packet)
                    self._records.extend(packet)

    def poll(self) -> bool:
        """Send what is due, or fit the map. Return whether that has taken the tick."""
        tile = self._tile
        sent = 0
        for face in tile.faces:
            if phase_of(face) > PLAYING:
                self._awaited &= ~face.bit
            due = self._to_decline | self._to_ask | self._to_report | self._to_tell
            if due & face.bit and sent < _SENDS_A_TICK and not face.is_sending():
                sent += self._send(face)
        if self._is_fitting and not (self._awaited or self._to_ask or sent):
            # The map is gone if this tile has joined a wave or another game meanwhile.
            if not 0 <= self._vote(self.game) < MAX_CELLS:
                self._conclude(CALLED_OFF, 0, 0)
            elif self._fit.step():
                self._conclude(self._fit.verdict(), self._fit.turn, self._fit.shift)
            sent = _SENDS_A_TICK
        if not self.is_under_way():
            self._to_ask = self._to_report = self._awaited = 0
            self._is_fitting = False
        self.is_busy = bool(self.is_under_way() or self._to_decline or self._to_tell)
        if sent:
            tile.rest(0)
        elif self.is_busy:
            tile.rest(tile.heartbeat_ms)
        return sent > 1

    def take_verdict(self) -> bool:
        has_verdict = self._has_verdict
        self._has_verdict = False
        return has_verdict

    def _answer(self, face: "Face", ask: bytearray, number: int) -> None:
        toward = ask[_PLACE + 2] % 6
        # The step as a key is q + 256 r.
        step = STEPS[toward] + 1
        q = ask[_PLACE] + (step & 255) - 1
        r = ask[_PLACE + 1] + (step >> 8)
        ask[_PLACE:] = b""
        ask[:_BODY] = b""
        if self._vote(ask) == DECLINES:
            self._declined_number = number
            self._to_decline |= face.bit
        else:
            self.game[:] = ask
            self._join(number, face, q & 255, r & 255, (toward + 3 - face.index) % 6)

    def _join(self, number: int, parent: "Face | None", q: int, r: int, heading: int) -> None:
        self._number = number
        self._parent = parent
        self._q = q
        self._r = r
        self.heading = heading
        self._records[:] = b""
        self._records.append(q)
        self._records.append(r)
        self._records.append(self._vote(self.game))
        self._room_bytes = RECORD_BYTES * (MAX_CELLS - 1)
        self._children = self._to_tell = self._awaited = 0
        for face in self._tile.faces:
            if face is not parent and phase_of(face) <= PLAYING:
                self._awaited |= face.bit
        self._to_ask = self._awaited
        self._to_report = parent.bit if parent else 0
        self._is_fitting = not parent
        self.is_busy = True
        self._patience.set(_PATIENCE_MS)
        self._tile.rest(0)

    def _conclude(self, verdict: int, turn: int, shift: int) -> None:
        self.verdict = verdict
        self._turn = turn
        self._shift = shift
        q = (self._q ^ 128) - 128
        r = (self._r ^ 128) - 128
        self.key = q * STEPS[turn] + r * STEPS[(turn + 1) % 6] + shift
        self.heading = (self.heading + turn) % 6
        self._has_verdict = verdict != CALLED_OFF
        self._to_tell = self._children
        self._parent = None
        self._patience.set(0)

    def _send(self, face: "Face") -> bool:
        bit = face.bit
        packet = self._packet
        packet[:] = b"\0\0\0"
        number = self._number
        if self._to_decline & bit:
            self._to_decline ^= bit
            number = self._declined_number
            packet[1] = _REPORT
            packet.append(True)
        elif self._to_ask & bit:
            self._to_ask ^= bit
            packet[1] = _ASK
            packet.extend(self.game)
            packet.append(self._q)
            packet.append(self._r)
            packet.append((self.heading + face.index) % 6)
        elif self._to_tell & bit:
            self._to_tell ^= bit
            packet[1] = _VERDICT
            packet.append(self.verdict)
            packet.append(self._turn)
            packet.extend(b"\0\0")
            write(packet, _BODY + 2, self._shift)
        elif not self._write_report(packet):
            return False
        packet[0] = number >> 8
        packet[2] = number & 255
        return face.send(packet)

    def _write_report(self, packet: bytearray) -> bool:
        """Records wait until they fill a datagram, or no more can come."""
        records = self._records
        length = MAX_DATA_BYTES - _RECORDS
        is_last = len(records) <= length and not self._awaited
        if is_last:
            length = len(records)
            self._to_report = 0
        elif len(records) < length:
            return False
        packet[1] = _REPORT
        packet.append(is_last)
        for at in range(length):
            packet.append(records[at])
        records[:length] = b""
        return True
