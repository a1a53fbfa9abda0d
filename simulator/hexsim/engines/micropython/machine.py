"""One tile on MicroPython: the host's half of the port."""

from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager

from hexboot.handover import LOADER_MODULE
from hexbuild.boards.chips import Chip
from hexbuild.bundle import RUNTIME, TASKS, TURNS
from hexsim.engines.base import AgentArguments, Boot, HeapUse, Peeked
from hexsim.engines.micropython.guest import PORT, TASKS_PORT
from hexsim.engines.micropython.host.agent import VmAgent
from hexsim.engines.micropython.host.interruptible import InterruptibleVm
from hexsim.engines.micropython.host.modules import Files
from hexsim.engines.micropython.host.repl import VmPrompt
from hexsim.engines.micropython.host.tracebacks import explain
from hexsim.engines.micropython.host.vm import Vm
from hexsim.engines.micropython.memory.objects import NONE, Globals
from hexsim.engines.micropython.memory.reader import MicroPythonReader
from hexsim.engines.micropython.wasm import GuestError
from hexsim.engines.views import Roots
from hextile.constants import LOADER_GARBAGE_BYTES

_INBOX_BYTES = 32
_FIRST_FRAME_SLOT = 2
# Collecting costs more than most ticks, so a little garbage may wait.
_GARBAGE_BYTES = 512


class MicroPythonMachine:
    """Most frames repeat a face's last value, and `Runtime.feed` then asks for no tick.

    Such a frame is fed as part of the next tick, or before anybody looks at the tile.
    That spares a call, so it is not done where calls are timed or their steps are counted.
    """

    defers_repeats = True

    def __init__(self, boot: Boot, files: Files, heap_bytes: int, cpu: Chip | None) -> None:
        """With a `cpu`, the tile is busy for the time that its work takes on that chip."""
        self.busy_us = 0
        self._locks_heap = False
        self._agent: VmAgent | None = None
        self._prompt: VmPrompt | None = None
        self._files = files
        self.heap_bytes = heap_bytes
        self._charges_time = cpu is not None
        self._board = boot.board
        vm_type = InterruptibleVm if files.has_interrupts else Vm
        self._vm = vm = vm_type(files, heap_bytes, boot.board, cpu)
        processor = boot.board.processor
        processor.usual_us = lambda: vm.spent_us
        if cpu:
            boot.board.clock.work_us = lambda: self.busy_us + round(processor.stretched_us())
        if boot.firmware.module == LOADER_MODULE:
            vm.collector.pace(LOADER_GARBAGE_BYTES)
        self._objects = vm.objects
        self._port = Globals(vm.objects, PORT)
        self._inbox = self._port["inbox"]
        self._roots: Roots | None = None
        # Each face's `repeat` by the face's address, if such frames may wait.
        self._repeats: dict[int, int] = {}
        # A bit for each face on which one does.
        self._deferred = 0
        boot.on_start(self)
        try:
            self._boot(boot)
        except GuestError as error:
            raise self._explain(error) from None
        package = self._objects.module(boot.firmware.module.partition(".")[0])
        asked = self._objects.attribute(package, "HEAP_LOCKED")
        self._locks_heap = bool(self._objects.plain(asked))
        vm.time_as_locked(self._locks_heap)
        self._find_outbox()
        if self.defers_repeats and not (cpu or files.has_interrupts or boot.takes_turns):
            self._find_repeats()

    def feed(self, face: int, data: bytes) -> bool:
        if self._repeats and not self._agent:
            objects = self._objects
            # By way of the list, since a sketch may have reordered it.
            repeat = self._repeats.get(objects.field(objects.field(self._faces, 3), face))
            if repeat and data == objects.data(repeat):
                objects.set_field(self._slots, _FIRST_FRAME_SLOT + face, repeat)
                self._deferred |= 1 << face
                return False
        self._fill_inbox(data)
        return bool(self._call("feed", (face,)))

    def tick(self, now_ms: int, pressed: bool, busy: int) -> tuple[int, Sequence[bytes | None]]:
        faces, self._deferred = self._deferred << 6 | busy, 0
        function = "tick" if faces == busy else "update"
        wait_ms = self._call(function, (now_ms, bool(pressed), faces))
        data = self._objects.data
        frames = self._objects.fields(self._outbox, 6)
        return wait_ms, [None if frame == NONE else data(frame) for frame in frames]

    def draw(self, now_ms: int) -> Sequence[int]:
        self._feed_deferred()
        self._call("draw", (now_ms,))
        return self._colors()

    def preview(self, now_ms: int) -> Sequence[int]:
        self._feed_deferred()
        vm = self._vm
        before, vm.will_undo = vm.save(), True
        try:
            self._invoke("draw", (now_ms,))
            return self._colors()
        except GuestError:
            # The next frame meets it too.
            return ()
        finally:
            vm.will_undo = False
            vm.restore(before)

    def _colors(self) -> list[int]:
        objects, colors = self._objects, self._port["colors"]
        if objects.kind(colors) not in ("list", "tuple"):
            return []
        return [each for each in map(objects.plain, objects.items(colors)) if isinstance(each, int)]

    def interrupt(self) -> None:
        self._feed_deferred()
        try:
            self._vm.bind_interrupts()
        except GuestError as error:
            raise self._explain(error) from None
        self._call("interrupt", ())

    def peek(self, path: str) -> Peeked:
        self._feed_deferred()
        found = self._sketch
        names = path.split(".")
        for index, name in enumerate(names):
            if found & 3:
                return None
            if not (member := self._objects.attribute(found, name)):
                return self._peek_by_calling(found, names[index:])
            found = member
        return self._objects.plain(found)

    def heap_use(self) -> HeapUse:
        return HeapUse(self._vm.last_used_bytes or self._vm.heap.used_bytes(), self.heap_bytes)

    def roots(self) -> Roots | None:
        self._feed_deferred()
        return self._roots

    @contextmanager
    def prompt(self, imports: Set[str]) -> Iterator[VmPrompt]:
        self._feed_deferred()
        try:
            self._prompt = self._prompt or VmPrompt(self._vm, self._sketch, self._app)
            self._prompt.open(imports)
            yield self._prompt
        except GuestError as error:
            raise explain(error, self._files, self.heap_bytes, is_locked=False) from None
        finally:
            if self._prompt and not self._board.is_resetting:
                self._prompt.close()
                self._collect()

    def load_agent(self, arguments: AgentArguments) -> VmAgent | None:
        self._feed_deferred()
        try:
            self._agent = VmAgent.load(self._vm, arguments, lambda: self._finish_call(collect=True))
        except GuestError as error:
            raise self._explain(error) from None
        if self._agent:
            self._find_outbox()
        return self._agent

    def drop_agent(self) -> None:
        if self._agent:
            self._agent.drop()
            self._agent = None
            self._finish_call(collect=True)
            self._find_outbox()

    def _find_outbox(self) -> None:
        self._outbox = self._objects.field(
            self._objects.attribute(self._port["runtime"], "outbox"), 3
        )

    def _find_repeats(self) -> None:
        objects = self._objects
        self._slots = objects.field(self._port["slots"], 3)
        self._faces = objects.attribute(self._app, "_faces")
        for face in objects.items(self._faces):
            if objects.kind(repeat := objects.attribute(face, "repeat")) == "bytearray":
                self._repeats[face] = repeat

    def _feed_deferred(self) -> None:
        if faces := self._deferred:
            self._deferred = 0
            self._call("flush", (faces,))

    def _boot(self, boot: Boot) -> None:
        vm = self._vm
        for module in self._files.import_order + [TURNS] * boot.takes_turns:
            vm.load(module)
            self._finish_call(collect=True)
        try:
            self._sketch = self._objects.module(boot.firmware.module)
        except KeyError:
            message = "MicroPython has a module of this name built in; rename the sketch"
            raise GuestError("ImportError", message, []) from None
        reader = MicroPythonReader(self._objects, vm.heap.start, vm.floats.as_printed)
        self._roots = Roots(reader, self._sketch, None)
        self._port.put(
            "slots", self._objects.module(TURNS if boot.takes_turns else RUNTIME), self._sketch
        )
        if TASKS in self._files.import_order:
            vm.load(TASKS_PORT)
            self._finish_call(collect=True)
        self._fill_inbox(boot.serial)
        vm.limit_stack()
        vm.call("start", boot.seed, boot.airtime_ms, boot.now_ms)
        self._app = self._port["runtime"]
        self._roots = self._roots._replace(tile=self._objects.attribute(self._app, "tile"))
        self._finish_call(collect=True)

    def _call(self, function: str, arguments: tuple[int, ...]) -> int:
        try:
            result = self._invoke(function, arguments)
            spent_us = self._board.processor.stretched_us() if self._agent else 0
            self._finish_call()
            if self._agent and function != "interrupt":
                self._agent.count(function, spent_us + self._board.clock.idle_us)
        except GuestError as error:
            # What has crashed must not be called again.
            self._deferred = 0
            raise self._explain(error) from None
        return result

    def _invoke(self, function: str, arguments: tuple[int, ...]) -> int:
        if self._locks_heap:
            return self._vm.apply_locked(function, arguments, catchable=True)
        return self._vm.apply(function, arguments)

    def _finish_call(self, collect: bool = False) -> None:
        vm, processor = self._vm, self._board.processor
        if self._charges_time:
            self.busy_us += round(processor.stretched_us())
        processor.end_work()
        if collect or vm.allocated_bytes >= _GARBAGE_BYTES:
            self._collect()

    def _collect(self) -> None:
        self._vm.collect()

    def _explain(self, error: GuestError) -> Exception:
        return explain(error, self._files, self.heap_bytes, self._locks_heap)

    def _peek_by_calling(self, owner: int, names: list[str]) -> Peeked:
        """Class attributes and properties take the interpreter, whose every step is then undone."""
        keys = [self._objects.name(name) for name in names]
        if not all(keys):
            return None
        before = self._vm.save()
        try:
            self._vm.heap.lift_limit()
            for key in keys:
                self._port.put("slots", owner, key)
                self._vm.call("look_up")
                owner = self._objects.items(self._port["slots"])[0]
            return self._objects.plain(owner)
        except GuestError:
            return None
        finally:
            self._vm.restore(before)

    def _fill_inbox(self, data: bytes) -> None:
        if len(data) > _INBOX_BYTES:
            raise ValueError(f"a tile takes at most {_INBOX_BYTES} bytes at once")
        self._objects.fill(self._inbox, data)
