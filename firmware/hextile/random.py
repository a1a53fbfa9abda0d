"""The firmware's own random numbers, so that every engine and board draws the same ones."""

from hextile.compat import const

# Multiply-with-carry in base 2**15. This multiplier gives a period of about 2**29, and no
# product leaves MicroPython's small integers.
MULTIPLIER = const(32730)
_DIGIT = const(0x7FFF)


class Random:
    """Random numbers that are the same on every engine and board, given the same seed."""

    def __init__(self, seed: int) -> None:
        self._state = seed % (MULTIPLIER * _DIGIT) + 1
        # Close seeds start out alike.
        self.random(0)
        self.random(0)

    def random(self, limit: int) -> int:
        """Return a number from 0 to `limit` inclusive, for a limit under 2**30 - 1."""
        if limit < 0:
            raise ValueError("limit is negative")
        high = MULTIPLIER * (self._state & _DIGIT) + (self._state >> 15)
        self._state = low = MULTIPLIER * (high & _DIGIT) + (high >> 15)
        return ((high & _DIGIT) << 15 | low & _DIGIT) % (limit + 1)
