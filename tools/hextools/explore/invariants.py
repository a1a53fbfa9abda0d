"""What must hold after every change to a tile, and at the end of a fair run.

A turned or swapped tile is excused a false place until it leaves the game or learns its own. After
a survey's verdict a place may be true under a symmetry of the shape. If that survey missed a tile,
or a tile moved while it was in force, only settled tiles are held to their places. A power cut may
take back the last settled move only if no tile on the board has saved it.
"""

from itertools import product

from hexsim.geometry import Cell, step
from hextile.cluster.fit import PARTIAL_FIT, WHOLE_FIT
from hextile.cluster.map import direction_of, parent_of
from hextools.explore import tiles
from hextools.explore.board import NAMES, TIMEOUTS, Board, Mechanics
from hextools.explore.rules import state_after
from hextools.explore.tiles import TileState

_MOST_ROUNDS = 400
# A tile that waits in vain may keep drawing random numbers, and so never seem stuck.
_ROUNDS_A_TIMEOUT = 10
_WAITS = (tiles.wait_quietly, *TIMEOUTS.values())


class InvariantError(Exception):
    """The firmware did what docs/internals/protocol.md says that it does not."""


class InvariantChecker:
    """Judges one game, whose map was made by a wave from the first of `cells`."""

    def __init__(self, cells: tuple[Cell, ...], map: bytearray) -> None:
        self._fits = _fits_of(cells, map)
        self._states: dict[bytes, bytes] = {}

    def check(self, board: Board, index: int, old: TileState) -> Board:
        """Judge a tile that has just changed. Return the board with what must be remembered."""
        new = board.tiles[index]
        board = self._check_place(board, index)
        if new.version and (new.version != old.version or new.state != old.state):
            if fault := self._find_fault(board, old, new):
                raise InvariantError(f"{fault}: {NAMES[index]} holds moves {list(new.moves)}")
            board = board._replace(held=board.held | {(index, new.moves)})
        if new.saved != old.saved:
            if new.saved is None or not new.saved.startswith(old.saved or b""):
                raise InvariantError(f"a saved move is undone: in the flash of {NAMES[index]}")
            board = _promise(board, index, new.saved)
        if new.is_settled or new.is_final:
            if new.saved != new.moves and not new.is_saving:
                raise InvariantError(f"not saved: {NAMES[index]} has settled on {list(new.moves)}")
            board = _promise(board, index, new.moves)
        return board

    def check_end(self, board: Board) -> bool:
        """Judge the end of a fair run. Return False if it is excused for having lost the game."""
        if not board.promised and all(t.saved is None and not t.version for t in board.tiles):
            return False
        held = [list(tile.moves) if tile.version else None for tile in board.tiles]
        versions = {tile.version for tile in board.tiles}
        if len(versions) > 1 or not all(tile.is_settled for tile in board.tiles):
            raise InvariantError(f"no recovery: a fair run ends unsettled, with moves {held}")
        if not board.tiles[0].moves.startswith(board.promised):
            raise InvariantError(
                f"a settled move is lost: a fair run ends on {held[0]}, not {list(board.promised)}"
            )
        places = [tile.place for tile in board.tiles]
        truths = [self._true_places(board, index) for index in range(len(places))]
        if tuple(places) not in zip(*truths, strict=True):
            raise InvariantError(f"placement: a fair run ends with cells and headings {places}")
        return True

    def _true_places(self, board: Board, index: int) -> list[tuple[int, int]]:
        """Return a tile's cell and heading as mapped, then under each symmetry that is allowed."""
        fits = self._fits if board.was_refitted else self._fits[:1]
        return [(cells[index], (board.headings[index] + turn) % 6) for cells, turn in fits]

    def _check_place(self, board: Board, index: int) -> Board:
        tile = board.tiles[index]
        if board.was_moved and tile.verdict in (PARTIAL_FIT, WHOLE_FIT):
            was_misled = board.was_misled or tile.verdict == PARTIAL_FIT
            board = board._replace(was_refitted=True, was_misled=was_misled)
        # A survey that was misled can only guess, but no tile may settle on a wrong guess.
        is_sure = tile.is_settled if board.was_misled else tile.place
        truths = self._true_places(board, index)
        if board.unaware >> index & 1:
            if tile.place in (None, truths[0]):
                board = board._replace(unaware=board.unaware & ~(1 << index))
        elif is_sure and tile.place not in truths:
            raise InvariantError(
                f"placement: {NAMES[index]} takes its cell and heading for {tile.place}, "
                f"not {truths[0]}"
            )
        return board

    def _find_fault(self, board: Board, old: TileState, new: TileState) -> str | None:
        moves = new.moves
        was_clicked = all(moves.count(move) <= board.clicked.count(move) for move in moves)
        if new.state != state_after(moves) or not was_clicked:
            return "illegal play"
        if self._states.setdefault(new.version, new.state) != new.state:
            return "one version with two states"
        if old.version and _rank(new) <= _rank(old):
            return "the version fell"
        if moves and any(
            (other, moves[:-1]) not in board.held for other in range(len(board.tiles))
        ):
            return "a move before every cell held the last"
        if not board.was_cut and not moves.startswith(old.moves[:-1]):
            return "more than one move rolled back"
        return None


def _rank(tile: TileState) -> tuple[int, bool, bytes]:
    return len(tile.moves), tile.is_final, tile.version


def _promise(board: Board, index: int, moves: bytes) -> Board:
    """Note moves that a tile has saved, or knows to be settled."""
    if board.promised.startswith(moves):
        return board
    if not moves.startswith(board.promised):
        raise InvariantError(
            f"a settled move is undone: {NAMES[index]} keeps {list(moves)} "
            f"in place of {list(board.promised)}"
        )
    return board._replace(promised=moves)


def _fits_of(cells: tuple[Cell, ...], map: bytearray) -> list[tuple[list[int], int]]:
    """Return each way to lay the map on the tiles, as cells and a turn. The wave's is first."""
    fits = []
    for turn, root in product(range(6), cells):
        places = [root]
        for cell in range(1, len(cells)):
            places.append(step(places[parent_of(map, cell)], (direction_of(map, cell) - turn) % 6))
        if set(places) == set(cells):
            fits.append(([places.index(place) for place in cells], turn))
    return fits


def run_fairly(mechanics: Mechanics, board: Board) -> Board:
    """Take every lossless step in turn, and wait longer while stuck, until no wait helps."""
    stuck = None
    waits = iter(_WAITS)
    for rounds in range(1, _MOST_ROUNDS):
        before = board
        for next_step in mechanics.lossless_steps(before):
            board = next_step.take(board, *next_step.arguments)
        if board == before:
            if board != stuck:
                stuck, waits = board, iter(_WAITS)
            wait = next(waits, None)
            if not wait:
                return board
        elif rounds % _ROUNDS_A_TIMEOUT == 0:
            wait = tiles.time_out
        else:
            continue
        for index in range(len(board.tiles)):
            board = mechanics.give(board, index, wait)
    raise InvariantError("no recovery: a fair run never comes to rest")
