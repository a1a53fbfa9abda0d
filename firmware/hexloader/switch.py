"""Changes one app for another so that a power cut at any moment leaves one of the two.

The new files are written aside and read back. The journal then lists the renames that take the old
ones out and put the new ones in. While it exists the old app can be brought back, by undoing
whichever of them were done. Removing it is what makes a switch final.
"""

import json
from hashlib import sha256

from hexboot import handover
from hexloader import files
from hexloader.checksums import checksum_of, format_checksums, lines_in, lines_of
from hexloader.manifest import belongs_to_app
from hexloader.paths import CHECKSUMS_FILE, JOURNAL_FILE, SWITCH_FOLDER
from hexloader.plan import Plan, backup_name, hiding_folders, paths_to_check
from hextile.compat import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Generator, Iterable, Iterator

    from hexloader.checksums import Checksums
    from hexloader.manifest import App
    from hexloader.page_store import PageStore

_OLD_CHECKSUMS = SWITCH_FOLDER + "/old.sha256"
_NEW_CHECKSUMS = SWITCH_FOLDER + "/new.sha256"


class Switch:
    """Run `make_plan`, `prepare` and `apply`, in that order.

    Attributes:
        blocks: The room that the new files take.
        has_changes: Whether the app differs from what is there.
    """

    def __init__(self, app: "App", store: "PageStore") -> None:
        self._app = app
        self._store = store
        self._old = store.installed()
        self._new: Checksums = set()
        self._hashes: dict[str, str] = {}
        self._moves: list[tuple[str, str]] = []

    def make_plan(self) -> "Iterator[None]":
        """Raise `ValueError` unless the pages make up the very app that the manifest names."""
        for path in self._app.files:
            self._hashes[path] = yield from _hash_of(self._pages_for(path))
        new = self._new = set(self._hashes.items())
        if checksum_of(format_checksums(new)) != self._app.sha256:
            raise ValueError("the app's SHA-256 is wrong")
        old = {entry for entry in self._old if belongs_to_app(entry[0])}
        present = {}
        # Most of these are not there, and one listing says so far sooner than a search for each.
        listed = {path.lower() for path, _ in files.paths_under("lib")}

        def may_exist(path: str) -> bool:
            return not path.startswith("lib/") or path.lower() in listed

        for path in filter(may_exist, paths_to_check(old, new)):
            if files.is_file(path) and belongs_to_app(path):
                present[path] = yield from _hash_of(files.pages_of(path))
        plan = Plan(old, new, present)
        self._write = plan.write
        self._discard = plan.remove + [path for path in plan.write if path in plan.ours]
        wanted = filter(may_exist, plan.write + hiding_folders(self._hashes))
        folders = list(filter(self._is_folder_in_the_way, wanted))
        # A folder takes its files along.
        self._back_up = folders + [p for p in plan.back_up if p.rpartition("/")[0] not in folders]
        self.blocks = sum(len(self._app.files[path]) or 1 for path in plan.write)
        self.has_changes = bool(plan.write or self._discard or self._back_up)

    def prepare(self, state_files: "dict[str, bytes]") -> "Iterator[None]":
        """Write the new files and the loader's `state_files` aside, and list the renames."""
        files.write_pieces(_OLD_CHECKSUMS, files.pages_of(CHECKSUMS_FILE))
        yield
        files.write_pieces(_NEW_CHECKSUMS, _whole_list(self._new))
        yield
        yield from self._store.copy_pages_in(self._discard + self._back_up)
        moves = self._moves
        for path in self._discard + list(filter(files.exists, state_files)):
            moves.append((path, self._aside()))
        moves += [(path, backup_name(path, files.exists)) for path in self._back_up]
        for path in self._write:
            with open(self._aside(), "wb") as file:
                for page in self._pages_for(path):
                    file.write(page)
                    yield
            if (yield from _hash_of(files.pages_of(self._aside()))) != self._hashes[path]:
                raise ValueError("its flash did not keep " + path)
            moves.append((self._aside(), path))
        for path, content in state_files.items():
            files.write(self._aside(), content)
            moves.append((self._aside(), path))
            yield

    def apply(self) -> "Iterator[None]":
        # Or the verdict on an earlier trial would be taken for this app's.
        handover.write_stage(files, handover.CALLED)
        files.write(JOURNAL_FILE, json.dumps(self._moves).encode())
        yield
        # Both apps' files are ours for now, in case a cable comes next.
        files.write_pieces(CHECKSUMS_FILE, _whole_list(self._old | self._new))
        needed_folders = {path.rpartition("/")[0] for path in self._app.files}
        for path, to in self._moves:
            yield
            files.move(path, to)
            if path.rpartition("/")[0] not in needed_folders:
                _tidy_above(path)

    def _pages_for(self, path: str) -> "Iterator[bytes]":
        return (self._store.page(number) for number in self._app.files[path])

    def _is_folder_in_the_way(self, path: str) -> bool:
        """One that holds only files that are discarded goes with them."""
        if not (files.is_folder(path) and belongs_to_app(path)):
            return False
        return any(each not in self._discard for each in files.files_under(path) or [path])

    def _aside(self) -> str:
        return f"{SWITCH_FOLDER}/{len(self._moves)}"


def finish(has_passed: bool) -> "Iterator[None]":
    """Make a switch final or undo it, if there is one. It may be cut short and run again."""
    if journal := files.read(JOURNAL_FILE):
        for path, to in () if has_passed else reversed(json.loads(journal)):
            if files.exists(to) and not files.exists(path):
                files.move(to, path)
                yield
            _tidy_above(to)
        checksums = _NEW_CHECKSUMS if has_passed else _OLD_CHECKSUMS
        if files.exists(checksums):
            files.move(checksums, CHECKSUMS_FILE)
    files.remove(JOURNAL_FILE)
    for path in files.files_under(SWITCH_FOLDER):
        yield
        files.remove(path)


def _whole_list(app: "Checksums") -> "Iterator[bytes]":
    """Line by line, since the heap may have no gap for all of it."""
    yield from lines_in(_OLD_CHECKSUMS, are_fixed=True)
    yield from lines_of(app)


def _tidy_above(path: str) -> None:
    if not path.startswith(SWITCH_FOLDER):
        files.remove_empty_folders(path)


def _hash_of(pages: "Iterable[bytes]") -> "Generator[None, None, str]":
    hashed = sha256()
    for page in pages:
        hashed.update(page)
        yield
    return files.hex_of(hashed.digest())
