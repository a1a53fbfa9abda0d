"""What hands and mishaps do to a table. Every public class here is an action of scenario files."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from random import Random
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import (
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    field_validator,
    model_validator,
)

from hexbuild.folder import require_room
from hexsim import InputError, SimTile
from hexsim.board.attached import Fault
from hexsim.devices.wiring import checked_inputs
from hexsim.limits import MAX_REPL_CHARACTERS
from hextools.games.ais import find_ai
from hextools.inputs.fields import (
    U16,
    CellField,
    Duration,
    FaultRates,
    Level,
    OfTiles,
    PinField,
    Rotation,
    TileField,
    TileRef,
)
from hextools.stage.game import GameStage
from hextools.stage.hands import perform, random_moves
from hextools.stage.stage import Action, Stage


class _OnTiles(OfTiles, Action):
    @model_validator(mode="after")
    def _names_a_tile(self) -> Self:
        if not self.named:
            raise ValueError("say which tile, as in tile = [0, 0]")
        return self

    def perform(self, stage: Stage) -> None:
        for tile in stage.places.find_all(self.named):
            self.perform_on(tile, stage)

    def plan(self, stage: Stage) -> bool:
        return not self.disturbs

    def perform_on(self, tile: SimTile, stage: Stage) -> None:
        raise NotImplementedError


class _Mishap(_OnTiles):
    @property
    def disturbs(self) -> Sequence[TileRef]:
        return self.named


class _OnPair(Action):
    tiles: tuple[TileField, TileField]
    """A list of the two tiles."""

    @property
    def disturbs(self) -> Sequence[TileRef]:
        return self.tiles


class Click(_OnTiles):
    """Clicks each tile's button. A tile knows the gesture about 0.4 s after the last press."""

    do: Literal["click"] = "click"
    count: Annotated[StrictInt, Field(ge=1, le=100)] = 1
    """The number of clicks in the gesture, up to 100."""

    def perform_on(self, tile: SimTile, stage: Stage) -> None:
        tile.click(self.count)


class Hold(_OnTiles):
    """Holds each tile's button down, and then lets it go."""

    do: Literal["hold"] = "hold"
    seconds: Duration
    """How long the button is held."""

    def perform_on(self, tile: SimTile, stage: Stage) -> None:
        tile.hold(self.seconds)


class Press(_OnTiles):
    """Pushes each tile's button down, and leaves it there."""

    do: Literal["press"] = "press"

    def perform_on(self, tile: SimTile, stage: Stage) -> None:
        tile.press()


class Release(_OnTiles):
    """Lets each tile's button go."""

    do: Literal["release"] = "release"

    def perform_on(self, tile: SimTile, stage: Stage) -> None:
        tile.release()


class SetPin(_OnTiles):
    """Applies a signal to a free pin, until the next `set_pin`.

    With neither `value` nor `analog`, it lets the pin go.
    """

    do: Literal["set_pin"] = "set_pin"
    pin: PinField
    """The pin's number or name."""
    value: Level | None = None
    """A level of 0 or 1."""
    analog: U16 | None = None
    """An ADC's reading, up to 65,535."""

    @model_validator(mode="after")
    def _applies_one_thing(self) -> Self:
        if None not in (self.value, self.analog):
            raise ValueError("give value or analog, not both")
        return self

    def perform_on(self, tile: SimTile, stage: Stage) -> None:
        tile.set_pin(self.pin, self.value, analog=self.analog)

    def plan(self, stage: Stage) -> bool:
        at_us = stage.start_us + round(self.at * 1e6)
        try:
            for tile in stage.places.find_all(self.named):
                tile.plan_pin(at_us, self.pin, self.value, self.analog)
        except InputError:
            # It is reported when its time comes.
            return False
        return True


class SetDevice(_OnTiles):
    """Sets a device's inputs, gives it a fault, or both."""

    do: Literal["set_device"] = "set_device"
    device: StrictStr
    """The device's name."""
    inputs: dict[str, StrictInt | StrictFloat] = Field(default_factory=dict)
    """The inputs to set, as in `{tilt_x = 30}`."""
    fault: Fault | None = None
    """An `"unplugged"` device answers nothing and loses its power, so it starts afresh later. A
    `"refusing"` one acknowledges only its address for a write on I2C, and ignores the tile on other
    buses. `"none"` makes it work again.
    """

    @model_validator(mode="after")
    def _sets_something(self) -> Self:
        if not self.inputs and self.fault is None:
            raise ValueError('give inputs = {tilt_x = 30}, or fault = "unplugged"')
        return self

    def perform(self, stage: Stage) -> None:
        devices = [tile.device(self.device) for tile in stage.places.find_all(self.named)]
        for device in devices:
            checked_inputs(device.wiring.model, self.inputs)
        for device in devices:
            device.set(**self.inputs)
            if self.fault:
                device.set_fault(self.fault)


class AddFiles(_OnTiles):
    """Puts files on a tile's flash. One whose name is taken there is left out."""

    do: Literal["add_files"] = "add_files"
    files: dict[str, StrictStr]
    """The bytes of each in hexadecimal, by its path, as in `{"scores/best.txt" = "3432"}`."""

    @field_validator("files")
    @classmethod
    def _are_files(cls, files: dict[str, str]) -> dict[str, str]:
        for path, content in files.items():
            if {"", ".", ".."} & set(path.split("/")) or _is_taken(path, files.keys() - {path}):
                raise ValueError(f"{path!r} cannot be a file's path; write one such as 'a/b.txt'")
            try:
                bytes.fromhex(content)
            except ValueError:
                raise ValueError(f"give the bytes of {path!r} as two hex digits each") from None
        return files

    def perform(self, stage: Stage) -> None:
        added = []
        for tile in stage.places.find_all(self.named):
            flash, had = tile.board.flash, tile.files
            new = {path: bytes.fromhex(content) for path, content in self.files.items()}
            new = {path: content for path, content in new.items() if not _is_taken(path, had)}
            require_room(had | new, flash.blocks)
            added.append((flash, new))
        for flash, new in added:
            flash.install(new)


def _is_taken(path: str, files: Iterable[str]) -> bool:
    """Whether one of them has this path, lies under it, or stands where its folder would."""
    return any(f"{path}/".startswith(f"{each}/") or each.startswith(f"{path}/") for each in files)


class Repl(Action):
    """Runs code on a tile. The code and its output go into the log, where expectations see both.

    A file that has this action is refused before anything runs, unless you give `--repl`.
    """

    do: Literal["repl"] = "repl"
    tile: TileField
    """The tile that runs the code."""
    code: StrictStr
    """Up to 2,000 characters of Python, which run in the sketch's globals."""

    @field_validator("code")
    @classmethod
    def _is_short(cls, code: str) -> str:
        if len(code) > MAX_REPL_CHARACTERS:
            raise ValueError(f"typed code has at most {MAX_REPL_CHARACTERS:,} characters")
        return code

    def perform(self, stage: Stage) -> None:
        if not stage.allows_repl:
            raise InputError("this table runs no typed code unless it is started with --repl")
        stage.replies.append((self, stage.places.find(self.tile).repl(self.code)))


class Add(_OnTiles):
    """Puts new tiles on free cells, and switches them on."""

    do: Literal["add"] = "add"
    firmware: str | None = None
    """The sketch or app that they run. By default it is the table's."""
    rotation: Rotation | None = None
    """How they lie, from 0 to 5. By default the seed decides."""

    def perform(self, stage: Stage) -> None:
        cells = stage.places.require_free(self.named)
        firmware = stage.find_firmware(self.firmware)
        for cell in cells:
            stage.add(cell, firmware, rotation=self.rotation)


class AttachAi(Action):
    """Sets up an AI tile by clicks, which takes up to a few seconds, and puts it down."""

    do: Literal["attach_ai"] = "attach_ai"
    player: Annotated[StrictInt, Field(ge=1, le=4)]
    """The player whose moves it makes, from 1 to 4."""
    level: StrictInt | str | None = None
    """Its level, or `mind:FILE.py`. By default it plays the game's usual level."""
    tile: CellField | None = None
    """The cell to put it on. By default it goes to a free edge of the board."""

    def perform(self, stage: Stage) -> None:
        if not isinstance(stage, GameStage):
            raise InputError("an AI tile needs a game")
        game = stage.game
        ai = find_ai(game, game.default_level if self.level is None else self.level, stage.folder)
        if self.player > game.player_counts[-1]:
            raise InputError(f"{game.name} has no player {self.player}")
        if self.tile is not None:
            stage.places.require_free([self.tile])
        elif not stage.seats:
            raise InputError("without players, say where the AI tile goes, as in tile = [0, 0]")
        stage.attach_ai(self.player, ai, self.tile)


class Lift(_Mishap):
    """Picks each tile up alone. It keeps running."""

    do: Literal["lift"] = "lift"

    def perform_on(self, tile: SimTile, stage: Stage) -> None:
        stage.places.lift(tile)


class Remove(_Mishap):
    """Takes tiles away for good."""

    do: Literal["remove"] = "remove"

    def perform_on(self, tile: SimTile, stage: Stage) -> None:
        stage.places.remove(tile)


class Put(Action):
    """Moves a tile, lifted or not, to a free cell."""

    do: Literal["put"] = "put"
    tile: TileField
    """The tile to move."""
    to: CellField
    """The cell to put it on."""
    rotation: Rotation | None = None
    """How it then lies, from 0 to 5. By default it is not turned."""

    def perform(self, stage: Stage) -> None:
        stage.places.put(stage.places.find(self.tile), self.to, self.rotation)

    @property
    def disturbs(self) -> Sequence[TileRef]:
        return (self.tile,)


class PutBack(OfTiles, Action):
    """Returns lifted or split tiles to their cells. If none are named, it returns them all."""

    do: Literal["put_back"] = "put_back"

    def perform(self, stage: Stage) -> None:
        stage.places.put_back(self.named)


class Rotate(_Mishap):
    """Turns each tile clockwise, whether it lies on the table or is lifted."""

    do: Literal["rotate"] = "rotate"
    sixths: StrictInt = 1
    """How far to turn it, in sixths of a turn."""

    def perform_on(self, tile: SimTile, stage: Stage) -> None:
        stage.places.rotate(tile, self.sixths)


class Swap(_OnPair):
    """Exchanges two tiles."""

    do: Literal["swap"] = "swap"

    def perform(self, stage: Stage) -> None:
        stage.table.swap(*map(stage.places.cell_of, self.tiles))


class Split(_Mishap):
    """Slides tiles clear of the rest, as one piece."""

    do: Literal["split"] = "split"

    def perform(self, stage: Stage) -> None:
        stage.places.split(stage.places.find_all(self.named))


class Slide(_Mishap):
    """Moves tiles as one piece."""

    do: Literal["slide"] = "slide"
    to: CellField
    """The cell that the first tile goes to."""
    sixths: StrictInt = 0
    """How far the others turn about the first, in sixths of a turn."""

    def perform(self, stage: Stage) -> None:
        stage.places.slide(stage.places.find_all(self.named), self.to, self.sixths)


class Reboot(_Mishap):
    """Wipes each tile's memory and starts it, even if it was off."""

    do: Literal["reboot"] = "reboot"
    firmware: str | None = None
    """Another sketch or app to start it with."""

    def perform_on(self, tile: SimTile, stage: Stage) -> None:
        tile.reboot(stage.find_firmware(self.firmware) if self.firmware else None)
        stage.firmwares.add(tile.firmware)


class Flash(_Mishap):
    """Does to each tile what `hextile flash` does through a cable.

    From the first `flash` on, every tile has a loader and boots from its own flash, and the
    loader's writes take a Pico's time. `heap` limits only apps. A tile runs the firmware whose
    build its flash holds byte for byte, and fails if there is none. A crash while a new app is on
    trial counts as a failed update, and any other crash ends the run.
    """

    do: Literal["flash"] = "flash"
    firmware: str | None = None
    """The sketch or app to put on. By default it is the table's."""
    spread: StrictBool = False
    """Whether the one named tile passes the app on to the others, which ends any game. The listing
    goes into the log, with each tile's cell. A tile that fails to update fails the run, and so does
    a spread that breaks off. To allow that, add a later expectation of that tile's `app`, or one
    whose `log` quotes the failure, such as `"2 failed"`.
    """
    key: str | None = None
    """The path of a key file. A tile has a key only if an action gave it one."""

    @model_validator(mode="after")
    def _spreads_from_one_tile(self) -> Self:
        if self.spread and len(self.named) > 1:
            raise ValueError("a spread starts at one tile")
        return self

    def perform_on(self, tile: SimTile, stage: Stage) -> None:
        stage.flash(tile, self.firmware, spread=self.spread, key=self.key)


class PowerOff(_Mishap):
    """Pulls each tile's battery."""

    do: Literal["power_off"] = "power_off"

    def perform_on(self, tile: SimTile, stage: Stage) -> None:
        tile.power_off()


class Stall(_Mishap):
    """Freezes each tile's firmware while its clock runs on."""

    do: Literal["stall"] = "stall"
    seconds: Duration
    """How long it stays frozen."""

    def perform_on(self, tile: SimTile, stage: Stage) -> None:
        tile.stall(self.seconds)


class Cut(_OnPair):
    """Kills the link between two neighbours, until it is mended or either of them moves."""

    do: Literal["cut"] = "cut"
    one_way: StrictBool = False
    """Whether to kill only the direction from the first tile to the second."""

    def perform(self, stage: Stage) -> None:
        sender, receiver = map(stage.places.cell_of, self.tiles)
        stage.table.cut(sender, receiver, one_way=self.one_way)


class Mend(Action):
    """Ends a link's cut and its own faults."""

    do: Literal["mend"] = "mend"
    tiles: tuple[TileField, TileField] | None = None
    """The two tiles of the link. Without them, every link is mended."""

    def perform(self, stage: Stage) -> None:
        if self.tiles:
            stage.table.mend(*map(stage.places.cell_of, self.tiles))
        else:
            stage.places.mend_all()


class SetFaults(FaultRates, Action):
    """Replaces the table's faults. It takes the keys of `[faults]`, and those left out become 0."""

    do: Literal["faults"] = "faults"
    tiles: tuple[TileField, TileField] | None = None
    """Two neighbours, to set their link's own faults instead. These come on top of the table's:
    either chance may strike a frame, and the larger `jitter_ms` holds. They last until they are
    replaced, the link is mended or either tile moves. One link cannot have `bounce_ms` or
    `receive_bytes`.
    """
    one_way: StrictBool = False
    """Whether the link's faults strike only from the first tile to the second."""

    @model_validator(mode="after")
    def _suits_its_reach(self) -> Self:
        if self.one_way and not self.tiles:
            raise ValueError("one_way needs a link, as in tiles = [[0, 0], [1, 0]]")
        if self.tiles and (self.bounce_ms or self.receive_bytes):
            raise ValueError("bounce_ms and receive_bytes are for the whole table, not one link")
        return self

    def perform(self, stage: Stage) -> None:
        if self.tiles:
            sender, receiver = map(stage.places.cell_of, self.tiles)
            stage.table.set_link_faults(sender, receiver, self.to_faults(), one_way=self.one_way)
        else:
            stage.table.faults = self.to_faults()

    @property
    def disturbs(self) -> Sequence[TileRef]:
        return self.tiles or ()


class Play(Action):
    """Has simulated people click a different random legal move each, all at once.

    None of the moves ends the game, unless every move would.
    """

    do: Literal["play"] = "play"
    hands: Annotated[StrictInt, Field(ge=1, le=10)] = 1
    """How many people click, up to 10."""
    choice: StrictInt = 0
    """Another number draws other moves."""

    def perform(self, stage: Stage) -> None:
        if not isinstance(stage, GameStage):
            raise InputError("a move needs a game")
        random = Random(f"{stage.setup.seed}/play/{self.choice}")
        for script in random_moves(stage.board, self.hands, random):
            perform(stage.table, script)


ACTIONS: dict[str, type[Action]] = {
    kind.model_fields["do"].default: kind
    for name, kind in dict(globals()).items()
    if getattr(kind, "__module__", None) == __name__ and not name.startswith("_")
}

if TYPE_CHECKING:
    ActionField = Action
else:
    ActionField = Annotated[reduce(or_, ACTIONS.values()), Field(discriminator="do")]
