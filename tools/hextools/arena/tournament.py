"""Who plays whom, from which seat and which opening."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, groupby
from random import Random
from typing import Any

from hexbuild.errors import InputError
from hextools.arena.external import Program
from hextools.arena.match import Match, Performance, Player, award_by_points, start_seed
from hextools.arena.openings import draw_opening, find_opening
from hextools.arena.players import dismiss, find_player, fresh_players
from hextools.arena.sprt import Evidence, Sprt
from hextools.games.game import Game, Move
from hextools.games.players import split_players
from hextools.games.registry import find_game
from hextools.layout import Layout, load_layout
from hextools.system.parallel import Ending, run_jobs
from hextools.system.parallel.pools import LostJobError

MAX_PLAYERS = 20
MAX_GAMES = 1_000_000
_USUAL_GAMES = 100
_MOST_SPRT_GAMES = 20_000
_OPENING_PLIES = 4

_USUAL_BATCH = 12
_FEWEST_BATCHES = 25
_GAMES_BEFORE_A_BATCH_GAME = 8


class _Unwired(Layout):
    """No wires join the arena's cells, so they may lie in islands."""

    def require_connected(self) -> None:
        pass


@dataclass(frozen=True)
class Plan:
    """A tournament. `games` is for each group, and a group lists places in `players`.

    Attributes:
        heap_bytes: The heap in which levels and minds run on MicroPython, if they do.
        sprt: The test that may end a match of two players before all its games.
    """

    game: str
    players: tuple[str, ...]
    groups: tuple[tuple[int, ...], ...]
    games: int
    layout: Layout
    seats: int
    opening_plies: int
    move_seconds: float
    seed: int
    heap_bytes: int | None = None
    sprt: Sprt | None = None

    @property
    def labels(self) -> list[str]:
        """The players' names, numbered where one is repeated."""
        names = self.players
        return [
            f"{name} #{names[: place + 1].count(name)}" if names.count(name) > 1 else name
            for place, name in enumerate(names)
        ]

    @property
    def total_games(self) -> int:
        return self.games * len(self.groups)


@dataclass(frozen=True, slots=True)
class Result:
    """One game, or in a solo game one deal played by everyone. Seats are in the order of play."""

    opening: int
    seats: list[Performance]


def make_plan(
    game_name: str,
    player_lists: Sequence[str],
    games: int | None = None,
    layout_name: str | None = None,
    seats: int | None = None,
    ladder: bool = False,
    opening_plies: int | None = None,
    move_seconds: float = 5,
    seed: int = 0,
    heap_bytes: int | None = None,
    sprt: Sprt | None = None,
) -> Plan:
    """Check all that a user asked for, or raise `InputError`, before any game is played."""
    game = find_game(game_name)
    names = tuple(name for text in player_lists for name in split_players(text) if name)
    if math.isnan(move_seconds):
        raise InputError("--move-seconds must be a number")
    layout: Layout = _Unwired(
        **vars(load_layout(layout_name or game.arena_layout, seed, squares=True))
    )
    counts = game.player_counts
    if seats is None:
        usual = len(layout.players) or min(game.arena_seats, len(names))
        seats = min(max(usual, counts[0]), counts[-1])
    if seats not in counts:
        raise InputError(f"--seats {seats}: {game.name} seats {' or '.join(map(str, counts))}")
    if not seats <= len(names) <= MAX_PLAYERS:
        raise InputError(
            f"--players lists {len(names)}, but needs {seats} to {MAX_PLAYERS}; "
            "a name may be repeated"
        )
    if sprt and not len(names) == seats == 2:
        raise InputError("--sprt compares two players, in a game for two")
    # Whole rounds, so that everyone takes each seat equally often.
    games = games or seats * math.ceil((_MOST_SPRT_GAMES if sprt else _USUAL_GAMES) / seats)
    if sprt and games % 2:
        raise InputError(f"--games {games}: --sprt counts pairs of games, so give an even number")
    everyone = tuple(range(len(names)))
    if seats == 1:
        groups = [everyone]
    elif ladder:
        groups = [everyone[first : first + seats] for first in range(len(names) - seats + 1)]
    else:
        groups = list(combinations(everyone, seats))
    if games * len(groups) > MAX_GAMES:
        raise InputError(f"{games * len(groups):,} games in all, but the limit is {MAX_GAMES:,}")
    layout = game.seat(layout, seats)
    for name in dict.fromkeys(names):
        if isinstance(player := find_player(game, name, move_seconds), Program):
            player.check()
    opening_plies = _opening_length(game, layout, seats, opening_plies, seed)
    return Plan(
        game.address,
        names,
        tuple(groups),
        games,
        layout,
        seats,
        opening_plies,
        move_seconds,
        seed,
        heap_bytes,
        sprt,
    )


def run(
    plan: Plan,
    take: Callable[[Sequence[Result]], None],
    workers: int | None = None,
    scheduler: str | None = None,
) -> Ending:
    """Play every game, or all up to a test's verdict. `take` gets each batch, and none is kept."""
    evidence = Evidence(plan.sprt) if plan.sprt else None

    def pass_on(batch: list[Result]) -> bool:
        take(batch[: weigh(evidence, batch)] if evidence else batch)
        return bool(evidence and evidence.verdict)

    try:
        return run_jobs(
            partial(_play_batch, plan),
            ((group, numbers) for numbers in _batches(plan) for group in plan.groups),
            pass_on,
            count=sum(len(plan.groups) for _ in _batches(plan)),
            label="Batches of games",
            describe=partial(_describe_batch, plan),
            workers=workers,
            scheduler=scheduler,
        )
    finally:
        dismiss()


def play(plan: Plan, workers: int | None = None, scheduler: str | None = None) -> list[Result]:
    """As `run`, for a few games, whose caller wants them all at once and has no use for a part."""
    results: list[Result] = []
    ending = run(plan, results.extend, workers, scheduler)
    if ending.interrupted:
        raise KeyboardInterrupt
    if ending.trouble:
        raise LostJobError(ending.trouble)
    return results


def weigh(evidence: Evidence, results: Sequence[Result]) -> int:
    """Add pairs of games in their order until there is a verdict. Return how many games it took."""
    for pairs, pair in enumerate(zip(results[::2], results[1::2], strict=True), 1):
        evidence.add(sum(seat.share for game in pair for seat in game.seats if seat.player == 0))
        if evidence.verdict:
            return 2 * pairs
    return len(results)


def _batches(plan: Plan) -> Iterator[range]:
    """Split a group's games into jobs, each of whole openings.

    An external player starts afresh for each batch. Batches never depend on the number of workers,
    so results do not either, even for an external player that remembers things between games. A
    start can cost as much as hundreds of short games, so its batches grow with the games that went
    before: a verdict or Ctrl-C then still wastes only a small share of them.
    """
    game = find_game(plan.game)
    players = (find_player(game, name, plan.move_seconds) for name in plan.players)
    grows = any(isinstance(player, Program) for player in players)
    least = min(plan.games // _FEWEST_BATCHES, _USUAL_BATCH)
    most = 4 * math.isqrt(plan.games) if grows else least
    first = 0
    while first < plan.games:
        size = max(min(first // _GAMES_BEFORE_A_BATCH_GAME, most), least)
        end = min(first + max(size // plan.seats, 1) * plan.seats, plan.games)
        yield range(first, end)
        first = end


def _opening_length(
    game: Game[Any], layout: Layout, seats: int, asked: int | None, seed: int
) -> int:
    """Return the plies that were asked for, or else as many of the usual ones as leave a game."""
    start, random = game.start(layout, start_seed(f"{seed}/0")), Random(f"{seed}/0/opening")
    if asked is None:
        return len(draw_opening(start, _OPENING_PLIES if seats > 1 else 0, random))
    if asked and not find_opening(start, asked, random):
        raise InputError(
            f"--opening-plies {asked}: found no such opening on {layout.name} that leaves every "
            "player a game; give fewer plies, or 0 for none"
        )
    return asked


def _describe_batch(plan: Plan, batch: tuple[tuple[int, ...], range]) -> str:
    group, numbers = batch
    names = " and ".join(plan.players[place] for place in group)
    return f"games {numbers[0] + 1} to {numbers[-1] + 1} of {names}, with seed {plan.seed}"


def _play_batch(plan: Plan, batch: tuple[tuple[int, ...], range]) -> list[Result]:
    game = find_game(plan.game)
    group, numbers = batch
    with fresh_players(game, plan.players, plan.move_seconds, plan) as players:
        results = []
        for opening, games in groupby(numbers, lambda number: number // plan.seats):
            deal = f"{plan.seed}/{opening}"
            start = game.start(plan.layout, start_seed(deal))
            moves = draw_opening(start, plan.opening_plies, Random(f"{deal}/opening"))
            for number in games:
                seats = _play_game(plan, game, players, group, deal, moves, number % plan.seats)
                results.append(Result(opening, seats))
        return results


def _play_game(
    plan: Plan,
    game: Game[Any],
    players: Sequence[Player],
    group: tuple[int, ...],
    deal: str,
    opening: Sequence[Move],
    rotation: int,
) -> list[Performance]:
    if plan.seats == 1:
        seats = [Performance(player) for player in group]
        for seat in seats:
            Match(game, plan.layout, deal, plan.heap_bytes).play([seat], players, opening)
        award_by_points(seats)
    else:
        # Rotation alone would always seat each player after the same rival.
        order = Random(f"{deal}/order").sample(group, len(group))
        seats = [Performance(player) for player in order[rotation:] + order[:rotation]]
        Match(game, plan.layout, deal, plan.heap_bytes).play(seats, players, opening)
    return seats
