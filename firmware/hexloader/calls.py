"""Calls the neighbours into the loader, once, as a tile joins a session."""

from hextile.compat import TYPE_CHECKING, const
from hextile.timer import ticks_diff

if TYPE_CHECKING:
    from hexloader.neighbour import Neighbour
    from hextile.tile import Tile

# A silent face may hold a tile that sleeps, has crashed or is restarting.
_SILENT_MS = const(2000)
_HEARD_MS = const(5000)


class Calls:
    """`unjoined` has a bit for each face whose tile was heard, and never joined."""

    def __init__(self, tile: "Tile") -> None:
        self.are_on = False
        self.unjoined = 0
        self._tile = tile
        self._began_ms = self._heard = 0

    def begin(self) -> None:
        self.are_on = True
        self._began_ms = self._tile.now_ms

    def follow(self, outsiders: "list[Neighbour]") -> None:
        """End them once nobody else can be expected."""
        faces = [each.face for each in outsiders if not each.is_deaf()]
        # A loader of another version falls silent whenever it gives up and is called again.
        self._heard |= sum(face.bit for face in faces if face.connected)
        heard = self._heard & sum(face.bit for face in faces)
        timeout_ms = _HEARD_MS if heard else _SILENT_MS
        if not outsiders or ticks_diff(self._tile.now_ms, self._began_ms) >= timeout_ms:
            self.are_on = False
            self.unjoined = heard
