"""A micropython engine that measures its tiles. They behave as unmeasured ones do.

After boot every call runs with the heap locked. A call that tries to allocate is stopped at that
line, undone and run again as an unmeasured tile would, which gives both the line and the bytes.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hexbuild.firmware import Firmware
from hexsim.engines.base import Boot
from hexsim.engines.micropython.engine import MicroPythonEngine
from hexsim.engines.micropython.guest import PORT, SIMULATOR_MODULES
from hexsim.engines.micropython.host.modules import Files
from hexsim.engines.micropython.host.tracebacks import blame
from hexsim.engines.micropython.machine import MicroPythonMachine
from hexsim.engines.micropython.measure.heap_by_module import Census, ModuleBytes, take_census
from hexsim.engines.micropython.measure.heap_by_variable import Holding
from hexsim.engines.micropython.measure.profile import PastCall, Place, Profile
from hexsim.engines.micropython.memory.stack import frames_outward
from hexsim.engines.micropython.wasm import (
    BLOCK_BYTES,
    MIN_HEAP_BYTES,
    AllocationError,
    GuestError,
)
from hextile.timer import ticks_diff

FRAME_MS = 20
_SAMPLE_MS = 100
PACED_GARBAGE_BYTES = 16 << 10
"""A measured call collects after allocating so much, or its garbage would fill any heap."""
SAVING = "saving"
"""The stage of the ticks in which a game's tile saves a move, or an AI tile its settings."""
_STORAGE_MODULE = "hextile.storage"


@dataclass
class TickCost:
    """Estimated microseconds of one pass of a board's main loop.

    Attributes:
        collected_us: The collections that it ran.
        risked_us: The collections of a full heap that its allocations may start on a board.
        wait_us: The time that it slept or polled the clock.
        flash_us: The time that it erased and wrote the flash.
        writer: Where it began the longest of those, and how long that took.
        transfers: The time that it spent on buses, by the line of the sketch that began it.
        longest: The pass's longest call.
    """

    feed_us: float = 0
    tick_us: float = 0
    draw_us: float = 0
    collected_us: float = 0
    risked_us: float = 0
    wait_us: float = 0
    flash_us: float = 0
    writer: tuple[int, Place] | None = None
    transfers: Counter[Place] = field(default_factory=Counter)
    longest: PastCall | None = None

    @property
    def collection_us(self) -> float:
        return max(self.collected_us, self.risked_us)

    @property
    def bus_us(self) -> int:
        return self.transfers.total()

    @property
    def total_us(self) -> float:
        work_us = self.feed_us + self.tick_us + self.draw_us + self.collection_us
        return work_us + self.wait_us + self.flash_us + self.bus_us

    def add(self, call: PastCall) -> None:
        part = "tick" if call.function == "interrupt" else call.function
        vars(self)[f"{part}_us"] += call.spent_us
        if not self.longest or call.spent_us > self.longest.spent_us:
            self.longest = call


@dataclass
class Measurement:
    """One tile, from one boot on.

    Attributes:
        chip: The name of the chip that its times are for.
        modules: The live heap, after boot or now, whichever is larger.
        variables: What each variable held at that time.
        allocations: Bytes allocated after boot, by the file and line of each call's first.
        live_bytes: The live heap by milliseconds of uptime, sampled while it changes.
        worst_ticks: The costliest pass in each of the engine's stages.
        frames_us: The costliest pass in each frame, by the uptime in ms at which the frame began.
            The write of a `SAVING` tick is left out.
    """

    firmware: Firmware
    chip: str
    modules: dict[str, ModuleBytes] = field(default_factory=dict)
    variables: dict[str, Holding] = field(default_factory=dict)
    boot_peak_bytes: int = 0
    min_heap_bytes: int = MIN_HEAP_BYTES
    allocations: Counter[tuple[str, int]] = field(default_factory=Counter)
    live_bytes: dict[int, int] = field(default_factory=dict)
    stack_depth: int = 0
    worst_ticks: dict[str, TickCost] = field(default_factory=dict)
    frames_us: dict[int, float] = field(default_factory=dict)
    uptime_ms: int = 0


class MeasuringEngine(MicroPythonEngine):
    """Measures every tile that it boots. Drawing is measured when the tile's lights are read.

    Attributes:
        stage: What the tiles are being put through now, to file their worst ticks under.
        spent_us: The estimated time of all their calls since boot.
        profiles: If it is set, their calls are sampled into it, by the name of their firmware.
    """

    def __init__(self, heap_bytes: int | None = None, *, frozen: bool = False) -> None:
        super().__init__(heap_bytes, frozen=frozen)
        self.stage = "running"
        self.spent_us = 0.0
        self.profiles: defaultdict[str, Profile] | None = None
        self.machines: list[MeasuredMachine] = []

    def boot(self, boot: Boot) -> MicroPythonMachine:
        machine = MeasuredMachine(boot, self._files_of(boot.firmware), self)
        self.machines.append(machine)
        return machine

    def measurements(self) -> list[Measurement]:
        """Return the figures so far of every boot that succeeded."""
        return [machine.measure() for machine in self.machines]


class MeasuredMachine(MicroPythonMachine):
    defers_repeats = False

    def __init__(self, boot: Boot, files: Files, engine: MeasuringEngine) -> None:
        self._engine = engine
        self._figures = Measurement(boot.firmware, boot.board.spec.chip.name)
        self._booted = self._failed = False
        self._collection_us = 0.0
        self._displaced_bytes = 0
        self._pass = TickCost()
        super().__init__(boot, files, engine.heap_for(boot), cpu=None)
        self._booted = True
        self._writes: list[tuple[int, Place]] = []
        self._storage_file = files.path_of(_STORAGE_MODULE)
        boot.board.on_flash_work = self._note_write
        self._transfers: Counter[Place] = Counter()
        boot.board.buses.on_time = self._note_transfer
        self._clock_ms = boot.now_ms
        self._unsampled = False
        self._sampled_ms = 0
        self._undrawn = TickCost()
        self._undrawn_save: TickCost | None = None
        self._pass_began_ms = boot.now_ms
        self._figures.live_bytes[0] = self._vm.heap.used_bytes()
        self._keep(census := self._census())
        self.firmware, self.boot_holdings = boot.firmware, census.holdings

    def tick(self, now_ms: int, pressed: bool, busy: int) -> tuple[int, Sequence[bytes | None]]:
        figures = self._figures
        figures.uptime_ms += ticks_diff(now_ms, self._clock_ms)
        self._clock_ms = self._pass_began_ms = now_ms
        result = super().tick(now_ms, pressed, busy)
        cost, self._pass = self._pass, TickCost()
        if self._is_saving(cost):
            # Any save may be the one that finds its folder's log full.
            cost.flash_us = max(cost.flash_us, self._board.spec.flash.erase_us)
            self._undrawn_save = cost
            self._consider(cost, now_ms)
        elif cost.total_us > self._undrawn.total_us:
            self._undrawn = cost
            self._consider(cost, now_ms)
        if self._unsampled and figures.uptime_ms >= self._sampled_ms + _SAMPLE_MS:
            self._sample()
        return result

    def draw(self, now_ms: int) -> Sequence[int]:
        # The costliest tick since the last frame is taken to be the one that shares its pass.
        unticked, self._pass = self._pass, replace(self._undrawn)
        colors = super().draw(now_ms)
        self._consider(self._pass, now_ms)
        if self._undrawn_save:
            self._consider(replace(self._undrawn_save, draw_us=self._pass.draw_us), now_ms)
        self._pass, self._undrawn, self._undrawn_save = unticked, TickCost(), None
        return colors

    def interrupt(self) -> None:
        """Handlers count with the next tick. While none comes, each frame of them is a pass."""
        clock = self._board.clock
        now_ms = clock.at(clock.called_us)
        if ticks_diff(now_ms, self._pass_began_ms) > FRAME_MS:
            self._pass, self._pass_began_ms = TickCost(), now_ms
        super().interrupt()
        self._consider(replace(self._pass), now_ms)

    def measure(self) -> Measurement:
        figures = self._figures
        if not self._failed:
            self._note_extent()
            self._sample(census=True)
        figures.stack_depth = self._vm.stack_depth()
        return figures

    def holdings(self) -> dict[str, Holding] | None:
        """Return what is live now, unless the tile has crashed."""
        if self._failed:
            return None
        before = self._vm.save()
        self._vm.collect()
        census = self._census()
        self._vm.restore(before)
        return census.holdings

    def _boot(self, boot: Boot) -> None:
        self._vm.collector.pace(PACED_GARBAGE_BYTES)
        super()._boot(boot)

    def _invoke(self, function: str, arguments: tuple[int, ...]) -> int:
        vm = self._vm
        before = vm.save()
        waited_us = self._board.clock.idle_us
        self._writes.clear()
        self._transfers.clear()
        try:
            result = vm.apply_locked(function, arguments, catchable=False)
        except AllocationError as error:
            vm.restore(before)
            self._writes.clear()
            self._transfers.clear()
            result = self._invoke_again(blame(error.frames, self._files), function, arguments)
        flash_us = sum(us for us, _ in self._writes)
        self._pass.flash_us += flash_us
        self._pass.writer = max(filter(None, [self._pass.writer, *self._writes]), default=None)
        self._pass.wait_us += self._board.clock.idle_us - waited_us - flash_us
        if self._transfers:
            self._pass.wait_us -= self._transfers.total()
            # Not in place, since a frame's cost starts as a copy of a tick's.
            self._pass.transfers = self._pass.transfers + self._transfers
        processor = self._board.processor
        spent_us, collected_us = processor.stretched_us(), vm.collected_us * processor.slowdown
        self._pass.collected_us += collected_us
        own_us = spent_us - collected_us
        call = PastCall(vm, self._files, before, function, arguments, own_us)
        self._pass.add(call)
        self._engine.spent_us += spent_us
        if (profiles := self._engine.profiles) is not None:
            profiles[self._figures.firmware.name].add(replace(call, spent_us=spent_us))
        return result

    def _invoke_again(
        self, line: tuple[str, int], function: str, arguments: tuple[int, ...]
    ) -> int:
        vm = self._vm
        counted, used = vm.allocated_bytes, vm.heap.used_bytes()
        result = super()._invoke(function, arguments)
        # The collector's counter misses an object that grows where it lies, and restarts at zero.
        grown = vm.heap.used_bytes() - used + vm.collector.freed_bytes
        allocated_bytes = max(vm.allocated_bytes - counted, grown, BLOCK_BYTES)
        self._figures.allocations[line] += allocated_bytes
        risked_us = vm.collections_us(self._collection_us, allocated_bytes)
        self._pass.risked_us = max(self._pass.risked_us, risked_us * self._board.processor.slowdown)
        self._unsampled = True
        self._note_extent()
        return result

    def _collect(self) -> None:
        if not self._booted:
            self._displaced_bytes += self._vm.collector.displaced_bytes
            peak_bytes = max(self._vm.heap.used_bytes(), self._vm.collector.peak_bytes)
            self._figures.boot_peak_bytes = max(self._figures.boot_peak_bytes, peak_bytes)
        self._note_extent()
        super()._collect()
        self._collection_us = self._vm.spent_us

    def _explain(self, error: GuestError) -> Exception:
        self._failed = True
        return super()._explain(error)

    def _consider(self, cost: TickCost, now_ms: int) -> None:
        worst = self._figures.worst_ticks
        stage = SAVING if self._is_saving(cost) else self._engine.stage
        if stage not in worst or cost.total_us > worst[stage].total_us:
            worst[stage] = cost
        uptime_ms = self._figures.uptime_ms + ticks_diff(now_ms, self._clock_ms)
        frames_us, frame = self._figures.frames_us, uptime_ms - uptime_ms % FRAME_MS
        judged_us = cost.total_us - (cost.flash_us if stage == SAVING else 0)
        frames_us[frame] = max(frames_us.get(frame, 0), judged_us)

    def _is_saving(self, cost: TickCost) -> bool:
        return cost.writer is not None and cost.writer[1].file == self._storage_file

    def _note_write(self, us: int) -> None:
        frames = frames_outward(self._objects)
        module, line, function = next(each for each in frames if each[0] not in SIMULATOR_MODULES)
        self._writes.append((us, Place(self._files.path_of(module), line, function)))

    def _note_transfer(self, us: int) -> None:
        """The line that called a driver says more than the driver's own."""
        frames = [
            each for each in frames_outward(self._objects) if each[0] not in SIMULATOR_MODULES
        ]
        in_sketch = (each for each in frames if each[0] == self._figures.firmware.module)
        module, line, function = next(in_sketch, frames[0] if frames else (PORT, 1, ""))
        self._transfers[Place(self._files.path_of(module), line, function)] += us

    def _note_extent(self) -> None:
        extent_bytes = max(self._vm.heap.extent_bytes(), self._vm.collector.extent_bytes)
        extent_bytes += min(self._displaced_bytes, PACED_GARBAGE_BYTES)
        self._figures.min_heap_bytes = max(self._figures.min_heap_bytes, extent_bytes)

    def _sample(self, census: bool = False) -> None:
        """Collect to see what is live, then undo that, so that objects lie where they would."""
        figures, vm = self._figures, self._vm
        before = vm.save()
        vm.collect()
        live_bytes = figures.live_bytes[figures.uptime_ms] = vm.heap.used_bytes()
        counted = sum(part.code_bytes + part.data_bytes for part in figures.modules.values())
        if census and live_bytes > counted:
            self._keep(self._census())
        vm.restore(before)
        self._sampled_ms, self._unsampled = figures.uptime_ms, False

    def _census(self) -> Census:
        vm, sketch = self._vm, self._figures.firmware.module
        return take_census(self._objects, vm.heap, self._port["runtime"], vm.built_in, sketch)

    def _keep(self, census: Census) -> None:
        self._figures.modules, self._figures.variables = census.modules, census.variables
