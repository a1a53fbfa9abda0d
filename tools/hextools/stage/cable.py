"""A cable on one simulated tile. It does to the flash what `hextile flash` does to a board's."""

import json
from functools import partial

from hexbuild.image import Image
from hexbuild.mpy import ARCHITECTURES
from hexloader.checksums import checksums_of, format_checksums
from hexloader.coordinator import PREFIX
from hexloader.paths import BOARD_FILE, CHECKSUMS_FILE, KEY_FILE, OPEN_FILE, ORDER_FILE
from hexsim import Firmware, LogLine, SimTile, Table
from hextools.boards import Board
from hextools.spreading.builds import build
from hextools.spreading.keys import Key, plan_key
from hextools.spreading.order import offered_apps, order_files
from hextools.spreading.progress import Progress

# Version 6.3, as `sys.implementation._mpy` has it below the architecture.
_MPY_VERSION = 6 | 3 << 8


def flash(
    table: Table,
    tile: SimTile,
    app: Firmware,
    board: Board,
    *,
    spread: bool = False,
    secret: bytes | None = None,
) -> "Spread | None":
    """Flash a tile and restart it. It has a key only if this flash or an earlier one gave it."""
    table.boot_from_flash(partial(_flashed, board))
    present = tile.files
    key = Key(kept) if (kept := secret or present.get(KEY_FILE)) else None
    change = plan_key(lambda path: present.get(path, b""), key, table.now_us // 1000)
    files, issued_ms = change.write, change.issued_ms
    if spread:
        files |= order_files(app, board, dict(checksums_of(present)), issued_ms, secret=secret)
    for each in offered_apps(app) if spread else [app]:
        table.images.of(each)
    if spread:
        tile.reset()
    else:
        tile.reboot(app)
    tile.board.flash.install(files)
    return Spread(table, tile) if spread else None


def _flashed(board: Board, app: Firmware) -> Image:
    image = dict(build(app, board).image)
    # No engine has the board's own MicroPython to ask.
    mpy = _MPY_VERSION | ARCHITECTURES.index(board.pinout.spec.architecture) << 10
    facts = json.loads(image.get(BOARD_FILE, b"{}"))
    image[BOARD_FILE] = json.dumps(facts | {"mpy": mpy}).encode()
    return image | {CHECKSUMS_FILE: format_checksums(checksums_of(image)), OPEN_FILE: b""}


class Spread(Progress):
    """Reads a cabled tile's lines, and in the end adds their listing to the table's log.

    Attributes:
        last_s: When the tile last reported.
        logged: The listing as the log has it, once the spread has ended.
    """

    def __init__(self, table: Table, tile: SimTile) -> None:
        super().__init__()
        self.last_s = table.seconds
        self.logged: list[str] = []
        self._table = table
        self._tile = tile
        self._is_plugged_in = True
        table.log.readers.append(self._read)

    @property
    def is_under_way(self) -> bool:
        return self._is_plugged_in and not self.has_ended and ORDER_FILE in self._tile.files

    def unplug(self, tile: SimTile) -> None:
        """Stop reading if the cable is on this tile, which is being flashed again."""
        self._is_plugged_in &= tile is not self._tile

    def _read(self, line: LogLine) -> None:
        if line.tile == self._tile.cell and line.text.startswith(PREFIX) and self.is_under_way:
            self.feed(line.text)
            self.last_s = self._table.seconds
            if self.has_ended:
                self._table.after(0, self._list)

    def _list(self) -> None:
        table = self._table
        cells = {tile.serial.hex(): f"at {cell}" for cell, tile in table.tiles.items()}
        self.logged = [f"hextile: {text}" for text in self.listing(cells)]
        for text in self.logged:
            table.log.add(LogLine(self._tile.cell, table.now_us // 1000, text))
