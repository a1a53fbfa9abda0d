"""The tile as a sketch sees it."""

from hextile.button import Button
from hextile.compat import TYPE_CHECKING, const
from hextile.face import Face
from hextile.random import Random
from hextile.sleep import Sleep

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_HEARTBEAT_MS = const(50)
_EXPIRY_MS = const(400)


class Tile(Random):
    """What `setup`, `loop` and `draw` are given: six faces, a button and a clock.

    Attributes:
        faces: A list of the six faces, clockwise. Nothing says which way face 0 points.
        button: The tile's one button.
        now_ms: The clock, in milliseconds. It stands still within a loop, starts at any value and
            wraps at 2**30, so compare two readings with `ticks_diff`.
        serial: Bytes that no other tile has.
        colors: A list of the colours that the six lights show.
        woke: True during the first loop after a sleep.
        heartbeat_ms: How often each face repeats its value. It is 50 unless `setup` changes it.
        expiry_ms: The silence after which a neighbour counts as gone, at the next heartbeat. It is
            400 unless `setup` changes it.
    """

    open_file: "Callable[[str, str], Any] | None" = None
    """The port's `open`, if it has flash. The runtime's own code does no other I/O."""
    group: "Any" = None
    """The `Group` that the sketch has made, which the runtime then keeps going."""

    def __init__(self, serial: bytes, seed: int, now_ms: int) -> None:
        super().__init__(seed)
        self.serial = serial
        self.now_ms = now_ms
        self.colors = [0] * 6
        # Random sequence numbers, so that tiles which swap places seldom send the same one.
        self.faces = [Face(index, self.colors, self.random(255)) for index in range(6)]
        self.button = Button()
        self.woke = False
        self.heartbeat_ms = _HEARTBEAT_MS
        self.expiry_ms = _EXPIRY_MS
        # For the runtime.
        self.rest_ms = -1
        self.sleep = Sleep()

    def set_color(self, color: int) -> None:
        """Set all six lights."""
        for face in self.faces:
            face.set_color(color)

    def set_value(self, value: int) -> None:
        """Show every neighbour a number from 0 to 255."""
        for face in self.faces:
            face.set_value(value)

    def is_alone(self) -> bool:
        """Whether no face has a neighbour."""
        for face in self.faces:
            if face.connected:
                return False
        return True

    def rest(self, ms: int = 60_000) -> None:
        """Run the next loop in `ms`, or sooner if the button or a face has news.

        It holds for one loop, and of several calls in a loop the shortest counts.
        """
        # The operator refuses a float here, where the caller is still in the traceback.
        ms = ms | 0 if ms > 0 else 0
        if self.rest_ms < 0 or ms < self.rest_ms:
            self.rest_ms = ms

    def stay_awake(self) -> None:
        """Restart the ten minutes after which this tile goes to sleep.

        The first tile to run out of time puts all the others to sleep too.
        """
        self.sleep.postpone()
