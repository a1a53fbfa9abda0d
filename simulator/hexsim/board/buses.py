"""What a tile's buses share: their arguments, their time and their record."""

from collections.abc import Callable, Mapping
from math import ceil
from typing import Any, NamedTuple

from hexbuild.boards.buses import BusSpec
from hexbuild.boards.specs import find_port
from hexsim.board.attached import Devices
from hexsim.board.clock import Clock
from hexsim.board.pins import Pins


class Transfer(NamedTuple):
    """Bytes that crossed a bus.

    Attributes:
        bus: `i2c`, `spi` or `bitstream`.
        pin: The number of its clock's pin, or of its only one.
        device: The name of the one that took part, if any did.
        address: On I2C.
    """

    bus: str
    pin: int
    device: str | None
    address: int | None
    written: bytes
    read: bytes
    start_us: int = 0
    duration_us: int = 0


class Buses:
    """It also sends bitstreams, which need no controller.

    Attributes:
        on_time: Is told how long each transfer takes, as it starts.
        on_transfer: Is told of each one as it ends, unless its call was undone.
        unanswered: When the last call began that met silence on I2C, and what it was looking for.
    """

    def __init__(self, clock: Clock, pins: Pins, at_this_point: Callable[..., None]) -> None:
        self.clock = clock
        self.pins = pins
        self.devices = Devices(at_this_point)
        self.on_transfer: Callable[[Transfer], object] = bool
        self._at_this_point = at_this_point
        self.power_off()

    def power_off(self) -> None:
        self.on_time: Callable[[int], object] = int
        self.unanswered: tuple[int, str] | None = None
        self.devices.stop_transfers()

    def advice(self) -> str:
        """Return what to add to the failure of the call under way."""
        if not self.unanswered or self.unanswered[0] != self.clock.called_us:
            return ""
        if self.devices.slots:
            return self.unanswered[1]
        return (
            f"{self.unanswered[1]}; the tile has no devices, so list them under [[devices]] in a "
            "scenario and give that in place of the sketch (see docs/how-to/wire-a-device.md)"
        )

    def spend(self, us: float) -> tuple[int, int]:
        """Keep the tile busy. Return when that began, and for how long."""
        clock, duration_us = self.clock, ceil(us)
        start_us = clock.called_us + clock.waited_us + clock.work_us()
        self.on_time(duration_us)
        clock.stall(duration_us)
        return start_us, duration_us

    def record(self, transfer: Transfer) -> None:
        self._at_this_point(self.on_transfer, transfer)

    def send_bits(
        self, pin: int, encoding: object, timing: object, buffer: object
    ) -> tuple[int, int]:
        """Return when it began, and how long it took."""
        data = bytes(view_of(buffer))
        if whole(encoding):
            raise ValueError("encoding")
        if len(times := items_of(timing)) != 4:
            raise ValueError(f"requested length 4 but object has length {len(times)}")
        high_0, low_0, high_1, low_1 = (max(whole(each), 0) for each in times)
        self.pins.connect(pin, "out", level=0)
        ones = int.from_bytes(data).bit_count()
        zeros = 8 * len(data) - ones
        time = self.spend((zeros * (high_0 + low_0) + ones * (high_1 + low_1)) / 1000)
        taker = None
        for name, slot in self.devices.on_bus("bitstream"):
            if slot.wiring.pins["pin"] == pin and slot.fault == "none":
                with self.devices.using(taker := name) as device:
                    device.start()
                    device.write(data)
        self.record(Transfer("bitstream", pin, taker, None, data, b"", *time))
        return time

    def pin_text(self, number: int) -> str:
        """Return a pin as a software bus's repr has it."""
        pinout = self.pins.pinout
        if find_port(pinout.port).has_pin_numbers:
            return str(number)
        return pinout.spec.pins[number].cpu_name or pinout.label(number)


def checked_id(spec: BusSpec, kind: str, given: object, keywords: Mapping[str, object]) -> int:
    """Return a controller's id, if the port has it and takes those keywords that are not None."""
    if any(value is not None and key not in spec.keywords for key, value in keywords.items()):
        raise TypeError("extra keyword arguments given")
    number = whole(given, spec.default_id)
    if not 0 <= number < len(spec.pins):
        raise ValueError(f"{kind}({number}) doesn't exist")
    return number


def checked_pin(spec: BusSpec, number: int, signal: str, pin: int | None, usual: Any) -> Any:
    if pin is not None and pin not in spec.pins[number][signal]:
        raise ValueError(f"bad {signal.upper()} pin")
    return usual if pin is None else pin


def whole(value: object, default: int | None = None) -> int:
    value = default if value is None else value
    if not isinstance(value, int):
        raise TypeError("can't convert to int: a bus takes whole numbers")
    return value


def hertz_of(value: object, default: int) -> int:
    if (hertz := whole(value, default)) <= 0:
        raise ValueError("a bus's speed must be above 0")
    return hertz


def items_of(value: object) -> list[Any] | tuple[Any, ...]:
    if not isinstance(value, list | tuple):
        raise TypeError("object isn't a tuple or list")
    return value


def view_of(buffer: Any, is_written: bool = False) -> memoryview:
    try:
        view = memoryview(buffer.encode() if isinstance(buffer, str) else buffer).cast("B")
    except TypeError:
        view = None
    if view is None or (is_written and view.readonly):
        raise TypeError("object with buffer protocol required")
    return view
