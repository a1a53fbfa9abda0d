from pathlib import Path

import pytest

from hexsim import InputError
from hextools.display.scoreboard import Scoreboard
from hextools.games.registry import find_game, game_names
from hextools.scenario import Scenario
from hextools.stage.actions import Click, Lift, Play, PutBack, Reboot, Split
from hextools.web.input.layouts import layout_now
from hextools.web.input.menu import Menu, ready_to_play
from hextools.web.protocol.messages import Lay
from hextools.web.table.session import Session

PICTURE = "R . . .\n . . . .\n. . . B\n"


class Watched:
    def __init__(self, scenario):
        self.session = Session(scenario, Path())
        self.session.begin()
        self.scoreboard = Scoreboard(self.session.stage.game)

    def after(self, seconds, *actions):
        """Return the headline and the scores."""
        for action in actions:
            self.session.act(action)
        self.session.run_to(self.session.now_us + round(seconds * 1e6))
        read = self.scoreboard.read(self.session.live.tiles)
        return read["headline"], {each["player"]: each["score"] for each in read["players"]}


@pytest.mark.parametrize("name", game_names())
def test_every_game_opens_ready_to_play_and_shows_the_referees_score(name):
    layout = "hex:1" if name == "slices" else "hex:2"
    table = Watched(ready_to_play(Scenario(game=name, layout=layout)))
    assert table.scoreboard.read(table.session.live.tiles)["hint"] == find_game(name).hint
    _, scores = table.after(7, Play())
    record, version = table.session.stage.board.newest()
    assert version.ply >= 1
    assert scores == record.entries[version].position.scores()


def test_the_score_survives_rough_play_and_follows_a_new_game():
    table = Watched(Scenario(game="hexxagon", picture=PICTURE, players="open,open"))
    table.after(1, Click(tile=(0, 0)))
    moved = {1: 2, 2: 1}
    assert table.after(1, Click(tile=(1, 0))) == ("Blue to move.", moved)
    assert table.after(0, Reboot(tiles=(0, 1, 5))) == ("Blue to move.", moved)
    assert table.after(4) == ("Blue to move.", moved)
    assert table.after(4, Split(tiles=(0, 1)), Lift(tile=11)) == ("The board is broken.", moved)
    assert table.after(4, PutBack()) == ("Blue to move.", moved)
    assert layout_now(table.session.stage).owners == table.session.stage.layout.owners

    assert table.after(2, Click(tile=5, count=3)) == ("No game yet.", {})
    assert table.after(1, Click(tile=5)) == ("Setting up.", {})
    table.after(3, Click(tiles=(2, 3, 8)), Click(tile=8), Click(tile=8))
    assert table.after(3, Click(tile=8, count=2)) == ("Green to move.", {1: 2, 3: 1})


def test_a_knock_out_is_news_for_a_round():
    picture = "R . B . . . . . . . . G\n"
    table = Watched(Scenario(game="hexxagon", picture=picture, players="open,open,open"))
    news = []
    for move in [(0, 1), (11, 10), (2, 3), (10, 9)]:
        for q in move:
            table.after(1, Click(tile=(q, 0)))
        read = table.scoreboard.read(table.session.live.tiles, table.session.stage)
        assert [each["out"] for each in read["players"]] == [False, True, False]
        news.append(read["news"])
    assert news == ["Blue is out: no piece is left."] * 3 + [""]


def test_a_blocked_person_keeps_their_shapes_and_is_told_until_the_end():
    picture = "R . . . . . . . . .\n       . . . . . .\n      . . . . . . B\n"
    table = Watched(Scenario(game="blockedin", picture=picture, players="open,utility"))
    table.after(1, Click(tile=(0, 0)))
    table.after(0, Click(tile=(0, 0), count=2))
    news = {}
    for _ in range(300):
        table.after(0.1)
        read = table.scoreboard.read(table.session.live.tiles, table.session.stage)
        if read["state"] == "over":
            break
        news[table.scoreboard.witness.version.ply] = read["news"]
    assert max(news) >= 5
    assert {news[ply] for ply in news if ply >= 3} == {"Red is out: no shape fits."}
    assert sum(shape["left"] for shape in read["hand"]["shapes"]) == 11


def test_the_menu_starts_no_game_that_is_lost_from_the_start():
    stage = Session(Scenario(firmware="selftest"), Path()).stage
    choice = Lay(
        type="lay", app="hexxagon", layout="hex:2", seats=("open", "1"), seed=0, link="uart"
    )
    with pytest.raises(InputError, match="whoever moves first can win in two moves"):
        Menu(stage).chosen(choice, stage)
    assert Menu(stage).chosen(choice.changed(layout="hex:3"), stage).layout == "hex:3"
