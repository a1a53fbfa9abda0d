"""The moment that pages are shown: the table's own, or one from its recording."""

from collections.abc import Callable
from concurrent.futures import wait

from hexsim import InputError
from hextools.display.recording import FRAME_US, TEXT_US, Recording
from hextools.inputs.fields import MAX_SECONDS
from hextools.share.document import shared_page
from hextools.web.playback.replay import Replay
from hextools.web.protocol.messages import Sections
from hextools.web.table.live import HungError
from hextools.web.table.probes.watches import Watch
from hextools.web.table.session import Session
from hextools.web.view.describer import Describer


class Playhead:
    """The session and its describer may be used only while it `is_live`.

    Attributes:
        watches: The values that the table follows as it runs.
    """

    def __init__(self, session: Session) -> None:
        self.session = session
        self.describer = Describer(session)
        self.recording = Recording()
        self.watches: tuple[Watch, ...] = ()
        self._away_us: int | None = None
        self._replay: Replay | None = None
        self._recorded_actions = -1

    @property
    def is_live(self) -> bool:
        """Whether the table stands at the moment shown."""
        return self._away_us is None

    @property
    def at_us(self) -> int:
        return self.session.now_us if self._away_us is None else self._away_us

    @property
    def progress(self) -> float | None:
        """How much of its way the table has come, while it is catching up."""
        return self._replay.progress if self._replay else None

    def recorded(self) -> Sections:
        return self.recording.at(self.at_us) or {}

    def shared(self) -> str:
        """Return the run up to the moment shown as a page of its own. The table must be live."""
        stage = self.session.stage
        if not self.recording.holds(self.at_us):
            raise InputError("The recording has forgotten this moment. Share from a later one.")
        problems = [("build", str(each)) for each in self.session.refusals]
        if stage.ledger and (breach := stage.ledger.breach):
            problems.append((breach.invariant, str(breach)))
        return shared_page(stage.firmware.name, stage, self.recording, problems, stage.start_us)

    def begin(self, on_step: Callable[[], None]) -> str | None:
        """As `Session.begin`."""
        trouble = self.session.begin(on_step)
        self._record()
        return trouble

    def seek(self, at_us: int) -> None:
        self._away_us = max(min(at_us, self.session.end_us), self.session.live.first_us)
        self.stop_catching_up()
        self.settle()

    def advance(self, us: int) -> None:
        """Run the table, or play the recording to its end. May raise as `LiveTable.run_to`."""
        if self.is_live:
            self._run_to(self.at_us + us, may_stop=True)
        elif us:
            self.seek(max(min(self.at_us + us, self.recording.end_us), self.at_us))

    def catch_up(self) -> None:
        """Start to bring the table to the moment shown."""
        self.settle()
        if not self.is_live and not self._replay:
            self._replay = Replay(self.session, self.at_us, self._replay_to)

    def stop_catching_up(self) -> None:
        if self._replay:
            self._replay.cancel()

    def settle(self) -> None:
        """Take the table back from a replay that has ended, and raise whatever that raised."""
        replay, session = self._replay, self.session
        if self._away_us is None or (replay and not replay.outcome.done()):
            return
        self._replay = None
        if replay and (error := replay.outcome.exception()):
            self._away_us = None
            raise error
        session.skip_toward(self._away_us)
        if session.now_us == self._away_us:
            self._away_us = None

    def return_to_end(self) -> None:
        """Be live at once, as far on as any table has run."""
        if replay := self._replay:
            replay.cancel()
            wait([replay.outcome])
        self._replay = self._away_us = None
        self.session.skip_toward(self.session.end_us)

    def note_action(self) -> None:
        """Record what a hand has just done."""
        if self.is_live:
            self._record()

    def _replay_to(self, at_us: int) -> None:
        try:
            self._run_to(at_us, may_stop=False)
        except HungError:
            # The table has been run on past this hang before.
            if self.session.now_us >= self.recording.end_us:
                raise

    def _run_to(self, at_us: int, *, may_stop: bool) -> None:
        session = self.session
        session.live.watcher.follow(self.watches, may_stop=may_stop)
        at_us = min(at_us, MAX_SECONDS * 1_000_000)
        while True:
            try:
                session.run_to(min((session.now_us // FRAME_US + 1) * FRAME_US, at_us))
            finally:
                self._record()
            if session.now_us >= at_us:
                return

    def _record(self) -> None:
        now_us, actions = self.session.now_us, len(self.session.stage.done)
        if self.recording.end_us > self.session.end_us:
            # An action in the past has dropped the future.
            self.recording.cut(now_us)
            self._recorded_actions = -1
        if now_us < self.recording.end_us:
            return
        sections: Sections = {}
        if actions != self._recorded_actions or not now_us % TEXT_US:
            sections = self.describer.lights() | self.describer.outside()
        elif not now_us % FRAME_US:
            sections = self.describer.glow()
        self._recorded_actions = actions
        self.recording.record(now_us, sections)
