"""One tile as a state machine: the real Tile, Faces and Member, with the clock stopped.

A tile's state is its pickle, so no attribute of the firmware can be overlooked. Each state is made
once and remembers where each input leads, so the firmware runs once for all boards that have it.

A tile gets one input, and then loops until it rests or has a state to sign or save. States are
compared whole, so no collision of hashes can hide one. These are reset first, and nothing is missed
by it:

- When to loop and to resend, as the search may do either at any time.
- A face's last frame, rules id and `value_changed`, which `Member` does not read.
- Sequence numbers, as a datagram and its acknowledgement are one step.
- Packet buffers, which are written before they are read.
- The length of a pause between surveys, whose end is a step, and the timer that only the lights
  read.
- Counts of silent and steady beats, to their order, which is all that an offer compares.
"""

import pickle
from collections.abc import Callable
from functools import cached_property
from typing import Any

from hextile.cluster.advert import STATUS, phase_of
from hextile.cluster.game_advert import STAMP
from hextile.cluster.joining import _FIRST_PAUSE_MS, _LONGEST_PAUSE_MS, _QUIET_BEATS
from hextile.cluster.member import _MISFIT_BEATS, Member
from hextile.cluster.phases import LOADING, LOBBY, MAPPING, SIGNING
from hextile.cluster.saved_game import _HEAD_BYTES
from hextile.frames import ACK, seal
from hextile.storage import GAME_FILE
from hextile.tile import Tile
from hextools.explore.flash import Flash, Image
from hextools.explore.rules import MoveListRules, moves_in

_MOST_LOOPS = 50
_NEVER = 255


class _ExploredTile(Tile):
    def __init__(self, seed: int, image: Image) -> None:
        super().__init__(bytes([seed]), seed, now_ms=0)
        self.flash = Flash(image)
        self.open_file = self.flash.open

    def random(self, limit: int) -> int:
        """A pause ends by a step, so drawing its length would only make equal states differ."""
        return 0 if _FIRST_PAUSE_MS <= limit <= _LONGEST_PAUSE_MS else super().random(limit)


class TileState:
    """What the board and the checks may see of a tile. Equal states are one object.

    Attributes:
        adverts, datagrams: For each face, the frame that it has to send, if any.
        heard: For each face, the advert that it last heard.
        version: Empty unless the tile holds a state.
        place: The cell and heading that it believes in, if any.
        saved: The moves in its flash, or None if that holds no game.
        is_final: Whether it knows that the version which it holds has settled.
        is_saving: Whether its next loop is the one that saves.
        is_surveying: Whether it takes part in a survey, or still trusts a verdict.
    """

    def __init__(self, member: Member, frozen: bytes, known: "dict[bytes, TileState]") -> None:
        faces = member._tile.faces
        self.adverts = [bytes(face._value_frame) for face in faces]
        self.datagrams = [bytes(face._datagram_frame) for face in faces]
        self.heard = [bytes(face.heard) for face in faces]
        self.connected = [face.index for face in faces if face.connected or face.is_sending()]
        self.map = bytes(member.map)
        self.version = bytes(member.version) if member.ready else b""
        self.state = bytes(member.state) if member.ready else b""
        self.moves = moves_in(self.state)
        self.place = None if member.phase in (LOBBY, LOADING) else (member.cell, member.heading)
        self.is_settled = member.settled
        self.is_final = member.ready and member.is_final
        self.is_saving = member._must_save
        self.verdict = member._survey.verdict
        self.is_surveying = member._survey.is_busy or not member._verdict.expired()
        self.image = _flash_of(member).image()
        saved_state = dict(self.image).get(GAME_FILE, b"")[_HEAD_BYTES:]
        self.saved = moves_in(saved_state) if saved_state else None
        self.has_memory = bool(member.lobby.memory)
        self._frozen = frozen
        self._known = known
        self._next: dict[tuple[Any, ...], TileState] = {}

    def after(self, *event: Any) -> "TileState":
        """Return the state after an input, which is a function of this module and its arguments."""
        if event not in self._next:
            member = pickle.loads(self._frozen)
            act: Callable[..., None] = event[0]
            act(member, *event[1:])
            self._next[event] = _run(member, self._known)
        return self._next[event]

    @cached_property
    def images_after_a_cut(self) -> list[Image]:
        """Its flash as it is, and as each flush of its next loop but the last would leave it."""
        member = pickle.loads(self._frozen)
        member.poll()
        return [self.image, *_flash_of(member).flushes[:-1]]


def boot(seed: int, image: Image, known: dict[bytes, TileState]) -> TileState:
    return _run(Member(_ExploredTile(seed, image), MoveListRules), known)


def go_on(member: Member) -> None:
    """No input: the tile only loops."""


def start_game(member: Member) -> None:
    member.announce(MAPPING)


def click(member: Member, move: int) -> None:
    member.play(move)


def hear(member: Member, index: int, frame: bytes) -> None:
    face = member._tile.faces[index]
    before = bytes(face.heard)
    is_echo = not face.hear(frame, bytearray()) and face.heard != before
    if is_echo and not _has_work_due(member):
        # Here a loop follows every input. On a tile none follows an echo, so it must not matter.
        outcome = _outcome(member)
        member.poll()
        if _outcome(member) != outcome:
            raise RuntimeError("the tile took news for an echo")


def hear_ack(member: Member, index: int) -> None:
    face = member._tile.faces[index]
    ack = bytearray([face._sequence])
    seal(ack, ACK, face.rules_id)
    face.hear(ack, bytearray())
    face._sequence = 1


def beat(member: Member) -> None:
    for face in member._tile.faces:
        face.beat(_NEVER)


def wait_quietly(member: Member) -> None:
    for _ in range(_QUIET_BEATS):
        beat(member)


def wait_beside_a_misfit(member: Member) -> None:
    for _ in range(_MISFIT_BEATS):
        beat(member)


def expire(member: Member, *indices: int) -> None:
    for index in indices:
        face = member._tile.faces[index]
        face.beat(0)
        # Sequence numbers are not explored, so none has to be agreed again.
        face._sequence = 1


def time_out(member: Member) -> None:
    """Drop a held click, and give up a pull."""
    member._hold.set(0)
    member._transfer._timer.set(0)


def doubt_verdict(member: Member) -> None:
    member._verdict.set(0)


def give_up_survey(member: Member) -> None:
    member._survey._patience.set(0)


def end_pause(member: Member) -> None:
    member._pause.set(0)


def _flash_of(member: Member) -> Flash:
    assert isinstance(member._tile, _ExploredTile)
    return member._tile.flash


def _has_work_due(member: Member) -> bool:
    return member.phase == SIGNING or member._must_save


def _outcome(member: Member) -> list[object]:
    frames = [bytes(face._value_frame + face._datagram_frame) for face in member._tile.faces]
    return [*frames, member.phase, bytes(member.version), member.settled, member.gaps]


def _run(member: Member, known: dict[bytes, TileState]) -> TileState:
    """Loop until the tile rests, or has a state to sign or save: news or a cut may come first."""
    tile = member._tile
    for _ in range(_MOST_LOOPS):
        tile.rest_ms = -1
        member.poll()
        if tile.rest_ms and member._pace.remaining():
            member._pace.set(0)
        elif tile.rest_ms or _has_work_due(member):
            break
    else:
        raise RuntimeError("the tile never rests")
    _forget_scheduling(member)
    _rank_beats(tile)
    frozen = pickle.dumps(member)
    if frozen not in known:
        known[frozen] = TileState(member, frozen, known)
    return known[frozen]


def _forget_scheduling(member: Member) -> None:
    """Reset what only says when to loop or resend, and what is written before it is next read."""
    member._tile.rest_ms = -1
    member._transfer._packet.clear()
    member._survey._packet.clear()
    member.refusal.set(0)
    member._pause_ms = _FIRST_PAUSE_MS
    member._pause.set(min(member._pause.remaining(), 1))
    _flash_of(member).flushes.clear()
    member._advert[STAMP] = member._advert[STATUS] = 0
    for face in member._tile.faces:
        face.due = face.retry_ms = face._resending = face._heard_rules_id = 0
        face._changed = False
        face.repeat.clear()
        face._ack_frame.clear()
        if not face.is_sending():
            face._sequence = 1


def _rank_beats(tile: Tile) -> None:
    """Keep only what `offers` asks: was a neighbour heard since a blank one's advert changed?"""
    blank = [face for face in tile.faces if phase_of(face) <= MAPPING]
    witnesses = [face for face in tile.faces if face.heard and face not in blank]
    steady = {face: face.steady_beats for face in blank}
    oldest = max(steady.values(), default=0)
    silent = {face: min(face.silent_beats, oldest) for face in witnesses}
    ranks = sorted({0, *steady.values(), *silent.values()})
    for face in tile.faces:
        face.steady_beats = ranks.index(steady.get(face, 0))
        face.silent_beats = ranks.index(silent.get(face, 0))
        if silent.get(face, oldest) == oldest:
            # It vouches for nobody until its next frame, which sets this anew.
            face.last_was_value = True
