import pytest

from hexsim import InputError
from hextools.scenario import parse_scenario, run_scenario

TABLE = 'format = 1\nfirmware = "first/lamp.py"\nlayout = "line:2"\n'
FLASH = '[[actions]]\nat = 0.5\ndo = "flash"\ntile = [0, 0]\nfirmware = "second/lamp.py"\n'


@pytest.fixture
def run(tmp_path):
    for folder in "first", "second":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "lamp.py").write_text(f"print({folder!r})\ndef loop(tile): pass\n")
    return lambda text: run_scenario(parse_scenario(text, "test.toml"), tmp_path)


def expecting(*moments):
    return "".join(f'[[expect]]\n{when}\ntile = [1, 0]\napp = "{app}"\n' for when, app in moments)


def test_an_app_is_expected_by_name_or_path_and_not_while_it_is_being_changed(run):
    moments = [("at = 0.4", "lamp"), ("at = 0.4", "second/lamp.py"), ("at = 2.5", "lamp")]
    outcome = run(
        TABLE + FLASH + "spread = true\n" + expecting(*moments, ("by = 6", "second/lamp.py"))
    )
    assert [check.problem for check in outcome.checks] == [
        None,
        "at 0.4 s, tile (1, 0) runs lamp",
        "at 2.5 s, tile (1, 0) is in the loader",
        None,
    ]
    assert "hextile: lamp is on 2 tiles, 0 failed" in [line.text for line in outcome.table.log]


def test_without_spread_only_the_cabled_tile_changes(run):
    outcome = run(TABLE + FLASH + expecting(("at = 6", "first/lamp.py")))
    assert outcome.ok
    assert [line.tile for line in outcome.table.log if line.text == "second"] == [(0, 0)]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (FLASH + 'key = "none.key"', "none.key: No such file"),
        (FLASH.replace("tile = [0, 0]", "tiles = [0, 1]\nspread = true"), "starts at one tile"),
    ],
)
def test_a_mistake_is_named(action, message, run):
    with pytest.raises(InputError, match=message):
        run(TABLE + action)


def test_a_spread_ends_a_game_and_the_board_then_plays_a_new_one(run):
    game = 'format = 1\ngame = "hexxagon"\nplayers = "open,open"\nlayout = "blob:12"\n'
    flash = '[[actions]]\ndo = "flash"\ntile = 0\nspread = true\n'
    outcome = run(game + "recover = true\nseconds = 15\n" + flash)
    assert (outcome.problems, list(outcome.losses.values())) == ([], ["game abandoned"])


FUSSY = "import machine\nassert not machine.Pin(4).value()\ndef loop(tile): pass\n"
TWO_OF_THREE_FAIL = (
    TABLE.replace("line:2", "line:3")
    + "seconds = 15\n"
    + '[[actions]]\ndo = "set_pin"\ntiles = [[1, 0], [2, 0]]\npin = 4\nvalue = 1\n'
    + FLASH.replace("second/lamp.py", "fussy.py")
    + "spread = true\n"
)


@pytest.mark.parametrize(
    ("more", "cells"),
    [
        ("", ["(1, 0)", "(2, 0)"]),
        (expecting(("at = 0.4", "lamp")), ["(1, 0)", "(2, 0)"]),
        ('[[expect]]\nlog = "has fussy"\n', ["(1, 0)", "(2, 0)"]),
        (expecting(("at = 15", "lamp")), ["(2, 0)"]),
        ('[[expect]]\napp = ["lamp", "fussy"]\n', []),
        ('[[expect]]\nlog = "2 failed"\n', []),
    ],
)
def test_a_tile_that_a_spread_fails_on_fails_the_run_unless_that_is_expected(
    more, cells, run, tmp_path
):
    (tmp_path / "fussy.py").write_text(FUSSY)
    problems = sorted(run(TWO_OF_THREE_FAIL + more).problems)
    assert [(name, text.partition(" failed: ")[0]) for name, text in problems] == [
        ("spread", f"tile {cell}") for cell in cells
    ]


def test_a_spread_that_breaks_off_fails_the_run(run):
    reboot = '[[actions]]\nat = 0.8\ndo = "reboot"\ntile = [0, 0]\n'
    problems = run(TABLE + "seconds = 3\n" + FLASH + "spread = true\n" + reboot).problems
    assert {name for name, _ in problems} == {"spread"}
    assert problems[-1][1].startswith("the spread broke off")
