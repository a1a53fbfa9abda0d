"""The side panel, used as a sketch's author uses it."""

import re
import subprocess
import sys
import threading
from collections import Counter

import pytest
from playwright.sync_api import expect

from hexsim import InputError
from hextools.scenario import Scenario
from hextools.stage.actions import Repl, SetFaults
from hextools.web.playback.playhead import Playhead
from hextools.web.playback.preview import Preview, _Frame
from hextools.web.protocol import messages
from hextools.web.table.probes.watches import StoppedError, Watch
from hextools.web.table.session import Session
from hextools.web.view.inspector.debugger import Debugger

SECOND = 1_000_000
ENGINES = ["cpython", "micropython"]

COUNTER = """
from hextile import Timer

class Box:
    def __init__(self):
        self.seen = {"clicks": [0] * 300, "note": "<b>text</b>"}

box = Box()
beats = 0

def setup(tile):
    global timer
    timer = Timer(tile)

def loop(tile):
    global beats
    tile.faces[0].set_value(7)
    if timer.expired():
        timer.set(100)
        beats += 1
    if tile.button.pressed():
        box.seen["clicks"][250] += 1
"""

ON_EVERY_FACE = "def loop(tile):\n    for face in tile.faces:\n        face.set_value({})\n"

# Its `draw` has effects, which a look at a pause must not have.
PAINTER = """
import random

color, frames = 0x0000FF, []

def loop(tile):
    global color
    if tile.button.pressed():
        color = 0x00FF00
    tile.set_value(len(frames) & 255)

def draw(tile):
    frames.append(random.getrandbits(8))
    print(frames[-1])
    tile.set_color(color)
"""

FRAGILE_PAINTER = PAINTER.replace("set_color(color)", "set_color(color // (color & 1))")

WIRED = """
from machine import ADC, Pin

switch, lamp, knob = Pin(5, Pin.IN), Pin(6, Pin.OUT), ADC(27)

def setup(tile):
    with open("best.txt", "w") as file:
        file.write("<i>42</i>")

def loop(tile):
    lamp.value(switch.value() and knob.read_u16() > 30000)
"""


@pytest.fixture
def sketch(tmp_path):
    def write(source, layout="line:2", **keys):
        (tmp_path / "sketch.py").write_text(source, encoding="utf-8")
        return {"firmware": "sketch.py", "layout": layout, **keys}

    return write


@pytest.fixture
def begin(tmp_path):
    def make(**keys):
        playhead = Playhead(Session(Scenario(**keys), tmp_path, allows_repl=True))
        playhead.begin(lambda: None)
        return playhead

    return make


def run_to_stop(playhead):
    with pytest.raises(StoppedError) as stopped:
        playhead.advance(SECOND)
    return stopped.value.stop


@pytest.mark.parametrize("engine", ENGINES)
def test_a_condition_stops_the_table_at_its_tick_and_changes_nothing(begin, sketch, engine):
    keys = sketch(COUNTER, engine=engine)
    watched, plain = begin(**keys), begin(**keys)
    watched.watches = (Watch(1, "beats", ">= 3"),)
    stop = run_to_stop(watched)
    assert (stop.tile, stop.cause) == (1, "beats went from 2 to 3")
    assert watched.at_us == stop.at_us + 1
    for at_us, beats in (stop.at_us, 2), (stop.at_us + 1, 3):
        plain.advance(at_us - plain.at_us)
        assert plain.session.live.tiles[1].inspect("beats") == beats
    # It goes on holding, which is no reason to stop again.
    for playhead in watched, plain:
        playhead.advance(SECOND)
    assert watched.session.export() == plain.session.export()


def test_a_change_inside_an_object_stops_the_table_on_any_tile(begin, sketch):
    playhead = begin(**sketch(COUNTER))
    playhead.watches = (Watch(0, "box", "changes", everywhere=True),)
    playhead.advance(SECOND)
    playhead.session.tap(1, again=False)
    assert run_to_stop(playhead).tile == 1


def lights_at_stop(playhead, stop):
    preview = Preview()
    preview.follow(playhead, stop)
    for thread in threading.enumerate():
        if thread.name == "preview":
            thread.join()
    assert preview.progress is None
    return preview.over(playhead.describer.lights())["lights"]


@pytest.mark.parametrize(
    ("engine", "source", "color"),
    [
        ("micropython", PAINTER, "00ff00"),
        ("cpython", PAINTER.replace("def draw(tile):\n", ""), "00ff00"),
        ("cpython", PAINTER, "00ff00"),
        ("micropython", FRAGILE_PAINTER, "0000ff"),
        ("cpython", FRAGILE_PAINTER, "0000ff"),
    ],
    ids=["micropython", "no draw", "cpython", "fails on micropython", "fails on cpython"],
)
def test_a_stop_shows_the_lights_of_its_tick_and_changes_nothing(
    begin, sketch, engine, source, color
):
    keys = sketch(source, engine=engine, cpu="rp2040" if engine == "micropython" else None)
    watched, plain = begin(**keys), begin(**keys)
    for playhead in watched, plain:
        playhead.advance(SECOND // 2)
        playhead.session.tap(1, again=False)
    watched.watches = (Watch(1, "color", "changes"),)
    stop = run_to_stop(watched)
    assert stop.cause == "color went from 0x0000FF to 0x00FF00"
    assert lights_at_stop(watched, stop) == ["0000ff" * 6, color * 6]

    def outcome(playhead):
        playhead.advance(SECOND - playhead.at_us)
        table, tile = playhead.session.stage.table, playhead.session.live.tiles[1]
        return table.trace_hash, list(table.log), tile.inspect("frames"), tile.heap

    assert outcome(watched) == outcome(plain)


@pytest.mark.default_engine
def test_a_stop_is_drawn_on_a_tile_past_the_default_engines_sample(begin, sketch, monkeypatch):
    monkeypatch.setattr("hexsim.engines.default.MAX_SAMPLE_TILES", 1)
    playhead = begin(**sketch(PAINTER))
    playhead.advance(SECOND // 2)
    assert {tile.heap is None for tile in playhead.session.live.tiles} == {True, False}
    for number in 0, 1:
        playhead.watches = (Watch(number, "color", "changes"),)
        playhead.session.tap(number, again=False)
        assert lights_at_stop(playhead, run_to_stop(playhead))[number] == "00ff00" * 6


def test_a_stop_is_drawn_beside_a_real_board_which_no_twin_may_use(begin, sketch, monkeypatch):
    monkeypatch.setattr(Session, "has_real_boards", True)
    monkeypatch.delattr(Session, "twin")
    playhead = begin(**sketch(PAINTER, "line:1", engine="cpython"))
    playhead.advance(SECOND // 2)
    playhead.watches = (Watch(0, "color", "changes"),)
    playhead.session.tap(0, again=False)
    assert lights_at_stop(playhead, run_to_stop(playhead)) == ["00ff00" * 6]


@pytest.mark.parametrize("engine", ENGINES)
def test_no_tick_is_blamed_for_what_typed_code_or_a_draw_has_changed(begin, sketch, engine):
    playhead = begin(**sketch(PAINTER, engine=engine))
    playhead.watches = (color := Watch(0, "color", "changes"),)
    playhead.advance(SECOND // 2)
    playhead.session.act(Repl(tile=0, code="color = 0x123456"))
    playhead.advance(SECOND // 2)
    assert playhead.session.live.watcher.last_change(color) == (SECOND // 2, "repl")
    playhead.watches = (Watch(0, "frames", "changes"),)
    assert run_to_stop(playhead).by == "other"


@pytest.mark.parametrize(
    ("path", "stop", "cause"),
    [
        ("beat", "", "beats"),
        ("beats", "odd", "a comparison such as"),
        ("beats", "== print(1)", "a comparison such as"),
        ("beats", "> " + "(" * 150, "a comparison such as"),
    ],
)
def test_a_bad_watch_is_refused(begin, sketch, path, stop, cause):
    playhead, debugger = begin(**sketch(COUNTER)), Debugger()
    playhead.advance(SECOND // 2)
    command = messages.Watch(type="watch", tile=0, path=path, stop=stop)
    with pytest.raises(InputError, match=cause):
        debugger.obey(command, playhead.session.live)
    assert not debugger.watches


def test_every_cross_has_its_frame_and_the_counts_agree(begin, sketch):
    source = ON_EVERY_FACE.format("tile.random(255)")
    playhead = begin(**sketch(source, "hex:1"))
    playhead.session.act(SetFaults(loss=0.05, corrupt=0.03, duplicate=0.03))
    playhead.advance(SECOND)
    describer, table = playhead.describer, playhead.session.stage.table
    look = messages.Look(type="look", extras={"drops", "frames"})
    frames, drops = describer.text(look)["frames"], describer.overlays(look)["drops"]
    assert len(drops) > 12
    assert [drop[:2] for drop in drops] == [(it["tile"], it["face"]) for it in frames["crossed"]]
    for cross in frames["crossed"]:
        report = describer.text(look.changed(tile=cross["tile"]))["report"]
        sent = report["faces"][cross["face"]]["sent"]
        assert (cross["ms"], cross["harm"]) in [(frame["ms"], frame["harm"]) for frame in sent]
    harm = Counter(frames["harm"])
    assert (frames["lost"], frames["damaged"]) == (harm["loss"] + harm["off"], harm["corrupt"])
    assert (harm["loss"], frames["sent"]) == (table.harm["loss"], table.frames_sent)
    assert harm["corrupt"]


def test_a_face_sums_up_only_what_arrived(begin, sketch):
    source = ON_EVERY_FACE.format("+tile.button.down")
    playhead = begin(**sketch(source))
    playhead.advance(SECOND)
    playhead.session.act(SetFaults(loss=1))
    playhead.session.press(1)
    playhead.advance(2 * SECOND)
    faces = playhead.describer.text(messages.Look(type="look", tile=0))["report"]["faces"]
    [face] = [face for face in faces if face["neighbour"]]
    assert (face["heard"][-1]["data"], face["heard"][-1]["harm"]) == ("01", "loss")
    assert face["arrived"]["data"] == "00"


@pytest.mark.both_browsers
def test_a_variable_is_browsed_watched_and_stepped_back_to(serve, visit, sketch):
    tab = visit(serve(**sketch(COUNTER)))
    page = tab.page
    tab.click((0, 0), button="right")
    page.click("[data-tab=debug]")
    for name in "box", "seen":
        page.locator("#variables .name", has_text=name).click()
    tab.expect_text("#variables", "<b>text</b>")
    page.fill("#watch-path", "box.sean")
    page.keyboard.press("Enter")
    tab.expect_text("#toast", "seen")
    page.get_by_label("Watch box.seen['clicks']").click()
    page.get_by_label("Pause if box").press_sequentially("changes")
    page.keyboard.press("Enter")
    tab.until("view.watches[0].stop")
    tab.click((0, 0))
    tab.expect_text("#stop-text", "after the tick of (0, 0)")
    tab.expect_text("#stop-text", "box.seen['clicks'][250] went from 0 to 1")
    page.fill("#watch-path", "box.seen['clicks'][250]")
    page.keyboard.press("Enter")
    item = page.locator("#watches code").nth(1)
    expect(item).to_have_text("1")
    page.click("#before-tick")
    tab.expect_text("#stop-text", "Paused before")
    expect(item).to_have_text("0")
    page.click("#tick")
    expect(item).to_have_text("1")
    assert tab.until("view.clock.paused")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_pause_is_drawn_and_typed_code_is_undone(serve, visit, sketch, engine):
    address = serve(token="secret", **sketch(PAINTER, "line:1", engine=engine))
    tab = visit(address, query="?token=secret")
    page = tab.page
    tab.click((0, 0), button="right")
    page.click("[data-tab=debug]")
    tab.expect_text("[data-path=color] .color", "0x0000FF")
    page.get_by_label("Watch color").click()
    condition = page.get_by_label("Pause if color")
    for text in "changes", "is green":
        condition.fill(text)
        page.keyboard.press("Enter")
        tab.until("view.watches[0].stop")
    tab.expect_text("#toast", "not on 'is green'")
    expect(condition).to_have_value("changes")

    tab.click((0, 0))
    tab.expect_text("#stop-text", "color went from 0x0000FF to 0x00FF00.")
    tab.until("view.lights[0].startsWith('00ff00')")
    page.click("#before-tick")
    tab.until("!view.clock.recorded && view.lights[0].startsWith('0000ff')")
    page.click("#tick")
    tab.until("view.lights[0].startsWith('00ff00')")
    page.click("#tick")
    expect(page.locator("#stop-text")).not_to_contain_text("went from")
    page.fill("#repl", "color = 0x123456")
    page.keyboard.press("Enter")
    tab.until("view.lights[0].startsWith('123456')")
    typed_ms = tab.until("view.clock.ms")
    page.click("#pause")
    tab.until(f"view.clock.ms > {typed_ms + 100}")
    page.get_by_text("typed at").click()
    tab.expect_text("#watches code", "0x00FF00")


def test_a_pause_says_so_while_its_lights_wait_for_a_replay(serve, visit, sketch, monkeypatch):
    may_replay, replay = threading.Event(), _Frame._replay
    monkeypatch.setattr(_Frame, "_replay", lambda *given: may_replay.wait() and replay(*given))
    tab = visit(serve(**sketch(PAINTER, "line:1", engine="cpython")))
    tab.click((0, 0), button="right")
    tab.page.click("[data-tab=debug]")
    try:
        tab.page.click("#tick")
        tab.expect_text("#hint", "The lights follow")
        tab.expect_text("#pace", "replay 0%")
        tab.expect_text("#variables", "color")
    finally:
        may_replay.set()
    tab.expect_text("#hint", "Clicks wait")


def test_typed_code_is_drawn_at_once_in_a_shipped_game(serve, visit):
    tab = visit(serve(token="secret", game="hexxagon", layout="line:2"), query="?token=secret")
    page = tab.page
    tab.click((0, 0), button="right")
    page.click("[data-tab=debug]")
    tab.expect_text("#variables", "app")
    page.click("#pause")
    tab.until("view.clock.paused")
    page.fill("#repl", "app.draw = lambda tile=tile: tile.set_color(0x12AB56)")
    page.keyboard.press("Enter")
    tab.until("view.lights[0].startsWith('12ab56') && view.clock.paused")


def test_typed_code_is_an_action_on_the_timeline(serve, visit, sketch, tmp_path):
    address = serve(token="secret", **sketch(COUNTER, engine="cpython"))
    tab = visit(address, query="?token=secret")
    page = tab.page
    tab.click((1, 0), button="right")
    page.click("[data-tab=debug]")
    tab.expect_text("#variables", "beats")
    for code in "help(tile)", "input()", "beats = -1000", "[box.seen['note'], beats < 0]":
        page.fill("#repl", code)
        page.keyboard.press("Enter")
    for reply in "set_color", "is not simulated", "['<b>text</b>', True]":
        tab.expect_text("#replies", reply)
    assert "beats = -1000" in tab.download("#export", tmp_path / "out.toml").read_text("utf-8")
    page.press("#seek", "Home")
    expect(page.locator("#replies")).to_be_empty()


@pytest.mark.parametrize(
    ("flags", "query", "notice"),
    [([], "", "needs hextile serve --repl"), (["--repl"], "?token=%C3%A9", "needs the token")],
)
def test_the_repl_needs_its_flag_and_its_token(sketch, join, tmp_path, flags, query, notice):
    sketch(COUNTER)
    command = [sys.executable, "-m", "hextools", "serve", tmp_path / "sketch.py", *flags]
    command += ["--no-browser", "--port", "0", "--layout", "line:1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address, printed = re.search(r"//(\S+)/(\S*)", server.stdout.readline()).groups()
            stranger = join(address, query)
            stranger.look_until(lambda view: view["clock"]["ms"] > 200)
            stranger.send("repl", tile=0, code="beats = -1")
            assert notice in stranger.receive("notice")
            assert bool(printed) == bool(flags)
            if printed:
                owner = join(address, printed)
                owner.send("repl", tile=0, code="beats > 0")
                view = owner.look_until(lambda view: view["replies"], tile=0, extras=["variables"])
                assert view["replies"] == [{"code": "beats > 0", "reply": "True"}]
        finally:
            server.terminate()


def test_pins_are_set_and_files_are_read(serve, visit, sketch):
    tab = visit(serve(**sketch(WIRED, "line:1")))
    page = tab.page
    tab.click((0, 0), button="right")
    tab.expect_text("#pins", "GP6out, low")
    page.get_by_label("Apply to GP5").select_option("High")
    knob = page.get_by_label("Apply to GP27")
    knob.hover(position={"x": knob.bounding_box()["width"] - 10, "y": 5})
    page.mouse.down()
    tab.expect_text("#pins", "GP6out, high")
    page.mouse.up()
    page.get_by_label("Apply to GP5").select_option("Open")
    tab.expect_text("#pins", "GP6out, low")
    page.click("#files summary")
    tab.expect_text("#files", "best.txt 9 B<i>42</i>")


def test_each_distinct_crash_has_one_card_that_fits_and_follows_its_tile(serve, visit, sketch):
    source = (
        "def loop(tile):\n"
        "    if tile.button.down:\n"
        "        raise KeyError('k' * 300)\n"
        "def draw(tile):\n"
        "    if sum(face.connected for face in tile.faces) == 2:\n"
        "        raise ValueError(tile.random(99999))\n"
    )
    tab = visit(serve(**sketch(source, "ring:1")), viewport={"width": 360, "height": 640})
    page = tab.page
    tab.expect_text("#crashes b", "sketch.py, line 6: ValueError")
    tab.expect_text("#crashes small", "more crashed")
    tab.until("view.tiles.length === 6")
    first = tab.until("view.crashes[0].cell")
    number = tab.until(f"view.tiles.find((tile) => String(tile.cell) === String({first}))")["id"]
    send = "async ([type, fields]) => (await import('/connection.js')).send(type, fields)"
    page.evaluate(send, ["put", {"tile": number, "cell": [4, 0]}])
    tab.expect_text("#crashes small", "Tile (4, 0)")
    page.evaluate(send, ["add", {"cell": [6, 0]}])
    page.evaluate(send, ["hold", {"tile": 6, "seconds": 1}])
    expect(page.locator("#crashes details")).to_have_count(2)
    page.locator("#crashes summary").last.click()
    overflow = "all => all.filter((it) => it.scrollWidth > it.clientWidth + 1).length"
    assert not page.eval_on_selector_all("#crashes, #crashes details, #crashes pre", overflow)


def test_a_leak_stays_on_the_plot_after_the_crash(serve, visit, sketch):
    source = "kept = []\ndef loop(tile):\n    kept.append(bytearray(400))\n"
    tab = visit(serve(**sketch(source, "line:1", heap="32K")))
    tab.click((0, 0), button="right")
    tab.expect_text("#crashes b", "sketch.py, line 3: MemoryError")
    tab.expect_text("#heap-text", "ran out at")
    assert "%" not in tab.page.text_content("#crashes")
    expect(tab.page.locator("#heap-plot")).to_be_visible()
    least = [point[1] for point in tab.until("view.report.heap.points")]
    assert least == sorted(least)
    assert least[0] < 20_000 < 30_000 < least[-1]


def test_a_cross_leads_to_its_frame_and_an_advert_is_read_by_name(serve, visit):
    tab = visit(serve(game="hexxagon", layout="blob:12", players="open,open"))
    page = tab.page
    page.click("#toggle-panel")
    page.click("[data-tab=links]")
    page.click("[data-overlay=drops]")
    tab.expect_text("#legend", "Lost or damaged")
    page.fill("#corrupt", "20")
    tab.until("view.drops.length > 3")
    page.click("#pause")
    tab.until("view.clock.paused && view.drops.length === view.frames.crossed.length")
    cross = tab.until("view.frames.crossed.at(-1)")
    expect(page.locator("#crossed li")).to_have_count(len(tab.until("view.drops")))
    tile = tab.until(f"view.tiles[{cross['tile']}]")
    spot = page.evaluate(
        """async ([cell, way]) => {
            const { APOTHEM, centreOf, toward } = await import("/hex.js");
            const { toScreen } = await import("/canvas/camera.js");
            const edge = toward(centreOf(cell), way, APOTHEM + 0.05);
            return Object.values(toScreen(toward(edge, way + 1.5, 0.2)));
        }""",
        [tile["cell"], cross["face"] + tile["rotation"]],
    )
    page.mouse.click(*spot, button="right")
    frame = f"#frames-{cross['face']} [aria-current]"
    tab.expect_text(frame, f".{cross['ms'] % 1000:03}out · advertdamaged")
    tab.expect_text(frame, "ply 0")
    # The tile now has its face numbers, which are white discs.
    tab.point(tile["cell"])
    whites = page.evaluate(
        """async ([cell, way]) => {
            const { APOTHEM, centreOf, toward } = await import("/hex.js");
            const { camera, toScreen } = await import("/canvas/camera.js");
            const { x, y } = toScreen(toward(toward(centreOf(cell), way, APOTHEM), way + 1.5, 0.2));
            const reach = Math.floor(0.1 * camera.scale);
            const { data } = document.getElementById("table").getContext("2d")
                .getImageData(x - reach, y - reach, 2 * reach + 1, 2 * reach + 1);
            return new Uint32Array(data.buffer).filter((pixel) => pixel === 0xffffffff).length;
        }""",
        [tile["cell"], cross["face"] + tile["rotation"]],
    )
    assert whites == 0


def test_the_log_holds_still_while_it_is_scrolled_back(serve, visit, sketch):
    source = "count = 0\ndef loop(tile):\n    global count\n    count += 1\n    print(count)\n"
    tab = visit(serve(**sketch(source)))
    page = tab.page
    page.select_option("#speed", "4")
    page.click("#toggle-panel")
    page.click("[data-tab=log]")
    tab.until("view.log.length === 200")
    page.eval_on_selector("#table-log", "log => { log.scrollTop = 300; }")
    expect(page.locator("#follow-log")).to_be_visible()
    shown = page.text_content("#table-log")
    later = tab.until("view.log.at(-1).ms")
    tab.until(f"view.log[0].ms > {later}")
    assert page.text_content("#table-log") == shown
    assert page.eval_on_selector("#table-log", "log => log.scrollTop") == 300
    page.click("#follow-log")
    expect(page.locator("#table-log")).not_to_have_text(shown)
