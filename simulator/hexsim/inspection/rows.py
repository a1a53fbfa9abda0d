"""A tile's variables a level at a time, for a browser."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from hexsim.engines.views import Form, Reader, Roots, View
from hexsim.inspection.contents import DICTS, SEQUENCES, attributes, items, literal, pairs
from hexsim.inspection.lookup import find, variables
from hexsim.inspection.paths import By, Step, parse, spell
from hexsim.inspection.reprs import shortened, text_of

MOST_ROWS = 200

_Child = tuple[str, list[tuple[Step, ...]], View]
"""Its name, the ways to it from its parent with the best first, and itself."""


@dataclass(frozen=True)
class Row:
    """One value, as a browser of variables would show it.

    Attributes:
        name: A variable's or an attribute's name, an index, or a key's text.
        path: The path that leads to it. It is empty if none does.
        kind: Its type's name.
        text: Its `repr`, within 120 characters.
        can_open: Whether `rows_of` has rows for its path.
    """

    name: str
    path: str
    kind: str
    text: str
    can_open: bool


class Inspected(Protocol):
    def roots(self) -> Roots: ...


def rows_of(tile: Inspected, path: str = "") -> list[Row]:
    """Return the first 200 children of a value, and then a row that counts any others."""
    roots = tile.roots()
    reader, steps, parent = roots.reader, parse(path), find(roots, path)
    named = _named_in(reader, parent) if steps else variables(roots)
    rows = [
        _row(reader, name, _first_valid([steps + way for way in ways]), view)
        for name, ways, view in islice(_children(reader, parent, named), MOST_ROWS)
    ]
    if more := len(named) + _length(parent) - len(rows):
        rows.append(Row("…", "", "", f"{more:,} more", can_open=False))
    return rows


def row_at(tile: Inspected, path: str) -> Row:
    """Return the row of one value. Its name is the whole path."""
    roots = tile.roots()
    view, path = find(roots, path), path.strip()
    if not path:
        return Row("", "", view.kind, text_of(roots.reader, view), bool(variables(roots)))
    return _row(roots.reader, path, path, view)


def _row(reader: Reader, name: str, path: str, view: View) -> Row:
    path = "" if view.kind == "property" else path
    can_open = bool(path and (_length(view) or _named_in(reader, view)))
    return Row(shortened(name), path, view.kind, text_of(reader, view), can_open)


def _named_in(reader: Reader, view: View) -> dict[str, View]:
    return {} if view.form in (Form.PLAIN, Form.FUNCTION, Form.OPAQUE) else attributes(reader, view)


def _length(view: View) -> int:
    return len(view.content) if view.form in SEQUENCES + DICTS else 0


def _children(reader: Reader, parent: View, named: dict[str, View]) -> Iterator[_Child]:
    for name, view in named.items():
        yield name, [(Step(By.NAME, name),)], view
    if parent.form in SEQUENCES:
        for index, view in enumerate(items(reader, parent, slice(MOST_ROWS))):
            yield str(index), [(Step(By.KEY, index),)], view
    elif parent.form in DICTS:
        for index, (key, value) in enumerate(pairs(reader, parent)):
            ways: list[tuple[Step, ...]] = [(Step(By.VALUES), Step(By.KEY, index))]
            with suppress(ValueError):
                ways.insert(0, (Step(By.KEY, literal(reader, key)),))
            yield text_of(reader, key), ways, reader.view(value)


def _first_valid(ways: list[tuple[Step, ...]]) -> str:
    """A path may be too long, or have a name or a key that does not read back, such as `nan`."""
    for steps in ways:
        with suppress(ValueError):
            if parse(path := spell(steps)) == steps:
                return path
    return ""
