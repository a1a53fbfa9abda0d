"""Drives `Runtime` directly, and turns whatever the firmware raises into a `FirmwareError`."""

import traceback
from collections.abc import Iterator, Sequence, Set
from contextlib import AbstractContextManager, contextmanager
from functools import cache, lru_cache, partial
from operator import attrgetter
from pathlib import Path

import hexbuild
import hextile
from hexbuild.bundle import TASKS
from hexbuild.errors import FirmwareError
from hexsim.board.halt import Halt
from hexsim.engines.base import AgentArguments, Boot, Peeked
from hexsim.engines.cpython.importer import Sources, TileImporter
from hexsim.engines.cpython.reader import CPythonReader
from hexsim.engines.cpython.repl import CPythonPrompt
from hexsim.engines.cpython.watchdog import Watchdog
from hexsim.engines.views import Roots
from hextile import runtime, turns
from hexwatch.agent import Agent

_SIMULATOR = Path(__file__).parents[2], Path(hexbuild.__file__).parent
_RUNTIME = Path(hextile.__file__).parent
_BYTES = (bytes, bytearray)
# A refereed tile is peeked at after every tick.
_getter = lru_cache(attrgetter)


class _Machine:
    __slots__ = (
        "_app",
        "_board",
        "_entry",
        "_importer",
        "_roots",
        "_runtime",
        "_sketch",
        "busy_us",
    )

    def __init__(self, boot: Boot, sources: Sources) -> None:
        self.busy_us = 0
        self._board = boot.board
        self._entry = str(sources.main or boot.firmware.module)
        self._roots: Roots | None = None
        boot.on_start(self)
        try:
            self._importer = importer = TileImporter(sources, boot.board)
            boot.board.interrupts.after_request = self._after_request
            boot.board.interrupts.on_failure = _halt_for
            kind = (turns if boot.takes_turns else runtime).Runtime
            if TASKS in sources.modules:
                kind = importer.load_tasks().with_tasks(kind)
            self._sketch = importer.load_sketch()
            self._roots = Roots(CPythonReader(), self._sketch, None)
            self._app: runtime.Runtime = kind(
                self._sketch,
                boot.serial,
                boot.seed,
                boot.airtime_ms,
                boot.now_ms,
                importer.open,
            )
            self._runtime: runtime.Runtime | Agent = self._app
            self._roots = self._roots._replace(tile=self._app.tile)
            # The firmware may have swallowed it with a bare `except`.
            if self._board.halt:
                raise self._board.halt
        except BaseException as error:
            raise explain(error, self._entry) from error

    def feed(self, face: int, data: bytes) -> bool:
        try:
            return self._runtime.feed(face, data)
        except BaseException as error:
            raise explain(error, self._entry) from error

    def tick(self, now_ms: int, pressed: bool, busy: int) -> tuple[int, Sequence[bytearray | None]]:
        try:
            wait_ms = self._runtime.tick(now_ms, pressed, busy)
            if self._board.halt:
                raise self._board.halt
            return wait_ms, self._runtime.outbox
        except BaseException as error:
            raise explain(error, self._entry) from error

    def draw(self, now_ms: int) -> Sequence[int]:
        try:
            return self._runtime.draw(now_ms)
        except BaseException as error:
            raise explain(error, self._entry) from error

    def preview(self, now_ms: int) -> Sequence[int] | None:
        """This engine cannot undo what a sketch's own `draw` does."""
        return None if self._app._draw else self._app.draw(now_ms)

    def interrupt(self) -> None:
        try:
            self._importer.run_handlers()
        except BaseException as error:
            raise explain(error, self._entry) from error

    def _after_request(self, name: str) -> None:
        """Only a request of the board lets a handler into a call."""
        interrupts = self._board.interrupts
        is_own = hasattr(interrupts, name) and name != "mask_interrupts"
        # First those that come during the request, and then the soft ones that waited for it.
        for may_schedule in () if is_own else (False, True):
            if interrupts.begin_round(may_schedule):
                self._importer.run_handlers()

    def peek(self, path: str) -> Peeked:
        found = self.find(path)
        if isinstance(found, int):
            return found
        return bytes(found) if isinstance(found, _BYTES) else None

    def find(self, *paths: str) -> object:
        """Return the very object at a path, a tuple for several, or None. No other engine can."""
        try:
            return _getter(*paths)(self._sketch)
        except Exception:
            return None

    def roots(self) -> Roots | None:
        return self._roots

    def heap_use(self) -> None:
        """This engine counts none."""

    @contextmanager
    def prompt(self, imports: Set[str]) -> Iterator[CPythonPrompt]:
        self._app._loop_in_ms = 0
        yield CPythonPrompt(self._sketch, self._app.tile, partial(explain, entry=self._entry))

    def load_agent(self, arguments: AgentArguments) -> Agent:
        app = self._app if arguments.has_app else None
        self._runtime = Agent(
            app, arguments.about, arguments.uptime_s, arguments.seed, arguments.now_ms
        )
        return self._runtime

    def drop_agent(self) -> None:
        self._runtime = self._app


def _halt_for(text: str, error: object) -> None:
    """The code that a handler has interrupted must not catch its exception."""
    assert isinstance(error, BaseException)
    if isinstance(error, Halt | KeyboardInterrupt):
        raise error
    raise Halt(type(error).__name__, _message_of(error)).with_traceback(error.__traceback__)


def explain(error: BaseException, entry: str) -> FirmwareError:
    """`entry` is the file to blame if none of the firmware's was running."""
    # This one is the person's Ctrl-C. A sketch knows another class by that name.
    if isinstance(error, KeyboardInterrupt):
        raise error
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not _within(frame, *_SIMULATOR)]
    # A misused call is the caller's fault, so the runtime is blamed only if nothing else ran.
    blamed = [frame for frame in report.stack if not _within(frame, _RUNTIME)]
    file, line = (blamed[-1].filename, blamed[-1].lineno) if blamed else (entry, 1)
    name = "ImportError" if isinstance(error, ImportError) else type(error).__name__
    message = _message_of(error)
    text = "".join(report.format()).rstrip()
    if isinstance(error, SyntaxError) and error.filename:
        file, line, message = error.filename, error.lineno, error.msg
    elif isinstance(error, Halt):
        name, message = error.name, error.message
        text = f"{text.rpartition(chr(10))[0]}\n{name}: {message}"
    return FirmwareError(name, message, file, line or 1, text)


def _message_of(error: BaseException) -> str:
    try:
        return str(error)
    except KeyboardInterrupt:
        raise
    except BaseException:
        return "its __str__ failed"


def _within(frame: traceback.FrameSummary, *packages: Path) -> bool:
    return any(map(Path(frame.filename).is_relative_to, packages))


_ENTRIES = (
    _Machine.__init__,
    _Machine.feed,
    _Machine.tick,
    _Machine.draw,
    _Machine.interrupt,
    CPythonPrompt.call,
)
_WATCHDOG = Watchdog({method.__code__ for method in _ENTRIES})


class CPythonEngine:
    """Reads each source file once, so an edited sketch needs a new engine."""

    def __init__(self) -> None:
        self._sources_of = cache(partial(Sources, compiled={}))

    def boot(self, boot: Boot) -> _Machine:
        return _Machine(boot, self._sources_of(boot.firmware))

    def running(self) -> AbstractContextManager[object]:
        return _WATCHDOG
