"""Compiles a sketch so that no `except`, `finally` or `with` of its own can stop a `Halt`.

On the other engine, as on a board that resets, no more of the call runs at all. Every statement
keeps its line.
"""

import ast
import sys
from contextlib import AbstractContextManager
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Any, cast

from hexsim.board.halt import Halt

# The second is the person's Ctrl-C. A sketch knows another class by that name.
_HALTS = (Halt, KeyboardInterrupt)


class _UnlessHalted:
    """Stands for a context manager, which it never tells of a `Halt`."""

    def __init__(self, manager: AbstractContextManager[object]) -> None:
        self._manager = manager

    def __enter__(self) -> object:
        return self._manager.__enter__()

    def __exit__(self, *error: Any) -> bool | None:
        return _runs_on() and self._manager.__exit__(*error)


def _runs_on() -> bool:
    return not isinstance(sys.exception(), _HALTS)


BUILTINS = {"<halt>": _HALTS, "<runs on>": _runs_on, "<unless halted>": _UnlessHalted}
"""What the compiled code needs, by names that no sketch can spell."""


@lru_cache(maxsize=512)
def compile_uncatchable(source: bytes, path: Path) -> CodeType:
    # Not `ast.parse`, whose own frame would take the blame for an error that names no file.
    tree = cast(ast.Module, compile(source, path, "exec", ast.PyCF_ONLY_AST))
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Try):
            if node.handlers:
                passing_on = ast.ExceptHandler(_name("<halt>"), None, [ast.Raise()])
                node.handlers.insert(0, _beside(node.handlers[0], passing_on))
            if body := node.finalbody:
                check = _beside(body[0], ast.Call(_name("<runs on>"), [], []))
                node.finalbody = [ast.copy_location(ast.If(check, body, []), body[0])]
        elif isinstance(node, ast.With):
            for item in node.items:
                call = _beside(item.context_expr, ast.Call(_name("<unless halted>"), [], []))
                call.args.append(item.context_expr)
                item.context_expr = call
    return compile(tree, path, "exec")


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _beside(old: ast.AST, new: Any) -> Any:
    return ast.fix_missing_locations(ast.copy_location(new, old))
