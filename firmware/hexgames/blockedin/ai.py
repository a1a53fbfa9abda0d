"""BlockedIn's four agents. Each is an order of preference over the same list of placements.

Pieces are ranked first, then corners, then what a placement does, so an agent whose wish cannot
be met falls back on the next best, and passes only when nothing fits at all. Each chooses at
random among equals. This is how we read the authors' descriptions:

- `room` plays the largest that fits of five random pieces, in the longest free straight run. A run
  is a line of cells open to the mover, through one of their corners.
- `utility` tries every corner, piece and orientation. Size, enemy corners blocked and own corners
  made count equally.
- `blocker` plays the largest of ten random pieces, at a corner within three steps of an enemy's. It
  covers as many enemy corners as it can.
- `centre` plays one of its five most awkward pieces, at the corner nearest the centre that has room
  for its largest. Larger pieces are more awkward, then those with fewer ways to lie.
"""

from hexgames.blockedin.placements import Placements
from hextile.compat import TYPE_CHECKING, const

if TYPE_CHECKING:
    from typing import ClassVar

    from hexgames.blockedin.rules import Rules
    from hextile.random import Random

_ROOM = const(1)
_UTILITY = const(2)
_BLOCKER = const(3)
_CENTRE = const(4)

# The parts of a rank, from the least telling to the most.
_MOST_MERIT = const(63)
_SIZE = const(1 << 6)
_CORNER = const(1 << 9)
_BEST_CORNER = const((1 << 18) - 1)
_LARGEST = const(1 << 27)
_FAVOURED = const(1 << 28)

_CORNER_BITS = const(0x55)

_SLICE_US = const(6000)
_TRY_US = const(260)
_PIECE_US = const(450)
_CORNER_US = const(6000)
_MERIT_US = const(1700)


class Mind:
    levels: "ClassVar[int]" = 4

    def __init__(self, rules: "Rules", random: "Random") -> None:
        self._rules = rules
        self._random = random
        self._placements = Placements(rules)
        self._state = bytearray(rules.state_bytes)
        self._trial = bytearray(rules.state_bytes)
        self._level = self._enemy_corners = self._favoured = self._largest = self._work = 0
        self._rated = self._rating = self._rank = self._best = self._equals = self.move = 0

    def begin(self, state: bytearray, level: int) -> None:
        self._state[:] = state
        self._level = level
        hand = self._rules.hand(state, state[-1])
        self._placements.begin(self._state, hand)
        self._enemy_corners = _CORNER_BITS ^ 1 << 2 * state[-1] - 2
        self._favour(hand)
        self._rated = self._best = -1
        self.move = 0

    def step(self) -> bool:
        placements = self._placements
        self._work = 0
        while self._work < _SLICE_US:
            if placements.tries:
                self._work += _TRY_US
                move = placements.next_try()
                if move:
                    self._consider(move)
            elif placements.next_piece():
                self._rank_piece()
            else:
                return True
        return False

    def selection(self) -> int:
        return self.move

    def _favour(self, hand: int) -> None:
        """Choose the pieces to try first: five or ten at random, or the five most awkward."""
        left = 0
        for piece in range(self._rules.pieces, 0, -1):
            if hand >> piece - 1 & 1:
                left += 1
                largest = piece
        self._largest = self._rules.size(largest)
        level = self._level
        wanted = 0 if level == _UTILITY else 10 if level == _BLOCKER else 5
        self._favoured = 0
        for bit in range(self._rules.pieces):
            if wanted and hand >> bit & 1:
                left -= 1
                if level == _CENTRE or self._random.random(left) < wanted:
                    self._favoured |= 1 << bit
                    wanted -= 1

    def _rank_piece(self) -> None:
        """Rank the piece and corner at the cursor, and skip them if they cannot be the best."""
        placements = self._placements
        level = self._level
        self._work += _PIECE_US
        self._rank = rank = 0
        if level == _UTILITY:
            return
        if self._rated != placements.corner:
            self._rated = corner = placements.corner
            self._work += _CORNER_US
            self._rating = self._near_enemy(corner) if level == _BLOCKER else self._rate(corner)
        if self._favoured >> placements.piece - 1 & 1:
            rank = _FAVOURED
        if level == _CENTRE and placements.size == self._largest:
            rank += _LARGEST
        self._rank = rank = rank + self._rating * _CORNER + placements.size * _SIZE
        if rank + _MOST_MERIT < self._best:
            placements.tries = 0

    def _consider(self, move: int) -> None:
        rules = self._rules
        size = self._placements.size
        rank = self._rank
        self._work += _TRY_US
        if self._level == _UTILITY or self._level == _BLOCKER:
            for index in range(size):
                blocked = self._state[rules.laid[index]] & self._enemy_corners
                while blocked:
                    blocked &= blocked - 1
                    rank += 1
        if self._level == _UTILITY:
            self._work += _MERIT_US
            self._trial[:] = self._state
            rank += size + rules.stamp(self._trial, size)
        if rank > self._best:
            self._best = rank
            self._equals = 0
        if rank == self._best:
            if not self._random.random(self._equals):
                self.move = move
            self._equals += 1

    def _rate(self, corner: int) -> int:
        """Rate a corner by its longest free run, or by how evenly the rim lies around it."""
        half = self._rules.grid.degree >> 1
        longest = off_centre = 0
        for direction in range(half):
            ahead = self._run(corner, direction)
            behind = self._run(corner, direction + half)
            longest = max(longest, ahead + behind)
            off_centre += (ahead - behind) ** 2
        return longest if self._level == _ROOM else max(_BEST_CORNER - off_centre, 0)

    def _run(self, cell: int, direction: int) -> int:
        """Count the cells in a line from this one to the rim; for `room`, only the free ones."""
        grid = self._rules.grid
        barred = 2 << 2 * self._state[-1] - 2 if self._level == _ROOM else 0
        length = 0
        while cell != grid.wall and not self._state[cell] & barred:
            cell = grid.table[cell * grid.stride + direction]
            length += 1
        return length

    def _near_enemy(self, corner: int) -> int:
        """Return 1 if an enemy's corner is within three steps, else 0."""
        grid = self._rules.grid
        for first in range(corner * grid.stride, corner * grid.stride + grid.degree):
            near = grid.table[first]
            if near != grid.wall:
                for second in range(near * grid.stride, near * grid.stride + grid.degree):
                    if self._at_enemy(grid.table[second]):
                        return 1
        return 0

    def _at_enemy(self, cell: int) -> bool:
        """Return whether this cell or a neighbour is an enemy's corner."""
        grid = self._rules.grid
        if cell == grid.wall:
            return False
        state = self._state
        table = grid.table
        corners = state[cell] & ~state[cell] >> 1
        for entry in range(cell * grid.stride, cell * grid.stride + grid.degree):
            marks = state[table[entry]]
            corners |= marks & ~marks >> 1
        return corners & self._enemy_corners != 0
