"""Reads the small text files that users write."""

from pathlib import Path

from hexsim.errors import InputError

MAX_FILE_BYTES = 1024 * 1024


def read_text(path: Path) -> str:
    """Return a UTF-8 file's text without its BOM, or raise `InputError` with the cause."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: the file is over the limit of 1 MB")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: this is not UTF-8; save the file as UTF-8"
        ) from None
