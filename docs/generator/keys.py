"""The keys of scenarios and limits files, as the code that reads those files defines them."""

import json
from collections.abc import Collection
from importlib import import_module
from typing import Any

from docs.generator.docstrings import description_of, find, section_of, text_of
from docs.generator.markdown import entry, required
from hexbuild.plugins import registered
from hexsim import Faults
from hextools.budget import AppFigures, Limits
from hextools.budget.limits import FIGURES
from hextools.inputs.fields import FaultRates, OfTiles
from hextools.stage.actions import ACTIONS

# A file must state its format, though Python code need not.
_REQUIRED = ("format",)


def of(path: str) -> str:
    """List every key of a model, and then any further ones that its docstring gives."""
    home, _, name = path.rpartition(".")
    model = getattr(import_module(home), name)
    further = section_of(find(model), "attributes")
    return _fields(model) + "".join(entry(key, text) for key, text in further.items())


def actions() -> str:
    parts = []
    for name, model in ACTIONS.items():
        text, shared = required(text_of(find(model)), f"the action {name}"), {"at", "do"}
        if issubclass(model, OfTiles):
            text += " Name the tiles with `tile` or `tiles`."
            shared.update(OfTiles.model_fields)
        if issubclass(model, FaultRates):
            shared.update(FaultRates.model_fields)
        parts += [f"### {name}", text, _fields(model, shared)]
    return "\n\n".join(parts)


def devices() -> str:
    parts = []
    for name, entry_point in sorted(registered("devices").items()):
        if entry_point.module.startswith("hexsim."):
            device = find(entry_point.load())
            keys = (each.name for each in device.parameters if each.name != "self")
            described = section_of(device, "parameters")
            parts += [f"### {name}", required(text_of(device), f"the device {name}")]
            parts.append("".join(entry(key, described.get(key)) for key in keys))
    return "\n\n".join(parts)


def limits() -> str:
    figures, defaults = find(AppFigures), Limits().of("any app")
    return "".join(
        entry(key, description_of(figures, figure), _default(defaults.get(key)))
        for key, (figure, _, _) in FIGURES.items()
    )


def _fields(model: Any, leave_out: Collection[str] = ()) -> str:
    # `FaultRates` only checks what `Faults` is given.
    owner = find(Faults if model is FaultRates else model)
    return "".join(
        entry(
            key,
            description_of(owner, key),
            "It is required."
            if field.is_required() or key in _REQUIRED
            else _default(field.default),
        )
        for key, field in model.model_fields.items()
        if key not in leave_out
    )


def _default(value: object) -> str:
    is_plain = isinstance(value, int | float | str) and value != ""
    return f"The default is `{json.dumps(value)}`." if is_plain else ""
