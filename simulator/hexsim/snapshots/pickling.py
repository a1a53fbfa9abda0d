"""Pickles a table. A snapshot never leaves its process, so it only refers to what cannot change.

What `pickle` cannot copy is added here by kind: closures, caches, hashes under way, and VMs. A part
of the table must keep its state in its instance, and not in a module or a generator.
"""

import copyreg
import gc
import hashlib
import pickle
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from io import BytesIO
from itertools import count
from operator import methodcaller
from pathlib import PurePath
from struct import Struct
from threading import Lock
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

from hexbuild.boards.pinout import Pinout
from hexbuild.boards.specs import BoardSpec
from hexbuild.firmware import Firmware
from hexsim.board.flash import Flash
from hexsim.engines import cpython
from hexsim.engines.micropython.engine import MicroPythonEngine
from hexsim.engines.micropython.host.modules import Files
from hexsim.engines.micropython.host.vm import Vm
from hexsim.engines.micropython.machine import MicroPythonMachine
from hexsim.engines.micropython.wasm import Compiled, Instance
from hexsim.log import LogLine
from hexsim.network.links import Wire
from hexsim.snapshots import memory
from hexsim.tile.images import Images
from hexsim.tile.port import Port

Root = TypeVar("Root")
_Reducer = Callable[[Any], Any]

_CODE = (type, ModuleType, CodeType, Struct, re.Pattern, Compiled, Files)
_UNCHANGING = (*_CODE, PurePath, Firmware, Pinout, BoardSpec, MicroPythonEngine)
_CACHE = type(cache(int))
_HASHES = type(hashlib.blake2b()), type(hashlib.sha256())
_COLLECTOR = Lock()
_REFERENCE_BYTES = 8
_FILE_OVERHEAD_BYTES = 300


class UncopyableError(Exception):
    """The table holds something that cannot be copied, such as a CPython tile or a generator."""


@contextmanager
def _without_collections() -> Iterator[None]:
    """So many new objects would set off one after another, for half of the time."""
    # Not by `gc.disable`, which the watchdog's thread switches too.
    with _COLLECTOR:
        thresholds = gc.get_threshold()
        gc.set_threshold(0)
        try:
            yield
        finally:
            gc.set_threshold(*thresholds)


@dataclass(frozen=True, eq=False)
class _File:
    """Equal files on any flash are kept once, until the last snapshot that has one is gone."""

    content: bytes


@dataclass(frozen=True, eq=False)
class Snapshot(Generic[Root]):
    _packed: bytes
    _shared: list[Any]

    @property
    def own_bytes(self) -> int:
        """Without what `SnapshotStore.shared_bytes` counts."""
        return len(self._packed) + _REFERENCE_BYTES * len(self._shared)

    @_without_collections()
    def restore(self) -> Root:
        """Return a new copy, which runs on just as the original did."""
        unpickler = _Unpickler(BytesIO(zlib.decompress(self._packed)), self._shared)
        root: Root = unpickler.load()
        while links := unpickler.load():
            for wire, slots in links:
                for name, value in slots.items():
                    setattr(wire, name, value)
        return root


class SnapshotStore:
    """Takes snapshots, and holds what they have in common.

    Args:
        unchanging: The caller's own classes whose instances need no copy.
    """

    def __init__(self, *unchanging: type) -> None:
        self.unchanging = (*_UNCHANGING, *unchanging)
        self._files: WeakValueDictionary[bytes, _File] = WeakValueDictionary()
        self._bases: WeakValueDictionary[Files, memory.Words] = WeakValueDictionary()

    @property
    def shared_bytes(self) -> int:
        files = sum(len(content) + _FILE_OVERHEAD_BYTES for content in self._files)
        return files + sum(base.nbytes for base in self._bases.values())

    @_without_collections()
    def take(self, root: Root) -> Snapshot[Root]:
        """Copy all that `root` leads to, between two runs of its table. That changes nothing."""
        file = BytesIO()
        pickler = _Pickler(file, self)
        try:
            pickler.dump(root)
            while wires := pickler.wires:
                pickler.wires = []
                pickler.dump([(wire, wire.__getstate__()[1]) for wire in wires])  # type: ignore[index]
            pickler.dump(None)
        except Exception as error:
            # Users' devices and referees may hold anything, and raise anything.
            raise UncopyableError(str(error)) from error
        return Snapshot(zlib.compress(file.getbuffer(), 1), pickler.shared)

    def file(self, content: bytes) -> _File:
        return self._files.get(content) or self._files.setdefault(content, _File(content))

    def base_for(self, vm: Vm) -> memory.Words:
        """Return the memory of the first VM that was seen with its firmware."""
        if (base := self._bases.get(vm.files)) is None:
            base = self._bases[vm.files] = memory.words_of(vm)
        return base


class _Pickler(pickle.Pickler):
    """Makes one snapshot.

    Attributes:
        shared: What the pickle refers to by number.
        wires: Those that it has left empty. Following each to its peer would overflow the stack.
    """

    def __init__(self, file: BytesIO, store: SnapshotStore) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.shared: list[Any] = []
        self.wires: list[Wire[Any]] = []
        self._store = store
        self._reducers: dict[type, _Reducer | None] = {}

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind not in self._reducers:
            self._reducers[kind] = self._reducer_for(kind)
        reducer = self._reducers[kind]
        return reducer(value) if reducer else NotImplemented

    def _reducer_for(self, kind: type) -> _Reducer | None:
        # A bare object is a marker, which is known by its identity.
        if kind is object or issubclass(kind, self._store.unchanging):
            return self._share
        if kind.__module__.startswith(cpython.__name__):
            return _refuse
        reducers: dict[type | tuple[type, ...], _Reducer] = {
            FunctionType: self._function,
            CellType: _cell,
            MethodType: lambda method: (MethodType, (method.__func__, method.__self__)),
            _CACHE: self._cache,
            _HASHES: lambda hash: (methodcaller("copy"), (_Shared(hash.copy()),)),
            count: lambda counter: (count, (int(repr(counter)[len("count(") : -1]),)),
            BaseException: _exception,
            LogLine: lambda line: (LogLine, (line.tile, line.ms, line.text)),
            _Shared: lambda shared: self._share(shared.value),
            _File: lambda file: (getattr, (_Shared(file), "content")),
            Flash: self._flash,
            Images: _images,
            Wire: self._wire,
            Port: _port,
            Vm: self._vm,
            Instance: lambda instance: (Instance, (instance.build,)),
            memoryview: lambda view: (memory.view_of, memory.locate(view)),
        }
        return next((reducers[each] for each in reducers if issubclass(kind, each)), None)

    def _share(self, value: object) -> Any:
        self.shared.append(value)
        return _shared_at, (len(self.shared) - 1,)

    def _function(self, function: FunctionType) -> Any:
        if function is _shared_at:
            return NotImplemented
        if "<locals>" not in function.__code__.co_qualname:
            return self._share(function)
        defaults = function.__defaults__, function.__kwdefaults__
        names = _Shared(function.__globals__)
        return _make_function, (function.__code__, names, function.__closure__, *defaults)

    def _cache(self, cached: Any) -> Any:
        """That of a method starts empty. Any other is shared, as it may hand out engines."""
        if not isinstance(cached.__wrapped__, MethodType):
            return self._share(cached)
        return _make_cache, (cached.__wrapped__, cached.cache_parameters())

    def _flash(self, flash: Flash) -> Any:
        entries = {path: each and self._store.file(each) for path, each in flash._entries.items()}
        return object.__new__, (Flash,), vars(flash) | {"_entries": entries}

    def _wire(self, wire: Wire[Any]) -> Any:
        self.wires.append(wire)
        return object.__new__, (type(wire),)

    def _vm(self, vm: Vm) -> Any:
        base = self._store.base_for(vm)
        state = vars(vm), vm.instance, _Shared(base), memory.difference(vm, base), vm.instance.fuel
        return object.__new__, (type(vm),), state, None, None, _fill_vm


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: BytesIO, shared: list[Any]) -> None:
        super().__init__(file)
        self._shared = shared

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _shared_at.__name__):
            return self._shared.__getitem__
        return super().find_class(module, name)


@dataclass(frozen=True)
class _Shared:
    """Is restored as the very value that it holds."""

    value: object


def _shared_at(number: int) -> Any:
    """Only its name is used: `_Unpickler` puts the snapshot's own list in its place."""


def _refuse(_: object) -> Any:
    raise UncopyableError("a tile is not on the micropython engine")


def _port(port: Port[Any]) -> Any:
    if port.machine and not isinstance(port.machine, MicroPythonMachine):
        _refuse(port)
    return NotImplemented


def _images(images: Images) -> Any:
    """Each key is the whole code of a firmware."""
    firmwares = {_Shared(code): firmware for code, firmware in images._firmwares.items()}
    return object.__new__, (Images,), vars(images) | {"_firmwares": firmwares}


def _cell(cell: CellType) -> Any:
    """It is filled afterwards, since its value may lead back to its function."""
    try:
        return CellType, (), (None, {"cell_contents": cell.cell_contents})
    except ValueError:
        return CellType, ()


def _exception(error: BaseException) -> Any:
    """Its class need not take its own `args`. Its traceback is left out."""
    return copyreg.__newobj__, (type(error), *error.args), vars(error)  # type: ignore[attr-defined]


def _make_function(
    code: CodeType, names: dict[str, Any], cells: Any, defaults: Any, keyword_defaults: Any
) -> FunctionType:
    function = FunctionType(code, names, None, defaults, cells)
    function.__kwdefaults__ = keyword_defaults
    return function


def _make_cache(method: Callable[..., object], parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(method)


def _fill_vm(vm: Vm, state: tuple[Any, ...]) -> None:
    attributes, instance, base, changes, fuel = state
    vars(vm).update(attributes)
    memory.fill(instance, base, changes)
    vm.resume(fuel)
