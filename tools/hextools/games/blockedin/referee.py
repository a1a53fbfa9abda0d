"""BlockedIn for the host, written apart from the firmware so that each checks the other."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from hexsim.geometry import Cell
from hextools.games.blockedin.shapes import Shape, corners, pieces, shape_of
from hextools.games.game import IllegalMoveError, Move
from hextools.games.kit import sides, sole_leader
from hextools.layout import Layout

FULL_HAND_BONUS = 15
SINGLE_LAST_BONUS = 20


@dataclass(frozen=True)
class BlockedInPosition:
    """An immutable position.

    Attributes:
        layout: The board. Its pieces are the starting cells, each kept for its player.
        owners: The cells that are covered.
        hands: Each player's pieces. One who passes gives them up.
    """

    layout: Layout = field(repr=False, compare=False)
    owners: Mapping[Cell, int]
    hands: Mapping[int, frozenset[Shape]]
    points: Mapping[int, int]
    turn: int

    @classmethod
    def first(cls, layout: Layout, turn: int) -> Self:
        hands = dict.fromkeys(layout.players, frozenset(pieces(layout.square).values()))
        return cls(layout, {}, hands, dict.fromkeys(hands, 0), turn)

    def moves(self) -> list[Move]:
        """Return the placements, or else the pass."""
        return (sorted(set(self._placements())) or [()]) if self.turn else []

    def after(self, move: Move) -> Self:
        player = self.turn
        if not player:
            raise IllegalMoveError("the game is over")
        hand: frozenset[Shape] = frozenset()
        points = len(move)
        if move:
            hand = self.hands[player] - {self._check(move)}
            if not hand:
                points += SINGLE_LAST_BONUS if len(move) == 1 else FULL_HAND_BONUS
        elif placement := next(self._placements(), None):
            raise IllegalMoveError(f"player {player} may not pass, since {placement} fits")
        hands = {**self.hands, player: hand}
        playing = [other for other in sorted(hands) if hands[other]]
        return replace(
            self,
            owners={**self.owners, **dict.fromkeys(move, player)},
            hands=hands,
            points={**self.points, player: self.points[player] + points},
            turn=next((other for other in playing if other > player), min(playing, default=0)),
        )

    def scores(self) -> dict[int, int]:
        return dict(self.points)

    def winner(self) -> int | None:
        return sole_leader(self.points)

    def to_json(self) -> dict[str, Any]:
        return {
            "cells": [[*cell, self.owners.get(cell, 0)] for cell in self.layout.owners],
            "turn": self.turn,
            "starts": [[*cell, seat] for cell, seat in self.layout.owners.items() if seat],
            "players": [
                {
                    "player": player,
                    "points": self.points[player],
                    "hand": [[list(cell) for cell in shape] for shape in sorted(hand)],
                }
                for player, hand in self.hands.items()
            ],
        }

    def _check(self, move: Move) -> Shape:
        """Return the piece that a legal placement uses."""
        piece = pieces(self.layout.square).get(shape_of(move))
        if piece is None:
            raise IllegalMoveError(f"{move} is no piece")
        if piece not in self.hands[self.turn]:
            raise IllegalMoveError(f"player {self.turn} has already placed that piece")
        if closed := set(move) - self._open_cells():
            raise IllegalMoveError(
                f"{min(closed)} is off the board, covered, another player's starting cell, "
                "or along an edge of the mover's colour"
            )
        if self._corners().isdisjoint(move):
            raise IllegalMoveError("the piece covers no starting cell and touches no corner")
        return piece

    def _placements(self) -> Iterator[Move]:
        open_cells = self._open_cells()
        hand = self.hands[self.turn]
        shapes = [shape for shape, piece in pieces(self.layout.square).items() if piece in hand]
        for q, r in self._corners() & open_cells:
            for shape in shapes:
                for dq, dr in shape:
                    if all((q - dq + x, r - dr + y) in open_cells for x, y in shape):
                        yield tuple((q - dq + x, r - dr + y) for x, y in shape)

    def _open_cells(self) -> set[Cell]:
        cells = {cell for cell, seat in self.layout.owners.items() if seat in (0, self.turn)}
        return cells.difference(self.owners, self._from_own(sides(self.layout.square)))

    def _corners(self) -> set[Cell]:
        starts = {cell for cell, seat in self.layout.owners.items() if seat == self.turn}
        return starts | self._from_own(corners(self.layout.square))

    def _from_own(self, steps: Iterable[Cell]) -> set[Cell]:
        own = [cell for cell, owner in self.owners.items() if owner == self.turn]
        return {(q + dq, r + dr) for dq, dr in steps for q, r in own}
