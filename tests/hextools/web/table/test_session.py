import re
from random import Random

import pytest

from hexsim import InputError
from hexsim.engines.cpython import watchdog
from hextools.scenario import Scenario, parse_scenario, run_scenario
from hextools.stage.actions import Lift, Press, Reboot, Remove, SetFaults
from hextools.web.protocol.messages import Look
from hextools.web.table.live import HungError
from hextools.web.table.session import Session
from hextools.web.view.describer import Describer

SECOND = 1_000_000

CLICKS = """
def loop(tile):
    if tile.button.single_clicked() or tile.button.double_clicked() or tile.button.multi_clicked():
        print(tile.button.click_count)
    if tile.button.long_pressed():
        print("long")
"""

FAULTY_DRAW = """
def loop(tile):
    tile.faces[0].set_value(tile.random(255))

def draw(tile):
    print("drawn")
    assert tile.random(30)
"""


@pytest.fixture
def begin(tmp_path):
    def make(source=None, **keys):
        if source:
            (tmp_path / "sketch.py").write_text(source, encoding="utf-8")
            keys = {"firmware": "sketch.py", "layout": "line:2", **keys}
        session = Session(Scenario(**keys), tmp_path)
        assert session.begin() is None
        return session

    return make


def printed(session):
    return [line.text for line in session.stage.table.log]


def look_at_everything(session):
    look = Look(type="look", tile=0, extras={"traffic", "drops", "tree", "frames", "log"})
    describer = Describer(session)
    return describer.lights() | describer.overlays(look) | describer.text(look)


@pytest.mark.parametrize(
    "keys",
    [{"game": "hexxagon", "layout": "blob:12", "players": "2,3"}, {"source": FAULTY_DRAW}],
    ids=["game", "sketch whose draw has effects"],
)
def test_a_slow_or_hidden_page_changes_nothing(begin, keys):
    hidden, watched = begin(**keys), begin(**keys)
    random = Random(1)
    for second, action in enumerate([SetFaults(loss=0.2), Reboot(tile=1), Lift(tile=0)], 1):
        hidden.run_to(second * SECOND)
        while watched.now_us < second * SECOND:
            watched.run_to(min(watched.now_us + random.randint(1, 70) * 1000, second * SECOND))
            look_at_everything(watched)
        hidden.act(action)
        watched.act(action)
    assert watched.stage.table.frames_sent
    assert watched.export() == hidden.export()
    assert look_at_everything(watched) == look_at_everything(hidden)


def test_a_rewind_shows_what_was_there_and_keeps_the_future(begin):
    session = begin(game="hexxagon", layout="blob:12", players="2,3")
    session.run_to(SECOND)
    session.tap(3, again=False)
    session.run_to(2 * SECOND)
    before = look_at_everything(session)
    session.run_to(4 * SECOND)
    session.act(Lift(tile=5))
    session.run_to(5 * SECOND)
    exported, marks = session.export(), session.marks()
    session.go_before(0)
    session.run_to(2 * SECOND)
    assert look_at_everything(session) | {"marks": None} == before | {"marks": None}
    assert session.marks() == marks
    session.run_to(session.end_us)
    assert session.export() == exported


def test_acting_in_the_past_drops_the_future_but_a_refused_action_does_not(begin):
    session = begin(CLICKS)
    session.run_to(SECOND)
    session.tap(0, again=False)
    session.run_to(2 * SECOND)
    session.act(Remove(tile=1))
    session.go_before(0)
    session.run_to(SECOND + 30_000)
    with pytest.raises(InputError, match="no tile has the number 9"):
        session.act(Press(tile=9))
    assert session.end_us == 2 * SECOND
    session.act(Lift(tile=1))
    session.run_to(5 * SECOND)
    assert len(session.live.tiles) == 2
    # The tap that was under way still ends.
    assert printed(session) == ["1"]


def test_taps_on_a_paused_table_keep_their_meaning(begin):
    session = begin(CLICKS)
    session.run_to(SECOND)
    for again in (False, False, True, False, True, True, False):
        session.tap(0, again)
    session.run_to(5 * SECOND)
    assert printed(session) == ["1", "2", "3", "1"]


def test_an_export_replays_from_another_folder(begin, tmp_path_factory):
    session = begin(CLICKS, layout="blob:5", seed=7)
    session.run_to(333_000)
    session.tap(2, again=False)
    session.act(SetFaults(loss=0.3))
    session.run_to(350_000)
    session.act(Remove(tile=2))
    session.run_to(1_234_000)
    text = session.export()
    outcome = run_scenario(parse_scenario(text, "export"), tmp_path_factory.mktemp("elsewhere"))
    assert outcome.table.trace_hash == session.stage.table.trace_hash
    assert re.search(f"trace_hash {outcome.table.trace_hash}", text)


def test_the_run_stops_at_the_first_tile_that_hangs(begin, monkeypatch):
    monkeypatch.setattr(watchdog, "PATIENCE_S", 0.5)
    session = begin("def loop(tile):\n    while True:\n        pass\n", layout="hex:2")
    with pytest.raises(HungError):
        session.run_to(SECOND)
    [crash] = look_at_everything(session)["crashes"]
    assert (crash["count"], crash["summary"][:11]) == (1, "EndlessLoop")


def test_a_tile_keeps_its_log_when_it_is_moved(begin):
    session = begin("def setup(tile):\n    print('x' * 9999)\ndef loop(tile):\n    pass\n")
    session.run_to(SECOND)
    session.stage.places.put(session.live.tiles[0], (5, 5), None)
    [line] = look_at_everything(session)["report"]["log"]
    assert line["text"] == "x" * 500


def test_the_inspector_shows_the_heap_on_micropython_only(begin):
    session = begin(CLICKS, heap="48K")
    session.run_to(SECOND // 4)
    heap = look_at_everything(session)["report"]["heap"]
    assert 4000 < heap["used"] < heap["limit"] == 48 * 1024
    session = begin(CLICKS)
    session.run_to(SECOND // 4)
    assert look_at_everything(session)["report"]["heap"] is None


def test_a_face_shows_the_frames_that_its_neighbour_sent(begin):
    source = "def loop(tile):\n    for face in tile.faces:\n        face.set_value(face.index)\n"
    rotations = [{"tile": [0, 0], "rotation": 1}, {"tile": [1, 0], "rotation": 5}]
    session = begin(source, tiles=rotations)
    session.run_to(SECOND)
    faces = look_at_everything(session)["report"]["faces"]
    assert [face["neighbour"] for face in faces] == [None] * 5 + [(1, 0)]
    assert (faces[5]["sent"][-1]["data"], faces[5]["heard"][-1]["data"]) == ("05", "04")
