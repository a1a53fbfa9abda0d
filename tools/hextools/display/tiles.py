"""A tile as a page draws it."""

from typing import Any

from hexsim import SimTile
from hextools.checks.readout import Readout
from hextools.display.scoreboard import Scoreboard
from hextools.display.sleep import is_asleep
from hextools.stage.stage import Stage

_SIX_COLORS = "%06x" * 6


def describe_lights(colors: tuple[int, ...]) -> str:
    return _SIX_COLORS % colors


def describe_tile(tile: SimTile, stage: Stage, scoreboard: Scoreboard | None) -> dict[str, Any]:
    return {
        "id": tile.number,
        "cell": tile.cell,
        "rotation": tile.rotation,
        "lifted": tile.lifted,
        "ai": bool(scoreboard and scoreboard.is_ai(tile)),
        "crashed": bool(tile.error),
        # A game's readout gives the same in less time.
        "asleep": Readout(tile).is_asleep if stage.game else is_asleep(tile),
        "inHand": tile.lifted and tile in stage.places.away,
    }
