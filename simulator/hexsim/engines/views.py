"""A tile's objects in terms that both engines share.

A *reference* is whatever stands for an object on its engine: the object itself, or its address.
"""

from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

Reference = Any


class Form(Enum):
    """Decides what a view's `content` is."""

    PLAIN = auto()
    """A host's None, bool, number, string or range."""
    NUMBERS = auto()
    """Bytes, or an array's list of numbers."""
    LIST = auto()
    """A sequence of references, as for `TUPLE` and `SET`."""
    TUPLE = auto()
    SET = auto()
    DICT = auto()
    """Pairs of references, as for `ORDERED_DICT`."""
    ORDERED_DICT = auto()
    OBJECT = auto()
    """The name of its class."""
    MODULE = auto()
    """Its name, as for `CLASS` and `FUNCTION`."""
    CLASS = auto()
    FUNCTION = auto()
    OPAQUE = auto()
    """Nothing. Such are files, generators and properties."""


class View(NamedTuple):
    """One object, one level deep. `kind` is its type's name, and `identity` is as `id` gives."""

    kind: str
    form: Form
    content: Any
    reference: Reference = None
    identity: int = 0


class Reader(Protocol):
    """Reads a tile's memory. It runs none of the tile's code, and changes nothing."""

    def view(self, reference: Reference) -> View: ...

    def attributes(self, owner: View) -> dict[str, Reference]:
        """Return what an object, a class or a module holds itself, in any order."""

    def attribute(self, owner: View, name: str) -> Reference:
        """Return one of those, or else what its classes hold. Raises `KeyError`."""


class Roots(NamedTuple):
    """Where paths start. There is no `tile` until `setup` has returned."""

    reader: Reader
    sketch: Reference
    tile: Reference | None


def plain_view(value: object) -> View:
    return View(type(value).__name__, Form.PLAIN, value)
