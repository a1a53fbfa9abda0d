"""What an object holds, in an order that depends on neither the engine nor the run."""

from collections.abc import Sequence
from typing import Any

from hexsim.engines.views import Form, Reader, Reference, View, plain_view

SEQUENCES = (Form.NUMBERS, Form.LIST, Form.TUPLE, Form.SET)
DICTS = (Form.DICT, Form.ORDERED_DICT)
CODE = (Form.MODULE, Form.CLASS, Form.FUNCTION)

_ORDER_DEPTH = 3


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def attributes(reader: Reader, owner: View) -> dict[str, View]:
    """A module's or a class's are its variables alone."""
    held = reader.attributes(owner)
    views = {name: reader.view(held[name]) for name in sorted(held) if not is_dunder(name)}
    if owner.form in CODE:
        # The build drops this one from hextile's own modules, so the engines would differ.
        views.pop("TYPE_CHECKING", None)
        return {name: view for name, view in views.items() if view.form not in CODE}
    return views


def items(reader: Reader, owner: View, part: slice = slice(None)) -> list[View]:
    if owner.form is Form.NUMBERS:
        return list(map(plain_view, owner.content[part]))
    if owner.form is Form.SET:
        views = map(reader.view, owner.content)
        return sorted(views, key=lambda view: _rank(reader, view))[part]
    return list(map(reader.view, owner.content[part]))


def pairs(reader: Reader, owner: View) -> Sequence[tuple[View, Reference]]:
    found = [(reader.view(key), value) for key, value in owner.content]

    def rank(pair: tuple[View, Reference]) -> object:
        key, value = pair
        # Keys that are objects may look alike.
        is_distinct = key.form is Form.PLAIN
        return _rank(reader, key), () if is_distinct else _rank(reader, reader.view(value))

    return found if owner.form is Form.ORDERED_DICT else sorted(found, key=rank)  # type: ignore[arg-type]


def literal(reader: Reader, view: View, depth: int = _ORDER_DEPTH) -> Any:
    """Return a key as the host's own value. Raises `ValueError` for one that is an object."""
    if view.form is Form.PLAIN or isinstance(view.content, bytes):
        return view.content
    if view.form is Form.TUPLE and depth:
        return tuple(literal(reader, each, depth - 1) for each in items(reader, view))
    raise ValueError(view.kind)


def _rank(reader: Reader, view: View, depth: int = _ORDER_DEPTH) -> tuple[str, Any]:
    content = view.content
    if isinstance(content, int | float):
        return "", content
    if isinstance(content, str | bytes) and view.form is not Form.OBJECT:
        return view.kind, content
    if view.form is Form.TUPLE and depth:
        return "(", [_rank(reader, each, depth - 1) for each in items(reader, view)]
    if view.form is Form.OBJECT and depth:
        held = attributes(reader, view).items()
        return f"<{view.kind}", [(name, _rank(reader, each, depth - 1)) for name, each in held]
    return f"?{view.kind}", repr(content) if view.form is Form.PLAIN else ""
