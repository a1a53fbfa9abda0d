"""A sequential probability ratio test, which stops a match once it has shown which claim is true.

Its unit is an opening's pair of games, in which a player scores 0, ½, 1, 1½ or 2. A claim fixes
only the mean of that score, so each is given the five probabilities that fit the results best: this
is the generalised, pentanomial test that chess engines are tried with.

Pairs are weighed in their order, and games past the verdict are dropped, so any number of workers
gives the same report.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from hexbuild.errors import InputError

_PAIR_SHARES = (0, 0.25, 0.5, 0.75, 1)
_MOST_ELO = 1000
_BISECTIONS = 30


@dataclass(frozen=True)
class Sprt:
    """H0 is that the first player leads by `elo0`, and H1 that it leads by `elo1`.

    Attributes:
        alpha: The chance of accepting H1 when H0 is true.
        beta: The chance of accepting H0 when H1 is true.
    """

    elo0: float
    elo1: float
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        if not -_MOST_ELO <= self.elo0 < self.elo1 <= _MOST_ELO:
            raise InputError(f"--sprt: ELO0 must be below ELO1, and both within ±{_MOST_ELO}")
        for option, chance in (("--alpha", self.alpha), ("--beta", self.beta)):
            if not 0 < chance < 0.5:
                raise InputError(f"{option} {chance:g}: it must be above 0 and below 0.5")

    @classmethod
    def parse(cls, bounds: str, alpha: float | None, beta: float | None) -> Self:
        try:
            elo0, elo1 = map(float, bounds.strip("[] ").split(","))
        except ValueError:
            raise InputError(f"--sprt {bounds}: give two Elo bounds, such as 0,20") from None
        return cls(
            elo0, elo1, cls.alpha if alpha is None else alpha, cls.beta if beta is None else beta
        )

    @property
    def llr_bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)


@dataclass
class Evidence:
    """A test's progress.

    Attributes:
        pentanomial: In how many pairs the first player scored 0, ½, 1, 1½ and 2.
        llr: The log-likelihood ratio of H1 to H0.
    """

    test: Sprt
    pentanomial: list[int] = field(default_factory=lambda: [0] * len(_PAIR_SHARES))
    llr: float = 0

    @property
    def verdict(self) -> str | None:
        """`H0` or `H1`, whichever is accepted, or None so far."""
        lower, upper = self.test.llr_bounds
        return "H0" if self.llr <= lower else "H1" if self.llr >= upper else None

    def add(self, pair_score: float) -> None:
        self.pentanomial[round(2 * pair_score)] += 1
        self.llr = _misfit(self.pentanomial, self.test.elo0) - _misfit(
            self.pentanomial, self.test.elo1
        )

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self.test),
            "llr": self.llr,
            "llr_bounds": self.test.llr_bounds,
            "pentanomial": self.pentanomial,
            "verdict": self.verdict,
        }


def _misfit(counts: Sequence[int], elo: float) -> float:
    """Return how much log-likelihood it costs to hold the mean score to that of this Elo.

    The likeliest probabilities are `count / total / (1 + tilt * gap)`, at the tilt that makes this
    cost greatest. The tilt's limits leave room for a score that has not been seen yet.
    """
    mean = 1 / (1 + 10 ** (-elo / 400))
    seen = [(count, share - mean) for count, share in zip(counts, _PAIR_SHARES, strict=True)]
    low, high = -1 / (1 - mean), 1 / mean
    for _ in range(_BISECTIONS):
        tilt = (low + high) / 2
        if sum(count * gap / (1 + tilt * gap) for count, gap in seen) > 0:
            low = tilt
        else:
            high = tilt
    return sum(count * math.log1p(tilt * gap) for count, gap in seen)
