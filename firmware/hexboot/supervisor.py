"""A tile's life from one reset to the next: what it starts, and what a crash or a call leads to.

Like `Runtime`, it does no I/O. A port gives it a flash, the time, received bytes and the button.
It calls `step` when `wait_ms` has run out, and does what `state` then asks.
"""

from hexboot import handover
from hexboot.history import History
from hexboot.listener import Listener
from hextile.compat import TYPE_CHECKING, const

if TYPE_CHECKING:
    from collections.abc import Sequence

    from hexboot.contracts import Flash
    from hexboot.monitor_hook import MonitorHook

# States.
LISTENING = const(0)
STARTING = const(1)
"""The port is to load `module`, and then call `started` or `crashed`."""
RUNNING = const(2)
CRASHED = const(3)
RESETTING = const(4)
"""The port is to reset the tile."""

# Crash codes, which are how many lights blink.
RUN_FAILED = const(1)
START_FAILED = const(2)
OUT_OF_MEMORY = const(3)
LINKS_FAILED = const(4)
HUNG = const(5)

NEVER = const(-1)

# An app that resets its board at once would otherwise never hear a call.
_LISTEN_MS = const(120)
_TRIAL_MS = const(500)
_STREAK_ENDS_MS = const(60_000)
# By how many runs in a row have crashed. Meanwhile a tile listens, and spares its flash.
_RESTART_DELAYS_MS = (3000, 3000, 30_000, 600_000)
_BLINK_MS = const(256)
_CRASH_COLOR = const(0xFF0000)
_HALF_TICKS = const(1 << 29)
_TICKS_MASK = const((1 << 30) - 1)
_MAX_REASON_LETTERS = const(96)
_HUNG_REASON = "hung"


class Supervisor:
    """`feed`, `set_button`, `wait_ms` and `draw` allocate nothing.

    Args:
        app: The module, name and build of an app that is built in. Such a tile has no loader.

    Attributes:
        stage: `APP` or `TRIAL` for the app, and any other for the loader.
        request: The stage that a call or the gesture has asked for, if any.
        monitor: A port that can be monitored sets it.
    """

    def __init__(self, flash: "Flash", app: "Sequence[str] | None" = None) -> None:
        self.has_loader = app is None
        self.stage, self._reason = (handover.APP, "") if app else handover.read_stage(flash)
        self.runs_loader = self.stage not in (handover.APP, handover.TRIAL)
        self.state = LISTENING
        self.crash_code = 0
        self.request = ""
        self.monitor: MonitorHook | None = None
        self._flash = flash
        if self.stage == handover.TRIAL:
            # Said beforehand, since neither a hang nor a power cut leaves a chance to say it.
            self._write_stage(handover.FAILED, handover.INTERRUPTED)
        lines = app or (flash.read(handover.APP_FILE).decode() + "\n\n").split("\n")
        self.module = handover.LOADER_MODULE if self.runs_loader else lines[0]
        self.name, self.build = lines[1], lines[2]
        self.history = History(flash, self.build)
        self._listener = Listener()
        self._colors = [0] * 6
        self._delay_ms = NEVER
        self._since_ms = self._switched_ms = 0
        self._is_down = self._was_hung = False

    def begin(self, now_ms: int, was_hung: bool, is_cold: bool) -> None:
        """Say that the links are open, and whether the watchdog or the power began this boot."""
        self._was_hung = was_hung
        # The tile may lie on another table by now. The boots that follow a hang only look cold.
        if is_cold and self.runs_loader and self._reason != _HUNG_REASON:
            self._write_stage(self.stage, handover.INTERRUPTED)
        if self.stage == handover.APP and self.has_loader:
            self._enter(LISTENING, now_ms, _LISTEN_MS)
        else:
            self._start(now_ms)

    def started(self, now_ms: int) -> None:
        """Say that `setup` has returned."""
        if self.stage == handover.TRIAL:
            self._enter(RUNNING, now_ms, _TRIAL_MS)
        elif self.stage == handover.APP and self.history.streak:
            self._enter(RUNNING, now_ms, _STREAK_ENDS_MS)
        else:
            self._enter(RUNNING, now_ms, NEVER)

    def crashed(self, now_ms: int, reason: str, code: int = 0) -> None:
        """Without a `code`, it was an exception like any other."""
        self.crash_code = code or (RUN_FAILED if self.state == RUNNING else START_FAILED)
        if self.monitor:
            self.monitor.close()
        if code == LINKS_FAILED:
            # The loader would crash too.
            self.has_loader = False
        reason = reason.partition("\n")[0][:_MAX_REASON_LETTERS]
        if self.stage == handover.TRIAL:
            self._hand_over(handover.FAILED, reason)
            return
        streak = 0
        if self.stage == handover.APP:
            self.history.crash = reason
            self.history.streak += 1
            self.history.save()
            streak = 0 if self._is_down else min(self.history.streak, len(_RESTART_DELAYS_MS) - 1)
        self._enter(CRASHED, now_ms, _RESTART_DELAYS_MS[streak])

    def stay_crashed(self) -> None:
        """For a debugger: do not restart after this crash."""
        self._delay_ms = NEVER

    def feed(self, face: int, data: "bytes | bytearray") -> bool:
        """Hand over up to 24 received bytes. Return whether they hold a call."""
        call = self._listener.feed(face, data) if self.stage == handover.APP else None
        if call is handover.CALL:
            self._ask_for(handover.CALLED)
        elif call and self.monitor:
            self.monitor.is_called = True
        return call is not None

    def set_button(self, now_ms: int, is_down: bool) -> None:
        if is_down == self._is_down:
            return
        lasted_ms = abs(_elapsed_ms(now_ms, self._switched_ms))
        self._is_down, self._switched_ms = is_down, now_ms
        if self._listener.follow_button(is_down, lasted_ms):
            self._ask_for(handover.ASKED)
        if self.state == CRASHED and self._delay_ms != NEVER:
            self._delay_ms = _RESTART_DELAYS_MS[0]

    def wait_ms(self, now_ms: int) -> int:
        """Return how long it is until `step` is due, or `NEVER`."""
        return 0 if self.request or self._is_monitor_due() else self._left_ms(now_ms)

    def step(self, now_ms: int) -> None:
        """Do one thing that is due. This may write to the flash, and needs an unlocked heap."""
        if self.request:
            self._hand_over(self.request, "")
        elif self._left_ms(now_ms):
            if self.monitor and self._is_monitor_due():
                self.monitor.step()
        elif self.state == LISTENING:
            self._start(now_ms)
        elif self.state == CRASHED:
            self._enter(RESETTING, now_ms, NEVER)
        elif self.stage == handover.TRIAL:
            self._hand_over(handover.PASSED, "")
        else:
            self._delay_ms = NEVER
            self.history.streak = 0
            self.history.save()

    def draw(self, now_ms: int) -> "list[int]":
        """Return the lights of a tile on which no sketch runs."""
        lit = self.crash_code if now_ms & _BLINK_MS else 0
        for index in range(6):
            self._colors[index] = _CRASH_COLOR if index < lit else 0
        return self._colors

    def _start(self, now_ms: int) -> None:
        self._enter(STARTING, now_ms, NEVER)
        if self._was_hung and self.stage == handover.APP:
            self.crashed(now_ms, _HUNG_REASON, HUNG)
        elif self._was_hung:
            # One more reset forgets the cause. A trial's verdict gets its reason.
            self._hand_over(self.stage, _HUNG_REASON)
        elif self.stage == handover.APP:
            self.history.boots += 1
            self.history.save()

    def _enter(self, state: int, now_ms: int, delay_ms: int) -> None:
        self.state, self._since_ms, self._delay_ms = state, now_ms, delay_ms

    def _left_ms(self, now_ms: int) -> int:
        if self._delay_ms == NEVER:
            return NEVER
        return max(self._delay_ms - _elapsed_ms(now_ms, self._since_ms), 0)

    def _is_monitor_due(self) -> bool:
        has_begun = self.stage == handover.APP and self.state != LISTENING
        return has_begun and self.monitor is not None and self.monitor.is_due()

    def _ask_for(self, stage: str) -> None:
        if self.has_loader and self.stage == handover.APP:
            self.request = stage

    def _hand_over(self, stage: str, reason: str) -> None:
        self._write_stage(stage, reason)
        self.request = ""
        self._enter(RESETTING, 0, NEVER)

    def _write_stage(self, stage: str, reason: str) -> None:
        try:
            handover.write_stage(self._flash, stage, reason)
        except (OSError, MemoryError):
            # Then the tile only restarts.
            pass


def _elapsed_ms(now_ms: int, since_ms: int) -> int:
    elapsed_ms = (now_ms - since_ms) & _TICKS_MASK
    return elapsed_ms if elapsed_ms < _HALF_TICKS else elapsed_ms - _TICKS_MASK - 1
