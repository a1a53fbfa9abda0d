"""What a loader shows its neighbours. The first byte is the protocol's version in every release.

Only a cable changes a loader, so tables will mix them. A loader in no session shows that byte
alone, and one that calls shows `handover.CALL_BEACON`.
"""

from hextile.compat import const

VERSION = const(2)
IDLE = b"\x02"

# Version, flags, session (a byte and a half-word), phase, wave, hops, parts held, whether more are
# on their way, and then of the tile and those behind it: their number, how many are done, and the
# slowest one's percentage.
FORMAT = ">BBBHBBBHBHHB"
BYTES = const(16)
FLAGS = const(1)

# Flags about the neighbour on this face.
HEARD = const(1)
PARENT = const(2)
# About the wave.
LIVE = const(4)
ECHOED = const(8)
CLEAR = const(16)
# About the tile itself.
FETCHING = const(32)
SWITCHING = const(64)
DONE = const(128)

# Phases. Until the cabled tile has had its trial, the others only prepare. Rounds of reports lie
# between the last two.
PREPARING = const(0)
WORKING = const(1)
ENDED = const(5)
