"""The board as it lies, as a layout that can be saved or laid again."""

from dataclasses import replace
from typing import Any

from hexsim import InputError, SimTile
from hextools.checks.ledger import read_map
from hextools.checks.readout import Readout
from hextools.display.layout_fit import objection
from hextools.games.ais import is_ai_app
from hextools.games.game import Game
from hextools.layout import Layout
from hextools.stage.stage import Stage
from hextools.web.table.repair import game_under_way, homes_in


def layout_now(stage: Stage) -> Layout:
    """Return the board as it lies, with the first piece of each tile and who moved first."""
    pieces = _pieces_dealt(stage)
    owners = {cell: _seat(tile, pieces) for cell, tile in _board_now(stage).items()}
    layout = Layout("the table", owners)
    layout.require_size()
    record = game_under_way(stage)
    turn = (record.layout if record else stage.layout).turn
    # The first of the colours begins unless a layout says otherwise.
    return replace(layout, turn=turn) if turn in layout.players[1:] else layout


def layout_to_save(stage: Stage) -> Layout:
    """The same, or else raise `InputError`, if it would lack a tile or not load on this table."""
    game, tiles = stage.game, stage.places.tiles.values()
    if len(_board_now(stage)) < sum(not is_ai_app(game, tile.firmware) for tile in tiles):
        raise InputError("The layout was not saved: put the lifted tile down first.")
    layout = layout_now(stage)
    seats = seats_for(layout, game, stage) if game else []
    if game and seats and (cause := objection(game, layout, len(seats))):
        raise InputError(f"The layout was not saved, as it would not load: {cause}.")
    return layout


def seats_for(layout: Layout, game: Game[Any], stage: Stage) -> list[str]:
    """Return the table's seats, fitted to a layout. Pieces need players, so hands take them."""
    seats = [str(seat) for seat in stage.seats.values()]
    if not seats and layout.players:
        seats = ["open"] * game.player_counts[0]
    count = len(game.players(layout))
    return (seats + seats[-1:] * count)[:count] if count in game.player_counts else seats


def _board_now(stage: Stage) -> dict[tuple[int, int], SimTile]:
    """A lifted tile counts as lying where it was, if that place is free."""
    tiles = {tile.cell: tile for tile in stage.places.tiles.values()} | stage.table.tiles
    return {cell: tile for cell, tile in tiles.items() if not is_ai_app(stage.game, tile.firmware)}


def _pieces_dealt(stage: Stage) -> dict[SimTile, int]:
    """For tiles that cannot say: a sketch's, and any that has lost its place in a game."""
    if not stage.game:
        first = dict(enumerate(stage.layout.owners.values()))
        return {tile: first.get(number, 0) for number, tile in stage.places.tiles.items()}
    record = game_under_way(stage)
    return (
        {
            tile: record.layout.owners[record.cells[record.places.index(at)]]
            for tile, at in homes_in(record).items()
        }
        if record
        else {}
    )


def _seat(tile: SimTile, dealt: dict[SimTile, int]) -> int:
    seen = Readout(tile)
    return read_map(seen).owners[tile.cell] if seen.version else dealt.get(tile, seen.seat)
