import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from hextools.commands import _options as options
from hextools.commands._junit import JunitCommand
from hextools.commands._outputs import independent_outputs
from hextools.system.printing import complain, echo

Command = JunitCommand


def run(
    context: typer.Context,
    what: Annotated[
        str,
        typer.Argument(
            metavar="SKETCH.py|SCENARIO.toml|APP",
            help="A sketch, a scenario, or an app such as hexxagon or selftest. A sketch or an "
            "app runs on hex:1, or on its game's usual board.",
        ),
    ],
    seconds: Annotated[
        float | None,
        typer.Option(
            help="How many simulated seconds to run for. The default is 10, or the scenario's own."
        ),
    ] = None,
    layout: options.Layout = None,
    seed: options.Seed = None,  # type: ignore[assignment]
    engine: options.EngineOrBoth = None,
    heap: options.Heap = None,
    cpu: options.Cpu = None,
    link: options.Link = None,  # type: ignore[assignment]
    loss: options.Loss = None,  # type: ignore[assignment]
    trace: options.Trace = None,
    gif: options.Gif = None,
    html: options.Html = None,
    junit: Annotated[
        Path | None,
        typer.Option(
            dir_okay=False,
            help="Write a JUnit XML report, with a test case each for the firmware, a game's "
            "invariants, code that build would refuse, warnings under --strict, and every "
            "expectation. An earlier report is removed first, so a run that is refused or "
            "cut short leaves none.",
        ),
    ] = None,
    as_json: options.Json = False,
    board: options.Board = None,
    strict: options.Strict = False,
    repl: Annotated[
        bool,
        typer.Option(
            "--repl",
            help="Run the code in a scenario's repl actions. Give it only for a file that you "
            "trust.",
        ),
    ] = False,
    real: options.Real = None,
    real_at: options.RealAt = None,
) -> None:
    """Run a sketch or a scenario on simulated tiles.

    Options override a scenario's own settings. What tiles print is shown as it happens. The first
    firmware failure ends the run. The exit status is 1 if firmware, an invariant or an expectation
    failed, or if build would refuse the code.
    """
    from hextools.scenario import Playback, report
    from hextools.scenario.inputs import inputs_of
    from hextools.scenario.parity import run_against_cpython
    from hextools.scenario.review import warnings_of
    from hextools.scenario.target import Target
    from hextools.share.recorder import require_html_suffix, sharing
    from hextools.system.junit import require_junit_path
    from hextools.system.outfile.paths import require_outputs
    from hextools.trace.files import recording_files, require_recording_suffixes
    from hextools.trace.tail import following_log

    if junit:
        require_junit_path(junit)
    settings = options.of_the_table(context)
    if on_both := engine == "both":
        settings["engine"] = "micropython"
    if on_both and real:
        raise typer.BadParameter(
            "a real board's run cannot be repeated", param_hint="--engine both"
        )
    target = Target.find(what, repl=repl, **settings)
    require_recording_suffixes(trace, gif)
    require_html_suffix(html)
    outputs = {"--trace": trace, "--gif": gif, "--html": html, "--junit": junit}
    require_outputs(outputs, inputs_of(target))
    with independent_outputs(*outputs.values()) as attempt:
        boards = options.connect_real(context)
        with target.explaining():
            playback = Playback(
                target.scenario, target.folder, draws=True, allows_repl=repl, **boards.stage_options
            )
            boards.require_seated(playback.stage)
            warnings = warnings_of(target.scenario, target.folder)
            stage = playback.stage
            printing = following_log(stage.table, lambda line: echo(report.log_line(line)))
            recorder = recording_files(stage.table, trace, gif, attempt)
            shared = sharing(stage, html, target.name, attempt)
            with shared as problems, recorder, nullcontext() if as_json else printing:
                outcome = (
                    run_against_cpython(playback, target.folder) if on_both else playback.run()
                )
                outcome.warnings, outcome.is_strict = warnings, strict
                outcome.breach = outcome.breach or boards.breach(stage)
                problems += outcome.problems

        for warning in outcome.cautions:
            echo(report.warning_line(warning), err=True)
        for failure in outcome.table.failures[:1]:
            echo(failure.cause.traceback, err=True)
        for name, message in outcome.problems:
            prefix = "" if name == "no-exception" else f"{name}: "
            complain(f"{prefix}{message}")
        if as_json:
            echo(json.dumps(report.to_json(stage, outcome) | boards.to_json()))
        else:
            echo("\n".join([report.summary(stage, outcome), *boards.lines()]))
        if junit:
            with attempt():
                report.write_junit(junit, target.name, stage, outcome)
        if not outcome.ok:
            raise typer.Exit(1)
