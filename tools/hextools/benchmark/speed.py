"""What a simulated second costs."""

from dataclasses import dataclass

from hexsim import Firmware, Table
from hextools.benchmark.calibration import Price, Work, prices
from hextools.checks.readout import Readout
from hextools.layout import load_layout
from hextools.stage.game import GameStage, StalledError
from hextools.stage.setup import TableSetup

_PATIENCE_S = 60
_GAME_LAYOUT = "blob:128"
_GAME_ROUND_S = 1.5


@dataclass(frozen=True)
class Cost:
    """Of one simulated second: the mean of several rounds."""

    tiles: int
    cpu_seconds: float
    bare_events: int
    trace_hash: str


def game_cost(engine: str) -> Cost:
    """Time the middle of a 128-tile game of Hexxagon between two AI tiles of level 5."""
    # The referee's work is no part of the simulator's.
    table = _game_under_way(engine, refereed=False).table
    return _costs({table: _GAME_ROUND_S})[0]


def play_cost() -> Cost:
    """Time the same seconds as `hextile play` runs them: on its engine, and with the referee."""
    stage = _game_under_way(None, refereed=True)

    def play(_: int) -> None:
        end_us = stage.now_us + _GAME_ROUND_S * 1e6
        # `GameStage.next_move` looks at the moves in every step of its wait.
        stage.wait_until(lambda: stage.board.moves and stage.now_us >= end_us, _PATIENCE_S)

    [price] = prices([Work(play, _GAME_ROUND_S)])
    return _cost(stage.table, price)


def sketch_costs(*sizes: int) -> list[Cost]:
    """Time a simple sketch on a table of each size, for as many tile-seconds on each."""
    tables = [sketch_table(tiles) for tiles in sizes]
    for table in tables:
        table.run(0.5)
    return _costs({table: 256 / len(table.tiles) for table in tables})


def sketch_table(tiles: int) -> Table:
    table = Table(seed=1, engine="cpython")
    firmware = Firmware.from_module("hextools.benchmark.sketch")
    for cell in load_layout(f"blob:{tiles}", 1).cells:
        table.add(cell, firmware)
    return table


def _game_under_way(engine: str | None, refereed: bool) -> GameStage:
    setup = TableSetup(game="hexxagon", players="5,5", layout=_GAME_LAYOUT, seed=1, engine=engine)
    stage = GameStage(setup, refereed=refereed)
    stage.begin()
    origin = Readout(stage.table[stage.layout.start_cell()])
    if not stage.wait_until(lambda: (version := origin.version) and version.ply, _PATIENCE_S):
        raise StalledError(stage.table.seconds, "to see a move", [origin.tile.cell])
    return stage


def _costs(seconds_a_round: dict[Table, float]) -> list[Cost]:
    def running(table: Table, seconds: float) -> Work:
        return Work(lambda _: table.run(seconds), seconds)

    found = prices([running(*each) for each in seconds_a_round.items()])
    return [_cost(*each) for each in zip(seconds_a_round, found, strict=True)]


def _cost(table: Table, price: Price) -> Cost:
    return Cost(len(table.tiles), price.cpu_seconds, price.bare_events, table.trace_hash)
