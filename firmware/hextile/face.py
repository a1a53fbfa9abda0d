"""One face: a light, and a link that carries a value and datagrams over a lossy wire.

The value is the latest-wins heartbeat. Datagrams are stop-and-wait. Values, datagrams,
acknowledgements and a group's notes take turns on the wire, so none can starve another.

After a reboot or an expiry the neighbour may hold any sequence number as the last. So the next
datagram first goes with the number 0, which is acknowledged but not delivered, and then again.

Sketches use the attributes and methods down to `receive`; the rest serve `Runtime`.
"""

from hextile.compat import TYPE_CHECKING, buffer, const
from hextile.constants import MAX_DATA_BYTES, MAX_FEED_BYTES
from hextile.frames import (
    ACK,
    CHECK_BYTES,
    DATAGRAM,
    HEADER_BYTES,
    KIND_SHIFT,
    MAX_FRAME_BYTES,
    NO_FRAME,
    NOTE,
    OVERHEAD_BYTES,
    find_frame,
    seal,
    unseal,
)
from hextile.sleep_states import CALM, UNCALM

if TYPE_CHECKING:
    from typing import Any

# What is waiting for the wire.
_VALUE_DUE = const(1)
_DATAGRAM_DUE = const(2)
_ACK_DUE = const(4)
GROUP_DUE = const(8)

# News for the runtime, above one bit for each sleep state heard.
FOR_SKETCH = const(8)
_FOR_WIRE = const(16)

NO_ECHO = const(-1)

_DATAGRAM_BACKOFF = const(2)
_VALUE_BACKOFF = const(5)


class Face:
    """One of a tile's six sides, with a light and a link to the neighbour there.

    The link carries a *value*, of which only the latest counts, and *datagrams*, which arrive once
    and in order. A value of several bytes is called a *beacon*.

    Attributes:
        index: The face's number, from 0 to 5, counted clockwise.
        bit: `1 << index`, which stands for this face in a set of faces.
        connected: Whether a neighbour has been heard lately, whatever it runs.
        value: The neighbour's value, or 0 without a neighbour. It is the beacon's first byte.
        heard: The buffer behind `beacon`, which changes in place. Empty beside a stranger.
        silent_beats: Heartbeats of this tile since it last heard the neighbour.
        steady_beats: Heartbeats of this tile since the beacon last changed, or it last slept.
        last_was_value: Of the frames heard. If not, `heard` may be an earlier neighbour's.
        inbox: The datagram that waits for `receive`, or nothing.
        echo: The last two bytes of a full beacon that otherwise repeats ours, or NO_ECHO. Such a
            beacon confirms our value, and the sketch is not woken for it.
    """

    # Few apps change these. Two more attributes would give each face a larger table.
    rules_id = 0
    echo = NO_ECHO
    group: "Any" = None
    _beacon = b""

    def __init__(self, index: int, colors: "list[int]", sequence: int) -> None:
        # What every tick reads comes first, to lie together in a simulating host's cache.
        self.index = index
        self.bit = 1 << index
        self.value = 0
        self.due = 0
        self.retry_ms = 0
        self._colors = colors
        self.connected = False
        self.silent_beats = 0
        self.steady_beats = 0
        # The value frame last heard. Hearing it again only refreshes presence.
        self.repeat = buffer(MAX_FRAME_BYTES)
        self._value_frame = buffer(MAX_FRAME_BYTES)
        # The build leaves out `send` where nothing calls it.
        self._datagram_frame = buffer(MAX_FRAME_BYTES if hasattr(self, "send") else 0)
        self._turn = _VALUE_DUE
        self._resending = 0
        self._patience = 1
        self.heard = buffer(MAX_DATA_BYTES)
        self.last_was_value = False
        self._stream = buffer(MAX_FRAME_BYTES + MAX_FEED_BYTES)
        # Also the record of which datagram came last.
        self._ack_frame = buffer(OVERHEAD_BYTES + 1)
        self.inbox = buffer(MAX_DATA_BYTES)
        # That of the datagram in flight, or of the next. Negated until 0 has been acknowledged.
        self._sequence = -sequence
        self._changed = False
        self._heard_rules_id = 0
        self._value_frame.append(0)
        seal(self._value_frame, CALM)

    def set_color(self, color: int) -> None:
        """Set this face's light. Only the low 24 bits of the integer count."""
        self._colors[self.index] = color & 0xFFFFFF

    def set_value(self, value: int) -> None:
        """Show the neighbour a number from 0 to 255."""
        if not 0 <= value <= 255:
            raise ValueError("a value is 0 to 255")
        frame = self._value_frame
        if value != frame[HEADER_BYTES] or len(frame) > OVERHEAD_BYTES + 1:
            sleep_state = unseal(frame)
            frame[1:] = b""
            frame[0] = value
            self._post(frame, sleep_state, _VALUE_DUE)

    def set_beacon(self, data: "bytes | bytearray") -> None:
        """Show the neighbour 1 to 16 bytes."""
        frame = self._value_frame
        if len(frame) != len(data) + OVERHEAD_BYTES:
            _check_length(data)
        elif frame.find(data, HEADER_BYTES) == HEADER_BYTES:
            return
        sleep_state = frame[1] >> KIND_SHIFT
        frame[:] = data
        self._post(frame, sleep_state, _VALUE_DUE)

    @property
    def beacon(self) -> bytes:
        """The neighbour's 1 to 16 bytes, or `b""` without one. Reading a new beacon allocates."""
        if self._beacon != self.heard:
            self._beacon = bytes(self.heard)
        return self._beacon

    def read_beacon(self, into: bytearray) -> int:
        """Copy the beacon into a `bytearray`, without allocating. Return its length."""
        return _copy(self.heard, into)

    def value_changed(self) -> bool:
        """Whether a new value has come since this was last asked. Values start as 0."""
        changed = self._changed
        self._changed = False
        return changed

    def confirm_value(self) -> None:
        """Cancel the early resends of a value that you know has arrived. Heartbeats carry on."""
        self._resending &= ~_VALUE_DUE
        if not self._resending:
            self.retry_ms = 0

    def send(self, data: "bytes | bytearray") -> bool:
        """Send a datagram of 1 to 16 bytes. Any other length raises `ValueError`.

        Return False, and send nothing, while the last datagram is in flight.
        """
        _check_length(data)
        frame = self._datagram_frame
        if frame:
            return False
        if not self.connected:
            # A neighbour gets one expiry to turn up.
            self.silent_beats = 0
        frame[:] = data
        frame.append(max(self._sequence, 0))
        self._post(frame, DATAGRAM, _DATAGRAM_DUE)
        return True

    def is_sending(self) -> bool:
        """Whether the last datagram is still in flight. It is dropped if the neighbour expires."""
        return len(self._datagram_frame) > 0

    def receive(self, into: bytearray) -> int:
        """Copy the waiting datagram into a `bytearray`. Return its length, or 0.

        A datagram that is left unread holds the sender back.
        """
        length = _copy(self.inbox, into)
        self.inbox[:] = b""
        return length

    def set_sleep_state(self, sleep_state: int) -> None:
        unseal(self._value_frame)
        self._post(self._value_frame, sleep_state, _VALUE_DUE)

    def hear(self, data: "bytes | bytearray", frame: bytearray) -> int:
        """Take bytes from the wire, with `frame` as scratch space. Return the news."""
        news = 0
        stream = self._stream
        stream.extend(data)
        while stream and (rules_id := find_frame(stream, frame)) != NO_FRAME:
            is_ours = rules_id == self.rules_id
            # Damage gives any rules id, but hardly the same twice. It never displaces a neighbour.
            is_sound = is_ours or (rules_id == self._heard_rules_id and not self.heard)
            if len(stream) == len(frame):
                self._heard_rules_id = rules_id
            stream[: len(frame) if is_sound else 1] = b""
            if is_sound:
                self.silent_beats = 0
                if not self.connected:
                    self.connected = True
                    news |= FOR_SKETCH
            if is_ours:
                self.repeat[:] = frame
                kind = unseal(frame)
                self.last_was_value = kind < DATAGRAM
                news |= self._accept(kind, frame)
        if stream or news & UNCALM or not self.last_was_value:
            # Half a frame must be finished, and a sleep state must be heard while it lasts.
            self.repeat[:] = b""
        return news

    def beat(self, expiry_beats: int) -> int:
        """Send the heartbeat and notice a neighbour that has gone. Return the news."""
        self.due |= _VALUE_DUE
        if self._datagram_frame and not self.retry_ms:
            self.due |= _DATAGRAM_DUE
        if self.steady_beats < 255:
            self.steady_beats += 1
        if self.silent_beats < expiry_beats:
            self.silent_beats += 1
            return 0
        if not (self.connected or self._datagram_frame):
            return 0
        self.connected = False
        self.value = 0
        self._sequence = -abs(self._sequence)
        self.due = _VALUE_DUE
        self.heard[:] = self.repeat[:] = self._datagram_frame[:] = self._ack_frame[:] = b""
        return FOR_SKETCH

    def next_frame(self, round_trip_ms: int, heartbeat_ms: int) -> "bytearray | None":
        """Return the frame whose turn it is, and plan its resend."""
        due = self.due
        if due == _VALUE_DUE and not self._resending and not self.retry_ms:
            # Most frames are a heartbeat, with nothing to take turns with and no resend to plan.
            self.due = 0
            self._turn = GROUP_DUE
            return self._value_frame
        if self.retry_ms < 0:
            due |= self._resending
            self._patience *= _DATAGRAM_BACKOFF if self._datagram_frame else _VALUE_BACKOFF
            self.retry_ms = 0
            if self._patience * round_trip_ms > heartbeat_ms:
                self._resending = 0
        if not self._datagram_frame:
            due &= ~_DATAGRAM_DUE
        if not due:
            self.due = 0
            return None
        turn = _VALUE_DUE if due == _VALUE_DUE else self._turn
        while not due & turn:
            turn = turn >> 1 or GROUP_DUE
        self._turn = turn >> 1 or GROUP_DUE
        self.due = due & ~turn
        if turn & self._resending and not self.retry_ms:
            self.retry_ms = self._patience * round_trip_ms
        if turn == _VALUE_DUE:
            return self._value_frame
        if turn == GROUP_DUE and self.group:
            note: bytearray | None = self.group.next_frame(self)
            return note
        return self._ack_frame if turn == _ACK_DUE else self._datagram_frame

    def _post(self, payload: bytearray, kind: int, due: int) -> None:
        seal(payload, kind, self.rules_id)
        self.due |= due
        if self.connected:
            self._resending |= due
            self._patience = 1
            self.retry_ms = 0

    def _accept(self, kind: int, payload: bytearray) -> int:
        if kind < DATAGRAM:
            if payload == self.heard or len(payload) > MAX_DATA_BYTES:
                return 1 << kind
            if self.heard or payload != b"\0":
                self._changed = True
            self.heard[:] = payload
            self.value = payload[0]
            self.steady_beats = 0
            if len(payload) == MAX_DATA_BYTES and payload[-2] << 8 | payload[-1] == self.echo:
                payload[-2:] = b""
                ours = self._value_frame
                # Any other sleep state must be heard, and a sleeper must hear even this one.
                if kind == CALM == ours[1] >> KIND_SHIFT and ours.find(payload) == HEADER_BYTES:
                    self.confirm_value()
                    return 0
            return 1 << kind | FOR_SKETCH
        if kind == NOTE and self.group:
            self.group.hear(self, payload)
            return _FOR_WIRE
        sequence = payload[-1]
        if kind == ACK and self._datagram_frame:
            return self._take_ack(sequence)
        if kind != DATAGRAM or len(payload) > MAX_DATA_BYTES + 1:
            return 0
        ack = self._ack_frame
        news = _FOR_WIRE
        if sequence and not (ack and ack[HEADER_BYTES] == sequence):
            if self.inbox:
                # Unacknowledged, so it comes again when the sketch has made room.
                return 0
            payload[-1:] = b""
            self.inbox[:] = payload
            news = FOR_SKETCH
        ack[:] = b""
        ack.append(sequence)
        seal(ack, ACK, self.rules_id)
        self.due |= _ACK_DUE
        return news

    def _take_ack(self, sequence: int) -> int:
        frame = self._datagram_frame
        if sequence != frame[-CHECK_BYTES - 1]:
            return 0
        self._sequence = abs(self._sequence) % 255 + 1
        if sequence:
            frame[:] = b""
            self._resending &= ~_DATAGRAM_DUE
            return FOR_SKETCH
        unseal(frame)
        frame[-1] = self._sequence
        self._post(frame, DATAGRAM, _DATAGRAM_DUE)
        return _FOR_WIRE


def _check_length(data: "bytes | bytearray") -> None:
    if not 0 < len(data) <= MAX_DATA_BYTES:
        raise ValueError("a face carries 1 to 16 bytes")


def _copy(data: bytearray, into: bytearray) -> int:
    length = len(data)
    if length > len(into):
        raise ValueError("the buffer is too small")
    into[:length] = data
    return length
