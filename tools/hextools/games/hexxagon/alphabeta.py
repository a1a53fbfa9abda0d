"""A plain full-width alpha-beta search on material, with no limit on memory or time: a baseline.

Every other player is taken to be against the searcher. A skipped turn uses up a ply.
"""

from collections.abc import Sequence
from random import Random

from hexsim.errors import InputError
from hextools.games.game import Move, Strategy
from hextools.games.hexxagon.referee import MOST_JUMPS, HexxagonPosition, members

MAX_DEPTH = 8
WON = 1000
_INFINITY = 2 * WON
_MOST_CAPTURES = 6


def strategy(argument: str) -> Strategy[HexxagonPosition]:
    if argument not in map(str, range(1, MAX_DEPTH + 1)):
        raise InputError(f"alphabeta needs a depth from 1 to {MAX_DEPTH}, as in alphabeta:3")
    return lambda position, random: best_move(position, int(argument), random)[0]


def best_move(position: HexxagonPosition, depth: int, random: Random) -> tuple[Move, int]:
    """Return a best move, at random among equals, and its value."""
    search = _Search(position)
    board, pieces, player = position.board, position.pieces, position.turn
    moves = search.moves(pieces, player)
    random.shuffle(moves)
    best, alpha = moves[0], -_INFINITY
    for move in moves:
        value = search.try_move(pieces, player, move, position.jumps, depth, alpha, _INFINITY)
        if value > alpha:
            best, alpha = move, value
    return (board.cells[best[1]], board.cells[best[2]]), alpha


class _Search:
    def __init__(self, root: HexxagonPosition) -> None:
        self.board = root.board
        self.searcher = root.turn
        self.players = root.players
        self.next_player = dict(zip(root.players, root.players[1:] + root.players[:1], strict=True))

    def moves(self, pieces: Sequence[int], player: int) -> list[tuple[int, int, int]]:
        """Return each move's gain in material, origin and target."""
        near, far = self.board.near, self.board.far
        own, victims = pieces[player], self.victims(pieces, player)
        moves = []
        for target in members(pieces[0]):
            gain = 2 * (near[target] & victims).bit_count()
            if friends := near[target] & own:
                moves.append((gain + 1, friends.bit_length() - 1, target))
            if jumpers := far[target] & own:
                moves += [(gain, origin, target) for origin in members(jumpers)]
        return moves

    def victims(self, pieces: Sequence[int], player: int) -> int:
        """Return the pieces whose capture by this player changes the searcher's material."""
        ours = pieces[self.searcher]
        return self.board.whole ^ pieces[0] ^ ours if player == self.searcher else ours

    def try_move(
        self,
        pieces: Sequence[int],
        player: int,
        move: tuple[int, int, int],
        jumps: int,
        depth: int,
        alpha: int,
        beta: int,
    ) -> int:
        gain, origin, target = move
        after = self.board.play(pieces, player, origin, target)
        jumps = 0 if gain % 2 else jumps + 1
        return self.value(after, self.next_player[player], jumps, depth - 1, alpha, beta)

    def value(
        self, pieces: Sequence[int], player: int, jumps: int, depth: int, alpha: int, beta: int
    ) -> int:
        """Return the searcher's value if it is between alpha and beta, else a bound beyond."""
        ours = pieces[self.searcher].bit_count()
        theirs = self.victims(pieces, self.searcher).bit_count()
        if not (pieces[0] and ours and theirs) or jumps == MOST_JUMPS:
            rival = max(pieces[p].bit_count() for p in self.players if p != self.searcher)
            return ours - rival + WON * ((ours > rival) - (ours < rival))
        material = ours - theirs
        if not depth:
            return material
        while not pieces[player]:
            player = self.next_player[player]
        sign = 1 if player == self.searcher else -1
        # If the mover cannot end the game, the last ply is worth just its largest gain.
        cannot_end = (
            (theirs if sign > 0 else ours) > _MOST_CAPTURES
            and pieces[0].bit_count() > depth
            and jumps + depth < MOST_JUMPS
        )
        if cannot_end and depth == 1:
            enough = beta - material if sign > 0 else material - alpha
            return material + sign * self.largest_gain(pieces, player, enough)
        moves = sorted(self.moves(pieces, player), reverse=True)
        if not moves:
            return self.value(pieces, self.next_player[player], jumps, depth - 1, alpha, beta)
        reply_only_costs = cannot_end and depth == 2 and len(self.players) == 2
        for move in moves:
            at_best = material + sign * move[0]
            if reply_only_costs and (at_best <= alpha if sign > 0 else at_best >= beta):
                break
            value = self.try_move(pieces, player, move, jumps, depth, alpha, beta)
            alpha, beta = (max(alpha, value), beta) if sign > 0 else (alpha, min(beta, value))
            if alpha >= beta:
                break
        return alpha if sign > 0 else beta

    def largest_gain(self, pieces: Sequence[int], player: int, enough: int) -> int:
        near, far = self.board.near, self.board.far
        own, victims = pieces[player], self.victims(pieces, player)
        largest = 0
        for target in members(pieces[0]):
            gain = 2 * (near[target] & victims).bit_count()
            if gain >= largest:
                if near[target] & own:
                    largest = gain + 1
                elif far[target] & own:
                    largest = gain
                if largest >= enough:
                    break
        return largest
