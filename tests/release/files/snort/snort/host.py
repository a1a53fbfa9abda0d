"""Runs on the PC only: a referee that shares no code with the tiles, and the registration."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from hexsim.geometry import Cell
from hextools.games.game import Game, IllegalMoveError, Move
from hextools.games.kit import adjacency, cell_of, require_board
from hextools.layout import Layout


@dataclass(frozen=True)
class Position:
    beside: dict[Cell, list[Cell]]
    owners: dict[Cell, int]
    turn: int

    def moves(self) -> list[Move]:
        return [
            (cell,)
            for cell, near in self.beside.items()
            if self.turn
            and not self.owners[cell]
            and all(self.owners[other] in (0, self.turn) for other in near)
        ]

    def after(self, move: Move) -> Self:
        if move not in self.moves():
            raise IllegalMoveError(f"{move} is not one empty tile that no enemy touches")
        following = replace(self, owners={**self.owners, move[0]: self.turn}, turn=3 - self.turn)
        return following if following.moves() else replace(following, turn=0)

    def scores(self) -> dict[int, int]:
        return {player: list(self.owners.values()).count(player) for player in (1, 2)}

    def winner(self) -> int:
        scores = self.scores()
        return 1 if scores[1] > scores[2] else 2

    def to_json(self) -> dict[str, Any]:
        cells = [[q, r, owner] for (q, r), owner in self.owners.items()]
        return {"cells": cells, "turn": self.turn}


class Snort(Game[Position]):
    name = "snort"
    package = "snort"
    default_layout = "hex:2"
    player_counts = range(2, 3)
    level_names = ("random", "greedy")
    default_level = 2
    hint = "Click a pulsing tile to take it."

    def seat(self, layout: Layout, players: int) -> Layout:
        require_board(self, layout, players, fewest_tiles=7)
        return layout.with_owners({})

    def players(self, layout: Layout) -> list[int]:
        return [1, 2]

    def start(self, layout: Layout, seed: int) -> Position:
        return Position(adjacency(layout), dict(layout.owners), turn=1)

    def read_state(self, state: bytes, cells: Sequence[Cell], start: Position) -> Position:
        owners = {cell: state[cells.index(cell)] & 3 for cell in start.owners}
        return replace(start, owners=owners, turn=state[-1])

    def read_move(self, move: int, cells: Sequence[Cell], before: Position) -> Move:
        return (cell_of(move, cells),)

    def write_move(self, move: Move, cells: Sequence[Cell], before: Position) -> int:
        return cells.index(move[0])


GAME = Snort()
