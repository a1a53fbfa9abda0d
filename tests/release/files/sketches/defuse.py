"""Defuse: click to light a spark, which hops from tile to tile, faster and faster.

Pull the tile that holds it away from all others to put it out. Too slow, and the board blows up.
"""

from hextile import BLUE, GREEN, ORANGE, RED, Timer, dim
from hextile.tile import Tile

FUSE_HOPS = 8
SHORTEST_STAY_MS = 700
STAY_MS_A_HOP = 150
BLAST_MS = 1000
AFTERGLOW_MS = 2500
QUIET, BLAST = 0, 1
WAITING = dim(BLUE, 60)

# The hops left in the spark that this tile holds, or 0.
spark = bytearray(1)
result = WAITING
stay: Timer
afterglow: Timer


def setup(tile: Tile) -> None:
    global stay, afterglow
    stay = Timer(tile)
    afterglow = Timer(tile)


def loop(tile: Tile) -> None:
    if tile.button.single_clicked() and not tile.is_alone():
        hold(FUSE_HOPS)
    for face in tile.faces:
        if not spark[0] and face.receive(spark):
            hold(spark[0])
        if face.value == BLAST and afterglow.expired():
            finish(RED)
    if spark[0] and tile.is_alone():
        print("defused")
        finish(GREEN)
    elif spark[0] == 1 and stay.expired():
        print("boom")
        finish(RED)
    elif spark[0] and stay.expired():
        pass_on(tile)
    blasting = result == RED and afterglow.remaining() > AFTERGLOW_MS - BLAST_MS
    tile.set_value(BLAST if blasting else QUIET)


def draw(tile: Tile) -> None:
    tile.set_color(result if afterglow.remaining() else ORANGE if spark[0] else WAITING)


def hold(hops: int) -> None:
    spark[0] = hops
    stay.set(SHORTEST_STAY_MS + hops * STAY_MS_A_HOP)


def pass_on(tile: Tile) -> None:
    """Try one face a loop, until one has a neighbour."""
    face = tile.faces[tile.random(5)]
    if face.connected and not face.is_sending():
        spark[0] -= 1
        face.send(spark)
        spark[0] = 0


def finish(color: int) -> None:
    global result
    result = color
    spark[0] = 0
    afterglow.set(AFTERGLOW_MS)
