"""The fixtures that judge a whole run; see docs/how-to/test-with-pytest.md."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from hexsim import InputError
from hexsim.engines import make_engine
from hextools.budget import Baseline, Limits, Report, measure, read_limits, text
from hextools.budget.baseline import DEFAULT_TOLERANCE
from hextools.budget.limits import FIGURES
from hextools.checks.invariants import Invariant
from hextools.scenario import Playback, Scenario
from hextools.scenario.inputs import inputs_of
from hextools.scenario.report import warning_line
from hextools.scenario.review import warnings_of
from hextools.scenario.target import Target
from hextools.sweep import Subject
from hextools.system.outfile.paths import require_unread
from hextools.system.printing import printable
from hextools.testing.failures import save_failure
from hextools.testing.invariants import grace_of, name_of, with_grace
from hextools.testing.record import FAILURES, Record, never_judged

__tracebackhide__ = True

_JUDGED_S = 1


def check_scenario(
    record: Record,
    path: str | Path,
    *,
    strict: bool = False,
    repl: bool = False,
    invariants: Sequence[Invariant] = (),
) -> None:
    """Run a scenario, and fail unless its expectations and invariants hold.

    Code that `hextile build` would refuse fails the test too.

    Args:
        strict: Whether any warning fails the test.
        repl: Whether to allow `repl` actions, which run code that the file holds.
        invariants: Functions of the table that must hold after every tick.
    """
    target = Target.find(str(record.folder / path), repl=repl)
    scenario = _on_engine(target.scenario, record.engine)
    judged: dict[str, bool] = {}
    watched = with_grace(invariants, judged)
    with target.explaining():
        outcome = Playback(
            scenario, target.folder, draws=True, allows_repl=repl, invariants=watched
        ).run()
        outcome.warnings, outcome.is_strict = warnings_of(scenario, target.folder), strict
    if not outcome.ok:
        crashes = [failure.cause.traceback for failure in outcome.table.failures]
        warnings = map(warning_line, outcome.cautions)
        pytest.fail("\n".join([*map(": ".join, outcome.problems), *warnings, *crashes]))
    if complaints := never_judged(judged):
        pytest.fail("\n".join(complaints))


def check_sweep(
    record: Record,
    path: str | Path,
    seeds: int = 20,
    first_seed: int = 0,
    *,
    invariants: Sequence[Invariant] = (),
    strict: bool = False,
    out: str | Path = FAILURES,
    layout: str | Path | None = None,
    link: str | None = None,
    heap: int | str | None = None,
    board: str | Path | None = None,
) -> None:
    """Sweep a scenario or a sketch as `hextile sweep` does, but in the test's own process.

    It stops at the first seed that fails, shrinks that run and saves it in the folder `out`. The
    failure names the file, and the command or call that replays it. A sweep adds no clicks, so put
    those in the scenario. `layout`, `link`, `heap` and `board` override the scenario's keys.
    `invariants` and `strict` are as for `check_scenario`.
    """
    if seeds < 1:
        raise InputError(f"seeds must be at least 1, not {seeds}")

    def located(name: str | Path | None) -> str | None:
        if name is None:
            return None
        return str(record.folder / name if (record.folder / name).is_file() else name)

    target = Target.find(
        str(record.folder / path),
        layout=located(layout),
        link=link,
        heap=heap,
        board=located(board),
    )
    subject = Subject.of(target)
    base = _on_engine(subject.base, record.engine)
    judged: dict[str, bool] = {}
    watched = with_grace(invariants, judged)
    if base.sweep.rough_until and not target.file:
        settled_s = base.sweep.rough_until + max(map(grace_of, invariants), default=0)
        base = base.changed(seconds=max(base.end_s, settled_s + _JUDGED_S))
    subject = replace(subject, base=base, invariants=watched)
    with target.explaining():
        warnings = warnings_of(base, target.folder)
        if refused := [warning_line(each) for each in warnings if strict or each.is_fatal]:
            pytest.fail("\n".join(refused))
        for seed in range(first_seed, first_seed + seeds):
            judged.update(dict.fromkeys(judged, False))
            if (run := subject.run(seed)).invariant:
                run = subject.shrunk(run)
                assert run.scenario
                file = record.failure_path(f"-{seed}", out)
                require_unread([file], inputs_of(target))
                breach = f"{run.invariant}: {run.message}"
                scenario = run.scenario.changed(description=printable(f"Breaks {breach}"))
                broken = [each for each in invariants if name_of(each) == run.invariant]
                advice = save_failure(scenario, subject.folder, file, record.folder, broken)
                pytest.fail(f"seed {seed} breaks {breach}\n{advice}")
            if complaints := never_judged(judged):
                pytest.fail("\n".join(f"in seed {seed}, {each}" for each in complaints))


def check_budget(
    record: Record,
    target: str | Path,
    limits: str | Path | None = None,
    *,
    baseline: str | Path | None = None,
    tolerance: str | float | None = None,
    **options: Any,
) -> Report:
    """Measure as `hextile budget` does, fail if a figure is over, and return the `Report`.

    Args:
        target: A game, a sketch or a scenario.
        limits: The path of a limits file.
        baseline: The path of an earlier `--json` report, beyond which no figure may grow.
        tolerance: How much a figure may grow beyond the baseline. The default is 2%.
        options: Single limits such as `heap_bytes="24K"`, and arguments of `measure` such as
            `layout`.
    """
    folder = record.folder
    given = {name: options.pop(name) for name in FIGURES if name in options}
    kept = read_limits(folder / limits) if limits else Limits()
    if baseline is not None:
        percent = DEFAULT_TOLERANCE if tolerance is None else tolerance
        options["baseline"] = Baseline(folder / baseline, percent)
    elif tolerance is not None:
        raise InputError("a tolerance is for a comparison; give a baseline too")
    report = measure(target, kept.overridden(**given), folder=folder, **options)
    if not report.ok:
        crash = [report.failure.cause.traceback] if report.failure else []
        pytest.fail("\n".join([*report.problems, "", *crash, *text.lines_of(report)]))
    return report


def _on_engine(scenario: Scenario, asked: str | None) -> Scenario:
    heaps = (scenario.heap, *(tile.heap for tile in scenario.tiles))
    name = scenario.engine or ("micropython" if scenario.cpu or any(heaps) else asked)
    # If MicroPython cannot be had, that is no fault of a line in the file.
    if name:
        make_engine(name)
    return scenario.changed(engine=name)
