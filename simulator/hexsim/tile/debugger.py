"""The way into one tile's memory, for as long as it has power."""

from collections.abc import Callable, Sequence

from hexbuild.errors import InputError
from hexsim.engines.base import Debuggable, HeapUse
from hexsim.engines.views import Roots


class Debugger:
    """It keeps hold of a machine that has crashed. `name` gives what to call the tile."""

    def __init__(self, name: Callable[[], str]) -> None:
        self._name = name
        self.power_off()

    def power_on(self) -> None:
        self._machine: Debuggable | None = None
        self._has_crashed = False
        self._refusal = "is a real board, or on another engine that offers only peek"

    def power_off(self) -> None:
        self.power_on()
        self._refusal = "is off, or has yet to start"

    def attach(self, machine: Debuggable) -> None:
        self._machine = machine

    def crashed(self) -> None:
        self._has_crashed = True
        self._refusal = "crashed, and left no memory to read"

    def heap_use(self) -> HeapUse | None:
        return self._machine.heap_use() if self._machine else None

    def preview(self, now_ms: int) -> Sequence[int] | None:
        return self._machine.preview(now_ms) if self._machine else ()

    def roots(self) -> Roots:
        if roots := self._attached().roots():
            return roots
        raise InputError(f"{self._name()} crashed before its sketch was imported")

    def running(self) -> Debuggable:
        if self._has_crashed:
            raise InputError(f"{self._name()} has crashed, and runs no code until it is rebooted")
        return self._attached()

    def _attached(self) -> Debuggable:
        if self._machine:
            return self._machine
        raise InputError(f"{self._name()} {self._refusal}")
