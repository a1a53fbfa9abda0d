"""Slices' rules for the host, written apart from the firmware's so that each checks the other.

Slices are numbered clockwise from 0, alike on every tile. Which way slice 0 points changes nothing.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

from hexsim.geometry import Cell, neighbours
from hextools.games.game import IllegalMoveError, Move

SliceSet = frozenset[int]

_SIZES = (1, 1, 1, 1, 1, 1, 1, 2, 3)
# The tiles' dealer, as the Lehmer generator that it amounts to.
_MULTIPLIER = 32730
_MODULUS = _MULTIPLIER * 2**15 - 1
_UNUSED_DRAWS = 4


def _draw(last: int, count: int = 1) -> int:
    return last * pow(_MULTIPLIER, count, _MODULUS) % _MODULUS


def _piece(draw: int) -> SliceSet:
    first, size = divmod(draw, len(_SIZES))
    return frozenset((first + offset) % 6 for offset in range(_SIZES[size]))


@dataclass(frozen=True)
class SlicesPosition:
    """An immutable position.

    Attributes:
        pies: The slices in each pie, in the order of the centre's neighbours.
        dealer: The random number that made the preview, from which all later deals follow.
    """

    centre: Cell
    counts_pies: bool
    piece: SliceSet
    preview: SliceSet
    dealer: int
    pies: tuple[SliceSet, ...] = (frozenset(),) * 6
    score: int = 0
    turn: int = 1

    @classmethod
    def first(cls, centre: Cell, counts_pies: bool, seed: int) -> Self:
        first = _draw(seed + 1, _UNUSED_DRAWS + 1)
        return cls(centre, counts_pies, _piece(first), _piece(_draw(first)), _draw(first))

    def moves(self) -> list[Move]:
        pies = zip(neighbours(self.centre), self.pies, strict=True)
        return [(cell,) for cell, pie in pies if not pie & self.piece]

    def after(self, move: Move) -> Self:
        if move not in self.moves():
            raise IllegalMoveError(f"{move} is not one pie with room for {sorted(self.piece)}")
        side = neighbours(self.centre).index(move[0])
        pies = list(self.pies)
        pies[side] |= self.piece
        slices = len(self.piece)
        completed = len(pies[side]) == 6
        for cleared in (side - 1, side, side - 5) if completed else ():
            slices += len(pies[cleared])
            pies[cleared] = frozenset()
        return replace(
            self,
            pies=tuple(pies),
            piece=self.preview,
            preview=_piece(_draw(self.dealer)),
            dealer=_draw(self.dealer),
            score=self.score + (completed if self.counts_pies else slices),
            turn=int(any(map(self.preview.isdisjoint, pies))),
        )

    def scores(self) -> dict[int, int]:
        return {1: self.score}

    def winner(self) -> int:
        return 1

    def to_json(self) -> dict[str, Any]:
        pies = dict(zip(neighbours(self.centre), self.pies, strict=True))
        return {
            "cells": [[*cell, int(bool(pies.get(cell)))] for cell in (self.centre, *pies)],
            "turn": self.turn,
            "pies": [[*cell, sorted(pie)] for cell, pie in pies.items()],
            "piece": sorted(self.piece),
            "preview": sorted(self.preview),
            "mode": "pies" if self.counts_pies else "slices",
            "score": self.score,
        }
