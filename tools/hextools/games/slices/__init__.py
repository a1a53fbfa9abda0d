"""Slices as the host knows it."""

from hextools.games.slices.game import Slices
from hextools.games.slices.referee import SlicesPosition

__all__ = ["GAME", "SlicesPosition"]

GAME = Slices()
