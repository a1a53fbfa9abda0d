"""Alchemize as a tree for the shared search, with its evaluation."""

from hexgames.alchemize.rules import GEM, GEM_MARKS
from hextile.compat import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from hexgames.alchemize.rules import Rules

_SECURED_WORTH = const(100)

_CELL_US = const(16)
_CALL_US = const(70)
_POUR_US = const(260)
_GEM_US = const(130)


class Tree:
    """Keeps a whole state for each ply, since copying one costs less than taking a move back."""

    def __init__(self, rules: "Rules", plies: int) -> None:
        self.rules = rules
        self.work = self._player = 0
        self._secure = False
        self.states = [bytearray(rules.state_bytes) for _ in range(plies + 1)]
        self._cells = [0] * (plies + 1)
        self._unseen = [0] * (plies + 1)

    def begin(self, state: bytearray, first: int, secure: bool) -> None:
        """Set the root, the cell that moves are listed from, and whether secured gems count."""
        self.states[0][:] = state
        self._player = state[-1]
        self._secure = secure
        for ply in range(len(self._cells)):
            self._cells[ply] = first

    def enter(self, ply: int, depth: int) -> int:
        # Listing goes on from the last move made at this ply: if that was enough to refute one
        # line, it will likely refute the next.
        self._unseen[ply] = self.rules.grid.count
        self.work += _CALL_US
        turn = self.states[ply][-1]
        return 1 if turn == self._player else -1 if turn else 0

    def next_move(self, ply: int, bound: int) -> int:
        state = self.states[ply]
        count = self.rules.grid.count
        cell = self._cells[ply]
        unseen = before = self._unseen[ply]
        if unseen < count:
            cell = (cell + 1) % count
        while unseen and state[cell] >= GEM:
            cell = (cell + 1) % count
            unseen -= 1
        self.work += _CALL_US + (before - unseen) * _CELL_US
        if not unseen:
            return -1
        self._cells[ply] = cell
        self._unseen[ply] = unseen - 1
        return cell

    def make(self, ply: int, move: int) -> None:
        state = self.states[ply + 1]
        state[:] = self.states[ply]
        self.rules.pour(state, move)
        self.work += _POUR_US

    def unmake(self, ply: int, move: int) -> None:
        pass

    def evaluate(self, ply: int) -> int:
        state = self.states[ply]
        lead = self.rules.lead(state)
        self.work += 2 * _CALL_US
        if self._secure:
            lead += _SECURED_WORTH * (self._secured(state, 1) - self._secured(state, 2))
        return lead if self._player == 1 else -lead

    def _secured(self, state: bytearray, player: int) -> int:
        """Count a player's gems that have no empty neighbour."""
        grid = self.rules.grid
        table = grid.table
        degree = grid.degree
        secured = 0
        cell = state.find(GEM_MARKS[player], 0, grid.count)
        while cell >= 0:
            for entry in range(cell * degree, (cell + 1) * degree):
                if state[table[entry]] < GEM:
                    break
            else:
                secured += 1
            self.work += _GEM_US
            cell = state.find(GEM_MARKS[player], cell + 1, grid.count)
        return secured
