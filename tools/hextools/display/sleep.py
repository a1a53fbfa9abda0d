"""Whether a tile sleeps."""

from hexsim import InputError, SimTile
from hextile.sleep_states import ASLEEP, DROWSY
from hextools.checks.readout import Readout


def is_asleep(tile: SimTile) -> bool:
    """A drowsy tile counts: it is dark already, and a press only wakes it."""
    if not tile.machine:
        return False
    try:
        # Not `inspect`, as a sketch may have a `tile` of its own.
        reader, _, found = tile.roots()
        for name in ("sleep", "state"):
            found = reader.attribute(reader.view(found), name)
    except (InputError, KeyError):
        # A real board shows only what a game's readout asks for.
        return Readout(tile).is_asleep
    return reader.view(found).content in (DROWSY, ASLEEP)
