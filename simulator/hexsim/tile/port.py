"""The simulator's board port: runs one tile's firmware when it asks to, or when it has news."""

from collections import Counter
from collections.abc import Callable
from heapq import heappop, heappush
from typing import Generic, cast

from simpy import Environment, Event
from simpy.events import NORMAL, EventCallbacks

from hexbuild.errors import FirmwareError
from hexbuild.firmware import Firmware
from hexsim.board.clock import TICKS_PERIOD
from hexsim.board.virtual import VirtualBoard
from hexsim.changes import Changes
from hexsim.engines.base import Interruptible, Machine
from hexsim.engines.default import is_users
from hexsim.network.links import Network, Tile, Wire
from hexsim.tile.api_errors import bad_colors, bad_timing
from hextile.constants import FRAME_MS, MAX_FEED_BYTES

_NEVER = 1 << 62
_DARK = (0,) * 6
_LONG_IDLE_US = 1_000_000
_POLL_US = 1000  # How soon a board's main loop gets round to news.


class _Alarm(Event):
    """An event that is scheduled again and again, which spares a new `Timeout` for each tick."""

    _ok = True


class Port(Generic[Tile]):
    """Owns a tile's receive buffers and its one pending tick. It is a `Station`."""

    __slots__ = (
        "_alarm",
        "_alarms_us",
        "_board",
        "_changes",
        "_clock",
        "_env",
        "_erases_us",
        "_fifo_bytes",
        "_frame_us",
        "_frames_are_off",
        "_has_backlog",
        "_listeners",
        "_network",
        "_on_alarm",
        "_on_failure",
        "_sending_until_us",
        "_tick_us",
        "after_tick",
        "busy_until_us",
        "firmware",
        "is_asleep",
        "machine",
        "number",
        "overhear",
        "pressed",
        "shown",
        "stalled_until_us",
        "tile",
        "wires",
    )

    def __init__(
        self,
        tile: Tile,
        number: int,
        firmware: Firmware,
        env: Environment,
        network: Network[Tile],
        board: VirtualBoard,
        on_failure: Callable[[FirmwareError], None],
        changes: Changes,
    ) -> None:
        self.tile = tile
        self.number = number
        self.wires: list[Wire[Tile]] = network.attach(self)
        self.machine: Machine | None = None
        self.firmware = firmware
        self.pressed = False
        self.overhear: Callable[[int, bytes], bool] | None = None
        self.is_asleep: Callable[[], bool] = bool
        self.after_tick: list[Callable[[], None]] = []
        self._env = env
        self._network = network
        self._listeners = network.listeners
        self._on_failure = on_failure
        self._changes = changes
        self._board = board
        self._clock = board.clock
        self._tick_us = self._frame_us = _NEVER
        # The lights of the last frame, if the firmware is one that draws every frame.
        self.shown: tuple[int, ...] | None = None
        self._on_alarm: EventCallbacks = [self._tick]
        self._alarm = _Alarm(env)
        self._alarm.callbacks = self._on_alarm
        # A heap of the times at which the alarm will fire.
        self._alarms_us: list[int] = []
        self._sending_until_us = 0
        self.busy_until_us = self.stalled_until_us = 0
        self._has_backlog = self._frames_are_off = False
        self._erases_us: list[tuple[int, int]] = []
        # What each face's UART has taken in, by the face and the start of the erase.
        self._fifo_bytes: Counter[tuple[int, int]] = Counter()

    def start(self, machine: Machine) -> None:
        """Take over a machine that has just booted."""
        self.machine = machine
        now_us = int(self._env.now)
        self.busy_until_us = max(self.busy_until_us, now_us + self._end_call(now_us))
        self.wake(now_us, now_us)
        if is_users(self.firmware):
            self.shown = _DARK
            self._set_frame(self._frame_after(self.busy_until_us), now_us)
        self._changes.disturb()
        self._changes.tell_soon(self.tile)

    def look(self, machine: Machine) -> tuple[int, ...]:
        """Draw out of turn. It costs the tile no time, as watching must change nothing."""
        busy_us = machine.busy_us
        colors = self._draw(machine, int(self._env.now))
        machine.busy_us = busy_us
        if self._board.was_used:
            self._board.end_call()
        return colors

    def show_now(self) -> None:
        """Draw a frame out of turn, to show what typed code has done."""
        if self.machine and self.shown:
            self._show_frame(self.machine, int(self._env.now))

    def stop(self) -> None:
        self._changes.disturb()
        self._changes.tell_soon(self.tile)
        self.machine = self.shown = None
        self._tick_us = self._frame_us = _NEVER
        self._frames_are_off = False
        self.busy_until_us = self.stalled_until_us = 0
        self._erases_us = []
        for wire in self.wires:
            wire.waiting = b""

    def stall(self, until_us: int) -> None:
        self.busy_until_us = max(self.busy_until_us, until_us)
        if until_us > max(self.stalled_until_us, self._env.now):
            self.stalled_until_us = until_us
            self._changes.disturb()
            self._env.timeout(until_us - self._env.now).callbacks.append(self._end_stall)

    def _end_stall(self, _: Event) -> None:
        if self.stalled_until_us == self._env.now:
            self.stalled_until_us = 0
            self._changes.disturb()
            self._changes.tell(self.tile)

    def fail(self, error: FirmwareError) -> None:
        self.stop()
        self._on_failure(error)

    def set_button(self, pressed: bool) -> None:
        self.pressed = pressed
        now_us = int(self._env.now)
        self.wake(now_us, now_us)

    def wake(self, at_us: int, now_us: int) -> None:
        """Tick no later than `at_us`. A tick that this replaces is ignored when it comes up."""
        if at_us < self._tick_us and self.machine:
            if self._frames_are_off and self._tick_us != _NEVER:
                self._set_frame(self._frame_after(now_us), now_us)
            self._tick_us = at_us
            # After an early tick, the one that it replaced is usually wanted again.
            if at_us not in self._alarms_us:
                heappush(self._alarms_us, at_us)
                self._env.schedule(self._alarm, NORMAL, at_us - now_us)

    def has_call_at(self, at_us: int) -> bool:
        return at_us in (self._tick_us, self._frame_us) and at_us in self._alarms_us

    def run_handlers(self, now_us: int) -> None:
        machine = self.machine
        assert machine
        self._clock.called_us = now_us
        self._board.interrupts.begin_idle_round()
        try:
            cast(Interruptible, machine).interrupt()
        except FirmwareError as error:
            self.fail(error)
            return
        self.busy_until_us = now_us + machine.busy_us + self._end_call(now_us)
        machine.busy_us = 0
        self._changes.tell(self.tile)

    def receive(self, wire: Wire[Tile], frame: bytes, now_us: int) -> str | None:
        overhear = self.overhear
        is_heard = overhear and now_us >= self.busy_until_us and overhear(wire.face, frame)
        machine = self.machine
        if machine is None:
            return None if is_heard else "off"
        if now_us < self.busy_until_us or self._has_backlog:
            return self._buffer(wire, frame, now_us)
        try:
            if machine.feed(wire.face, frame):
                self.wake(now_us + _POLL_US, now_us)
        except FirmwareError as error:
            self.fail(error)
        return None

    def _buffer(self, wire: Wire[Tile], frame: bytes, now_us: int) -> str | None:
        size = self._network.faults.receive_bytes or self._network.profile.receive_bytes
        offered_bytes = len(wire.waiting) + len(frame)
        wire.waiting = (wire.waiting + self._past_fifo(wire.face, frame, now_us))[:size]
        self._has_backlog = True
        self.wake(max(self.busy_until_us, now_us), now_us)
        return "overrun" if offered_bytes > len(wire.waiting) else None

    def _past_fifo(self, face: int, frame: bytes, now_us: int) -> bytes:
        """Interrupts are off during an erase, so a UART without DMA keeps only its FIFO's fill."""
        board = self._board
        for began_us, ended_us in self._erases_us:
            if began_us <= now_us < ended_us:
                if board.spec.uarts[board.pins.pinout.faces[face].uart].has_dma:
                    break
                kept = frame[: board.spec.flash.uart_fifo_bytes - self._fifo_bytes[face, began_us]]
                self._fifo_bytes[face, began_us] += len(kept)
                return kept
        return frame

    def _end_call(self, called_us: int) -> int:
        """Return how long the call has waited."""
        if erases_us := self._board.erases_us:
            self._erases_us = [(called_us + began, called_us + ended) for began, ended in erases_us]
            self._fifo_bytes.clear()
        return self._board.end_call()

    def _feed_backlog(self, machine: Machine) -> None:
        self._has_backlog = False
        for wire in self.wires:
            waiting, wire.waiting = wire.waiting, b""
            for start in range(0, len(waiting), MAX_FEED_BYTES):
                machine.feed(wire.face, waiting[start : start + MAX_FEED_BYTES])

    def _show_frame(self, machine: Machine, now_us: int) -> bool:
        """Draw, as a board does ahead of any tick that is due. Return whether the tile lives on."""
        if now_us < self.busy_until_us:
            self._set_frame(self.busy_until_us, now_us)
            return True
        try:
            self.shown = self._draw(machine, now_us)
        except FirmwareError as error:
            self.fail(error)
            return False
        is_idle = self._tick_us - now_us > _LONG_IDLE_US and self.shown == _DARK
        if is_idle and self.is_asleep():
            # Its `draw` is not called until news wakes it, which may be weeks away.
            self._frames_are_off = True
        else:
            self._set_frame(self._frame_after(now_us), now_us)
        # A tick of the same pass is charged for both, so that a slow `draw` cannot starve it.
        if now_us != self._tick_us and (machine.busy_us or self._board.was_used):
            self.busy_until_us = now_us + machine.busy_us + self._end_call(now_us)
            machine.busy_us = 0
        return True

    def _draw(self, machine: Machine, now_us: int) -> tuple[int, ...]:
        clock = self._clock
        clock.called_us = now_us
        match colors := machine.draw(clock.at(now_us)):
            case [int(), int(), int(), int(), int(), int(), *_]:
                return tuple(colors)
        raise bad_colors(self.firmware)

    def _frame_after(self, at_us: int) -> int:
        clock = self._clock
        return at_us - (at_us - clock.booted_us) % clock.us_per_ms + FRAME_MS * clock.us_per_ms

    def _set_frame(self, at_us: int, now_us: int) -> None:
        self._frame_us, self._frames_are_off = at_us, False
        if at_us not in self._alarms_us:
            heappush(self._alarms_us, at_us)
            self._env.schedule(self._alarm, NORMAL, at_us - now_us)

    def _tick(self, alarm: Event) -> None:
        # SimPy takes the callbacks off an event as it fires.
        alarm.callbacks = self._on_alarm
        now_us = heappop(self._alarms_us)
        machine = self.machine
        if machine is None:
            return
        if now_us == self._frame_us:
            if not self._show_frame(machine, now_us):
                return
            if self._changes.watchers:
                self._changes.tell(self.tile)
        if now_us != self._tick_us:
            return
        self._tick_us = _NEVER
        if now_us < self.busy_until_us:
            self.wake(self.busy_until_us, now_us)
            return

        busy = 0
        next_us = _NEVER
        if now_us < self._sending_until_us:
            for wire in self.wires:
                if wire.free_us > now_us:
                    busy |= 1 << wire.face
                    next_us = min(next_us, wire.free_us)
        clock = self._clock
        clock.called_us = now_us
        elapsed_ms = (now_us - clock.booted_us) // clock.us_per_ms
        try:
            if self._has_backlog:
                self._feed_backlog(machine)
            wait_ms, outbox = machine.tick(
                (clock.start_ms + elapsed_ms) % TICKS_PERIOD, self.pressed, busy
            )
            # SimPy would turn its clock back for a tick in the past, and the run would never end.
            if type(wait_ms) is not int or wait_ms < 1:
                raise bad_timing(self.firmware)
        except FirmwareError as error:
            self.fail(error)
            return

        busy_us = machine.busy_us
        if self._board.was_used:
            busy_us += self._end_call(now_us)
        if busy_us:
            machine.busy_us = 0
            self.busy_until_us = now_us + busy_us
        for listener in self._listeners:
            listener.ticked(self.tile, now_us, busy_us)
        if any(outbox):
            sent_us = self._network.transmit(self, outbox, now_us, now_us + busy_us)
            if sent_us > self._sending_until_us:
                self._sending_until_us = sent_us
        asked_us = clock.booted_us + (elapsed_ms + wait_ms) * clock.us_per_ms
        self.wake(asked_us if asked_us < next_us else next_us, now_us)
        for callback in self.after_tick:
            callback()
        if self._changes.watchers:
            self._changes.tell(self.tile)
