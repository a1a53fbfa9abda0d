"""A board that cannot run an app is left alone and named, and passes it on all the same."""

import json

import pytest

from hexbuild.boards.specs import BLOCK_BYTES
from hexbuild.mpy import ARCHITECTURES
from hexloader.paths import BOARD_FILE
from hexsim.engines.micropython import engine

NATIVE = """
import micropython
from machine import Pin
LAMP = Pin(4, Pin.OUT)
@micropython.viper
def twice(number: int) -> int:
    return 2 * number
"""


def mpy(architecture, version=6, subversion=3):
    return {"mpy": version | subversion << 8 | ARCHITECTURES.index(architecture) << 10}


def make_board(tile, facts):
    own = json.loads(tile.files[BOARD_FILE])
    tile.board.flash.install({BOARD_FILE: json.dumps(own | facts).encode()})


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        (mpy("armv7emdp"), "has native"),
        (mpy("armv6m", version=7), "failed: it loads .mpy version 7, not 6"),
        (mpy("armv6m", subversion=2), "failed: it loads .mpy version 6.2, not 6.3"),
        (mpy("rv32imc"), "failed: its processor cannot run the app's machine code"),
        ({"pins": [4]}, "failed: its board file uses pin 4, as the app does"),
    ],
)
def test_a_board_takes_only_what_it_can_run(facts, said, row, sketch):
    stage = row(3)
    stage.start(sketch("native.py", NATIVE))
    make_board(stage.tiles[1], facts)
    stage.finish()
    assert stage.said_of(1) == said
    assert stage.apps() == ["native", "old" if "failed" in said else "native", "native"]


def test_bytecode_suits_any_processor(row):
    stage = row(2)
    stage.start()
    make_board(stage.tiles[1], mpy("rv32imc", subversion=0))
    stage.finish()
    assert stage.runs("new")


def test_a_cabled_board_with_a_better_arm_spreads_what_all_arms_run(row, sketch):
    stage = row(2, board="rpi_pico2")
    stage.start(sketch("native.py", NATIVE))
    make_board(stage.tiles[1], mpy("armv6m"))
    stage.finish()
    assert stage.runs("native")


@pytest.mark.parametrize("free", [1, 10, 25])
def test_a_tile_without_room_keeps_its_app(free, row):
    stage = row(2)
    stage.start()
    flash = stage.tiles[1].board.flash
    flash.install({"log.bin": bytes((flash.free_blocks() - free - 1) * BLOCK_BYTES)})
    stage.finish()
    assert (stage.said_of(1), stage.apps()[1]) == ("failed: its flash has no room", "old")


def test_a_game_replaces_another_in_what_the_port_leaves_of_the_smallest_heap(row, monkeypatch):
    port_bytes = 30_000
    monkeypatch.setattr(engine, "whole_heap_bytes", lambda _: 188_000 - port_bytes)
    stage = row(3, "slices", engine="micropython", heap="100K")
    stage.table.keep_going = False
    assert stage.spread("hexxagon", tile=1).is_complete
    assert stage.runs("hexxagon")
