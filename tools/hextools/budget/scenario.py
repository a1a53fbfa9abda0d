"""A scenario as the workload, for what a sketch does only when it is clicked just so."""

from hexsim import TileCrashedError
from hextools.budget.workload import Workload
from hextools.match import FoulError
from hextools.scenario.runner import run_stage
from hextools.scenario.stage import Stage
from hextools.scenario.target import Target


class ScenarioWorkload(Workload):
    """Measures every tile, whatever engine and heap the scenario names."""

    def __init__(self, target: Target, heap_bytes: int) -> None:
        super().__init__(heap_bytes)
        self._target = target
        with target.explaining():
            self._stage = Stage(target.scenario, target.folder, engine=self._new_engine("running"))
        self._watch(self._stage.table, self._stage.places.tiles.values())

    def run(self) -> None:
        with self._target.explaining():
            outcome = run_stage(self._stage)
        if outcome.table.failures:
            raise TileCrashedError(outcome.table.failures[0])
        if outcome.problems:
            raise FoulError(": ".join(outcome.problems[0]))
