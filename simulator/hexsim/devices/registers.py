"""Devices that are a row of one-byte registers, as most sensors are."""

from collections.abc import Mapping
from typing import ClassVar

from hexsim.devices.base import Device, Input, Output

_COUNT = 256
_SPI_READ = 0x80


def register_name(number: int) -> str:
    return f"0x{number:02x}"


class RegisterDevice(Device):
    """A `Device` that is a row of one-byte registers, as most sensors are.

    The first byte of a write chooses a register, and each byte after it moves on by one. On SPI,
    that first byte has the register in seven bits, and its top bit asks to read.

    Attributes:
        registers: A `bytearray` of the 256 registers.
    """

    buses = ("i2c", "spi")

    def __init__(self) -> None:
        self.registers = bytearray(_COUNT)
        self._pointer = 0
        self._has_pointer = self._is_reading = False

    def read_register(self, number: int) -> int:
        """Return the byte that the tile reads from a register."""
        return self.registers[number]

    def write_register(self, number: int, value: int) -> None:
        """Take the byte that the tile writes to a register."""
        self.registers[number] = value

    def next_register(self, number: int) -> int:
        return (number + 1) % _COUNT

    def start(self) -> None:
        self._has_pointer = False

    def write(self, data: bytes) -> None:
        for byte in data:
            if self._has_pointer:
                self.write_register(self._advance(), byte)
            else:
                self._pointer, self._has_pointer = byte, True

    def read(self, count: int) -> bytes:
        return bytes(self.read_register(self._advance()) for _ in range(count))

    def exchange(self, data: bytes) -> bytes:
        if data and not self._has_pointer:
            self._is_reading = bool(data[0] & _SPI_READ)
            self.write(bytes([data[0] & ~_SPI_READ]))
            return b"\0" + self.exchange(data[1:])
        return self.read(len(data)) if self._is_reading else super().exchange(data)

    def _advance(self) -> int:
        number, self._pointer = self._pointer, self.next_register(self._pointer)
        return number


class Registers(RegisterDevice):
    """256 plain registers on I2C or SPI, named `0x00` to `0xff`. Each is an input and an output.

    The first byte of a write chooses a register, and each byte read or written moves on by one. On
    SPI, the top bit of that first byte asks to read.
    """

    inputs: ClassVar = {register_name(n): Input(0, 255, is_whole=True) for n in range(_COUNT)}

    def on_input(self, name: str, value: float) -> None:
        self.registers[int(name, 16)] = int(value)

    def outputs(self) -> Mapping[str, Output]:
        return dict(zip(self.inputs, self.registers, strict=True))
