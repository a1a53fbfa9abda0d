"""The phases that a tile goes through. docs/internals/protocol.md has the diagram."""

from hextile.compat import const

# A lobby's phases. These and the next two are what adverts tell, so their numbers are fixed.
IDLE = const(0)
SETUP = const(1)
REFUSED = const(2)  # Setup, after a start on a board that allows no game.
WAITING = const(3)  # Setup, after a start that was disturbed and will be tried again.
MAPPING = const(4)

PLAYING = const(5)  # Holds a game, with no work under way.
GUEST = const(6)  # Stands beside the board.
ABSENT = const(7)  # No neighbour, or a stranger: no advert comes.

# A tile's own phases on the way to PLAYING. Each takes one tick or more.
LOBBY = const(8)  # Holds no game. A board tile's lobby has a phase of its own.
LOADING = const(9)  # Gives the map's cells their places.
LINKING = const(10)  # Works out which cell lies beside which.
SEATING = const(11)  # Makes the first state.
SIGNING = const(12)  # Finishes a new state, and computes its digest.
