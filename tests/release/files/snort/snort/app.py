"""The sketch for the board's tiles."""

from hexgames.board_app import BoardApp
from hexgames.lights import PLAYER_COLORS, pulse
from hextile import OFF, dim
from hextile.tile import Tile
from snort.rules import OWNER, Rules, is_open


class App(BoardApp):
    def clicked(self, count: int) -> None:
        self.member.play(self.member.cell)

    def draw_play(self) -> None:
        state = self.member.state
        cell = self.member.cell
        color = OFF
        if state[cell] & OWNER:
            color = PLAYER_COLORS[state[cell] & OWNER]
        elif is_open(state, cell, state[-1]):
            color = pulse(self.tile, dim(PLAYER_COLORS[state[-1]], 40))
        self.tile.set_color(color)


app: App


def setup(tile: Tile) -> None:
    global app
    app = App(tile, Rules)


def loop(tile: Tile) -> None:
    app.loop()


def draw(tile: Tile) -> None:
    app.draw()
