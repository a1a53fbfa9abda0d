"""The LSM6DSOX, an accelerometer and gyroscope."""

import struct
from collections.abc import Mapping
from math import radians, sin, sqrt
from typing import ClassVar

from hexsim.devices.base import Input, Output
from hexsim.devices.registers import RegisterDevice

_BANK, _WHO_AM_I, _ACCEL_CONTROL, _GYRO_CONTROL, _CONTROL = 0x01, 0x0F, 0x10, 0x11, 0x12
_STATUS, _READINGS = 0x1E, range(0x20, 0x2E)
_IDENTITY = 0x6C
_RESET, _COUNTS_UP, _REBOOT = 0x01, 0x04, 0x80
_OTHER_BANKS = 0xC0
# By the two bits that choose a range.
_RANGES_G, _RANGES_DPS = (2, 16, 4, 8), (250, 500, 1000, 2000)
_NARROWEST_GYRO = 0x02
# What one count is worth, as a share of the range.
_ACCEL_STEP, _GYRO_STEP = 0.000061 / 2, 0.00875 / 250
_COUNTS_A_DEGREE, _ZERO_CELSIUS = 256, 25


class Lsm6dsox(RegisterDevice):
    """An accelerometer and gyroscope, on I2C at 0x6a or on SPI.

    Its inputs are `tilt_x` and `tilt_y` in degrees, `accel_x` to `accel_z` in g, `gyro_x` to
    `gyro_z` in degrees a second, and `temperature` in °C. Its outputs are `accel_on`,
    `accel_range`, `gyro_on` and `gyro_range`.

    Lying flat, it reads 1 g on z. A positive tilt raises that axis, which then reads the tilt's
    sine, and the `accel` inputs come on top. Each half reads 0 until it is given a data rate, and
    is then exact and always ready. Its FIFO, interrupt pins and embedded functions do nothing.
    """

    address = 0x6A
    inputs: ClassVar = {
        **{f"tilt_{axis}": Input(-90, 90, unit="°") for axis in "xy"},
        **{f"accel_{axis}": Input(-16, 16, unit="g") for axis in "xyz"},
        **{f"gyro_{axis}": Input(-2000, 2000, unit="°/s") for axis in "xyz"},
        "temperature": Input(-40, 85, default=25, unit="°C"),
    }

    def __init__(self) -> None:
        super().__init__()
        self._reset()

    def read_register(self, number: int) -> int:
        if self._is_in_other_bank(number):
            return self._other_banks[number]
        if number == _WHO_AM_I:
            return _IDENTITY
        if number == _STATUS:
            accel, gyro = self._is_on(_ACCEL_CONTROL), self._is_on(_GYRO_CONTROL)
            return accel | gyro << 1 | (accel or gyro) << 2
        if number in _READINGS:
            return self._readings()[number - _READINGS.start]
        return self.registers[number]

    def write_register(self, number: int, value: int) -> None:
        if self._is_in_other_bank(number):
            self._other_banks[number] = value
        elif number == _CONTROL and value & _RESET:
            self._reset()
        else:
            self.registers[number] = value & ~_REBOOT if number == _CONTROL else value

    def next_register(self, number: int) -> int:
        return super().next_register(number) if self.registers[_CONTROL] & _COUNTS_UP else number

    def outputs(self) -> Mapping[str, Output]:
        return {
            "accel_on": self._is_on(_ACCEL_CONTROL),
            "accel_range": self._range_g(),
            "gyro_on": self._is_on(_GYRO_CONTROL),
            "gyro_range": self._range_dps(),
        }

    def _reset(self) -> None:
        self.registers = bytearray(len(self.registers))
        self.registers[_CONTROL] = _COUNTS_UP
        self._other_banks = bytearray(len(self.registers))

    def _is_in_other_bank(self, number: int) -> bool:
        return number != _BANK and bool(self.registers[_BANK] & _OTHER_BANKS)

    def _is_on(self, control: int) -> bool:
        return bool(self.registers[control] >> 4)

    def _range_g(self) -> int:
        return _RANGES_G[self.registers[_ACCEL_CONTROL] >> 2 & 3]

    def _range_dps(self) -> int:
        control = self.registers[_GYRO_CONTROL]
        return 125 if control & _NARROWEST_GYRO else _RANGES_DPS[control >> 2 & 3]

    def _readings(self) -> bytes:
        values = self.values
        x, y = sin(radians(values["tilt_x"])), sin(radians(values["tilt_y"]))
        gravity = {"x": x, "y": y, "z": sqrt(max(1 - x * x - y * y, 0))}
        # A half that is powered down reads nothing.
        per_g = self._is_on(_ACCEL_CONTROL) / (_ACCEL_STEP * self._range_g())
        per_dps = self._is_on(_GYRO_CONTROL) / (_GYRO_STEP * self._range_dps())
        counts = [
            (values["temperature"] - _ZERO_CELSIUS) * _COUNTS_A_DEGREE * bool(per_g or per_dps),
            *(values[f"gyro_{axis}"] * per_dps for axis in "xyz"),
            *((gravity[axis] + values[f"accel_{axis}"]) * per_g for axis in "xyz"),
        ]
        return struct.pack("<7h", *(max(-32768, min(round(each), 32767)) for each in counts))
