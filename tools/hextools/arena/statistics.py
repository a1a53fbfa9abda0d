"""Confidence intervals and ratings. Every interval is at 95%.

Games that share an opening are not independent, so the unit of evidence is the opening. Spreads are
measured between openings, with one more that went wholly one way: a few that happen to agree must
not pass for certainty.

A score's interval is Wilson's, for as many games as that spread is worth. Ratings are a
Bradley-Terry fit to who finished ahead of whom, with a sandwich estimate of their error.
"""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_Z = 1.959964
_ELO_PER_LOGIT = 400 / math.log(10)
_NEWTON_STEPS = 100


def score_interval(scored: Floats, played: Floats) -> tuple[float, float]:
    """Return the interval of a share, given what was scored and played in each opening."""
    openings = np.count_nonzero(played)
    if not openings:
        return 0, 1
    share = scored.sum() / played.sum()
    residuals = (scored - share * played) / (played.sum() / openings)
    # The spread seen, over that of openings which are each won or lost whole.
    dispersion = ((residuals**2).sum() + 0.25) / (openings * share * (1 - share) + 0.25)
    return share_interval(float(share), float(openings / dispersion))


def share_interval(share: float, games: float) -> tuple[float, float]:
    """Return Wilson's interval, which stays honest near 0 and 1."""
    pull = _Z**2 / games
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(centre - margin, 0), min(centre + margin, 1)


def elo_ratings(by_opening: Floats) -> tuple[Floats, Floats]:
    """Return ratings that average 0, and their margins, by the Bradley-Terry model.

    `by_opening[n, a, b]` is what a scored against b in opening n. Each pair that met is credited
    one more drawn game, which keeps the rating of a player who never lost finite.
    """
    won = by_opening.sum(axis=0)
    won = won + 0.5 * (won + won.T > 0)
    played = won + won.T
    logits = np.zeros(len(won))
    for _ in range(_NEWTON_STEPS):
        expected = 1 / (1 + np.exp(logits[None, :] - logits[:, None]))
        weights = played * expected * expected.T
        covariance = np.linalg.pinv(_laplacian(weights), 1e-10, hermitian=True)
        step = covariance @ (won - played * expected).sum(axis=1)
        logits += np.clip(step, -1, 1)
        if np.allclose(step, 0):
            break
    # The model takes games to be independent. This sandwich estimate of its error does not.
    meetings = by_opening + by_opening.transpose(0, 2, 1)
    residuals = (by_opening - meetings * expected).sum(axis=2)
    spread = residuals.T @ residuals + _laplacian(meetings.max(axis=0) ** 2 / 4)
    margins = _Z * np.sqrt(np.abs(np.diag(covariance @ spread @ covariance)))
    return (logits - logits.mean()) * _ELO_PER_LOGIT, margins * _ELO_PER_LOGIT


def _laplacian(weights: Floats) -> Floats:
    laplacian: Floats = np.diag(weights.sum(axis=1)) - weights
    return laplacian
