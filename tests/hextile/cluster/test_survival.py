"""A game outlives silence and knocks, and what a tile remembers harms no other game."""

from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hexsim import Faults, Table
from hexsim.geometry import neighbours
from hextile.cluster.advert import count_on, is_ahead, read
from hextile.cluster.replica import Replica
from hextools.apps import find_app
from hextools.checks.readout import Readout
from hextools.stage.actions import Play

ENGINES = ["cpython", "micropython"]


def played(stage, moves=1):
    stage.begin()
    for choice in range(moves):
        stage.apply(Play(choice=choice))
        stage.table.run(2.5)
    assert len(stage.board.moves) == moves
    return stage.board.tiles[0].version


def comes_back(stage, version):
    def is_back():
        return all(seen.version == version and seen.settled for seen in stage.board.tiles)

    return stage.table.run_until(is_back, 12) and not stage.ledger.breach


def lift_all(table):
    tiles = [table.lift(cell) for cell in list(table.tiles)]
    table.run(10)
    assert {Readout(tile).phase for tile in tiles} == {"idle"}
    return tiles


@pytest.mark.parametrize("engine", ENGINES)
def test_a_game_outlives_silence_and_a_knock(game_stage, engine):
    stage = game_stage("blob:12", engine=engine)
    version, table = played(stage), stage.table
    table.faults = Faults(loss=1)
    table.run(10)
    table.faults = Faults()
    assert comes_back(stage, version)
    for tile in lift_all(table):
        table.put(tile)
    assert comes_back(stage, version)


@pytest.mark.parametrize("away_s", [1.6, 2.3])
def test_a_lifted_tiles_move_never_undoes_one_that_settled_without_it(game_stage, away_s):
    stage = game_stage(refereed=False)
    stage.begin()
    table = stage.table
    piece = next(cell for cell, owner in stage.layout.owners.items() if owner == 1)
    targets = [cell for cell in neighbours(piece) if cell in table.tiles]
    lower, *_, higher = sorted(targets, key=lambda cell: Readout(table[cell]).cell)
    table[piece].click()
    table.run(1)
    lifted = table.lift(higher)
    lifted.click()
    table.add(higher, lifted.firmware)
    table[lower].click()
    table.run(away_s)
    seen = Readout(table[piece])
    settled = seen.version
    assert (settled.ply, seen.settled) == (1, True)
    table.lift(higher)
    table.put(lifted)
    table.run(5)
    assert {Readout(tile).version for tile in table.tiles.values()} == {seen.version}
    assert (seen.version, seen.settled, lifted.peek("app.member.is_final")) == (settled, True, True)


def test_a_game_that_was_ended_does_not_come_back(game_stage):
    stage = game_stage("line:12")
    played(stage)
    table = stage.table
    pair = [table.lift((0, 0)), table.lift((1, 0))]
    table.run(4)
    table[5, 0].click(3)
    table.run(2)
    for tile in pair:
        table.put(tile)
    table.run(5)
    assert {seen.phase for seen in stage.board.tiles} == {"idle"}


@pytest.mark.parametrize("link", ["uart", "ir"])
def test_neighbours_from_a_twin_are_spares(game_stage, link):
    stage = game_stage("blob:12", link=link)
    table, cells = stage.table, stage.layout.cells
    stage.begin()
    spares = lift_all(table)
    for cell in cells:
        stage.add(cell)
    stage.start()
    version = stage.board.tiles[0].version
    table.run(2)
    for spare in spares[:3]:
        table.lift(spare.cell)
    table.run(3)
    for spare in spares[:3]:
        table.put(spare)
    assert comes_back(stage, version)


def test_a_move_that_left_with_its_tile_counts_when_that_is_back(game_stage):
    stage = game_stage("hex:2")
    version, table = played(stage), stage.table
    stage.apply(Play(choice=7))
    tiles = stage.board.tiles
    lifted = []

    def lift_the_mover(seen):
        if not lifted and seen.version and seen.version > version:
            lifted.append(table.lift(seen.tile.cell))

    for seen in tiles:
        seen.on_change(partial(lift_the_mover, seen))
    assert table.run_until(lambda: lifted, 5)
    (mover,) = lifted
    made = Readout(mover).version
    table.run(4)
    table.put(mover)
    assert comes_back(stage, made)


def test_newcomers_that_never_got_the_state_show_no_position(game_stage):
    stage = game_stage("hex:2")
    version, table = played(stage, 2), stage.table
    with pytest.MonkeyPatch.context() as patch:
        # It holds them without a state, where they would otherwise be for milliseconds.
        patch.setattr(Replica, "_follow", lambda *_: None)
        for cell in stage.layout.cells[:2]:
            table.lift(cell)
        pair = [stage.add(cell) for cell in stage.layout.cells[:2]]
        table.run(2)
        assert [Readout(tile).phase for tile in pair] == ["joining"] * 2
        others = [table.lift(cell) for cell, tile in list(table.tiles.items()) if tile not in pair]
        table.run(4)
    assert [Readout(tile).phase for tile in pair] == ["idle"] * 2
    for tile in others:
        table.put(tile)
    assert comes_back(stage, version)


def test_games_on_one_shape_get_24_random_bits():
    def name(seed):
        table = Table(seed=seed)
        tile = table.add((0, 0), find_app("hexxagon"))
        table.add((1, 0), find_app("hexxagon"))
        names = []
        tile.after_tick(lambda: names.append(tile.peek("app.member.game")))
        for clicks in (1, 2):
            table.run(0.7)
            tile.click(clicks)
        table.run(1)
        return max(names)

    names = [name(seed) for seed in range(200)]
    assert len(set(names)) == len(names)
    waves = {each[:2] for each in names}
    crcs = {read(each, 0) ^ read(each, 2) for each in names}
    assert len(waves) > 195
    assert len(crcs) > 110, "200 draws of an 8-bit salt give about 139"


@given(st.integers(0, 0xFFFF), st.integers(0, 255), st.integers(1, 3000))
def test_a_counter_keeps_rising_across_its_wrap(count, name, steps):
    first = bytearray([*count.to_bytes(2), 0, name])
    later = bytearray(first)
    for _ in range(steps):
        count_on(later, 0)
        assert read(later, 0)
    assert is_ahead(later, first, 0)
    assert not is_ahead(first, later, 0)
    assert is_ahead(later, bytearray(4), 0), "a newcomer is behind every other tile"


@pytest.mark.parametrize("mishap", ["lift", "reboot", "blackout"])
@pytest.mark.parametrize("after_s", [0.6, 0.8, 1.2])
def test_a_disturbed_start_is_tried_again_with_its_seats(game_stage, mishap, after_s):
    stage = game_stage("blob:12", link="ir")
    table, layout = stage.table, stage.layout
    seated = next(c for c, seat in layout.owners.items() if seat and c != layout.start_cell())
    stage.set_up()
    table[layout.start_cell()].click(2)
    table.run(after_s)
    if mishap == "lift":
        tile = table.lift(seated)
        table.run(12)
        assert not any(seen.version for seen in stage.board.tiles)
        table.put(tile)
    elif mishap == "reboot":
        table[seated].reboot()
    else:
        table.faults = Faults(loss=1)
        table.run(6)
        table.faults = Faults()
    assert table.run_until(lambda: all(seen.settled for seen in stage.board.tiles), 25)
    stage.board.require_as_laid()


def test_a_start_that_waits_ends_the_last_game_on_a_pair_that_returns(playing):
    stage, _ = playing(link="ir", moves=0)
    table, cells = stage.table, [(1, 0), (2, -1)]
    starter = table[stage.layout.start_cell()]
    stage.places.split([table[cell] for cell in cells])
    starter.click(3)
    table.run(4)
    blanks = [stage.add(cell) for cell in cells]
    stage.set_up()
    starter.click(2)
    table.run(0.7)
    for blank in blanks:
        stage.places.remove(blank)
    table.run(6)
    assert Readout(starter).will_retry
    stage.places.put_back([])
    assert table.run_until(lambda: all(seen.settled for seen in stage.board.tiles), 45)


def test_a_second_double_click_starts_without_a_missing_tile(game_stage):
    stage = game_stage("hex:2", link="ir")
    table, starter = stage.table, stage.table[stage.layout.start_cell()]
    stage.set_up()
    starter.click(2)
    table.run(0.7)
    table.lift((1, 0))
    table.run(6)
    assert Readout(starter).will_retry
    starter.click(2)
    assert table.run_until(lambda: all(seen.settled for seen in stage.board.tiles), 20)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("game", ["hexxagon", "slices"])
def test_an_ai_tile_keeps_its_settings(game, engine):
    table = Table(engine=engine)
    seen = Readout(tile := table.add((0, 0), find_app(f"{game}-ai")))
    table.run(0.5)
    first = seen.player, seen.level
    for clicks in (2, 1, 1):
        tile.click(clicks)
    table.run(3)
    chosen = seen.player, seen.level
    assert first[0] != chosen[0]
    assert first[1] != chosen[1]
    tile.reboot()
    table.run(0.5)
    assert (seen.player, seen.level) == chosen
    tile.reboot(find_app("alchemize-ai"))
    table.run(0.5)
    assert (seen.player, seen.level) == (2, 3), "they were another game's"
