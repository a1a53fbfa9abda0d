"""A tournament as tables and JSON."""

from dataclasses import asdict
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from hextools.arena.standings import Standing, Standings
from hextools.system.printing import printable

Rows = list[list[str]]
"""A table whose first row is its heading."""

_PIPED_COLUMNS = 1000


def headline(standings: Standings) -> str:
    plan = standings.plan
    games = f"{standings.games:,}"
    if standings.interrupted:
        games = f"interrupted after {games} of {plan.total_games:,}"
    return printable(
        f"{'failed: ' * standings.failed}{plan.game} on {plan.layout.name}, seed {plan.seed}, "
        f"{plan.opening_plies} opening plies: {games} games, 95% intervals"
    )


def forfeit_lines(standings: Standings) -> list[str]:
    unable = standings.unable
    return [
        f"{label} forfeited {player.forfeits:,} of {player.games:,} games"
        + ", and played none to its end" * (place in unable)
        for place, (label, player) in enumerate(
            zip(standings.plan.labels, standings.players, strict=True)
        )
        if player.forfeits
    ]


def tables(standings: Standings) -> list[Rows]:
    labels = standings.plan.labels
    players = [["Player", "Score", "Win-draw-loss", "Elo", "Points", "Ticks (most)"]]
    players += map(_player_row, labels, standings.players)
    pairs = [["Player", "Against", "Games", "Score"]]
    for pair in standings.pairs:
        score = _percent(pair.score, pair.score_interval)
        pairs.append([labels[pair.player], labels[pair.opponent], str(pair.games), score])
    forfeits = [["Forfeited by", "Games", "Reason"]]
    for (player, reason), games in standings.forfeits.items():
        forfeits.append([labels[player], str(games), reason])
    found = [players, pairs if len(labels) > 2 else [], _costs(standings), forfeits]
    filled = (rows for rows in (*found, _test(standings)) if len(rows) > 1)
    return [[list(map(printable, row)) for row in rows] for rows in filled]


def _costs(standings: Standings) -> Rows:
    heap = f"In a heap of {standings.plan.heap_bytes or 0:,} bytes"
    rows = [[heap, "Worst tick on an RP2040", "Time a move", "Worst move"]]
    for label, player in zip(standings.plan.labels, standings.players, strict=True):
        times_us = (player.worst_tick_us, player.us_per_move, player.worst_move_us)
        if measured := [f"{us / 1000:,.1f} ms" for us in times_us if us]:
            rows.append([label, *measured])
    return rows


def _test(standings: Standings) -> Rows:
    if not (evidence := standings.evidence):
        return []
    test, (first, second) = evidence.test, standings.plan.labels
    verdicts = {
        "H1": f"H1 accepted: {first} leads {second} by more than {test.elo0:g} Elo",
        "H0": f"H0 accepted: {first} leads {second} by less than {test.elo1:g} Elo, if at all",
        None: "none yet; it needs more games",
    }
    return [
        ["SPRT", f"H0: {test.elo0:+g} Elo, H1: {test.elo1:+g} Elo"],
        ["Alpha, beta", f"{test.alpha:g}, {test.beta:g}"],
        ["Pairs scoring 0 to 2", ", ".join(map(str, evidence.pentanomial))],
        ["LLR", "{:.2f} ({:.2f}, {:.2f})".format(evidence.llr, *test.llr_bounds)],
        ["Verdict", verdicts[evidence.verdict]],
    ]


def print_tables(standings: Standings) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_COLUMNS
    console.print(headline(standings))
    for heading, *rows in tables(standings):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for title in heading:
            table.add_column(title, overflow="fold")
        for row in rows:
            table.add_row(*row)
        console.print("", table)


def to_json(standings: Standings) -> dict[str, Any]:
    """Return the report of `arena --json`.

    Returns:
        ok: False if the tournament failed or was interrupted.
        game: The game's name.
        layout: The layout's name.
        seed: The seed.
        seats: How many players took part in each game.
        opening_plies: How many random moves started a game.
        engine: Where levels and minds ran.
        heap_bytes: Their heap on MicroPython, which is 229,000 by default, or null.
        games: How many games were played in all.
        interrupted: Whether the tournament was stopped early.
        players: Each has `name`, `games`, `wins`, `draws`, `losses`, `forfeits`, `score`,
            `score_interval`, `elo`, `elo_interval`, `mean_points`, `points_deviation`,
            `ticks_per_move` and `most_ticks`. A draw is a tie for first place. On MicroPython,
            `worst_tick_us` is a Pico's time for the longest call, with a collection if the call
            allocates. `us_per_move` and `worst_move_us` are the mean and the most for all calls of
            one move. What was not measured is null.
        pairs: Each has the `score` and `score_interval` of a `player` against an `opponent`, over
            their `games`. Both are given by their place in `players`, from 0.
        forfeits: Each has a `player`, a `reason` and a number of `games`.
        sprt: Null, or the test's `elo0`, `elo1`, `alpha` and `beta` with its result. `verdict` is
            `H0`, `H1`, or null if the games ran out first. `llr` is the log-likelihood ratio of H1
            to H0, and the test stops at `llr_bounds`. `pentanomial` counts the openings in which
            the first player scored 0, ½, 1, 1½ and 2.
    """
    plan = standings.plan
    return {
        "ok": not (standings.failed or standings.interrupted),
        "game": plan.game,
        "layout": plan.layout.name,
        "seed": plan.seed,
        "seats": plan.seats,
        "opening_plies": plan.opening_plies,
        "engine": "micropython" if plan.heap_bytes else "cpython",
        "heap_bytes": plan.heap_bytes,
        "sprt": standings.evidence and standings.evidence.to_json(),
        "games": standings.games,
        "interrupted": standings.interrupted,
        "players": [asdict(player) for player in standings.players],
        "pairs": [asdict(pair) for pair in standings.pairs],
        "forfeits": [
            {"player": player, "reason": reason, "games": games}
            for (player, reason), games in standings.forfeits.items()
        ],
    }


def _player_row(label: str, player: Standing) -> list[str]:
    ticks = player.ticks_per_move
    return [
        label,
        _percent(player.score, player.score_interval),
        f"{player.wins}-{player.draws}-{player.losses}",
        f"{player.elo:+z.0f} ±{player.elo_interval[1] - player.elo:.0f}",
        f"{player.mean_points:.1f}",
        f"{ticks:.1f} ({player.most_ticks})" if ticks else "-",
    ]


def _percent(share: float, interval: tuple[float, float]) -> str:
    return f"{share:.1%} ({100 * interval[0]:.0f}-{100 * interval[1]:.0f})"
