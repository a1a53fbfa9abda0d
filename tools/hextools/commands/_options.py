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
        help="Where the tiles lie: classic, hex:RADIUS, ring:RADIUS, line:N, blob:N, a "
        "picture's file or a .json position. The default is the scenario's or the "
        "game's own, or else hex:1.",
    ),
]
_ENGINE_HELP = (
    "What runs the firmware: micropython, cpython or an engine that you installed. "
    "By default your own code runs on micropython, and the shipped games on "
    "cpython."
)
Seed = Annotated[
    int,
    typer.Option(
        "--seed", help="The number that decides everything random, so that a run can be repeated."
    ),
]
Engine = Annotated[str | None, typer.Option("--engine", metavar="ENGINE", help=_ENGINE_HELP)]
EngineOrBoth = Annotated[
    str | None,
    typer.Option("--engine", metavar="ENGINE", help=f"{_ENGINE_HELP} Give both to compare them."),
]
Board = Annotated[
    str | None,
    typer.Option(
        "--board",
        metavar="BOARD",
        help="The board whose pins and modules the tiles have: a name such as teensy40, or a"
        " board file. The default is rpi_pico_rev2.",
    ),
]
Strict = Annotated[bool, typer.Option("--strict", help="Exit with 1 if there is a warning.")]
Heap = Annotated[
    int | None,
    typer.Option(
        "--heap",
        parser=_size,
        metavar="SIZE",
        help="Limit each tile's heap to a size such as 48K. This selects the micropython engine.",
    ),
]
HeapLimit = Annotated[
    int | None,
    typer.Option(
        "--heap",
        parser=_size,
        metavar="SIZE",
        help="Fail if an app needs more heap than this, such as 48K. It overrides --limits.",
    ),
]
Cpu = Annotated[
    CpuName | None,
    typer.Option(
        "--cpu",
        help="Keep a tile busy for as long as its work would take on this chip, or on the "
        "board's own. This selects the micropython engine.",
    ),
]
Link = Annotated[
    LinkName,
    typer.Option(
        "--link",
        help="What joins the faces. uart is a wire, ir is as slow as the original Blinks' "
        "infrared, and on ir-raw frames also collide.",
    ),
]
Loss = Annotated[
    float,
    typer.Option(
        "--loss", parser=_share, metavar="SHARE", help="Lose this share of the frames, from 0 to 1."
    ),
]
Real = Annotated[
    list[str] | None,
    typer.Option(
        "--real",
        metavar="PORT|auto",
        help="Let a real board run one tile, by default the first AI tile. Repeat it for "
        "more boards. The run then does not replay exactly, and --json gives each "
        "board's figures as real.",
    ),
]
RealAt = Annotated[
    list[str] | None,
    typer.Option("--real-at", metavar="Q,R", help="The cell of each --real board, in order."),
]
Mind = Annotated[
    str | None,
    typer.Option(
        "--mind",
        metavar="FILE.py[:LEVEL]",
        help="Put your own AI in place of the one in a game's AI app.",
    ),
]
Json = Annotated[
    bool,
    typer.Option("--json", help="Print one JSON object, and nothing else, on standard output."),
]
Trace = Annotated[
    Path | None,
    typer.Option(
        "--trace",
        dir_okay=False,
        help="Record ticks, frames and drops: FILE.jsonl as JSON Lines, or FILE.json for Perfetto.",
    ),
]
Gif = Annotated[
    Path | None, typer.Option("--gif", dir_okay=False, help="Record the lights as an animated GIF.")
]
Html = Annotated[
    Path | None,
    typer.Option("--html", dir_okay=False, help="Write a replay that opens in any browser."),
]
Workers = Annotated[
    int | None,
    typer.Option(
        "--workers",
        min=1,
        help="How many processes to use. The default is one for each core, and 1 is the "
        "command's own.",
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        "--scheduler", metavar="ADDRESS", help="Run the jobs on the Dask cluster at this address."
    ),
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
