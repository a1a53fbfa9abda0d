"""Turns what a page's hands did into a scenario's actions."""

from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter, ValidationError

from hexsim import InputError
from hextools.scenario import Stage
from hextools.scenario.actions import Action, AnyAction
from hextools.web.messages import Add, Attach, Deed, Fault, Put, Slide, refusal

_ACTION: TypeAdapter[AnyAction] = TypeAdapter(Action)


def action_for(deed: Deed, stage: Stage) -> AnyAction:
    """The action is checked as a file's would be, so an export always loads."""
    try:
        return _ACTION.validate_python(_keys_for(deed, stage))
    except ValidationError as invalid:
        raise refusal(invalid) from None


def _keys_for(deed: Deed, stage: Stage) -> dict[str, Any]:
    match deed:
        case Put():
            return {"do": "put", "tile": deed.tile, "to": deed.cell}
        case Slide(by=(dq, dr)):
            q, r = stage.places.find(deed.tiles[0]).cell
            return {"do": "slide", "tiles": deed.tiles, "to": (q + dq, r + dr)}
        case Add():
            return {"do": "add", "tile": deed.cell}
        case Attach():
            seat = {"player": deed.player, "level": deed.level}
            return {"do": "attach_ai", "tile": deed.cell, **seat}
        case Fault():
            rates = asdict(stage.table.faults)
            if deed.name not in rates:
                raise InputError(f"no fault is called {deed.name!r}")
            return {"do": "faults", **rates, deed.name: deed.value}
        case _:
            return {"do": deed.type, **deed.model_dump(exclude={"type"})}
