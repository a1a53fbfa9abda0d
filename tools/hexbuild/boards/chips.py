"""How fast each chip runs MicroPython at its usual clock; see docs/reference/figures.md."""

from typing import NamedTuple


class Chip(NamedTuple):
    """A processor whose times can be estimated.

    Attributes:
        speedup: How many times faster it is than an RP2040 at 125 MHz, software floats aside.
        has_fpu: Whether its floats are done in hardware.
    """

    name: str
    speedup: float
    has_fpu: bool


RP2040 = Chip("RP2040", speedup=1, has_fpu=False)
RP2350 = Chip("RP2350", speedup=1.3, has_fpu=True)
# No figure was found for it. This is a MIMXRT1011's, which has the same core and a slower clock.
MIMXRT1062 = Chip("MIMXRT1062", speedup=2.4 * RP2350.speedup, has_fpu=True)

CHIPS = {chip.name.lower(): chip for chip in (RP2040, RP2350, MIMXRT1062)}
OWN_CHIP = "board"
"""What `--cpu` takes beside those names, for the chip of each tile's board."""
