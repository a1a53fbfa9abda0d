"""Where a tile's program comes from."""

import os
import sys
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from hexboot.handover import LOADER_MODULE
from hexbuild.errors import InputError

LIBRARY = "lib"
MODULE_SUFFIXES = (".py", ".mpy")
# A tile gets each module under the usual suffix, however the host spells it.
_HOST_SUFFIXES = (".py", ".PY", ".Py", ".pY", ".mpy")


@dataclass(frozen=True)
class Firmware:
    """The program that a tile runs: a module with `loop`, and perhaps `setup` and `draw`.

    Get one from a class method, as in `Firmware.from_path("sketch.py")`.

    Attributes:
        name: What reports call it.
        module: Its dotted name, as a tile imports it.
        root: The folder that it and its own modules are imported from, before the `lib` in it.
        borrowed: Top-level modules and packages that lie elsewhere, each with its path less suffix.
        is_test_aid: Whether it is one of the tools' own sketches, and so no user's code.
    """

    name: str
    module: str
    root: Path
    borrowed: tuple[tuple[str, Path], ...] = ()
    is_test_aid: bool = field(default=False, compare=False, repr=False)

    @classmethod
    def from_path(cls, path: str | Path) -> Self:
        """Find a sketch that is a .py file or a package's folder."""
        given = Path(path)
        source = given / "__init__.py" if given.is_dir() else given
        if not source.is_file():
            raise InputError(f"{source}: no such file")
        if source.suffix.lower() != ".py":
            raise InputError(f"{given}: a sketch is a .py file or a package's folder")
        source = source.resolve()
        entry = source.parent if source.stem == "__init__" else source.with_suffix("")
        if "." in entry.name:
            raise InputError(f"{given}: a tile cannot import a name with a dot; rename it")
        if source.suffix != ".py" and (found := _module_file(entry)) and not found.samefile(source):
            raise InputError(f"{given}: a tile would import {found} in its place; rename one")
        return cls(entry.name, entry.name, entry.parent)

    @classmethod
    def from_module(cls, module: str, name: str | None = None) -> Self:
        """Find a sketch in an installed package, such as `hexgames.hexxagon.app`."""
        package = find_spec(module.partition(".")[0])
        if package is None or package.origin is None:
            raise InputError(f"no module named {module}")
        origin = Path(package.origin)
        root = origin.parents[1] if package.submodule_search_locations else origin.parent
        return cls(name or module, module, root)

    def source_of(self, module: str) -> Path | None:
        """Return the .py file that holds a module, or else its .mpy file, if there is one."""
        return _module_file(place_of(self, module))


@cache
def loader() -> Firmware:
    """Return the sketch that a tile runs in place of its app during an update."""
    return Firmware.from_module(LOADER_MODULE, "loader")


def is_package(firmware: Firmware, module: str) -> bool:
    """Return whether a name is that of a folder of modules, with an `__init__` or without."""
    place = place_of(firmware, module)
    source = _module_file(place)
    return source.stem == "__init__" if source else _holds_modules(place)


def place_of(firmware: Firmware, module: str) -> Path:
    """Return a module's path, less any suffix. As on a board, its first name decides where."""
    top, *rest = module.split(".")
    if elsewhere := dict(firmware.borrowed).get(top):
        return elsewhere.joinpath(*rest)
    for home in (firmware.root, firmware.root / LIBRARY):
        if _module_file(home / top):
            return home.joinpath(top, *rest)
    is_in_library = (firmware.root / LIBRARY / top).is_dir() and not _holds_modules(
        firmware.root / top
    )
    return firmware.root.joinpath(LIBRARY if is_in_library else "", top, *rest)


def _module_file(place: Path) -> Path | None:
    stems = (place / "__init__", place)
    candidates = (f"{stem}{suffix}" for stem in stems for suffix in _HOST_SUFFIXES)
    return next(map(Path, filter(os.path.isfile, candidates)), None)


def _holds_modules(folder: Path) -> bool:
    # A stray folder must not hide a built-in module for the sake of a file deep inside it.
    search = folder.glob if folder.name in sys.stdlib_module_names else folder.rglob
    return any(path.suffix in _HOST_SUFFIXES for path in search("*.*[pP][yY]"))
