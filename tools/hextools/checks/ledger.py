"""Checks every state that any board tile holds, at the tick when it takes it on.

The referee shares no code with the firmware.

These are the invariants of a game. `hextools.stage.recovery` has those that follow rough play.

    no-exception       No firmware raises, hangs or runs out of heap, even in `draw`.
    legal-play         Every state follows by a legal move from a state that the tile held.
    versions-rise      While a tile keeps its place, its version only rises, or falls within one
                       ply to a version that has been settled.
    settled-moves      Once any tile has known a move to be settled, no whole board holds a position
                       that does not follow from it, and no tile settles or builds on a rival.
                       `POWER_LOST` and `TAKEN_AWAY` are the only excuses.
    game-ends          A tile that had saved a game and saw it ended never holds it again, unless
                       it lost power within 2 s.
    equal-bytes        Equal versions have equal bytes.
    barrier            No move is made until every cell has held the one before.
    one-version-a-ply  Only one version of a ply reaches every cell, unless a cell changed hands
                       or its tile left the game meanwhile.
    rollback           No tile gives up more than one move, with the same exception.
    geometry           No two cells of a map share a place.
    bounded            No frame but the loader's is over 23 bytes, and on a recovered board a face
                       sends at most 10 frames a second.
    start              A game can be set up and started by clicks.
    distinct-names     A game and its twin have different names.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from hexbuild.firmware import loader
from hexsim import Observer, SimTile, Table
from hexsim.geometry import Cell
from hextools.checks.fit import FitWatch
from hextools.checks.power import PowerCuts
from hextools.checks.readout import GameName, Readout, Version
from hextools.checks.record import Entry, Played, Record
from hextools.games.game import Game, IllegalMoveError
from hextools.layout import Layout

TAKEN_AWAY = "tiles taken away"
POWER_LOST = "power lost"

_MAX_FRAME_BYTES = 23


@dataclass(frozen=True)
class Breach:
    """An invariant that did not hold, with the table's time and the tile, if one is to blame."""

    invariant: str
    message: str
    ms: int
    tile: Cell | None = None

    def __str__(self) -> str:
        where = "" if self.tile is None else f"tile {self.tile} "
        return f"{where}at {self.ms / 1000:.3f} s: {self.message}"


class BrokenError(Exception):
    """An invariant does not hold."""

    def __init__(self, invariant: str, message: str, tile: Cell | None = None) -> None:
        super().__init__(invariant, message, tile)
        self.invariant, self.message, self.tile = invariant, message, tile

    def __str__(self) -> str:
        return f"{self.invariant}: {self.message}"


class _Gesture(NamedTuple):
    """One that is under way, and the game that its tile had in the last tick."""

    presses: int
    game: GameName | None


def read_map(seen: Readout) -> Layout:
    """Return a placed tile's map, laid on the table as that tile believes it to lie."""
    owners = dict(cells := seen.map)
    if len(owners) < len(cells):
        raise BrokenError("geometry", "two cells of its map share a place")
    return Layout("the tiles' map", owners, turn=cells[0][1])


class Ledger(Observer):
    """The records of every game on a table.

    Attributes:
        breach: The first invariant that was broken. Checking stops there.
        records: By the first two fields of their versions.
        fits: How the map of each lies on the table.
        lost_moves: The excuse for each time that a board lost settled moves.
        clicks: When a board tile recognised each gesture, and of how many clicks.
        epoch_has_wrapped: Whether a game began in a lobby whose epoch had.
    """

    def __init__(self, game: Game[Any], table: Table) -> None:
        self.breach: Breach | None = None
        self.records: dict[GameName, Record] = {}
        self.fits: dict[GameName, FitWatch] = {}
        self.lost_moves: list[str] = []
        self.clicks: list[tuple[int, int]] = []
        self.epoch_has_wrapped = False
        self._game = game
        self._app = game.app
        self._table = table
        self._held: dict[SimTile, Version | None] = {}
        self._cells: dict[SimTile, int | None] = {}
        self._gestures: dict[SimTile, _Gesture] = {}
        self._power = PowerCuts(table)
        self._rearranged: set[GameName] = set()
        self._made_blank: set[tuple[SimTile, GameName]] = set()

    def record_of(self, version: Version) -> Record | None:
        record = self.records.get(version[:2])
        return record if record and version in record.entries else None

    def is_stranger(self, tile: SimTile) -> bool:
        """Whether it runs anything but a board tile of these rules. No such tile is refereed."""
        if tile.firmware == self._app:
            return False
        ours = (t for t in self._table.tiles.values() if t.machine and t.firmware == self._app)
        fingerprint = Readout(tile).fingerprint
        return fingerprint is None or any(Readout(t).fingerprint != fingerprint for t in ours)

    def track(self, tile: SimTile) -> None:
        if self not in self._table.observers:
            self._table.observers.append(self)
        seen = Readout(tile)
        seen.on_change(partial(self._check, seen))

    def check_all(self) -> None:
        """Look at every tile once more, since a state may change under an unchanged version."""
        for tile in self._table.tiles.values():
            self.check(tile)

    def note_power_cuts(self) -> None:
        """Call when tiles may have been switched off, as those have no tick to show it in."""
        for tile in self._held:
            self._note_power(tile)

    def excuse_for(
        self, name: GameName, version: Version, board: Collection[SimTile]
    ) -> str | None:
        """Return why no tile of a board need know that a version was settled, or None."""
        kept = {
            tile: learnt_us
            for tile, learnt_us in self.records[name].entries[version].knowers.items()
            if tile in board and not self.is_stranger(tile) and (tile, name) not in self._made_blank
        }
        if not kept:
            return TAKEN_AWAY
        is_unsaved = all(self._power.came_before_saving(*each) for each in kept.items())
        return POWER_LOST if is_unsaved else None

    def require_unbroken(self) -> None:
        if self.breach:
            raise BrokenError(self.breach.invariant, str(self.breach))

    def sent(self, tile: SimTile, face: int, frame: bytes, start_us: int, end_us: int) -> None:
        if len(frame) > _MAX_FRAME_BYTES and not self.breach and tile.firmware != loader():
            message = f"it sent a frame of {len(frame)} bytes"
            self.breach = Breach("bounded", message, start_us // 1000, tile.cell)

    def check(self, tile: SimTile) -> None:
        self._check(Readout(tile))

    def _check(self, seen: Readout) -> None:
        if self.breach:
            return
        tile = seen.tile
        self._note_power(tile)
        before = self._held.get(tile)
        is_stranger = self.is_stranger(tile)
        version = self._held[tile] = None if is_stranger else seen.version
        if not is_stranger:
            self._note_gesture(seen, before)
        if before and (not version or version[:2] != before[:2]):
            if not version and seen.ended_game == before[:2]:
                self._note_ending(self.records[before[:2]], tile)
            before = None
        try:
            if version:
                self._admit(seen, version, before)
        except BrokenError as broken:
            now_ms = self._table.now_us // 1000
            self.breach = Breach(broken.invariant, broken.message, now_ms, tile.cell)

    def _note_power(self, tile: SimTile) -> None:
        if self._power.note(tile):
            self._held[tile] = None
            self._gestures.pop(tile, None)
            for fit in self.fits.values():
                fit.note_power_cut(tile)

    def _note_gesture(self, seen: Readout, before: Version | None) -> None:
        tile = seen.tile
        presses, name = self._gestures.pop(tile, (0, None))
        if seen.presses:
            self._gestures[tile] = _Gesture(seen.presses, seen.game)
        if is_recognised := presses and seen.has_recognised(presses):
            self.clicks.append((self._table.now_us, presses))
        if not (name and (record := self.records.get(name))):
            return
        # A busy tile acts on a click a tick after it has recognised it.
        is_cleared = is_recognised or not seen.version
        if before and is_cleared and not record.entries[before].position.turn:
            record.ending = record.ending or "game over"
        elif is_recognised and presses > 2:
            if before or seen.ended_game == name:
                record.ending = record.ending or "game abandoned"
                self._note_ending(record, tile)
            else:
                self._made_blank.add((tile, name))

    def _note_ending(self, record: Record, tile: SimTile) -> None:
        if any(tile in entry.knowers for entry in record.entries.values()):
            record.ended_on.setdefault(tile, self._table.now_us)

    def _admit(self, seen: Readout, version: Version, before: Version | None) -> None:
        tile, cell, name = seen.tile, seen.cell, version[:2]
        record = self.records.get(name) or self._open(seen, version)
        if (ended_us := record.ended_on.pop(tile, None)) is not None and (
            not self._power.came_before_saving(tile, ended_us)
        ):
            raise BrokenError("game-ends", "it holds a game again that it knew to have ended")
        if before and version < before and not _is_settled_rival(record, version, before):
            raise BrokenError("versions-rise", f"it went from {before} back to {version}")
        if not (entry := record.entries.get(version)):
            entry = self._enter(record, version, seen.state, before)
            # A tile may settle and move within one tick.
            if entry.parent:
                self._note_settled(record, seen, entry.parent)
        if entry.state != seen.state:
            raise BrokenError("equal-bytes", f"it holds other bytes than before for {version}")
        if before:
            self._check_rollback(record, before, version)
        if not before or cell != self._cells[tile]:
            self._rearranged.add(name)
            if any(cell in each.holders for each in record.entries.values()):
                record.forgotten_us = self._table.now_us
        self._cells[tile] = cell
        if cell not in entry.holders:
            entry.holders.add(cell)
            if len(entry.holders) == len(record.cells):
                self._settle(record, version)
        if seen.settled or (entry.knowers and seen.is_final):
            self._note_settled(record, seen, version)
        self._note_board(record, seen, version)

    def _note_settled(self, record: Record, seen: Readout, version: Version) -> None:
        knowers = record.entries[version].knowers
        # The news of an earlier version may reach a tile late.
        if seen.tile not in knowers and version not in record.history(record.final):
            self._require_kept(record, seen, version)
            record.final = version
        knowers.setdefault(seen.tile, self._table.now_us)
        self._made_blank.discard((seen.tile, version[:2]))

    def _note_board(self, record: Record, seen: Readout, version: Version) -> None:
        """Note where a tile lies, and judge the board if all of it holds this version."""
        tile, name = seen.tile, version[:2]
        record.holders.setdefault(tile, None)
        pose = record.places[self._cells[tile] or 0], ((seen.heading or 0) + record.twist) % 6
        is_current = not record.common or record.common in record.history(version)
        if is_current and not tile.lifted and (tile.cell, tile.rotation) == pose:
            record.holders[tile] = tile.cell
        is_new = version != record.common or version != record.final
        if not ((is_new or name in self._rearranged) and (board := self._whole(seen, version))):
            return
        self._require_kept(record, seen, version)
        for each in board:
            lost = record.taken_away.get(each)
            if (
                lost
                and lost not in record.history(version)
                and (each, name) not in self._made_blank
            ):
                message = f"move {lost.ply} is lost, though a tile that knew it settled is back"
                raise BrokenError("settled-moves", message)
        record.common = version
        record.places = [each.cell for each in board]
        record.twist = tile.rotation - (seen.heading or 0)
        record.holders = dict.fromkeys(record.holders) | {each: each.cell for each in board}
        if name in self._rearranged and all(Readout(each).settled for each in board):
            self._rearranged.remove(name)
            self.fits[name].note_whole_board(board)
        elif name in self._rearranged:
            self.fits[name].note_unsettled_board(board)

    def _whole(self, seen: Readout, version: Version) -> list[SimTile]:
        """Return a tile's board by the map's numbers, if all of it lies there with one version."""
        count = len(self.records[version[:2]].cells)
        if list(self._held.values()).count(version) < count:
            return []
        board = self._board_of(seen)
        is_whole = len(board) == count and all(
            tile.machine and self._held.get(tile) == version and self._cells[tile] == number
            for number, tile in enumerate(board)
        )
        return board if is_whole and seen.tile in board else []

    def _board_of(self, seen: Readout) -> list[SimTile]:
        tiles = self._table.tiles
        return [tiles[cell] for cell, _ in seen.map if cell in tiles]

    def _require_kept(self, record: Record, seen: Readout, version: Version) -> None:
        """The board stands at this version, so demand an excuse for each settled one not in it."""
        if not record.final or record.final in record.history(version):
            return
        kept, board = set(record.history(version)), self._board_of(seen)
        lost = [each for each in record.history(record.final) if each not in kept]
        excuses = [self.excuse_for(version[:2], each, board) for each in lost]
        if None in excuses or excuses.count(POWER_LOST) > 1:
            message = f"the board stands at {version}, though {record.final} was settled"
            raise BrokenError("settled-moves", message)
        self.lost_moves.append(POWER_LOST if POWER_LOST in excuses else TAKEN_AWAY)
        for each in lost:
            knowers = record.entries[each].knowers
            record.taken_away |= {
                tile: each
                for tile, learnt_us in knowers.items()
                if tile not in board and not self._power.came_before_saving(tile, learnt_us)
            }
        record.final = record.entries[lost[-1]].parent

    def _open(self, seen: Readout, version: Version) -> Record:
        layout = read_map(seen)
        start = self._game.start(layout, version.name)
        twist = seen.tile.rotation - (seen.heading or 0)
        record = Record(self._game, layout, layout.cells, start, layout.cells, twist)
        self.records[version[:2]] = record
        self.fits[version[:2]] = FitWatch()
        self.epoch_has_wrapped |= seen.epoch_has_wrapped
        return record

    def _enter(
        self, record: Record, version: Version, state: bytes, parent: Version | None
    ) -> Entry:
        """Referee a version that no tile has held, and which this tile has therefore made."""
        game, played = self._game, None
        if not version.ply:
            expected, parent = record.start, None
        elif parent and parent.ply == version.ply - 1:
            earlier = record.entries[parent]
            try:
                move = game.read_move(version.move, record.cells, earlier.position)
                expected = earlier.position.after(move)
                played = Played(earlier.position.turn, move)
            except IllegalMoveError as error:
                raise BrokenError("legal-play", f"move {version.ply}: {error}") from None
            if missing := len(record.cells) - len(earlier.holders):
                message = f"it made move {version.ply} before {missing} tiles had seen the last"
                raise BrokenError("barrier", message)
        else:
            raise BrokenError("legal-play", f"no move led to {version}")
        try:
            is_right = game.read_state(state, record.cells, record.start) == expected
        except (LookupError, ValueError):
            is_right = False
        if not is_right:
            raise BrokenError("legal-play", f"the referee has another state at ply {version.ply}")
        record.entries[version] = Entry(state, expected, parent, played, self._table.now_us)
        return record.entries[version]

    def _settle(self, record: Record, version: Version) -> None:
        rival = record.settled.get(version.ply)
        if rival and record.forgotten_us < record.entries[rival].born_us:
            raise BrokenError("one-version-a-ply", f"every tile has held {rival} and {version}")
        record.settled[version.ply] = version

    def _check_rollback(self, record: Record, before: Version, version: Version) -> None:
        kept = record.entries[before].parent
        if not kept or record.forgotten_us >= record.entries[kept].born_us:
            return
        if kept not in record.history(version):
            raise BrokenError("rollback", f"going from {before} to {version} undid two moves")


def _is_settled_rival(record: Record, version: Version, before: Version) -> bool:
    entry = record.entries.get(version)
    return bool(entry and entry.knowers) and version.ply == before.ply
