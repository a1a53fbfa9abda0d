"""The Debug tab: a tile's variables as far as a page has opened them, and what was typed."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any

from hexsim import InputError, SimTile
from hexsim.inspection import row_at, rows_of
from hextools.stage.stage import Stage
from hextools.web.table.live import LiveTable
from hextools.web.table.probes.values import colors_of, with_colors
from hextools.web.table.probes.watches import Watch

_MOST_ROWS = 1000
_MOST_REPLIES = 50
_REPLY_CHARACTERS = 4000


def variables(tile: SimTile, opened: Collection[str]) -> list[dict[str, Any]] | str:
    """Return the rows of the tree from top to bottom, or why there are none."""
    colors = colors_of(tile)

    def below(path: str, depth: int) -> Iterator[dict[str, Any]]:
        for row in rows_of(tile, path):
            [text] = with_colors(row.path, [row.text], colors)
            shown = {"name": row.name, "path": row.path, "kind": row.kind, "text": text}
            yield shown | {"canOpen": row.can_open, "depth": depth}
            if row.can_open and row.path in opened:
                yield from below(row.path, depth + 1)

    try:
        return list(islice(below("", 0), _MOST_ROWS))
    except InputError as error:
        return str(error)


def watched(watches: Iterable[Watch], live: LiveTable) -> list[dict[str, Any]]:
    def reading(watch: Watch) -> dict[str, Any]:
        try:
            tile = live.stage.places.find(watch.tile)
            [text] = with_colors(watch.path, [row_at(tile, watch.path).text], colors_of(tile))
        except InputError as error:
            return {"text": str(error), "missing": True}
        return {"text": text}

    def last_change(watch: Watch) -> dict[str, Any]:
        change = live.watcher.last_change(watch)
        return {"change": change and {"us": change.at_us, "by": change.by}}

    return [asdict(watch) | reading(watch) | last_change(watch) for watch in watches]


def replies(tile: SimTile, stage: Stage) -> list[dict[str, str]]:
    """A page names a tile by its number, and a file by its cell."""
    return [
        {"code": typed.code, "reply": reply[:_REPLY_CHARACTERS]}
        for typed, reply in stage.replies
        if typed.tile in (tile.number, tile.cell)
    ][-_MOST_REPLIES:]
