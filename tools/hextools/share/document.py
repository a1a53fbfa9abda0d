"""Gathers what a shared run shows. web/static/shared/run.js reads it."""

from collections.abc import Iterable
from typing import Any

from hextools.display.cards import MOST_CARDS, Card, abridged, crash_card, grouped
from hextools.display.marks import marks_of
from hextools.display.recording import FRAME_US, Recording
from hextools.share.bundle import bundled
from hextools.share.packing import pack_frames, pack_json
from hextools.share.paths import PathRemover
from hextools.stage.stage import Stage

Problem = tuple[str, str]
"""The name of a check that failed, and its message."""

_BYTES_A_MINUTE = 1_990_000
_MOST_BYTES = 10 * _BYTES_A_MINUTE
_LOG_LINES = 10_000
_LOG_BYTES = 500_000
_LINE_CHARACTERS = 500
_MARK_PLACES = 2000
# Room for the one note that depends on how much room is left.
_NOTE_BYTES = 200


def shared_page(
    title: str,
    stage: Stage,
    recording: Recording,
    problems: Iterable[Problem] = (),
    zero_us: int = 0,
) -> str:
    """Return the run so far. `zero_us` is the table's time at the recording's 0."""
    end_us = stage.table.now_us - zero_us
    remover = PathRemover(stage)
    log, dropped = _log(stage, zero_us, remover)
    cards = _cards(stage, problems, zero_us)
    notes = []
    shift_ms = (stage.start_us - zero_us) // 1000
    if shift_ms and cards:
        notes.append(f"A scenario's seconds count from the game's start, at {shift_ms / 1000:g} s.")
    if dropped:
        notes.append(f"The log leaves out its first {dropped:,} lines.")
    if len(cards) > MOST_CARDS:
        notes.append(f"{len(cards) - MOST_CARDS:,} more failures are left out.")
    count = len(stage.layout.cells)
    about = {
        "title": remover.remove(title),
        "detail": f"{count:,} tile{'s' * (count != 1)}, seed {stage.setup.seed}",
        "log": log,
        "crashes": [abridged(remover.remove_within(card)) for card in cards[:MOST_CARDS]],
        "marks": _marks(stage, shift_ms, end_us // 1000),
    }
    parts: dict[str, Any] = {"about": pack_json(about), "notes": notes}
    most_bytes = min(max(_BYTES_A_MINUTE * end_us // 60_000_000, _BYTES_A_MINUTE), _MOST_BYTES)
    room = most_bytes - len(bundled(parts).encode()) - _NOTE_BYTES
    step_us, frames = pack_frames(recording, end_us, room)
    if step_us > FRAME_US:
        notes.append(f"To keep this file small, it has a frame every {step_us // 1000} ms.")
    return bundled(parts | frames)


def _cards(stage: Stage, problems: Iterable[Problem], zero_us: int) -> list[Card]:
    crashes = [crash_card(alike, zero_us) for alike in grouped(stage.table.failures)]
    blank = {"count": 0, "cell": None, "ms": 0, "place": "", "traceback": ""}
    return crashes + [
        blank | {"summary": message, "caption": f"Failed: {name}", "traceback": message}
        for name, message in problems
        if name != "no-exception"
    ]


def _marks(stage: Stage, shift_ms: int, end_ms: int) -> list[dict[str, Any]]:
    """Marks that would be drawn on top of each other are one."""
    marks = sorted((ms + shift_ms, kind) for ms, kind in marks_of(stage))
    placed = {(ms * _MARK_PLACES // max(end_ms, 1), kind): ms for ms, kind in marks if ms >= 0}
    return [{"ms": ms, "kind": kind} for (_, kind), ms in placed.items()]


def _log(stage: Stage, zero_us: int, remover: PathRemover) -> tuple[list[dict[str, Any]], int]:
    """Return the last lines, and how many came before them."""
    log = stage.table.log
    lines: list[dict[str, Any]] = []
    size = 0
    for line in reversed(log):
        text = remover.remove(line.text)
        if len(text) > _LINE_CHARACTERS:
            text = text[:_LINE_CHARACTERS] + "…"
        size += len(text.encode(errors="backslashreplace"))
        if size > _LOG_BYTES or len(lines) == _LOG_LINES:
            break
        lines.append({"cell": line.tile, "ms": max(line.ms - zero_us // 1000, 0), "text": text})
    lines.reverse()
    # A line that lacks its newline stands last, however old it is.
    lines.sort(key=lambda line: line["ms"])
    return lines, log.dropped + len(log) - len(lines)
