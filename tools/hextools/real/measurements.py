"""What a board has measured, and what `budget`'s meter makes of the same calls.

With `--json`, `real` is a list with these keys for each board:

    port, machine, micropython, app  The board, its version and what it ran.
    heap_bytes                       What the imports and `setup` leave live, without the port.
    allocated_after_boot_bytes       The rise of the heap since. It is read up to four times a
                                     second, and a reading across a collection adds nothing.
    ticks, median_tick_us,           As `TickTimes` counts them, without the port's own work or
    worst_tick_us                    its waits for files.
    estimated_...                    The estimate of each of those four figures. Only the worst
                                     tick includes the risk of a collection.
    differing_ticks                  How often the estimate's tile sent other frames.
    estimate_error                   Why that tile stopped early, or null.
    unplugged                        Whether the cable was pulled.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from hexboards.tether.messages import DREW, FED, PRESSED, TICKED
from hexsim import FirmwareError
from hexsim.board.console import Console
from hexsim.board.virtual import VirtualBoard
from hexsim.engines.base import Boot
from hexsim.engines.micropython.measure.meter import MeasuringEngine
from hexsim.timeline import Timeline
from hextile.timer import ticks_diff
from hextools.budget.report import AppFigures
from hextools.real.transport import Message


class TickTimes:
    """Counts ticks as `budget` does: with their feeds, and a frame's costliest with its draw."""

    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()
        self._fed_us = 0
        self._undrawn_us: int | None = None

    @property
    def count(self) -> int:
        return self._counts.total()

    @property
    def worst_us(self) -> int:
        return max(self._counts, default=0)

    @property
    def median_us(self) -> int:
        times = sorted(self._counts)
        so_far = list(accumulate(self._counts[us] for us in times))
        return times[bisect_left(so_far, self.count / 2)] if times else 0

    def add(self, kind: int, us: int) -> None:
        if kind == FED:
            self._fed_us += us
        elif kind == TICKED:
            us, self._fed_us = us + self._fed_us, 0
            self._counts[us] += 1
            self._undrawn_us = max(us, self._undrawn_us or 0)
        elif self._undrawn_us is not None:
            self._counts[self._undrawn_us] -= 1
            self._counts[self._undrawn_us + us] += 1
            self._undrawn_us = None


@dataclass
class Figures:
    """One app on one board, over all its boots."""

    heap_bytes: int = 0
    allocated_after_boot_bytes: int = 0
    ticks: TickTimes = field(default_factory=TickTimes)

    def to_json(self) -> dict[str, int]:
        return {
            "heap_bytes": self.heap_bytes,
            "allocated_after_boot_bytes": self.allocated_after_boot_bytes,
            "median_tick_us": self.ticks.median_us,
            "worst_tick_us": self.ticks.worst_us,
        }


class Estimator:
    """A twin of the board's tile, on no table, that is given each call that the board has made.

    Attributes:
        differing_ticks: Those after which the twin sent other frames than the board.
        error: Why the twin stopped, if it did.
    """

    def __init__(self) -> None:
        self.differing_ticks = 0
        self.error: str | None = None
        self._engine = MeasuringEngine()
        self._ticks = TickTimes()

    def boot(self, boot: Boot) -> None:
        quiet = Console(lambda _: None, lambda _: None)
        self._board = VirtualBoard(Timeline(), boot.serial, boot.board.pins.pinout, quiet)
        self._board.flash.install(boot.board.flash.files)
        self._board.power_on(boot.seed, boot.now_ms, 0)
        self._now_ms = boot.now_ms
        try:
            self._twin = self._engine.boot(
                replace(boot, board=self._board, on_start=lambda _: None)
            )
        except FirmwareError as error:
            self.error = str(error)

    def repeat(self, call: Message, sent: Sequence[bytes | None]) -> None:
        """Make a call that the board has reported. `sent` is the outbox of its pass."""
        if self.error:
            return
        spent_us = self._engine.spent_us
        if call.kind != FED:
            self._board.clock.called_us += 1000 * ticks_diff(call.first, self._now_ms)
            self._now_ms = call.first
        try:
            if call.kind == FED:
                self._twin.feed(call.number, call.data)
            elif call.kind == DREW:
                self._twin.draw(call.first)
            else:
                is_pressed, busy = divmod(call.number, PRESSED)
                _, outbox = self._twin.tick(call.first, bool(is_pressed), busy)
                self.differing_ticks += list(outbox) != list(sent)
        except FirmwareError as error:
            self.error = str(error)
        waited_us = self._board.end_call(at_once=True)
        self._ticks.add(call.kind, round(self._engine.spent_us - spent_us) + waited_us)

    def to_json(self) -> dict[str, int]:
        """Return the keys of `Figures`, or none if the twin never booted."""
        if not (boots := self._engine.measurements()):
            return {}
        budget = AppFigures.worst_of(boots)
        heap_bytes = max(each.live_bytes[0] for each in boots)
        figures = Figures(heap_bytes, budget.allocated_after_boot_bytes, self._ticks)
        return figures.to_json() | {"worst_tick_us": budget.worst_tick_us}
