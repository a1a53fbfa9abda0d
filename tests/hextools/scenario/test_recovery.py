"""Recovery may restart a game only in the cases that the protocol leaves to people."""

import pytest

from hextile.cluster.fit import NO_FIT, Fit
from hextile.cluster.phases import IDLE
from hextile.cluster.saved_game import SavedGame
from hextools.scenario import Playback, Scenario, run_scenario
from hextools.scenario.report import summary

BOARD = {"game": "hexxagon", "players": "open,open", "layout": "hex:2", "recover": True}
ALL = list(range(19))


@pytest.mark.parametrize(
    ("steps", "repairs"),
    [
        ([{"do": "reboot", "tiles": ALL[2:]}], []),
        ([{"do": "power_off", "tile": 3}, {"do": "remove", "tile": 4}], []),
        ([{"do": "split", "tiles": ALL[:7]}, {"do": "cut", "tiles": [8, 9]}], []),
        ([{"do": "hold", "tile": 0, "seconds": 7}, {"at": 12, "do": "rotate", "tile": 5}], []),
        ([{"do": "reboot", "tiles": ALL}], ["power lost"]),
        ([{"at": 1, "do": "reboot", "tiles": ALL}], []),
        ([{"do": "faults", "loss": 1}, {"at": 4, "do": "faults"}], []),
        ([{"do": "lift", "tiles": ALL}, {"at": 5, "do": "put_back"}], []),
        ([{"do": "reboot", "tiles": [n for n in ALL if n not in (0, 18)]}], []),
        ([{"do": "reboot", "tile": 9, "firmware": "stranger:hexxagon"}], []),
        ([{"at": 1, "do": "remove", "tiles": ALL}], ["tiles taken away"]),
        ([{"do": "click", "tile": 0, "count": 3}], ["game abandoned"]),
        ([{"do": "slide", "tiles": [0, 1], "to": [1, -2], "sixths": 3}], []),
    ],
)
def test_repairs(steps, repairs):
    outcome = run_scenario(Scenario(**BOARD, actions=steps))
    assert (outcome.problems, outcome.repairs) == ([], repairs)


def test_a_game_of_part_of_the_board_is_started_again():
    steps = [{"do": "lift", "tile": 0}, {"at": 3, "do": "click", "tile": [0, 0], "count": 2}]
    outcome = run_scenario(Scenario(**BOARD, start="setup", seconds=6, actions=steps))
    assert (outcome.problems, outcome.repairs) == ([], ["start too early"])


def test_the_summary_says_why_a_game_was_restarted():
    playback = Playback(Scenario(**BOARD, actions=[{"do": "click", "tile": 0, "count": 3}]))
    assert "; game restarted: game abandoned" in summary(playback.stage, playback.run())


def test_a_finished_game_is_followed_by_a_new_one():
    scenario = Scenario(**BOARD | {"players": "5,5", "layout": "blob:12"}, seconds=70)
    outcome = run_scenario(scenario)
    assert (outcome.problems, outcome.repairs) == ([], ["game over"])


def end_by_a_bug(playback):
    playback.run_to(1)
    tile = playback.stage.board_tiles()[0]
    tile.machine.find("app.member").announce(IDLE)
    # Its loop rests, and must run to pass that on.
    tile.click()


@pytest.mark.parametrize(
    "steps",
    [
        [],
        [{"do": "press", "tile": 0}, {"at": 0.1, "do": "release", "tile": 0}],
        [{"do": "click", "tile": 5, "count": 3}, {"at": 0.1, "do": "reboot", "tile": 5}],
        [{"do": "click", "tile": len(ALL), "count": 3}],
    ],
    ids=["nothing", "a bare press", "clicks that no tile recognised", "abandoning the twin"],
)
def test_a_lost_game_is_not_excused_by(steps):
    playback = Playback(Scenario(**BOARD, engine="cpython", twin=(-9, 0), actions=steps, seconds=2))
    end_by_a_bug(playback)
    outcome = playback.run()
    assert (outcome.breach.invariant, *outcome.losses.values()) == ("game-survives", "unexcused")


def test_lost_power_does_not_excuse_a_game_that_a_tile_had_saved(monkeypatch):
    steps = [{"at": 1, "do": "reboot", "tiles": ALL}]
    scenario = Scenario(**BOARD, engine="cpython", actions=steps)
    monkeypatch.setattr(Fit, "verdict", lambda self: NO_FIT)
    assert run_scenario(scenario).breach.invariant == "game-survives"


def test_an_ended_game_may_not_come_back(monkeypatch):
    steps = [{"do": "click", "tile": 0, "count": 3}, {"at": 4, "do": "reboot", "tiles": ALL}]
    scenario = Scenario(**BOARD, engine="cpython", actions=steps)
    assert run_scenario(scenario).repairs == ["game abandoned"]
    monkeypatch.setattr(SavedGame, "end", lambda self: None)
    assert run_scenario(scenario).breach.invariant == "game-ends"


def test_moves_follow_the_map_when_the_table_is_turned():
    turn = {"at": 4, "do": "slide", "tiles": [9, *ALL], "to": [0, 0], "sixths": 3}
    steps = [{"do": "play"}, turn, {"at": 5, "do": "reboot", "tile": 0}]
    playback = Playback(Scenario(**BOARD | {"recover": False}, actions=steps, seconds=10))
    playback.run_to(3)
    (before,) = playback.stage.board.moves
    assert playback.run().problems == []
    assert playback.stage.board.moves[0].move == tuple((-q, -r) for q, r in before.move)


def test_hands_play_an_opening_and_play_out():
    playback = Playback(Scenario(**BOARD, opening=0.3, play_out=True, seconds=0))
    playback.stage.begin()
    board = playback.stage.board
    record, version = board.newest()
    assert len(record.played_cells(version)) == 6
    assert (playback.run().problems, board.is_over) == ([], True)
