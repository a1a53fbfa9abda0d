"""The map, and the table of neighbours that each tile works out from it.

A map is the mapping wave's own tree, two bytes a cell whatever the board's shape: how many cells
back its parent is, then `seat << 3 | direction from the parent`. Joining subtrees is appending
them, and the barrier gets its spanning tree for nothing.
"""

from array import array

from hextile.compat import buffer, const

_MAX_CELLS = const(128)
_BUCKETS = const(113)
_CELLS_A_TICK = const(48)
_LINKS_A_TICK = const(90)

# A place is the key q + 256 * r, modulo 2**16. These are the steps to the three rings around it.
_STEPS = (1, 256, 255, -1, -256, -255, 257, 511, 254, -257, -511, -254, 2, 512, 510, -2, -512, -510)


class Chart:
    """A `Grid` for the rules, made from `records` in slices.

    Set `count` to 0, `load` until `count` covers the records, then `link` until it returns True.
    Until then, and for `find`, it borrows `spare`: any buffer with room for 256 bytes.
    """

    wall = _MAX_CELLS
    degree = 6

    def __init__(self, reach: int, spare: bytearray) -> None:
        self.count = 0
        self.stride = 6 * reach
        self.table = bytearray(_MAX_CELLS * self.stride)
        self.records = buffer(2 * _MAX_CELLS)
        self._keys = array("H", range(_MAX_CELLS))
        # A hash table from key to cell: each cell's next in its bucket, then each bucket's first.
        self._chain = spare
        self._linked = 0

    def load(self) -> bool:
        """Give a slice of the cells their places. Return False if the records are no map."""
        records = self.records
        chain = self._chain
        if not self.count:
            chain[:] = b""
            for _ in range(_MAX_CELLS + _BUCKETS):
                chain.append(_MAX_CELLS)
            # The root is cell 0, with key 0, alone in bucket 0.
            chain[_MAX_CELLS] = self._linked = 0
            self.count = 1
            return len(records) > 3
        first = self.count
        self.count = min(first + _CELLS_A_TICK, len(records) // 2)
        for cell in range(first, self.count):
            parent = cell - records[2 * cell]
            toward = records[2 * cell + 1] & 7
            # A tile that moved during mapping may claim a place that is taken.
            if not 0 <= parent < cell or toward > 5 or self.find(parent, toward) != _MAX_CELLS:
                return False
            self._keys[cell] = key = (self._keys[parent] + _STEPS[toward]) & 0xFFFF
            bucket = _MAX_CELLS + key % _BUCKETS
            chain[cell] = chain[bucket]
            chain[bucket] = cell
        return True

    def find(self, cell: int, step: int) -> int:
        """Return the cell one of the 18 steps away from a cell, or the wall."""
        keys = self._keys
        key = (keys[cell] + _STEPS[step]) & 0xFFFF
        found = self._chain[_MAX_CELLS + key % _BUCKETS]
        while found != _MAX_CELLS and keys[found] != key:
            found = self._chain[found]
        return found

    def link(self) -> bool:
        """Fill in a slice of the table. Return whether it is complete."""
        first = self._linked
        stride = self.stride
        self._linked = end = min(first + _LINKS_A_TICK, self.count * stride)
        for entry in range(first, end):
            self.table[entry] = self.find(entry // stride, entry % stride)
        return end == self.count * stride

    def parent(self, cell: int) -> int:
        """Return the cell's parent in the spanning tree, or -1 for the root or the wall."""
        return cell - self.records[2 * cell] if 0 < cell < self.count else -1
