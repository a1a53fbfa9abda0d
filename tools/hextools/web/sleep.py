"""Whether a tile sleeps."""

from hexsim import SimTile
from hextools.checks.readout import Readout


def is_asleep(tile: SimTile) -> bool:
    """A drowsy tile counts: it is dark already, and a press only wakes it."""
    return Readout(tile).is_asleep
