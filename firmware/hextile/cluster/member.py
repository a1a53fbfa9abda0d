"""A tile that is a cell of the board: it holds its place, keeps the barrier and makes moves.

Placement. Every advert says which cell sent it and which way that face points. A tile that no
neighbour agrees with forgets the game, and learns a place again from one that offers it.

Barrier. A tile flags a neighbour in the map's tree once all its other tree neighbours have flagged
the same version. With all their flags it is settled: every tile has held this version. Only then
may it make a move, so rival moves share a parent and nobody rolls back more than one.
"""

from hextile.cluster.advert import (
    GUEST,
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
from hextile.cluster.lobby import Lobby, ends, is_genuine
from hextile.cluster.replica import Replica
from hextile.compat import const
from hextile.timer import Timer

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from hextile.cluster.contracts import Rules
    from hextile.face import Face
    from hextile.tile import Tile

# Offsets and flags in an advert.
_NAME = const(2)
_PLY = const(4)
_VERSION_BYTES = const(11)
_STAMP = const(11)
_SELECTION = const(12)
_CELL = const(14)
_STATUS = const(15)
_ADVERT_BYTES = const(16)
_BARRIER = const(8)
_OFFER = const(16)
_PROPOSAL = const(8)  # From a guest.

_LOADING = const(1)  # hextile.cluster.replica
_MAP = const(0)
_HOLD_MS = const(1500)


class Member(Replica):
    """Call `poll` in every loop, after any of the other methods.

    Attributes:
        lobby: What goes on while `game` is empty.
        cell: This tile's number on the map.
        heading: The map direction of face 0.
        settled: Whether the board is whole and every tile has held this version.
        gaps: A bit for each face that lacks the neighbour which the map gives it.
        selection: 16 bits that any tile may set and all come to share. A move zeroes it.
    """

    def __init__(self, tile: "Tile", rules: "type[Rules]") -> None:
        super().__init__(tile, rules, True)
        self.lobby = Lobby(tile, self._transfer, self.chart.records)
        self.cell = self.heading = self.gaps = self.selection = 0
        self.settled = False
        self._around = bytearray(6)
        # Each has a bit for each face.
        self._inside = self._tree = 0
        self._agreeing = self._flagged = self._informed = self._needy = self._mapping = 0
        self._held_move = 0
        self._hold = Timer(tile)

    def announce(self, phase: int) -> None:
        """Take the whole cluster to IDLE, SETUP, REFUSED or MAPPING, ending any game."""
        version = self.version if self.game else self.lobby.version
        name = self._tile.random(0xFFFF) if phase == MAPPING else read(version, _NAME)
        self.lobby.enter(phase, read(version, 0) + 1, name, None)
        self._forget()

    def select(self, selection: int) -> None:
        self._advert[_STAMP] = (self._advert[_STAMP] + 1) & 255
        self.selection = selection

    def play(self, move: int) -> None:
        """Make a move as soon as this version is settled, unless that takes too long."""
        self._held_move = move
        self._hold.set(_HOLD_MS)

    def poll(self) -> None:
        pulled = self._transfer.poll()
        if self._transfer.served and not pulled:
            return
        if not self.game:
            self._find_game(pulled)
        elif self._stage and self._pace.expired():
            is_loading = self._stage == _LOADING
            if not self._work():
                self.announce(REFUSED)
            elif is_loading and self._stage != _LOADING:
                self._place(self._source)
        else:
            self._take_part(pulled)

    def _forget(self) -> None:
        super()._forget()
        self.settled = False
        self._tile.rest(0)

    def _find_game(self, pulled: "Face | None") -> None:
        lobby = self.lobby
        if lobby.poll(pulled):
            self._open(lobby.version, lobby.crc, None)
            return
        for face in self._tile.faces:
            if self._is_offered(face):
                if not pulled:
                    self._transfer.pull(face, _MAP)
                elif pulled is face and self._take_map(face):
                    return
                else:
                    self._tile.rest(0)

    def _is_offered(self, face: "Face") -> bool:
        offered = phase_of(face) == PLAYING and face.beacon[_STATUS] & _OFFER != 0
        return offered and not ends(self.lobby.version, face.beacon)

    def _place(self, teacher: "Face | None") -> None:
        """Take the cell that a neighbour offers, or that of the wave's root."""
        chart = self.chart
        cell = heading = 0
        if teacher:
            beacon = teacher.beacon
            cell = chart.wall
            if self._is_offered(teacher) and beacon.find(self.game) == 0:
                cell = chart.find(beacon[_CELL] & 127, beacon[_STATUS] & 7)
                heading = heading_from(teacher)
        self.lobby.enter(IDLE, 0, 0, None)
        if cell == chart.wall:
            self._forget()
            return
        self.cell = cell
        self.heading = heading
        self._inside = self._tree = 0
        for index in range(6):
            self._around[index] = other = chart.find(cell, (heading + index) % 6)
            if other != chart.wall:
                self._inside |= 1 << index
            if chart.parent(cell) == other or chart.parent(other) == cell:
                self._tree |= 1 << index

    def _take_part(self, pulled: "Face | None") -> None:
        tile = self._tile
        ahead = self._survey(pulled)
        if not self.game:
            return
        if self._stage:
            tile.rest(self._pace.remaining())
        elif ahead:
            self._follow(ahead, pulled is ahead)
            # What was surveyed may be out of date now, and a tick that played a move is full.
            if self._stage or ahead.beacon.find(self.version) == 0:
                return
        elif self.settled and not self._hold.expired():
            self._hold.set(0)
            if self._advance(self._held_move, None):
                return
        advert = self._advert
        advert[:_VERSION_BYTES] = self.version
        write(advert, _SELECTION, self.selection)
        advert[_CELL] = self.cell
        flags = self._barrier()
        publish(tile, advert, PLAYING, self.heading, flags, self._offers())
        for face in tile.faces:
            if face.retry_ms | face.due and (self._informed & ~flags) >> face.index & 1:
                face.confirm_value()

    def _adopted(self) -> None:
        self._advert[_STAMP] = self.selection = self.lobby.seat = 0
        self.settled = False
        self._hold.set(0)

    def _survey(self, pulled: "Face | None") -> "Face | None":
        """Read all six adverts. Return a neighbour that holds a higher version, if one does."""
        version = self.version
        agreeing = flagged = informed = needy = mapping = 0
        ahead = guest = None
        for face in self._tile.faces:
            beacon = face.beacon
            if len(beacon) != _ADVERT_BYTES:
                continue
            index = face.index
            status = beacon[_STATUS]
            phase = status >> 5
            if phase == PLAYING:
                if beacon[_CELL] != self._around[index]:
                    continue
                if status & 7 != (self.heading + index + 3) % 6:
                    continue
                if beacon.find(version) == 0:
                    agreeing |= 1 << index
                    if status & _BARRIER:
                        flagged |= 1 << index
                    if self._share_selection(beacon):
                        informed |= 1 << index
                elif beacon.find(self.game) == 0:
                    agreeing |= 1 << index
                    # At random, so that a neighbour who cannot hear us is not asked for ever.
                    if beacon > version and (
                        not ahead
                        or face is pulled
                        or (ahead is not pulled and self._tile.random(1))
                    ):
                        ahead = face
            elif phase == GUEST:
                if beacon.find(version) == 0 and (not guest or status & _PROPOSAL):
                    guest = beacon
            elif phase <= MAPPING:
                if ends(beacon, version) and is_genuine(face):
                    self.lobby.follow(face)
                    agreeing = mapping = 0
                    break
                needy |= 1 << index
                # Until the map has spread, the wave that made it is all that can vouch for it.
                if phase == MAPPING and read(beacon, 0) == read(version, 0):
                    mapping |= 0 if read(version, _PLY) else 1 << index
        self._agreeing = agreeing
        self._flagged = flagged
        self._informed = informed
        self._needy = needy
        self._mapping = mapping
        self.gaps = self._inside & ~agreeing & ~mapping
        self.settled = self.ready and not self._tree & ~flagged
        if not agreeing and not mapping:
            self._forget()
        elif guest and self.settled:
            self._host(guest)
        return ahead

    def _share_selection(self, beacon: bytearray) -> bool:
        """Take a neighbour's selection if it is later. Return whether it is now ours too."""
        lead = (beacon[_STAMP] - self._advert[_STAMP]) & 255
        selection = beacon[_SELECTION] << 8 | beacon[_SELECTION + 1]
        if 0 < lead < 128 or (not lead & 127 and selection > self.selection):
            self._advert[_STAMP] = beacon[_STAMP]
            self.selection = selection
        return selection == self.selection

    def _host(self, guest: bytearray) -> None:
        """Act on a guest's wish as if it were a click here."""
        wish = read(guest, _SELECTION)
        if guest[_STATUS] & _PROPOSAL:
            self.play(guest[_STAMP] << 16 | wish)
        elif wish and not self.selection:
            self.select(wish)

    def _barrier(self) -> int:
        """Return the faces to flag: every tree face, or the only one whose flag is missing."""
        missing = self._tree & ~self._flagged
        if not self.ready or missing & (missing - 1):
            return 0
        return missing or self._tree

    def _offers(self) -> int:
        """Return the faces on which a neighbour without a game may take its place from ours.

        A tile that was just moved still seems placed until its old faces expire. So it offers only
        if it has heard an agreeing neighbour since the newcomer turned up.
        """
        wanting = self._needy & self._inside
        offers = wanting & self._mapping
        if wanting != offers:
            self._tile.rest(self._tile.heartbeat_ms)
            for face in self._tile.faces:
                for witness in self._tile.faces:
                    heard = witness.last_was_value and witness.silent_beats < face.steady_beats
                    if heard and self._agreeing >> witness.index & 1:
                        offers |= wanting & 1 << face.index
        return offers
