"""A tournament as CSV, with a row for each seat of each game."""

import csv
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile

from hextools.arena.tournament import Plan, Result
from hextools.system.outfile import whole_file
from hextools.system.printing import printable

_MOST_BYTES_IN_MEMORY = 64 << 10


class CsvRows:
    """The rows wait in a temporary file. A failure there stops no game: `write` raises it."""

    def __init__(self, plan: Plan) -> None:
        self._labels, self._seats = plan.labels, plan.seats
        self._fields = ["points", "share", "moves", "ticks", "most_ticks", "forfeit"]
        if plan.heap_bytes:
            self._fields += ["thinking_us", "worst_move_us", "worst_tick_us"]
        self._games = 0
        self._error: OSError | None = None
        self._spool = SpooledTemporaryFile(  # noqa: SIM115
            _MOST_BYTES_IN_MEMORY, "w+", encoding="utf-8", errors="backslashreplace", newline=""
        )
        self._add_row(["game", "opening", "seat", "player", *self._fields])

    def add(self, results: Sequence[Result]) -> None:
        for result in results:
            self._games += 1
            for number, seat in enumerate(result.seats, 1):
                place = [self._games, result.opening + 1, min(number, self._seats)]
                values = (getattr(seat, field) for field in self._fields)
                self._add_row([*place, self._labels[seat.player], *values])

    def write(self, path: Path) -> None:
        with whole_file(path, newline="") as file:
            if self._error:
                raise self._error
            self._spool.seek(0)
            shutil.copyfileobj(self._spool, file)

    def close(self) -> None:
        with suppress(OSError):
            self._spool.close()

    def _add_row(self, row: Iterable[object]) -> None:
        if self._error:
            return
        try:
            csv.writer(self._spool).writerow(map(_cell, row))
        except OSError as error:
            self._error = OSError(error.errno, f"{error.strerror}, in the temporary folder")


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    # A spreadsheet would run text that starts like a formula.
    return "'" * value.startswith(tuple("=+-@")) + printable(value)
