"""Compares a device's outputs with what a scenario or a test wants of them."""

from collections.abc import Iterator
from math import isclose
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    model_validator,
)

from hexsim import InputError, SimTile
from hexsim.board.attached import AttachedDevice
from hexsim.devices import Picture
from hexsim.devices.wiring import listed, plain_name
from hextools.checks.colors import check_color, shows
from hextools.inputs.fields import Count, Section

DEVICE_KEYS = ("outputs", "pixels", "lit", "picture", "colors")
UNCHECKABLE = "cannot be checked"

_DARK, _LIT, _EITHER = ".#?"
_COLORS_SHOWN = 16


def _as_text(value: object) -> object:
    return f"#{value:06x}" if type(value) is int else value


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else (value,)


def _as_range(value: object) -> object:
    return value if isinstance(value, list | tuple) else (value, value)


def _with_named_keys(value: Any) -> object:
    if not isinstance(value, dict):
        return value
    return {plain_name(key) if type(key) is int else key: each for key, each in value.items()}


def _check_drawing(text: str) -> str:
    if set("".join(text.split())) - {_DARK, _LIT, _EITHER} or not {_DARK, _LIT} & set(text):
        raise ValueError("draw rows of # for a lit pixel, . for a dark one and ? for either")
    return text


_Color = Annotated[str, BeforeValidator(_as_text), AfterValidator(check_color)]
_Outputs = dict[str, StrictBool | StrictInt | StrictFloat | StrictStr]
_Some = Field(min_length=1)


class DeviceCheck(Section):
    """The keys of an expectation that are about a device."""

    device: str | None = None
    """The name of a device, which `outputs`, `pixels`, `lit`, `picture` or `colors` then checks."""
    outputs: Annotated[_Outputs, BeforeValidator(_with_named_keys), _Some] | None = None
    """Each of the device's outputs has this value, as in `{on = true}` or `{0x10 = 5}`."""
    pixels: Annotated[tuple[tuple[Count, Count, _Color], ...], _Some] | None = None
    """Each pixel in this list of `[x, y, colour]` has that colour. `[0, 0]` is at the top left."""
    lit: Annotated[tuple[Count, Count], BeforeValidator(_as_range)] | None = None
    """This many pixels are not black, or a number within `[least, most]`."""
    picture: Annotated[str, AfterValidator(_check_drawing)] | None = None
    """The pixels match these rows, as in `".#. ###"`. `#` is lit, `.` is dark and `?` is either."""
    origin: tuple[Count, Count] | None = None
    """The `[x, y]` at which `picture` starts. The default is `[0, 0]`."""
    colors: Annotated[tuple[_Color, ...], BeforeValidator(_as_list), _Some] | None = None
    """All pixels show this colour, or this list of colours."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.device is None) != all(getattr(self, key) is None for key in DEVICE_KEYS):
            raise ValueError(f"give device together with one of {', '.join(DEVICE_KEYS)}")
        if self.origin and not self.picture:
            raise ValueError("origin needs a picture")
        if self.lit and self.lit[0] > self.lit[1]:
            raise ValueError("lit is a count, or the least and then the most")
        return self

    def about_device(self, tile: SimTile) -> Iterator[str]:
        """Yield each complaint. A name or a pixel that is not there is one too."""
        if self.device is None:
            return
        try:
            yield from (
                f"{each} on {self.device}" for each in self._about_outputs(tile.device(self.device))
            )
        except (InputError, IndexError) as error:
            yield f"{UNCHECKABLE}: {error}"

    def _about_outputs(self, device: AttachedDevice) -> Iterator[str]:
        outputs = device.outputs if self.outputs else {}
        for name, wanted in (self.outputs or {}).items():
            found = outputs.get(name, outputs.get(plain_name(name)))
            if found is None or isinstance(found, Picture):
                values = {key: v for key, v in outputs.items() if not isinstance(v, Picture)}
                raise InputError(f"{self.device} has no value {name!r}; it has {listed(values)}")
            if not _equals(found, wanted):
                yield f"has {name} = {found!r}"
        if self.pixels or self.lit or self.picture or self.colors:
            yield from self._about_picture(device.picture)

    def _about_picture(self, seen: Picture) -> Iterator[str]:
        for x, y, color in self.pixels or ():
            if not shows(seen[x, y], color):
                yield f"shows #{seen[x, y]:06x} at {x}, {y}"
        if self.lit and not self.lit[0] <= seen.lit <= self.lit[1]:
            yield f"has {seen.lit} lit pixels"
        if self.colors:
            wanted = self.colors * len(seen.colors) if len(self.colors) == 1 else self.colors
            if len(wanted) != len(seen.colors):
                yield f"has {len(seen.colors)} pixels, not {len(wanted)},"
            elif not all(map(shows, seen.colors, wanted)):
                first = " ".join(f"#{color:06x}" for color in seen.colors[:_COLORS_SHOWN])
                yield f"shows {first}{' ...' * (len(seen.colors) > _COLORS_SHOWN)}"
        if self.picture:
            (left, top), rows = self.origin or (0, 0), self.picture.split()
            found = [
                "".join(_LIT if seen[x, y] else _DARK for x in range(left, left + len(row)))
                for y, row in enumerate(rows, top)
            ]
            pairs = zip("".join(rows), "".join(found), strict=True)
            if any(drawn not in (_EITHER, shown) for drawn, shown in pairs):
                yield f"shows the rows {' '.join(found)}"


def _equals(found: object, wanted: object) -> bool:
    if isinstance(found, float) and isinstance(wanted, int | float):
        return isclose(found, wanted, abs_tol=1e-12)
    return found == wanted
