"""Fails once it has lost a neighbour."""

most = 0


def loop(tile):
    global most
    neighbours = sum(1 for face in tile.faces if face.connected)
    most = max(most, neighbours)
    if neighbours < most:
        raise ValueError("a neighbour has gone")
