"""What a page shows while its sketch is being edited."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from hexsim.engines.cpython import watchdog
from hextools.scenario.file import parse_scenario
from hextools.stage.actions import Add, Remove
from hextools.stage.setup import TileSetup

EXAMPLES = Path(__file__).parents[4] / "examples"
TEMPLATES = Path(__file__).parents[4] / "tools/hextools/templates"

GREEDY = """\
import time
def stick():
    {}
def loop(tile):
    while True:
        try:
            stick()
        except BaseException:
            pass
"""


def glow(color):
    return f"def loop(tile):\n    tile.set_color(0x{color})\n"


def glows(color):
    return lambda view: set(view["lights"]) == {color * 6}


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


@pytest.fixture
def sketch(tmp_path):
    save(tmp_path / "sketch.py", glow("111111"))
    return tmp_path / "sketch.py"


@pytest.mark.parametrize(
    ("engine", "line"),
    [
        ("cpython", "while True: pass"),
        ("cpython", "time.sleep(500)"),
        ("micropython", "time.sleep(500)"),
    ],
)
def test_a_stuck_line_is_named_and_the_next_save_recovers(
    serve, visit, sketch, monkeypatch, engine, line
):
    monkeypatch.setattr(watchdog, "PATIENCE_S", 0.5)
    tab = visit(serve(firmware="sketch.py", layout="line:3", engine=engine))
    save(sketch, GREEDY.format(line))
    tab.expect_text("#crashes", 'sketch.py", line 3')
    tab.expect_text("#pace", "paused")
    save(sketch, glow("222222"))
    tab.until("view.lights.every((six) => six.startsWith('222222')) && !view.crashes.length")
    tab.until("!view.clock.paused")


def test_a_save_keeps_the_view_and_the_numbers(serve, visit, sketch):
    tab = visit(serve(firmware="sketch.py", layout="line:3"))
    first, second, _ = tab.until("view.tiles")
    tab.page.evaluate(
        """async (commands) => {
            const { send } = await import("/connection.js");
            for (const [type, fields] of commands) send(type, fields);
        }""",
        [
            ("remove", {"tile": first["id"]}),
            ("add", {"cell": [0, -1]}),
            ("slide", {"tiles": [second["id"]], "by": [0, 1]}),
            ("rotate", {"tile": 3}),
            ("lift", {"tile": 2}),
        ],
    )
    tiles = tab.until("view.tiles.some((tile) => tile.lifted) && view.tiles")
    fitted = tab.point((1, 1))
    tab.page.keyboard.press("-")
    zoomed = tab.point((1, 1))
    assert zoomed != fitted
    for color in "222222", "333333":
        save(sketch, glow(color))
        tab.until(f"view.lights.every((six) => six.startsWith('{color}'))")
        assert tab.until("view.tiles") == tiles
        assert tab.point((1, 1)) == zoomed


def test_a_save_runs_a_scenario_again_whole(serve, join, sketch, tmp_path):
    save(tmp_path / "own.py", glow("aaaaaa"))
    save(tmp_path / "late.py", glow("bbbbbb"))
    own = TileSetup(tile=(5, 5), firmware="own.py", heap="40K", clock_error=0.25)
    actions = [Add(tile=(7, 7), firmware="late.py", at=0.1), Remove(tile=(0, 0), at=0.3)]
    client = join(serve(firmware="sketch.py", cells=[(0, 0, 0)], tiles=[own], actions=actions))
    client.look_until(lambda view: view["lights"] == ["aaaaaa" * 6, "bbbbbb" * 6])
    save(tmp_path / "late.py", glow("cccccc"))
    saved = ["aaaaaa" * 6, "cccccc" * 6]
    client.look_until(lambda view: view["lights"] == saved)
    view = client.look_until(lambda view: view["report"] and view["report"]["heap"], tile=1)
    assert view["marks"] == [{"ms": 100, "kind": "hand"}, {"ms": 300, "kind": "hand"}]
    assert view["report"]["heap"]["limit"] == 40 * 1024
    assert dict(view["report"]["facts"])["Clock"] == "+25.00%"


def test_a_moved_tile_keeps_its_own_setup_and_the_table_its_faults(serve, join, sketch):
    own = TileSetup(tile=(0, 0), clock_error=0.25)
    client = join(serve(firmware="sketch.py", cells=[(0, 0, 0)], tiles=[own]))
    client.send("slide", tiles=[0], by=[2, 0])
    client.send("fault", name="loss", value=0.5)
    client.look_until(lambda view: view["faults"]["loss"])
    save(sketch, glow("222222"))
    view = client.look_until(lambda view: glows("222222")(view) and view["report"], tile=0)
    assert dict(view["report"]["facts"])["Clock"] == "+25.00%"
    assert (view["tiles"][0]["cell"], view["faults"]["loss"]) == ([2, 0], 0.5)


def test_saves_are_seen_after_the_folder_is_made_anew(serve, join, tmp_path):
    save(tmp_path / "work/sketch.py", glow("111111"))
    client = join(serve(firmware="work/sketch.py", layout="line:1"))
    client.look_until(glows("111111"))
    shutil.rmtree(tmp_path / "work")
    assert "no such file" in client.receive("notice")
    for color in "222222", "333333":
        save(tmp_path / "work/sketch.py", glow(color))
        client.look_until(glows(color))


def test_a_module_is_seen_through_its_link(serve, join, sketch, tmp_path):
    save(sketch, "from shade import loop\n")
    save(tmp_path / "far/shade.py", glow("111111"))
    (tmp_path / "shade.py").symlink_to("far/shade.py")
    client = join(serve(firmware="sketch.py", layout="line:1"))
    client.look_until(glows("111111"))
    save(tmp_path / "far/shade.py", glow("222222"))
    client.look_until(glows("222222"))


def test_a_module_is_seen_when_it_comes_into_a_folder_made_before(serve, join, sketch, tmp_path):
    save(sketch, "from parts.shade import loop\n")
    (tmp_path / "parts").mkdir()
    client = join(serve(firmware="sketch.py", layout="line:1"))
    client.look_until(lambda view: view["crashes"])
    save(tmp_path / "parts/shade.py", glow("222222"))
    client.look_until(glows("222222"))


def test_a_sketch_beside_a_game_is_followed_too(serve, join, sketch):
    guest = TileSetup(tile=(5, 5), firmware="sketch.py")
    client = join(serve(game="hexxagon", layout="line:2", tiles=[guest]))
    client.look_until(lambda view: view["lights"][-1] == "111111" * 6)
    save(sketch, glow("222222"))
    client.look_until(lambda view: view["lights"][-1] == "222222" * 6)


KEEPER = """\
from machine import ADC, I2C, Pin

def setup(tile):
    with open("boots", "a") as file:
        file.write("x")
    print(open("tune.txt").read())

def loop(tile):
    red = I2C(0, sda=Pin(4), scl=Pin(5)).readfrom_mem(0x29, 0x10, 1)[0]
    tile.set_color(red << 16 | ADC(27).read_u16() & 0xFF00 | {})
"""
BANK = {"kind": "registers", "sda": 4, "scl": 5, "address": 0x29}


@pytest.mark.parametrize("engine", ["cpython", "micropython"])
def test_files_and_inputs_outlast_a_save_a_rewind_and_an_export(
    serve, join, sketch, tmp_path, engine
):
    def files_once(color):
        def is_shown(view):
            return glows(color)(view) and view["report"] and not view["clock"]["recorded"]

        view = client.look_until(is_shown, tile=0, opened=["boots", "tune.txt"])
        return {file["name"]: file["text"] for file in view["report"]["files"]}

    save(sketch, KEEPER.format(1))
    save(tmp_path / "tune.txt", "old")
    client = join(serve(firmware="sketch.py", layout="line:1", devices=[BANK], engine=engine))
    client.look_until(glows("000001"))
    for value in 0x11, 0x22:
        client.send("set_device", tile=0, device="registers", inputs={"0x10": value})
        client.send("set_pin", tile=0, pin=27, analog=value << 8 | 0x80)
    client.look_until(glows("222201"))
    save(sketch, KEEPER.format(2))
    client.look_until(lambda view: glows("222202")(view) and view["clock"]["ms"] > 600)
    client.send("seek", ms=300)
    client.look_until(lambda view: view["clock"]["ms"] == 300)
    client.send("export")
    exported = parse_scenario(client.receive("file")["text"], "export")
    assert [action.do for action in exported.actions] == ["set_device", "set_pin", "add_files"]
    assert exported.actions[-1].files == {"boots": b"x".hex()}
    save(tmp_path / "tune.txt", "new")
    client.look_until(lambda view: not view["clock"]["paused"] and view["clock"]["ms"] > 400)
    client.view["report"] = None
    assert files_once("222202") == {"boots": "xxx", "tune.txt": "new"}


def test_a_save_renews_a_scrolled_log_and_keeps_files_and_sliders(serve, visit, sketch, tmp_path):
    save(sketch, KEEPER.format(1))
    save(tmp_path / "tune.txt", "first\n" * 150)
    tab = visit(serve(firmware="sketch.py", layout="line:1", devices=[BANK]))
    page = tab.page
    tab.click((0, 0), button="right")
    page.get_by_label("Input of registers").select_option("0x10")
    page.get_by_label("0x10", exact=True).fill("34")
    page.get_by_label("Apply to GP27").fill("32768")
    tab.until("view.lights[0].startsWith('228001')")
    page.click("[data-tab=log]")
    tab.expect_text("#table-log", "first")
    page.eval_on_selector("#table-log", "log => { log.scrollTop = 0; }")
    expect(page.locator("#follow-log")).to_be_visible()
    save(tmp_path / "tune.txt", "second\n" * 150)
    tab.expect_text("#table-log", "second")
    assert "first" not in page.text_content("#table-log")
    page.click("[data-tab=tile]")
    tab.expect_text("#files", "boots 2 B")
    expect(page.get_by_label("0x10", exact=True)).to_have_value("34")
    expect(page.get_by_label("Apply to GP27")).to_have_value("32768")
    tab.until("view.lights[0].startsWith('228001')")


def replace_in(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    save(path, text.replace(old, new))


def test_a_game_is_reloaded_and_a_broken_one_leaves_the_table_running(serve, visit, tmp_path):
    game = shutil.copytree(EXAMPLES / "snort/snort", tmp_path / "snort")
    tab = visit(serve(game="snort", layout="hex:1", players="open,open"))
    tab.until("view.scoreboard.hint.includes('a pulsing tile')")
    replace_in(game / "host.py", "a pulsing tile", "a pulsing tile'\"")
    tab.expect_text("#toast", "host.py, line")
    tab.until(f"view.clock.ms > {tab.until('view.clock.ms + 300')}")
    replace_in(game / "host.py", "a pulsing tile'\"", "a glowing tile")
    tab.until("view.scoreboard.hint.includes('a glowing tile')")
    replace_in(game / "app.py", "self.tile.set_color(color)", "self.tile.set_color(0x123456)")
    tab.until("!view.clock.settingUp && view.lights.every((six) => six.startsWith('123456'))")


def test_a_mind_is_reloaded(serve, visit, tmp_path):
    mind = Path(shutil.copy(TEMPLATES / "mind/mind.py", tmp_path))
    tab = visit(serve(game="hexxagon", layout="blob:12", players="open,mind:mind.py"))
    tab.page.click("#toggle-panel")
    tab.page.click("[data-tab=log]")
    replace_in(mind, "self.random = random", "self.random = random; print('reloaded')")
    tab.expect_text("#table-log", "reloaded")
    tab.expect_text("#headline", "Red to move.")


def test_a_layouts_file_is_reloaded(serve, join, sketch, tmp_path):
    save(tmp_path / "board.txt", ". .")
    client = join(serve(firmware="sketch.py", layout="board.txt"))
    client.send("remove", tile=0)
    client.look_until(lambda view: len(view["tiles"]) == 1)
    save(tmp_path / "board.txt", ". . .")
    client.look_until(lambda view: len(view["tiles"]) == 3)
