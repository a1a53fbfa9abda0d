"""One open page. It gets a view only when it has asked, and then only what has changed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from hextools.web.protocol.messages import Look, Sections

_TEXT_S = 0.12


@dataclass(eq=False)
class Client:
    """The server's thread sets `look`, and the runner's does all else.

    Attributes:
        post: Sends a message to the page, from any thread.
        look: The page's latest request.
        holding: The tiles whose buttons the page holds down.
    """

    post: Callable[[dict[str, Any]], None]
    look: Look | None = None
    holding: set[int] = field(default_factory=set)
    _answered: Look | None = None
    _checked: tuple[Look, int | None] | None = None
    _shown: Sections = field(default_factory=dict)
    _text_due_s: float = 0

    def question(self, revision: int | None) -> Look | None:
        """Return the open request, unless a paused table of this revision had no news for it."""
        look = self.look
        if not look or look is self._answered:
            return None
        if revision is not None and self._checked == (look, revision):
            return None
        self._checked = look, revision
        return look

    def is_due_text(self, now_s: float) -> bool:
        """Text is read rather than watched, so it goes out less often than lights do."""
        if now_s < self._text_due_s:
            return False
        self._text_due_s = now_s + _TEXT_S
        return True

    def tell(self, text: str) -> None:
        self.post({"notice": text})

    def ask(self, question: dict[str, str] | None) -> None:
        """The page sends `Agree` if the answer is yes. None withdraws the last question."""
        self.post({"question": question})

    def give(self, name: str, text: str) -> None:
        self.post({"file": {"name": name, "text": text}})

    def show(self, look: Look, sections: Sections) -> None:
        """If nothing has changed, the request stays open."""
        shown = self._shown
        news = {key: new for key, new in sections.items() if key not in shown or shown[key] != new}
        if news:
            shown.update(news)
            self._answered = look
            self.post({"view": news})
