"""Decides which interrupt comes when. `modules._interrupts` holds the handlers and runs them.

A wait is over on the host as soon as it is asked for. Its interrupts come just afterwards, with the
clock turned back to the moment of each, before the sketch takes another step.
"""

from collections.abc import Callable
from errno import ENOMEM
from hashlib import blake2b
from typing import NamedTuple

from hexsim.board.clock import Clock
from hexsim.board.halt import Halt
from hexsim.board.pins import Pins
from hexsim.board.processor import Processor

NEVER = 1 << 62
NEAR_US = 2000
"""An interrupt that is due so soon after a call begins may be delivered inside it."""

# `modules._interrupts` has these too. Sources below the first timer are pins.
_QUEUE_DEPTH = 8
_DONE, _SCHEDULED, _FIRST_TIMER = -1, -2, 256
# An RP2's pool has 16 alarms, and the port's watchdog takes one.
_ALARMS = 15
_DISPATCHING = ("next_interrupt", "begin_handler", "enqueue")
_LONGEST_SOFT_TIMER_MS = 1 << 30
_QUICK_READINGS, _SLOW_READING_US = 100, 250


class Steps(NamedTuple):
    """Counts of bytecodes: all of a call's, and those of the sketch's own file."""

    total: int
    own: int


class _Timer(NamedTuple):
    due_us: int
    started_us: int
    own_period_us: int
    laps: int
    is_periodic: bool


class _Watch(NamedTuple):
    trigger: int
    level: int
    flags: int = 0


class _Round(NamedTuple):
    """One run of the dispatcher.

    Attributes:
        end_us: How long the call has waited once the round is over.
        turns: How many more soft handlers may run, since one may schedule itself for ever.
        is_sleep: Whether each interrupt renews those.
        work_us: The call's work without the dispatcher's own, or None while a handler adds to it.
        running: The source that it was last given.
    """

    end_us: int
    turns: int
    is_sleep: bool
    work_us: float | None
    running: int = _DONE


def _ignore(*_: object) -> None:
    pass


class Interrupts:
    """The methods from `start_timer` on serve `modules._interrupts`.

    Attributes:
        is_used: Whether the firmware has set up any interrupt since it booted.
        spans: About how many bytecodes each kind of call has lately taken.
        on_change: Is called when the next interrupt between calls may have moved.
        on_dispatching: Tells the engine of a request that stands for a few instructions of C.
        after_request: Tells the engine that a request may have made one due.
        on_failure: Ends the call with a handler's exception, given as text and as itself.
    """

    def __init__(self, clock: Clock, pins: Pins, processor: Processor) -> None:
        self._clock, self._pins, self._processor = clock, pins, processor
        self.on_change: Callable[[], None] = _ignore
        self.seed = 0
        self._waited_from_us: int | None = None
        self.power_off()

    def power_off(self) -> None:
        self.is_used = self._is_masked = False
        self.spans: dict[str, Steps] = {}
        self.after_request: Callable[[str], None] = _ignore
        self.on_dispatching: Callable[[], None] = _ignore
        self.on_failure: Callable[[str, object], None] = _ignore
        self._timers: dict[int, _Timer] = {}
        self._watches: dict[int, _Watch] = {}
        # When each pin's edges were latched, and which.
        self._edges: dict[int, tuple[int, int]] = {}
        self._queued = self._draws = 0
        self._forget_call()

    def end_call(self) -> None:
        self._forget_call()
        if self.is_used:
            self.on_change()

    @property
    def due_us(self) -> int:
        """When the next timer or known edge comes."""
        return NEVER if self._is_masked else self._next()[0]

    @property
    def has_scheduled(self) -> bool:
        """Whether a soft handler waits, and no handler holds the scheduler."""
        return self._queued > 0 and not self._rounds

    @property
    def is_in_hard_handler(self) -> bool:
        return bool(self._rounds) and self._rounds[-1].running >= 0

    @property
    def is_pending(self) -> bool:
        return self.has_scheduled or (self.due_us <= self._now_us() and not self.is_in_hard_handler)

    @property
    def has_waited(self) -> bool:
        return self._waited_from_us is not None

    def serve(self, name: str, request: Callable[[], object]) -> object:
        """Make any request of the board, and note the time and the edges that it brings."""
        clock = self._clock
        if name in _DISPATCHING:
            self.on_dispatching()
        if hasattr(self, name):
            result = request()
        else:
            if name in ("read_pin", "read_adc"):
                self._catch_up_with_inputs()
            before_us = clock.waited_us
            result = request()
            if self.is_pending and (clock.waited_us > before_us or name == "sleep"):
                # Interrupts are off while the flash is written, so those come late.
                if name != "work_on_flash" and self._waited_from_us is None:
                    self._waited_from_us = before_us
                self._has_slept = name == "sleep"
            self.sense(self._now_us())
        if self.is_used:
            self.after_request(name)
        return result

    def sense(self, at_us: int) -> None:
        """Latch the edges of the pins that have changed."""
        for number, watch in self._watches.items():
            level = self._pins.read_pin(number)
            if level != watch.level:
                self._watches[number] = watch._replace(level=level)
                if edge := self._edge_to(level) & watch.trigger:
                    first_us, edges = self._edges.get(number, (at_us, 0))
                    self._edges[number] = first_us, edges | edge

    def aim(self, call: str) -> Steps | None:
        """Return where in a new call a near interrupt comes: at whichever count is reached first.

        Half come in the sketch's own file, which is a small part of a call, and a quarter anywhere.
        """
        if self.due_us > self._now_us() + NEAR_US or call not in self.spans:
            return None
        self._draws += 1
        digest = blake2b(f"{self.seed}/{self._draws}".encode(), digest_size=8).digest()
        draw, quarter = divmod(int.from_bytes(digest), 4)
        total, own = self.spans[call]
        if quarter >= 2 and own:
            return Steps(total + 1, 1 + draw % own)
        return Steps(1 + draw % total, 0) if quarter == 1 else None

    def note_span(self, call: str, steps: Steps) -> None:
        """Calls vary, so a long one is forgotten slowly."""
        total, own = self.spans.get(call, steps)
        self.spans[call] = Steps(max(steps.total, total * 7 // 8, 1), max(steps.own, own * 7 // 8))

    def hold_for_next(self, is_aimed: bool) -> None:
        """Move the clock on to an interrupt that was aimed here, or that the work has reached."""
        clock = self._clock
        if self.is_in_hard_handler or self.has_scheduled:
            return
        reached_us = self._now_us() + self._unseen_work_us() - self._early_work_us
        if (due_us := self.due_us) <= (self._now_us() + NEAR_US if is_aimed else reached_us):
            clock.hold(max(due_us - self._now_us(), 0))

    def begin_round(self, may_schedule: bool) -> bool:
        """Return whether the dispatcher must run now, at a point that may suit soft handlers."""
        clock = self._clock
        from_us, has_slept = self._waited_from_us, self._has_slept
        self._waited_from_us, self._has_slept = None, False
        turns = 0 if self._rounds else _QUEUE_DEPTH if has_slept else int(may_schedule)
        is_due = self.due_us <= self._now_us() and not self.is_in_hard_handler
        if not (is_due or (turns and self._queued)):
            return False
        is_sleep, work_us = has_slept and not self._rounds, self._processor.stretched_us()
        self._rounds.append(_Round(clock.waited_us, turns, is_sleep, work_us))
        if from_us is not None:
            clock.waited_us = from_us
        return True

    def begin_idle_round(self) -> None:
        """Between calls a board's main loop sleeps, so every handler may run."""
        self._rounds.append(_Round(self._clock.waited_us, _QUEUE_DEPTH, is_sleep=True, work_us=0))

    def start_timer(self, period: object, tick_hz: object, is_periodic: bool) -> int:
        if not (isinstance(period, int) and isinstance(tick_hz, int)):
            raise TypeError("can't convert to int: period and tick_hz are whole numbers")
        # An ARM divides by zero without complaint.
        period_us = period % (1 << 64) * 1_000_000 // tick_hz if tick_hz else 0
        if not self._pins.machine.has_alarm_pool:
            period_us = max(period_us // 1000, 1) * 1000
            if period_us >= 1000 * _LONGEST_SOFT_TIMER_MS:
                raise ValueError("period too large")
        elif len(self._timers) == _ALARMS:
            raise OSError(ENOMEM, "no alarm is free")
        self.is_used = True
        self._early_work_us = self._unseen_work_us()
        slot = min(set(range(len(self._timers) + 1)) - self._timers.keys())
        self._repeat(slot, _Timer(0, self._now_us(), max(period_us, 1), 0, is_periodic))
        return slot

    def stop_timer(self, slot: int) -> None:
        self._timers.pop(slot, None)

    def both_edges(self) -> int:
        return self._edge_to(0) | self._edge_to(1)

    def watch_pin(self, number: int, trigger: object) -> None:
        if not isinstance(trigger, int):
            raise TypeError("can't convert to int: a trigger is a whole number")
        if trigger & ~self.both_edges() and self._pins.machine.irq_needs_handler:
            raise ValueError("IRQ mode not supported")
        if trigger & ~self.both_edges():
            raise Halt("NotImplementedError", "an interrupt on a pin's level is not simulated")
        if trigger and number in self._pins.on_pwm():
            raise Halt("NotImplementedError", "an interrupt on a PWM's edges is not simulated")
        self.is_used = True
        self._catch_up_with_inputs()
        self._edges.pop(number, None)
        self._watches[number] = _Watch(trigger, self._pins.read_pin(number))

    def irq_flags(self, number: int) -> int:
        return self._watches[number].flags if number in self._watches else 0

    def mask_interrupts(self, is_masked: object) -> int:
        """Return whether they were masked."""
        was_masked, self._is_masked = self._is_masked, bool(is_masked)
        return int(was_masked)

    def enqueue(self) -> bool:
        """Take a place in the scheduler's queue, if one is free."""
        self.is_used = True
        has_room = self._queued < _QUEUE_DEPTH
        self._queued += has_room
        return has_room

    def next_interrupt(self) -> int:
        """Return the source whose turn it is. The handler of the last one has returned."""
        clock = self._clock
        end_us, turns, is_sleep, work_us, _ = self._rounds.pop()
        if work_us is None:
            work_us = self._processor.stretched_us()
        self._processor.forget_work_since(work_us)
        self._waited_from_us, self._has_slept = None, False
        source = _DONE
        while source == _DONE:
            ahead_us = self.due_us - self._now_us()
            if ahead_us > max(end_us - clock.waited_us, 0) or (self._queued and turns):
                break
            if is_sleep:
                turns = _QUEUE_DEPTH
            clock.waited_us += max(ahead_us, 0)
            source = self._take()
        if source == _DONE and self._queued and turns:
            source, turns, self._queued = _SCHEDULED, turns - 1, self._queued - 1
        if source == _DONE:
            clock.waited_us = max(clock.waited_us, end_us)
        else:
            self._rounds.append(_Round(end_us, turns, is_sleep, work_us, source))
        return source

    def begin_handler(self) -> None:
        latest = self._rounds[-1]
        self._processor.forget_work_since(latest.work_us or 0)
        self._rounds[-1] = latest._replace(work_us=None)

    def handler_failed(self, text: str, error: object) -> None:
        self.on_failure(text, error)

    def _forget_call(self) -> None:
        self._rounds: list[_Round] = []
        self._waited_from_us = None
        self._has_slept = False
        self._readings = 0
        # Work that came before a timer was started brings it no nearer.
        self._early_work_us = 0

    def _unseen_work_us(self) -> int:
        """Return the part of the call's work that the clock does not show."""
        clock = self._clock
        return round(self._processor.stretched_us()) - clock.work_us() - clock.held_us

    def _now_us(self) -> int:
        clock = self._clock
        return clock.called_us + clock.waited_us + clock.work_us()

    def _edge_to(self, level: int) -> int:
        name = "Pin.IRQ_RISING" if level else "Pin.IRQ_FALLING"
        return self._pins.machine.constants.get(name, 2 - level)

    def _repeat(self, slot: int, timer: _Timer) -> None:
        """Counted from its start, so that no rounding adds up."""
        laps = timer.laps + 1
        elapsed_us = -(-laps * timer.own_period_us * self._clock.us_per_ms // 1000)
        self._timers[slot] = timer._replace(due_us=timer.started_us + elapsed_us, laps=laps)

    def _next(self) -> tuple[int, int]:
        """Return a time and a source. An input that is yet to change has none."""
        coming = [(timer.due_us, _FIRST_TIMER + slot) for slot, timer in self._timers.items()]
        coming += [(at_us, number) for number, (at_us, _) in self._edges.items()]
        # A pin's latched edge comes before its next change.
        if self._watches and self._pins.expected and not self._edges:
            coming.append((self._pins.expected[0].at_us, _DONE))
        return min(coming, default=(NEVER, _DONE))

    def _take(self) -> int:
        at_us, source = self._next()
        if source == _DONE:
            self._pins.take_expected()
            self.sense(at_us)
        elif source < _FIRST_TIMER:
            _, edges = self._edges.pop(source)
            self._watches[source] = self._watches[source]._replace(flags=edges)
        elif (timer := self._timers.pop(source - _FIRST_TIMER)).is_periodic:
            self._repeat(source - _FIRST_TIMER, timer)
        return source

    def _catch_up_with_inputs(self) -> None:
        """A call that keeps reading pins is waiting for one, so time passes."""
        expected = self._pins.expected
        self._readings += 1
        if self._readings > _QUICK_READINGS and expected:
            self._clock.hold(_SLOW_READING_US)
        while expected and expected[0].at_us <= self._now_us():
            self.sense(self._pins.take_expected().at_us)
