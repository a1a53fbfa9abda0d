import json
from pathlib import Path

import pytest

from hextools.commands.sweep import _lines
from hextools.scenario import Scenario, load_scenario, run_scenario
from hextools.stage.actions import Cut, Lift, Mend, PowerOff, PutBack, Reboot, SetFaults
from hextools.sweep import FAULT_KINDS, Subject, run_sweep
from hextools.sweep.shrink import shrink

HEXXAGON = Subject(Scenario(game="hexxagon"), is_game=True)
SLICE = range(33, 75)

# A click is passed on once, so a reboot of the neighbour at any later time loses it.
FORGETFUL = """
inbox = bytearray(16)
told = False

def loop(tile):
    global told
    if tile.button.single_clicked():
        for face in tile.faces:
            face.send(b"!")
    for face in tile.faces:
        told = told or face.receive(inbox) > 0
"""
SCENARIO = """format = 1
firmware = "forgetful.py"
layout = "line:2"

[sweep]
loss = 0.05
rough_until = {rough_until}

[[actions]]
at = 0.5
do = "click"
tile = [0, 0]

[[expect]]
name = "the news arrives"
at = 5
tile = [1, 0]
peek = {{told = true}}
"""


def write_scenario(folder, rough_until):
    (folder / "forgetful.py").write_text(FORGETFUL, encoding="utf-8")
    (folder / "news.toml").write_text(SCENARIO.format(rough_until=rough_until), encoding="utf-8")


def test_a_slice_of_seeds_passes_with_every_kind_of_fault(tmp_path):
    report = run_sweep(HEXXAGON, SLICE, tmp_path / "x", shrink=0, workers=1).to_json()
    assert (report["runs"], report["failed"]) == (len(SLICE), [])
    assert [kind for kind in FAULT_KINDS if not report["faults"][kind]] == []
    assert report["moves"] > 5 * len(SLICE)
    assert report["deep_runs"] >= 0.6 * len(SLICE)
    assert report["finished_runs"] > 0
    assert set(report["lost_games"]) <= {"game over", "game abandoned"}
    assert set(report["repairs"]) <= {"game over", "game abandoned"}
    assert list(tmp_path.iterdir()) == []


def test_the_report_counts_the_games_that_it_restarted(tmp_path):
    report = run_sweep(HEXXAGON, range(0), tmp_path, shrink=0, workers=1).to_json()
    assert "Games restarted: game over 2" in _lines(report | {"repairs": {"game over": 2}}, [])


@pytest.mark.parametrize(
    ("harm", "cure"),
    [
        (Lift(tile=(1, 0)), PutBack(tile=(1, 0))),
        (PowerOff(tile=(1, 0)), Reboot(tile=(1, 0))),
        (Cut(tiles=((0, 0), (1, 0))), Mend(tiles=((0, 0), (1, 0)))),
        (SetFaults(loss=1.0), SetFaults()),
    ],
)
def test_shrinking_makes_no_new_failure_by_leaving_harm_in_place(tmp_path, harm, cure):
    write_scenario(tmp_path, 4)
    base = load_scenario(tmp_path / "news.toml")
    cure, needless = cure.changed(at=3), Reboot(at=0.1, tile=(0, 0))
    failing = base.changed(actions=(*base.actions, harm.changed(at=0.2), cure, needless))
    shrunk = shrink(failing, base, "expect the news arrives", tmp_path)
    assert cure in shrunk.actions
    assert needless not in shrunk.actions


def test_results_are_the_same_here_on_cores_and_on_a_cluster(tmp_path):
    from distributed import LocalCluster

    def sweep(**where):
        return run_sweep(HEXXAGON, range(1, 4), tmp_path / "x", **where).to_json()

    here = sweep(workers=1)
    assert sweep(workers=2) == here
    options = {"processes": False, "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", n_workers=1, **options) as cluster:
        assert sweep(scheduler=cluster.scheduler_address) == here


def test_ctrl_c_keeps_what_has_finished(monkeypatch, tmp_path):
    write_scenario(tmp_path, 3)
    run = Subject.run

    def run_until_interrupted(self, seed):
        if seed == 12:
            raise KeyboardInterrupt
        return run(self, seed)

    monkeypatch.setattr(Subject, "run", run_until_interrupted)
    subject = Subject(load_scenario(tmp_path / "news.toml"), tmp_path)
    report = run_sweep(subject, range(100), tmp_path / "out" / "news", workers=1).to_json()
    assert (report["runs"], report["interrupted"]) == (12, True)
    assert report["failed"]
    assert all(Path(failure["scenario"]).exists() for failure in report["failed"])


def test_a_users_scenario_is_swept_and_shrunk_around_their_own_actions(
    run_hextile, read_shared, tmp_path
):
    write_scenario(tmp_path, 3)
    options = ("--seeds", 12, "--workers", 1, "--json")
    result = run_hextile("sweep", "news.toml", *options, cwd=tmp_path)
    report = json.loads(result.stdout)
    assert (result.returncode, report["runs"]) == (1, 12)
    assert 0 < len(report["failed"]) < 12

    failure = report["failed"][0]
    path = tmp_path / failure["scenario"]
    shrunk = load_scenario(path)
    assert (failure["invariant"], shrunk.seed) == ("expect the news arrives", failure["seed"])
    click, mishap = shrunk.actions
    assert (click.do, mishap.do != "click") == ("click", True)
    assert run_scenario(shrunk, path.parent).problems == [
        (failure["invariant"], failure["message"])
    ]
    assert tmp_path / failure["html"] == path.with_suffix(".html")
    (card,) = read_shared(path.with_suffix(".html"))["crashes"]
    assert card["summary"] == failure["message"]


def test_without_rough_play_only_the_wires_are_disturbed(run_hextile, tmp_path):
    write_scenario(tmp_path, 0)
    result = run_hextile("sweep", "news.toml", "--seeds", 8, "--workers", 1, cwd=tmp_path)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "8 seeds ran, 0 failed.")
    assert "loss" in result.stdout
    assert "reboot" not in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hexxagon", "--out", __file__ + "/failures"], "is no folder that can be written to"),
        (["chess"], "no such sketch or app"),
        (["hexxagon", "--layout", "line:3"], "needs at least 12"),
    ],
)
def test_bad_input_is_refused_before_any_seed(run_hextile, tmp_path, arguments, message):
    result = run_hextile("sweep", *arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
