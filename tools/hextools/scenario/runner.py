"""Runs a scenario to its end and says what held."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from hexsim import InputError, Table, TileCrashedError
from hextools.match import StalledError
from hextools.scenario.expectations import Expectation
from hextools.scenario.file import ScenarioError
from hextools.scenario.ledger import Breach, BrokenError
from hextools.scenario.model import Scenario
from hextools.scenario.recovery import Recovery
from hextools.scenario.stage import Stage

_POLL_S = 0.02


@dataclass
class Check:
    """An expectation's result. Its `problem` is None once it has held."""

    expectation: Expectation
    problem: str | None = "the run ended before it was due"

    @property
    def name(self) -> str:
        return self.expectation.title


@dataclass
class Outcome:
    """What came of a scenario. Firmware failures and the log are on `table`.

    Attributes:
        checks: One for each expectation.
        breach: The first invariant of a game that did not hold.
        repairs: Why hands had to help during recovery.
    """

    table: Table
    checks: list[Check]
    breach: Breach | None = None
    repairs: list[str] = field(default_factory=list)

    @property
    def problems(self) -> list[tuple[str, str]]:
        """A name and a message for each thing that went wrong, the likeliest cause first."""
        found = [("no-exception", str(failure)) for failure in self.table.failures]
        if self.breach:
            found.append((self.breach.invariant, str(self.breach)))
        return found + [(f"expect {c.name}", c.problem) for c in self.checks if c.problem]

    @property
    def ok(self) -> bool:
        return not self.problems


def run_scenario(scenario: Scenario, folder: Path = Path()) -> Outcome:
    """Run a scenario whose paths start at `folder`. A mistake in it raises `ScenarioError`."""
    return run_stage(Stage(scenario, folder))


def run_stage(stage: Stage) -> Outcome:
    """The same, for a stage that has not begun, to which watchers may have been attached."""
    table, ledger = stage.table, stage.ledger
    outcome = Outcome(table, [Check(expectation) for expectation in stage.scenario.expect])
    try:
        with suppress(TileCrashedError):
            _follow(stage, outcome.checks)
            if stage.scenario.recover and not (ledger and ledger.breach):
                recovery = Recovery(stage)
                outcome.repairs = recovery.repairs
                recovery.run()
    except BrokenError as broken:
        outcome.breach = Breach(broken.invariant, broken.message, table.now_us // 1000, broken.tile)
    except StalledError as stalled:
        outcome.breach = Breach("start", str(stalled), table.now_us // 1000)
    if ledger:
        for tile in table.tiles.values():
            ledger.check(tile)
        outcome.breach = ledger.breach or outcome.breach
    return outcome


def _follow(stage: Stage, checks: list[Check]) -> None:
    end_s = stage.scenario.end_s
    windows = {index: _window(check.expectation, end_s) for index, check in enumerate(checks)}
    next_s = 0.0
    while windows:
        now_s = min(max(first_s, min(next_s, last_s)) for first_s, last_s in windows.values())
        stage.run_to(now_s)
        for index, (first_s, last_s) in list(windows.items()):
            if first_s <= now_s:
                complaint = _complaint(stage, checks[index].expectation, index, now_s >= last_s)
                checks[index].problem = complaint and f"at {now_s:g} s, {complaint}"
                if not complaint or now_s >= last_s:
                    del windows[index]
        next_s = round(now_s + _POLL_S, 6)
    stage.run_to(end_s)


def _window(expectation: Expectation, end_s: float) -> tuple[float, float]:
    if expectation.by is not None:
        return expectation.at or 0, expectation.by
    due_s = end_s if expectation.at is None else expectation.at
    return due_s, due_s


def _complaint(stage: Stage, expectation: Expectation, index: int, is_last: bool) -> str | None:
    try:
        return expectation.complaint(stage)
    except InputError as error:
        # The tile may yet be added.
        if is_last:
            raise ScenarioError(("expect", index), str(error)) from None
        return str(error)
