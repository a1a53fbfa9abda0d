"""A stop falls between two frames, so the last does not show what its tick has done."""

from concurrent.futures import CancelledError
from contextlib import suppress
from threading import Thread

from hextools.display.recording import FRAME_US
from hextools.display.tiles import describe_lights
from hextools.web.playback.playhead import Playhead
from hextools.web.protocol.messages import Sections
from hextools.web.table.live import HungError
from hextools.web.table.probes.watches import Stop
from hextools.web.table.session import Session


class _Frame:
    """What one tile would draw now.

    CPython cannot undo what a sketch's `draw` does. Its frame is drawn on a twin of the table,
    which a thread replays to this moment, and which is then thrown away.
    """

    def __init__(self, session: Session, number: int) -> None:
        tile = session.stage.places.find(number)
        self.number = number
        self.colors = tile.preview_lights()
        self.progress: float | None = None
        self.is_wanted = True
        if self.colors:
            return
        if session.has_real_boards:
            # Such a table has no twin, and no two of its runs draw the same frames anyway.
            self.colors = tile.draw_lights()
        else:
            self.progress = 0
            arguments = session.twin(), session.now_us
            Thread(target=self._draw_on, args=arguments, name="preview", daemon=True).start()

    def _draw_on(self, twin: Session, at_us: int) -> None:
        try:
            with suppress(CancelledError):
                self._replay(twin, at_us)
                self.colors = twin.stage.places.find(self.number).draw_lights()
        finally:
            self.progress = None

    def _replay(self, twin: Session, at_us: int) -> None:
        twin.begin(self._require_wanted)
        twin.run_to(twin.now_us)
        while twin.now_us < at_us:
            self._require_wanted()
            with suppress(HungError):
                twin.run_to(min(twin.now_us + FRAME_US, at_us))
            self.progress = round(twin.now_us / at_us, 3)

    def _require_wanted(self) -> None:
        if not self.is_wanted:
            raise CancelledError


class Preview:
    """The lights of the tile that has stopped the table, for as long as it stands there."""

    def __init__(self) -> None:
        self._moment: object = None
        self._frame: _Frame | None = None

    @property
    def progress(self) -> float | None:
        """How much of its way a twin has come, until the lights are known."""
        return frame.progress if (frame := self._frame) else None

    def follow(self, playhead: Playhead, stop: Stop | None) -> None:
        session = playhead.session
        if not (stop and playhead.is_live and session.now_us - stop.at_us in (0, 1)):
            self.cancel()
            return
        moment = session.live, session.now_us, len(session.stage.done), stop.tile
        if moment != self._moment:
            self.cancel()
            self._moment = moment
            if stop.tile in session.stage.places.tiles:
                self._frame = _Frame(session, stop.tile)

    def cancel(self) -> None:
        if self._frame:
            self._frame.is_wanted = False
        self._moment = self._frame = None

    def over(self, sections: Sections) -> Sections:
        """Return the tiles and their lights, with that tile's replaced."""
        if not (frame := self._frame) or not frame.colors:
            return sections
        lights = [
            describe_lights(frame.colors) if tile["id"] == frame.number else last
            for tile, last in zip(sections["tiles"], sections["lights"], strict=True)
        ]
        return sections | {"lights": lights}
