"""A live table. Commands, files, tests and pages all act through it, so they replay alike."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from hexsim import Firmware, InputError, SimTile, Table
from hexsim.engines import make_engine
from hexsim.engines.base import Engine
from hexsim.engines.default import DefaultEngine, is_users
from hexsim.geometry import Cell, distance
from hextools.apps import find_app
from hextools.checks.ledger import Ledger
from hextools.games.game import Game
from hextools.inputs.fields import Seconds, Section, TileRef
from hextools.inputs.toml_errors import blaming
from hextools.layout import Layout
from hextools.spreading.keys import read_key
from hextools.spreading.order import offered_apps
from hextools.stage.cable import Spread, flash
from hextools.stage.devices import DevicePlan
from hextools.stage.engine_use import EngineUse
from hextools.stage.places import Places
from hextools.stage.seats import Seat
from hextools.stage.setup import SKETCH_LAYOUT, TableSetup, TileSetup

_STEP_S = 0.1
_NO_SETUP = TileSetup(tile=(0, 0))


class Action(Section):
    """An `[[actions]]` entry does something to the table.

    Actions that have the same time happen in the file's order.
    """

    at: Seconds = 0
    """When it happens, in seconds, exact to the microsecond."""
    do: str
    """Which action it is, such as `"click"`."""

    def perform(self, stage: "Stage") -> None:
        """Act now, or raise `InputError` and leave the table as it was."""
        raise NotImplementedError

    def plan(self, stage: "Stage") -> bool:
        """Tell the tiles of it ahead of time. Return whether later actions may do so before it."""
        return False

    @property
    def disturbs(self) -> Sequence[TileRef]:
        """The tiles that this may cut off from their neighbours or rob of their memory."""
        return ()


class Stage:
    """Lays a sketch's tiles out; `GameStage` lays a game's. No time passes until it is asked to.

    Args:
        folder: Where the setup's paths start.
        layout: In place of the setup's.
        engine: What runs the tiles, in place of the setup's engine and heaps.
        engines: The same for the first tiles on particular cells.
        spare_engines: The same for the AI tiles, and then for the layout's cells from (0, 0) out.
        allows_repl: Whether `repl` actions may run their code.

    Attributes:
        layout: The tiles as first laid, with their pieces if there are players.
        seats: By player, if there are players.
        firmwares: All that tiles have been given.
        places: Finds tiles, and knows which are lifted or split off.
        start_us: The table's time at second 0.
        done: Every action so far, with the time that it was applied.
        replies: Each `Repl` action so far, as it was given, with its output.
        disturbed: The tiles that an action has moved, cut off, stalled or rebooted.
        spreads: What the cable has read of each spread so far.
        on_step: Called every tenth of a simulated second while the stage waits.
    """

    game: Game[Any] | None = None
    ledger: Ledger | None = None

    def __init__(
        self,
        setup: TableSetup,
        folder: Path = Path(),
        *,
        layout: Layout | None = None,
        engine: Engine | None = None,
        engines: Mapping[Cell, Engine] | None = None,
        table_type: type[Table] = Table,
        spare_engines: Sequence[Engine] = (),
        allows_repl: bool = False,
    ) -> None:
        self.setup = setup
        self.seats: dict[int, Seat] = {}
        self.firmwares: set[Firmware] = set()
        self.start_us = 0
        self.done: list[Action] = []
        self.allows_repl = allows_repl
        self.replies: list[tuple[Any, str]] = []
        self.disturbed: set[SimTile] = set()
        self.spreads: list[Spread] = []
        self.on_step: Callable[[], None] = lambda: None
        self.folder = folder
        self._engines = dict(engines or {})
        self._spare_engines = list(spare_engines)
        self._tile_setups = {each.tile: (index, each) for index, each in enumerate(setup.tiles)}
        self._engine_with: Callable[[int | None], Engine] = cache(
            lambda heap: engine or make_engine(setup.engine, heap, setup.cpu)
        )
        with blaming("firmware"):
            self.firmware = self.game.app if self.game else find_app(setup.firmware or "", folder)
        with blaming("engine"):
            is_chosen = engine or setup.engine or setup.cpu or setup.heap is not None
            self._default = None if is_chosen else DefaultEngine()
            usual_engine = self._default or self._engine_with(setup.heap)
        with blaming("board"):
            self._board_file = setup.load_board(folder)
        self.devices = DevicePlan(setup.devices, self._board_file.pinout, folder)
        self.table = table_type(
            seed=setup.seed,
            engine=usual_engine,
            link=setup.link,
            faults=setup.faults.to_faults(),
            clock_error=setup.clock_error,
            pinout=self._board_file.pinout,
        )
        self.places = Places(self.table)
        with blaming(next((key for key in ("picture", "cells") if getattr(setup, key)), "layout")):
            default = self.game.default_layout if self.game else SKETCH_LAYOUT
            self._lay_out(layout or setup.load_layout(folder, default))
        for cell in list(self._tile_setups):
            self.add(cell)
        if self._default:
            self._reserve_sample(self._default)

    @property
    def engine_use(self) -> EngineUse:
        if not (default := self._default):
            return EngineUse(self.setup.engine or "micropython", was_named=True)
        counts = len(default.sample), len(default.sample | default.left_out)
        name = "micropython" if any(map(is_users, self.firmwares)) else "cpython"
        return EngineUse(name, sample=counts if default.left_out else None)

    @property
    def now_us(self) -> int:
        """The time since second 0."""
        return self.table.now_us - self.start_us

    @property
    def seconds(self) -> float:
        return self.now_us / 1e6

    def begin(self) -> None:
        """Do, once, whatever comes before second 0. A sketch needs nothing."""

    def run_to(self, seconds: float) -> None:
        self.begin()
        if (ahead_us := round(seconds * 1e6) - self.now_us) > 0:
            self.table.run(ahead_us / 1e6)

    def apply(self, action: Action) -> None:
        """Act now, whatever the action's `at`. One that raises `InputError` has done nothing."""
        self.begin()
        disturbed = self.places.find_all(action.disturbs)
        if disturbed:
            self.places.note_if_joined()
        action.perform(self)
        self.disturbed.update(disturbed)
        self.done.append(action.changed(at=self.seconds))
        self.table.tell_watchers()

    def add(self, cell: Cell, firmware: Firmware | None = None, **settings: Any) -> SimTile:
        """As `Table.add`, but the first tile on a cell gets what the setup says of that cell."""
        index, own = self._tile_setups.pop(cell, (0, _NO_SETUP))
        settings["clock_ms"] = self.setup.clock_ms
        settings |= own.model_dump(
            include={"rotation", "clock_error", "clock_ms"}, exclude_none=True
        )
        with blaming("tiles", index):
            if own.firmware is not None:
                firmware = self.find_firmware(own.firmware)
            if own.heap is not None:
                settings["engine"] = self._engine_with(own.heap)
        if cell in self._engines:
            settings["engine"] = self._engines.pop(cell)
        tile = self.table.add(cell, firmware or self.firmware, **settings)
        self.places.tiles[tile.number] = tile
        self.devices.equip(tile)
        self.firmwares.add(tile.firmware)
        return tile

    def flash(
        self, tile: SimTile, name: str | None, *, spread: bool = False, key: str | None = None
    ) -> None:
        """Put a cable on a tile. `name` is of an app or a sketch, and `key` of a key file."""
        app = self.find_firmware(name)
        secret = None if key is None else read_key(self.folder / key)
        for earlier in self.spreads:
            earlier.unplug(tile)
        progress = flash(self.table, tile, app, self._board_file, spread=spread, secret=secret)
        self.spreads += [progress] if progress else []
        self.firmwares.update(offered_apps(app) if spread else [app])

    def pause(self, seconds: float) -> None:
        """Let some tenths of a second pass."""
        for _ in range(round(seconds / _STEP_S)):
            self.table.run(_STEP_S)
            self.on_step()

    def wait_until(
        self,
        is_done: Callable[[], object],
        patience_s: float,
        progress: Callable[[], int] = lambda: 0,
    ) -> bool:
        """Return False once `progress` has not risen for that long. A breach raises at once."""
        furthest, deadline_s = -1, 0.0
        while not is_done():
            if self.ledger:
                self.ledger.require_unbroken()
            if (reached := progress()) > furthest:
                furthest, deadline_s = reached, self.table.seconds + patience_s
            elif self.table.seconds > deadline_s:
                return False
            self.pause(_STEP_S)
        return True

    def board_tiles(self) -> list[SimTile]:
        """Return the tiles that now lie on the layout's cells."""
        tiles = self.table.tiles
        return [tiles[cell] for cell in self.layout.owners if cell in tiles]

    def find_firmware(self, name: str | None) -> Firmware:
        return self.firmware if name is None else find_app(name, self.folder)

    def _reserve_sample(self, default: DefaultEngine) -> None:
        for name in self.setup.first_in_sample:
            # An action may name a tile that is yet to be added.
            with suppress(InputError):
                if is_users((tile := self.places.find(name)).firmware):
                    default.reserve(tile.serial)

    def _lay_out(self, layout: Layout) -> None:
        self.layout = layout
        ai_tiles = sum(bool(seat.ai) and not seat.by_hand for seat in self.seats.values())
        if spares := self._spare_engines[ai_tiles:]:
            free = [cell for cell in layout.cells if cell not in self._engines]
            free.sort(key=partial(distance, (0, 0)))
            self._engines.update(zip(free, spares, strict=False))
        for cell in layout.cells:
            self.add(cell)
