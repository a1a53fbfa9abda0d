import json
import os
import shutil
from contextlib import ExitStack
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright
from websockets.sync.client import connect

from hextools.scenario import Scenario
from hextools.web.host import Host
from hextools.web.server import LOOPBACK, listen, make_server

# Only a failing test ever waits this long.
PATIENCE_S = int(os.environ.get("HEXTILE_TEST_PATIENCE_S", "90"))


@pytest.fixture
def serve(tmp_path):
    """Serves a scenario with the given keys, and returns the server's host and port."""
    with ExitStack() as stack:

        def start(host_options=None, **keys):
            server = make_server(Host(Scenario(**keys), tmp_path, **(host_options or {})))
            listener = stack.enter_context(listen(0))
            address = f"{LOOPBACK}:{listener.getsockname()[1]}"
            thread = Thread(target=server.run, args=[[listener]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return address

        yield start


class Client:
    """Speaks to the server as the page does."""

    def __init__(self, socket):
        self.socket = socket
        self.view = {}

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def receive(self, key):
        while True:
            message = json.loads(self.socket.recv(PATIENCE_S))
            self.view.update(message.get("view", {}))
            if key in message:
                return message[key]
            assert "notice" not in message

    def look_until(self, condition, **interest):
        for _ in range(30 * PATIENCE_S):
            if "standing" in self.view and condition(self.view):
                return self.view
            self.send("look", **interest)
            self.receive("view")
        pytest.fail(f"the view stayed {self.view}")


@pytest.fixture
def join(serve):
    with ExitStack() as stack:
        yield lambda address: Client(
            stack.enter_context(
                connect(f"ws://{address}/socket", proxy=None, open_timeout=PATIENCE_S)
            )
        )


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs chromium on PATH")
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


class Tab:
    """A page, with the means to find a cell on its canvas."""

    def __init__(self, page):
        self.page = page

    def until(self, condition):
        """Wait for a JavaScript expression of `view` to be true, and return its value."""
        return self.page.evaluate(f"""async () => {{
            const {{ view }} = await import("/state.js");
            for (const end = Date.now() + {PATIENCE_S * 1000}; Date.now() < end; ) {{
                const value = view.standing !== undefined && ({condition});
                if (value) return value;
                await new Promise((resolve) => setTimeout(resolve, 20));
            }}
            throw new Error(JSON.stringify(view));
        }}""")

    def point(self, cell):
        """Return where a cell is on the screen, once the camera has come to rest."""
        return self.page.evaluate(
            """async (cell) => {
                const { glide, toScreen } = await import("/canvas/camera.js");
                const { centreOf } = await import("/hex.js");
                do {
                    await new Promise(requestAnimationFrame);
                    await new Promise(requestAnimationFrame);
                } while (glide(0));
                return Object.values(toScreen(centreOf(cell)));
            }""",
            list(cell),
        )

    def click(self, cell, **options):
        self.page.mouse.click(*self.point(cell), **options)

    def drag(self, start, end):
        start, end = self.point(start), self.point(end)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up()

    def cells(self):
        return {tuple(cell) for cell in self.until("view.tiles.map((tile) => tile.cell)")}

    def download(self, selector, path):
        with self.page.expect_download() as download:
            self.page.click(selector)
        download.value.save_as(path)
        return path

    def expect_text(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)


@pytest.fixture
def visit(browser, serve):
    """Opens a tab, and fails the test if it logs an error or asks another server for anything."""
    complaints = []
    with ExitStack() as stack:

        def open_tab(address, **options):
            options = {"viewport": {"width": 800, "height": 560}, **options}
            context = stack.enter_context(browser.new_context(reduced_motion="reduce", **options))
            context.set_default_timeout(PATIENCE_S * 1000)
            page = context.new_page()
            page.on("pageerror", lambda error: complaints.append(error))
            page.on("console", lambda entry: entry.type == "error" and complaints.append(entry))
            page.on("request", lambda sent: address in sent.url or complaints.append(sent))
            page.goto(f"http://{address}/")
            tab = Tab(page)
            tab.until("!view.clock.settingUp")
            return tab

        yield open_tab
    assert not complaints
