"""What the table asks of an engine."""

from collections.abc import Callable, Sequence, Set
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

from hexbuild.firmware import Firmware
from hexsim.board.virtual import VirtualBoard
from hexsim.engines.views import Reference, Roots

Peeked = int | bool | bytes | None

TYPED_FILE = "<string>"
"""What tracebacks call typed code. MicroPython's `exec` leaves no choice."""


class HeapUse(NamedTuple):
    """What is used includes any garbage not yet collected."""

    used_bytes: int
    limit_bytes: int


class Statement(NamedTuple):
    """Typed code. Blank lines in the `source` keep it on its line."""

    source: str
    is_expression: bool
    imports: Set[str]


class Prompt(Protocol):
    """Runs typed code in the sketch's globals, to which it lends `tile`."""

    def run(self, statement: Statement) -> Reference:
        """Return an expression's value, or None's. It lasts until the next call."""

    def repr_of_result(self) -> Reference: ...


class Debuggable(Protocol):
    """A machine whose memory the host holds. It can still be read after a failure."""

    def roots(self) -> Roots | None:
        """Return None until the sketch has been imported."""

    def heap_use(self) -> HeapUse | None: ...

    def preview(self, now_ms: int) -> Sequence[int] | None:
        """As `Machine.draw`, but the tile cannot tell. Return None if it would."""

    def prompt(self, imports: Set[str]) -> AbstractContextManager[Prompt]:
        """The next tick then runs `loop`. The machine survives a `FirmwareError` from here."""


@dataclass(frozen=True)
class Boot:
    """Everything a tile is told at power-on: the arguments of `Runtime`, and its board."""

    firmware: Firmware
    serial: bytes
    seed: int
    airtime_ms: int
    now_ms: int
    board: VirtualBoard
    takes_turns: bool = False
    """Whether its links collide, so that it needs the `Runtime` of `hextile.turns`."""
    on_start: Callable[[Debuggable], None] = lambda _: None
    """A machine that can be debugged says so before it runs anything, since its boot may fail."""

    def log(self, line: str) -> None:
        """Print a line, given without its newline."""
        self.board.call("print", f"{line}\n".encode())


class Machine(Protocol):
    """One booted tile. Any call may raise `FirmwareError`, after which it is not called again."""

    busy_us: int
    """Simulated time that calls have cost and the table has yet to charge, which zeroes it.

    It stays 0 unless the engine models a processor.
    """

    def feed(self, face: int, data: bytes) -> bool:
        """As `Runtime.feed`."""

    def tick(
        self, now_ms: int, pressed: bool, busy: int
    ) -> tuple[int, Sequence[bytes | bytearray | None]]:
        """As `Runtime.tick`, returning its outbox too, which is valid until the next call."""

    def draw(self, now_ms: int) -> Sequence[int]:
        """As `Runtime.draw`."""

    def peek(self, path: str) -> Peeked:
        """Read a dotted path of attributes from the sketch's globals, like `app.member.cell`.

        A bytearray comes back as bytes, and a path that leads nowhere as None. The tile cannot
        tell that it was read.
        """


class Interruptible(Protocol):
    """A `Machine` on a virtual board."""

    def interrupt(self) -> None:
        """Run the handlers that are due between two calls."""


@dataclass(frozen=True)
class AgentArguments:
    """The arguments of `hexwatch.agent.Agent`."""

    has_app: bool
    about: bytes
    uptime_s: int
    seed: int
    now_ms: int


class LoadedAgent(Protocol):
    """What a port does with an `Agent` besides driving it."""

    def ask(self, byte: int) -> None: ...

    def printed(self, data: bytes) -> None: ...

    @property
    def for_cable(self) -> bytes | bytearray: ...

    @property
    def is_over(self) -> bool: ...


@runtime_checkable
class Watchable(Protocol):
    """A `Machine` that `hextile monitor` can watch."""

    def load_agent(self, arguments: AgentArguments) -> LoadedAgent | None:
        """Put an agent in the runtime's place, unless the heap has no room for one."""

    def drop_agent(self) -> None: ...


class HasRealPins:
    """Marks an engine whose firmware drives a real board's pins, and not the virtual board's."""


class Engine(Protocol):
    def boot(self, boot: Boot) -> Machine:
        """Import the firmware and run its `setup`. May raise `FirmwareError`."""

    def running(self) -> AbstractContextManager[object]:
        """Wraps every stretch of calls, for engines that need a watchdog. It may be nested."""
