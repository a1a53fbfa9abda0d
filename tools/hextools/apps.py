"""Finds firmware by the name that users give it."""

from pathlib import Path
from typing import Any

from hexsim import Firmware, InputError
from hextools.games.ais import Ai, find_ai
from hextools.games.game import Game
from hextools.games.registry import find_game, game_names, is_game

_STRANGERS = Path(__file__).with_name("strangers")


def stranger_names() -> list[str]:
    return sorted(f"stranger:{path.stem}" for path in _STRANGERS.glob("[a-z]*.py"))


def app_names() -> list[str]:
    games = map(find_game, game_names())
    return [*(app.name for game in games for app in (game.app, *game.ai_apps)), "selftest"]


def find_app(name_or_path: str, folder: Path = Path()) -> Firmware:
    """Return the `Firmware` of an app such as `hexxagon-ai`, or of a sketch in `folder`."""
    if not name_or_path.strip():
        raise InputError("the name is empty; give a sketch such as sketch.py, or an app")
    name = name_or_path.lower()
    if name == "selftest":
        return Firmware.from_module("hexgames.selftest", name)
    if name in stranger_names():
        stem = name.partition(":")[2]
        return Firmware(stem, f"{_STRANGERS.name}.{stem}", _STRANGERS.parent, is_test_aid=True)
    if found := find_game_app(name_or_path, folder):
        return found[1]
    path = folder / name_or_path
    if not path.exists() and not path.suffix:
        raise InputError(f"{path}: no such sketch or app; the apps are {', '.join(app_names())}")
    return Firmware.from_path(path)


def find_game_app(name: str, folder: Path = Path()) -> tuple[Game[Any], Firmware] | None:
    """Return the app of a game's name or folder, or its AI app if that ends in such as `-ai`."""
    if is_game(name, folder):
        game = find_game(name, folder)
        return game, game.app
    for stem, *kind in (name.rsplit("-", 1), name.rsplit("-", 2)):
        if stem and is_game(stem, folder):
            game = find_game(stem, folder)
            for app in game.ai_apps:
                if app.name == "-".join([game.name, *map(str.lower, kind)]):
                    return game, app
    return None


def find_app_with(name: str, mind: str | None) -> Firmware:
    """As `find_app`, with the option `--mind`."""
    if mind is None:
        return find_app(name)
    if (found := find_game_app(name)) and found[1] == found[0].app:
        raise InputError(f"--mind goes on an AI tile, so give {name}-ai in place of {name}")
    return find_mind(name, mind).app


def find_mind(name: str, mind: str, folder: Path = Path()) -> Ai:
    """Return the AI that `--mind FILE.py[:LEVEL]` makes of a game or its AI app."""
    if not (found := find_game_app(name, folder)):
        raise InputError(f"--mind needs a game's AI app, such as hexxagon-ai, and not {name}")
    return find_ai(found[0], f"mind:{mind.removeprefix('mind:')}", folder)
