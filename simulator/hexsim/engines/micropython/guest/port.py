"""The simulator's port of `Runtime`. This module runs inside the VM, never on the host.

The host writes into `inbox` and `slots`, and reads `colors` and the runtime's outbox, straight in
memory. Nothing here allocates once `start` has returned.

Each name that MicroPython lacks shifts its pools of strings, and with them every sketch's measured
heap and time. So `flush` and `update` use only names that it already has.
"""

import gc
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Frozen modules are this build's extras, which a Pico lacks.
sys.path[:] = ["", "lib"]

inbox = bytearray(32)
# Two for arguments, and then the deferred frame of each face.
slots: "list[Any]" = [None] * 8
runtime: "Any" = None
colors = None
# The host asks for its collection as a call ends, when C holds no pointers. Any call will do.
isenabled = gc.isenabled


def start(seed: int, airtime_ms: int, now_ms: int) -> None:
    global runtime
    runtime = slots[0].Runtime(slots[1], bytes(inbox), seed, airtime_ms, now_ms, open)


def feed(face: int) -> "Any":
    return runtime.feed(face, inbox)


def tick(now_ms: int, pressed: bool, busy: int) -> "Any":
    return runtime.tick(now_ms, pressed, busy)


def draw(now_ms: int) -> None:
    global colors
    colors = runtime.draw(now_ms)


def flush(face: int) -> None:
    """Feed the repeats that the host has deferred. `face` has a bit for each."""
    index = 0
    while face:
        if face & 1:
            runtime.feed(index, slots[2 + index])
        face >>= 1
        index += 1


def update(now_ms: int, pressed: bool, busy: int) -> "Any":
    """Flush and tick. A call has three arguments at most, so `busy` holds both sets of faces."""
    flush(busy >> 6)
    return runtime.tick(now_ms, pressed, busy & 63)


def look_up() -> None:
    try:
        slots[0] = getattr(slots[0], slots[1])
    except BaseException:
        slots[0] = None
