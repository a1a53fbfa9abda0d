"""A simulated tile boots from its flash, and goes back and forth between its app and the loader."""

import pytest

from hexboot import handover
from hexsim import Firmware, Table
from hextile import RED
from hextile.frames import seal
from hextile.sleep_states import CALM

IDLE = "def loop(tile): pass"
CALLER = f"""
def setup(tile):
    for face in tile.faces:
        face.rules_id = {handover.RULES_ID}
        face.set_beacon({handover.CALL_BEACON})
def loop(tile): pass
"""
WRITER = """
from time import ticks_diff, ticks_ms
def setup(tile):
    began = ticks_ms()
    for name in "abc":
        with open(name, "w") as file:
            file.write("x" * 800)
    print(ticks_diff(ticks_ms(), began))
def loop(tile): pass
"""


def build(firmware):
    return {f"lib/{firmware.module}.py": firmware.source_of(firmware.module).read_bytes()}


@pytest.fixture
def named(tmp_path):
    def named(name, text):
        (tmp_path / f"{name}.py").write_text(text, encoding="utf-8")
        return Firmware.from_path(tmp_path / f"{name}.py")

    return named


@pytest.fixture
def lay(named, monkeypatch):
    """Run one tile, whose loader only writes three files."""
    writer = named("writer", WRITER)
    monkeypatch.setattr("hexsim.tile.power.loader", lambda: writer)

    def lay(text=IDLE, **options):
        table = Table(keep_going=True, **options)
        tile = table.add((0, 0), named("app", text))
        table.run(0.2)
        table.boot_from_flash(build)
        return table, tile

    return lay


def restart_in(stage, table, tile):
    tile.board.flash.install({handover.STAGE_FILE: stage.encode()})
    tile.reboot()
    table.run(1.2)


def test_the_call_is_the_frame_of_its_beacon():
    frame = bytearray(handover.CALL_BEACON)
    seal(frame, CALM, handover.RULES_ID)
    assert frame == handover.CALL


@pytest.mark.parametrize("link", ["uart", "ir-raw"])
@pytest.mark.parametrize("app", [IDLE, "1 // 0", "import time\ntime.sleep(60)"])
def test_a_call_reaches_a_running_crashed_or_hung_app(app, link, lay, named):
    table, tile = lay(app, link=link)
    table.add((1, 0), named("caller", CALLER))
    table.run(2)
    assert (tile.firmware.name, tile.boots) == ("writer", 2)


def test_a_call_does_not_switch_a_tile_on(lay, named):
    table, tile = lay()
    tile.power_off()
    table.add((1, 0), named("caller", CALLER))
    table.run(1)
    assert (tile.machine, handover.STAGE_FILE in tile.files) == (None, False)


@pytest.mark.parametrize(
    ("app", "verdict"),
    [
        (IDLE, b"passed\n"),
        ("def loop(tile):\n    raise ValueError('no')", b"failed\napp.py:2 ValueError: no"),
        ("import machine\nmachine.reset()", f"failed\n{handover.INTERRUPTED}".encode()),
    ],
)
def test_a_trial_ends_in_the_loader(app, verdict, lay):
    table, tile = lay(app)
    table.failures.clear()
    restart_in(handover.TRIAL, table, tile)
    assert (tile.firmware.name, tile.files[handover.STAGE_FILE]) == ("writer", verdict)
    assert not table.failures


def test_a_tile_starts_the_app_that_its_flash_holds_and_no_mixture(lay, named):
    table, tile = lay()
    tile.board.flash.install(table.images.of(named("other", IDLE)))
    restart_in(handover.APP, table, tile)
    assert "no whole app" in str(tile.error)
    tile.board.flash.remove("lib/app.py")
    restart_in(handover.APP, table, tile)
    assert (tile.error, tile.firmware.name) == (None, "other")


@pytest.mark.parametrize("engine", ["cpython", "micropython"])
def test_the_loaders_writes_take_time(engine, lay):
    table, tile = lay(engine=engine)
    restart_in(handover.CALLED, table, tile)
    assert [int(line.text) for line in table.log] == [pytest.approx(3 * 47.4, abs=1)]


def test_the_power_can_go_at_any_write(lay):
    table, tile = lay()
    tile.board.cut_at_write = 4
    tile.board.flash.install({handover.STAGE_FILE: b"called"})
    tile.reboot()
    assert table.run_until(lambda: "a" in tile.files)
    assert [len(tile.files.get(name, b"?")) for name in "abc"] == [800, 0, 1]
    table.run(1)
    assert len(tile.files["c"]) == 800


def test_a_crashed_tile_blinks_its_code_and_restarts_unless_it_is_halted(named):
    table = Table(keep_going=True)
    tile = table.add((0, 0), named("app", "1 // 0"))
    seen = set()
    table.run_until(lambda: seen.add(tile.lights), 2.9)
    assert (seen, tile.boots) == ({(0,) * 6, (RED, RED, 0, 0, 0, 0)}, 1)
    table.halt_on_crash = True
    table.run(700)
    assert (tile.boots, len(table.failures), tile.files) == (2, 2, {})
