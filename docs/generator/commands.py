"""The commands and their options, as the command line defines them."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Any, get_args, get_type_hints

from typer.main import get_command

from docs.generator.docstrings import find, section_of
from docs.generator.markdown import entry, required
from hextools.cli import app

GROUP: Any = get_command(app)
ALL: dict[str, Any] = dict(sorted(GROUP.commands.items()))

_VALUES = {int: "N", float: "NUMBER", Path: "FILE"}


def description(command: Any) -> str:
    return _as_markdown(required(command.help, f"hextile {command.name}"))


def usage(command: Any) -> str:
    arguments = [
        _spelt(command, each) for each in command.params if each.param_type_name == "argument"
    ]
    return " ".join(["hextile", command.name, *arguments, "[OPTIONS]"])


def options(command: Any) -> str:
    shown = [each for each in command.params if not each.hidden]
    shown.sort(key=lambda each: not _is_argument(each))
    return "".join(
        entry(_spelt(command, each), _as_markdown(each.help), _note(each)) for each in shown
    )


def json_keys(*functions: str) -> dict[str, str]:
    """Return the keys that these functions list under `Returns`, each with its description."""
    return {
        key: text for each in functions for key, text in section_of(find(each), "returns").items()
    }


def json_entries(*functions: str) -> str:
    return "".join(entry(key, text) for key, text in json_keys(*functions).items())


def _is_argument(option: Any) -> bool:
    return bool(option.param_type_name == "argument")


def _spelt(command: Any, option: Any) -> str:
    if _is_argument(option):
        return str(option.metavar or option.name.upper())
    if option.is_flag:
        return str(option.opts[0])
    # By the annotation, since Typer's own model of types changes between releases.
    annotation = get_type_hints(command.callback)[option.name]
    kind = (get_args(annotation) or [annotation])[0]
    value = "|".join(kind) if issubclass(kind, StrEnum) else _VALUES.get(kind, option.name.upper())
    return f"{option.opts[0]} {option.metavar or value}"


def _note(option: Any) -> str:
    if option.required:
        return "It is required."
    has_default = option.default is not None and option.default is not False
    return f"The default is `{option.default}`." if has_default else ""


def _as_markdown(text: str | None) -> str:
    """A terminal's help has no backticks, so options get theirs here."""
    return re.sub(r"(?<![\w`-])--[a-z][a-z-]*", r"`\g<0>`", text or "")
