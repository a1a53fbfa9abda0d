"""The files that make a cabled tile try an app, and then spread it."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress

from hexboot.handover import ASKED, STAGE_FILE
from hexbuild.errors import InputError
from hexbuild.firmware import Firmware
from hexloader import packs
from hexloader.checksums import checksum_of
from hexloader.header import make_header
from hexloader.manifest import AI_TILE, ANY_TILE, BOARD_TILE
from hexloader.paths import ORDER_FILE, is_module
from hextools.boards import Board
from hextools.games.ais import is_ai_app
from hextools.games.registry import games_of
from hextools.spreading.builds import EVERY_ARM, Build, build
from hextools.spreading.manifest import make_manifest, pages_in


def offered_apps(app: Firmware) -> dict[Firmware, str]:
    """Return what spreads when `app` does, with the role of the tiles that take each."""
    for game in games_of(app.name):
        if app == game.app:
            return {app: BOARD_TILE, game.ai_app: AI_TILE}
        if is_ai_app(game, app):
            return {app: AI_TILE}
    return {app: ANY_TILE}


def order_files(
    app: Firmware,
    board: Board,
    present: Mapping[str, str],
    issued_ms: int,
    *,
    source: bool = False,
    architecture: str | None = None,
    secret: bytes | None = None,
) -> dict[str, bytes]:
    """Return what to write, in order, to a tile whose files have the hashes in `present`.

    Raises:
        InputError: The app cannot spread.
    """
    builds = list(_builds(app, board, source, architecture))
    manifest, pages = make_manifest(builds)
    # A module that does not change is there however the trial ends.
    held = {
        page
        for path, content in builds[0][1].files.items()
        if is_module(path) and present.get(path) == checksum_of(content)
        for page in pages_in(content)
    }
    return {
        **dict(_pack_files([manifest, *(page for page in pages if page not in held)])),
        ORDER_FILE: make_header(manifest, issued_ms, secret) + manifest,
        STAGE_FILE: f"{ASKED}\n".encode(),
    }


def _pack_files(parts: list[bytes]) -> Iterator[tuple[str, bytes]]:
    records = list(map(_record_of, parts))
    while records:
        pack = packs.make_pack(records)
        del records[: len(list(packs.records_in(pack)))]
        yield packs.file_for(pack)


def _record_of(part: bytes) -> bytes:
    deflated = zlib.compress(part, level=9, wbits=-packs.WINDOW_BITS)
    is_worth_it = len(deflated) + packs.HEAD_BYTES <= len(part)
    return packs.make_record(part, deflated if is_worth_it else b"")


def _builds(
    app: Firmware, board: Board, source: bool, architecture: str | None
) -> Iterator[tuple[str, Build]]:
    for firmware, role in offered_apps(app).items():
        own = build(firmware, board, architecture, source)
        yield role, own
        # Most tiles are Arms, whatever the one on the cable is. A library may lack that build.
        with suppress(InputError):
            if (for_arms := build(firmware, board, EVERY_ARM, source)).files != own.files:
                yield role, for_arms
