"""Confidence intervals and ratings. Every interval is at 95%."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_Z = 1.959964
_ELO_PER_LOGIT = 400 / math.log(10)
_NEWTON_STEPS = 100


def share_interval(share: float, games: int) -> tuple[float, float]:
    """Return Wilson's interval, which stays honest near 0 and 1. Draws make it cautious."""
    if not games:
        return 0, 1
    pull = _Z**2 / games
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(centre - margin, 0), min(centre + margin, 1)


def elo_ratings(won: Floats) -> tuple[Floats, Floats]:
    """Return ratings that average 0, and their margins, by the Bradley-Terry model.

    `won[a, b]` is what a scored against b. Each pair that met is credited one more drawn game,
    which keeps the rating of a player who never lost finite.
    """
    won = won + 0.5 * (won + won.T > 0)
    played = won + won.T
    logits = np.zeros(len(won))
    for _ in range(_NEWTON_STEPS):
        expected = 1 / (1 + np.exp(logits[None, :] - logits[:, None]))
        weights = played * expected * expected.T
        covariance = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, 1e-10, hermitian=True)
        step = covariance @ (won - played * expected).sum(axis=1)
        logits += np.clip(step, -1, 1)
        if np.allclose(step, 0):
            break
    margins = _Z * np.sqrt(np.abs(np.diag(covariance)))
    return (logits - logits.mean()) * _ELO_PER_LOGIT, margins * _ELO_PER_LOGIT
