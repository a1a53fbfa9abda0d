"""The sketch for the board's tiles."""

from hexgames.board_app import BoardApp
from hexgames.lights import PLAYER_COLORS, pulse
from hextile.color import OFF, dim
from snort.rules import OWNER, Rules, is_open


class App(BoardApp):
    def clicked(self, count):
        self.member.play(self.member.cell)

    def draw_play(self):
        state = self.member.state
        cell = self.member.cell
        color = OFF
        if state[cell] & OWNER:
            color = PLAYER_COLORS[state[cell] & OWNER]
        elif is_open(state, cell, state[-1]):
            color = pulse(self.tile, dim(PLAYER_COLORS[state[-1]], 40))
        self.tile.set_color(color)


def setup(tile):
    global app
    app = App(tile, Rules)


def loop(tile):
    app.loop()


def draw(tile):
    app.draw()
