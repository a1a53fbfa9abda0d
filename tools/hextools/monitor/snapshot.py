"""A table's map as the JSON object of `--json`. The views show the same figures.

It has `tiles` and `worst_link`, which is a pair of cells or null. A scenario adds `engine` and
`sample`. What is not known is null, as heap and time are on cpython. Each tile has:

    serial, cell, board, app  The serial is in hex, and a cell is [q, r].
    build                     The hash of the app's files, as in hextile.app.
    running                   False while a crash has stopped the app.
    uptime_s, reboots         Since the app last started, and how many starts came before.
    free_heap_bytes           With the agent loaded.
    worst_tick_ms             The longest pass since then, the agent's own included.
    last_crash                `file`, `line` and `error`, or null. A board's hang has no place.
    silent_s                  Since its last report.
    faces                     Six, in order, each with the keys below.

    face, towards  Its number, and the cell that it points at.
    neighbour      "watched", "unwatched" for a tile with no agent, or null.
    good, damaged  Frames that have arrived since the agent was loaded, the agents' own included.
    resent         Datagrams sent again, because they were lost or the neighbour had no room.
    loss           The share of the neighbour's last thousand or two that did not arrive whole.
"""

import re
from typing import Any

from hextools.monitor.table_map import PlacedTile, TableMap
from hexwatch.records import NOBODY, UNWATCHED

_PLACE = re.compile(r"(.+?):(\d{1,9}) (.*)", re.DOTALL)
_NEIGHBOURS = {NOBODY: None, UNWATCHED: "unwatched"}


def snapshot(table_map: TableMap, now_s: float) -> dict[str, Any]:
    worst = table_map.worst
    return {
        "tiles": [tile_json(tile, now_s) for tile in table_map.tiles.values()],
        "worst_link": sorted([list(worst.sender), list(worst.receiver)]) if worst else None,
    }


def tile_json(tile: PlacedTile, now_s: float) -> dict[str, Any]:
    agent, about = tile.agent, tile.agent.about
    assert about
    return {
        "serial": about.serial,
        "cell": list(tile.cell),
        "board": about.board,
        "app": about.app,
        "build": about.build or None,
        "running": not about.state,
        "uptime_s": None if agent.booted_s is None else int(now_s - agent.booted_s),
        "reboots": max(int(about.boots) - 1, 0) if about.boots.isdecimal() else None,
        "free_heap_bytes": agent.free_bytes,
        "worst_tick_ms": None if agent.worst_tick_us is None else agent.worst_tick_us / 1000,
        "last_crash": _crash_json(about.crash) if about.crash else None,
        "silent_s": round(now_s - agent.last_s, 1),
        "faces": [_face_json(tile, index) for index in range(6)],
    }


def _crash_json(crash: str) -> dict[str, Any]:
    if found := _PLACE.fullmatch(crash):
        return {"file": found[1], "line": int(found[2]), "error": found[3]}
    return {"file": None, "line": None, "error": crash}


def _face_json(tile: PlacedTile, index: int) -> dict[str, Any]:
    face = tile.agent.faces[index]
    counts = {
        "neighbour": _NEIGHBOURS.get(face.touching, "watched"),
        "good": face.good,
        "damaged": face.damaged,
        "resent": face.resent,
        "loss": round(face.lost / face.expected, 3) if face.expected else None,
    }
    told = counts if face.reported_s is not None else dict.fromkeys(counts)
    return {"face": index, "towards": list(tile.beyond(index)), **told}
