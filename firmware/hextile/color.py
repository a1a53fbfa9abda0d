"""Colours are plain integers, 0xRRGGBB, so that handling one never allocates.

Attributes:
    OFF: No light, `0x000000`.
    RED: Full red, `0xFF0000`.
    ORANGE: Full red with half green, `0xFF7F00`.
    YELLOW: Full red and green, `0xFFFF00`.
    GREEN: Full green, `0x00FF00`.
    CYAN: Full green and blue, `0x00FFFF`.
    BLUE: Full blue, `0x0000FF`.
    MAGENTA: Full red and blue, `0xFF00FF`.
    WHITE: All three channels full, `0xFFFFFF`.
"""

OFF = 0x000000
RED = 0xFF0000
ORANGE = 0xFF7F00
YELLOW = 0xFFFF00
GREEN = 0x00FF00
CYAN = 0x00FFFF
BLUE = 0x0000FF
MAGENTA = 0xFF00FF
WHITE = 0xFFFFFF


def dim(color: int, brightness: int) -> int:
    """Scale a colour by a brightness from 0 (off) to 255 (unchanged)."""
    if brightness >> 8:
        raise ValueError("a brightness is 0 to 255")
    scale = brightness + 1
    red = (color >> 16) * scale >> 8
    green = (color >> 8 & 255) * scale >> 8
    blue = (color & 255) * scale >> 8
    return red << 16 | green << 8 | blue
