"""One MicroPython interpreter with a hard heap limit, a stack limit and a meter of its work.

All memory but the heap is taken from it at the start, so that a snapshot need not cover `malloc`.
"""

import re
import struct
from abc import ABC, abstractmethod
from ctypes import c_int32
from math import ceil
from typing import Self

from hexbuild.boards.specs import BoardSpec
from hexsim.board.halt import PATIENCE_S, Halt
from hexsim.engines.micropython.memory.formats import mended
from hexsim.engines.micropython.memory.objects import Objects, StateAddresses
from hexsim.engines.micropython.memory.stack import Frame, raising_frame, running_frames
from hexsim.engines.micropython.wasm import addresses, longjmp, patch, spill
from hexsim.engines.micropython.wasm.collector import SCRATCH_BYTES, Collector, Shortage
from hexsim.engines.micropython.wasm.costs import FUEL_PER_US, SWEEP_US_A_BYTE
from hexsim.engines.micropython.wasm.float_calls import format_float, parse_float
from hexsim.engines.micropython.wasm.float_text import FloatText
from hexsim.engines.micropython.wasm.fuel import FuelCounter
from hexsim.engines.micropython.wasm.heap import BLOCK_BYTES, POOL_BYTES, Heap
from hexsim.engines.micropython.wasm.instance import (
    Instance,
    OutOfFuelError,
    TrappedError,
    compiled,
)
from hexsim.engines.micropython.wasm.native_hooks import BYTECODE
from hexsim.engines.micropython.wasm.native_time import NativeTime
from hexsim.engines.micropython.wasm.options import BuildOptions
from hexsim.limits import PICO_HEAP_BYTES

STACK_CALLS = 40

_SYSTEM_CALL_FUEL = 100 * FUEL_PER_US
# An emulated RP2040 takes this long to read a float, and prints one by reading it back.
_FLOAT_READING_FUEL = 100 * FUEL_PER_US
_FLOAT_CALLS = {patch.FORMAT_FLOAT: format_float, patch.PARSE_FLOAT: parse_float}
_HARD_HANDLER_ALLOCATES = (
    "this allocates, which a hard interrupt handler cannot; use micropython.schedule"
)
_STACK_BYTES_OF_PORT = 400
_PYSTACK_WORDS = 4096
_RESERVE_BYTES = 8 << 20
_MALLOC_HEADER_BYTES = 8
_SAVED_STACK_BYTES = 12 << 10
_MAX_NAME_BYTES = 1024
_LEAST_FREE_BYTES = 16 << 10
_LOCK_DEPTH = addresses.GC_LOCK_DEPTH >> 2
_STATE = StateAddresses(
    addresses.STATE_START,
    addresses.LOADED_MODULES,
    addresses.LAST_QSTR_POOL,
    addresses.PYSTACK_START,
    addresses.PYSTACK_CURRENT,
)

# The build's tags for values that cross to and from the host, three words each.
_HOST_BOOL, _HOST_INT = 2, 3
_GUEST_EXCEPTION, _GUEST_FLOAT = -1, 4
_RESULT = struct.Struct("<3i")


class GuestError(Exception):
    """A call failed.

    Attributes:
        name: The exception's name.
        text: MicroPython's own account of it, or just a message.
        frames: The stack at the fault, if that account lacks it.
        shortage: The last allocation that failed in the call, if any did.
    """

    def __init__(
        self, name: str, text: str, frames: list[Frame], shortage: Shortage | None = None
    ) -> None:
        super().__init__(name, text, frames)
        self.name = name
        self.text = text
        self.frames = frames
        self.shortage = shortage

    @classmethod
    def from_traceback(cls, text: str) -> Self:
        """Take the text that `sys.print_exception` writes."""
        name = re.search(r"^(\w+)(:|$)", text, re.MULTILINE)
        return cls(name[1] if name else "Exception", text, [])


class AllocationError(GuestError):
    """A call tried to allocate while the host held the heap locked."""


MemoryDump = list[tuple[slice, bytes]]


class Interpreter(ABC):
    """A subclass serves its system calls, and calls `start` once it is ready to.

    Attributes:
        will_undo: Whether a failed call is about to be undone, so that the interpreter lives on.
        fuel_limit: The work after which a call is stopped as an endless loop.
        last_used_bytes: The heap in use when an exception ended the tile, or else 0.
        has_steps: Whether it calls `on_step`, which takes a slower build.
    """

    has_steps = False

    def __init__(self, board: BoardSpec) -> None:
        options = BuildOptions.of(board)._replace(has_steps=self.has_steps)
        self._board_spec = board
        self._fuel_per_us = FUEL_PER_US * board.chip.speedup
        self.floats = FloatText(options)
        self.fuel_limit = PATIENCE_S * 1_000_000 * FUEL_PER_US
        self._wasm = Instance(compiled(options))
        self._bytes, self._words = self._wasm.bytes, self._wasm.words
        self._counter = FuelCounter(self._wasm)
        self._starved_at: list[Frame] = []
        self._holds_lock = self.will_undo = False
        # Whether the last call came out to the host, or was cut short.
        self._is_eventful = True
        self._reserve = self.last_used_bytes = 0
        self.objects = Objects(self._bytes, _STATE)
        self._native = NativeTime(self._wasm, self._counter, self.objects)
        self._functions: dict[str, int] = {}

    def start(self) -> None:
        """Initialise MicroPython, which already makes system calls."""
        self._export("emscripten_stack_init")
        self._export("__wasm_call_ctors")
        self._stack_pointer = self._export("emscripten_stack_get_current")
        self._result = self._export("malloc", _RESULT.size)
        self._arguments = self._export("malloc", 3 * _RESULT.size)
        self._name = self._export("malloc", _MAX_NAME_BYTES)
        self._scratch = self._export("malloc", SCRATCH_BYTES)
        self.collector = Collector(self._wasm, self._counter, self._scratch)
        self._export("mp_js_init", _PYSTACK_WORDS, POOL_BYTES)
        self.heap = Heap(self._bytes)
        self._export("proxy_c_init")
        self._take_other_memory()
        self._set(addresses.GC_THRESHOLD, 0xFFFFFFFF)
        unspeakable = self.objects.name("<lambda>")
        for key in addresses.MODULES_A_PICO_LACKS.values():
            self._set(key, unspeakable)

    @abstractmethod
    def system_call(self, name: str, *arguments: int) -> int | float | None:
        """Serve one of the build's imports. A `Halt` from here ends the call under way."""

    def on_step(self, frame: int, last_opcode: int, is_native: bool) -> int:
        """Return a function to call before the next bytecode, or 0. It must raise nothing."""
        return 0

    def swap_steps_left(self, steps: int) -> int:
        """Call `on_step` after so many bytecodes. Return how many were left."""
        left = self._get(spill.STEPS_LEFT)
        self._set(spill.STEPS_LEFT, steps)
        return left

    def count_own_steps(self, module: int, steps: int) -> None:
        """Also call `on_step` after so many of that module's bytecodes, unless it is 0."""
        self._set(spill.OWN_MODULE, module)
        self._set(spill.OWN_STEPS_LEFT, steps)

    @property
    def own_steps_left(self) -> int:
        """It goes on below zero."""
        return c_int32(self._get(spill.OWN_STEPS_LEFT)).value

    def refund_system_call(self) -> None:
        """The one under way stands for nothing that a board does."""
        if self._wasm.fuel:
            self._burn(-_SYSTEM_CALL_FUEL)

    def fail_in_handler(self, text: str, is_hard: bool) -> None:
        """End the call with a traceback's text. With none yet, make room for the guest's."""
        if not text:
            if not self._get(addresses.GC_LOCK_DEPTH) and not self.collector.shortage:
                self._starved_at = []
            self.last_used_bytes = self.heap.used_bytes()
            self._set(addresses.GC_LOCK_DEPTH, 0)
            self._set(addresses.STACK_LIMIT, 2 * self._get(addresses.STACK_LIMIT))
            self.heap.lift_limit()
            return
        name = GuestError.from_traceback(text).name
        if name != "MemoryError":
            raise GuestError(name, mended(text, self.objects), self._starved_at)
        text = f"{name}: {_HARD_HANDLER_ALLOCATES}" if is_hard else text
        raise GuestError(name, text, self._starved_at, self.collector.shortage)

    @property
    def spent_us(self) -> float:
        """The estimated time of the last call, on the board's chip."""
        return (self.fuel_limit - self._counter.fuel) / self._fuel_per_us

    @property
    def collected_us(self) -> float:
        """The part of that which its collections took."""
        return self.collector.collection_fuel / self._fuel_per_us

    @property
    def burnt_fuel(self) -> int:
        """The `fuel_limit` that the last call needed."""
        return self.fuel_limit - self._wasm.fuel

    @property
    def allocated_bytes(self) -> int:
        """What has been allocated since the last collection."""
        return self._words[addresses.GC_ALLOCATED_BLOCKS >> 2] * BLOCK_BYTES

    def collections_us(self, live_us: float, allocated_bytes: int) -> float:
        """Return the most time that a board may collect for, as it allocates so much.

        `live_us` is the time of a collection that finds no garbage.
        """
        heap_bytes = self._board_spec.heap_bytes or PICO_HEAP_BYTES
        free_bytes = max(heap_bytes - self.heap.used_bytes(), _LEAST_FREE_BYTES)
        sweep_us = free_bytes * SWEEP_US_A_BYTE / self._board_spec.chip.speedup
        return ceil(allocated_bytes / free_bytes) * (live_us + sweep_us)

    def time_as_locked(self, is_locked: bool) -> None:
        """Say whether a board would lock its heap, which makes some calls quicker."""
        self._set(spill.HEAP_IS_LOCKED, is_locked)

    def call(self, function: str, *arguments: int) -> int:
        """Call a function of the port with up to three bools or integers of 30 bits."""
        return self.apply(function, arguments)

    def apply(self, function: str, arguments: tuple[int, ...]) -> int:
        """As `call`. Every tick comes this way, where spreading the tuple in each layer shows."""
        words, index = self._words, self._arguments >> 2
        for value in arguments:
            words[index] = _HOST_BOOL if type(value) is bool else _HOST_INT
            words[index + 1] = value
            index += 3
        given = self._functions[function], len(arguments), self._arguments, self._result
        return self._run("proxy_c_to_js_call", given)

    def apply_locked(self, function: str, arguments: tuple[int, ...], catchable: bool) -> int:
        """As under `micropython.heap_lock`. Unless `catchable`, a raise is an `AllocationError`."""
        words = self._words
        words[_LOCK_DEPTH] += addresses.GC_LOCKED_ONCE
        self._holds_lock = not catchable
        try:
            return self.apply(function, arguments)
        except GuestError as error:
            # A locked heap has no room for a traceback.
            error.frames = error.frames or self._starved_at
            raise
        finally:
            self._holds_lock = False
            if (depth := words[_LOCK_DEPTH]) >= addresses.GC_LOCKED_ONCE:
                words[_LOCK_DEPTH] = depth - addresses.GC_LOCKED_ONCE

    def load(self, module: str) -> None:
        self._export("proxy_c_free_obj", self._import(module))

    def bind(self, module: str, *functions: str) -> None:
        """Load a module, and let `call` reach these functions of it."""
        loaded = self._import(module)
        self._functions |= {name: self._reference(loaded, name) for name in functions}

    def collect_in_next_call(self) -> None:
        """It happens where C holds no pointers."""
        self._bytes[addresses.GC_COLLECT_PENDING] = True

    def limit_stack(self) -> None:
        """Allow `STACK_CALLS` nested calls from here on, and start to track the depth."""
        limit = _STACK_BYTES_OF_PORT + STACK_CALLS * addresses.STACK_BYTES_PER_CALL
        self._set(addresses.STACK_LIMIT, limit)
        self._bytes[spill.WORDS_END : self._stack_pointer] = bytes(
            self._stack_pointer - spill.WORDS_END
        )

    def stack_depth(self) -> int:
        """Return the most stack used so far, counted in plain Python calls."""
        top = self._get(addresses.STACK_TOP)
        touched = len(self._bytes[spill.WORDS_END : top].tobytes().lstrip(b"\0"))
        return ceil((touched - _STACK_BYTES_OF_PORT) / addresses.STACK_BYTES_PER_CALL)

    def dump_memory(self) -> MemoryDump:
        """Copy all that a call can change."""
        memory = self._bytes
        # What earlier calls left on the C stack can keep an object alive, as on a board.
        stack = slice(self._stack_pointer - _SAVED_STACK_BYTES, self._stack_pointer)
        parts = [stack, slice(addresses.STATE_START, addresses.STATE_END), *self.heap.used_ranges()]
        return [(part, memory[part].tobytes()) for part in parts]

    def restore_memory(self, dump: MemoryDump) -> None:
        """Go back, or forward, to a moment between calls, even from a call that was cut short."""
        memory = self._bytes
        for part in self.heap.used_ranges():
            memory[part] = bytes(part.stop - part.start)
        for part, content in dump:
            memory[part] = content
        self._counter.fill(self.fuel_limit)
        self.collector.begin_call()
        self._export("_emscripten_stack_restore", self._stack_pointer)

    @property
    def instance(self) -> Instance:
        return self._wasm

    def written_ranges(self) -> list[slice]:
        """Return all the memory that a new instance needs to take this one's place, heap last."""
        _, blocks = self.heap.used_ranges()
        heap = slice(self._scratch + SCRATCH_BYTES, blocks.stop)
        return [slice(0, self._scratch), *self._malloc_ranges, heap]

    def resume(self, fuel: int) -> None:
        """Go on in a new instance, which has been given that memory."""
        self._export("emscripten_stack_init")
        self._export("_emscripten_stack_restore", self._stack_pointer)
        self._wasm.set_fuel(fuel)

    def _run(self, export: str, arguments: tuple[int, ...]) -> int:
        """The last argument is `_result`, which the export fills in."""
        self._counter.fill(self.fuel_limit)
        if self._is_eventful:
            self._forget_events()
        try:
            self._wasm.call(self._serve, export, arguments)
        except (OutOfFuelError, TrappedError) as error:
            raise self._stopped_by(error) from None
        kind, value, _ = _RESULT.unpack_from(self._bytes, self._result)
        if kind == _GUEST_EXCEPTION:
            raise self._raised()
        if kind == _GUEST_FLOAT:
            (value,) = struct.unpack_from("<d", self._bytes, self._result + 4)
        return value  # type: ignore[no-any-return]

    def _forget_events(self) -> None:
        self._is_eventful = False
        self._starved_at = []
        self._native.begin_call()
        self.collector.begin_call()

    def _stopped_by(self, error: Exception) -> GuestError:
        self._is_eventful = True
        if isinstance(error, OutOfFuelError):
            message = f"the firmware has not returned after {PATIENCE_S} s of an RP2040's time"
            return GuestError("EndlessLoop", message, running_frames(self.objects))
        message = f"MicroPython crashed: {error}"
        return GuestError("SystemError", message, running_frames(self.objects))

    def _raised(self) -> GuestError:
        _, size, start = _RESULT.unpack_from(self._bytes, self._result)
        report = self._bytes[start : start + size].tobytes().decode(errors="replace")
        name, _, text = report.partition("\4")
        if name == "MemoryError":
            return GuestError(name, text, self._starved_at, self.collector.shortage)
        return GuestError(name, mended(text, self.objects), [])

    def _serve(self, name: str, *arguments: int) -> int | float | None:
        self._is_eventful = True
        if name == longjmp.ON_RAISE:
            self._on_raise()
            return None
        if name == patch.HOOK:
            return self._on_event(*arguments)
        self._burn(_SYSTEM_CALL_FUEL)
        if name == "emscripten_resize_heap":
            return 0
        try:
            return self.system_call(name, *arguments)
        except Halt as halt:
            raise GuestError(halt.name, halt.message, running_frames(self.objects)) from None

    def _burn(self, fuel: int) -> None:
        self._wasm.set_fuel(max(0, self._wasm.fuel - fuel))

    def _on_event(self, event: int, value: int) -> int:
        if event == patch.SWITCH:
            self._native.switch(value)
            return 0
        if event == patch.STEP:
            return self._step(value)
        if event == patch.CALLING:
            self._native.call(value)
            return 0
        if event == patch.REFUEL:
            self._counter.refuel()
            return 0
        if event in _FLOAT_CALLS:
            self.floats.readings = 0
            result = _FLOAT_CALLS[event](self.floats, self._bytes, value)
            self._burn(self.floats.readings * _FLOAT_READING_FUEL)
            return result
        if event == patch.STARVED:
            self._starved_at = running_frames(self.objects)
        return self.collector.serve(self.heap, event, value)

    def _step(self, frame: int) -> int:
        mode, last_opcode = self._get(spill.NATIVE_MODE), self._get(spill.LAST_OPCODE)
        if mode == BYTECODE:
            return self.on_step(frame, last_opcode, is_native=False)
        # Native code runs on borrowed fuel, which tells no time.
        self._native.switch(BYTECODE)
        function = self.on_step(frame, last_opcode, is_native=True)
        self._native.switch(mode)
        return function

    def _on_raise(self) -> None:
        if self._holds_lock:
            raise AllocationError("MemoryError", "the heap is locked", running_frames(self.objects))
        if self._get(addresses.NLR_TOP):
            self._note_starvation()
        elif self.will_undo:
            raise GuestError("MemoryError", "", self._starved_at, self.collector.shortage)
        elif self._reserve:
            # The tile is lost. Describing the exception takes memory, and hangs without it.
            self.last_used_bytes = self.heap.used_bytes()
            self._set(addresses.GC_LOCK_DEPTH, 0)
            self.heap.lift_limit()
            self._export("free", self._reserve)
            self._reserve = 0

    def _note_starvation(self) -> None:
        frames = running_frames(self.objects) + raising_frame(self.objects)
        # An exception that travels outward fails to allocate again in every caller.
        if frames != self._starved_at[: len(frames)]:
            self._starved_at = frames

    def _take_other_memory(self) -> None:
        reserve = self._export("malloc", _RESERVE_BYTES)
        size, end = _RESERVE_BYTES, reserve + _RESERVE_BYTES
        # What `malloc` still uses, around and between the blocks taken here.
        self._malloc_ranges = [slice(self._get(addresses.GC_POOL_END), reserve)]
        while size >= _MAX_NAME_BYTES:
            if start := self._export("malloc", size):
                self._malloc_ranges.append(slice(start - _MALLOC_HEADER_BYTES, start))
                end = max(end, start + size)
            else:
                size //= 2
        self._malloc_ranges.append(slice(end, len(self._bytes)))
        self._reserve = reserve

    def _import(self, module: str) -> int:
        return self._run("mp_js_do_import", (self._c_string(module), self._result))

    def _reference(self, owner: int, name: str) -> int:
        return self._run("proxy_c_to_js_lookup_attr", (owner, self._c_string(name), self._result))

    def _c_string(self, text: str) -> int:
        encoded = text.encode()[: _MAX_NAME_BYTES - 1] + b"\0"
        self._bytes[self._name : self._name + len(encoded)] = encoded
        return self._name

    def _export(self, name: str, *arguments: int) -> int:
        return self._wasm.call(self._serve, name, arguments)

    def _get(self, address: int) -> int:
        return self._words[address >> 2]

    def _set(self, address: int, value: int) -> None:
        self._words[address >> 2] = value
