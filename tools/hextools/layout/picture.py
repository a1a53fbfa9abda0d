"""Layouts drawn as text: tiles two columns apart, and each row shifted by one."""

import re

from hexbuild.errors import InputError
from hexsim.geometry import Cell
from hexsim.limits import MAX_TILES
from hextools.layout.model import PLAYER_NAMES, Layout

_MARKS = ".RBGM"
_OWNERS = {mark: owner for owner, upper in enumerate(_MARKS) for mark in (upper, upper.lower())}
_TURN = re.compile(r"\s*turn\s*:\s*(.*)", re.IGNORECASE)
_PLAYERS = {colour: player for player, colour in PLAYER_NAMES.items()}


def parse_picture(text: str, name: str) -> Layout:
    """Read a picture. Its first tile is (0, 0), so indents and blank lines around it are moot."""
    owners: dict[Cell, int] = {}
    row = first_column = 0
    gap_line = turn = 0
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        drawn = line.partition("#")[0].rstrip()
        if not drawn:
            # A comment between rows is no row. A blank line might be one, so it is refused.
            if owners and "#" not in line:
                gap_line = gap_line or number
            continue
        if stated := _TURN.match(drawn):
            if turn:
                raise InputError(f"{name}, line {number}: the turn is given twice")
            if not (turn := _PLAYERS.get(stated[1].lower(), 0)):
                raise InputError(f"{name}, line {number}: the turn is red, blue, green or magenta")
            continue
        for found in re.finditer(r"[^ \u00a0-]", drawn):
            mark, column = found[0], found.start()
            place = f"{name}, line {number}, column {column + 1}"
            if mark == "\t":
                raise InputError(f"{place}: a tab has no fixed width; use spaces")
            if mark not in _OWNERS:
                raise InputError(f"{place}: unknown letter {mark!r}; use . R B G M, - or a space")
            if gap_line:
                raise InputError(
                    f"{name}, line {gap_line}: a blank line leaves the layout disconnected; "
                    "remove it, or write - for a row without tiles"
                )
            if not owners:
                row, first_column = 0, column
            q, off_grid = divmod(column - first_column - row, 2)
            if off_grid:
                raise InputError(
                    f"{place}: this tile is off the grid; tiles stand two columns apart, "
                    "and each row is shifted by one"
                )
            if len(owners) == MAX_TILES:
                raise InputError(f"{place}: a table takes at most {MAX_TILES:,} tiles")
            owners[q, row] = _OWNERS[mark]
        row += 1
    return Layout(name, owners, turn)


def draw_picture(layout: Layout) -> str:
    """Write a picture that reads back as the same shape, pieces and turn."""
    left = min(2 * q + r for q, r in layout.owners)
    rows: dict[int, str] = {}
    for (q, r), owner in sorted(layout.owners.items()):
        rows[r] = rows.get(r, "").ljust(2 * q + r - left) + _MARKS[owner]
    picture = "".join(rows.get(r, "-") + "\n" for r in range(min(rows), max(rows) + 1))
    return f"{picture}turn: {PLAYER_NAMES[layout.turn]}\n" if layout.turn else picture
