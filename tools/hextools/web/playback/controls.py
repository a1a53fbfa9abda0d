"""Play, pause, step and seek: moves the playhead, and brings the table to it when needed."""

from collections import deque
from collections.abc import Callable
from time import monotonic

from hexsim import InputError
from hextools.display.recording import FRAME_US
from hextools.web.playback.playhead import Playhead
from hextools.web.protocol.messages import OnTable, Sections
from hextools.web.table.pace import Pace
from hextools.web.table.probes.watches import StoppedError
from hextools.web.view.inspector.debugger import Debugger

Job = Callable[[], None]

# A thumb that has stood still for this long is no longer being dragged.
_AT_REST_S = 0.25
_MOST_WAITING = 256
# Longer than a tile that is awake goes without a tick.
_TICK_PATIENCE_US = 2_000_000


class PlaybackControls:
    """`waiting` holds the jobs that need the table at the moment shown, until it is there.

    Each comes with its command, if that cannot be obeyed twice.
    """

    def __init__(self, playhead: Playhead, pace: Pace, debugger: Debugger) -> None:
        self.waiting: deque[tuple[Job, OnTable | None]] = deque()
        self._playhead = playhead
        self._pace = pace
        self._debugger = debugger
        self._sought_s = 0.0

    def pause(self, paused: bool) -> None:
        self._pace.paused = paused
        if not paused:
            self._debugger.stop = None

    def seek(self, at_us: int) -> None:
        """Jobs that still wait are dropped, since they were meant for another moment."""
        self._pace.paused = True
        self._sought_s = monotonic()
        self._playhead.seek(at_us)
        if self.waiting:
            self.waiting.clear()
            raise InputError("The timeline moved before the table got there, so nothing was done.")

    def when_live(self, job: Job, once: OnTable | None = None) -> None:
        if once and any(once == command for _, command in self.waiting):
            raise InputError("That is already waiting for the replay, and will be done once.")
        if len(self.waiting) >= _MOST_WAITING:
            raise InputError("the table is busy")
        self.waiting.append((job, once))

    def step(self) -> None:
        self._pace.paused = True
        self._debugger.stop = None
        self._advance(FRAME_US)

    def step_tick(self, number: int) -> None:
        """The table must be live."""
        session = self._playhead.session
        watcher = session.live.watcher
        watcher.stop_after_tick(session.stage.places.find(number))
        self._pace.paused = True
        self._debugger.stop = None
        try:
            self._advance(_TICK_PATIENCE_US)
        finally:
            watcher.stop_after_tick(None)
        if not self._debugger.stop:
            raise InputError(f"The tile has not ticked for {_TICK_PATIENCE_US / 1e6:g} s.")

    def pass_time(self, deadline_s: float, *, is_looked_into: bool) -> None:
        """Do what is due, or as much of it as fits before a moment of wall time."""
        playhead, pace = self._playhead, self._pace
        playhead.watches = self._debugger.watches
        playhead.settle()
        if not playhead.is_live and self._needs_table(is_looked_into):
            playhead.catch_up()
            pace.rest()
            return
        playhead.stop_catching_up()
        due_us = 0 if self.waiting else pace.due_us(monotonic())
        while due_us > 0 and not pace.paused:
            slice_us = min(due_us, FRAME_US)
            self._advance(slice_us)
            pace.paid(slice_us)
            due_us = due_us - slice_us if monotonic() < deadline_s else 0

    def is_behind(self) -> bool:
        return self._pace.due_us(monotonic()) > FRAME_US * self._pace.speed

    def clock(self) -> Sections:
        playhead, pace = self._playhead, self._pace
        is_shown = playhead.is_live or playhead.recording.holds(playhead.at_us)
        return {
            "ms": playhead.at_us // 1000,
            "us": playhead.at_us % 1000,
            "startMs": playhead.session.live.first_us // 1000,
            "endMs": playhead.session.end_us // 1000,
            "paused": pace.paused,
            "speed": pace.speed,
            "seekingMs": None if is_shown else playhead.at_us // 1000,
            "recorded": not playhead.is_live,
            "waiting": bool(self.waiting),
            "progress": playhead.progress,
            "lagging": pace.is_lagging(monotonic()),
        }

    def _needs_table(self, is_looked_into: bool) -> bool:
        playhead = self._playhead
        if self.waiting or not playhead.recording.holds(playhead.at_us):
            return True
        if not self._pace.paused:
            return self._debugger.may_stop or playhead.at_us == playhead.recording.end_us
        is_at_rest = monotonic() > self._sought_s + _AT_REST_S
        return is_looked_into and is_at_rest and not playhead.session.has_real_boards

    def _advance(self, us: int) -> None:
        self._playhead.watches = self._debugger.watches
        try:
            self._playhead.advance(us)
        except StoppedError as stopped:
            self._pace.paused = True
            self._debugger.stop = stopped.stop
