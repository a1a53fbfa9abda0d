"""Moves tiles about a table, and remembers where those that were taken away belong."""

from collections.abc import Iterable, Mapping, Sequence

from hexsim import InputError, SimTile, Table
from hexsim.geometry import Cell, hops_from, neighbours, turned
from hextools.inputs.fields import TileRef

Pose = tuple[Cell, int]
"""A cell and a rotation."""


class Places:
    """A method that raises `InputError` has moved nothing.

    Attributes:
        tiles: Every tile that has not been removed, by number.
        removed: The numbers of the others.
        away: Where each lifted or split-off tile came from, the latest last.
        joined: Where the tiles lay when a hand last found them in one piece, or first found them.
    """

    def __init__(self, table: Table) -> None:
        self.tiles: dict[int, SimTile] = {}
        self.removed: set[int] = set()
        self.away: dict[SimTile, Pose] = {}
        self.joined: dict[SimTile, Cell] = {}
        self._table = table

    def find(self, name: TileRef) -> SimTile:
        """A cell names the tile that lies there or else the last that was taken from there."""
        if isinstance(name, int):
            if name not in self.tiles:
                raise InputError(f"no tile has the number {name}")
            return self.tiles[name]
        return self._table.tiles.get(name) or self._taken_from(name) or self._table[name]

    def find_all(self, names: Sequence[TileRef]) -> list[SimTile]:
        return list(dict.fromkeys(map(self.find, names)))

    def cell_of(self, name: TileRef) -> Cell:
        tile = self.find(name)
        if tile.lifted:
            raise InputError(f"the tile from {tile.cell} has been lifted")
        return tile.cell

    def require_free(self, names: Sequence[TileRef]) -> list[Cell]:
        cells = []
        for name in dict.fromkeys(names):
            if isinstance(name, int):
                raise InputError(f"a new tile needs a cell, such as [0, -1], not {name}")
            if name in self._table.tiles:
                raise InputError(f"a tile already lies at {name}")
            cells.append(name)
        return cells

    def are_joined(self, tiles: Iterable[SimTile]) -> bool:
        """Whether those of them that have not been removed all lie in one piece."""
        kept = [tile for tile in tiles if tile.number in self.tiles]
        if any(tile.lifted for tile in kept):
            return False
        piece = hops_from([tile.cell for tile in kept[:1]], self._table.tiles)
        return all(tile.cell in piece for tile in kept)

    def note_if_joined(self) -> None:
        """Call before moving any."""
        if self.are_joined(self.joined):
            lying = self._table.tiles
            known = [tile.cell for tile in self.joined if tile.number in self.tiles]
            self.joined = {lying[cell]: cell for cell in hops_from(known or lying, lying)}

    def lift(self, tile: SimTile) -> None:
        self.away.setdefault(tile, (tile.cell, tile.rotation))
        if not tile.lifted:
            self._table.lift(tile.cell)

    def remove(self, tile: SimTile) -> None:
        self.lift(tile)
        tile.power_off()
        del self.away[tile], self.tiles[tile.number]
        self.removed.add(tile.number)

    def put(self, tile: SimTile, cell: Cell, rotation: int | None) -> None:
        self._arrange({tile: (cell, tile.rotation if rotation is None else rotation)})
        self.away.pop(tile, None)

    def put_back(self, names: Sequence[TileRef]) -> None:
        """Return these tiles, or all that are away, to where and how they lay."""
        tiles = [
            (None if isinstance(name, int) else self._taken_from(name)) or self.find(name)
            for name in names
        ]
        for tile in tiles:
            if tile not in self.away:
                raise InputError(f"the tile at {tile.cell} has not been lifted or split off")
        poses = {tile: self.away[tile] for tile in tiles or self.away}
        self._arrange(poses)
        for tile in poses:
            del self.away[tile]

    def rotate(self, tile: SimTile, sixths: int) -> None:
        if not tile.lifted:
            self._table.rotate(tile.cell, sixths)
            return
        cell, rotation = self.away.get(tile, (tile.cell, tile.rotation))
        self.away[tile] = cell, (rotation + sixths) % 6
        tile.rotation = (tile.rotation + sixths) % 6

    def split(self, tiles: Sequence[SimTile]) -> None:
        """Slide a group to the right until it is clear of every other tile."""
        homes = {tile: (tile.cell, tile.rotation) for tile in tiles if tile not in self.away}
        rightmost = max(other.cell[0] for other in self.tiles.values())
        shift = rightmost + 3 - min(tile.cell[0] for tile in tiles)
        self._arrange({t: ((t.cell[0] + shift, t.cell[1]), t.rotation) for t in tiles})
        self.away.update(homes)

    def slide(self, tiles: Sequence[SimTile], to: Cell, sixths: int) -> None:
        """Move a group as one piece: its first tile goes to a cell, and it turns about that."""
        q, r = tiles[0].cell
        poses = {}
        for tile in tiles:
            dq, dr = turned((tile.cell[0] - q, tile.cell[1] - r), sixths)
            poses[tile] = (to[0] + dq, to[1] + dr), tile.rotation + sixths
        self._arrange(poses)
        for tile in tiles:
            self.away.pop(tile, None)

    def mend_all(self) -> None:
        for cell in self._table.tiles:
            for other in neighbours(cell)[:3]:
                if other in self._table.tiles:
                    self._table.mend(cell, other)

    def _taken_from(self, cell: Cell) -> SimTile | None:
        return next((tile for tile in reversed(self.away) if self.away[tile][0] == cell), None)

    def _arrange(self, poses: Mapping[SimTile, Pose]) -> None:
        table = self._table
        claimed = set()
        for tile, (cell, _) in poses.items():
            if cell in claimed or table.tiles.get(cell, tile) not in poses:
                raise InputError(f"a tile already lies at {cell}")
            claimed.add(cell)
        for tile in poses:
            if not tile.lifted:
                table.lift(tile.cell)
        for tile, (cell, rotation) in poses.items():
            table.put(tile, cell, rotation)
