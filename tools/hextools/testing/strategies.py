"""Hypothesis strategies for rough play. Nothing else in hextile imports Hypothesis."""

from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path
from random import Random

from hypothesis import strategies as st

from hexsim import InputError
from hextools.inputs.fields import FaultRates
from hextools.inputs.textfile import suggest
from hextools.layout import load_layout
from hextools.stage.setup import SKETCH_LAYOUT
from hextools.sweep.mishaps import Mishaps, draw_noise, switched_by_number
from hextools.testing.play import RoughPlay

# Shrinking prefers the earlier ones.
_EPISODES = {
    "click": Mishaps.stray_click,
    "reboot": Mishaps.reboot,
    "lift": Mishaps.lift,
    "split": Mishaps.split,
    "rotate": Mishaps.rotate,
    "swap": Mishaps.swap,
    "power_off": Mishaps.power_off,
    "stall": Mishaps.stall,
    "cut": Mishaps.cut,
    "faults": Mishaps.storm,
}
KINDS = tuple(_EPISODES)

# Every choice that shrinking tries costs a run, so they are few. Seeds vary the finer timing.
_STEP_S = 0.05
_CHOICES = 255
_LAST_SEED = 0xFFFF
_FIRST_S = 0.3
_MOST_SECONDS = 3600


def rough_play(
    layout: str | Path = SKETCH_LAYOUT,
    *,
    seconds: float = 5,
    calm_s: float = 5,
    kinds: Iterable[str] = KINDS,
    max_episodes: int = 8,
    loss: float = 0.1,
) -> st.SearchStrategy[RoughPlay]:
    """Return a Hypothesis strategy that draws a seed and timed actions, for `make_table`.

    The actions come in *episodes*, each a disturbance with what undoes it, and these may overlap.
    At the end a running tile lies on every cell again, but turned or swapped tiles stay so.

    Args:
        seconds: How long the rough play lasts.
        calm_s: How long the table is then left alone. Make this and `seconds` longer than any
            grace, so that an invariant is also judged while tiles are apart.
        kinds: The kinds of episode to choose from.
        loss: About the largest share of frames that wire faults harm outside a `faults` episode.
        layout: A layout's name, or a file's path from the working folder.
        max_episodes: The most episodes in one play.
    """
    names = [kinds] if isinstance(kinds, str) else list(kinds)
    for name in names:
        if name not in KINDS:
            raise InputError(f"no kind of rough play is called {name!r}; {suggest(name, KINDS)}")
    if not names:
        raise InputError(f"give at least one kind of rough play; there are {', '.join(KINDS)}")
    _require_between("seconds", seconds, 0.5, _MOST_SECONDS)
    _require_between("calm_s", calm_s, 0, _MOST_SECONDS)
    _require_between("max_episodes", max_episodes, 0, 1000)
    _require_between("loss", loss, 0, 1)
    load_layout(layout).require_size()

    def build(episodes: list[tuple[str, int, int, int]], noise: int, seed: int) -> RoughPlay:
        laid = load_layout(layout, seed)
        cells, random = tuple(laid.cells), Random(noise)
        faults = draw_noise(random, loss) if noise else FaultRates()
        mishaps = Mishaps(random, cells, seconds, faults)
        for kind, start, length, choice in episodes:
            # Each has its own seed, so that it stays the same when shrinking drops another.
            random.seed(choice)
            if kind != "swap" or len(cells) > 1:
                mishaps.add(_EPISODES[kind], _FIRST_S + start * _STEP_S, length * _STEP_S)
        script = sorted(switched_by_number(mishaps.actions, cells), key=attrgetter("at"))
        return RoughPlay(laid, seed, faults, tuple(script), seconds + calm_s)

    steps = int((seconds - _FIRST_S) / _STEP_S)

    # Not `st.tuples`, for each part of which Hypothesis would rerun a failure a hundred times.
    @st.composite
    def episode(draw: st.DrawFn) -> tuple[str, int, int, int]:
        return (
            draw(st.sampled_from([kind for kind in KINDS if kind in names])),
            draw(st.integers(0, steps - 1)),
            # Many last to the end, since some faults need a neighbour to be given up.
            draw(st.integers(0, 2 * steps)),
            draw(st.integers(0, _CHOICES)),
        )

    @st.composite
    def play(draw: st.DrawFn) -> RoughPlay:
        episodes = draw(st.lists(episode(), max_size=max_episodes))
        noise = draw(st.integers(0, _CHOICES)) if loss else 0
        return build(episodes, noise, draw(st.integers(0, _LAST_SEED)))

    return play()


def _require_between(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise InputError(f"{name} must be from {least:g} to {most:g}, not {value!r}")
