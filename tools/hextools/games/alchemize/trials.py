"""Arena players for the author's experiments: the firmware's search at any depth and evaluation.

`plain:DEPTH` counts gems and `secured:DEPTH` is the evaluation of `hard`. `doomed:DEPTH` and
`sealed:DEPTH` each add one of the author's untried ideas to the latter.
"""

from collections.abc import Sequence
from functools import partial
from random import Random

from hexgames.alchemize.rules import COLLAPSED, GEM, POTION, Rules
from hexgames.alchemize.tree import Tree
from hexgames.search import Search
from hexsim.errors import InputError
from hextools.games.alchemize.referee import AlchemizePosition
from hextools.games.bench import make_grid
from hextools.games.game import Move, Strategy

_DEPTHS = ("1", "2", "3", "4", "5")
_UNLIMITED = 2**62


class _TrialTree(Tree):
    def empty_beside(self, state: bytearray, cell: int) -> list[int]:
        grid = self.rules.grid
        around: Sequence[int] = grid.table[cell * grid.degree : (cell + 1) * grid.degree]
        return [near for near in around if state[near] < GEM]

    def holding(self, ply: int, kind: int) -> list[tuple[int, int]]:
        """Return the cells of a kind, each with 1 if it is the searching player's, else -1."""
        own = kind + self.states[0][-1]
        cells = enumerate(self.states[ply][: self.rules.grid.count])
        return [(cell, 1 if byte == own else -1) for cell, byte in cells if 0 < byte - kind < 3]


class _Doomed(_TrialTree):
    """Ignores a gem that is sure to be lost: beside an empty cell that only a potion can fill."""

    def evaluate(self, ply: int) -> int:
        state = self.states[ply]
        return super().evaluate(ply) - sum(
            sign
            for cell, sign in self.holding(ply, GEM)
            if any(not self.empty_beside(state, near) for near in self.empty_beside(state, cell))
        )


class _Sealed(_TrialTree):
    """Counts a potion with no empty neighbour as half a gem: no enemy gem can grow beside it."""

    def evaluate(self, ply: int) -> int:
        state = self.states[ply]
        potions = self.holding(ply, POTION)
        sealed = sum(sign for cell, sign in potions if not self.empty_beside(state, cell))
        return 2 * super().evaluate(ply) + sealed


def _choose(
    kind: type[Tree], secure: bool, depth: int, position: AlchemizePosition, random: Random
) -> Move:
    cells = list(position.beside)
    rules = Rules(make_grid(cells, Rules.reach, position.square))
    state = bytearray([COLLAPSED] * rules.state_bytes)
    for number, cell in enumerate(cells):
        if cell in position.empty:
            state[number] = sum({position.potions.get(near, 0) for near in position.beside[cell]})
        elif cell in position.gems:
            state[number] = GEM + position.gems[cell]
        elif cell in position.potions:
            state[number] = POTION + position.potions[cell]
    state[-1] = position.turn
    tree = kind(rules, depth)
    search = Search(tree, depth)
    tree.begin(state, random.randrange(len(cells)), secure)
    search.begin(depth, _UNLIMITED)
    search.run(_UNLIMITED)
    return (cells[search.move],)


def _strategy(kind: type[Tree], secure: bool, depth: str) -> Strategy[AlchemizePosition]:
    if depth not in _DEPTHS:
        raise InputError(f"the depth must be from 1 to 5, as in plain:3, not {depth!r}")
    return partial(_choose, kind, secure, int(depth))


TRIALS = {
    "plain": partial(_strategy, Tree, False),
    "secured": partial(_strategy, Tree, True),
    "doomed": partial(_strategy, _Doomed, True),
    "sealed": partial(_strategy, _Sealed, True),
}
