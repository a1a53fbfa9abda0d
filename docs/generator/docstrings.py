"""Reads descriptions from the source, where `Attributes` sections and their like can be found."""

from functools import cache
from pathlib import Path
from typing import Any

import griffe

_ROOT = Path(__file__).parents[2]
_LOADER = griffe.GriffeLoader(
    search_paths=[_ROOT / folder for folder in ("firmware", "simulator", "tools")],
    docstring_parser="google",
    docstring_options={"warnings": False},
)
for _package in ("hextile", "hexgames", "hexbuild", "hexsim", "hextools"):
    _LOADER.load(_package)


def find(path: str | type) -> Any:
    """Return griffe's model of a class, or of what has this dotted name."""
    name = path if isinstance(path, str) else f"{path.__module__}.{path.__name__}"
    found = _LOADER.modules_collection[name]
    return found.final_target if found.is_alias else found


def text_of(thing: Any) -> str:
    """Return a docstring up to its first section. Text after the sections is for maintainers."""
    first = thing.docstring.parsed[0] if thing.docstring else None
    return first.value if first and first.kind.value == "text" else ""


@cache
def section_of(thing: Any, kind: str) -> dict[str, str]:
    """Return a docstring's `parameters`, `attributes` or `returns`, each by its name."""
    sections = thing.docstring.parsed if thing.docstring else []
    items = (item for each in sections if each.kind.value == kind for item in each.value)
    return {item.name: item.description for item in items}


def description_of(owner: Any, name: str) -> str:
    """Return what the nearest class or module says of a member, beside it or under `Attributes`."""
    for each in (owner, *(owner.mro() if owner.is_class else ())):
        own = text_of(each.members[name]) if name in each.members else ""
        if text := own or section_of(each, "attributes").get(name):
            return text
    return ""
