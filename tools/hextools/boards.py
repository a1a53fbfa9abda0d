"""Board files: pin data that a tile imports, and that the host reads without running it."""

import ast
from pathlib import Path
from typing import Any

from hexbuild.boards.pinout import Board, FacePins, PinName, Pinout
from hexbuild.boards.specs import BoardSpec, PortSpec, find_port, port_names
from hexbuild.errors import InputError
from hextools.inputs.textfile import read_text

__all__ = ["CUSTOM_MODULE", "DEFAULT_BOARD", "SETTINGS", "Board", "board_files", "find_board"]

DEFAULT_BOARD = "rpi_pico_rev2"
"""What a simulated tile is, unless another is given."""

CUSTOM_MODULE = "hexboards.custom"
"""A user's board file, as a tile imports it."""

_REQUIRED = ("PORT", "MACHINE", "FACES", "LEDS", "BUTTON", "BRIGHTNESS")
_OPTIONAL = ("LEDS_PER_FACE", "HEAP_BYTES")
SETTINGS = (*_REQUIRED, *_OPTIONAL)
# Interrupts are off while the lights are sent, for 0.18 ms with each LED a face.
_RANGES = {"BRIGHTNESS": (1, 255), "LEDS_PER_FACE": (1, 8), "HEAP_BYTES": (32 << 10, 16 << 20)}


def board_files() -> dict[str, Path]:
    """Return those of every port by name. A new board is taken for the first that it can be."""
    paths = [path for port in port_names() for path in find_port(port).board_files]
    return {path.stem: path for path in sorted(paths, key=lambda path: path.stem != DEFAULT_BOARD)}


def find_board(name_or_path: str) -> Board:
    """Return a board by its name or its board file. Its `pinout` is what a `Table` takes."""
    path = Path(name_or_path)
    if path.suffix.lower() == ".py":
        return _read(path, CUSTOM_MODULE)
    for name, path in board_files().items():
        if name.lower() == name_or_path.lower():
            return _read(path, f"hexboards.{name}")
    choices = ", ".join(board_files())
    raise InputError(f"no board is called {name_or_path!r}; give one of {choices}, or a .py file")


def _read(path: Path, module: str) -> Board:
    values, lines = _assignments(path)
    if missing := [name for name in _REQUIRED if name not in values]:
        raise InputError(f"{path}: a board file must also set {', '.join(missing)}")
    if fault := _fault(values):
        setting, cause = fault
        raise InputError(f"{path}, line {lines[setting]}: {setting} {cause}")
    port, machine, faces, leds, button, _ = (values[name] for name in _REQUIRED)
    faces = tuple(FacePins(*face) for face in faces)
    options = {name.lower(): values[name] for name in _OPTIONAL if name in values}
    return Board(path.stem, path, module, Pinout(port, machine, faces, leds, button, **options))


def _assignments(path: Path) -> tuple[dict[str, Any], dict[str, int]]:
    """Return each setting's value, and its line."""
    try:
        tree = ast.parse(read_text(path))
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno or 1}: {error.msg}") from None
    values, lines = {}, {}
    for statement in tree.body[ast.get_docstring(tree) is not None :]:
        place = f"{path}, line {statement.lineno}"
        match statement:
            case ast.Assign([ast.Name(name)], value) if name in SETTINGS:
                try:
                    values[name], lines[name] = ast.literal_eval(value), statement.lineno
                except (ValueError, TypeError):
                    raise InputError(f"{place}: {name} takes plain numbers and strings") from None
            case _:
                raise InputError(f"{place}: a board file only sets {', '.join(SETTINGS)}")
    return values, lines


def _fault(values: dict[str, Any]) -> tuple[str, str] | None:
    """Return the first setting that has the wrong shape or that the board cannot serve, and why."""
    if values["PORT"] not in port_names():
        return "PORT", f"must be {_listed(port_names(), 'or')}"
    port, faces = find_port(values["PORT"]), values["FACES"]
    if not isinstance(values["MACHINE"], str):
        return "MACHINE", "must be a string: the start of sys.implementation._machine"
    if not (spec := port.board(values["MACHINE"])):
        return "MACHINE", f"must name {_listed([*port.boards, *port.chips], 'or')}"
    for setting, (least, most) in _RANGES.items():
        value = values.get(setting, least)
        if type(value) is not int or not least <= value <= most:
            return setting, f"must be from {least} to {most}"
    if not _is_sequence(faces, 6) or not all(_is_sequence(face, 3) for face in faces):
        return "FACES", "must hold six faces, each (UART, TX pin, RX pin)"
    pins = [("FACES", pin) for face in faces for pin in face[1:]]
    taken: list[PinName] = []
    for setting, pin in [*pins, ("LEDS", values["LEDS"]), ("BUTTON", values["BUTTON"])]:
        if cause := _pin_fault(pin, port, spec):
            return setting, f"has the pin {pin!r}; {cause}"
        if pin in taken:
            return setting, f"uses the pin {pin}, which is taken"
        taken.append(pin)
    return ("FACES", cause) if (cause := _uart_fault(faces, spec)) else None


def _pin_fault(pin: object, port: PortSpec, spec: BoardSpec) -> str | None:
    if not port.has_pin_numbers:
        # A pin has more names than a descriptor lists.
        example = spec.pins[0].names[0]
        return None if isinstance(pin, str) else f'this port names its pins, such as "{example}"'
    count = sum(not each.is_external for each in spec.pins)
    if type(pin) is not int or not 0 <= pin < count:
        return f"GPIO numbers go from 0 to {count - 1}"
    return (use := spec.pins[pin].reserved_for) and f"the board keeps it for {use}"


def _uart_fault(faces: list[Any], spec: BoardSpec) -> str | None:
    uarts = [face[0] for face in faces]
    for uart in uarts:
        if type(uart) not in (int, str) or uart not in spec.uarts:
            return f"has the UART {uart!r}; this board has {_listed(list(spec.uarts), 'and')}"
        if (count := uarts.count(uart)) > (most := spec.uarts[uart].faces):
            too_many = f"has {count} {uart} faces; this board can serve {most}"
            return too_many if most > 1 else f"uses UART {uart} twice"
    for uart, tx, rx in faces:
        pairs = spec.uarts[uart].pins
        if pairs and not (tx in dict(pairs) and rx in dict(pairs).values()):
            choices = ", ".join(f"{tx}/{rx}" for tx, rx in pairs)
            return f"puts UART {uart} on {tx}/{rx}; its TX/RX pins are {choices}"
    return None


def _is_sequence(value: object, length: int) -> bool:
    return isinstance(value, tuple | list) and len(value) == length


def _listed(values: list[Any], conjunction: str) -> str:
    *others, last = (f'"{value}"' if isinstance(value, str) else str(value) for value in values)
    return f"{', '.join(others)} {conjunction} {last}" if others else last
