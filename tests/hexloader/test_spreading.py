"""An app spreads when a person asks, and only then."""

from random import Random

import pytest

from hexboot import handover
from hexloader import packs
from hexloader.header import HEADER_BYTES
from hexloader.manifest import name_of
from hexsim import Observer
from hextile import BLUE, CYAN, GREEN
from hextile.frames import BLOCK


class Traffic(Observer):
    """The chunks of packs that one tile sends, in blocks."""

    def __init__(self, table, tile):
        self.tile, self.data, self.blocks = tile, bytearray(), 0
        table.observers.append(self)

    def sent(self, tile, face, frame, start_us, end_us):
        if tile is self.tile and frame[1] >> 5 == BLOCK:
            self.blocks += 1
            self.data += frame[14:]

    def parts(self):
        records = packs.records_in(data := bytes(self.data))
        return [packs.part_in(data[start:end], 1 << 14) for _, start, end in records]


def gesture(tile, clicks=4, hold_s=3.2):
    tile.click(clicks)
    tile.hold(hold_s)


@pytest.mark.parametrize("setup", [{}, {"engine": "micropython", "heap": "24K"}], ids=str)
def test_every_tile_gets_the_app_and_is_listed(setup, row):
    stage = row(3, **setup, faults={"loss": 0.1})
    progress = stage.spread()
    assert stage.runs("new")
    assert stage.has_true_records()
    assert not stage.table.failures
    assert progress.is_complete
    first, second, third = (tile.serial.hex() for tile in stage.tiles)
    assert progress.listing() == [
        f"tile {first}, 0 hops away, has new from the cable",
        f"tile {second}, 1 hop away, has new",
        f"tile {third}, 2 hops away, has new",
        "new is on 3 tiles, 0 failed",
    ]


def test_the_lights_show_progress(row):
    stage = row(2)
    stage.start("slices")
    seen = {}
    stage.table.run_until(lambda: seen.setdefault(stage.tiles[1].lights) or stage.runs("slices"))
    assert len({lights.count(BLUE) for lights in seen}) >= 3
    assert [lights[0] for lights in seen if lights in ((CYAN,) * 6, (GREEN,) * 6)] == [CYAN, GREEN]


@pytest.mark.parametrize("app", ["crash.py", "hang.py"])
def test_it_reaches_and_crosses_a_tile_whose_app_is_stuck(app, row):
    stage = row(3, app)
    stage.spread()
    assert stage.runs("new")


def test_it_reaches_sleeping_tiles(row):
    stage = row(2)
    stage.tiles[1].hold(6.5)
    stage.table.run(11)
    stage.spread()
    assert stage.runs("new")


@pytest.mark.parametrize(
    ("app", "reason"),
    [("crash.py", "crash.py:2 ZeroDivisionError"), ("hang.py", "hang.py:3")],
)
def test_an_app_that_fails_to_start_gives_way_to_the_old_one(app, reason, row):
    stage = row(3)
    progress = stage.spread(app)
    assert stage.apps() == ["old"] * 3
    assert stage.has_true_records()
    for tile in range(3):
        assert stage.said_of(tile).startswith(f"failed: the app did not start: {reason}")
    assert not progress.is_complete


def test_only_changed_pages_travel(row, sketch, folder):
    data = Random(1).randbytes(4096 + 600)
    for name, content in ("first", data), ("second", data[:4096] + data[4096:][::-1]):
        sketch(f"{name}/big.py", "SONG = 'song.bin'")
        (folder / name / "song.bin").write_bytes(content)
    stage = row(2, "first/big.py")
    traffic = Traffic(stage.table, stage.tiles[0])
    stage.spread("second/big.py")
    assert stage.tiles[1].files["song.bin"] == content
    files = stage.tiles[1].files
    header, manifest = files["hextile.offer"][:HEADER_BYTES], files["hextile.offer"][HEADER_BYTES:]
    assert set(traffic.parts()) == {header, manifest, files[handover.APP_FILE], content[4096:]}
    del traffic.data[:]
    stage.spread("second/big.py")
    assert stage.said_of(1) == "has big already"
    assert {len(part) for part in traffic.parts()} == {HEADER_BYTES}


def test_pages_stay_deflated_at_every_hop_and_travel_in_full_blocks(row, sketch, folder):
    sketch("long/long.py", "SONG = 'song.txt'")
    (folder / "long/song.txt").write_bytes(song := Random(2).randbytes(20_000).hex().encode())
    stage = row(3)
    hops = [Traffic(stage.table, tile) for tile in stage.tiles[:2]]
    stage.start("long/long.py")
    assert stage.table.run_until(lambda: song[:4096] in hops[1].parts())
    assert song[-100:] not in b"".join(hops[0].parts())
    stage.finish()
    assert stage.tiles[2].files["song.txt"] == song
    for traffic in hops:
        assert len(traffic.data) < 0.65 * len(song)
        assert len(traffic.data) / traffic.blocks > 200


def test_a_page_that_does_not_deflate_takes_one_block_of_flash(row, sketch, folder):
    sketch("noise/noise.py", "SONG = 'song.bin'")
    (folder / "noise/song.bin").write_bytes(Random(3).randbytes(3 * 4096))
    stage = row(2)
    stage.spread("noise/noise.py")
    assert stage.runs("noise")
    for tile in stage.tiles:
        assert max(len(data) for path, data in tile.files.items() if "pages/" in path) == 4096


@pytest.mark.parametrize("link", ["ir", "ir-raw"])
def test_it_crosses_infrared_in_datagrams(link, row):
    stage = row(3, link=link)
    traffic = Traffic(stage.table, stage.tiles[0])
    progress = stage.start()
    stage.finish(400)
    assert stage.runs("new")
    assert progress.is_complete
    assert not traffic.blocks


@pytest.mark.parametrize("fault", ["corrupt", "garble", "truncate", "duplicate", "burst"])
def test_damaged_blocks_are_asked_for_again(fault, row):
    stage = row(2, faults={fault: 0.1, "jitter_ms": 5})
    assert stage.spread("slices").is_complete
    assert stage.runs("slices")


@pytest.mark.parametrize("seed", range(3))
def test_hops_are_the_distance_from_the_cable(seed, row):
    stage = row(0, layout="hex:2", seed=seed, faults={"loss": 0.1})
    reports = stage.spread().reports
    q, r = stage.tiles[0].cell
    for tile in stage.tiles:
        steps = tile.cell[0] - q, tile.cell[1] - r
        assert reports[tile.serial.hex()].hops == max(*map(abs, steps), abs(sum(steps)))


def test_no_tile_switches_before_the_cabled_one_has_had_its_trial(row):
    stage = row(2)
    cabled, other = stage.tiles
    progress = stage.start()
    assert stage.table.run_until(lambda: b"trial" in cabled.files[handover.STAGE_FILE])
    stage.table.run(0.3)
    cabled.reboot()
    stage.finish()
    assert stage.apps() == ["old", "old"]
    assert other.boots == 3
    assert not any(path.startswith("hextile.switch") for path in other.files)
    assert progress.has_ended
    assert stage.said_of(0).endswith("the tile restarted")


def test_a_stray_tile_changes_nobody_even_after_a_spread_of_its_own(row):
    stage = row(3)
    stray = stage.table.lift(stage.tiles[0].cell)
    stage.spread()
    stage.table.put(stray)
    stray.reboot()
    stage.table.run(8)
    assert stage.apps() == ["new", "old", "old"]
    assert [tile.boots for tile in stage.tiles[1:]] == [1, 1]


@pytest.mark.parametrize(
    ("sketch", "moment", "app"),
    [
        ("new/new.py", "asked", "old"),
        ("new/new.py", "called", "old"),
        ("new/new.py", "failed", "old"),
        ("new/new.py", "passed", "new"),
        ("crash.py", "failed\ncrash.py", "old"),
    ],
)
def test_a_cabled_tile_that_loses_power_does_not_spread_again(sketch, moment, app, row):
    stage = row(2)
    stray = stage.table.lift(stage.tiles[0].cell)
    stage.start(sketch)
    assert stage.table.run_until(lambda: moment.encode() in stray.files[handover.STAGE_FILE])
    stray.reboot()
    stage.table.put(stray)
    stage.finish()
    assert (stage.apps(), stage.tiles[1].boots) == ([app, "old"], 1)


def test_a_tile_that_missed_it_catches_up_by_a_gesture(row):
    stage = row(3)
    missing = stage.table.lift(stage.tiles[2].cell)
    stage.spread()
    stage.table.put(missing)
    for near_miss in {"clicks": 3}, {"hold_s": 2.5}:
        gesture(stage.tiles[1], **near_miss)
        stage.table.run(6)
    assert (stage.apps(), missing.boots) == (["new", "new", "old"], 1)
    gesture(stage.tiles[1])
    stage.table.run(5)
    stage.finish()
    assert stage.runs("new")


def test_a_gesture_on_a_tile_without_an_update_changes_nobody(row):
    stage = row(2)
    stage.flash(stage.tiles[0], "new/new.py")
    stage.table.run(0.2)
    gesture(stage.tiles[0])
    stage.table.run(5)
    stage.finish()
    assert (stage.apps(), stage.tiles[1].boots) == (["new", "old"], 1)
    assert any("it has no update to pass on" in line.text for line in stage.table.log)


def test_the_update_goes_round_a_tile_that_is_lifted_and_a_repeat_reaches_it(row):
    stage = row(0, layout="ring:1")
    stage.start()
    cabled = stage.tiles[0]
    near = next(t for t in stage.tiles[1:] if abs(complex(*t.cell) - complex(*cabled.cell)) < 1.5)
    assert stage.table.run_until(lambda: len(stage.spreads[0].reports) >= 4)
    stage.table.lift(near.cell)
    stage.finish()
    assert [tile for tile in stage.tiles if tile.firmware.name != "new"] == [near]
    assert "was lifted" in stage.said_of(stage.tiles.index(near))
    stage.table.put(near)
    assert stage.spread().is_complete
    assert stage.runs("new")


def test_a_repeat_takes_over_from_a_spread_that_broke_off(row):
    stage = row(3)
    stage.start("hang.py")
    stage.table.run(0.5)
    assert stage.spread().is_complete
    assert stage.runs("new")


def test_a_link_that_works_one_way_fails_nobody(row):
    stage = row(0, layout=None, cells=[[0, 0, 0], [1, 0, 0], [0, 1, 0]])
    stage.table.cut((0, 1), (0, 0), one_way=True)
    assert stage.spread().is_complete
    assert stage.runs("new")


def test_a_tile_without_a_loader_is_named(row):
    stage = row(2, "selftest")
    progress = stage.start()
    stage.tiles[1]._port.overhear = None
    stage.finish()
    assert "did not join: it has no loader" in progress.listing()[1]
    assert not progress.is_complete


def test_a_tile_that_restarts_in_vain_as_the_calls_end_is_named(row):
    stage = row(2, "selftest")
    cabled, other = stage.tiles
    progress = stage.start()
    other._port.overhear = None
    assert stage.table.run_until(lambda: b"passed" in cabled.files[handover.STAGE_FILE])
    stage.table.run(1)
    other.power_off()
    stage.finish()
    assert "did not join" in progress.listing()[1]


def test_an_ai_app_crosses_board_tiles_and_leaves_them_alone(row):
    stage = row(3, "slices-ai", tiles=[{"tile": (1, 0), "firmware": "slices"}])
    assert stage.spread("slices-ai").is_complete
    assert stage.apps() == ["slices-ai", "slices", "slices-ai"]
    assert stage.said_of(1).startswith("was left alone")
    assert stage.said_of(2) == "has slices-ai already"


def test_no_file_of_a_users_is_lost(row):
    stage = row(2)
    stage.start()
    own = {"lib/tones/warm.py": b"mine", "lib/new.mpy": b"mine too", "diary.txt": b"dear"}
    edited = {"notes.txt": b"by the app", "lib/shades/__init__.mpy": b"edited"}
    stage.tiles[1].board.flash.install(own | edited)
    stage.finish()
    files = stage.tiles[1].files
    assert {path: files[path] for path in files if files[path] in (own | edited).values()} == {
        "lib/tones/warm.py.bak": b"mine",
        "lib/new.mpy.bak": b"mine too",
        "lib/shades.bak/__init__.mpy": b"edited",
        "diary.txt": b"dear",
        "notes.txt": b"by the app",
    }


def test_a_gesture_offers_the_pages_that_the_first_release_kept(row):
    stage = row(2)
    missing = stage.table.lift(stage.tiles[1].cell)
    stage.spread()
    flash = stage.tiles[0].board.flash
    for path in stage.tiles[0].files:
        if path.endswith(packs.SUFFIX):
            flash.remove(path)
    # It kept a data file's pages bare, and had no packs.
    flash.install({f"hextile.pages/{name_of(b'as flashed')}": b"as flashed", "notes.txt": b"x"})
    stage.table.put(missing)
    gesture(stage.tiles[0])
    stage.table.run(5)
    stage.finish()
    assert stage.apps() == ["new", "new"]
