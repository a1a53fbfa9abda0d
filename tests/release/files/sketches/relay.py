"""A click sends a datagram straight to the far edge, counting the tiles that it crosses."""

from hextile import GREEN, OFF, ORANGE
from hextile.tile import Tile

packet = bytearray(1)
# For each face: the count that is waiting to leave by it, or 0.
waiting = bytearray(6)


def loop(tile: Tile) -> None:
    clicked = tile.button.single_clicked()
    for face in tile.faces:
        if clicked and face.connected:
            waiting[face.index] = 1
        onward = (face.index + 3) % 6
        # A datagram that is left unread holds the sender back, so no queue is needed.
        if not waiting[onward] and face.receive(packet):
            if tile.faces[onward].connected:
                waiting[onward] = min(packet[0] + 1, 255)
            else:
                print("arrived after", packet[0], "hops")
                tile.set_color(GREEN)
    for face in tile.faces:
        if waiting[face.index]:
            packet[0] = waiting[face.index]
            if face.send(packet):
                waiting[face.index] = 0
                face.set_color(ORANGE)
    if tile.button.double_clicked():
        tile.set_color(OFF)
