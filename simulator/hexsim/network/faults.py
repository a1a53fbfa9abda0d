"""What goes wrong on the wires."""

from dataclasses import dataclass, replace
from functools import lru_cache
from random import Random

from hexbuild.errors import InputError

_SHARES = ("loss", "burst", "corrupt", "garble", "truncate", "duplicate")
_MEAN_BURST_FRAMES = 4


@dataclass(frozen=True)
class Faults:
    """What goes wrong on the wires. A chance is for each frame, from 0 to 1.

    Attributes:
        loss: The chance that a frame vanishes.
        burst: The chance that a frame starts a run of losses, four frames long on average.
        corrupt: The chance that one byte of a frame changes.
        garble: The chance that many bytes of a frame change.
        truncate: The chance that the end of a frame is lost.
        duplicate: The chance that a frame arrives twice.
        jitter_ms: Each frame is delayed by up to this. Frames on one wire stay in order.
        bounce_ms: A switch chatters for up to this after each press and release.
        receive_bytes: How many bytes a face buffers while its tile is stalled or busy. The rest are
            lost. 0 stands for the link's own size.
    """

    loss: float = 0
    burst: float = 0
    corrupt: float = 0
    garble: float = 0
    truncate: float = 0
    duplicate: float = 0
    jitter_ms: float = 0
    bounce_ms: float = 0
    receive_bytes: int = 0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            most = 1 if name in _SHARES else 65_536
            if not 0 <= value <= most:
                raise InputError(f"{name} is {value}, but must be from 0 to {most:,}")

    @property
    def harms_frames(self) -> bool:
        return any(getattr(self, name) for name in (*_SHARES, "jitter_ms"))


@lru_cache(maxsize=256)
def combined(table: Faults, link: Faults) -> Faults:
    """Return what a frame meets on a link with faults of its own: either may strike it."""
    shares = {name: 1 - (1 - getattr(table, name)) * (1 - getattr(link, name)) for name in _SHARES}
    return replace(table, **shares, jitter_ms=max(table.jitter_ms, link.jitter_ms))


class Noise:
    """Draws faults, each kind from its own stream so that adding one leaves the others alone."""

    def __init__(self, seed: int) -> None:
        self._loss, self._burst, self._corrupt, self._garble, self._truncate, self._duplicate = (
            Random(f"{seed}/{name}") for name in _SHARES
        )
        self._jitter = Random(f"{seed}/jitter")
        self._bounce = Random(f"{seed}/bounce")

    def loses(self, faults: Faults) -> bool:
        return self._loss.random() < faults.loss

    def bursts(self, faults: Faults, in_burst: bool) -> bool:
        return self._burst.random() < (1 - 1 / _MEAN_BURST_FRAMES if in_burst else faults.burst)

    def damage(self, faults: Faults, frame: bytes) -> tuple[bytes, str]:
        """Return what arrives, and the name of what was done to it or ""."""
        if faults.corrupt and self._corrupt.random() < faults.corrupt:
            return _flip(frame, 1, self._corrupt), "corrupt"
        if faults.garble and self._garble.random() < faults.garble:
            return _flip(frame, self._garble.randint(2, len(frame)), self._garble), "garble"
        if faults.truncate and self._truncate.random() < faults.truncate:
            return frame[: self._truncate.randrange(1, len(frame))], "truncate"
        if faults.duplicate and self._duplicate.random() < faults.duplicate:
            return frame, "duplicate"
        return frame, ""

    def delay_us(self, faults: Faults) -> int:
        return int(self._jitter.random() * faults.jitter_ms * 1000)

    def bounces_us(self, faults: Faults) -> list[int]:
        """Return when a switch flips again after an edge: an even number of times."""
        if not faults.bounce_ms:
            return []
        flips = 2 * self._bounce.randint(1, 3)
        return sorted(
            1 + int(self._bounce.random() * faults.bounce_ms * 1000) for _ in range(flips)
        )


def _flip(frame: bytes, count: int, random: Random) -> bytes:
    damaged = bytearray(frame)
    for index in random.sample(range(len(frame)), count):
        damaged[index] ^= random.randint(1, 255)
    return bytes(damaged)
