"""BlockedIn's board tile: click the cells of a piece, then double-click to place it.

The selection is the draft, written as a move. Two searches run a few tries a tick: the clicked tile
finds which piece the draft has become, and cell 0 finds whether the mover has to pass.
"""

from hexgames.blockedin.lights import draw_cell
from hexgames.blockedin.placements import Placements
from hexgames.blockedin.rules import Rules
from hexgames.board_app import BoardApp
from hextile.compat import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from hextile.tile import Tile

_FRAME_MS = const(20)
_TRIES_A_TICK = const(16)
_ALL_BARRED = const(0xAA)
_SEARCHING = const(-1)


class App(BoardApp):
    def __init__(self, tile: "Tile") -> None:
        super().__init__(tile, Rules)
        self._rules: Rules = self.member.rules  # type: ignore[assignment]
        self._version = bytearray(self.member.version)
        self._way_out = Placements(self._rules)
        self._found = 1
        self._naming = Placements(self._rules)
        self._stencil = bytearray(self.member.state)
        self._draft_size = self._fallback = 0

    def loop(self) -> None:
        member = self.member
        if not self._found:
            member.play(0)
        super().loop()
        if not (member.ready and member.state[-1]):
            self._version[:] = b""
            self._found = 1
        elif self._version != member.version:
            # This tick has adopted a move, which is work enough.
            self._version[:] = member.version
            self._draft_size = 0
            self._found = 1 if member.cell else _SEARCHING
            self._way_out.begin(member.state, self._rules.hand(member.state, member.state[-1]))
            if self._found == _SEARCHING:
                self.tile.rest(_FRAME_MS)
        elif self._draft_size:
            self._name_draft()
        elif self._found == _SEARCHING:
            self._found = self._search(self._way_out, 0)

    def clicked(self, count: int) -> None:
        member = self.member
        if count == 2:
            if member.selection:
                member.play(member.selection)
        elif not member.state[member.cell] >> 2 * member.state[-1] - 1 & 1:
            self._toggle(member.cell)

    def draw_play(self) -> None:
        draw_cell(self.tile, self.member, self._rules)

    def _toggle(self, clicked: int) -> None:
        """Cut a stencil: a state in which only the new draft is open, with one corner on it."""
        rules = self._rules
        stencil = self._stencil
        stencil[:] = self.member.state
        size = rules.fits(stencil, self.member.selection)
        for cell in range(rules.grid.count):
            stencil[cell] = _ALL_BARRED
        stencil[clicked] = 0
        self._draft_size = size + 1
        # If the cells make no piece, a click outside the draft starts another.
        self._fallback = clicked << 9 | rules.pieces << 4
        corner = clicked
        for index in range(size):
            if rules.laid[index] == clicked:
                stencil[clicked] = _ALL_BARRED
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
        move = self._search(self._naming, self._draft_size)
        if move != _SEARCHING:
            self._draft_size = 0
            self.member.select(move or self._fallback)

    def _search(self, placements: Placements, size: int) -> int:
        """Look on for a placement, of one size if given. Return it, 0 for none, or _SEARCHING."""
        self.tile.rest(_FRAME_MS)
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
