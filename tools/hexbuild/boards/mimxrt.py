"""The i.MX RT chips, from ports/mimxrt in MicroPython 1.29."""

from dataclasses import replace
from pathlib import Path

import hexboards
from hexbuild.boards import chips
from hexbuild.boards.buses import I2cSpec, SpiSpec
from hexbuild.boards.specs import BoardSpec, FlashSpec, MachineSpec, PinSpec, PortSpec, UartSpec

_FOLDER = Path(hexboards.__file__).parent

# The SD card's pads follow D33, in the order of the Teensy's own numbers.
_NAMES = [*(f"D{number}" for number in range(34)), "DAT1", "DAT0", "CLK", "CMD", "DAT3", "DAT2"]
# Each pin's FlexPWM module, submodule and channel, or its quad timer and counter.
_PWM = """
    F1.1:X F1.0:X F4.2:A F4.2:B F2.0:A F2.1:A F2.2:A F1.3:B F1.3:A F2.2:B
    T1.0:A T1.2:A T1.1:A T2.0:A T3.2:A T3.3:A :      :      T3.1:A T3.0:A
    :      :      F4.0:A F4.1:A F1.2:X F1.3:X :      :      F3.1:B F3.1:A
    :      :      :      F2.0:B F1.1:B F1.1:A F1.0:B F1.0:A F1.2:B F1.2:A
"""
# Each pin's pad, which the chip's name for it has after "GPIO_".
_PADS = """
    AD_B0_03 AD_B0_02 EMC_04   EMC_05   EMC_06   EMC_08   B0_10    B1_01    B1_00    B0_11
    B0_00    B0_02    B0_01    B0_03    AD_B1_02 AD_B1_03 AD_B1_07 AD_B1_06 AD_B1_01 AD_B1_00
    AD_B1_10 AD_B1_11 AD_B1_08 AD_B1_09 AD_B0_12 AD_B0_13 AD_B1_14 AD_B1_15 EMC_32   EMC_31
    EMC_37   EMC_36   B0_12    EMC_07   SD_B0_03 SD_B0_02 SD_B0_01 SD_B0_00 SD_B0_05 SD_B0_04
"""
_ANALOG = {14 + index: f"A{index}" for index in range(14)}
_I2S = {2: "SD_TX", 3: "WS_TX", 4: "SCK_TX", 8: "SD_RX", 20: "WS_RX", 21: "SCK_RX", 23: "MCK"}

_MACHINE = MachineSpec(
    own_constants="""
        SOFT_RESET=5 Pin.PULL_DOWN=0 Pin.PULL_UP_47K=1 Pin.PULL_UP=2 Pin.PULL_UP_22K=3
        Pin.PULL_HOLD=5 Pin.IRQ_RISING=1 Pin.IRQ_FALLING=2 Pin.DRIVE_OFF=0 Pin.DRIVE_0=1
        Pin.DRIVE_1=2 Pin.DRIVE_2=3 Pin.DRIVE_3=4 Pin.DRIVE_4=5 Pin.DRIVE_5=6 Pin.DRIVE_6=7
    """,
    reset_cause="SOFT_RESET",
    keywords=("drive", "center", "align", "sync", "xor", "deadtime"),
    errors={
        "no_pin": "Pin doesn't exist",
        "no_name": "Pin doesn't exist",
        "no_adc": "Pin does not have ADC capabilities",
        "no_pwm": "the first Pin doesn't support PWM",
    },
    init_needs_mode=True,
    irq_needs_handler=True,
    pwm_takes_positional_duty=True,
    # A 16-bit counter of 150 MHz divided by 128.
    lowest_pwm_hertz=18,
)


def _pin(number: int) -> PinSpec:
    aliases = (each[number] for each in ({13: "LED"}, _ANALOG, _I2S) if number in each)
    pwm_slice, channel = _PWM.split()[number].split(":")
    return PinSpec(
        (_NAMES[number], *aliases),
        pwm_slice or None,
        channel or None,
        has_adc=number in _ANALOG,
        cpu_name=f"GPIO_{_PADS.split()[number]}",
    )


_I2C = I2cSpec(
    pins=[{"scl": [scl], "sda": [sda]} for scl, sda in ((19, 18), (16, 17), (24, 25))],
    keywords=("drive",),
    text="I2C({id}, freq={freq}, timeout={timeout})",
)
_SPI = SpiSpec(
    pins=[{"sck": [13], "mosi": [11], "miso": [12]}, {"sck": [27], "mosi": [26], "miso": [1]}],
    keywords=("gap_ns", "drive", "cs"),
    text="SPI({id}, baudrate={asked}, polarity={polarity}, phase={phase}, bits={bits}, "
    "firstbit={order}, gap_ns={gap_ns})",
    clock_hertz=105_600_000,
    idle_byte=0xFF,
)

_TEENSY40 = BoardSpec(
    pins=[_pin(number) for number in range(len(_NAMES))],
    uarts=dict.fromkeys(range(1, 8), UartSpec()),
    # The linker script's 768K, less what a Pico's firmware takes of its own RAM.
    heap_bytes=753_288,
    flash_blocks=255,
    cpu_hertz=600_000_000,
    chip=chips.MIMXRT1062,
    float_bits=64,
    architecture="armv7emdp",
    flash=FlashSpec(uart_fifo_bytes=4),
    machine=_MACHINE,
    i2c=_I2C,
    spi=_SPI,
    stubs="micropython-mimxrt-stubs==1.26.1.post1",
)
_MIMXRT1062 = replace(
    _TEENSY40,
    pins=[*_TEENSY40.pins[:34], *(PinSpec((f"D{number}",)) for number in range(34, 55))],
    uarts=dict.fromkeys(range(13), UartSpec()),
    flash_blocks=352,
)
_OTHER = replace(_MIMXRT1062, heap_bytes=None)

PORT = PortSpec(
    boards={"Teensy 4.0 with MIMXRT1062": replace(_TEENSY40, build_name="TEENSY40")},
    chips={
        "MIMXRT1062": _MIMXRT1062,
        "MIMXRT101": replace(
            _OTHER, architecture="armv7emsp", float_bits=32, cpu_hertz=500_000_000
        ),
        "MIMXRT": _OTHER,
        "Teensy 4": _MIMXRT1062,
        "": replace(_OTHER, architecture="armv6m", chip=chips.RP2040),
    },
    board_files=[_FOLDER / "teensy40.py"],
    source=_FOLDER / "mimxrt.py",
    has_pin_numbers=False,
    mount_point="/flash",
    modules={
        "machine": "CAN Counter Encoder LED SDCard SOFT_RESET",
        "mimxrt": "Flash",
        "network": "AP_IF STA_IF country hostname route",
        "socket": "AF_INET AF_INET6 SOCK_DGRAM SOCK_RAW SOCK_STREAM SOL_SOCKET SO_BROADCAST "
        "SO_KEEPALIVE SO_RCVTIMEO SO_REUSEADDR SO_SNDTIMEO getaddrinfo socket",
        "string": "*",
        "vfs": "VfsRom rom_ioctl",
    },
    options=("DEFLATE_COMPRESS", "FUNCTION_ATTRS_CODE", "TSTRINGS"),
)
