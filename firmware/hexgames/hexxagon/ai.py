"""Hexxagon's AI: picks the way of choosing that a level calls for, and runs it a tick at a time."""

from hexgames.hexxagon.scan import Scan
from hextile.compat import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import ClassVar

    from hexgames.hexxagon.rules import Rules
    from hextile.random import Random

_SLICE_US = const(9500)


class Mind:
    levels: "ClassVar[int]" = 5

    def __init__(self, rules: "Rules", random: "Random") -> None:
        self._random = random
        self._scan = Scan(rules, random)
        self.move = 0

    def begin(self, state: bytearray, level: int) -> None:
        if 3 <= level <= 4:
            level = 5 if self._random.random(2) < level - 2 else 2
        self._scan.begin(state, level)

    def step(self, work: int = _SLICE_US) -> bool:
        done = self._scan.run(work)
        self.move = self._scan.move
        return done

    def selection(self) -> int:
        return (self.move >> 8) + 1
