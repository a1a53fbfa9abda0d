"""The parts of an update that this tile holds, and can pass on.

Part 0 is the header, part 1 the manifest, and the rest are its pages. A page lies in a module of
the present app if one has it, so only what changed travels. Otherwise it is in a pack, or in a file
of its own.
"""

import json

from hexloader import files, packs
from hexloader.checksums import read_app_checksums
from hexloader.header import HEADER_BYTES
from hexloader.manifest import Manifest, belongs_to_app, name_of
from hexloader.paths import OFFER_FILE, PAGES_FOLDER, is_module
from hextile.compat import TYPE_CHECKING, const

if TYPE_CHECKING:
    from collections.abc import Iterator

    from hexloader.checksums import Checksums

HEADER = const(0)
MANIFEST = const(1)
FIRST_PAGE = const(2)


class PageStore:
    """Parts come in order.

    Attributes:
        count: How many parts are here, up to the first that is not.
        page_names: From the manifest, once that is here.
    """

    def __init__(self) -> None:
        self.count = 0
        self.page_names: list[str] = []
        self._head_records: list[bytes] = []
        # By a page's name: the path and offset of its bytes, and the path and span of its record.
        self._plain: dict[str, tuple[str, int]] = {}
        self._packed: dict[str, tuple[str, int, int]] = {}
        self._last_pack = "", b""
        self._installed: Checksums = set()

    def installed(self) -> "Checksums":
        """Return the checksums of the present app's files."""
        self._installed = self._installed or read_app_checksums()
        return self._installed

    def record(self, part: int) -> bytes:
        if part < FIRST_PAGE:
            return self._head_records[part]
        name = self.page_names[part - FIRST_PAGE]
        if name in self._packed:
            return self._read_record(name)
        return packs.make_record(self.page(part - FIRST_PAGE))

    def page(self, number: int) -> bytes:
        name = self.page_names[number]
        if name in self._packed:
            return packs.part_in(self._read_record(name))
        path, offset = self._plain[name]
        return files.read(path, offset, files.PAGE_BYTES)

    def lacking(self) -> "list[int]":
        """Return the parts that are still to come."""
        named = enumerate(self.page_names, FIRST_PAGE)
        return [part for part, name in named if not self._has(name)]

    def add_head(self, record: bytes) -> None:
        """Take the header, and then the manifest."""
        self._head_records.append(record)
        self.count += 1

    def add_pack(self, pack: bytes) -> None:
        """Take pages that have been checked."""
        path, content = packs.file_for(pack)
        files.write(path, content)
        self._note(path, content)
        self._recount()

    def scan(self, manifest: Manifest, manifest_name: str) -> "Iterator[None]":
        """Find the pages that are here already, and clear away those that nothing needs."""
        self.page_names = manifest.names
        needed = set(manifest.names + _pages_of_last_offer())
        needed.add(manifest_name)
        for path in files.files_under(PAGES_FOLDER):
            content = files.read(path)
            if needed.isdisjoint(_names_in(path, content)):
                files.remove(path)
            else:
                self._note(path, content)
            yield
        if manifest_name in self._packed:
            self._head_records[MANIFEST] = self._read_record(manifest_name)
        if self.lacking():
            yield from self._scan_app()
        self._recount()

    def copy_pages_in(self, paths: "list[str]") -> "Iterator[None]":
        """These modules are about to go, and the update's other app may share their pages."""
        for number, name in enumerate(self.page_names):
            if name in self._plain and self._plain[name][0] in paths:
                self._copy(name, self.page(number))
                yield

    def _copy(self, name: str, page: bytes) -> None:
        path = packs.path_of(name)
        files.write(path, page)
        self._plain[name] = path, 0

    def _scan_app(self) -> "Iterator[None]":
        for path in sorted({path for path, _ in self.installed()}):
            offset = 0
            for page in files.pages_of(path) if belongs_to_app(path) else ():
                name = name_of(page)
                is_wanted = name in self.page_names and not self._has(name)
                if is_wanted and is_module(path):
                    self._plain[name] = path, offset
                elif is_wanted:
                    # An app may change its data, so those pages are copied.
                    self._copy(name, page)
                offset += len(page)
                yield

    def _recount(self) -> None:
        parts = self.lacking()
        self.count = parts[0] if parts else FIRST_PAGE + len(self.page_names)

    def _has(self, name: str) -> bool:
        return name in self._packed or name in self._plain

    def _note(self, path: str, content: bytes) -> None:
        if not path.endswith(packs.SUFFIX):
            self._plain[path.rpartition("/")[2]] = path, 0
            return
        self._last_pack = path, content
        for name, start, end in packs.records_in(content):
            self._packed[name] = path, start, end

    def _read_record(self, name: str) -> bytes:
        path, start, end = self._packed[name]
        if path != self._last_pack[0]:
            self._last_pack = path, files.read(path)
        return self._last_pack[1][start:end]


def _names_in(path: str, content: bytes) -> "list[str]":
    """A file is named for its content, so a damaged one holds nothing."""
    name = name_of(content)
    if path.endswith(name + packs.SUFFIX):
        return [name for name, _, _ in packs.records_in(content)]
    return [name] if path.endswith(name) else []


def _pages_of_last_offer() -> "list[str]":
    """A gesture may spread that one again, if the new one fails."""
    try:
        return [name for name, _ in json.loads(files.read(OFFER_FILE, HEADER_BYTES))["pages"]]
    except (KeyError, TypeError, ValueError):
        return []
