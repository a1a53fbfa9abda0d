import json
from pathlib import Path
from textwrap import fill
from typing import Annotated, Any

import typer

from hextools.commands import _options as options
from hextools.commands._outputs import independent_outputs
from hextools.system.printing import complain, echo, shell_path

_FAILURES_SHOWN = 20


def sweep(
    context: typer.Context,
    what: Annotated[
        str,
        typer.Argument(
            metavar="[GAME|SCENARIO.toml|SKETCH.py|updates]",
            help="The game, scenario or sketch to sweep. The word updates sweeps the spreading "
            "of an app instead.",
        ),
    ] = "hexxagon",
    seeds: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many seeds to run.")] = 100,
    first_seed: Annotated[int, typer.Option(help="The seed to count up from.")] = 0,
    layout: options.Layout = None,
    link: options.Link = None,  # type: ignore[assignment]
    engine: options.Engine = None,
    heap: options.Heap = None,
    out: Annotated[
        Path,
        typer.Option(
            file_okay=False, metavar="DIR", help="The folder in which failing scenarios are saved."
        ),
    ] = Path("sweep-failures"),
    shrink: Annotated[
        int, typer.Option(min=0, help="How many failures of each invariant to shrink.")
    ] = 3,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
    board: options.Board = None,
    strict: options.Strict = False,
    players: Annotated[
        str | None,
        typer.Option(
            metavar="SEATS",
            help="Who plays, as in mind:my.py,2. By default each seed draws its players.",
        ),
    ] = None,
) -> None:
    """Run many seeds under random faults, and save each failure as a short scenario."""
    from hextools.scenario.inputs import inputs_of
    from hextools.scenario.report import warning_json, warning_line
    from hextools.scenario.review import warnings_of
    from hextools.scenario.target import Target
    from hextools.sweep import Subject, run_sweep
    from hextools.sweep.updates import SKETCHES, Updates

    is_updates = what == "updates"
    first_app = str(SKETCHES / "old.py")
    target = Target.find(first_app if is_updates else what, **options.of_the_table(context))
    subject = Updates(target.scenario) if is_updates else Subject.of(target)
    with independent_outputs(out) as attempt:
        with target.explaining():
            warnings = warnings_of(target.scenario, target.folder)
            result = run_sweep(
                subject,
                range(first_seed, first_seed + seeds),
                out / (what if is_updates else target.name),
                shrink=shrink,
                workers=workers,
                scheduler=scheduler,
                inputs=inputs_of(target),
                attempt=attempt,
            )
        for warning in warnings:
            echo(warning_line(warning), err=True)
        report = result.to_json() | {"warnings": list(map(warning_json, warnings))}
        # `updates` has no code of the user's, so its engine is worth a word only if they chose it.
        caveats = (
            result.engine_use.caveats if result.engine_use and (engine or not is_updates) else []
        )
        if any(warning.is_fatal for warning in warnings):
            caveats.append("the sweep fails whatever its seeds do, since build refuses the code")
        echo(json.dumps(report) if as_json else "\n".join(_lines(report, caveats)))
        if result.ending.trouble:
            complain(result.ending.trouble)
        if result.failed or any(strict or warning.is_fatal for warning in warnings):
            raise typer.Exit(1)
        if result.ending.is_early:
            raise typer.Exit(options.INTERRUPTED if result.ending.interrupted else 2)


def _lines(report: dict[str, Any], caveats: list[str]) -> list[str]:
    lines = []
    for failure in report["failed"][:_FAILURES_SHOWN]:
        lines.append(f"seed {failure['seed']} breaks {failure['invariant']}: {failure['message']}")
        if failure["scenario"]:
            lines.append(f"  hextile run {shell_path(failure['scenario'])}")
        if failure["html"]:
            lines.append(f"  or open {shell_path(failure['html'])}")
    depth = {"met a game a quarter played": "deep_runs", "saw a game to its end": "finished_runs"}
    for title, counts in (
        ("Faults", report["faults"]),
        ("Seeds that", {words: report[key] for words, key in depth.items()}),
        ("Games lost", report["lost_games"]),
        ("Settled moves lost", report["lost_moves"]),
        ("Games restarted", report["repairs"]),
    ):
        if listed := ", ".join(f"{kind}\0{count:,}" for kind, count in counts.items() if count):
            lines.append(fill(f"{title}: {listed}", 100, subsequent_indent="  ").replace("\0", " "))
    lines += [f"Note: {caveat}." for caveat in caveats]
    moves = f", {report['moves']:,} moves refereed" if report["moves"] else ""
    verdict = f"{report['runs']:,} seeds ran{moves}, {len(report['failed']):,} failed."
    return [*lines, f"Interrupted: {verdict}" if report["interrupted"] else verdict]
