"""What a person does at the table: setting an AI tile, and clicking moves.

Hands find tiles by what the tiles show, so they keep playing through rough play.
"""

from collections.abc import Callable, Generator, Iterator
from itertools import islice
from random import Random
from typing import Any

from hexsim import SimTile, Table
from hexsim.geometry import distance
from hextools.checks.board import GameBoard
from hextools.checks.ledger import BrokenError
from hextools.checks.readout import Readout, Version
from hextools.checks.record import Record
from hextools.games.ais import MOST_LEVELS, Ai, MindError
from hextools.games.game import Game, Move
from hextools.games.harness import Harness

Script = Iterator[float]
"""An iterator that acts, and yields the seconds to wait before it goes on."""

GESTURE_S = 0.7
"""Enough for a double click to be made and recognised."""

_GLANCE_S = 0.1
_BOOT_S = 0.2
_PATIENCE_S = 5
_RETRY_S = 3
_SPARE_CLICKS = 4


def perform(table: Table, script: Script, then: Callable[[], None] = lambda: None) -> None:
    """Run a script alongside the table, and call `then` once it has ended."""
    wait_s = next(script, None)
    if wait_s is None:
        then()
    else:
        table.after(wait_s, lambda: perform(table, script, then))


def choose_on_ai_tile(tile: SimTile, game: Game[Any], player: int, level: int) -> Script:
    """Click an AI tile until it shows a player and a level.

    It is no generator, since a snapshot cannot copy one, and games begin while this goes on.
    """
    seen = Readout(tile)
    most_tries = max(len(game.level_names), MOST_LEVELS) + _SPARE_CLICKS
    tries = [("player", player, 2)] * most_tries + [("level", level, 1)] * most_tries
    has_booted = False

    def step() -> float | None:
        nonlocal has_booted
        if not has_booted:
            has_booted = True
            return _BOOT_S
        while tries:
            setting, wanted, clicks = tries.pop(0)
            if getattr(seen, setting) != wanted:
                tile.click(clicks)
                return GESTURE_S
        return None

    return iter(step, None)


def try_everything(table: Table, central: SimTile, outer: SimTile) -> Generator[float, None, None]:
    """Make every gesture, and lift and turn a tile, in rounds of ten seconds."""
    while True:
        for tile, clicks in ((central, 1), (outer, 1), (central, 2), (central, 3)):
            yield 1
            tile.click(clicks)
        yield 1
        central.hold(2.2)
        yield 3
        table.lift(outer.cell)
        yield 1
        table.put(outer, rotation=outer.rotation + 1)
        yield 1


def random_moves(board: GameBoard, hands: int, random: Random) -> list[Script]:
    """Return a script for each hand, each with a different legal move, if a game is under way."""
    if not (found := board.newest()):
        return []
    record, version = found
    position = record.entries[version].position
    moves = sorted(position.moves(), key=_by_place) if position.turn else []
    random.shuffle(moves)
    # A scenario counts on its later moves, so a hand ends the game only if it must.
    lasting = (move for move in moves if position.after(move).turn)
    chosen = list(islice(lasting, hands)) or moves[:hands]
    return [_click_in(board, record, version, move) for move in chosen]


def _by_place(move: Move) -> tuple[Move, int, Move]:
    """A referee lists moves in the map's order, which any change of the tiles' timing alters."""
    return move[-1:], distance(move[0], move[-1]) if move else 0, move


def onward_move(board: GameBoard, random: Random, *, may_end: bool) -> Script | None:
    """Return the script of a random move, on cells not yet played if there is one."""
    if not (found := board.newest()):
        return None
    record, version = found
    position = record.entries[version].position
    used = record.played_cells(version)
    moves = list(position.moves()) if position.turn else []
    random.shuffle(moves)
    for move in sorted(moves, key=lambda move: not used.isdisjoint(move[-1:])):
        if may_end or position.after(move).turn:
            return _click_in(board, record, version, move, is_careful=True, is_brisk=True)
    return None


def play_seat(board: GameBoard, player: int, ai: Ai) -> Script:
    """Click an AI's moves for one player, in whatever game is on the table."""
    harness = None
    while True:
        origin = next((seen for seen in board.tiles if seen.cell == 0), None)
        version = origin.version if origin else None
        yield _GLANCE_S
        if not (origin and version and origin.version == version and origin.settled):
            continue
        record = board.ledger.record_of(version)
        if not record or (entry := record.entries[version]).position.turn != player:
            continue
        try:
            if not harness or harness.cells is not record.cells:
                harness = Harness(record.game, record.cells, board.table.seed * 5 + player, ai=ai)
            number, _ = harness.choose(entry.state, ai.level, entry.position)
        except MindError as error:
            raise BrokenError("no-exception", str(error)) from None
        move = record.game.read_move(number, record.cells, entry.position)
        yield from _click_in(board, record, version, move, is_careful=True)
        # Try again only once the move has had time to show: a click too many may end a game.
        for _ in range(round(_RETRY_S / _GLANCE_S)):
            if origin.version == version:
                yield _GLANCE_S


def _click_in(
    board: GameBoard,
    record: Record,
    version: Version,
    move: Move,
    is_careful: bool = False,
    is_brisk: bool = False,
) -> Script:
    """Wait for the move's tiles to show the same.

    A careful hand clicks only settled ones, and a brisk one goes on as soon as its click shows.
    """
    clicks = record.game.clicks(move)
    # The board's own tiles come last, and so count for more than a piece that lies apart.
    lying = [*map(Readout, board.table.tiles.values()), *board.tiles]
    placed = {
        seen.cell: seen for seen in lying if (held := seen.version) and held[:2] == version[:2]
    }
    tiles = [placed.get(record.cells.index(cell)) for cell, _ in clicks]
    involved = [tile for tile in tiles if tile]
    if len(involved) < len(clicks):
        return

    def may_click() -> bool:
        return not is_careful or all(seen.settled for seen in involved)

    for seen, (_, count) in zip(involved, clicks, strict=True):
        for _ in range(round(_PATIENCE_S / _GLANCE_S)):
            if may_click() and len({(each.version, each.selection) for each in involved}) == 1:
                break
            yield _GLANCE_S
        if seen.version != version or not may_click():
            return
        seen.tile.click(count)
        if not is_brisk:
            yield GESTURE_S
            continue
        selection = seen.selection
        for _ in range(round(GESTURE_S / _GLANCE_S)):
            if (seen.version, seen.selection) == (version, selection):
                yield _GLANCE_S
