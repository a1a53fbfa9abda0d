"""The devices on one tile: their state, their inputs and their faults.

No device is changed in place. Each transfer changes a copy, so a call can be undone whatever the
class keeps, and the outside sees that copy only when the transfer has ended.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Literal, get_args

from hexbuild.errors import InputError
from hexsim.board.halt import Halt
from hexsim.devices.base import Device, Input, Output, Picture
from hexsim.devices.kinds import describe
from hexsim.devices.wiring import Wiring, apply_inputs, checked_inputs

Fault = Literal["unplugged", "refusing", "none"]


@dataclass(frozen=True)
class Slot:
    """One device.

    Attributes:
        inputs: Those that have been set. They outlast its power.
        device: As the firmware has left it.
        shown: As it is by now, which lags while the tile is busy.
        power_ups: How often it has started afresh.
    """

    wiring: Wiring
    inputs: Mapping[str, float]
    device: Device
    shown: Device
    fault: Fault = "none"
    power_ups: int = 0


class Devices:
    def __init__(self, at_this_point: Callable[..., None]) -> None:
        self.slots: dict[str, Slot] = {}
        self._at_this_point = at_this_point

    def require_room(self, wiring: Wiring) -> None:
        for name, slot in self.slots.items():
            wiring.require_room_beside(replace(slot.wiring, name=name))

    def attach(self, wiring: Wiring) -> str:
        """Return its name, which is numbered if the tile has another of its kind."""
        self.require_room(wiring)
        numbered = (f"{wiring.kind}-{n}" if n > 1 else wiring.kind for n in count(1))
        name = wiring.name or next(each for each in numbered if each not in self.slots)
        with _as_input_error(name):
            device = wiring.make(wiring.inputs)
        self.slots[name] = Slot(wiring, wiring.inputs, device, device)
        return name

    def on_bus(self, bus: str) -> Iterator[tuple[str, Slot]]:
        """Yield those that are plugged in."""
        for name, slot in list(self.slots.items()):
            if slot.wiring.bus == bus and slot.fault != "unplugged":
                yield name, slot

    @contextmanager
    def using(self, name: str) -> Iterator[Device]:
        """For a transfer whose time has passed. A fault of the device's code ends the tile."""
        slot = self.slots[name]
        try:
            yield (device := _copy_of(slot.device))
        except (Exception, SystemExit) as error:
            raise Halt("DeviceError", f"{name}: {describe(error)}") from None
        self.slots[name] = replace(slot, device=device)
        self._at_this_point(self._show, name, device, slot.power_ups)

    def set_inputs(self, name: str, given: Mapping[str | int, float] | Mapping[str, float]) -> None:
        slot = self.slots[name]
        inputs = checked_inputs(slot.wiring.model, given)
        with _as_input_error(name):
            device, shown = _with_inputs(slot.device, inputs), _with_inputs(slot.shown, inputs)
        self.slots[name] = replace(
            slot, inputs={**slot.inputs, **inputs}, device=device, shown=shown
        )

    def set_fault(self, name: str, fault: Fault) -> None:
        if fault not in get_args(Fault):
            raise InputError(f"a device's fault is one of {', '.join(get_args(Fault))}")
        if fault == "unplugged":
            self._start_afresh(name)
        self.slots[name] = replace(self.slots[name], fault=fault)

    def stop_transfers(self) -> None:
        """The tile has stopped, so those that were yet to end never do."""
        for name, slot in self.slots.items():
            self.slots[name] = replace(slot, device=slot.shown)

    def cut_power(self) -> None:
        for name in self.slots:
            self._start_afresh(name)

    def _start_afresh(self, name: str) -> None:
        slot = self.slots[name]
        with _as_input_error(name):
            device = slot.wiring.make(slot.inputs)
        self.slots[name] = replace(slot, device=device, shown=device, power_ups=slot.power_ups + 1)

    def _show(self, name: str, device: Device, power_ups: int) -> None:
        slot = self.slots[name]
        if power_ups != slot.power_ups:
            return
        if missed := {key: new for key, new in slot.inputs.items() if device.values[key] != new}:
            with _as_input_error(name):
                device = _with_inputs(device, missed)
        self.slots[name] = replace(slot, shown=device)


@dataclass(frozen=True)
class AttachedDevice:
    """One tile's device, as `tile.device(name)` returns it."""

    name: str
    _devices: Devices = field(repr=False)

    @property
    def wiring(self) -> Wiring:
        return self._slot.wiring

    @property
    def inputs(self) -> Mapping[str, Input]:
        """An `Input` for each thing that can be set, by name."""
        return self.wiring.model.inputs

    @property
    def values(self) -> Mapping[str, float]:
        """What each input is set to."""
        return dict(self._slot.shown.values)

    @property
    def outputs(self) -> Mapping[str, Output]:
        """All its outputs, by name. Reading them changes nothing."""
        with _as_input_error(self.name):
            outputs = dict(_copy_of(self._slot.shown).outputs())
            for name, value in outputs.items():
                if not (isinstance(name, str) and isinstance(value, Output)):
                    raise TypeError(f"the output {name!r} must be a number, text or a Picture")
        return outputs

    @property
    def picture(self) -> Picture:
        """The first of its outputs that is a `Picture`."""
        for each in self.outputs.values():
            if isinstance(each, Picture):
                return each
        raise InputError(f"the device {self.name} has no pixels")

    @property
    def fault(self) -> Fault:
        """Its fault: `"unplugged"`, `"refusing"` or `"none"`."""
        return self._slot.fault

    def set_fault(self, fault: Fault) -> None:
        """Give it one of those faults, as a scenario's `set_device` does."""
        self._devices.set_fault(self.name, fault)

    def set(self, inputs: Mapping[str | int, float] | None = None, /, **named: float) -> None:
        """Set inputs, as in `set(tilt_x=30)` or `set({0x10: 5})`. A mistake sets none."""
        every: dict[str | int, float] = {**(inputs or {})}
        every.update(named.items())
        self._devices.set_inputs(self.name, every)

    @property
    def _slot(self) -> Slot:
        return self._devices.slots[self.name]


def checked_reply(reply: object, count: int) -> bytes:
    if not isinstance(reply, bytes | bytearray) or len(reply) != count:
        raise TypeError(f"it must give {count} bytes, and gave {reply!r:.60}")
    return bytes(reply)


def _copy_of(device: Device) -> Device:
    # The values are replaced and never changed, and there may be hundreds.
    return deepcopy(device, {id(device.values): device.values})


def _with_inputs(device: Device, inputs: Mapping[str, float]) -> Device:
    apply_inputs(copy := _copy_of(device), inputs)
    return copy


@contextmanager
def _as_input_error(name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise InputError(f"the device {name}: {describe(error)}") from None
