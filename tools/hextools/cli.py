"""The `hextile` command: gathers the modules of `hextools.commands` and reports errors."""

import pkgutil
import sys
from importlib import import_module

import typer

from hextools import commands

app = typer.Typer(
    help="Simulate clusters of hexagonal tiles, test their budgets and flash real boards.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _group() -> None:
    """Keep Typer from folding the commands into one."""


for _module in pkgutil.iter_modules(commands.__path__):
    if not _module.name.startswith("_"):
        app.command()(getattr(import_module(f"{commands.__name__}.{_module.name}"), _module.name))


def main() -> None:
    try:
        app(prog_name="hextile")
    except Exception as error:
        from hexsim.errors import InputError, TileCrashedError

        if isinstance(error, TileCrashedError):
            typer.echo(f"{error.failure.cause.traceback}\nhextile: {error}", err=True)
            sys.exit(1)
        if isinstance(error, OSError) and error.filename:
            typer.echo(f"hextile: {error.filename}: {error.strerror}", err=True)
        elif isinstance(error, InputError):
            typer.echo(f"hextile: {error}", err=True)
        else:
            raise
        sys.exit(2)
