"""Follows what tiles print while their table runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import takewhile

from hexsim import LogLine, Table

_POLL_S = 0.02


class LogTail:
    def __init__(self, table: Table) -> None:
        self._log = table.log
        self._last = table.log[-1] if table.log else None

    def take(self) -> list[LogLine]:
        """Return the lines printed since the last call."""
        lines = list(takewhile(lambda line: line is not self._last, reversed(self._log)))
        if lines:
            self._last = lines[0]
        return lines[::-1]


@contextmanager
def following_log(table: Table, show: Callable[[LogLine], None]) -> Iterator[None]:
    tail = LogTail(table)
    is_following = True

    def poll() -> None:
        for line in tail.take():
            show(line)
        if is_following:
            table.after(_POLL_S, poll)

    poll()
    try:
        yield
    finally:
        is_following = False
        poll()
