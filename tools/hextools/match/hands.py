"""What a person does at the table: setting up an AI tile, and clicking moves."""

from collections.abc import Iterator, Sequence
from typing import Any

from hexsim import SimTile, Table
from hexsim.geometry import Cell
from hextools.games.bench import Bench
from hextools.games.game import Game
from hextools.match.readout import Readout
from hextools.match.scorer import Scorer

Script = Iterator[float]
"""A generator that acts, and yields the seconds to wait before it goes on."""

GESTURE_S = 0.7
"""Enough for a double click to be made and recognised."""

_GLANCE_S = 0.1
_BOOT_S = 0.2
_RETRY_S = 3


def perform(table: Table, script: Script) -> None:
    """Run a script alongside the table."""
    wait_s = next(script, None)
    if wait_s is not None:
        table.after(wait_s, lambda: perform(table, script))


def choose_on_ai_tile(tile: SimTile, player: int, level: int, most_clicks: int) -> Script:
    """Click an AI tile until it shows a player and a level."""
    yield _BOOT_S
    for path, wanted, clicks in (("app.player", player, 2), ("app.level", level, 1)):
        for _ in range(most_clicks):
            if tile.peek(path) == wanted:
                break
            tile.click(clicks)
            yield GESTURE_S


def play_by_hand(table: Table, game: Game[Any], scorer: Scorer, player: int, level: int) -> Script:
    """Look at the board, work out the level's move, and click it in, to the end of the game."""
    bench = Bench(game, scorer.cells, table.seed * 5 + player)
    while (position := scorer.positions[-1]).turn:
        yield _GLANCE_S
        seen = _readouts(table, scorer.cells[:1])
        if position.turn != player or position is not scorer.positions[-1] or not seen:
            continue
        version = seen[0].version
        if not version or version.ply != len(scorer.moves) or not seen[0].settled:
            continue
        move = game.read_move(bench.choose(seen[0].state, level)[0], scorer.cells, position)
        clicks = game.clicks(move)
        cells = [cell for cell, _ in clicks]
        for cell, count in clicks:
            while position is scorer.positions[-1] and not _lights_agree(table, cells):
                yield _GLANCE_S
            if position is scorer.positions[-1]:
                table[cell].click(count)
                yield GESTURE_S
        # Try again only when the clicked tiles show that the move did not take.
        for _ in range(round(_RETRY_S / _GLANCE_S)):
            if position is scorer.positions[-1]:
                yield _GLANCE_S


def _readouts(table: Table, cells: Sequence[Cell]) -> list[Readout]:
    return [Readout(table[cell]) for cell in cells if cell in table.tiles]


def _lights_agree(table: Table, cells: Sequence[Cell]) -> bool:
    tiles = _readouts(table, cells)
    settled = len(tiles) == len(cells) and all(tile.settled for tile in tiles)
    return settled and len({(tile.version, tile.selection) for tile in tiles}) <= 1
