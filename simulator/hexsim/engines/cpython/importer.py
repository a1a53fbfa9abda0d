"""Gives each tile its own copy of a sketch's modules, and so of their globals."""

import builtins
import sys
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, partial
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from hexboot.handover import LOADER_MODULE
from hexbuild.bundle import TASKS, find_source, is_shipped, modules_of, rules_in
from hexbuild.errors import FirmwareError
from hexbuild.firmware import Firmware, is_package, place_of
from hexbuild.native import simulated_source
from hexbuild.viper import pointers
from hexsim.board.halt import Halt
from hexsim.board.modules import HELPERS, INTERRUPTS, STAND_INS
from hexsim.board.virtual import VirtualBoard
from hexsim.engines.cpython import uncatchable
from hexsim.engines.cpython.modules.builtin import NAMES, BuiltinModules, Output
from hexsim.engines.cpython.terminal import HOST_ONLY, terminal_builtins
from hextile.compat import const

# Our own firmware keeps no state in its modules, so tiles can share them.
_SHARED_PACKAGES = ("hextile", "hexgames")
# A board looks for these among its own modules before it looks in `lib`.
_NEVER_REPLACED = ("builtins", "gc", "math", "micropython", "sys")


# A sketch may raise it, and the host must still know the person's Ctrl-C.
_KeyboardInterrupt = type("KeyboardInterrupt", (BaseException,), {"__module__": "builtins"})


class ViperTypeError(SyntaxError):
    """Named as MicroPython names it."""


@cache
def _stamp_shared_rules(module: str, source: Path) -> None:
    """Shared modules are imported as written, without what the build adds."""
    for name, number in rules_in(module, source).items():
        getattr(import_module(module), name).fingerprint = number


def _compile(module: str, source: Path) -> CodeType:
    if module.partition(".")[0] in _SHARED_PACKAGES:
        return compile(source.read_bytes(), source, "exec")
    try:
        return uncatchable.compile_uncatchable(simulated_source(module, source), source)
    except FirmwareError as error:
        kind = ViperTypeError if error.error == "ViperTypeError" else SyntaxError
        raise kind(error.message, (error.file, error.line, None, None)) from None


class Sources:
    """One firmware's files, which are looked for once for all its tiles.

    Args:
        compiled: The code of each file that has been read, which several firmwares may share.
    """

    def __init__(self, firmware: Firmware, compiled: dict[Path, CodeType]) -> None:
        self.firmware = firmware
        self.main = firmware.source_of(firmware.module)
        self.find = cache(partial(find_source, firmware))
        self.is_own = cache(self._has_files)
        self._compiled = compiled

    @cached_property
    def modules(self) -> dict[str, Path]:
        return modules_of(self.firmware)

    def code(self, module: str, source: Path) -> CodeType:
        if source not in self._compiled:
            self._compiled[source] = _compile(module, source)
        return self._compiled[source]

    def stamp_shared_rules(self) -> None:
        if self.main not in self._compiled:
            for module, path in self.modules.items():
                if module.partition(".")[0] in _SHARED_PACKAGES:
                    _stamp_shared_rules(module, path)

    def _has_files(self, top: str) -> bool:
        firmware = self.firmware
        if firmware.module == LOADER_MODULE:
            return is_shipped(top)
        if top in _NEVER_REPLACED and place_of(firmware, top).parent != firmware.root:
            return False
        return firmware.source_of(top) is not None or is_package(firmware, top)


class TileImporter:
    def __init__(self, sources: Sources, board: VirtualBoard) -> None:
        self._sources = sources
        self._firmware = firmware = sources.firmware
        self._modules: dict[str, ModuleType] = {}
        self._built_in: dict[str, ModuleType] = {}
        self._maker = BuiltinModules(board, firmware.root)
        self.open = self._maker.open
        self._output = Output(board)
        self._builtins = (
            vars(builtins)
            | terminal_builtins(board)
            | pointers.BUILTINS
            | uncatchable.BUILTINS
            | {
                "__import__": self._import,
                "const": const,
                "KeyboardInterrupt": _KeyboardInterrupt,
                "open": self.open,
                "print": self._print,
            }
        )
        for name in HOST_ONLY:
            self._builtins.pop(name, None)

    def load_tasks(self) -> ModuleType:
        """Each tile has its own, since it works on that tile's `asyncio`."""
        source = self._sources.find(TASKS)
        assert source
        return self._execute(TASKS, source)

    def run_handlers(self) -> None:
        self._built_in[INTERRUPTS].interrupt()

    def load_sketch(self) -> ModuleType:
        name = self._firmware.module
        source = self._sources.main
        self._sources.stamp_shared_rules()
        if source and name.partition(".")[0] in _SHARED_PACKAGES:
            return self._execute(name, source)
        return self._load(name)

    def _load(self, name: str) -> ModuleType:
        parent_name, _, child = name.rpartition(".")
        parent = self._load(parent_name) if parent_name else None
        if name in self._modules:
            return self._modules[name]
        source = self._sources.find(name)
        if source:
            module = self._execute(name, source)
        elif place_of(self._firmware, name).is_dir():
            module = self._modules[name] = ModuleType(name)
        else:
            raise ImportError(f"no module named {name!r}")
        if parent:
            setattr(parent, child, module)
        return module

    def _execute(self, name: str, source: Path) -> ModuleType:
        if source.suffix == ".mpy":
            # No `except ImportError` may take this for a missing module.
            raise Halt(
                "ImportError",
                f"{source} is compiled, and the cpython engine needs the source: install it with "
                "`mip install --no-mpy`, or use the micropython engine",
            )
        module = self._modules[name] = ModuleType(name)
        module.__package__ = name if source.name == "__init__.py" else name.rpartition(".")[0]
        self._run(source, module)
        return module

    def _run(self, source: Path, module: ModuleType) -> None:
        code = self._sources.code(module.__name__, source)
        vars(module).update(__builtins__=self._builtins, __file__=str(source))
        exec(code, vars(module))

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
        if top in _SHARED_PACKAGES:
            return builtins.__import__(name, fromlist=names or ())
        if top in ("_board", INTERRUPTS) or not self._sources.is_own(top):
            return self._import_built_in(name, names)
        module = self._load(name)
        for child in names or ():
            if not hasattr(module, child) and self._firmware.source_of(f"{name}.{child}"):
                self._load(f"{name}.{child}")
        return module if names else self._modules[top]

    def _import_built_in(self, name: str, names: Sequence[str] | None) -> ModuleType:
        top, dot, rest = name.partition(".")
        # MicroPython also knows its modules by their old names, such as `utime`.
        if top not in sys.stdlib_module_names and top[1:] in {*NAMES, *sys.stdlib_module_names}:
            top = top.removeprefix("u")
        if top not in NAMES:
            return builtins.__import__(top + dot + rest, fromlist=names or ())
        if top not in self._built_in:
            module = self._built_in[top] = self._maker.make(top)
            if source := STAND_INS.get(top) or HELPERS.get(top):
                self._run(source, module)
        module = self._built_in[top]
        return getattr(module, rest) if rest and names else module

    def _print(self, *values: object, file: Any = None, **keywords: Any) -> None:
        print(*values, file=file or self._output, **keywords)
