"""Moving tiles about in the page, and what that does to layouts, the view and time."""

from threading import Event

import pytest
from playwright.sync_api import expect

from hextools.layout import load_layout, parse_picture
from hextools.stage.actions import Cut, PowerOff, Slide
from hextools.web.playback.replay import Replay

SMALL_BOARD = "R . . .\n . . . .\n. . . B\n"
SWIPE = (2.2, -1), (0.7, 3)

GESTURES = """
def loop(tile):
    for name in ("single_clicked", "long_pressed", "very_long_pressed"):
        if getattr(tile.button, name)():
            print(name)
"""


@pytest.fixture
def game(serve, visit):
    tab = visit(serve(game="hexxagon", picture=SMALL_BOARD, players="open,open"))
    tab.page.select_option("#speed", "16")
    return tab


def wait_for_cells(tab, cells):
    wanted = ";".join(sorted(f"{q},{r}" for q, r in cells))
    tab.until(f"view.tiles.map(({{ cell }}) => String(cell)).sort().join(';') === '{wanted}'")


def swipe(tab, start, end):
    before = tab.until("JSON.stringify(view.tiles.map(({ cell }) => cell))")
    tab.drag(start, end)
    tab.until(f"JSON.stringify(view.tiles.map(({{ cell }}) => cell)) !== '{before}'")


def test_a_table_with_no_players_keeps_the_pieces_of_a_layout(serve, visit, tmp_path):
    (file := tmp_path / "board.txt").write_text(SMALL_BOARD, encoding="utf-8")
    tab = visit(serve(game="hexxagon", layout="line:1"))
    tab.page.set_input_files("#layout-file", file)
    tab.expect_text("#scores", "RedBy hand1BlueBy hand1")

    tab = visit(serve(firmware="selftest", layout="line:1"))
    tab.page.set_input_files("#layout-file", file)
    tab.until("view.tiles.length === 12")
    tab.page.click("#open-menu")
    saved = tab.download("text=Save this layout", tmp_path / "saved.txt")
    assert saved.read_text(encoding="utf-8") == SMALL_BOARD


def test_a_saved_layout_is_whole_or_save_says_why_not(game, tmp_path):
    page, pieces = game.page, dict(parse_picture(SMALL_BOARD, "").owners)

    def saved():
        page.click("#open-menu")
        path = game.download("text=Save this layout", tmp_path / "saved.txt")
        page.click("text=Cancel")
        return load_layout(path).owners

    def let_the_tiles_notice():
        game.until(f"view.clock.ms > {game.until('view.clock.ms + 4000')}")

    game.click((2, 2), button="right")
    page.click("#lift")
    let_the_tiles_notice()
    assert saved() == pieces

    game.drag((2, 2), (4, 0))
    game.until("String(view.tiles[11].cell) === '4,0'")
    let_the_tiles_notice()
    pieces[4, 0] = pieces.pop((2, 2))
    assert saved() == pieces

    page.click("[data-tool=split]")
    swipe(game, *SWIPE)
    page.click("#open-menu")
    page.click("text=Save this layout")
    game.expect_text("#toast", "not saved, as it would not load: the tiles do not all touch.")


def test_space_and_full_stop_work_after_any_control(serve, visit):
    tab = visit(serve(firmware="selftest", layout="line:1"))
    page = tab.page
    for use in [
        lambda: page.click("[data-tool=inspect]"),
        lambda: page.press("[data-tool=play]", "Enter"),
        lambda: page.click("[data-run=fit]"),
        lambda: page.focus("#seek"),
        lambda: page.focus("#speed"),
    ]:
        use()
        page.keyboard.press("Space")
        paused_ms = tab.until("view.clock.paused && [view.clock.ms]")[0]
        page.keyboard.press(".")
        tab.until(f"view.clock.ms === {paused_ms + 20}")
        page.keyboard.press("Space")
        tab.until("!view.clock.paused")


def test_mend_is_there_whenever_a_game_is_apart(game):
    page, whole = game.page, game.cells()
    mend = page.locator("button:text-is('Mend')")
    page.click("[data-tool=split]")
    swipe(game, *SWIPE)
    game.drag((-1, -1), (0, -1))
    game.expect_text("#toast", "Swipe right across")
    expect(mend).to_be_visible()

    # Split the left piece again, drag one part of it, and take a tile of the right piece away.
    for key in "f--":
        page.keyboard.press(key)
    swipe(game, (-1.3, 0.6), (1.9, 0.6))
    swipe(game, (-1, 2), (-2, 3))
    game.click(game.until("view.tiles[3].cell"), button="right")
    page.click("[data-run=remove]")
    game.until("view.tiles.length === 11")
    apart_ms = game.until(f"view.clock.ms > {game.until('view.clock.ms + 40')} && view.clock.ms")
    page.reload()
    mend.click()
    game.until("view.tiles.length === 12")
    game.expect_text("#headline", "Red to move.")
    expect(mend).to_be_hidden()
    q, r = game.until("view.tiles[0].cell")
    mended = {(q + dq, r + dr) for dq, dr in whole}
    assert game.cells() == mended

    page.fill("#seek", str(apart_ms // 20 * 20))
    game.until("view.tiles.length === 11 && view.clock.seekingMs === null")
    mend.click()
    wait_for_cells(game, mended)


def test_mend_takes_a_sketchs_tiles_back_to_how_they_last_touched(serve, visit):
    tab = visit(serve(firmware="selftest", layout="line:4"))
    mend = tab.page.locator("button:text-is('Mend')")
    tab.drag((3, 0), (2, 1))
    wait_for_cells(tab, joined := [(0, 0), (1, 0), (2, 0), (2, 1)])
    expect(mend).to_be_hidden()
    tab.drag((0, 0), (-1, 1))
    tab.drag((2, 1), (3, 1))
    tab.until("view.tiles[3].cell[0] > 2")
    mend.click()
    wait_for_cells(tab, joined)


def test_the_view_holds_still_while_tiles_are_added(serve, visit):
    tab = visit(serve(firmware="selftest", layout="line:1"))
    origin = tab.point((0, 0))
    tab.page.click("[data-tool=add]")
    for count in (1, 2, 3):
        tab.click((count, 0))
        tab.until(f"view.tiles.length === {count + 1}")
        assert tab.point((0, 0)) == origin
    tab.page.click("[data-run=fit]")
    assert tab.point((0, 0)) != origin


def test_a_hold_keeps_its_length_on_a_paused_or_slow_table(serve, visit, tmp_path):
    (tmp_path / "sketch.py").write_text(GESTURES, encoding="utf-8")
    tab = visit(serve(firmware="sketch.py", layout="line:1"))
    page = tab.page
    page.clock.install()
    page.reload()
    page.click("#toggle-panel")
    page.click("[data-tab=log]")

    def hold(ms):
        presses = tab.until("[view.marks.length]")[0]
        page.mouse.move(*tab.point((0, 0)))
        page.mouse.down()
        page.clock.fast_forward(ms)
        tab.until(f"view.marks.length > {presses}")
        page.mouse.up()

    page.select_option("#speed", "0.02")
    hold(2100)
    page.click("#pause")
    tab.until("view.clock.paused")
    hold(6500)
    page.select_option("#speed", "16")
    page.click("#pause")
    log = tab.until("view.clock.ms > 12000 && view.log")
    assert [line["text"] for line in log] == ["long_pressed", "long_pressed", "very_long_pressed"]


def test_a_tile_left_lifted_can_be_put_down(serve, visit):
    tab = visit(serve(firmware="selftest", layout="line:2"))
    page = tab.page
    page.mouse.move(*tab.point((1, 0)))
    page.mouse.down()
    page.mouse.move(*tab.point((1, 1)), steps=2)
    tab.until("view.tiles[1].lifted")
    lifted_ms = tab.until(f"view.clock.ms > {tab.until('view.clock.ms + 40')} && view.clock.ms")
    page.reload()
    page.mouse.up()
    tab.expect_text("#headline", "A tile is lifted.")
    page.click("#put-down")
    tab.until("!view.tiles[1].lifted")

    page.fill("#seek", str(lifted_ms // 20 * 20 - 20))
    tab.expect_text("#headline", "A tile is lifted.")
    page.click("#put-down")
    assert tab.until("!view.tiles[1].lifted && view.tiles[1].cell") == [1, 0]


def test_the_ai_tile_tool_takes_a_free_seat_at_the_usual_level(game):
    page = game.page
    page.click("[data-tool=ai]")
    expect(page.locator("#ai-player option:checked")).to_have_text("Blue")
    expect(page.locator("#ai-level option:checked")).to_have_text("Level 5")
    game.click((3, 2))
    game.expect_text("#scores", "RedBy hand1BlueAI 5")
    game.until("!view.tiles[12].lifted")
    game.click((3, 2))
    game.expect_text("#question", "Blue's AI tile")
    page.click("text=Leave it as it is")
    game.click((3, 2))
    page.click("text=Let me change it")
    game.expect_text("#toast", "Click it repeatedly for its level.")
    game.expect_text("#scores", "BlueAI 5")
    page.press("#table", "2")
    game.expect_text("#scores", "BlueBy hand")
    expect(page.locator("#question")).to_be_hidden()


def test_mend_moves_what_is_in_the_way_and_an_ai_tile_is_never_lost(game):
    page = game.page
    for key in "--":
        page.keyboard.press(key)

    def use(tool, cell):
        page.click(f"[data-tool={tool}]")
        game.click(cell)

    def mend(tiles):
        game.until("view.scoreboard.state === 'broken'")
        page.click("#mend")
        game.until(f"view.scoreboard.state === 'turn' && view.tiles.length === {tiles}")
        expect(page.locator("#mend")).to_be_hidden()

    whole = game.cells()
    page.click("[data-tool=split]")
    swipe(game, *SWIPE)
    use("add", min(whole - game.cells()))
    mend(tiles=13)

    page.click("#pause")
    use("add", (1, 1))
    game.until("view.tiles.length === 12")
    use("ai", (1, 1))
    game.until("view.tiles.length === 13")
    use("add", (1, 1))
    game.until("view.tiles.length === 12")
    game.expect_text("#scores", "BlueBy hand")
    page.click("#pause")
    game.until(f"view.clock.ms > {game.until('view.clock.ms + 40000')}")
    page.click("#pause")
    use("ai", (1, 1))
    game.until("view.tiles.length === 13")
    game.drag((2, 1), (1, 1))
    page.click("#pause")
    page.click("#put-down")
    # It has gone to the nearest free place, which is a hole in the board.
    assert game.until("view.tiles.find((tile) => tile.ai && !tile.lifted)")["cell"] == [2, 1]
    mend(tiles=14)


@pytest.mark.parametrize("tool", ["add", "ai"])
def test_the_classic_game_is_mended_with_a_tile_in_the_way(serve, visit, tool):
    tab = visit(serve(game="hexxagon", layout="classic", players="open,open"))
    page, whole = tab.page, tab.cells()
    page.select_option("#speed", "16")
    page.click("[data-tool=split]")
    swipe(tab, (3.2, -5), (-1.8, 5))
    tab.expect_text("#headline", "The board is broken.")
    page.click(f"[data-tool={tool}]")
    tab.click(max(whole - tab.cells()))
    tab.until(f"view.tiles.length === {len(whole) + 1} && !view.tiles.at(-1).lifted")
    page.click("#mend")
    tab.expect_text("#headline", "Red to move.")
    expect(page.locator("#mend")).to_be_hidden()
    assert whole < tab.cells()


def test_mend_names_a_fault_that_no_move_would_cure(serve, visit):
    moved = Slide(tiles=tuple(range(12)), to=(0, 3), at=0.1)
    for action, cause in [
        (PowerOff(tile=0, at=0.2), "(0, 3) is switched off. Reboot it."),
        (Cut(tiles=(0, 1), at=0.2), "(0, 3) does not hear all its neighbours."),
    ]:
        keys = {"picture": SMALL_BOARD, "players": "open,open", "actions": [moved, action]}
        tab = visit(serve(game="hexxagon", **keys))
        tab.page.select_option("#speed", "16")
        tab.expect_text("#headline", "The board is broken.")
        tab.page.click("#mend")
        tab.expect_text("#toast", cause)
        tab.page.close()


def test_a_layout_keeps_who_moves_first(game, tmp_path):
    text = f"{SMALL_BOARD}turn: blue\n"
    (file := tmp_path / "board.txt").write_text(text, encoding="utf-8")
    game.page.set_input_files("#layout-file", file)
    game.expect_text("#headline", "Blue to move.")
    game.page.click("#open-menu")
    saved = game.download("text=Save this layout", tmp_path / "saved.txt")
    assert saved.read_text(encoding="utf-8") == text
    game.page.click("button:text-is('Start')")
    game.until("view.setup.serial === 2 && !view.clock.settingUp && view.scoreboard.turn === 2")


def test_an_action_that_waits_for_a_replay_says_so_and_is_made_once(serve, visit, monkeypatch):
    may_replay, catch_up = Event(), Replay._catch_up
    monkeypatch.setattr(Replay, "_catch_up", lambda self: may_replay.wait() and catch_up(self))
    tab = visit(serve(firmware="selftest", layout="line:3"))
    page = tab.page
    tab.click((0, 0), button="right")
    expect(page.locator("#facts")).to_be_visible()
    tab.until("view.clock.ms > 500")
    try:
        page.fill("#seek", "200")
        expect(page.locator("#facts")).to_be_hidden()
        page.click("[data-tool=add]")
        for cell in (2, 0), (1, -1):
            tab.click(cell)
            tab.expect_text("#prompt", "Waiting for the replay. What you did happens")
            expect(page.locator("#toast")).to_be_hidden()
            tab.click(cell)
            expect(page.locator("#toast")).to_be_visible()
            tab.expect_text("#toast", "That is already waiting")
        page.click("[data-tool=play]")
        tab.drag((1, 0), (0, 1))
        # Longer than a dropped tile otherwise waits for the table.
        page.wait_for_timeout(1100)
        assert page.get_attribute("#table", "data-using") == "drag"
    finally:
        may_replay.set()
    wait_for_cells(tab, [(0, 0), (0, 1), (1, -1)])
    expect(page.locator("#table")).to_have_attribute("data-using", "play")
    expect(page.locator("#facts")).to_be_visible()
    expect(page.locator("#toast")).to_be_hidden()
