"""Where a tile lies on the map, and whether its neighbours bear that out.

Every advert says which cell sent it and which way that face points. A tile that no neighbour agrees
with may have been moved. It leaves the game, until it finds a neighbour where it last had one or is
offered a new place.

An offer echoes the newcomer's cell byte, so that no other tile takes it if the sender is turned
meanwhile.
"""

from hextile.cluster.advert import (
    ADVERT_BYTES,
    CELL,
    DIRECTION,
    PHASE_SHIFT,
    STATUS,
    heading_from,
    read,
)
from hextile.cluster.game_advert import BARRIER, FINAL, PLY, WAVE
from hextile.cluster.lobby_advert import MEMORY, NAME
from hextile.cluster.map import MAX_CELLS
from hextile.cluster.phases import GUEST, MAPPING, PLAYING
from hextile.compat import TYPE_CHECKING

if TYPE_CHECKING:
    from hextile.cluster.grid import MapGrid
    from hextile.face import Face
    from hextile.tile import Tile


class Placement:
    """A tile's place, and who lay on which face at the last `look_around`.

    Attributes:
        cell: The tile's number on the map.
        heading: The map direction of its face 0.
        around: For each face, the cell that the map puts there, or the wall.

    These have a bit for each face:
        agreeing: Neighbours that hold our game, and lie where the map has them.
        in_step: Those of them that hold our version.
        flagging: Those of them that raise the barrier's flag.
        blank: Board tiles that hold no game.
        expecting: Those of them that bear our place out, by their memory or their wave.
        misplaced: Those that hold another game, or ours but lie elsewhere on the map.
        guests: Tiles that stand beside the board.
        gaps: Faces that lack the neighbour which the map gives them.
    """

    def __init__(self, tile: "Tile") -> None:
        self.cell = self.heading = 0
        self.around = bytearray(6)
        self.agreeing = self.in_step = self.flagging = 0
        self.blank = self.expecting = self.misplaced = self.guests = self.gaps = 0
        self._tile = tile
        # Faces where the map has a cell.
        self._inside = 0

    def place_beside(self, grid: "MapGrid", teacher: "Face") -> bool:
        """Become the cell that a neighbour points at. Return whether it exists."""
        beacon = teacher.heard
        cell = grid.find(beacon[CELL] % MAX_CELLS, beacon[STATUS] & DIRECTION)
        return self.place(grid, cell, heading_from(teacher))

    def place(self, grid: "MapGrid", cell: int, heading: int) -> bool:
        if cell >= grid.count:
            return False
        self.cell = cell
        self.heading = heading
        self._inside = 0
        for index in range(6):
            self.around[index] = other = grid.find(cell, (heading + index) % 6)
            if other != grid.wall:
                self._inside |= 1 << index
        return True

    def look_around(self, game: bytearray, version: bytearray) -> bool:
        """Sort the six neighbours by their adverts. Return whether any vouches for our place."""
        agreeing = in_step = flagging = blank = guests = expecting = misplaced = 0
        for face in self._tile.faces:
            beacon = face.heard
            if len(beacon) != ADVERT_BYTES:
                continue
            index = face.index
            bit = face.bit
            status = beacon[STATUS]
            phase = status >> PHASE_SHIFT
            points_back = (status & DIRECTION) == (self.heading + index + 3) % 6
            cell = beacon[CELL] & ~FINAL if phase == PLAYING else beacon[CELL]
            lies_as_mapped = points_back and cell == self.around[index]
            if phase == PLAYING:
                if lies_as_mapped and beacon.find(version) == 0:
                    in_step |= bit
                    if status & BARRIER:
                        flagging |= bit
                elif lies_as_mapped and beacon.find(game) == 0:
                    agreeing |= bit
                else:
                    misplaced |= bit
            elif phase == GUEST:
                guests |= bit
            elif phase <= MAPPING:
                blank |= bit
                if phase == MAPPING:
                    # Until the map has spread, the wave that made it is all that can vouch for it.
                    if read(beacon, NAME) == read(game, WAVE) and not read(version, PLY):
                        expecting |= bit
                elif lies_as_mapped and beacon.find(game, MEMORY) == MEMORY:
                    expecting |= bit
        self.agreeing = agreeing | in_step
        self.in_step = in_step
        self.flagging = flagging
        self.blank = blank
        self.misplaced = misplaced
        self.guests = guests
        self.expecting = expecting
        vouching = self.agreeing | expecting
        self.gaps = self._inside & ~vouching
        return vouching != 0

    def misfits(self) -> int:
        """Return the faces with a board tile that no offer will bring into place."""
        return self.misplaced | self.blank & ~self._inside

    def offers(self, is_sure: bool) -> int:
        """Return the faces on which a blank neighbour may learn its place from ours.

        A tile that was just moved still seems placed until its old faces expire. So it offers only
        if it has heard an agreeing neighbour since the newcomer turned up, or if it `is_sure`.
        """
        tile = self._tile
        wanting = self.blank & self._inside
        offers = wanting if is_sure else wanting & self.expecting
        if wanting != offers:
            tile.rest(tile.heartbeat_ms)
            for face in tile.faces:
                for witness in tile.faces:
                    heard = witness.last_was_value and witness.silent_beats < face.steady_beats
                    if heard and self.agreeing & witness.bit:
                        offers |= wanting & face.bit
        return offers
