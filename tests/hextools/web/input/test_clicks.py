"""The table's hands without a browser, where time can be passed exactly."""

from pathlib import Path
from random import Random

import pytest

from hexsim import InputError
from hextools.checks.readout import Readout
from hextools.display.scoreboard import Scoreboard
from hextools.scenario import Scenario
from hextools.stage.actions import Add, AttachAi, Click, Lift, Put, Remove, Slide
from hextools.web.input.hands import Hands
from hextools.web.protocol.client import Client
from hextools.web.protocol.messages import Agree, Mend, OnTile, Save, Tap
from hextools.web.table.pace import Pace
from hextools.web.table.repair import plan_repair
from hextools.web.table.session import Session

SMALL_BOARD = "R . . .\n . . . .\n. . . B\n"


class Player:
    def __init__(self, **keys):
        self.session = Session(Scenario(**keys), Path())
        self.session.begin()
        self.heard = []
        self._client = Client(self.heard.append)
        self._hands = Hands(self.session, Pace())

    def do(self, command, then_s=0):
        self._hands.obey(self._client, command)
        self.wait(then_s)

    def wait(self, seconds):
        for _ in range(round(seconds * 50)):
            self.session.run_to(self.session.now_us + 20_000)

    def shown_scoreboard(self):
        return Scoreboard(self.session.stage.game).read(self.session.live.tiles)


def test_a_slow_click_is_made_with_the_same_care():
    player = Player(game="alchemize", picture="R B R B R B .\n", players="open,open")
    player.wait(1)
    for _ in range(2):
        player.do(OnTile(type="press", tile=6), then_s=0.4)
        player.do(OnTile(type="release", tile=6, seconds=0.8), then_s=4)
        assert player.shown_scoreboard()["state"] == "over"
    assert [message["question"]["no"] for message in player.heard] == ["Keep the result"]


def test_a_third_click_at_a_hands_pace_places_no_half_drawn_shape():
    player = Player(game="blockedin", picture=SMALL_BOARD, players="open,open")
    player.do(Tap(type="tap", tile=0), then_s=2)
    for again in (False, True, True, True):
        player.do(Tap(type="tap", tile=1, again=again), then_s=0.2)
    player.wait(4)
    assert [each["score"] for each in player.shown_scoreboard()["players"]] == [0, 0]
    assert [message["question"]["yes"] for message in player.heard] == ["Abandon the game"]


def test_clicks_that_wait_are_limited():
    player = Player(game="slices", players="open")
    for _ in range(32):
        player.do(Tap(type="tap", tile=0))
    with pytest.raises(InputError, match="32 clicks are waiting"):
        player.do(Tap(type="tap", tile=0))


def test_save_refuses_to_leave_out_a_lifted_tile_whose_place_is_taken():
    player = Player(firmware="selftest", layout="line:2")
    player.session.act(Lift(tile=0))
    player.session.act(Put(tile=1, to=(0, 0)))
    with pytest.raises(InputError, match="put the lifted tile down first"):
        player.do(Save(type="save"))


# With 2 a tile joins in the place of another, and with 13 every tile loses its place.
@pytest.mark.parametrize("seed", [0, 1, 2, 13])
def test_mend_makes_a_game_playable_however_its_tiles_were_strewn(seed):
    player, random = Player(game="hexxagon", picture=SMALL_BOARD, players="open,open"), Random(seed)
    player.wait(0.5)
    numbers = random.sample(range(12), 8)
    player.session.act(Slide(tiles=tuple(numbers[:3]), to=(20, 0)))
    player.session.act(Slide(tiles=tuple(numbers[2:5]), to=(0, 40)))
    # Into the place of another, so the order of the moves matters.
    player.session.act(Put(tile=numbers[5], to=player.session.stage.layout.cells[numbers[0]]))
    player.session.act(Lift(tile=numbers[6]))
    player.session.act(Remove(tile=numbers[7]))
    player.wait(3)
    player.do(Mend(type="mend"), then_s=6)
    assert not plan_repair(player.session.stage).actions()
    assert (len(player.session.stage.table.tiles), player.shown_scoreboard()["state"]) == (
        12,
        "turn",
    )


@pytest.mark.parametrize("seed", [0, 3, 5])
def test_mend_moves_new_tiles_and_ai_tiles_out_of_the_way(seed):
    player, random = Player(game="hexxagon", picture=SMALL_BOARD, players="open,open"), Random(seed)
    session, cells = player.session, player.session.stage.layout.cells
    player.wait(0.5)
    moved = random.sample(range(12), 5)
    session.act(Slide(tiles=tuple(moved[1:]), to=(20, 0)))
    session.act(Remove(tile=moved[0]))
    first, second, third = (cells[number] for number in random.sample(moved, 3))
    session.act(Add(tiles=(first, second)))
    session.act(AttachAi(player=2, level=5, tile=third))
    player.wait(3)
    # A tile that stands in for another has to wait for a survey.
    player.do(Mend(type="mend"), then_s=20)
    assert not plan_repair(session.stage).actions()
    scoreboard = player.shown_scoreboard()
    assert (scoreboard["state"], scoreboard["players"][1]["level"]) == ("turn", "5")


def test_an_ai_tile_that_is_removed_while_it_is_being_set_stays_away():
    player = Player(game="slices", players="open")
    player.session.act(AttachAi(player=1, level=3, tile=(2, 0)))
    player.do(OnTile(type="remove", tile=7), then_s=40)
    assert not player.session.stage.being_set
    assert (2, 0) not in player.session.stage.table.tiles
    with pytest.raises(InputError, match="taken off the table"):
        player.do(Tap(type="tap", tile=7))


def test_an_ai_tile_takes_clicks_only_once_that_is_agreed():
    player = Player(game="hexxagon", picture=SMALL_BOARD, players="open,5")
    seen = Readout(player.session.stage.ai_tiles[2])
    player.wait(1)
    player.do(Tap(type="tap", tile=12, count=2), then_s=1)
    player.do(OnTile(type="press", tile=12), then_s=0.5)
    player.do(OnTile(type="release", tile=12, seconds=0.5), then_s=3)
    assert (seen.player, seen.level) == (2, 5)
    assert [each["question"]["yes"] for each in player.heard] == ["Let me change it"] * 2
    player.do(Agree(type="agree"))
    player.do(Tap(type="tap", tile=12, count=2), then_s=1)
    assert seen.player == 3


def test_a_question_lapses_with_its_game():
    player = Player(game="slices", players="open")
    player.do(Tap(type="tap", tile=0, count=3))
    player.session.act(Click(tile=1, count=3))
    player.wait(2)
    assert [bool(each["question"]) for each in player.heard] == [True, False]
    with pytest.raises(InputError, match="nothing was done"):
        player.do(Agree(type="agree"))
