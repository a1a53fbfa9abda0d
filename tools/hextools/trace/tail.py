"""Follows what tiles print while their table runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hexsim import LogLine, Table


@contextmanager
def following_log(table: Table, show: Callable[[LogLine], None]) -> Iterator[None]:
    """Show each line as it is finished and, on leaving, those that never were.

    If `show` raises `OSError`, that ends the run once the tile's tick is over. Raised within its
    `print`, the firmware could catch the host's error, or be blamed for it.
    """
    errors: list[OSError] = []

    def read(line: LogLine) -> None:
        try:
            show(line)
        except OSError as error:
            errors.append(error)
            table.after(0, raise_any_error)

    def raise_any_error() -> None:
        if errors:
            first = errors[0]
            errors.clear()
            raise first

    table.log.readers.append(read)
    try:
        yield
    finally:
        table.log.readers.remove(read)
        raise_any_error()
        for line in table.log.unfinished.values():
            show(line)
