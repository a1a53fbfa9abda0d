"""How a simulated tile's firmware ends."""

from dataclasses import dataclass

from hexbuild.errors import FirmwareError
from hexsim.geometry import Cell


class PowerLostError(FirmwareError):
    """A real board's cable was pulled. Its tile goes off, which is no failure of the firmware."""

    def __init__(self, message: str) -> None:
        super().__init__("PowerLost", message, "", 0, "")


@dataclass(frozen=True)
class Failure:
    """A firmware error with the tile and the simulated time that it happened at.

    Attributes:
        tile: The tile's cell.
        ms: The table's time, in milliseconds.
        cause: The `FirmwareError`.
    """

    tile: Cell
    ms: int
    cause: FirmwareError

    def __str__(self) -> str:
        return f"tile {self.tile} at {self.ms / 1000:.3f} s: {self.cause}"


class TileCrashedError(Exception):
    """Stops a run at its first failure, unless the table was told to keep going.

    Attributes:
        failure: The `Failure` that stopped the run.
    """

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure
