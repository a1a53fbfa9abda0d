"""What the cluster layer gives a game and asks of it. Only type checkers import this module."""

from collections.abc import Sequence
from typing import ClassVar, Protocol


class Grid(Protocol):
    """Which cell lies beside which. Cells are numbered from 0, in no particular order.

    A tile makes its grid at boot and fills it anew for each game, so `count` and the contents of
    `table` change while the rest stays.
    """

    @property
    def count(self) -> int:
        """The number of cells."""

    @property
    def wall(self) -> int:
        """The most cells there can be (128 on a tile), and what `table` holds for "no cell"."""

    @property
    def degree(self) -> int:
        """The sides of a cell: 6, or 4 on the arena's square boards."""

    @property
    def stride(self) -> int:
        """The entries a cell has in `table`: `degree` times the rules' `reach`."""

    @property
    def table(self) -> Sequence[int]:
        """Up to three rings of `degree` entries a cell, starting at `cell * stride`.

        Entry d of the first ring is one step in direction d, clockwise. Of the second it is the
        corner: a step in direction d and one in d + 1. Of the third it is two steps in direction d.
        """


class Rules(Protocol):
    """A turn-based game as pure functions of a state, which is a bytearray of `state_bytes`.

    A state starts with one byte a cell. `state[grid.wall]` is 255, so that a loop over
    neighbours needs no test for the edge. `state[-1]` is the player to move, or 0 when the game is
    over. The bytes between are the game's own. A move is an integer. On tiles a state is at most
    256 bytes, and a move is under 2**24.

    No method allocates, and none takes over about 10 ms on an RP2040. If `start` or `play` needs
    longer, it may leave 255 in `state[-1]`. A method `resume(state)` is then called once a tick
    until that has changed.
    """

    reach: ClassVar[int]
    """How many rings of the grid's table the game needs: 1 to 3."""

    seats: ClassVar[int]
    """The most players. A click during setup cycles a tile's seat from 0 (none) up to this."""

    state_bytes: int
    """The length of a state."""

    def __init__(self, grid: Grid) -> None: ...

    def start(self, state: bytearray, seed: int) -> bool:
        """Make the first state, or return False if no game can be played so.

        On entry each cell holds its tile's seat, the wall is set and all else is 0. Cell 0 is
        the tile that was double-clicked. Every tile gets the same 16-bit seed.
        """

    def play(self, state: bytearray, move: int) -> bool:
        """Make a move. For any illegal integer, return False and leave the state as it was."""

    def winner(self, state: bytearray) -> int:
        """Return the winner of a finished game, or 0 for a draw."""
