"""Iterative-deepening alpha-beta that knows no game, never recurses and can pause anywhere.

A game supplies a `Tree`. Values are always the searching player's: it maximises, and everyone
else minimises, so any number of players can take part in any order. Time is the work that the
tree counts, which makes the chosen move the same on every machine and for every size of slice.
"""

from hextile.compat import TYPE_CHECKING, const

if TYPE_CHECKING:
    from typing import Protocol

    class Tree(Protocol):
        """A position that the search walks. Ply 0 is the root; moves are never negative.

        To keep slices short, `next_move` and `evaluate` may return None. They are then asked again.
        """

        work: int
        """Each method adds what it costs, in microseconds on an RP2040. The search resets it."""

        def enter(self, ply: int, depth: int) -> int:
            """Get ready to list moves, with `depth` plies left to search (0 at a leaf).

            Return 1 if the searching player is to move, -1 if another is, 0 if the game is over.
            """

        def next_move(self, ply: int, bound: int) -> int | None:
            """Return another move, likeliest best first, or -1. A blocked player must get a pass.

            The mover can already get the value `bound`. Moves with no hope of more may be left out.
            """

        def make(self, ply: int, move: int) -> None:
            """Go from `ply` to the next."""

        def unmake(self, ply: int, move: int) -> None:
            """Go back to `ply`."""

        def evaluate(self, ply: int) -> int | None:
            """Return the value of a leaf. One of `WON` or more, either way, ends the deepening."""


WON = const(100_000)
"""The value of a won position, 100,000."""
_INFINITY = const(1_000_000)
NO_MOVE = const(-1)
"""What `next_move` returns when a position has no more moves. It is -1."""
_LEAF = const(0)
_STEP_US = const(130)


class Search:
    """An iterative-deepening alpha-beta search of a `Tree`, to at most `plies` deep.

    It can pause anywhere and never recurses. Values are always the searching player's.

    Attributes:
        move: The best move so far. It is legal from the first move that the tree offers.
        value: What that move is worth.
        depth: The depth being searched.
    """

    def __init__(self, tree: "Tree", plies: int) -> None:
        self._tree = tree
        self._moves = [NO_MOVE] * (plies + 1)
        self._sides = [0] * (plies + 1)
        self._alphas = [0] * (plies + 1)
        self._betas = [0] * (plies + 1)
        self._first = NO_MOVE
        self._unfinished = False
        self.begin(0, 0)

    def begin(self, depth: int, budget: int) -> None:
        """Search from the tree's root until this depth is done or this much work is spent.

        A search can stop at any ply, so set the tree to its root first.
        """
        self._last_depth = depth
        self._budget = budget
        self._tree.work = self._pause_at = self._ply = self.depth = self.value = 0
        self.move = NO_MOVE

    def run(self, work: int) -> bool:
        """Do about this much more work, and return whether the search is over."""
        tree = self._tree
        # What one slice overruns comes off the next, so a budget is a fixed number of slices.
        self._pause_at += work
        if not self.depth:
            self._deepen()
        while tree.work < self._budget or self.move < 0:
            if tree.work >= self._pause_at:
                return False
            tree.work += _STEP_US
            ply = self._ply
            if self._sides[ply] == _LEAF:
                self._back_up(ply - 1, tree.evaluate(ply))
            elif self._moves[ply] < 0:
                self._pick(ply)
            else:
                self._descend(ply)
        return True

    def _deepen(self) -> None:
        """Start again one ply deeper, with the best move first: then even part of it counts."""
        self.depth += 1
        self._unfinished = False
        self._moves[0] = self._first = self.move
        self._sides[0] = self._tree.enter(0, self.depth)
        self._alphas[0] = -_INFINITY
        self._betas[0] = _INFINITY

    def _pick(self, ply: int) -> None:
        """Find the next move to try, or else leave this ply."""
        alpha = self._alphas[ply]
        beta = self._betas[ply]
        bound = alpha if self._sides[ply] > 0 else beta
        move = self._tree.next_move(ply, bound) if alpha < beta else NO_MOVE
        if move is None:
            return
        if move >= 0:
            if ply or move != self._first:
                self._moves[ply] = move
            if self.move < 0:
                self.move = move
        elif ply:
            self._back_up(ply - 1, bound)
        elif self._unfinished and self.depth < self._last_depth and -WON < bound < WON:
            self._deepen()
        else:
            self._budget = 0
            self.move = max(self.move, 0)

    def _descend(self, ply: int) -> None:
        self._tree.make(ply, self._moves[ply])
        self._ply = child = ply + 1
        side = self._tree.enter(child, self.depth - child)
        if side and child == self.depth:
            self._unfinished = True
            side = _LEAF
        self._sides[child] = side
        self._moves[child] = NO_MOVE
        self._alphas[child] = self._alphas[ply]
        self._betas[child] = self._betas[ply]

    def _back_up(self, ply: int, value: "int | None") -> None:
        """Take back the move at this ply, which turned out to be worth `value`."""
        if value is None:
            return
        move = self._moves[ply]
        self._tree.unmake(ply, move)
        self._moves[ply] = NO_MOVE
        self._ply = ply
        if self._sides[ply] < 0:
            if value < self._betas[ply]:
                self._betas[ply] = value
        elif value > self._alphas[ply]:
            self._alphas[ply] = value
            if not ply:
                self.move = move
                self.value = value
