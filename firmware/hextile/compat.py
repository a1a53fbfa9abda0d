"""The idioms that let one source be plain CPython and frugal MicroPython."""


def const(value: int) -> int:
    """Mark a constant. The build inlines it, and one named with a leading _ takes no heap."""
    return value


TYPE_CHECKING = const(False)
"""It stands in for `typing.TYPE_CHECKING`, which a board lacks."""

TICKS_MAX = const(0x3FFFFFFF)
"""The last reading of a board's clock before it wraps."""


def ticks_diff(later_ms: int, earlier_ms: int) -> int:
    """Return the signed time between two clock readings that are under six days apart.

    Never subtract readings yourself, because the clock wraps.
    """
    span_ms = (later_ms - earlier_ms) & TICKS_MAX
    return span_ms if span_ms <= TICKS_MAX // 2 else span_ms - TICKS_MAX - 1


def buffer(capacity: int) -> bytearray:
    """Return an empty bytearray that grows to `capacity` bytes without allocating.

    MicroPython keeps a bytearray's storage when it shrinks, so `append`, `extend` and
    assignment to a slice are free within it. Reading a slice always allocates.
    """
    storage = bytearray(capacity)
    storage[:] = b""
    return storage
