"""Engines run firmware for the table. Each is one more port of `hextile.runtime.Runtime`."""

from inspect import signature

from hexbuild.errors import InputError
from hexbuild.plugins import registered
from hexsim.engines.base import Engine


def make_engine(
    name: str | None = None, heap_bytes: int | None = None, cpu: str | None = None
) -> Engine:
    """Make an engine for a `Table`, perhaps with a heap limit or a processor such as `"rp2040"`.

    Without a name it is `cpython`, unless a heap or a processor is given.
    """
    given = {"heap_bytes": heap_bytes, "cpu": cpu}
    limits = {key: value for key, value in given.items() if value is not None}
    if name is None:
        name = "micropython" if limits else "cpython"
    make = registered("engines")[check_engine_name(name)].load()
    if not limits.keys() <= signature(make).parameters.keys():
        raise InputError("only the micropython engine can limit the heap or model a processor")
    engine: Engine = make(**limits)
    return engine


def check_engine_name(name: str) -> str:
    if name not in (engines := registered("engines")):
        raise InputError(f"no engine is called {name!r}; there are {', '.join(engines)}")
    return name
