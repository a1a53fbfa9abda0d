"""An earlier `--json` report, and what has changed since.

Only the figures that can have a limit are judged, and one that was 0 may not grow at all. Modules
and variables say where the growth is. A scenario or a layout file is known only by its name.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from hexsim import InputError
from hextools.budget.limits import FIGURES

DEFAULT_TOLERANCE = "2%"

Conditions = Mapping[str, str | int | float | None]
"""What decides a workload, such as its layout and seed. Only like runs can be compared."""

_MAX_FILE_BYTES = 32 << 20
_Count = Annotated[int, Field(strict=True, ge=0, lt=1 << 53)]
_WORDS = {figure: (title, unit) for figure, title, unit in FIGURES.values()}


class _Module(BaseModel):
    code_bytes: _Count
    data_bytes: _Count


class _App(BaseModel):
    min_heap_bytes: _Count
    code_bytes: _Count
    data_bytes: _Count
    boot_peak_bytes: _Count
    allocated_after_boot_bytes: _Count
    leaked_bytes: _Count
    stack_depth: _Count
    worst_tick_us: _Count
    modules: dict[str, _Module]
    variables: dict[str, _Count] | None = None

    @property
    def module_bytes(self) -> dict[str, int]:
        return {name: each.code_bytes + each.data_bytes for name, each in self.modules.items()}


class _Board(BaseModel):
    name: str


class _Report(BaseModel):
    """What a comparison reads. Version 0.1.0 wrote no `workload` and no `variables`."""

    apps: dict[str, _App]
    error: str | None
    board: _Board | None = None
    workload: dict[str, str | int | float | None] | None = None


@dataclass(frozen=True)
class Change:
    before: int
    now: int

    @property
    def growth(self) -> int:
        return self.now - self.before

    def __str__(self) -> str:
        if not self.growth:
            return "0"
        return f"{self.growth:+,}" + (f" ({self.growth / self.before:+.1%})" if self.before else "")


@dataclass(frozen=True)
class AppChanges:
    """Every figure, and the modules and variables whose bytes changed, most growth first."""

    figures: Mapping[str, Change]
    modules: Mapping[str, Change]
    variables: Mapping[str, Change]


@dataclass(frozen=True)
class Comparison:
    """`notes` say what could not be compared."""

    apps: Mapping[str, AppChanges]
    tolerance_percent: Fraction
    notes: Sequence[str]

    @property
    def tolerance(self) -> str:
        return f"{float(self.tolerance_percent):g}%"

    @property
    def problems(self) -> list[str]:
        found = (self.problem(app, figure) for app in self.apps for figure in _WORDS)
        return list(filter(None, found))

    def problem(self, app: str, figure: str) -> str | None:
        """Say so if a figure grew by more than the tolerance. From 0, any growth is more."""
        change = self.apps[app].figures[figure]
        if change.growth * 100 <= change.before * self.tolerance_percent:
            return None
        title, unit = _WORDS[figure]
        return (
            f"{app}: {title} grew from {change.before:,} to {change.now:,} {unit}, "
            f"by more than the tolerance of {self.tolerance}"
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "tolerance_percent": float(self.tolerance_percent),
            "apps": {app: asdict(changes) for app, changes in self.apps.items()},
            "grown": [
                {"app": app, "figure": figure}
                for app in self.apps
                for figure in _WORDS
                if self.problem(app, figure)
            ],
            "notes": list(self.notes),
        }


class Baseline:
    """A file that `hextile budget --json` wrote.

    Args:
        tolerance: By how many percent a figure may grow, such as `5` or `"5%"`.
    """

    def __init__(self, path: Path, tolerance: str | float = DEFAULT_TOLERANCE) -> None:
        self._path = path
        self._tolerance_percent = _parse_percent(tolerance)
        self._report = _read(path)

    def require_same(self, workload: Conditions, board: str | None) -> None:
        """Refuse a run whose figures would differ though the firmware were the same."""
        earlier = self._report
        its_board = earlier.board.name if earlier.board else None
        before = {**(earlier.workload or workload), "board": its_board}
        now = {**workload, "board": board}
        if keys := [key for key in before | now if before.get(key) != now.get(key)]:
            raise InputError(
                f"{self._path}: the baseline was measured with {_spell(before, keys)}, and this "
                f"run has {_spell(now, keys)}; give the same options, or write a new baseline"
            )

    def compare(self, report: Mapping[str, Any]) -> Comparison:
        """Compare with this run's report, as JSON."""
        if report["error"]:
            note = "Nothing was compared with the baseline, as this run was cut short."
            return Comparison({}, self._tolerance_percent, [note])
        earlier, apps = self._report.apps, report["apps"]
        if earlier.keys() != apps.keys():
            raise InputError(
                f"{self._path}: the baseline is of {' and '.join(earlier)}, and this run is of "
                f"{' and '.join(apps)}; name its own baseline, or write a new one"
            )
        changes = {app: _compare(earlier[app], _App(**now)) for app, now in apps.items()}
        notes = []
        if self._report.workload is None:
            notes.append(
                "An earlier hextile wrote the baseline. It names no variables and no workload, so "
                "check that its options were the same. Changes include those of hextile's own "
                "runtime and time estimates."
            )
        return Comparison(changes, self._tolerance_percent, notes)


def _parse_percent(tolerance: str | float) -> Fraction:
    if not (found := re.fullmatch(r"(\d{1,9}(\.\d{1,20})?) ?%?", str(tolerance))):
        raise InputError(f"a tolerance is a percentage such as 2% or 0.5%, not {tolerance!r}")
    return Fraction(found[1])


def _read(path: Path) -> _Report:
    def refusal(cause: str) -> InputError:
        return InputError(f"{path}: {cause}; a baseline is what `hextile budget --json` prints")

    try:
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        raise refusal(str(error.strerror)) from None
    if not data:
        raise refusal("the file is empty")
    if len(data) > _MAX_FILE_BYTES:
        raise refusal(f"the file is over the limit of {_MAX_FILE_BYTES >> 20} MB")
    try:
        # Given bytes, this also reads the UTF-16 that PowerShell's > writes.
        report = _Report.model_validate(json.loads(data))
    except ValidationError as error:
        key = ".".join(map(str, error.errors()[0]["loc"])) or "apps"
        raise refusal(f"this is no budget report, as {key} is missing or wrong") from None
    except (ValueError, RecursionError) as error:
        raise refusal(f"this is not JSON ({error})") from None
    if report.error or not report.apps:
        raise InputError(
            f"{path}: the baseline's run was cut short, so its figures are not whole; "
            "write a new one from firmware that does not fail"
        )
    return report


def _spell(conditions: Conditions, keys: Sequence[str]) -> str:
    return ", ".join(
        f"no {key}" if conditions.get(key) is None else f"{key} {conditions[key]}" for key in keys
    )


def _compare(before: _App, now: _App) -> AppChanges:
    return AppChanges(
        {figure: Change(getattr(before, figure), getattr(now, figure)) for figure in _WORDS},
        _changed(before.module_bytes, now.module_bytes),
        {} if before.variables is None else _changed(before.variables, now.variables or {}),
    )


def _changed(before: Mapping[str, int], now: Mapping[str, int]) -> dict[str, Change]:
    changes = {name: Change(before.get(name, 0), now.get(name, 0)) for name in {*before, *now}}
    order = sorted(changes, key=lambda name: (-changes[name].growth, name))
    return {name: changes[name] for name in order if changes[name].growth}
