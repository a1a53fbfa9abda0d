"""Words for a tile's values: colours in hexadecimal, and the item in which two values differ."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import hextile
from hexsim import InputError, SimTile
from hexsim.inspection.reprs import shortened

_NAMED_COLORS = {name: color for name, color in vars(hextile).items() if name.isupper()}
_NAMED_AS_COLOR = re.compile(r"(colou?r|palette|rgb|tint)s?['\"]?\]?(\[\d+\])*$", re.IGNORECASE)
_NUMBERS = re.compile(r"[\d\[\](), ]+…?")
# Not one that has been cut short.
_NUMBER = re.compile(r"\d+(?![\d…])")
_WHITE = 0xFFFFFF
# A smaller number is likelier an index, even in a variable called `color`.
_LEAST_COLOR = 16
_BLUE = 0x0000FF
_ABSENT = object()


def colors_of(tile: SimTile) -> set[int]:
    """Return those that its sketch has set. Unlike a look at its lights, this runs no code."""
    try:
        colors = tile.inspect("tile.colors")
    except InputError:
        return set()
    return {each for each in colors if isinstance(each, int)} if type(colors) is list else set()


def with_colors(path: str, texts: list[str], lights: Collection[int]) -> list[str]:
    """Write the numbers in a path's texts as 0xRRGGBB, if they are colours.

    To a tile a colour is any number, so this goes by the name, or by their being colours that
    hextile names or that the tile shows.
    """
    if not all(map(_NUMBERS.fullmatch, texts)):
        return texts
    numbers = {int(each) for text in texts for each in _NUMBER.findall(text)}
    most = max(numbers, default=0)
    if _NAMED_AS_COLOR.search(path) or path in _NAMED_COLORS:
        are_colors = most == 0 or _LEAST_COLOR <= most <= _WHITE
    else:
        are_colors = most > _BLUE and numbers <= {*_NAMED_COLORS.values(), *lights}
    if not are_colors:
        return texts
    return [_NUMBER.sub(_as_color, re.sub(r"\d+…", "…", text)) for text in texts]


def describe_change(path: str, old: object, new: object, lights: Collection[int]) -> str:
    """Name the first item that differs between two copies of a value, and count the others."""
    (place, before, after), *others = _differences(path, old, new)
    present = [_text(each) for each in (before, after) if each is not _ABSENT]
    texts = with_colors(place, present, lights)
    if before is _ABSENT:
        change = f"{place} was added as {texts[0]}"
    elif after is _ABSENT:
        change = f"{place}, which was {texts[0]}, was removed"
    else:
        change = f"{place} went from {texts[0]} to {texts[1]}"
    if others:
        change += f", and {len(others):,} more item{'s' * (len(others) > 1)} changed"
    return change


def are_alike(old: object, new: object) -> bool:
    # By their text, since a NaN is not equal to itself.
    with suppress(ValueError):
        return repr(old) == repr(new)
    return old == new


def _differences(path: str, old: object, new: object) -> list[tuple[str, object, object]]:
    if are_alike(old, new):
        return []
    if isinstance(old, set) and isinstance(new, set):
        place = f"an item of {path}"
        found = [(place, _ABSENT, each) for each in sorted(new - old, key=repr)]
        found += [(place, each, _ABSENT) for each in sorted(old - new, key=repr)]
        return found or [(path, old, new)]
    found = []
    if type(old) is type(new):
        before, after = dict(_items(path, old)), dict(_items(path, new))
        for place in before | after:
            found += _differences(place, before.get(place, _ABSENT), after.get(place, _ABSENT))
    return found or [(path, old, new)]


def _items(path: str, value: Any) -> Iterator[tuple[str, object]]:
    if isinstance(value, SimpleNamespace):
        for name, each in vars(value).items():
            yield f"{path}.{name}".removeprefix("."), each
    elif isinstance(value, dict):
        yield from ((f"{path}[{key!r}]", each) for key, each in value.items())
    elif isinstance(value, list | tuple | bytes | bytearray):
        yield from ((f"{path}[{index}]", each) for index, each in enumerate(value))


def _as_color(number: re.Match[str]) -> str:
    return f"0x{int(number[0]):06X}"


def _text(value: object) -> str:
    # CPython refuses to write a very long number in decimal.
    with suppress(ValueError):
        return shortened(repr(value))
    return "something too long to show"
