"""The players that come with a game: its firmware's levels and its host-side baselines."""

from typing import Any

from hexsim.errors import InputError
from hextools.games.game import Game, Strategy
from hextools.games.registry import find_level


def find_builtin(game: Game[Any], name: str) -> int | Strategy[Any]:
    """Return the level or the baseline with this name."""
    baselines = game.baselines()
    baseline, _, argument = name.strip().lower().partition(":")
    if baseline in baselines:
        return baselines[baseline](argument.strip())
    try:
        return find_level(game, name)
    except InputError as error:
        raise InputError(", ".join([str(error), *baselines])) from None
