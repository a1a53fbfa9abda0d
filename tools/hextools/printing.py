"""What commands print. Firmware, players and files put text in it, which must stay text."""

import os
import re
import shlex
import subprocess

import typer

# A terminal would obey these, and XML 1.0 has no way to write most of them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out every control code but the tab and the newline."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def echo(text: object, *, err: bool = False) -> None:
    typer.echo(printable(str(text)), err=err)  # noqa: TID251


def complain(problem: object) -> None:
    echo(f"hextile: {problem}", err=True)


def shell_path(path: str) -> str:
    """Return a path as one word of a command that the user may paste."""
    if path.startswith("-"):
        path = os.path.join(os.curdir, path)
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(path)
