import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hextools.commands import _options as options
from hextools.commands._junit import JunitCommand
from hextools.commands._outputs import independent_outputs
from hextools.system.printing import complain, echo, printable

if TYPE_CHECKING:
    from hextools.budget import Report
    from hextools.system.outfile import Attempt

Command = JunitCommand


def budget(
    target: Annotated[
        str,
        typer.Argument(
            metavar="[GAME|SKETCH.py|SCENARIO.toml]",
            show_default=False,
            help="The game, sketch or scenario to measure.",
        ),
    ] = "hexxagon",
    heap: options.HeapLimit = None,
    board: Annotated[
        str | None,
        typer.Option(
            "--board",
            metavar="BOARD",
            help="Also count the heap that this board's port takes, and fail unless everything "
            "fits that board.",
        ),
    ] = None,
    limits_file: Annotated[
        Path | None,
        typer.Option(
            "--limits", metavar="FILE", help="Fail if a figure is over its limit in this TOML file."
        ),
    ] = None,
    layout: options.Layout = None,
    seed: options.Seed = None,  # type: ignore[assignment]
    link: options.Link = None,  # type: ignore[assignment]
    loss: options.Loss = None,  # type: ignore[assignment]
    seconds: Annotated[
        float | None,
        typer.Option(help="How many simulated seconds to run a sketch for. The default is 20."),
    ] = None,
    sample: Annotated[int, typer.Option(min=1, help="How many board tiles to measure.")] = 8,
    profile: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            dir_okay=False,
            help="Show the time by function and line, and write it here for speedscope.",
        ),
    ] = None,
    baseline_file: Annotated[
        Path | None,
        typer.Option(
            "--baseline",
            metavar="FILE",
            help="Fail if a figure has grown since this earlier --json report.",
        ),
    ] = None,
    tolerance: Annotated[
        str | None,
        typer.Option(
            metavar="PERCENT",
            help="How much a figure may grow beyond the baseline. The default is 2%.",
        ),
    ] = None,
    junit: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write the result here as JUnit XML."),
    ] = None,
    markdown: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write a pull request's comment here."),
    ] = None,
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write a page with charts here."),
    ] = None,
    frozen: Annotated[
        bool, typer.Option("--frozen", help="Measure with the code frozen into the firmware.")
    ] = False,
    engine: Annotated[str, typer.Option(hidden=True)] = "micropython",
    as_json: options.Json = False,
    mind: options.Mind = None,
) -> None:
    """Measure a program's memory and time, and check them against limits."""
    from rich.console import Console
    from rich.text import Text

    from hexsim import InputError
    from hextools.budget import Baseline, Limits, measure, read_limits, text
    from hextools.budget.baseline import DEFAULT_TOLERANCE
    from hextools.budget.profile import write_speedscope
    from hextools.system.junit import require_junit_path
    from hextools.system.outfile.paths import require_outputs

    if engine != "micropython":
        raise InputError("budgets are measured on the micropython engine; leave --engine out")
    if tolerance is not None and not baseline_file:
        raise InputError("--tolerance is for a comparison; give --baseline too")
    if junit:
        require_junit_path(junit)
    outputs = {"--profile": profile, "--junit": junit, "--markdown": markdown, "--html": html}
    require_outputs(outputs, _inputs(target, [limits_file, baseline_file], layout, board, mind))
    with independent_outputs(*outputs.values()) as attempt:
        percent = DEFAULT_TOLERANCE if tolerance is None else tolerance
        baseline = Baseline(baseline_file, percent) if baseline_file else None
        limits = read_limits(limits_file) if limits_file else Limits()
        if heap is not None:
            limits = limits.overridden(heap_bytes=heap)
        with Console(stderr=True).status("starting") as status:
            report = measure(
                target,
                limits,
                layout=layout,
                seed=seed,
                link=link and link.value,
                loss=loss,
                seconds=seconds,
                sample=sample,
                profile=profile is not None,
                on_progress=lambda news: status.update(Text(printable(news))),
                board=board,
                mind=mind,
                baseline=baseline,
                frozen=frozen,
            )

        echo(json.dumps(report.to_json()) if as_json else "\n".join(text.lines_of(report)))
        if profile and report.profiles:
            with attempt():
                write_speedscope(report.profiles, profile)
        if junit or markdown or html:
            _write_for_ci(report, attempt, _folders(target, board, mind), junit, markdown, html)
        if report.failure:
            echo(report.failure.cause.traceback, err=True)
        for problem in report.problems:
            complain(problem)
        if not report.ok:
            raise typer.Exit(1)


def _write_for_ci(
    report: "Report",
    attempt: "Attempt",
    folders: Iterator[Path],
    junit: Path | None,
    markdown: Path | None,
    html: Path | None,
) -> None:
    from hextools.budget.ci.junit import write_junit
    from hextools.budget.ci.markdown import write_markdown
    from hextools.budget.ci.paths import shortener

    shorten = shortener(folders)
    if junit:
        with attempt():
            write_junit(report, junit, shorten)
    if markdown:
        with attempt():
            write_markdown(report, markdown, shorten)
    if html:
        from hextools.budget.ci.page import write_page

        with attempt():
            write_page(report, html, shorten)


def _folders(target: str, board: str | None, mind: str | None) -> Iterator[Path]:
    """Yield the folders of the files that a report may name."""
    from hextools.apps import find_mind
    from hextools.scenario.review import firmwares_of
    from hextools.scenario.target import Target

    found = Target.find(target)
    firmwares = firmwares_of(found.scenario, found.folder)
    for firmware in firmwares + ([find_mind(target, mind).app] if mind else []):
        yield firmware.root
        yield from (path.parent for _, path in firmware.borrowed)
    yield from (found.folder, Path(board or "").parent)


def _inputs(
    target: str, files: list[Path | None], layout: str | None, board: str | None, mind: str | None
) -> Iterator[Path]:
    from hextools.apps import find_mind
    from hextools.scenario.inputs import files_of, inputs_of
    from hextools.scenario.target import Target

    yield from filter(None, files)
    if mind:
        yield from files_of(find_mind(target, mind).app)
    yield from inputs_of(Target.find(target, layout=layout, board=board))
