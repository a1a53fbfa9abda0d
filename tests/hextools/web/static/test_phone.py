"""The page on a small phone, upright and sideways."""

from playwright.sync_api import expect

UPRIGHT = {"width": 375, "height": 667}
SIDEWAYS = {"width": 667, "height": 331}
SMALL_BOARD = "R . . .\n . . . .\n. . . B\n"
CRASHING = "def loop(tile):\n    raise ValueError('a reading that is far out of range ' * 5)\n"


def tile_pixels(tab):
    return tab.point((1, 0))[0] - tab.point((0, 0))[0]


def cut_texts(page):
    """Return the texts that are larger than their boxes."""
    return page.locator("#prompt, .who > *, #tools, footer").evaluate_all("""(boxes) => boxes
        .filter((box) => box.scrollWidth > box.clientWidth
            || box.scrollHeight > box.clientHeight + 2)
        .map((box) => box.textContent)""")


def test_a_game_for_four_fits(serve, visit):
    address = serve(game="blockedin", layout="hex:3", players="open,open,open,open")
    tab = visit(address, viewport=UPRIGHT)
    page = tab.page
    tab.expect_text("#hint", "Click up to four")
    for size in (SIDEWAYS, UPRIGHT):
        page.set_viewport_size(size)
        assert tile_pixels(tab) > 42
        assert not cut_texts(page)
        for selector in ("#hint", "#shapes", "#scores", "#export", "[data-run=fit]"):
            expect(page.locator(selector)).to_be_in_viewport(ratio=1)
        boxes = [each.bounding_box() for each in page.locator("footer > button").all()]
        assert len({round(box["y"] + box["height"] / 2) for box in boxes}) == 1
        page.click("[data-run=help]")
        expect(page.locator("#help h2")).to_be_in_viewport(ratio=1)
        page.keyboard.press("Escape")

    page.locator("#hint").evaluate("(hint) => hint.after(hint.textContent.repeat(3))")
    scores, prompt = (page.locator(each).bounding_box() for each in ("#scores", "#prompt p"))
    assert prompt["y"] >= scores["y"] + scores["height"]
    page.click("#toggle-panel")
    assert tile_pixels(tab) > 36


def test_a_crash_leaves_room_for_the_board(serve, visit, tmp_path):
    (tmp_path / "sketch.py").write_text(CRASHING, encoding="utf-8")
    tab = visit(serve(firmware="sketch.py", layout="hex:3", engine="cpython"), viewport=UPRIGHT)
    tab.expect_text("#crashes", "and 36 more crashed")
    for size in (UPRIGHT, SIDEWAYS):
        tab.page.set_viewport_size(size)
        assert tile_pixels(tab) > 34
        assert not cut_texts(tab.page)


def test_a_finger_may_slide_a_little_and_is_told_when_a_touch_did_nothing(serve, visit):
    address = serve(game="hexxagon", picture=SMALL_BOARD, players="open,open")
    tab = visit(address, viewport=UPRIGHT, has_touch=True)
    page = tab.page
    x, y = tab.point((0, 0))
    browser = page.context.new_cdp_session(page)
    # However slow this machine is, no touch may last long enough to be a hold.
    page.evaluate("""() => {
        const real = setTimeout;
        window.setTimeout = (call, ms) => (ms === 450 ? 0 : real(call, ms));
    }""")

    def touch(kind, at_s, slid=0):
        points = [] if kind == "End" else [{"x": x + slid, "y": y}]
        event = {"type": f"touch{kind}", "timestamp": 2e9 + at_s, "touchPoints": points}
        browser.send("Input.dispatchTouchEvent", event)

    def tap(at_s, slid=0):
        touch("Start", at_s)
        touch("Move", at_s + 0.02, slid)
        touch("End", at_s + 0.05)

    page.click("#pause")
    tab.until("view.clock.paused")
    tap(0)
    tap(0.5)
    page.click("#pause")
    tab.expect_text("#toast", "The second click took back the first.")
    tap(10, slid=14)
    tab.expect_text("#hint", "Now click a lit empty tile")
    tap(20, slid=24)
    tab.expect_text("#toast", "That was a drag.")
    tap(30, slid=tile_pixels(tab))
    tab.expect_text("#toast", "That place is taken")

    # A second tap counts as soon as the finger comes down.
    page.click("#pause")
    tab.until("view.clock.paused && !view.tiles[0].lifted")
    page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        window.taps = [];
        WebSocket.prototype.send = function (text) {
            if (JSON.parse(text).type === "tap") taps.push(JSON.parse(text).again);
            send.call(this, text);
        };
    }""")
    tap(40)
    touch("Start", 40.3)
    tab.until("taps.length === 2")
    touch("End", 40.45)
    assert page.evaluate("taps") == [False, True]
