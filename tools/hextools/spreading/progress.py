"""Reads the lines that `hexloader.coordinator` prints on the cabled tile."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from hexloader.coordinator import PREFIX
from hexloader.outcome import FAILED, JOINED, SKIPPED, STATE_NAMES, UNCHANGED, UPDATED

_TILE = re.compile(
    rf"{PREFIX} tile ([0-9a-f]*) (\d+) (keyed|open) (\d+) ({'|'.join(STATE_NAMES)}) ?([ -~]*).*"
)
_PROGRESS = re.compile(rf"{PREFIX} progress (\d+) (\d+) (\d+)")
_END = re.compile(rf"{PREFIX} end (\d+)")


@dataclass(frozen=True)
class Report:
    """One tile's last report. `detail` is the app that it has, or else why it has not."""

    serial: str
    hops: int
    has_key: bool
    unjoined_faces: list[int]
    state: int
    detail: str

    @property
    def has_app(self) -> bool:
        return self.state in (UPDATED, UNCHANGED)

    @property
    def is_well(self) -> bool:
        """Whether it has not failed, and every neighbour that it heard has joined."""
        return (self.has_app or self.state == SKIPPED) and not self.unjoined_faces

    def __str__(self) -> str:
        if self.has_app and not self.hops:
            return f"has {self.detail} from the cable"
        if self.has_app:
            return f"has {self.detail}{' already' * (self.state == UNCHANGED)}"
        if self.state == SKIPPED:
            return f"was left alone: {self.detail}"
        if self.state == FAILED:
            return f"failed: {self.detail}"
        return "failed: it or the cabled tile was lifted, cut off or restarted too soon"


class Progress:
    """Any other line is ignored, as an app may have printed it.

    Attributes:
        status: One line on how far the table is.
        reports: By serial.
    """

    def __init__(self) -> None:
        self.status = "calling the tiles"
        self.has_ended = False
        self.reports: dict[str, Report] = {}
        self._counted = 0

    def feed(self, line: str) -> None:
        line = line.strip()
        if found := _TILE.fullmatch(line):
            serial, hops, key, unjoined, word, detail = found.groups()
            faces = [face for face in range(6) if int(unjoined) >> face & 1]
            report = Report(
                serial, int(hops), key == "keyed", faces, STATE_NAMES.index(word), detail
            )
            # Reports may overtake each other.
            if report.state != JOINED or serial not in self.reports:
                self.reports[serial] = report
        elif found := _PROGRESS.fullmatch(line):
            tiles, done, percent = map(int, found.groups())
            reached = _tiles(max(tiles, len(self.reports)))
            self.status = f"{reached} reached, {done} done; the slowest has {percent}%"
        elif found := _END.fullmatch(line):
            self.has_ended, self._counted = True, int(found[1])

    @property
    def is_complete(self) -> bool:
        """Whether it has ended with no tile failed, unheard or deaf to the call."""
        reports = self.reports.values()
        return self.has_ended and not self.unheard and all(each.is_well for each in reports)

    @property
    def unheard(self) -> int:
        """How many tiles were counted, and sent no report."""
        return max(self._counted - len(self.reports), 0)

    def listing(self, names: Mapping[str, str] | None = None) -> list[str]:
        """Return a line for each tile, with troubles last, and then the totals.

        Args:
            names: What to call tiles besides their serials.
        """
        reports = sorted(self.reports.values(), key=lambda r: (not r.has_app, r.hops, r.serial))
        some_have_keys = any(report.has_key for report in reports)
        lines, notes = [], []
        for report in reports:
            name = " ".join(filter(None, ["tile", report.serial, (names or {}).get(report.serial)]))
            place = f"{report.hops} hop{'s' * (report.hops != 1)} away"
            lacks = " (it has no key)" if some_have_keys and not report.has_key else ""
            lines.append(f"{name}, {place}, {report}{lacks}")
            notes += [
                f"the tile on face {face} of {name} did not join: it has no loader or another "
                "version of it, or is in another spread"
                for face in report.unjoined_faces
            ]
        if self.unheard:
            notes.append(f"no report came from {_tiles(self.unheard)} more")
        return [*lines, *notes, self.totals()]

    def totals(self) -> str:
        reports = self.reports.values()
        apps = Counter(report.detail for report in reports if report.has_app)
        parts = [f"{app} is on {_tiles(count)}" for app, count in apps.most_common()]
        if skipped := sum(report.state == SKIPPED for report in reports):
            parts.append(f"{skipped} left alone")
        parts.append(f"{len(reports) - apps.total() - skipped} failed")
        return ("" if self.has_ended else "the spread broke off: ") + ", ".join(parts)


def _tiles(count: int) -> str:
    return f"{count:,} tile{'s' * (count != 1)}"
