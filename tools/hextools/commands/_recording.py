"""The options of commands that can record a table with `hextools.trace.recording`."""

from pathlib import Path
from typing import Annotated

import typer

TraceOption = Annotated[
    Path | None,
    typer.Option(
        "--trace",
        dir_okay=False,
        help="Write ticks, frames and drops: FILE.jsonl as JSON Lines, FILE.json for Perfetto.",
    ),
]
GifOption = Annotated[
    Path | None, typer.Option("--gif", dir_okay=False, help="Record the lights in this file.")
]
