"""Going back in a table of MicroPython tiles starts from a snapshot, and comes out the same."""

import gc
import weakref
from itertools import pairwise

import pytest

from hextools.scenario import Scenario, parse_scenario, run_scenario
from hextools.stage.actions import Flash, Lift, Play, PutBack, Reboot, SetFaults
from hextools.web.protocol.messages import Look
from hextools.web.table import history
from hextools.web.table.live import LiveTable
from hextools.web.table.session import Session
from hextools.web.view.describer import Describer

SECOND = 1_000_000

NOISE = """
def loop(tile):
    tile.faces[0].set_value(tile.random(255))
    print(tile.faces[3].value)
"""

COUNTER = """
from hexsim.devices import Device

class Counter(Device):
    address = 9
    reads = 0

    def read(self, count):
        self.reads += 1
        return bytes([self.reads & 255])
"""

READER = """
from machine import I2C, Pin
bus = I2C(0, sda=Pin(4), scl=Pin(5))

def loop(tile):
    tile.faces[0].set_value(bus.readfrom(9, 1)[0])
"""

GAME = {"game": "hexxagon", "layout": "blob:12", "players": "2,3"}


@pytest.fixture
def begin(tmp_path):
    def make(source=NOISE, **keys):
        (tmp_path / "sketch.py").write_text(source, encoding="utf-8")
        if "game" not in keys:
            keys = {"firmware": "sketch.py", "layout": "line:2"} | keys
        session = Session(Scenario(**{"engine": "micropython"} | keys), tmp_path)
        assert session.begin() is None
        return session

    return make


def run_to(session, at_us):
    """In steps, as the playhead does."""
    session.run_to(session.now_us)
    while session.now_us < at_us:
        session.run_to(min((session.now_us // 100_000 + 1) * 100_000, at_us))


def enter(session, at_us):
    session.go_before(at_us)
    from_us = session.now_us
    run_to(session, at_us)
    return from_us


def seen(session):
    look = Look(type="look", tile=0, extras={"traffic", "drops", "tree", "frames", "log"})
    describer, ledger = Describer(session), session.stage.ledger
    view = describer.lights() | describer.overlays(look) | describer.text(look) | {"marks": None}
    moves = ledger and (ledger.breach, [list(each.entries) for each in ledger.records.values()])
    return session.export(), view, moves, [tile.files for tile in session.live.tiles]


def play_through(session, actions):
    """Act once a second. Return what was seen half a second after each action."""
    views = {}
    for second, action in enumerate(actions, 1):
        run_to(session, second * SECOND)
        if action:
            session.act(action)
        run_to(session, second * SECOND + SECOND // 2)
        views[session.now_us] = seen(session)
    return views


@pytest.mark.parametrize(
    ("keys", "actions"),
    [
        (GAME, [SetFaults(loss=0.1, corrupt=0.05), Reboot(tile=3), Lift(tile=5), PutBack(), None]),
        ({}, [SetFaults(loss=0.05), Flash(tile=0, spread=True), None, Reboot(tile=1), None]),
    ],
    ids=["refereed game", "spread"],
)
def test_every_moment_is_entered_from_its_own_second_and_is_as_it_was(
    begin, monkeypatch, keys, actions
):
    with monkeypatch.context() as patch:
        patch.setattr(history.History, "keep_if_due", lambda *_: None)
        wanted = play_through(begin(**keys), actions)
    session = begin(**keys)
    assert play_through(session, actions) == wanted
    marks = session.marks()
    monkeypatch.delattr(LiveTable, "begin")
    for second in (4, 1, 3, 2, 5):
        assert enter(session, second * SECOND + SECOND // 2) == second * SECOND
        assert seen(session) == wanted[session.now_us]
        assert session.marks() == marks
    enter(session, SECOND)
    run_to(session, session.end_us)
    assert seen(session) == wanted[session.end_us]


def test_a_device_of_the_users_own_is_copied_with_its_tile(begin, tmp_path):
    (tmp_path / "counter.py").write_text(COUNTER, encoding="utf-8")
    session = begin(READER, devices=[{"kind": "counter.py", "sda": 4, "scl": 5}])
    views = play_through(session, [None, None])
    assert not session.stage.table.failures
    assert enter(session, 3 * SECOND // 2) == SECOND
    assert seen(session) == views[session.now_us]


def test_acting_in_the_past_drops_the_later_snapshots(begin, tmp_path):
    session = begin()
    play_through(session, [Lift(tile=0), PutBack(), Reboot(tile=1)])
    enter(session, SECOND)
    session.act(Reboot(tile=0))
    assert session.history.times_us == [0, SECOND]
    run_to(session, 3 * SECOND)
    assert enter(session, 5 * SECOND // 2) == 2 * SECOND
    assert [action.do for action in session.stage.done] == ["lift", "reboot"]
    replayed = run_scenario(parse_scenario(session.export(), "export"), tmp_path)
    assert replayed.table.trace_hash == session.stage.table.trace_hash


def test_a_hand_at_work_leaves_a_gap_that_a_longer_replay_crosses(begin):
    session = begin(**GAME | {"players": "open,open"})
    views = play_through(session, [Play(), None, None])
    assert session.history.times_us == [0, SECOND, 3 * SECOND]
    assert enter(session, 5 * SECOND // 2) == SECOND
    assert seen(session) == views[session.now_us]


def test_a_table_on_cpython_is_replayed_from_the_start(begin):
    session = begin(engine="cpython")
    views = play_through(session, [None, None])
    assert enter(session, 3 * SECOND // 2) == 0
    assert seen(session) == views[session.now_us]


def test_snapshots_stay_within_their_bytes_and_the_old_ones_are_thinned(begin, monkeypatch):
    session = begin()
    monkeypatch.setattr(history, "INTERVAL_US", SECOND // 10)
    run_to(session, 2 * SECOND)
    monkeypatch.setattr(history, "MAX_BYTES", most := session.history.size)
    for second in range(3, 9):
        run_to(session, second * SECOND)
        assert most // 2 < session.history.size <= most
    times = session.history.times_us
    gaps = [later - earlier for earlier, later in pairwise(times)]
    assert (times[0], times[-1]) == (0, 8 * SECOND)
    assert gaps[0] > gaps[len(gaps) // 2] > gaps[-1] == SECOND // 10


def test_snapshots_of_a_small_table_are_limited_in_number(begin, monkeypatch):
    monkeypatch.setattr(history, "MAX_SNAPSHOTS", 3)
    session = begin()
    run_to(session, 5 * SECOND)
    assert len(session.history.times_us) == 3


def test_snapshots_keep_no_table_alive(begin):
    session = begin(**GAME)
    run_to(session, SECOND)
    kept, tile = session.history, weakref.ref(session.live.tiles[0])
    # The engine refers to the last VM that it called.
    session = begin()
    run_to(session, SECOND)
    gc.collect()
    assert kept.times_us == [0, SECOND]
    assert tile() is None


def test_the_tables_of_earlier_visits_do_not_pile_up(begin):
    session, visited = begin(), weakref.WeakSet()
    run_to(session, 5 * SECOND)
    gc.disable()
    try:
        for second in (4, 3, 2, 1):
            enter(session, second * SECOND + SECOND // 2)
            visited.add(session.stage.table)
    finally:
        gc.enable()
    # The engine refers to the last VM that it called.
    assert len(visited) <= 2
