"""The power goes before each of the loader's changes to the flash in turn."""

from itertools import count

from hexboot.handover import STAGE_FILE
from hexloader.paths import is_module


def code_on(tile):
    return {path: data for path, data in tile.files.items() if is_module(path)}


def boot_after_a_cut(stage, app, write):
    """Return the app that the tile boots, or None if the update takes fewer writes."""
    table, (cabled, tile) = stage.table, stage.tiles

    def is_out():
        return STAGE_FILE not in tile.files

    tile.board.cut_at_write = write
    progress = stage.start(app)
    old_code = code_on(tile)
    table.run_until(lambda: tile.board.timed_writes >= write or (progress.has_ended and is_out()))
    if tile.board.timed_writes < write:
        return None
    # On its own, it has only its flash to recover from.
    table.lift(tile.cell)
    cabled.power_off()
    assert table.run_until(is_out, 20), write
    table.run(0.3)
    booted = tile.firmware.name
    assert tile.machine, write
    assert stage.has_true_records(tile), write
    assert booted == "new" or code_on(tile) == old_code, write
    table.put(tile)
    assert stage.spread().is_complete, write
    assert stage.runs("new"), write
    assert stage.has_true_records(), write
    return booted


def boots_after_each_cut(row, app, first_write):
    boots = (boot_after_a_cut(row(2), app, write) for write in count(first_write))
    return list(iter(boots.__next__, None))


def test_a_tile_boots_the_old_app_until_the_trial_and_the_new_one_after_it(row):
    boots = boots_after_each_cut(row, "new/new.py", 1)
    old, new = boots.count("old"), boots.count("new")
    assert boots == ["old"] * old + ["new"] * new
    assert old > 30
    assert new > 5


def test_a_tile_boots_the_old_app_after_any_cut_in_going_back_to_it(row):
    stage = row(2)
    stage.start("crash.py")
    tile = stage.tiles[1]
    assert stage.table.run_until(lambda: tile.files.get(STAGE_FILE, b"").startswith(b"trial"))
    boots = boots_after_each_cut(row, "crash.py", tile.board.timed_writes + 1)
    assert set(boots) == {"old"}
    assert len(boots) > 10
