"""One tile's own way through an update: fetch it, check it, and switch to it for a trial."""

from hexboot import handover
from hexloader import files, packs, switch, trust
from hexloader.beacon import DONE, FETCHING, SWITCHING
from hexloader.compatibility import apps_for_this_tile, incompatibility_of
from hexloader.header import HEADER_BYTES, MAX_MANIFEST_BYTES, Header
from hexloader.manifest import Manifest, name_of
from hexloader.outcome import FAILED, ON_TRIAL, SKIPPED, UNCHANGED
from hexloader.page_store import FIRST_PAGE, HEADER, MANIFEST
from hexloader.paths import OFFER_FILE, ORDER_FILE
from hextile.compat import TYPE_CHECKING, const
from hextile.storage import MAP_FILE
from hextile.timer import Timer

if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterator

    from hexloader.manifest import App
    from hexloader.outcome import Outcome
    from hexloader.page_store import PageStore
    from hexloader.transfer import Fetcher
    from hextile.tile import Tile

    Steps = Iterator[bool | None]

_WAITING = True

_ENOSPC = const(28)
# For folders, the journal and the checksums.
_SPARE_BLOCKS = const(20)
_STALL_MS = const(30_000)
_MAX_ATTEMPTS = const(8)


class Update:
    """`steps` yields after each piece of work, and yields True while it waits for others.

    Args:
        source: A fetcher, or on the tile that was asked the file that holds the update.

    Attributes:
        flags: `FETCHING`, `SWITCHING` or `DONE`.
        app_names: From the manifest.
        is_needed: Set by the session while a neighbour fetches pages.
        may_switch: Set by the session once no tile is to go first, or needs this one.
        wants_restart: Whether the new app is in place for its trial.
    """

    def __init__(
        self, tile: "Tile", store: "PageStore", source: "Fetcher | str", outcome: "Outcome"
    ) -> None:
        self.flags = FETCHING
        self.app_names: list[str] = []
        self.is_needed = self.may_switch = self.wants_restart = False
        self.steps = self._run()
        self._offer = b""
        self._store = store
        self._source = source
        self._outcome = outcome
        self._stall_timer = Timer(tile)

    def percent(self) -> int:
        """Return how much of the update is here."""
        if not self.flags & FETCHING:
            return 100
        pages = len(self._store.page_names)
        return 100 * self._store.count // (FIRST_PAGE + pages) if pages else 0

    def _run(self) -> "Steps":
        outcome = self._outcome
        try:
            header = yield from self._get_header()
            # The neighbours are called now, and start their loaders meanwhile.
            yield None
            manifest = yield from self._get_manifest(header)
            # After its trial a tile looks for its pages only if a neighbour needs them.
            while outcome.is_final() and not self.is_needed:
                self.flags = DONE
                yield _WAITING
            self.flags = FETCHING
            yield from self._get_pages(manifest, header.manifest_name)
            self.flags = 0
            if not outcome.is_final():
                yield from self._take(header, manifest)
        except (OSError, ValueError) as error:
            self.flags = 0
            yield from switch.finish(False)
            if not outcome.is_final():
                outcome.save(FAILED, _reason_for(error))
        self.flags = SWITCHING if self.wants_restart else DONE

    def _get_header(self) -> "Generator[bool, None, Header]":
        if isinstance(self._source, str):
            header = Header(files.read(self._source, 0, HEADER_BYTES))
            if not header.data:
                raise ValueError("it has no update to pass on")
        else:
            record = yield from self._fetch([HEADER], _is_header)
            header = Header(packs.part_in(record))
            if refusal := trust.refusal_to(header):
                raise ValueError(refusal)
        if not 0 < header.manifest_bytes <= MAX_MANIFEST_BYTES:
            raise ValueError("the manifest is too large")
        self._store.add_head(packs.make_record(header.data))
        return header

    def _get_manifest(self, header: Header) -> "Generator[bool, None, Manifest]":
        def is_valid(record: bytes) -> bool:
            text = packs.part_in(record, header.manifest_bytes)
            return files.digest(text) == header.manifest_digest

        text = files.read(ORDER_FILE if self._source == ORDER_FILE else OFFER_FILE, HEADER_BYTES)
        if files.digest(text) == header.manifest_digest:
            record = packs.make_record(text)
        else:
            record = yield from self._fetch([MANIFEST], is_valid)
            text = packs.part_in(record, header.manifest_bytes)
        self._store.add_head(record)
        # Joined now, while the heap still has large gaps.
        self._offer = header.data + text
        manifest = Manifest(text)
        self.app_names = [app.name for app in manifest.apps]
        return manifest

    def _get_pages(self, manifest: Manifest, manifest_name: str) -> "Steps":
        """Get every app's, since a neighbour may need what this tile does not."""
        store = self._store

        def is_valid(pack: bytes) -> bool:
            names = []
            for name, start, end in packs.records_in(pack):
                if name not in manifest.names or name_of(packs.part_in(pack[start:end])) != name:
                    return False
                names.append(name)
            return manifest.names[store.count - FIRST_PAGE] in names

        yield from store.scan(manifest, manifest_name)
        _require_room(len(store.lacking()))
        while parts := store.lacking():
            store.add_pack((yield from self._fetch(parts, is_valid)))

    def _fetch(
        self, parts: "list[int]", is_valid: "Callable[[bytes], bool]"
    ) -> "Generator[bool, None, bytes]":
        fetcher = self._source
        if isinstance(fetcher, str):
            raise ValueError("it no longer holds the whole update")
        for _ in range(_MAX_ATTEMPTS):
            fetcher.want(parts)
            self._stall_timer.set(_STALL_MS)
            while not fetcher.pack:
                if fetcher.is_supplied:
                    self._stall_timer.set(_STALL_MS)
                elif self._stall_timer.expired():
                    fetcher.want([])
                    raise ValueError("no neighbour could pass the update on")
                yield _WAITING
            pack, fetcher.pack = fetcher.pack, b""
            if len(pack) > packs.HEAD_BYTES and is_valid(pack):
                return pack
        raise ValueError("a part of the update keeps arriving damaged")

    def _take(self, header: Header, manifest: Manifest) -> "Steps":
        outcome = self._outcome
        app = self._choose(manifest.apps)
        if not app:
            outcome.save(SKIPPED, "the update has no app for its kind of tile")
            return
        outcome.app = manifest.apps.index(app)
        change = switch.Switch(app, self._store)
        yield from change.make_plan()
        state_files = trust.anti_rollback_files(header)
        state_files[OFFER_FILE] = self._offer
        if self._source == OFFER_FILE or not change.has_changes:
            _end_the_game()
            for path, content in state_files.items():
                if files.read(path) != content:
                    files.write(path, content)
            outcome.save(UNCHANGED)
            return
        _require_room(change.blocks)
        yield from change.prepare(state_files)
        while not self.may_switch:
            yield _WAITING
        _end_the_game()
        self.flags = SWITCHING
        yield from change.apply()
        outcome.save(ON_TRIAL)
        handover.write_stage(files, handover.TRIAL)
        self.wants_restart = True

    def _choose(self, apps: "list[App]") -> "App | None":
        if self._source == ORDER_FILE:
            # The host has built the first for this very tile.
            return apps[0]
        apps = apps_for_this_tile(apps)
        for app in apps:
            if not incompatibility_of(app):
                return app
        if apps:
            raise ValueError(incompatibility_of(apps[0]))
        return None


def _end_the_game() -> None:
    """Without its map, a tile takes its saved game for ended."""
    files.remove(MAP_FILE)


def _is_header(record: bytes) -> bool:
    return len(packs.part_in(record)) == HEADER_BYTES


def _require_room(blocks: int) -> None:
    if blocks and files.free_blocks() < blocks + _SPARE_BLOCKS:
        raise OSError(_ENOSPC)


def _reason_for(error: Exception) -> str:
    if not isinstance(error, OSError):
        return str(error)
    number = error.args[0]
    return "its flash has no room" if number == _ENOSPC else f"its flash gave error {number}"
