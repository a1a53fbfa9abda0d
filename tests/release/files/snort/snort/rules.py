"""Runs on every tile. A move is a cell.

A cell's byte is its owner, plus a bit for each player who may not take it.
"""

from hextile.compat import const

# A tile has neither of these modules, and mpy-cross drops the block.
TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import ClassVar

    from hextile.cluster.contracts import Grid

OWNER = const(3)
_TAKEN = const(12)
_WINNER = const(-2)
_TURN = const(-1)


def is_open(state: bytearray, cell: int, player: int) -> bool:
    return not state[cell] & 2 << player


class Rules:
    reach: "ClassVar[int]" = 1
    seats: "ClassVar[int]" = 0

    def __init__(self, grid: "Grid") -> None:
        self.grid = grid
        self.state_bytes = grid.wall + 3

    def start(self, state: bytearray, seed: int) -> bool:
        state[_TURN] = 1
        return self.grid.count >= 7

    def play(self, state: bytearray, move: int) -> bool:
        grid = self.grid
        player = state[_TURN]
        if not (player and 0 <= move < grid.count and is_open(state, move, player)):
            return False
        enemy = 3 - player
        state[move] = _TAKEN | player
        for entry in range(move * grid.stride, (move + 1) * grid.stride):
            state[grid.table[entry]] |= 2 << enemy
        state[_WINNER] = player
        state[_TURN] = 0
        for cell in range(grid.count):
            if is_open(state, cell, enemy):
                state[_TURN] = enemy
                break
        return True

    def winner(self, state: bytearray) -> int:
        return state[_WINNER]
