"""A simple sketch to time. It loops 50 times a second, changes its value and never sleeps."""

from hextile import BLUE, OFF
from hextile.tile import Tile


def loop(tile: Tile) -> None:
    tile.stay_awake()
    tile.set_value(tile.now_ms >> 10 & 63)
    for face in tile.faces:
        face.set_color(BLUE if face.value & 1 else OFF)
