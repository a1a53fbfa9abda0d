"""What a page's hands do to the table: buttons, and moving tiles."""

from time import monotonic

from hexsim import InputError
from hextools.layout import draw_picture
from hextools.web.input.clicks import NO_CLICK_US, Clicks
from hextools.web.input.layouts import layout_to_save
from hextools.web.input.questions import Questions
from hextools.web.protocol import messages
from hextools.web.protocol.client import Client
from hextools.web.table.pace import Pace
from hextools.web.table.repair import plan_repair, why_nothing_to_mend
from hextools.web.table.session import Session

_LONG_PRESS_S = 2


class Hands:
    def __init__(self, session: Session, pace: Pace) -> None:
        self._session = session
        self._pace = pace
        self._questions = Questions(session)
        game = session.stage.game
        self._clicks = Clicks(session, game, self._questions) if game else None
        if self._clicks:
            session.after_run = self._clicks.tend

    def obey(self, client: Client, command: messages.HandCommand) -> None:
        """The table is at the moment that the page shows."""
        session = self._session
        match command:
            case messages.Save():
                client.give("layout.txt", draw_picture(layout_to_save(session.stage)))
            case messages.Mend():
                if not (actions := plan_repair(session.stage).actions()):
                    raise InputError(why_nothing_to_mend(session.stage))
                for action in actions:
                    session.act(action)
            case messages.Agree():
                self._questions.agree(client)
                self._slow_to_real_time()
            case messages.OnTile() | messages.Tap() if self._was_removed(command.tile):
                client.holding.discard(command.tile)
                raise InputError("That tile has been taken off the table.")
            case messages.Tap():
                self._tap(client, command)
            case messages.OnTile(type="press"):
                session.press(command.tile)
                client.holding.add(command.tile)
            case messages.OnTile(type="release"):
                self._release(client, command.tile, command.seconds)
            case _:
                session.act(command.action(session.stage))

    def let_go(self, client: Client) -> None:
        """Its page has closed."""
        for number in client.holding & self._session.stage.places.tiles.keys():
            self._session.release(number, 0)

    def _tap(self, client: Client, tap: messages.Tap) -> None:
        tile = self._session.stage.places.find(tap.tile)
        if self._clicks and self._clicks.handles(tile):
            self._clicks.click(client, tile, tap.count, tap.again)
        else:
            self._session.tap(tap.tile, tap.again, tap.count)
        self._slow_to_real_time()

    def _was_removed(self, number: int) -> bool:
        return number in self._session.stage.places.removed

    def _slow_to_real_time(self) -> None:
        self._pace.rest()
        self._pace.keep_real(monotonic())

    def _release(self, client: Client, number: int, seconds: float | None) -> None:
        """The press lasts as long on the table as it did for the hand, however slow the table."""
        session, clicks = self._session, self._clicks
        client.holding.discard(number)
        tile = session.stage.places.find(number)
        if seconds is None:
            session.release(number, 0)
        elif seconds >= _LONG_PRESS_S:
            # Even on a tile whose clock is slow.
            session.release(number, max(round(seconds * 1e6), NO_CLICK_US))
        elif clicks and clicks.handles(tile) and clicks.would_wait(tile):
            # A slow click is still a click, so it is undone, and made again with care.
            session.release(number, NO_CLICK_US)
            clicks.click(client, tile, 1, again=False)
        else:
            session.release(number, round(seconds * 1e6))
