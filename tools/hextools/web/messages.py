"""All that a page may say. Nothing in it is ever taken for a path."""

from typing import Annotated, Literal

from pydantic import Field, StrictBool, StrictInt, TypeAdapter, ValidationError

from hexsim import InputError
from hexsim.limits import MAX_TILES
from hextools.scenario.fields import MAX_SECONDS, CellField, Section
from hextools.textfile import MAX_FILE_BYTES

TileId = Annotated[StrictInt, Field(ge=0, lt=1 << 16)]
Name = Annotated[str, Field(max_length=255)]
Extra = Literal["traffic", "drops", "tree", "frames", "log"]


class Look(Section):
    """Asks for one view, with the inside of a tile and any extra sections."""

    type: Literal["look"]
    tile: TileId | None = None
    extras: Annotated[frozenset[Extra], Field(max_length=5)] = frozenset()


class Tap(Section):
    """A short press. `again` says that it came soon enough to join the last in one gesture."""

    type: Literal["tap"]
    tile: TileId
    again: StrictBool = False


class Touch(Section):
    type: Literal["press", "release", "lift", "remove", "reboot"]
    tile: TileId


class Click(Section):
    type: Literal["click"]
    tile: TileId
    count: Annotated[StrictInt, Field(ge=1, le=10)]


class Hold(Section):
    type: Literal["hold"]
    tile: TileId
    seconds: Annotated[float, Field(gt=0, le=10)]


class Rotate(Section):
    type: Literal["rotate"]
    tile: TileId
    sixths: Annotated[StrictInt, Field(ge=-5, le=5)]


class Put(Section):
    type: Literal["put"]
    tile: TileId
    cell: CellField


class Slide(Section):
    type: Literal["slide"]
    tiles: Annotated[tuple[TileId, ...], Field(min_length=1, max_length=MAX_TILES)]
    by: CellField


class Add(Section):
    type: Literal["add"]
    cell: CellField


class Attach(Section):
    type: Literal["attach"]
    cell: CellField
    player: Annotated[StrictInt, Field(ge=1, le=4)]
    level: Annotated[StrictInt, Field(ge=1, le=255)]


class Fault(Section):
    type: Literal["fault"]
    name: Name
    value: float


class Pause(Section):
    type: Literal["pause"]
    paused: StrictBool


class Speed(Section):
    type: Literal["speed"]
    speed: Annotated[float, Field(ge=0.01, le=100)]


class Seek(Section):
    type: Literal["seek"]
    ms: Annotated[StrictInt, Field(ge=0, le=MAX_SECONDS * 1000)]


class Request(Section):
    type: Literal["step", "save", "export"]


class Lay(Section):
    """Starts afresh. `app` is on the menu, and `layout` is a shape's name or None to keep it."""

    type: Literal["lay"]
    app: Name
    layout: Name | None
    seats: Annotated[tuple[Name, ...], Field(max_length=4)]
    seed: Annotated[StrictInt, Field(gt=-(1 << 53), lt=1 << 53)]
    link: Literal["uart", "ir"]


class Load(Section):
    """A layout file's text. Its name only tells its format and labels errors."""

    type: Literal["load"]
    name: Name
    text: Annotated[str, Field(max_length=MAX_FILE_BYTES)]


Deed = Touch | Click | Hold | Rotate | Put | Slide | Add | Attach | Fault
"""What becomes one action of the scenario."""

Command = Deed | Tap | Pause | Speed | Seek | Request | Lay | Load

_ADAPTER: TypeAdapter[Command | Look] = TypeAdapter(
    Annotated[Command | Look, Field(discriminator="type")]
)


def parse_message(text: str | bytes) -> Command | Look:
    try:
        return _ADAPTER.validate_json(text)
    except ValidationError as invalid:
        raise refusal(invalid) from None


def refusal(invalid: ValidationError) -> InputError:
    problem = invalid.errors()[0]
    return InputError(": ".join([*map(str, problem["loc"]), problem["msg"]])[:300])
