"""A shared run, opened from disk."""

import os

import pytest
from playwright.sync_api import expect

from hextools.scenario import Playback, Scenario
from hextools.share.recorder import Recorder
from hextools.stage.actions import Add, Click

MARKUP = "</script><!--<img src=x onerror=alert(1)>"
SKETCH = f"""\
clicks = 0
def loop(tile):
    global clicks
    if tile.button.single_clicked():
        clicks += 1
        print({MARKUP!r})
    tile.set_color((0xFF0000, 0x0000FF)[clicks])
"""


@pytest.fixture
def open_file(browser):
    """Fails the test if the page logs an error, or asks for anything but itself."""
    complaints = []
    with browser.new_context(reduced_motion="reduce") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda entry: entry.type == "error" and complaints.append(entry))
        page.on("request", lambda sent: sent.url.startswith("http") and complaints.append(sent))

        def open_page(path):
            page.goto(path.as_uri())
            expect(page.locator("#length")).to_contain_text("of")
            return page

        yield open_page
    assert not complaints


def scrub(page, ms):
    page.locator("#seek").evaluate(
        "(seek, ms) => { seek.value = ms; seek.dispatchEvent(new Event('input')); }", ms
    )
    expect(page.locator("#time")).to_have_text(f"0:{ms / 1000:05.2f}")


def shown(page):
    """Return the lights that the page holds, and the colour drawn on the tile at (0, 0)."""
    return page.evaluate("""async () => {
        const { view } = await import("state.js");
        const { toScreen } = await import("canvas/camera.js");
        await new Promise(requestAnimationFrame);
        await new Promise(requestAnimationFrame);
        const { x, y } = toScreen({ x: 0.56, y: 0 });
        const context = document.getElementById("table").getContext("2d");
        const [red, , blue] = context.getImageData(x, y, 1, 1).data;
        return [view.lights, red > blue ? "red" : "blue"];
    }""")


@pytest.mark.both_browsers
def test_a_run_is_scrubbed_and_played_and_its_text_stays_text(open_file, tmp_path):
    name = "a&lt;b" if os.name == "nt" else "<img src=x>&lt;"
    (tmp_path / f"{name}.py").write_text(SKETCH)
    actions = Click(at=1, tile=(0, 0)), Add(at=6, tile=(1, 0)), Click(at=8, tile=(0, 0))
    scenario = Scenario(firmware=f"{name}.py", layout="line:1", actions=actions, seconds=10)
    playback = Playback(scenario, tmp_path)
    recorder = Recorder(playback.stage)
    path = tmp_path / "run.html"
    path.write_text(recorder.finish(name, playback.run().problems), "utf-8")

    page = open_file(path)
    expect(page.locator("#time")).to_contain_text("0:08")
    expect(page.locator("#title")).to_have_text(name)
    expect(page.locator("#crashes b")).to_contain_text(f"{name}.py, line 7: IndexError")
    expect(page.locator("#log li:not(.ahead) span")).to_have_text([MARKUP] * 2)
    assert page.locator("img").count() == 1
    red, blue = "ff0000" * 6, "0000ff" * 6
    for ms, lights, colour, lines in (
        (7000, [blue, red], "blue", 1),
        (800, [red], "red", 0),
        (5500, [blue], "blue", 1),
    ):
        scrub(page, ms)
        assert shown(page) == [lights, colour]
        expect(page.locator("#log li:not(.ahead)")).to_have_count(lines)

    page.locator("#log li").first.click()
    expect(page.locator("#time")).to_contain_text("0:01")
    page.select_option("#speed", "16")
    page.click("#pause")
    expect(page.locator("#log li.ahead")).to_have_count(0)
    expect(page.locator("#pause")).to_have_attribute("aria-label", "Play")

    page.set_viewport_size({"width": 375, "height": 667})
    for selector in ("#seek", "#speed", "#crashes", "#log", "#toggle-log"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)


def test_the_share_button_saves_the_run_so_far(serve, visit, open_file, tmp_path):
    (tmp_path / "blink.py").write_text(SKETCH)
    actions = (Click(at=0.5, tile=(0, 0)),)
    tab = visit(serve(firmware="blink.py", layout="line:1", actions=actions))
    tab.until("view.clock.ms > 1600")
    page = open_file(tab.download("#share", tmp_path / "blink.html"))
    expect(page.locator("#log span")).to_have_text([MARKUP])
    scrub(page, 400)
    assert shown(page) == [["ff0000" * 6], "red"]
    scrub(page, 1500)
    assert shown(page) == [["0000ff" * 6], "blue"]
