"""Cuts a failing scenario down to what the failure needs.

Any cut shifts the timing of what follows, so a rare race may keep actions that only set its timing.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from hextools.checks.invariants import Invariant
from hextools.inputs.fields import FaultRates
from hextools.scenario import Outcome, Playback, Scenario, ScenarioError
from hextools.stage.actions import Cut, Mend, SetFaults
from hextools.stage.stage import Stage

_MAX_RUNS = 200


def shrink(
    scenario: Scenario,
    base: Scenario,
    invariant: str,
    folder: Path,
    invariants: Sequence[Invariant] = (),
) -> Scenario:
    """Return a simpler scenario that breaks the same invariant.

    What `base` has is kept: without a user's own click, their expectation fails for no reason.
    So it would if a tile stayed lifted, so no cut may leave harm that the rough play undid.
    """
    whole = (
        _failing(scenario, invariant, folder, invariants)
        if invariant.startswith("expect ")
        else None
    )

    def still_breaks(candidate: Scenario) -> bool:
        run = _failing(candidate, invariant, folder, invariants)
        if not (run and whole):
            return bool(run)
        is_alike = _is_violated(run[1], invariant) == _is_violated(whole[1], invariant)
        return is_alike and _harm_left(run[0]) <= _harm_left(whole[0])

    tried: set[str] = set()
    start = 0
    while len(tried) < _MAX_RUNS:
        # After a success, carry on from there: the bolder cuts have only just failed.
        candidates = list(enumerate(_simpler(scenario, base)))
        for index, candidate in candidates[start:] + candidates[:start]:
            if (key := candidate.model_dump_json()) not in tried and len(tried) < _MAX_RUNS:
                tried.add(key)
                if still_breaks(candidate):
                    scenario, start = candidate, index
                    break
        else:
            break
    return scenario


def _failing(
    scenario: Scenario, invariant: str, folder: Path, invariants: Sequence[Invariant]
) -> tuple[Stage, Outcome] | None:
    """Return the stage as the run left it and the outcome, if that broke this invariant first."""
    try:
        playback = Playback(scenario, folder, draws=True, invariants=invariants)
        outcome = playback.run()
    except ScenarioError:
        # Such as putting back a tile that is no longer lifted.
        return None
    problems = outcome.problems
    return (playback.stage, outcome) if problems and problems[0][0] == invariant else None


def _is_violated(outcome: Outcome, invariant: str) -> bool:
    return any(check.is_violated for check in outcome.checks if f"expect {check.name}" == invariant)


def _harm_left(stage: Stage) -> set[object]:
    """Return the cells with no running tile, the links not mended and the last change of faults."""
    links: set[object] = set()
    faults = []
    for action in stage.done:
        if isinstance(action, Cut | SetFaults) and action.tiles:
            links.add(frozenset(action.tiles))
        elif isinstance(action, Mend):
            links -= {frozenset(action.tiles)} if action.tiles else links
        elif isinstance(action, SetFaults):
            faults = [action.to_faults()]
    running = {cell for cell, tile in stage.table.tiles.items() if tile.machine}
    return {*(stage.layout.owners.keys() - running), *links, *faults}


def _simpler(scenario: Scenario, base: Scenario) -> Iterator[Scenario]:
    """Yield scenarios that each lack something, the boldest cuts first."""
    if scenario.recover and not base.recover:
        yield scenario.changed(recover=False, play_out=False)
    if scenario.faults != base.faults:
        yield scenario.changed(faults=base.faults)

    kept, added = scenario.actions[: len(base.actions)], scenario.actions[len(base.actions) :]
    size = len(added)
    while size:
        for start in reversed(range(0, len(added), size)):
            yield scenario.changed(actions=(*kept, *added[:start], *added[start + size :]))
        size //= 2
    # An episode's two ends can only go together, wherever they stand in the list.
    for start in range(len(added) - 1) if base.expect else ():
        yield scenario.changed(actions=(*kept, *added[:start], *added[start + 2 :]))

    for key in ("play_out", "twin", "opening", "tiles", "clock_error", "clock_ms", "link"):
        if getattr(scenario, key) != getattr(base, key):
            yield scenario.changed(**{key: getattr(base, key)})
    if scenario.players and not base.players:
        seats = scenario.players.split(",")
        for index in (index for index, seat in enumerate(seats) if seat != "open"):
            yield scenario.changed(players=",".join([*seats[:index], "open", *seats[index + 1 :]]))
    for name in FaultRates.model_fields:
        if getattr(scenario.faults, name) != (rate := getattr(base.faults, name)):
            yield scenario.changed(faults=scenario.faults.changed(**{name: rate}))
    for index, action in enumerate(added):
        if not hasattr(action, "named") or len(action.named) < 2:
            continue
        for tile in action.named:
            fewer = action.changed(tiles=tuple(other for other in action.named if other != tile))
            yield scenario.changed(actions=(*kept, *added[:index], fewer, *added[index + 1 :]))
    last_s = max((action.at for action in scenario.actions), default=0)
    if not base.expect and scenario.end_s > last_s + 1:
        yield scenario.changed(seconds=round(max(last_s, scenario.end_s / 2), 3))
