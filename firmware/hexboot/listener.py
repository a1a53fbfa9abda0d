"""Notices what is meant for the supervisor, whatever the app is: fixed frames, and a gesture.

A tile listens for 120 ms before its app starts, so that an app which resets at once can be
replaced, and then all the time. Once the app has not returned for 750 ms, a timer listens four
times a second, and the sketch loses what arrives meanwhile. A tile does not listen while its app
is on trial, was skipped by the button, or hangs in native code or with interrupts off.
"""

from hexboot import handover, monitor_request
from hextile.compat import const
from hextile.constants import MAX_FEED_BYTES

# One less than either call has.
_KEPT_BYTES = const(7)

_BOUNCE_MS = const(20)
_QUICK_MS = const(500)
_GESTURE_CLICKS = const(4)
_GESTURE_HOLD_MS = const(3000)


class Listener:
    """It allocates nothing once made."""

    def __init__(self) -> None:
        self._recent = [bytearray(_KEPT_BYTES + MAX_FEED_BYTES) for _ in range(6)]
        self._clicks = 0

    def feed(self, face: int, data: "bytes | bytearray") -> "bytes | None":
        """Return the call that these bytes complete, if any."""
        recent = self._recent[face]
        recent[:-_KEPT_BYTES] = b""
        recent.extend(data)
        if handover.CALL in recent:
            return handover.CALL
        return monitor_request.CALL if monitor_request.CALL in recent else None

    def follow_button(self, is_down: bool, lasted_ms: int) -> bool:
        """Take a change of level. Return whether it ends four quick clicks and a long press."""
        clicks = self._clicks
        if lasted_ms < _QUICK_MS:
            self._clicks += not is_down and lasted_ms >= _BOUNCE_MS
            return False
        self._clicks = 0
        return not is_down and clicks >= _GESTURE_CLICKS and lasted_ms >= _GESTURE_HOLD_MS
