from pathlib import Path

import pytest

from hextools.scenario import Playback, dump_scenario, load_scenario, parse_scenario, run_scenario

HERE = Path(__file__).parent
EXAMPLES = sorted((HERE.parents[2] / "examples" / "scenarios").glob("*.toml"))
FOUND_BY_SWEEPS = sorted((HERE / "regressions").glob("*.toml"))
KNOWN_FAULTS = HERE / "known_faults"


def test_the_examples_are_found():
    assert len(EXAMPLES) >= 14


@pytest.mark.parametrize("path", EXAMPLES + FOUND_BY_SWEEPS, ids=lambda path: path.stem)
def test_scenario_holds(path):
    outcome = run_scenario(load_scenario(path), path.parent)
    assert outcome.problems == []
    if path in EXAMPLES:
        assert outcome.checks
        assert outcome.repairs == []


@pytest.mark.xfail(raises=AssertionError, strict=True, reason="the protocol lists it as a limit")
@pytest.mark.parametrize("path", sorted(KNOWN_FAULTS.glob("*.toml")), ids=lambda path: path.stem)
def test_known_fault_is_gone(path):
    assert run_scenario(load_scenario(path), path.parent).problems == []


def test_a_stale_survey_whose_reports_go_in_a_circle_dies_out():
    scenario = load_scenario(KNOWN_FAULTS / "seed_1378_shuffled_again_during_a_stale_survey.toml")
    before_last_shuffle = [action for action in scenario.actions if action.at < 17]
    playback = Playback(scenario.changed(actions=before_last_shuffle, seconds=26))
    playback.run_to(26)
    surveys = [tile.machine.find("app.member._survey") for tile in playback.stage.board_tiles()]
    assert not any(survey.is_under_way() for survey in surveys)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_a_dump_reads_back_as_the_same_scenario(path):
    scenario = load_scenario(path)
    assert dict(parse_scenario(dump_scenario(scenario), "dump")) == dict(scenario)
