"""Breaks into firmware that never returns, without signals and at no cost to each call.

A thread samples the simulating thread's stack. If it keeps finding the very same call into the
firmware, it raises `EndlessLoop` in there.
"""

import ctypes
import threading
import time
from collections.abc import Set
from itertools import pairwise
from types import CodeType, FrameType

from hexsim.board.halt import Halt
from hexsim.engines.cpython import threads

PATIENCE_S: float = 3
INTERRUPTING = threading.Event()
"""Set until the call has ended. One that is blocked outside Python may never do so."""

_SAMPLE_S = 0.1
_DEBUGGERS = ("bdb", "pydevd", "_pydevd")


class EndlessLoop(Halt):
    def __init__(self) -> None:
        super().__init__("EndlessLoop", f"the firmware has not returned after {PATIENCE_S} s")


class Watchdog:
    """A context manager that watches the thread which enters it."""

    def __init__(self, entry_points: Set[CodeType]) -> None:
        self._entry_points = entry_points
        self._watched: list[int] = []
        self._thread: threading.Thread | None = None

    def __enter__(self) -> None:
        self._watched.append(threading.get_ident())
        # A forked worker inherits this object but not its thread.
        if self._thread is None or not self._thread.is_alive():
            self._thread = threading.Thread(target=self._watch, name="watchdog", daemon=True)
            self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._watched.remove(threading.get_ident())

    def _watch(self) -> None:
        sightings: dict[FrameType, int] = {}
        while True:
            time.sleep(_SAMPLE_S)
            calls = {thread: self._call_in(thread) for thread in set(self._watched)}
            # Samples are counted, not timed, so a suspended process is not taken for a stuck one.
            sightings = {call: sightings.get(call, 0) + 1 for call in calls.values() if call}
            for thread, call in calls.items():
                if call and sightings[call] * _SAMPLE_S >= PATIENCE_S:
                    self._interrupt(thread, call)

    def _interrupt(self, thread: int, call: FrameType) -> None:
        INTERRUPTING.set()
        # Again and again, since a finalizer or a module of the host's may swallow one.
        while self._call_in(thread) is call:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread), ctypes.py_object(EndlessLoop)
            )
            time.sleep(_SAMPLE_S / 10)
        INTERRUPTING.clear()

    def _call_in(self, thread: int) -> FrameType | None:
        """Return the outermost frame of the firmware, unless a debugger has stopped it."""
        for frame, caller in pairwise(threads.stacks().get(thread, ())):
            if frame.f_globals.get("__name__", "").startswith(_DEBUGGERS):
                return None
            if caller.f_code in self._entry_points:
                return frame
        return None
