"""Lets an invariant be excused while a table settles; see docs/how-to/test-with-pytest.md."""

import math
from collections.abc import Callable, Iterable
from functools import wraps

from hexsim import InputError, Table
from hextools.checks.invariants import Invariant


def invariant(*, grace_s: float) -> Callable[[Invariant], Invariant]:
    """Return a decorator that excuses an invariant while the table settles.

    The function is not judged for `grace_s` seconds after the table is laid, and after each
    disturbance: a tile moves, starts, stops or stalls, or a link or the wire faults change. A
    function that is excused throughout a test, a scenario or a seed fails the test, because it was
    never judged. The sweep of a bare sketch runs on until the grace is over.
    """
    if not (isinstance(grace_s, int | float) and 0 <= grace_s < math.inf):
        raise InputError(f"grace_s is a number of seconds, not {grace_s!r}")

    def decorate(function: Invariant) -> Invariant:
        # A copy, since a function may be used with several graces, or none.
        @wraps(function)
        def graced(table: Table) -> object:
            return function(table)

        graced.__dict__["grace_s"] = grace_s
        return graced

    return decorate


def name_of(function: Invariant) -> str:
    return getattr(function, "__name__", type(function).__name__)


def grace_of(function: Invariant) -> float:
    return getattr(function, "grace_s", 0)


def with_grace(functions: Iterable[Invariant], judged: dict[str, bool]) -> list[Invariant]:
    """Return functions that keep to their grace, and note in `judged` whether it ever ran out."""

    def excusing(function: Invariant) -> Invariant:
        if not callable(function):
            raise InputError(f"an invariant is a function of the table, not {function!r}")
        grace_s = grace_of(function)
        title = f"{name_of(function)}, with a grace of {grace_s:g} s,"
        judged.setdefault(title, False)

        def judge(table: Table) -> object:
            if table.calm_seconds < grace_s:
                return None
            judged[title] = True
            return function(table)

        judge.__name__ = name_of(function)
        return judge

    if callable(functions):
        raise InputError(f"give a list of invariants, as in invariants=[{name_of(functions)}]")
    return list(map(excusing, functions))
