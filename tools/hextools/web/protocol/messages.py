"""All that a page may say. Nothing in it is ever taken for a file of this machine."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool, StrictInt, TypeAdapter, ValidationError

from hexsim import InputError
from hexsim.limits import MAX_TILES
from hextools.inputs.fields import MAX_SECONDS, CellField, Section
from hextools.inputs.textfile import MAX_FILE_BYTES
from hextools.stage.actions import ActionField
from hextools.stage.stage import Action, Stage

TileId = Annotated[StrictInt, Field(ge=0, lt=1 << 16)]
Name = Annotated[str, Field(max_length=255)]
Extra = Literal["traffic", "drops", "tree", "group", "frames", "log", "thoughts", "variables"]
Path = Annotated[str, Field(max_length=500)]

Sections = dict[str, Any]
"""What a page is shown, by the names that static/protocol.js lists."""


class Look(Section):
    """Asks for one view, with the inside of a tile and any extra sections.

    `opened` holds the tile's variables or files whose contents are wanted.
    """

    type: Literal["look"]
    tile: TileId | None = None
    extras: Annotated[frozenset[Extra], Field(max_length=8)] = frozenset()
    opened: Annotated[frozenset[Path], Field(max_length=200)] = frozenset()

    @property
    def goes_inside(self) -> bool:
        """Whether it wants more than a recording holds."""
        return self.tile is not None or bool(self.extras)


class Tap(Section):
    """Short presses. `again` says that they came soon enough to join the last in one gesture."""

    type: Literal["tap"]
    tile: TileId
    count: Annotated[StrictInt, Field(ge=1, le=3)] = 1
    again: StrictBool = False


class Agree(Section):
    """Says yes to the question that this page was last asked."""

    type: Literal["agree"]


class Act(Section):
    """Names one of a scenario's actions, with those of its keys that a page may give."""

    type: str

    def action(self, stage: Stage) -> Action:
        """It is checked as a file's would be, so an export always loads."""
        try:
            return _ACTION.validate_python({"do": self.type, **self._keys(stage)})
        except ValidationError as invalid:
            raise _refusal(invalid) from None

    def _keys(self, stage: Stage) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude={"type"}, exclude_none=True)


class OnTile(Act):
    """The `seconds` of a release are how long the hand held the button."""

    type: Literal["press", "release", "lift", "remove", "reboot", "click", "hold", "rotate", "put"]
    tile: TileId
    count: Annotated[StrictInt, Field(ge=1, le=10)] | None = None
    seconds: Annotated[float, Field(gt=0, le=10)] | None = None
    sixths: Annotated[StrictInt, Field(ge=-5, le=5)] | None = None
    cell: CellField | None = Field(None, serialization_alias="to")


class OnCell(Act):
    type: Literal["add", "attach"]
    cell: CellField = Field(serialization_alias="tile")
    player: StrictInt | None = None
    level: Annotated[StrictInt, Field(ge=1, le=255)] | None = None

    def _keys(self, stage: Stage) -> dict[str, Any]:
        return super()._keys(stage) | ({"do": "attach_ai"} if self.type == "attach" else {})


class Drag(Act):
    type: Literal["slide"]
    tiles: Annotated[tuple[TileId, ...], Field(min_length=1, max_length=MAX_TILES)]
    by: CellField

    def _keys(self, stage: Stage) -> dict[str, Any]:
        q, r = stage.places.find(self.tiles[0]).cell
        return {"tiles": self.tiles, "to": (q + self.by[0], r + self.by[1])}


class Fault(Act):
    """Changes one rate, and keeps the rest."""

    type: Literal["fault"]
    name: Name
    value: float

    def _keys(self, stage: Stage) -> dict[str, Any]:
        rates = asdict(stage.table.faults)
        if self.name not in rates:
            raise InputError(f"no fault is called {self.name!r}")
        return {"do": "faults", **rates, self.name: self.value}


class OnPin(Act):
    type: Literal["set_pin"]
    tile: TileId
    pin: StrictInt
    value: StrictInt | None = None
    analog: StrictInt | None = None


class OnDevice(Act):
    type: Literal["set_device"]
    tile: TileId
    device: Name
    inputs: Annotated[dict[Name, float], Field(max_length=1)] = Field(default_factory=dict)
    fault: Name | None = None


class Typed(Act):
    """Code for a tile's REPL. The server takes it only from a page that has its token."""

    type: Literal["repl"]
    tile: TileId
    code: str


class Watch(Section):
    """Pins a variable, or changes what about it pauses the table."""

    type: Literal["watch", "unwatch"]
    tile: TileId
    path: Path
    stop: Annotated[str, Field(max_length=200)] = ""
    everywhere: StrictBool = False


class Tick(Section):
    """Runs the table until a tile has ticked once."""

    type: Literal["tick"]
    tile: TileId


class Pause(Section):
    type: Literal["pause"]
    paused: StrictBool


class Speed(Section):
    type: Literal["speed"]
    speed: Annotated[float, Field(ge=0.01, le=100)]


class Seek(Section):
    type: Literal["seek"]
    ms: Annotated[StrictInt, Field(ge=0, le=MAX_SECONDS * 1000)]
    us: Annotated[StrictInt, Field(ge=0, lt=1000)] = 0


class Request(Section):
    type: Literal["step", "export", "share"]


class Save(Section):
    type: Literal["save"]


class Mend(Section):
    type: Literal["mend"]


class Lay(Section):
    """Starts afresh. `app` is on the menu, and `layout` is a shape's name or None to keep it."""

    type: Literal["lay"]
    app: Name
    layout: Name | None
    seats: Annotated[tuple[Name, ...], Field(max_length=4)]
    seed: Annotated[StrictInt, Field(gt=-(1 << 53), lt=1 << 53)]
    link: Literal["uart", "ir", "ir-raw"]


class Load(Section):
    """A layout file's text. Its name only tells its format and labels errors."""

    type: Literal["load"]
    name: Name
    text: Annotated[str, Field(max_length=MAX_FILE_BYTES)]


HandCommand = OnTile | OnCell | Drag | Fault | OnPin | OnDevice | Typed | Tap | Agree | Save | Mend
OnTable = HandCommand | Watch | Tick | Request | Lay | Load
Command = OnTable | Pause | Speed | Seek

_ACTION: TypeAdapter[Action] = TypeAdapter(ActionField)
_ADAPTER: TypeAdapter[Command | Look] = TypeAdapter(
    Annotated[Command | Look, Field(discriminator="type")]
)


def parse_message(text: str | bytes) -> Command | Look:
    try:
        return _ADAPTER.validate_json(text)
    except ValidationError as invalid:
        raise _refusal(invalid) from None


def _refusal(invalid: ValidationError) -> InputError:
    problem = invalid.errors()[0]
    return InputError(": ".join([*map(str, problem["loc"]), problem["msg"]])[:300])
