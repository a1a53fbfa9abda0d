"""What users wait for: a sweep's seed, an arena's game, and going back in the web table."""

import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from hextools.arena import tournament
from hextools.benchmark.calibration import ROUNDS, Price, Work, prices
from hextools.scenario import Scenario
from hextools.sweep import Subject, run_sweep
from hextools.web.playback.playhead import Playhead
from hextools.web.table.history import INTERVAL_US
from hextools.web.table.session import Session

REWIND_S = 20

_GAMES_A_ROUND = 4
_MOMENTS_A_ROUND = 20
_REPLAYS = 5
_GLANCE_S = 0.01


def seed_price(layout: str | None = None, rounds: int = ROUNDS) -> Price:
    """Time the first seeds of `hextile sweep`, in this process."""
    subject = Subject(Scenario(game="hexxagon", layout=layout), is_game=True)

    def sweep(seed: int) -> None:
        with TemporaryDirectory() as folder:
            seeds, stem = range(seed, seed + 1), Path(folder, "failure")
            if run_sweep(subject, seeds, stem, shrink=0, workers=1).ending.interrupted:
                raise KeyboardInterrupt

    return _once_warm(Work(sweep), rounds)


def game_price(players: str = "4,5", rounds: int = ROUNDS) -> Price:
    """Time games of `hextile arena`, in this process."""

    def play(seed: int) -> None:
        plan = tournament.make_plan("hexxagon", [players], _GAMES_A_ROUND, seed=seed)
        tournament.play(plan, workers=1)

    return _once_warm(Work(play, _GAMES_A_ROUND), rounds)


def rewind_prices(
    layout: str = "blob:128", seconds: float = REWIND_S, rounds: int = _REPLAYS
) -> tuple[Price, Price]:
    """Time showing a recorded moment of a game, and replaying its first `seconds` to act there."""
    past_us = round(seconds * 1e6)
    playhead = _played(layout, "cpython", 2 * past_us)

    def show(seed: int) -> None:
        for at_us in Random(seed).sample(range(2 * past_us), _MOMENTS_A_ROUND):
            playhead.seek(at_us)
            playhead.recorded()

    replay = Work(lambda _: _visit(playhead, past_us))
    shown, replayed = prices([Work(show, _MOMENTS_A_ROUND), replay], rounds)
    return shown, replayed


def restore_price(layout: str = "blob:128", rounds: int = _REPLAYS) -> Price:
    """Time going back to act on `micropython`, each round to the last moment before a snapshot."""
    playhead = _played(layout, "micropython", rounds * INTERVAL_US)
    work = Work(lambda number: _visit(playhead, (number + 1) * INTERVAL_US - 1))
    return prices([work], rounds)[0]


def _played(layout: str, engine: str, until_us: int) -> Playhead:
    scenario = Scenario(game="hexxagon", players="5,5", layout=layout, seed=1, engine=engine)
    playhead = Playhead(Session(scenario, Path()))
    if trouble := playhead.begin(lambda: None):
        raise RuntimeError(trouble)
    playhead.advance(until_us)
    return playhead


def _visit(playhead: Playhead, at_us: int) -> None:
    playhead.seek(at_us)
    while not playhead.is_live:
        time.sleep(_GLANCE_S)
        playhead.catch_up()
    playhead.return_to_end()


def _once_warm(work: Work, rounds: int) -> Price:
    """Imports and compiling are paid once, however many jobs follow."""
    work.run(0)
    return prices([work], rounds)[0]
