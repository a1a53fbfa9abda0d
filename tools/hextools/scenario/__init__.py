"""Scenarios: a table, timed actions and expectations, kept in a TOML file."""

from hextools.scenario.file import (
    ScenarioError,
    dump_scenario,
    load_scenario,
    parse_scenario,
    save_scenario,
)
from hextools.scenario.model import Scenario
from hextools.scenario.runner import Outcome, run_scenario, run_stage
from hextools.scenario.stage import Stage

__all__ = [
    "Outcome",
    "Scenario",
    "ScenarioError",
    "Stage",
    "dump_scenario",
    "load_scenario",
    "parse_scenario",
    "run_scenario",
    "run_stage",
    "save_scenario",
]
