import pytest

from hexsim import Faults, Table

LAMP = """
    def setup(tile):
        tile.heartbeat_ms, tile.expiry_ms = 250, 2000

    def loop(tile):
        tile.set_color(0xFFFFFF)
        if tile.woke:
            print("woke", tile.is_alone())
        if tile.button.single_clicked():
            print("click")
        tile.rest()
"""


@pytest.fixture
def table(write_sketch):
    table = Table(seed=2, faults=Faults(loss=0.1))
    for q in range(8):
        table.add((q, 0), write_sketch(LAMP))
    table.run(1)
    return table


def lit(table):
    return sum(any(tile.lights) for tile in table.tiles.values())


def test_sleeps_ten_minutes_after_the_last_press_anywhere(table):
    table.run(100)
    table[7, 0].click()
    table.run(595)
    assert lit(table) == 8
    table.run(40)
    assert lit(table) == 0
    sent = table.frames_sent
    table.run(3600)
    assert table.frames_sent == sent


@pytest.mark.parametrize("asleep_s", [0.5, 60, 20 * 86_400])
def test_a_hold_sleeps_and_a_click_wakes_without_counting(table, asleep_s):
    table[0, 0].hold(6.3)
    table.run(6.8)
    assert lit(table) == 0
    table.run(asleep_s)
    table[5, 0].click()
    table.run(8)
    assert lit(table) == 8
    assert [line.text for line in table.log] == ["woke False"] * 8
