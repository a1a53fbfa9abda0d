"""Follows pinned variables tick by tick, and stops the table when one does what was asked."""

import operator
import re
from ast import literal_eval
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal, NamedTuple

from hexsim import InputError, SimTile
from hexsim.inspection import row_at
from hextools.stage.stage import Stage
from hextools.web.table.probes.values import are_alike, colors_of, describe_change, with_colors

CHANGES = "changes"

Changer = Literal["tick", "repl", "other"]
"""The others are a tile's start, its `draw` and its interrupt handlers."""

_COMPARISONS: dict[str, Callable[[Any, Any], object]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_CONDITION = re.compile(rf"\s*({'|'.join(_COMPARISONS)})(.*)")


@dataclass(frozen=True)
class Watch:
    """`stop` is empty, `changes`, or a comparison such as `> 3`, on this tile or `everywhere`."""

    tile: int
    path: str
    stop: str = ""
    everywhere: bool = False


@dataclass(frozen=True)
class Stop:
    """The call that stopped the table, and what it did unless it was only stepped to."""

    tile: int
    at_us: int
    cause: str
    by: Changer


class Change(NamedTuple):
    at_us: int
    by: Changer


class StoppedError(Exception):
    def __init__(self, stop: Stop) -> None:
        super().__init__(stop)
        self.stop = stop


@dataclass
class _Seen:
    value: object
    change: Change | None = None


@cache
def condition_of(text: str) -> Callable[[object], bool]:
    """It is only a comparison with a literal, since a page may not run code."""
    try:
        sign, literal = _CONDITION.fullmatch(text).groups()  # type: ignore[union-attr]
        operand = literal_eval(literal.strip())
    except (AttributeError, ValueError, TypeError, SyntaxError):
        raise InputError(
            f"pause on {CHANGES!r}, or on a comparison such as > 3 or == 'red', not on {text!r}"
        ) from None

    def holds(value: object) -> bool:
        try:
            return bool(_COMPARISONS[sign](value, operand))
        except TypeError:
            return False

    return holds


class Watcher:
    """`interrupt` is scheduled straight after a tick that stops the table.

    Attributes:
        stop: Why the table has to stop, until whoever runs it has taken note.
    """

    def __init__(self, stage: Stage, interrupt: Callable[[], None]) -> None:
        self.stop: Stop | None = None
        self._stage = stage
        self._interrupt = interrupt
        self._watches: tuple[Watch, ...] = ()
        self._may_stop = False
        self._stepping: SimTile | None = None
        self._just_ticked: SimTile | None = None
        self._hooked: set[SimTile] = set()
        self._seen: dict[tuple[int, str], _Seen] = {}

    def follow(self, watches: tuple[Watch, ...], *, may_stop: bool) -> None:
        self._watches, self._may_stop = watches, may_stop
        seen, self._seen = self._seen, {}
        for tile in self._stage.places.tiles.values() if watches else ():
            for watch in self._watches_of(tile):
                self._hook(tile)
                key = tile.number, watch.path
                if known := seen.get(key) or _read(tile, watch.path):
                    self._seen[key] = known

    def stop_after_tick(self, tile: SimTile | None) -> None:
        self._stepping = tile
        if tile:
            self._hook(tile)

    def last_change(self, watch: Watch) -> Change | None:
        seen = self._seen.get((watch.tile, watch.path))
        return seen.change if seen else None

    def _watches_of(self, tile: SimTile) -> list[Watch]:
        return [watch for watch in self._watches if watch.everywhere or watch.tile == tile.number]

    def _hook(self, tile: SimTile) -> None:
        if not self._hooked:
            self._stage.table.watchers.append(self._may_have_changed)
        if tile not in self._hooked:
            self._hooked.add(tile)
            tile.after_tick(partial(self._ticked, tile))

    def _ticked(self, tile: SimTile) -> None:
        self._just_ticked = tile
        if (cause := self._read_anew(tile, "tick")) or tile is self._stepping:
            self._ask_to_stop(Stop(tile.number, self._stage.now_us, cause, "tick"))

    def _may_have_changed(self, tile: SimTile | None) -> None:
        """Whatever happens between two ticks must not be blamed on the second."""
        if tile is None:
            # Whoever typed it needs no pause to learn of it.
            for each in self._stage.places.tiles.values() if self._watches else ():
                self._read_anew(each, "repl")
        elif tile is self._just_ticked:
            self._just_ticked = None
        elif cause := self._read_anew(tile, "other"):
            self._ask_to_stop(Stop(tile.number, self._stage.now_us, cause, "other"))

    def _read_anew(self, tile: SimTile, by: Changer) -> str:
        """Return what has met a condition, if anything has."""
        watches, cause = self._watches_of(tile), ""
        for path in {watch.path: None for watch in watches}:
            old, new = self._seen.get((tile.number, path)), _read(tile, path)
            if not new or (old and are_alike(old.value, new.value)):
                continue
            new.change = Change(self._stage.now_us, by)
            self._seen[tile.number, path] = new
            if any(_is_met(watch.stop, old, new) for watch in watches if watch.path == path):
                cause = _describe(tile, path, old, new)
        return cause

    def _ask_to_stop(self, stop: Stop) -> None:
        if self._may_stop and not self.stop:
            self.stop = stop
            self._stage.table.after(0, self._interrupt)


def _read(tile: SimTile, path: str) -> _Seen | None:
    try:
        return _Seen(tile.inspect(path))
    except InputError:
        return None


def _describe(tile: SimTile, path: str, old: _Seen | None, new: _Seen) -> str:
    if old:
        return describe_change(path, old.value, new.value, colors_of(tile))
    [text] = with_colors(path, [row_at(tile, path).text], colors_of(tile))
    return f"{path} became {text}"


def _is_met(stop: str, old: _Seen | None, new: _Seen) -> bool:
    """A comparison is met as it comes true, so that the table can be run on."""
    if stop in ("", CHANGES):
        return bool(stop and old)
    holds = condition_of(stop)
    return holds(new.value) and not (old and holds(old.value))
