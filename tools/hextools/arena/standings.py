"""Adds up a tournament's results as they come, and keeps none of them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np

from hextools.arena.match import Performance
from hextools.arena.sprt import Evidence
from hextools.arena.statistics import elo_ratings, score_interval
from hextools.arena.tournament import Plan, Result, weigh
from hextools.games.failures import kind_of

# Further openings are pooled with these, which bounds memory and keeps the pools independent.
_MOST_OPENINGS = 20_000


@dataclass(frozen=True)
class Standing:
    """One player's totals. The fields are its keys in the JSON report."""

    name: str
    score: float
    score_interval: tuple[float, float]
    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int
    elo: float
    elo_interval: tuple[float, float]
    mean_points: float
    points_deviation: float
    ticks_per_move: float | None
    most_ticks: int | None
    worst_tick_us: int | None
    us_per_move: int | None
    worst_move_us: int | None


@dataclass(frozen=True)
class Pair:
    """How often one player finished ahead of an earlier-listed one, as a share."""

    player: int
    opponent: int
    games: int
    score: float
    score_interval: tuple[float, float]


@dataclass(frozen=True)
class Standings:
    """What a tournament has shown.

    Attributes:
        forfeits: How many games each player forfeited for each reason. A mind's first failure at a
            line stands for the others there, whatever their positions.
        unable: The players who forfeited, and played no game to its end: their scores measure
            nothing. Two of them may each forfeit only half their games, as the first to move does.
    """

    plan: Plan
    games: int
    players: Sequence[Standing]
    pairs: Sequence[Pair]
    forfeits: Counter[tuple[int, str]]
    unable: set[int]
    firmware_failed: bool
    evidence: Evidence | None

    @property
    def interrupted(self) -> bool:
        is_decided = self.evidence and self.evidence.verdict
        return self.games < self.plan.total_games and not is_decided

    @property
    def failed(self) -> bool:
        return self.firmware_failed or bool(self.unable)


class Tally:
    """`add` each batch in the order of play, and then ask for the `standings`."""

    def __init__(self, plan: Plan) -> None:
        self.games = 0
        self._plan = plan
        count, most = len(plan.players), min(math.ceil(plan.games / plan.seats), _MOST_OPENINGS)
        self._openings = 0
        self._ahead = np.zeros((most, count, count))
        self._scored, self._played = np.zeros((2, count, most))
        self._totals = [_Totals() for _ in plan.players]
        self._forfeits: Counter[tuple[int, str]] = Counter()
        self._first_forfeits: dict[tuple[int, str], str] = {}
        self._finishers: set[int] = set()
        self._firmware_failed = False
        self._evidence = Evidence(plan.sprt) if plan.sprt else None

    def add(self, results: Sequence[Result]) -> None:
        for result in results:
            self._add_game(result.opening % _MOST_OPENINGS, result.seats)
        if self._evidence:
            weigh(self._evidence, results)

    def standings(self) -> Standings:
        plan, openings = self._plan, self._openings
        # A game among several players is still one game's worth of evidence for each.
        ratings, margins = elo_ratings(self._ahead[:openings] / max(len(plan.groups[0]) - 1, 1))
        intervals = map(score_interval, self._scored[:, :openings], self._played[:, :openings])
        each = zip(self._totals, plan.players, intervals, ratings, margins, strict=True)
        players = [
            totals.standing(name, interval, float(elo), float(margin))
            for totals, name, interval, elo, margin in each
        ]
        unable = {player for player, _ in self._forfeits} - self._finishers
        return Standings(
            plan,
            self.games,
            players,
            list(self._pairs()),
            self._forfeits,
            unable,
            self._firmware_failed,
            self._evidence,
        )

    def _add_game(self, opening: int, seats: Sequence[Performance]) -> None:
        self.games += 1
        self._openings = max(self._openings, opening + 1)
        for seat in seats:
            self._totals[seat.player].add(seat)
            self._scored[seat.player, opening] += seat.share
            self._played[seat.player, opening] += 1
            self._firmware_failed |= seat.firmware_failed
            if seat.forfeit:
                kind = seat.player, kind_of(seat.forfeit)
                reason = self._first_forfeits.setdefault(kind, seat.forfeit)
                self._forfeits[seat.player, reason] += 1
        if not any(seat.forfeit for seat in seats):
            self._finishers.update(seat.player for seat in seats)
        ahead = self._ahead[opening]
        for seat, other in permutations(seats, 2):
            ours, theirs = _rank(seat), _rank(other)
            ahead[seat.player, other.player] += 0.5 if ours == theirs else ours > theirs

    def _pairs(self) -> Iterator[Pair]:
        ahead = self._ahead[: self._openings]
        for player in range(len(self._totals)):
            for opponent in range(player):
                won = ahead[:, player, opponent]
                met = won + ahead[:, opponent, player]
                if games := round(met.sum()):
                    score = float(won.sum()) / games
                    yield Pair(player, opponent, games, score, score_interval(won, met))


@dataclass
class _Totals:
    """One player's. `shares` counts its games by their result."""

    shares: Counter[float] = field(default_factory=Counter)
    points: int = 0
    squared_points: int = 0
    forfeits: int = 0
    moves: int = 0
    ticks: int = 0
    thinking_us: int = 0
    most_ticks: int = 0
    worst_tick_us: int = 0
    worst_move_us: int = 0

    def add(self, seat: Performance) -> None:
        self.shares[seat.share] += 1
        self.points += seat.points
        self.squared_points += seat.points**2
        self.forfeits += bool(seat.forfeit)
        self.moves += seat.moves
        self.ticks += seat.ticks
        self.thinking_us += seat.thinking_us
        self.most_ticks = max(self.most_ticks, seat.most_ticks)
        self.worst_tick_us = max(self.worst_tick_us, seat.worst_tick_us)
        self.worst_move_us = max(self.worst_move_us, seat.worst_move_us)

    def standing(
        self, name: str, interval: tuple[float, float], elo: float, margin: float
    ) -> Standing:
        games, is_timed = self.shares.total(), bool(self.thinking_us)
        # In whole numbers, so the subtraction loses nothing.
        spread = games * self.squared_points - self.points**2
        return Standing(
            name=name,
            score=sum(share * count for share, count in self.shares.items()) / max(games, 1),
            score_interval=interval,
            games=games,
            wins=self.shares[1],
            draws=self.shares[0.5],
            losses=self.shares[0],
            forfeits=self.forfeits,
            elo=round(elo, 1),
            elo_interval=(round(elo - margin, 1), round(elo + margin, 1)),
            mean_points=self.points / max(games, 1),
            points_deviation=math.sqrt(spread / max(games * (games - 1), 1)),
            ticks_per_move=self.ticks / self.moves if self.ticks else None,
            most_ticks=self.most_ticks if self.ticks else None,
            worst_tick_us=self.worst_tick_us if is_timed else None,
            us_per_move=round(self.thinking_us / max(self.moves, 1)) if is_timed else None,
            worst_move_us=self.worst_move_us if is_timed else None,
        )


def _rank(seat: Performance) -> tuple[bool, float, int]:
    return not seat.forfeit, seat.share, seat.points
