"""The sketch for the AI tile."""

from hexgames.ai_app import AiApp
from snort.ai import Mind
from snort.rules import Rules


def setup(tile):
    global app
    app = AiApp(tile, Rules, Mind, level=2, players=2)


def loop(tile):
    app.loop()


def draw(tile):
    app.draw()
