"""BlockedIn as the host knows it."""

from hextools.games.blockedin.game import BlockedIn
from hextools.games.blockedin.referee import BlockedInPosition

__all__ = ["GAME", "BlockedInPosition"]

GAME = BlockedIn()
