"""What every device is: something that answers on a bus, with inputs and outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple


class Input(NamedTuple):
    """Something that the world does to a device, as a number from `low` to `high`.

    Attributes:
        low: The lowest value.
        high: The highest value.
        default: Its value until it is set, which is 0 unless given.
        unit: The unit that the page shows, if any.
        is_whole: Whether it takes only whole numbers. By default it takes any.
    """

    low: float
    high: float
    default: float = 0
    unit: str = ""
    is_whole: bool = False


@dataclass(frozen=True)
class Picture:
    """Pixels that a device shows. `picture[x, y]` gives one, and `[0, 0]` is at the top left.

    Attributes:
        width: The number of columns.
        height: The number of rows.
        colors: The pixels row by row, each 0xRRGGBB.
    """

    width: int
    height: int
    colors: Sequence[int]

    def __post_init__(self) -> None:
        if len(self.colors) != self.width * self.height:
            raise ValueError(
                f"a picture of {self.width} by {self.height} has {len(self.colors)} colours"
            )

    def __getitem__(self, place: tuple[int, int]) -> int:
        x, y = place
        if not (0 <= x < self.width and 0 <= y < self.height):
            raise IndexError(f"a picture of {self.width} by {self.height} has no pixel {place}")
        return self.colors[y * self.width + x]

    @property
    def lit(self) -> int:
        """How many pixels are not black."""
        return len(self.colors) - self.colors.count(0)


Output = bool | int | float | str | Picture


class Device:
    """The base class of devices. Override what you need.

    The arguments of your `__init__` are further keys of the device's entry in a scenario. The
    simulator copies a device to undo a call, so keep all state in the instance, where
    `copy.deepcopy` can copy it.

    Attributes:
        buses: Which of `"i2c"`, `"spi"` and `"bitstream"` it can be wired to. The default is I2C.
        address: Its usual address on I2C.
        spi_modes: The SPI modes that it understands, each twice the polarity plus the phase. The
            default is 0 and 3.
        spi_pins: The pins that it needs beside SPI's own, such as `dc`.
        inputs: An `Input` for each thing that scenarios, tests and the page can set, by name.
        bus: The bus that it is wired to. This, `values` and `levels` are set after `__init__`.
        values: The present value of each input.
        levels: The level of each of its `spi_pins`.
    """

    buses: ClassVar[Sequence[str]] = ("i2c",)
    address: ClassVar[int | None] = None
    spi_modes: ClassVar[Sequence[int]] = (0, 3)
    spi_pins: ClassVar[Sequence[str]] = ()
    inputs: ClassVar[Mapping[str, Input]] = {}

    bus: str
    values: Mapping[str, float]
    levels: Mapping[str, int]

    def start(self) -> None:
        """Called when the tile calls its address, selects it anew or begins a bitstream."""

    def write(self, data: bytes) -> None:
        """Take bytes from the tile."""

    def read(self, count: int) -> bytes:
        """Give the tile so many bytes, on I2C."""
        return bytes(count)

    def exchange(self, data: bytes) -> bytes:
        """Take bytes on SPI, and give as many back. By default it calls `write`."""
        self.write(data)
        return bytes(len(data))

    def on_input(self, name: str, value: float) -> None:
        """Called when an input is set. Most devices just look at `values` when they are read."""

    def outputs(self) -> Mapping[str, Output]:
        """Return what can be seen of it, by name: numbers, booleans, text or a `Picture`."""
        return {}
