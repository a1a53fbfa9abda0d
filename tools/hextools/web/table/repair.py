"""Where the tiles of a board belong, and the actions that take them back there."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from statistics import mode

from hexsim import SimTile
from hexsim.geometry import Cell, distance, hops_from, neighbours
from hextools.checks.readout import Readout
from hextools.checks.record import Record
from hextools.games.ais import is_ai_app
from hextools.stage.actions import Add, Lift, Slide
from hextools.stage.stage import Action, Stage


@dataclass(frozen=True)
class Repair:
    """`targets` are where tiles go, and `holes` the cells that then want a new one."""

    targets: dict[SimTile, Cell] = field(default_factory=dict)
    holes: list[Cell] = field(default_factory=list)

    def concerns(self, tile: SimTile) -> bool:
        """Whether it lies out of its place, or beside a hole."""
        is_astray = self.targets.get(tile, tile.cell) != tile.cell
        return is_astray or any(hole in neighbours(tile.cell) for hole in self.holes)

    def actions(self) -> list[Action]:
        pieces: dict[Cell, list[SimTile]] = defaultdict(list)
        for tile, target in self.targets.items():
            pieces[_minus(target, tile.cell)].append(tile)
        actions: list[Action] = [
            Slide(tiles=_numbers(piece), to=self.targets[piece[0]]) for piece in pieces.values()
        ]
        if len(pieces) > 1:
            # One piece may lie where another belongs.
            actions.insert(0, Lift(tiles=_numbers(self.targets)))
        return [*actions, Add(tiles=tuple(self.holes))] if self.holes else actions


def game_under_way(stage: Stage) -> Record | None:
    """Return the latest game that a tile still holds, or that was strewn and never ended."""
    records = list(stage.ledger.records.items()) if stage.ledger else []
    for name, record in reversed(records):
        if any((held := Readout(tile).version) and held[:2] == name for tile in record.holders):
            return record
    for _, record in records[-1:]:
        if all(Readout(tile).is_adrift for tile in record.holders if tile.machine):
            return record
    return None


def homes_in(record: Record) -> dict[SimTile, Cell]:
    """Return each tile's place in the game. Of two that claim one, the tile on it wins."""
    claims = [(tile, cell) for tile, cell in record.holders.items() if cell]
    claims.sort(key=lambda claim: claim[0].cell == claim[1] and not claim[0].lifted)
    holders = {cell: tile for tile, cell in claims}
    return {tile: cell for cell, tile in holders.items()}


def plan_repair(stage: Stage) -> Repair:
    """A game's board goes back to its map, and any other to how it last lay in one piece."""
    if not stage.disturbed:
        return Repair()
    record = game_under_way(stage)
    homes = homes_in(record) if record else stage.places.joined
    board = {
        tile: home
        for tile, home in homes.items()
        if tile.number in stage.places.tiles and not is_ai_app(stage.game, tile.firmware)
    }
    if not board or (not record and stage.places.are_joined(board)):
        return Repair()
    # The largest piece stays where it is.
    shift = mode(_minus(home, tile.cell) for tile, home in board.items())
    targets = {tile: _minus(home, shift) for tile, home in board.items()}
    if record:
        targets |= _stand_ins(record, targets, shift, stage)
    wanted = [_minus(cell, shift) for cell in (record.places if record else homes.values())]
    targets |= _bystanders(targets, wanted, stage)
    filled = set(targets.values())
    needs_all = record or not _is_one_piece(filled)
    return Repair(
        {tile: cell for tile, cell in targets.items() if tile.lifted or tile.cell != cell},
        [cell for cell in wanted if needs_all and cell not in filled],
    )


def why_nothing_to_mend(stage: Stage) -> str:
    """For when no tile is out of its place."""
    record = game_under_way(stage)
    lying = list(stage.table.tiles.values())
    board = [tile for tile in lying if record and record.holders.get(tile)]
    if dead := next((tile for tile in board if tile.error or not tile.machine), None):
        fault = "has crashed" if dead.error else "is switched off"
        return f"Every tile is in its place, but {dead.cell} {fault}. Reboot it."
    if lonely := next((tile for tile in lying if Readout(tile).gaps), None):
        return (
            f"Every tile is in its place, but {lonely.cell} does not hear all its neighbours. "
            "After a move, that can take 20 s."
        )
    return "The board is whole."


def _stand_ins(
    record: Record, targets: dict[SimTile, Cell], shift: Cell, stage: Stage
) -> dict[SimTile, Cell]:
    """A tile that has lost its place in a game to another takes one that nobody has."""
    places = [_minus(cell, shift) for cell in record.places]
    spares = [t for t in record.holders if t not in targets and t.number in stage.places.tiles]
    taken = {*targets.values(), *(t.cell for t in stage.table.tiles.values() if t not in targets)}
    idle = [tile for tile in spares if tile.lifted or tile.cell not in places]
    return dict(zip(idle, (cell for cell in places if cell not in taken), strict=False))


def _bystanders(
    targets: dict[SimTile, Cell], wanted: list[Cell], stage: Stage
) -> dict[SimTile, Cell]:
    """Return where all other lying tiles end up. One that is in the way makes room."""
    lying = {tile: cell for cell, tile in stage.table.tiles.items() if tile not in targets}
    found, in_the_way, taken = {}, [], set(targets.values())
    for tile, cell in (lying | _passengers(targets, stage)).items():
        may_fill = not stage.game or tile.firmware == stage.firmware
        if cell in taken or (cell in wanted and not may_fill):
            in_the_way.append(tile)
        else:
            found[tile] = cell
            taken.add(cell)
    taken |= {*wanted, *(tile.cell for tile in stage.places.tiles.values() if tile.lifted)}
    for tile in in_the_way:
        # An AI tile has to touch the board, and a spare would only confuse its players.
        is_spare = bool(stage.game) and tile.firmware == stage.firmware
        found[tile] = _nearest_free(tile.cell, wanted, taken, 2 if is_spare else 1)
        taken.add(found[tile])
    return found


def _nearest_free(start: Cell, board: Iterable[Cell], taken: Collection[Cell], steps: int) -> Cell:
    """Return a cell that lies so many steps from the board, or more if all those are taken."""
    reached = set(board)
    while True:
        rim = {other for cell in reached for other in neighbours(cell)} - reached
        steps -= 1
        if steps <= 0 and (free := rim.difference(taken)):
            return min(free, key=lambda cell: (distance(cell, start), cell))
        reached |= rim


def _passengers(targets: dict[SimTile, Cell], stage: Stage) -> dict[SimTile, Cell]:
    """A tile with no place of its own, such as an AI's, goes along with one that it touches."""
    if all(tile.cell == target for tile, target in targets.items()):
        return {}
    taken, lying = set(targets.values()), stage.table.tiles
    found = {}
    steps = [(tile, _minus(tile.cell, to)) for tile, to in targets.items() if not tile.lifted]
    for tile, back in sorted(steps, key=lambda each: each[1] != (0, 0)):
        for cell in neighbours(tile.cell):
            other, target = lying.get(cell), _minus(cell, back)
            if other and other not in targets and other not in found and target not in taken:
                found[other] = target
                taken.add(target)
    return found


def _is_one_piece(cells: Collection[Cell]) -> bool:
    return len(hops_from(list(cells)[:1], cells)) == len(cells)


def _numbers(tiles: Iterable[SimTile]) -> tuple[int, ...]:
    return tuple(tile.number for tile in tiles)


def _minus(cell: Cell, other: Cell) -> Cell:
    return cell[0] - other[0], cell[1] - other[1]
