"""A refereed game on simulated tiles, set up and played only by what hands could do."""

from hextools.match.match import Match, StalledError
from hextools.match.readout import Readout, Version
from hextools.match.scorer import FoulError, Played
from hextools.match.seats import Seat, parse_seats

__all__ = [
    "FoulError",
    "Match",
    "Played",
    "Readout",
    "Seat",
    "StalledError",
    "Version",
    "parse_seats",
]
