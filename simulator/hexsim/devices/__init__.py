"""Parts that are wired to a tile's buses. See docs/how-to/wire-a-device.md."""

from hexsim.devices.base import Device, Input, Picture
from hexsim.devices.registers import RegisterDevice

__all__ = ["Device", "Input", "Picture", "RegisterDevice"]
