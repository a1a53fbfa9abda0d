"""Records a table to files. Recording never changes what happens on it."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from hexsim import Table
from hextools.trace.files import recording_files


def recording(
    table: Table, trace: Path | None = None, gif: Path | None = None
) -> AbstractContextManager[None]:
    """Record what a table does inside a `with` block. The files are whole even if that raises.

    Args:
        trace: A `Path` that ends in `.jsonl` for JSON Lines, or in `.json` for Perfetto.
        gif: A `Path` for an animation of the lights.
    """
    return recording_files(table, trace, gif, nullcontext)
