"""Brings a session to a moment on a thread of its own, so that pages can be answered meanwhile."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from threading import Thread

from hextools.display.recording import FRAME_US
from hextools.web.table.session import Session


class Replay:
    """Nothing else may touch the session until `outcome` is done."""

    def __init__(self, session: Session, goal_us: int, run_to: Callable[[int], None]) -> None:
        self.outcome: Future[None] = Future()
        self._session = session
        self._goal_us = goal_us
        self._run_to = run_to
        self._from_us = session.start_for(goal_us)
        self._reached_us = self._from_us
        self._is_wanted = True
        # Not an executor, which would keep the program alive for a tile in an endless loop.
        Thread(target=self._run, name="replay", daemon=True).start()

    @property
    def progress(self) -> float:
        return round((self._reached_us - self._from_us) / max(self._goal_us - self._from_us, 1), 3)

    def cancel(self) -> None:
        """It ends soon, with the session somewhere on the way."""
        self._is_wanted = False

    def _run(self) -> None:
        try:
            self._catch_up()
        except CancelledError:
            pass
        except Exception as error:
            self.outcome.set_exception(error)
            return
        self.outcome.set_result(None)

    def _catch_up(self) -> None:
        session = self._session
        session.go_before(self._goal_us, self._require_wanted)
        # Actions of the first instant.
        self._run_to(session.now_us)
        while session.now_us < self._goal_us:
            self._require_wanted()
            self._run_to(min(session.now_us + FRAME_US, self._goal_us))
            self._reached_us = session.now_us

    def _require_wanted(self) -> None:
        if not self._is_wanted:
            raise CancelledError
