"""What hands and mishaps do to a table. Each action's `do` is its name in a file."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, StrictBool, StrictInt, model_validator

from hextools.scenario.fields import (
    CellField,
    Duration,
    FaultRates,
    OfTiles,
    Rotation,
    Seconds,
    Section,
    TileField,
    TileRef,
)

if TYPE_CHECKING:
    from hexsim import SimTile
    from hextools.scenario.stage import Stage


class Timed(Section):
    """`at` is in seconds from the scenario's start, to the microsecond."""

    at: Seconds = 0

    def perform(self, stage: "Stage") -> None:
        """Act now, or raise `InputError` and leave the table as it was."""
        raise NotImplementedError

    @property
    def disturbs(self) -> Sequence[TileRef]:
        """The tiles that this may cut off from their neighbours or rob of their memory."""
        return ()


class _OnTiles(OfTiles, Timed):
    @model_validator(mode="after")
    def _names_a_tile(self) -> Self:
        if not self.named:
            raise ValueError("say which tile, as in tile = [0, 0]")
        return self

    def perform(self, stage: "Stage") -> None:
        for tile in stage.places.find_all(self.named):
            self.perform_on(tile, stage)

    def perform_on(self, tile: "SimTile", stage: "Stage") -> None:
        raise NotImplementedError


class _Mishap(_OnTiles):
    @property
    def disturbs(self) -> Sequence[TileRef]:
        return self.named


class _OnPair(Timed):
    tiles: tuple[TileField, TileField]

    @property
    def disturbs(self) -> Sequence[TileRef]:
        return self.tiles


class Click(_OnTiles):
    do: Literal["click"] = "click"
    count: Annotated[StrictInt, Field(ge=1, le=100)] = 1

    def perform_on(self, tile: "SimTile", stage: "Stage") -> None:
        tile.click(self.count)


class Hold(_OnTiles):
    do: Literal["hold"] = "hold"
    seconds: Duration

    def perform_on(self, tile: "SimTile", stage: "Stage") -> None:
        tile.hold(self.seconds)


class Press(_OnTiles):
    do: Literal["press"] = "press"

    def perform_on(self, tile: "SimTile", stage: "Stage") -> None:
        tile.press()


class Release(_OnTiles):
    do: Literal["release"] = "release"

    def perform_on(self, tile: "SimTile", stage: "Stage") -> None:
        tile.release()


class Add(_OnTiles):
    do: Literal["add"] = "add"
    firmware: str | None = None
    rotation: Rotation | None = None

    def perform(self, stage: "Stage") -> None:
        cells = stage.places.require_free(self.named)
        firmware = stage.find_firmware(self.firmware)
        for cell in cells:
            stage.table.add(cell, firmware, rotation=self.rotation)


class AttachAi(Timed):
    do: Literal["attach_ai"] = "attach_ai"
    player: Annotated[StrictInt, Field(ge=1, le=4)]
    level: StrictInt | str | None = None
    tile: CellField | None = None

    def perform(self, stage: "Stage") -> None:
        stage.attach_ai(self.player, self.level, self.tile)


class Lift(_Mishap):
    do: Literal["lift"] = "lift"

    def perform_on(self, tile: "SimTile", stage: "Stage") -> None:
        stage.places.lift(tile)


class Remove(_Mishap):
    do: Literal["remove"] = "remove"

    def perform_on(self, tile: "SimTile", stage: "Stage") -> None:
        stage.places.remove(tile)


class Put(Timed):
    do: Literal["put"] = "put"
    tile: TileField
    to: CellField
    rotation: Rotation | None = None

    def perform(self, stage: "Stage") -> None:
        stage.places.put(stage.places.find(self.tile), self.to, self.rotation)

    @property
    def disturbs(self) -> Sequence[TileRef]:
        return (self.tile,)


class PutBack(OfTiles, Timed):
    do: Literal["put_back"] = "put_back"

    def perform(self, stage: "Stage") -> None:
        stage.places.put_back(self.named)


class Rotate(_Mishap):
    do: Literal["rotate"] = "rotate"
    sixths: StrictInt = 1

    def perform_on(self, tile: "SimTile", stage: "Stage") -> None:
        stage.places.rotate(tile, self.sixths)


class Swap(_OnPair):
    do: Literal["swap"] = "swap"

    def perform(self, stage: "Stage") -> None:
        stage.table.swap(*map(stage.places.cell_of, self.tiles))


class Split(_Mishap):
    do: Literal["split"] = "split"

    def perform(self, stage: "Stage") -> None:
        stage.places.split(stage.places.find_all(self.named))


class Slide(_Mishap):
    do: Literal["slide"] = "slide"
    to: CellField
    sixths: StrictInt = 0

    def perform(self, stage: "Stage") -> None:
        stage.places.slide(stage.places.find_all(self.named), self.to, self.sixths)


class Reboot(_Mishap):
    do: Literal["reboot"] = "reboot"
    firmware: str | None = None

    def perform_on(self, tile: "SimTile", stage: "Stage") -> None:
        tile.reboot(stage.find_firmware(self.firmware) if self.firmware else None)


class PowerOff(_Mishap):
    do: Literal["power_off"] = "power_off"

    def perform_on(self, tile: "SimTile", stage: "Stage") -> None:
        tile.power_off()


class Stall(_Mishap):
    do: Literal["stall"] = "stall"
    seconds: Duration

    def perform_on(self, tile: "SimTile", stage: "Stage") -> None:
        tile.stall(self.seconds)


class Cut(_OnPair):
    do: Literal["cut"] = "cut"
    one_way: StrictBool = False

    def perform(self, stage: "Stage") -> None:
        sender, receiver = map(stage.places.cell_of, self.tiles)
        stage.table.cut(sender, receiver, one_way=self.one_way)


class Mend(Timed):
    do: Literal["mend"] = "mend"
    tiles: tuple[TileField, TileField] | None = None

    def perform(self, stage: "Stage") -> None:
        if self.tiles:
            stage.table.mend(*map(stage.places.cell_of, self.tiles))
        else:
            stage.places.mend_all()


class SetFaults(FaultRates, Timed):
    do: Literal["faults"] = "faults"

    def perform(self, stage: "Stage") -> None:
        stage.table.faults = self.to_faults()


class Play(Timed):
    """Hands click a legal move each, all at once. `choice` picks the same move in a replay."""

    do: Literal["play"] = "play"
    hands: Annotated[StrictInt, Field(ge=1, le=10)] = 1
    choice: StrictInt = 0

    def perform(self, stage: "Stage") -> None:
        stage.play(self.hands, self.choice)


AnyAction = (
    Click
    | Hold
    | Press
    | Release
    | Add
    | AttachAi
    | Lift
    | Remove
    | Put
    | PutBack
    | Rotate
    | Swap
    | Split
    | Slide
    | Reboot
    | PowerOff
    | Stall
    | Cut
    | Mend
    | SetFaults
    | Play
)
Action = Annotated[AnyAction, Field(discriminator="do")]
