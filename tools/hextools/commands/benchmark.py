import json
from collections.abc import Callable
from dataclasses import asdict
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hextools.commands import _options as options
from hextools.system.printing import echo

if TYPE_CHECKING:
    from hextools.benchmark.calibration import Price
    from hextools.benchmark.speed import Cost

_Figures = tuple[dict[str, Any], str]
"""As JSON, and in words."""


class WorkloadName(StrEnum):
    CPYTHON = "cpython"
    MICROPYTHON = "micropython"
    PLAY = "play"
    SCALE = "scale"
    SWEEP = "sweep"
    ARENA = "arena"
    REWIND = "rewind"
    MEMORY = "memory"


def benchmark(
    workloads: Annotated[
        list[WorkloadName] | None,
        typer.Argument(
            metavar="[WORKLOAD]...",
            help="What to measure. cpython, micropython and scale time the simulator. play, "
            "sweep, arena and rewind time those tools, and memory weighs the simulator. The"
            " default is all but memory, which is slow.",
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Measure how fast the simulator runs on this computer."""
    report = {}
    for workload in workloads or [each for each in WorkloadName if each != WorkloadName.MEMORY]:
        report[workload], line = _MEASURES[workload]()
        echo(f"{workload}: {line}", err=as_json)
    if as_json:
        echo(json.dumps(report))


def _game(engine: str) -> _Figures:
    from hextools.benchmark import speed

    return _second_of("128-tile Hexxagon", speed.game_cost(engine))


def _play() -> _Figures:
    from hextools.benchmark import speed

    return _second_of("128-tile Hexxagon with its referee", speed.play_cost())


def _second_of(subject: str, cost: "Cost") -> _Figures:
    return asdict(cost), (
        f"a simulated second of {subject} costs {cost.bare_events:,} bare SimPy events "
        f"({1 / cost.cpu_seconds:.1f} times real time)"
    )


def _scale() -> _Figures:
    from hextools.benchmark import speed

    costs = speed.sketch_costs(128, 1280)
    few, many = (cost.bare_events / cost.tiles for cost in costs)
    return {"costs": [asdict(cost) for cost in costs], "ratio": many / few}, (
        f"a tile's simulated second costs {few:,.0f} bare SimPy events among 128 tiles "
        f"and {many:,.0f} among 1,280, which is {many / few:.2f} times as much"
    )


def _sweep() -> _Figures:
    from hextools.benchmark import waits

    price = waits.seed_price()
    return asdict(price), f"a seed of Hexxagon costs {_in_words(price)}"


def _arena() -> _Figures:
    from hextools.benchmark import waits

    price = waits.game_price()
    return asdict(price), f"a game of Hexxagon between levels 4 and 5 costs {_in_words(price)}"


def _rewind() -> _Figures:
    from hextools.benchmark import waits

    show, replay = waits.rewind_prices()
    restore = waits.restore_price()
    return {"show": asdict(show), "replay": asdict(replay), "restore": asdict(restore)}, (
        f"finding a recorded moment of 128-tile Hexxagon costs {_in_words(show)}, "
        f"replaying on cpython to act {waits.REWIND_S} s into the game {_in_words(replay)}, "
        f"and on micropython the whole way between two snapshots {_in_words(restore)}"
    )


def _memory() -> _Figures:
    from hextools.benchmark import memory

    minute, hour = memory.over_an_hour()
    full = memory.with_a_full_table()
    return {"minute_bytes": minute, "hour_bytes": hour, "full_table_bytes": full}, (
        f"{minute / 1e6:.1f} MB after a simulated minute, {hour / 1e6:.1f} MB after an hour; "
        f"{full / 1e6:,.0f} MB with 10,000 tiles"
    )


def _in_words(price: "Price") -> str:
    return f"{price.bare_events:,} bare SimPy events ({price.cpu_seconds * 1000:,.1f} ms)"


_MEASURES: dict[WorkloadName, Callable[[], _Figures]] = {
    WorkloadName.CPYTHON: partial(_game, "cpython"),
    WorkloadName.MICROPYTHON: partial(_game, "micropython"),
    WorkloadName.PLAY: _play,
    WorkloadName.SCALE: _scale,
    WorkloadName.SWEEP: _sweep,
    WorkloadName.ARENA: _arena,
    WorkloadName.REWIND: _rewind,
    WorkloadName.MEMORY: _memory,
}
