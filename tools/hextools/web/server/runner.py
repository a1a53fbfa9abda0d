"""Runs the one table that all pages share, on a thread of its own."""

import logging
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, Queue
from threading import Event
from time import monotonic
from typing import Any
from uuid import uuid4

from hexsim import InputError
from hextools.inputs.toml_errors import ScenarioError
from hextools.scenario import Scenario
from hextools.web.input.hands import Hands
from hextools.web.input.menu import Menu
from hextools.web.playback.controls import Job, PlaybackControls
from hextools.web.playback.playhead import Playhead
from hextools.web.playback.preview import Preview
from hextools.web.protocol import messages
from hextools.web.protocol.client import Client
from hextools.web.protocol.messages import Sections
from hextools.web.server.clients import VIEW_S, Clients
from hextools.web.server.reloader import Reloader
from hextools.web.table.live import HungError
from hextools.web.table.pace import Pace
from hextools.web.table.probes.watches import Watch
from hextools.web.table.session import Session
from hextools.web.view.inspector.debugger import Debugger

_IDLE_S = 0.1
_MOST_WAITING = 256


class TableRunner:
    """`run` is the thread's body. The server's thread calls the other public methods."""

    def __init__(self, scenario: Scenario, folder: Path, **stage_options: Any) -> None:
        self._stage_options = stage_options
        self._pace = Pace()
        self._debugger = Debugger()
        self._preview = Preview()
        self._take_up(Session(scenario, folder, **stage_options))
        self._menu = Menu(self.session.stage)
        self._clients = Clients()
        self._jobs: Queue[tuple[Client | None, Job]] = Queue()
        self._stopped = Event()
        self._serial = self._revision = 0
        self._trouble: str | None = None
        self._is_setting_up = False
        self._jobs.put((None, self._begin))

    def join(self, client: Client) -> None:
        self._clients.connected |= {client}
        if self._trouble:
            client.tell(self._trouble)

    def leave(self, client: Client) -> None:
        self._clients.connected -= {client}
        self._jobs.put((None, partial(self._let_go, client)))

    def submit(self, client: Client, command: messages.Command) -> None:
        if self._jobs.qsize() >= _MOST_WAITING:
            raise InputError("the table is busy")
        self._jobs.put((client, partial(self._obey, client, command)))

    def restart(self, reloader: Reloader) -> None:
        """Start the table afresh after a save, if that concerns it."""
        self._jobs.put((None, partial(self._restart, reloader)))

    def resume(self, session: Session, serial: int, watches: tuple[Watch, ...]) -> None:
        """Before `run`: begin with the table of the server that this one replaces."""
        self._serial = serial
        self._debugger.watches = watches
        self._take_up(session)

    @property
    def serial(self) -> int:
        return self._serial

    @property
    def watches(self) -> tuple[Watch, ...]:
        return self._debugger.watches

    @property
    def is_held_up(self) -> bool:
        return self._clients.is_kept_waiting

    def admit_hold_up(self, notice: str | None) -> None:
        """Tell the pages what the table's own thread is too busy to."""
        self._clients.show_now({"clock": self._clock() | {"lagging": True}})
        if notice:
            self._clients.tell(notice)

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
        self._playhead.stop_catching_up()
        self._preview.cancel()

    def _attempt(self, asker: Client | None, job: Job) -> None:
        try:
            job()
        except InputError as error:
            cause = error.cause if isinstance(error, ScenarioError) else str(error)
            (asker or self._clients).tell(cause)
        except HungError:
            self._halt("A tile never returned from its loop, so the table is paused.")
        except Exception as error:
            logging.getLogger(__name__).exception("the table failed")
            self._halt(f"The table failed with {error!r}; the terminal has the traceback.")

    def _halt(self, why: str) -> None:
        self._pace.paused = True
        self._clients.tell(why)

    def _spare_s(self) -> float:
        if not self._clients.connected:
            return _IDLE_S
        if self._playback.is_behind():
            return 0
        return max(self._clients.seconds_to_next_view(), 0.002)

    def _pass_time(self) -> None:
        clients = self._clients
        if not clients.connected:
            # With no page open time stands still, which keeps a later replay short.
            self._pace.rest()
        if clients.holds_a_button:
            self._pace.keep_real(monotonic())
        if not (self._pace.paused and self._playhead.is_live):
            self._revision += 1
        self._playback.pass_time(monotonic() + VIEW_S, is_looked_into=clients.looks_inside)
        self._do_what_waited()

    def _when_live(
        self, asker: Client | None, job: Job, once: messages.OnTable | None = None
    ) -> None:
        self._playback.when_live(partial(self._attempt, asker, job), once)
        self._do_what_waited()

    def _do_what_waited(self) -> None:
        while self._playback.waiting and self._playhead.is_live:
            job, _ = self._playback.waiting.popleft()
            job()
            self._playhead.note_action()

    def _show(self) -> None:
        self._preview.follow(self._playhead, self._debugger.stop)
        is_still = self._pace.paused and not self._is_setting_up and self._preview.progress is None
        revision = self._revision if is_still else None
        self._clients.show(revision, self._common_sections, self._own_sections)

    def _common_sections(self) -> Sections:
        playhead = self._playhead
        return {
            "clock": self._clock(),
            "setup": self._menu.describe(self.session.stage) | {"serial": self._serial},
            "stop": self._debugger.describe_stop(),
            **(self._lights() if playhead.is_live else playhead.recorded()),
        }

    def _lights(self) -> Sections:
        return self._preview.over(self._playhead.describer.lights())

    def _own_sections(self, client: Client, look: messages.Look) -> Sections:
        if not self._playhead.is_live:
            return {}
        describer = self._playhead.describer
        sections = describer.overlays(look)
        if client.is_due_text(monotonic()) or self._pace.paused:
            sections |= describer.text(look) | self._debugger.describe(self.session.live)
            sections["run"] = self._run_id
        return sections

    def _clock(self) -> Sections:
        clock = self._playback.clock() | {"settingUp": self._is_setting_up}
        if (progress := self._preview.progress) is not None:
            clock["progress"] = progress
        return clock | {"ms": 0, "us": 0} if self._is_setting_up else clock

    def _obey(self, client: Client, command: messages.Command) -> None:
        match command:
            case messages.Pause():
                self._playback.pause(command.paused)
            case messages.Speed():
                self._pace.speed = command.speed
            case messages.Seek():
                self._playback.seek(command.ms * 1000 + command.us)
            case messages.Request(type="step") if not self._playback.waiting:
                self._playback.step()
            case messages.Lay(layout=str()) | messages.Load():
                # They need nothing of the moment shown.
                self._playhead.return_to_end()
                self._obey_live(client, command)
            case messages.OnCell() | messages.OnTile(type="remove") | messages.Mend():
                # Until the table gets there it looks undone, which invites a second click.
                self._when_live(client, partial(self._obey_live, client, command), once=command)
            case _:
                self._when_live(client, partial(self._obey_live, client, command))

    def _obey_live(self, client: Client, command: messages.OnTable) -> None:
        session, stage = self.session, self.session.stage
        match command:
            case messages.Lay():
                self._lay(self._menu.chosen(command, stage))
            case messages.Load():
                self._lay(self._menu.loaded(command, stage))
            case messages.Watch():
                self._debugger.obey(command, session.live)
            case messages.Tick():
                self._playback.step_tick(command.tile)
            case messages.Request(type="step"):
                self._playback.step()
            case messages.Request(type="share"):
                client.give(f"{stage.firmware.name}.html", self._playhead.shared())
            case messages.Request():
                client.give(f"{stage.firmware.name}.toml", session.export())
            case _:
                self._hands.obey(client, command)

    def _let_go(self, client: Client) -> None:
        if client.holding:
            self._when_live(None, partial(self._hands.let_go, client))

    def _restart(self, reloader: Reloader) -> None:
        last, setup = self.session, reloader.setup
        if is_concerned := reloader.concerns(last):
            self._playhead.return_to_end()
        reloader.reload_games(last)
        self._menu.reload_games()
        if not is_concerned:
            return
        self._take_up(reloader.session_after(last, **self._stage_options))
        if reloader.setup != setup:
            self._menu = Menu(self.session.stage)
            self._serial += self.session.stage.layout.cells != last.stage.layout.cells
        self._begin()

    def _lay(self, scenario: Scenario) -> None:
        session = Session(scenario, self.session.folder, **self._stage_options)
        self._serial += 1
        self._debugger = Debugger()
        self._take_up(session)
        self._begin()

    def _take_up(self, session: Session) -> None:
        self.session = session
        self._run_id = uuid4().hex
        self._playhead = Playhead(session)
        self._playback = PlaybackControls(self._playhead, self._pace, self._debugger)
        self._hands = Hands(session, self._pace)
        self._playback.pause(False)

    def _begin(self) -> None:
        """Setting a game up takes seconds, in which pages still get their views."""
        self._is_setting_up = True
        try:
            self._trouble = self._playhead.begin(self._show_setting_up)
        finally:
            self._is_setting_up = False
            self._pace.rest()
        if self._trouble:
            self._clients.tell(self._trouble)

    def _show_setting_up(self) -> None:
        if self._stopped.is_set():
            raise SystemExit  # It ends this thread alone.
        self._show()
