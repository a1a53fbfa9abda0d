"""The table that `make_table` hands to a test; see docs/how-to/test-with-pytest.md."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pytest
from pydantic import ValidationError

from hexbuild.boards.pinout import PinName
from hexsim import InputError, LogLine, SimTile, Table, TileCrashedError
from hexsim.engines import make_engine
from hexsim.geometry import Cell
from hextools.boards import DEFAULT_BOARD
from hextools.checks.devices import DeviceCheck
from hextools.checks.invariants import Invariant, InvariantWatch
from hextools.checks.outputs import about_file, about_pin
from hextools.inputs.sizes import parse_size
from hextools.layout import load_layout
from hextools.scenario import Playback
from hextools.scenario.file import validated
from hextools.scenario.report import warning_line
from hextools.scenario.review import refusals_of
from hextools.stage.setup import SKETCH_LAYOUT
from hextools.stage.stage import Stage
from hextools.testing.failures import save_failure
from hextools.testing.invariants import with_grace
from hextools.testing.play import RoughPlay
from hextools.testing.record import Record
from hextools.trace.tail import following_log

__tracebackhide__ = True

_MEETING_S = 0.3
_CLICK_S = 0.16
_RECOGNITION_S = 0.35
_TIMEOUT_S = 5
_TILES_NAMED = 6


class _BreachError(Exception):
    """Stops a run."""


class CheckedTable(Table):
    """`make_table` returns a `Table` with further methods, most of which wait.

    A wait runs the table for up to `within_s` simulated seconds, and 0 checks the present moment.
    If it runs out, it fails the test and says what it saw.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.judged: dict[str, bool] = {}
        self._breach: str | None = None

    def add_invariant(self, function: Invariant) -> None:
        """From now on, fail the test as soon as this function of the table does not hold."""
        self.add_invariants([function])

    def add_invariants(self, functions: Iterable[Invariant]) -> None:
        if not (watched := with_grace(functions, self.judged)):
            return
        watch = InvariantWatch(self, watched)

        def stop() -> None:
            raise _BreachError

        def notice(_: SimTile | None) -> None:
            if watch.breach and not self._breach:
                self._breach = f"{watch.breach.invariant}: {watch.breach}"
                # In an event of its own, so that the tick under way is finished.
                self.after(0, stop)

        self.watchers.append(notice)

    def click(self, cell: Cell, count: int = 1) -> None:
        """Click a tile, and run until its firmware has recognised the gesture."""
        self[cell].click(count)
        self.run(count * _CLICK_S + _RECOGNITION_S)

    def printed(self, cell: Cell | None = None) -> list[str]:
        """Return the lines that one tile, or every tile, has printed.

        It fails the test if they have outgrown the table's log.
        """
        # Or a test that some line was never printed would pass.
        if self.log.dropped:
            pytest.fail(
                f"the log is full, and has dropped its first {self.log.dropped:,} lines; "
                "print less, or read the latest lines in table.log"
            )
        return self._latest_lines(cell)

    def _latest_lines(self, cell: Cell | None) -> list[str]:
        return [line.text for line in self.log if cell in (None, line.tile)]

    def wait_for(self, condition: Callable[[], object], within_s: float = _TIMEOUT_S) -> None:
        """Wait until a function returns something true."""
        self._expect(condition, within_s, lambda: "the condition is still false")

    def expect_lights(
        self, colors: int | Sequence[int], cell: Cell | None = None, within_s: float = _TIMEOUT_S
    ) -> None:
        """Wait until one tile, or every tile, shows one colour or these six."""
        wanted = (colors,) * 6 if isinstance(colors, int) else tuple(colors)

        def wrong(tile: SimTile) -> list[str]:
            return [] if (seen := tile.lights) == wanted else [f"shows {_spell(seen)}"]

        self._expect_of_tiles(wrong, cell, within_s, f"not all lights are {_spell(wanted)}")

    def set_pin(
        self, cell: Cell, pin: PinName, value: int | None = None, *, analog: int | None = None
    ) -> None:
        """Apply a level of 0 or 1 to a tile's pin, or an ADC's reading. With neither, let go."""
        self[cell].set_pin(pin, value, analog=analog)

    def expect_pin(
        self,
        pin: PinName,
        cell: Cell | None = None,
        within_s: float = _TIMEOUT_S,
        *,
        value: int | None = None,
        freq: int | None = None,
        duty_u16: int | None = None,
    ) -> None:
        """Wait until a pin of one tile, or of every tile, has this level or this PWM."""
        if {value, freq, duty_u16} == {None}:
            raise InputError("nothing is expected of the pin; give value, freq or duty_u16")
        wrong = partial(about_pin, pin=pin, value=value, freq=freq, duty_u16=duty_u16)
        self._expect_of_tiles(wrong, cell, within_s, f"pin {pin} is not as expected")

    def set_device(self, cell: Cell, device: str, /, **inputs: float) -> None:
        """Set inputs of a tile's device, as in `tilt_x=30`."""
        self[cell].device(device).set(**inputs)

    def expect_device(
        self, device: str, cell: Cell | None = None, within_s: float = _TIMEOUT_S, **wanted: Any
    ) -> None:
        """Wait until a device of one tile, or of every tile, has these outputs.

        The keywords are those of a scenario's `[[expect]]`, as in `lit=12`.
        """
        try:
            check = DeviceCheck(device=device, **wanted)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(" ".join([*map(str, first["loc"][:1]), first["msg"]])) from None
        self._expect_of_tiles(check.about_device, cell, within_s, f"{device} is not as expected")

    def expect_file(
        self,
        path: str,
        cell: Cell | None = None,
        within_s: float = _TIMEOUT_S,
        *,
        content: str | bytes | None = None,
    ) -> None:
        """Wait until one tile, or every tile, has saved a file, with just this content if given."""
        wrong = partial(about_file, path=path, content=content)
        self._expect_of_tiles(wrong, cell, within_s, f"{path} is not as expected")

    def expect_printed(
        self, part: str, cell: Cell | None = None, within_s: float = _TIMEOUT_S
    ) -> None:
        """Wait until one tile, or any tile, has printed a line that contains `part`."""
        found = any(part in line for line in self._latest_lines(cell))

        def is_wanted(line: LogLine) -> bool:
            return part in line.text and cell in (None, line.tile)

        def read(line: LogLine) -> None:
            nonlocal found
            found = found or is_wanted(line)

        def why() -> str:
            dropped, last = self.log.dropped, self._latest_lines(cell)[-5:]
            since = f" since the {dropped:,} lines that the log has dropped" if dropped else ""
            return f"{part!r} has not been printed{since}; the last lines are {last}"

        with following_log(self, read):
            self._expect(
                lambda: found or any(map(is_wanted, self.log.unfinished.values())),
                within_s,
                why,
            )

    def _expect_of_tiles(
        self,
        complaints: Callable[[SimTile], Iterable[str]],
        cell: Cell | None,
        within_s: float,
        heading: str,
    ) -> None:
        tiles = list(self.tiles.values()) if cell is None else [self[cell]]

        def wrong() -> list[str]:
            return [f"\n  tile {tile.cell} {each}" for tile in tiles for each in complaints(tile)]

        self._expect(
            lambda: not wrong(), within_s, lambda: f"{heading}:{''.join(wrong()[:_TILES_NAMED])}"
        )

    def _expect(self, holds: Callable[[], object], within_s: float, why: Callable[[], str]) -> None:
        if not self.run_until(holds, within_s):
            pytest.fail(f"after waiting {within_s:g} s, {why()}")

    def _run_to(self, end_us: int) -> None:
        try:
            with suppress(_BreachError):
                super()._run_to(end_us)
        except TileCrashedError as crash:
            # The firmware's traceback says more than the simulator's.
            error = TileCrashedError(crash.failure)
            error.add_note(crash.failure.cause.traceback)
            raise error from None
        if self._breach:
            pytest.fail(self._breach)


def make_table(
    record: Record,
    firmware: str | Path,
    layout: str | Path | None = None,
    *,
    seed: int = 0,
    link: str = "uart",
    loss: float = 0,
    heap: int | str | None = None,
    cpu: str | None = None,
    board: str | Path = DEFAULT_BOARD,
    devices: Sequence[Mapping[str, Any]] = (),
    invariants: Sequence[Invariant] = (),
    play: RoughPlay | None = None,
) -> CheckedTable:
    """Lay out tiles, run 0.3 s for them to boot and meet, and return the table.

    If `hextile build` would refuse the firmware, the test fails when it ends. `seed`, `link`,
    `loss`, `heap`, `cpu` and `board` are as in a scenario.

    Args:
        firmware: A sketch's path or an app's name.
        layout: A layout's name or file. The default is `hex:1`.
        devices: A list of dicts with the keys of a scenario's `[[devices]]`.
        invariants: Functions of the table that must hold after every tick.
        play: A play that `rough_play` drew. It sets the layout, the seed and the wire faults, and
            the table is returned when it has been played.
    """
    if play is not None and not isinstance(play, RoughPlay):
        raise InputError("play must be drawn from rough_play, as in @given(play=rough_play())")
    if play and (layout or seed or loss):
        raise InputError("a play has its own layout, seed and loss; leave them out of make_table")
    folder = record.folder
    heap_bytes = None if heap is None else parse_size(heap)
    # Only MicroPython can hold a tile to these.
    name = record.engine if heap is None and cpu is None else "micropython"
    keys = {"firmware": str(firmware), "seed": seed, "board": str(board), "devices": devices}
    setup = validated(keys).with_links(link, loss)
    made = make_engine(name, heap_bytes, cpu) if name else None
    options: dict[str, Any] = {"engine": made, "table_type": CheckedTable}
    if play:
        scenario = play.onto(setup).changed(engine=name, heap=heap_bytes, cpu=cpu)
        playback = Playback(scenario, folder, draws=True, **options)
        table = playback.stage.table
    else:
        cells = load_layout(SKETCH_LAYOUT if layout is None else layout, seed, folder=folder)
        table = Stage(setup, folder, layout=cells, **options).table
    assert isinstance(table, CheckedTable)
    record.refusals |= dict.fromkeys(map(warning_line, refusals_of(setup, folder)))
    table.judged = record.judged
    table.add_invariants(invariants)
    if play:
        record.plays.append(
            lambda suffix: save_failure(
                scenario, folder, record.failure_path(suffix), folder, invariants
            )
        )
        playback.run_to(scenario.end_s)
    else:
        table.run(_MEETING_S)
    return table


def _spell(colors: Sequence[int]) -> str:
    return " ".join(f"#{color:06x}" for color in (colors if len(set(colors)) > 1 else colors[:1]))
