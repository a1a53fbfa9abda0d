"""Before a game: the cluster agrees on a phase, and maps itself with an echo wave.

A lobby version is (epoch, name, phase), and the highest wins. Starting a wave draws a new name, so
of rival waves one survives. Each tile takes the face that the wave came from as its parent, waits
until every neighbour has joined, gathers its children's records and then offers them to its parent.
There is no timeout: whatever disturbs a wave is seen by a neighbour, who calls it off.
"""

from hextile.cluster.advert import (
    IDLE,
    MAPPING,
    PLAYING,
    REFUSED,
    heading_from,
    phase_of,
    publish,
    read,
    write,
)
from hextile.compat import const
from hextile.frames import crc16

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from hextile.cluster.transfer import Transfer
    from hextile.face import Face
    from hextile.tile import Tile

# A lobby advert uses the fields for other things than a game's does.
_NAME = const(2)
_PHASE = const(4)
_CHECK = const(9)
_VERSION_BYTES = const(11)
_REPORT_CRC = const(12)
_DEPTH = const(14)
_STATUS = const(15)
_YOUR_CHILD = const(8)
_REPORT_READY = const(16)
_OFFER = const(16)  # From a playing tile.

_MAP = const(0)
_CRC_START = const(0xFFFF)
_MAX_DOCUMENT_BYTES = const(256)


def is_genuine(face: "Face") -> bool:
    """Whether the neighbour is in a lobby. One damaged frame in 65,536 passes the link's CRC."""
    phase = phase_of(face)
    beacon = face.beacon
    return phase <= MAPPING and beacon[_PHASE] == phase and read(beacon, _CHECK) == _check(beacon)


def ends(lobby: bytearray, game: bytearray) -> bool:
    """Whether a lobby version follows on from a game, which is then over."""
    return read(lobby, _NAME) == read(game, _NAME) and read(lobby, 0) > read(game, 0)


def _check(version: bytearray) -> int:
    return (read(version, 0) * 31 + read(version, _NAME) + version[_PHASE]) & 0xFFFF


class Lobby:
    """One tile's part.

    Attributes:
        phase: IDLE, SETUP, REFUSED or MAPPING.
        seat: What goes into the map for this tile, 0 to 31.
        changed_ms: When the version last changed.
        crc: That of this tile's finished report, or -1.
    """

    def __init__(self, tile: "Tile", transfer: "Transfer", records: bytearray) -> None:
        self.seat = 0
        self.version = bytearray(_VERSION_BYTES)
        self._tile = tile
        self._transfer = transfer
        self._records = records
        self._advert = bytearray(16)
        self.enter(IDLE, 0, 0, None)

    def enter(self, phase: int, epoch: int, name: int, parent: "Face | None") -> None:
        version = self.version
        write(version, 0, epoch)
        write(version, _NAME, name)
        version[_PHASE] = self.phase = phase
        write(version, _CHECK, _check(version))
        self._advert[:_VERSION_BYTES] = version
        self.changed_ms = self._tile.now_ms
        self.crc = -1
        self._parent = parent
        self._heading = self._members = self._gathered = toward = 0
        # Random, so that no two idle tiles look alike and no two maps get the same name.
        self._advert[_DEPTH] = salt = self._tile.random(255)
        if phase == IDLE and epoch:
            self.seat = 0
        if phase == MAPPING:
            if parent:
                self._heading = heading_from(parent)
                self._advert[_DEPTH] = (parent.beacon[_DEPTH] + 1) & 255
                self._members = 1 << parent.index
                toward = parent.beacon[_STATUS] & 7
            self._records[:] = b""
            self._records.append(salt)
            self._records.append(self.seat << 3 | toward)

    def follow(self, face: "Face") -> None:
        beacon = face.beacon
        self.enter(beacon[_PHASE], read(beacon, 0), read(beacon, _NAME), face)

    def poll(self, pulled: "Face | None") -> bool:
        """Do a tick's work. Return True once a wave that began here has mapped the cluster."""
        version = self.version
        for face in self._tile.faces:
            beacon = face.beacon
            is_higher = beacon > version and beacon.find(version) != 0
            if is_higher and is_genuine(face) and not self._is_ending_a_game():
                self.follow(face)
        if self.phase == MAPPING:
            if self.crc >= 0 and not self._parent:
                return True
            crc = self.crc
            if not self._gather(pulled):
                self.enter(REFUSED, read(version, 0) + 1, read(version, _NAME), None)
            elif self.crc != crc:
                # Signing the report has filled this tick.
                self._tile.rest(0)
                return False
        parent = 1 << self._parent.index if self._parent and self.phase == MAPPING else 0
        ready = parent if self.crc >= 0 else 0
        publish(self._tile, self._advert, self.phase, self._heading, parent, ready)
        return False

    def _is_ending_a_game(self) -> bool:
        """Whether a neighbour has yet to hear that. A stranger's version would not tell it."""
        for face in self._tile.faces:
            if phase_of(face) == PLAYING and ends(self.version, face.beacon):
                return True
        return False

    def _gather(self, pulled: "Face | None") -> bool:
        """Collect the children's reports. Return False if the wave can no longer be trusted."""
        members = 0
        complete = True
        for face in self._tile.faces:
            phase = phase_of(face)
            beacon = face.beacon
            bit = 1 << face.index
            if phase == PLAYING:
                members |= bit
                if face is self._parent and not beacon[_STATUS] & _OFFER:
                    return False
            elif phase == MAPPING and beacon.find(self.version) == 0:
                members |= bit
                if heading_from(face) != self._heading:
                    return False
                if beacon[_STATUS] & _YOUR_CHILD and not self._gathered & bit:
                    if self.crc >= 0 or (beacon[_DEPTH] - self._advert[_DEPTH]) & 255 != 1:
                        return False
                    complete = False
                    if beacon[_STATUS] & _REPORT_READY and not self._collect(face, pulled):
                        return False
            elif phase <= MAPPING:
                complete = False
        if self._members & ~members:
            return False
        self._members = members
        if complete and self.crc < 0:
            self.crc = crc16(self._records, _CRC_START)
            write(self._advert, _REPORT_CRC, self.crc)
        return True

    def _collect(self, child: "Face", pulled: "Face | None") -> bool:
        """Pull a child's report and append it. Return False if the map would be too large."""
        report = self._transfer.received
        records = self._records
        if pulled is child and report and self._transfer.crc == read(child.beacon, _REPORT_CRC):
            if len(records) + len(report) > _MAX_DOCUMENT_BYTES:
                return False
            report[0] = len(records) // 2
            records.extend(report)
            self._gathered |= 1 << child.index
            self._tile.rest(0)
        elif not pulled:
            self._transfer.pull(child, _MAP)
        else:
            self._tile.rest(0)
        return True
