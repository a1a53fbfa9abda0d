"""Fireflies fall into step with no leader: seeing a flash brings a firefly's own flash nearer."""

from hextile import YELLOW, Timer, dim
from hextile.tile import Tile

PERIOD_MS = 1500
GLOW_MS = 400
TOGETHER_MS = 150

flashes = 0
# Whether every neighbour has flashed along with this tile since its last flash.
in_step = False
next_flash: Timer


def setup(tile: Tile) -> None:
    global next_flash
    next_flash = Timer(tile)
    next_flash.set(tile.random(PERIOD_MS))


def loop(tile: Tile) -> None:
    global flashes, in_step
    for face in tile.faces:
        if face.value_changed():
            left_ms = next_flash.remaining()
            # Early in its cycle a firefly is dazzled by its own flash and sees nothing.
            if left_ms < PERIOD_MS * 2 // 3:
                next_flash.set(left_ms // 4)
            if TOGETHER_MS < left_ms < PERIOD_MS - TOGETHER_MS:
                in_step = False
    if tile.button.single_clicked():
        next_flash.set(tile.random(PERIOD_MS))
    if next_flash.expired():
        next_flash.set(PERIOD_MS)
        flashes += 1
        # A count, unlike a brief "I am flashing", still arrives after a lost frame.
        tile.set_value(flashes % 256)
        if in_step:
            print("in step")
        in_step = True


def draw(tile: Tile) -> None:
    glow_ms = max(0, next_flash.remaining() - (PERIOD_MS - GLOW_MS))
    tile.set_color(dim(YELLOW, 255 * glow_ms // GLOW_MS))
