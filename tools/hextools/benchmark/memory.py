"""What the simulator's process holds, in resident bytes."""

import psutil

from hexsim.limits import MAX_TILES
from hextools.benchmark.speed import sketch_table

_HOUR_TILES = 7


def over_an_hour() -> tuple[int, int]:
    """Return the memory after a simulated minute, and after an hour."""
    table = sketch_table(_HOUR_TILES)
    table.run(60)
    early = _resident_bytes()
    table.run(3540)
    return early, _resident_bytes()


def with_a_full_table() -> int:
    table = sketch_table(MAX_TILES)
    table.run(0.5)
    return _resident_bytes()


def _resident_bytes() -> int:
    return psutil.Process().memory_info().rss
