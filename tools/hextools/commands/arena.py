import json
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from hextools.commands import _options as options
from hextools.commands._outputs import independent_outputs
from hextools.system.printing import complain, echo


def arena(
    players: Annotated[
        list[str],
        typer.Option(
            metavar="A,B",
            help="The players to compare. Each is a level, a baseline such as alphabeta:3, "
            "mind:FILE.py[:LEVEL], FILE.py[:FUNCTION] or program:COMMAND. List up to 20, and put "
            "double quotes around one that holds a comma. A command is split as a shell would "
            "split it, but no shell runs it.",
        ),
    ],
    game: Annotated[
        str, typer.Argument(metavar="[GAME]", help="The game's name or folder.")
    ] = "hexxagon",
    games: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="How many games each group of players plays. The default is 100, or 102 with "
            "three seats, or 20,000 with --sprt.",
        ),
    ] = None,
    sprt: Annotated[
        str | None,
        typer.Option(
            metavar="ELO0,ELO1",
            help="Run a sequential test, which stops once it is clear which of these two leads "
            "in Elo the first player has.",
        ),
    ] = None,
    alpha: Annotated[
        float | None,
        typer.Option(help="The test's chance of wrongly accepting ELO1. The default is 0.05."),
    ] = None,
    beta: Annotated[
        float | None,
        typer.Option(help="The test's chance of wrongly accepting ELO0. The default is 0.05."),
    ] = None,
    engine: Annotated[
        str | None,
        typer.Option(
            help="Where levels and minds run. The default is cpython, unless you give --heap. On"
            " micropython they are also timed."
        ),
    ] = None,
    heap: options.Heap = None,
    layout: options.Layout = None,
    seats: Annotated[
        int | None,
        typer.Option(
            help="How many players take part in one game. The default is the layout's number, or"
            " else the game's usual one."
        ),
    ] = None,
    ladder: Annotated[
        bool,
        typer.Option("--ladder", help="Let only players that are listed next to each other meet."),
    ] = False,
    opening_plies: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=1000,
            help="How many random moves start a game. The default is 4, or fewer if the layout "
            "allows no more, or 0 in a game for one. A number is refused if no opening that long "
            "leaves every player a game. Where such openings are rare, some are drawn shorter.",
        ),
    ] = None,
    move_seconds: Annotated[
        float,
        typer.Option(
            min=0.01,
            max=3600,
            help="How many seconds a player that is a file or a program may think. A program "
            "gets 5 more for its first answer. On micropython, a call is stopped after 10 seconds "
            "of a Pico's time instead.",
        ),
    ] = 5,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    csv_path: Annotated[
        Path | None,
        typer.Option("--csv", dir_okay=False, help="Write a row for every game to this CSV file."),
    ] = None,
    html_path: Annotated[
        Path | None,
        typer.Option("--html", dir_okay=False, help="Write a report with plots to this file."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Play a tournament between AIs, without simulating tiles.

    A tournament has at most 1,000,000 games. Its layout may be square:N, if squares suit the game.
    It may also be disconnected, though for Hexxagon it must then have its first pieces.

    The exit status is 1 if a player only ever forfeited, if one of the game's own levels moved
    illegally or ran out of heap, or if the firmware's rules disagreed with the referee.
    """
    from hexsim import InputError
    from hexsim.engines import make_engine
    from hextools.arena import report, tournament
    from hextools.arena.csv_rows import CsvRows
    from hextools.arena.inputs import inputs_of
    from hextools.arena.sprt import Sprt
    from hextools.arena.standings import Tally
    from hextools.system.outfile.paths import require_outputs

    if sprt is None and (alpha, beta) != (None, None):
        raise InputError("--alpha and --beta belong to a sequential test; add --sprt ELO0,ELO1")
    test = None if sprt is None else Sprt.parse(sprt, alpha, beta)
    heap = getattr(make_engine(engine, heap), "heap_bytes", None)
    plan = tournament.make_plan(
        game, players, games, layout, seats, ladder, opening_plies, move_seconds, seed, heap, test
    )
    require_outputs({"--csv": csv_path, "--html": html_path}, inputs_of(plan, game, layout))
    tally, rows = Tally(plan), CsvRows(plan)
    takers = [tally.add, rows.add] if csv_path else [tally.add]
    if html_path:
        from hextools.arena.page import Points, write_page

        points = Points(plan)
        takers.append(points.add)

    def take(results: Sequence[tournament.Result]) -> None:
        for taker in takers:
            taker(results)

    with independent_outputs(csv_path, html_path) as attempt, closing(rows):
        ending = tournament.run(plan, take, workers, scheduler)
        if ending.trouble:
            complain(ending.trouble)
        early_status = 2 if ending.trouble else options.INTERRUPTED
        if not tally.games:
            complain("interrupted before any game had finished")
            raise typer.Exit(early_status)
        standings = tally.standings()
        if as_json:
            echo(json.dumps(report.to_json(standings)))
        else:
            report.print_tables(standings)
        if csv_path:
            with attempt():
                rows.write(csv_path)
        if html_path:
            with attempt():
                write_page(standings, points, html_path)
        for line in report.forfeit_lines(standings):
            complain(line)
        if standings.interrupted:
            raise typer.Exit(early_status)
        if standings.failed:
            raise typer.Exit(1)
