from random import Random

import pytest

from hexgames.search import WON, Search


class RandomTree:
    """A tree whose shape, turn order and values depend only on a seed and the moves so far."""

    def __init__(self, seed, height=9, won=None):
        self.seed, self.height, self.won = seed, height, won
        self.path = []
        self.untried = {}
        self.leaves = 0

    def node(self, path):
        random = Random(f"{self.seed}{path}")
        over = len(path) == self.height or (path and random.random() < 0.1)
        side = 0 if over else random.choice((1, -1, -1)) if path else 1
        value = WON if path == self.won else random.randint(-50, 50)
        return side, value, random.randint(2, 4)

    def minimax(self, path, depth):
        side, value, width = self.node(path)
        if not side or not depth:
            return value
        best = max if side > 0 else min
        return best(self.minimax([*path, move], depth - 1) for move in range(width))

    def enter(self, ply, depth):
        assert ply == len(self.path)
        side, _, width = self.node(self.path)
        self.untried[ply] = iter(range(width))
        return side

    def next_move(self, ply, bound):
        return next(self.untried[ply], -1)

    def make(self, ply, move):
        self.path.append(move)

    def unmake(self, ply, move):
        assert self.path.pop() == move

    def evaluate(self, ply):
        self.leaves += 1
        self.work += 500
        return self.node(self.path)[1]


def finish(tree, depth, budget=10**9, work=10_000):
    search = Search(tree, depth)
    search.begin(depth, budget)
    slices = 1
    while not search.run(work):
        slices += 1
    return search, slices


@pytest.mark.parametrize("depth", range(1, 6))
def test_finds_the_minimax_move_and_value(depth):
    for seed in range(25):
        tree = RandomTree(seed)
        search, _ = finish(tree, depth)
        assert search.value == tree.minimax([], depth) == tree.minimax([search.move], depth - 1)


@pytest.mark.parametrize("budget", [1, 3_000, 50_000])
def test_the_slice_size_never_changes_the_move(budget):
    for seed in range(10):
        searches = [finish(RandomTree(seed), 8, budget, work)[0] for work in (1, 777, 10**6)]
        assert len({(search.move, search.value, search.depth) for search in searches}) == 1
        assert searches[0].move >= 0


def test_a_budget_is_a_fixed_number_of_slices():
    assert max(finish(RandomTree(seed), 9, 20_000, 1_000)[1] for seed in range(10)) == 20


def test_deepening_ends_with_the_tree():
    assert finish(RandomTree(1, height=3), 9)[0].depth == 3


def test_deepening_ends_with_a_win():
    search, _ = finish(RandomTree(1, won=[1]), 9)
    assert (search.move, search.depth) == (1, 1)
