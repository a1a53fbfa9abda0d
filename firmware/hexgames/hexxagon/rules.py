"""The rules of Hexxagon.

A state is each cell's owner, the wall, a bit for each player known to be blocked, the jumps in a
row, whether a player was just skipped, and the turn. A move is `origin << 8 | target`.
"""

from hextile.compat import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import ClassVar

    from hextile.cluster.contracts import Grid

_SEATS = const(4)
_FEWEST_CELLS = const(12)
_MOST_JUMPS = const(50)
_NEAR = const(6)
_STRIDE = const(18)
_BLOCKED = const(-4)
_JUMPS = const(-3)
_SKIPPED = const(-2)
_TURN = const(-1)


class Rules:
    reach: "ClassVar[int]" = 3
    seats: "ClassVar[int]" = _SEATS

    def __init__(self, grid: "Grid") -> None:
        self.grid = grid
        self.state_bytes = grid.wall + 5
        # The byte to `count` or `find` in a state. Both run at C speed, but take no integer.
        self.mark = bytearray(1)

    def start(self, state: bytearray, seed: int) -> bool:
        # The owner of cell 0 moves first, or else the lowest player.
        self._pass_turn(state, (state[0] or 1) - 1)
        return self.grid.count >= _FEWEST_CELLS and state[_TURN] > 0

    def play(self, state: bytearray, move: int) -> bool:
        origin = move >> 8
        target = move & 0xFF
        player = state[_TURN]
        count = self.grid.count
        if not (player and 0 <= origin < count and target < count):
            return False
        if state[origin] != player or state[target]:
            return False
        table = self.grid.table
        first = target * _STRIDE
        for entry in range(first, first + _STRIDE):
            if table[entry] == origin:
                break
        else:
            return False
        if entry < first + _NEAR:
            state[_JUMPS] = 0
        else:
            state[_JUMPS] += 1
            state[origin] = 0
            # Proving a player blocked is slow, and only a cell left empty can undo it.
            for other in range(1, _SEATS + 1):
                if state[_BLOCKED] >> other & 1 and self.can_move(state, origin, other):
                    state[_BLOCKED] ^= 1 << other
        state[target] = player
        for entry in range(first, first + _NEAR):
            if 0 < state[table[entry]] <= _SEATS:
                state[table[entry]] = player
        self._pass_turn(state, player)
        return True

    def winner(self, state: bytearray) -> int:
        winner = most = 0
        for player in range(1, _SEATS + 1):
            pieces = self.count(state, player)
            if pieces >= most:
                winner = player if pieces > most else 0
                most = pieces
        return winner

    def count(self, state: bytearray, owner: int) -> int:
        self.mark[0] = owner
        return state.count(self.mark, 0, self.grid.count)

    def can_move(self, state: bytearray, cell: int, onto: int = 0) -> bool:
        """Return whether a cell has an empty one in reach, or one that `onto` owns if given."""
        table = self.grid.table
        for entry in range(cell * _STRIDE, (cell + 1) * _STRIDE):
            if state[table[entry]] == onto:
                return True
        return False

    def _pass_turn(self, state: bytearray, player: int) -> None:
        """Give the turn to the first who can move after `player`, or end the game."""
        count = self.grid.count
        empty = self.count(state, 0)
        state[_TURN] = state[_SKIPPED] = skipped = 0
        for _ in range(_SEATS):
            player = player % _SEATS + 1
            pieces = self.count(state, player)
            if pieces + empty == count or state[_JUMPS] == _MOST_JUMPS:
                return
            # Reach is mutual, so look from the pieces or from the empty cells, whichever are fewer.
            self.mark[0] = fewer = player if pieces < empty else 0
            cell = -1 if state[_BLOCKED] >> player & 1 else state.find(self.mark, 0, count)
            while cell >= 0:
                if self.can_move(state, cell, player - fewer):
                    state[_TURN] = player
                    state[_SKIPPED] = skipped
                    return
                cell = state.find(self.mark, cell + 1, count)
            if pieces:
                state[_BLOCKED] |= 1 << player
                skipped = 1
