"""Runs the one table that all pages share, on a thread that alone touches it."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, Queue
from threading import Event
from time import monotonic
from typing import Any

from hexsim import InputError
from hextools.blame import ScenarioError
from hextools.scenario import Scenario
from hextools.web import messages
from hextools.web.edits import sketches_of
from hextools.web.hands import Hands
from hextools.web.live import FRAME_US, HungError
from hextools.web.menu import Menu
from hextools.web.pace import Pace
from hextools.web.restart import restarted
from hextools.web.session import Session
from hextools.web.view import Describer, Sections
from hextools.web.viewer import Viewer

_VIEW_S = 1 / 30
_IDLE_S = 0.1
_HELD_UP_S = 1
_MOST_WAITING = 256


class Host:
    """`run` is the thread's body. The server's thread calls the other public methods."""

    def __init__(self, scenario: Scenario, folder: Path, **stage_options: Any) -> None:
        self._stage_options = stage_options
        self.session = Session(scenario, folder, **stage_options)
        self._describer = Describer(self.session)
        self._menu = Menu(self.session.stage)
        self._pace = Pace()
        self._hands = Hands(self.session, self._pace)
        self._viewers: frozenset[Viewer] = frozenset()
        self._jobs: Queue[tuple[Viewer | None, Callable[[], None]]] = Queue()
        self._stopped = Event()
        self._serial = self._revision = 0
        self._trouble: str | None = None
        self._is_setting_up = False
        self._seeking_us: int | None = None
        self._viewed_s = 0.0
        self._jobs.put((None, self._begin))

    def join(self, viewer: Viewer) -> None:
        self._viewers |= {viewer}
        if self._trouble:
            self._tell(self._trouble, viewer)

    def leave(self, viewer: Viewer) -> None:
        self._viewers -= {viewer}
        self._jobs.put((None, lambda: self._hands.let_go(viewer)))

    def submit(self, viewer: Viewer, command: messages.Command) -> None:
        if self._jobs.qsize() >= _MOST_WAITING:
            raise InputError("the table is busy")
        self._jobs.put((viewer, partial(self._obey, viewer, command)))

    def restart(self) -> None:
        """Switch the tiles on afresh where they lie, if they run a sketch."""
        self._jobs.put((None, self._restart))

    def resume(self, session: Session, serial: int) -> None:
        """Before `run`: begin with the table of the server that this one replaces."""
        self.session, self._serial = session, serial
        self._jobs = Queue()
        self._jobs.put((None, partial(self._take_up, session)))

    @property
    def serial(self) -> int:
        return self._serial

    @property
    def is_held_up(self) -> bool:
        return monotonic() > self._viewed_s + _HELD_UP_S

    def admit_hold_up(self, notice: str | None) -> None:
        """Tell the pages what the table's own thread is too busy to."""
        for viewer in self._viewers:
            if viewer.look:
                viewer.show(viewer.look, {"clock": self._clock(monotonic()) | {"lagging": True}})
        if notice:
            self._tell(notice)

    def stop(self) -> None:
        self._stopped.set()

    def run(self) -> None:
        while not self._stopped.is_set():
            self._attempt(None, self._pass_time)
            self._attempt(None, self._show)
            with suppress(Empty):
                self._attempt(*self._jobs.get(timeout=self._spare_s()))
                for _ in range(self._jobs.qsize()):
                    self._attempt(*self._jobs.get())
                self._revision += 1

    def _attempt(self, asker: Viewer | None, job: Callable[[], None]) -> None:
        try:
            job()
        except InputError as error:
            self._tell(error.cause if isinstance(error, ScenarioError) else str(error), asker)
        except HungError:
            self._halt("A tile never returned from its loop, so the table is paused.")
        except Exception as error:
            logging.getLogger(__name__).exception("the table failed")
            self._halt(f"The table failed with {error!r}; the terminal has the traceback.")

    def _halt(self, why: str) -> None:
        self._pace.paused = True
        self._seeking_us = None
        self._tell(why)

    def _tell(self, text: str, asker: Viewer | None = None) -> None:
        for viewer in [asker] if asker else self._viewers:
            viewer.post({"notice": text})

    def _due_us(self) -> int:
        # With no page open time stands still, which keeps a later rewind short.
        if self._seeking_us is not None or not self._viewers:
            self._pace.rest()
            return 0 if self._seeking_us is None else self._seeking_us - self.session.now_us
        return self._pace.due_us(monotonic())

    def _spare_s(self) -> float:
        if self._seeking_us is not None or self._due_us() > FRAME_US * self._pace.speed:
            return 0
        return max(self._viewed_s + _VIEW_S - monotonic(), 0.002) if self._viewers else _IDLE_S

    def _pass_time(self) -> None:
        session, deadline_s = self.session, monotonic() + _VIEW_S
        if any(viewer.holding for viewer in self._viewers):
            self._pace.keep_real(monotonic())
        goal_us = session.now_us + self._due_us()
        while True:
            slice_us = min(goal_us - session.now_us, FRAME_US)
            if slice_us or self._seeking_us is not None:
                self._revision += 1
                session.run_to(session.now_us + slice_us)
            self._pace.paid(slice_us)
            if slice_us < FRAME_US or monotonic() > deadline_s:
                break
        if self._seeking_us == session.now_us:
            self._seeking_us = None

    def _show(self) -> None:
        now_s = monotonic()
        if now_s < self._viewed_s + _VIEW_S:
            return
        self._viewed_s = now_s
        revision = self._revision if self._pace.paused and not self._is_setting_up else None
        asking = {viewer: look for viewer in self._viewers if (look := viewer.question(revision))}
        if not asking:
            return
        common: Sections = {"clock": self._clock(now_s)}
        # A rewind passes through everything since the start, which would only flicker.
        if self._seeking_us is None:
            setup = self._menu.describe(self.session.stage) | {"serial": self._serial}
            common |= self._describer.lights() | {"setup": setup}
        for viewer, look in asking.items():
            sections = common
            if self._seeking_us is None:
                sections = common | self._describer.overlays(look)
                if viewer.is_due_text(now_s) or self._pace.paused:
                    sections |= self._describer.text(look)
            viewer.show(look, sections)

    def _clock(self, now_s: float) -> Sections:
        session, pace = self.session, self._pace
        return {
            "ms": 0 if self._is_setting_up else session.now_us // 1000,
            "startMs": session.live.first_us // 1000,
            "endMs": session.end_us // 1000,
            "paused": pace.paused,
            "speed": pace.speed,
            "seekingMs": None if self._seeking_us is None else self._seeking_us // 1000,
            "settingUp": self._is_setting_up,
            "lagging": pace.is_lagging(now_s),
        }

    def _obey(self, viewer: Viewer, command: messages.Command) -> None:
        session, stage = self.session, self.session.stage
        match command:
            case messages.Pause():
                self._pace.paused = command.paused
            case messages.Speed():
                self._pace.speed = command.speed
            case messages.Seek():
                self._seek(command.ms * 1000)
            case messages.Lay():
                self._lay(self._menu.chosen(command, stage))
            case messages.Load():
                self._lay(self._menu.loaded(command, stage))
            case _ if self._seeking_us is not None:
                raise InputError("the table is still rewinding")
            case messages.Request(type="step"):
                self._pace.paused = True
                session.run_to(session.now_us + FRAME_US)
            case messages.Request():
                viewer.give(f"{stage.firmware.name}.toml", session.export())
            case _:
                self._hands.obey(viewer, command)

    def _seek(self, at_us: int) -> None:
        session = self.session
        self._pace.paused = True
        self._seeking_us = at_us = max(min(at_us, session.end_us), session.live.first_us)
        if at_us < session.now_us:
            self._set_up(session.rewind)

    def _restart(self) -> None:
        if sketches_of(self.session.scenario):
            self._take_up(restarted(self.session, **self._stage_options))

    def _lay(self, scenario: Scenario) -> None:
        session = Session(scenario, self.session.folder, **self._stage_options)
        self._serial += 1
        self._take_up(session)

    def _take_up(self, session: Session) -> None:
        self.session = session
        self._describer = Describer(session)
        self._hands = Hands(session, self._pace)
        self._pace.paused = False
        self._seeking_us = None
        self._begin()

    def _begin(self) -> None:
        self._trouble = self._set_up(self.session.begin)
        if self._trouble:
            self._tell(self._trouble)

    def _set_up(self, begin: Callable[[Callable[[], None]], str | None]) -> str | None:
        """Setting a game up takes seconds, in which pages still get their views."""
        self._is_setting_up = True
        try:
            return begin(self._show_setting_up)
        finally:
            self._is_setting_up = False
            self._pace.rest()

    def _show_setting_up(self) -> None:
        if self._stopped.is_set():
            raise SystemExit  # It ends this thread alone.
        self._show()
