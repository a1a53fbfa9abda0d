"""The recording that the timeline scrubs through, and the replay that enters the past."""

import json
from random import Random
from time import sleep

import pytest

from hexsim import InputError
from hextools.display import recording
from hextools.scenario import Scenario
from hextools.stage.actions import Lift, Remove
from hextools.web.playback.playhead import Playhead
from hextools.web.table.session import Session

SECOND = 1_000_000

NOISE = """
def loop(tile):
    tile.faces[0].set_value(tile.random(255))

def draw(tile):
    tile.set_color(tile.random(0xFFFF))
"""


@pytest.fixture
def sketch(tmp_path):
    (tmp_path / "sketch.py").write_text(NOISE, encoding="utf-8")
    return {"firmware": "sketch.py", "layout": "line:3"}


@pytest.fixture
def begin(tmp_path):
    def make(**keys):
        playhead = Playhead(Session(Scenario(**keys), tmp_path))
        assert playhead.begin(lambda: None) is None
        return playhead

    return make


def outside(playhead):
    return json.loads(json.dumps(playhead.describer.lights() | playhead.describer.outside()))


def enter(playhead, at_us):
    playhead.seek(at_us)
    while not playhead.is_live:
        playhead.catch_up()
        sleep(0.005)


@pytest.mark.parametrize("is_game", [False, True], ids=["sketch", "game"])
def test_the_past_is_shown_as_it_was_without_running_a_tile(begin, sketch, is_game, monkeypatch):
    monkeypatch.setattr(recording, "_CHUNK_BYTES", 3000)
    game = {"game": "hexxagon", "layout": "blob:12", "players": "2,3"}
    playhead, seen = begin(**game if is_game else sketch), {}
    for tenth in range(30):
        playhead.advance(SECOND // 10)
        if tenth == 20:
            playhead.session.act(Remove(tile=1))
            playhead.note_action()
        seen[playhead.at_us] = outside(playhead)
    table = playhead.session.stage.table
    for at_us in Random(1).sample(list(seen), len(seen)):
        playhead.seek(at_us)
        assert playhead.recorded() == seen[at_us]
    assert playhead.recording.size
    assert playhead.session.stage.table is table
    assert playhead.session.now_us == 3 * SECOND


def test_a_look_into_the_past_keeps_the_present_at_hand(begin, sketch):
    playhead = begin(**sketch)
    playhead.advance(SECOND)
    playhead.session.act(Lift(tile=0))
    then = playhead.session.export()
    playhead.advance(SECOND)
    present, now = playhead.session.stage, playhead.session.export()
    enter(playhead, SECOND // 2)
    enter(playhead, SECOND // 4)
    enter(playhead, SECOND)
    assert playhead.session.export() == then
    playhead.seek(2 * SECOND)
    assert playhead.is_live
    assert playhead.session.stage is present
    assert playhead.session.export() == now


def test_acting_in_the_past_records_over_the_future(begin, sketch, monkeypatch):
    monkeypatch.setattr(recording, "_CHUNK_BYTES", 3000)
    playhead = begin(**sketch)
    playhead.advance(SECOND // 2)
    before = outside(playhead)
    playhead.advance(2 * SECOND)
    enter(playhead, SECOND)
    playhead.session.act(Remove(tile=0))
    playhead.note_action()
    playhead.advance(SECOND)
    after = outside(playhead)
    playhead.advance(SECOND)
    assert len(after["tiles"]) == 2
    for at_us, shown in (SECOND // 2, before), (2 * SECOND, after):
        playhead.seek(at_us)
        assert playhead.recorded() == shown


def test_a_full_recording_forgets_its_beginning_which_a_replay_still_reaches(
    begin, sketch, monkeypatch
):
    monkeypatch.setattr(recording, "_CHUNK_BYTES", 3000)
    monkeypatch.setattr(recording, "MAX_BYTES", 2000)
    playhead = begin(**sketch)
    playhead.advance(SECOND // 2)
    shown = outside(playhead)
    playhead.advance(5 * SECOND)
    assert 0 < playhead.recording.size <= 2000
    assert playhead.recording.holds(5 * SECOND)
    assert not playhead.recording.holds(SECOND // 2)
    enter(playhead, SECOND // 2)
    assert outside(playhead) == shown
    with pytest.raises(InputError, match="has forgotten this moment"):
        playhead.shared()


def test_a_shared_game_ends_at_the_moment_shown(begin, read_shared, tmp_path):
    playhead = begin(game="hexxagon", layout="hex:2", players="1,1")
    playhead.advance(2 * SECOND)
    enter(playhead, SECOND)
    (path := tmp_path / "game.html").write_text(playhead.shared(), "utf-8")
    run = read_shared(path)
    (clip,) = run["clips"]
    assert clip["times"][0] == 0 < clip["times"][-1] <= run["endMs"] == 1000
    assert run["tiles"][-1][1] == outside(playhead)["tiles"]


def test_an_action_in_the_past_waits_for_the_replay(serve, join, sketch):
    client = join(serve(**sketch))
    client.send("speed", speed=16)
    client.look_until(lambda view: view["clock"]["ms"] > 3000)
    client.send("seek", ms=1000)
    view = client.look_until(lambda view: view["clock"]["ms"] == 1000)
    assert (view["clock"]["recorded"], view["clock"]["progress"]) == (True, None)
    client.send("lift", tile=1)
    view = client.look_until(lambda view: view["marks"])
    assert view["tiles"][1]["lifted"]
    assert view["marks"] == [{"ms": 1000, "kind": "hand"}]
    assert (view["clock"]["recorded"], view["clock"]["endMs"]) == (False, 1000)


def test_the_recording_plays_on_into_the_live_table(serve, join, sketch):
    client = join(serve(**sketch))
    client.send("speed", speed=4)
    end_ms = client.look_until(lambda view: view["clock"]["ms"] > 1000)["clock"]["ms"]
    client.send("seek", ms=0)
    client.look_until(lambda view: view["clock"]["recorded"])
    client.send("pause", paused=False)
    view = client.look_until(lambda view: not view["clock"]["recorded"])
    assert view["clock"]["ms"] >= end_ms


@pytest.mark.both_browsers
def test_the_thumb_scrubs_and_the_clock_runs_if_it_is_let_go_where_it_began(serve, visit, sketch):
    tab = visit(serve(**sketch))
    page, mouse = tab.page, tab.page.mouse
    page.select_option("#speed", "16")
    tab.until("view.clock.ms > 5000")
    page.select_option("#speed", "0.02")
    ms = tab.until("view.clock.speed < 1 && view.clock.ms")
    box, most = page.locator("#seek").bounding_box(), int(page.get_attribute("#seek", "max"))
    x, y = box["x"] + 7 + (box["width"] - 14) * ms / most, box["y"] + box["height"] / 2
    mouse.move(x, y)
    mouse.down()
    mouse.move(box["x"], y, steps=2)
    tab.until("view.clock.ms === 0")
    tab.expect_text("#time", "0:00.00")
    mouse.move(x, y, steps=2)
    mouse.up()
    tab.until(f"!view.clock.paused && view.clock.ms > {ms}")
    tab.expect_text("#pace", "live")
    shown = page.text_content("#time")
    tab.until(f"document.getElementById('time').textContent !== '{shown}'")
