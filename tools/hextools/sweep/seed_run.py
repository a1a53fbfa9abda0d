"""One seed's run. It is all that a worker does, and depends on nothing but its arguments."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Self

from hexsim.board.clock import TICKS_PERIOD
from hextools.apps import app_names
from hextools.checks.invariants import Invariant
from hextools.scenario import Outcome, Playback, Scenario, ScenarioError
from hextools.scenario.target import Target
from hextools.share.recorder import Recorder
from hextools.stage import actions
from hextools.stage.engine_use import EngineUse
from hextools.stage.exemptions import games_on_board
from hextools.stage.game import GameStage
from hextools.stage.stage import Stage
from hextools.sweep.draw import draw_game, draw_variant
from hextools.sweep.shrink import shrink

FAULT_KINDS = (
    *("loss", "burst", "corrupt", "garble", "truncate", "duplicate", "jitter", "overrun", "bounce"),
    *("cut", "one_way_cut", "stall", "clock_error", "tick_wrap", "reboot", "power_off"),
    *("lift", "rotate", "swap", "split", "slide", "remove", "rival_clicks", "sleep"),
    *("stranger", "other_game", "other_rules", "other_protocol", "other_sketch"),
    *("twin", "twin_pushed", "spare"),
    *("link_fault", "silence", "knock", "collision", "ply_wrap", "epoch_wrap"),
    *("power_loss", "rolling_reboot", "shuffle", "stale_piece", "turned_piece"),
)

_ATTEMPTS = 5
_SKETCH_ROUGH_S = 7
_LARGE_CLOCK_ERROR = 0.05
_SLEEP_HOLD_S = 6
_EXPIRY_S = 2
_DEEP_SHARE = 0.25


@dataclass(frozen=True)
class SeedRun:
    """What a seed showed. `invariant`, `message` and `scenario` describe its failure, if any."""

    seed: int
    faults: Counter[str]
    repairs: list[str]
    moves: int
    trace_hash: str
    invariant: str = ""
    message: str = ""
    scenario: Scenario | None = None
    losses: Sequence[str] = ()
    lost_moves: Sequence[str] = ()
    is_deep: bool = False
    is_finished: bool = False
    engine_use: EngineUse | None = None


@dataclass(frozen=True)
class Subject:
    """What is swept: a scenario as it stands, or a game for which each seed draws one."""

    base: Scenario
    folder: Path = Path()
    is_game: bool = False
    draws_link: bool = True
    invariants: Sequence[Invariant] = ()

    @classmethod
    def of(cls, target: Target) -> Self:
        base = target.scenario
        if not target.file and base.firmware:
            base = base.changed(sweep=base.sweep.changed(rough_until=_SKETCH_ROUGH_S))
        is_game = bool(base.game and not target.file)
        return cls(base, target.folder.resolve(), is_game, "link" not in target.options)

    def run(self, seed: int) -> SeedRun:
        playback, outcome = self.perform(seed)
        stage = playback.stage
        records = stage.ledger.records.values() if stage.ledger else ()
        seed_run = SeedRun(
            seed,
            _count_faults(stage),
            outcome.repairs,
            moves=sum(max(record.settled, default=0) for record in records),
            trace_hash=stage.table.trace_hash,
            losses=list(outcome.losses.values()),
            lost_moves=stage.ledger.lost_moves if stage.ledger else (),
            is_deep=isinstance(stage, GameStage) and _is_deep(stage),
            is_finished=isinstance(stage, GameStage) and _is_finished(stage),
            engine_use=stage.engine_use,
        )
        for invariant, message in outcome.problems:
            return replace(
                seed_run, invariant=invariant, message=message, scenario=playback.scenario
            )
        return seed_run

    def shrunk(self, seed_run: SeedRun) -> SeedRun:
        assert seed_run.scenario
        scenario = shrink(
            seed_run.scenario,
            self.kept_of(seed_run.scenario),
            seed_run.invariant,
            self.folder,
            self.invariants,
        )
        playback = Playback(scenario, self.folder, draws=True, invariants=self.invariants)
        (_, message), *_ = playback.run().problems
        return replace(seed_run, scenario=scenario, message=message)

    def shared(self, scenario: Scenario, title: str) -> str:
        """Run a scenario once more, and return its replay as a page."""
        playback = Playback(scenario, self.folder, draws=True, invariants=self.invariants)
        recorder = Recorder(playback.stage)
        return recorder.finish(title, playback.run().problems)

    def kept_of(self, scenario: Scenario) -> Scenario:
        """Return the part of a drawn scenario that shrinking must leave."""
        return self.base

    def perform(self, seed: int) -> tuple[Playback, Outcome]:
        def perform(scenario: Scenario) -> tuple[Playback, Outcome]:
            playback = Playback(scenario, self.folder, draws=True, invariants=self.invariants)
            return playback, playback.run()

        base = self.base
        if self.is_game:
            return perform(draw_game(base, seed, self.folder, self.draws_link))
        layout = Playback(base, self.folder).stage.layout
        base = base.with_cells(layout)
        for attempt in range(_ATTEMPTS if base.sweep.rough_until else 0):
            # A drawn action may want a tile that one of the user's own has taken away.
            with suppress(ScenarioError):
                return perform(draw_variant(base, seed, layout.cells, attempt))
        return perform(
            draw_variant(base.changed(sweep=base.sweep.changed(rough_until=0)), seed, [])
        )


def _is_deep(stage: GameStage) -> bool:
    """Whether enough of the board had been played by the first mishap, and for good."""
    mishaps = (a for a in stage.done if a.disturbs or (isinstance(a, actions.SetFaults) and a.at))
    first, record = next(mishaps, None), next(iter(games_on_board(stage).values()), None)
    if not (first and record):
        return False
    met_us = stage.start_us + first.at * 1e6
    made = (each for each in record.settled.values() if record.entries[each].born_us <= met_us)
    return any(len(record.played_cells(each)) >= _DEEP_SHARE * len(record.cells) for each in made)


def _is_finished(stage: GameStage) -> bool:
    records = games_on_board(stage).values()
    return any(not r.entries[each].position.turn for r in records for each in r.settled.values())


def _count_silences(stage: Stage) -> int:
    """Count the blackouts that outlasted a face's expiry."""
    changes = [a for a in stage.done if isinstance(a, actions.SetFaults) and not a.tiles]
    return sum(a.loss == 1 and b.at - a.at > _EXPIRY_S for a, b in pairwise(changes))


def _count_upheavals(stage: Stage) -> Counter[str]:
    """Count the episodes that are made of many actions."""
    counts: Counter[str] = Counter()
    size, is_dark = len(stage.layout.owners), False
    rebooted: set[object] = set()
    for before, action in pairwise([None, *stage.done]):
        match before, action:
            case _, actions.PowerOff() if len(action.named) == size:
                counts["power_loss"] += 1
                is_dark = True
            case _, actions.Reboot() if len(action.named) == 1:
                rebooted.update(action.named)
                if rebooted >= stage.layout.owners.keys():
                    counts["rolling_reboot"] += not is_dark
                    rebooted, is_dark = set(), False
            case actions.Swap(at=at), actions.Lift() if at == action.at:
                counts["shuffle"] += 1
            case actions.Split(named=cells), actions.Add() if cells == action.named:
                counts["stale_piece"] += 1
            case _, actions.Slide() if action.sixths % 6 and len(action.named) > 1:
                counts["turned_piece"] += 1
    return counts


def _kind_of_stranger(firmware: str, game: str) -> str:
    kinds = {f"stranger:{game}": "other_rules", "stranger:release": "other_protocol"}
    return kinds.get(firmware, "other_game" if firmware in app_names() else "other_sketch")


def _count_faults(stage: Stage) -> Counter[str]:
    """Count what happened, not what was planned: frames for wire faults, else actions or tiles."""
    table, setup = stage.table, stage.setup
    counts = Counter({kind: count for kind, count in table.harm.items() if kind != "cut"})
    twin = {tile.number for tile in stage.twin_tiles} if isinstance(stage, GameStage) else set()
    for action in stage.done:
        match action:
            case actions.Cut(one_way=True):
                counts["one_way_cut"] += 1
            case actions.Play(hands=hands) if hands > 1:
                counts["rival_clicks"] += 1
            case actions.Hold(seconds=seconds) if seconds > _SLEEP_HOLD_S:
                counts["sleep"] += 1
            case actions.Add(firmware=str(firmware)) if stage.game:
                counts.update(("stranger", _kind_of_stranger(firmware, stage.game.name)))
            case actions.Slide() if twin.issuperset(action.named):
                counts["twin_pushed"] += 1
            case actions.Put() if action.tile in twin:
                counts["spare"] += 1
            case actions.SetFaults(tiles=(_, _)):
                counts["link_fault"] += 1
            case actions.Lift() if 2 * len(action.named) > len(stage.layout.owners):
                counts["knock"] += 1
            case _:
                counts[action.do] += 1
    counts.update(_count_upheavals(stage))
    tiles = stage.places.tiles.values()
    counts["clock_error"] = sum(abs(tile.clock_error) > _LARGE_CLOCK_ERROR for tile in tiles)
    counts["silence"] = _count_silences(stage)
    if ledger := stage.ledger:
        counts["twin"] = int(bool(setup.twin))
        counts["epoch_wrap"] = int(ledger.epoch_has_wrapped)
        settled = (each for r in ledger.records.values() for each in r.settled.values())
        counts["ply_wrap"] = int(any(version.has_wrapped for version in settled))
    if setup.clock_ms is not None:
        to_wrap_s = -setup.clock_ms % TICKS_PERIOD / 1000
        counts["tick_wrap"] = int(to_wrap_s < table.seconds)
    return Counter({kind: counts[kind] for kind in FAULT_KINDS})
