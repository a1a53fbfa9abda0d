"""The simulator's port of `Runtime`. This module runs inside the VM, never on the host.

The host writes into `inbox` and `slots`, and reads `colors` and the runtime's outbox, straight in
memory. Nothing here allocates once `start` has returned.
"""

import gc
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Frozen modules are this build's extras, which a Pico lacks.
sys.path[:] = ["", "lib"]

inbox = bytearray(32)
slots: "list[Any]" = [None, None]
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


def feed_repeats(faces: int) -> None:
    """Hand over the heartbeats that the host has held back, given as a bit for each face."""
    index = 0
    while faces:
        if faces & 1:
            runtime.feed(index, runtime._faces[index].repeat)
        faces >>= 1
        index += 1


def feed_and_tick(now_ms: int, pressed: bool, faces: int) -> "Any":
    """A call has three arguments at most, so `faces` has the busy ones below those to feed."""
    feed_repeats(faces >> 6)
    return runtime.tick(now_ms, pressed, faces & 63)


def feed_and_draw(now_ms: int, faces: int) -> None:
    global colors
    feed_repeats(faces)
    colors = runtime.draw(now_ms)


def look_up() -> None:
    try:
        slots[0] = getattr(slots[0], slots[1])
    except BaseException:
        slots[0] = None
