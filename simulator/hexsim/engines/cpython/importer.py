"""Gives each tile its own copy of a sketch's modules, and so of their globals."""

import builtins
from collections.abc import Callable, Mapping, Sequence
from importlib.util import resolve_name
from io import StringIO
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from hexsim.firmware import Firmware
from hextile.compat import const

# Our own firmware keeps no state in its modules, so tiles can share them.
_SHARED_PACKAGES = ("hextile", "hexgames")

_MICROPYTHON = ModuleType("micropython")
vars(_MICROPYTHON).update(const=const, native=lambda function: function)


class TileImporter:
    def __init__(
        self, firmware: Firmware, log: Callable[[str], None], compiled: dict[Path, CodeType]
    ) -> None:
        self._firmware = firmware
        self._log = log
        self._compiled = compiled
        self._modules = {"micropython": _MICROPYTHON}
        self._unfinished_line = ""
        self._builtins = vars(builtins) | {"__import__": self._import, "print": self._print}

    def load_sketch(self) -> ModuleType:
        name = self._firmware.module
        source = self._firmware.source_of(name)
        if source and name.partition(".")[0] in _SHARED_PACKAGES:
            return self._execute(name, source)
        return self._load(name)

    def _load(self, name: str) -> ModuleType:
        parent_name, _, child = name.rpartition(".")
        parent = self._load(parent_name) if parent_name else None
        if name in self._modules:
            return self._modules[name]
        source = self._firmware.source_of(name)
        if source:
            module = self._execute(name, source)
        elif self._firmware.root.joinpath(*name.split(".")).is_dir():
            module = self._modules[name] = ModuleType(name)
        else:
            raise ImportError(f"no module named {name!r}")
        if parent:
            setattr(parent, child, module)
        return module

    def _execute(self, name: str, source: Path) -> ModuleType:
        if source not in self._compiled:
            self._compiled[source] = compile(source.read_bytes(), source, "exec")
        module = self._modules[name] = ModuleType(name)
        package = name if source.name == "__init__.py" else name.rpartition(".")[0]
        vars(module).update(__builtins__=self._builtins, __package__=package, __file__=str(source))
        exec(self._compiled[source], vars(module))
        return module

    def _import(
        self,
        name: str,
        scope: Mapping[str, Any] | None = None,
        _locals: object = None,
        names: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        if level and scope:
            name = resolve_name("." * level + name, scope["__package__"])
        top = name.partition(".")[0]
        if top in _SHARED_PACKAGES or not self._is_own(top):
            return builtins.__import__(name, fromlist=names or ())
        module = self._load(name)
        for child in names or ():
            if not hasattr(module, child) and self._firmware.source_of(f"{name}.{child}"):
                self._load(f"{name}.{child}")
        return module if names else self._modules[top]

    def _is_own(self, top: str) -> bool:
        if top in self._modules or self._firmware.source_of(top):
            return True
        return any((self._firmware.root / top).glob("*.py"))

    def _print(self, *values: object, sep: str = " ", end: str = "\n", **_: object) -> None:
        text = StringIO()
        print(*values, sep=sep, end=end, file=text)
        *lines, self._unfinished_line = (self._unfinished_line + text.getvalue()).split("\n")
        for line in lines:
            self._log(line)
