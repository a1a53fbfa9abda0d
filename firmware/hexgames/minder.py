"""Checks a mind that is still being written. The games' own AI tiles do not load this.

It runs a `think` generator a slice a tick, and turns an illegal move or endless thought into a
crash, which a tile shows. Otherwise the table would only wait.
"""

from hextile.compat import TYPE_CHECKING, const

if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any

    from hexgames.ai_app import AiApp
    from hextile.cluster.contracts import Rules
    from hextile.random import Random

MAX_TICKS = const(1500)


class IllegalMove(Exception):  # noqa: N818  It is read in reports, beside EndlessLoop.
    """Its text is the move, if there was memory for that."""


class NoAnswer(Exception):  # noqa: N818
    """The mind has thought for `MAX_TICKS`."""


def minded(
    mind_class: "Any", report: "Callable[..., None] | None" = None
) -> "Callable[..., CheckedMind]":
    """Return a `Mind` class that wraps yours, and reports illegal moves and endless thought.

    In place of `begin` and `step`, your class may have a generator, `think(state, level)`. Each
    `yield` ends a tick, and the generator returns the move.

    Args:
        report: Such as `print`. It is told the state in which a mind fails.
    """
    return lambda rules, random: CheckedMind(mind_class, rules, random, report)


class CheckedMind:
    """A `Mind` around one that has `begin` and `step`, or else `think`."""

    def __init__(
        self,
        mind_class: "Any",
        rules: "Rules",
        random: "Random",
        report: "Callable[..., None] | None",
    ) -> None:
        self.mind = mind = mind_class(rules, random)
        self.levels: int = getattr(mind, "levels", 1)
        self.move: Any = 0
        self._level = self._ticks = 0
        self._rules = rules
        self._report = report
        # A subclass of one of our minds may add `think`, and a stepping one may have such a helper.
        self._has_think = hasattr(mind_class, "think") and "step" not in mind_class.__dict__
        self._state = bytearray(rules.state_bytes)
        self._scratch = bytearray(rules.state_bytes)
        self._is_busy = False
        self._generator = self._think_forever()
        # Made now, since the heap may be locked by then.
        self._no_answer = NoAnswer("no move after 1,500 ticks")
        self._illegal_move = IllegalMove()

    def begin(self, state: bytearray, level: int) -> None:
        self._state[:] = state
        self._scratch[:] = state
        self._level = level
        self._ticks = 0
        if self._has_think and self._is_busy:
            self._generator = self._think_forever()
        self._is_busy = True
        if not self._has_think:
            try:
                self.mind.begin(self._scratch, level)
            except Exception:
                self._report_state()
                raise

    def step(self) -> bool:
        try:
            self._ticks += 1
            if self._ticks > MAX_TICKS:
                self._time_out()
            if self._has_think:
                next(self._generator)
            elif self.mind.step():
                self.move = self.mind.move
                self._is_busy = False
        except Exception:
            self._report_state()
            raise
        return not self._is_busy

    def selection(self) -> int:
        """This is asked for before each move, in a tick that has time to check the move."""
        self._scratch[:] = self._state
        if not (isinstance(self.move, int) and self._rules.play(self._scratch, self.move)):
            self._report_state()
            raise self._illegal_move_error()
        return self.mind.selection() if hasattr(self.mind, "selection") else 0

    def _think_forever(self) -> "Generator[object, None, None]":
        """One generator for all moves. Catching each one's StopIteration would allocate."""
        while True:
            move = self.mind.think(self._scratch, self._level)
            if hasattr(move, "send"):
                move = yield from move
            self.move = getattr(self.mind, "move", move) if move is None else move
            self._is_busy = False
            yield None

    def _time_out(self) -> None:
        if self._has_think:
            # From within, so that the traceback shows where it is.
            self._generator.throw(self._no_answer)
        raise self._no_answer

    def _illegal_move_error(self) -> IllegalMove:
        try:
            return IllegalMove(repr(self.move))
        except MemoryError:
            return self._illegal_move

    def _report_state(self) -> None:
        if self._report:
            self._report("the mind failed in the state", self._state)


def start_at(app: "AiApp", level: "int | None") -> None:
    """Set an AI tile's first level, by default its mind's highest."""
    app.level = level or app.mind.levels
