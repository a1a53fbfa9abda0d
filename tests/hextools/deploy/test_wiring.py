"""The drawings in the docs follow the pin data."""

import math
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from hextools.boards import board_files, find_board
from hextools.deploy.wiring import drawing, pin_table

DOCS = Path(__file__).parents[3] / "docs"


@pytest.mark.parametrize("name", board_files())
def test_the_docs_are_current(name):
    board = find_board(name)
    assert f"(../wiring/{name}.svg)" in (DOCS / "how-to/build-a-tile.md").read_text("utf-8")
    assert drawing(board) == (DOCS / "wiring" / f"{name}.svg").read_text(encoding="utf-8")


def test_the_pin_table_has_each_part():
    rows = pin_table(find_board("rpi_pico_rev2")).splitlines()
    assert rows[2:4] == ["| Face 0 | PIO | GP26 | GP19 |", "| Face 1 | UART 1 | GP20 | GP21 |"]
    assert rows[8:] == ["| LEDs |  | GP28 |  |", "| Button |  |  | GP22 |"]


def test_the_board_file_in_the_docs_is_valid_and_its_name_stays_text(tmp_path):
    page = (DOCS / "how-to/add-a-board.md").read_text(encoding="utf-8")
    (tmp_path / "a&b.py").write_text(re.search('py"\n(.*?)```', page, re.S)[1], "utf-8")
    svg = ElementTree.fromstring(drawing(find_board(str(tmp_path / "a&b.py"))))
    assert {"a&b, from above", "GP13"} <= set(svg.itertext())


@pytest.mark.parametrize("sixths", range(6))
def test_the_drawn_contacts_mate_at_every_rotation(sixths):
    svg = ElementTree.fromstring(drawing(find_board("rpi_pico")))
    # A contact is a small dot, and the next text names it.
    contacts = {
        complex(float(dot.get("cx")), float(dot.get("cy"))): next(
            each.text for each in svg[index:] if each.text
        )
        for index, dot in enumerate(svg)
        if dot.get("r") == "7"
    }
    centre = sum(contacts) / len(contacts)
    turn = math.e ** (1j * sixths * math.pi / 3)
    one_tile_east = 2 * max((at - centre).real for at in contacts)
    pairs = [
        (ours, theirs)
        for here, ours in contacts.items()
        for there, theirs in contacts.items()
        if abs(centre + (there - centre) * turn + one_tile_east - here) < 1
    ]
    assert sorted(pairs) == [("GND", "GND"), ("RX", "TX"), ("TX", "RX")]
