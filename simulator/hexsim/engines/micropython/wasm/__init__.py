"""Patches and runs the published WebAssembly build, which has no symbols.

These names are its whole interface. No other code knows an address in the build, or wasmtime.
"""

from hexsim.engines.micropython.wasm.collector import ALLOCATION_FAILED, Shortage
from hexsim.engines.micropython.wasm.download import UnavailableError, load_binary
from hexsim.engines.micropython.wasm.heap import BLOCK_BYTES, MAX_HEAP_BYTES, MIN_HEAP_BYTES, Heap
from hexsim.engines.micropython.wasm.instance import (
    Compiled,
    Instance,
    interrupt_after_call,
    parts_of,
)
from hexsim.engines.micropython.wasm.interpreter import (
    STACK_CALLS,
    AllocationError,
    GuestError,
    Interpreter,
    MemoryDump,
)

__all__ = [
    "ALLOCATION_FAILED",
    "BLOCK_BYTES",
    "MAX_HEAP_BYTES",
    "MIN_HEAP_BYTES",
    "STACK_CALLS",
    "AllocationError",
    "Compiled",
    "GuestError",
    "Heap",
    "Instance",
    "Interpreter",
    "MemoryDump",
    "Shortage",
    "UnavailableError",
    "interrupt_after_call",
    "load_binary",
    "parts_of",
]
