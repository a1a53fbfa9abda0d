"""The benchmark's arithmetic, and the counted work behind its figures. Nothing here is timed."""

import gc
import sys
from itertools import count, cycle

import pytest

from hextools.benchmark import speed


def test_a_cost_is_the_time_of_a_simulated_second_in_bare_events(monkeypatch):
    table = speed.sketch_table(2)
    times_s = cycle([3.0, 0.0512])

    def timed(work):
        work()
        return next(times_s)

    monkeypatch.setattr(speed, "_timed", timed)
    [cost] = speed._costs({table: 2})
    # The bare loop has 51,200 events, so each took a microsecond.
    assert (cost.tiles, cost.cpu_seconds, cost.bare_events) == (2, 1.5, 1_500_000)
    assert table.seconds == 2 * 14


def test_a_machine_that_slows_down_favours_neither_table(monkeypatch):
    timings = count(100)
    monkeypatch.setattr(speed, "_timed", lambda work: next(timings))
    first, second = speed._costs({speed.sketch_table(2): 1, speed.sketch_table(3): 1})
    # Timed one after the other, they would differ by a quarter.
    assert second.cpu_seconds == pytest.approx(first.cpu_seconds, rel=0.01)


def test_a_tile_costs_as_many_events_on_a_large_table_as_on_a_small_one():
    def events_a_tile(tiles):
        table = speed.sketch_table(tiles)
        table.run(0.3)
        before = next(table._env._eid)
        table.run(0.3)
        return (next(table._env._eid) - before) / tiles

    assert events_a_tile(640) == pytest.approx(events_a_tile(64), rel=0.2)


def test_a_running_table_keeps_nothing():
    def blocks_after(seconds):
        table.run(seconds)
        gc.collect()
        return sys.getallocatedblocks()

    table = speed.sketch_table(7)
    early = blocks_after(5)
    # Some 70,000 frames pass meanwhile.
    assert blocks_after(120) - early < 1000
