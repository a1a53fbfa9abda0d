"""What a page may put on the table. Only the command line can name a file."""

from dataclasses import asdict
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

from hexsim import InputError, SimTile
from hextools.apps import app_names
from hextools.checks.ledger import read_map
from hextools.checks.readout import Readout
from hextools.fields import FaultRates
from hextools.games.ais import Ai, is_ai_app
from hextools.games.game import Game
from hextools.games.players import join_players
from hextools.games.registry import find_game, find_level, game_names
from hextools.layout import Layout, parse_picture, parse_position
from hextools.layout.shapes import named_layout
from hextools.scenario import Scenario
from hextools.stage.seats import usual_seat_count
from hextools.stage.setup import SKETCH_LAYOUT
from hextools.stage.stage import Stage
from hextools.web.messages import Lay, Load

_OWN_LAYOUT = "own layout"


def usual_seats(game: Game[Any], count: int) -> list[str]:
    """Return a seat for a hand, and opponents from the lower half of the levels."""
    level = game.level_names[max((len(game.level_names) - len(game.own_apps)) // 2 - 1, 0)]
    return ["open", *[level] * (count - 1)]


def ready_to_play(scenario: Scenario) -> Scenario:
    """Give a game that has no players the usual ones, as many as its layout has pieces for."""
    if scenario.game is None or scenario.players is not None:
        return scenario
    game = find_game(scenario.game)
    layout = scenario.load_layout(Path(), game.default_layout)
    return scenario.changed(players=",".join(usual_seats(game, usual_seat_count(game, layout))))


class Menu:
    """Makes the scenario of each new table. Engine, heap and faults carry over from the last."""

    def __init__(self, first: Stage) -> None:
        self._games = {name: find_game(name) for name in game_names()}
        self._games |= {first.game.name: first.game} if first.game else {}
        # A page may seat only the files that the table began with.
        self._minds = {
            seat.ai.name: first.firmware.name
            for seat in first.seats.values()
            if seat.ai and seat.ai.is_own
        }
        self._firmware = {"selftest": "selftest"}
        if sketch := first.setup.firmware:
            self._firmware[_title(sketch)] = sketch

    @cached_property
    def apps(self) -> list[dict[str, Any]]:
        games = [
            {
                "name": game.name,
                "layout": game.default_layout,
                "levels": list(game.level_names),
                "minds": [mind for mind, name in self._minds.items() if name == game.name],
                "playerCounts": list(game.player_counts),
                "seats": usual_seats(game, game.player_counts[0]),
            }
            for game in self._games.values()
        ]
        sketch = {
            "layout": SKETCH_LAYOUT,
            "levels": [],
            "minds": [],
            "playerCounts": [],
            "seats": [],
        }
        return games + [{"name": name, **sketch} for name in self._firmware]

    def describe(self, stage: Stage) -> dict[str, Any]:
        setup, game = stage.setup, stage.game
        needs_wasm = setup.heap or setup.cpu
        is_spelt_out = setup.cells is not None or setup.picture is not None
        return {
            "apps": self.apps,
            "app": game.name if game else _title(setup.firmware or ""),
            "layout": _OWN_LAYOUT if is_spelt_out else PurePath(stage.layout.name).name,
            "seats": [_seat_name(game, seat.ai) for seat in stage.seats.values() if game],
            "seed": setup.seed,
            "link": setup.link,
            "engine": setup.engine or ("micropython" if needs_wasm else "cpython"),
        }

    def chosen(self, choice: Lay, stage: Stage) -> Scenario:
        scenario = cleared(stage).changed(seed=choice.seed, link=choice.link, players=None)
        if game := self._games.get(choice.app):
            kept = ("open", *self._minds)
            seats = [s if s in kept else str(find_level(game, s)) for s in choice.seats]
            scenario = scenario.changed(
                game=game.address, firmware=None, players=join_players(seats) or None
            )
        elif choice.app in self._firmware:
            scenario = scenario.changed(game=None, firmware=self._firmware[choice.app])
        else:
            raise InputError(f"no app is called {choice.app!r}")
        if choice.layout is None:
            layout = layout_now(stage)
            keeps_pieces = len(layout.players) == len(choice.seats)
            return scenario.with_cells(layout if keeps_pieces else layout.with_owners({}))
        # A scenario would take any other name for a file's.
        if named_layout(choice.layout, choice.seed) is None:
            raise InputError(f"no layout is called {choice.layout!r}")
        return scenario.changed(layout=choice.layout)

    def loaded(self, file: Load, stage: Stage) -> Scenario:
        parse = parse_position if file.name.lower().endswith(".json") else parse_picture
        layout = parse(file.text.removeprefix("\ufeff"), file.name)
        layout.require_size()
        scenario = cleared(stage).with_cells(layout)
        if stage.game and stage.seats:
            seats = [str(seat) for seat in stage.seats.values()]
            count = len(stage.game.players(layout))
            if count in stage.game.player_counts:
                seats = (seats + seats[-1:] * count)[:count]
            # Here, so that a refusal names the file.
            stage.game.seat(layout, len(seats))
            scenario = scenario.changed(players=join_players(seats))
        return scenario


def layout_now(stage: Stage) -> Layout:
    """Return the board as it lies, with the first piece that each tile holds for its cell."""
    owners = {cell: _seat(tile) if stage.game else 0 for cell, tile in board_now(stage).items()}
    layout = Layout("the table", owners)
    layout.require_size()
    return layout


def board_now(stage: Stage) -> dict[tuple[int, int], SimTile]:
    """A lifted tile counts as lying where it was, if that place is free."""
    tiles = {tile.cell: tile for tile in stage.places.tiles.values()} | stage.table.tiles
    return {cell: tile for cell, tile in tiles.items() if not is_ai_app(stage.game, tile.firmware)}


def _seat_name(game: Game[Any], ai: Ai | None) -> str:
    if not ai:
        return "open"
    return ai.name if ai.is_own else game.level_names[ai.level - 1]


def _seat(tile: SimTile) -> int:
    seen = Readout(tile)
    return read_map(seen).owners[tile.cell] if seen.version else seen.seat


def cleared(stage: Stage) -> Scenario:
    kept = ["firmware", "game", "players", "seed", "link", "clock_error"]
    kept += ["board", "engine", "heap", "cpu"]
    faults = FaultRates(**asdict(stage.table.faults))
    return Scenario(faults=faults, **{key: getattr(stage.setup, key) for key in kept})


def _title(firmware: str) -> str:
    if firmware.lower() in app_names():
        return firmware.lower()
    name = Path(firmware).resolve().name
    return name if name.endswith(".py") else f"{name}/"
