"""What a table's tiles have printed."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from hexsim.geometry import Cell
from hexsim.limits import MAX_LOG_BYTES, MAX_LOG_LINES


@dataclass(frozen=True, slots=True)
class LogLine:
    """A line that a tile printed.

    Attributes:
        tile: The tile's cell.
        ms: The table's time, in milliseconds.
        text: What it printed.
    """

    tile: Cell
    ms: int
    text: str


class Log(deque[LogLine]):
    """The latest lines. Between runs, those that still lack their newline stand at the end.

    Attributes:
        max_lines: How many it keeps.
        dropped: How many of the first lines have made room for later ones.
        readers: Each is called with every line once it is finished, however soon it is dropped.
        unfinished: The lines that lack their newline, by the tile's number.
    """

    def __init__(self, lines: Iterable[LogLine] = ()) -> None:
        super().__init__(lines)
        self.max_lines = MAX_LOG_LINES
        self.dropped = 0
        self.readers: list[Callable[[LogLine], None]] = []
        self.unfinished: dict[int, LogLine] = {}
        self._shown: list[LogLine] = []
        self._bytes = 0

    def add(self, line: LogLine) -> None:
        self.hide_unfinished()
        if not self:
            self._bytes = 0
        self._bytes += _size(line)
        while self and (self._bytes > MAX_LOG_BYTES or len(self) >= self.max_lines):
            self._bytes -= _size(self.popleft())
            self.dropped += 1
        self.append(line)
        for reader in self.readers:
            reader(line)

    def show_unfinished(self) -> None:
        self.hide_unfinished()
        self._shown = list(self.unfinished.values())
        self.extend(self._shown)

    def hide_unfinished(self) -> None:
        while self._shown:
            if self._shown.pop() is (self[-1] if self else None):
                self.pop()


class TileLog:
    """One tile's way into the log. `place` gives its cell and the time in milliseconds."""

    def __init__(self, log: Log, number: int, place: Callable[[], tuple[Cell, int]]) -> None:
        self._log = log
        self._number = number
        self._place = place

    def add(self, text: str) -> None:
        self._log.add(LogLine(*self._place(), text))

    def set_unfinished(self, text: str) -> None:
        if text:
            self._log.unfinished[self._number] = LogLine(*self._place(), text)
        else:
            self._log.unfinished.pop(self._number, None)


def _size(line: LogLine) -> int:
    return len(line.text.encode())
