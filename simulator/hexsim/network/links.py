"""The wires between faces: airtime, order, faults, and the digest of all that was sent.

To this layer and to the port, a tile is only a label, `Tile`, which they hand to listeners.
"""

import marshal
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import compress
from typing import Generic, Protocol, TypeVar

from simpy import Environment, Event
from simpy.events import NORMAL, EventCallbacks

from hexsim.board.buses import Transfer
from hexsim.network.faults import Faults, Noise, combined
from hextile.constants import MAX_FEED_BYTES

Tile = TypeVar("Tile")
_Heard = TypeVar("_Heard", contravariant=True)

_LONGEST_FRAME_BYTES = 23
# This version writes values alone, whatever their identity, and a bytearray just as bytes.
_PLAIN_MARSHAL = 2
_DROPS = ("loss", "burst", "cut", "moved", "overrun", "collision")


@dataclass(frozen=True)
class LinkProfile:
    byte_us: int
    half_duplex: bool
    receive_bytes: int
    collides: bool = False

    @property
    def airtime_ms(self) -> int:
        return round(_LONGEST_FRAME_BYTES * self.byte_us / 1000)


LINKS = {
    "uart": LinkProfile(byte_us=87, half_duplex=False, receive_bytes=256),
    "ir": LinkProfile(byte_us=2703, half_duplex=True, receive_bytes=64),
    "ir-raw": LinkProfile(byte_us=2703, half_duplex=True, receive_bytes=64, collides=True),
}


class Listener(Protocol[_Heard]):
    """Is told of every tick and frame. `Observer` is the public one, and explains each call."""

    def ticked(self, tile: _Heard, at_us: int, busy_us: int) -> None: ...

    def sent(self, tile: _Heard, face: int, frame: bytes, start_us: int, end_us: int) -> None: ...

    def transferred(self, tile: _Heard, transfer: Transfer) -> None: ...

    def harmed(self, tile: _Heard, face: int, at_us: int, reason: str) -> None: ...


class Station(Protocol[Tile]):
    """What sends and receives on a tile's six wires."""

    tile: Tile
    number: int
    wires: "list[Wire[Tile]]"

    def receive(self, wire: "Wire[Tile]", frame: bytes, now_us: int) -> str | None:
        """Take a frame from a wire. Return why it was dropped, if it was."""


class Wire(Generic[Tile]):
    """One face's transmitter and receiver. `peer` is the face that it touches."""

    __slots__ = (
        "arrives_us",
        "cut",
        "face",
        "faults",
        "free_us",
        "in_burst",
        "peer",
        "station",
        "waiting",
    )

    def __init__(self, station: Station[Tile], face: int) -> None:
        self.station = station
        self.face = face
        self.peer: Wire[Tile] | None = None
        self.cut = False
        self.faults: Faults | None = None
        self.in_burst = False
        self.free_us = 0
        self.arrives_us = 0
        self.waiting = b""


class _Arrival(Event, Generic[Tile]):
    """Frames that arrive together, with their two ends. It is made far faster than a `Timeout`."""

    _ok = True

    def __init__(self, callbacks: EventCallbacks, at_us: int) -> None:
        self.callbacks = callbacks
        self.at_us = at_us
        self.frames: list[tuple[Wire[Tile], Wire[Tile], bytes]] = []


class Network(Generic[Tile]):
    """Carries frames. Those that leave a tile together and arrive together share one event."""

    def __init__(
        self, env: Environment, profile: LinkProfile, seed: int, listeners: Sequence[Listener[Tile]]
    ) -> None:
        self.profile = profile
        self.listeners = listeners
        self.noise = Noise(seed)
        self.frames_sent = 0
        self.harm: Counter[str] = Counter()
        self.digest = blake2b(digest_size=16)
        self.set_faults(Faults())
        self._env = env
        self._on_arrival: EventCallbacks = [self._deliver]
        self._wires: dict[Tile, list[Wire[Tile]]] = {}

    def attach(self, station: Station[Tile]) -> list[Wire[Tile]]:
        """Give a station its wires, which touch nothing yet."""
        wires = self._wires[station.tile] = [Wire(station, face) for face in range(6)]
        return wires

    def is_attached(self, tile: Tile) -> bool:
        return tile in self._wires

    def wire(self, tile: Tile, face: int) -> Wire[Tile]:
        return self._wires[tile][face]

    def linked(self, tile: Tile) -> list[Tile]:
        """Return the tiles with which it can exchange frames in both directions."""

        def carries(wire: Wire[Tile]) -> bool:
            return not wire.cut and self.faults.loss < 1 and (wire.faults or self.faults).loss < 1

        wires = self._wires[tile]
        return [w.peer.station.tile for w in wires if w.peer and carries(w) and carries(w.peer)]

    def isolate(self, tile: Tile) -> None:
        """Part a tile from all that it touches, which also mends those links."""
        for wire in self._wires[tile]:
            if peer := wire.peer:
                wire.peer = peer.peer = None
                wire.cut = peer.cut = False
                wire.faults = peer.faults = None

    @property
    def frames_lost(self) -> int:
        return sum(self.harm[reason] for reason in _DROPS)

    def set_faults(self, faults: Faults) -> None:
        self.faults = faults
        self._noisy = faults.harms_frames
        self._only_loss = faults == Faults(loss=faults.loss)

    def transmit(
        self,
        station: Station[Tile],
        outbox: Sequence[bytes | bytearray | None],
        now_us: int,
        ready_us: int,
    ) -> int:
        """Send a tick's frames from `ready_us` on. Return when the last of them has left."""
        self.digest.update(marshal.dumps([ready_us, station.number, *outbox], _PLAIN_MARSHAL))
        return self._carry(station, outbox, now_us, ready_us)

    def _carry(
        self,
        station: Station[Tile],
        outbox: Sequence[bytes | bytearray | None],
        now_us: int,
        ready_us: int,
    ) -> int:
        byte_us, half_duplex = self.profile.byte_us, self.profile.half_duplex
        listeners, is_noisy = self.listeners, self._noisy
        batch_us = last_us = 0
        for wire in compress(station.wires, outbox):
            # A copy, since the tile will reuse its buffer. This takes half as long as `bytes`.
            frame = b"" + outbox[wire.face]  # type: ignore[operator]
            peer = wire.peer
            start_us = ready_us
            if half_duplex and peer and peer.free_us > start_us:
                start_us = peer.free_us
            wire.free_us = end_us = start_us + len(frame) * byte_us
            if end_us > last_us:
                last_us = end_us
            if peer is None:
                continue
            self.frames_sent += 1
            for listener in listeners:
                listener.sent(station.tile, wire.face, frame, start_us, end_us)
            if len(frame) > MAX_FEED_BYTES:
                self._carry_in_pieces(wire, peer, frame, now_us, start_us)
                continue
            copies = 1
            if is_noisy or wire.cut or wire.faults:
                frame, copies, end_us = self._disturb(wire, frame, end_us)
                if not copies:
                    continue
            if end_us < wire.arrives_us:
                end_us = wire.arrives_us
            if end_us != batch_us:
                arrival: _Arrival[Tile] = _Arrival(self._on_arrival, end_us)
                self._env.schedule(arrival, NORMAL, end_us - now_us)
                batch, batch_us = arrival.frames, end_us
            batch.append((wire, peer, frame))
            if copies > 1:
                batch.append(batch[-1])
        return last_us

    def _carry_in_pieces(
        self, wire: Wire[Tile], peer: Wire[Tile], frame: bytes, now_us: int, start_us: int
    ) -> None:
        """A long frame arrives bit by bit, so a tile that is busy meanwhile may lose some of it."""
        earliest_us = max(start_us, wire.arrives_us)
        frame, copies, end_us = self._disturb(wire, frame, wire.free_us)
        data = frame * copies
        for start in range(0, len(data), MAX_FEED_BYTES):
            end = min(start + MAX_FEED_BYTES, len(data))
            at_us = max(end_us - (len(data) - end) * self.profile.byte_us, earliest_us)
            arrival: _Arrival[Tile] = _Arrival(self._on_arrival, at_us)
            arrival.frames.append((wire, peer, data[start:end]))
            self._env.schedule(arrival, NORMAL, at_us - now_us)

    def report(self, wire: Wire[Tile], reason: str) -> None:
        self.harm[reason] += 1
        for listener in self.listeners:
            listener.harmed(wire.station.tile, wire.face, int(self._env.now), reason)

    def _disturb(self, wire: Wire[Tile], frame: bytes, end_us: int) -> tuple[bytes, int, int]:
        """Return what arrives, how many times, and when."""
        faults, noise = self.faults, self.noise
        if wire.faults:
            faults = combined(faults, wire.faults)
        lost = noise.loses(faults)
        wire.in_burst = faults.burst > 0 and noise.bursts(faults, wire.in_burst)
        if wire.cut or lost or wire.in_burst:
            self.report(wire, "cut" if wire.cut else "loss" if lost else "burst")
            return frame, 0, end_us
        if self._only_loss and not wire.faults:
            return frame, 1, end_us
        frame, harm = noise.damage(faults, frame)
        if harm:
            self.report(wire, harm)
        if faults.jitter_ms:
            self.harm["jitter"] += 1
            wire.arrives_us = end_us = max(end_us + noise.delay_us(faults), wire.arrives_us)
        return frame, 2 if harm == "duplicate" else 1, end_us

    def _deliver(self, arrival: _Arrival[Tile]) -> None:
        now_us = arrival.at_us
        for wire, peer, frame in arrival.frames:
            if wire.peer is not peer:
                self.report(wire, "moved")
            elif reason := peer.station.receive(peer, frame, now_us):
                self.report(wire, reason)
