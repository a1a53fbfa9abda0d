"""A tournament as one HTML file that needs no other."""

from array import array
from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from hextools.arena.report import headline, tables
from hextools.arena.standings import Standings
from hextools.arena.tournament import Plan, Result
from hextools.system import html


class Points:
    """Each player's points, game by game. The plots show every one."""

    def __init__(self, plan: Plan) -> None:
        self.by_player = [array("d") for _ in plan.players]

    def add(self, results: Sequence[Result]) -> None:
        for result in results:
            for seat in result.seats:
                self.by_player[seat.player].append(seat.points)


def write_page(standings: Standings, points: Points, path: Path) -> None:
    charts = _Charts(standings, points)
    plots = {
        "Points by game": charts.points_by_game,
        "Mean points, with one standard deviation": charts.means,
        "Trends: mean points so far": charts.trends,
        "Spread of points": charts.spread,
        "Wins, draws and losses": charts.wins,
    }
    title = headline(standings)
    body = [
        html.element("h1", "Arena"),
        html.element("p", title),
        *map(html.table, tables(standings)),
        *(html.plot(caption, draw) for caption, draw in plots.items()),
    ]
    html.write_html(path, title, body)


class _Charts:
    def __init__(self, standings: Standings, points: Points) -> None:
        self._players = standings.players
        self._places = range(len(self._players))
        self._points = list(map(np.asarray, points.by_player))
        # This map pairs each strong colour with a pale one. The strong ones go first.
        palette = matplotlib.colormaps["tab20"]
        self._colours = [palette(2 * place % 20 + place // 10) for place in self._places]
        self._labels = list(map(html.label, standings.plan.labels))

    def points_by_game(self, axes: Axes) -> None:
        self._by_game(axes, self._points, ".", "Points")

    def trends(self, axes: Axes) -> None:
        means = [points.cumsum() / np.arange(1, len(points) + 1) for points in self._points]
        self._by_game(axes, means, "-", "Mean points")

    def means(self, axes: Axes) -> None:
        means = [player.mean_points for player in self._players]
        deviations = [player.points_deviation for player in self._players]
        axes.barh(self._places, means, xerr=deviations, color=self._colours, capsize=4)
        self._by_player(axes, "Points")

    def spread(self, axes: Axes) -> None:
        axes.boxplot(self._points, positions=self._places, orientation="horizontal", widths=0.6)
        self._by_player(axes, "Points: median, quartiles and outliers")

    def wins(self, axes: Axes) -> None:
        left = np.zeros(len(self._players))
        for outcome, colour in (("wins", "#2b7bba"), ("draws", "#bbbbbb"), ("losses", "#e08a3c")):
            games = [getattr(player, outcome) for player in self._players]
            axes.barh(self._places, games, left=left, color=colour, label=outcome)
            left += games
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        self._by_player(axes, "Games")

    def _by_game(self, axes: Axes, series: Sequence[np.ndarray], style: str, unit: str) -> None:
        lines = []
        for values, colour in zip(series, self._colours, strict=True):
            games = np.arange(1, len(values) + 1)
            dense = len(values) > html.MOST_VECTOR_POINTS
            lines += axes.plot(games, values, style, color=colour, rasterized=dense)
        axes.legend(lines, self._labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(xlabel="The player's games", ylabel=unit)

    def _by_player(self, axes: Axes, unit: str) -> None:
        axes.set_yticks(self._places, self._labels)
        axes.invert_yaxis()
        axes.set_xlabel(unit)
