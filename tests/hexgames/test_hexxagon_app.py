"""What a person sees and can do, phase by phase."""

import pytest

from hextile import BLUE, GREEN, RED, WHITE
from hextools.layout import parse_picture
from hextools.match import Readout

BOARD = """
  R . . .
 . . B . .
  . . . B
"""
HOME, CLONE, JUMP, ENEMY, FAR = (0, 0), (1, 0), (2, 0), (1, 1), (3, 1)


@pytest.fixture
def match(hexxagon_match):
    return hexxagon_match(parse_picture(BOARD, "board"))


def click(match, cell, count=1):
    match.table[cell].click(count)
    match.table.run(1.5)


def shown(match, cell, seconds=1.1):
    """Return each different picture that a tile shows over a while."""
    pictures = set()
    for _ in range(int(seconds * 25)):
        match.table.run(0.04)
        pictures.add(match.table[cell].lights)
    return pictures


def hues(pictures):
    """Return the colours in some pictures, each at full brightness."""
    lights = {light for picture in pictures for light in picture}
    return {int.from_bytes(bytes(255 * bool(part) for part in x.to_bytes(3))) for x in lights}


def phases(match):
    return {tile.phase for tile in match.board}


def test_idle_pulses_yellow_on_every_other_face(match):
    match.table.run(0.2)
    pictures = shown(match, HOME)
    assert len(pictures) > 10
    assert hues(picture[::2] for picture in pictures) == {0xFFFF00}
    assert hues(picture[1::2] for picture in pictures) == {0}


def test_setup_cycles_the_owner(match):
    match.table.run(0.5)
    click(match, FAR)
    assert phases(match) == {"setup"}
    seen = []
    for _ in range(5):
        click(match, HOME)
        seen += hues([match.table[HOME].lights])
    assert seen == [RED, BLUE, GREEN, 0xFF00FF, 0xFFFF00]


def test_a_move_from_selection_to_capture(match):
    match.start()
    assert len(shown(match, HOME)) > 10
    assert shown(match, ENEMY) == {(BLUE,) * 6}
    click(match, ENEMY)
    assert {tile.selection for tile in match.board} == {0}

    click(match, HOME)
    assert {picture.index(WHITE) for picture in shown(match, HOME)} == set(range(6))
    assert match.table[CLONE].lights == (RED,) * 6
    assert match.table[JUMP].lights.count(RED) == 3
    assert RED not in match.table[FAR].lights
    click(match, FAR)
    assert not match.moves

    match.table[CLONE].click()
    assert (WHITE,) * 6 in shown(match, ENEMY)
    assert match.table[ENEMY].lights == (RED,) * 6
    assert [played.move for played in match.moves] == [(HOME, CLONE)]


def test_the_origin_again_deselects(match):
    match.start()
    click(match, HOME)
    click(match, HOME)
    click(match, CLONE)
    assert not match.moves


def test_a_gap_flashes_and_pauses_play_until_a_blank_fills_it(match):
    match.start()
    match.table.lift(FAR)
    match.table.run(3)
    beside = match.table[2, 1]
    flashing = {
        face for picture in shown(match, (2, 1)) for face in range(6) if picture[face] == WHITE
    }
    assert flashing == {-beside.rotation % 6}
    click(match, HOME)
    click(match, CLONE)
    match.table.run(2)
    match.table.add(FAR, match.game.app)
    match.table.run(3)
    assert not match.moves
    click(match, CLONE)
    assert len(match.moves) == 1
    assert match.tiles_agree()


def test_three_clicks_abandon(match):
    match.start()
    click(match, FAR, 3)
    assert phases(match) == {"idle"}


def test_the_end_shows_the_winner_and_a_click_returns_to_idle(hexxagon_match):
    match = hexxagon_match("hex:2", "1,5")
    match.finish()
    assert match.positions[-1].winner() == 2
    assert hues(shown(match, HOME)) == {BLUE}
    click(match, HOME)
    assert phases(match) == {"idle"}


def test_all_flash_when_a_player_is_skipped(hexxagon_match):
    match = hexxagon_match(parse_picture("B R R . R . . . . . . .", "line"))
    match.start()
    click(match, (4, 0))
    match.table[3, 0].click()
    assert (WHITE,) * 6 in shown(match, (11, 0), seconds=1.5)
    assert match.positions[-1].turn == 1


def test_the_ai_tile_shows_and_cycles_its_level_and_player(match):
    tile = match.table.add((9, 9), match.game.ai_app)
    match.table.run(0.2)
    click(match, (9, 9))
    assert tile.lights.count(WHITE) == 3
    click(match, (9, 9))
    assert tile.lights.count(WHITE) == 4
    click(match, (9, 9), 2)
    assert hues([tile.lights]) == {GREEN}


def test_an_ai_attached_during_a_game_points_and_then_moves(match):
    match.start()
    ai = match.attach_ai(1, 5)
    home = Readout(match.table[HOME])
    assert match.table.run_until(lambda: home.selection == home.cell + 1)
    assert not match.moves
    match.next_move()
    match.table.run(1)
    assert Readout(ai).version == home.version
