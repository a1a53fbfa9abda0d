"""Of the ways to lay a map on a board of its shape, the tiles must take one that moves fewest."""

from collections.abc import Iterator, Sequence

from hexsim import SimTile
from hexsim.geometry import Cell, turned


class FitWatch:
    """Follows one game's board, whose tiles are given by their numbers on the map.

    Attributes:
        complaint: What is wrong with the latest fit. Tiles may pass through a wrong one.
    """

    def __init__(self) -> None:
        self.complaint: str | None = None
        self._latest: Sequence[SimTile] = ()
        self._earlier: list[Sequence[SimTile]] = []

    def note_whole_board(self, tiles: Sequence[SimTile]) -> None:
        self._latest = tiles
        complaints = [_complain(earlier, tiles) for earlier in self._earlier]
        if complaints and all(complaints):
            self.complaint = complaints[-1]
        else:
            # It is the first fit, or the best after one of the earlier. The next is held to it.
            self.complaint = None
            self._earlier = [tiles]

    def note_unsettled_board(self, tiles: Sequence[SimTile]) -> None:
        """The tiles show this fit already. If it is a right one, the next may be held to it."""
        is_right = any(not _complain(earlier, tiles) for earlier in self._earlier)
        if is_right and tiles not in self._earlier:
            self._earlier.append(tiles)

    def note_power_cut(self, tile: SimTile) -> None:
        """A tile keeps only one cell in flash, so one that reboots may speak for a wrong fit."""
        if self.complaint and tile in self._latest:
            self._earlier.append(self._latest)


def _complain(earlier: Sequence[SimTile], tiles: Sequence[SimTile]) -> str | None:
    """Return a complaint if another fit would have moved fewer tiles since an earlier one."""
    moved, *others = (_count_moved(earlier, fit) for fit in _fits(tiles))
    # A spare that keeps the cell which it was offered has not moved.
    moved -= sum(tile not in earlier for tile in tiles)
    fewest = min(others, default=moved)
    return f"{moved} tiles changed their cells, where {fewest} would do" if moved > fewest else None


def _count_moved(earlier: Sequence[SimTile], fit: Sequence[SimTile]) -> int:
    return sum(old is not new for old, new in zip(earlier, fit, strict=True))


def _fits(tiles: Sequence[SimTile]) -> Iterator[list[SimTile]]:
    """Yield this fit, and then those that the shape's symmetries give."""
    lying: dict[Cell, SimTile] = {tile.cell: tile for tile in tiles}
    for sixths in range(6):
        cells = [turned(cell, sixths) for cell in lying]
        (to_q, to_r), (from_q, from_r) = min(lying), min(cells)
        cells = [(q + to_q - from_q, r + to_r - from_r) for q, r in cells]
        if lying.keys() == set(cells):
            yield [lying[cell] for cell in cells]
