"""One run of a table from its beginning, with what has been noted on the way."""

from collections import defaultdict, deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from hexsim import LogLine, SimTile, TileCrashedError
from hextools.checks.ledger import BrokenError
from hextools.display.recording import FRAME_US
from hextools.games.hexxagon import GAME as HEXXAGON
from hextools.stage.game import GameStage, StalledError, make_stage
from hextools.stage.setup import TableSetup
from hextools.web.table.probes.heaps import SAMPLE_US, Heaps
from hextools.web.table.probes.sniffer import Sniffer
from hextools.web.table.probes.thoughts import Thoughts
from hextools.web.table.probes.watches import StoppedError, Watcher

LOG_LINES = 200

_LINES_KEPT = 100


class HungError(Exception):
    """A tile's firmware never returned. Every other tile may take as long to be caught."""


class _InterruptedError(Exception):
    """Ends a run for the watcher."""


class LiveTable:
    """Tiles crash and the table runs on. They stay crashed, for the debugger to read.

    Attributes:
        logs: The last lines that each tile has printed, wherever it lay.
        thoughts: What the AI tiles think, if the game is Hexxagon.
        first_us: The earliest time that can be returned to: the end of a game's setting up.
    """

    def __init__(self, setup: TableSetup, folder: Path, **stage_options: Any) -> None:
        self.stage = make_stage(setup, folder, **stage_options)
        self.table = self.stage.table
        self.table.halt_on_crash = True
        # A page shows no more, and every snapshot would copy them.
        self.table.log.max_lines = LOG_LINES
        self.sniffer = Sniffer(self.table)
        self.watcher = Watcher(self.stage, _interrupt)
        self.heaps = Heaps()
        self.thoughts = None
        if isinstance(self.stage, GameStage) and self.stage.game is HEXXAGON:
            self.thoughts = Thoughts(self.stage)
        self.logs: dict[SimTile, deque[LogLine]] = defaultdict(partial(deque, maxlen=_LINES_KEPT))
        self.first_us = 0
        self._unsorted: list[LogLine] = []
        self.table.log.readers.append(self._unsorted.append)
        self._drawn: dict[SimTile, tuple[int, ...]] = {}
        self._drawn_frame = -1, 0

    @property
    def tiles(self) -> list[SimTile]:
        """Lifted ones too."""
        return list(self.stage.places.tiles.values())

    def begin(self, on_step: Callable[[], None]) -> str | None:
        """Set a game up. Return why that failed, if it did; the table is then left as it is."""

        def step() -> None:
            self._listen()
            on_step()

        self.stage.on_step = step
        try:
            self.stage.begin()
        except (StalledError, BrokenError, TileCrashedError) as trouble:
            self.first_us = self.stage.now_us
            return f"The game could not be started: {trouble}"
        finally:
            # A snapshot copies all that the table leads to.
            self.stage.on_step = self._listen
        return None

    def lines_of(self, tile: SimTile) -> list[LogLine]:
        """Return its last lines, with any that it has yet to finish."""
        unfinished = self.table.log.unfinished.get(tile.number)
        return [*self.logs.get(tile, ()), *([unfinished] if unfinished else [])]

    def lights_of(self, tile: SimTile) -> tuple[int, ...]:
        if not (tile.machine and self.stage.game):
            return tile.lights
        # A shipped game draws whenever it is looked at, and once a frame or action is enough.
        if (frame := (self.stage.now_us // FRAME_US, len(self.stage.done))) != self._drawn_frame:
            self._drawn_frame, self._drawn = frame, {}
        if tile not in self._drawn:
            self._drawn[tile] = tile.lights
        return self._drawn[tile]

    def run_to(self, at_us: int) -> None:
        """May raise `HungError` or `StoppedError`, short of that time."""
        stage = self.stage
        while stage.now_us < at_us:
            failures = len(self.table.failures)
            self._run_past_crashes(min(at_us, (stage.now_us // FRAME_US + 1) * FRAME_US))
            if not stage.now_us % SAMPLE_US:
                self.heaps.sample(self.tiles, stage.now_us)
            self._sort_log()
            self._listen()
            stop, self.watcher.stop = self.watcher.stop, None
            if self._has_hung(failures):
                raise HungError
            if stop:
                raise StoppedError(stop)

    def _run_past_crashes(self, at_us: int) -> None:
        failures = len(self.table.failures)
        while self.stage.now_us < at_us:
            try:
                self.stage.run_to(at_us / 1e6)
            except (TileCrashedError, _InterruptedError):
                if self.watcher.stop or self._has_hung(failures):
                    # Never stop among the events of one instant: no replay could act there.
                    at_us = self.stage.now_us + 1

    def _listen(self) -> None:
        if self.thoughts:
            self.thoughts.listen()

    def _has_hung(self, since: int) -> bool:
        return any(each.cause.error == "EndlessLoop" for each in self.table.failures[since:])

    def _sort_log(self) -> None:
        if self._unsorted:
            printers = {tile.cell: tile for tile in self.tiles} | self.table.tiles
            for line in self._unsorted:
                if line.tile in printers:
                    self.logs[printers[line.tile]].append(line)
            self._unsorted.clear()


def _interrupt() -> None:
    raise _InterruptedError
