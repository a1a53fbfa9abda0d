"""The descriptors of a port and of a board. A package registers a port in `hextile.ports`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from hexbuild.boards.buses import I2cSpec, SpiSpec
from hexbuild.boards.chips import RP2040, Chip
from hexbuild.plugins import registered

BLOCK_BYTES = 4096
CORE_TEMPERATURE = 1000
"""Stands for the pin of an ADC channel that reads the chip's own sensor."""


class PinSpec(NamedTuple):
    """A pin's names, the usual one first, and what it can do.

    Pins of one PWM slice share a frequency, and those of one channel in it share a duty too.
    `names` are in `Pin.board` if the pin `is_on_board`, and `cpu_name` is in `Pin.cpu`.
    One that `is_external` is on another chip, and has no number on the board. Neither a board file
    nor a sketch may take one that is `reserved_for` something.
    """

    names: tuple[str, ...]
    pwm_slice: str | None = None
    pwm_channel: str | None = None
    has_adc: bool = False
    cpu_name: str | None = None
    is_on_board: bool = True
    is_external: bool = False
    reserved_for: str | None = None


class UartSpec(NamedTuple):
    """The TX/RX pairs that a UART can take (with none, any) and how many faces it can serve."""

    pins: Sequence[tuple[int, int]] = ()
    faces: int = 1
    has_dma: bool = False
    """Whether it goes on receiving while interrupts are off."""


class PllSpec(NamedTuple):
    """A clock that multiplies its crystal's, and divides the result twice."""

    crystal_hertz: int
    multipliers: range
    dividers: range

    def can_make(self, hertz: int) -> bool:
        multiplied = (hertz * first * second for first in self.dividers for second in self.dividers)
        ratios = (divmod(each, self.crystal_hertz) for each in multiplied)
        return any(not rest and multiplier in self.multipliers for multiplier, rest in ratios)


class FlashSpec(NamedTuple):
    """The typical times of a W25Q flash chip, and what a UART holds while nothing reads it."""

    erase_us: int = 45_000
    page_us: int = 400
    uart_fifo_bytes: int = 32


_COMMON_CONSTANTS = """
    PWRON_RESET=1 WDT_RESET=3 Pin.IN=0 Pin.OUT=1 Pin.OPEN_DRAIN=2
    SPI.MSB=0 SPI.LSB=1 SoftSPI.MSB=0 SoftSPI.LSB=1
"""


@dataclass(frozen=True)
class MachineSpec:
    """How a port's `machine` module differs from others'.

    Attributes:
        own_constants: Those that not every port has, or has alike, as `Pin.PULL_UP=1`.
        reset_cause: The constant that `reset_cause` gives after `reset`.
        keywords: What `Pin` and `PWM` take beyond the arguments of every port.
        errors: The port's words for `no_pin`, `no_name`, `no_adc` and `no_pwm`.
        init_needs_mode: Whether `Pin.init` starts afresh, with a mode and a low output.
        irq_needs_handler: Whether `Pin.irq` with no handler removes the interrupt.
        has_alarm_pool: Whether timers count microseconds and are few, as an RP2's are.
        prints_pin_mode: Whether a pin's repr has its settings.
        pwm_takes_positional_duty: Whether `duty_u16` and `duty_ns` may follow `freq` unnamed.
        pwm_divides_clock: Whether PWM is as an RP2's. Otherwise it reads back what it was given.
        lowest_pwm_hertz: For PWM of that other kind.
    """

    own_constants: str = "Pin.PULL_UP=1 Pin.PULL_DOWN=2"
    reset_cause: str = "WDT_RESET"
    keywords: Sequence[str] = ()
    errors: Mapping[str, str] = field(default_factory=dict)
    init_needs_mode: bool = False
    irq_needs_handler: bool = False
    has_alarm_pool: bool = False
    prints_pin_mode: bool = False
    pwm_takes_positional_duty: bool = False
    pwm_divides_clock: bool = False
    lowest_pwm_hertz: int = 1

    @cached_property
    def constants(self) -> dict[str, int]:
        pairs = (each.split("=") for each in f"{_COMMON_CONSTANTS} {self.own_constants}".split())
        return {name: int(value) for name, value in pairs}


@dataclass(frozen=True)
class BoardSpec:
    """What MicroPython gives on one board.

    Attributes:
        pins: By number.
        uarts: By what a board file calls them.
        heap_bytes: What is free before `main.py` runs, if that is known.
        flash_blocks: The size of its file system.
        architecture: What mpy-cross calls its instructions.
        adc_channels: The pins that `ADC(0)`, `ADC(1)` and so on read.
        build_name: What `sys.implementation._build` gives, if that is known.
        pll: What `machine.freq` can set. With none, it raises.
        machine: Its `machine` module.
        has_subnormals: Whether a float below the smallest normal one is kept, or else becomes 0.
        hash_bytes: The port's `MICROPY_QSTR_BYTES_IN_HASH`, which orders dicts and sets.
        chip: What its times are estimated for.
        modules: Those that it has beyond its port's.
        stubs: The release of micropython-stubs that an editor gets for it, as pip names it.
    """

    pins: Sequence[PinSpec]
    uarts: Mapping[int | str, UartSpec]
    heap_bytes: int | None
    flash_blocks: int
    cpu_hertz: int
    float_bits: int
    architecture: str
    adc_channels: Sequence[int] = ()
    build_name: str = ""
    pll: PllSpec | None = None
    flash: FlashSpec = field(default_factory=FlashSpec)
    machine: MachineSpec = field(default_factory=MachineSpec)
    has_subnormals: bool = True
    hash_bytes: int = 2
    chip: Chip = RP2040
    i2c: I2cSpec = field(default_factory=I2cSpec)
    spi: SpiSpec = field(default_factory=SpiSpec)
    modules: Sequence[str] = ()
    stubs: str = ""


@dataclass(frozen=True)
class PortSpec:
    """One of MicroPython's ports. Its entry point has the name that `sys.platform` gives.

    Attributes:
        boards: The boards that are known exactly, by a board file's whole `MACHINE`.
        chips: What to assume of any other, by the first of these texts that its `MACHINE` holds.
        board_files: A new board is taken for the first of these that it can be.
        source: The port's half on a tile, which a build installs as `hexboards.<name>`.
        has_pin_numbers: Whether `Pin` takes a number. A board file then gives numbers, else names.
        mount_point: Where the flash is mounted, which is the working folder at the start.
        modules: The names in each module, beyond those of every port. "*" stands for any.
        options: Those that it is compiled with, of the `MICROPY_PY_` options that give built-in
            types more: `DEFLATE_COMPRESS`, `FUNCTION_ATTRS_CODE`, `RE_MATCH_GROUPS`,
            `RE_MATCH_SPAN_START_END` and `TSTRINGS`.
        usb_ids: Vendor and product, if its boards lack MicroPython's own vendor id.
    """

    boards: Mapping[str, BoardSpec]
    board_files: Sequence[Path]
    source: Path
    chips: Mapping[str, BoardSpec] = field(default_factory=dict)
    has_pin_numbers: bool = True
    mount_point: str = "/"
    modules: Mapping[str, str] = field(default_factory=dict)
    options: Sequence[str] = ()
    usb_ids: Sequence[tuple[int, int]] = ()

    def board(self, machine: str) -> BoardSpec | None:
        similar = (spec for chip, spec in self.chips.items() if chip in machine)
        return self.boards.get(machine) or next(similar, None)


def port_names() -> list[str]:
    return sorted(registered("ports"))


def find_port(name: str) -> PortSpec:
    port: PortSpec = registered("ports")[name].load()
    return port
