"""A tile's file system, which behaves as littlefs does on a board.

What is written to a file is saved when that is flushed or closed, all at once. A power cut before
then leaves the file as it was.
"""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from hexbuild.boards.littlefs import Sizes, blocks_used, entry_bytes
from hexbuild.boards.specs import BLOCK_BYTES
from hexbuild.folder import require_room
from hexsim.board.flash_work import Work, committing, compacted_pages, rewriting

MAX_NAME_BYTES = 255

_Listing = tuple[tuple[str, int | None], ...]

_NO_WORK = Work()
_MAX_OPEN_FILES = 1024
_FIRST_DESCRIPTOR = 3
# MicroPython's numbers, on any host.
_ERRORS = {
    "ENOENT": 2,
    "EBADF": 9,
    "EEXIST": 17,
    "ENODEV": 19,
    "ENOTDIR": 20,
    "EISDIR": 21,
    "EINVAL": 22,
    "EMFILE": 24,
    "ENOSPC": 28,
    "ENAMETOOLONG": 36,
    "ENOTEMPTY": 39,
}


def _error(name: str) -> OSError:
    return OSError(_ERRORS[name], name)


def _size(content: bytes | None) -> int | None:
    return None if content is None else len(content)


# Every tile of a game saves each move, in files of the same sizes.
@lru_cache(maxsize=16)
def _live_bytes(listing: _Listing, folder: str) -> int:
    return sum(entry_bytes(*each) for each in listing if posixpath.dirname(each[0]) == folder)


@lru_cache(maxsize=16)
def _saved_blocks(listing: _Listing, prefix: str, more: _Listing) -> int:
    inside = (each for each in listing if each[0] != "/" and each[0].startswith(prefix))
    return blocks_used({path.removeprefix(prefix): size for path, size in inside} | dict(more))


def _take_no_time(work: Work, is_lasting: bool) -> None:
    pass


class _OpenFile(NamedTuple):
    path: str
    content: bytes
    reads: bool
    writes: bool
    appends: bool
    position: int = 0
    is_saved: bool = True
    # The run of bytes that is being written, and what it has cost so far.
    run: range | None = None
    done: Work = _NO_WORK


class Flash:
    """Paths are as the firmware gives them. Each method raises `OSError` where a board would.

    Args:
        do_work: Is told what must be erased and programmed, and whether the change is lasting.

    Attributes:
        hidden_code: Gives the files that a board would hold, and that the engine keeps elsewhere.
    """

    def __init__(
        self,
        blocks: int,
        mount_point: str = "/",
        do_work: Callable[[Work, bool], object] = _take_no_time,
    ) -> None:
        self.blocks = blocks
        self.folder = self.mount_point = mount_point
        self.hidden_code: Callable[[], Sizes] = dict
        self._do_work = do_work
        self._prefix = posixpath.join(mount_point, "")
        # By absolute path. A folder holds None.
        self._entries: dict[str, bytes | None] = {"/": None, mount_point: None}
        self._log_pages: dict[str, int] = {}
        self._open: dict[int, _OpenFile] = {}
        self._next_descriptor = _FIRST_DESCRIPTOR

    @property
    def files(self) -> dict[str, bytes]:
        """What is saved, by path from the mount point."""
        start = len(self._prefix)
        # Copied first, since the web table reads this from another thread.
        entries = self._entries.copy()
        return {path[start:]: data for path, data in entries.items() if data is not None}

    def path_of(self, name: str) -> str:
        """Return the absolute path of one of `files`."""
        return self._prefix + name

    def install(self, files: Mapping[str, bytes]) -> None:
        """Put files there from outside, as `hextile flash` does."""
        require_room({**self.files, **files}, self.blocks)
        for path, content in files.items():
            self._entries[folder := self.path_of(path)] = content
            while (folder := posixpath.dirname(folder)) != "/":
                self._entries[folder] = None

    @contextmanager
    def untimed(self) -> Iterator[None]:
        """For changes that no call into the firmware makes."""
        do_work, self._do_work = self._do_work, _take_no_time
        try:
            yield
        finally:
            self._do_work = do_work

    def power_off(self) -> None:
        self.folder = self.mount_point
        self._open.clear()

    def free_blocks(self) -> int:
        return max(self.blocks - self._used_blocks(self.hidden_code()), 0)

    def space(self, path: str) -> tuple[int, int, int]:
        """Return the size of a block, and how many there are and are free, as `statvfs` does."""
        if self._absolute(path) == "/" != self.mount_point:
            return 0, 0, 0
        return BLOCK_BYTES, self.blocks, self.free_blocks()

    def size(self, path: str) -> int | None:
        """Return a file's size, or None for a folder."""
        content = self._entries[self._existing(path)]
        return None if content is None else len(content)

    def names(self, path: str) -> list[str]:
        folder = self._existing_folder(path)
        inside = (each for each in self._entries if posixpath.dirname(each) == folder)
        return sorted(posixpath.basename(each) for each in inside if each != "/")

    def change_folder(self, path: str) -> None:
        self.folder = self._existing_folder(path)

    def make_folder(self, path: str) -> None:
        if self._absolute(path) in self._entries:
            raise _error("EEXIST")
        self._create(path, None)

    def remove(self, path: str) -> None:
        """Remove a file or an empty folder. littlefs has one call for both."""
        found = self._removable(path)
        self._commit(found, 0)
        del self._entries[found]

    def rename(self, old_path: str, new_path: str) -> None:
        old, new = self._existing(old_path), self._placeable(new_path)
        if old in ("/", self.mount_point) or new.startswith(f"{old}/"):
            raise _error("EINVAL")
        if new != old and new in self._entries:
            if (self._entries[new] is None) != (self._entries[old] is None):
                raise _error("EISDIR" if self._entries[new] is None else "ENOTDIR")
            self._removable(new)
        self._commit(new, entry_bytes(new, _size(self._entries[old])))
        if posixpath.dirname(old) != posixpath.dirname(new):
            self._commit(old, 0, is_lasting=False)
        for path in [each for each in self._entries if f"{each}/".startswith(f"{old}/")]:
            self._entries[new + path.removeprefix(old)] = self._entries.pop(path)

    def open(self, path: str, mode: str) -> int:
        """Return a descriptor. The mode is one of r, w, x and a, perhaps with a plus."""
        found = self._absolute(path)
        if len(self._open) >= _MAX_OPEN_FILES:
            raise _error("EMFILE")
        if found in self._entries and "x" in mode:
            raise _error("EEXIST")
        if found not in self._entries and "r" not in mode:
            self._create(path, b"")
        saved = self._entries[self._existing(path)]
        if saved is None:
            raise _error("EISDIR")
        content = b"" if "w" in mode else saved
        reads, writes = "r" in mode or "+" in mode, "r" not in mode or "+" in mode
        descriptor = self._next_descriptor
        self._next_descriptor += 1
        self._open[descriptor] = _OpenFile(
            found, content, reads, writes, "a" in mode, is_saved=content == saved
        )
        return descriptor

    def read(self, descriptor: int, count: int) -> bytes:
        file = self._file(descriptor)
        if not file.reads:
            raise _error("EBADF")
        data = file.content[file.position : file.position + count]
        self._open[descriptor] = file._replace(position=file.position + len(data))
        return data

    def write(self, descriptor: int, data: bytes) -> None:
        file = self._file(descriptor)
        if not file.writes:
            raise _error("EBADF")
        start = len(file.content) if file.appends else file.position
        end = start + len(data)
        if not data:
            return
        if max(end, len(file.content)) > self.blocks * BLOCK_BYTES:
            raise _error("ENOSPC")
        if file.run and start != file.run.stop:
            file = self._end_run(file)
        run = range(file.run.start if file.run else min(start, len(file.content)), end)
        content = file.content[:start].ljust(start, b"\0") + data + file.content[end:]
        due = rewriting(run.start, end, len(content))
        written = file._replace(content=content, position=end, is_saved=False, run=run, done=due)
        if (work := due.beyond(file.done)).erases:
            self._require_room({}, self._open | {descriptor: written})
        if any(work):
            self._do_work(work, False)
        self._open[descriptor] = written

    def seek(self, descriptor: int, offset: int, whence: int) -> int:
        file = self._file(descriptor)
        origin = {0: 0, 1: file.position, 2: len(file.content)}.get(whence)
        if origin is None or origin + offset < 0:
            raise _error("EINVAL")
        self._open[descriptor] = file._replace(position=origin + offset)
        return origin + offset

    def flush(self, descriptor: int) -> None:
        file = self._file(descriptor)
        # One that was removed while open stays removed.
        if not file.is_saved and self._entries.get(file.path) is not None:
            self._require_room({file.path: file.content}, self._open | {descriptor: None})
            file = self._end_run(file)
            self._commit(file.path, entry_bytes("", len(file.content)))
            self._entries[file.path] = file.content
        self._open[descriptor] = file._replace(is_saved=True)

    def close(self, descriptor: int) -> None:
        """Save and close a file, unless a power cut has closed it."""
        if descriptor in self._open:
            try:
                self.flush(descriptor)
            finally:
                del self._open[descriptor]

    def _file(self, descriptor: int) -> _OpenFile:
        if descriptor not in self._open:
            raise _error("EBADF")
        return self._open[descriptor]

    def _absolute(self, path: str) -> str:
        found = posixpath.normpath("/" + posixpath.join(self.folder, path).lstrip("/"))
        if found != "/" and not f"{found}/".startswith(self._prefix):
            raise _error("ENODEV")
        return found

    def _existing(self, path: str) -> str:
        found = self._absolute(path)
        if found not in self._entries:
            raise _error("ENOENT")
        return found

    def _existing_folder(self, path: str) -> str:
        found = self._existing(path)
        if self._entries[found] is not None:
            raise _error("ENOTDIR")
        return found

    def _removable(self, path: str) -> str:
        found = self._existing(path)
        if found in ("/", self.mount_point):
            raise _error("EINVAL")
        if self._entries[found] is None and self.names(found):
            raise _error("ENOTEMPTY")
        return found

    def _placeable(self, path: str) -> str:
        folder, name = posixpath.split(self._absolute(path))
        if len(name.encode(errors="replace")) > MAX_NAME_BYTES:
            raise _error("ENAMETOOLONG")
        return posixpath.join(self._existing_folder(folder), name)

    def _create(self, path: str, content: bytes | None) -> None:
        found = self._placeable(path)
        self._require_room({found: content}, self._open)
        if content is None:
            self._do_work(Work(erases=1, pages=1), False)
        self._commit(found, entry_bytes(found, _size(content)))
        self._entries[found] = content

    def _end_run(self, file: _OpenFile) -> _OpenFile:
        """What follows the bytes that were written is copied too."""
        size = len(file.content)
        if file.run and any(work := rewriting(file.run.start, size, size).beyond(file.done)):
            self._do_work(work, False)
        return file._replace(run=None, done=_NO_WORK)

    def _commit(self, path: str, added_bytes: int, is_lasting: bool = True) -> None:
        """Record a change in the log of its folder."""
        folder = posixpath.dirname(path)
        live_bytes = _live_bytes(self._listing(), folder)
        used_pages = self._log_pages.get(folder) or compacted_pages(live_bytes)
        work, used_pages = committing(used_pages, added_bytes, live_bytes)
        self._do_work(work, is_lasting)
        self._log_pages[folder] = used_pages

    def _require_room(
        self, changed: Mapping[str, bytes | None], opened: Mapping[int, _OpenFile | None]
    ) -> None:
        sizes = {path.removeprefix(self._prefix): _size(each) for path, each in changed.items()}
        # Building the code takes time. No heap could hold so much of it as to matter before this.
        if self._used_blocks(sizes, opened) > self.blocks // 2 and (
            self._used_blocks({**self.hidden_code(), **sizes}, opened) > self.blocks
        ):
            raise _error("ENOSPC")

    def _used_blocks(
        self, more: Sizes, opened: Mapping[int, _OpenFile | None] | None = None
    ) -> int:
        """A file's old blocks stay in use until its new ones are saved."""
        unsaved = (file for file in (opened or self._open).values() if file and file.run)
        saved_blocks = _saved_blocks(self._listing(), self._prefix, tuple(more.items()))
        return saved_blocks + sum(file.done.erases for file in unsaved)

    def _listing(self) -> _Listing:
        return tuple(zip(self._entries, map(_size, self._entries.values()), strict=True))
