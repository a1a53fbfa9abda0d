"""Alchemize as the host knows it."""

from hextools.games.alchemize.game import Alchemize
from hextools.games.alchemize.referee import AlchemizePosition

__all__ = ["GAME", "AlchemizePosition"]

GAME = Alchemize()
