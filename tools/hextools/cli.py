"""The `hextile` command: gathers the modules of `hextools.commands` and reports errors."""

import errno
import os
import sys
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated, Any, TextIO

import typer
from typer.core import TyperGroup

from hextools import commands
from hextools.system.interrupts import interruptible
from hextools.system.interrupts.watchdog import killed_if_stuck
from hextools.system.printing import echo

# The last, with no file named, is how `tempfile` says that it can write nowhere.
_DISK_IS_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENOENT)

_COMMANDS_BY_JOB = {
    "Write and run": ("new", "serve", "run", "install", "editor"),
    "Test": ("sweep", "budget", "benchmark"),
    "Put on boards": ("build", "flash", "monitor"),
    "Games": ("play", "arena", "bestmove", "perft"),
}


class _ListedByJob(TyperGroup):
    """Lists each command with its whole first paragraph, which Typer would cut short."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, names in _COMMANDS_BY_JOB.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), self._summary(name)) for name in names])

    def _summary(self, name: str) -> str:
        return (self.commands[name].help or "").partition("\n\n")[0]


app = typer.Typer(
    cls=_ListedByJob,
    help="Write MicroPython programs for hexagonal tiles that talk to their neighbours, test them "
    "in a simulator, and put them on real boards.",
    epilog="To begin, run `hextile new lamp`. `hextile COMMAND --help` explains a command.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        echo(f"hextile {version('hextile')}")
        raise typer.Exit


@app.callback()
def _group(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Holds the options that stand before a command."""


for _names in _COMMANDS_BY_JOB.values():
    for _name in _names:
        _module = import_module(f"{commands.__name__}.{_name}")
        app.command(cls=getattr(_module, "Command", None))(getattr(_module, _name))


def main() -> None:
    # Firmware may print what a pipe's code page lacks, as on Windows.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with killed_if_stuck(), interruptible():
            app(prog_name="hextile")
    except Exception as error:
        if not (ending := _explain(error)):
            raise
        status, message = ending
        with suppress(OSError):
            echo(message, err=True)
        _discard_if_stuck(sys.stderr)
        sys.exit(status)


def _explain(error: Exception) -> tuple[int, str] | None:
    """Return the exit status and the message, unless the error is a bug of ours."""
    from hexbuild.errors import FirmwareError, InputError
    from hexsim.errors import TileCrashedError
    from hextools.checks.readout import UnreadableError

    output_is_stuck = _discard_if_stuck(sys.stdout)
    match error:
        case TileCrashedError():
            return 1, f"{error.failure.cause.traceback}\nhextile: {error}"
        case FirmwareError():
            return 1, f"{error.traceback}\nhextile: {error}"
        case InputError() | UnreadableError():
            return 2, f"hextile: {error}"
        case OSError() if error.filename:
            return 2, f"hextile: {error.filename}: {error.strerror}"
        case OSError() if output_is_stuck:
            return 2, f"hextile: standard output: {error.strerror}"
        case OSError() if error.errno in _DISK_IS_FULL:
            return 2, f"hextile: {error.strerror}"
    return None


def _discard_if_stuck(stream: TextIO | None) -> bool:
    """Python would try once more as it exits, print that failure, and change the status."""
    if stream is None:
        return False
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return True
    return False
