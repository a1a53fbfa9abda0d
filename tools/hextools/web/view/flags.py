"""Which tiles the page marks as out of place."""

from hexsim import SimTile
from hextools.stage.stage import Stage
from hextools.web.table.repair import Repair, plan_repair


class Flags:
    def __init__(self) -> None:
        self._planned: tuple[Stage, int, int] | None = None
        self._repair = Repair()

    def of(self, tile: SimTile, stage: Stage) -> dict[str, bool]:
        # Only hands change a sketch's repair, while a game's follows its tiles too.
        moment = stage, len(stage.done), stage.table.now_us if stage.game else 0
        if moment != self._planned:
            self._planned, self._repair = moment, plan_repair(stage)
        return {"astray": self._repair.concerns(tile)}
