"""Shows a match in a terminal: live and in colour, or as plain lines when piped."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from hexsim.geometry import Cell
from hextools.layout import PLAYER_NAMES
from hextools.match.match import Match
from hextools.match.scorer import Played

_FRAME_S = 1 / 15


def describe_move(number: int, played: Played) -> str:
    cells = " -> ".join(map(str, played.move)) or "passes"
    return f"{number}. {PLAYER_NAMES[played.player]} {cells}"


def summary(match: Match) -> list[str]:
    table, final = match.table, match.positions[-1]
    winner = final.winner()
    verdict = f"{PLAYER_NAMES[winner].capitalize()} wins" if winner else "A draw"
    if len(match.seats) == 1:
        verdict = "Game over"
    agreement = "agree" if match.tiles_agree() else "DO NOT agree"
    return [
        f"{verdict} after {len(match.moves)} moves: {_scores(match)}.",
        f"All {len(match.board)} tiles {agreement}, and the referee checked every move.",
        f"{table.seconds:.1f} simulated seconds, {table.frames_sent:,} frames sent, "
        f"{table.frames_lost:,} lost, trace {table.trace_hash}",
    ]


@contextmanager
def plain_lines(match: Match) -> Iterator[None]:
    """Print each move once no rival can replace it."""
    printed = 0

    def print_moves(hold_back: int = 1) -> None:
        nonlocal printed
        for played in match.moves[printed : max(len(match.moves) - hold_back, 0)]:
            printed += 1
            print(describe_move(printed, played), flush=True)

    match.on_step = print_moves
    try:
        yield
    finally:
        print_moves(hold_back=0)


@contextmanager
def live_board(match: Match, console: Console, speed: float) -> Iterator[None]:
    """Draw the tiles' own lights, running at most `speed` times real time."""
    started_s = drawn_s = time.monotonic()
    with Live(_scene(match), console=console, auto_refresh=False) as live:

        def draw() -> None:
            nonlocal drawn_s
            time.sleep(max(0, started_s + match.table.seconds / speed - time.monotonic()))
            if time.monotonic() - drawn_s >= _FRAME_S:
                drawn_s = time.monotonic()
                live.update(_scene(match), refresh=True)

        match.on_step = draw
        yield
        live.update(_scene(match), refresh=True)


def _scene(match: Match) -> Group:
    status = "Setting up by clicks, then mapping"
    if match.positions:
        turn = match.positions[-1].turn
        status = f"{_scores(match)}; " + (f"{PLAYER_NAMES[turn]} to move" if turn else "game over")
    last = describe_move(len(match.moves), match.moves[-1]) if match.moves else ""
    return Group(*_rows(match), "", Text(f"{match.table.seconds:5.1f} s  {status}"), Text(last))


def _rows(match: Match) -> list[Text]:
    ai_tiles = set(match.ai_tiles.values())
    tiles = {tile.cell: tile for tile in (*ai_tiles, *match.table.tiles.values())}
    left = min(map(_column, tiles))
    numbers = [r for _, r in tiles]
    rows = {r: Text(no_wrap=True, overflow="crop") for r in range(min(numbers), max(numbers) + 1)}
    for cell, tile in sorted(tiles.items()):
        row = rows[cell[1]]
        row.pad_right(_column(cell) - left - len(row))
        row.append("AI" if tile in ai_tiles else "██", style=_blend(tile.lights))
    return list(rows.values())


def _column(cell: Cell) -> int:
    return 4 * cell[0] + 2 * cell[1]


def _blend(lights: Sequence[int]) -> str:
    # An LED's light is linear in its value and a screen's is not, hence the root.
    means = (sum(light >> shift & 255 for light in lights) / 6 for shift in (16, 8, 0))
    return "#" + "".join(f"{round(255 * (mean / 255) ** 0.6):02x}" for mean in means)


def _scores(match: Match) -> str:
    scores = match.positions[-1].scores()
    return ", ".join(f"{PLAYER_NAMES[player]} {points}" for player, points in scores.items())
