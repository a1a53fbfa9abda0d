"""What every board game does alike: idle, setup, starting, ending and abandoning.

A game subclasses `BoardApp` and gives it `clicked` and `draw_play`.
"""

from hexgames.lights import FAINT, PLAYER_COLORS, flash, mark_strangers, paint, pulse, spin
from hextile.cluster.member import Member
from hextile.cluster.phases import IDLE, LOBBY, MAPPING, REFUSED, SETUP, WAITING
from hextile.cluster.state import TURN
from hextile.color import RED, WHITE, dim
from hextile.compat import TYPE_CHECKING, const
from hextile.constants import ALL_FACES, EVERY_OTHER_FACE
from hextile.timer import ticks_diff

if TYPE_CHECKING:
    from hextile.cluster.contracts import Rules
    from hextile.tile import Tile

_SEAT_BRIGHTNESS = const(110)
_REFUSAL_MS = const(1000)


class BoardApp:
    """One cell of a board game. Subclass it, and override `clicked` and `draw_play`.

    Make the instance in `setup`, and keep it in a global called `app`, where the tools look for it.

    Attributes:
        tile: The tile that it runs on.
        member: The `Member` through which it reads the game and makes moves.
    """

    def __init__(self, tile: "Tile", rules: "type[Rules]") -> None:
        self.tile = tile
        self.member = Member(tile, rules)

    def clicked(self, count: int) -> None:
        """Handle a single or double click during play, with `member.select` or `member.play`."""

    def draw_play(self) -> None:
        """Set this tile's lights during play."""

    def loop(self) -> None:
        """Handle clicks and keep the game going. Call it from the sketch's `loop`."""
        button = self.tile.button
        if button.single_clicked() or button.double_clicked() or button.multi_clicked():
            self._handle_clicks(button.click_count)
        self.member.poll()
        self.tile.rest()

    def draw(self) -> None:
        """Set the lights for any phase of the game. Call it from the sketch's `draw`."""
        tile = self.tile
        member = self.member
        if member.ready:
            if member.state[TURN]:
                self.draw_play()
            else:
                tile.set_color(pulse(tile, PLAYER_COLORS[member.rules.winner(member.state)]))
            if member.gaps:
                paint(tile, member.gaps, flash(tile))
        else:
            self._draw_lobby()
        if member.refusal.remaining():
            paint(tile, EVERY_OTHER_FACE, flash(tile) & RED)
            paint(tile, ALL_FACES ^ EVERY_OTHER_FACE, ~flash(tile) & RED)
        mark_strangers(tile)

    def _draw_lobby(self) -> None:
        tile = self.tile
        member = self.member
        lobby = member.lobby
        is_recent = 0 <= ticks_diff(tile.now_ms, lobby.changed_ms) < _REFUSAL_MS
        if member.phase == LOBBY and lobby.phase == IDLE:
            tile.set_color(0)
            paint(tile, EVERY_OTHER_FACE, pulse(tile, PLAYER_COLORS[0]))
        elif REFUSED <= lobby.phase <= WAITING and is_recent:
            tile.set_color(flash(tile))
        else:
            tile.set_color(
                dim(PLAYER_COLORS[lobby.seat], _SEAT_BRIGHTNESS if lobby.seat else FAINT)
            )
            if member.phase != LOBBY or lobby.phase == MAPPING:
                spin(tile, WHITE)

    def _handle_clicks(self, count: int) -> None:
        member = self.member
        lobby = member.lobby
        if count > 2 or (member.ready and not member.state[TURN]):
            member.announce(IDLE)
        elif member.phase != LOBBY:
            if member.ready:
                self.clicked(count)
            else:
                member.refuse()
        elif lobby.phase == IDLE:
            member.announce(SETUP)
        elif lobby.phase == MAPPING:
            member.refuse()
        elif count == 2:
            member.announce(MAPPING)
        else:
            lobby.seat = (lobby.seat + 1) % (member.rules.seats + 1)
