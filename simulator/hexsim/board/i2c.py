"""I2C, by a controller or in software. The public methods serve `modules._buses`.

A byte or an address takes 9 cycles, or in software 20 delays of half a cycle in whole microseconds.
"""

from typing import NamedTuple

from hexbuild.boards.buses import EIO, ENODEV, ETIMEDOUT
from hexsim.board.attached import checked_reply
from hexsim.board.buses import (
    Buses,
    Transfer,
    checked_id,
    checked_pin,
    hertz_of,
    items_of,
    view_of,
    whole,
)
from hexsim.board.processor import Processor

_HERTZ, _TIMEOUT_US = 400_000, 50_000
_SCANNED = range(0x08, 0x78)
# What a start, a byte with its answer and a stop take: in clock cycles, and in software's delays.
_CYCLES, _DELAYS = (1, 9, 1), (3, 20, 4)
_HALF_SECOND_US = 500_000
_ERROR_NAMES = {EIO: "EIO", ENODEV: "ENODEV", ETIMEDOUT: "ETIMEDOUT"}


class _Bus(NamedTuple):
    """In software it has a `delay_us`. A controller has the `cpu_hertz` of its setup."""

    scl: int
    sda: int
    freq: int
    timeout: int
    delay_us: int = 0
    cpu_hertz: int = 0


class _Listener(NamedTuple):
    """Who has answered the address that followed a bare `start`."""

    name: str | None
    address: int
    is_read: bool


class I2c:
    """A controller goes by its id, and a bus in software by a negative number."""

    def __init__(self, buses: Buses, processor: Processor) -> None:
        self._buses = buses
        self._processor = processor
        self._spec = buses.pins.pinout.spec.i2c
        self.power_off()

    def power_off(self) -> None:
        self._open: dict[int, _Bus] = {}
        # By the clock's pin. None stands for a start that no address has followed yet.
        self._listeners: dict[int, _Listener | None] = {}

    def i2c_open(
        self,
        given: object,
        freq: object,
        scl: int | None,
        sda: int | None,
        timeout: object,
        drive: object,
    ) -> int:
        spec = self._spec
        number = checked_id(spec, "I2C", given, {"scl": scl, "sda": sda, "drive": drive})
        old = self._open.get(number)
        if old and spec.keeps_settings and (freq, scl, sda, timeout) == (None,) * 4:
            return number
        usual = old or [spec.pins[number][signal][0] for signal in ("scl", "sda")]
        hertz, cpu_hertz = hertz_of(freq, _HERTZ), self._processor.hertz
        if spec.divides_cpu_clock:
            hertz = cpu_hertz // max((cpu_hertz + hertz // 2) // hertz, 1)
        bus = _Bus(
            checked_pin(spec, number, "scl", scl, usual[0]),
            checked_pin(spec, number, "sda", sda, usual[1]),
            hertz,
            whole(timeout, _TIMEOUT_US),
            cpu_hertz=cpu_hertz,
        )
        for pin in bus.scl, bus.sda:
            self._buses.pins.connect(pin, "i2c", pull="up")
        self._open[number] = bus
        return number

    def i2c_open_soft(self, scl: int, sda: int, freq: object, timeout: object) -> int:
        delay_us = max(_HALF_SECOND_US // hertz_of(freq, _HERTZ), 1)
        bus = _Bus(scl, sda, _HALF_SECOND_US // delay_us, whole(timeout), delay_us)
        for pin in scl, sda:
            self._buses.pins.connect(pin, "open_drain", pull="up", level=1)
        number = next((n for n, each in self._open.items() if each == bus), -1 - len(self._open))
        self._open[number] = bus
        return number

    def i2c_repr(self, number: int) -> bytes:
        bus = self._open[number]
        if not bus.delay_us:
            return self._spec.text.format(id=number, **bus._asdict()).encode()
        scl, sda = map(self._buses.pin_text, (bus.scl, bus.sda))
        return f"SoftI2C(scl={scl}, sda={sda}, freq={bus.freq})".encode()

    def i2c_scan(self, number: int) -> bytes:
        bus = self._open[number]
        found = bytes(each for each in _SCANNED if not self._write(bus, each, b"", True))
        self._note_answer(bus, "a scan", bool(found))
        return found

    def i2c_write(self, number: int, address: object, buffer: object, stop: bool) -> int:
        data = bytes(view_of(buffer))
        return _checked(self._write(self._open[number], whole(address), data, stop))

    def i2c_write_all(self, number: int, address: object, vector: object, stop: bool) -> int:
        return self.i2c_write(number, address, b"".join(map(view_of, items_of(vector))), stop)

    def i2c_joined_bytes(self, vector: object) -> int:
        """Return the heap that a controller takes for a moment, to send buffers as one."""
        sizes = [size for each in items_of(vector) if (size := len(view_of(each)))]
        return sum(sizes) if len(sizes) > 1 else 0

    def i2c_memory_bytes(self, buffer: object, bits: object) -> int:
        """The same for a register's address and a buffer."""
        return len(view_of(buffer)) + len(_register(0, bits))

    def i2c_read(self, number: int, address: object, buffer: object, stop: bool) -> None:
        _checked(self._read(self._open[number], whole(address), view_of(buffer, True), stop))

    def i2c_write_memory(
        self, number: int, address: object, register: object, buffer: object, bits: object
    ) -> None:
        self.i2c_write(number, address, _register(register, bits) + view_of(buffer), True)

    def i2c_read_memory(
        self, number: int, address: object, register: object, buffer: object, bits: object
    ) -> None:
        bus, view, pointer = self._open[number], view_of(buffer, True), _register(register, bits)
        result = self._write(bus, whole(address), pointer, False)
        if result == len(pointer):
            result = self._read(bus, whole(address), view, True)
        else:
            self._write(bus, whole(address), b"", True)
        _checked(result)

    def i2c_start(self, number: int) -> None:
        bus = self._open[number]
        self._buses.spend(_DELAYS[0] * bus.delay_us)
        self._listeners[bus.scl] = None

    def i2c_stop(self, number: int) -> None:
        bus = self._open[number]
        self._buses.spend(_DELAYS[2] * bus.delay_us)
        self._listeners.pop(bus.scl, None)

    def i2c_write_bare(self, number: int, buffer: object) -> int:
        """Return how many bytes were acknowledged."""
        bus, data, addressed = self._open[number], bytes(view_of(buffer)), 0
        listener = self._listeners.get(bus.scl, _Listener(None, 0, False))
        if not data:
            return 0
        if listener is None:
            address, is_read, data = data[0] >> 1, bool(data[0] & 1), data[1:]
            listener = _Listener(self._answerer(bus, address, is_read), address, is_read)
            self._listeners[bus.scl], addressed = listener, 1
        name = listener.name
        taken = data if name and not listener.is_read and self._takes_data(name) else b""
        sent = addressed + (len(taken) or bool(data and (name or not addressed)))
        time = self._buses.spend(sent * _DELAYS[1] * bus.delay_us)
        self._deliver(name, taken, is_new=bool(addressed))
        self._buses.record(Transfer("i2c", bus.scl, name, listener.address, taken, b"", *time))
        return addressed + len(taken) if name else 0

    def i2c_read_bare(self, number: int, buffer: object) -> None:
        bus, view = self._open[number], view_of(buffer, True)
        name, address, is_read = self._listeners.get(bus.scl) or (None, None, False)
        time = self._buses.spend(len(view) * _DELAYS[1] * bus.delay_us)
        view[:] = data = (
            self._fetch(name, len(view), is_new=False)
            if name and is_read and self._takes_data(name)
            else b"\xff" * len(view)
        )
        self._buses.record(Transfer("i2c", bus.scl, name, address, b"", data, *time))

    def _write(self, bus: _Bus, address: int, data: bytes, stop: bool) -> int:
        """Return how many bytes were acknowledged, or minus an error's number."""
        name = self._answerer(bus, address, False)
        if not data and not bus.delay_us and self._spec.probes_in_software:
            bus = bus._replace(delay_us=_HALF_SECOND_US // bus.freq + 1)
        taken = data if name and self._takes_data(name) else b""
        is_refused = bool(name and data and not taken)
        in_time, time = self._spend(bus, len(taken) + is_refused, stop)
        self._deliver(name, taken[:in_time], is_new=True)
        self._buses.record(Transfer("i2c", bus.scl, name, address, taken[:in_time], b"", *time))
        if not name or (is_refused and not bus.delay_us and self._spec.raises_if_refused):
            return -self._missing_errno(bus)
        return len(taken) if in_time >= len(taken) else -ETIMEDOUT

    def _read(self, bus: _Bus, address: int, view: memoryview, stop: bool) -> int:
        name = self._answerer(bus, address, True)
        in_time, time = self._spend(bus, len(view) if name else 0, stop)
        view[:in_time] = data = self._fetch(name, in_time, is_new=True) if name else b""
        self._buses.record(Transfer("i2c", bus.scl, name, address, b"", data, *time))
        if not name:
            return -self._missing_errno(bus)
        return 0 if in_time == len(view) else -ETIMEDOUT

    def _spend(self, bus: _Bus, count: int, stop: bool) -> tuple[int, tuple[int, int]]:
        """Clock an address and bytes. Return how many of them came before the timeout, and when."""
        start, byte, end = _DELAYS if bus.delay_us else _CYCLES
        step_us = bus.delay_us or 1e6 / bus.freq
        if not bus.delay_us and self._spec.divides_cpu_clock:
            step_us *= bus.cpu_hertz / self._processor.hertz
        us = (start + byte * (1 + count) + end * stop) * step_us
        if not bus.delay_us and self._spec.limits_whole_transfer and 0 <= bus.timeout < us:
            in_time = int((bus.timeout / step_us - start) / byte) - 1
            return max(min(in_time, count - 1), 0), self._buses.spend(bus.timeout)
        return count, self._buses.spend(us)

    def _answerer(self, bus: _Bus, address: int, is_read: bool) -> str | None:
        buses, found = self._buses, None
        # A pin that has been given another use since is cut off from the controller.
        if bus.delay_us or buses.pins.mode_of(bus.scl) == buses.pins.mode_of(bus.sda) == "i2c":
            for name, slot in buses.devices.on_bus("i2c"):
                wiring = slot.wiring
                is_called = (wiring.pins["scl"], wiring.pins["sda"], wiring.address) == (
                    bus.scl,
                    bus.sda,
                    address,
                )
                if is_called and not (is_read and slot.fault == "refusing"):
                    found = name
        self._note_answer(bus, f"address {address:#04x}", bool(found))
        return found

    def _note_answer(self, bus: _Bus, what: str, is_answered: bool) -> None:
        buses, label = self._buses, self._buses.pins.pinout.label
        buses.unanswered = None
        if not is_answered:
            text = f"nothing answers {what} on SDA {label(bus.sda)} and SCL {label(bus.scl)}"
            buses.unanswered = buses.clock.called_us, text

    def _takes_data(self, name: str) -> bool:
        return self._buses.devices.slots[name].fault == "none"

    def _missing_errno(self, bus: _Bus) -> int:
        return ENODEV if bus.delay_us else self._spec.missing_errno

    def _deliver(self, name: str | None, data: bytes, is_new: bool) -> None:
        if name:
            with self._buses.devices.using(name) as device:
                if is_new:
                    device.start()
                if data:
                    device.write(data)

    def _fetch(self, name: str, count: int, is_new: bool) -> bytes:
        with self._buses.devices.using(name) as device:
            if is_new:
                device.start()
            return checked_reply(device.read(count), count)


def _register(number: object, bits: object) -> bytes:
    if whole(bits) not in (0, 8, 16, 24, 32):
        raise ValueError("invalid addrsize")
    return (whole(number) % (1 << whole(bits))).to_bytes(whole(bits) // 8)


def _checked(result: int) -> int:
    if result < 0:
        # With one argument, as on a board, and so never one of CPython's subclasses.
        error = OSError(-result)
        error.errno, error.strerror = -result, _ERROR_NAMES[-result]
        raise error
    return result
