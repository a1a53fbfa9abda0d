"""Puts a mind's reasons in the layout's coordinates, as `bestmove --explain` prints them."""

from collections.abc import Iterable, Sequence
from typing import Any

from hexbuild.errors import InputError
from hexsim.geometry import Cell
from hextools.games.game import IllegalMoveError, Move
from hextools.games.hexxagon import GAME
from hextools.games.hexxagon.referee import HexxagonPosition
from hextools.games.probes.reasons import Candidate, Reasons

_PASS = 0xFFFF


def explanation(
    reasons: Reasons, chosen: Move | None, position: HexxagonPosition, cells: Sequence[Cell]
) -> dict[str, Any]:
    """`cells` are the coordinates of the cell numbers in the reasons' moves.

    Returns:
        how: A sentence on the way that it chose. Levels 3 and 4 say which level they played as.
        depth: The deepest search, in plies, that has scored a move.
        nodes: How many moves a search made at all depths, or how many levels 1 to 5 scored.
        ties: At levels 1 to 5, among how many equal best moves it drew at random.
        line: The chosen move and the replies that it expects. A skipped turn is no move.
        candidates: The moves that were scored at `depth`, best first. Each has `move`, `line`,
            `score`, `bound` and the `terms` that are not 0. Levels 6 and 7 judge the line's end by
            `pieces` (256 for each), `threat` and `luck` (0 to 15, to break ties). Level 8 counts in
            32nds of a piece, and its total is split into `pieces`, the lead at the line's end, and
            `prospects`, the rest. The originals have `move` and `reply`, and other searches have
            `evaluation`. A `cutoff` is only a bound, with no position behind it. At level 8, every
            move but the chosen one has such a bound, from a search up to two plies less deep.
        shallower: The candidates that time ran out before, as they were scored one ply less deep.
            Scores of different depths do not compare.
    """

    def ranked(candidates: Iterable[Candidate]) -> list[dict[str, Any]]:
        listed = [_to_json(candidate, position, cells) for candidate in candidates]
        return sorted(listed, key=lambda c: (-c["score"], c["move"] != chosen, c["bound"]))

    candidates = ranked(reasons.candidates)
    lines = (candidate["line"] for candidate in candidates if candidate["move"] == chosen)
    return {
        "how": reasons.how,
        "depth": reasons.depth,
        "nodes": reasons.nodes,
        "ties": reasons.ties,
        "line": next(lines, [chosen] if chosen else []),
        "candidates": candidates,
        "shallower": ranked(reasons.shallower),
    }


def _to_json(
    candidate: Candidate, position: HexxagonPosition, cells: Sequence[Cell]
) -> dict[str, Any]:
    line: list[Move] = []
    for number in candidate.line:
        # The referee passes over a blocked player by itself.
        if line and number == _PASS:
            continue
        try:
            move = GAME.read_move(number, cells, position)
            position = position.after(move)
        except IllegalMoveError as error:
            if not line:
                raise InputError(f"the mind scored the illegal move {number}: {error}") from None
            # A user's tree may spell a pass in its own way.
            break
        line.append(move)
    return {
        "move": line[0],
        "score": candidate.score,
        "bound": candidate.is_bound,
        "terms": {name: part for name, part in candidate.terms.items() if part},
        "line": line,
    }
