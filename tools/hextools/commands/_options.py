"""Options that several commands share."""

import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from hextools.real.boards import RealBoards

INTERRUPTED = 130

_TABLE_KEYS = (
    *("players", "layout", "seed", "seconds", "link", "loss"),
    *("board", "engine", "heap", "cpu"),
)


class LinkName(StrEnum):
    UART = "uart"
    IR = "ir"
    IR_RAW = "ir-raw"


class CpuName(StrEnum):
    RP2040 = "rp2040"
    RP2350 = "rp2350"
    MIMXRT1062 = "mimxrt1062"
    BOARD = "board"


def _size(text: str) -> int:
    from hexbuild.errors import InputError
    from hextools.inputs.sizes import parse_size

    try:
        return parse_size(text)
    except InputError as error:
        raise typer.BadParameter(str(error)) from None


def _share(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+(e-\d+)?", str(text)) or float(text) > 1:
        raise typer.BadParameter(f"{text!r} is not a share from 0 to 1, such as 0.1")
    return float(text)


Layout = Annotated[
    str | None,
    typer.Option(
        "--layout",
        metavar="LAYOUT",
        help="classic, hex:RADIUS, ring:RADIUS, line:N, blob:N, a picture or a .json position.",
    ),
]
_ENGINE_HELP = (
    "micropython, cpython or one that you installed. By default your own code runs on "
    "micropython, and the shipped games on cpython."
)
Seed = Annotated[int, typer.Option("--seed", help="Decides everything that is random.")]
Engine = Annotated[str | None, typer.Option("--engine", metavar="ENGINE", help=_ENGINE_HELP)]
EngineOrBoth = Annotated[
    str | None,
    typer.Option("--engine", metavar="ENGINE", help=f"{_ENGINE_HELP} With both, they must agree."),
]
Board = Annotated[
    str | None,
    typer.Option(
        "--board",
        metavar="BOARD",
        help="Whose pins and modules the tiles have: a name such as teensy40, or a board file.",
    ),
]
Strict = Annotated[bool, typer.Option("--strict", help="Exit with 1 if there is a warning.")]
Heap = Annotated[
    int | None,
    typer.Option("--heap", parser=_size, metavar="SIZE", help="Each tile's heap, such as 48K."),
]
Cpu = Annotated[
    CpuName | None,
    typer.Option("--cpu", help="Charge work as this chip's busy time, or the board's."),
]
Link = Annotated[LinkName, typer.Option("--link", help="What joins the faces.")]
Loss = Annotated[
    float, typer.Option("--loss", parser=_share, metavar="SHARE", help="Frames lost, 0 to 1.")
]
Real = Annotated[
    list[str] | None,
    typer.Option(
        "--real",
        metavar="PORT|auto",
        help="A board that runs one tile: the first AI tile, if there is one. Repeatable.",
    ),
]
RealAt = Annotated[
    list[str] | None,
    typer.Option("--real-at", metavar="Q,R", help="The cell of each --real board, in order."),
]
Mind = Annotated[
    str | None,
    typer.Option(
        "--mind", metavar="FILE.py[:LEVEL]", help="Your own mind, in place of an AI app's."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Trace = Annotated[
    Path | None,
    typer.Option(
        "--trace",
        dir_okay=False,
        help="Write ticks, frames and drops: FILE.jsonl as JSON Lines, FILE.json for Perfetto.",
    ),
]
Gif = Annotated[
    Path | None, typer.Option("--gif", dir_okay=False, help="Record the lights in this file.")
]
Html = Annotated[
    Path | None,
    typer.Option("--html", dir_okay=False, help="Write a replay that opens in any browser."),
]
Workers = Annotated[
    int | None, typer.Option("--workers", min=1, help="Processes to use: one a core by default.")
]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
]


def connect_real(context: typer.Context) -> "RealBoards":
    """Connect the boards of `--real`, if there are any, until the command ends."""
    from hextools.real.boards import RealBoards

    if not (context.params["real"] or context.params["real_at"]):
        return RealBoards()
    from hextools.real.connect import real_boards

    return context.with_resource(real_boards(*of_real_boards(context)))


def of_real_boards(context: typer.Context) -> tuple[list[str], list[tuple[int, int]]]:
    """Return the ports of `--real` and the cells of `--real-at`."""
    cells = [_cell(text) for text in context.params["real_at"] or ()]
    return list(context.params["real"] or ()), cells


def _cell(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\(?\s*(-?\d{1,9})\s*,\s*(-?\d{1,9})\s*\)?", text.strip())):
        raise typer.BadParameter(f"{text!r} is not a cell such as 0,0", param_hint="--real-at")
    return int(found[1]), int(found[2])


def of_the_table(context: typer.Context) -> dict[str, Any]:
    """Return those of a command's options that stand for keys of a scenario."""
    return {name: value for name, value in context.params.items() if name in _TABLE_KEYS}
