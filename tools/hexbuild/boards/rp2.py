"""The RP2040 and RP2350, from ports/rp2 in MicroPython 1.29."""

from dataclasses import replace
from pathlib import Path

import hexboards
from hexbuild.boards import chips
from hexbuild.boards.buses import EIO, I2cSpec, SpiSpec
from hexbuild.boards.specs import (
    CORE_TEMPERATURE,
    BoardSpec,
    MachineSpec,
    PinSpec,
    PllSpec,
    PortSpec,
    UartSpec,
)

_FOLDER = Path(hexboards.__file__).parent


_MACHINE = MachineSpec(
    own_constants="""
        ADC.CORE_TEMP=4 Pin.ALT=3 Pin.PULL_UP=1 Pin.PULL_DOWN=2 Pin.IRQ_FALLING=4 Pin.IRQ_RISING=8
        Pin.ALT_SPI=1 Pin.ALT_UART=2 Pin.ALT_I2C=3 Pin.ALT_PWM=4 Pin.ALT_SIO=5 Pin.ALT_PIO0=6
        Pin.ALT_PIO1=7 Pin.ALT_GPCK=8 Pin.ALT_USB=9
        SPI.MSB=1 SPI.LSB=0 SoftSPI.MSB=1 SoftSPI.LSB=0
    """,
    keywords=("alt",),
    errors={
        "no_pin": "invalid pin",
        "no_name": "unknown named pin",
        "no_adc": "Pin doesn't have ADC capabilities",
    },
    has_alarm_pool=True,
    prints_pin_mode=True,
    pwm_divides_clock=True,
)
_RP2350_CONSTANTS = """
    Pin.ALT_HSTX=0 Pin.ALT_PIO2=8 Pin.ALT_GPCK=9 Pin.ALT_XIP_CS1=9 Pin.ALT_CORESIGHT_TRACE=9
    Pin.ALT_USB=10 Pin.ALT_UART_AUX=11
"""
# A Pico keeps these for its power supply.
_OFF_THE_HEADERS = (23, 24, 29)


def _pin(number: int) -> PinSpec:
    return PinSpec(
        (f"GP{number}", *(["LED"] if number == 25 else [])),
        pwm_slice=str(number // 2 % 8),
        pwm_channel="AB"[number % 2],
        has_adc=26 <= number <= 29,
        cpu_name=f"GPIO{number}",
        is_on_board=number not in _OFF_THE_HEADERS,
    )


def _uarts(tx_step: int, pio_faces: int) -> dict[int | str, UartSpec]:
    # The two UARTs take turns in blocks of eight pins.
    tx_pins = [[pin for pin in range(0, 30, tx_step) if (pin + 4) // 8 % 2 == n] for n in (0, 1)]
    first, second = (UartSpec([(tx, tx + 1) for tx in pins]) for pins in tx_pins)
    return {0: first, 1: second, "PIO": UartSpec(faces=pio_faces, has_dma=True)}


def _bus_pins(period: int, **defaults: int) -> dict[str, list[int]]:
    """A signal's pins are 4 apart, in the same half of each `period` of pins as its default."""

    def like(default: int) -> list[int]:
        half = period // 2
        pins = range(default % 4, 32, 4)
        return [default, *(pin for pin in pins if pin // half % 2 == default // half % 2)]

    return {signal: like(default) for signal, default in defaults.items()}


_I2C = I2cSpec(
    pins=[_bus_pins(4, scl=5, sda=4), _bus_pins(4, scl=7, sda=6)],
    keywords=("scl", "sda"),
    text="I2C({id}, freq={freq}, scl={scl}, sda={sda}, timeout={timeout})",
    keeps_settings=True,
    missing_errno=EIO,
    raises_if_refused=False,
    divides_cpu_clock=True,
    limits_whole_transfer=True,
    probes_in_software=True,
)
_SPI = SpiSpec(
    pins=[_bus_pins(16, sck=18, mosi=19, miso=16), _bus_pins(16, sck=10, mosi=11, miso=8)],
    keywords=("sck", "mosi", "miso"),
    text="SPI({id}, baudrate={baudrate}, polarity={polarity}, phase={phase}, bits={bits}, "
    "sck={sck}, mosi={mosi}, miso={miso})",
    keeps_settings=True,
    clock_hertz=48_000_000,
    divisor_step=2,
    has_lsb_first=False,
)

_STUBS = "micropython-rp2-{}-stubs==1.29.0.post1"

_PICO = BoardSpec(
    pins=[_pin(number) for number in range(30)],
    uarts=_uarts(tx_step=4, pio_faces=4),
    heap_bytes=229_000,
    flash_blocks=352,
    cpu_hertz=125_000_000,
    float_bits=32,
    # The float routines in the RP2040's ROM have none.
    has_subnormals=False,
    hash_bytes=1,
    architecture="armv6m",
    adc_channels=(26, 27, 28, 29, CORE_TEMPERATURE),
    # The oscillator runs from 750 to 1,600 MHz.
    pll=PllSpec(12_000_000, multipliers=range(63, 134), dividers=range(1, 8)),
    machine=_MACHINE,
    i2c=_I2C,
    spi=_SPI,
    stubs=_STUBS.format("rpi-pico"),
)
_PICO2 = replace(
    _PICO,
    uarts=_uarts(tx_step=2, pio_faces=6),
    # A Pico's, and the 256K more that the linker script has.
    heap_bytes=491_144,
    flash_blocks=768,
    cpu_hertz=150_000_000,
    chip=chips.RP2350,
    has_subnormals=True,
    architecture="armv7emsp",
    machine=replace(_MACHINE, own_constants=_MACHINE.own_constants + _RP2350_CONSTANTS),
    stubs=_STUBS.format("rpi-pico2"),
)
# The larger package has 48 pins, of which a PIO block reaches 32.
_RP2350 = replace(_PICO2, pins=[_pin(number) for number in range(32)], flash_blocks=352)

_RADIO_PINS = (23, 24, 25, 29)
_RADIO_MODULES = """aioble bluetooth lwip mip network ntptime requests socket ssl tls ubluetooth
urequests uwebsocket webrepl webrepl_setup websocket"""


def _with_radio(board: BoardSpec, refusal: str | None = None) -> BoardSpec:
    """The radio takes four of the chip's pins, and has three of its own, one with the LED."""
    pins = [
        pin._replace(names=pin.names[:1], is_on_board=False, reserved_for="its radio")
        if number in _RADIO_PINS
        else pin
        for number, pin in enumerate(board.pins)
    ]
    for number, names in enumerate((("LED", "WL_GPIO0"), ("WL_GPIO1",), ("WL_GPIO2",))):
        cpu_name = f"EXT_GPIO{number}"
        pins.append(PinSpec(names, cpu_name=cpu_name, is_external=True, reserved_for=refusal))
    return replace(board, pins=pins, modules=_RADIO_MODULES.split())


# In linked images of MicroPython 1.28, these heaps are 41,672 bytes smaller and 215,908 larger than
# a Pico's. The collector's own tables, 2.2% of that, are allowed for.
_PICO_W = replace(
    _with_radio(_PICO, "its radio, which cannot start, as the faces take every state machine"),
    heap_bytes=188_000,
    flash_blocks=212,
    stubs=_STUBS.format("rpi-pico-w"),
)
_PICO2_W = replace(
    _with_radio(_PICO2), heap_bytes=440_000, flash_blocks=640, stubs=_STUBS.format("rpi-pico2-w")
)
# Only its own LED's pin has a name.
_ZERO = replace(
    _PICO,
    pins=[
        pin._replace(names=("NEOPIXEL",))
        if number == 16
        else pin._replace(names=pin.names[:1], is_on_board=False)
        for number, pin in enumerate(_PICO.pins)
    ],
    i2c=replace(_I2C, default_id=1, pins=[_bus_pins(4, scl=9, sda=8), _bus_pins(4, scl=7, sda=6)]),
    spi=replace(
        _SPI,
        default_id=1,
        pins=[_bus_pins(16, sck=6, mosi=7, miso=4), _bus_pins(16, sck=10, mosi=11, miso=12)],
    ),
)
_BOARD_FILES = "rpi_pico_rev2 rpi_pico2_rev2 rpi_pico_w rpi_pico2_w rp2040_zero rpi_pico rpi_pico2"

PORT = PortSpec(
    boards={
        "Raspberry Pi Pico with RP2040": replace(_PICO, build_name="RPI_PICO"),
        "Raspberry Pi Pico2 with RP2350": replace(_PICO2, build_name="RPI_PICO2"),
        "Raspberry Pi Pico W with RP2040": replace(_PICO_W, build_name="RPI_PICO_W"),
        "Raspberry Pi Pico 2 W with RP2350": replace(_PICO2_W, build_name="RPI_PICO2_W"),
        "Waveshare RP2040-Zero with RP2040": replace(_ZERO, build_name="WAVESHARE_RP2040_ZERO"),
    },
    chips={
        "RISCV": replace(_RP2350, architecture="rv32imc", chip=chips.RP2040),
        "RP2350": _RP2350,
        "RP2040": _PICO,
        "": replace(_RP2350, heap_bytes=None, architecture="armv6m", chip=chips.RP2040),
    },
    board_files=[_FOLDER / f"{name}.py" for name in _BOARD_FILES.split()],
    source=_FOLDER / "rp2" / "__init__.py",
    modules={
        "_boot_fat": "*",
        "_rp2": "DMA DMATimer Flash PIO StateMachine bootsel_button",
        "_thread": "LockType allocate_lock exit get_ident stack_size start_new_thread",
        "cryptolib": "aes",
        "hashlib": "md5 sha1",
        "machine": "USBDevice",
        "neopixel": "*",
        "rp2": "*",
    },
    options=("RE_MATCH_GROUPS", "RE_MATCH_SPAN_START_END"),
    usb_ids=[(0x2E8A, 0x0005), (0x2E8A, 0x101F)],
)
