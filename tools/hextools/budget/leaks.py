"""Tells a leak from a history or a cache that fills, by repeating whatever made a variable grow.

A step is one thing that can happen to a tile, such as a click. After each, every variable is
weighed. A step that brought one to a new record is repeated until that stops.

Before that, every tile sleeps for an hour, so that slow timers fall due. The search cannot see a
cause that never occurs, such as a count of frames that the workload does not reach.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from hexbuild.bundle import is_shipped
from hexsim.engines.micropython.measure.heap_by_variable import RUNTIME_PATHS, Holding
from hexsim.engines.micropython.measure.meter import MeasuredMachine, Measurement

Step = Callable[[], object]

USUAL_SECONDS = 20
"""The length of a workload for which the two figures below hold. A longer one raises them."""
_MOST_RECORDS = 160
_MOST_SECONDS = 600
_QUIET_REPEATS = 8
_QUIET_ROUNDS = 2
_LEAST_RECORDS = 3
_LEAST_GAME_LEAK_BYTES = 64


@dataclass(frozen=True)
class Leak:
    """The growth since boot, the variables that hold it and the lines that allocate, most first."""

    total_bytes: int = 0
    variables: Sequence[str] = ()
    lines: Sequence[tuple[str, int]] = ()


NO_LEAK = Leak()


class _History:
    """One variable's size at boot and after each step, and which of those were records."""

    def __init__(self, size: int = 0) -> None:
        self._sizes = [size]
        self.records = [0]

    def add(self, size: int) -> bool:
        if is_record := size > self._sizes[self.records[-1]]:
            self.records.append(len(self._sizes))
        self._sizes.append(size)
        return is_record

    @property
    def is_growing(self) -> bool:
        """Whether records still come as they did, and its low points rise too, unlike noise."""
        if len(self.records) <= _LEAST_RECORDS:
            return False
        sizes, count = self._sizes, len(self._sizes)
        longest_gap = max(later - earlier for earlier, later in pairwise(self.records[1:]))
        is_recent = count - 1 - self.records[-1] <= 2 * longest_gap
        # Other steps may have left it level for long, either early or late.
        spans = ((count // 4, count // 2), (count // 2, 3 * count // 4))
        return is_recent and any(min(sizes[late:]) > max(sizes[:early]) for early, late in spans)


class _Watch:
    """The variables of one tile."""

    def __init__(self, machine: MeasuredMachine) -> None:
        self.machine = machine
        self._latest = machine.boot_holdings
        self._histories = defaultdict(
            _History, {path: _History(size) for path, size in self._sizes().items()}
        )

    @property
    def most_records(self) -> int:
        return max(len(history.records) - 1 for history in self._histories.values())

    def has_grown(self) -> bool:
        """Weigh them all, and return whether any is larger than ever."""
        if (holdings := self.machine.holdings()) is None:
            return False
        self._latest = holdings
        sizes = dict.fromkeys(self._histories, 0) | self._sizes()
        return sum(self._histories[path].add(size) for path, size in sizes.items()) > 0

    def leak(self) -> Leak:
        at_boot = self.machine.boot_holdings
        grown = {
            path: held.total_bytes - at_boot.get(path, Holding()).total_bytes
            for path, held in self._latest.items()
            if self._histories[path].is_growing
        }
        # What grows within its spare room has leaked too, if no byte as yet.
        total_bytes = sum(max(size, 1) for size in grown.values())
        return Leak(total_bytes, sorted(grown, key=lambda path: -grown[path]))

    def _sizes(self) -> dict[str, int]:
        """Items count, so that a list is seen to grow before it has outgrown its spare room."""
        return {
            path: held.total_bytes + (0 if self._is_ours(path) else held.items)
            for path, held in self._latest.items()
        }

    def _is_ours(self, path: str) -> bool:
        """Our own buffers change their length all the time, within room that they got at boot."""
        root = path.partition(".")[0]
        return root in RUNTIME_PATHS or is_shipped(root) or is_shipped(self.machine.firmware.module)


class LeakSearch:
    """Plays rounds of all the steps, until the tiles have stopped growing or will not stop.

    Args:
        awake_s: Tells how long the tiles have run, sleep aside.
        workload_s: How long the workload was. So long a time without growth ends the search.
    """

    def __init__(
        self, machines: Sequence[MeasuredMachine], awake_s: Callable[[], float], workload_s: float
    ) -> None:
        self._watches = [_Watch(machine) for machine in machines]
        self._awake_s = awake_s
        self._workload_s = workload_s
        scale = max(1, workload_s / USUAL_SECONDS)
        self._most_records = _MOST_RECORDS * scale
        self._end_s = awake_s() + _MOST_SECONDS * scale
        self._has_settled = False

    def run(self, steps: Sequence[Step], is_spent: Callable[[], bool]) -> None:
        """`is_spent` says when a slow firmware has had all the work that the host can give it."""

        def is_over() -> bool:
            has_most = any(each.most_records >= self._most_records for each in self._watches)
            return has_most or self._awake_s() >= self._end_s or is_spent()

        quiet_rounds, grown_s = 0, self._awake_s()
        self._has_settled = not _grown(self._watches)
        while not self._has_settled:
            quiet_rounds += 1
            for step in steps:
                if is_over():
                    return
                step()
                if growing := _grown(self._watches):
                    self._repeat(step, growing, is_over)
                    quiet_rounds, grown_s = 0, self._awake_s()
            is_long_ago = self._awake_s() - grown_s >= self._workload_s
            self._has_settled = quiet_rounds >= _QUIET_ROUNDS and is_long_ago

    def leaks(self) -> Mapping[MeasuredMachine, Leak]:
        """Return the tiles that were still growing as the search ended, or as it was cut short."""
        found = {} if self._has_settled else {each.machine: each.leak() for each in self._watches}
        return {machine: leak for machine, leak in found.items() if leak.variables}

    def _repeat(self, step: Step, growing: Sequence[_Watch], is_over: Callable[[], bool]) -> None:
        """Only the first tile that grew is weighed meanwhile, as weighing is slow."""
        quiet, grown_s = 0, self._awake_s()
        while quiet < _QUIET_REPEATS and self._awake_s() - grown_s < USUAL_SECONDS:
            if is_over():
                return
            step()
            quiet += 1
            if growing[0].has_grown():
                quiet, grown_s = 0, self._awake_s()


def leak_in_game(tile: Measurement) -> Leak:
    """Return the growth since boot, if the live heap was still setting records to the game's end.

    The last half and the quarter before it must each bring one. Spans that double are sure to
    catch a growing list, which takes twice the room half as often.
    """
    quarter, half, whole = (
        max(size for ms, size in tile.live_bytes.items() if ms <= tile.uptime_ms // parts)
        for parts in (4, 2, 1)
    )
    is_leak = quarter < half and half + _LEAST_GAME_LEAK_BYTES <= whole
    return Leak(whole - tile.live_bytes[0] if is_leak else 0)


def _grown(watches: Sequence[_Watch]) -> list[_Watch]:
    return [watch for watch in watches if watch.has_grown()]
