"""BlockedIn's board tile: click the cells of a piece, then double-click to place it.

The selection is the draft, written as a move. Two searches run a few tries a tick: the clicked tile
finds which piece the draft has become, and cell 0 finds whether the mover has to pass.
That search is too long for every tile to repeat, so only the host's referee checks a pass.
"""

from hexgames.blockedin.lights import draw_cell
from hexgames.blockedin.placements import Placements
from hexgames.blockedin.rules import ALL_BARRED, Rules
from hexgames.board_app import BoardApp
from hextile.compat import TYPE_CHECKING, const
from hextile.constants import FRAME_MS
from hextile.timer import Timer

if TYPE_CHECKING:
    from hextile.tile import Tile

_TRIES_A_TICK = const(24)
_PASS = const(0)
_SEARCHING = const(-1)
_NOT_ASKED = const(-2)


class App(BoardApp):
    def __init__(self, tile: "Tile") -> None:
        super().__init__(tile, Rules)
        self._rules: Rules = self.member.rules  # type: ignore[assignment]
        self._version = bytearray(self.member.version)
        self._way_out = Placements(self._rules)
        self._escape = _NOT_ASKED
        self._naming = Placements(self._rules)
        self._stencil = bytearray(self.member.state)
        self._draft_size = self._fallback = 0
        self._frame = Timer(tile)

    def loop(self) -> None:
        if (self._draft_size or self._escape == _SEARCHING) and self._frame.expired():
            # Searching takes a tick of its own. The cluster gets the next, which follows at once.
            self._frame.set(FRAME_MS)
            self.tile.rest(0)
            if self._draft_size:
                self._name_draft()
            else:
                self._escape = _search(self._way_out, 0)
            return
        member = self.member
        if not self._escape:
            member.play(_PASS)
        super().loop()
        if not member.ready or self._version != member.version:
            self._begin_turn()
        if self._draft_size or self._escape == _SEARCHING:
            self.tile.rest(self._frame.remaining())

    def clicked(self, count: int) -> None:
        member = self.member
        if count == 1:
            if not member.state[member.cell] >> 2 * member.state[-1] - 1 & 1:
                self._toggle(member.cell)
        elif self._rules.allows(member.state, member.selection):
            member.play(member.selection)
        else:
            member.select(0)

    def draw_play(self) -> None:
        draw_cell(self.tile, self.member, self._rules)

    def _begin_turn(self) -> None:
        member = self.member
        state = member.state
        self._version[:] = member.version if member.ready else b""
        self._draft_size = 0
        self._escape = _NOT_ASKED
        if member.ready and state[-1] and not member.cell:
            self._escape = _SEARCHING
            self._way_out.begin(state, self._rules.hand(state, state[-1]))

    def _toggle(self, clicked: int) -> None:
        """Cut a stencil: a state in which only the new draft is open, with one corner on it."""
        rules = self._rules
        stencil = self._stencil
        stencil[:] = self.member.state
        size = rules.fits(stencil, self.member.selection)
        for cell in range(rules.grid.count):
            stencil[cell] = ALL_BARRED
        stencil[clicked] = 0
        self._draft_size = size + 1
        # If the cells make no piece, a click outside the draft starts another.
        self._fallback = clicked << 9 | rules.pieces << 4
        corner = clicked
        for index in range(size):
            if rules.laid[index] == clicked:
                stencil[clicked] = ALL_BARRED
                self._draft_size = size - 1
                self._fallback = 0
            else:
                corner = rules.laid[index]
                stencil[corner] = 0
        stencil[corner] = 1 << 2 * stencil[-1] - 2
        self._naming.begin(stencil, (1 << rules.pieces) - 1)
        if not self._draft_size:
            self.member.select(0)

    def _name_draft(self) -> None:
        move = _search(self._naming, self._draft_size)
        if move != _SEARCHING:
            self._draft_size = 0
            self.member.select(move or self._fallback)


def _search(placements: Placements, size: int) -> int:
    """Look on for a placement, of one size if given. Return it, 0 for none, or _SEARCHING."""
    for _ in range(_TRIES_A_TICK):
        if placements.tries and (not size or size == placements.size):
            move = placements.next_try()
            if move:
                return move
        elif not placements.next_piece():
            return 0
    return _SEARCHING


app: App


def setup(tile: "Tile") -> None:
    global app
    app = App(tile)


def loop(tile: "Tile") -> None:
    app.loop()


def draw(tile: "Tile") -> None:
    app.draw()
