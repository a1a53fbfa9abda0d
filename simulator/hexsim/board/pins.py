"""The pins that a tile leaves free: what the firmware drives, and what the world applies."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from hexbuild.boards.pinout import Pinout
from hexbuild.boards.specs import CORE_TEMPERATURE
from hexsim.board.halt import Halt

FULL_SCALE = 65535

_MODES = {0: "in", 1: "out", 2: "open_drain"}
_ALTERNATES = ("pwm", "i2c", "spi")
_PULLS = {"up": ", pull=PULL_UP", "down": ", pull=PULL_DOWN", "": ""}
_ROOM_TEMPERATURE_READING = 14_021


@dataclass(frozen=True)
class PinState:
    """A pin as a probe would find it.

    Attributes:
        mode: `unused`, `in`, `out`, `open_drain`, `pwm`, `adc`, `i2c` or `spi`.
        value: Its level, 0 or 1.
        freq: Its PWM's frequency in hertz, or 0.
        duty_u16: Its PWM's duty, from 0 to 65,535.
    """

    mode: str = "unused"
    value: int = 0
    freq: int = 0
    duty_u16: int = 0


@dataclass(frozen=True)
class Registers:
    """How the firmware has set a pin up."""

    mode: str = "unused"
    pull: str = "down"
    level: int = 0
    freq: int = 0
    duty_u16: int = 0
    is_stopped: bool = False

    def state(self, applied: int | None) -> PinState:
        """Return the pin's state, given what is applied to it from outside."""
        if self.mode == "pwm" and self.is_stopped:
            return PinState()
        if self.mode == "pwm":
            return PinState("pwm", int(2 * self.duty_u16 > FULL_SCALE), self.freq, self.duty_u16)
        if self.mode == "out" or (self.mode == "open_drain" and not self.level):
            return PinState(self.mode, self.level)
        is_high = self.pull == "up" if applied is None else 2 * applied > FULL_SCALE
        return PinState(self.mode, int(is_high))


_UNUSED = Registers()


class Input(NamedTuple):
    """A voltage that is put on a pin at some moment, or with None, taken off."""

    at_us: int
    number: int
    applied: int | None


class Pins:
    """The methods from `claim_pin` on serve `modules.machine`.

    Attributes:
        applied: The voltages put on pins from outside, from 0 to 65,535. They outlast a reboot.
        changes: How often the firmware has changed each pin.
        expected: The changes to those that are already planned, soonest first.
    """

    def __init__(self, pinout: Pinout, at_this_point: Callable[..., None]) -> None:
        self.pinout = pinout
        self.machine = pinout.spec.machine
        self.applied: dict[int, int] = {}
        self.changes: dict[int, int] = {}
        self.expected: list[Input] = []
        # The changes that a call has waited for, and that the table has yet to reach.
        self._foreseen: list[Input] = []
        self._at_this_point = at_this_point
        # A call runs at once, though it may sleep between two changes. So the outside lags.
        self._registers: dict[int, Registers] = {}
        self._outside: dict[int, Registers] = {}
        self._refusals: dict[int, str | None] = {}

    def power_off(self) -> None:
        self._registers.clear()
        self._outside.clear()

    def apply(self, change: Input) -> None:
        if change.applied is None:
            self.applied.pop(change.number, None)
        else:
            self.applied[change.number] = change.applied
        for planned in (self._foreseen, self.expected):
            for each in planned:
                if each.number == change.number and each.at_us <= change.at_us:
                    planned.remove(each)
                    return

    def take_expected(self) -> Input:
        """Let the firmware see the next planned change."""
        self._foreseen.append(self.expected.pop(0))
        return self._foreseen[-1]

    def probe(self, number: int) -> PinState:
        return self._outside.get(number, _UNUSED).state(self.applied.get(number))

    def in_use(self) -> dict[int, PinState]:
        """Probe each pin that the firmware has set up, or that has a voltage applied."""
        numbers = {*self._outside, *self.applied} - {CORE_TEMPERATURE}
        return {number: self.probe(number) for number in sorted(numbers)}

    def port_error(self, cause: str, error: ValueError) -> ValueError:
        """Put the port's own words before an error's."""
        words = self.machine.errors.get(cause)
        return ValueError(f"{words}: {error}" if words else str(error))

    def on_pwm(self) -> list[int]:
        return [number for number, each in self._registers.items() if each.mode == "pwm"]

    def mode_of(self, number: int) -> str:
        return self._of(number).mode

    def connect(self, number: int, mode: str, **settings: object) -> None:
        """Give a pin to a bus."""
        self._change(number, mode=mode, **settings)

    def connect_pwm(self, number: int) -> None:
        self._change(number, mode="pwm")

    def drive_pwm(self, number: int, freq: int, duty_u16: int, is_stopped: bool) -> None:
        self._change(number, freq=freq, duty_u16=duty_u16, is_stopped=is_stopped)

    def claim_pin(self, name: object) -> int:
        try:
            return self._claim(self.pinout.pin_input(name))
        except ValueError as error:
            raise self.port_error("no_name" if isinstance(name, str) else "no_pin", error) from None

    def claim_adc(self, source: object, is_pin: bool) -> int:
        try:
            number = self.pinout.adc_input(source, is_pin)
        except ValueError as error:
            raise self.port_error("no_adc", error) from None
        self._change(number, mode="adc")
        return number

    def pin_names(self, number: int) -> bytes:
        """Return a pin's name in `Pin.cpu`, a colon and those in `Pin.board`, if there is one."""
        pins = self.pinout.spec.pins
        if number >= len(pins):
            return b""
        pin = pins[number]
        return f"{pin.cpu_name or ''}:{' '.join(pin.names if pin.is_on_board else ())}".encode()

    def pin_repr(self, number: int) -> bytes:
        text = self.pinout.spec.pins[number].cpu_name or self.pinout.label(number)
        if self.machine.prints_pin_mode:
            mode, pull = self._of(number).mode, _PULLS[self._of(number).pull]
            if mode in _MODES.values():
                text += f", mode={mode.upper()}{pull}"
            else:
                text += f", mode=ALT{pull}, alt={mode.upper() if mode in _ALTERNATES else 31}"
        return f"Pin({text})".encode()

    def configure_pin(self, number: int, mode: object, pull: object) -> None:
        if not (isinstance(mode, int | None) and isinstance(pull, int | None)):
            raise TypeError("can't convert to int: a Pin's mode and pull are whole numbers")
        if mode is not None and mode not in _MODES:
            raise Halt("NotImplementedError", f"a Pin's mode {mode} is not simulated")
        name = self._of(number).mode if mode is None else _MODES[mode]
        pulls = " ".join(each for each, value in self.machine.constants.items() if value == pull)
        way = "up" if "PULL_UP" in pulls else "down" if "PULL_DOWN" in pulls else ""
        self._change(number, mode=name, pull=way)

    def read_pin(self, number: int) -> int:
        return self._of(self._claim(number)).state(self._sensed(number)).value

    def write_pin(self, number: int, level: int | None) -> None:
        """Set the output, or with None, toggle it."""
        self._change(number, level=1 - self._of(number).level if level is None else level)

    def read_adc(self, number: int) -> int:
        unapplied = _ROOM_TEMPERATURE_READING if number == CORE_TEMPERATURE else 0
        return unapplied if (sensed := self._sensed(number)) is None else sensed

    def _sensed(self, number: int) -> int | None:
        for change in reversed(self._foreseen):
            if change.number == number:
                return change.applied
        return self.applied.get(number)

    def _claim(self, number: int) -> int:
        if number not in self._refusals:
            self._refusals[number] = self.pinout.refusal(number)
        if refusal := self._refusals[number]:
            raise Halt("ValueError", refusal)
        return number

    def _of(self, number: int) -> Registers:
        return self._registers.get(number, _UNUSED)

    def _change(self, number: int, **settings: object) -> None:
        registers = replace(self._of(self._claim(number)), **settings)  # type: ignore[arg-type]
        if registers != self._of(number):
            self._registers[number] = registers
            self.changes[number] = self.changes.get(number, 0) + 1
            self._at_this_point(self._show, number, registers)

    def _show(self, number: int, registers: Registers) -> None:
        self._outside[number] = registers
