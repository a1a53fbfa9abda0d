"""One tile on the table: its button, lights, power, pins and files."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from hexsim.board import probes
from hexsim.board.clock import TICKS_PERIOD
from hexsim.board.console import Console
from hexsim.board.pinout import PinName, Pinout
from hexsim.board.pins import PinState
from hexsim.board.virtual import VirtualBoard
from hexsim.button import CLICK_DOWN_S, Button
from hexsim.debugger import Debugger
from hexsim.engines.base import Boot, Engine, HeapUse, Machine, Peeked
from hexsim.engines.views import Roots
from hexsim.errors import FirmwareError, PowerLostError
from hexsim.firmware import Firmware
from hexsim.geometry import Cell
from hexsim.images import Images
from hexsim.inspection.copies import copy_at
from hexsim.links import Network
from hexsim.log import Log, TileLog
from hexsim.lookout import Describe, Lookout
from hexsim.misuse import explained
from hexsim.port import Port
from hexsim.repl import Repl
from hexsim.starter import Starter
from hexsim.timeline import Timeline
from hexwatch.records import about

_MAX_BOOT_S = 0.1
_MAX_TO_WRAP_MS = 20_000


@dataclass(frozen=True)
class Surroundings:
    """All that a tile knows of its table."""

    seed: int
    timeline: Timeline
    network: "Network[SimTile]"
    pinout: Pinout
    log: Log
    images: Images
    vet: Callable[[Firmware], None]
    on_failure: Callable[[Cell, FirmwareError], None]
    explain: "Callable[[SimTile, FirmwareError], FirmwareError]"


class SimTile:
    """Made by `Table.add`. Button and power calls take effect as the table runs.

    Attributes:
        number: Counts up in the order that tiles were added.
        cell: Where it lies or, if `lifted`, where it last lay.
        rotation: Sixths of a turn clockwise: face f points in direction f + rotation.
        boots: How many times it has started.
        error: What stopped its firmware since it last started, if anything did.
    """

    def __init__(
        self,
        surroundings: Surroundings,
        number: int,
        firmware: Firmware,
        engine: Engine,
        max_clock_error: float,
        clock_error: float | None,
        clock_ms: int | None,
    ) -> None:
        random = Random(f"{surroundings.seed}/tile/{number}")
        self.number = number
        self.serial = random.randbytes(6) + number.to_bytes(2)
        self.cell: Cell = (0, 0)
        self.rotation = random.randrange(6)
        self.lifted = True
        self.boots = 0
        self.error: FirmwareError | None = None
        drawn_error = random.uniform(-max_clock_error, max_clock_error)
        self.clock_error = drawn_error if clock_error is None else clock_error
        self._surroundings = surroundings
        self._timeline = surroundings.timeline
        self._engine = engine
        self._clock_ms = clock_ms
        self._power_cycles = 0
        self._is_on = False
        self._debugger = Debugger(lambda: f"the tile at {self.cell}")
        self._log = TileLog(
            surroundings.log, number, lambda: (self.cell, self._timeline.now_us // 1000)
        )
        console = Console(self._print, self._log.set_unfinished)
        self._board = board = VirtualBoard(
            self._timeline, self.serial, surroundings.pinout, console
        )
        surroundings.images.install(firmware, board.flash)
        self._port = Port(
            self, number, firmware, self._timeline, surroundings.network, board, self._failed
        )
        self._starter = Starter(board, surroundings.images, self._timeline, self._restart)
        self._button = Button(self._port, self._timeline, surroundings.network, self._starter.feel)
        self._lookout: Lookout | None = None
        self._last_crash: tuple[Firmware, FirmwareError] | None = None

    def __repr__(self) -> str:
        return f"<tile {self.cell} running {self.firmware.name}>"

    @property
    def firmware(self) -> Firmware:
        return self._port.firmware

    @firmware.setter
    def firmware(self, firmware: Firmware) -> None:
        self._port.firmware = firmware

    @property
    def machine(self) -> Machine | None:
        """The running firmware, or None while the tile is off, starting or crashed."""
        # What runs on a crashed tile is only the agent that reports it.
        return None if self.error else self._port.machine

    @property
    def lights(self) -> tuple[int, ...]:
        """The six colours by face, each 0xRRGGBB."""
        if machine := self._port.machine:
            try:
                with self._engine.running():
                    return self._port.draw(machine)
            except FirmwareError as error:
                self._port.fail(error)
        return (0,) * 6

    @property
    def files(self) -> dict[str, bytes]:
        """A copy of what is saved on its flash, by path. Modules are there once apps can spread."""
        return self._board.flash.files

    @property
    def heap(self) -> HeapUse | None:
        """Its heap now, or as it crashed. None while it is off, or if its engine counts none."""
        return self._debugger.heap_use()

    def pin(self, pin: PinName) -> PinState:
        """Probe a free pin, given by its number or name."""
        return probes.probe(self._board.pins, pin)

    def set_pin(self, pin: PinName, value: int | None = None, *, analog: int | None = None) -> None:
        """Apply a level of 0 or 1 to a free pin, or an ADC's reading. With neither, let go."""
        probes.apply(self._board.pins, pin, value, analog)

    def peek(self, path: str) -> Peeked:
        """Read an int, bool or bytes from the sketch's globals, as a debugger would."""
        machine = self.machine
        return machine.peek(path) if machine else None

    def inspect(self, path: str = "") -> Any:
        """Copy a variable of the sketch, such as `table["a"][-1].x`, or with no path all of them.

        The tile cannot tell. One that has crashed is read as it was then. Raises `InputError` for
        a path that leads nowhere, and for a tile that is off.
        """
        return copy_at(self.roots(), path)

    def roots(self) -> Roots:
        """For `hexsim.inspection`."""
        return self._debugger.roots()

    def repl(self, code: str) -> str:
        """Run code in the sketch's globals, with `tile`. Log it, and return what a REPL would show.

        An exception or an endless loop is part of the reply. Raises `InputError` for a tile that
        is not running, and for code of over 2,000 characters.
        """
        machine, repl = self._debugger.running(), Repl(self._port, self._board, self._log)
        with self._engine.running():
            return repl.run(machine, self.roots().reader, code, self._timeline.now_us)

    def after_tick(self, callback: Callable[[], None]) -> None:
        """Call back whenever this tile's firmware has run."""
        self._port.after_tick.append(callback)

    def press(self) -> None:
        self._button.switch(True)

    def release(self) -> None:
        self._button.switch(False)

    def click(self, count: int = 1) -> None:
        """Click once, or several times as one gesture, after any gesture still under way."""
        self._button.gesture(count, CLICK_DOWN_S)

    def hold(self, seconds: float) -> None:
        """Hold the button down, after any gesture still under way."""
        self._button.gesture(1, seconds)

    def power_off(self) -> None:
        self._power_cycles += 1
        self._is_on = False
        self._debugger.power_off()
        self._port.stop()
        self._starter.power_off()
        self._board.power_off()

    def reboot(self, firmware: Firmware | None = None) -> None:
        """Lose all memory and start again, flashed with other firmware if given. It switches on."""
        self.power_off()
        if firmware:
            self._surroundings.images.install(firmware, self._board.flash)
            self.firmware = firmware
        random = Random(f"{self._surroundings.seed}/boot/{self.number}/{self._power_cycles}")
        delay_s = random.uniform(0, _MAX_BOOT_S)
        near_wrap_ms = TICKS_PERIOD - random.randint(1, _MAX_TO_WRAP_MS)
        clock_ms = near_wrap_ms if self._clock_ms is None else self._clock_ms % TICKS_PERIOD
        boot = partial(self._boot, self._power_cycles, random.getrandbits(29), clock_ms)
        self._timeline.after(delay_s, boot)

    def stall(self, seconds: float) -> None:
        """Freeze the firmware while its clock runs on and its receive buffers fill."""
        self._port.stall(self._timeline.now_us + round(seconds * 1e6))

    def keep_code_in_flash(self) -> None:
        """For `Table.boot_from_flash`. What is running runs on."""
        self._surroundings.images.complete(self.firmware, self._board.flash)
        self._port.overhear = self._overhear
        if self.machine or self.error:
            self._starter.take_over()

    def allow_watching(self, describe: Describe) -> Lookout:
        """For `Table.plug_in`. From now on it answers an agent's call, as a board always does."""
        if not self._lookout:
            introduce = partial(self._introduce, describe)
            self._lookout = Lookout(
                self._port, self._board, self._timeline, self._engine, introduce
            )
            self._port.overhear = self._overhear
        return self._lookout

    @property
    def board(self) -> VirtualBoard:
        return self._board

    def _boot(self, power_cycle: int, seed: int, clock_ms: int) -> None:
        if power_cycle != self._power_cycles:
            return
        self.boots += 1
        self._is_on = True
        self._debugger.power_on()
        self.error = None
        link = self._surroundings.network.profile
        self._board.power_on(seed, clock_ms, self.clock_error)
        try:
            if self._surroundings.images.have_code:
                self._port.overhear = self._overhear
                self.firmware = self._starter.choose()
            self._surroundings.vet(self.firmware)
            machine = self._engine.boot(
                Boot(
                    self.firmware,
                    self.serial,
                    seed,
                    link.airtime_ms,
                    clock_ms,
                    self._board,
                    link.collides,
                    self._debugger.attach,
                )
            )
        except FirmwareError as error:
            self._failed(error)
        else:
            self._port.start(machine)

    def _overhear(self, face: int, data: bytes) -> bool:
        is_heard = self._starter.hear(face, data)
        if self._lookout:
            self._lookout.hear(data)
        return is_heard

    def _introduce(self, describe: Describe) -> bytes | None:
        """Return what an agent says of this tile, unless it is off or the loader has it."""
        is_loading = self._surroundings.images.have_code and not self._starter.runs_app
        if is_loading or not self._is_on:
            return None
        crash = ""
        if self._last_crash and self._last_crash[0] == self.firmware:
            error = self._last_crash[1]
            crash = f"{Path(error.file).name}:{error.line} {error.error}: {error.message}"
        board, app, build = describe(self.firmware)
        return about(self.serial, board, app, build, self.boots, not self.error, crash)

    def _restart(self, after_s: float) -> None:
        self.power_off()
        self._timeline.after(after_s, self._board.while_powered(self.reboot))

    def _print(self, text: str) -> None:
        self._log.add(text)
        if self._lookout:
            self._lookout.printed(text)

    def _failed(self, error: FirmwareError) -> None:
        self._is_on = not (self._board.is_resetting or isinstance(error, PowerLostError))
        if self._is_on:
            self._debugger.crashed()
        else:
            self._debugger.power_off()
        if self._board.is_resetting:
            reboot = self._board.while_powered(self.reboot)
            self._timeline.after(self._board.end_call() / 1e6, reboot)
            return
        # Told now, even if it came after a sleep, or a run that ends sooner would seem to pass.
        self._board.end_call(at_once=True)
        self._board.power_off()
        if isinstance(error, PowerLostError):
            self._print(f"hextile: {error.message}")
            return
        error = self._surroundings.explain(self, explained(error, self.firmware))
        if self._starter.excuses(error):
            self._print(f"hextile: {self.firmware.name} failed its trial: {error}")
        else:
            self.error = error
            self._last_crash = self.firmware, error
            self._surroundings.on_failure(self.cell, error)
