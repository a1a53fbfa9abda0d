"""A careful hand on a game's board. It decides only whether and when to press a button.

Tiles take a click for whoever's turn it is, and drop one that comes before the last has reached
them. So each waits until its tile is ready, and one that would do harm is not made.
"""

from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import Any

from hexsim import InputError, SimTile
from hextools.checks.readout import Readout
from hextools.display.scoreboard import Reading, Scoreboard
from hextools.display.seats import levels_at_the_board, levels_in_hand
from hextools.games.game import Game
from hextools.layout import PLAYER_NAMES
from hextools.web.input.questions import Questions
from hextools.web.protocol.client import Client
from hextools.web.table.session import Session

NO_CLICK_US = 2_300_000
"""A press this long is no click, and makes a tile forget those just before it."""

_ABANDONING_CLICKS = 3
_MOST_WAITING = 32
# From a release: a little less than a tile waits for another click, and long enough for it to act.
_JOINS_US = 300_000
_ACTS_US = 1_000_000
# A tile that is not settled keeps a move for 1.5 s.
_ACTS_LATE_US = 2_200_000
_PATIENCE_US = 20_000_000
# Two clicks this close together were probably meant as a double click.
_SLOW_DOUBLE_US = 800_000


@dataclass(eq=False)
class _Gesture:
    """Clicks in quick succession on one tile.

    Attributes:
        follows: The click before it, if the two may have been meant as a double click.
        since_us: When the hand made it, or when the one before it was done.
        up_us: When its last press ends, once the button has been pressed.
        before: What the tile held then, if that was a game, and `selection` with it.
    """

    client: Client
    seen: Readout
    count: int
    since_us: int
    follows: "_Gesture | None" = None
    up_us: int | None = None
    before: Reading | None = None
    selection: int = 0
    is_waking: bool = False
    is_withdrawn: bool = False


class Clicks:
    """Call `tend` as the table runs."""

    def __init__(self, session: Session, game: Game[Any], questions: Questions) -> None:
        self._session = session
        self._questions = questions
        self._game = game
        self._scoreboard = Scoreboard(game)
        self._stage = session.stage
        self._gestures: deque[_Gesture] = deque()
        self._latest: _Gesture | None = None
        self._last_clicked: Readout | None = None
        self._clicked_us = 0
        self._ai_being_changed: SimTile | None = None
        self._passing: tuple[Reading, bool] | None = None

    def handles(self, tile: SimTile) -> bool:
        """Whether a click on it needs care."""
        seen = Readout(tile)
        if not self._scoreboard.is_ai(tile):
            return seen.phase != "off"
        # Set beyond the game's players, as Slices' can be, it takes clicks for something else.
        has_seat = 0 < seen.player <= self._game.player_counts[-1]
        return has_seat and not seen.is_asleep and tile is not self._ai_being_changed

    def click(self, client: Client, tile: SimTile, count: int, again: bool) -> None:
        """`again` says that the hand meant it as part of its last gesture."""
        self.tend()
        self._ai_being_changed = None
        if self._scoreboard.is_ai(tile):
            self._ask_to_change(client, Readout(tile))
            return
        now_us = self._session.now_us
        last = self._latest if self._latest and self._latest.seen.tile is tile else None
        if again and last and self._may_grow(last):
            gesture = last
            gesture.count += count
        else:
            if len(self._gestures) >= _MOST_WAITING:
                raise InputError(f"{_MOST_WAITING} clicks are waiting already; let the table run")
            gesture = self._latest = _Gesture(client, Readout(tile), count, now_us)
            gesture.follows = last if now_us < self._clicked_us + _SLOW_DOUBLE_US else None
            self._gestures.append(gesture)
        self._clicked_us = now_us
        if gesture.count >= _ABANDONING_CLICKS and gesture.seen.phase != "idle":
            self._ask_to_abandon(gesture)
        elif gesture.up_us is not None:
            gesture.up_us = self._session.tap(tile.number, again=True, count=count)
        self.tend()

    def would_wait(self, tile: SimTile) -> bool:
        """Whether a click on it would not be made at once."""
        if self._scoreboard.is_ai(tile):
            return True
        seen = Readout(tile)
        newest = self._newest(seen)
        is_held_up = newest and (self._refusal(seen, newest) or not self._is_ready(seen, newest))
        return bool(self._gestures or is_held_up)

    def tend(self) -> None:
        gestures, session = self._gestures, self._session
        self._questions.withdraw_lapsed()
        if session.stage is not self._stage:
            # They were meant for a moment that has been left.
            gestures.clear()
            self._stage, self._latest, self._last_clicked = session.stage, None, None
        while gestures:
            first = gestures[0]
            if not (self._begin(first) if first.up_us is None else self._finish(first)):
                return
            gestures.popleft()
            if gestures:
                gestures[0].since_us = session.now_us

    def _may_grow(self, gesture: _Gesture) -> bool:
        if gesture.up_us is None:
            return True
        return not gesture.is_waking and self._session.now_us < gesture.up_us + _JOINS_US

    def _ask_to_change(self, client: Client, seen: Readout) -> None:
        def allow() -> None:
            self._ai_being_changed = seen.tile
            client.tell("Double-click it to change its player. Click it repeatedly for its level.")

        self._questions.ask(
            client,
            seen,
            f"That is {PLAYER_NAMES[seen.player].title()}'s AI tile, not a tile of the board. "
            "Clicks on it change its player or its level.",
            yes="Let me change it",
            no="Leave it as it is",
            then=allow,
        )

    def _ask_to_abandon(self, gesture: _Gesture) -> None:
        if gesture.is_withdrawn:
            return
        gesture.is_withdrawn = True
        number = gesture.seen.tile.number
        if gesture in self._gestures:
            self._gestures.remove(gesture)
        if gesture.up_us is not None:
            # Two clicks cannot be taken back, and would count as a double click.
            self._session.press(number, again=True)
            self._session.release(number, NO_CLICK_US)
            gesture.up_us = None
        what = "the game" if gesture.seen.version else "the setup"
        self._questions.ask(
            gesture.client,
            gesture.seen,
            f"Three quick clicks on a tile abandon {what}. Is that what you want?",
            yes=f"Abandon {what}",
            no="Keep playing",
            then=partial(self._session.tap, number, False, _ABANDONING_CLICKS),
        )

    def _begin(self, gesture: _Gesture) -> bool:
        """Press, wait or decline. Return whether nothing is left to do."""
        seen, session, number = gesture.seen, self._session, gesture.seen.tile.number
        if number not in session.stage.places.tiles:
            return True
        gesture.is_waking = seen.is_asleep
        newest = None if gesture.is_waking else self._newest(seen)
        if newest and not newest.position.turn:
            self._questions.ask(
                gesture.client,
                seen,
                "The game is over. A click wipes its result from the tiles.",
                yes="Wipe it",
                no="Keep the result",
                then=partial(session.tap, number, False),
            )
            return True
        if newest and (refusal := self._refusal(seen, newest)):
            gesture.client.tell(refusal)
            return True
        if newest and not self._is_ready(seen, newest):
            if session.now_us < gesture.since_us + _PATIENCE_US:
                return False
            gesture.client.tell("That click was not made: the tiles have not heard each other.")
            return True
        try:
            gesture.up_us = session.tap(number, False, 1 if gesture.is_waking else gesture.count)
        except InputError as error:
            gesture.client.tell(str(error))
            return True
        gesture.before, gesture.selection = newest, seen.selection
        return not (newest or gesture.is_waking)

    def _finish(self, gesture: _Gesture) -> bool:
        """Return whether the tile has had its say, and tell why if it said no."""
        seen, before, last = gesture.seen, gesture.before, gesture.follows
        waited_us = self._session.now_us - (gesture.up_us or 0)
        if waited_us < _JOINS_US or not before:
            return waited_us >= _JOINS_US
        self._last_clicked = seen
        if seen.version != before.version:
            return True
        is_unchanged = seen.selection == gesture.selection
        if is_unchanged and waited_us < (_ACTS_US if seen.settled else _ACTS_LATE_US):
            return False
        click = before.cells[seen.cell or 0], gesture.count
        why = self._game.objection_to(click, before.position, gesture.selection, before.cells)
        if why or is_unchanged:
            hint = self._game.hint_for(before.position, seen.selection, before.cells)
            gesture.client.tell(why or f"That click made no move. {hint}")
        elif last and (last.before, last.selection) == (before, seen.selection):
            gesture.client.tell("The second click took back the first. A double click is quicker.")
        return True

    def _newest(self, seen: Readout) -> Reading | None:
        """Return the furthest that any tile has got in this one's game."""
        if not (own := seen.version):
            return None
        held = {other: version for other in self._board() if (version := other.version)}
        witness = max((other for other in held if held[other][:2] == own[:2]), key=held.__getitem__)
        return self._scoreboard.decode(witness, held[witness])

    def _board(self) -> list[Readout]:
        tiles = self._session.stage.places.tiles.values()
        return [Readout(tile) for tile in tiles if not self._scoreboard.is_ai(tile)]

    def _refusal(self, seen: Readout, newest: Reading) -> str | None:
        stage, turn = self._session.stage, newest.position.turn
        tiles = list(stage.places.tiles.values())
        if turn in levels_in_hand(stage) | levels_at_the_board(self._game, tiles):
            return f"It is {PLAYER_NAMES[turn].title()}'s turn. Wait for its AI to move."
        if not seen.settled and any(other.gaps for other in self._board()):
            return "The tiles make no move while the board is broken."
        return None

    def _is_ready(self, seen: Readout, newest: Reading) -> bool:
        last = self._last_clicked
        is_in_touch = last and last.settled and last.version == seen.version
        if last and is_in_touch and last.selection != seen.selection:
            return False
        is_current = seen.settled and seen.version == newest.version
        return is_current and bool(newest.position.turn) and not self._is_passing(newest)

    def _is_passing(self, reading: Reading) -> bool:
        """Whether the tiles are about to move by themselves, which may end the game."""
        if not self._passing or self._passing[0] is not reading:
            self._passing = reading, not any(map(self._game.clicks, reading.position.moves()))
        return self._passing[1]
