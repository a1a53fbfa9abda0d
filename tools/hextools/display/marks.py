"""The marks on a timeline."""

from collections.abc import Iterable

from hextools.stage.stage import Action, Stage

Mark = tuple[int, str]
"""A time in ms from the stage's second 0, and `hand`, `move` or `crash`."""


def marks_of(stage: Stage, future: Iterable[Action] = ()) -> set[Mark]:
    start_ms = stage.start_us // 1000
    records = stage.ledger.records.values() if stage.ledger else ()
    entries = (entry for record in records for entry in record.entries.values())
    actions = (each for each in (*stage.done, *future) if each.do != "release")
    return {
        *((entry.born_us // 1000 - start_ms, "move") for entry in entries if entry.parent),
        *((failure.ms - start_ms, "crash") for failure in stage.table.failures),
        *((round(action.at * 1e6) // 1000, "hand") for action in actions),
    }
