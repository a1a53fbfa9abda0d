"""What a workload found: for each app, the worst figures of its measured tiles.

With `--json`, `apps` has these keys for each app, beside the figures that can have a limit:

    modules            `code_bytes` and `data_bytes` by module. `(names)` is the interned names.
    variables          The bytes that each variable holds, most first. An object counts once.
    leaking_variables  Those that never stopped growing.
    allocations        The `file`, `line` and `bytes` of what was allocated after boot.
    chip               The chip that the times are for.
    worst_ticks        By stage and by AI level: `total_us`, its `parts_us`, and `hot_spots`.
    native_functions   How the time of each native or viper function was estimated.

These stand beside `apps`:

    ok, error, failures  The verdict, why the workload was cut short, and the crash if any.
    over                 The `app`, `limit`, `allowed`, `measured` and `where` of each overrun.
    sim_seconds          How long the workload took, without the search for leaks.
    frozen, workload     The options of the run. A baseline must have the same workload.
    board                `name`, `heap_bytes`, `port_bytes`, and `left_bytes` by app.
    profiles             By app: `total_us`, `samples`, and `functions` and `lines` by `self_us`.
    baseline             `tolerance_percent`, `grown`, `notes`, and `apps` with the `figures`,
                         `modules` and `variables` that changed, each `before` and `now`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from math import ceil
from typing import Any, Self

from hexbuild.boards.chips import RP2040
from hexbuild.native import native_functions
from hexsim import Failure
from hexsim.engines.micropython.measure.heap_by_module import ModuleBytes
from hexsim.engines.micropython.measure.meter import SAVING, Measurement, TickCost
from hexsim.engines.micropython.measure.profile import HotSpot
from hextools.budget.baseline import Comparison, Conditions
from hextools.budget.board import BoardHeap
from hextools.budget.leaks import NO_LEAK, Leak
from hextools.budget.limits import FIGURES, Limits, Overrun
from hextools.budget.profile import AppProfile
from hextools.budget.timeline import Timeline
from hextools.scenario.report import failure_json

_MOST_NAMED = 3
_HOT_SPOTS = 5
_TIMED = {kind: f"{kind}, timed by its machine code" for kind in ("viper", "native")}
_NOT_TIMED = "assembler, which is neither run nor timed"
_WRITING = "writing flash"


@dataclass(frozen=True)
class WorstTick:
    """A tick's estimated time, and the functions that its longest call spent it in."""

    total_us: int
    parts_us: Mapping[str, int]
    hot_spots: Sequence[HotSpot]

    @classmethod
    def of(cls, cost: TickCost) -> Self:
        parts_us = {
            "receiving": round(cost.feed_us),
            "logic": round(cost.tick_us),
            "drawing": round(cost.draw_us),
            "collecting": round(cost.collection_us),
            "asleep": round(cost.wait_us),
            _WRITING: round(cost.flash_us),
            "on buses": cost.bus_us,
        }
        hot_spots = cost.longest.hot_spots() if cost.longest else []
        waits_us = cost.transfers + Counter(
            {cost.writer[1]: round(cost.flash_us)} if cost.writer else {}
        )
        if waits_us:
            rest = 1 - waits_us.total() / cost.total_us
            lines = {place[:2] for place in waits_us}
            others = (replace(spot, share=spot.share * rest) for spot in hot_spots)
            hot_spots = [
                *(HotSpot(*place, us / cost.total_us) for place, us in waits_us.items()),
                *(spot for spot in others if (spot.file, spot.line) not in lines),
            ]
            hot_spots.sort(key=lambda spot: -spot.share)
        return cls(ceil(cost.total_us), parts_us, hot_spots[:_HOT_SPOTS])

    def __str__(self) -> str:
        return ", ".join(f"{part} {us / 1000:.1f} ms" for part, us in self.parts_us.items() if us)


@dataclass(frozen=True)
class AppFigures:
    """The figures of one app. Each is the worst of the app's measured tiles.

    Attributes:
        variables: The bytes that each variable holds, by its path, most first.
        allocations: The bytes allocated after boot, by file and line, most first.
        worst_ticks: The costliest tick in each stage of the workload.
        native_functions: How the time of each native or viper function was estimated.
        chip: The chip that the times are for.
        boots: How many boots of tiles were measured.
        min_heap_bytes: The smallest heap in which the run never runs out of memory.
        boot_peak_bytes: The most heap in use, garbage included, after any import or `setup`.
        allocated_after_boot_bytes: All that was allocated after `setup` returned, freed or not.
        stack_depth: The deepest stack from `setup` on, counted in plain Python calls.
    """

    modules: Mapping[str, ModuleBytes]
    boot_peak_bytes: int
    min_heap_bytes: int
    allocated_after_boot_bytes: int
    allocations: Mapping[tuple[str, int], int]
    leak: Leak
    stack_depth: int
    worst_ticks: Mapping[str, WorstTick]
    boots: int
    timeline: Timeline
    chip: str = RP2040.name
    native_functions: Mapping[str, str] = field(default_factory=dict)
    variables: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def worst_of(cls, tiles: Sequence[Measurement], leak: Leak = NO_LEAK) -> Self:
        allocations: Counter[tuple[str, int]] = Counter()
        worst_ticks: dict[str, TickCost] = {}
        for tile in tiles:
            allocations |= tile.allocations
            for stage, cost in tile.worst_ticks.items():
                worst_ticks[stage] = max(cost, worst_ticks.get(stage, cost), key=_total_us)
        fullest = max(tiles, key=lambda tile: _live_bytes(tile.modules))
        return cls(
            modules=fullest.modules,
            variables={path: held.total_bytes for path, held in fullest.variables.items()},
            boot_peak_bytes=max(tile.boot_peak_bytes for tile in tiles),
            min_heap_bytes=max(tile.min_heap_bytes for tile in tiles),
            allocated_after_boot_bytes=max(tile.allocations.total() for tile in tiles),
            allocations=dict(allocations.most_common()),
            leak=leak,
            stack_depth=max(tile.stack_depth for tile in tiles),
            worst_ticks={stage: WorstTick.of(worst_ticks[stage]) for stage in sorted(worst_ticks)},
            boots=len(tiles),
            timeline=Timeline.of(tiles),
            chip=tiles[0].chip,
            native_functions={
                f"{function.module}.{function.name}": _TIMED.get(function.kind, _NOT_TIMED)
                for function in native_functions(tiles[0].firmware)
            },
        )

    @property
    def code_bytes(self) -> int:
        """The heap that live modules, classes, functions, their constants and their names take."""
        return sum(module.code_bytes for module in self.modules.values())

    @property
    def data_bytes(self) -> int:
        """The heap that other live objects take, after boot or at the end, whichever is more."""
        return sum(module.data_bytes for module in self.modules.values())

    @property
    def leaked_bytes(self) -> int:
        """The growth since boot of the variables that never stopped growing."""
        return self.leak.total_bytes

    @property
    def worst_tick_us(self) -> int:
        """The estimated time of the longest tick on the board's chip, in microseconds."""
        return max(map(self._judged_us, self.worst_ticks), default=0)

    def _judged_us(self, stage: str) -> int:
        """No game can shorten the erase that saving a move or an AI tile's settings may take."""
        tick = self.worst_ticks[stage]
        return tick.total_us - (tick.parts_us[_WRITING] if stage == SAVING else 0)

    def blame(self, limit: str, allowed: int = 0) -> str:
        """Say where a figure comes from, if that is known."""
        if limit == "leaked_bytes" and self.leak.variables:
            growing = f"growth does not stop in {_first_few(self.leak.variables)}"
            return "; ".join(filter(None, [growing, _allocating(self.leak.lines)]))
        if limit in ("allocated_after_boot_bytes", "leaked_bytes"):
            return _allocating(list(self.allocations))
        if limit == "worst_tick_us":
            stage = max(self.worst_ticks, key=self._judged_us)
            tick = self.worst_ticks[stage]
            return "; ".join([f"{stage}: {tick}", *map(describe_spot, tick.hot_spots[:1])])
        if limit == "heap_bytes" and self.code_bytes + self.data_bytes < allowed:
            return (
                f"{self.code_bytes + self.data_bytes:,} bytes stay live, so a board, which "
                "collects when it runs out, might survive this"
            )
        return ""

    def to_json(self) -> dict[str, Any]:
        return {
            **{figure: getattr(self, figure) for figure, _, _ in FIGURES.values()},
            "modules": {name: asdict(module) for name, module in self.modules.items()},
            "variables": dict(self.variables),
            "leaking_variables": list(self.leak.variables),
            "allocations": [
                {"file": file, "line": line, "bytes": size}
                for (file, line), size in self.allocations.items()
            ],
            "chip": self.chip,
            "worst_ticks": {stage: asdict(tick) for stage, tick in self.worst_ticks.items()},
            "native_functions": dict(self.native_functions),
        }


@dataclass(frozen=True)
class Report:
    """The figures of every app that booted, and what is wrong with them.

    Attributes:
        failure: The crash that cut the workload short, if one did.
        error: Why the workload was cut short, by a crash or otherwise.
        board: The board whose heap the apps must also fit, if one was given.
        profiles: Where each app's time went, if that was asked for.
        comparison: What has changed since a baseline, if one was given.
        frozen: Whether the code was measured as frozen into the firmware.
        apps: The `AppFigures` of each app, by name. A sketch's app is named after its file.
    """

    apps: Mapping[str, AppFigures]
    limits: Limits
    sim_seconds: float
    failure: Failure | None = None
    error: str | None = None
    board: BoardHeap | None = None
    profiles: Mapping[str, AppProfile] = field(default_factory=dict)
    workload: Conditions = field(default_factory=dict)
    comparison: Comparison | None = None
    frozen: bool = False

    @property
    def left_bytes(self) -> dict[str, int]:
        """What each app leaves of the board's heap, after the port."""
        if not self.board:
            return {}
        return {app: self.board.app_bytes - each.min_heap_bytes for app, each in self.apps.items()}

    @property
    def overruns(self) -> list[Overrun]:
        over_limits = [
            Overrun(app, limit, allowed, measured, figures.blame(limit, allowed))
            for app, figures in self.apps.items()
            for limit, allowed in self.limits.of(app).items()
            if (measured := getattr(figures, FIGURES[limit][0])) > allowed
        ]
        return over_limits + (self._over_board(self.board) if self.board else [])

    @property
    def problems(self) -> list[str]:
        grown = self.comparison.problems if self.comparison else []
        return [*filter(None, [self.error]), *map(str, self.overruns), *grown]

    @property
    def ok(self) -> bool:
        """Whether the firmware ran to the end and kept to every limit."""
        return not self.problems

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "apps": {app: figures.to_json() for app, figures in self.apps.items()},
            "over": [asdict(overrun) for overrun in self.overruns],
            "failures": [failure_json(self.failure)] if self.failure else [],
            "error": self.error,
            "sim_seconds": self.sim_seconds,
            "frozen": self.frozen,
            "board": self.board and {**asdict(self.board), "left_bytes": self.left_bytes},
            "profiles": {app: profile.to_json() for app, profile in self.profiles.items()},
            "workload": dict(self.workload),
            "baseline": self.comparison and self.comparison.to_json(),
        }

    def _over_board(self, board: BoardHeap) -> list[Overrun]:
        where = f"that is the heap of {board.name}, less {board.port_bytes:,} bytes for its port"
        return [
            Overrun(app, "heap_bytes", board.app_bytes, self.apps[app].min_heap_bytes, where)
            for app, left_bytes in self.left_bytes.items()
            if left_bytes < 0
        ]


def describe_spot(spot: HotSpot) -> str:
    return f"{spot.share:.0%} in {spot.function}, {spot.file}, line {spot.line}"


def _allocating(lines: Sequence[tuple[str, int]]) -> str:
    places = [f"{file}, line {line}" for file, line in lines]
    return f"it allocates at {_first_few(places)}" if places else ""


def _first_few(names: Sequence[str]) -> str:
    return " and ".join(names[:_MOST_NAMED]) + (" and more" if len(names) > _MOST_NAMED else "")


def _total_us(cost: TickCost) -> float:
    return cost.total_us


def _live_bytes(modules: Mapping[str, ModuleBytes]) -> int:
    return sum(module.code_bytes + module.data_bytes for module in modules.values())
