"""What a simulated second costs, in bare SimPy events timed in the same run."""

import statistics
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial

from simpy import Environment, Event

from hexsim import Firmware, Table
from hextools.games.registry import find_game
from hextools.layout import load_layout
from hextools.match import Match, Seat

_BARE_PROCESSES = 128
_BARE_TIMEOUTS = 400
_ROUNDS = 7


@dataclass(frozen=True)
class Cost:
    """Of one simulated second: the median of several rounds."""

    tiles: int
    cpu_seconds: float
    bare_events: int
    trace_hash: str


def game_cost(engine: str) -> Cost:
    """Time the middle of a 128-tile game of Hexxagon between two AI tiles of level 5."""
    table = Table(seed=1, engine=engine)
    match = Match(table, find_game("hexxagon"), load_layout("blob:128", 1), [Seat(5)] * 2)
    match.start()
    match.next_move()
    return _cost(table, seconds=3)


def sketch_cost(tiles: int) -> Cost:
    table = sketch_table(tiles)
    table.run(0.5)
    return _cost(table, seconds=256 / tiles)


def sketch_table(tiles: int) -> Table:
    table = Table(seed=1)
    firmware = Firmware.from_module("hextools.benchmark.sketch")
    for cell in load_layout(f"blob:{tiles}", 1).cells:
        table.add(cell, firmware)
    return table


def _cost(table: Table, seconds: float) -> Cost:
    # In turns, so that a machine whose speed drifts slows both alike.
    rounds = [(_timed(partial(table.run, seconds)) / seconds, _bare_s()) for _ in range(_ROUNDS)]
    return Cost(
        tiles=len(table.tiles),
        cpu_seconds=statistics.median(spent_s for spent_s, _ in rounds),
        bare_events=round(statistics.median(spent_s / event_s for spent_s, event_s in rounds)),
        trace_hash=table.trace_hash,
    )


def _bare_s() -> float:
    """Return the time of one event in a SimPy run that does nothing but wait."""
    env = Environment()

    def wait() -> Generator[Event, None, None]:
        for _ in range(_BARE_TIMEOUTS):
            yield env.timeout(1)

    for _ in range(_BARE_PROCESSES):
        env.process(wait())
    return _timed(env.run) / (_BARE_PROCESSES * _BARE_TIMEOUTS)


def _timed(work: Callable[[], object]) -> float:
    started_s = time.process_time()
    work()
    return time.process_time() - started_s
