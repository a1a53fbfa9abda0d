"""Ties Hexxagon's firmware to its referee."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import TYPE_CHECKING

from hexbuild.errors import InputError
from hexsim.geometry import Cell
from hextools.games import jit
from hextools.games.game import Game, Move, Strategy
from hextools.games.hexxagon import alphabeta, compiled, original
from hextools.games.hexxagon.referee import HexxagonPosition, members
from hextools.games.kit import cell_of, require_board
from hextools.layout import PLAYER_NAMES, Layout
from hextools.layout.seating import spread_seats

if TYPE_CHECKING:
    from hexgames.contracts import Mind

FEWEST_TILES = 12

# Three players take opposite pairs of corners. Four cannot share six corners, so each gets one of
# four edge cells that stand in a rectangle about the centre.
_CLASSIC_SEATS = {
    3: {(0, -4): 1, (0, 4): 1, (4, -4): 2, (-4, 4): 2, (4, 0): 3, (-4, 0): 3},
    4: {(-1, -3): 1, (4, -3): 2, (1, 3): 3, (-4, 3): 4},
}


def _within_reach(layout: Layout) -> Layout:
    """Leave out the islands that no piece can get to, which only the arena's layouts have."""
    position = HexxagonPosition.from_owners(layout.owners)
    cells = (position.board.cells[number] for number in members(position.playable()))
    return replace(layout, owners={cell: layout.owners[cell] for cell in cells})


def _can_force_a_win(position: HexxagonPosition, player: int, plies: int) -> bool:
    if not (position.turn and plies):
        return not position.turn and position.winner() == player
    wins = (_can_force_a_win(position.after(move), player, plies - 1) for move in position.moves())
    return any(wins) if position.turn == player else all(wins)


class Hexxagon(Game[HexxagonPosition]):
    name = "hexxagon"
    package = "hexgames.hexxagon"
    default_layout = "classic"
    player_counts = range(2, 5)
    level_names = ("1", "2", "3", "4", "5", "6", "7", "8")
    own_apps = MappingProxyType({8: "deep"})
    default_level = 5
    hint = "Click a pulsing piece, then an empty tile: one step away clones it, two steps jump."

    def own_mind(self, level: int) -> "Callable[..., Mind]":
        return compiled.Mind if jit.is_wanted() else super().own_mind(level)

    def seat(self, layout: Layout, players: int) -> Layout:
        if layout.square:
            raise InputError(f"{layout.name}: hexxagon is not played on squares")
        require_board(self, layout, players, FEWEST_TILES)
        if not layout.players:
            layout = spread_seats(layout, players)
        elif layout.name == "classic" and players in _CLASSIC_SEATS:
            layout = layout.with_owners(_CLASSIC_SEATS[players])
        layout = _within_reach(layout)
        layout.require_size(FEWEST_TILES, what="a game of hexxagon, within reach of its pieces,")
        colours = ", ".join(PLAYER_NAMES[player] for player in layout.players)
        if len(layout.players) == 1:
            raise InputError(
                f"{layout.name}: only one player ({colours}) has pieces; a game needs two or more"
            )
        if all(layout.owners.values()):
            raise InputError(f"{layout.name}: there is no empty cell to move to")
        if len(layout.players) != players:
            raise InputError(
                f"{layout.name}: {len(layout.players)} players have pieces ({colours}), "
                f"but there are {players} seats"
            )
        if layout.turn and layout.turn not in layout.players:
            # As in play, the turn passes over a player with no pieces.
            later = [player for player in layout.players if player > layout.turn]
            layout = replace(layout, turn=(later or layout.players)[0])
        return layout

    def start(self, layout: Layout, seed: int) -> HexxagonPosition:
        return HexxagonPosition.from_owners(layout.owners, layout.turn)

    def read_state(
        self, state: bytes, cells: Sequence[Cell], start: HexxagonPosition
    ) -> HexxagonPosition:
        pieces = [0] * len(start.pieces)
        for cell, owner in zip(cells, state, strict=False):
            pieces[owner] |= 1 << start.board.numbers[cell]
        return replace(start, pieces=tuple(pieces), turn=state[-1], jumps=state[-3])

    def read_move(self, move: int, cells: Sequence[Cell], before: HexxagonPosition) -> Move:
        return cell_of(move >> 8, cells), cell_of(move & 0xFF, cells)

    def write_move(self, move: Move, cells: Sequence[Cell], before: HexxagonPosition) -> int:
        origin, target = move
        return cells.index(origin) << 8 | cells.index(target)

    def hint_for(self, position: HexxagonPosition, selection: int, cells: Sequence[Cell]) -> str:
        if not selection:
            return self.hint
        return "Now click a lit empty tile: one step away clones the piece, two steps jump."

    def why_out(self, position: HexxagonPosition, player: int) -> str | None:
        return None if position.pieces[player] else "no piece is left"

    def is_won_at_once(self, position: HexxagonPosition) -> bool:
        return _can_force_a_win(position, position.turn, plies=3)

    def baselines(self) -> Mapping[str, Callable[[str], Strategy[HexxagonPosition]]]:
        return {
            "original-scored": partial(original.strategy, original.scored),
            "original-counter": partial(original.strategy, original.counter),
            "alphabeta": alphabeta.strategy,
        }
