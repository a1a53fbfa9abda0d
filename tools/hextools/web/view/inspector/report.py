"""The Tile tab. Whatever firmware wrote is cut to a length."""

from collections.abc import Collection, Iterable
from typing import Any

from hexsim import LogLine, SimTile
from hextools.checks.readout import Readout
from hextools.display.sleep import is_asleep
from hextools.web.table.live import LiveTable
from hextools.web.view.inspector.devices import describe_devices
from hextools.web.view.inspector.frames import describe_face

_LINE_CHARACTERS = 500
_FILE_BYTES = 2048
_MOST_FILES = 200
_HEADINGS = ("east", "south-east", "south-west", "west", "north-west", "north-east")


def report_on(tile: SimTile, live: LiveTable, opened: Collection[str]) -> dict[str, Any]:
    """Only the files that are `opened` come with their contents."""
    return {
        "id": tile.number,
        "facts": _facts(tile),
        "heap": live.heaps.describe(tile),
        "faces": [describe_face(tile, face, live) for face in range(6)],
        "pins": _pins(tile),
        "devices": describe_devices(tile),
        "files": [
            {"name": name, "bytes": len(data), "text": _start_of(data) if name in opened else ""}
            for name, data in sorted(tile.files.items())[:_MOST_FILES]
        ],
        "log": log_lines(live.lines_of(tile), live),
    }


def log_lines(lines: Iterable[LogLine], live: LiveTable) -> list[dict[str, Any]]:
    start_ms = live.stage.start_us // 1000
    return [
        {"cell": line.tile, "ms": max(line.ms - start_ms, 0), "text": line.text[:_LINE_CHARACTERS]}
        for line in lines
    ]


def _facts(tile: SimTile) -> list[tuple[str, str]]:
    seen = Readout(tile)
    state = "running" if seen.phase == "off" else seen.phase
    if is_asleep(tile):
        state = "asleep; a click wakes it"
    facts = [
        ("Firmware", tile.firmware.name),
        ("State", state if tile.machine else "crashed" if tile.error else "off"),
        ("Boots", str(tile.boots)),
        ("Tile number", str(tile.number)),
        ("Face 0 points", _HEADINGS[tile.rotation]),
        ("Clock", f"{tile.clock_error:+.2%}"),
    ]
    if seen.cell is not None:
        facts += [
            ("Map cell", str(seen.cell)),
            ("Map heading", str(seen.heading)),
            ("Barrier", "settled" if seen.settled else "waiting"),
        ]
    if version := seen.version:
        facts += [
            ("Game", f"{version.wave:04x}{version.name:04x}"),
            ("Version", f"ply {version.ply}"),
            ("Digest", f"{version.digest:04x}"),
        ]
    return facts


def _pins(tile: SimTile) -> list[dict[str, Any]]:
    pins = tile.board.pins
    return [
        {
            "number": number,
            "name": pins.pinout.label(number),
            "mode": state.mode,
            "value": state.value,
            "hertz": state.freq,
            "duty": state.duty_u16,
            "applied": pins.applied.get(number),
        }
        for number, state in pins.in_use().items()
    ]


def _start_of(data: bytes) -> str:
    text = data[:_FILE_BYTES].decode(errors="backslashreplace")
    if not "".join(text.split()).isprintable():
        text = data[:_FILE_BYTES].hex(" ")
    return text + ("\n[...]" if len(data) > _FILE_BYTES else "")
