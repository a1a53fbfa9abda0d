from typing import Annotated

import typer

from hextools.system.printing import echo


def perft(
    depth: Annotated[int, typer.Option(min=0, max=100, help="How many moves ahead to count.")],
) -> None:
    """Count the sequences of moves from Hexxagon positions.

    It reads them one a line from standard input.

    A clone counts once for each target, and a jump once for each origin and target. A skipped turn
    is no move.
    """
    from hextools.games.hexxagon.lines import read_positions
    from hextools.games.hexxagon.perft import count_leaves

    for position in read_positions(typer.get_binary_stream("stdin")):
        echo(count_leaves(position, depth))
