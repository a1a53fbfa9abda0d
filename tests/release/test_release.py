"""What the release wrote or shipped still runs. README.md says where each file came from."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from hextools.budget import read_limits
from hextools.layout import load_layout
from hextools.scenario import load_scenario, parse_scenario, run_scenario

FILES = Path(__file__).with_name("files")
EXAMPLES = sorted([*FILES.glob("scenarios/*.toml"), *FILES.glob("sketches/*.toml")])


def run(path):
    return run_scenario(load_scenario(path), path.parent)


def test_every_example_is_there():
    assert len(EXAMPLES) == 19


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_holds(path):
    outcome = run(path)
    assert outcome.checks
    assert (outcome.problems, outcome.repairs) == ([], [])


def test_the_starter_project_passes_its_own_tests(tmp_path):
    folder = shutil.copytree(FILES / "starter", tmp_path / "starter")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert (done.returncode, "5 passed" in done.stdout) == (0, True), done.stdout


def test_a_sketchs_web_export_replays(tmp_path):
    text = (FILES / "web/sketch.toml").read_text(encoding="utf-8")
    scenario = parse_scenario(text.replace("/home/me", FILES.as_posix()), "export")
    outcome = run_scenario(scenario, tmp_path)
    assert outcome.problems == []
    assert [line.tile for line in outcome.table.log] == [(0, -1), (0, 0)]
    assert {(2, -1), (-2, 1)} <= outcome.table.tiles.keys()


def test_a_games_web_export_replays():
    path = FILES / "web/hexxagon.toml"
    text = path.read_text(encoding="utf-8") + "[[expect]]\nmin_ply = 2\n"
    assert run_scenario(parse_scenario(text, "export")).problems == []


def test_a_saved_layout_is_the_board_that_was_saved():
    saved = load_layout(str(FILES / "web/layout.txt"))
    cells = tomllib.loads((FILES / "web/hexxagon.toml").read_text(encoding="utf-8"))["cells"]
    assert saved.to_json()["cells"] == [[q, r + 2, owner] for q, r, owner in cells]


@pytest.mark.parametrize(
    ("name", "error"),
    [("brittle-0", "line 11: ValueError: a neighbour has gone"), ("hexxagon-2", "MemoryError")],
)
def test_a_sweeps_failure_fails_for_the_same_reason(name, error):
    invariant, message = run(FILES / f"sweep/{name}.toml").problems[0]
    assert (invariant, error in message) == ("no-exception", True), message


def test_budget_limits_are_read():
    limits = read_limits(FILES / "limits/hexxagon.toml")
    assert limits.of("hexxagon")["worst_tick_us"] == 15_000
    assert limits.of("hexxagon-ai")["heap_bytes"] == 48 * 1024


@pytest.fixture
def with_snort(tmp_path, run_hextile):
    """Run a command with Snort laid out as pip would install it. Return its JSON."""
    shutil.copytree(FILES / "snort/snort", tmp_path / "snort")
    project = tomllib.loads((FILES / "snort/pyproject.toml").read_text(encoding="utf-8"))["project"]
    entry = project["entry-points"]["hextile.games"]["snort"]
    info = tmp_path / "snort-0.1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: snort\nVersion: 0.1.0\n", encoding="utf-8")
    (info / "entry_points.txt").write_text(f"[hextile.games]\nsnort = {entry}\n", encoding="utf-8")
    search = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))

    def with_snort(command):
        done = run_hextile(*command.split(), "--json", env=os.environ | {"PYTHONPATH": search})
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return with_snort


def test_snort_is_played_on_micropython(with_snort):
    report = with_snort("play snort --players hand:random,greedy --layout hex:1 --heap 48K")
    assert report["finished"]
    assert report["tiles_agree"]
    assert report["winner"] == report["moves"][-1]["player"]


def test_snort_plays_in_the_arena(with_snort):
    report = with_snort("arena snort --players greedy,random --games 4 --workers 1")
    assert (report["games"], report["forfeits"]) == (4, [])
