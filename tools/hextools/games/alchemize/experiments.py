"""Arena players for the author's experiments: the firmware's search at any depth and evaluation.

`plain:DEPTH` counts gems and `secured:DEPTH` is the evaluation of `hard`. `doomed:DEPTH` and
`sealed:DEPTH` each add one of the author's untried ideas to the latter. `sealed` is the
evaluation of `master`: half a gem for each potion with no empty neighbour. DEPTH is 1 to 5.
"""

from functools import partial
from random import Random

from hexbuild.errors import InputError
from hexgames.alchemize.rules import COLLAPSED, GEM, POTION, Rules
from hexgames.alchemize.tree import GEM_WORTH, GEMS, SEALED_POTIONS, SECURED_GEMS, Tree
from hexgames.search import Search
from hextools.games.alchemize.referee import AlchemizePosition
from hextools.games.game import Move, Strategy
from hextools.games.harness import make_grid

_DEPTHS = ("1", "2", "3", "4", "5")
_UNLIMITED = 2**62


class _DoomedTree(Tree):
    """Ignores a gem that is sure to be lost: beside an empty cell that only a potion can fill."""

    def evaluate(self, ply: int) -> int | None:
        value = super().evaluate(ply)
        if value is None:
            return None
        state, own = self.states[ply], GEM + self.states[0][-1]
        for cell, held in enumerate(state[: self.rules.grid.count]):
            if GEM < held < POTION and not all(
                self._empty_beside(state, near) for near in self._empty_beside(state, cell)
            ):
                value += -GEM_WORTH if held == own else GEM_WORTH
        return value

    def _empty_beside(self, state: bytearray, cell: int) -> list[int]:
        grid = self.rules.grid
        around = grid.table[cell * grid.degree : (cell + 1) * grid.degree]
        return [near for near in around if state[near] < GEM]


def _choose(
    kind: type[Tree], evaluation: int, depth: int, position: AlchemizePosition, random: Random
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
    tree.begin(state, random.randrange(len(cells)), evaluation)
    search.begin(depth, _UNLIMITED)
    search.run(_UNLIMITED)
    return (cells[search.move],)


def _strategy(kind: type[Tree], evaluation: int, depth: str) -> Strategy[AlchemizePosition]:
    if depth not in _DEPTHS:
        raise InputError(f"the depth must be from 1 to 5, as in plain:3, not {depth!r}")
    return partial(_choose, kind, evaluation, int(depth))


EXPERIMENTS = {
    "plain": partial(_strategy, Tree, GEMS),
    "secured": partial(_strategy, Tree, SECURED_GEMS),
    "doomed": partial(_strategy, _DoomedTree, SECURED_GEMS),
    "sealed": partial(_strategy, Tree, SEALED_POTIONS),
}
