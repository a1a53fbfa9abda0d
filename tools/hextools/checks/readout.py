"""Reads a game tile's memory, as a debugger would. The tile cannot tell.

No other module knows where the firmware keeps anything.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self, TypeVar

from hexboot.handover import LOADER_MODULE
from hexsim import Firmware, SimTile
from hexsim.engines.base import Peeked
from hexsim.geometry import Cell, step
from hextile.cluster.advert import count_on, read
from hextile.cluster.game_advert import PLY
from hextile.cluster.lobby_advert import EPOCH, NAME
from hextile.cluster.phases import WAITING
from hextile.sleep_states import DROWSY

_BOARD_TILE = {
    "ready": "app.member.ready",
    "game": "app.member.game",
    "version": "app.member.version",
    "state": "app.member.state",
    "map": "app.member.map",
    "cell": "app.member.cell",
    "heading": "app.member.heading",
    "tree": "app.member._tree",
    "gaps": "app.member.gaps",
    "selection": "app.member.selection",
    "settled": "app.member.settled",
    "is_final": "app.member.is_final",
    "memory": "app.member.lobby.memory",
    "presses": "app.tile.button._clicks",
    "click_count": "app.tile.button.click_count",
    "is_pressed": "app.tile.button.down",
    "lobby_phase": "app.member.lobby.phase",
    "lobby_version": "app.member.lobby.version",
    "lobby_crc": "app.member.lobby.wave.crc",
    "seat": "app.member.lobby.seat",
    "mood": "app.tile.sleep.state",
}
_AI_TILE = {
    "ready": "app.guest.ready",
    "game": "app.guest.game",
    "version": "app.guest.version",
    "state": "app.guest.state",
    "map": "app.guest.map",
    "player": "app.player",
    "level": "app.level",
    "mood": "app.tile.sleep.state",
}
_WATCHED = tuple(_BOARD_TILE[name] for name in ("presses", "ready", "version", "cell", "settled"))
_NOTHING = (None,) * len(_WATCHED)
_FINGERPRINT = "app.member.rules.fingerprint"
# By the name of a sketch in a game's package.
_PATHS = {"app": _BOARD_TILE, "ai_app": _AI_TILE}
_LOBBY_PHASES = ("idle", "setup", "refused", "refused", "mapping")

_WrapperT = TypeVar("_WrapperT")

PHASES = ("off", "idle", "setup", "refused", "mapping", "joining", "playing", "over")
"""In the order that a tile goes through them."""


GameName = tuple[int, int]
"""The first two fields of a game's versions."""


class UnreadableError(Exception):
    """A game's firmware does not keep a value where the host looks for it."""


class Version(NamedTuple):
    """A state's version. They compare as the tiles compare them.

    `wave` and `name` together name the game, and `name` seeds its rules. `ply` is the number of
    moves, which the tiles count from just before a wrap.
    """

    wave: int
    name: int
    ply: int
    move: int
    digest: int

    @property
    def has_wrapped(self) -> bool:
        """Whether the tiles' count of these moves has passed its wrap."""
        first = bytearray(self.name.to_bytes(PLY) + bytes(2))
        count_on(first, PLY)
        return self.ply > 0x10000 - read(first, PLY)

    @classmethod
    @lru_cache(maxsize=256)
    def from_bytes(cls, data: bytes) -> Self:
        fields = (data[0:2], data[2:4], data[4:6], data[6:9], data[9:11])
        wave, name, count, move, digest = map(int.from_bytes, fields)
        first = bytearray(data[:PLY]) + bytes(2)
        count_on(first, PLY)
        return cls(wave, name, count and (count - read(first, PLY)) % 0xFFFF + 1, move, digest)


class Readout:
    """A live view of a board tile or an AI tile.

    One that is off, or runs a plain sketch, reads as empty. One that lacks a value which its kind
    of tile has raises `UnreadableError`.
    """

    def __init__(self, tile: SimTile) -> None:
        self.tile = tile
        self._machine: Any = None
        self._known_paths: Mapping[str, str] = {}

    @property
    def is_board_tile(self) -> bool:
        return self._paths() == _BOARD_TILE and self._read("ready") is not None

    @property
    def phase(self) -> str:
        """One of `PHASES`."""
        if self._read("ready"):
            return "playing" if self.state[-1] else "over"
        if self._read("game"):
            return "joining"
        return _LOBBY_PHASES[self._read("lobby_phase") or 0] if self._paths() else "off"

    @property
    def version(self) -> Version | None:
        return Version.from_bytes(self._read("version")) if self._read("ready") else None

    @property
    def state(self) -> bytes:
        return self._read("state") or b""

    @property
    def cell(self) -> int | None:
        """Its number on the map."""
        return self._placed("cell")

    @property
    def heading(self) -> int | None:
        """The map direction of its face 0."""
        return self._placed("heading")

    @property
    def tree(self) -> int:
        """A bit for each face that the spanning tree crosses."""
        return self._placed("tree") or 0

    @property
    def gaps(self) -> int:
        """A bit for each face that lacks its neighbour."""
        return self._placed("gaps") or 0

    @property
    def selection(self) -> int:
        return self._placed("selection") or 0

    @property
    def settled(self) -> bool:
        return bool(self._placed("settled"))

    @property
    def is_final(self) -> bool:
        """Whether it knows that its version has been settled at some time."""
        return bool(self._placed("is_final"))

    @property
    def game(self) -> GameName | None:
        """The game that it plays, is joining or remembers."""
        return _game_name(self._read("game") or self._read("memory"))

    @property
    def ended_game(self) -> GameName | None:
        """The game whose end it is passing on, if it is in a lobby."""
        return _game_name((self._read("lobby_version") or b"")[NAME:])

    @property
    def presses(self) -> int:
        """Those of a gesture that is not yet over."""
        return self._read("presses") or 0

    def has_recognised(self, presses: int) -> bool:
        """Whether a gesture that had this many presses a tick ago has ended as so many clicks."""
        is_long_press = self._read("is_pressed") and not self.presses
        return self.presses < presses == self._read("click_count") and not is_long_press

    @property
    def has_reported(self) -> bool:
        """Whether its part of a mapping wave is done."""
        return self.phase == "mapping" and self._read("lobby_crc") != -1

    @property
    def will_retry(self) -> bool:
        """Whether its start was only disturbed, and so will be tried again with no click."""
        return self.phase == "refused" and self._read("lobby_phase") == WAITING

    @property
    def is_adrift(self) -> bool:
        """Whether it is idle for having lost its place or its memory, and not by any click."""
        version = self._read("lobby_version")
        return bool(version) and self.phase == "idle" and not read(version, EPOCH)

    @property
    def epoch_has_wrapped(self) -> bool:
        """Epochs start just before their wrap, so a low one has passed it."""
        return 0 < read(self._read("lobby_version") or bytearray(EPOCH + 2), EPOCH) < 0x8000

    @property
    def fingerprint(self) -> object:
        """That of a board tile's rules. Any other tile has None."""
        return self.tile.peek(_FINGERPRINT)

    @property
    def seat(self) -> int:
        """The piece that it has been given in setup."""
        return self._read("seat") or 0

    @property
    def player(self) -> int:
        """Whom an AI tile plays for. On any other tile it is 0, as is `level`."""
        return self._read("player") or 0

    @property
    def level(self) -> int:
        return self._read("level") or 0

    @property
    def is_asleep(self) -> bool:
        return (self._read("mood") or 0) >= DROWSY

    @property
    def map(self) -> list[tuple[Cell, int]]:
        """Where a placed tile believes each cell of its map to lie on the table, and its seat."""
        if not self._read("game"):
            return []
        data = self._read("map")
        twist = self.tile.rotation - (self.heading or 0)
        cells = [(0, 0)]
        for number in range(1, len(data) // 2):
            back, toward = data[2 * number], data[2 * number + 1] & 7
            cells.append(step(cells[number - back], toward + twist))
        (q, r), (own_q, own_r) = self.tile.cell, cells[self.cell or 0]
        cells = [(q + dq - own_q, r + dr - own_r) for dq, dr in cells]
        return [(cell, byte >> 3) for cell, byte in zip(cells, data[1::2], strict=True)]

    def on_change(self, callback: Callable[[], None]) -> None:
        """Call back after each tick that changes a board tile's version, cell or being settled.

        Also call back after each tick of a gesture.
        """
        self.tile.after_tick(_ChangeWatch(self, callback).look)

    def wrap_mind(self, wrap: Callable[[Any], _WrapperT]) -> _WrapperT | None:
        """Have an AI tile think through a wrapper. Only the cpython engine allows it."""
        find = getattr(self.tile.machine, "find", None)
        if not (find and find("app.mind")):
            return None
        wrapper = find("app").mind = wrap(find("app.mind"))
        return wrapper

    def _placed(self, name: str) -> int | None:
        value: int | None = self._read(name)
        return value if self._read("game") else None

    def _read(self, name: str) -> Any:
        """Return None only if this kind of tile has no such value."""
        if not (path := self._paths().get(name)):
            return None
        if (value := self._machine.peek(path)) is None:
            raise UnreadableError(f"{self.tile.firmware.name} has no {path} for the host to read")
        return value

    def _paths(self) -> Mapping[str, str]:
        if (machine := self.tile.machine) is not self._machine:
            self._machine, self._known_paths = machine, _paths_of(self.tile) if machine else {}
        return self._known_paths


class _ChangeWatch:
    """It looks after every tick, and most ticks change nothing."""

    def __init__(self, seen: Readout, callback: Callable[[], None]) -> None:
        self._seen = seen
        self._tile = seen.tile
        self._callback = callback
        self._machine: Any = None
        self._is_board_tile = self._can_find = False
        self._values: tuple[Peeked, ...] = _NOTHING

    def look(self) -> None:
        machine: Any = self._tile.machine
        if machine is not self._machine:
            self._machine, self._is_board_tile = machine, self._seen.is_board_tile
            self._can_find = self._is_board_tile and hasattr(machine, "find")
        before = self._values
        if self._can_find and not before[0] and machine.find(*_WATCHED) == before:
            return
        now = tuple(map(machine.peek, _WATCHED)) if self._is_board_tile else _NOTHING
        self._values = now
        (had_presses, was_ready, *held), (presses, is_ready, *holds) = before, now
        if presses or had_presses or (holds if is_ready else None) != (held if was_ready else None):
            self._callback()


def hold_one_state(tiles: Sequence[Readout]) -> bool:
    return len({(seen.version, seen.state) for seen in tiles}) == 1 and bool(tiles[0].version)


def paths_read(firmware: Firmware) -> tuple[str, ...]:
    """Return all that a readout may peek at, for an engine that must be told beforehand."""
    package, _, sketch = firmware.module.rpartition(".")
    kinds = [_PATHS[sketch]] if package and sketch in _PATHS else _PATHS.values()
    return (*dict.fromkeys(path for paths in kinds for path in paths.values()), _FINGERPRINT)


def _game_name(data: bytes | None) -> GameName | None:
    return (int.from_bytes(data[:2]), int.from_bytes(data[2:4])) if data else None


def _paths_of(tile: SimTile) -> Mapping[str, str]:
    if tile.firmware.module == LOADER_MODULE:
        return {}
    package, _, sketch = tile.firmware.module.rpartition(".")
    if package and sketch in _PATHS:
        return _PATHS[sketch]
    # A sketch that is run by its path may be a game's tile too.
    return next((paths for paths in _PATHS.values() if tile.peek(paths["ready"]) is not None), {})
