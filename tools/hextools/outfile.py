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
    """If the block fails, what was there is put back: half of a scenario may pass for all.

    Renaming a draft would need room for both, and would replace a link or a device.
    """
    earlier = path.read_bytes() if path.is_file() else None
    file = path.open("w", encoding="utf-8", errors="backslashreplace", newline=newline)
    try:
        with _naming(path), file:
            yield file
    except BaseException:
        with suppress(OSError):
            _put_back(path, earlier)
        raise


def _put_back(path: Path, earlier: bytes | None) -> None:
    if earlier is not None:
        with suppress(OSError):
            path.write_bytes(earlier)
            return
    if path.is_file():
        path.resolve().unlink()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Python names a file only when it cannot be opened."""
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise
