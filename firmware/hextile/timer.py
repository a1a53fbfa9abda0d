"""Time on a tile: a millisecond counter that wraps at 2**30, like MicroPython's `ticks_ms`."""

from hextile.compat import TICKS_MAX, TYPE_CHECKING
from hextile.compat import ticks_diff as ticks_diff

if TYPE_CHECKING:
    from hextile.tile import Tile


class Timer:
    """A countdown that is safe across the clock's wrap. A new one has already expired."""

    def __init__(self, tile: "Tile") -> None:
        self._tile = tile
        self.set(0)

    def set(self, ms: int) -> None:
        """Expire `ms` from now. A float works too, but it allocates."""
        self._started_ms = self._tile.now_ms
        self._length_ms = ms if ms > 0 else 0

    def remaining(self) -> int:
        """Return the milliseconds left, or 0."""
        left_ms = self._length_ms - ((self._tile.now_ms - self._started_ms) & TICKS_MAX)
        return left_ms if left_ms > 0 else 0

    def expired(self) -> bool:
        """Whether the time is up."""
        if self.remaining():
            return False
        # Latched, or the timer would run again when the clock comes round.
        self._length_ms = 0
        return True
