"""The table that follows a save."""

from dataclasses import asdict
from typing import Any

from hextools.inputs.fields import FaultRates
from hextools.scenario import Scenario
from hextools.stage.actions import (
    Add,
    AddFiles,
    Lift,
    Put,
    PutBack,
    Remove,
    Rotate,
    SetDevice,
    SetPin,
    Slide,
    Split,
    Swap,
)
from hextools.stage.stage import Action
from hextools.web.table.session import Session

_ARRANGING = (Add, Lift, Put, PutBack, Remove, Rotate, Slide, Split, Swap)


def opened(scenario: Scenario, last: Session, **stage_options: Any) -> Session:
    """Return a session in the folder of the last, with its tiles in place for the first view."""
    session = Session(scenario, last.folder, **stage_options)
    if not scenario.game:
        session.run_to(0)
    return session


def scenario_after(session: Session) -> Scenario:
    """Return the scenario itself if it has a story to tell, or else the tiles as they are.

    Those are laid as at first and moved at time 0, before any has started. So each keeps its
    number, and with it its serial, its clock and whatever the scenario says of it. As real tiles
    do when they are flashed, they also keep their files and whatever is applied to them.
    """
    scenario, stage = session.scenario, session.stage
    if scenario.game or any(
        action.at or not isinstance(action, (*_ARRANGING, SetPin, SetDevice, AddFiles))
        for action in scenario.actions
    ):
        return scenario
    files = [
        AddFiles(tile=tile.number, files={path: data.hex() for path, data in written.items()})
        for tile in session.live.tiles
        if (written := tile.written_files)
    ]
    return scenario.changed(
        actions=tuple(each.changed(at=0) for each in (*_lasting(stage.done), *files)),
        faults=FaultRates(**asdict(stage.table.faults)),
        seconds=0,
        expect=(),
    )


def _lasting(actions: list[Action]) -> list[Action]:
    """Return every move of a tile, and the last setting of each input, in their order."""
    kept: dict[object, Action] = {}
    for index, action in enumerate(actions):
        key: object = index
        if isinstance(action, SetPin):
            key = action.named, action.pin
        elif isinstance(action, SetDevice):
            key = action.named, action.device, *action.inputs, action.fault is None
        elif not isinstance(action, _ARRANGING):
            continue
        kept.pop(key, None)
        kept[key] = action
    return list(kept.values())
