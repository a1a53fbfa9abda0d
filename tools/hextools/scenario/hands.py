"""Hands that keep playing through rough play. They find tiles by what the tiles show."""

from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Any

from hexsim.geometry import Cell
from hextools.games.bench import Bench
from hextools.games.game import Game, Move
from hextools.match import Readout, Version
from hextools.match.hands import GESTURE_S, Script, choose_on_ai_tile
from hextools.scenario.ledger import Record

if TYPE_CHECKING:
    from hextools.scenario.stage import Stage

_GLANCE_S = 0.1
_PATIENCE_S = 5


def newest(stage: "Stage") -> tuple[Record, Version] | None:
    """Return the highest version on the layout's tiles, with the record of its game."""
    versions = [version for tile in stage.board_tiles() if (version := Readout(tile).version)]
    version = max(versions, default=None)
    record = stage.ledger.record_of(version) if stage.ledger and version else None
    return (record, version) if record and version else None


def random_moves(stage: "Stage", hands: int, random: Random) -> list[Script]:
    """Return a script for each hand, each with a different legal move, if a game is under way."""
    if not (found := newest(stage)):
        return []
    record, version = found
    position = record.entries[version].position
    moves = list(position.moves()) if position.turn else []
    chosen = random.sample(moves, min(hands, len(moves)))
    return [_click_in(stage, record, version, move) for move in chosen]


def take_seat(stage: "Stage", player: int, level: int) -> Script:
    """Click a level's moves for one player, in whatever game is on the table."""
    while True:
        yield _GLANCE_S * 2
        if not (found := newest(stage)):
            continue
        record, version = found
        entry = record.entries[version]
        if entry.position.turn == player:
            bench = Bench(record.game, record.cells, stage.table.now_us % 2**24)
            number, _ = bench.choose(entry.state, level)
            move = record.game.read_move(number, record.cells, entry.position)
            yield from _click_in(stage, record, version, move)
            yield GESTURE_S


def hold_ai(stage: "Stage", game: Game[Any], cell: Cell, player: int, level: int) -> Script:
    """Set an AI tile in the hand, then put it down."""
    table = stage.table
    tile = table.add(cell, game.ai_app)
    table.lift(cell)
    yield from choose_on_ai_tile(tile, player, level, len(game.level_names) + 4)
    if tile.lifted and cell not in table.tiles:
        table.put(tile)


def _click_in(stage: "Stage", record: Record, version: Version, move: Move) -> Script:
    clicks = record.game.clicks(move)
    placed = {
        seen.cell: seen
        for seen in map(Readout, stage.table.tiles.values())
        if (held := seen.version) and held[:2] == version[:2]
    }
    tiles = [placed.get(record.cells.index(cell)) for cell, _ in clicks]
    involved = [tile for tile in tiles if tile]
    if len(involved) < len(clicks):
        return
    for seen, (_, count) in zip(involved, clicks, strict=True):
        for _ in range(round(_PATIENCE_S / _GLANCE_S)):
            if _show_the_same(involved):
                break
            yield _GLANCE_S
        if seen.version != version:
            return
        seen.tile.click(count)
        yield GESTURE_S


def _show_the_same(tiles: Sequence[Readout]) -> bool:
    return len({(tile.version, tile.selection) for tile in tiles}) == 1
