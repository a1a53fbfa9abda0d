"""Chooses the workload for a game or a sketch, plays it, and gathers the figures."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from hexsim import Faults, InputError, Table, TileCrashedError
from hexsim.engines.micropython.engine import PICO_HEAP_BYTES
from hexsim.engines.micropython.heap import MAX_HEAP_BYTES
from hexsim.engines.micropython.meter import Measurement
from hextools.apps import find_app
from hextools.budget.game import GameWorkload
from hextools.budget.limits import Limits
from hextools.budget.report import AppFigures, Report
from hextools.budget.sketch import SketchWorkload
from hextools.budget.workload import Workload
from hextools.games.registry import find_game, game_names
from hextools.layout import load_layout
from hextools.match import FoulError, StalledError

_SKETCH_LAYOUT = "hex:1"
_SKETCH_SECONDS = 20
# A sketch may use what only MicroPython has, so even unmeasured tiles get a VM while that is cheap.
_MOST_VMS = 128


def measure(
    target: str | Path,
    limits: Limits | None = None,
    *,
    layout: str | Path | None = None,
    seed: int = 0,
    link: str = "uart",
    loss: float = 0,
    seconds: float | None = None,
    sample: int = 8,
    folder: Path = Path(),
    on_progress: Callable[[str], None] = lambda _: None,
) -> Report:
    """Measure a game's two apps, or a sketch.

    Args:
        target: A game's name or a sketch's path.
        limits: What the report is judged by.
        layout: By default a game's own, or seven tiles for a sketch.
        seconds: How long to run a sketch. A game is played to its end.
        sample: How many of the layout's tiles to measure. AI tiles are always measured.
        folder: Where relative paths start.
    """
    limits = limits or Limits()
    if sample < 1:
        raise InputError("at least one tile must be measured")
    new_table = partial(Table, seed=seed, link=link, faults=Faults(loss))
    workload: Workload
    if (name := str(target).lower().removesuffix("-ai")) in game_names():
        if seconds is not None:
            raise InputError("a game is played to its end; only a sketch runs for some seconds")
        game = find_game(name)
        board = load_layout(game.default_layout if layout is None else layout, seed, folder=folder)
        heap_bytes = _roomy_heap(limits, game.app.name, game.ai_app.name)
        workload = GameWorkload(game, board, new_table, sample=sample, heap_bytes=heap_bytes)
    else:
        seconds = _SKETCH_SECONDS if seconds is None else seconds
        if not 1 <= seconds < 1e6:
            raise InputError(f"a sketch is measured for 1 to a million seconds, not {seconds:g}")
        firmware = find_app(str(target), folder)
        board = load_layout(_SKETCH_LAYOUT if layout is None else layout, seed, folder=folder)
        table = new_table(engine="micropython" if len(board.cells) <= _MOST_VMS else "cpython")
        heap_bytes = _roomy_heap(limits, firmware.name)
        workload = SketchWorkload(
            firmware, board, table, seconds=seconds, sample=sample, heap_bytes=heap_bytes
        )
    workload.on_progress = on_progress
    return _play(workload, limits)


def _roomy_heap(limits: Limits, *apps: str) -> int:
    """Tiles run in more heap than they may use, so that the report can say by how much."""
    allowed = (limits.of(app).get("heap_bytes", 0) for app in apps)
    return min(max(PICO_HEAP_BYTES, *allowed), MAX_HEAP_BYTES)


def _play(workload: Workload, limits: Limits) -> Report:
    failure, error = None, None
    try:
        workload.run()
    except TileCrashedError as crash:
        failure, error = crash.failure, str(crash)
    except (StalledError, FoulError) as trouble:
        error = str(trouble)
    by_app: dict[str, list[Measurement]] = defaultdict(list)
    for tile in workload.measurements():
        by_app[tile.firmware.name].append(tile)
    apps = {app: AppFigures.worst_of(tiles) for app, tiles in by_app.items()}
    return Report(apps, limits, workload.tiles, workload.sim_seconds, failure, error)
