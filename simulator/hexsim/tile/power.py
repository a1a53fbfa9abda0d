"""A tile's power, and the port of its supervisor: how it starts, and how it stops."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, Protocol

from hexboot.handover import TRIAL
from hexboot.supervisor import CRASHED, HUNG, NEVER, OUT_OF_MEMORY, RESETTING, STARTING, Supervisor
from hexbuild.boards.pinout import Pinout
from hexbuild.errors import FirmwareError, InputError
from hexbuild.firmware import Firmware, loader
from hexsim.board.buses import Transfer
from hexsim.board.clock import TICKS_PERIOD
from hexsim.board.console import Console
from hexsim.board.virtual import VirtualBoard
from hexsim.changes import Changes
from hexsim.engines.base import Boot, Engine
from hexsim.errors import PowerLostError
from hexsim.geometry import Cell
from hexsim.inspection.copies import copy_at
from hexsim.log import Log, TileLog
from hexsim.network.links import Network
from hexsim.tile.api_errors import explained
from hexsim.tile.debugger import Debugger
from hexsim.tile.handlers import HandlerAlarm
from hexsim.tile.images import Images
from hexsim.tile.monitor import Describe, MonitorPort
from hexsim.tile.port import Port
from hexsim.tile.supervisor_files import SupervisorFiles
from hexsim.timeline import Timeline
from hextile.sleep_states import ASLEEP

_MAX_BOOT_S = 0.1
_MAX_TO_WRAP_MS = 20_000
# Saving the stage, before a reset.
_RESETTING_S = 0.016
_CRASH_CODES = {"MemoryError": OUT_OF_MEMORY, "EndlessLoop": HUNG}


@dataclass(frozen=True)
class Surroundings:
    """All that a tile knows of its table."""

    seed: int
    timeline: Timeline
    network: Network[Any]
    pinout: Pinout
    log: Log
    images: Images
    vet: Callable[[Firmware], None]
    on_failure: Callable[[Cell, FirmwareError], None]
    halts_on_crash: Callable[[], bool]
    explain: Callable[[Any, FirmwareError], FirmwareError]
    changes: Changes


class _Tile(Protocol):
    number: int
    serial: bytes
    cell: Cell
    clock_error: float


class Power:
    """Makes the parts that outlast a boot, and takes them through each one."""

    def __init__(
        self,
        tile: _Tile,
        surroundings: Surroundings,
        firmware: Firmware,
        engine: Engine,
        clock_ms: int | None,
    ) -> None:
        self.boots = 0
        self.error: FirmwareError | None = None
        self._tile = tile
        self._surroundings = surroundings
        self._timeline = timeline = surroundings.timeline
        self._engine = engine
        self._clock_ms = clock_ms
        self._power_cycles = self._seed = 0
        self._is_cold = True
        self._supervisor: Supervisor | None = None
        self._monitor: MonitorPort | None = None
        self.debugger = Debugger(self._name)
        self.log = TileLog(surroundings.log, tile.number, self._place)
        console = Console(self._print, self.log.set_unfinished)
        self.board = board = VirtualBoard(timeline, tile.serial, surroundings.pinout, console)
        board.buses.on_transfer = self._transferred
        surroundings.images.install(firmware, board.flash)
        self.port: Port[Any] = Port(
            tile,
            tile.number,
            firmware,
            timeline,
            surroundings.network,
            board,
            self._failed,
            surroundings.changes,
        )
        self.port.is_asleep = self._is_asleep
        HandlerAlarm(self.port, board.interrupts, timeline)
        self._files = SupervisorFiles(board.flash, surroundings.images)

    def power_off(self) -> None:
        self._power_cycles += 1
        self._attach(None)
        self.debugger.power_off()
        self.port.stop()
        self.board.power_off()

    def reboot(self, firmware: Firmware | None = None) -> None:
        self.power_off()
        self._is_cold = True
        if firmware:
            self._surroundings.images.install(firmware, self.board.flash)
            self.port.firmware = firmware
        random = Random(f"{self._surroundings.seed}/boot/{self._tile.number}/{self._power_cycles}")
        delay_s = random.uniform(0, _MAX_BOOT_S)
        near_wrap_ms = TICKS_PERIOD - random.randint(1, _MAX_TO_WRAP_MS)
        clock_ms = near_wrap_ms if self._clock_ms is None else self._clock_ms % TICKS_PERIOD
        boot = partial(self._boot, self._power_cycles, random.getrandbits(29), clock_ms)
        self._timeline.after(delay_s, boot)

    def reset(self) -> None:
        self.reboot()
        self._is_cold = False

    def set_button(self, is_down: bool) -> None:
        if self._supervisor:
            self._supervisor.set_button(self._now_ms(), is_down)
            self._supervise()

    def draw(self) -> tuple[int, ...]:
        """Return the lights of a tile on which no sketch runs."""
        return tuple(self._supervisor.draw(self._now_ms())) if self._supervisor else (0,) * 6

    def keep_code_in_flash(self) -> None:
        self._surroundings.images.complete(self.port.firmware, self.board.flash)
        self.port.overhear = self._overhear
        if self._supervisor:
            self._supervisor.has_loader = True

    def allow_monitoring(self, describe: Describe) -> MonitorPort:
        if not self._monitor:
            self._monitor = MonitorPort(
                self.port, self.board, self._timeline, self._engine, describe, self._supervise
            )
            self._monitor.attach(self._supervisor)
            self.port.overhear = self._overhear
        return self._monitor

    def _boot(self, power_cycle: int, seed: int, clock_ms: int) -> None:
        if power_cycle != self._power_cycles:
            return
        self.boots += 1
        self.error = None
        self._seed = seed
        self.board.power_on(seed, clock_ms, self._tile.clock_error)
        built_in = None
        if self._surroundings.images.have_code:
            # Only then can anybody call, so until then the supervisor is spared every frame.
            self.port.overhear = self._overhear
        else:
            firmware = self.port.firmware
            built_in = firmware.module, firmware.name, repr(firmware)
        self._attach(supervisor := Supervisor(self._files, built_in))
        supervisor.set_button(clock_ms, self.port.pressed)
        supervisor.begin(clock_ms, was_hung=False, is_cold=self._is_cold)
        self._supervise()

    def _attach(self, supervisor: Supervisor | None) -> None:
        self._supervisor = supervisor
        if self._monitor:
            self._monitor.attach(supervisor)

    def _supervise(self) -> None:
        """Give the supervisor its turn, do what it asks, and come back when it is next due."""
        supervisor, busy_us = self._supervisor, self.port.busy_until_us - self._timeline.now_us
        if not supervisor:
            return
        if supervisor.wait_ms(self._now_ms()) == 0 and busy_us <= 0:
            supervisor.step(self._now_ms())
        if supervisor.state == STARTING:
            self._start_sketch(supervisor)
        elif supervisor.state == RESETTING:
            self.power_off()
            self._timeline.after(_RESETTING_S, self.board.while_powered(self.reset))
        elif (wait_ms := supervisor.wait_ms(self._now_ms())) != NEVER:
            wait_us = max(wait_ms * self.board.clock.us_per_ms, busy_us, 1)
            self._timeline.after(wait_us / 1e6, self.board.while_powered(self._supervise))

    def _start_sketch(self, supervisor: Supervisor) -> None:
        images, link = self._surroundings.images, self._surroundings.network.profile
        self.debugger.power_on()
        self.board.clock.called_us = self._timeline.now_us
        try:
            if supervisor.runs_loader:
                self.port.firmware = loader()
            elif images.have_code:
                self.port.firmware = images.firmware_on(self.board.flash)
            self._surroundings.vet(self.port.firmware)
            machine = self._engine.boot(
                Boot(
                    self.port.firmware,
                    self._tile.serial,
                    self._seed,
                    link.airtime_ms,
                    self._now_ms(),
                    self.board,
                    link.collides,
                    self.debugger.attach,
                )
            )
        except FirmwareError as error:
            self._failed(error)
        else:
            self.port.start(machine)
            supervisor.started(self.board.clock.at(self.port.busy_until_us))
            self._supervise()

    def _overhear(self, face: int, data: bytes) -> bool:
        """Return whether the tile is on."""
        supervisor = self._supervisor
        if supervisor and supervisor.feed(face, data) and supervisor.wait_ms(self._now_ms()) == 0:
            self._supervise()
        return supervisor is not None

    def _transferred(self, transfer: Transfer) -> None:
        for listener in self._surroundings.network.listeners:
            listener.transferred(self._tile, transfer)

    def _is_asleep(self) -> bool:
        try:
            return bool(copy_at(self.debugger.roots(), "tile.sleep.state") == ASLEEP)
        except InputError:
            return False

    def _name(self) -> str:
        return f"the tile at {self._tile.cell}"

    def _place(self) -> tuple[Cell, int]:
        return self._tile.cell, self._timeline.now_us // 1000

    def _now_ms(self) -> int:
        return self.board.clock.at(self._timeline.now_us)

    def _print(self, text: str) -> None:
        self.log.add(text)
        if self._monitor:
            self._monitor.printed(text)

    def _failed(self, error: FirmwareError) -> None:
        if self.board.is_resetting:
            self._attach(None)
            self.debugger.power_off()
            reset = self.board.while_powered(self.reset)
            self._timeline.after(self.board.end_call() / 1e6, reset)
            return
        # Told now, even if it came after a sleep, or a run that ends sooner would seem to pass.
        self.board.end_call(at_once=True)
        if isinstance(error, PowerLostError):
            self.power_off()
            self._print(f"hextile: {error.message}")
        elif self._supervisor:
            if advice := self.board.buses.advice():
                message = f"{error.message}: {advice}".removeprefix(": ")
                error = FirmwareError(error.error, message, error.file, error.line, error.traceback)
            self.board.power_off()
            self.debugger.crashed()
            self._crashed(self._supervisor, explained(error, self.port.firmware))

    def _crashed(self, supervisor: Supervisor, error: FirmwareError) -> None:
        error = self._surroundings.explain(self._tile, error)
        reason = f"{Path(error.file).name}:{error.line} {error.error}: {error.message}"
        supervisor.crashed(self._now_ms(), reason.rstrip(": "), _CRASH_CODES.get(error.error, 0))
        if supervisor.stage == TRIAL:
            self._print(f"hextile: {self.port.firmware.name} failed its trial: {error}")
        else:
            self.error = error
            self._surroundings.on_failure(self._tile.cell, error)
        if supervisor.state == CRASHED and self._surroundings.halts_on_crash():
            supervisor.stay_crashed()
        self._supervise()
