"""The SSD1306, which drives small one-colour OLED displays."""

from collections.abc import Mapping

from hexsim.devices.base import Device, Output, Picture

_COLUMNS, _PAGES, _ROWS = 128, 8, 64
_WHITE = 0xFFFFFF
# On I2C, a control byte says what follows it.
_ONE_BYTE_FOLLOWS, _DATA_FOLLOWS = 0x80, 0x40
_HORIZONTAL, _VERTICAL, _BY_PAGE = range(3)

_ADDRESSING, _COLUMN_RANGE, _PAGE_RANGE = 0x20, 0x21, 0x22
_CONTRAST, _CHARGE_PUMP, _MULTIPLEX, _OFFSET = 0x81, 0x8D, 0xA8, 0xD3
_START_LINE, _START_PAGE, _SCROLL = 0x40, 0xB0, 0x2F
# The lowest bit of each of these commands turns something on.
_MIRRORED, _ALL_LIT, _INVERTED, _ON = 0xA0, 0xA4, 0xA6, 0xAE
_SCAN_UP, _SCAN_DOWN = 0xC0, 0xC8
_PUMP_IS_ON = 0x04
_ARGUMENTS = {
    **dict.fromkeys(b"\x20\x23\x81\x8d\xa8\xad\xd3\xd5\xd6\xd9\xda\xdb", 1),
    **dict.fromkeys(b"\x21\x22\xa3", 2),
    **dict.fromkeys(b"\x29\x2a", 5),
    **dict.fromkeys(b"\x26\x27", 6),
}


class Ssd1306(Device):
    """A one-colour OLED display, on I2C at 0x3c, or on SPI with a further pin, `dc`.

    Its outputs are `pixels`, `on` and `contrast`. It stays dark until both it and its charge pump
    are on. It is upright after the commands A1 and C8, which the usual drivers send. Its reset pin
    and COM wiring are ignored, and its own scrolling ends the tile as not simulated.

    Args:
        width: The number of columns, by default 128.
        height: The number of rows, by default 64.
        external_vcc: Whether it has a supply that replaces the charge pump. By default it has none.
    """

    buses = ("i2c", "spi")
    address = 0x3C
    spi_pins = ("dc",)

    def __init__(self, width: int = 128, height: int = 64, external_vcc: bool = False) -> None:
        for name, size, most in ("width", width, _COLUMNS), ("height", height, _ROWS):
            if type(size) is not int or not 1 <= size <= most:
                raise ValueError(f"{name} is a whole number from 1 to {most}, not {size!r}")
        self._width, self._height, self._external_vcc = width, height, external_vcc
        self._ram = bytearray(_COLUMNS * _PAGES)
        self._command = b""
        self._control: int | None = None
        self._column = self._page = 0
        self._columns, self._pages = (0, _COLUMNS - 1), (0, _PAGES - 1)
        self._settings = {_ADDRESSING: _BY_PAGE, _CONTRAST: 0x7F, _MULTIPLEX: _ROWS - 1}

    def start(self) -> None:
        self._control = None

    def write(self, data: bytes) -> None:
        if self.bus == "spi":
            self._control = _DATA_FOLLOWS * self.levels["dc"]
        for byte in data:
            if self._control is None:
                self._control = byte
                continue
            (self._store if self._control & _DATA_FOLLOWS else self._add_to_command)(byte)
            if self._control & _ONE_BYTE_FOLLOWS:
                self._control = None

    def read(self, count: int) -> bytes:
        """Its status, in which one bit says that it is off."""
        return bytes([0 if self._setting(_ON) else 0x40]) * count

    def outputs(self) -> Mapping[str, Output]:
        has_power = self._external_vcc or self._setting(_CHARGE_PUMP) & _PUMP_IS_ON
        is_on = bool(self._setting(_ON) and has_power)
        colors: list[int] = []
        for y in range(self._height):
            colors += self._row(y) if is_on else [0] * self._width
        return {
            "pixels": Picture(self._width, self._height, tuple(colors)),
            "on": is_on,
            "contrast": self._setting(_CONTRAST),
        }

    def _setting(self, command: int) -> int:
        return self._settings.get(command, 0)

    def _row(self, y: int) -> list[int]:
        last = self._setting(_MULTIPLEX) % _ROWS
        scanned = self._height - 1 - y
        if scanned > last:
            return [0] * self._width
        if self._setting(_ALL_LIT):
            return [_WHITE] * self._width
        row = last - scanned if self._setting(_SCAN_DOWN) else scanned
        page, bit = divmod((row + self._setting(_START_LINE) + self._setting(_OFFSET)) % _ROWS, 8)
        # A narrow glass has the middle columns.
        start = page * _COLUMNS + (_COLUMNS - self._width) // 2
        columns, inverted = self._ram[start : start + self._width], self._setting(_INVERTED)
        return [_WHITE * (column >> bit & 1 ^ inverted) for column in columns]

    def _store(self, byte: int) -> None:
        # The chip mirrors columns as they are written, so old ones stay where they are.
        x = self._column if self._setting(_MIRRORED) else _COLUMNS - 1 - self._column
        self._ram[self._page * _COLUMNS + x] = byte
        mode = self._settings[_ADDRESSING] & 3
        column = self._columns[0] if self._column == self._columns[1] else self._column + 1
        page = self._pages[0] if self._page == self._pages[1] else self._page + 1
        ends_row, ends_column = self._column == self._columns[1], self._page == self._pages[1]
        if mode != _VERTICAL or ends_column:
            self._column = column % _COLUMNS
        if mode == _VERTICAL or (mode == _HORIZONTAL and ends_row):
            self._page = page % _PAGES

    def _add_to_command(self, byte: int) -> None:
        self._command += bytes([byte])
        if len(self._command) > _ARGUMENTS.get(self._command[0], 0):
            command, self._command = self._command, b""
            self._obey(*command)

    def _obey(self, command: int, *arguments: int) -> None:
        if command == _COLUMN_RANGE:
            self._columns = arguments[0] % _COLUMNS, arguments[1] % _COLUMNS
            self._column = self._columns[0]
        elif command == _PAGE_RANGE:
            self._pages = arguments[0] % _PAGES, arguments[1] % _PAGES
            self._page = self._pages[0]
        elif arguments:
            self._settings[command] = arguments[0]
        elif command == _SCROLL:
            raise NotImplementedError("an SSD1306's own scrolling is not simulated")
        elif command < 0x10:
            self._column = self._column & 0x70 | command
        elif command < 0x20:
            self._column = (command & 7) << 4 | self._column & 0x0F
        elif _START_LINE <= command < _START_LINE + _ROWS:
            self._settings[_START_LINE] = command - _START_LINE
        elif _START_PAGE <= command < _START_PAGE + _PAGES:
            self._page = command - _START_PAGE
        elif command & 0xF0 == _SCAN_UP:
            self._settings[_SCAN_DOWN] = command >= _SCAN_DOWN
        elif command & ~1 in (_MIRRORED, _ALL_LIT, _INVERTED, _ON):
            self._settings[command & ~1] = command & 1
