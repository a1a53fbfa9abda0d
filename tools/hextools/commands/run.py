import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from hextools.commands._options import (
    CpuOption,
    EngineOption,
    HeapOption,
    JsonOption,
    LayoutOption,
    LinkOption,
    LossOption,
    SeedOption,
)
from hextools.commands._recording import GifOption, TraceOption


def run(
    what: Annotated[str, typer.Argument(metavar="SKETCH.py|SCENARIO.toml|APP")],
    seconds: Annotated[
        float | None, typer.Option(help="Simulated time to run for: 10, or the scenario's own.")
    ] = None,
    layout: LayoutOption = None,
    seed: SeedOption = None,  # type: ignore[assignment]
    engine: EngineOption = None,
    heap: HeapOption = None,
    cpu: CpuOption = None,
    link: LinkOption = None,  # type: ignore[assignment]
    loss: LossOption = None,  # type: ignore[assignment]
    trace: TraceOption = None,
    gif: GifOption = None,
    junit: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write the result here as JUnit XML.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run any firmware, or a scenario. Options override a scenario's own settings."""
    from hextools.scenario import Stage, report, run_stage
    from hextools.scenario.target import Target
    from hextools.trace import recording
    from hextools.trace.tail import following_log

    if junit:
        report.require_junit_path(junit)
    target = Target.find(
        what,
        seconds=seconds,
        layout=layout,
        seed=seed,
        engine=engine and engine.value,
        heap=heap,
        cpu=cpu and cpu.value,
        link=link and link.value,
        loss=loss,
    )
    with target.explaining():
        stage = Stage(target.scenario, target.folder)
        printing = following_log(stage.table, lambda line: typer.echo(report.log_line(line)))
        with recording(stage.table, trace, gif), nullcontext() if as_json else printing:
            outcome = run_stage(stage)

    if junit:
        report.write_junit(junit, target.name, stage, outcome)
    for failure in outcome.table.failures[:1]:
        typer.echo(report.printable(failure.cause.traceback), err=True)
    for name, message in outcome.problems:
        prefix = "" if name == "no-exception" else f"{name}: "
        typer.echo(report.printable(f"hextile: {prefix}{message}"), err=True)
    typer.echo(json.dumps(report.to_json(stage, outcome)) if as_json else report.summary(outcome))
    if not outcome.ok:
        raise typer.Exit(1)
