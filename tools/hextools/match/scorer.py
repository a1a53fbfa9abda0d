"""Follows a game on one tile and has the referee check every state that it holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hexsim.geometry import Cell
from hextools.games.game import Game, IllegalMoveError, Move, Position
from hextools.layout import Layout
from hextools.match.readout import Version


class FoulError(Exception):
    """The tiles hold a state that legal play does not lead to."""


@dataclass(frozen=True)
class Played:
    player: int
    move: Move
    seconds: float


class Scorer:
    """The barrier makes every tile hold every ply, so watching one misses none.

    Attributes:
        positions: What the tile held at each ply, from the start.
        moves: What led from each to the next.
    """

    def __init__(self, game: Game[Any], layout: Layout, cells: Sequence[Cell], seed: int) -> None:
        self.cells = cells
        self.positions: list[Position] = [game.start(layout, seed)]
        self.moves: list[Played] = []
        self._game = game

    def see(self, version: Version, state: bytes, seconds: float) -> None:
        game, ply = self._game, version.ply
        held = game.read_state(state, self.cells, self.positions[0])
        if ply > len(self.positions):
            raise FoulError(f"the tiles went from ply {len(self.moves)} to ply {ply}")
        if ply == 0:
            if held != self.positions[0]:
                raise FoulError("the tiles did not start from the layout's position")
            return
        before = self.positions[ply - 1]
        try:
            move = game.read_move(version.move, self.cells, before)
            expected = before.after(move)
        except IllegalMoveError as error:
            raise FoulError(f"move {ply} is illegal: {error}") from None
        if held != expected:
            raise FoulError(f"move {ply}, {move}, left the tiles in the wrong state")
        # A rival move at the same ply replaces the one that lost.
        self.positions[ply:] = [held]
        self.moves[ply - 1 :] = [Played(before.turn, move, seconds)]
