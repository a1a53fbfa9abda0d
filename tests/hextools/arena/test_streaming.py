"""The arena adds its games up as they come, and keeps none."""

import errno
import json
import statistics
import tempfile
import tracemalloc
from random import Random

import pytest
from typer.testing import CliRunner

from hextools.arena import standings, tournament
from hextools.arena.match import Performance
from hextools.cli import app


@pytest.fixture
def arena(monkeypatch, tmp_path):
    """Run the command with games that are made up, and so take no time."""

    def made_up(plan, batch):
        group, numbers = batch
        results = []
        for number in numbers:
            random = Random(number)
            shares = random.choice([(0, 1), (0.5, 0.5), (1, 0)])
            seats = [
                Performance(player, random.randrange(10**9, 10**9 + 50), share)
                for player, share in zip(group, shares, strict=True)
            ]
            results.append(tournament.Result(number // plan.seats, seats))
        return results

    monkeypatch.setattr(tournament, "_play_batch", made_up)

    def run(games):
        options = f"arena --players 1,2 --layout hex:2 --workers 1 --json --games {games}".split()
        return CliRunner().invoke(app, [*options, "--csv", str(tmp_path / "games.csv")])

    return run


def test_memory_does_not_grow_with_the_games(arena, monkeypatch, tmp_path):
    monkeypatch.setattr(standings, "_MOST_OPENINGS", 100)

    def peak_bytes(games):
        tracemalloc.start()
        try:
            assert json.loads(arena(games).stdout)["games"] == games
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    arena(10)
    few = peak_bytes(2000)
    # Less than a pointer for each further game.
    assert peak_bytes(6000) - few < 8 * 4000
    assert (tmp_path / "games.csv").read_bytes().count(b"\n") == 1 + 2 * 6000


def test_the_totals_are_those_of_the_games(arena, tmp_path):
    players = json.loads(arena(501).stdout)["players"]
    lines = (tmp_path / "games.csv").read_text(encoding="utf-8").splitlines()
    rows = [line.split(",") for line in lines[1:]]
    for player in players:
        points = [int(row[4]) for row in rows if row[3] == player["name"]]
        shares = [float(row[5]) for row in rows if row[3] == player["name"]]
        assert player["mean_points"] == statistics.mean(points)
        assert player["points_deviation"] == pytest.approx(statistics.stdev(points), rel=1e-12)
        assert player["score"] == statistics.mean(shares)
        assert [player["wins"], player["draws"], player["losses"]] == [
            shares.count(share) for share in (1, 0.5, 0)
        ]


def test_a_full_temporary_folder_costs_only_the_csv(arena, monkeypatch, tmp_path):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "games.csv").write_text("earlier", encoding="utf-8")
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", full)
    result = arena(3000)
    assert (result.exit_code, json.loads(result.stdout)["games"]) == (2, 3000)
    assert "games.csv: No space left on device, in the temporary folder" in result.stderr
    assert (tmp_path / "games.csv").read_text(encoding="utf-8") == "earlier"
