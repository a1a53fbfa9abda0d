"""The cards that tell of a crash, and of what `build` would refuse."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from hexsim import Failure, FirmwareError
from hextools.findings import Finding
from hextools.games.ais import MindError

Card = dict[str, Any]

MOST_CARDS = 20

_HEADLINE_CHARACTERS = 500
_TRACEBACK_CHARACTERS = 8000


def grouped(failures: Iterable[Failure]) -> list[list[Failure]]:
    """The same error on the same line is one crash, whatever numbers its message holds."""
    alike: dict[tuple[str, int, str], list[Failure]] = defaultdict(list)
    for failure in failures:
        cause = failure.cause
        alike[cause.file, cause.line, cause.error].append(failure)
    return list(alike.values())


def crash_card(alike: list[Failure], zero_us: int) -> Card:
    """`zero_us` is the table's time at which the timeline starts."""
    first = alike[0]
    cause = first.cause
    return {
        "count": len(alike),
        "cell": first.tile,
        "ms": max(first.ms - zero_us // 1000, 0),
        "place": f"{PurePath(cause.file).name}, line {cause.line}" if cause.line else "",
        "summary": f"{cause.error}: {cause.message}".removesuffix(": "),
        "traceback": _full_text(cause),
    }


def refusal_card(finding: Finding) -> Card:
    return {
        "count": 0,
        "cell": None,
        "ms": 0,
        "place": f"{PurePath(finding.file).name}, line {finding.line}",
        "summary": finding.message,
        "traceback": str(finding),
    }


def abridged(card: Card) -> Card:
    text, half = card["traceback"], _TRACEBACK_CHARACTERS // 2
    return card | {
        "summary": card["summary"][:_HEADLINE_CHARACTERS],
        "traceback": text if len(text) <= 2 * half else f"{text[:half]}\n[...]\n{text[-half:]}",
    }


def _full_text(cause: FirmwareError) -> str:
    """A mind's line and position are not in its traceback."""
    return f"{cause.traceback}\n{cause}" if isinstance(cause, MindError) else cause.traceback
