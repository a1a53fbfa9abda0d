"""Tells the restarter, from within the server, what lies on the table and when that is stuck."""

import faulthandler
import pickle
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from threading import Lock
from traceback import StackSummary
from typing import Any, NamedTuple, NoReturn, TextIO

from hexbuild.errors import FirmwareError
from hexsim.engines.base import Boot
from hexsim.engines.cpython import threads, watchdog
from hextools.scenario import Scenario
from hextools.web.hangs.restarter import DUMPS, REPLACE_ME, Handover
from hextools.web.hangs.stacks import endless_loop, firmware_part
from hextools.web.server.edits import Stamps
from hextools.web.server.reloader import Reloader
from hextools.web.server.runner import TableRunner
from hextools.web.table.probes.watches import Watch
from hextools.web.table.restart import opened, scenario_after
from hextools.web.table.session import Session

_ROUNDS_A_PATIENCE = 20
# The watchdog gets its turn first.
_PATIENT_ROUNDS = _ROUNDS_A_PATIENCE * 5 // 4


class _Note(NamedTuple):
    """All that outlives a server."""

    scenario: Scenario
    serial: int
    watches: tuple[Watch, ...]
    setup: Stamps
    stamps: Stamps


class _HungEngine:
    """Fails as the firmware did, without running it again."""

    def __init__(self, hang: FirmwareError) -> None:
        self._hang = hang

    def boot(self, boot: Boot) -> NoReturn:
        raise self._hang

    def running(self) -> AbstractContextManager[object]:
        return nullcontext()


class Heartbeat:
    """Made before the runner runs. `run` is a thread's body."""

    def __init__(
        self, runner: TableRunner, reloader: Reloader, handover: Handover, **stage_options: Any
    ) -> None:
        self._runner = runner
        self._reloader = reloader
        self._handover = handover
        self._sending = Lock()
        self._saved_during: Session | None = None
        self._rounds_since_save = self._rounds_held_up = 0
        edits, first = reloader.edits, runner.session
        if handover.note:
            note: _Note = pickle.loads(handover.note)
            # A save that came during the hang may be its cure.
            if handover.hang and note.stamps == edits.seen:
                stage_options["engine"] = _HungEngine(handover.hang)
            scenario = note.scenario if note.setup == reloader.setup else first.scenario
            runner.resume(opened(scenario, first, **stage_options), note.serial, note.watches)
        edits.listeners.append(self._on_save)
        self._send_note()

    def run(self, stop_server: Callable[[], None]) -> None:
        handover = self._handover
        with handover.dumps.open("a") as dumps, suppress(OSError):
            while not handover.restarter.poll(handover.patience_s / _ROUNDS_A_PATIENCE):
                self._tend(dumps)
                if self._noted != self._progress():
                    self._send_note()
                self._mind_a_hold_up()
                self._mind_a_save()
        faulthandler.cancel_dump_traceback_later()
        stop_server()

    def _tend(self, dumps: TextIO) -> None:
        # These come only if this thread is not let run in time to put them off again.
        faulthandler.dump_traceback_later(
            self._handover.patience_s / DUMPS, repeat=True, file=dumps
        )
        # A save that waits for this table replaces the server too, and with no line blamed.
        if watchdog.INTERRUPTING.is_set() and self._saved_during is not self._runner.session:
            faulthandler.dump_traceback(dumps)
        else:
            dumps.truncate(0)

    def _mind_a_hold_up(self) -> None:
        """Many tiles may each be slow, though none is stuck."""
        self._rounds_held_up = self._rounds_held_up + 1 if self._runner.is_held_up else 0
        if self._rounds_held_up:
            is_long = self._rounds_held_up % _PATIENT_ROUNDS == 0
            self._runner.admit_hold_up(_busy_line() if is_long else None)

    def _mind_a_save(self) -> None:
        self._rounds_since_save += 1
        if self._saved_during and self._rounds_since_save > _PATIENT_ROUNDS:
            if self._saved_during is self._runner.session and self._runner.is_held_up:
                self._send(REPLACE_ME)
            self._saved_during = None

    def _on_save(self) -> None:
        self._rounds_since_save = 0
        self._saved_during = self._runner.session
        self._send_note()

    def _progress(self) -> tuple[Session, int, tuple[Watch, ...]]:
        session = self._runner.session
        return session, len(session.stage.done), self._runner.watches

    def _send_note(self) -> None:
        self._noted = self._progress()
        runner, reloader = self._runner, self._reloader
        table = scenario_after(runner.session), runner.serial, runner.watches
        self._send(pickle.dumps(_Note(*table, reloader.setup, reloader.edits.seen)))

    def _send(self, message: bytes | str) -> None:
        with self._sending:
            self._handover.restarter.send(message)


def _busy_line() -> str | None:
    for frames in threads.stacks().values():
        lines = StackSummary.extract((frame, frame.f_lineno) for frame in reversed(frames))
        if stack := firmware_part(lines):
            place = endless_loop(stack, "")
            return f"Slow tiles hold the table up, now at {place.file}, line {place.line}."
    return None
