"""What a page's hands do to the table: buttons, and moving tiles."""

from time import monotonic

from hextools.layout import draw_picture
from hextools.stage.actions import Release
from hextools.web import messages
from hextools.web.menu import layout_now
from hextools.web.pace import Pace
from hextools.web.session import Session
from hextools.web.viewer import Viewer


class Hands:
    def __init__(self, session: Session, pace: Pace) -> None:
        self._session = session
        self._pace = pace

    def obey(self, viewer: Viewer, command: messages.Handiwork) -> None:
        """The table is at the moment that the page shows."""
        session = self._session
        if isinstance(command, messages.OnTile) and command.type == "release":
            viewer.holding.discard(command.tile)
        match command:
            case messages.Save():
                viewer.give("layout.txt", draw_picture(layout_now(session.stage)))
            case messages.Tap():
                session.tap(command.tile, command.again)
                self._pace.rest()
                self._pace.keep_real(monotonic())
            case _:
                session.act(command.action(session.stage))
                if isinstance(command, messages.OnTile) and command.type == "press":
                    viewer.holding.add(command.tile)

    def let_go(self, viewer: Viewer) -> None:
        """Its page has closed."""
        for number in viewer.holding & self._session.stage.places.tiles.keys():
            self._session.act(Release(tile=number))
