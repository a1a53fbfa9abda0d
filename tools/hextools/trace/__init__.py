"""Records a table to files. Recording never changes what happens on it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TextIO

from hexsim import InputError, Table
from hextools.outfile import TextStream
from hextools.textfile import require_writable
from hextools.trace.events import JsonLines, Perfetto, Tracer, Writer
from hextools.trace.tail import following_log

_FORMATS: dict[str, Callable[[TextIO], Writer]] = {".jsonl": JsonLines, ".json": Perfetto}


@contextmanager
def recording(table: Table, trace: Path | None = None, gif: Path | None = None) -> Iterator[None]:
    """Record what the table does inside the block. The files are whole even if it raises."""
    if trace and trace.suffix.lower() not in _FORMATS:
        raise InputError(f"{trace}: name a trace .jsonl for JSON Lines, or .json for Perfetto")
    if gif and gif.suffix.lower() != ".gif":
        raise InputError(f"{gif}: the name of a recording ends in .gif")
    if gif:
        require_writable(gif)
    with ExitStack() as stack:
        if trace:
            file = stack.enter_context(TextStream(trace))
            tracer = Tracer(table, _FORMATS[trace.suffix.lower()](file))
            stack.enter_context(closing(tracer))
            stack.enter_context(following_log(table, tracer.printed))
        if gif:
            from hextools.trace.gif import Camera

            stack.enter_context(closing(Camera(table, gif)))
        yield
