"""What the page marks on a tile, besides its lights."""

from hexsim import SimTile
from hextools.stage.stage import Stage
from hextools.web.mending import Repair, plan_repair
from hextools.web.sleep import is_asleep

_FRESH_US = 500_000


class Flags:
    def __init__(self) -> None:
        self._planned: tuple[Stage, int, int] | None = None
        self._repair = Repair()

    def of(self, tile: SimTile, stage: Stage) -> dict[str, bool]:
        # Hands change a repair at once. A game's start or end does too, but may show a moment late.
        moment = stage, len(stage.done), stage.table.now_us // _FRESH_US
        if moment != self._planned:
            self._planned, self._repair = moment, plan_repair(stage)
        return {
            "asleep": is_asleep(tile),
            "astray": self._repair.concerns(tile),
            "inHand": tile.lifted and tile in stage.places.away,
        }
