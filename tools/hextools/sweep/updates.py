"""Sweeps the loader: an update meets rough play, and then every tile must boot and take another.

Some tables have a key, on some tiles the new app fails its trial, and sometimes the command is
repeated half-way. Power cuts fall between the loader's ticks; tests/hexloader/test_power_cuts.py
cuts before each write in turn.
"""

from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from random import Random

from hexsim.board.clock import TICKS_PERIOD
from hextools.checks.expectations import Expectation
from hextools.inputs.fields import FaultRates
from hextools.layout import load_layout
from hextools.scenario import Outcome, Playback, Scenario, ScenarioError
from hextools.stage import actions
from hextools.stage.stage import Action
from hextools.sweep.mishaps import IN_GAMES, Mishaps, draw_noise, switched_by_number
from hextools.sweep.seed_run import Subject

SKETCHES = Path(__file__).with_name("sketches")

_KEY = "sweep.key"
_ATTEMPTS = 10
_FATAL_PIN = 4
_SIZES = {(2, 3): 60, (4, 6): 38, (7, 19): 2}
_EPISODES = {
    **IN_GAMES,
    Mishaps.knock: 2,
    Mishaps.silence: 2,
    Mishaps.reboot: 30,
    Mishaps.lift: 20,
    Mishaps.stranger: 0,
}
_FLASH_S = 0.3
_ROUGH_S = 8
# A sleep that rough play began has set in by then.
_WAKE_S = 25
# Long enough for every wait in the loader to run out.
_CALM_S = 80
_BOOT_S = 2
_UPDATE_S = 40


@dataclass(frozen=True)
class Updates(Subject):
    """`base` gives the engine, the board and perhaps the layout."""

    folder: Path = SKETCHES

    def perform(self, seed: int) -> tuple[Playback, Outcome]:
        # These sketches are ours, though they are given as files.
        is_chosen = self.base.engine or self.base.heap
        base = self.base if is_chosen else self.base.changed(engine="cpython")

        def perform(attempt: int) -> tuple[Playback, Outcome]:
            playback = Playback(draw_update(base, seed, attempt), self.folder)
            return playback, playback.run()

        for attempt in range(_ATTEMPTS):
            # An episode may want a tile that another has taken away.
            with suppress(ScenarioError):
                return perform(attempt)
        return perform(_ATTEMPTS)

    def kept_of(self, scenario: Scenario) -> Scenario:
        calm = [action for action in scenario.actions if _is_kept(action)]
        return scenario.changed(actions=tuple(calm), faults=FaultRates(), clock_ms=None)


def draw_update(base: Scenario, seed: int, attempt: int = 0) -> Scenario:
    random = Random(f"{seed}/updates/{attempt}")
    (sizes,) = random.choices(list(_SIZES), list(_SIZES.values()))
    shape = f"{random.choice(('blob', 'blob', 'line'))}:{random.randint(*sizes)}"
    layout = load_layout(base.layout or shape, seed)
    cells = tuple(layout.cells)
    noise = draw_noise(random, 0.12) if random.random() < 0.85 else FaultRates()
    key = _KEY if random.random() < 0.3 else None
    cabled, *others = random.sample(range(len(cells)), len(cells))

    script: list[Action] = [actions.Flash(tiles=cells, key=key)] if key else []
    if doomed := tuple(each for each in others if random.random() < 0.15):
        script.append(actions.SetPin(tiles=doomed, pin=_FATAL_PIN, value=1))
    spread = actions.Flash(at=_FLASH_S, tile=cabled, firmware="new.py", spread=True, key=key)
    mishaps = Mishaps(random, cells, _ROUGH_S - _FLASH_S, noise)
    for _ in range(random.randint(1, 8)):
        mishaps.draw(_EPISODES, random.choice((1, 5, 5)))
    rough = [action.changed(at=round(action.at + _FLASH_S, 3)) for action in mishaps.actions]
    rough = switched_by_number(rough, cells)
    if random.random() < 0.2:
        rough.append(spread.changed(at=round(random.uniform(_FLASH_S, 4), 3)))
    script += [
        spread,
        actions.Click(at=_WAKE_S, tiles=cells),
        actions.Reboot(at=_CALM_S + 1, tiles=cells),
        spread.changed(at=_CALM_S + 1 + _BOOT_S, tile=random.choice(cells), firmware="newest.py"),
    ]
    either = ("old", "new")
    return base.with_cells(layout).changed(
        seed=seed,
        firmware="old.py",
        faults=noise,
        clock_error=random.choice((0.02, 0.1)),
        clock_ms=TICKS_PERIOD - random.randint(500, 4000) if random.random() < 0.2 else None,
        actions=(*script, *sorted(rough, key=attrgetter("at"))),
        expect=(
            Expectation(name="every tile leaves the loader", at=_CALM_S, app=either),
            Expectation(name="every tile boots", at=_CALM_S + _BOOT_S, app=either),
            Expectation(name="every tile updates", at=_CALM_S + _UPDATE_S, app=("newest",)),
        ),
    )


def _is_kept(action: Action) -> bool:
    """Whether it is part of the script, and so none of the rough play."""
    is_first_spread = isinstance(action, actions.Flash) and action.at == _FLASH_S
    return is_first_spread or not _FLASH_S <= action.at <= _ROUGH_S
