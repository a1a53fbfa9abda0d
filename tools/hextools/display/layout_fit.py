"""Which layouts suit a game, and why another does not, in a player's words."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

from hexsim import InputError
from hextools.games.game import Game
from hextools.layout import MAX_GAME_TILES, Layout
from hextools.layout.shapes import named_layout

# The sizes that are tried, up to the most tiles that any game takes.
_SIZES = {
    "hex": range(7),
    "ring": range(1, MAX_GAME_TILES // 6 + 1),
    "line": range(1, MAX_GAME_TILES + 1),
    "blob": range(1, MAX_GAME_TILES + 1),
}


def objection(game: Game[Any], layout: Layout, players: int) -> str | None:
    """Return why the game cannot be played so, as a clause about it, or None if it can."""
    try:
        layout.require_connected()
    except InputError:
        return "the tiles do not all touch"
    try:
        game.seat(layout, players)
    except InputError as error:
        cause = str(error).removeprefix(f"{layout.name}: ")
        cause = re.sub(r", such as \w+:\d+", "", cause)
        cause = re.sub(r"^([\d,]+ tiles?), but", r"the board has \1, but", cause)
        return re.sub(rf"(a game of )?\b{re.escape(game.name)}\b", "the game", cause)
    return None


def require_fit(game: Game[Any], layout: Layout, players: int, what: str) -> None:
    if cause := objection(game, layout, players):
        raise InputError(f"{game.title} cannot be played on {what}: {cause}.")


def is_foregone(game: Game[Any], layout: Layout, players: int) -> bool:
    """Whether a layout that fits is no game, as its first player wins whatever the others do."""
    return game.is_won_at_once(game.start(game.seat(layout, players), 0))


@cache
def offers(game: Game[Any]) -> dict[int, dict[str, list[int]]]:
    """Return for each number of players the shapes that suit, with their least and most sizes."""
    return {players: _shapes(game, players) for players in game.player_counts}


def _shapes(game: Game[Any], players: int) -> dict[str, list[int]]:
    def fits(name: str) -> bool:
        # One seed's blob may happen to suit a game that the next does not.
        seeds = range(2 if name.startswith("blob") else 1)
        layouts = (named_layout(name, seed) for seed in seeds)
        # A user's game that fails on a layout which nobody asked for must not stop the page.
        with suppress(Exception):
            return all(
                layout
                and not objection(game, layout, players)
                and not is_foregone(game, layout, players)
                for layout in layouts
            )
        return False

    shapes: dict[str, list[int]] = {"classic": []} if fits("classic") else {}
    for shape, sizes in _SIZES.items():
        least = next((size for size in sizes if fits(f"{shape}:{size}")), None)
        if least is not None:
            shapes[shape] = [least, next(n for n in reversed(sizes) if fits(f"{shape}:{n}"))]
    return shapes
