"""The kinds of value that a scenario file holds."""

from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    StrictInt,
    model_validator,
)

from hexsim import Faults
from hexsim.geometry import Cell
from hextools.inputs.sizes import parse_size

MAX_SECONDS = 86_400

_FARTHEST = 1_000_000

TileRef = Cell | int
"""A tile, by its cell or by its number."""


def _cell(value: Any) -> Cell:
    match value:
        case [q, r] if type(q) is type(r) is int and max(abs(q), abs(r)) <= _FARTHEST:
            return q, r
    raise ValueError("should be a cell, such as [0, -1]")


def _tile(value: Any) -> TileRef:
    return value if type(value) is int else _cell(value)


def _pin(value: Any) -> int | str:
    if type(value) not in (int, str):
        raise ValueError('should be the number or name of a pin, such as 5 or "LED"')
    return value  # type: ignore[no-any-return]


PinField = Annotated[int | str, PlainValidator(_pin), PlainSerializer(lambda pin: pin)]
CellField = Annotated[Cell, PlainValidator(_cell), PlainSerializer(lambda cell: cell)]
TileField = Annotated[TileRef, PlainValidator(_tile), PlainSerializer(lambda tile: tile)]
Seconds = Annotated[float, Field(strict=True, ge=0, le=MAX_SECONDS)]
Duration = Annotated[Seconds, Field(gt=0)]
Share = Annotated[float, Field(strict=True, ge=0, le=1)]
Milliseconds = Annotated[float, Field(strict=True, ge=0, le=10_000)]
ClockError = Annotated[float, Field(strict=True, ge=-0.5, le=0.5)]
Rotation = Annotated[StrictInt, Field(ge=0, le=5)]
Count = Annotated[StrictInt, Field(ge=0)]
Level = Annotated[Count, Field(le=1)]
U16 = Annotated[Count, Field(le=65_535)]
Size = Annotated[int, BeforeValidator(parse_size)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def changed(self, **changes: Any) -> Self:
        """Return a copy with other values, which are taken on trust."""
        return self.model_copy(update=changes)


class OfTiles(Section):
    """Where a key takes a tile, give its cell as `[q, r]`, or its number.

    q grows to the right, and r grows down and to the right. A picture's first tile is `[0, 0]`. An
    empty cell names the tile that was last lifted or split off from it. A number names a tile
    wherever it is. Tiles count from 0, in the layout's order and then in the order that they were
    added. Give either one `tile` or a list of `tiles`.
    """

    tile: TileField | None = None
    """The one tile that this is about."""
    tiles: tuple[TileField, ...] = ()
    """A list of tiles, in place of `tile`."""

    @property
    def named(self) -> tuple[TileRef, ...]:
        return self.tiles if self.tile is None else (self.tile,)

    @model_validator(mode="after")
    def _one_way_of_naming(self) -> Self:
        if self.tile is not None and self.tiles:
            raise ValueError("give tile or tiles, not both")
        return self


class FaultRates(Section):
    """The keys under `[faults]` hold from power-on. A chance is for each frame, from 0 to 1."""

    loss: Share = 0
    burst: Share = 0
    corrupt: Share = 0
    garble: Share = 0
    truncate: Share = 0
    duplicate: Share = 0
    jitter_ms: Milliseconds = 0
    bounce_ms: Milliseconds = 0
    receive_bytes: Annotated[Count, Field(le=65_536)] = 0

    def to_faults(self) -> Faults:
        return Faults(**{name: getattr(self, name) for name in FaultRates.model_fields})
