"""What pages have been asked. A question lapses with the game that it was about."""

from collections.abc import Callable
from typing import NamedTuple

from hexsim import InputError
from hextools.checks.readout import Readout
from hextools.web.protocol.client import Client
from hextools.web.table.session import Session


class _Question(NamedTuple):
    seen: Readout
    subject: object
    then: Callable[[], object]


class Questions:
    """Each page has at most one open. Call `withdraw_lapsed` as the table runs."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._open: dict[Client, _Question] = {}

    def ask(
        self,
        client: Client,
        seen: Readout,
        text: str,
        *,
        yes: str,
        no: str,
        then: Callable[[], object],
    ) -> None:
        """Ask about a tile, and call `then` if the answer is yes."""
        self._open[client] = _Question(seen, self._subject(seen), then)
        client.ask({"text": text, "yes": yes, "no": no})

    def agree(self, client: Client) -> None:
        self.withdraw_lapsed()
        if not (question := self._open.pop(client, None)):
            raise InputError("The game has changed since that question, so nothing was done.")
        question.then()

    def withdraw_lapsed(self) -> None:
        for client, question in list(self._open.items()):
            if question.subject != self._subject(question.seen):
                del self._open[client]
                client.ask(None)

    def _subject(self, seen: Readout) -> object:
        version = seen.version
        return self._session.stage, version[:2] if version else seen.phase
