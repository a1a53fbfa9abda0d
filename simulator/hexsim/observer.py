"""A way to watch a table that cannot change what happens on it."""

from hexsim.board.buses import Transfer
from hexsim.tile.sim_tile import SimTile


class Observer:
    """Watches a table. Subclass it, and append an instance to `Table.observers`."""

    def ticked(self, tile: SimTile, at_us: int, busy_us: int) -> None:
        """Called when a tile's firmware has run."""

    def sent(self, tile: SimTile, face: int, frame: bytes, start_us: int, end_us: int) -> None:
        """Called when a frame leaves a face that touches another tile."""

    def transferred(self, tile: SimTile, transfer: Transfer) -> None:
        """Bytes have crossed one of a tile's buses."""

    def harmed(self, tile: SimTile, face: int, at_us: int, reason: str) -> None:
        """Called when a frame that left this tile's face did not arrive as it was sent.

        It was dropped (`loss`, `burst`, `cut`, `moved`, `off`, `overrun`, `collision`), damaged
        (`corrupt`, `garble`, `truncate`) or delivered twice (`duplicate`).
        """
