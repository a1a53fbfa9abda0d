"""The AI tile of any game: put it against an edge and it plays for one player.

A double click cycles the player. A click shows the level, and further clicks cycle it. Both
outlast a reboot.
"""

from hexgames.ai_settings import LEVEL, PLAYER, Settings
from hexgames.lights import FAINT, PLAYER_COLORS, mark_strangers, pulse, spin
from hextile.cluster.guest import Guest
from hextile.cluster.state import TURN
from hextile.color import CYAN, WHITE, dim
from hextile.compat import TYPE_CHECKING, const
from hextile.constants import FRAME_MS
from hextile.random import Random
from hextile.timer import Timer

if TYPE_CHECKING:
    from collections.abc import Callable

    from hexgames.contracts import Mind
    from hextile.cluster.contracts import Rules
    from hextile.tile import Tile

# A move's progress.
_WAITING = const(0)
_THINKING = const(1)
_DECIDED = const(2)
_POINTING = const(3)
_MOVING = const(4)

_SHOW_LEVEL_MS = const(3000)
# A person needs time to see the last move, and then which piece is about to make the next.
_PAUSE_MS = const(500)
_POINT_MS = const(500)


class AiApp:
    """The AI tile of a game. Make it in `setup`, and keep it in a global called `app`.

    Args:
        rules: The game's `Rules` class.
        mind: The game's `Mind` class.
        level: The level that it plays until someone clicks it to another.
        players: How many players a double click cycles through.

    Attributes:
        player: Whose moves it makes, from 1 to `players`. At first that is blue, if there is one.
        level: From 1 to the mind's `levels`.
    """

    def __init__(
        self,
        tile: "Tile",
        rules: "type[Rules]",
        mind: "Callable[..., Mind]",
        level: int,
        players: int,
    ) -> None:
        self.tile = tile
        self.guest = Guest(tile, rules)
        self.mind = mind(self.guest.rules, Random(tile.random(0xFFFFFF)))
        self.level = level
        self.players = players
        self.player = min(2, players)
        self._settings = Settings(tile)
        self._has_recalled = False
        self._progress = _WAITING
        # The progress that the board was last told of.
        self._told = -1
        self._frame = Timer(tile)
        self._pace = Timer(tile)
        self._showing_level = Timer(tile)

    def may_move(self) -> bool:
        """Whether to think now. A game may override it, to move only when told to."""
        return self.guest.ready and self.guest.state[TURN] == self.player

    def loop(self) -> None:
        """Follow the game, think and move. Call it from the sketch's `loop`."""
        self.tile.rest()
        if not self._has_recalled:
            self._recall()
        is_changed = self._select()
        if is_changed:
            self._settings.save(self.player, self.level)
        if self.guest.poll() or is_changed:
            # This tick has done its share of work, so thinking starts in a later one.
            self._progress = _WAITING
            self._pace.set(_PAUSE_MS)
            self._frame.set(FRAME_MS)
            self._told = -1
            self.tile.rest(FRAME_MS)
        elif self._told != self._progress:
            self._told = self._progress
            if self._progress == _MOVING:
                self.guest.propose(self.mind.move)
            else:
                self.guest.point_at(self.mind.selection() if self._progress == _POINTING else 0)
            self.tile.rest(0)
        elif self._progress != _MOVING and self.may_move():
            if self._frame.expired():
                self._frame.set(FRAME_MS)
                self._think()
            self.tile.rest(self._frame.remaining())

    def draw(self) -> None:
        """Set the lights. Call it from the sketch's `draw`."""
        tile = self.tile
        color = PLAYER_COLORS[self.player]
        if self._showing_level.remaining():
            # One light a level; above six, a second lap in cyan.
            for face in tile.faces:
                lap = (self.level - face.index + 5) // 6
                face.set_color(CYAN if lap > 1 else WHITE if lap else dim(color, FAINT))
        else:
            tile.set_color(dim(color, 128) if self.guest.ready else pulse(tile, color))
            if self._progress != _WAITING:
                spin(tile, WHITE)
            mark_strangers(tile)

    def _recall(self) -> None:
        """Not in `__init__`, where a subclass may yet set defaults of its own."""
        self._has_recalled = True
        saved = self._settings.saved
        if 0 < saved[PLAYER] <= self.players and 0 < saved[LEVEL] <= self.mind.levels:
            self.player = saved[PLAYER]
            self.level = saved[LEVEL]

    def _select(self) -> bool:
        """Follow the button. Return whether the player or the level changed."""
        button = self.tile.button
        if button.double_clicked():
            self.player = self.player % self.players + 1
            self._showing_level.set(0)
            return True
        if not (button.single_clicked() or button.multi_clicked()):
            return False
        steps = button.click_count - self._showing_level.expired()
        self.level = (self.level - 1 + steps) % self.mind.levels + 1
        self._showing_level.set(_SHOW_LEVEL_MS)
        return steps > 0

    def _think(self) -> None:
        if self._progress == _WAITING:
            self.mind.begin(self.guest.state, self.level)
            self._progress = _THINKING
        elif self._progress == _THINKING:
            if self.mind.step():
                self._progress = _DECIDED
        elif self._pace.expired():
            self._progress += 1
            self._pace.set(_POINT_MS)
        else:
            self._frame.set(self._pace.remaining())
