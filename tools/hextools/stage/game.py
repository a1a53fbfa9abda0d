"""A stage with a game on it: hands set the game up and see it through, and a ledger checks it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from hexsim import Firmware, InputError, SimTile
from hexsim.engines.base import Engine
from hexsim.geometry import Cell, distance, neighbours
from hextools.checks.board import GameBoard
from hextools.checks.ledger import BrokenError, Ledger
from hextools.checks.readout import PHASES, Readout, Version
from hextools.games.ais import Ai, find_ai
from hextools.games.game import Game
from hextools.games.registry import find_game
from hextools.inputs.toml_errors import blaming
from hextools.layout import PLAYER_NAMES, Layout
from hextools.stage.hands import (
    GESTURE_S,
    choose_on_ai_tile,
    onward_move,
    perform,
    play_seat,
)
from hextools.stage.minds import Minds
from hextools.stage.seats import parse_seats
from hextools.stage.setup import TableSetup
from hextools.stage.stage import Action, Stage
from hextools.stage.stall import likely_cause

_PATIENCE_S = {"uart": 60, "ir": 180, "ir-raw": 180}
_START_ATTEMPTS = 5
_MOVE_S = 2
_TILES_NAMED = 8


class StalledError(Exception):
    """A game has stopped making progress. `tiles` are those that it is waiting for."""

    def __init__(
        self, seconds: float, why: str, tiles: Sequence[Cell], cause: str | None = None
    ) -> None:
        super().__init__(seconds, why, tiles, cause)
        self.seconds, self.why, self.tiles, self.cause = seconds, why, tiles, cause

    def __str__(self) -> str:
        named = ", ".join(map(str, self.tiles[:_TILES_NAMED]))
        if len(self.tiles) > _TILES_NAMED:
            named += f" and {len(self.tiles) - _TILES_NAMED} more"
        waiting = f"no progress by {self.seconds:.1f} s: waiting for tiles {named} {self.why}"
        return f"{waiting}. The likely cause: {self.cause}" if self.cause else waiting


class GameStage(Stage):
    """Whatever waits may raise `StalledError`, or `BrokenError` once an invariant is broken.

    Args:
        refereed: Whether the ledger watches the tiles. If not, no move is known or played by hand.

    Attributes:
        ai_tiles: The latest AI tile of each player.
        being_set: The AI tiles that a hand is still clicking, with the player and AI that it wants.
        mapping_s: From the double click until every tile was ready to play.
        twin_tiles: Those that were laid for the setup's second game.
    """

    game: Game[Any]
    ledger: Ledger

    def __init__(
        self, setup: TableSetup, folder: Path = Path(), *, refereed: bool = True, **options: Any
    ) -> None:
        with blaming("game"):
            self.game = find_game(setup.game or "", folder)
        self.ai_tiles: dict[int, SimTile] = {}
        self.being_set: dict[SimTile, tuple[int, Ai]] = {}
        self.mapping_s = 0.0
        self.twin_tiles: list[SimTile] = []
        self._twin: Layout | None = None
        self._refereed = refereed
        self._has_begun = False
        self._ai_cells: set[Cell] = set()
        super().__init__(setup, folder, **options)

    def add(self, cell: Cell, firmware: Firmware | None = None, **settings: Any) -> SimTile:
        tile = super().add(cell, firmware, **settings)
        if self._refereed:
            self.ledger.track(tile)
        return tile

    def apply(self, action: Action) -> None:
        super().apply(action)
        self.ledger.note_power_cuts()

    def flash(
        self, tile: SimTile, name: str | None, *, spread: bool = False, key: str | None = None
    ) -> None:
        super().flash(tile, name, spread=spread, key=key)
        if spread:
            for record in self.ledger.records.values():
                record.ending = record.ending or "game abandoned"

    def attach_ai(
        self, player: int, level: int | Ai, cell: Cell | None = None, engine: Engine | None = None
    ) -> SimTile:
        """Pick up an AI tile and, as the table runs, set it by clicks and put it by the board."""
        table = self.table
        ai = level if isinstance(level, Ai) else find_ai(self.game, level)
        place = cell or self._free_edge(player)
        self._ai_cells.add(place)
        tile = self.ai_tiles[player] = self.add(place, ai.app, engine=engine)
        table.lift(place)
        if ai.file:
            self._minds.track(tile, ai)

        def put_down() -> None:
            del self.being_set[tile]
            if not tile.lifted or tile.number not in self.places.tiles:
                return
            if tile.cell in table.tiles:
                # It is now for whoever took its place to put down.
                self.places.lift(tile)
            else:
                table.put(tile)

        self.being_set[tile] = player, ai
        perform(table, choose_on_ai_tile(tile, self.game, player, ai.level), then=put_down)
        return tile

    def begin(self) -> None:
        """If there are players, take the game as far as the setup says, and seat the hands."""
        if self._has_begun or not self.seats:
            return
        self._has_begun = True
        if self.setup.start == "setup":
            self.set_up()
        else:
            self._start_games()
        for player, seat in self.seats.items():
            if seat.ai and seat.by_hand:
                perform(self.table, play_seat(self.board, player, seat.ai))
        self.start_us = self.table.now_us

    def set_up(self, layout: Layout | None = None) -> None:
        """Click the board, or the tiles of another layout, into setup and each to its seat."""
        layout = layout or self.layout
        self.pause(0.5)
        self.table[layout.start_cell()].click()
        self._await("to enter setup", lambda tile: tile.phase == "setup", layout)
        for cell, seat in layout.owners.items():
            for _ in range(seat):
                self.table[cell].click()
        self.pause(GESTURE_S * max(layout.owners.values()))

    def start(self, layout: Layout | None = None) -> None:
        """Set up, double-click, and wait until every tile holds the first position."""
        layout = layout or self.layout
        self.set_up(layout)
        origin = Readout(self.table[layout.start_cell()])

        def has_given_up() -> bool:
            return origin.phase in ("refused", "idle") and not origin.will_retry

        for _ in range(_START_ATTEMPTS):
            clicked_s = self.table.seconds
            origin.tile.click(2)
            self.pause(GESTURE_S)
            self._await("to be mapped", lambda tile: tile.version or has_given_up(), layout)
            if origin.version:
                self.mapping_s = self.table.seconds - clicked_s
                return
            self.pause(2)
        board = GameBoard(self.table, layout, self.ledger)
        raise _stalled(board, "to accept a start", [origin.tile.cell])

    def play_on(self, share: float | None = None, layout: Layout | None = None) -> None:
        """Have hands click random moves to the end, or until a share of the cells is played.

        Short of the end, they leave it to AI tiles to move for their players and to end the game.
        """
        board = GameBoard(self.table, layout or self.layout, self.ledger)
        random = Random(f"{self.setup.seed}/onward/{self.table.now_us}")

        def has_moved_past(version: Version) -> bool:
            return any(seen.version != version for seen in board.tiles)

        last, since_s = None, self.table.seconds
        while found := board.newest():
            record, version = found
            if version != last:
                last, since_s = version, self.table.seconds
            elif self.table.seconds - since_s > _PATIENCE_S[self.table.link]:
                raise BrokenError("further-move", f"no move follows ply {version.ply}")
            if share and len(record.played_cells(version)) >= share * len(record.cells):
                return
            if not (script := onward_move(board, random, may_end=not share)):
                return
            if layout or not share or record.entries[version].position.turn not in self.ai_tiles:
                for wait_s in script:
                    self.pause(wait_s)
            self.pause(0.1)
            self.wait_until(partial(has_moved_past, version), _MOVE_S)
        raise BrokenError("game-survives", "the game was lost while hands played it")

    def next_move(self) -> None:
        """Run until one more move has been made."""
        board = self.board
        plies = len(board.moves)
        if self.wait_until(lambda: len(board.moves) > plies, _PATIENCE_S[self.table.link]):
            return
        player = board.position.turn
        pieces = [cell for cell, seat in self.layout.owners.items() if seat == player]
        movers = [self.ai_tiles[player].cell] if player in self.ai_tiles else pieces
        holdup = board.holdup() or (f"to move for {PLAYER_NAMES[player]}", movers)
        raise _stalled(board, *holdup)

    def finish(self) -> None:
        """Run until the layout's game is over and every tile knows it."""
        self.begin()
        self.ledger.require_unbroken()
        self.board.require_as_laid()
        while not self.board.is_over:
            self.next_move()
        self._await("to learn the result", lambda tile: tile.phase == "over" and tile.settled)
        self.ledger.check_all()
        self.ledger.require_unbroken()

    def _start_games(self) -> None:
        share = self.setup.opening
        if self._twin:
            self.start(self._twin)
            if share:
                self.play_on(share, self._twin)
        earlier = set(self.ledger.records)
        self.start()
        if earlier and (version := self.board.tiles[0].version) and version[:2] in earlier:
            raise BrokenError("distinct-names", "the game has the name of its twin")
        if share:
            self.play_on(share)

    def _lay_twin(self, layout: Layout, shift: Cell) -> None:
        owners = {(q + shift[0], r + shift[1]): seat for (q, r), seat in layout.owners.items()}
        if any(near in layout.owners for cell in owners for near in (cell, *neighbours(cell))):
            raise InputError("the second board must not touch the first")
        self._twin = Layout(layout.name, owners, layout.turn)
        self.twin_tiles = [self.add(cell) for cell in owners]

    def _lay_out(self, layout: Layout) -> None:
        game = self.game
        if self.setup.players is not None:
            with blaming("players"):
                seats = parse_seats(game, self.setup.players, self.folder, allow_open=True)
            layout = game.seat(layout, len(seats))
            self.seats = dict(zip(game.players(layout), seats, strict=True))
        self.ledger = Ledger(game, self.table)
        self._minds = Minds(self.table, self.ledger, game)
        self.board = GameBoard(self.table, layout, self.ledger)
        super()._lay_out(layout)
        if self.setup.twin:
            with blaming("twin"):
                self._lay_twin(layout, self.setup.twin)
        spares = iter(self._spare_engines)
        for player, seat in self.seats.items():
            if seat.ai and not seat.by_hand:
                self.attach_ai(player, seat.ai, engine=next(spares, None))

    def _await(
        self, why: str, is_done: Callable[[Readout], object], layout: Layout | None = None
    ) -> None:
        """Run until every tile is done, for as long as the board keeps getting further."""
        board = GameBoard(self.table, layout or self.layout, self.ledger)
        if not self.wait_until(
            lambda: all(map(is_done, board.tiles)),
            _PATIENCE_S[self.table.link],
            lambda: sum(2 * PHASES.index(seen.phase) + seen.has_reported for seen in board.tiles),
        ):
            waiting = [seen.tile.cell for seen in board.tiles if not is_done(seen)]
            raise _stalled(board, why, waiting)

    def _free_edge(self, player: int) -> Cell:
        """Return a free cell on the board's rim, near the player's first piece."""
        owners = self.layout.owners
        home = next((cell for cell in owners if owners[cell] == player), self.layout.cells[0])
        taken = {*owners, *self.table.tiles, *self._ai_cells}
        rim = [cell for tile in owners for cell in neighbours(tile) if cell not in taken]
        if not rim:
            raise InputError("no edge is free for an AI tile")

        def awkwardness(cell: Cell) -> tuple[bool, int]:
            return sum(other in taken for other in neighbours(cell)) > 3, distance(cell, home)

        return min(rim, key=awkwardness)


def _stalled(board: GameBoard, why: str, tiles: Sequence[Cell]) -> StalledError:
    return StalledError(board.table.seconds, why, tiles, likely_cause(board))


def make_stage(setup: TableSetup, folder: Path = Path(), **options: Any) -> Stage:
    return (Stage if setup.game is None else GameStage)(setup, folder, **options)
