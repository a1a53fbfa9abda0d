"""Looks at the stacks of threads that are running."""

import gc
import sys
from threading import Lock
from types import FrameType

_LOOKING = Lock()


def stacks() -> dict[int, list[FrameType]]:
    """Return each thread's frames, the innermost first."""
    # CPython 3.11 may collect while it makes a frame's object. A finalizer can then let the other
    # thread run on and leave that frame, and the process crashes.
    with _LOOKING:
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            # No local holds these. They include this frame, so all would live until a collection.
            return {
                thread: _outward(frame)
                for thread, frame in sys._current_frames().items()  # noqa: TID251
            }
        finally:
            if was_collecting:
                gc.enable()


def _outward(frame: FrameType | None) -> list[FrameType]:
    frames = []
    while frame:
        frames.append(frame)
        frame = frame.f_back
    return frames
