"""A tile's `input` and `help`. CPython's own would wait at the host's terminal."""

from collections.abc import Callable

from hexsim.board.virtual import VirtualBoard
from hexsim.engines.cpython.modules.builtin import Output

HOST_ONLY = ("copyright", "credits", "exit", "license", "quit")
"""No board has these. Some wait for a key, and others close the host's standard input."""

_NOTHING = object()


def terminal_builtins(board: VirtualBoard) -> dict[str, Callable[..., object]]:
    def refuse_input(prompt: object = "") -> None:
        board.call("refuse", "reading sys.stdin is not simulated")

    def show_help(subject: object = _NOTHING) -> None:
        print(*_help_on(subject), sep="\n", file=Output(board))

    return {"input": refuse_input, "help": show_help}


def _help_on(subject: object) -> list[str]:
    if subject is _NOTHING:
        return ["Call help(tile), or help on any other object, to list its attributes."]
    names = [name for name in dir(subject) if not name.startswith("_")]
    return [f"An object of type {type(subject).__name__}", *(f"  {name}" for name in names)]
