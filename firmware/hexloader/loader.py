"""The loader from start to restart: finish any switch, find a session, and go back to the app."""

import machine

from hexboot import handover
from hexloader import files, switch, trust
from hexloader.beacon import ENDED, IDLE, LIVE
from hexloader.blocks import BlockFace
from hexloader.coordinator import PREFIX, print_report
from hexloader.neighbour import NO_SESSION, Neighbour
from hexloader.outcome import FAILED, JOINED, ON_TRIAL, UPDATED, Outcome, last_outcome
from hexloader.paths import OFFER_FILE, ORDER_FILE
from hexloader.reports import make_report
from hexloader.session import Session
from hextile.compat import TYPE_CHECKING, const
from hextile.timer import Timer

if TYPE_CHECKING:
    from collections.abc import Iterator

    from hextile.tile import Tile

# Longer than a neighbour stays deaf for a write to its flash.
_EXPIRY_MS = const(1000)
# Longer than a neighbour is away for its trial.
_IDLE_MS = const(5000)
_POLL_MS = const(100)


class Loader:
    def __init__(self, tile: "Tile") -> None:
        self.session: Session | None = None
        self._tile = tile
        faces = [BlockFace(index, tile.colors, tile.random(255)) for index in range(6)]
        tile.faces[:] = faces
        self._neighbours = [Neighbour(tile, face) for face in faces]
        self._timeout = Timer(tile)
        self._starting: Iterator[None] | None = self._start()
        tile.heartbeat_ms = _POLL_MS
        tile.expiry_ms = _EXPIRY_MS
        for face in faces:
            face.rules_id = handover.RULES_ID
            face.set_beacon(IDLE)

    def loop(self) -> None:
        if self._starting:
            for _ in self._starting:
                self._tile.rest(1)
                return
            self._starting = None
        has_news = False
        for neighbour in self._neighbours:
            has_news |= neighbour.listen()
        if has_news:
            self._look_for_a_session()
        if not self.session:
            self._wait()
            return
        self.session.loop(has_news)
        if self.session.update.wants_restart:
            machine.soft_reset()
        if self.session.is_over:
            _leave()

    def _start(self) -> "Iterator[None]":
        stage, reason = handover.read_stage(files)
        may_spread = reason != handover.INTERRUPTED
        yield from switch.finish(stage == handover.PASSED)
        outcome = last_outcome()
        was_on_trial = outcome.state == ON_TRIAL and stage in (handover.PASSED, handover.FAILED)
        if was_on_trial and stage == handover.PASSED:
            outcome.save(UPDATED)
        elif was_on_trial:
            outcome.save(FAILED, "the app did not start: " + reason)
        self._timeout.set(_IDLE_MS)
        has_order = files.exists(ORDER_FILE)
        if stage == handover.ASKED and may_spread:
            # Or any restart of the loader would begin a further session.
            handover.write_stage(files, handover.CALLED)
            number = self._tile.random(0xFFF) << 12 | self._tile.random(0xFFF)
            self._join(Outcome(number), ORDER_FILE if has_order else OFFER_FILE, True)
        elif was_on_trial and has_order and may_spread:
            # Any neighbour may have given up meanwhile.
            outcome.met = 0
            self._join(outcome, ORDER_FILE, True)
        elif was_on_trial and has_order:
            print_report(make_report(outcome, self._tile.serial, 0, trust.has_key()), [])
            print(PREFIX, "end", 1)
        else:
            files.remove(ORDER_FILE)

    def _look_for_a_session(self) -> None:
        """Join a neighbour's. One whose waves have stopped is left for one whose waves come."""
        own = self.session
        if own and not own.can_be_left():
            return
        for neighbour in self._neighbours:
            is_open = neighbour.session != NO_SESSION and neighbour.phase < ENDED
            is_better = not own or (neighbour.session != own.number and neighbour.flags & LIVE)
            if is_open and is_better and neighbour.parts:
                outcome = last_outcome()
                if outcome.session != neighbour.session:
                    outcome = Outcome(neighbour.session)
                self._join(outcome, neighbour, outcome.state == JOINED)
                return

    def _join(self, outcome: Outcome, source: "Neighbour | str", calls: bool) -> None:
        self.session = Session(self._tile, self._neighbours, outcome, source, calls)

    def _wait(self) -> None:
        if self._timeout.expired():
            _leave()
        self._tile.rest(_POLL_MS)


def _leave() -> None:
    # What was prepared for a switch that never came.
    for _ in switch.finish(False):
        pass
    files.remove(ORDER_FILE)
    # Unlike writing it, this works on a full flash.
    files.remove(handover.STAGE_FILE)
    machine.soft_reset()
