"""One instance of the WebAssembly build, with fuel and cheap calls.

This is the only module that uses wasmtime's C API and its private names: a call through its
Python API, in either direction, takes longer than most ticks.
"""

import ctypes
import struct
import threading
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import wasmtime
from wasmtime import _ffi

from hexbuild.errors import InputError
from hexsim.engines.micropython.wasm import longjmp
from hexsim.engines.micropython.wasm.download import load_binary
from hexsim.engines.micropython.wasm.options import BuildOptions
from hexsim.engines.micropython.wasm.patch import patched

Host = Callable[..., int | float | None]
"""Serves the build's imports: it is given the import's name, then its arguments."""

_RESERVATION_BYTES = 32 << 20
_GUARD_BYTES = 64 << 10
_MAX_ARGUMENTS = 4
_VALUE_BYTES = ctypes.sizeof(_ffi.wasmtime_val_raw_t)
_FORMATS = {"i32": "i", "i64": "q", "f32": "f", "f64": "d"}


class _Running(threading.local):
    """The call under way: who serves its imports, and what that raised."""

    host: Host
    error: BaseException | None = None
    is_interrupted = False


_running = _Running()


def interrupt_after_call() -> None:
    """For a signal's handler that runs in `serve_wasm_import`, which must not raise.

    It can run before that function's `try`. ctypes would drop the exception and return garbage.
    """
    _running.is_interrupted = True


class OutOfFuelError(Exception):
    """A call used up its fuel. Memory is as the call left it."""


class TrappedError(Exception):
    """The interpreter itself crashed, as a board would with a hard fault."""


_POINTER, _SIZE, _TEXT = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p
_Import = ctypes.CFUNCTYPE(_POINTER, _POINTER, _POINTER, _POINTER, _SIZE)


def _c_function(name: str, *parameters: Any) -> Callable[..., int | None]:
    return ctypes.CFUNCTYPE(_POINTER, *parameters)((name, _ffi.dll))


_set_fuel = _c_function("wasmtime_context_set_fuel", _POINTER, ctypes.c_uint64)
_get_fuel = _c_function("wasmtime_context_get_fuel", _POINTER, _POINTER)
_call = _c_function("wasmtime_func_call_unchecked", _POINTER, _POINTER, _POINTER, _SIZE, _POINTER)
_new_trap = _c_function("wasmtime_trap_new", _TEXT, _SIZE)
_define = _c_function(
    "wasmtime_linker_define_func_unchecked",
    *(_POINTER, _TEXT, _SIZE, _TEXT, _SIZE, _POINTER, _Import, _POINTER, _POINTER),
)


def _layout(kinds: Iterable[object]) -> struct.Struct:
    """Return how values of these types lie in the array that a call passes."""
    codes = (_FORMATS[str(kind)] for kind in kinds)
    padded = (f"{code}{_VALUE_BYTES - struct.calcsize(code)}x" for code in codes)
    return struct.Struct("<" + "".join(padded))


_ARGUMENTS = [_layout(["i32"] * count) for count in range(_MAX_ARGUMENTS + 1)]


def _import(name: str, kind: wasmtime.FuncType) -> Any:
    """Return a C function that passes an import on to the host of the call under way."""
    parameters, results = _layout(kind.params), _layout(kind.results)
    array = ctypes.c_char * max(parameters.size, results.size)

    def serve_wasm_import(_data: int, _caller: int, values_at: int | None, _: int) -> int | None:
        try:
            values = array.from_address(values_at or 0)
            result = _running.host(name, *parameters.unpack_from(values))
            if results.size:
                results.pack_into(values, 0, result)
        except BaseException as error:
            _running.error = error
            return _new_trap(b"", 0)
        return None

    return _Import(serve_wasm_import)


class Compiled:
    """A build, ready to instantiate. `tell_host_if` is one of `longjmp`'s conditions."""

    def __init__(self, binary: bytes, tell_host_if: str) -> None:
        config = wasmtime.Config()
        config.wasm_exceptions = True
        config.consume_fuel = True
        # The default reserves gigabytes of address space for each VM.
        config.memory_reservation = _RESERVATION_BYTES
        config.memory_reservation_for_growth = 0
        config.memory_guard_size = _GUARD_BYTES
        # Each access is then checked against a constant.
        config.memory_may_move = False
        with suppress(wasmtime.WasmtimeError):
            config.cache = True
        self.binary = binary
        self.engine = wasmtime.Engine(config)
        self.build = wasmtime.Module(self.engine, binary)
        self.linker = wasmtime.Linker(self.engine)
        self.linker.allow_shadowing = True
        self.lock = threading.Lock()
        self._imports: list[object] = []
        jumping = {}
        for needed in self.build.imports:
            name, kind = str(needed.name), needed.type
            if not isinstance(kind, wasmtime.FuncType):
                raise InputError(f"this build imports {name}, and only functions can be served")
            if longjmp.is_ours(name):
                jumping[name] = kind
            else:
                self._define(needed.module, name, kind)
        self._define("env", longjmp.ON_RAISE, wasmtime.FuncType([], []))
        self.forwarders = wasmtime.Module(self.engine, longjmp.forwarders(jumping))
        self.catchers = wasmtime.Module(self.engine, longjmp.catchers(jumping, tell_host_if))

    def instantiate(self, store: wasmtime.Store) -> wasmtime.Instance:
        with self.lock:
            linker = self.linker
            linker.define_instance(store, "env", linker.instantiate(store, self.forwarders))
            build = linker.instantiate(store, self.build)
            linker.define_instance(store, "build", build)
            linker.instantiate(store, self.catchers)
        return build

    def _define(self, module: str, name: str, kind: wasmtime.FuncType) -> None:
        # wasmtime holds only its address.
        self._imports.append(function := _import(name, kind))
        names = module.encode(), len(module), name.encode(), len(name)
        _define(self.linker.ptr(), *names, kind.ptr(), function, None, None)


@cache
def compiled(options: BuildOptions) -> Compiled:
    """Return the pinned build, made to behave as a board with these options."""
    return Compiled(patched(load_binary(), options), longjmp.IS_UNCAUGHT_OR_LOCKED)


class Instance:
    """The build's exports and memory. Memory never grows, so the views stay valid.

    Attributes:
        bytes: Linear memory.
        words: The same as 32-bit words.
    """

    def __init__(self, build: Compiled) -> None:
        self.build = build
        self._store = wasmtime.Store(build.engine)
        self._store.set_fuel(1 << 40)
        try:
            self._instance = build.instantiate(self._store)
        except wasmtime.WasmtimeError as error:
            cause = _last_line(str(error))
            raise InputError(f"this computer has no room for one more VM: {cause}") from None
        self._context = ctypes.cast(self._store._context(), _POINTER)
        self._calls: dict[str, Callable[[], int | None]] = {}
        self._values = (ctypes.c_int32 * (_MAX_ARGUMENTS * _VALUE_BYTES // 4))()
        self._trap = ctypes.POINTER(_ffi.wasm_trap_t)()
        self._fuel = ctypes.c_uint64()
        self._fuel_at = _address(self._fuel)
        self.set_fuel: Callable[[int], object] = partial(_set_fuel, self._context)
        memory = self._export("memory").memory
        start = _ffi.wasmtime_memory_data(self._store._context(), ctypes.byref(memory))
        size = _ffi.wasmtime_memory_data_size(self._store._context(), ctypes.byref(memory))
        array = (ctypes.c_ubyte * size).from_address(ctypes.addressof(start.contents))
        # A view that outlives this object must keep its memory mapped.
        array.store = self._store  # type: ignore[attr-defined]
        array.instance = weakref.ref(self)  # type: ignore[attr-defined]
        self.bytes = memoryview(array).cast("B")
        self.words = self.bytes.cast("I")

    @property
    def fuel(self) -> int:
        _get_fuel(self._context, self._fuel_at)
        return self._fuel.value

    def call(self, host: Host, name: str, arguments: tuple[int, ...]) -> int:
        """Call an export that takes 32-bit integers. An error that `host` raises comes through."""
        call = self._calls.get(name) or self._prepare(name)
        values = self._values
        _ARGUMENTS[len(arguments)].pack_into(values, 0, *arguments)
        _running.host = host
        error = call()
        failure = self._failure(error) if error or self._trap else None
        if _running.is_interrupted:
            _running.is_interrupted = False
            raise KeyboardInterrupt
        if failure:
            raise failure
        result: int = values[0]
        return result

    def _prepare(self, name: str) -> Callable[[], int | None]:
        function, values = _address(self._export(name).func), _address(self._values)
        arguments = self._context, function, values, _SIZE(_MAX_ARGUMENTS), _address(self._trap)
        call = self._calls[name] = partial(_call, *arguments)
        return call

    def _export(self, name: str) -> Any:
        found = _ffi.wasmtime_extern_t()
        _ffi.wasmtime_instance_export_get(
            self._store._context(),
            ctypes.byref(self._instance._instance),
            ctypes.create_string_buffer(name.encode()),
            len(name),
            ctypes.byref(found),
        )
        return found.of

    def _failure(self, error: int | None) -> BaseException:
        if error:
            pointer = ctypes.cast(error, ctypes.POINTER(_ffi.wasmtime_error_t))
            message = str(wasmtime.WasmtimeError._from_ptr(pointer))
        else:
            trap = wasmtime.Trap._from_ptr(ctypes.pointer(self._trap.contents))
            ctypes.memset(_address(self._trap), 0, ctypes.sizeof(self._trap))
            if trap.trap_code == wasmtime.TrapCode.OUT_OF_FUEL:
                return OutOfFuelError()
            message = trap.message
        raised, _running.error = _running.error, None
        return raised or TrappedError(_last_line(message))


def parts_of(memory: memoryview, vectors: int, parts: int) -> list[memoryview]:
    """Return the buffers that a read or a write names."""
    # A copy: CPython crashes if it collects a view that an interrupted iterator still holds.
    spans = struct.iter_unpack("<II", bytes(memory[vectors : vectors + 8 * parts]))
    return [memory[start : start + length] for start, length in spans]


def _address(target: Any) -> ctypes.c_void_p:
    """Return the form that ctypes passes quickest. It keeps `target` alive."""
    return ctypes.cast(ctypes.pointer(target), _POINTER)


def _last_line(message: str) -> str:
    return message.strip("\0\n ").rpartition("\n")[2].strip()
