"""What real pyright makes of a new project. The first run fetches the stubs with pip."""

import json
import os
import subprocess
import sys

import pytest

PROBE = """\
import asyncio, machine, micropython, os, struct, time, tones
from hextile.tile import Tile

def loop(tile: Tile) -> None:
    reveal_type(tile.button.single_clicked())
    reveal_type(machine.ADC(machine.Pin(26)).read_u16())
    time.sleep_ms(tones.A)

@micropython.viper
def first(data: ptr8) -> int:
    return data[0]
"""
ON_NO_BOARD = [
    "import pathlib",
    "import numpy",
    "import hexsim",
    "import uzlib",
    "machine.ADCBlock",
    "machine.DEEPSLEEP",
    "time.monotonic",
    "Tile.set_colour",
]
ON_SOME_BOARDS = ["import rp2", "import network", "import requests", "machine.SDCard"]


def pyright(folder):
    """Return each finding's severity, its line of code and its message."""
    command = [sys.executable, "-m", "pyright", "--outputjson"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    report = json.loads(done.stdout)
    assert report["summary"]["filesAnalyzed"]
    found = []
    for each in report["generalDiagnostics"]:
        lines = (folder / each["file"]).read_text("utf-8").splitlines()
        found.append((each["severity"], lines[each["range"]["start"]["line"]], each["message"]))
    return found


def probe(folder):
    """Return the types that pyright revealed, and the lines that it flagged."""
    (folder / "lib").mkdir()
    (folder / "lib/tones.py").write_text("A = 440\n", encoding="utf-8")
    text = "\n".join([PROBE, *ON_NO_BOARD, *ON_SOME_BOARDS])
    (folder / "probe.py").write_text(text, encoding="utf-8")
    found = pyright(folder)
    types = [message.split('"')[-2] for kind, _, message in found if kind == "information"]
    return types, {line for kind, line, _ in found if kind == "error"}


@pytest.mark.parametrize(
    ("board", "lacks"),
    [
        (None, {"import network", "import requests", "machine.SDCard"}),
        ("rpi_pico2_w", {"machine.SDCard"}),
        # A Teensy has `ptr8`. Its newest stubs are of MicroPython 1.26, and flag it wrongly.
        ("teensy40", {"import rp2", "import requests", "def first(data: ptr8) -> int:"}),
    ],
)
def test_pyright_knows_what_the_board_has_and_lacks(run_hextile, tmp_path, board, lacks):
    assert run_hextile("new", tmp_path).stderr == ""
    if board:
        assert run_hextile("editor", tmp_path, "--board", board).returncode == 0
    assert probe(tmp_path) == (["bool", "int"], {*ON_NO_BOARD, *lacks})


@pytest.mark.parametrize("kind", ["sketch", "mind", "game"])
def test_pyright_finds_no_fault_in_a_new_project(run_hextile, tmp_path, kind):
    assert run_hextile("new", tmp_path / "lamp", "--kind", kind).stderr == ""
    assert pyright(tmp_path / "lamp") == []


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache with XDG_CACHE_HOME")
def test_offline_the_project_is_made_and_knows_the_tile(run_hextile, tmp_path):
    folder = tmp_path / "lamp"
    offline = {
        "XDG_CACHE_HOME": str(tmp_path),
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(tmp_path),
    }
    done = run_hextile("new", folder, env=os.environ | offline)
    assert done.returncode == 0
    assert "takes a network" in done.stderr
    assert "run `hextile editor`" in done.stdout
    assert run_hextile("editor", folder, env=os.environ | offline).returncode == 2
    types, flagged = probe(folder)
    assert (types[0], "Tile.set_colour" in flagged) == ("bool", True)


@pytest.mark.parametrize("mine", ['{"strict": ["."]}', "// Mine\n{}", "[]"])
def test_settings_of_the_users_own_are_kept(run_hextile, tmp_path, mine):
    (tmp_path / "pyrightconfig.json").write_text(mine, encoding="utf-8")
    assert '"typeshedPath"' in run_hextile("editor", tmp_path).stdout
    assert (tmp_path / "pyrightconfig.json").read_text("utf-8") == mine
