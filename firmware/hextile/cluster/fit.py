"""Lays a game's map over the tiles that a survey has found, by a turn and a shift.

The best fit has a tile on every cell, and then leaves most tiles on the cells that they had. Each
turn is tried with two shifts. One brings the two centres together, which suits shuffled tiles. The
other is the one that most tiles ask for, which suits a board with tiles to spare or to come.
"""

from hextile.cluster.grid import KEY_MASK, STEPS
from hextile.cluster.map import MAX_CELLS
from hextile.compat import TYPE_CHECKING, const

if TYPE_CHECKING:
    from hextile.cluster.grid import MapGrid

# A tile's record is its q, its r and its vote, which is the cell that it had or one of these.
RECORD_BYTES = const(3)
BLANK = const(MAX_CELLS)
OTHER_GAME = const(MAX_CELLS + 1)
IN_SETUP = const(MAX_CELLS + 2)

# Verdicts.
NO_FIT = const(0)
PARTIAL_FIT = const(1)
WHOLE_FIT = const(2)
CALLED_OFF = const(3)  # The asker has lost the map, which says nothing of how the tiles lie.

_WHOLE_SCORE = const(4 * MAX_CELLS)
_PASSES_A_TURN = const(3)
_LAST_PASS = const(6 * _PASSES_A_TURN)


class Fit:
    """Each `step` goes through the records once.

    Attributes:
        turn, shift: The best so far.
    """

    def __init__(self, grid: "MapGrid", records: bytearray) -> None:
        self.turn = self.shift = self._score = self._pass = 0
        self._grid = grid
        self._records = records
        self._centred = self._favourite = 0
        self._is_own_board = False

    def begin(self, cell: int) -> None:
        """The surveying tile's present place is tried first, and so wins a tie."""
        self._pass = self._score = -1
        self._favourite = self._grid.keys[cell]

    def step(self) -> bool:
        """Return whether the best is known."""
        turn = self._pass // _PASSES_A_TURN
        if self._pass < 0:
            self._try(0, self._favourite)
        elif self._pass % _PASSES_A_TURN == 0:
            self._find_shifts(turn)
        else:
            self._try(turn, self._centred if self._pass % _PASSES_A_TURN == 1 else self._favourite)
        self._pass += 1
        return self._pass == _LAST_PASS

    def verdict(self) -> int:
        """A game never takes tiles from one that more remember, nor part of a table by a few.

        A whole board on which nearly all remember the game is its own, whatever lies beside it.
        Tiles in setup count against a game unless they have its very shape, as a stray click
        just after power returns must not hide it.
        """
        if self._is_own_board:
            return WHOLE_FIT
        records = self._records
        ours = others = in_setup = 0
        for at in range(2, len(records), RECORD_BYTES):
            ours += records[at] < BLANK
            others += records[at] == OTHER_GAME
            in_setup += records[at] == IN_SETUP
        tiles = len(records) // RECORD_BYTES
        is_whole = self._score >= _WHOLE_SCORE
        if not (is_whole and tiles == self._grid.count):
            others += in_setup
        if ours < others or tiles < 2:
            return NO_FIT
        if is_whole:
            return WHOLE_FIT
        return PARTIAL_FIT if 2 * ours > tiles else NO_FIT

    def _find_shifts(self, turn: int) -> None:
        records = self._records
        keys = self._grid.keys
        q_step = STEPS[turn]
        r_step = STEPS[(turn + 1) % 6]
        q_sum = r_sum = lead = 0
        for at in range(0, len(records), RECORD_BYTES):
            q = (records[at] ^ 128) - 128
            r = (records[at + 1] ^ 128) - 128
            q_sum += q
            r_sum += r
            if records[at + 2] < self._grid.count:
                # Boyer and Moore's vote: a shift that most ask for is left standing.
                shift = (keys[records[at + 2]] - q * q_step - r * r_step) & KEY_MASK
                if not lead:
                    self._favourite = shift
                lead += 1 if shift == self._favourite else -1
        for _ in range(turn):
            q_sum, r_sum = -r_sum, q_sum + r_sum
        tiles = len(records) // RECORD_BYTES
        cells = self._grid.count
        q = _rounded(self._grid.q_sum * tiles - q_sum * cells, tiles * cells)
        r = _rounded(self._grid.r_sum * tiles - r_sum * cells, tiles * cells)
        self._centred = (q + r * STEPS[1]) & KEY_MASK

    def _try(self, turn: int, shift: int) -> None:
        records = self._records
        grid = self._grid
        q_step = STEPS[turn]
        r_step = STEPS[(turn + 1) % 6]
        covered = unmoved = ours = others = 0
        for at in range(0, len(records), RECORD_BYTES):
            q = (records[at] ^ 128) - 128
            r = (records[at + 1] ^ 128) - 128
            cell = grid.cell_at(q * q_step + r * r_step + shift)
            if cell != MAX_CELLS:
                covered += 1
                vote = records[at + 2]
                if vote < BLANK:
                    ours += 1
                    unmoved += cell == vote
                elif vote == OTHER_GAME:
                    others += 1
        # Another game's board of the same shape may touch ours.
        is_whole = covered >= grid.count and ours >= others
        score = covered + 2 * unmoved + _WHOLE_SCORE * is_whole
        if score > self._score:
            self._score = score
            self._is_own_board = is_whole and 4 * ours > 3 * covered
            self.turn = turn
            self.shift = shift


def _rounded(dividend: int, divisor: int) -> int:
    return (2 * dividend + divisor) // (2 * divisor)
