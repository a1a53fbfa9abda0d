from dataclasses import replace

import pytest

from hextools.arena import tournament
from hextools.arena.standings import Tally


def seats_and_standings(game, players, layout, heap_bytes=None):
    plan = tournament.make_plan(game, [players], 1, layout, heap_bytes=heap_bytes)
    results, tally = tournament.play(plan, workers=1), Tally(plan)
    tally.add(results)
    return results[0].seats, tally.standings()


def play(*arguments):
    return seats_and_standings(*arguments)[1]


@pytest.mark.parametrize(
    ("game", "players", "layout"),
    [("hexxagon", "2,6", "hex:2"), ("alchemize", "1,2", "square:4"), ("slices", "1,3", None)],
)
def test_levels_play_as_on_cpython_and_are_timed(game, players, layout):
    seats, measured = seats_and_standings(game, players, layout, 56 << 10)
    untimed = [replace(seat, thinking_us=0, worst_move_us=0, worst_tick_us=0) for seat in seats]
    assert untimed == seats_and_standings(game, players, layout)[0]
    for player in measured.players:
        assert 100 < player.worst_tick_us < 15_000
        assert max(player.worst_tick_us, player.us_per_move) <= player.worst_move_us


def test_a_level_that_does_not_fit_its_heap_fails_the_run():
    standings = play("hexxagon", "5,original-scored", "hex:2", 8 << 10)
    ((player, reason),) = standings.forfeits
    assert (player, standings.firmware_failed) == (0, True)
    assert "MemoryError" in reason
    assert "the heap of 8,192 bytes" in reason
    assert standings.players[1].worst_tick_us is None


def test_a_mind_is_timed_by_the_meter_whatever_it_claims(tmp_path):
    (tmp_path / "slow.py").write_text(
        "from hexgames.hexxagon.ai import Mind as Ours\n"
        "class Mind(Ours):\n"
        "    def step(self):\n"
        "        while not super().step(): pass\n"
        "        return True\n"
    )
    players = f"mind:{tmp_path / 'slow.py'}:6,6"
    slow, sliced = play("hexxagon", players, "hex:2", 56 << 10).players
    assert (slow.most_ticks, slow.forfeits) == (1, 0)
    assert slow.worst_tick_us > 20_000 > sliced.worst_tick_us
