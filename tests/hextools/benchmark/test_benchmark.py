"""The benchmark's arithmetic, and the counted work behind its figures. Nothing here is timed."""

import gc
import json
import sys
from functools import partial
from itertools import count, cycle

import pytest
from typer.testing import CliRunner

from hexsim.snapshots import Snapshot
from hextools.arena.match import Match
from hextools.benchmark import calibration, speed, waits
from hextools.checks.ledger import Ledger
from hextools.cli import app
from hextools.display.recording import Recording
from hextools.sweep import Subject
from hextools.web.table.live import LiveTable


def test_a_cost_is_the_time_of_a_simulated_second_in_bare_events(monkeypatch):
    table = speed.sketch_table(2)
    times_s = cycle([3.0, 0.0512])

    def timed(work):
        work()
        return next(times_s)

    monkeypatch.setattr(calibration, "_timed", timed)
    [cost] = speed._costs({table: 2})
    # The bare loop has 51,200 events, so each took a microsecond.
    assert (cost.tiles, cost.cpu_seconds, cost.bare_events) == (2, 1.5, 1_500_000)
    assert table.seconds == 2 * 14


def test_a_machine_that_slows_down_favours_neither_table(monkeypatch):
    timings = count(100)
    monkeypatch.setattr(calibration, "_timed", lambda work: next(timings))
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


@pytest.fixture
def report_of(monkeypatch):
    """Run one workload, with a clock that gains a second at each call of the method `counted`."""

    def run(workload, counted):
        owner, name = counted
        calls, method = [], getattr(owner, name)

        def counting(*arguments):
            calls.append(arguments)
            return method(*arguments)

        monkeypatch.setattr(owner, name, counting)
        monkeypatch.setattr(calibration, "process_time", calls.__len__)
        monkeypatch.setattr(calibration, "_bare_s", lambda: 0.001)
        result = CliRunner().invoke(app, ["benchmark", workload, "--json"])
        assert result.exit_code == 0, result.output
        assert "1,000 bare SimPy events (1,000.0 ms)" in result.stderr
        return json.loads(result.stdout)[workload]

    return run


ONE_CALL = {"cpu_seconds": 1, "bare_events": 1000}
NO_CALL = {"cpu_seconds": 0, "bare_events": 0}


def test_a_sweep_is_priced_by_the_seed(report_of, monkeypatch):
    monkeypatch.setattr(waits, "seed_price", partial(waits.seed_price, "blob:12", rounds=1))
    assert report_of("sweep", counted=(Subject, "run")) == ONE_CALL


def test_an_arena_is_priced_by_the_game(report_of, monkeypatch):
    monkeypatch.setattr(waits, "game_price", partial(waits.game_price, "1,1", rounds=1))
    assert report_of("arena", counted=(Match, "play")) == ONE_CALL


@pytest.mark.parametrize(
    ("counted", "priced"),
    [
        ((Recording, "at"), "show"),
        ((LiveTable, "begin"), "replay"),
        ((Snapshot, "restore"), "restore"),
    ],
)
def test_a_moment_comes_from_the_recording_and_a_replay_from_the_start_or_a_snapshot(
    report_of, monkeypatch, counted, priced
):
    monkeypatch.setattr(waits, "rewind_prices", partial(waits.rewind_prices, "blob:12", 0.2, 2))
    monkeypatch.setattr(waits, "restore_price", partial(waits.restore_price, "blob:12", 2))
    free = dict.fromkeys(("show", "replay", "restore"), NO_CALL)
    assert report_of("rewind", counted) == free | {priced: ONE_CALL}


def test_play_is_timed_over_the_same_seconds_but_with_the_referee(monkeypatch):
    entered, enter = [], Ledger._enter
    monkeypatch.setattr(Ledger, "_enter", lambda *given: entered.append(given) or enter(*given))
    monkeypatch.setattr(speed, "_GAME_LAYOUT", "blob:12")
    monkeypatch.setattr(speed, "prices", partial(calibration.prices, rounds=2))
    unrefereed = speed.game_cost("cpython")
    assert not entered
    assert speed.play_cost().trace_hash == unrefereed.trace_hash
    assert len(entered) > 2
