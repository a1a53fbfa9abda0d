"""Remembers the latest frames on every face, and for longer those that came to harm."""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field

from hexsim import Observer, SimTile, Table
from hexsim.geometry import step

Side = tuple[int, int]
"""A tile's number and one of its faces."""

DUPLICATE = "duplicate"

_FRAMES_KEPT = 8
# How long the overlays show each; static/canvas/overlays.js fades them over the same times.
_TRAFFIC_US = 200_000
_DROP_US = 600_000
# The other kinds of harm are reported as a frame leaves.
_MET_ON_ARRIVAL = ("moved", "off", "overrun", "collision")


@dataclass(slots=True, eq=False)
class Frame:
    at_us: int
    end_us: int
    data: bytes
    to: Side
    harm: str = ""
    harmed_us: int = 0

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A snapshot copies thousands, and the usual way names each field of each."""
        return Frame, (self.at_us, self.end_us, self.data, self.to, self.harm, self.harmed_us)

    @property
    def is_sound(self) -> bool:
        return self.harm in ("", DUPLICATE)


@dataclass(slots=True)
class Flow:
    """The frames that went one way through one face. `sound` is the last to be let go unspoilt."""

    latest: deque[Frame] = field(default_factory=lambda: deque(maxlen=_FRAMES_KEPT))
    spoilt: deque[Frame] = field(default_factory=lambda: deque(maxlen=_FRAMES_KEPT))
    sound: Frame | None = None

    def add(self, frame: Frame) -> None:
        if len(self.latest) == _FRAMES_KEPT and self.latest[0].is_sound:
            self.sound = self.latest[0]
        self.latest.append(frame)

    def last_arrived(self, now_us: int) -> Frame | None:
        arrived = (it for it in reversed(self.latest) if it.is_sound and it.end_us < now_us)
        return next(arrived, self.sound)

    def frames(self) -> list[Frame]:
        return sorted({*self.spoilt, *self.latest}, key=lambda frame: frame.at_us)


class Sniffer(Observer):
    """`harm` counts each frame once, under the last thing that happened to it."""

    def __init__(self, table: Table) -> None:
        self.outgoing: dict[Side, Flow] = defaultdict(Flow)
        self.incoming: dict[Side, Flow] = defaultdict(Flow)
        self.harm: Counter[str] = Counter()
        self._table = table
        table.observers.append(self)

    def sent(self, tile: SimTile, face: int, frame: bytes, start_us: int, end_us: int) -> None:
        direction = face + tile.rotation
        receiver = self._table.tiles[step(tile.cell, direction)]
        to = receiver.number, (direction + 3 - receiver.rotation) % 6
        kept = Frame(start_us, end_us, frame, to)
        self.outgoing[tile.number, face].latest.append(kept)
        self.incoming[to].add(kept)

    def harmed(self, tile: SimTile, face: int, at_us: int, reason: str) -> None:
        flow = self.outgoing[tile.number, face]
        frame = flow.latest[-1]
        if reason in _MET_ON_ARRIVAL:
            # The next frame may have left before this one arrived.
            frame = next((each for each in reversed(flow.latest) if each.end_us <= at_us), frame)
        if frame.harm:
            self.harm[frame.harm] -= 1
        if frame.is_sound and reason != DUPLICATE:
            flow.spoilt.append(frame)
            self.incoming[frame.to].spoilt.append(frame)
        frame.harm, frame.harmed_us = reason, at_us
        self.harm[reason] += 1

    def traffic(self) -> list[tuple[int, int, int]]:
        """Return each side that has just sent a sound frame, with how many ms ago."""
        now_us = self._table.now_us
        return [
            (*side, (now_us - frame.at_us) // 1000)
            for side, flow in self.outgoing.items()
            if (frame := flow.latest[-1]).is_sound and 0 <= now_us - frame.at_us < _TRAFFIC_US
        ]

    def crossed(self) -> dict[Side, Frame]:
        """Return the frame behind each cross: a side's last to be lost or damaged, if recent."""
        since_us = self._table.now_us - _DROP_US
        return {
            side: flow.spoilt[-1]
            for side, flow in self.outgoing.items()
            if flow.spoilt and flow.spoilt[-1].harmed_us > since_us
        }

    def drops(self) -> list[tuple[int, int, int]]:
        """As `traffic`, for the crosses."""
        now_us = self._table.now_us
        return [(*side, (now_us - it.harmed_us) // 1000) for side, it in self.crossed().items()]
