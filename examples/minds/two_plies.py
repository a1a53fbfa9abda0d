"""A Hexxagon AI that looks two moves ahead, for at most 3 s.

Try it with: hextile arena --players mind:two_plies.py,3 --games 2
"""

from hexgames.hexxagon.rules import STRIDE, Rules
from hexgames.search import NO_MOVE, Search
from hextile.compat import TYPE_CHECKING
from hextile.random import Random

if TYPE_CHECKING:
    from collections.abc import Generator

PLIES = 2
# Work is counted in microseconds on a Pico.
WORK_A_TICK = 9000
MOST_TICKS = 150


class Tree:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.states = [bytearray(rules.state_bytes) for _ in range(PLIES + 1)]
        # How far each ply has come through the grid's table.
        self.entries = [0] * (PLIES + 1)
        self.work = 0

    def enter(self, ply: int, depth: int) -> int:
        self.entries[ply] = 0
        turn = self.states[ply][-1]
        return turn and (1 if turn == self.states[0][-1] else -1)

    def next_move(self, ply: int, bound: int) -> "int | None":
        """Look at one entry of the table. None asks the search to call again."""
        state, grid, entry = self.states[ply], self.rules.grid, self.entries[ply]
        target = entry // STRIDE
        if target == grid.count:
            return NO_MOVE
        self.work += 100
        self.entries[ply] += STRIDE if state[target] else 1
        if not state[target] and state[grid.table[entry]] == state[-1]:
            return grid.table[entry] << 8 | target
        return None

    def make(self, ply: int, move: int) -> None:
        state = self.states[ply + 1]
        state[:] = self.states[ply]
        self.rules.play(state, move)
        while state[-1] == 255:
            self.rules.resume(state)
        self.work += 1500

    def unmake(self, ply: int, move: int) -> None:
        pass  # Each ply has a state of its own.

    def evaluate(self, ply: int) -> int:
        """Return our lead in pieces, plus the number of cells, which never changes."""
        state = self.states[ply]
        self.work += 200
        return 2 * self.rules.count(state, self.states[0][-1]) + self.rules.count(state, 0)


class Mind:
    def __init__(self, rules: Rules, random: Random) -> None:
        self.tree = Tree(rules)
        self.search = Search(self.tree, PLIES)

    def think(self, state: bytearray, level: int) -> "Generator[None, None, int]":
        self.tree.states[0][:] = state
        self.search.begin(PLIES, MOST_TICKS * WORK_A_TICK)
        while not self.search.run(WORK_A_TICK):
            yield
        return self.search.move
