"""Writes the files that users ask for. An `OSError`, as from a full disk, names its file."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


class TextStream(io.TextIOWrapper):
    """A file that is written bit by bit, while other files are too."""

    def __init__(self, path: Path) -> None:
        super().__init__(path.open("wb"), "utf-8")
        self._path = path

    def write(self, text: str, /) -> int:
        try:
            return super().write(text)
        except OSError as error:
            error.filename = str(self._path)
            raise

    def close(self) -> None:
        with _naming(self._path):
            super().close()


def write_file(path: Path, content: str | bytes) -> None:
    with whole_file(path) as file:
        if isinstance(content, str):
            file.write(content)
        else:
            file.buffer.write(content)


@contextmanager
def whole_file(path: Path, newline: str | None = None) -> Iterator[io.TextIOWrapper]:
    """The file is removed if the block fails, as half of a report or scenario may pass for all."""
    file = path.open("w", encoding="utf-8", errors="backslashreplace", newline=newline)
    try:
        with _naming(path), file:
            yield file
    except BaseException:
        with suppress(OSError):
            if path.is_file() and not path.is_symlink():
                path.unlink()
        raise


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Python names a file only when it cannot be opened."""
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise
