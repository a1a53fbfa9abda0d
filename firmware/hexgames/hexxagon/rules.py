"""The rules of Hexxagon.

A state is each cell's owner, the wall, the jumps in a row, whether a player was just skipped,
and the turn. A move is `origin << 8 | target`.

Attributes:
    NEAR: 6. For `n` under this, `grid.table[cell * STRIDE + n]` is a neighbour of the cell.
    STRIDE: 18. For `n` from `NEAR` up to this, that entry is a cell two steps away.
    JUMPS: `state[JUMPS]` counts the jumps in a row. The game ends at 50.
"""

from hextile.cluster.state import TURN, UNFINISHED
from hextile.compat import TYPE_CHECKING, const

if TYPE_CHECKING:
    from typing import ClassVar

    from hextile.cluster.contracts import Grid

SEATS = const(4)
_FEWEST_CELLS = const(12)
MOST_JUMPS = const(50)
NEAR = const(6)
STRIDE = const(18)
JUMPS = const(-3)
SKIPPED = const(-2)
_CELLS_A_TICK = const(20)


class Rules:
    """The `rules` that a Hexxagon mind is given.

    `state[cell]` is the cell's owner, from 1 to 4, or 0 if it is empty. A move is `origin << 8 |
    target`, which clones onto a neighbour and otherwise jumps.

    Attributes:
        grid: The board's `Grid`.
        state_bytes: The length of a state.
    """

    reach: "ClassVar[int]" = 3
    seats: "ClassVar[int]" = SEATS

    def __init__(self, grid: "Grid") -> None:
        self.grid = grid
        self.state_bytes = grid.wall + 4
        # The byte to `count` or `find` in a state. Both run at C speed, but take no integer.
        self.mark = bytearray(1)
        # The search for the next turn: who moved last, how many after them are blocked, and where.
        self._mover = self._blocked = self._cursor = 0

    def start(self, state: bytearray, seed: int) -> bool:
        # The owner of cell 0 moves first, or else the lowest player.
        self._pass_turn(state, (state[0] or 1) - 1)
        return self.grid.count >= _FEWEST_CELLS and state[TURN] > 0

    def play(self, state: bytearray, move: int) -> bool:
        """Make a move, or return False. While `state[-1]` is then 255, call `resume`."""
        origin = move >> 8
        target = move & 0xFF
        player = state[TURN]
        count = self.grid.count
        if not (player and 0 <= origin < count and target < count):
            return False
        if state[origin] != player or state[target]:
            return False
        table = self.grid.table
        first = target * STRIDE
        for entry in range(first, first + STRIDE):
            if table[entry] == origin:
                break
        else:
            return False
        if entry < first + NEAR:
            state[JUMPS] = 0
        else:
            state[JUMPS] += 1
            state[origin] = 0
        state[target] = player
        for entry in range(first, first + NEAR):
            if 0 < state[table[entry]] <= SEATS:
                state[table[entry]] = player
        self._pass_turn(state, player)
        return True

    def resume(self, state: bytearray) -> None:
        """Look on for the first player who can move, or end the game."""
        count = self.grid.count
        empty = self.count(state, 0)
        cells_left = _CELLS_A_TICK
        while self._blocked < SEATS and state[JUMPS] < MOST_JUMPS:
            player = (self._mover + self._blocked) % SEATS + 1
            pieces = self.count(state, player)
            if pieces + empty == count:
                break
            # Reach is mutual, so look from the pieces or from the empty cells, whichever are fewer.
            self.mark[0] = fewer = player if pieces < empty else 0
            while (cell := state.find(self.mark, self._cursor, count)) >= 0:
                if self.can_move(state, cell, player - fewer):
                    state[TURN] = player
                    return
                self._cursor = cell + 1
                cells_left -= 1
                if not cells_left:
                    return
            self._blocked += 1
            self._cursor = 0
            state[SKIPPED] |= pieces > 0
        state[TURN] = state[SKIPPED] = 0

    def winner(self, state: bytearray) -> int:
        winner = most = 0
        for player in range(1, SEATS + 1):
            pieces = self.count(state, player)
            if pieces >= most:
                winner = player if pieces > most else 0
                most = pieces
        return winner

    def count(self, state: bytearray, owner: int) -> int:
        """Return how many cells have this owner."""
        self.mark[0] = owner
        return state.count(self.mark, 0, self.grid.count)

    def can_move(self, state: bytearray, cell: int, onto: int = 0) -> bool:
        """Return whether a cell has an empty one in reach, or one that `onto` owns if given."""
        table = self.grid.table
        for entry in range(cell * STRIDE, (cell + 1) * STRIDE):
            if state[table[entry]] == onto:
                return True
        return False

    def _pass_turn(self, state: bytearray, player: int) -> None:
        self._mover = player
        self._blocked = self._cursor = state[SKIPPED] = 0
        state[TURN] = UNFINISHED
        self.resume(state)
