"""The tile as a port sees it: bytes, a button level and the time go in; bytes and lights come out.

It does no I/O, so a board and the simulator drive it with the same three calls.
"""

from hextile.button import PRESSED, VERY_LONG
from hextile.compat import TYPE_CHECKING, buffer, const, ticks_diff
from hextile.constants import ALL_FACES, FRAME_MS, MAX_FEED_BYTES
from hextile.face import FOR_SKETCH
from hextile.frames import MAX_FRAME_BYTES
from hextile.sleep_states import ASLEEP, DROWSY
from hextile.tile import Tile

if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

_ASLEEP_TICK_MS = const(60_000)


class Runtime:
    """Runs one sketch on one tile.

    Args:
        sketch: A module with `loop`, and perhaps `setup` and `draw`. `setup` runs here.
        serial: The board's unique id.
        seed: Entropy, under 2**30.
        airtime_ms: How long the longest datagram, 23 bytes, takes on this board's links.
        now_ms: The clock, which wraps at 2**30.
        open_file: Opens a file on the tile's flash.

    Attributes:
        outbox: After a tick, a frame or None for each face. The port sends or copies each one
            before its next call.
    """

    def __init__(
        self,
        sketch: "ModuleType",
        serial: bytes,
        seed: int,
        airtime_ms: int,
        now_ms: int,
        open_file: "Callable[[str, str], Any] | None" = None,
    ) -> None:
        self.tile = Tile(serial, seed, now_ms)
        self.tile.open_file = open_file
        self.outbox: list[bytearray | None] = [None] * 6
        self._faces = self.tile.faces
        self._loop = sketch.loop
        self._draw = getattr(sketch, "draw", None)
        self._scratch = buffer(MAX_FRAME_BYTES + MAX_FEED_BYTES)
        self._round_trip_ms = 3 * airtime_ms + 6
        self._ticked_ms = now_ms
        self._beat_in_ms = 0
        self._loop_in_ms = 0
        self._resting = False
        self._news = 0
        if hasattr(sketch, "setup"):
            sketch.setup(self.tile)

    def feed(self, index: int, data: "bytes | bytearray") -> bool:
        """Hand over 1 to 24 bytes received on a face. Return whether a tick is now due."""
        face = self._faces[index]
        if data == face.repeat:
            face.silent_beats = 0
            return False
        news = face.hear(data, self._scratch)
        self._news |= news
        return news != 0

    def tick(self, now_ms: int, pressed: bool, busy: int) -> int:
        """Do what is due, fill `outbox`, and return the milliseconds until the next tick.

        `busy` has a bit for each face that is still transmitting. A port also ticks when such a
        face falls idle and when the button's level changes. Ticking early is harmless.
        """
        tile = self.tile
        elapsed_ms = ticks_diff(now_ms, self._ticked_ms)
        tile.now_ms = self._ticked_ms = now_ms
        news = self._news
        self._news = 0

        button = tile.button
        sleep = tile.sleep
        gestures = 0
        if button.wait_ms or pressed != button.down:
            gestures = button.update(pressed, elapsed_ms, sleep.state >= DROWSY)
        was_awake = sleep.state < DROWSY
        resealed = sleep.update(elapsed_ms, news, gestures & PRESSED, gestures & VERY_LONG)
        if resealed:
            self._tell_sleep_state(sleep.state)
            if not was_awake and sleep.state < DROWSY:
                tile.woke = True
                self._loop_in_ms = 0
        if sleep.state == ASLEEP:
            self._send(0, ALL_FACES)
            return button.wait_ms or _ASLEEP_TICK_MS

        wait_ms = self._beat_in_ms - elapsed_ms
        if wait_ms <= 0:
            wait_ms = tile.heartbeat_ms
            # A drowsy tile's neighbours fall silent without having gone.
            expiry_beats = tile.expiry_ms // wait_ms if was_awake else 255
            for face in self._faces:
                news |= face.beat(expiry_beats)
        self._beat_in_ms = wait_ms

        if was_awake or sleep.state < DROWSY:
            loop_in_ms = self._loop_in_ms - elapsed_ms
            has_news = gestures or news & FOR_SKETCH
            if group := tile.group:
                wait_ms = min(wait_ms, group.poll(elapsed_ms, self._round_trip_ms))
                has_news = group.take_news() or has_news
            if gestures & VERY_LONG:
                # The sketch's last chance before sleep.
                loop_in_ms = self._run_loop(0)
            elif loop_in_ms <= 0 or (has_news and self._resting):
                # Putting a new sleep state in six frames was work enough for one tick.
                loop_in_ms = 1 if resealed else self._run_loop(loop_in_ms)
            self._loop_in_ms = loop_in_ms
            if loop_in_ms < wait_ms:
                wait_ms = loop_in_ms
        if 0 < button.wait_ms < wait_ms:
            wait_ms = button.wait_ms
        send_in_ms = self._send(elapsed_ms, busy)
        return send_in_ms if send_in_ms < wait_ms else wait_ms

    def draw(self, now_ms: int) -> "list[int] | tuple[int, ...]":
        """Return the six colours to show. Calling it or not changes nothing else."""
        tile = self.tile
        if tile.sleep.state >= DROWSY:
            return (0, 0, 0, 0, 0, 0)
        if self._draw:
            tile.now_ms = now_ms
            self._draw(tile)
        return tile.colors

    def _run_loop(self, late_ms: int) -> int:
        tile = self.tile
        tile.rest_ms = -1
        self._loop(tile)
        tile.woke = False
        self._resting = tile.rest_ms >= 0
        if self._resting:
            return tile.rest_ms or 1
        # A late loop shortens the next wait, so that 50 loops take a second.
        return FRAME_MS + late_ms if -FRAME_MS < late_ms < 0 else FRAME_MS

    def _tell_sleep_state(self, sleep_state: int) -> None:
        for face in self._faces:
            if sleep_state == ASLEEP:
                # Even an unchanged value must now be heard, since it wakes this tile.
                face.repeat[:] = b""
            else:
                face.set_sleep_state(sleep_state)
            if sleep_state >= DROWSY:
                # Both, or a neighbour that has since gone would seem the latest to have been heard.
                face.silent_beats = face.steady_beats = 0

    def _send(self, elapsed_ms: int, busy: int) -> int:
        outbox = self.outbox
        wait_ms = _ASLEEP_TICK_MS
        for face in self._faces:
            frame = None
            if face.due or face.retry_ms:
                if face.retry_ms > 0:
                    # Negative means overdue, and 0 means that no resend is planned.
                    face.retry_ms = face.retry_ms - elapsed_ms or -1
                if (face.due or face.retry_ms < 0) and not busy & face.bit:
                    frame = face.next_frame(self._round_trip_ms, self.tile.heartbeat_ms)
                    if face.due:
                        wait_ms = 1
                if face.retry_ms > 0 and face.retry_ms < wait_ms:
                    wait_ms = face.retry_ms
            outbox[face.index] = frame
        return wait_ms
