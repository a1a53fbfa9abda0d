"""Counts the leaves of Hexxagon's game tree, to compare move generators."""

from hextools.games.hexxagon.referee import HexxagonPosition, members


def count_leaves(position: HexxagonPosition, depth: int) -> int:
    """A clone counts once a target and a jump once a pair. A skipped turn is no ply."""
    if not depth:
        return 1
    if not position.turn:
        return 0
    if depth > 1:
        return sum(count_leaves(position.after(move), depth - 1) for move in position.moves())
    near, far, own = position.board.near, position.board.far, position.pieces[position.turn]
    targets = members(position.pieces[0])
    return sum(bool(near[target] & own) + (far[target] & own).bit_count() for target in targets)
