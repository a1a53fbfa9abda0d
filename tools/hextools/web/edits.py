"""Notices when a sketch, or a module that it imports, is saved."""

from asyncio import Event
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from watchfiles import awatch

from hexsim import Firmware
from hexsim.bundle import modules_of


async def watch_sketches(
    sketches: Collection[Firmware], on_save: Callable[[], None], stop: Event
) -> None:
    sources = _sources(sketches)
    while sources and not stop.is_set():
        # Folders, since many editors save by replacing the file.
        folders = {path.parent for path in sources if path.parent.is_dir()}
        async for changes in awatch(*folders, recursive=False, stop_event=stop, watch_filter=None):
            sources |= _sources(sketches)
            if any(Path(path) in sources for _, path in changes):
                on_save()
            if any(path.parent not in folders and path.is_file() for path in sources):
                break


def _sources(sketches: Collection[Firmware]) -> set[Path]:
    found: set[Path] = set()
    for sketch in sketches:
        # A file may be gone for a moment while it is saved.
        with suppress(OSError):
            found.update(modules_of(sketch).values())
    return found
