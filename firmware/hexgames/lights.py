"""Colours and animations that all the games share."""

from hextile.color import BLUE, GREEN, MAGENTA, ORANGE, RED, WHITE, YELLOW, dim
from hextile.compat import TYPE_CHECKING, const

if TYPE_CHECKING:
    from hextile.tile import Tile

PLAYER_COLORS = (YELLOW, RED, BLUE, GREEN, MAGENTA)
"""Each player's colour, by number. Player 0 is nobody: an empty tile, or a draw."""

FAINT = const(20)

# Periods are powers of two, so that nothing jumps when the clock wraps.
_PULSE_MS = const(1024)
_FLASH_MS = const(128)


def pulse(tile: "Tile", color: int) -> int:
    """Return a colour at a brightness that rises and falls once a second."""
    return dim(color, 255 - abs(tile.now_ms % _PULSE_MS - _PULSE_MS // 2) * 3 // 8)


def flash(tile: "Tile") -> int:
    """Return white or off, four times a second."""
    return WHITE if tile.now_ms & _FLASH_MS else 0


def paint(tile: "Tile", faces: int, color: int) -> None:
    """Colour the faces whose bits are set, and leave the others."""
    colors = tile.colors
    for index in range(6):
        if faces >> index & 1:
            colors[index] = color


def mark_strangers(tile: "Tile") -> None:
    """Flash orange toward each neighbour that runs something else."""
    for face in tile.faces:
        if face.connected and not face.heard:
            face.set_color(flash(tile) & ORANGE)


def spin(tile: "Tile", color: int) -> None:
    """Send one light round the tile."""
    tile.colors[tile.now_ms % _PULSE_MS * 6 // _PULSE_MS] = color
