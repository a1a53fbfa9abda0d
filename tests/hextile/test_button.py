import pytest

from hexsim import Faults, Table

GESTURES = """
    NAMES = "single_clicked double_clicked multi_clicked long_pressed very_long_pressed".split()
    presses = releases = 0

    def loop(tile):
        global presses, releases
        presses += tile.button.pressed()
        releases += tile.button.released()
        for name in NAMES:
            if getattr(tile.button, name)():
                print(name, tile.button.click_count)
"""


@pytest.fixture(params=[0, 15], ids=["clean", "bouncing"])
def table(request, write_sketch):
    table = Table(faults=Faults(bounce_ms=request.param))
    table.add((0, 0), write_sketch(GESTURES))
    table.run(0.2)
    return table


@pytest.mark.parametrize(
    ("count", "name"), [(1, "single_clicked"), (2, "double_clicked"), (5, "multi_clicked")]
)
def test_clicks(table, count, name):
    tile = table[0, 0]
    tile.click(count)
    table.run(2)
    assert [line.text for line in table.log] == [f"{name} {count}"]
    assert tile.peek("presses") == tile.peek("releases") == count


@pytest.mark.parametrize(
    ("seconds", "names"),
    [
        (1.8, ["single_clicked"]),
        (2.2, ["long_pressed"]),
        (7, ["long_pressed", "very_long_pressed"]),
    ],
)
def test_holds(table, seconds, names):
    table[0, 0].hold(seconds)
    table.run(9)
    assert [line.text.split()[0] for line in table.log] == names
