"""Numbers that several layers share. The build inlines them, so no tile loads this module."""

from hextile.compat import const

FRAME_MS = const(20)
"""From one loop to the next, unless the sketch rests. A tick's work must fit in it."""

POLL_MS = const(3)
"""The longest that an idle port takes to notice bytes. An answer has 12 ms, for both ends."""

HUNG_MS = const(10_000)
"""The longest that one call into a sketch may take. A board's watchdog then restarts the tile."""

WIRE_AIRTIME_MS = const(2)
"""How long the longest datagram takes on a wire."""

TRACEBACK_BYTES = const(128)
"""What a port sets aside for an exception on a locked heap."""

LOADER_GARBAGE_BYTES = const(24_576)
"""A port collects after so much, or what the loader keeps would leave no gap for a page."""

MAX_DATA_BYTES = const(16)
"""The most that a value or a datagram carries."""

MAX_FEED_BYTES = const(24)
"""The most that a port hands over at once. With a frame, it fills three blocks of the heap."""

# Sets of faces, a bit for each.
ALL_FACES = const(0b111111)
EVERY_OTHER_FACE = const(0b010101)
