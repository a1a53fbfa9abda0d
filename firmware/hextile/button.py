"""The button: debouncing, and the gestures made of presses.

A gesture is remembered until the sketch asks for it, and asking forgets it.
"""

from hextile.compat import const

_DEBOUNCE_MS = const(20)
_CLICK_GAP_MS = const(330)
_LONG_MS = const(2000)
_VERY_LONG_MS = const(6000)

# Gestures, a bit each. The runtime acts on the two public ones.
PRESSED = const(1)
_RELEASED = const(2)
_SINGLE = const(4)
_DOUBLE = const(8)
_MULTI = const(16)
_LONG = const(32)
VERY_LONG = const(64)


class Button:
    """A tile's one button. It ignores bounces within 20 ms.

    It remembers each gesture until you ask for it, and then forgets it.

    Attributes:
        down: Whether it is held now.
        click_count: The number of clicks in the last finished group.
    """

    def __init__(self) -> None:
        self.down = False
        self.click_count = 0
        # For the runtime: when to update again, or 0 once nothing is under way.
        self.wait_ms = 0
        self._gestures = 0
        self._clicks = 0
        self._since_edge_ms = _VERY_LONG_MS

    def pressed(self) -> bool:
        """Whether it has gone down. This is known at once."""
        return self._consume(PRESSED)

    def released(self) -> bool:
        """Whether it has come up. This is known at once."""
        return self._consume(_RELEASED)

    def single_clicked(self) -> bool:
        """Whether there was one click. Clicks are counted 330 ms after the last one."""
        return self._consume(_SINGLE)

    def double_clicked(self) -> bool:
        """Whether there were two clicks."""
        return self._consume(_DOUBLE)

    def multi_clicked(self) -> bool:
        """Whether there were three clicks or more; `click_count` says how many."""
        return self._consume(_MULTI)

    def long_pressed(self) -> bool:
        """Whether it has been held for two seconds. Such a press is no click."""
        return self._consume(_LONG)

    def very_long_pressed(self) -> bool:
        """Whether it has been held for six seconds, which also puts the cluster to sleep."""
        return self._consume(VERY_LONG)

    def update(self, level: bool, elapsed_ms: int, asleep: bool) -> int:
        """For the runtime: follow the switch, and return the gestures that just happened."""
        before_ms = self._since_edge_ms
        # Time is not counted while nothing is under way, so it cannot outgrow a small integer.
        since_ms = before_ms + elapsed_ms if self.wait_ms else before_ms
        gestures = 0
        if self.down:
            if self._clicks and since_ms >= _LONG_MS:
                gestures = _LONG
                self._clicks = 0
            if before_ms < _VERY_LONG_MS <= since_ms:
                gestures |= VERY_LONG
        elif self._clicks and since_ms >= _CLICK_GAP_MS:
            self.click_count = self._clicks
            gestures = _MULTI if self._clicks > 2 else _SINGLE * self._clicks
            self._clicks = 0
        # An edge counts at once, and the bounces after it are ignored.
        if level != self.down and since_ms >= _DEBOUNCE_MS:
            self.down = level
            since_ms = 0
            gestures |= PRESSED if level else _RELEASED
            if level and not asleep:
                self._clicks += 1
        self._since_edge_ms = since_ms
        busy = since_ms < _DEBOUNCE_MS or self._clicks or (self.down and since_ms < _VERY_LONG_MS)
        self.wait_ms = _DEBOUNCE_MS if busy else 0
        if not asleep:
            self._gestures |= gestures
        return gestures

    def _consume(self, gesture: int) -> bool:
        happened = self._gestures & gesture
        self._gestures ^= happened
        return happened != 0
