"""Pins what users may depend on: names, signatures, flags and the keys of files and reports.

Users' programs rely on every line of public_surface.txt. Add lines for what is new, and never take
one away. A signature may only gain optional parameters at its end.
"""

import inspect
import json
from importlib import import_module
from pathlib import Path
from typing import get_args

import typer

from hexgames.ai_app import AiApp
from hexgames.board_app import BoardApp
from hexgames.hexxagon.ai import Mind
from hexgames.hexxagon.rules import Rules
from hexsim import Firmware, Table
from hextile.tile import Tile
from hextools.cli import app
from hextools.scenario import Scenario

PINNED = Path(__file__).with_name("public_surface.txt")

NAMES = {
    "hextile": "BLUE CYAN GREEN MAGENTA OFF ORANGE RED WHITE YELLOW Timer dim ticks_diff",
    "hextile.button": "Button",
    "hextile.compat": "buffer const",
    "hextile.face": "Face",
    "hextile.paint": "hsb lighten rescale rgb sin8",
    "hextile.random": "Random",
    "hextile.tile": "Tile",
    "hextile.cluster.contracts": "Grid Rules",
    "hextile.cluster.member": "Member",
    "hexgames.ai_app": "AiApp",
    "hexgames.board_app": "BoardApp",
    "hexgames.contracts": "Mind",
    "hexgames.lights": "FAINT PLAYER_COLORS flash paint pulse spin",
    "hexgames.minder": "minded",
    "hexgames.hexxagon.rules": "JUMPS NEAR STRIDE",
    "hexgames.search": "NO_MOVE WON Search",
    "hexsim": " ".join(import_module("hexsim").__all__),
    "hexsim.engines": "make_engine",
    "hexsim.geometry": "Cell",
    "hextools.apps": "find_app",
    "hextools.budget": "AppFigures Limits Report measure read_limits",
    "hextools.games.game": "Game IllegalMoveError Move Position",
    "hextools.games.kit": "adjacency cell_of require_board require_seats sole_leader",
    "hextools.layout": "Layout load_layout",
    "hextools.scenario": "Outcome load_scenario run_scenario",
    "hextools.testing": "CheckedTable",
    "hextools.trace": "recording",
}

# These are open to other modules of hextile, but not to users.
INTERNAL = {
    "Button": "__init__ update wait_ms",
    "Face": "__init__ accent beat bit due echo hear inbox last_was_value next_frame "
    "repeat retry_ms set_mood silent_beats steady_beats",
    "Tile": "__init__ open_file rest_ms sleep",
    "Member": "__init__ announce chart game grid lobby map phase poll version",
    "AiApp": "guest mind",
    "Game": "own_mind",
    "SimTile": "__init__ allow_watching board keep_code_in_flash machine roots",
    "Table": "boot_from_flash explain images plug_in",
    "Firmware": "borrowed source_of",
    "Faults": "harms_frames",
    "Limits": "of overridden require source",
    "AppFigures": "__init__ allocations blame boots modules to_json worst_of worst_ticks",
    "Report": "__init__ limits overruns",
    "Layout": "centre require_connected require_size",
    "Outcome": "__init__ breach checks is_strict warnings",
}

POSITION = '{"cells": [[0, 0, 1], [1, 0, 0], [2, 0, 2]], "turn": 1}'
FAULTY = """
format = 1
firmware = "faulty.py"
layout = "line:2"
seconds = 1
expect = [{ lights = "red" }]
"""


def parameters(function):
    found = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in found.parameters.values()]
    # The defaults that are objects print differently from run to run, or between systems.
    plain = (int, float, str, type(None), type)
    bare = [each if isinstance(each.default, plain) else each.replace(default=...) for each in bare]
    return str(inspect.Signature(bare)).replace("Ellipsis", "...")


def instances():
    tile, table = Tile(b"", 0, 0), Table()
    board = BoardApp(tile, Rules)
    placed = table.add((0, 0), Firmware.from_module("hexgames.selftest"))
    guest = AiApp(tile, Rules, Mind, 1, 2)
    made = (tile, tile.faces[0], tile.button, board, board.member, guest, table, placed)
    return {type(each): each for each in made}


def members(path, kind, instance):
    own = {*vars(kind), *getattr(kind, "__annotations__", ())}
    for name in dir(instance) if instance else own:
        is_private = name.startswith("_") and name != "__init__"
        if is_private or name in INTERNAL.get(kind.__name__, "").split():
            continue
        member = getattr(kind, name, None)
        if inspect.isfunction(member) or inspect.ismethod(member):
            if name != "__init__" or member.__module__ != "typing":
                yield f"{path}.{name}{parameters(member)}"
        elif name != "__init__":
            yield f"{path}.{name}"


def python_names():
    made = instances()
    for module, names in NAMES.items():
        for name in names.split():
            path, thing = f"{module}.{name}", getattr(import_module(module), name)
            yield path + parameters(thing) if inspect.isfunction(thing) else path
            if inspect.isclass(thing):
                yield from members(path, thing, made.get(thing))


def flags():
    for name, command in typer.main.get_command(app).commands.items():
        options = (flag for each in command.params for flag in each.opts if flag.startswith("-"))
        yield from (f"hextile {name} {flag}" for flag in options)


def scenario_keys(path, kind):
    if fields := getattr(kind, "model_fields", None):
        if "do" in fields:
            path += f"[{fields['do'].default}]"
        for name, field in fields.items():
            yield f"{path}.{name}"
            yield from scenario_keys(f"{path}.{name}", field.annotation)
    for part in get_args(kind):
        yield from scenario_keys(path, part)


def json_keys(path, value):
    if isinstance(value, list):
        for item in value:
            yield from json_keys(f"{path}[]", item)
    elif isinstance(value, dict):
        is_by_name = path.endswith((".apps", ".modules", ".scores", ".worst_ticks", ".parts_us"))
        for key, item in value.items():
            inner = f"{path}.{'*' if is_by_name else key}"
            yield inner
            yield from json_keys(inner, item)


def reported_keys(run_hextile, folder):
    (folder / "faulty.py").write_text("print(1)\ndef loop(tile): 1 // 0", encoding="utf-8")
    (folder / "faulty.toml").write_text(FAULTY, encoding="utf-8")
    (folder / "greedy.py").write_text("def loop(tile): [tile]", encoding="utf-8")
    for line in (
        "play --layout blob:12 --json",
        "run faulty.toml --json",
        "budget greedy.py --layout line:2 --seconds 1 --heap 8K --json",
        "sweep faulty.toml --seeds 1 --shrink 0 --json",
        "arena --players 1,2 --games 2 --workers 1 --layout blob:12 --json",
        "monitor faulty.toml --seconds 3 --json",
        "bestmove",
    ):
        done = run_hextile(*line.split(), cwd=folder, input=POSITION)
        yield from json_keys(f"json {line.split()[0]} ", json.loads(done.stdout))


def extends(signature, earlier):
    """Whether a signature is an earlier one with optional parameters added at its end."""
    if not (earlier.endswith(")") and signature.startswith(earlier[:-1] + ", ")):
        return False
    added = signature[len(earlier) + 1 : -1].split(", ")
    return all("=" in parameter or parameter == "*" for parameter in added)


def test_the_public_surface_is_as_pinned(run_hextile, tmp_path):
    found = {*python_names(), *flags(), *scenario_keys("scenario ", Scenario)}
    found |= {*reported_keys(run_hextile, tmp_path)}
    pinned = set(PINNED.read_text(encoding="utf-8").splitlines())
    lost = [line for line in pinned - found if not any(extends(each, line) for each in found)]
    assert sorted(lost) == [], "users may depend on these"
    assert sorted(found - pinned) == [], f"pin these in {PINNED.name}, or make them private"
