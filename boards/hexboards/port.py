"""A board's port: gives the supervisor the hardware, and does what that decides."""

import gc
import sys
from os import chdir, urandom
from time import sleep_ms, ticks_ms

import micropython
from machine import Pin, reset, soft_reset, unique_id

from hexboards.chip import ChipSettings, free_the_heap, lock_heap, unlock_heap
from hexboards.crash_report import describe
from hexboards.lights import Lights
from hexboards.links import Links
from hexboards.loop import receive, run
from hexboards.monitor_port import MonitorPort
from hexboards.runtimes import for_app
from hexboot import handover
from hexboot.supervisor import HUNG, LINKS_FAILED, OUT_OF_MEMORY, RESETTING, STARTING
from hextile.color import BLUE, OFF
from hextile.compat import TYPE_CHECKING, const
from hextile.constants import FRAME_MS, LOADER_GARBAGE_BYTES, TRACEBACK_BYTES, WIRE_AIRTIME_MS
from hextile.runtime import Runtime

if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

    from hexboards.contracts import Watchdog
    from hexboards.flash import Flash
    from hexboot.supervisor import Supervisor

# By then USB has come back from a hard reset.
_USB_FRAMES = const(2500 // FRAME_MS)
# `reset_cause` does not tell a soft reset from power-on, but the clock runs on through it.
_COLD_BOOT_MS = const(2000)


class Port:
    """It runs one sketch, and then the board restarts, unless Ctrl-C ends that."""

    def __init__(
        self, board: "ModuleType", driver: "ModuleType", supervisor: "Supervisor", flash: "Flash"
    ) -> None:
        # In case the last app was another release's, or never got to its end.
        free_the_heap()
        self.supervisor = supervisor
        self.watchdog: Watchdog = driver.Watchdog()
        self._flash = flash
        self._settings = ChipSettings(board, driver.idle_pins())
        self.links = Links(board, driver)
        self._button = Pin(board.BUTTON, Pin.IN, Pin.PULL_UP)
        self._lights = Lights(board.LEDS, board.BRIGHTNESS, getattr(board, "LEDS_PER_FACE", 1))
        self._lights.show([OFF] * 6)
        self._monitor = MonitorPort(supervisor, board.__name__.rpartition(".")[2], flash.home)
        # Made now, because a crash may leave no memory.
        self._no_sketch = _NoSketch(supervisor)
        self._hung_frames = 0
        # For the button's pull-up to settle.
        sleep_ms(1)

    def run(self, failure: "Exception | None" = None) -> None:
        """`failure` is why the app is already known not to start."""
        supervisor = self.supervisor
        was_hung = self.watchdog.has_fired
        if supervisor.stage == handover.APP and not (self._button.value() or was_hung):
            self._lights.show([BLUE] + [OFF] * 5)
            print("hextile: the button is held, so", supervisor.module, "was not started")
            return
        try:
            self._begin(was_hung)
            self._drive(self._no_sketch)
            if supervisor.state == STARTING:
                self._run_sketch(failure)
                self._drive(self._no_sketch)
        except SystemExit:
            # The sketch has asked for a soft reset.
            pass
        finally:
            self._monitor.drop_agent()
            self.links.close()
        self._restart()

    def end_frame(self, now_ms: int) -> bool:
        """For the main loop. Return whether the supervisor is due."""
        self.links.follow_clock()
        self._monitor.poll()
        if self.supervisor.crash_code == HUNG:
            self._hung_frames += 1
            if self._hung_frames == _USB_FRAMES:
                print("hextile:", self.supervisor.module, "hung, so the watchdog reset the tile")
        return self.supervisor.wait_ms(now_ms) == 0

    def _begin(self, was_hung: bool) -> None:
        try:
            self.links.open()
        except Exception as error:
            self._report(error, LINKS_FAILED)
        else:
            now_ms = _now_ms()
            self.supervisor.begin(now_ms, was_hung, is_cold=now_ms < _COLD_BOOT_MS)

    def _run_sketch(self, failure: "Exception | None") -> None:
        """Run it until the supervisor wants a reset, or report its crash."""
        self.watchdog.start(self._listen_in_a_stall)
        try:
            if failure is None:
                self._load_and_drive()
                return
        except Exception as error:
            failure = error
        finally:
            self.watchdog.stop()
            self._settings.restore()
            chdir(self._flash.home)
        if isinstance(failure, MemoryError):
            sys.modules.pop(self.supervisor.module, None)
        self._report(failure, OUT_OF_MEMORY if isinstance(failure, MemoryError) else 0)

    def _load_and_drive(self) -> None:
        module = self.supervisor.module
        if not module:
            raise ImportError("the flash holds no app")
        if self.supervisor.runs_loader:
            gc.threshold(LOADER_GARBAGE_BYTES)
        kind = for_app(Runtime)
        is_locked = getattr(__import__(module), "HEAP_LOCKED", False)
        self.watchdog.feed()
        seed = int.from_bytes(urandom(4), "little") >> 2
        runtime = kind(sys.modules[module], unique_id(), seed, WIRE_AIRTIME_MS, _now_ms(), open)
        gc.collect()
        self.supervisor.started(_now_ms())
        if is_locked:
            # With the heap locked, MicroPython puts large frames on the stack, which is faster.
            micropython.alloc_emergency_exception_buf(TRACEBACK_BYTES)
            micropython.heap_lock()
        self._drive(runtime)

    def _drive(self, runtime: "Any") -> None:
        """Run the main loop, with the supervisor's steps between, until that wants the port."""
        supervisor, monitor = self.supervisor, self._monitor
        monitor.runtime = runtime
        while supervisor.state != STARTING and supervisor.state != RESETTING:
            driven: Any = monitor.monitored or runtime
            run(driven, self.links.faces, self._lights, self._button, self)
            if supervisor.request:
                free_the_heap()
            locks = unlock_heap()
            supervisor.step(_now_ms())
            lock_heap(locks)

    def _listen_in_a_stall(self) -> None:
        """This interrupts a sketch that has not returned for a while, and may have hung."""
        self.links.follow_clock()
        receive(self._no_sketch, self.links.faces, self.supervisor)
        if self.supervisor.request:
            free_the_heap()
            self.supervisor.step(_now_ms())
            # No exception gets out of a callback, and a soft reset is one.
            reset()

    def _report(self, error: Exception, code: int) -> None:
        self._monitor.runtime = None
        sys.print_exception(error)
        try:
            self.supervisor.crashed(_now_ms(), describe(error), code)
        except MemoryError:
            self.supervisor.crashed(_now_ms(), "MemoryError", code)

    def _restart(self) -> None:
        # A button still held at the restart would leave the tile at the REPL.
        while not self._button.value() and handover.read_stage(self._flash)[0] == handover.APP:
            sleep_ms(FRAME_MS)
        if self.watchdog.has_fired:
            self.watchdog.restart()
        # Unlike a hard reset this keeps USB up, so a terminal stays connected.
        soft_reset()


class _NoSketch:
    """Has the calls of a `Runtime`, sends nothing, and shows the supervisor's lights."""

    def __init__(self, supervisor: "Supervisor") -> None:
        self.outbox = ()
        self.draw = supervisor.draw

    def feed(self, index: int, data: bytearray) -> bool:
        return False

    def tick(self, now_ms: int, pressed: bool, busy: int) -> int:
        return FRAME_MS


def _now_ms() -> int:
    return ticks_ms()  # type: ignore[return-value]
