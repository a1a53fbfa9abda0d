"""What lies on a table before anything is done to it."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictInt, model_validator

from hexsim import InputError
from hexsim.engines import check_engine_name
from hextools.boards import DEFAULT_BOARD, Board, find_board
from hextools.games.players import join_players
from hextools.inputs.fields import (
    CellField,
    ClockError,
    Count,
    FaultRates,
    Rotation,
    Section,
    Share,
    Size,
    TileRef,
)
from hextools.layout import Layout, load_layout, parse_picture
from hextools.stage.devices import DeviceSetup

SKETCH_LAYOUT = "hex:1"


def _seats_as_text(value: object) -> object:
    if isinstance(value, list):
        # An item may itself list several levels.
        items = map(str, value)
        return ",".join(join_players([each]) if ".py" in each.lower() else each for each in items)
    return str(value) if type(value) is int else value


Owner = Annotated[Count, Field(le=4)]


class TileSetup(Section):
    """How one tile differs from the rest. Off the layout, it is one more tile."""

    tile: CellField
    firmware: str | None = None
    rotation: Rotation | None = None
    heap: Size | None = None
    clock_error: ClockError | None = None
    clock_ms: StrictInt | None = None


class TableSetup(Section):
    """The keys are those of a scenario file; see docs/how-to/write-a-scenario.md."""

    firmware: str | None = None
    game: str | None = None
    players: Annotated[str, BeforeValidator(_seats_as_text)] | None = None
    start: Literal["setup", "playing"] = "playing"
    opening: Share = 0
    twin: CellField | None = None
    layout: str | None = None
    picture: str | None = None
    cells: tuple[tuple[StrictInt, StrictInt, Owner], ...] | None = None
    turn: Owner = 0
    seed: StrictInt = 0
    board: str = DEFAULT_BOARD
    link: Literal["uart", "ir", "ir-raw"] = "uart"
    engine: Annotated[str, AfterValidator(check_engine_name)] | None = None
    sample: tuple[TileRef, ...] | None = None
    heap: Size | None = None
    cpu: Literal["rp2040", "rp2350", "mimxrt1062", "board"] | None = None
    clock_error: Annotated[ClockError, Field(ge=0)] = 0.02
    clock_ms: StrictInt | None = None
    faults: FaultRates = FaultRates()
    tiles: tuple[TileSetup, ...] = ()
    devices: tuple[DeviceSetup, ...] = ()

    @model_validator(mode="after")
    def _describes_one_table(self) -> Self:
        if (self.firmware is None) == (self.game is None):
            raise ValueError('give either firmware = "sketch.py" or game = "hexxagon"')
        if sum(form is not None for form in (self.layout, self.picture, self.cells)) > 1:
            raise ValueError("give only one of layout, picture and cells")
        if self.players is not None and self.game is None:
            raise ValueError("players needs a game")
        if self.players is None and self.start == "setup":
            raise ValueError("start needs a game with players")
        if (self.opening or self.twin) and (self.players is None or self.start == "setup"):
            raise ValueError("opening and twin need a game with players that starts playing")
        if len({setup.tile for setup in self.tiles}) < len(self.tiles):
            raise ValueError("two entries of tiles name the same cell")
        return self

    @property
    def first_in_sample(self) -> tuple[TileRef, ...]:
        """The tiles that must run on MicroPython, if the table is too large for all to."""
        return self.sample or ()

    def load_layout(self, folder: Path, default: str) -> Layout:
        if self.picture is not None:
            layout = parse_picture(self.picture, "picture")
        elif self.cells is not None:
            layout = Layout("cells", {(q, r): owner for q, r, owner in self.cells})
            if len(layout.owners) < len(self.cells):
                raise InputError("cells: a cell is listed twice")
        else:
            layout = load_layout(self.layout or default, self.seed, folder=folder)
        layout.require_size()
        return Layout(layout.name, layout.owners, self.turn or layout.turn)

    def load_board(self, folder: Path) -> Board:
        is_file = self.board.lower().endswith(".py")
        return find_board(str(folder / self.board) if is_file else self.board)

    def with_cells(self, layout: Layout) -> Self:
        """Return a copy that spells a layout out, and so needs no file or seed for it."""
        cells: Any = tuple((q, r, owner) for (q, r), owner in layout.owners.items())
        return self.changed(layout=None, picture=None, cells=cells, turn=layout.turn)

    def with_links(self, link: str, loss: float) -> Self:
        """Return a copy with values that the table checks, and refuses with `InputError`."""
        return self.changed(link=link, faults=self.faults.changed(loss=loss))
