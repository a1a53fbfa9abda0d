from pathlib import Path

import pytest

from hextools.scenario import dump_scenario, load_scenario, parse_scenario, run_scenario

HERE = Path(__file__).parent
EXAMPLES = sorted((HERE.parents[2] / "examples" / "scenarios").glob("*.toml"))
FOUND_BY_SWEEPS = sorted((HERE / "regressions").glob("*.toml"))


def test_the_examples_are_found():
    assert len(EXAMPLES) >= 14


@pytest.mark.parametrize("path", EXAMPLES + FOUND_BY_SWEEPS, ids=lambda path: path.stem)
def test_scenario_holds(path):
    outcome = run_scenario(load_scenario(path), path.parent)
    assert outcome.problems == []
    if path in EXAMPLES:
        assert outcome.checks
        assert outcome.repairs == []


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_a_dump_reads_back_as_the_same_scenario(path):
    scenario = load_scenario(path)
    assert dict(parse_scenario(dump_scenario(scenario), "dump")) == dict(scenario)
