"""The host's one view into a game's firmware."""

import re
from pathlib import Path

import pytest

import hextools
from hexsim import Table
from hextools.apps import find_app
from hextools.checks import readout
from hextools.checks.readout import Readout, UnreadableError
from hextools.stage.game import GameStage
from hextools.stage.setup import TableSetup

VALUES = [name for name, value in vars(Readout).items() if isinstance(value, property)]
GAME_BY_PATH = """
    from hexgames.hexxagon.app import App

    def setup(tile):
        global app
        app = App(tile)

    def loop(tile):
        app.loop()
"""


def booted(firmware, engine="cpython"):
    table = Table(engine=engine)
    tile = table.add((0, 0), firmware)
    table.run(0.2)
    return tile


@pytest.mark.parametrize("engine", ["cpython", "micropython"])
@pytest.mark.parametrize(
    ("app", "paths"), [("hexxagon", readout._BOARD_TILE), ("hexxagon-ai", readout._AI_TILE)]
)
def test_the_firmware_has_every_path(app, paths, engine):
    tile = booted(find_app(app), engine)
    assert [path for path in paths.values() if tile.peek(path) is None] == []


@pytest.mark.parametrize(
    ("app", "renamed", "value"),
    [
        ("hexxagon", "app", "phase"),
        ("hexxagon", "app.member", "version"),
        ("hexxagon", "app.member.ready", "phase"),
        ("hexxagon", "app.member.gaps", "gaps"),
        ("hexxagon", "app.member.lobby.seat", "seat"),
        ("hexxagon-ai", "app.guest", "version"),
        ("hexxagon-ai", "app.level", "level"),
    ],
)
def test_a_renamed_attribute_is_an_error(app, renamed, value):
    tile = booted(find_app(app))
    owner, (*route, name) = tile.machine._sketch, renamed.split(".")
    for part in route:
        owner = getattr(owner, part)
    vars(owner)[f"new_{name}"] = vars(owner).pop(name)
    with pytest.raises(UnreadableError, match=f"{app} has no {renamed}"):
        getattr(Readout(tile), value)


def test_a_tile_that_is_off_or_runs_a_plain_sketch_reads_as_empty(write_sketch):
    off = booted(find_app("hexxagon"))
    off.power_off()
    for tile in (off, booted(write_sketch("def loop(tile): pass"))):
        read = {name: getattr(Readout(tile), name) for name in VALUES}
        assert {name: value for name, value in read.items() if value} == {"phase": "off"}


def test_a_game_that_is_run_by_its_path_is_read_too(write_sketch):
    tile = booted(write_sketch(GAME_BY_PATH))
    assert Readout(tile).phase == "idle"


def test_no_other_module_knows_a_path():
    sources = Path(hextools.__file__).parent.rglob("*.py")
    knowing = [path for path in sources if re.search(r"""["']app\.\w""", path.read_text("utf-8"))]
    assert knowing == [Path(readout.__file__)]


def test_a_change_is_told_after_just_those_ticks_that_show_one():
    setup = TableSetup(game="hexxagon", players="1,1", layout="blob:12", faults={"loss": 0.1})
    stage = GameStage(setup)
    table, told, due = stage.table, [], []
    seen = Readout(table[stage.layout.start_cell()])
    last = [None, 0]

    def look():
        held = seen.version and (seen.version, seen.cell, seen.settled)
        if seen.presses or [held, 0] != last:
            due.append(table.now_us)
        last[:] = held, seen.presses

    seen.tile.after_tick(look)
    seen.on_change(lambda: told.append(table.now_us))
    stage.begin()
    table.run(3)
    seen.tile.reboot()
    table.run(3)
    assert told == due
    assert seen.version.ply >= 2
