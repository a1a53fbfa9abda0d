"""Turns a seed into a scenario: a whole one for a game, or a rougher copy of a user's.

A game's seed draws:

- A hexagon, ring, line, blob or ragged shape, mostly of 12 to 20 tiles and one in 200 of 100 to
  128. A game that refuses those shapes gets its usual board.
- The players, the link, a mix of wire faults, and sometimes clocks that are 10% fast and slow.
- Mostly an opening, played by real clicks on 25% to 80% of the cells, or at most 25% on a large
  board. One seed in ten starts in setup instead, with rival double clicks.
- One to three bouts of rough play, of 5 to 14 s, whose episodes are in `mishaps`.
- One time in fourteen a twin, which is a second game on the same shape.
- One time in ten, on a small board, that the game is played to its end after recovery.
"""

from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path
from random import Random

from hexsim.board.clock import TICKS_PERIOD
from hexsim.geometry import Cell
from hextools.apps import app_names, stranger_names
from hextools.games.players import split_players
from hextools.games.registry import find_game, game_names
from hextools.inputs.fields import FaultRates
from hextools.scenario import Scenario
from hextools.stage import actions
from hextools.stage.game import GameStage
from hextools.stage.hands import GESTURE_S
from hextools.stage.setup import TileSetup
from hextools.stage.stage import Action
from hextools.sweep.boards import draw_board
from hextools.sweep.mishaps import IN_GAMES, REARRANGING, UNDONE, UPHEAVALS, Mishaps, draw_noise
from hextools.sweep.off_board import OffBoardPlay, draw_time

_BOUT_S = {"uart": 5, "ir": 10, "ir-raw": 10}
_LONG_BOUT_S = 14
_MAPPING_S = {"uart": 0.5, "ir": 4, "ir-raw": 4}
_LINKS = {"uart": 91, "ir": 5, "ir-raw": 4}
# Tiles. On a larger board, every move costs too much for infrared, a whole game or a twin.
_SMALL = 20
_LEAST_OPENING = 0.25
_DARK_S = 7
_WORST_CLOCK = 0.1
# Higher levels think for longer, and show the protocol nothing new.
_TOP_LEVEL = 2


def draw_game(base: Scenario, seed: int, folder: Path, draws_link: bool) -> Scenario:
    """Draw whatever `base`, which names a game, leaves open."""
    random = Random(f"{seed}/sweep")
    game = find_game(base.game or "", folder)
    seats = split_players(base.players) if base.players else []
    given = base.changed(seed=seed).load_layout(folder, "") if base.layout else None
    layout, count = draw_board(game, random, given, len(seats))
    levels = [str(level) for level in range(1, min(len(game.level_names), _TOP_LEVEL) + 1)]
    (drawn_link,) = random.choices(list(_LINKS), list(_LINKS.values()))
    if len(layout.owners) > _SMALL:
        drawn_link = "uart"
    link = drawn_link if draws_link else base.link
    fast, slow = random.sample(layout.cells, 2)
    scenario = base.with_cells(layout).changed(
        seed=seed,
        players=base.players
        or ",".join(random.choice(("open", random.choice(levels))) for _ in range(count)),
        start="setup" if random.random() < 0.1 else "playing",
        link=link,
        recover=True,
        faults=draw_noise(random, 0.12) if random.random() < 0.85 else FaultRates(),
    )
    if random.random() < 0.3:
        setups = (
            TileSetup(tile=fast, clock_error=_WORST_CLOCK),
            TileSetup(tile=slow, clock_error=-_WORST_CLOCK),
        )
        scenario = scenario.changed(clock_error=_WORST_CLOCK, tiles=setups)
    if random.random() < 0.2:
        scenario = scenario.changed(clock_ms=TICKS_PERIOD - random.randint(1000, 9000))

    scenario = _with_course(random, scenario, layout.cells)

    script: list[Action] = []
    if scenario.start == "setup":
        rivals = random.sample(layout.cells, random.choice((0, 0, 1, 2)))
        script.append(actions.Click(tile=layout.start_cell(), count=2))
        script += [actions.Click(at=draw_time(random, 0.05), tile=c, count=2) for c in rivals]
        mishaps = _mishaps(random, scenario, layout.cells, _BOUT_S[link])
        for _ in range(random.randint(0, 2)):
            mishaps.draw(IN_GAMES, _MAPPING_S[link])
        script += _delayed(mishaps.actions, GESTURE_S)
        rough_s = _BOUT_S[link] + GESTURE_S
    else:
        script, rough_s = _draw_bouts(random, scenario, layout.cells)
    at = draw_time(random, 1)
    while at < rough_s:
        hands = random.choice((1, 2, 2, 3))
        script.append(actions.Play(at=at, hands=hands, choice=len(script)))
        at = round(at + 1.3 + draw_time(random, 1), 3)
    scenario = scenario.changed(seconds=rough_s)
    if holds := [
        action.at + action.seconds for action in script if isinstance(action, actions.Hold)
    ]:
        # Stay for the board to go dark, and disturb it while it does.
        dark_s = max(*holds, rough_s + 1.5) - 1
        script += _draw_in_the_dark(random, scenario, layout.cells, dark_s)
        scenario = scenario.changed(seconds=round(dark_s + _DARK_S, 3))
    return _with_late_bursts(scenario, [], sorted(script, key=attrgetter("at")))


def draw_variant(base: Scenario, seed: int, cells: list[Cell], attempt: int = 0) -> Scenario:
    """Keep a user's actions and expectations, and add the faults that its `sweep` table allows."""
    random = Random(f"{seed}/sweep/{attempt}")
    noise = base.faults
    if base.sweep.loss:
        drawn = draw_noise(random, base.sweep.loss)
        noise = noise.changed(**{name: max(rate, getattr(noise, name)) for name, rate in drawn})
    rough_s = min(base.sweep.rough_until, base.end_s)
    mishaps = Mishaps(random, cells, rough_s, noise)
    for _ in range(random.randint(1, 6) if rough_s else 0):
        mishaps.draw(REARRANGING if base.sweep.rearrange else UNDONE, rough_s)
    scenario = base.changed(seed=seed, faults=noise, seconds=base.end_s)
    return _with_late_bursts(scenario, base.actions, mishaps.actions)


def _with_late_bursts(
    scenario: Scenario, own: Sequence[Action], drawn: Sequence[Action]
) -> Scenario:
    """Add the actions, and hold bursts back until hands have started the game.

    One burst in eight outlasts a face's expiry, and so looks like a tile lifted during set-up.
    """
    noise = scenario.faults
    if scenario.players and noise.burst:
        scenario = scenario.changed(faults=noise.changed(burst=0))
        if not any(isinstance(a, actions.SetFaults) and not (a.at or a.tiles) for a in own):
            drawn = [actions.SetFaults(**dict(noise)), *drawn]
    return scenario.changed(actions=(*own, *drawn))


def _with_course(random: Random, scenario: Scenario, cells: Sequence[Cell]) -> Scenario:
    """Draw how far the game gets before the rough play and after it, and whether it has a twin."""
    if scenario.start == "setup":
        return scenario
    if len(cells) > _SMALL:
        return scenario.changed(opening=random.choice((0, 0.05, _LEAST_OPENING)))
    if random.random() < 0.85:
        opening = round(random.uniform(_LEAST_OPENING, random.choice((0.3, 0.3, 0.8))), 2)
        scenario = scenario.changed(opening=opening)
    if random.random() < 0.08:
        columns = [q for q, _ in cells]
        # To the left, since a split takes tiles to the right. AI tiles need room between.
        scenario = scenario.changed(twin=(min(columns) - max(columns) - 4, 0))
    return scenario.changed(play_out=random.random() < 0.1)


def _draw_bouts(
    random: Random, scenario: Scenario, cells: Sequence[Cell]
) -> tuple[list[Action], float]:
    """Return one to three bouts with calm between them, and when the last ends."""
    script: list[Action] = []
    end_s = 0.0
    for bout in range(random.choices((1, 2, 3), (85, 12, 3))[0]):
        (upheaval,) = random.choices(list(UPHEAVALS), list(UPHEAVALS.values()))
        is_upheaval = random.random() < 0.65
        # Moves must be made while a piece is away, for it to be stale.
        is_long = is_upheaval and (upheaval is Mishaps.stale_piece or random.random() < 0.1)
        length_s = _LONG_BOUT_S if is_long else _BOUT_S[scenario.link]
        mishaps = _mishaps(random, scenario, cells, length_s)
        if is_upheaval:
            mishaps.draw({upheaval: 1}, 2)
        for _ in range(random.randint(0, 5) if is_upheaval else random.randint(2, 7)):
            mishaps.draw(IN_GAMES, length_s - 1)
        start_s = end_s + 2 + draw_time(random, 3) if bout else 0
        script += _delayed(mishaps.actions, start_s)
        end_s = round(start_s + length_s, 3)
        if not bout:
            stage = GameStage(scenario.changed(engine="cpython", heap=None, cpu=None))
            off_board = OffBoardPlay(random, stage)
            script += off_board.ai_play(end_s)
            script += off_board.twin_play(end_s) if scenario.twin else ()
    return script, end_s


def _draw_in_the_dark(
    random: Random, scenario: Scenario, cells: Sequence[Cell], from_s: float
) -> list[Action]:
    mishaps = _mishaps(random, scenario, cells, _DARK_S)
    for _ in range(random.randint(0, 2)):
        mishaps.draw({**IN_GAMES, Mishaps.sleep: 0}, _DARK_S - 1)
    return _delayed(mishaps.actions, from_s)


def _mishaps(random: Random, scenario: Scenario, cells: Sequence[Cell], until_s: float) -> Mishaps:
    other = random.choice([name for name in game_names() if name != scenario.game])
    kinds = (
        other,
        f"{other}-ai",
        f"stranger:{scenario.game}",
        "stranger:release",
        "stranger:mimic",
    )
    known = {*app_names(), *stranger_names()}
    return Mishaps(random, cells, until_s, scenario.faults, [k for k in kinds if k in known])


def _delayed(script: Sequence[Action], by_s: float) -> list[Action]:
    return [action.changed(at=round(by_s + action.at, 3)) for action in script]
