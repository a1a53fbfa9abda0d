"""SPI, by a controller or in software. The public methods serve `modules._buses`.

A byte takes 8 cycles at the speed that the chip can make, or in software 16 delays of half a cycle
in whole microseconds. The speed does not follow `machine.freq`, and a device follows any speed.
"""

from typing import NamedTuple

from hexsim.board.attached import Slot, checked_reply
from hexsim.board.buses import Buses, Transfer, checked_id, checked_pin, hertz_of, view_of, whole
from hexsim.board.halt import Halt

_HERTZ, _SOFT_HERTZ = 1_000_000, 500_000
_USUAL_MISO = -1
_LARGEST_SCALE = 256
_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class _Bus(NamedTuple):
    """`baudrate` is its true speed, and `asked` what the firmware gave."""

    sck: int
    mosi: int
    miso: int | None
    firstbit: int
    is_soft: bool = False
    baudrate: int = 0
    asked: int = 0
    polarity: int = 0
    phase: int = 0
    bits: int = 8
    gap_ns: int = 0


class Spi:
    """A controller goes by its id, and a bus in software by a negative number.

    Settings come as the tuple `baudrate, polarity, phase, bits, firstbit`, with None for any that
    was not given.
    """

    def __init__(self, buses: Buses) -> None:
        self._buses = buses
        self._spec = buses.pins.pinout.spec.spi
        self._msb = buses.pins.machine.constants["SPI.MSB"]
        self.power_off()

    def power_off(self) -> None:
        self._open: dict[int, _Bus] = {}
        # How often each device's cs had changed at its last transfer.
        self._selections: dict[str, tuple[int, int]] = {}

    def spi_open(self, given: object, pins: list[int | None], settings: list[object]) -> int:
        spec, (sck, mosi, miso), (*usual_settings, gap_ns, drive, cs) = self._spec, pins, settings
        keywords = {"sck": sck, "mosi": mosi, "gap_ns": gap_ns, "drive": drive, "cs": cs}
        number = checked_id(spec, "SPI", given, keywords | {"miso": miso != _USUAL_MISO or None})
        old = self._open.get(number)
        is_bare = pins == [None, None, _USUAL_MISO] and settings == [None] * len(settings)
        if old and spec.keeps_settings and is_bare:
            return number
        if whole(cs, -1) != -1:
            raise Halt("NotImplementedError", "SPI's own cs is not simulated; drive it as a Pin")
        usual = old or [spec.pins[number][signal][0] for signal in ("sck", "mosi", "miso")]
        bus = _Bus(
            checked_pin(spec, number, "sck", sck, usual[0]),
            checked_pin(spec, number, "mosi", mosi, usual[1]),
            usual[2] if miso == _USUAL_MISO else checked_pin(spec, number, "miso", miso, None),
            self._msb,
        )
        bus = self._changed(self._at_speed(bus, _HERTZ), *usual_settings, gap_ns)
        for pin in bus.sck, bus.mosi, bus.miso:
            if pin is not None:
                self._buses.pins.connect(pin, "spi")
        self._open[number] = bus
        return number

    def spi_init(self, number: int, *settings: object) -> None:
        checked_id(self._spec, "SPI", number, {"gap_ns": settings[-1]})
        self._open[number] = self._changed(self._open[number], *settings)

    def spi_init_soft(
        self,
        number: int | None,
        baudrate: object,
        polarity: object,
        phase: object,
        firstbit: object,
        *pins: int | None,
    ) -> int:
        """Return the number of a bus that is new, or is another with these changes."""
        blank = self._at_speed(_Bus(0, 0, 0, self._msb, is_soft=True), _SOFT_HERTZ)
        bus = blank if number is None else self._open[number]
        sck, mosi, miso = (old if new is None else new for new, old in zip(pins, bus, strict=False))
        bus = bus._replace(sck=whole(sck), mosi=whole(mosi), miso=miso)
        bus = self._changed(bus, baudrate, polarity, phase, None, firstbit, None)
        self._buses.pins.connect(bus.sck, "out", level=bus.polarity & 1)
        self._buses.pins.connect(bus.mosi, "out")
        self._buses.pins.connect(whole(bus.miso), "in")
        number = next((n for n, each in self._open.items() if each == bus), -1 - len(self._open))
        self._open[number] = bus
        return number

    def spi_repr(self, number: int) -> bytes:
        bus = self._open[number]
        if not bus.is_soft:
            order = "MSB" if bus.firstbit == self._msb else "LSB"
            return self._spec.text.format(id=number, order=order, **bus._asdict()).encode()
        sck, mosi, miso = map(self._buses.pin_text, (bus.sck, bus.mosi, whole(bus.miso)))
        return (
            f"SoftSPI(baudrate={bus.baudrate}, polarity={bus.polarity}, phase={bus.phase}, "
            f"firstbit={bus.firstbit}, sck={sck}, mosi={mosi}, miso={miso})"
        ).encode()

    def spi_write(self, number: int, buffer: object) -> None:
        self._exchange(self._open[number], bytes(view_of(buffer)), None)

    def spi_read(self, number: int, buffer: object, filler: object) -> None:
        view = view_of(buffer, True)
        self._exchange(self._open[number], bytes([whole(filler) & 0xFF]) * len(view), view)

    def spi_exchange(self, number: int, written: object, read: object) -> None:
        data, view = bytes(view_of(written)), view_of(read, True)
        if len(data) != len(view):
            raise ValueError("buffers must be the same length")
        self._exchange(self._open[number], data, view)

    def _changed(self, bus: _Bus, *settings: object) -> _Bus:
        baudrate, polarity, phase, bits, firstbit, gap_ns = (
            None if each == -1 else each for each in settings
        )
        if baudrate is not None:
            bus = self._at_speed(bus, hertz_of(baudrate, 0))
        bus = bus._replace(
            polarity=whole(polarity, bus.polarity),
            phase=whole(phase, bus.phase),
            bits=whole(bits, bus.bits),
            firstbit=whole(firstbit, bus.firstbit),
            gap_ns=whole(gap_ns, bus.gap_ns),
        )
        if bus.firstbit != self._msb and not (bus.is_soft or self._spec.has_lsb_first):
            raise NotImplementedError("LSB")
        return bus

    def _at_speed(self, bus: _Bus, asked: int) -> _Bus:
        if bus.is_soft:
            # It waits a whole number of microseconds in each half of a cycle.
            hertz = _SOFT_HERTZ // -(-_SOFT_HERTZ // asked)
        else:
            least, step = -(-self._spec.clock_hertz // asked), self._spec.divisor_step
            prescale = step * -(-least // (step * _LARGEST_SCALE))
            hertz = self._spec.clock_hertz // max(prescale * -(-least // prescale), 2)
        return bus._replace(baudrate=max(hertz, 1), asked=asked, gap_ns=10**9 // asked * 2)

    def _exchange(self, bus: _Bus, data: bytes, into: memoryview | None) -> None:
        if bus.bits != 8:
            raise Halt("NotImplementedError", f"SPI words of {bus.bits} bits are not simulated")
        buses, taker = self._buses, None
        time = buses.spend(8e6 * len(data) / bus.baudrate)
        order = None if bus.firstbit == self._msb else _REVERSED
        reply = bytes([self._spec.idle_byte]) * len(data)
        for name, slot in buses.devices.on_bus("spi"):
            if not self._is_selected(bus, slot):
                continue
            pins = slot.wiring.pins
            selection = slot.power_ups, buses.pins.changes.get(pins.get("cs", -1), 0)
            with buses.devices.using(taker := name) as device:
                device.levels = {key: buses.pins.read_pin(pins[key]) for key in device.spi_pins}
                if self._selections.get(name) != selection:
                    device.start()
                given = checked_reply(device.exchange(data.translate(order)), len(data))
            self._selections[name] = selection
            if "miso" in pins and self._reaches(bus, bus.miso, pins["miso"]):
                reply = given.translate(order)
        if into is not None:
            into[:] = reply
        read = b"" if into is None else reply
        buses.record(Transfer("spi", bus.sck, taker, None, data, read, *time))

    def _is_selected(self, bus: _Bus, slot: Slot) -> bool:
        pins = slot.wiring.pins
        return (
            slot.fault == "none"
            and self._reaches(bus, bus.sck, pins["sck"])
            and self._reaches(bus, bus.mosi, pins["mosi"])
            and 2 * bus.polarity + bus.phase in slot.wiring.model.spi_modes
            and ("cs" not in pins or self._is_held_low(pins["cs"]))
        )

    def _is_held_low(self, pin: int) -> bool:
        pins = self._buses.pins
        return pins.mode_of(pin) in ("out", "open_drain") and not pins.read_pin(pin)

    def _reaches(self, bus: _Bus, own: int | None, pin: int) -> bool:
        """A pin that has been given another use since is cut off from the controller."""
        return own == pin and (bus.is_soft or self._buses.pins.mode_of(pin) == "spi")
