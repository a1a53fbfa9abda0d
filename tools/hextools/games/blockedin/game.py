"""Ties BlockedIn's firmware to its referee."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from hexgames.blockedin.pieces import POLYHEXES, ROW_BYTES
from hexgames.blockedin.squares import POLYOMINOES
from hexsim.geometry import Cell, hops_from, neighbours
from hextools.games.blockedin.referee import BlockedInPosition
from hextools.games.blockedin.shapes import Shape, pieces, shape_of
from hextools.games.game import Game, IllegalMoveError, Move
from hextools.games.kit import cell_of, first_player, require_board, require_seats, sides
from hextools.layout import Layout
from hextools.layout.seating import spread_seats

FEWEST_TILES = 12


class BlockedIn(Game[BlockedInPosition]):
    name = "blockedin"
    title = "BlockedIn"
    package = "hexgames.blockedin"
    default_layout = "hex:4"
    arena_layout = "square:20"
    arena_seats = 4
    player_counts = range(2, 5)
    level_names = ("room", "utility", "blocker", "centre")
    default_level = 2
    hint = "Click up to four joined tiles, one of them pulsing, in a shape that you have left."

    def seat(self, layout: Layout, players: int) -> Layout:
        require_board(self, layout, players, FEWEST_TILES)
        if layout.square:
            last = max(layout.owners)[0]
            corners = [(0, 0), (last, 0), (last, last), (0, last)][:: 2 if players == 2 else 1]
            layout = layout.with_owners(dict(zip(corners, range(1, players + 1), strict=False)))
        elif not layout.players:
            layout = spread_seats(layout, players)
        require_seats(layout, players)
        return layout

    def start(self, layout: Layout, seed: int) -> BlockedInPosition:
        return BlockedInPosition.first(layout, first_player(layout) or layout.players[0])

    def read_state(
        self, state: bytes, cells: Sequence[Cell], start: BlockedInPosition
    ) -> BlockedInPosition:
        marks = {0xAA | 1 << 2 * player - 2: player for player in start.hands}
        owners = {cell: marks[b] for cell, b in zip(cells, state, strict=False) if b in marks}
        names = _piece_names(start.layout.square)
        hands = {}
        for player in start.hands:
            bits = int.from_bytes(state[-4 * player : -4 * player + 3], "little")
            hands[player] = frozenset(name for bit, name in enumerate(names) if bits >> bit & 1)
        points = {player: state[-4 * player - 1] for player in start.hands}
        return replace(start, owners=owners, hands=hands, points=points, turn=state[-1])

    def read_move(self, move: int, cells: Sequence[Cell], before: BlockedInPosition) -> Move:
        if not move:
            return ()
        q, r = cell_of(move >> 9, cells)
        walk = _walks_on(cells, before.layout.square).get(move & 511)
        if walk is None:
            raise IllegalMoveError(f"move {move:#x} names no piece")
        return tuple(sorted((q + dq, r + dr) for dq, dr in walk))

    def write_move(self, move: Move, cells: Sequence[Cell], before: BlockedInPosition) -> int:
        shape = shape_of(move)
        for code, walk in _walks_on(cells, before.layout.square).items():
            if len(walk) == len(shape) and shape_of(walk) == shape:
                (q, r), (dq, dr) = min(move), min(walk)
                return cells.index((q - dq, r - dr)) << 9 | code
        return 0

    def clicks(self, move: Move) -> list[tuple[Cell, int]]:
        """A draft has to stay joined as it grows. A pass needs no click: the tiles make it."""
        joined = list(hops_from(move[:1], move))
        return [(cell, 1) for cell in joined] + [(cell, 2) for cell in joined[-1:]]

    def hint_for(self, position: BlockedInPosition, selection: int, cells: Sequence[Cell]) -> str:
        if not selection:
            return self.hint
        if flaw := self._flaw(position, selection, cells):
            return f"{flaw} Add a tile, or click one again to take it back."
        return "Double-click a tile of the board to place this shape, or click on to change it."

    def objection_to(
        self,
        click: tuple[Cell, int],
        position: BlockedInPosition,
        selection: int,
        cells: Sequence[Cell],
    ) -> str | None:
        cell, count = click
        if count > 1:
            return self._flaw(position, selection, cells) if selection else None
        if cell in position.owners:
            return "That tile is covered already."
        if position.layout.owners[cell] not in (0, position.turn):
            return "That tile is kept for another player's first shape."
        if any(position.owners.get(other) == position.turn for other in neighbours(cell)):
            return "Your shapes may touch only at their corners, never along an edge."
        return None

    def shapes_in_hand(self, position: BlockedInPosition, player: int) -> Mapping[Move, bool]:
        """They are read from the board, since the referee empties the hand of one who passes."""
        square = position.layout.square
        covered = {cell for cell, owner in position.owners.items() if owner == player}
        placed = set()
        while covered:
            # A player's shapes never share an edge.
            cells = tuple(hops_from([min(covered)], covered))
            placed.add(pieces(square)[shape_of(cells)])
            covered.difference_update(cells)
        return {name: name not in placed for name in sorted(_piece_names(square), key=len)}

    def why_out(self, position: BlockedInPosition, player: int) -> str | None:
        if position.hands[player]:
            return None
        is_blocked = any(self.shapes_in_hand(position, player).values())
        return "no shape fits" if is_blocked else "every shape is placed"

    def _flaw(self, position: BlockedInPosition, draft: int, cells: Sequence[Cell]) -> str | None:
        """A draft is written as a move, and only ever lies on open cells."""
        try:
            move = self.read_move(draft, cells, position)
        except IllegalMoveError:
            return "These tiles make no shape."
        if pieces(position.layout.square)[shape_of(move)] not in position.hands[position.turn]:
            return "You have used this shape already."
        try:
            position.after(move)
        except IllegalMoveError:
            return "This shape covers no pulsing tile."
        return None


def _walks_on(cells: Sequence[Cell], square: bool) -> dict[int, list[Cell]]:
    """Moves count directions from the one that leads from cell 0 to its lowest neighbour."""
    q, r = cells[0]
    steps = sides(square)
    offsets = ((x - q, y - r) for x, y in cells)
    return _walks(square, next(steps.index(offset) for offset in offsets if offset in steps))


@cache
def _walks(square: bool, north: int) -> dict[int, list[Cell]]:
    """Return the cells, counted from a move's own, for each `piece << 4 | orientation`."""
    rows = (POLYOMINOES if square else POLYHEXES).decode()
    steps = sides(square)
    walks = {}
    for piece, at in enumerate(range(0, len(rows), ROW_BYTES), 1):
        turns, faces, *digits = map(int, rows[at : at + ROW_BYTES].strip())
        for orientation in range(turns * faces):
            sign = 1 if orientation < turns else -1
            walk = [(0, 0)]
            for beside, direction in zip(digits[::2], digits[1::2], strict=True):
                dq, dr = steps[(sign * direction + orientation + north) % len(steps)]
                walk.append((walk[beside][0] + dq, walk[beside][1] + dr))
            walks[piece << 4 | orientation] = walk
    return walks


@cache
def _piece_names(square: bool) -> list[Shape]:
    """Return the referee's name for each of the firmware's pieces."""
    walks = _walks(square, 0)
    return [pieces(square)[shape_of(walk)] for code, walk in walks.items() if not code & 15]
