"""Reads a game tile's memory, as a debugger would. The tile cannot tell."""

from typing import NamedTuple, Self

from hexsim import SimTile

_LOBBY_PHASES = ("idle", "setup", "refused", "mapping")


class Version(NamedTuple):
    """A state's version. They compare as the tiles compare them."""

    epoch: int
    name: int
    ply: int
    move: int
    digest: int

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        fields = (data[0:2], data[2:4], data[4:6], data[6:9], data[9:11])
        return cls(*map(int.from_bytes, fields))


class Readout:
    """A live view of a board tile or an AI tile. One that is not running reads as empty."""

    def __init__(self, tile: SimTile) -> None:
        self.tile = tile

    @property
    def is_ai(self) -> bool:
        return self.tile.peek("app.guest.ready") is not None

    @property
    def phase(self) -> str:
        """One of off, idle, setup, refused, mapping, joining, playing and over."""
        if self._peek("ready"):
            return "playing" if self.state[-1] else "over"
        if self._peek("game"):
            return "joining"
        phase = self._peek("lobby.phase")
        if isinstance(phase, int):
            return _LOBBY_PHASES[phase]
        return "idle" if self.is_ai else "off"

    @property
    def version(self) -> Version | None:
        data = self._peek("version")
        return Version.from_bytes(data) if isinstance(data, bytes) and self._peek("ready") else None

    @property
    def state(self) -> bytes:
        data = self._peek("state")
        return data if isinstance(data, bytes) else b""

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
        return self._placed("_tree") or 0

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
    def has_reported(self) -> bool:
        """Whether its part of a mapping wave is done."""
        return self.phase == "mapping" and self._peek("lobby.crc") != -1

    def _placed(self, name: str) -> int | None:
        value = self._peek(name)
        return value if isinstance(value, int) and self._peek("game") else None

    def _peek(self, path: str) -> int | bytes | None:
        value = self.tile.peek(f"app.member.{path}")
        return self.tile.peek(f"app.guest.{path}") if value is None else value
