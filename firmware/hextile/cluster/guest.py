"""A tile that stands beside the board, such as an AI: it mirrors the game and proposes moves.

A proposal names the version that it follows, and the board tile that hears it treats it as a click.
So two guests for one player are no worse than two hands.
"""

from hextile.cluster.advert import GUEST, PLAYING, phase_of, publish, write
from hextile.cluster.replica import Replica
from hextile.compat import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from hextile.cluster.contracts import Rules
    from hextile.tile import Tile

_VERSION_BYTES = const(11)
_WISH = const(11)
_ALL_FACES = const(63)
_MAP = const(0)


class Guest(Replica):
    """Call `poll` in every loop."""

    def __init__(self, tile: "Tile", rules: "type[Rules]") -> None:
        super().__init__(tile, rules, False)

    def poll(self) -> bool:
        """Follow the board. Return whether that took the tick, which also voids any plan."""
        pulled = self._transfer.poll()
        if self._stage:
            if not self._pace.expired():
                self._tile.rest(self._pace.remaining())
            elif not self._work():
                self._forget()
            return True
        host = None
        for face in self._tile.faces:
            if phase_of(face) != PLAYING or face.beacon.find(self.game) != 0:
                continue
            if not host or face is pulled or (host is not pulled and face.beacon > host.beacon):
                host = face
        if not host:
            if not self.game:
                return False
            self._forget()
            self._tile.rest(0)
        elif not self.game:
            if not (pulled is host and self._take_map(host)):
                self._transfer.pull(host, _MAP)
        elif host.beacon.find(self.version) != 0:
            # Even backward: the tile that made a move may have been lifted before it spread.
            self._follow(host, pulled is host)
        else:
            return False
        return True

    def wish(self, value: int, is_move: bool) -> None:
        """Propose a move, or else ask for a selection (0 for none)."""
        advert = self._advert
        advert[:_VERSION_BYTES] = self.version
        advert[_WISH] = value >> 16
        write(advert, _WISH + 1, value)
        publish(self._tile, advert, GUEST, 0, _ALL_FACES if is_move else 0, 0)
