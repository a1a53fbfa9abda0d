"""Runs parts of a firmware with no tile around them, and explains failures as the engine does."""

from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

from hexbuild.boards.pinout import DEFAULT_PINOUT
from hexbuild.firmware import Firmware
from hexbuild.folder import data_files
from hexsim.board.console import Console
from hexsim.board.virtual import VirtualBoard
from hexsim.engines.cpython.engine import explain
from hexsim.engines.cpython.importer import Sources, TileImporter
from hexsim.engines.cpython.watchdog import Watchdog
from hexsim.timeline import Timeline

Result = TypeVar("Result")


class StandaloneFirmware:
    """It imports and reads what it would on a tile. `show` is given each line that it prints."""

    def __init__(self, firmware: Firmware, show: Callable[[str], None] = lambda _: None) -> None:
        self._firmware = firmware
        self._show = show
        self._sources = Sources(firmware, {})
        self._board = self._new_board()

    def load(self) -> ModuleType:
        """Return a new copy of the sketch and its own modules, on a new board."""
        self._board = self._new_board()
        files = data_files(self._firmware).items()
        self._board.flash.install({name: path.read_bytes() for name, path in files})
        return self.call(TileImporter(self._sources, self._board).load_sketch)

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Raise `FirmwareError` if it raises, or does not return."""
        try:
            with _WATCHDOG:
                result = _enter(function, arguments)
            if self._board.halt:
                raise self._board.halt
        except BaseException as error:
            raise explain(error, self._firmware.module) from error
        finally:
            self._board.end_call(at_once=True)
        return result

    def _new_board(self) -> VirtualBoard:
        console = Console(self._show, lambda _: None)
        return VirtualBoard(Timeline(), bytes(8), DEFAULT_PINOUT, console)


def _enter(function: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    return function(*arguments)


_WATCHDOG = Watchdog({_enter.__code__})
