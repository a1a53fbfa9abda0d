"""Which players an AI moves for."""

from collections.abc import Sequence
from typing import Any

from hexsim import SimTile
from hexsim.geometry import neighbours
from hextools.checks.readout import Readout
from hextools.games.ais import Ai, is_ai_app
from hextools.games.game import Game
from hextools.games.own_mind import MIND_APP
from hextools.stage.game import GameStage
from hextools.stage.stage import Stage


def levels_at_the_board(game: Game[Any], tiles: Sequence[SimTile]) -> dict[int, str]:
    """Return by player what the AI tiles that touch another tile are set to."""
    levels = {}
    lying = {tile.cell: tile for tile in tiles if not tile.lifted}
    ai_apps = {app for app in {tile.firmware for tile in tiles} if is_ai_app(game, app)}
    for cell, tile in lying.items():
        if tile.firmware in ai_apps and not lying.keys().isdisjoint(neighbours(cell)):
            seen = Readout(tile)
            if seen.player:
                is_own = tile.firmware.module == MIND_APP
                levels[seen.player] = _level_name(game, seen.level, is_own)
    return levels


def levels_in_hand(stage: Stage | None) -> dict[int, str]:
    """The same for AI tiles that a simulated hand is still setting, or whose moves it clicks."""
    if not isinstance(stage, GameStage):
        return {}
    ais: dict[int, Ai] = {p: seat.ai for p, seat in stage.seats.items() if seat.ai and seat.by_hand}
    ais |= dict(seat for tile, seat in stage.being_set.items() if tile.number in stage.places.tiles)
    return {player: _level_name(stage.game, ai.level, ai.is_own) for player, ai in ais.items()}


def _level_name(game: Game[Any], level: int, is_own: bool) -> str:
    return f"own mind {level}" if is_own else game.level_names[level - 1]
