"""The names that viper code uses, for CPython and type checkers.

MicroPython's compiler knows them by their spelling, so the build drops our modules' imports of this
one, and reads an annotation that viper does not know as `object`.

The casts here change nothing, and both engines run such a function as plain Python. So it must stay
where viper and Python agree: integers within 30 bits, stores that fit, and each pointer over
unsigned items of its own width. Test it on the unix port too.

Attributes:
    micropython: Holds the decorators `micropython.viper` and `micropython.native`.
    ptr8: Viper's pointer to a buffer of bytes.
    ptr16: Viper's pointer to a buffer whose items have 16 bits.
"""

from hextile.compat import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any, TypeAlias, TypeVar

    _Function = TypeVar("_Function")

    # No one type is both a cast and an annotation that every buffer satisfies.
    ptr8: TypeAlias = Any
    ptr16: TypeAlias = Any
    ptr32: TypeAlias = Any
    uint: TypeAlias = int
else:
    ptr8 = ptr16 = ptr32 = uint = lambda value: value


class micropython:  # noqa: N801
    @staticmethod
    def viper(function: "_Function") -> "_Function":
        return function

    native = viper
