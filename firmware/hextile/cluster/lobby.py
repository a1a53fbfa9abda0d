"""Before a game: the cluster agrees on a phase, and keeps trying a start until it is mapped.

The highest version wins. Starting a wave draws a new name, so of rival waves one survives.

The tiles that saw a wave disturbed start the next, once they have their neighbours back and no
advert has changed for 2 s. Failing them, any tile does after 30 s. A disturbed wave may return with
only part of the board, so a waiting tile overrules a refusal.
"""

from hextile.cluster.advert import (
    ADVERT_BYTES,
    CELL,
    GAME_BYTES,
    count_on,
    is_ahead,
    phase_of,
    publish_on,
    read,
    write,
)
from hextile.cluster.lobby_advert import (
    DEPTH,
    EPOCH,
    LOBBY_VERSION_BYTES,
    MEMORY,
    NAME,
    REPORT_CRC,
    REPORT_READY,
    SEAT,
    TRY,
    YOUR_CHILD,
    YOUR_SEAT,
    add_check,
    ends,
    is_genuine,
)
from hextile.cluster.phases import IDLE, MAPPING, PLAYING, REFUSED, WAITING
from hextile.cluster.wave import Wave
from hextile.compat import TYPE_CHECKING, buffer, const

if TYPE_CHECKING:
    from hextile.cluster.transfer import Transfer
    from hextile.face import Face
    from hextile.tile import Tile

# In heartbeats. A neighbour that was silent for longer had left before the double click.
_PRESENT_BEATS = const(4)
_RETRY_BEATS = const(8)
# In case the tile that saw the trouble has lost its memory of that.
_LATE_RETRY_BEATS = const(120)


class Lobby:
    """One tile's part.

    Attributes:
        phase: IDLE, SETUP, REFUSED, WAITING or MAPPING.
        seat: What goes into the map for this tile, 0 to 31.
        saved_seat: The one that it had in a start before it rebooted.
        memory: The name of a game that this tile could resume, or nothing.
        advert: What it shows. Neighbours know it by the cell in that.
        changed_ms: When the version last changed.
    """

    def __init__(self, tile: "Tile", transfer: "Transfer", map: bytearray) -> None:
        self.seat = self.saved_seat = 0
        self.version = buffer(ADVERT_BYTES)
        self.memory = buffer(GAME_BYTES)
        self.wave = Wave(tile, transfer, map)
        self._tile = tile
        self.advert = bytearray(ADVERT_BYTES)
        self._seats_around = bytearray(6)
        self._cells_around = bytearray(6)
        self.begin(b"", tile.random(255), 0)

    def begin(self, memory: "bytes | bytearray", cell: int, heading: int) -> None:
        """Start with no history, and perhaps with the memory of a game and of a place in it."""
        self.version[:] = b"\0\0\0\0\0\0\0\0"
        self.memory[:] = memory
        self.advert[CELL] = cell
        self.wave.heading = heading
        self._enter(IDLE, None)

    def announce(self, phase: int, ended: "bytes | bytearray" = b"", tries: int = 0) -> None:
        """Take the cluster to a phase, and end the game of that name if one is given."""
        version = self.version
        version[NAME : NAME + len(ended)] = ended
        if phase == MAPPING:
            write(version, NAME, self._tile.random(0xFFFF))
            write(version, TRY, tries)
        count_on(version, EPOCH)
        self._enter(phase, None)

    def follow(self, face: "Face") -> None:
        phase = phase_of(face)
        if not read(self.version, EPOCH):
            # If this tile has just rebooted or replaced another, its neighbours know its seat.
            self.seat = face.heard[YOUR_SEAT] & 31
            if not self.seat and phase >= WAITING:
                self.seat = self.saved_seat
            self.saved_seat = 0
        self.version[:] = face.heard
        self.version[LOBBY_VERSION_BYTES:] = b""
        self._enter(phase, face)

    def poll(self, pulled: "Face | None", may_map: bool) -> bool:
        """Do a tick's work. Return True once a wave that began here has mapped the cluster."""
        version = self.version
        for face in self._tile.faces:
            if is_genuine(face):
                beacon = face.heard
                if read(beacon, EPOCH):
                    self._seats_around[face.index] = beacon[SEAT]
                is_welcome = may_map or phase_of(face) != MAPPING
                if is_welcome and is_ahead(beacon, version, EPOCH) and not self._is_ending_a_game():
                    was_waiting = self.phase == WAITING
                    self.follow(face)
                    if was_waiting and self.phase == REFUSED:
                        # A disturbed wave may have mapped only a part, so its refusal is void.
                        self.announce(WAITING)
            elif self.phase < WAITING:
                self._seats_around[face.index] = 0
        wave = self.wave
        if self.phase == WAITING and may_map:
            if not self._is_whole():
                self._saw_trouble = True
            elif self.is_quiet(_RETRY_BEATS if self._saw_trouble else _LATE_RETRY_BEATS):
                self.announce(MAPPING, tries=read(version, TRY) % 0xFFFF + 1)
        elif self.phase == MAPPING:
            has_reported = wave.crc >= 0
            if has_reported and not wave.parent:
                return True
            phase = wave.gather(version, pulled) if has_reported or self._is_whole() else WAITING
            if phase != MAPPING:
                self.announce(phase)
            elif wave.crc >= 0 and not has_reported:
                # Signing the report has filled this tick.
                self._tile.rest(0)
                return False
        self._publish()
        return False

    def is_quiet(self, beats: int) -> bool:
        """Whether no neighbour's advert has changed for that long. If one has, look again soon."""
        tile = self._tile
        for face in tile.faces:
            if face.steady_beats < beats:
                tile.rest(tile.heartbeat_ms)
                return False
        return True

    def _enter(self, phase: int, source: "Face | None") -> None:
        version = self.version
        add_check(version, phase)
        self.phase = phase
        self.changed_ms = self._tile.now_ms
        # It falls to the tiles that saw a wave disturbed to start the next.
        self._saw_trouble = not source
        if phase == IDLE and read(version, EPOCH):
            self.seat = 0
        if phase == MAPPING or (self.memory and ends(version, self.memory)):
            self.memory[:] = b""
        if phase == MAPPING:
            self.wave.join(source, self.seat)
        # A retry waits for the neighbours that the double click found.
        if phase < WAITING:
            self._awaited = 0
            for face in self._tile.faces:
                if phase_of(face) <= MAPPING:
                    self._cells_around[face.index] = face.heard[CELL]
        elif not self._awaited or (phase == MAPPING and not read(version, TRY)):
            self._awaited = self._count_neighbours(_PRESENT_BEATS)

    def _is_whole(self) -> bool:
        count = self._count_neighbours(255)
        in_place = displaced = 0
        for face in self._tile.faces:
            if phase_of(face) <= MAPPING:
                if face.heard[CELL] == self._cells_around[face.index]:
                    in_place += 1
                else:
                    displaced += 1
        # A tile that has been moved may have fewer neighbours than it had.
        was_moved = displaced > 0 and displaced >= in_place
        return count >= self._awaited or was_moved

    def _count_neighbours(self, most_silent_beats: int) -> int:
        count = 0
        for face in self._tile.faces:
            if phase_of(face) <= MAPPING and face.silent_beats <= most_silent_beats:
                count += 1
        return count

    def _is_ending_a_game(self) -> bool:
        """Whether a neighbour has yet to hear that. Another lobby's version would not tell it."""
        for face in self._tile.faces:
            if phase_of(face) == PLAYING and ends(self.version, face.heard):
                return True
        return False

    def _publish(self) -> None:
        advert = self.advert
        wave = self.wave
        advert[:LOBBY_VERSION_BYTES] = self.version
        advert[MEMORY:SEAT] = self.memory or b"\0\0\0\0"
        advert[SEAT] = self.seat
        flags = 0
        if self.phase == MAPPING:
            advert[DEPTH] = wave.depth
            write(advert, REPORT_CRC, wave.crc)
            flags = YOUR_CHILD | REPORT_READY if wave.crc >= 0 else YOUR_CHILD
        for face in self._tile.faces:
            advert[YOUR_SEAT] = self._seats_around[face.index]
            publish_on(face, advert, self.phase, wave.heading, flags if face is wave.parent else 0)
