"""Scenarios: a table, timed actions and expectations, kept in a TOML file."""

from hextools.scenario.file import (
    ScenarioError,
    dump_scenario,
    load_scenario,
    parse_scenario,
    save_scenario,
)
from hextools.scenario.model import Scenario
from hextools.scenario.stage import Stage

__all__ = [
    "Scenario",
    "ScenarioError",
    "Stage",
    "dump_scenario",
    "load_scenario",
    "parse_scenario",
    "save_scenario",
]
