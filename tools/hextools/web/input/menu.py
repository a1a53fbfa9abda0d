"""What a page may put on the table. Only the command line can name a file."""

from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

from hexsim import InputError
from hextools.apps import app_names
from hextools.display.layout_fit import is_foregone, offers, require_fit
from hextools.games.ais import Ai
from hextools.games.game import Game
from hextools.games.players import join_players
from hextools.games.registry import find_game, find_level, game_names
from hextools.inputs.fields import FaultRates
from hextools.layout import parse_picture, parse_position
from hextools.layout.shapes import named_layout
from hextools.scenario import Scenario
from hextools.stage.engine_use import EngineUse
from hextools.stage.seats import usual_seat_count
from hextools.stage.setup import SKETCH_LAYOUT
from hextools.stage.stage import Stage
from hextools.web.input.layouts import layout_now, seats_for
from hextools.web.protocol.messages import Lay, Load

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

    def reload_games(self) -> None:
        self._games = {name: find_game(game.address) for name, game in self._games.items()}
        vars(self).pop("apps", None)

    @cached_property
    def apps(self) -> list[dict[str, Any]]:
        games = [
            {
                "name": game.name,
                "title": game.title,
                "shapes": offers(game),
                "usualLevel": game.default_level,
                "layout": game.default_layout,
                "levels": list(game.level_names),
                "minds": [mind for mind, name in self._minds.items() if name == game.name],
                "playerCounts": list(game.player_counts),
                "seats": usual_seats(game, game.player_counts[0]),
            }
            for game in self._games.values()
        ]
        sketch = {
            "shapes": {},
            "usualLevel": 0,
            "layout": SKETCH_LAYOUT,
            "levels": [],
            "minds": [],
            "playerCounts": [],
            "seats": [],
        }
        return games + [{"name": name, "title": name, **sketch} for name in self._firmware]

    def describe(self, stage: Stage) -> dict[str, Any]:
        setup, game = stage.setup, stage.game
        is_spelt_out = setup.cells is not None or setup.picture is not None
        return {
            "apps": self.apps,
            "app": game.name if game else _title(setup.firmware or ""),
            "layout": _OWN_LAYOUT if is_spelt_out else PurePath(stage.layout.name).name,
            "seats": [_seat_name(game, seat.ai) for seat in stage.seats.values() if game],
            "seed": setup.seed,
            "link": setup.link,
            "engine": _engine_label(stage.engine_use),
        }

    def chosen(self, choice: Lay, stage: Stage) -> Scenario:
        scenario = _cleared(stage).changed(seed=choice.seed, link=choice.link, players=None)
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
            if game and not (choice.seats and len(game.players(layout)) == len(choice.seats)):
                layout = replace(layout.with_owners({}), turn=0)
            scenario = scenario.with_cells(layout)
        elif named := named_layout(choice.layout, choice.seed):
            layout, scenario = named, scenario.changed(layout=choice.layout)
        else:
            # A scenario would take it for a file's name.
            raise InputError(f"no layout is called {choice.layout!r}")
        if game and choice.seats:
            require_fit(game, layout, len(choice.seats), "this layout")
            if choice.layout and is_foregone(game, layout, len(choice.seats)):
                raise InputError(
                    f"On {choice.layout}, whoever moves first can win in two moves. "
                    "Choose a larger layout."
                )
        return scenario

    def loaded(self, file: Load, stage: Stage) -> Scenario:
        parse = parse_position if file.name.lower().endswith(".json") else parse_picture
        layout = parse(file.text.removeprefix("\ufeff"), file.name)
        layout.require_size()
        scenario = _cleared(stage).with_cells(layout)
        if stage.game and (seats := seats_for(layout, stage.game, stage)):
            require_fit(stage.game, layout, len(seats), file.name)
            scenario = scenario.changed(players=join_players(seats))
        return scenario


def _engine_label(use: EngineUse) -> str:
    if use.sample:
        return f"{use.name} on a sample of {use.sample[0]:,} of {use.sample[1]:,} tiles"
    return f"{use.name}, no board's verdict" if use.caveats else use.name


def _seat_name(game: Game[Any], ai: Ai | None) -> str:
    if not ai:
        return "open"
    return ai.name if ai.is_own else game.level_names[ai.level - 1]


def _cleared(stage: Stage) -> Scenario:
    kept = ["firmware", "game", "players", "seed", "link", "clock_error"]
    kept += ["board", "engine", "heap", "cpu", "devices"]
    faults = FaultRates(**asdict(stage.table.faults))
    return Scenario(faults=faults, **{key: getattr(stage.setup, key) for key in kept})


def _title(firmware: str) -> str:
    if firmware.lower() in app_names():
        return firmware.lower()
    name = Path(firmware).resolve().name
    return name if name.lower().endswith(".py") else f"{name}/"
