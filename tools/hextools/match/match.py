"""Sets a game up on a table and sees it through."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hexsim import InputError, SimTile, Table
from hexsim.engines.base import Engine
from hexsim.geometry import Cell, distance, neighbours
from hextools.games.game import Game, Position
from hextools.layout import PLAYER_NAMES, Layout
from hextools.match.hands import GESTURE_S, Script, choose_on_ai_tile, perform, play_by_hand
from hextools.match.readout import Readout
from hextools.match.scorer import FoulError, Played, Scorer
from hextools.match.seats import Seat

_STEP_S = 0.1
_PATIENCE_S = {"uart": 60, "ir": 180}
_START_ATTEMPTS = 5
_STAGES = ("off", "idle", "setup", "refused", "mapping", "joining", "playing", "over")
_TILES_NAMED = 8


class StalledError(Exception):
    """A game has stopped making progress. `tiles` are those that it is waiting for."""

    def __init__(self, seconds: float, why: str, tiles: Sequence[Cell]) -> None:
        super().__init__(seconds, why, tiles)
        self.seconds, self.why, self.tiles = seconds, why, tiles

    def __str__(self) -> str:
        named = ", ".join(map(str, self.tiles[:_TILES_NAMED]))
        if len(self.tiles) > _TILES_NAMED:
            named += f" and {len(self.tiles) - _TILES_NAMED} more"
        return f"no progress by {self.seconds:.1f} s: waiting for tiles {named} {self.why}"


class Match:
    """Lays a game's tiles on a table. `start` and `finish` then run that table.

    Args:
        seats: One for each player, in the order of their colours.
        engines: Engines for particular cells, in place of the table's.
        ai_engine: The same for the AI tiles.
        scored: Whether to follow the game on one tile. Rough play may take that tile away.

    Attributes:
        layout: The board with its first pieces.
        seats: The seats by player.
        ai_tiles: The AI tiles by player.
        on_step: Called every tenth of a simulated second while the match runs the table.
        mapping_s: From the double click until every tile was ready to play.
    """

    def __init__(
        self,
        table: Table,
        game: Game[Any],
        layout: Layout,
        seats: Sequence[Seat],
        *,
        engines: Mapping[Cell, Engine] | None = None,
        ai_engine: Engine | None = None,
        scored: bool = True,
    ) -> None:
        self._scored = scored
        self.table = table
        self.game = game
        self.layout = game.seat(layout, len(seats))
        self.seats = dict(zip(game.players(self.layout), seats, strict=True))
        self.ai_tiles: dict[int, SimTile] = {}
        self.on_step: Callable[[], None] = lambda: None
        self.mapping_s = 0.0
        self._scorer: Scorer | None = None
        self._seen: object = None
        self._ai_cells: set[Cell] = set()
        app = game.app
        for cell in self.layout.cells:
            table.add(cell, app, engine=(engines or {}).get(cell))
        for player, seat in self.seats.items():
            if seat.level and not seat.by_hand:
                self.attach_ai(player, seat.level, engine=ai_engine)

    @property
    def board(self) -> list[Readout]:
        """The tiles that now lie on the layout's cells."""
        tiles = self.table.tiles
        return [Readout(tiles[cell]) for cell in self.layout.owners if cell in tiles]

    @property
    def cells(self) -> Sequence[Cell]:
        """The coordinates of each of the map's cell numbers, once the game has started."""
        return self._scorer.cells if self._scorer else []

    @property
    def positions(self) -> Sequence[Position]:
        return self._scorer.positions if self._scorer else []

    @property
    def moves(self) -> Sequence[Played]:
        return self._scorer.moves if self._scorer else []

    @property
    def is_over(self) -> bool:
        return bool(self.positions) and not self.positions[-1].turn

    def tiles_agree(self) -> bool:
        board = self.board
        held = {(tile.version, tile.state) for tile in board}
        return len(board) == len(self.layout.owners) and len(held) == 1 and bool(board[0].version)

    def attach_ai(
        self, player: int, level: int, cell: Cell | None = None, engine: Engine | None = None
    ) -> SimTile:
        """Pick up an AI tile and, as the table runs, set it by clicks and put it by the board."""
        table = self.table
        place = cell or self._free_edge(player)
        self._ai_cells.add(place)
        tile = self.ai_tiles[player] = table.add(place, self.game.ai_app, engine=engine)
        table.lift(place)

        def script() -> Script:
            yield from choose_on_ai_tile(tile, player, level, len(self.game.level_names) + 4)
            if tile.lifted and place not in table.tiles:
                table.put(tile)

        perform(table, script())
        return tile

    def set_up(self) -> None:
        """Click the board into setup, and each tile to its seat."""
        self._pause(0.5)
        self.table[self.layout.starter()].click()
        self._await("to enter setup", lambda tile: tile.phase == "setup")
        for cell, seat in self.layout.owners.items():
            for _ in range(seat):
                self.table[cell].click()
        self._pause(GESTURE_S * max(self.layout.owners.values()))

    def start(self) -> None:
        """Set up, double-click, and wait until every tile holds the first position."""
        self.set_up()
        starter = Readout(self.table[self.layout.starter()])
        for _ in range(_START_ATTEMPTS):
            clicked_s = self.table.seconds
            starter.tile.click(2)
            self._pause(GESTURE_S)
            # Very heavy loss can make a tile seem lifted, which calls the wave off.
            self._await(
                "to be mapped", lambda tile: tile.version or starter.phase in ("refused", "idle")
            )
            if starter.version:
                self.mapping_s = self.table.seconds - clicked_s
                if self._scored:
                    self._begin_scoring(starter)
                return
            self._pause(2)
        raise StalledError(self.table.seconds, "to accept a start", [starter.tile.cell])

    def finish(self) -> None:
        """Run until the game is over and every tile knows it."""
        if not self._scorer:
            self.start()
        while not self.is_over:
            self.next_move()
        self._await("to learn the result", lambda tile: tile.phase == "over" and tile.settled)

    def next_move(self) -> None:
        """Run until one more move has been made."""
        plies = len(self.moves)
        deadline_s = self.table.seconds + _PATIENCE_S[self.table.link]
        while len(self.moves) == plies:
            if self.table.seconds > deadline_s:
                raise StalledError(self.table.seconds, *self._holdup())
            self._pause(_STEP_S)

    def _begin_scoring(self, witness: Readout) -> None:
        numbered = {tile.cell: tile.tile.cell for tile in self.board}
        version = witness.version
        if not version or set(numbered) != set(range(len(self.layout.owners))):
            raise FoulError("the tiles' map does not match the table")
        cells = [numbered[number] for number in range(len(numbered))]
        self._scorer = scorer = Scorer(self.game, self.layout, cells, version.name)

        def look() -> None:
            seen = witness.tile.peek("app.member.version")
            if seen != self._seen and (now := witness.version) and now[:2] == version[:2]:
                self._seen = seen
                scorer.see(now, witness.state, self.table.seconds)

        look()
        witness.tile.after_tick(look)
        for player, seat in self.seats.items():
            if seat.by_hand:
                perform(self.table, play_by_hand(self.table, self.game, scorer, player, seat.level))

    def _holdup(self) -> tuple[str, list[Cell]]:
        if missing := [cell for cell in self.layout.owners if cell not in self.table.tiles]:
            return "to be put back", missing
        board = self.board
        newest = max((version for tile in board if (version := tile.version)), default=None)
        if behind := [tile for tile in board if not newest or tile.version != newest]:
            return "to catch up", [tile.tile.cell for tile in behind]
        if apart := [tile for tile in board if tile.gaps] or [t for t in board if not t.settled]:
            return "to hear their neighbours", [tile.tile.cell for tile in apart]
        player = self.positions[-1].turn
        pieces = [cell for cell, seat in self.layout.owners.items() if seat == player]
        movers = [self.ai_tiles[player].cell] if player in self.ai_tiles else pieces
        return f"to move for {PLAYER_NAMES[player]}", movers

    def _await(self, why: str, is_done: Callable[[Readout], object]) -> None:
        """Run until every tile is done, for as long as the board keeps getting further."""
        furthest = -1
        while not all(map(is_done, board := self.board)):
            progress = sum(2 * _STAGES.index(tile.phase) + tile.has_reported for tile in board)
            if progress > furthest:
                furthest = progress
                deadline_s = self.table.seconds + _PATIENCE_S[self.table.link]
            elif self.table.seconds > deadline_s:
                waiting = [tile.tile.cell for tile in board if not is_done(tile)]
                raise StalledError(self.table.seconds, why, waiting)
            self._pause(_STEP_S)

    def _pause(self, seconds: float) -> None:
        for _ in range(round(seconds / _STEP_S)):
            self.table.run(_STEP_S)
            self.on_step()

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
