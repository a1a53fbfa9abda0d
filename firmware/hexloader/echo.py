"""Waves from the coordinator, which echo back how the table stands.

A tile that hears no more of them knows that it is on its own.
"""

from hexloader.beacon import CLEAR, DONE, ECHOED, LIVE, PARENT
from hextile.compat import TYPE_CHECKING, const
from hextile.wave import Wave

if TYPE_CHECKING:
    from hexloader.neighbour import Neighbour
    from hextile.tile import Tile

_LIVE_MS = const(3000)
_MAX_TILES = const(0xFFFF)


class EchoWave(Wave):
    """The latest one, with what the tiles behind this one have answered.

    Attributes:
        flags: `LIVE` while waves keep coming, `ECHOED` once all tiles behind this one have had it,
            and `CLEAR` if none of them has anything left to do.
        tiles: This one and those behind it.
        percent: How much of the update the slowest of them holds.
    """

    def __init__(self, tile: "Tile", parent: "Neighbour | None") -> None:
        super().__init__(tile, 0xFF)
        self.take(parent.wave if parent else 0, parent)
        self.flags = self.tiles = self.tiles_done = self.percent = 0
        self._has_moved = parent is None

    def is_recent(self) -> bool:
        return self.age_ms() < _LIVE_MS

    def follow(self, members: "list[Neighbour]") -> None:
        for member in members:
            if self.is_behind(member.wave):
                self.advance(member.wave, member)

    def overtake(self, members: "list[Neighbour]") -> None:
        """For a coordinator that is back from its trial, and no longer knows its last number."""
        for member in members:
            if self.is_behind(member.wave):
                self.advance(member.wave + 1)

    def gather(
        self, members: "list[Neighbour]", is_done: bool, is_clear: bool, percent: int
    ) -> None:
        """Add this tile's own state to its children's echoes."""
        tiles, tiles_done = 1, int(is_done)
        has_echoed = True
        for member in members:
            is_child = member.flags & PARENT
            if member.wave != self.number or (is_child and not member.flags & ECHOED):
                has_echoed = False
            elif is_child:
                tiles += member.tiles
                tiles_done += member.tiles_done
                percent = min(percent, member.percent)
            if not member.flags & (CLEAR if is_child else DONE):
                is_clear = False
        self.flags = LIVE if self._has_moved and self.is_recent() else 0
        if has_echoed:
            self.flags |= ECHOED | CLEAR if is_clear else ECHOED
            self.tiles, self.tiles_done = min(tiles, _MAX_TILES), min(tiles_done, _MAX_TILES)
            self.percent = percent

    def advance(self, number: int, parent: "Neighbour | None" = None) -> None:
        self.take(number, parent)
        self.flags = 0
        self._has_moved = True
