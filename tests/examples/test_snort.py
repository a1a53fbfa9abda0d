"""The game in examples/snort, which the manual describes, plugs in from outside."""

import json
import os
import shutil
import tomllib
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "snort"


@pytest.fixture(scope="module")
def hextile(tmp_path_factory, run_hextile):
    """Run commands with the example laid out as pip would install it."""
    site = tmp_path_factory.mktemp("site")
    shutil.copytree(EXAMPLE / "snort", site / "snort")
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    info = site / "snort-0.1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: snort\nVersion: 0.1.0\n", encoding="utf-8")
    entry = project["entry-points"]["hextile.games"]["snort"]
    (info / "entry_points.txt").write_text(f"[hextile.games]\nsnort = {entry}\n", encoding="utf-8")

    def run(command, *arguments):
        done = run_hextile(*command.split(), *arguments, env=os.environ | {"PYTHONPATH": str(site)})
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_it_is_played_by_a_hand_and_an_ai_tile(hextile):
    report = json.loads(hextile("play snort --players hand:random,greedy --loss 0.1 --json"))
    assert report["finished"]
    assert report["tiles_agree"]
    assert report["winner"] == report["moves"][-1]["player"]


def test_it_plays_in_the_arena_on_squares(hextile):
    command = "arena snort --players greedy,random --layout square:5 --games 40 --workers 1 --json"
    report = json.loads(hextile(command))
    assert not report["forfeits"]
    assert report["players"][0]["score"] > 0.75


def test_it_allocates_nothing_on_micropython(hextile):
    apps = json.loads(hextile("budget snort --sample 1 --heap 62K --json"))["apps"]
    allocated = {name: app["allocated_after_boot_bytes"] for name, app in apps.items()}
    assert allocated == {"snort": 0, "snort-ai": 0}


def test_a_board_gets_its_firmware_but_not_its_referee(hextile, tmp_path):
    hextile("build snort --board rpi_pico --out", tmp_path / "board")
    modules = {path.stem for path in (tmp_path / "board").rglob("snort/*")}
    assert modules == {"__init__", "app", "rules"}
