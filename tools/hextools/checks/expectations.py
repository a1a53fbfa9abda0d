"""What a scenario demands of lights, logs, pins, files and game state. Looking changes nothing."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, model_validator

from hexsim import InputError, SimTile
from hextools.checks.colors import check_color, shows
from hextools.checks.devices import UNCHECKABLE, DeviceCheck
from hextools.checks.log_search import LogSearch
from hextools.checks.outputs import about_app, about_file, about_pin
from hextools.checks.readout import Readout, hold_one_state
from hextools.games.game import Move
from hextools.inputs.fields import U16, CellField, Count, Level, OfTiles, PinField, Seconds

PIECE_SIZE = "tiles"

_CELLS_SHOWN = 8
_NOWHERE = object()
_GAME_KEYS = ("phase", "ply", "min_ply", "turn", "owner", "settled", "gap", "agree", "moves")
_KEYS = (
    "lights",
    "some_light",
    "log",
    "no_log",
    "peek",
    "same",
    "pin",
    "file",
    "app",
    "device",
    *_GAME_KEYS,
)


def _six_colors(value: object) -> object:
    if isinstance(value, str):
        return (value,) * 6
    if not isinstance(value, list | tuple) or len(value) != 6:
        raise ValueError("should be one colour, or a list of six")
    return value


def _one_or_more(value: object) -> object:
    if not value:
        raise ValueError("should be an app's name, or a list of them")
    return (value,) if isinstance(value, str) else value


def _paths(value: object) -> object:
    paths = (value,) if isinstance(value, str) else value
    if not (paths and isinstance(paths, list | tuple) and all(str(p).strip() for p in paths)):
        raise ValueError("should be a global's name, or a list of them")
    return paths


def _range(value: object) -> tuple[int, int] | None:
    match value:
        case [least, most] if type(least) is type(most) is int:
            if least > most:
                raise ValueError(f"give the least and then the most, as in [{most}, {least}]")
            return least, most
    return None


def _count(value: object) -> tuple[int, int]:
    bounds = _range((value, value)) or _range(value)
    if not bounds or bounds[0] < 0:
        raise ValueError("should be a number of tiles, or [least, most]")
    return bounds


def _peeked(value: object) -> object:
    if isinstance(value, int) or value == PIECE_SIZE:
        return value
    if bounds := _range(value):
        return bounds
    hint = '; put a dotted name in quotes, as in "game.level"' * isinstance(value, dict)
    raise ValueError(f'should be a whole number, true, false, [least, most] or "tiles"{hint}')


def is_within(found: object, wanted: object) -> bool:
    """Whether a value is the one that is wanted, or lies in a range of the least and the most."""
    if isinstance(wanted, tuple):
        return isinstance(found, int) and bool(wanted[0] <= found <= wanted[1])
    return found == wanted


class Reading(NamedTuple):
    """All that an expectation needs to know of one tile.

    Attributes:
        complaint: Why the tile does not match, or None if it does.
        values: Those of the paths in `same`.
        unknown: With `count`, a complaint for each name that means nothing on this tile.
        game: With `agree`, its version and state.
    """

    complaint: str | None
    values: tuple[object, ...] = ()
    unknown: tuple[str, ...] = ()
    game: object = None


Color = Annotated[str, AfterValidator(check_color)]
Phase = Literal["off", "idle", "setup", "refused", "mapping", "joining", "playing", "over"]


class Expectation(DeviceCheck, OfTiles):
    """An `[[expect]]` entry says what must hold, and when.

    All its keys must hold together, on each tile that it names, or else on every tile that lies on
    the layout. With neither `at` nor `by`, it is judged at the end of the run.

    A colour such as `"#ff8000"` must match exactly. `red`, `orange`, `yellow`, `green`, `cyan`,
    `blue`, `magenta` and `white` match at any brightness, so they hold through a pulse. There are
    also `off`, `on` and `any`.
    """

    name: str = ""
    """What reports call the expectation."""
    at: Seconds | None = None
    """The second at which it must hold. With `by` or `always`, this is the start, by default 0."""
    by: Seconds | None = None
    """It must hold at some moment up to this second. The run looks every 20 ms."""
    always: StrictBool = False
    """Whether it must hold all the time, until `by` or the end. It is judged after every tick,
    drawn frame and action, once each tile has first started. One that was never judged fails.
    """
    grace: Seconds | None = None
    """An `always` is not judged for this many seconds after a disturbance. That is a tile that
    starts, stops or is moved, the start or end of a stall, or a `cut`, `mend` or `faults` action.
    Clicks, pins and devices do not count.
    """
    each_piece: StrictBool = False
    """Whether every piece is judged by itself, wherever it lies. A piece is a group of running
    tiles that working links join, so a lifted tile is a piece of one. A link that is cut or has
    `loss = 1`, even one way, joins nothing. A tile that is off, starting, crashed or stalled is in
    no piece, though without this key it is judged like any other. If you name tiles, only those are
    judged. It cannot go with `log`, `no_log` or `moves`.
    """
    count: Annotated[tuple[int, int], BeforeValidator(_count)] | None = None
    """Exactly this many of the tiles match the other keys, or `[least, most]` of them. `same` then
    compares only those that match. It fails if no tile has the global or device in question, and it
    cannot go with `agree` or `moves`.
    """
    same: Annotated[tuple[str, ...], BeforeValidator(_paths)] | None = None
    """This global or dotted path, or each in a list, exists and is equal on all the tiles. It may
    hold a number, a boolean, bytes, a string or `None`.
    """
    lights: Annotated[tuple[Color, ...], BeforeValidator(_six_colors)] | None = None
    """All six lights show this colour, or this list of six colours by face."""
    some_light: Color | None = None
    """At least one light shows this colour."""
    log: str | None = None
    """Each named tile has printed a line that contains this text. With none named, any tile has.
    Every line so far counts, even one that has left the log or lacks its newline.
    """
    no_log: str | None = None
    """None of the tiles has printed a line that contains this text."""
    peek: (
        dict[str, Annotated[bool | int | tuple[int, int] | str, BeforeValidator(_peeked)]] | None
    ) = None
    """The sketch's globals have these whole or boolean values, as in `{count = 3, "score.best" =
    5}`. A value may also be a range, `[least, most]`, or `"tiles"`, which is the number of tiles in
    that tile's piece.
    """
    pin: PinField | None = None
    """A pin such as `5` or `"LED"`, which `value`, `freq` or `duty_u16` then checks."""
    value: Level | None = None
    """The pin has this level, 0 or 1."""
    freq: Count | None = None
    """The pin's PWM has this frequency, in hertz."""
    duty_u16: U16 | None = None
    """The pin's PWM has this duty, up to 65,535."""
    file: str | None = None
    """The tile's flash has this file."""
    content: str | None = None
    """That file holds exactly this text."""
    app: Annotated[tuple[str, ...], BeforeValidator(_one_or_more)] | None = None
    """The tile runs this app for good, neither on trial nor in the loader. Give a name, a sketch's
    path, or a list of which any will do.
    """
    phase: Phase | None = None
    """The tile is in this phase of a game: `off`, `idle`, `setup`, `refused`, `mapping`, `joining`,
    `playing` or `over`.
    """
    ply: Count | None = None
    """Exactly this many moves have been made."""
    min_ply: Count | None = None
    """At least this many moves have been made."""
    turn: Count | None = None
    """This player is to move. 0 is nobody."""
    owner: Count | None = None
    """The byte of the tile's cell in the game's state is this player. 0 is nobody."""
    settled: StrictBool | None = None
    """Whether the tile knows that every tile has held its version of the game."""
    gap: StrictBool | None = None
    """Whether the tile lacks a neighbour that the game's map gives it."""
    agree: StrictBool | None = None
    """Whether the tiles hold one version of the game, with the same bytes."""
    moves: Annotated[tuple[tuple[CellField, ...], ...], Field(min_length=1)] | None = None
    """The game's first moves were these, each a list of cells, as in `[[[2, 0], [1, 1]]]`. `hextile
    play --save` writes this key.
    """

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if (self.pin is None) != ({self.value, self.freq, self.duty_u16} == {None}):
            raise ValueError("give pin together with value, freq or duty_u16")
        if self.file is None and self.content is not None:
            raise ValueError('content needs a file, as in file = "best.txt"')
        if all(getattr(self, key) in (None, {}) for key in _KEYS):
            raise ValueError(f"nothing is expected; give one of {', '.join(_KEYS)}")
        if self.by is not None and self.by < (self.at or 0):
            raise ValueError("by is earlier than at")
        return self

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        given = {key for key in _KEYS if getattr(self, key) not in (None, {})}
        if self.grace is not None and not self.always:
            raise ValueError("grace needs always = true")
        if self.count and (keys := given & {"agree", "moves"}):
            raise ValueError(f"count cannot go with {min(keys)}, which is not about single tiles")
        if self.count and given == {"same"}:
            raise ValueError("count needs a key that says which tiles count, such as peek")
        if self.each_piece and (keys := given & {"log", "no_log", "moves"}):
            raise ValueError(f"each_piece cannot go with {min(keys)}, which is about the past")
        if self.count and self.named and self.count[0] > len(self.named):
            raise ValueError(f"count asks for {self.count[0]} tiles of {len(self.named)}")
        if self.same and len(self.named) == 1:
            raise ValueError("same needs at least two tiles to compare")
        return self

    def window(self, end_s: float) -> tuple[float, float]:
        """Return its first and last moment, in a run that ends then."""
        if self.always or self.by is not None:
            return self.at or 0, end_s if self.by is None else self.by
        due_s = end_s if self.at is None else self.at
        return due_s, due_s

    @property
    def title(self) -> str:
        if self.name:
            return self.name
        terms = self.model_dump(mode="json", exclude_defaults=True)
        if self.lights and len(set(self.lights)) == 1:
            terms["lights"] = self.lights[0]
        if self.count and self.count[0] == self.count[1]:
            terms["count"] = self.count[0]
        if self.same:
            terms["same"] = " and ".join(self.same)
        if self.picture:
            terms["picture"] = " ".join(self.picture.split())
        if self.app:
            terms["app"] = " or ".join(self.app)
        return ", ".join(f"{key} {value}" for key, value in terms.items())

    def read(self, tile: SimTile, piece_size: int, printed: LogSearch) -> Reading:
        complaints = self._about(tile, piece_size)
        values = tuple(_value_at(tile, path) for path in self.same or ())
        if not self.count:
            seen = Readout(tile) if self.agree is not None else None
            game = seen and seen.version and (seen.version, seen.state)
            return Reading(next(complaints, None), values, game=game)
        found = list(complaints)
        unknown = [
            f"lacks {self.device}, or that output" for t in found if t.startswith(UNCHECKABLE)
        ]
        unknown += [
            text
            for path in self.peek or ()
            if (text := _no_number(path)) in found and _value_at(tile, path) is not None
        ]
        unknown += [
            f"has no value called {path}"
            for path, value in zip(self.same or (), values, strict=True)
            if value is _NOWHERE
        ]
        matches = (
            not found
            and (self.log is None or tile.cell in printed.of(self.log))
            and (self.no_log is None or tile.cell not in printed.of(self.no_log))
        )
        # Why it does not match is left out, so that the reading changes seldom.
        return Reading(None if matches else "does not match", values * matches, tuple(unknown))

    def complaints(
        self,
        tiles: Sequence[SimTile],
        read: Callable[[SimTile], Reading],
        printed: LogSearch,
        made: Sequence[Move] = (),
    ) -> Iterator[str]:
        """Yield each way in which it does not hold now, of some tiles that it is about."""
        if self.count:
            matching = [tile for tile in tiles if not read(tile).complaint]
            if not is_within(len(matching), self.count):
                yield _about_count(matching, self.count)
            yield from self._about_same(matching, read)
            return
        for tile in tiles:
            if complaint := read(tile).complaint:
                yield f"tile {tile.cell} {complaint}"
        yield from self._about_same(tiles, read)
        if self.agree is not None and self.agree != hold_one_state(list(map(Readout, tiles))):
            yield "the tiles do not hold one game state" if self.agree else "the tiles agree"
        if self.moves:
            yield from _about_moves(self.moves, made)
        cells = dict.fromkeys(tile.cell for tile in tiles)
        if self.log is not None:
            printers = printed.of(self.log)
            if not self.named and not printers:
                yield f"no tile has printed {self.log!r}"
            for cell in cells if self.named else ():
                if cell not in printers:
                    yield f"tile {cell} has not printed {self.log!r}"
        if self.no_log is not None:
            for line in printed.of(self.no_log).values():
                if not self.named or line.tile in cells:
                    yield f"tile {line.tile} printed {line.text!r}"

    def _about_same(
        self, tiles: Sequence[SimTile], read: Callable[[SimTile], Reading]
    ) -> Iterator[str]:
        for index, path in enumerate(self.same or ()):
            for tile in tiles:
                first, value = read(tiles[0]).values[index], read(tile).values[index]
                if value is _NOWHERE:
                    yield f"tile {tile.cell} has no value called {path}{_unless_running(tile)}"
                elif value != first:
                    yield (
                        f"tile {tiles[0].cell} has {path} = {first!r:.60}, "
                        f"but tile {tile.cell} has {value!r:.60}"
                    )

    def _about(self, tile: SimTile, piece_size: int) -> Iterator[str]:
        if self.lights or self.some_light:
            lights = tile.lights
            if not (
                all(map(shows, lights, self.lights or ()))
                and any(shows(light, self.some_light or "any") for light in lights)
            ):
                yield "shows " + " ".join(f"#{light:06x}" for light in lights)
        for path, wanted in (self.peek or {}).items():
            if (found := tile.peek(path)) is None:
                yield _no_number(path) + _unless_running(tile)
            elif wanted == PIECE_SIZE:
                if found != piece_size:
                    yield f"has {path} = {found!r} in a piece of {piece_size}"
            elif not is_within(found, wanted):
                yield f"has {path} = {found!r}"
        if self.pin is not None:
            yield from about_pin(tile, self.pin, self.value, self.freq, self.duty_u16)
        if self.file is not None:
            yield from about_file(tile, self.file, self.content)
        if self.app is not None:
            yield from about_app(tile, self.app)
        yield from self.about_device(tile)
        seen = Readout(tile)
        if self.phase and seen.phase != self.phase:
            yield f"is in phase {seen.phase}"
        if self.settled is not None and seen.settled != self.settled:
            yield "is settled" if seen.settled else "is not settled"
        if self.gap is not None and bool(seen.gaps) != self.gap:
            yield "lacks a neighbour" if seen.gaps else "lacks no neighbour"
        if {self.ply, self.min_ply, self.turn, self.owner} != {None}:
            yield from self._about_state(seen)

    def _about_state(self, seen: Readout) -> Iterator[str]:
        version, state = seen.version, seen.state
        if not version:
            yield f"holds no game; it is in phase {seen.phase}"
            return
        if self.ply not in (None, version.ply) or version.ply < (self.min_ply or 0):
            yield f"is at ply {version.ply}"
        if self.turn not in (None, state[-1]):
            yield f"has player {state[-1]} to move"
        owner = None if seen.cell is None else state[seen.cell]
        if self.owner not in (None, owner):
            yield "is not on the map" if owner is None else f"has owner {owner}"


def _value_at(tile: SimTile, path: str) -> object:
    if not tile.machine:
        return _NOWHERE
    if (found := tile.peek(path)) is not None:
        return found
    try:
        return tile.inspect(path)
    except InputError:
        return _NOWHERE


def _no_number(path: str) -> str:
    return f"has no number called {path}"


def _unless_running(tile: SimTile) -> str:
    return "" if tile.machine else ", as it is not running"


def _about_count(matching: Sequence[SimTile], count: tuple[int, int]) -> str:
    least, most = count
    wanted = least if least == most else f"{least} to {most}"
    if not matching:
        return f"no tile matches, not {wanted}"
    cells = ", ".join(str(tile.cell) for tile in matching[:_CELLS_SHOWN])
    found = "1 tile matches" if len(matching) == 1 else f"{len(matching)} tiles match"
    return f"{found}, not {wanted}: {cells}{' ...' * (len(matching) > _CELLS_SHOWN)}"


def _about_moves(wanted: Sequence[Move], made: Sequence[Move]) -> Iterator[str]:
    for number, (expected, move) in enumerate(zip(wanted, made, strict=False), 1):
        if move != expected:
            yield f"move {number} was {list(map(list, move))}, not {list(map(list, expected))}"
    if len(made) < len(wanted):
        yield f"only {len(made)} of the {len(wanted)} moves have been made"
