"""Typed code on CPython. Its steps are counted, so an endless loop stops alike in every run."""

import sys
import warnings
from collections.abc import Callable
from io import StringIO
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from hexbuild.errors import FirmwareError
from hexsim.board.halt import Halt
from hexsim.engines.base import TYPED_FILE, Statement
from hexsim.engines.cpython.uncatchable import compile_uncatchable

_MOST_STEPS = 2_000_000
_SHARED_PACKAGES = ("hextile.", "hexgames.")


class CPythonPrompt:
    def __init__(
        self, sketch: ModuleType, tile: object, explain: Callable[[BaseException], FirmwareError]
    ) -> None:
        self._scope = vars(sketch)
        self._builtins = self._scope["__builtins__"]
        self._tile = tile
        self._explain = explain
        self._steps = 0
        self._result: object = None

    def run(self, statement: Statement) -> object:
        lends_tile = "tile" not in self._scope
        self._scope.setdefault("tile", self._tile)
        try:
            self._result = self.call(self._evaluate, statement)
        finally:
            if lends_tile and self._scope.get("tile") is self._tile:
                del self._scope["tile"]
        return self._result

    def repr_of_result(self) -> object:
        return self.call(repr, self._result)

    def call(self, function: Callable[[Any], object], argument: object) -> object:
        """The watchdog knows this method, and ends a loop in code whose steps are not counted."""
        tracer = sys.gettrace()
        # Whoever types is not at the host's terminal, where pdb for one would wait.
        stdin, sys.stdin = sys.stdin, StringIO()
        sys.settrace(self._enter)
        try:
            return function(argument)
        except BaseException as error:
            raise self._explain(error) from error
        finally:
            sys.settrace(tracer)
            sys.stdin = stdin

    def _evaluate(self, statement: Statement) -> object:
        with warnings.catch_warnings(action="ignore"):
            if statement.is_expression:
                code = compile(statement.source, TYPED_FILE, "eval")
            else:
                code = compile_uncatchable(statement.source.encode(), Path(TYPED_FILE))
        return eval(code, self._scope)

    def _enter(self, frame: FrameType, _event: str, _argument: object) -> Any:
        """The host's own code must not be cut short halfway."""
        is_shared = str(frame.f_globals.get("__name__")).startswith(_SHARED_PACKAGES)
        if not is_shared and frame.f_builtins is not self._builtins:
            return None
        # `while True: pass` never starts a new line.
        frame.f_trace_opcodes = True
        return self._count

    def _count(self, _frame: FrameType, _event: str, _argument: object) -> Any:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise Halt("EndlessLoop", f"the code has not ended after {_MOST_STEPS:,} steps")
        return self._count
