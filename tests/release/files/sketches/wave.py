"""A click sends a ring of light outward.

A tile that has just shone rests for a while, so the wave cannot turn back on itself.
"""

from hextile import CYAN, OFF, Timer
from hextile.tile import Tile

CALM, RISING, SHINING, RESTING = 0, 1, 2, 3
LENGTH_MS = (0, 100, 300, 600)

stage = CALM
timer: Timer


def setup(tile: Tile) -> None:
    global timer
    timer = Timer(tile)


def loop(tile: Tile) -> None:
    global stage
    disturbed = tile.button.pressed()
    for face in tile.faces:
        disturbed |= face.value == SHINING
    if disturbed if stage == CALM else timer.expired():
        stage = (stage + 1) % 4
        timer.set(LENGTH_MS[stage])
    tile.set_value(stage)
    tile.set_color(CYAN if stage == SHINING else OFF)
