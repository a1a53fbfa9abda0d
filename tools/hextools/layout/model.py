"""A layout: which cells hold a tile, and whose piece stands on each."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from hexbuild.errors import InputError
from hexsim.geometry import Cell, distance, hops_from
from hexsim.limits import MAX_TILES

MAX_GAME_TILES = 128
PLAYER_NAMES = {1: "red", 2: "blue", 3: "green", 4: "magenta"}


@dataclass(frozen=True)
class Layout:
    """Which cells hold a tile, and whose piece stands on each.

    Attributes:
        name: The file or name that it came from, for messages.
        owners: Each cell's player, or 0.
        turn: Who moves first, or 0 to leave it to the game.
        square: Whether the cells are squares, which only the arena can play on.
    """

    name: str
    owners: Mapping[Cell, int]
    turn: int = 0
    square: bool = False

    @property
    def cells(self) -> list[Cell]:
        """A list of the cells, in the order that they were given."""
        return list(self.owners)

    @property
    def players(self) -> list[int]:
        """A sorted list of the players who have a piece."""
        return sorted(set(self.owners.values()) - {0})

    def to_json(self) -> dict[str, Any]:
        cells = [[q, r, owner] for (q, r), owner in self.owners.items()]
        return {"cells": cells, "turn": self.turn or min(self.players, default=1)}

    def with_owners(self, owners: Mapping[Cell, int]) -> Self:
        """Return the same tiles with just these pieces."""
        return replace(self, owners={cell: owners.get(cell, 0) for cell in self.owners})

    def start_cell(self) -> Cell:
        """Return the tile to double-click: a piece of whoever moves first, else a central blank."""
        leads = self.turn in self.players[1:]
        fitting = [cell for cell, owner in self.owners.items() if owner == self.turn * leads]
        centre = self.centre()
        return min(fitting or self.cells, key=lambda cell: distance(cell, centre))

    def centre(self) -> Cell:
        count = len(self.owners)
        q, r = (round(sum(axis) / count) for axis in zip(*self.owners, strict=True))
        return q, r

    def require_size(self, fewest: int = 1, most: int = MAX_TILES, what: str = "a table") -> None:
        count = len(self.owners)
        if not count:
            raise InputError(f"{self.name}: the layout is empty")
        if count > most:
            raise InputError(f"{self.name}: {count:,} tiles, but {what} takes at most {most:,}")
        if count < fewest:
            raise InputError(f"{self.name}: {count:,} tiles, but {what} needs at least {fewest}")

    def require_connected(self) -> None:
        first = self.cells[0]
        reached = hops_from([first], self.owners)
        for cell in self.owners:
            if cell not in reached:
                raise InputError(
                    f"{self.name}: the layout is disconnected: no tiles join {first} to {cell}"
                )
