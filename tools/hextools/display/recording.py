"""What a table looked like at every moment, so that its past can be shown without a replay."""

import json
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from threading import Lock
from typing import Any

FRAME_US = 20_000
# Lights are recorded every frame, and the rest this often and after each action.
TEXT_US = 100_000
MAX_BYTES = 128 << 20

# Showing a moment unpacks this much text.
_CHUNK_BYTES = 512 << 10


@dataclass(frozen=True)
class _Chunk:
    """A line of JSON for each change, of which the first holds every section."""

    start_us: int
    packed: bytes

    def lines(self) -> list[str]:
        return zlib.decompress(self.packed).decode().splitlines()


class Recording:
    """Past `MAX_BYTES` it forgets its beginning. One thread may record while another watches.

    Attributes:
        end_us: The last moment that it holds.
        size: Of what has been packed, in bytes.
    """

    def __init__(self) -> None:
        self.end_us = -1
        self.size = 0
        self._chunks: list[_Chunk] = []
        self._lines: list[str] = []
        self._line_bytes = 0
        self._latest: dict[str, Any] = {}
        self._lock = Lock()

    def holds(self, at_us: int) -> bool:
        with self._lock:
            if self._chunks:
                return self._chunks[0].start_us <= at_us <= self.end_us
            return bool(self._lines) and _time_of(self._lines[0]) <= at_us <= self.end_us

    def record(self, at_us: int, sections: dict[str, Any]) -> None:
        """Sections that are left out stay as they were."""
        with self._lock:
            latest = self._latest
            news = {key: new for key, new in sections.items() if latest.get(key, self) != new}
            latest.update(news)
            self.end_us = at_us
            if news or not self._lines:
                line = json.dumps([at_us, news if self._lines else latest], separators=(",", ":"))
                self._lines.append(line)
                self._line_bytes += len(line)
            if self._line_bytes > _CHUNK_BYTES:
                self._pack()

    def at(self, at_us: int) -> dict[str, Any] | None:
        with self._lock:
            if at_us > self.end_us:
                return None
            sections: dict[str, Any] = {}
            for line in self._lines_to(at_us):
                sections |= json.loads(line)[1]
            return sections or None

    def changes(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Yield each time with the sections that were new then. The first has them all."""
        with self._lock:
            chunks, last_lines = self._chunks.copy(), self._lines.copy()
        for lines in chain(map(_Chunk.lines, chunks), [last_lines]):
            yield from map(json.loads, lines)

    def cut(self, at_us: int) -> None:
        """Forget what came later, and expect every section with the next record."""
        with self._lock:
            self._lines = self._lines_to(at_us)
            self._line_bytes = sum(map(len, self._lines))
            kept_us = _time_of(self._lines[0]) if self._lines else at_us
            self._chunks = [chunk for chunk in self._chunks if chunk.start_us < kept_us]
            self.size = sum(len(chunk.packed) for chunk in self._chunks)
            self._latest = {}
            self.end_us = at_us

    def _lines_to(self, at_us: int) -> list[str]:
        lines = self._lines
        if not lines or at_us < _time_of(lines[0]):
            begun = bisect_right(self._chunks, at_us, key=attrgetter("start_us"))
            lines = self._chunks[begun - 1].lines() if begun else []
        return lines[: bisect_right(lines, at_us, key=_time_of)]

    def _pack(self) -> None:
        chunk = _Chunk(_time_of(self._lines[0]), zlib.compress("\n".join(self._lines).encode()))
        self._chunks.append(chunk)
        self.size += len(chunk.packed)
        self._lines, self._line_bytes = [], 0
        while self.size > MAX_BYTES:
            self.size -= len(self._chunks.pop(0).packed)


def _time_of(line: str) -> int:
    return int(line[1 : line.index(",")])
