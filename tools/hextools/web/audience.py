"""The pages that are open, and when each is shown the table."""

from collections.abc import Callable
from time import monotonic

from hextools.web.messages import Look
from hextools.web.view import Sections
from hextools.web.viewer import Viewer

VIEW_S = 1 / 30

_HELD_UP_S = 1


class Audience:
    """The server's thread replaces `viewers`, so the host's can walk them without a lock."""

    def __init__(self) -> None:
        self.viewers: frozenset[Viewer] = frozenset()
        self._shown_s = 0.0

    @property
    def holds_a_button(self) -> bool:
        return any(viewer.holding for viewer in self.viewers)

    @property
    def looks_inside(self) -> bool:
        return any(viewer.look and viewer.look.goes_inside for viewer in self.viewers)

    @property
    def is_kept_waiting(self) -> bool:
        return monotonic() > self._shown_s + _HELD_UP_S

    def seconds_to_next_view(self) -> float:
        return self._shown_s + VIEW_S - monotonic()

    def tell(self, text: str) -> None:
        for viewer in self.viewers:
            viewer.tell(text)

    def show(
        self,
        revision: int | None,
        common: Callable[[], Sections],
        own: Callable[[Viewer, Look], Sections],
    ) -> None:
        """Answer the pages that have asked, if a view is due. `revision` is as for `Viewer`."""
        if self.seconds_to_next_view() > 0:
            return
        self._shown_s = monotonic()
        asking = {viewer: look for viewer in self.viewers if (look := viewer.question(revision))}
        shared = common() if asking else {}
        for viewer, look in asking.items():
            viewer.show(look, shared | own(viewer, look))

    def show_now(self, sections: Sections) -> None:
        """Whether or not they have asked."""
        for viewer in self.viewers:
            if viewer.look:
                viewer.show(viewer.look, sections)
