import math
from random import Random

import pytest

from hexbuild.errors import InputError
from hextools.arena import report, tournament
from hextools.arena.sprt import Evidence, Sprt
from hextools.arena.standings import Tally


def share_of(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def simulate(test, elo, games_alike, random):
    evidence = Evidence(test)
    while not evidence.verdict:
        first, second = (random.random() < share_of(elo) for _ in range(2))
        evidence.add(first + (first if random.random() < games_alike else second))
    return evidence.verdict


@pytest.mark.parametrize("games_alike", [0, 0.8])
def test_the_error_rates_are_alpha_and_beta(games_alike):
    test, random = Sprt(0, 150, alpha=0.05, beta=0.2), Random(0)
    under_h0 = [simulate(test, 0, games_alike, random) for _ in range(300)]
    under_h1 = [simulate(test, 150, games_alike, random) for _ in range(300)]
    assert 0.01 < under_h0.count("H1") / 300 < 0.075
    assert 0.1 < under_h1.count("H0") / 300 < 0.23


def test_pairs_that_are_won_or_lost_whole_give_walds_own_ratio():
    evidence = Evidence(Sprt(-10, 30))
    for score in [2] * 30 + [0] * 20:
        evidence.add(score)
    low, high = share_of(-10), share_of(30)
    wald = 30 * math.log(high / low) + 20 * math.log((1 - high) / (1 - low))
    assert evidence.llr == pytest.approx(wald)
    assert evidence.test.llr_bounds == pytest.approx((-2.944, 2.944), abs=1e-3)


def match(players, games=400, workers=1):
    plan = tournament.make_plan("hexxagon", [players], games, "hex:2", sprt=Sprt(0, 200))
    tally = Tally(plan)
    tournament.run(plan, tally.add, workers)
    return report.to_json(tally.standings())


def test_a_match_stops_at_the_same_verdict_on_any_number_of_workers():
    alone = match("5,1")
    assert alone == match("5,1", workers=2)
    assert (alone["sprt"]["verdict"], alone["interrupted"]) == ("H1", False)
    assert alone["games"] == 2 * sum(alone["sprt"]["pentanomial"]) < 40


def test_the_weaker_player_fails_and_too_few_games_decide_nothing():
    assert match("1,5")["sprt"]["verdict"] == "H0"
    short = match("5,1", games=2)
    assert (short["sprt"]["verdict"], short["interrupted"]) == (None, False)


@pytest.mark.parametrize(
    ("bounds", "alpha", "players", "games", "cause"),
    [
        ("20", None, "1,2", 2, "two Elo bounds"),
        ("20,0", None, "1,2", 2, "must be below"),
        ("0,nan", None, "1,2", 2, "must be below"),
        ("0,20", 5, "1,2", 2, "--alpha 5"),
        ("0,20", None, "1,2,3", 2, "compares two players"),
        ("0,20", None, "1,2", 3, "an even number"),
    ],
)
def test_a_test_that_makes_no_sense_is_refused(bounds, alpha, players, games, cause):
    with pytest.raises(InputError, match=cause):
        tournament.make_plan("hexxagon", [players], games, sprt=Sprt.parse(bounds, alpha, None))
