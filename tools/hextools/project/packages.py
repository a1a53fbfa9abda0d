"""Installs MicroPython packages with mpremote's mip, into a folder in place of a board."""

import io
import socket
from contextlib import redirect_stdout
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from types import SimpleNamespace

from mpremote.commands import CommandError  # type: ignore[import-untyped]
from mpremote.mip import do_mip  # type: ignore[import-untyped]

from hexbuild.errors import InputError
from hextools.system.outfile import write_file

_TARGET = "lib"
_TIMEOUT_S = 30


class _Files:
    """Stands for mip's connection to an empty board, and keeps what mip writes to it."""

    def __init__(self) -> None:
        self.written: dict[PurePosixPath, bytes] = {}

    def fs_exists(self, path: str) -> bool:
        return True

    def fs_hashfile(self, path: str, algorithm: str) -> bytes:
        raise FileNotFoundError(path)

    def fs_writefile(self, path: str, data: bytes, progress_callback: object) -> None:
        # Windows takes a backslash for a separator, and a colon for a drive's.
        if ".." in PurePosixPath(path).parts or {"\\", ":"} & set(path):
            raise CommandError(f"its file {path} would lie outside {_TARGET}")
        self.written[PurePosixPath(path)] = data


def download(package: str, index: str | None) -> dict[PurePosixPath, bytes]:
    """Return the source of a package and of those that it needs, by paths that start with lib."""
    files = _Files()
    state = SimpleNamespace(transport=files, did_action=lambda: None, ensure_raw_repl=lambda: None)
    options = SimpleNamespace(
        command=["install"], packages=[package], index=index, target=_TARGET, mpy=False
    )
    usual_timeout = socket.getdefaulttimeout()
    socket.setdefaulttimeout(_TIMEOUT_S)
    try:
        with redirect_stdout(io.StringIO()):
            do_mip(state, options)
    except (CommandError, OSError, HTTPException) as error:
        reason = str(error).strip()
    except RecursionError:
        reason = "its dependencies go round in a circle"
    except (ValueError, TypeError, AttributeError) as error:
        reason = f"its name or its package.json is malformed ({error})"
    else:
        if files.written:
            return files.written
        reason = "it has no files"
    finally:
        socket.setdefaulttimeout(usual_timeout)
    raise InputError(f"cannot install {package}: {reason}; nothing was written")


def save(files: dict[PurePosixPath, bytes], folder: Path, *, replace: bool) -> None:
    """Write them all, unless that would lose a file that the user may have edited."""
    paths = {folder / name: content for name, content in files.items()}
    differing = [path for path in paths if path.exists() and path.read_bytes() != paths[path]]
    if differing and not replace:
        raise InputError(
            f"the package would change {', '.join(map(str, differing))}; "
            "nothing was written. Give --replace to let it"
        )
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
    for path, content in paths.items():
        write_file(path, content)
