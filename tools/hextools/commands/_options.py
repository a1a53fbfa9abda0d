"""Options that several commands share."""

import re
from enum import StrEnum
from typing import Annotated

import typer


class EngineName(StrEnum):
    CPYTHON = "cpython"
    MICROPYTHON = "micropython"


class LinkName(StrEnum):
    UART = "uart"
    IR = "ir"


class CpuName(StrEnum):
    RP2040 = "rp2040"


def _size(text: str) -> int:
    from hexsim.errors import InputError
    from hextools.sizes import parse_size

    try:
        return parse_size(text)
    except InputError as error:
        raise typer.BadParameter(str(error)) from None


def _share(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+(e-\d+)?", str(text)) or float(text) > 1:
        raise typer.BadParameter(f"{text!r} is not a share from 0 to 1, such as 0.1")
    return float(text)


LayoutOption = Annotated[
    str | None,
    typer.Option(
        "--layout",
        metavar="LAYOUT",
        help="classic, hex:RADIUS, ring:RADIUS, line:N, blob:N, a picture or a .json position.",
    ),
]
SeedOption = Annotated[int, typer.Option("--seed", help="Decides everything that is random.")]
EngineOption = Annotated[
    EngineName | None,
    typer.Option("--engine", help="What runs the firmware: cpython, unless --heap or --cpu."),
]
HeapOption = Annotated[
    int | None,
    typer.Option("--heap", parser=_size, metavar="SIZE", help="Each tile's heap, such as 48K."),
]
CpuOption = Annotated[
    CpuName | None, typer.Option("--cpu", help="Charge measured work as this chip's busy time.")
]
LinkOption = Annotated[LinkName, typer.Option("--link", help="What joins the faces.")]
LossOption = Annotated[
    float, typer.Option("--loss", parser=_share, metavar="SHARE", help="Frames lost, 0 to 1.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
