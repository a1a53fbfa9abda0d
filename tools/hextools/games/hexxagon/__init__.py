"""Hexxagon as the host knows it."""

from hextools.games.hexxagon.game import Hexxagon
from hextools.games.hexxagon.referee import HexxagonPosition

__all__ = ["GAME", "HexxagonPosition"]

GAME = Hexxagon()
