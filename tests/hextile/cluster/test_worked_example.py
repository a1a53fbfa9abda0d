"""The move on three tiles in docs/internals/protocol.md is what the firmware really does."""

import re
from pathlib import Path

from hexsim import Observer, Table
from hextile.cluster.advert import STATUS
from hextile.cluster.game_advert import BARRIER, MOVE, read_wide
from hextile.frames import unseal
from hextools.checks.readout import Version

PAGE = Path(__file__).parents[3] / "docs/internals/protocol.md"

CLAIM = """
from hexgames.board_app import BoardApp

class Rules:
    reach = seats = 1

    def __init__(self, grid):
        self.state_bytes = grid.wall + 2

    def start(self, state, seed):
        state[-1] = 1
        return True

    def play(self, state, move):
        state[move] = 1
        return True

class App(BoardApp):
    def clicked(self, count):
        self.member.play(self.member.cell)

def setup(tile):
    global app
    app = App(tile, Rules)

def loop(tile):
    app.loop()
"""


class Adverts(Observer):
    """Keeps each advert that differs from the last on its face."""

    def __init__(self):
        self.last = {}
        self.new = []

    def sent(self, tile, face, frame, start_us, end_us):
        advert = bytearray(frame)
        unseal(advert)
        if self.last.get((tile, face)) != advert:
            self.last[tile, face] = advert
            self.new.append(
                (start_us, tile.number, tile.number + (1 if face == 0 else -1), bytes(advert))
            )


def test_the_page_shows_every_advert_of_a_move(write_sketch):
    table, firmware, adverts = Table(seed=1, clock_error=0), write_sketch(CLAIM), Adverts()
    tiles = [table.add((q, 0), firmware, rotation=0) for q in range(3)]
    table.observers.append(adverts)
    for clicks in (1, 2):
        table.run(1)
        tiles[0].click(clicks)
    table.run(3)
    adverts.new.clear()
    tiles[2].click()
    table.run(1)

    rows = [
        f"| {round((at_us - adverts.new[0][0]) / 1000)} | {'ABC'[sender]} to {'ABC'[receiver]} "
        f"| {Version.from_bytes(advert).ply} | {read_wide(advert, MOVE)} "
        f"| {'Yes' if advert[STATUS] & BARRIER else 'No'} |"
        for at_us, sender, receiver, advert in adverts.new
    ]
    page = PAGE.read_text(encoding="utf-8")
    shown = re.findall(r"^\| \d+ \| [ABC] to .*", page, re.MULTILINE)
    assert [line.rsplit("|", 2)[0] + "|" for line in shown] == rows
    assert adverts.new[0][-1].hex(" ") in " ".join(page.split())
    assert all(tile.peek("app.member.settled") for tile in tiles)
