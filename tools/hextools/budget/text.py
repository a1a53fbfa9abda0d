"""A report as plain text."""

from collections.abc import Iterator, Mapping

from hextools.budget.limits import FIGURES
from hextools.budget.report import AppFigures, Report, describe_spot

_NAME_WIDTH = 34
_LINES_SHOWN = 10


def lines_of(report: Report) -> Iterator[str]:
    for app, figures in report.apps.items():
        yield from _modules(app, figures)
        yield ""
        yield from _figures(figures, report.limits.of(app))
        yield ""
    verdict = "ok" if report.ok else "failed"
    yield f"{verdict}: measured over {report.sim_seconds:.1f} simulated seconds"


def _modules(app: str, figures: AppFigures) -> Iterator[str]:
    yield _row(app, "code", "data")
    for name, module in figures.modules.items():
        yield _row(f"  {name}", f"{module.code_bytes:,}", f"{module.data_bytes:,}")


def _figures(figures: AppFigures, limits: Mapping[str, int]) -> Iterator[str]:
    yield _row(f"  worst of {figures.boots} measured boots", "value", "limit")
    for limit, (figure, title, unit) in FIGURES.items():
        value = getattr(figures, figure)
        allowed = f"{limits[limit]:,}" if limit in limits else "-"
        verdict = ", OVER" if value > limits.get(limit, value) else ""
        yield _row(f"  {title.removeprefix('the ')}", f"{value:,}", allowed) + f"  {unit}{verdict}"
    for stage, tick in figures.worst_ticks.items():
        yield _row(f"    {stage}", f"{tick.total_us:,}", "") + f"  {tick}"
        if tick.total_us == figures.worst_tick_us or tick.total_us > limits["worst_tick_us"]:
            yield from (f"      {describe_spot(spot)}" for spot in tick.hot_spots)
    for (file, line), size in list(figures.allocations.items())[:_LINES_SHOWN]:
        yield f"  {file}, line {line}, allocates {size:,} bytes"


def _row(name: str, first: str, second: str) -> str:
    return f"{name:<{_NAME_WIDTH}}{first:>9}{second:>9}"
