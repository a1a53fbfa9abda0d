"""The position belongs to the table, so its tiles may go back in any order."""

from random import Random

import pytest

from hexsim.geometry import neighbours
from hextools.checks.readout import Readout
from hextools.stage.actions import Slide


def cells_of(table):
    return {cell: Readout(tile).cell for cell, tile in table.tiles.items()}


def settles_on(table, version, within_s=15):
    def is_settled():
        seen = [Readout(tile) for tile in table.tiles.values()]
        return all(each.version == version and each.settled for each in seen)

    # A survey may yet turn a position that has settled.
    return table.run_until(is_settled, within_s) and not table.run(3) and is_settled()


def lift_all(table):
    tiles = {cell: table.lift(cell) for cell in list(table.tiles)}
    table.run(3)
    return tiles


def shuffle(table, seed, cells=None):
    random, tiles = Random(seed), lift_all(table)
    for tile, cell in zip(
        random.sample([*tiles.values()], len(tiles)), cells or tiles, strict=True
    ):
        table.put(tile, cell, rotation=random.randrange(6))


@pytest.mark.parametrize(
    ("layout", "options"),
    [
        ("blob:14", {"engine": "micropython"}),
        ("ring:2", {"loss": 0.1}),
        ("line:12", {}),
        ("blob:12", {"link": "ir"}),
        ("blob:128", {"moves": 1}),
    ],
)
def test_shuffled_tiles_play_on(playing, layout, options):
    stage, version = playing(layout, **options)
    before = cells_of(stage.table)
    shuffle(stage.table, 1)
    assert settles_on(stage.table, version, 40)
    if layout.startswith("blob"):
        assert cells_of(stage.table) == before


@pytest.mark.parametrize("sixths", range(6))
def test_of_a_shapes_symmetries_the_one_that_moves_fewest_tiles_wins(playing, sixths):
    stage, version = playing()
    table = stage.table
    had = {tile: Readout(tile).cell for tile in table.tiles.values()}
    tiles, random = lift_all(table), Random(sixths)
    # Seven lie as they did, and eleven as if the board had been turned about its centre.
    inner = {(0, 0), *neighbours((0, 0))}
    for (q, r), tile in tiles.items():
        for _ in range(0 if (q, r) in inner else sixths):
            q, r = -r, q + r
        turn = 0 if tile.cell in inner else random.randrange(6)
        table.put(tile, (q, r), rotation=tile.rotation + turn)
    assert settles_on(table, version)
    assert all(Readout(tile).cell == had[tile] for cell, tile in tiles.items() if cell not in inner)


def test_one_tile_that_remembers_is_enough(playing):
    stage, version = playing("blob:14")
    table = stage.table
    before = cells_of(table)
    keeper, *_ = lift_all(table).values()
    *others, last = before
    for cell in others:
        stage.add(cell)
    table.put(keeper, last, rotation=keeper.rotation + 2)
    assert settles_on(table, version)
    assert cells_of(table) == before


def test_a_piece_that_is_turned_as_one_mends_by_itself(playing):
    stage, version = playing()
    table = stage.table
    before = cells_of(table)
    stage.apply(Slide(tiles=((0, 0), (1, 0)), to=(1, 0), sixths=3))
    table.run(5)
    assert Readout(table[0, 0]).gaps
    assert settles_on(table, version)
    assert cells_of(table) == before


def test_a_wrong_shape_shows_where_it_is_wrong(playing):
    stage, version = playing("blob:20")
    table = stage.table
    *cells, missing = stage.layout.cells
    extra = next(c for c in neighbours(cells[0]) + neighbours(cells[-1]) if c not in table.tiles)
    shuffle(table, 2, [*cells, extra])
    table.run(8)
    flashing = {cell for cell, tile in table.tiles.items() if Readout(tile).gaps}
    assert flashing == set(neighbours(missing)) & set(cells)
    assert Readout(table[extra]).phase == "idle"
    table.put(table.lift(extra), missing)
    assert settles_on(table, version)


def test_spares_from_a_twin_never_win_a_shuffled_table(playing):
    stage, _ = playing("blob:12", 1)
    table = stage.table
    spares = lift_all(table)
    for cell in spares:
        stage.add(cell)
    stage.start()
    table.run(1)
    version = stage.board.tiles[0].version
    shuffle(table, 3)
    first = stage.layout.cells[0]
    for cell in (first, next(each for each in neighbours(first) if each in spares)):
        table.lift(cell)
        table.put(spares[cell])
    assert settles_on(table, version, 30)


def set_up_around_one_keeper(stage, extra_tiles):
    """Click blank tiles into setup, and then complete the shape with a tile that remembers."""
    table = stage.table
    tiles = lift_all(table)
    first, *others = tiles
    rim = sorted({cell for each in others for cell in neighbours(each)} - tiles.keys())
    for cell in [*others, *rim[:extra_tiles]]:
        stage.add(cell)
    table.run(0.5)
    table[others[0]].click()
    table.run(1)
    table.put(tiles[first])


def test_a_click_does_not_hide_a_game_whose_shape_is_back(playing):
    stage, version = playing("blob:12", 1)
    set_up_around_one_keeper(stage, extra_tiles=0)
    assert settles_on(stage.table, version)


def test_a_spare_that_remembers_does_not_take_over_the_setup_of_a_larger_board(playing):
    stage, _ = playing("blob:12", 1)
    set_up_around_one_keeper(stage, extra_tiles=1)
    stage.table.run(6)
    assert {seen.phase for seen in stage.board.tiles} == {"setup"}
