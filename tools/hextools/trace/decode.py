"""Says what a frame holds, in words. Every offset and flag is the firmware's own.

    value            `value`, and the sender's `mood`: calm, stirred or drowsy.
    beacon           `mood`. This is a value of more than one byte.
    datagram         `sequence`, and in a game the fields that `game_fields` names.
    acknowledgement  `sequence`.
    group            `topic`: tree, messages, clock or totals.
    advert           A game's `phase`, the fields that `game_fields` names, and `mood`.
    loader, monitor  `frame`: call, greeting, block or one of the first four kinds, with its fields.
    unknown          `kind`, a number that no face sends.
    garbage          No fields. The bytes are not one whole frame.

A frame whose rules id is not read as a game's has that id as a field. A failed check looks like a
rules id, so damage cannot be told. Frames of the first release, which end in a CRC-16, decode too.
"""

from binascii import crc_hqx
from collections.abc import Iterable
from dataclasses import dataclass

from hexboot import handover, monitor_request
from hextile.cluster.advert import ADVERT_BYTES
from hextile.frames import (
    ACK,
    BLOCK,
    DATAGRAM,
    HEADER_BYTES,
    KIND_SHIFT,
    NO_FRAME,
    NOTE,
    find_frame,
    unseal,
)
from hextile.group import notes
from hextile.sleep_states import CALM, DROWSY, STIRRED
from hextools.trace.game_fields import Field, advert_fields, transfer_fields
from hexwatch.greeting import GREETING

_SLEEP_STATES = {CALM: "calm", STIRRED: "stirred", DROWSY: "drowsy"}
_TOPICS = {
    notes.TREE: "tree",
    notes.MESSAGES: "messages",
    notes.CLOCK: "clock",
    notes.TOTALS: "totals",
}
# By rules id: who speaks in it, and the frame with which it calls a neighbour.
_SERVICES = {
    handover.RULES_ID: ("loader", handover.CALL),
    monitor_request.RULES_ID: ("monitor", monitor_request.CALL),
}
_MOST_APP_RULES_ID = 0xFFFF
# Stored traces may hold frames that end in a CRC-16. These were the services' rules ids under it.
_CRC_SERVICES = {0x10AD: handover.RULES_ID, 0x5EE5: monitor_request.RULES_ID}


@dataclass(frozen=True)
class Decoded:
    """What a frame holds. The docstring of `hextools.trace.decode` lists the kinds and fields.

    Attributes:
        fields: Pairs of a name and its text.
        payload: What was given to `set_value`, `set_beacon` or `send`, without the link's bytes.
        kind: The kind of frame, such as `value`, `datagram` or `garbage`.
    """

    kind: str
    fields: tuple[tuple[str, str], ...]
    payload: bytes


def decode(frame: bytes, is_game: bool = False) -> Decoded:
    """Return what a frame holds, as a `Decoded`. It takes any bytes.

    `is_game` says that the sender is a game's board tile or AI tile.
    """
    payload = bytearray()
    rules_id = find_frame(bytearray(frame), payload)
    if rules_id == handover.RULES_ID and frame[1] >> KIND_SHIFT == BLOCK:
        return Decoded("loader", (("frame", "block"),), frame[len(payload) :])
    if rules_id == NO_FRAME or payload != frame:
        return Decoded("garbage", (), b"")
    if 0 <= rules_id <= _MOST_APP_RULES_ID or rules_id in _SERVICES:
        code = unseal(payload)
    else:
        rules_id = crc_hqx(frame[:-2], 0xFFFF) ^ int.from_bytes(frame[-2:], "big")
        rules_id = _CRC_SERVICES.get(rules_id, rules_id)
        code, payload = frame[1] >> KIND_SHIFT, payload[HEADER_BYTES:-2]
    # Only the first release's games have no rules id, and their adverts are laid out otherwise.
    is_game = is_game and rules_id != 0 and rules_id not in _SERVICES
    kind, fields, data = _read(code, payload, is_game)
    if rules_id in _SERVICES:
        service, call = _SERVICES[rules_id]
        if frame == call:
            kind, fields = "call", ()
        elif code == GREETING and rules_id == monitor_request.RULES_ID:
            kind, fields = "greeting", ()
        return Decoded(service, (("frame", kind), *fields), bytes(data))
    if rules_id and not is_game:
        fields = (*fields, ("accent", f"{rules_id:04x}"))
    return Decoded(kind, tuple(fields), bytes(data))


def _read(code: int, payload: bytearray, is_game: bool) -> tuple[str, Iterable[Field], bytearray]:
    """Return a frame's kind, its fields, and the part of its payload that is not the link's."""
    if code in _SLEEP_STATES:
        mood = ("mood", _SLEEP_STATES[code])
        if is_game and len(payload) == ADVERT_BYTES:
            return "advert", (*advert_fields(payload), mood), payload
        if len(payload) == 1:
            return "value", (("value", str(payload[0])), mood), payload
        return "beacon", (mood,), payload
    if code == NOTE:
        return "group", (("topic", _TOPICS[payload[0] >> notes.TOPIC_SHIFT]),), payload
    data, sequence = payload[:-1], ("sequence", str(payload[-1]))
    if code == DATAGRAM:
        return "datagram", (sequence, *(transfer_fields(data) if is_game else ())), data
    if code == ACK:
        return "acknowledgement", (sequence,), bytearray()
    return "unknown", (("kind", str(code)),), payload
