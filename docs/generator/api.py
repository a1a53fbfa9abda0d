"""Classes, functions and constants. `names` and `hide` are lists with spaces between the items."""

from importlib import import_module
from pathlib import Path
from typing import Any

from griffe import ParameterKind

from docs.generator.docstrings import description_of, find, section_of, text_of
from docs.generator.markdown import entry, required

_STARS = {ParameterKind.var_positional: "*", ParameterKind.var_keyword: "**"}


def module(path: str, names: str, hide: str = "") -> str:
    """List functions and constants that are imported from one module."""
    things = (find(f"{path}.{name}") for name in names.split())
    return "".join(_member(thing.parent, thing.name, hide) for thing in things)


def members(path: str, names: str, hide: str = "") -> str:
    """List some of a class's members."""
    return "".join(_member(find(path), name, hide) for name in names.split())


def cls(
    path: str, names: str = "", *, call: bool = False, imported: bool = True, hide: str = ""
) -> str:
    """Describe a class under a heading.

    Args:
        call: Whether users make instances, and so need its arguments.
        imported: Whether users import it. If not, its module stays internal.
    """
    thing, (home, _, name) = find(path), path.rpartition(".")
    parts = [f"### {name}", required(text_of(thing), path)]
    if imported:
        parts.append(f"Import it from `{home}`.")
    if call:
        parts[-1] += f" Its constructor is `{name}{_signature(thing, hide)}`."
        parts.append(_arguments(thing, hide))
    if names:
        parts += ["Its members are these:" * bool(call and parts[-1]), members(path, names, hide)]
    return "\n\n".join(parts) + "\n"


def function(path: str, hide: str = "") -> str:
    """Describe a function that has too many arguments for an item of a list."""
    thing = find(path)
    call = f"`{thing.name}{_signature(thing, hide)}`"
    text = required(text_of(thing), path)
    return "\n\n".join([f"### {thing.name}", call, text, _arguments(thing, hide)]) + "\n"


def text(path: str) -> str:
    return required(text_of(find(path)), path)


def _member(owner: Any, name: str, hide: str) -> str:
    thing, description = owner.all_members.get(name), description_of(owner, name)
    # An attribute that `__init__` does not set is known only from the docstring.
    if thing is None or not thing.is_function:
        return entry(name, description)
    thing = thing.final_target if thing.is_alias else thing
    if arguments := _arguments(thing, hide):
        description = f"{required(description, name)}\n{arguments.rstrip()}"
    return entry(name + _signature(thing, hide), description)


def _arguments(thing: Any, hide: str) -> str:
    described = section_of(thing, "parameters")
    names = (each.name for each in thing.parameters if each.name not in hide.split())
    return "".join(entry(name, described[name]) for name in names if name in described)


def _signature(thing: Any, hide: str) -> str:
    """Annotations and the names of constants are left out, as many of them are internal."""
    scope = vars(import_module(thing.module.path))
    words: list[str] = []
    for each in thing.parameters:
        if each.name in ("self", "cls", *hide.split()):
            continue
        if each.kind is ParameterKind.keyword_only and "*" not in words:
            words.append("*")
        if each.kind in _STARS or each.default is None:
            words.append(_STARS.get(each.kind, "") + each.name)
        else:
            words.append(f"{each.name}={_spelt(eval(str(each.default), scope))}")
    return f"({', '.join(words)})"


def _spelt(value: object) -> str:
    if isinstance(value, Path):
        return f"Path({_spelt(value.as_posix())})"
    return repr(value).replace("'", '"')
