"""Principal-variation search to one depth, on a stack of frames. It can pause after any step.

A ply tries only its likeliest moves, and the later of those less deeply. It goes on to all the
others if each of them loses, so a win that it reports is forced. A frame's values are those of the
side to move there. All the other players are one side.

The transposition table is cleared for each move. Two positions that share a 30-bit signature are
taken for one, which is the only way that a reported win can be false.
"""

from hexgames.hexxagon.kernels.board import (
    JUMPS_MADE,
    KEY,
    KEYS,
    KEYS_A_CELL,
    PASS,
    PIECES,
    PLAYER,
    PLIES,
    RECORD,
    RECORDS,
    UNDO,
    WALL,
    WORK,
    play,
)
from hexgames.hexxagon.kernels.evaluation import LOST, OVER, PIECE, TOP, WON, evaluate
from hexgames.hexxagon.kernels.moves import (
    ENTRIES,
    HINT,
    KILLER,
    LISTED,
    MOVE_MASK,
    ROOM,
    SCORE_SHIFT,
    list_moves,
    next_legal,
)
from hexgames.hexxagon.rules import MOST_JUMPS
from hextile.compat import const
from hextile.viper import micropython, ptr8, ptr32

MOST_MOVES = const(24)

# A frame starts with its list of moves, which has one spare entry for a move from outside it.
ALPHA = const(ENTRIES + MOST_MOVES + 1)
BETA = const(ALPHA + 1)
BEST = const(BETA + 1)
DEPTH = const(BEST + 1)
TRIED = const(DEPTH + 1)  # How many moves, or `_UNOPENED`.
_CURRENT = const(TRIED + 1)  # Where the entry of the move being tried is.
_IS_PROBE = const(_CURRENT + 1)  # Whether that move must be searched again if it looks good.
_BOUND = const(_IS_PROBE + 1)
_SIGNATURE = const(_BOUND + 1)
LINE_LENGTH = const(_SIGNATURE + 1)
LINE = const(LINE_LENGTH + 1)
FRAME = const(LINE + PLIES)
# After the frames.
PLY = const((PLIES + 1) * FRAME)
NODES = const(PLY + 1)
STACK_WORDS = const(NODES + 1)

# The transposition table's entries are two words: a move under the rest of its position's
# signature, and a value under its depth and bound.
_SLOTS = const(2048)
TABLE_WORDS = const(2 * _SLOTS)
_AT_MOST = const(1)
_AT_LEAST = const(2)

_UNOPENED = const(1 << 20)
_UNKNOWN = const(-1)
ENDING_CELLS = const(4)
_BREADTH = const(2)  # A ply lists this many moves, and more for each ply of depth left.
_BREADTH_A_PLY = const(2)
_MARGIN = const(PIECE // 2)  # How far each ply of search is trusted to move a value.
_FULL_MOVES = const(2)  # Later ones are probed one ply less deeply,
_LATE_MOVES = const(6)  # and from here on, two.

_STEP_US = const(4)
_OPEN_US = const(16)
_CLOSE_US = const(10)
_IMPROVE_US = const(14)


@micropython.viper
def forget(stack: ptr32, table: ptr32) -> None:
    """Leave nothing of the last search, so that a move depends on its position alone."""
    for index in range(STACK_WORDS):
        stack[index] = 0
    for index in range(TABLE_WORDS):
        table[index] = 0


@micropython.viper
def run(stack: ptr32, board: ptr32, rings: ptr8, table: ptr32, until: int) -> bool:
    """Search on until the work reaches `until`. Return whether the root's frame is finished."""
    ply = stack[PLY]
    while board[WORK] < until:
        board[WORK] += _STEP_US
        frame = ply * FRAME
        tried = stack[frame + TRIED]
        depth = stack[frame + DEPTH]
        alpha = stack[frame + ALPHA]
        beta = stack[frame + BETA]

        # Each step finds this ply's value, or else goes down to the next with a window.
        value = _UNKNOWN
        if tried == _UNOPENED:
            stack[NODES] += 1
            stack[frame + LINE_LENGTH] = 0
            value = int(evaluate(board, ply))
            if value >= OVER:
                value -= OVER
            elif depth:
                value = int(_open(stack, board, rings, table, ply, value))
                if value == _UNKNOWN:
                    continue
        else:
            listed = stack[frame + LISTED]
            current = frame + ENTRIES + (tried if tried < listed else listed)
            move = -1
            if alpha < beta and stack[frame + BEST] < WON:
                if tried < listed:
                    move = stack[current] & MOVE_MASK
                elif stack[frame + BEST] <= LOST:
                    move = int(next_legal(stack, board, rings, ply, frame)) if tried else PASS
            if move >= 0:
                play(board, rings, ply, move)
                stack[current] = stack[current] & ~MOVE_MASK | move
                stack[frame + _CURRENT] = current
                stack[frame + TRIED] = tried + 1
                is_reduced = tried >= _FULL_MOVES and depth > 2
                is_narrowed = tried > 0 and depth > 1 and beta > alpha + 1
                stack[frame + _IS_PROBE] = 1 if is_reduced or is_narrowed else 0
                if is_reduced:
                    depth -= 2 if tried >= _LATE_MOVES and depth > 3 else 1
                if is_narrowed:
                    beta = alpha + 1
            elif ply:
                value = int(_close(stack, table, frame))
                board[WORK] += _CLOSE_US
            else:
                stack[PLY] = 0
                return True

        if value != _UNKNOWN:
            ply -= 1
            frame -= FRAME
        record = RECORDS + ply * RECORD
        is_same_side = board[record + PLAYER] == board[record + RECORD + PLAYER] or (
            board[record + PLAYER] > 1 and board[record + RECORD + PLAYER] > 1
        )
        if value != _UNKNOWN:
            if not is_same_side:
                value = TOP - value
            alpha = stack[frame + ALPHA]
            if value <= alpha or not stack[frame + _IS_PROBE]:
                play(board, rings, ply, UNDO)
                current = stack[frame + _CURRENT]
                stack[current] = value << SCORE_SHIFT | stack[current] & MOVE_MASK
                if value > stack[frame + BEST]:
                    stack[frame + BEST] = value
                if value > alpha:
                    _improve(stack, frame)
                    board[WORK] += _IMPROVE_US
                continue
            stack[frame + _IS_PROBE] = 0
            depth = stack[frame + DEPTH]
            beta = stack[frame + BETA]

        ply += 1
        frame += FRAME
        stack[frame + TRIED] = _UNOPENED
        stack[frame + DEPTH] = depth - 1
        stack[frame + ALPHA] = alpha if is_same_side else TOP - beta
        stack[frame + BETA] = beta if is_same_side else TOP - alpha
    stack[PLY] = ply
    return False


@micropython.viper
def _open(stack: ptr32, board: ptr32, rings: ptr8, table: ptr32, ply: int, estimate: int) -> int:
    """Return a ply's value if it needs no search. Or else list its moves, and return `_UNKNOWN`."""
    frame = ply * FRAME
    record = RECORDS + ply * RECORD
    depth = stack[frame + DEPTH]
    alpha = stack[frame + ALPHA]
    beta = stack[frame + BETA]
    board[WORK] += _OPEN_US

    # The wall has no owner, so its keys stand for the turn.
    signature = board[KEY] ^ board[KEYS + WALL * KEYS_A_CELL + board[record + PLAYER]]
    if board[record + JUMPS_MADE] >= MOST_JUMPS - PLIES:
        signature ^= board[KEYS + board[record + JUMPS_MADE] * KEYS_A_CELL] >> 1
    slot = (signature & _SLOTS - 1) * 2
    is_known = (table[slot] ^ signature) >> SCORE_SHIFT == 0
    is_ending = board[PIECES] <= ENDING_CELLS
    if beta == alpha + 1:
        if is_known and table[slot + 1] >> SCORE_SHIFT + 2 >= depth:
            value: int = table[slot + 1] & MOVE_MASK
            if table[slot + 1] >> SCORE_SHIFT & (_AT_LEAST if value > alpha else _AT_MOST):
                return value
        margin = depth * _MARGIN
        is_hopeless = estimate + margin <= alpha or estimate - margin >= beta
        if is_hopeless and not is_ending and alpha > LOST and beta < WON:
            return estimate

    room = _BREADTH + depth * _BREADTH_A_PLY
    stack[frame + ROOM] = room if room < MOST_MOVES else MOST_MOVES
    stack[frame + HINT] = table[slot] & MOVE_MASK if is_known else PASS
    if is_ending or not int(list_moves(stack, board, rings, ply, frame, 0)):
        list_moves(stack, board, rings, ply, frame, 1)
    stack[frame + _SIGNATURE] = signature
    stack[frame + _BOUND] = _AT_MOST
    stack[frame + BEST] = 0
    stack[frame + TRIED] = 0
    return _UNKNOWN


@micropython.viper
def _improve(stack: ptr32, frame: int) -> None:
    """Make the move just tried the frame's best: first in its list, and the start of its line."""
    place = stack[frame + _CURRENT]
    entry = stack[place]
    value = entry >> SCORE_SHIFT
    stack[frame + ALPHA] = value
    stack[frame + _BOUND] = _AT_LEAST if value >= stack[frame + BETA] else _AT_LEAST | _AT_MOST
    if value >= WON:
        stack[frame + _BOUND] = _AT_LEAST
    # Among moves that all lose, the one that held out at the last depth stays first.
    if value <= LOST and stack[frame + LINE_LENGTH]:
        return
    while place > frame + ENTRIES:
        stack[place] = stack[place - 1]
        place -= 1
    stack[place] = entry
    stack[frame + KILLER] = entry & 0xFF
    length = stack[frame + FRAME + LINE_LENGTH]
    stack[frame + LINE_LENGTH] = length + 1
    stack[frame + LINE] = entry & MOVE_MASK
    for index in range(frame + LINE, frame + LINE + length):
        stack[index + 1] = stack[index + FRAME]


@micropython.viper
def _close(stack: ptr32, table: ptr32, frame: int) -> int:
    """Remember a finished frame, and return its value."""
    signature = stack[frame + _SIGNATURE]
    slot = (signature & _SLOTS - 1) * 2
    depth = stack[frame + DEPTH]
    best: int = stack[frame + BEST]
    # A deeper entry saved more work, but one that is never replaced grows stale.
    if table[slot + 1] >> SCORE_SHIFT + 2 <= depth + 1:
        table[slot] = signature & ~MOVE_MASK | stack[frame + ENTRIES] & MOVE_MASK
        table[slot + 1] = (depth << 2 | stack[frame + _BOUND]) << SCORE_SHIFT | best
    return best
