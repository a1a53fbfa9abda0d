"""An interpreter that is wired to a virtual board and to a firmware's modules."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from hexbuild.boards.chips import Chip
from hexsim.board.modules import HELPERS, INTERRUPTS
from hexsim.board.virtual import Saved, VirtualBoard
from hexsim.engines.micropython.guest import BOARD, PORT
from hexsim.engines.micropython.host.built_ins import BuiltIns, Hashes
from hexsim.engines.micropython.host.frozen import FrozenCode
from hexsim.engines.micropython.host.mailbox import Mailbox
from hexsim.engines.micropython.host.modules import Files
from hexsim.engines.micropython.host.syscalls import System
from hexsim.engines.micropython.wasm import GuestError, Interpreter, MemoryDump


class Snapshot(NamedTuple):
    memory: MemoryDump
    board: Saved
    fuel_limit: int
    hashes: Hashes


class Vm(Interpreter):
    """It has loaded the simulator's own modules and nothing else.

    Attributes:
        built_in: Those modules, and their classes and functions. Frozen code is among them.
    """

    def __init__(
        self, files: Files, heap_bytes: int, board: VirtualBoard, chip: Chip | None = None
    ) -> None:
        """Its work is timed as on `chip`, or else as on the board's own."""
        self._board = board
        self._files = files
        self._mailbox: Mailbox | None = None
        spec = board.pins.pinout.spec
        super().__init__(replace(spec, chip=chip) if chip else spec)
        frozen = FrozenCode(self.objects)
        self._system = System(self.objects.bytes, files, frozen, board)
        self.start()
        self._built_ins = BuiltIns(self.objects, board.pins.pinout)
        self._built_ins.hide_extra_names()
        self.bind(PORT, "isenabled", "start", "feed", "tick", "draw", "look_up")
        self.bind(PORT, "flush", "update")
        self.built_in = [self.objects.module(PORT)]
        self._stand_ins: list[str] = []
        board.interrupts.on_failure = lambda text, _: self.fail_in_handler(
            text, board.interrupts.is_in_hard_handler
        )
        if files.stand_ins:
            self._install(files.stand_ins)
        if files.has_interrupts:
            self.bind_interrupts()
        self.load("gc")
        self.collect()
        if files.is_frozen:
            frozen.freeze(self, files, self.collect)
            self.built_in += self.heap.allocations()
        self.heap.limit(heap_bytes)

    @property
    def files(self) -> Files:
        return self._files

    def system_call(self, name: str, *arguments: int) -> int | float | None:
        if name == "mp_js_ticks_ms" and self._mailbox and self._mailbox.serve():
            return 0
        return self._system.serve(name, *arguments)

    def collect(self) -> None:
        self.collect_in_next_call()
        self.call("isenabled")

    def save(self) -> Snapshot:
        hashes = self._built_ins.hashes.copy()
        return Snapshot(self.dump_memory(), self._board.save(), self.fuel_limit, hashes)

    def restore(self, snapshot: Snapshot) -> None:
        self.fuel_limit = snapshot.fuel_limit
        self._built_ins.hashes = snapshot.hashes.copy()
        self._board.restore(snapshot.board)
        self.restore_memory(snapshot.memory)

    @contextmanager
    def undone_on_failure(self) -> Iterator[None]:
        """A call that is cut short may leave an object half changed, so nothing of it is kept."""
        before = self.save()
        self.will_undo = True
        try:
            yield
        except GuestError:
            if not self._board.is_resetting:
                self.restore(before)
            raise
        finally:
            self.will_undo = False

    def add_stand_in(self, module: str) -> None:
        """Load one that the firmware does not import. It takes from the tile's heap."""
        if (name := f"{BOARD}_{module}") not in self._stand_ins:
            self._install([name])

    def bind_interrupts(self) -> None:
        """Typed code may set up a handler where the firmware has none."""
        if "interrupt" not in self._functions:
            self.bind(INTERRUPTS, "interrupt")

    def restore_dead_code(self) -> None:
        """Load what the build left out of the runtime. It takes from the tile's heap."""
        for copy in self._files.whole_copies:
            self.load(copy)
            self.collect()

    def _install(self, stand_ins: list[str]) -> None:
        objects = self.objects
        self.bind(BOARD, "install")
        self._mailbox = Mailbox(objects, self._board, self._built_ins)
        for name in (BOARD, *stand_ins):
            self.load(name)
            module = objects.module(name)
            self.built_in += [module, *objects.members(objects.field(module, 1)).values()]
        for name in HELPERS:
            with suppress(KeyError):
                module = objects.module(name)
                self.built_in += [module, *objects.members(objects.field(module, 1)).values()]
        self.call("install")
        self._stand_ins += stand_ins
