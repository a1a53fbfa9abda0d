"""Names the parts of a game's adverts and datagrams, as docs/internals/protocol.md does.

`ply` is the number of moves made, not the wire's wrapping counter, and at 0 there is no `move`.
A survey's positions are q and r, counted from the tile that began it.
"""

import struct
from collections.abc import Iterator

from hextile.cluster import fit, game_advert, lobby_advert, phases, survey, transfer
from hextile.cluster.advert import (
    _LAST_COUNT,
    CELL,
    DIRECTION,
    GAME_BYTES,
    PHASE_SHIFT,
    STATUS,
    count_on,
    read,
)

Field = tuple[str, str]

_PHASES = {
    phases.IDLE: "idle",
    phases.SETUP: "setup",
    phases.REFUSED: "refused",
    phases.WAITING: "waiting",
    phases.MAPPING: "mapping",
    phases.PLAYING: "playing",
    phases.GUEST: "guest",
}
_DOCUMENTS = {transfer.MAP: "map", transfer.STATE: "state"}
_VERDICTS = {
    fit.NO_FIT: "no fit",
    fit.PARTIAL_FIT: "partial fit",
    fit.WHOLE_FIT: "whole fit",
    fit.CALLED_OFF: "called off",
}
_VOTES = {fit.BLANK: "blank", fit.OTHER_GAME: "other game", fit.IN_SETUP: "in setup"}


def advert_fields(advert: bytearray) -> Iterator[Field]:
    phase = advert[STATUS] >> PHASE_SHIFT
    yield "phase", _PHASES.get(phase, "unknown")
    if phase == phases.GUEST:
        yield from _version(advert)
        yield _request(advert)
    elif phase == phases.PLAYING:
        yield from _version(advert)
        yield from _playing(advert)
        yield from _place(advert, advert[CELL] & ~game_advert.FINAL)
    elif phase in _PHASES:
        yield from _lobby(advert, is_mapping=phase == phases.MAPPING)
        yield from _place(advert, advert[CELL])


def transfer_fields(datagram: bytearray) -> Iterator[Field]:
    if len(datagram) < 2:
        return
    ticket, index, *chunk = datagram
    if transfer.SURVEY <= index < transfer._REQUEST:
        yield from _survey(datagram)
        return
    yield "ticket", str(ticket)
    if index >= transfer._REQUEST:
        yield "asks for", _DOCUMENTS[index - transfer._REQUEST]
    else:
        yield "chunk", str(index)
        yield "last", _yes_or_no(len(chunk) < transfer._CHUNK_BYTES)


def _survey(datagram: bytearray) -> Iterator[Field]:
    """A datagram of the wrong length has no fields but the survey's number."""
    if len(datagram) < survey._BODY:
        return
    kind, body = datagram[1], datagram[survey._BODY :]
    yield "survey", f"{datagram[0]:02x}{datagram[2]:02x}"
    if kind == survey._ASK and len(body) == GAME_BYTES + 3:
        yield "asks about", _name_at(body, 0)
        yield "from", _position_at(body, GAME_BYTES)
        yield "direction", str(body[-1])
    elif kind == survey._REPORT and len(body) % fit.RECORD_BYTES == 1:
        records = (_record_at(body, at) for at in range(1, len(body), fit.RECORD_BYTES))
        yield "reports", "; ".join(records) or "nothing"
        yield "last", _yes_or_no(body[0])
    elif kind == survey._VERDICT and len(body) == 4:
        yield "verdict", _VERDICTS.get(body[0], "unknown")
        yield "turn", str(body[1])
        yield "shift", f"{read(body, 2):04x}"


def _record_at(report: bytearray, at: int) -> str:
    vote = report[at + 2]
    return f"{_position_at(report, at)} {_VOTES.get(vote, f'cell {vote}')}"


def _position_at(data: bytearray, at: int) -> str:
    q, r = struct.unpack_from("bb", data, at)
    return f"({q}, {r})"


def _version(advert: bytearray) -> Iterator[Field]:
    yield "game", _name_at(advert, game_advert.WAVE)
    ply = _moves_made(advert)
    yield "ply", str(ply)
    if ply:
        yield "move", str(game_advert.read_wide(advert, game_advert.MOVE))
    yield "digest", f"{read(advert, game_advert._DIGEST):04x}"


def _moves_made(advert: bytearray) -> int:
    """On the wire, the count leaps from 0 to just before its wrap."""
    first = advert[: game_advert.PLY] + bytes(2)
    count_on(first, game_advert.PLY)
    count = read(advert, game_advert.PLY)
    return count and (count - read(first, game_advert.PLY)) % _LAST_COUNT + 1


def _playing(advert: bytearray) -> Iterator[Field]:
    yield "barrier", _yes_or_no(advert[STATUS] & game_advert.BARRIER)
    if advert[CELL] & game_advert.FINAL:
        yield "final", "yes"
    yield "selection", str(read(advert, game_advert.SELECTION))
    if advert[STATUS] & game_advert.OFFER:
        yield "offer to", str(advert[game_advert.NEWCOMER])
    else:
        yield "stamp", str(advert[game_advert.STAMP])


def _request(advert: bytearray) -> Field:
    name = "proposes" if advert[STATUS] & game_advert.PROPOSAL else "selects"
    return name, str(game_advert.read_wide(advert, game_advert.REQUEST))


def _lobby(advert: bytearray, is_mapping: bool) -> Iterator[Field]:
    yield "epoch", str(read(advert, lobby_advert.EPOCH))
    if is_mapping:
        yield from _wave(advert)
    else:
        for field, at in (("ended", lobby_advert.NAME), ("remembers", lobby_advert.MEMORY)):
            if any(advert[at : at + GAME_BYTES]):
                yield field, _name_at(advert, at)
    yield "seat", str(advert[lobby_advert.SEAT])
    yield "your seat", str(advert[lobby_advert.YOUR_SEAT])


def _wave(advert: bytearray) -> Iterator[Field]:
    yield "wave", f"{read(advert, lobby_advert.NAME):04x}"
    yield "try", str(read(advert, lobby_advert.TRY))
    yield "depth", str(advert[lobby_advert.DEPTH])
    yield "your child", _yes_or_no(advert[STATUS] & lobby_advert.YOUR_CHILD)
    if advert[STATUS] & lobby_advert.REPORT_READY:
        yield "report", f"{read(advert, lobby_advert.REPORT_CRC):04x}"


def _place(advert: bytearray, cell: int) -> Iterator[Field]:
    yield "cell", str(cell)
    yield "direction", str(advert[STATUS] & DIRECTION)


def _name_at(advert: bytearray, at: int) -> str:
    return advert[at : at + GAME_BYTES].hex()


def _yes_or_no(flag: int) -> str:
    return "yes" if flag else "no"
