"""Remembers the last few frames on every face, for the inspector and the overlays."""

from collections import defaultdict, deque
from dataclasses import dataclass
from functools import partial

from hexsim import Observer, SimTile, Table
from hexsim.geometry import step

Side = tuple[int, int]
"""A tile's number and one of its faces."""

_FRAMES_KEPT = 5
# How long the overlays show each; static/canvas/overlays.js fades them over the same times.
_TRAFFIC_US = 200_000
_DROP_US = 600_000


@dataclass(slots=True)
class Frame:
    at_us: int
    data: bytes
    harm: str = ""


class Wiretap(Observer):
    def __init__(self, table: Table) -> None:
        self.outgoing: dict[Side, deque[Frame]] = defaultdict(partial(deque, maxlen=_FRAMES_KEPT))
        self.incoming: dict[Side, deque[Frame]] = defaultdict(partial(deque, maxlen=_FRAMES_KEPT))
        self._dropped_us: dict[Side, int] = {}
        self._table = table
        table.observers.append(self)

    def sent(self, tile: SimTile, face: int, frame: bytes, start_us: int, end_us: int) -> None:
        direction = face + tile.rotation
        receiver = self._table.tiles[step(tile.cell, direction)]
        kept = Frame(start_us, frame)
        self.outgoing[tile.number, face].append(kept)
        self.incoming[receiver.number, (direction + 3 - receiver.rotation) % 6].append(kept)

    def harmed(self, tile: SimTile, face: int, at_us: int, reason: str) -> None:
        self.outgoing[tile.number, face][-1].harm = reason
        if reason != "duplicate":
            self._dropped_us[tile.number, face] = at_us

    def traffic(self) -> list[tuple[int, int, int]]:
        """Return each side that has just sent a sound frame, with how many ms ago."""
        latest = {side: frames[-1] for side, frames in self.outgoing.items() if frames}
        sent_us = {side: frame.at_us for side, frame in latest.items() if not frame.harm}
        return self._recent(sent_us, _TRAFFIC_US)

    def drops(self) -> list[tuple[int, int, int]]:
        """The same for frames that were lost or damaged."""
        return self._recent(self._dropped_us, _DROP_US)

    def _recent(self, times_us: dict[Side, int], span_us: int) -> list[tuple[int, int, int]]:
        now_us = self._table.now_us
        return [
            (*side, (now_us - at_us) // 1000)
            for side, at_us in times_us.items()
            if 0 <= now_us - at_us < span_us
        ]
