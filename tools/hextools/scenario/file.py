"""Reads and writes scenario files. A mistake is reported by line and key, with a suggestion."""

import os
import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

import tomli_w
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from hexsim import InputError
from hextools.scenario.actions import AnyAction
from hextools.scenario.expectations import Expectation
from hextools.scenario.fields import FaultRates, Section
from hextools.scenario.model import FORMAT, Scenario, SweepSetup, TileSetup
from hextools.textfile import parse_toml, read_text

Key = Sequence[str | int]
SectionT = TypeVar("SectionT", bound=Section)

_ACTIONS: dict[str, type[Section]] = {
    action.model_fields["do"].default: action for action in get_args(AnyAction)
}
_SECTIONS: dict[object, type[Section]] = {
    "faults": FaultRates,
    "sweep": SweepSetup,
    "tiles": TileSetup,
    "expect": Expectation,
}
_STATEMENT = re.compile(r"^[ \t]*(\[\[?[ \t]*[A-Za-z]|[\w.\"'-]+[ \t]*=)", re.MULTILINE)
_NUMBERS = re.compile(r"\[\n((?: *-?\d+,\n)+) *\]")


class ScenarioError(InputError):
    """A mistake at a key, which shows only once the scenario runs."""

    def __init__(self, key: Key, cause: str) -> None:
        super().__init__(key, cause)
        self.key, self.cause = key, cause

    def __str__(self) -> str:
        return f"{_spell(self.key)}: {self.cause}" if self.key else self.cause

    def in_file(self, path: Path) -> InputError:
        return _located(self, read_text(path), str(path))


def load_scenario(path: Path) -> Scenario:
    return parse_scenario(read_text(path), str(path))


def parse_scenario(text: str, name: str) -> Scenario:
    data = parse_toml(text, name, FORMAT)
    try:
        return validated(data)
    except ScenarioError as error:
        raise _located(error, text, name) from None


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
    text = tomli_w.dumps({"format": FORMAT} | data, multiline_strings=True)
    # tomli-w gives each number of a cell a line of its own.
    return _NUMBERS.sub(lambda found: f"[{' '.join(found[1].split()).rstrip(',')}]", text)


def save_scenario(scenario: Scenario, path: Path, folder: Path = Path()) -> None:
    """Write a scenario whose paths start at `folder`, so that they still lead to their files."""

    def moved(section: SectionT) -> SectionT:
        for key in ("firmware", "layout"):
            name = getattr(section, key, None)
            if name and (folder / name).exists():
                section = section.changed(**{key: _path_from(path.parent, folder / name)})
        return section

    scenario = moved(scenario).changed(
        tiles=tuple(map(moved, scenario.tiles)), actions=tuple(map(moved, scenario.actions))
    )
    path.write_text(dump_scenario(scenario), encoding="utf-8")


def _path_from(start: Path, target: Path) -> str:
    start, target = start.resolve(), target.resolve()
    on_one_drive = start.drive == target.drive
    return Path(os.path.relpath(target, start) if on_one_drive else target).as_posix()


def _explain(error: ErrorDetails) -> ScenarioError:
    key = list(error["loc"])
    section = _SECTIONS.get(key[0], Scenario) if len(key) > 1 else Scenario
    if key[:1] == ["actions"] and len(key) > 2:
        section = _ACTIONS[str(key.pop(2))]
    match error["type"]:
        case "extra_forbidden":
            cause = f"no such key; {_suggest(str(key[-1]), section.model_fields)}"
            if section is not Scenario and key[-1] in Scenario.model_fields:
                cause = (
                    "no such key here; if it is for the whole scenario, put it above every [table]"
                )
        case "union_tag_invalid":
            key.append("do")
            name = error["ctx"]["tag"]
            cause = f"no action is called {name!r}; {_suggest(name, _ACTIONS)}"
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


def _suggest(word: str, choices: Iterable[str]) -> str:
    close = get_close_matches(word.lower(), list(choices), 1)
    return f"did you mean {close[0]}?" if close else f"there are {', '.join(choices)}"


def _spell(key: Key) -> str:
    return "".join(f" #{part + 1}" if isinstance(part, int) else f", {part}" for part in key)[2:]


def _located(error: ScenarioError, text: str, name: str) -> InputError:
    """tomllib keeps no positions, so find the shortest start of the text that holds the key."""
    starts = [found.start() for found in _STATEMENT.finditer(text)]
    ends = [*starts[1:], len(text)]

    def depth(end: int) -> int:
        try:
            node: Any = tomllib.loads(text[:end])
        except tomllib.TOMLDecodeError:
            return 0
        for reached, part in enumerate(error.key):
            try:
                node = node[part]
            except (LookupError, TypeError):
                return reached
        return len(error.key)

    deepest = depth(len(text))
    if not deepest or not starts:
        return InputError(f"{name}: {error}")
    line = text.count("\n", 0, starts[bisect_left(ends, deepest, key=depth)]) + 1
    return InputError(f"{name}, line {line}: {error}")
