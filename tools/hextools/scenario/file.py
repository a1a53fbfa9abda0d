"""Reads and writes scenario files. A mistake is reported by line and key, with a suggestion."""

import os
import re
from functools import partial
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from hextools.checks.expectations import Expectation
from hextools.inputs.fields import FaultRates, Section
from hextools.inputs.textfile import parse_toml, read_text, suggest
from hextools.inputs.toml_errors import ScenarioError
from hextools.scenario.model import FORMAT, Scenario, SweepSetup
from hextools.stage.actions import ACTIONS
from hextools.stage.setup import TileSetup
from hextools.system.outfile import write_file

_SECTIONS: dict[object, type[Section]] = {
    "faults": FaultRates,
    "sweep": SweepSetup,
    "tiles": TileSetup,
    "expect": Expectation,
}
_NUMBERS = re.compile(r"\[\n((?: *-?\d+,\n)+) *\]")
_MOVE = re.compile(r"\[\n((?: {8}\[-?\d+, -?\d+\],\n)+) {4}\]")


def load_scenario(path: Path) -> Scenario:
    """Read the scenario at a `Path`. A mistake in it raises an `InputError` that names the line."""
    return parse_scenario(read_text(path), str(path))


def parse_scenario(text: str, name: str) -> Scenario:
    data = parse_toml(text, name, FORMAT)
    try:
        return validated(data)
    except ScenarioError as error:
        raise error.in_text(text, name) from None


def validated(data: dict[str, Any]) -> Scenario:
    """Make a scenario, or raise `ScenarioError` for the first mistake."""
    try:
        return Scenario.model_validate(data)
    except ValidationError as invalid:
        # A misspelt key also leaves the right one missing, and is the more useful to hear of.
        first = min(
            invalid.errors(),
            key=lambda each: (each["loc"] != ("format",), each["type"] != "extra_forbidden"),
        )
        raise _explain(first) from None


def dump_scenario(scenario: Scenario) -> str:
    data = scenario.model_dump(mode="json", exclude_defaults=True)
    for action, entry in zip(scenario.actions, data.get("actions", ()), strict=True):
        rest = {key: entry.pop(key) for key in list(entry)}
        entry.update({"at": action.at, "do": action.do} | rest)
    head = {"format": FORMAT} | ({"description": ""} if scenario.description else {})
    text = tomli_w.dumps(head | data, multiline_strings=True)
    # tomli-w gives each number of a cell, and each cell of a move, a line of its own.
    for spread in _NUMBERS, _MOVE:
        text = spread.sub(lambda found: f"[{' '.join(found[1].split()).rstrip(',')}]", text)
    return text


def save_scenario(scenario: Scenario, path: Path, folder: Path = Path()) -> None:
    """Write a scenario whose paths start at `folder`, so that they still lead to their files."""
    scenario = scenario.with_paths(folder, partial(_path_from, path.parent))
    write_file(path, dump_scenario(scenario))


def _path_from(start: Path, target: Path) -> str:
    start, target = start.resolve(), target.resolve()
    on_one_drive = start.drive == target.drive
    return Path(os.path.relpath(target, start) if on_one_drive else target).as_posix()


def _explain(error: ErrorDetails) -> ScenarioError:
    key = list(error["loc"])
    section = _SECTIONS.get(key[0], Scenario) if len(key) > 1 else Scenario
    if key[:1] == ["actions"] and len(key) > 2:
        section = ACTIONS[str(key.pop(2))]
    match error["type"]:
        case "extra_forbidden":
            cause = f"no such key; {suggest(str(key[-1]), section.model_fields)}"
            if section is not Scenario and key[-1] in Scenario.model_fields:
                cause = (
                    "no such key here; if it is for the whole scenario, put it above every [table]"
                )
        case "union_tag_invalid":
            key.append("do")
            name = error["ctx"]["tag"]
            cause = f"no action is called {name!r}; {suggest(name, ACTIONS)}"
        case "union_tag_not_found":
            cause = 'say what to do, as in do = "click"'
        case "missing":
            cause = "this is missing"
        case "tuple_type" if len(key) == 1 and isinstance(error["input"], dict):
            cause = f"write [[{key[0]}]], with two brackets"
        case "tuple_type":
            cause = "should be a list"
        case "model_type" | "model_attributes_type":
            cause = "should be a table of keys"
        case "value_error":
            cause = str(error["ctx"]["error"])
        case _:
            cause = f"{error['msg'].removeprefix('Input ')}, not {error['input']!r:.60}"
    return ScenarioError(key, cause)
