"""`open` and `os`, on the tile's flash."""

import io
import os
import posixpath
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from hexsim.board.flash import MAX_NAME_BYTES, Flash

AnyPath = str | bytes | os.PathLike[str]

_WHOLE_FILE = 1 << 30


class FileIO(io.IOBase):
    """As on MicroPython, it takes both text and bytes, and leaves line endings alone."""

    def __init__(self, flash: Flash, descriptor: int, encoding: str | None) -> None:
        self._flash = flash
        self._descriptor = descriptor
        self._encoding = encoding

    def read(self, size: int | None = -1) -> Any:
        whole = size is None or size < 0
        data = self._read(_WHOLE_FILE if whole else size or 0)
        if self._encoding is None:
            return data
        # A size counts characters, which may take several bytes.
        while not whole and (more := self._read(1)):
            if more[0] & 0xC0 != 0x80 and len(data.decode(self._encoding)) >= (size or 0):
                self.seek(-1, os.SEEK_CUR)
                break
            data += more
        return data.decode(self._encoding)

    def readline(self, size: int | None = -1) -> Any:
        start = self.tell()
        line = io.BytesIO(self._read(_WHOLE_FILE)).readline(size)
        self.seek(start + len(line))
        return line.decode(self._encoding) if self._encoding else line

    def readinto(self, buffer: Any) -> int:
        # The watchdog may still hold this frame, and a buffer with a view cannot be resized.
        with memoryview(buffer).cast("B") as target:
            data = self._read(len(target))
            target[: len(data)] = data
        return len(data)

    def write(self, data: Any) -> int:
        encoded = data.encode() if isinstance(data, str) else memoryview(data).tobytes()
        self._flash.write(self._live_descriptor(), encoded)
        return len(encoded)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._flash.seek(self._live_descriptor(), offset, whence)

    def flush(self) -> None:
        # A file that is collected after a power cut has nothing left to save.
        with suppress(OSError):
            self._flash.flush(self._live_descriptor())

    def close(self) -> None:
        super().close()
        self._flash.close(self._descriptor)

    def _read(self, count: int) -> bytes:
        return self._flash.read(self._live_descriptor(), count)

    def _live_descriptor(self) -> int:
        if self.closed:
            raise ValueError("I/O operation on closed file")
        return self._descriptor


class FileSystem:
    """Each public method is the function of the same name in `os`, but for `open`."""

    def __init__(self, flash: Flash, sketch_folder: Path) -> None:
        self._flash = flash
        self._sketch_folder = sketch_folder

    def open(
        self,
        file: AnyPath,
        mode: str = "r",
        buffering: int = -1,
        encoding: str | None = None,
        **_: Any,
    ) -> FileIO:
        access = next((letter for letter in mode if letter in "rwxa"), "r") + "+" * ("+" in mode)
        descriptor = self._flash.open(self._on_flash(file), access)
        return FileIO(self._flash, descriptor, None if "b" in mode else encoding or "utf-8")

    def listdir(self, path: AnyPath = "") -> list[str]:
        return self._flash.names(self._on_flash(path))

    def ilistdir(self, path: AnyPath = ".") -> Iterator[tuple[str, int, int, int]]:
        entries = [(name, self.stat(f"{os.fsdecode(path)}/{name}")) for name in self.listdir(path)]
        return ((name, status.st_mode, 0, status.st_size) for name, status in entries)

    def stat(self, path: AnyPath) -> os.stat_result:
        size = self._flash.size(self._on_flash(path))
        mode = stat.S_IFDIR if size is None else stat.S_IFREG
        return os.stat_result((mode, 0, 0, 0, 0, 0, size or 0, 0, 0, 0))

    def statvfs(self, path: AnyPath) -> tuple[int, ...]:
        block_bytes, blocks, free = self._flash.space(self._on_flash(path))
        return block_bytes, block_bytes, blocks, free, free, 0, 0, 0, 0, MAX_NAME_BYTES

    def getcwd(self) -> str:
        return self._flash.folder

    def chdir(self, path: AnyPath) -> None:
        self._flash.change_folder(self._on_flash(path))

    def mkdir(self, path: AnyPath) -> None:
        self._flash.make_folder(self._on_flash(path))

    def makedirs(self, path: AnyPath, exist_ok: bool = False) -> None:
        parent = posixpath.dirname(self._on_flash(path).rstrip("/"))
        if not self._mode(parent):
            self.makedirs(parent)
        if not (exist_ok and self._mode(path)):
            self.mkdir(path)

    def remove(self, path: AnyPath) -> None:
        self._flash.remove(self._on_flash(path))

    def rename(self, old: AnyPath, new: AnyPath) -> None:
        self._flash.rename(self._on_flash(old), self._on_flash(new))

    rmdir = unlink = remove
    replace = rename

    @property
    def path(self) -> SimpleNamespace:
        on_flash = {
            "exists": lambda path: self._mode(path) != 0,
            "isfile": lambda path: self._mode(path) == stat.S_IFREG,
            "isdir": lambda path: self._mode(path) == stat.S_IFDIR,
            "getsize": lambda path: self.stat(path).st_size,
            "abspath": lambda path: posixpath.join(self.getcwd(), path),
        }
        return SimpleNamespace(**vars(os.path) | on_flash)

    def _mode(self, path: AnyPath) -> int:
        try:
            return self.stat(path).st_mode
        except OSError:
            return 0

    def _on_flash(self, path: AnyPath) -> str:
        """A path from `__file__` starts with the sketch's folder, which stands for the flash."""
        given = Path(os.fsdecode(path))
        if given.is_relative_to(self._sketch_folder):
            return self._flash.path_of(given.relative_to(self._sketch_folder).as_posix())
        return given.as_posix()
