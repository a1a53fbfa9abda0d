"""Loads a game from its folder, with no installing."""

import sys
import traceback
from contextlib import suppress
from importlib import import_module, invalidate_caches
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from hexbuild.errors import InputError
from hextools.games.game import Game

_MARKS = ("__init__.py", "host.py", "rules.py")

loaded: dict[str, Game[Any]] = {}
"""By package. A process holds one game under each package's name: the last that was asked for."""


def package_in(folder: Path) -> Path | None:
    """Return a game's package: this folder, or the only one in it that is such."""
    try:
        for candidates in ([folder], [path.parent for path in folder.glob("*/host.py")]):
            found = [each for each in candidates if all((each / mark).is_file() for mark in _MARKS)]
            if len(found) == 1:
                return found[0].resolve()
    except (OSError, ValueError):
        pass  # No folder could have this name.
    return None


def load_game(package: Path) -> Game[Any]:
    """Return `GAME` from the package's host.py."""
    name = package.name
    if name in loaded and loaded[name].folder == package and name in sys.modules:
        return loaded[name]
    if not name.isidentifier():
        raise InputError(f"{package}: a tile cannot import a package of this name; rename it")
    _make_way(package)
    try:
        spec = spec_from_file_location(name, package / "__init__.py")
        assert spec
        assert spec.loader
        sys.modules[name] = module = module_from_spec(spec)
        spec.loader.exec_module(module)
        game = getattr(import_module(f"{name}.host"), "GAME", None)
        for part in ("rules", "ai"):
            import_module(f"{name}.{part}")
    except Exception as error:
        _forget(name)
        raise InputError(_describe(error, package)) from None
    if not isinstance(game, Game) or getattr(game, "package", None) != name:
        _forget(name)
        raise InputError(f"{package / 'host.py'} needs GAME: a Game whose package is {name!r}")
    game.folder = package
    loaded[name] = game
    return game


def reload_game(package: Path) -> None:
    """Import a game anew. If that raises, it stays as it was for whatever is running it."""
    name = package.name
    if not (game := loaded.pop(name, None)):
        return
    modules = {each: sys.modules[each] for each in _modules_of(name)}
    # Python tells that these are stale only by the source's size, and its time in whole seconds.
    for compiled in package.rglob("__pycache__/*.pyc"):
        with suppress(OSError):
            compiled.unlink()
    _forget(name)
    try:
        load_game(package)
    except InputError:
        sys.modules.update(modules)
        loaded[name] = game
        raise


def _make_way(package: Path) -> None:
    name = package.name
    if loaded.pop(name, None):
        _forget(name)
    invalidate_caches()
    spec = find_spec(name)
    if spec and spec.origin and not (Path(spec.origin).parent / "host.py").is_file():
        raise InputError(f"{package}: Python has a module {name} already; rename the package")
    _forget(name)


def _forget(package: str) -> None:
    for module in _modules_of(package):
        del sys.modules[module]


def _modules_of(package: str) -> list[str]:
    return [each for each in list(sys.modules) if each.partition(".")[0] == package]


def _describe(error: Exception, package: Path) -> str:
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: SyntaxError: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [each for each in frames if Path(each.filename).is_relative_to(package)]
    place = f"{own[-1].filename}, line {own[-1].lineno}" if own else package
    return f"{place}: {type(error).__name__}: {error}"
