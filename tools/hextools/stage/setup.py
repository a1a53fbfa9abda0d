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
    """A `[[tiles]]` entry makes one tile differ from the rest."""

    tile: CellField
    """The tile's cell. If the layout lacks that cell, this is one more tile."""
    firmware: str | None = None
    """The sketch or app that it runs."""
    rotation: Rotation | None = None
    """How it lies, in sixths of a turn clockwise, from 0 to 5. By default the seed decides."""
    heap: Size | None = None
    """Its heap, such as `"48K"`."""
    clock_error: ClockError | None = None
    """The share by which its clock is off, from -0.5 to 0.5."""
    clock_ms: StrictInt | None = None
    """What its clock reads at boot."""


class TableSetup(Section):
    """The keys of a scenario file that lay the table."""

    firmware: str | None = None
    """The sketch or app that every tile runs. Give either this or `game`."""
    game: str | None = None
    """A board game's name or folder. The run then checks the game's invariants."""
    players: Annotated[str, BeforeValidator(_seats_as_text)] | None = None
    """Who plays the game, as in `"open,3"`. Each player is an AI tile's level, `mind:FILE.py` for
    your own AI, `hand:LEVEL` for a simulated person who clicks, or `open` for one whose moves your
    actions make. Without players, the tiles stay idle.
    """
    start: Literal["setup", "playing"] = "playing"
    """How far a game with players is taken before second 0. `"setup"` stops before the double click
    that starts it.
    """
    opening: Share = 0
    """Before second 0, random moves are played on this share of the cells, or until any move would
    end the game.
    """
    twin: CellField | None = None
    """A shift `[q, r]` at which a second board of the same shape lies. It has a game of its own,
    which starts first.
    """
    layout: str | None = None
    """A layout's name or file. The default is `hex:1`, or the game's own. Give only one of
    `layout`, `picture` and `cells`.
    """
    picture: str | None = None
    """A layout, drawn as text. See docs/reference/files.md for the format."""
    cells: tuple[tuple[StrictInt, StrictInt, Owner], ...] | None = None
    """A layout, as a list of `[q, r, owner]`."""
    turn: Owner = 0
    """The player who moves first. 0 leaves that to the layout."""
    seed: StrictInt = 0
    """Decides rotations, boot times, clocks, random numbers and faults."""
    board: str = DEFAULT_BOARD
    """A board's name or a board file. It decides which pins are free and which modules there are.
    """
    link: Literal["uart", "ir", "ir-raw"] = "uart"
    """What joins the faces: `"uart"`, `"ir"`, or `"ir-raw"`, on which frames collide."""
    engine: Annotated[str, AfterValidator(check_engine_name)] | None = None
    """`"micropython"` or `"cpython"`, for all tiles. By default your own code runs on
    `micropython`, and shipped apps on `cpython`.
    """
    sample: tuple[TileRef, ...] | None = None
    """The tiles that get MicroPython first, on a table where only a sample of 128 does. By default
    they are those that actions and expectations name. An export sets this key.
    """
    heap: Size | None = None
    """Each tile's heap, such as `"48K"`. It selects `micropython`."""
    cpu: Literal["rp2040", "rp2350", "mimxrt1062", "board"] | None = None
    """The chip whose speed decides how long work keeps a tile busy: `"rp2040"`, `"rp2350"`,
    `"mimxrt1062"`, or `"board"` for the board's own. It selects `micropython`.
    """
    clock_error: Annotated[ClockError, Field(ge=0)] = 0.02
    """Each tile's clock is off by up to this share."""
    clock_ms: StrictInt | None = None
    """What every clock reads at boot. `-5000` is 5 s before it wraps. By default each clock starts
    within 20 s of the wrap.
    """
    faults: FaultRates = FaultRates()
    """What goes wrong on the wires, under the heading `[faults]`."""
    tiles: tuple[TileSetup, ...] = ()
    """The tiles that differ from the rest, each under a heading `[[tiles]]`."""
    devices: tuple[DeviceSetup, ...] = ()
    """The sensors and displays that are wired to tiles, each under a heading `[[devices]]`."""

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
