"""How a board tile comes by a game and a place: from a wave, an offer, its memory or a survey."""

from hextile.cluster.advert import CELL, GAME_BYTES, STATUS, phase_of, read
from hextile.cluster.fit import BLANK, IN_SETUP, NO_FIT, OTHER_GAME, WHOLE_FIT
from hextile.cluster.game_advert import NEWCOMER, OFFER, PLY, SEED, WAVE
from hextile.cluster.lobby import Lobby
from hextile.cluster.lobby_advert import MEMORY, NAME, ends
from hextile.cluster.phases import IDLE, LOBBY, MAPPING, PLAYING, WAITING
from hextile.cluster.placement import Placement
from hextile.cluster.replica import Replica
from hextile.cluster.saved_game import SavedGame
from hextile.cluster.survey import DECLINES, Survey
from hextile.cluster.transfer import MAP
from hextile.compat import TYPE_CHECKING, const
from hextile.timer import Timer

if TYPE_CHECKING:
    from hextile.cluster.contracts import Rules
    from hextile.face import Face
    from hextile.tile import Tile

# In heartbeats. It lets a live game offer a place first, even on infrared.
_QUIET_BEATS = const(6)
# Between surveys. It doubles for as long as they change nothing.
_FIRST_PAUSE_MS = const(2000)
_LONGEST_PAUSE_MS = const(16_000)
# For this long a verdict counts for more than what the neighbours still show.
_VERDICT_MS = const(6000)


class Joiner(Replica):
    """
    Attributes:
        lobby: What goes on while the phase is LOBBY.
        cell: This tile's number on the map.
        heading: The map direction of face 0.
        settled: Whether the board is whole and every tile has held this version.
        is_final: Whether this version is known to have settled at some time.
    """

    def __init__(self, tile: "Tile", rules: "type[Rules]") -> None:
        super().__init__(tile, rules, keeps_map=True)
        self.lobby = Lobby(tile, self._transfer, self.map)
        self.cell = self.heading = 0
        self.settled = self.is_final = False
        self._placement = Placement(tile)
        self._saved = SavedGame(tile)
        self._survey = Survey(tile, self.grid, self.vote)
        self._transfer.hear_survey = self._survey.hear
        # The cell that this tile had when the board was last whole.
        self._old_cell = BLANK
        # Whether a survey has judged the game in memory since the neighbours last changed.
        self._is_judged = False
        self._neighbours = 0
        self._pause_ms = _FIRST_PAUSE_MS
        self._pause = Timer(tile)
        self._verdict = Timer(tile)
        self._name = bytearray(GAME_BYTES)

    def vote(self, game: bytearray) -> int:
        """Return what this tile has to say to a survey for a game."""
        ours = self.game if self.ready else self.lobby.memory
        if ours == game:
            return self._old_cell if self._old_cell < BLANK else self.cell
        if self.settled:
            return DECLINES
        phase = self.lobby.phase if self.phase == LOBBY else IDLE
        if ours or phase >= WAITING:
            return OTHER_GAME
        return BLANK if phase == IDLE else IN_SETUP

    def _placed(self) -> None:
        """Called when the tile has taken a place."""
        self.cell = self._placement.cell
        self.heading = self._placement.heading

    def _restore(self) -> None:
        """Put the saved game in memory. The rules see its start, as on any tile that holds it."""
        saved = self._saved
        version = saved.load(self.map, self.state)
        self.lobby.saved_seat = saved.seat()
        if not version:
            return
        self._is_starting = False
        self._open(read(version, WAVE), read(version, WAVE) ^ read(version, SEED), None)
        while self.phase != PLAYING and self._work():
            pass
        if self.phase == PLAYING and self._placement.place(self.grid, saved.cell, saved.heading):
            self._placed()
            self.version[:] = version
            self._old_cell = saved.cell
            self.ready = self.is_final = True
        self._drift()

    def _drift(self) -> None:
        """Leave the game, but keep it in memory in case this tile finds its place again."""
        self.lobby.begin(self.game if self.ready else b"", self.cell, self.heading)
        self._is_judged = False
        self._verdict.set(0)
        self._forget()

    def _take_up_memory(self) -> None:
        self.game[:] = self.lobby.memory
        self.lobby.memory[:] = b""
        self._resume()
        self._placed()

    def _find_game(self, pulled: "Face | None") -> None:
        """Resume our game, or open the map of our wave or of a neighbour that offers a place."""
        lobby = self.lobby
        placement = self._placement
        is_bound = False
        if lobby.memory:
            placement.look_around(lobby.memory, self.version)
            self._survey_if(placement.blank | placement.misplaced, _QUIET_BEATS, lobby.memory)
            # It may be all that is left of the game, until a survey says otherwise.
            is_bound = bool(self._neighbours) and not self._is_judged
        if lobby.poll(pulled, may_map=not is_bound):
            self._begin_to_join(is_starting=True)
            self._open(read(lobby.version, NAME), lobby.wave.crc, None)
            return
        if lobby.phase >= WAITING:
            # Its neighbours know it too, but they may reboot with it.
            self._saved.save_seat(lobby.seat)
        has_company = self._heed_endings()
        if lobby.memory and placement.agreeing and self._verdict.expired():
            self._take_up_memory()
        else:
            self._take_offer(pulled, may_forget=not (is_bound and has_company))

    def _heed_endings(self) -> bool:
        """Save an ending, and tell it to any neighbour that missed it.

        Return whether a neighbour remembers the same game as this tile.
        """
        lobby = self.lobby
        saved = self._saved
        if saved.game and ends(lobby.version, saved.game):
            saved.end()
        has_company = False
        for face in self._tile.faces:
            if phase_of(face) <= PLAYING and phase_of(face) != MAPPING:
                name = self._name_shown(face)
                has_company = has_company or name == lobby.memory
                is_news = saved.has_ended(name) and not ends(lobby.version, name)
                if is_news and lobby.phase != MAPPING:
                    lobby.announce(lobby.phase, name)
                    self._tile.rest(0)
        return has_company

    def _name_shown(self, face: "Face") -> bytearray:
        """Return the game that a neighbour plays or remembers."""
        start = 0 if phase_of(face) == PLAYING else MEMORY
        for at in range(GAME_BYTES):
            self._name[at] = face.heard[start + at]
        return self._name

    def _take_offer(self, pulled: "Face | None", may_forget: bool) -> None:
        lobby = self.lobby
        for face in self._tile.faces:
            if not self._is_offered(face):
                continue
            if self._name_shown(face) == lobby.memory:
                # It keeps its state, which may be the later one.
                if self._placement.place_beside(self.grid, face):
                    self._take_up_memory()
                    return
            elif may_forget:
                is_our_wave = read(lobby.version, NAME) == read(face.heard, WAVE)
                if not pulled:
                    self._transfer.pull(face, MAP)
                elif pulled is face and self._open_pulled_map(face):
                    is_starting = lobby.phase == MAPPING and not read(face.heard, PLY)
                    self._begin_to_join(is_starting and is_our_wave)
                    return
                else:
                    self._tile.rest(0)

    def _begin_to_join(self, is_starting: bool) -> None:
        self._is_starting = is_starting
        self.is_final = False
        self._old_cell = BLANK
        self.lobby.memory[:] = b""
        self._verdict.set(0)

    def _is_offered(self, face: "Face") -> bool:
        beacon = face.heard
        lobby = self.lobby
        return (
            phase_of(face) == PLAYING
            and beacon[STATUS] & OFFER != 0
            # An offer to another tile reaches this one if its sender has just been turned or moved.
            and beacon[NEWCOMER] == lobby.advert[CELL]
            and not ends(lobby.version, beacon)
            and not self._saved.has_ended(self._name_shown(face))
        )

    def _find_place(self, teacher: "Face | None") -> None:
        """Become the cell that a neighbour still offers, or without one, the wave's root."""
        placement = self._placement
        if teacher:
            is_open = self._is_offered(teacher) and teacher.heard.find(self.game) == 0
            is_placed = is_open and placement.place_beside(self.grid, teacher)
        else:
            is_placed = placement.place(self.grid, 0, 0)
        if is_placed:
            self._placed()
        else:
            self._drift()

    def _survey_if(self, is_wanted: int, quiet_beats: int, game: bytearray) -> None:
        """Start a survey once the neighbours are quiet, and the last is long enough ago."""
        placement = self._placement
        neighbours = placement.agreeing | placement.blank | placement.misplaced
        if neighbours != self._neighbours or not is_wanted:
            self._is_judged = self._is_judged and neighbours == self._neighbours
            self._neighbours = neighbours
            self._pause_ms = _FIRST_PAUSE_MS
            self._pause.set(0)
        if not is_wanted:
            return
        if self._survey.is_under_way():
            self._rest_from_surveys()
        if not self._pause.expired():
            self._tile.rest(self._pause.remaining())
        elif self.lobby.is_quiet(quiet_beats):
            self._survey.start(game, self.cell, self.heading)

    def _rest_from_surveys(self) -> None:
        """For a random time, so that each tile gets its turn to ask."""
        self._pause.set(self._pause_ms + self._tile.random(self._pause_ms))

    def _obey_survey(self) -> None:
        survey = self._survey
        placement = self._placement
        if 0 <= self.vote(survey.game) < BLANK:
            self._is_judged = True
            self._pause_ms = min(2 * self._pause_ms, _LONGEST_PAUSE_MS)
            cell = self.grid.cell_at(survey.key) if survey.verdict != NO_FIT else BLANK
            is_there = self.ready and cell == self.cell and survey.heading == self.heading
            if not is_there and placement.place(self.grid, cell, survey.heading):
                if not self.ready:
                    self._take_up_memory()
                self._placed()
                self._verdict.set(_VERDICT_MS)
            if self.settled or (survey.verdict == WHOLE_FIT and cell != BLANK):
                self._old_cell = self.cell
        elif survey.verdict == WHOLE_FIT and not self.settled:
            # If this tile lies on that game's board, it is about to be offered a place.
            if self.phase != LOBBY:
                self._drift()
            self._is_judged = True
            self._verdict.set(_VERDICT_MS)
        self._rest_from_surveys()
