"""Turns the bytes that a tile prints into lines."""

from codecs import getincrementaldecoder
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hexsim.limits import MAX_LINE_CHARACTERS


class Console:
    """Calls `on_line` with each line, and `on_unfinished` with whatever follows the last."""

    def __init__(self, on_line: Callable[[str], None], on_unfinished: Callable[[str], None]):
        self._on_line = on_line
        self._on_unfinished = on_unfinished
        self._decoder = getincrementaldecoder("utf-8")(errors="replace")
        self._unfinished = ""
        self._diverted: bytearray | None = None

    @contextmanager
    def diverted(self) -> Iterator[bytearray]:
        """Meanwhile, collect what is printed instead of showing it."""
        self._diverted = bytearray()
        try:
            yield self._diverted
        finally:
            self._diverted = None

    def show(self, data: bytes) -> None:
        if self._diverted is not None:
            self._diverted += data
            return
        before = self._unfinished
        *lines, rest = (before + self._decoder.decode(data)).split("\n")
        for line in lines:
            self._on_line(self._without_excess(line))
        self._unfinished = self._without_excess(rest)
        if before or rest:
            self._on_unfinished(self._unfinished)

    def power_off(self) -> None:
        if self._unfinished:
            self.show(b"\n")

    def _without_excess(self, line: str) -> str:
        """Pass on the start of an overlong line as lines of their own, and return its end."""
        starts = range(0, len(line) or 1, MAX_LINE_CHARACTERS)
        for start in starts[:-1]:
            self._on_line(line[start : start + MAX_LINE_CHARACTERS])
        return line[starts[-1] :]
