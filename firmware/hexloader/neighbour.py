"""What a loader knows of the tile on one face."""

from struct import unpack

from hexloader.beacon import BYTES, DONE, FORMAT, HEARD, SWITCHING, VERSION
from hextile.compat import TYPE_CHECKING, const
from hextile.timer import Timer

if TYPE_CHECKING:
    from hexloader.blocks import BlockFace
    from hextile.tile import Tile

NO_SESSION = const(-1)

# How long a neighbour that has gone unfinished is waited for: a restart, or a trial that hangs.
_AWAY_MS = const(5000)
_TRIAL_AWAY_MS = const(14_000)


class Neighbour:
    """Its attributes are those of its beacon. It is in no session unless it hears this tile too."""

    def __init__(self, tile: "Tile", face: "BlockFace") -> None:
        self.face = face
        self.session = NO_SESSION
        self.flags = self.phase = self.wave = self.hops = self.parts = 0
        self.is_supplied = self.tiles = self.tiles_done = self.percent = 0
        self._beacon = b""
        self._awaited = Timer(tile)

    def listen(self) -> bool:
        """Return whether its beacon has changed."""
        beacon = self.face.heard
        if beacon == self._beacon:
            return False
        if self.session == NO_SESSION:
            if not self._beacon:
                self.expect()
        elif not self.flags & DONE:
            self._awaited.set(_TRIAL_AWAY_MS if self.flags & SWITCHING else _AWAY_MS)
        self._beacon = bytes(beacon)
        self.session = NO_SESSION
        if len(beacon) == BYTES and beacon[0] == VERSION:
            fields = unpack(FORMAT, beacon)
            self.flags, high, low, self.phase, self.wave, self.hops, self.parts = fields[1:8]
            self.is_supplied, self.tiles, self.tiles_done, self.percent = fields[8:]
            if self.flags & HEARD:
                self.session = high << 16 | low
        return True

    def is_deaf(self) -> bool:
        """Return whether it is in a session, and its link from this tile is broken."""
        return len(self._beacon) == BYTES and self._beacon[0] == VERSION and not self.flags & HEARD

    def expect(self) -> None:
        self._awaited.set(_AWAY_MS)

    def is_awaited(self) -> bool:
        return not self._awaited.expired()
