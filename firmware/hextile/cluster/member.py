"""A tile that is a cell of the board. It joins the parts of the protocol, and makes moves."""

from hextile.cluster.advert import CELL, STATUS, publish_on, read, write
from hextile.cluster.barrier import faces_to_flag, tree_faces
from hextile.cluster.fit import BLANK
from hextile.cluster.following import leader_of_member
from hextile.cluster.game_advert import (
    BARRIER,
    FINAL,
    NEWCOMER,
    OFFER,
    SELECTION,
    STAMP,
    VERSION_BYTES,
)
from hextile.cluster.hosting import NO_REQUEST, find_request
from hextile.cluster.joining import Joiner
from hextile.cluster.lobby_advert import ends, is_genuine
from hextile.cluster.map import CELL_BYTES
from hextile.cluster.phases import IDLE, LINKING, LOADING, LOBBY, PLAYING, REFUSED, WAITING
from hextile.compat import TYPE_CHECKING, const
from hextile.constants import ALL_FACES
from hextile.face import NO_ECHO
from hextile.timer import Timer

if TYPE_CHECKING:
    from hextile.cluster.contracts import Rules
    from hextile.face import Face
    from hextile.tile import Tile

_HOLD_MS = const(1500)
_REFUSAL_MS = const(700)
# A piece that lies wrongly flashes for ten seconds, in which a person can still turn it back.
_MISFIT_BEATS = const(41)

# What has become of this tile's last click.
_DONE = const(0)
_SELECTED_EARLY = const(1)
_HELD = const(2)
_PLAYED = const(3)

# Beside the bits of the faces that show our flag: every advert must be made anew.
_OUT_OF_DATE = const(ALL_FACES + 1)


class Member(Joiner):
    """A board tile's part in the game that the tiles share.

    Attributes:
        gaps: A bit for each face that lacks the neighbour which the map gives it.
        selection: 16 bits that any tile may set and all come to share. A move zeroes it.
        refusal: Runs for a moment after a click on this tile has come to nothing.
        state: The game's state. Only read it.
    """

    def __init__(self, tile: "Tile", rules: "type[Rules]") -> None:
        super().__init__(tile, rules)
        self.gaps = self.selection = 0
        self.refusal = Timer(tile)
        # A bit for each face that the barrier's tree crosses, and for each that shows our flag.
        self._tree = self._unproven = 0
        self._flagged = _OUT_OF_DATE
        # Rises with each selection, so that the later of two wins.
        self._stamp = 0
        self._held_move = 0
        self._hold = Timer(tile)
        self._click = _DONE
        self._must_save = False
        self._restore()

    def announce(self, phase: int) -> None:
        """Take the whole cluster to IDLE, SETUP, REFUSED or MAPPING, ending any game."""
        lobby = self.lobby
        if phase == IDLE and lobby.memory and self._tile.is_alone():
            # That makes a blank of a spare, and leaves its game to the other tiles.
            lobby.memory[:] = b""
            self._saved.forget()
        lobby.announce(phase, self.game or (lobby.memory if phase == IDLE else b""))
        self._forget()

    def select(self, selection: int) -> None:
        """Set `selection` for all tiles, as the first part of a move of several clicks."""
        self._share(selection)
        if self._click == _DONE and not self.settled:
            self._click = _SELECTED_EARLY

    def play(self, move: int) -> None:
        """Make a legal move as soon as all tiles hold the last one, unless that takes too long."""
        self._held_move = move
        self._hold.set(_HOLD_MS)
        self._click = _HELD

    def refuse(self) -> None:
        """Show that a click has come to nothing."""
        self._click = _DONE
        self.refusal.set(_REFUSAL_MS)

    def poll(self) -> None:
        if self._must_save:
            self._must_save = False
            self._saved.save(self.version, self.state, self.map, self.cell, self.heading)
            self._tile.rest(0)
            return
        pulled = self._transfer.poll()
        if self._transfer.served and not pulled:
            return
        if self._survey.is_busy:
            is_full = self._survey.poll()
            if self._survey.take_verdict():
                self._obey_survey()
                self._tile.rest(0)
            if is_full and not pulled:
                return
        phase = self.phase
        if phase == LOBBY:
            self._find_game(pulled)
        elif phase == PLAYING or not self._pace.expired():
            self._take_part(pulled)
        elif not self._work():
            if phase == LOADING and len(self.map) > CELL_BYTES:
                # Two cells share a place, so a tile was moved during the wave.
                self.lobby.announce(WAITING)
                self._forget()
            else:
                self.announce(REFUSED)
        elif phase == LOADING and self.phase == LINKING:
            self._find_place(self._source)

    def _forget(self) -> None:
        super()._forget()
        self._start_afresh()
        if self._click == _HELD:
            self.refuse()

    def _placed(self) -> None:
        super()._placed()
        self._tree = tree_faces(self.map, self.cell, self._placement.around)
        self._flagged = _OUT_OF_DATE
        self.settled = False

    def _adopted(self, source: "Face | None", is_rival: bool) -> None:
        self._start_afresh()
        self.is_final = self._must_save = source is not None and source.heard[CELL] >= FINAL
        if not source:
            self._click = _PLAYED if self._click == _HELD else _DONE
        elif self._click == _PLAYED and not is_rival:
            self._click = _DONE
        elif self._click:
            self.refuse()

    def _start_afresh(self) -> None:
        self._stamp = self.selection = 0
        self._flagged = _OUT_OF_DATE
        self.settled = False
        self._hold.set(0)

    def _share(self, selection: int) -> None:
        self._stamp = (self._stamp + 1) & 255
        self.selection = selection

    def _take_part(self, pulled: "Face | None") -> None:
        """Read the neighbours' adverts, act on them, and publish ours."""
        placement = self._placement
        is_placed = placement.look_around(self.game, self.version)
        self.gaps = placement.gaps
        if placement.blank and self._hear_of_ending():
            self._forget()
            return
        if is_placed:
            self._verdict.set(0)
        elif self._verdict.expired():
            self._drift()
            return
        else:
            self._tile.rest(self._verdict.remaining())
        missing = self._tree & ~placement.flagging
        was_settled = self.settled
        self.settled = self.ready and not missing
        informed = self._share_selection(placement.in_step)
        if self.settled:
            if not was_settled:
                self._settle()
            if placement.guests:
                self._host(placement.guests)
            # The offers that brought this tile here may have turned the position by a symmetry.
            self._survey_if(self.cell != self._old_cell, 0, self.game)
        elif self.ready:
            self._survey_if(placement.misfits(), _MISFIT_BEATS, self.game)
        # What was seen is out of date after a move, and a tick that made one is full.
        if not self._move_on(pulled):
            self._publish(informed, faces_to_flag(self._tree, missing) if self.ready else 0)

    def _settle(self) -> None:
        # Not before, as the start may yet have to be tried again.
        self.lobby.seat = 0
        self.is_final = self._must_save = True
        if self._old_cell == BLANK:
            self._old_cell = self.cell
        if self._click != _HELD:
            self._click = _DONE
        self._tile.rest(0)

    def _hear_of_ending(self) -> bool:
        """Join a neighbour's lobby if that ends our game."""
        for face in self._tile.faces:
            if is_genuine(face) and ends(face.heard, self.version):
                self.lobby.follow(face)
                return True
        return False

    def _share_selection(self, in_step: int) -> int:
        """Adopt any later selection on these faces. Return those that have ours, a bit each."""
        informed = 0
        for face in self._tile.faces:
            beacon = face.heard
            bit = face.bit
            if in_step & bit and not beacon[STATUS] & OFFER:
                stamp = beacon[STAMP]
                selection = read(beacon, SELECTION)
                lead = (stamp - self._stamp) & 255
                if 0 < lead < 128 or (not lead & 127 and selection > self.selection):
                    self._stamp = stamp
                    self.selection = selection
                    # The faces so far had the selection that this one replaces.
                    informed = 0
                if selection == self.selection:
                    informed |= bit
        return informed

    def _host(self, guests: int) -> None:
        move = find_request(self._tile, guests, self.version, is_move=True)
        if move != NO_REQUEST:
            if self._click != _HELD:
                self._held_move = move
                self._hold.set(_HOLD_MS)
        elif not self.selection:
            selection = find_request(self._tile, guests, self.version, is_move=False)
            if selection > 0:
                self._share(selection)

    def _move_on(self, pulled: "Face | None") -> bool:
        """Follow a neighbour that is ahead, or make the held move. Return whether either took."""
        out_of_step = self._placement.agreeing & ~self._placement.in_step
        leader = None
        if out_of_step:
            leader = leader_of_member(self._tile, out_of_step, self.version, self.is_final, pulled)
        if self.phase != PLAYING:
            self._tile.rest(self._pace.remaining())
        elif leader:
            self._follow(leader, pulled is leader)
            return self.phase != PLAYING or leader.heard.find(self.version) == 0
        elif not self.ready:
            # Whoever could have given it the state has gone.
            self._drift()
            return True
        elif self.settled and not self._hold.expired():
            self._hold.set(0)
            if self._advance(self._held_move, None):
                return True
        if self._click == _HELD:
            if self._hold.expired():
                self.refuse()
            else:
                self._tile.rest(self._hold.remaining())
        return False

    def _publish(self, informed: int, flagged: int) -> None:
        """Make the adverts that may have changed, and tell each face what answer it awaits."""
        placement = self._placement
        advert = self._advert
        # A tile that lacks the state offers only at the start, when each makes its own.
        offers = placement.offers(not self._verdict.expired()) * (self.ready or self._is_starting)
        contested = placement.agreeing & ~placement.in_step if self.is_final else 0
        stale = flagged ^ self._flagged
        is_new = advert[STAMP] != self._stamp or read(advert, SELECTION) != self.selection
        if is_new or offers or contested or stale & _OUT_OF_DATE:
            stale = ALL_FACES
            advert[:VERSION_BYTES] = self.version
            write(advert, SELECTION, self.selection)
        # No answer shows that a flag has arrived. It is resent, but not again with each selection.
        self._unproven = flagged & (~self._flagged | (0 if is_new else self._unproven))
        answering = placement.agreeing & ~(self._unproven | contested)
        # An offer names its newcomer, who may be another by the next loop, or gone.
        self._flagged = flagged | _OUT_OF_DATE if offers or contested else flagged
        for face in self._tile.faces:
            bit = face.bit
            if stale & bit:
                flags = BARRIER if flagged & bit else 0
                advert[STAMP] = self._stamp
                advert[CELL] = self.cell | FINAL if contested & bit else self.cell
                if offers & bit:
                    flags |= OFFER
                    advert[NEWCOMER] = face.heard[CELL]
                publish_on(face, advert, PLAYING, self.heading, flags)
            face.echo = NO_ECHO
            if answering & bit:
                if informed & bit:
                    face.confirm_value()
                elif not placement.gaps:
                    # If the neighbour only catches up, and no offer waits for a witness, a loop
                    # would find nothing to do.
                    echo = read(face.heard, CELL) & ~(OFFER | BARRIER)
                    face.echo = echo | BARRIER if placement.flagging & bit else echo
