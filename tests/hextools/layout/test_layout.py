import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hexsim import InputError
from hexsim.geometry import distance
from hextools.layout import draw_picture, load_layout, parse_picture, parse_position
from hextools.layout.seating import spread_seats

PICTURE = "  R . .\n . . . B\n. . - . .\n B . . .\n  . . R\n"


@pytest.fixture
def load(tmp_path):
    def load(content, name="board.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_layout(tmp_path / name)

    return load


@pytest.mark.parametrize(
    ("name", "count"),
    [("classic", 58), ("hex:3", 37), ("ring:2", 12), ("line:5", 5), ("blob:84", 84)],
)
def test_names(name, count):
    layout = load_layout(name, seed=3)
    layout.require_connected()
    assert len(layout.cells) == count


def test_a_picture(load):
    owners = load(PICTURE).owners
    assert len(owners) == 18
    assert {cell: owner for cell, owner in owners.items() if owner} == {
        (0, 0): 1, (2, 1): 2, (-2, 3): 2, (0, 4): 1,
    }  # fmt: skip


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + PICTURE.replace("\n", "\r\n"),
        "\n\n" + "".join(f"   {line}  \n" for line in PICTURE.splitlines()) + " \n\n",
        "# a title\n" + PICTURE.lower().replace("\n", " # note\n# between\n"),
        PICTURE.replace("-", " ").rstrip(),
        PICTURE.replace(" ", "\u00a0"),
    ],
)
def test_how_a_picture_was_saved_changes_nothing(load, saved):
    assert load(saved).owners == load(PICTURE).owners


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("R .\n . X", "line 2, column 4: unknown letter 'X'"),
        ("R .\n. .", "line 2, column 1: this tile is off the grid"),
        ("R\t.", "line 1, column 2: a tab"),
        ("R .\n\n. .", "line 2: a blank line"),
        ("# nothing\n", "empty"),
        ("R .".encode("utf-16"), "UTF-8"),
        (". " * 10_001, "at most 10,000"),
        (" " * (1 << 20) + ".", "1 MB"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_pictures(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"cells": [[0, 0, 1],\n]}', "line 2"),
        ('{"cells": [[0, 0, 5]]}', r"cells\[0\]\[2\]"),
        ('{"cells": [[0, 0, 1], [0, 0, 2]]}', "listed twice"),
        ("{}", "cells: Field required"),
        ("[" * 5000, "Invalid JSON"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_positions(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content, "board.JSON")


@pytest.mark.parametrize(
    "name", ["hex:999999999", "blob:10001", "line:-1", "ring:0", "hex", "round"]
)
def test_bad_names(name):
    with pytest.raises(InputError, match=name):
        load_layout(name)


@given(st.text() | st.text(" .RBgm-#\t\r\n"))
def test_any_text_is_read_or_clearly_refused(text):
    for parse in (parse_picture, parse_position):
        try:
            message = f"the-file holds {len(parse(text, 'the-file').cells)} tiles"
        except InputError as error:
            message = str(error)
        assert message.startswith("the-file")


@given(st.integers(1, 60), st.integers(0, 99))
def test_layouts_round_trip(count, seed):
    layout = spread_seats(load_layout(f"blob:{count}", seed), 2)
    assert parse_position(json.dumps(layout.to_json()), "").owners == layout.owners
    q0, r0 = layout.cells[0]
    moved = {(q - q0, r - r0): owner for (q, r), owner in layout.owners.items()}
    assert parse_picture(draw_picture(layout), "").owners == moved


def test_a_picture_may_say_who_moves_first():
    plain = parse_picture("R .\n . B  # turn: blue\n", "")
    assert (plain.turn, draw_picture(plain)) == (0, "R .\n . B\n")
    for text in ("Turn : Blue\n\nR .\n . B\n", "R .\n . B\n\n  turn: blue  # A comment.\n"):
        layout = parse_picture(text, "")
        assert (layout.owners, layout.turn) == (plain.owners, 2)
        assert draw_picture(layout) == "R .\n . B\nturn: blue\n"
    with pytest.raises(InputError, match="line 2: the turn is red, blue, green or magenta"):
        parse_picture("R B\nturn: 2\n", "")
    with pytest.raises(InputError, match="line 3: the turn is given twice"):
        parse_picture("turn: red\nR B\nturn: blue\n", "")


@pytest.mark.parametrize(
    ("name", "players", "apart"),
    [("hex:4", 2, 8), ("hex:4", 3, 8), ("ring:2", 3, 4), ("line:13", 3, 6)],
)
def test_seats_are_spread(name, players, apart):
    seats = [
        cell for cell, owner in spread_seats(load_layout(name), players).owners.items() if owner
    ]
    assert len(seats) == players
    assert min(distance(a, b) for a in seats for b in seats if a != b) == apart
