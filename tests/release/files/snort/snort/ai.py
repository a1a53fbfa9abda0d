"""Runs on the AI tile. Level 1 plays at random; level 2 takes the most tiles from the enemy."""

from hextile.compat import const
from hextile.random import Random
from snort.rules import Rules, is_open

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import ClassVar

_CELLS_A_TICK = const(12)


class Mind:
    levels: "ClassVar[int]" = 2

    def __init__(self, rules: Rules, random: Random) -> None:
        self._grid = rules.grid
        self._random = random
        self._state = bytearray(rules.state_bytes)
        self.move = self._level = self._cell = self._best = 0

    def begin(self, state: bytearray, level: int) -> None:
        self._state[:] = state
        self._level = level
        self._cell = 0
        self._best = -1

    def step(self) -> bool:
        state = self._state
        end = min(self._cell + _CELLS_A_TICK, self._grid.count)
        for cell in range(self._cell, end):
            if is_open(state, cell, state[-1]):
                rating = self._random.random(255)
                if self._level == 2:
                    rating += self._closes(cell) << 8
                if rating > self._best:
                    self._best = rating
                    self.move = cell
        self._cell = end
        return end == self._grid.count

    def selection(self) -> int:
        return 0

    def _closes(self, cell: int) -> int:
        grid = self._grid
        enemy = 3 - self._state[-1]
        closed = int(is_open(self._state, cell, enemy))
        for entry in range(cell * grid.stride, (cell + 1) * grid.stride):
            closed += is_open(self._state, grid.table[entry], enemy)
        return closed
