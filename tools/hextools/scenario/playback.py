"""Plays a scenario back on a stage, and says what held."""

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hexsim import InputError, Table, TileCrashedError
from hexsim.engines.base import Engine
from hextools.checks.expectations import Expectation
from hextools.checks.invariants import Invariant, InvariantWatch
from hextools.checks.ledger import Breach, BrokenError
from hextools.checks.log_search import LogSearch
from hextools.checks.waiting import Waiting
from hextools.findings import Finding
from hextools.inputs.toml_errors import ScenarioError, blaming
from hextools.scenario.judge import AlwaysWatch, Judge
from hextools.scenario.model import Scenario
from hextools.scenario.schedule import Schedule
from hextools.scenario.spreads import unexpected_failures
from hextools.stage.game import GameStage, StalledError, make_stage
from hextools.stage.recovery import Recovery
from hextools.stage.refresh import keep_drawing


@dataclass
class Check:
    """An expectation's result. Its `problem` is None once it has held.

    `is_violated` tells an `always` that did not hold from one that was never judged.
    """

    expectation: Expectation
    problem: str | None = "the run ended before it was due"
    is_violated: bool = False

    @property
    def name(self) -> str:
        return self.expectation.title


@dataclass
class Outcome:
    """What came of a scenario.

    Attributes:
        checks: One for each expectation.
        breach: The first broken invariant or difference between engines, or None. It has
            `invariant`, `message`, `ms` and `tile`.
        repairs: The reason for each time that recovery had to start a new game.
        losses: By the names of the games that recovery found lost, why they were.
        warnings: What the firmware's source says against it, if that has been asked.
        is_strict: Whether every warning is a problem, and not only what `build` would refuse.
        failed_spreads: How spreads went wrong, where the scenario did not expect that.
        table: The `Table` as the run left it, with the log and any firmware failures.
    """

    table: Table
    checks: list[Check]
    breach: Breach | None = None
    repairs: list[str] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    is_strict: bool = False
    losses: dict[tuple[int, int], str] = field(default_factory=dict)
    failed_spreads: list[str] = field(default_factory=list)

    @property
    def refusals(self) -> list[Finding]:
        return [warning for warning in self.warnings if warning.is_fatal]

    @property
    def cautions(self) -> list[Finding]:
        return [warning for warning in self.warnings if not warning.is_fatal]

    @property
    def problems(self) -> list[tuple[str, str]]:
        """A name and a message for each thing that went wrong, the likeliest cause first."""
        found = [("no-exception", str(failure)) for failure in self.table.failures]
        told = {str(failure.cause) for failure in self.table.failures}
        found += [("build", str(each)) for each in self.refusals if str(each) not in told]
        if self.breach:
            found.append((self.breach.invariant, str(self.breach)))
        found += [(f"expect {c.name}", c.problem) for c in self.checks if c.problem]
        found += [("spread", message) for message in self.failed_spreads]
        if self.is_strict and self.cautions:
            found.append(("strict", "a warning counts as a failure"))
        return found

    @property
    def ok(self) -> bool:
        """Whether nothing went wrong."""
        return not self.problems


class Playback:
    """One run of a scenario whose paths start at `folder`.

    Args:
        draws: Whether shipped apps run `draw` even while no expectation looks at them.
        invariants: Functions that are called with the table after every tick, drawn frame and
            action, from power-on. If one raises `AssertionError` or returns False, the outcome has
            a breach with that function's name.
    """

    def __init__(
        self,
        scenario: Scenario,
        folder: Path = Path(),
        engine: Engine | None = None,
        *,
        draws: bool = False,
        invariants: Iterable[Invariant] = (),
        **stage_options: Any,
    ) -> None:
        if not stage_options.get("allows_repl"):
            scenario.require_no_code()
        self.scenario = scenario
        self.stage = make_stage(scenario, folder, engine=engine, **stage_options)
        scenario.require_tiles_of_devices(self.stage)
        self.draws = draws
        self._invariants = InvariantWatch(self.stage.table, invariants)
        if draws:
            keep_drawing(self.stage)
        texts = (text for each in scenario.expect for text in (each.log, each.no_log))
        self._printed = LogSearch(self.stage.table.log, {t for t in texts if t is not None})
        self._due = deque(sorted(enumerate(scenario.actions), key=lambda entry: entry[1].at))
        self._planned = 0

    def run_to(self, seconds: float) -> None:
        """Run to a time, applying the scenario's actions up to and at that time."""
        self._plan()
        while self._due and round(self._due[0][1].at * 1e6) <= round(seconds * 1e6):
            index, action = self._due.popleft()
            self._planned -= 1
            self.stage.run_to(action.at)
            with blaming("actions", index):
                self.stage.apply(action)
            self._plan()
        self.stage.run_to(seconds)

    def _plan(self) -> None:
        """Let tiles know of the pins that will be set, up to an action that may move a tile."""
        if not self._planned:
            self.stage.begin()
            for _, action in self._due:
                self._planned += 1
                if not action.plan(self.stage):
                    break

    def run(self) -> Outcome:
        """Run the scenario to its end, and return its `Outcome`."""
        stage, table = self.stage, self.stage.table
        outcome = Outcome(table, [Check(expectation) for expectation in self.scenario.expect])
        try:
            with suppress(TileCrashedError):
                self._follow(outcome.checks)
                outcome.failed_spreads = list(unexpected_failures(self.scenario, stage))
                if self.scenario.recover and isinstance(stage, GameStage):
                    stage.ledger.require_unbroken()
                    recovery = Recovery(stage)
                    outcome.repairs, outcome.losses = recovery.repairs, recovery.losses
                    recovery.run(plays_out=self.scenario.play_out)
        except BrokenError as error:
            now_ms = table.now_us // 1000
            outcome.breach = Breach(error.invariant, error.message, now_ms, error.tile)
        except StalledError as stalled:
            outcome.breach = Breach("start", str(stalled), table.now_us // 1000)
        if stage.ledger:
            stage.ledger.check_all()
            outcome.breach = stage.ledger.breach or outcome.breach
        outcome.breach = outcome.breach or self._invariants.breach
        return outcome

    def _follow(self, checks: list[Check]) -> None:
        stage, end_s = self.stage, self.scenario.end_s
        schedule, now_s = Schedule(self.scenario.expect, end_s), 0.0
        waiting = Waiting(stage.places.find, stage.table.__getitem__, self._holds)
        watches: dict[int, AlwaysWatch] = {}
        try:
            while (next_s := schedule.next_s(now_s)) is not None:
                self.run_to(now_s := next_s)
                woken = waiting.take(self._printed.take_news(), schedule.is_open)
                for index in schedule.due(now_s, woken):
                    check, is_last = checks[index], now_s >= schedule.last_s[index]
                    if check.expectation.always:
                        if index not in watches:
                            watches[index] = AlwaysWatch(check.expectation, stage, self._printed)
                        if is_last:
                            check.problem = watches[index].close()
                    else:
                        complaint = self._complaint(index, is_last)
                        check.problem = complaint and f"at {now_s:g} s, {complaint}"
                        if complaint and not is_last:
                            self._let_wait(index, waiting)
                    if is_last or not check.problem:
                        schedule.close(index)
                    else:
                        schedule.put_off(index)
        finally:
            for index, watch in watches.items():
                checks[index].problem = watch.violation or checks[index].problem
                checks[index].is_violated = bool(watch.violation)
        self.run_to(end_s)

    def _let_wait(self, index: int, waiting: Waiting) -> None:
        expectation = self.scenario.expect[index]
        text = expectation.log
        if text is not None and not expectation.count and not self._printed.of(text):
            waiting.add_for_text(index, text)
        else:
            tiles = self.stage.table.tiles
            waiting.add(index, expectation, (c for c in self.stage.layout.owners if c in tiles))

    def _holds(self, index: int) -> bool:
        return not self._complaint(index, is_last=False)

    def _complaint(self, index: int, is_last: bool) -> str | None:
        try:
            judge = Judge(self.scenario.expect[index], self.stage, self._printed)
        except InputError as error:
            # The tile may yet be added.
            if is_last:
                raise ScenarioError(("expect", index), str(error)) from None
            return str(error)
        with blaming("expect", index, "pin"):
            return judge.unknown_name() or judge.complaint()


def run_scenario(scenario: Scenario, folder: Path = Path(), *, repl: bool = False) -> Outcome:
    """Run a scenario whose paths start at `folder`, and return its `Outcome`.

    A mistake in it raises an `InputError`. So does a `repl` action, unless `repl` is set.
    """
    return Playback(scenario, folder, draws=True, allows_repl=repl).run()
