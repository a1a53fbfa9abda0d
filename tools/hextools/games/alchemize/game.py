"""Ties Alchemize's firmware to its referee."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from hexbuild.errors import InputError
from hexgames.alchemize.rules import GEM, POTION
from hexsim.geometry import Cell
from hextools.games.alchemize.experiments import EXPERIMENTS
from hextools.games.alchemize.referee import AlchemizePosition
from hextools.games.game import Game, Move, Strategy
from hextools.games.kit import cell_of, first_player, require_board
from hextools.layout import Layout

FEWEST_TILES = 7


class Alchemize(Game[AlchemizePosition]):
    name = "alchemize"
    package = "hexgames.alchemize"
    default_layout = "hex:3"
    player_counts = range(2, 3)
    level_names = ("easy", "medium", "hard", "insane", "master")
    default_level = 3
    hint = (
        "Click a pulsing tile to put a potion on it. Gems grow between rival potions, "
        "and a tile between two of yours collapses and goes dark."
    )

    def seat(self, layout: Layout, players: int) -> Layout:
        require_board(self, layout, players, FEWEST_TILES)
        if max(layout.owners.values()) > 2:
            raise InputError(f"{layout.name}: alchemize has only red and blue potions")
        if all(layout.owners.values()):
            raise InputError(f"{layout.name}: there is no empty cell for a potion")
        if layout.turn > 1 and (first_player(layout) or 1) != layout.turn:
            raise InputError(f"{layout.name}: red moves first, unless both players have a potion")
        return layout

    def players(self, layout: Layout) -> list[int]:
        return [1, 2]

    def start(self, layout: Layout, seed: int) -> AlchemizePosition:
        return AlchemizePosition.first(layout, first_player(layout) or 1)

    def read_state(
        self, state: bytes, cells: Sequence[Cell], start: AlchemizePosition
    ) -> AlchemizePosition:
        held = dict(zip(cells, state, strict=False))

        def owners(kind: int) -> dict[Cell, int]:
            return {cell: byte - kind for cell, byte in held.items() if byte - kind in (1, 2)}

        empty = frozenset(cell for cell, byte in held.items() if byte < GEM)
        return replace(start, empty=empty, potions=owners(POTION), gems=owners(GEM), turn=state[-1])

    def read_move(self, move: int, cells: Sequence[Cell], before: AlchemizePosition) -> Move:
        return (cell_of(move, cells),)

    def write_move(self, move: Move, cells: Sequence[Cell], before: AlchemizePosition) -> int:
        return cells.index(move[0])

    def objection_to(
        self,
        click: tuple[Cell, int],
        position: AlchemizePosition,
        selection: int,
        cells: Sequence[Cell],
    ) -> str | None:
        cell, _ = click
        if cell in position.empty:
            return None
        if cell in position.potions or cell in position.gems:
            return f"That tile holds a {'gem' if cell in position.gems else 'potion'} already."
        return "That tile touched two potions of one colour, so it has collapsed for good."

    def baselines(self) -> Mapping[str, Callable[[str], Strategy[AlchemizePosition]]]:
        return EXPERIMENTS
