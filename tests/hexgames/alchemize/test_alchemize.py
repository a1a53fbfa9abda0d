from random import Random

import pytest

from hexsim import InputError, Table
from hextile import BLUE, RED, WHITE
from hextools.games.alchemize import GAME
from hextools.games.bench import Bench
from hextools.layout import load_layout, parse_picture
from hextools.match import Match, Seat


def after(layout, *cells):
    position = GAME.start(load_layout(layout), 0)
    for cell in cells:
        position = position.after((cell,))
    return position


def test_a_gem_grows_between_rival_potions_and_is_the_movers():
    assert after("line:8", (0, 0), (2, 0)).gems == {(1, 0): 2}


def test_a_cell_collapses_between_two_of_the_movers_potions():
    assert after("line:8", (0, 0), (7, 0), (2, 0)).to_json()["collapsed"] == [[1, 0]]


def test_a_third_potion_collapses_a_gem():
    assert after("hex:2", (1, 0), (-1, 0)).gems == {(0, 0): 2}
    assert (0, 0) not in after("hex:2", (1, 0), (-1, 0), (0, 1)).gems


def test_blue_moves_first_when_its_potion_is_double_clicked():
    layout = parse_picture("R . . . . . B", "f")
    layout = GAME.seat(type(layout)("f", layout.owners, turn=2), 2)
    state = Bench(GAME, layout.cells[::-1], 0).first_state(layout, 0)
    assert GAME.start(layout, 0).turn == state[-1] == 2


def worth(position, player, secure):
    total = 0
    for cell, owner in position.gems.items():
        secured = secure and position.empty.isdisjoint(position.beside[cell])
        total += (1 + 100 * secured) * (1 if owner == player else -1)
    return total


def minimax(position, depth, player, secure):
    if not depth or not position.turn:
        return worth(position, player, secure)
    values = [minimax(position.after(m), depth - 1, player, secure) for m in position.moves()]
    return max(values) if position.turn == player else min(values)


def sampled_positions(layout_name):
    """Yield the referee's position, the firmware's state and its bench, through random games."""
    layout = load_layout(layout_name, squares=True)
    for seed in range(4):
        bench, random = Bench(GAME, layout.cells, seed, layout.square), Random(seed)
        state, position = bench.first_state(layout, 0), GAME.start(layout, 0)
        while position.turn:
            yield position, state, bench
            move = random.choice(position.moves())
            bench.rules.play(state, GAME.write_move(move, bench.cells, position))
            position = position.after(move)


def move_values(position, depth, secure):
    return {
        move: minimax(position.after(move), depth - 1, position.turn, secure)
        for move in position.moves()
    }


@pytest.mark.parametrize("layout", ["blob:14", "square:4"])
@pytest.mark.parametrize(("level", "depth", "secure"), [(2, 2, False), (3, 2, True), (4, 3, True)])
def test_levels_and_their_baselines_choose_as_minimax_does(layout, level, depth, secure):
    baseline = GAME.baselines()["secured" if secure else "plain"](str(depth))
    for position, state, bench in sampled_positions(layout):
        values = move_values(position, depth, secure)
        assert values[bench.cells[bench.choose(state, level)[0]],] == max(values.values())
        assert values[baseline(position, Random(0))] == max(values.values())


def test_easy_takes_the_second_best_move_one_time_in_four():
    layout = parse_picture("B . . . . . .", "f")
    bench = Bench(GAME, layout.cells[::-1], 1)
    state = bench.first_state(layout, 0)
    choices = [bench.cells[bench.choose(state, 1)[0]] for _ in range(400)]
    assert 270 < choices.count((2, 0)) < 330


@pytest.mark.parametrize("depth", ["", "0", "6", "two"])
def test_a_baseline_needs_a_depth_that_can_be_searched(depth):
    with pytest.raises(InputError, match="depth"):
        GAME.baselines()["plain"](depth)


def test_lights_show_potions_gems_and_collapsed_cells():
    table = Table(seed=1)
    match = Match(table, GAME, load_layout("hex:2"), [Seat(0), Seat(0)])
    match.start()

    def click(*cells):
        for cell in cells:
            table[cell].click()
            table.run(1.5)

    click((0, -2), (2, -2), (2, -2))
    assert len(match.moves) == 2
    assert table[0, -2].lights == (RED,) * 6
    assert table[1, -2].lights == (BLUE, 0) * 3
    click((-1, -1))
    assert table[0, -1].lights == (0,) * 6
    click((2, -1))
    assert table[1, -2].lights == (BLUE, WHITE) * 3
