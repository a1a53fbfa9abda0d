"""Chooses the workload for a game, a sketch or a scenario, plays it, and gathers the figures."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hexsim import InputError, TileCrashedError
from hexsim.engines.micropython.measure.meter import Measurement
from hexsim.engines.micropython.wasm import MAX_HEAP_BYTES
from hexsim.limits import PICO_HEAP_BYTES
from hextools.apps import find_app, find_game_app, find_mind
from hextools.boards import find_board
from hextools.budget.baseline import Baseline, Conditions
from hextools.budget.board import BoardHeap
from hextools.budget.game import GameWorkload
from hextools.budget.leaks import Leak
from hextools.budget.limits import Limits
from hextools.budget.profile import AppProfile
from hextools.budget.report import AppFigures, Report
from hextools.budget.scenario import ScenarioWorkload
from hextools.budget.sketch import SketchWorkload
from hextools.budget.workload import Memory, Workload
from hextools.checks.ledger import BrokenError
from hextools.games.ais import find_ai
from hextools.layout import Layout, load_layout
from hextools.scenario.file import validated
from hextools.scenario.target import Target
from hextools.stage.game import StalledError
from hextools.stage.setup import SKETCH_LAYOUT, TableSetup

_SKETCH_SECONDS = 20


def measure(
    target: str | Path,
    limits: Limits | None = None,
    *,
    layout: str | Path | None = None,
    seed: int | None = None,
    link: str | None = None,
    loss: float | None = None,
    seconds: float | None = None,
    sample: int = 8,
    folder: Path = Path(),
    on_progress: Callable[[str], None] = lambda _: None,
    board: str | None = None,
    mind: str | Path | None = None,
    profile: bool = False,
    baseline: Baseline | None = None,
    frozen: bool = False,
    devices: Sequence[Mapping[str, Any]] = (),
) -> Report:
    """Measure a game's two apps, a sketch or a scenario's firmware, and return a `Report`.

    `seed`, `link` and `loss` are as in a scenario.

    Args:
        target: A game's name or folder, or the path of a sketch or a scenario.
        limits: What the report is judged by.
        layout: By default a game's own, or seven tiles for a sketch.
        seconds: How long to run a sketch. A game is played to its end.
        sample: How many of the layout's tiles to measure. AI tiles are always measured.
        folder: Where relative paths start.
        board: A board's name or file. Tiles get its pins, and must fit its heap with its port.
        mind: `FILE.py` or `FILE.py:LEVEL`. Then only an AI tile with this mind is measured.
        profile: Whether to sample where the whole run's time goes.
        baseline: An earlier report of the same workload, beyond which no figure may grow.
        frozen: Whether to measure the heap with the code frozen into the board's firmware.
        devices: For a sketch, each with the keys of a scenario's `[[devices]]`.
    """
    limits = limits or Limits()
    if sample < 1:
        raise InputError("at least one tile must be measured")
    if board and board.lower().endswith(".py"):
        board = str((folder / board).absolute())
    on_board: dict[str, Any] = {} if board is None else {"board": board}
    board_heap = None if board is None else BoardHeap.of(find_board(board), frozen)
    memory = Memory(_roomy_heap(limits, board_heap), frozen)

    def load(default: str) -> Layout:
        return load_layout(default if layout is None else layout, seed or 0, folder=folder)

    def setup(**app: Any) -> TableSetup:
        return TableSetup(seed=seed or 0, **on_board, **app).with_links(link or "uart", loss or 0)

    def conditions_on(cells: Layout) -> Conditions:
        shape: Conditions = {"layout": Path(cells.name).name, "tiles": len(cells.cells)}
        return dict(shape, sample=sample, seed=seed or 0, link=link or "uart", loss=loss or 0)

    ai = None if mind is None else find_mind(str(target), str(mind), folder)
    workload: Workload
    conditions: Conditions
    if Path(target).suffix.lower() == ".toml":
        options: dict[str, Any] = {"seed": seed, "link": link, "loss": loss, "seconds": seconds}
        found = Target.find(
            str(folder / target), layout=layout and str(layout), **on_board, **options
        )
        workload = ScenarioWorkload(found, memory)
        layout_name = Path(layout).name if layout else None
        conditions = {"scenario": found.name, "layout": layout_name, **options}
    elif of_game := find_game_app(str(target), folder):
        if seconds is not None:
            raise InputError("a game is played to its end; only a sketch runs for some seconds")
        game, app = of_game
        ai = ai or next((find_ai(game, n) for n in game.own_apps if game.app_of(n) == app), None)
        limits.require(*([ai.app.name] if ai else [game.app.name, game.ai_app.name]))
        cells, table = load(game.default_layout), setup(game=game.address)
        workload = GameWorkload(game, cells, table, sample=sample, memory=memory, ai=ai)
        conditions = {**conditions_on(cells), "mind": None if mind is None else Path(mind).name}
    else:
        seconds = _SKETCH_SECONDS if seconds is None else seconds
        if not 1 <= seconds < 1e6:
            raise InputError(f"a sketch is measured for 1 to a million seconds, not {seconds:g}")
        limits.require(find_app(str(target), folder).name)
        entries = validated({"firmware": str(target), "devices": devices}).devices
        sketch, cells = setup(firmware=str(target), devices=entries), load(SKETCH_LAYOUT)
        workload = SketchWorkload(
            sketch, folder, cells, seconds=seconds, sample=sample, memory=memory
        )
        conditions = {**conditions_on(cells), "seconds": seconds}
    if devices and not isinstance(workload, SketchWorkload):
        raise InputError("devices are for a sketch; a scenario lists its own")
    if frozen:
        conditions = {**conditions, "code": "frozen"}
    if baseline:
        baseline.require_same(conditions, board_heap.name if board_heap else None)
    workload.on_progress = on_progress
    if profile:
        workload.start_profiling()
    report = replace(_play(workload, limits, board_heap), workload=conditions, frozen=frozen)
    return replace(report, comparison=baseline.compare(report.to_json())) if baseline else report


def _roomy_heap(limits: Limits, board: BoardHeap | None) -> int:
    """Tiles run in more heap than they may use, so that the report can say by how much."""
    allowed = (each.get("heap_bytes", 0) for each in (limits.shared, *limits.apps.values()))
    return min(max(board.heap_bytes if board else PICO_HEAP_BYTES, *allowed), MAX_HEAP_BYTES)


def _play(workload: Workload, limits: Limits, board: BoardHeap | None) -> Report:
    failure, error = None, None
    try:
        workload.run()
    except TileCrashedError as crash:
        failure, error = crash.failure, str(crash)
    except (StalledError, BrokenError) as trouble:
        error = str(trouble)
    by_app: dict[str, list[Measurement]] = defaultdict(list)
    leaks: dict[str, Leak] = defaultdict(Leak)
    for tile, leak in workload.measurements():
        app = tile.firmware.name
        by_app[app].append(tile)
        leaks[app] = max(leaks[app], leak, key=lambda each: each.total_bytes)
    apps = {app: AppFigures.worst_of(tiles, leaks[app]) for app, tiles in by_app.items()}
    limits.require(*apps)
    sampled = (workload.profiles or {}).items()
    profiles = {app: AppProfile.of(each) for app, each in sampled if each.samples}
    return Report(apps, limits, workload.sim_seconds, failure, error, board, profiles)
