"""A table with a past and a future. Going back runs it again, from a snapshot or the start."""

import gc
from bisect import insort
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from hexsim import InputError
from hextools.display.marks import Mark, marks_of
from hextools.inputs.fields import MAX_SECONDS
from hextools.scenario import Scenario, dump_scenario
from hextools.scenario.review import refusals_of
from hextools.stage.actions import Press, Release
from hextools.stage.stage import Action, Stage
from hextools.web.table.history import History
from hextools.web.table.live import LiveTable

MAX_ACTIONS = 10_000

_TAP_US = 60_000
_BETWEEN_TAPS_US = 80_000
# Longer than the firmware waits for another click, even on a slow clock.
_BETWEEN_GESTURES_US = 450_000


class Session:
    """Call `begin` first. Times are the scenario's, which start once a game has been set up.

    Attributes:
        refusals: What `build` would say against the firmware.
        history: Snapshots of the way to `end_us`.
        end_us: The furthest time reached. Before it, the table replays what was done.
        after_run: Called whenever time has passed, for a hand that waits to press a button.
    """

    def __init__(self, scenario: Scenario, folder: Path, **stage_options: Any) -> None:
        self.scenario = scenario
        self.folder = folder
        self._stage_options = stage_options
        self.live = LiveTable(scenario, folder, **stage_options)
        self.refusals = refusals_of(scenario, folder)
        self.end_us = round(scenario.end_s * 1e6) if scenario.actions else 0
        self._future: list[Action] = sorted(scenario.actions, key=_time_us)
        self._old_marks: set[Mark] = set()
        self._pressed_us: dict[int, int] = {}
        self._released_us: dict[int, int] = {}
        self.after_run: Callable[[], None] = lambda: None
        self._set_aside: LiveTable | None = None
        self.history = History()

    @property
    def stage(self) -> Stage:
        return self.live.stage

    @property
    def now_us(self) -> int:
        return self.stage.now_us

    @property
    def has_real_boards(self) -> bool:
        """A rewind restarts them, and need not come out the same."""
        return any(map(self._stage_options.get, ("engines", "spare_engines")))

    def begin(self, on_step: Callable[[], None] = lambda: None) -> str | None:
        """As `LiveTable.begin`."""
        trouble = self.live.begin(on_step)
        self.end_us = max(self.end_us, self.now_us)
        self._keep_snapshot()
        return trouble

    def run_to(self, at_us: int) -> None:
        at_us = min(at_us, MAX_SECONDS * 1_000_000)
        try:
            while self._future and _time_us(self._future[0]) <= at_us:
                self._pass_time_to(_time_us(self._future[0]))
                # A tile may be removed between a tap's press and its release.
                with suppress(InputError):
                    self.stage.apply(self._future.pop(0))
            self._pass_time_to(at_us)
        finally:
            self.end_us = max(self.end_us, self.now_us)
            if self._set_aside and self._set_aside.stage.now_us <= self.now_us:
                self._set_aside = None
        self.after_run()

    def start_for(self, at_us: int) -> int:
        """Return the time from which `go_before` would leave the table to run."""
        kept_us = max(self.history.latest_us(at_us), self.live.first_us)
        return self.now_us if kept_us <= self.now_us <= at_us else kept_us

    def go_before(self, at_us: int, on_step: Callable[[], None] = lambda: None) -> None:
        """Take up the nearest table from which that time can be reached.

        It is this one, a snapshot or a new one. All that was done after it is kept as the future.
        If `on_step` raises, nothing has changed.
        """
        if self.start_for(at_us) == self.now_us:
            return
        restored = self.history.restore(at_us)
        if not (live := restored):
            live = LiveTable(self.scenario, self.folder, **self._stage_options)
            # A real board cannot return to the table that it has left.
            live.begin((lambda: None) if self.has_real_boards else on_step)
        self._old_marks = self.marks()
        if not self._set_aside and not self.has_real_boards:
            self._set_aside = self.live
        self._take_up(live)
        if restored:
            # Python does not count a VM's memory, and would let dozens of dropped tables pile up.
            gc.collect()

    def twin(self) -> "Session":
        """Return a session that has yet to begin, and will do all that this one has done."""
        twin = Session(self.scenario, self.folder, **self._stage_options)
        twin._future = self.stage.done.copy()
        return twin

    def skip_toward(self, at_us: int) -> None:
        """Return to the table that was rewound from, if it stands on the way to that time."""
        if self._set_aside and self._set_aside.stage.now_us <= at_us:
            self._take_up(self._set_aside)
            self._set_aside = None

    def act(self, action: Action) -> None:
        """Act now, which ends any replay. An action that raises `InputError` changes nothing."""
        self._require_room()
        before = self.stage.done.copy()
        self.stage.apply(action)
        self._leave_replay(before)

    def tap(self, number: int, again: bool, count: int = 1) -> int:
        """Click a button, spaced in simulated time as the hand meant it. Return when that ends."""
        for index in range(count):
            self.press(number, again or index > 0)
            up_us = self.release(number)
        return up_us

    def press(self, number: int, again: bool = False) -> None:
        """Press a button once the hand is free, and unless `again`, as a new gesture."""
        self._require_room()
        self.stage.places.find(number)
        self._leave_replay(self.stage.done)
        free_us = [self.now_us, *(at + _BETWEEN_TAPS_US for at in self._released_us.values())]
        if not again and number in self._released_us:
            free_us.append(self._released_us[number] + _BETWEEN_GESTURES_US)
        self._pressed_us[number] = down_us = max(free_us)
        insort(self._future, Press(tile=number).changed(at=down_us / 1e6), key=_time_us)

    def release(self, number: int, held_us: int = _TAP_US) -> int:
        """Let a button go once it has been down for that long. Return when that is."""
        self._leave_replay(self.stage.done)
        down_us = self._pressed_us.pop(number, self.now_us - held_us)
        self._released_us[number] = up_us = max(down_us + held_us, self.now_us)
        insort(self._future, Release(tile=number).changed(at=up_us / 1e6), key=_time_us)
        return up_us

    def marks(self) -> set[Mark]:
        ahead = {mark for mark in self._old_marks if mark[0] > self.now_us // 1000}
        return marks_of(self.stage, self._future) | ahead

    def export(self) -> str:
        """Return a scenario file that replays everything up to now, from any folder."""
        scenario = self.scenario.replaying(self.stage).with_cells(self.stage.layout)
        scenario = scenario.with_paths(self.folder, lambda path: path.resolve().as_posix())
        description = f"Exported from the web table at trace_hash {self.stage.table.trace_hash}"
        return dump_scenario(scenario.changed(description=description))

    def _pass_time_to(self, at_us: int) -> None:
        if at_us > self.now_us:
            self.live.run_to(at_us)
            # Before this moment's actions, so that it outlasts a change of them.
            self._keep_snapshot()

    def _keep_snapshot(self) -> None:
        if not self.has_real_boards:
            self.history.keep_if_due(self.live)

    def _take_up(self, live: LiveTable) -> None:
        self._future = [*self.stage.done, *self._future][len(live.stage.done) :]
        self.live = live

    def _require_room(self) -> None:
        if len(self.stage.done) + len(self._future) >= MAX_ACTIONS:
            raise InputError(f"a table remembers {MAX_ACTIONS:,} actions; start a new one")

    def _leave_replay(self, past: list[Action]) -> None:
        if self.now_us >= self.end_us:
            return
        pressed = {}
        for action in past:
            if isinstance(action, Press | Release):
                pressed[action.named] = isinstance(action, Press)
        # The releases of these buttons were in the future that is now gone.
        self._future = [
            Release(tiles=tiles, at=self.stage.seconds) for tiles, down in pressed.items() if down
        ]
        self.end_us = self.now_us
        self._set_aside = None
        self.history.cut(self.now_us)
        self._old_marks.clear()
        self._pressed_us.clear()
        self._released_us.clear()


def _time_us(action: Action) -> int:
    return round(action.at * 1e6)
