"""The barrier: how a tile learns that every other has held its version.

A tile flags a neighbour in the map's tree once all its other tree neighbours have flagged the same
version. With all their flags it is settled. Only then may it make a move, so rival moves share a
parent and nobody rolls back more than one.
"""

from hextile.cluster.map import parent_of


def tree_faces(map: bytearray, cell: int, around: bytearray) -> int:
    """Return a bit for each face that the map's tree crosses, given the cell that lies on each."""
    tree = 0
    for index in range(6):
        other = around[index]
        if parent_of(map, cell) == other or parent_of(map, other) == cell:
            tree |= 1 << index
    return tree


def faces_to_flag(tree: int, missing: int) -> int:
    """Return every face of the tree, or the only one whose flag is missing, or none."""
    if missing & (missing - 1):
        return 0
    return missing or tree
