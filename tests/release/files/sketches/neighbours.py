"""Each tile takes a colour by how many neighbours it has."""

from hextile import BLUE, CYAN, GREEN, MAGENTA, ORANGE, RED, YELLOW
from hextile.tile import Tile

COLORS = (RED, ORANGE, YELLOW, GREEN, CYAN, BLUE, MAGENTA)


def loop(tile: Tile) -> None:
    count = 0
    for face in tile.faces:
        count += face.connected
    tile.set_color(COLORS[count])
    tile.rest()
