"""The workload of a sketch that we know nothing about: every gesture, and neighbours that go."""

from hexsim import Firmware, SimTile, Table
from hexsim.geometry import Cell, distance
from hextools.budget.workload import Workload
from hextools.layout import Layout
from hextools.match.hands import Script, perform

_STEP_S = 0.1


class SketchWorkload(Workload):
    def __init__(
        self,
        firmware: Firmware,
        layout: Layout,
        table: Table,
        *,
        seconds: float,
        sample: int,
        heap_bytes: int,
    ) -> None:
        super().__init__(heap_bytes)
        self._table = table
        self._seconds = seconds
        self._engine = engine = self._new_engine("running")
        chosen = _choose_cells(layout, sample)
        for cell in layout.cells:
            table.add(cell, firmware, engine=engine if cell in chosen else None)
        measured = [table[cell] for cell in chosen]
        self._allowance_us = len(measured) * seconds * 1e6
        self._watch(table, measured)
        perform(table, _handle(table, measured[0], measured[-1]))

    def run(self) -> None:
        """Run for the given time, or until boards would have been busy for all of it."""
        table = self._table
        while (left_s := self._seconds - table.seconds) > 1e-6:
            # Ticks take no simulated time, so a very slow sketch could keep the host for hours.
            if self._engine.spent_us > self._allowance_us:
                return
            table.run(min(left_s, _STEP_S))
            self.on_progress(f"{table.seconds:.0f} of {self._seconds:g} simulated seconds")


def _choose_cells(layout: Layout, count: int) -> list[Cell]:
    """Return the most central cells, and last the one farthest from them."""
    centre = layout.centre()
    cells = sorted(layout.cells, key=lambda cell: distance(cell, centre))
    return cells[:1] if count == 1 else [*cells[:-1][: count - 1], cells[-1]]


def _handle(table: Table, central: SimTile, outer: SimTile) -> Script:
    """A round takes ten seconds, so the second half of a default run meets nothing new."""
    while True:
        for tile, clicks in ((central, 1), (outer, 1), (central, 2), (central, 3)):
            yield 1
            tile.click(clicks)
        yield 1
        central.hold(2.2)
        yield 3
        table.lift(outer.cell)
        yield 1
        table.put(outer, rotation=outer.rotation + 1)
        yield 1
