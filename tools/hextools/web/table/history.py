"""Snapshots of a table's past, so that a replay need not begin at the start."""

from bisect import bisect_right
from contextlib import suppress
from typing import NamedTuple

from hexsim.snapshots import Snapshot, SnapshotStore, UncopyableError
from hextools.games.ais import Ai
from hextools.games.game import Game
from hextools.inputs.fields import Section
from hextools.web.table.live import LiveTable

INTERVAL_US = 1_000_000
MAX_BYTES = 320 << 20
MAX_SNAPSHOTS = 1024


class _Kept(NamedTuple):
    at_us: int
    snapshot: Snapshot[LiveTable]


class History:
    """Past either limit it thins its snapshots, so that the gaps between them grow with age."""

    def __init__(self) -> None:
        self._store = SnapshotStore(Ai, Game, Section)
        self._kept: list[_Kept] = []
        self._due_us = 0

    @property
    def times_us(self) -> list[int]:
        return [kept.at_us for kept in self._kept]

    @property
    def size(self) -> int:
        """In bytes."""
        return self._store.shared_bytes + sum(kept.snapshot.own_bytes for kept in self._kept)

    def keep_if_due(self, live: LiveTable) -> None:
        """A table that cannot be copied now may well be later, once a hand has finished."""
        now_us = live.stage.now_us
        if now_us < self._due_us:
            return
        self._due_us = (now_us // INTERVAL_US + 1) * INTERVAL_US
        with suppress(UncopyableError):
            self._kept.append(_Kept(now_us, self._store.take(live)))
        while self._kept and (len(self._kept) > MAX_SNAPSHOTS or self.size > MAX_BYTES):
            del self._kept[self._least_missed()]

    def latest_us(self, at_us: int) -> int:
        """Return the time of the snapshot that `restore` would use, or else 0."""
        kept = self._up_to(at_us)
        return kept[-1].at_us if kept else 0

    def restore(self, at_us: int) -> LiveTable | None:
        """Return a new table as of the last snapshot up to that time, if there is one."""
        if not (kept := self._up_to(at_us)):
            return None
        live = kept[-1].snapshot.restore()
        # It may have been taken in the middle of a debugger's step.
        live.watcher.stop_after_tick(None)
        return live

    def cut(self, at_us: int) -> None:
        """Forget what came later."""
        self._kept = self._up_to(at_us)
        self._due_us = min(self._due_us, (at_us // INTERVAL_US + 1) * INTERVAL_US)

    def _up_to(self, at_us: int) -> list[_Kept]:
        return self._kept[: bisect_right(self.times_us, at_us)]

    def _least_missed(self) -> int:
        """Return the place of the one that leaves the least gap for its age."""
        times = self.times_us

        def gap_for_age(place: int) -> float:
            return (times[place + 1] - times[place - 1]) / (times[-1] - times[place - 1])

        return min(range(1, len(times) - 1), key=gap_for_age, default=0)
