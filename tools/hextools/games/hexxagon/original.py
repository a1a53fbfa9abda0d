"""How Bruno Albuquerque's Hexxagon for Blinks chooses its moves, faults included: a baseline.

Of equal moves it keeps the first, in the order that the cells are listed.
"""

from collections.abc import Callable, Iterator, Sequence

from hexbuild.errors import InputError
from hextools.games.game import Move, Strategy
from hextools.games.hexxagon.baseline import Baseline
from hextools.games.hexxagon.referee import PLAYERS, Board, HexxagonPosition, members
from hextools.games.probes.reasons import Candidate

_NO_REPLY = -1000
_WIPE_OUT = 100


def scored(position: HexxagonPosition, noted: list[Candidate] | None = None) -> tuple[Move, int]:
    """Return the move that scores most, and its score."""
    return _first_best(position, lambda origin, target: 0, noted)


def counter(position: HexxagonPosition, noted: list[Candidate] | None = None) -> tuple[Move, int]:
    """Return the move that scores most once the best reply is subtracted, and that score."""

    def best_reply(origin: int, target: int) -> int:
        board, player = position.board, position.turn
        pieces = board.play(position.pieces, player, origin, target)
        replies = (
            score + _WIPE_OUT * _sees_wipe_out(pieces, other, board.near[onto], player)
            for other in PLAYERS
            if other != player and pieces[other]
            for _, onto, score in _scored_moves(board, pieces, other)
        )
        return max(replies, default=_NO_REPLY)

    return _first_best(position, best_reply, noted)


def strategy(
    choose: Callable[[HexxagonPosition, list[Candidate] | None], tuple[Move, int]], argument: str
) -> Strategy[HexxagonPosition]:
    if argument:
        raise InputError(f"original-{choose.__name__} takes nothing after a colon")
    return Baseline(
        "The original's score of every move. The first of equals is kept.",
        1 if choose is scored else 2,
        lambda position, random, noted: choose(position, noted),
    )


def _first_best(
    position: HexxagonPosition, penalty: Callable[[int, int], int], noted: list[Candidate] | None
) -> tuple[Move, int]:
    board = position.board
    moves = sorted(_scored_moves(board, position.pieces, position.turn))
    rated = [(score - penalty(origin, target), origin, target) for origin, target, score in moves]
    if noted is not None:
        for (origin, target, own), (net, _, _) in zip(moves, rated, strict=True):
            noted.append(Candidate((origin << 8 | target,), net, {"move": own, "reply": net - own}))
    score, origin, target = max(rated, key=lambda move: move[0])
    return (board.cells[origin], board.cells[target]), score


def _scored_moves(
    board: Board, pieces: Sequence[int], player: int
) -> Iterator[tuple[int, int, int]]:
    """Yield origin, target and score. Of the equal clones onto a target, only the first."""
    own = pieces[player]
    enemies = board.whole & ~(own | pieces[0])
    for target in members(pieces[0]):
        near = board.near[target]
        friends, jumpers = near & own, board.far[target] & own
        if friends or jumpers:
            on_edge = near.bit_count() < 6
            score = 20 * (near & enemies).bit_count() + 4 * friends.bit_count() + on_edge
            if friends:
                yield next(members(friends)), target, score + 20
            for origin in members(jumpers):
                yield origin, target, score - 4 * (board.near[origin] & own).bit_count()


def _sees_wipe_out(pieces: Sequence[int], mover: int, captured: int, player: int) -> bool:
    """Of the players whom a move wipes out, the original notices only the last in cell order."""
    if pieces[player] & ~captured:
        return False
    wiped = [pieces[other] for other in PLAYERS if other != mover and not pieces[other] & ~captured]
    return max(wiped) == pieces[player]
