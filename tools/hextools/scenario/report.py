"""A run's outcome as JSON, as JUnit XML and as lines for a person."""

from pathlib import Path
from typing import Any

from hexsim import Failure, LogLine
from hextools.findings import Finding
from hextools.scenario.playback import Outcome
from hextools.stage.stage import Stage
from hextools.system.junit import write_suite


def log_line(line: LogLine) -> str:
    return f"{line.ms / 1000:8.3f} s  {line.tile}  {line.text}"


def warning_line(warning: Finding) -> str:
    return f"hextile: {'build' if warning.is_fatal else 'warning'}: {warning}"


def warning_json(warning: Finding) -> dict[str, Any]:
    return {
        "file": warning.file,
        "line": warning.line,
        "message": warning.message,
        "fatal": warning.is_fatal,
    }


def failure_json(failure: Failure) -> dict[str, Any]:
    cause = failure.cause
    return {
        "tile": failure.tile,
        "ms": failure.ms,
        "error": cause.error,
        "message": cause.message,
        "file": cause.file,
        "line": cause.line,
        "traceback": cause.traceback,
    }


def run_json(stage: Stage) -> dict[str, Any]:
    """Return the keys that the reports of `run` and `play` share.

    Returns:
        engine: The engine that ran your own code or, if there was none, the shipped app.
        sample: Null, unless only a sample of the tiles ran on MicroPython. It then has their number
            as `tiles`, and the number of all as `of`.
        sim_seconds: The simulated time that passed.
        frames_sent: How many frames left a face that touched another tile.
        frames_lost: How many of those never arrived.
        trace_hash: A digest of every frame and its time.
    """
    table = stage.table
    return {
        **stage.engine_use.to_json(),
        "sim_seconds": table.seconds,
        "frames_sent": table.frames_sent,
        "frames_lost": table.frames_lost,
        "trace_hash": table.trace_hash,
    }


def to_json(stage: Stage, outcome: Outcome) -> dict[str, Any]:
    """Return the report of `run --json`.

    Returns:
        ok: Whether everything held.
        log: The `tile`, `ms` and `text` of the last 100,000 printed lines, within 16 MiB.
        log_lines_dropped: How many earlier lines `log` leaves out. `--trace` records them all.
        failures: Each has `tile`, `ms`, `error` (the exception's name), `message`, `file`, `line`
            and `traceback`.
        warnings: Each has `file`, `line`, `message`, and `fatal` if `build` would refuse it.
        expectations: Each has `name`, `ok` and `problem`.
        breach: Null, or the `invariant`, `message`, `ms` and `tile` of the first broken invariant.
            That includes `engines-agree` and, with `--real`, `board-stays`.
        repairs: The reason for each time that recovery had to start a new game.
        start_ms: The table's time at the scenario's second 0. Every `ms` is the table's time.
    """
    table, breach = outcome.table, outcome.breach
    return {
        "ok": outcome.ok,
        "log": [{"tile": line.tile, "ms": line.ms, "text": line.text} for line in table.log],
        "log_lines_dropped": table.log.dropped,
        "failures": list(map(failure_json, table.failures)),
        "warnings": list(map(warning_json, outcome.warnings)),
        "expectations": [
            {"name": check.name, "ok": not check.problem, "problem": check.problem}
            for check in outcome.checks
        ],
        "breach": vars(breach) if breach else None,
        "repairs": outcome.repairs,
        "start_ms": stage.start_us // 1000,
        **run_json(stage),
    }


def summary(stage: Stage, outcome: Outcome) -> str:
    table, checks = outcome.table, outcome.checks
    parts = [
        f"{len(table.tiles):,} tiles ran {table.seconds:g} s",
        f"{table.frames_sent:,} frames sent, {table.frames_lost:,} lost",
    ]
    if checks:
        parts.append(f"{sum(not c.problem for c in checks)} of {len(checks)} expectations held")
    if count := len(outcome.cautions):
        parts.append(f"{count} warning{'s' * (count > 1)}")
    parts += [f"game restarted: {reason}" for reason in outcome.repairs]
    parts += stage.engine_use.caveats
    return f"{'ok' if outcome.ok else 'failed'}: {'; '.join(parts)}"


def write_junit(path: Path, name: str, stage: Stage, outcome: Outcome) -> None:
    """One test case for the firmware, one for a game's invariants and one for each expectation."""
    crashes = [f"{failure}\n{failure.cause.traceback}" for failure in outcome.table.failures]
    cases = [("no firmware fails", "\n".join(crashes) or None)]
    if outcome.refusals:
        cases.append(("it can be built", "\n".join(map(str, outcome.refusals))))
    if outcome.is_strict:
        cases.append(("no warnings", "\n".join(map(warning_line, outcome.cautions)) or None))
    if stage.ledger or outcome.breach:
        breach = outcome.breach
        cases.append(("invariants hold", f"{breach.invariant}: {breach}" if breach else None))
    cases += [(check.name, check.problem) for check in outcome.checks]

    log = outcome.table.log
    gap = [f"hextile: the first {log.dropped:,} lines are left out"] if log.dropped else []
    write_suite(path, name, {name: cases}, "\n".join([*gap, *map(log_line, log)]))
