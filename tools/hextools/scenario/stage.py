"""A scenario's table, live. Files and the web table both act through it, so they replay alike."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from hexsim import Firmware, InputError, SimTile, Table
from hexsim.engines import make_engine
from hexsim.engines.base import Engine
from hexsim.geometry import Cell
from hextools.apps import find_app
from hextools.games.game import Game
from hextools.games.registry import find_game, find_level
from hextools.match import Match, Seat, parse_seats
from hextools.match.hands import perform
from hextools.scenario.actions import AnyAction
from hextools.scenario.file import ScenarioError
from hextools.scenario.hands import hold_ai, random_moves, take_seat
from hextools.scenario.ledger import Ledger
from hextools.scenario.model import Scenario, TileSetup
from hextools.scenario.places import Places

_SKETCH_LAYOUT = "hex:1"
_NO_SETUP = TileSetup(tile=(0, 0))


@contextmanager
def blaming(*key: str | int) -> Iterator[None]:
    """Tie any `InputError` to a key of the scenario."""
    try:
        yield
    except ScenarioError:
        raise
    except InputError as error:
        raise ScenarioError(key, str(error)) from None


class _CastTable(Table):
    """Gives the first tile on a cell its own settings, whoever adds it."""

    settings_for: Callable[[Cell], dict[str, Any]]
    on_added: Callable[[SimTile], None]

    def add(self, cell: Cell, firmware: Firmware, **given: Any) -> SimTile:
        tile = super().add(cell, **{"firmware": firmware, **given, **self.settings_for(cell)})
        self.on_added(tile)
        return tile


class Stage:
    """Lays a scenario's tiles out. No time passes until `begin` or `run_to`.

    Args:
        folder: Where the scenario's paths start.
        keep_going: Whether to run on after a tile's firmware fails.
        engine: What runs every tile, in place of the scenario's engine and heaps.

    Attributes:
        layout: The tiles as first laid, with their pieces if there are players.
        places: Finds tiles, and knows which are lifted or split off.
        ledger: For a game, the referee's record of every state that a tile has held.
        match: For a game with players, what set it up.
        start_us: The table's time at the scenario's second 0.
        done: Every action so far, with the time that it was applied.
        disturbed: The tiles that an action has moved, cut off, stalled or rebooted.
    """

    def __init__(
        self,
        scenario: Scenario,
        folder: Path = Path(),
        *,
        keep_going: bool = False,
        engine: Engine | None = None,
    ) -> None:
        self.scenario = scenario
        self.start_us = 0
        self.done: list[AnyAction] = []
        self.disturbed: set[SimTile] = set()
        self._folder = folder
        self._has_begun = False
        self._due = deque(sorted(enumerate(scenario.actions), key=lambda entry: entry[1].at))
        self._setups = {setup.tile: (index, setup) for index, setup in enumerate(scenario.tiles)}
        self._engine_with: Callable[[int | None], Engine] = cache(
            lambda heap: engine or make_engine(scenario.engine, heap, scenario.cpu)
        )
        with blaming("game"):
            self.game: Game[Any] | None = None
            if scenario.game is not None:
                self.game = find_game(scenario.game)
        with blaming("firmware"):
            self.firmware = (
                self.game.app if self.game else find_app(scenario.firmware or "", folder)
            )
        with blaming("engine"):
            usual_engine = self._engine_with(scenario.heap)
        table = _CastTable(
            seed=scenario.seed,
            engine=usual_engine,
            link=scenario.link,
            faults=scenario.faults.to_faults(),
            clock_error=scenario.clock_error,
            keep_going=keep_going,
        )
        table.settings_for, table.on_added = self._settings_for, self._enrol
        self.table: Table = table
        self.places = Places(table)
        self.ledger = Ledger(self.game, table) if self.game else None
        self.match: Match | None = None
        self._lay_out()

    @property
    def now_us(self) -> int:
        """The time since the scenario's start."""
        return self.table.now_us - self.start_us

    @property
    def seconds(self) -> float:
        return self.now_us / 1e6

    def begin(self) -> None:
        """Have hands set up and start the game, if there are players. May raise `StalledError`."""
        if self._has_begun:
            return
        self._has_begun = True
        if self.match:
            if self.scenario.start == "setup":
                self.match.set_up()
            else:
                self.match.start()
            for player, seat in self.match.seats.items():
                if seat.by_hand:
                    perform(self.table, take_seat(self, player, seat.level))
        self.start_us = self.table.now_us

    def run_to(self, seconds: float) -> None:
        """Run to a time, applying the scenario's actions up to and at that time."""
        self.begin()
        while self._due and round(self._due[0][1].at * 1e6) <= round(seconds * 1e6):
            index, action = self._due.popleft()
            self._advance_to(action.at)
            with blaming("actions", index):
                self.apply(action)
        self._advance_to(seconds)

    def apply(self, action: AnyAction) -> None:
        """Act now, whatever the action's `at`. One that raises `InputError` has done nothing."""
        self.begin()
        disturbed = self.places.find_all(action.disturbs)
        action.perform(self)
        self.disturbed.update(disturbed)
        self.done.append(action.changed(at=self.seconds))

    def recorded(self) -> Scenario:
        """Return a scenario that replays everything up to now, to the same trace."""
        return self.scenario.changed(
            actions=tuple(self.done), seconds=self.seconds, expect=(), recover=False
        )

    def board_tiles(self) -> list[SimTile]:
        """Return the tiles that now lie on the layout's cells."""
        tiles = self.table.tiles
        return [tiles[cell] for cell in self.layout.owners if cell in tiles]

    def find_firmware(self, name: str | None) -> Firmware:
        return self.firmware if name is None else find_app(name, self._folder)

    def attach_ai(self, player: int, level: int | str | None, cell: Cell | None) -> None:
        if not self.game:
            raise InputError("an AI tile needs a game")
        number = find_level(self.game, str(self.game.default_level if level is None else level))
        if player > self.game.player_counts[-1]:
            raise InputError(f"{self.game.name} has no player {player}")
        if cell is not None:
            self.places.require_free([cell])
        if self.match:
            self.match.attach_ai(player, number, cell)
        elif cell is None:
            raise InputError("without players, say where the AI tile goes, as in tile = [0, 0]")
        else:
            perform(self.table, hold_ai(self, self.game, cell, player, number))

    def play(self, hands: int, choice: int) -> None:
        if not self.game:
            raise InputError("a move needs a game")
        for script in random_moves(self, hands, Random(f"{self.scenario.seed}/play/{choice}")):
            perform(self.table, script)

    def _advance_to(self, seconds: float) -> None:
        if (ahead_us := round(seconds * 1e6) - self.now_us) > 0:
            self.table.run(ahead_us / 1e6)

    def _lay_out(self) -> None:
        scenario, game = self.scenario, self.game
        seats: list[Seat] = []
        if game and scenario.players is not None:
            with blaming("players"):
                seats = parse_seats(game, scenario.players, allow_open=True)
        form = next((key for key in ("picture", "cells") if getattr(scenario, key)), "layout")
        with blaming(form):
            default = game.default_layout if game else _SKETCH_LAYOUT
            self.layout = scenario.load_layout(self._folder, default)
            if game and seats:
                self.match = Match(self.table, game, self.layout, seats, scored=False)
                self.layout = self.match.layout
            else:
                for cell in self.layout.cells:
                    self.table.add(cell, self.firmware)
        for cell in list(self._setups):
            self.table.add(cell, self.firmware)

    def _settings_for(self, cell: Cell) -> dict[str, Any]:
        index, setup = self._setups.pop(cell, (0, _NO_SETUP))
        settings: dict[str, Any] = {"clock_ms": self.scenario.clock_ms}
        settings |= setup.model_dump(
            include={"rotation", "clock_error", "clock_ms"}, exclude_none=True
        )
        with blaming("tiles", index):
            if setup.firmware is not None:
                settings["firmware"] = self.find_firmware(setup.firmware)
            if setup.heap is not None:
                settings["engine"] = self._engine_with(setup.heap)
        return settings

    def _enrol(self, tile: SimTile) -> None:
        self.places.tiles[tile.number] = tile
        if self.ledger:
            self.ledger.watch(tile)
