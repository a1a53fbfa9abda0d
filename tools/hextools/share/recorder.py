"""Records a stage that a command or a sweep runs, as the web table records its own."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hexsim import InputError
from hextools.display.recording import FRAME_US, TEXT_US, Recording
from hextools.display.scoreboard import Scoreboard
from hextools.display.tiles import describe_lights, describe_tile
from hextools.share.document import Problem, shared_page
from hextools.stage.stage import Stage
from hextools.system.interrupts import uninterrupted
from hextools.system.outfile import Attempt, write_file


class Recorder:
    """It keeps the table's own time, so a game's setting up is part of the recording."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._recording = Recording()
        self._scoreboard = Scoreboard(stage.game) if stage.game else None
        self._is_open = True
        self._described = -1, -1
        self._record_frames()

    def finish(self, title: str, problems: Iterable[Problem]) -> str:
        """Return the page."""
        self._is_open = False
        self._record(with_text=True)
        return shared_page(title, self._stage, self._recording, problems)

    def _record_frames(self) -> None:
        table = self._stage.table
        if self._is_open:
            self._record(with_text=not table.now_us % TEXT_US)
            table.after(FRAME_US / 1e6, self._record_frames)

    def _record(self, *, with_text: bool) -> None:
        stage, scoreboard = self._stage, self._scoreboard
        tiles = list(stage.places.tiles.values())
        sections: dict[str, object] = {"lights": [describe_lights(tile.lights) for tile in tiles]}
        counts = len(tiles), len(stage.done)
        if with_text or counts != self._described:
            self._described = counts
            sections["tiles"] = [describe_tile(tile, stage, scoreboard) for tile in tiles]
            sections["scoreboard"] = scoreboard and scoreboard.read(tiles, stage)
        self._recording.record(stage.table.now_us, sections)


def require_html_suffix(path: Path | None) -> None:
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: the name of a shared run ends in .html")


@contextmanager
def sharing(
    stage: Stage, path: Path | None, title: str, attempt: Attempt
) -> Iterator[list[Problem]]:
    """Write what happens in the block, even if it raises, with the problems that it lists."""
    problems: list[Problem] = []
    if not path:
        yield problems
        return
    recorder = Recorder(stage)
    try:
        yield problems
    except BaseException as error:
        problems.append(("cut short", str(error) or "The run was stopped before its end."))
        raise
    finally:
        with attempt(), uninterrupted():
            write_file(path, recorder.finish(title, problems))
