"""How awake a tile is. A value frame's kind is its sender's mood, and `sleep` changes moods."""

from hextile.compat import const

CALM = const(0)
STIRRED = const(1)
DROWSY = const(2)
ASLEEP = const(3)
"""Never sent, as a sleeping tile is silent."""

UNCALM = const(1 << STIRRED | 1 << DROWSY)
"""Of the moods heard, which have a bit each."""
