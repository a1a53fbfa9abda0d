"""Levels 1, 2 and 5: choose a move in two passes over the cells, with constant work a cell.

The first pass counts each cell's friends (our pieces beside it) and threats (enemy pieces in
reach). The second scores the moves onto each empty cell from those counts alone.
"""

from hextile.compat import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from hexgames.hexxagon.rules import Rules
    from hextile.random import Random

_SEATS = const(4)
_MOST_JUMPS = const(50)
_NEAR = const(6)
_STRIDE = const(18)
_JUMPS = const(-3)
_TURN = const(-1)

# Scores.
_CLONE = const(4)
_CAPTURE = const(8)
_EXPOSED = const(4)
_KNOCKOUT = const(200)
_WIN = const(1000)

# Work, in microseconds on an RP2040.
_COUNT_US = const(300)
_VISIT_US = const(40)
_TARGET_US = const(330)
_MOVE_US = const(110)
_JUDGE_US = const(200)


class Scan:
    """Chooses at random among the moves that a level scores highest."""

    def __init__(self, rules: "Rules", random: "Random") -> None:
        self.grid = rules.grid
        self._random = random
        self._state = bytearray(rules.state_bytes)
        self._friends = bytearray(rules.state_bytes)
        self._threats = bytearray(rules.state_bytes)
        self._pieces = bytearray(_SEATS + 1)
        self.begin(self._state, 1)

    def begin(self, state: bytearray, level: int) -> None:
        self._state[:] = state
        self._pieces[:] = b"\0\0\0\0\0"
        self._level = level
        self._cursor = self._ties = self.move = 0
        self._best = -2 * _WIN

    def run(self, work: int) -> bool:
        """Do about this much work, and return whether `move` is chosen."""
        count = self.grid.count
        while work > 0 and self._cursor < 2 * count:
            cell = self._cursor % count
            if self._cursor < count:
                self._count_around(cell)
                work -= _COUNT_US
            elif self._state[cell]:
                work -= _VISIT_US
            else:
                work -= self._weigh_moves(cell)
            self._cursor += 1
        return self._cursor == 2 * count

    def _count_around(self, cell: int) -> None:
        state = self._state
        table = self.grid.table
        player = state[_TURN]
        first = cell * _STRIDE
        friends = threats = 0
        for entry in range(first, first + _STRIDE):
            owner = state[table[entry]]
            if owner == player:
                friends += entry < first + _NEAR
            elif 0 < owner <= _SEATS:
                threats += 1
        self._friends[cell] = friends
        self._threats[cell] = threats
        self._pieces[state[cell]] += 1

    def _weigh_moves(self, target: int) -> int:
        """Offer every move onto an empty cell, and return the work that it took."""
        state = self._state
        table = self.grid.table
        player = state[_TURN]
        first = target * _STRIDE
        captured = captures = 0
        for side in range(_NEAR):
            owner = state[table[first + side]]
            if owner != player and 0 < owner <= _SEATS:
                captured |= 1 << side
                captures += 1
        work = _TARGET_US
        cloned = False
        hole = -1
        for entry in range(first, first + _STRIDE):
            origin = table[entry]
            jumps = entry >= first + _NEAR
            if state[origin] != player or (cloned and not jumps):
                continue
            cloned = True
            score = 0
            if self._level == 2:
                score = captures > 0 or not jumps
            elif self._level > 2:
                if hole < 0:
                    hole = self._worst_hole(target, captured, captures)
                    work += _JUDGE_US
                score = self._score(origin if jumps else -1, target, captures, hole)
            self._offer(origin << 8 | target, score)
            work += _MOVE_US
        return work

    def _worst_hole(self, target: int, captured: int, captures: int) -> int:
        """Return the most of our pieces that a reply beside the target would take."""
        table = self.grid.table
        # With the ring of captures doubled, each side finds the two that flank it by a shift.
        flanks = captured << 7 | captured << 1 | captured >> 5
        worst = 0
        for side in range(_NEAR):
            cell = table[target * _STRIDE + side]
            # Every captured piece was in reach of this cell, and threatens it no more.
            if not self._state[cell] and self._threats[cell] > captures:
                loss = self._friends[cell] + 1 + (flanks >> side & 1) + (flanks >> side + 2 & 1)
                if loss > worst:
                    worst = loss
        return worst

    def _score(self, vacated: int, target: int, captures: int, hole: int) -> int:
        clones = vacated < 0
        if not clones and self._threats[vacated] and self._friends[vacated] > hole:
            hole = self._friends[vacated]
        score = captures * _CAPTURE + clones * _CLONE - hole * _EXPOSED
        ends = self._pieces[0] == 1 if clones else self._state[_JUMPS] == _MOST_JUMPS - 1
        state = self._state
        player = state[_TURN]
        rival = 0
        for other in range(1, _SEATS + 1):
            left = self._pieces[other]
            if other != player and left:
                if ends or left <= captures:
                    for side in range(_NEAR):
                        left -= state[self.grid.table[target * _STRIDE + side]] == other
                    score += _KNOCKOUT * (not left)
                rival = max(rival, left)
        lead = self._pieces[player] + captures + clones - rival
        if lead and (ends or not rival):
            return lead + (_WIN if lead > 0 else -_WIN)
        return score

    def _offer(self, move: int, score: int) -> None:
        if score > self._best:
            self._best = score
            self._ties = 0
        if score == self._best:
            if not self._random.random(self._ties):
                self.move = move
            self._ties += 1
