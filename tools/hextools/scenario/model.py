"""A scenario: a table, what is done to it and when, and what must come of that."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, StrictInt, model_validator

from hexsim import InputError
from hextools.layout import Layout, load_layout, parse_picture
from hextools.scenario.actions import Action
from hextools.scenario.expectations import Expectation
from hextools.scenario.fields import (
    CellField,
    ClockError,
    Count,
    FaultRates,
    Rotation,
    Seconds,
    Section,
    Size,
)

FORMAT = 1

_DEFAULT_SECONDS = 10
_AFTERMATH_S = 1


def _known_format(value: object) -> object:
    if type(value) is not int or value != FORMAT:
        raise ValueError(f"this hextile reads format {FORMAT}, not {value!r}")
    return value


def _seats_as_text(value: object) -> object:
    if isinstance(value, list):
        return ",".join(map(str, value))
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


class SweepSetup(Section):
    """What `hextile sweep` may add to this scenario."""

    loss: Annotated[float, Field(strict=True, ge=0, le=1)] = 0.1
    rough_until: Seconds = 0


class Scenario(Section):
    """The keys are those of the file; see docs/scenarios.md."""

    format: Annotated[int, BeforeValidator(_known_format)] = FORMAT
    description: str = ""
    firmware: str | None = None
    game: str | None = None
    players: Annotated[str, BeforeValidator(_seats_as_text)] | None = None
    start: Literal["setup", "playing"] = "playing"
    layout: str | None = None
    picture: str | None = None
    cells: tuple[tuple[StrictInt, StrictInt, Owner], ...] | None = None
    turn: Owner = 0
    seed: StrictInt = 0
    seconds: Seconds | None = None
    link: Literal["uart", "ir"] = "uart"
    engine: Literal["cpython", "micropython"] | None = None
    heap: Size | None = None
    cpu: Literal["rp2040"] | None = None
    clock_error: Annotated[ClockError, Field(ge=0)] = 0.02
    clock_ms: StrictInt | None = None
    recover: StrictBool = False
    faults: FaultRates = FaultRates()
    sweep: SweepSetup = SweepSetup()
    tiles: tuple[TileSetup, ...] = ()
    actions: tuple[Action, ...] = ()
    expect: tuple[Expectation, ...] = ()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if (self.firmware is None) == (self.game is None):
            raise ValueError('give either firmware = "sketch.py" or game = "hexxagon"')
        if sum(form is not None for form in (self.layout, self.picture, self.cells)) > 1:
            raise ValueError("give only one of layout, picture and cells")
        if self.players is not None and self.game is None:
            raise ValueError("players needs a game")
        if self.players is None and (self.recover or self.start == "setup"):
            raise ValueError(f"{'recover' if self.recover else 'start'} needs a game with players")
        if len({setup.tile for setup in self.tiles}) < len(self.tiles):
            raise ValueError("two entries of tiles name the same cell")
        if self.seconds is not None and self.seconds < self._last_s:
            raise ValueError(
                f"seconds is {self.seconds:g}, but something is due at {self._last_s:g}"
            )
        return self

    @property
    def end_s(self) -> float:
        """`seconds`, or else long enough for the last action to take effect."""
        if self.seconds is not None:
            return self.seconds
        acted_s = max((action.at + _AFTERMATH_S for action in self.actions), default=0)
        return max(acted_s, self._last_s) or _DEFAULT_SECONDS

    @property
    def _last_s(self) -> float:
        times = [action.at for action in self.actions]
        return max(times + [each.by or each.at or 0 for each in self.expect], default=0)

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

    def with_cells(self, layout: Layout) -> Self:
        """Return a copy that spells a layout out, and so needs no file or seed for it."""
        cells: Any = tuple((q, r, owner) for (q, r), owner in layout.owners.items())
        return self.changed(layout=None, picture=None, cells=cells, turn=layout.turn)
