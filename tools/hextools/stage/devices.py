"""The `[[devices]]` of a scenario, and which tiles get each."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, PlainSerializer, PlainValidator

from hexbuild.boards.pinout import Pinout
from hexsim import SimTile
from hexsim.devices import Device
from hexsim.devices.wiring import Wiring, WiringError
from hextools.inputs.fields import OfTiles, TileRef
from hextools.inputs.toml_errors import ScenarioError


def _kind(value: Any) -> str | type[Device]:
    if not isinstance(value, str | type):
        raise ValueError('should be a name or a file, such as "ssd1306" or "sensor.py"')
    return value


class DeviceSetup(OfTiles):
    """A `[[devices]]` entry wires a device to the pins of one bus, given by number or name.

    Every tile has the device, even one that is added later, unless the entry names tiles. A cell
    then means the tile that is first put down there. A kind may have further keys of its own.

    Attributes:
        name: What actions and expectations call it. By default that is its kind, and then
            `registers-2` and so on.
        inputs: The inputs that are set from the start, as in `{tilt_x = 30}`.
        sda: The data pin on I2C.
        scl: The clock pin on I2C.
        address: Its address on I2C. It may be left out if the kind has a usual one.
        sck: The clock pin on SPI.
        mosi: The pin on which the tile sends, on SPI.
        miso: The pin on which the device answers, on SPI. Without it, the device cannot answer.
        cs: The pin that selects it on SPI. Without it, the device is always selected.
        pin: The one pin of a bitstream, such as `neopixel` sends.
    """

    model_config = ConfigDict(extra="allow")

    kind: Annotated[str | type[Device], PlainValidator(_kind), PlainSerializer(lambda kind: kind)]
    """A shipped device's name, or your own as `"sensor.py"` or `"parts.py:Sensor"`."""


class DevicePlan:
    """Checks every entry at once, even one for a tile that is yet to come."""

    def __init__(self, setups: Sequence[DeviceSetup], pinout: Pinout, folder: Path) -> None:
        self._equipped: set[TileRef] = set()
        self._entries: list[tuple[DeviceSetup, Wiring]] = []
        for index, setup in enumerate(setups):
            with _blaming(index):
                wiring = Wiring.of(setup.kind, setup.model_extra or {}, pinout, folder)
                for other, wired in self._entries:
                    if not (setup.named and other.named) or {*setup.named} & {*other.named}:
                        wiring.require_room_beside(wired)
            self._entries.append((setup, wiring))

    def equip(self, tile: SimTile) -> None:
        """Give a new tile its devices."""
        self._equipped |= {tile.cell, tile.number}
        for index, (setup, wiring) in enumerate(self._entries):
            if not setup.named or tile.cell in setup.named or tile.number in setup.named:
                with _blaming(index):
                    tile.board.devices.attach(wiring)

    def in_use(self) -> tuple[DeviceSetup, ...]:
        """Return the entries, without the tiles that have not come so far."""
        kept = []
        for setup, _ in self._entries:
            came = tuple(tile for tile in setup.named if tile in self._equipped)
            if came == setup.named:
                kept.append(setup)
            elif came:
                kept.append(setup.changed(tiles=came))
        return tuple(kept)


@contextmanager
def _blaming(index: int) -> Iterator[None]:
    try:
        yield
    except WiringError as error:
        raise ScenarioError(("devices", index, *filter(None, [error.key])), str(error)) from None
