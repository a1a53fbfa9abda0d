"""`serve --real`, with the unix port as the board. It lies at (0, 0), beside a simulated tile."""

import re
import signal
import subprocess
import sys
from concurrent.futures import CancelledError
from contextlib import suppress
from itertools import count

import pytest
from tests.hextools.deploy.conftest import plug_in  # noqa: F401

from hextools.real.connect import real_boards
from hextools.scenario import Scenario
from hextools.web.table.session import Session

SKETCH = """\
clicks = 0

def setup(tile):
    with open("boots", "a") as file:
        file.write("x")
    print("hello {0}")

def loop(tile):
    global clicks
    clicks += tile.button.pressed()
    tile.set_value({0})
    heard = max(face.value if face.connected else 0 for face in tile.faces)
    tile.set_color({0} << 16 | heard << 8 | clicks)
"""
REAL, SIMULATED = 0, 1


class Served:
    def __init__(self, process, sketch, join):
        self._process = process
        self.sketch = sketch
        self.page = join(*re.search(r"//(\S+)/(\S*)", process.stdout.readline()).groups())

    def until_lit(self, *colors):
        wanted = [color * 6 for color in colors]
        return self.page.look_until(lambda view: view["lights"] == wanted)

    def report(self):
        self.page.view["report"] = None
        view = self.page.look_until(lambda view: view["report"], tile=REAL, opened=["boots"])
        return view["report"]

    def end(self):
        """Return what it prints of the board."""
        self._process.send_signal(signal.SIGINT)
        printed, _ = self._process.communicate(timeout=60)
        assert self._process.returncode == 0
        return printed


@pytest.fixture
def served(plug_in, join, tmp_path):  # noqa: F811
    sketch = tmp_path / "glow.py"
    sketch.write_text(SKETCH.format(1), encoding="utf-8")
    command = [sys.executable, "-m", "hextools", "serve", sketch, "--layout", "line:2", "--repl"]
    command += ["--no-browser", "--port", "0", "--real", plug_in(disguise=None).port]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            served = Served(process, sketch, join)
            served.until_lit("010100", "010100")
            yield served
        finally:
            process.terminate()


def test_a_save_reaches_the_board_and_a_broken_one_is_recovered_from(served):
    served.sketch.write_text(SKETCH.format(2), encoding="utf-8")
    served.until_lit("020200", "020200")
    assert [file["text"] for file in served.report()["files"]] == ["xx"]
    for broken, line in ("def loop(tile)\n", 1), ("def loop(tile):\n    1 / 0\n", 2):
        served.sketch.write_text(broken, encoding="utf-8")
        place = f"glow.py, line {line}"
        served.page.look_until(
            lambda view: sum(it["count"] for it in view["crashes"] if it["place"] == place) == 2  # noqa: B023
        )
    served.sketch.write_text(SKETCH.format(3), encoding="utf-8")
    assert not served.until_lit("030300", "030300")["crashes"]
    printed = served.end()
    assert re.search(r"glow, [1-9]\d* ticks", printed)
    # The estimate's tile too must have run the last sketch.
    assert "other frames" not in printed
    assert "end early" not in printed


def test_the_inspector_shows_what_it_can_of_the_board_and_says_what_it_cannot(served):
    page, report = served.page, served.report()
    assert dict(report["facts"])["State"] == "running"
    assert [line["text"] for line in report["log"]] == ["hello 1"]
    [face] = [face for face in report["faces"] if face["neighbour"]]
    assert (face["sent"][-1]["data"], face["arrived"]["data"]) == ("01", "01")
    extras = ["variables", "tree", "group", "frames", "log", "traffic", "drops"]
    view = page.look_until(lambda view: view["variables"], tile=REAL, extras=extras)
    assert "is a real board" in view["variables"]
    for kind, fields in [
        ("watch", {"path": "clicks"}),
        ("repl", {"code": "1"}),
        ("set_pin", {"pin": 5, "value": 1}),
    ]:
        page.send(kind, tile=REAL, **fields)
        assert "is a real board" in page.receive("notice")

    page.send("watch", tile=SIMULATED, path="clicks", stop="changes", everywhere=True)
    page.send("tap", tile=SIMULATED)
    assert page.look_until(lambda view: view["stop"])["stop"]["cause"] == "clicks went from 0 to 1"
    page.send("tick", tile=REAL)
    page.look_until(lambda view: view["stop"] and view["stop"]["tile"] == REAL)
    page.send("pause", paused=False)
    page.send("tap", tile=REAL)
    assert not served.until_lit("010101", "010101")["crashes"]


def test_a_rewind_only_shows_the_recording_until_an_action_replays_on_the_board(served):
    page, times_ms = served.page, []
    for color in "010101", "010102":
        page.send("tap", tile=REAL)
        lit_ms = served.until_lit(color, "010100")["clock"]["ms"]
        page.look_until(lambda view: view["clock"]["ms"] > lit_ms + 600)  # noqa: B023
        times_ms.append(lit_ms + 300)
    page.send("seek", ms=times_ms[0])
    assert served.until_lit("010101", "010100")["clock"]["recorded"]
    page.send("pause", paused=False)
    page.look_until(
        lambda view: view["clock"]["ms"] > times_ms[1] and not view["clock"]["recorded"]
    )
    served.until_lit("010102", "010100")

    page.send("seek", ms=times_ms[0])
    page.send("tap", tile=SIMULATED)
    page.send("pause", paused=False)
    served.until_lit("010101", "010101")
    view = page.look_until(lambda view: view["clock"]["ms"] > times_ms[1])
    assert (view["lights"], view["crashes"]) == (["010101" * 6] * 2, [])
    assert [file["text"] for file in served.report()["files"]] == ["x"]

    # A save while the past is shown.
    page.send("seek", ms=0)
    page.look_until(lambda view: view["clock"]["recorded"])
    served.sketch.write_text(SKETCH.format(2), encoding="utf-8")
    served.until_lit("020200", "020200")
    assert "unplugged" not in served.end()


def test_a_rewind_that_is_called_off_leaves_the_board_on_the_table(plug_in, tmp_path):  # noqa: F811
    def call_off():
        # Every tile has started by the second step.
        if next(steps):
            raise CancelledError

    steps = count()
    scenario = Scenario(game="hexxagon", layout="blob:12", players="open,open")
    with real_boards([plug_in(disguise=None).port], []) as boards:
        session = Session(scenario, tmp_path, **boards.stage_options)
        assert session.begin() is None
        session.run_to(200_000)
        with suppress(CancelledError):
            session.go_before(0, call_off)
        session.run_to(500_000)
        assert all(tile.is_active for tile in session.live.tiles)
        assert not boards.breach(session.stage)
