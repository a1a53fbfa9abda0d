"""A board's heap, and how much of it the board's port takes before any app.

The port's share includes all of the runtime that a build spares an empty sketch, since the port and
the monitor's agent keep some of it. That is more than any port needs.
"""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from hexsim import Firmware, InputError, Table
from hexsim.engines.micropython.engine import MicroPythonEngine
from hextools.boards import Board

_PROBE = Path(__file__).with_name("port_probe")


@dataclass(frozen=True)
class BoardHeap:
    """`heap_bytes` is free before `main.py` runs, and `port_bytes` of it go to `hexboards`."""

    name: str
    heap_bytes: int
    port_bytes: int

    @classmethod
    def of(cls, board: Board, frozen: bool = False) -> Self:
        if (heap_bytes := board.pinout.spec.heap_bytes) is None:
            raise InputError(
                f"{board.path}: MACHINE names none of the chips whose heap is known; "
                "use --heap instead of --board"
            )
        return cls(board.name, heap_bytes, _weigh_port(board, frozen) + weigh_dead_code(frozen))

    @property
    def app_bytes(self) -> int:
        return self.heap_bytes - self.port_bytes


def weigh_dead_code(frozen: bool = False) -> int:
    """Return the most heap that the build can spare a sketch. A port needs some of that back."""
    used_bytes = []
    # A sketch that can compute a name gets the whole runtime.
    for body in ("pass", "getattr"):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "sketch.py")
            path.write_text(f"def loop(tile): {body}", encoding="utf-8")
            table = Table(engine=MicroPythonEngine(frozen=frozen))
            tile = table.add((0, 0), Firmware.from_path(path))
            table.run(0.5)
            assert tile.heap
            used_bytes.append(tile.heap.used_bytes)
    return used_bytes[1] - used_bytes[0]


def _weigh_port(board: Board, frozen: bool) -> int:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("sketch.py", "hardware.py"):
            shutil.copy(_PROBE / name, folder)
        shutil.copy(board.path, Path(folder, "board_file.py"))
        Path(folder, "driver.py").write_text(f"import hexboards.{board.pinout.port}", "utf-8")
        table = Table(engine=MicroPythonEngine(frozen=frozen))
        tile = table.add((0, 0), Firmware.from_path(Path(folder, "sketch.py")))
        table.run(0.5)
        port_bytes = tile.peek("port_bytes")
    assert isinstance(port_bytes, int)
    return port_bytes
