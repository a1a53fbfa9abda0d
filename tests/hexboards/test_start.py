"""A board's side of the handover: the built main.py on MicroPython, against fake hardware."""

import shutil
from pathlib import Path

import pytest

from hexboot.handover import CALL, INTERRUPTED
from hexbuild.image import make_image
from hextools.apps import find_app
from hextools.boards import find_board
from hextools.deploy.folder import write_folder

IDLE = "def loop(tile): pass\n"
HANG = "from time import sleep_ms\ndef loop(tile):\n    while True: sleep_ms(50)\n"

ONE_START = """
import gc
world = fake_hardware.world
world.grounded = grounded = [None]
if {is_cold}:
    world.start_ms = 0
if {has_hung}:
    world.reset_cause, world.mark = fake_hardware.WDT_RESET, 0x6AB73121
presses, called_ms = {presses!r}, {called_ms}

def watch():
    global called_ms
    now_ms = world.elapsed_us // 1000
    grounded[0] = None
    for down_ms, up_ms in presses:
        if down_ms <= now_ms < up_ms:
            grounded[0] = {button!r}
    if now_ms >= called_ms and {rx!r} in world.receivers and world.receivers[{rx!r}].is_in_tune():
        called_ms += 50
        for byte in {call!r}:
            world.receivers[{rx!r}].deliver(byte)
    if now_ms > {until_ms}:
        raise KeyboardInterrupt

def reset(reset=fake_hardware.reset):
    # On a chip no handler runs after this.
    fake_hardware.heap_lock = fake_hardware.heap_unlock = lambda: 0
    reset()

world.watcher, fake_hardware.reset = watch, reset
try:
    import main
except BaseException as ending:
    outputs = sorted(str(pin.name) for pin in world.pins.values() if pin.mode == pin.OUT)
    print("left:", gc.isenabled(), gc.threshold(), world.clock_hz, *outputs)
    print(*sorted(name for name in sys.modules if name.startswith("hexloader.")))
    print(type(ending).__name__, world.elapsed_us // 1_000_000)
"""


class Tile:
    """One board's flash. `start` runs it until it restarts, and says how and after which second."""

    def __init__(self, root, board, run):
        self.root, self._board, self._run = root, board, run

    def start(
        self,
        stage=None,
        *,
        called_ms=10**8,
        presses=(),
        has_hung=False,
        is_cold=False,
        until_ms=40_000,
    ):
        if stage is not None:
            (self.root / "hextile.stage").write_text(stage)
        pins = {"button": self._board.pinout.button, "rx": self._board.pinout.faces[3].rx}
        self.lines = self._run(self.root, ONE_START.format(call=CALL, **pins, **locals()))
        return self.lines[-1]

    def read(self, name):
        path = self.root / f"hextile.{name}"
        return path.read_text().splitlines() if path.exists() else None


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Each board's files, with a sketch that is left as source so that a test can change it."""
    folder = tmp_path_factory.mktemp("built")
    # This one gets the whole runtime, which the others may need.
    (folder / "glow.py").write_text("from hextile import *")
    for name in ("rpi_pico", "teensy40"):
        image = make_image(find_app("glow.py", folder), find_board(name))
        del image["lib/glow.mpy"]
        write_folder(image, folder / name)
    return folder


@pytest.fixture
def tile_with(built, on_micropython, tmp_path):
    def tile_with(sketch, board="teensy40"):
        root = Path(shutil.copytree(built / board, tmp_path / "flash"))
        (root / "lib/glow.py").write_text(sketch)
        return Tile(root, find_board(board), on_micropython)

    return tile_with


@pytest.mark.parametrize("board", ["rpi_pico", "teensy40"])
@pytest.mark.parametrize(
    ("sketch", "called_ms", "ending"),
    [
        (f"HEAP_LOCKED = True\n{IDLE}", 1000, "SystemExit 1"),
        (f"import os\nos.chdir('lib')\n{IDLE}", 1000, "SystemExit 1"),
        ("1 // 0", 1000, "SystemExit 1"),
        ("import machine\nmachine.reset()", 50, "SystemExit 0"),
        (f"HEAP_LOCKED = True\n{HANG}", 2000, "ChipReset 2"),
        (f"{HANG}loop(None)", 2000, "ChipReset 2"),
    ],
)
def test_a_call_is_heard_whatever_the_app_does(sketch, called_ms, ending, board, tile_with):
    tile = tile_with(sketch, board)
    assert tile.start(called_ms=called_ms) == ending
    assert tile.read("stage") == ["called"]
    assert tile.lines[-2] == "", "the loader stays out of the app's heap"


def test_a_call_is_heard_after_the_watchdog_has_fired(tile_with):
    tile = tile_with(HANG, "rpi_pico")
    assert tile.start(has_hung=True, called_ms=2000) == "SystemExit 2"
    assert (tile.read("stage"), tile.read("history")[3]) == (["called"], "hung")


@pytest.mark.parametrize("lost", ["lib/hextile/face.mpy", "hextile.app"])
def test_a_tile_that_has_lost_a_file_is_called_and_runs_the_loader(lost, tile_with):
    tile = tile_with(IDLE)
    (tile.root / lost).unlink()
    (tile.root / "lib/json.py").write_text("raise ValueError")
    assert tile.start(called_ms=1000) == "SystemExit 1"
    assert tile.read("stage") == ["called"]
    tile.start()
    assert "hexloader.app" in tile.lines[-2]
    assert (tile.read("stage"), len(tile.lines)) == (None, 3)


@pytest.mark.parametrize(("clicks", "stage"), [(3, None), (4, ["asked"])])
def test_clicks_and_a_long_press_ask_the_tile_to_spread(clicks, stage, tile_with):
    tile = tile_with(f"HEAP_LOCKED = True\n{IDLE}")
    presses = [(1500 - 200 * click, 1600 - 200 * click) for click in range(clicks)]
    tile.start(presses=[*presses, (1700, 4900)], until_ms=5200)
    assert tile.read("stage") == stage


@pytest.mark.parametrize(
    ("sketch", "verdict"),
    [
        (IDLE, ["passed"]),
        ("\nraise ValueError('no\\nway')", ["failed", "glow.py:2 ValueError: no"]),
        ("def loop(tile):\n    tile.set_color()", ["failed", "glow.py:2 TypeError"]),
        ("def loop(tile):\n    tile.faces[0].set_beacon(None)", ["failed", "glow.py:2 TypeError"]),
        ("raise SystemExit", ["failed", INTERRUPTED]),
    ],
)
def test_a_trial_is_deaf_to_calls_and_ends_in_a_verdict(sketch, verdict, tile_with):
    tile = tile_with(sketch)
    assert tile.start("trial", called_ms=0, presses=[(0, 2000)]) == "SystemExit 0"
    lines = tile.read("stage")
    assert [line[: len(start)] for line, start in zip(lines, verdict, strict=True)] == verdict
    assert tile.read("history") is None


def test_a_hang_on_trial_is_a_failure_with_its_reason(tile_with):
    tile = tile_with(HANG)
    assert tile.start("trial") == "ChipReset 11"
    assert tile.start(has_hung=True, is_cold=True) == "ChipReset 0"
    assert tile.read("stage") == ["failed", "hung"]
    tile.start(is_cold=True, until_ms=300)
    assert tile.read("stage") == ["failed", "hung"]


@pytest.mark.parametrize("is_cold", [False, True])
def test_a_tile_that_was_asked_offers_its_update_only_if_its_power_has_held(is_cold, tile_with):
    tile = tile_with(IDLE)
    tile.start("asked", is_cold=is_cold)
    assert any("it has no update to pass on" in line for line in tile.lines) != is_cold


def test_each_crash_in_a_row_is_shown_for_longer_until_a_press(tile_with):
    tile = tile_with("\n1 // 0")
    endings = [tile.start() for _ in range(3)]
    assert endings == ["SystemExit 3", "SystemExit 30", "KeyboardInterrupt 40"]
    assert tile.start(presses=[(5000, 6100)]) == "SystemExit 6"
    boots, _, streak, crash = tile.read("history")
    assert (boots, streak, crash) == ("4", "4", "glow.py:2 ZeroDivisionError: divide by zero")

    (tile.root / "hextile.app").write_text("glow\nglow\nanother\n")
    assert tile.start() == "SystemExit 3"


def test_a_minute_without_a_crash_ends_the_streak_and_keeps_the_crash(tile_with):
    tile = tile_with("1 // 0")
    tile.start()
    (tile.root / "lib/glow.py").write_text("def loop(tile): tile.rest(1000)")
    tile.start(until_ms=61_000)
    assert tile.read("history")[2:] == ["0", "glow.py:1 ZeroDivisionError: divide by zero"]


@pytest.mark.parametrize("damage", [b"", b"x\ny\nz\n\n", b"\xff\n\n\n\n"])
def test_a_damaged_history_starts_afresh(damage, tile_with):
    tile = tile_with(IDLE)
    (tile.root / "hextile.history").write_bytes(damage)
    assert tile.start(until_ms=300) == "KeyboardInterrupt 0"
    assert tile.read("history")[0] == "1"


def test_an_app_that_fills_the_heap_can_still_be_replaced(tile_with):
    tile = tile_with(
        "hoard = None\ndef loop(tile):\n    global hoard\n    while True: hoard = [hoard]"
    )
    assert tile.start(called_ms=1000) == "SystemExit 1"
    assert tile.read("stage") == ["called"]
    assert "MemoryError" in tile.read("history")[3]


MEDDLING = """
import gc, machine, micropython
gc.disable()
gc.threshold(1000)
machine.Pin({pin!r}, machine.Pin.OUT, value=1)
"""


@pytest.mark.parametrize("ending", [IDLE, "1 // 0", "raise SystemExit", "raise KeyboardInterrupt"])
@pytest.mark.parametrize(("board", "pin", "leds"), [("rpi_pico", 4, 28), ("teensy40", "D4", "D2")])
def test_no_setting_of_a_sketch_outlives_it(ending, board, pin, leds, tile_with):
    slowing = "machine.freq(48_000_000)\n" if board == "rpi_pico" else ""
    tile = tile_with(MEDDLING.format(pin=pin) + slowing + ending, board)
    tile.start(called_ms=1000)
    assert tile.lines[-3] == f"left: True -1 125000000 {leds}"


def test_a_crash_ends_a_sketchs_pin_handlers_and_its_critical_section(tile_with):
    tile = tile_with(
        "import machine\npin = machine.Pin(4)\npin.irq(print)\nmachine.disable_irq()\n"
        "pin.init = lambda *_: print('now', pin.handler, machine.disable_irq())\n1 // 0",
        "rpi_pico",
    )
    tile.start(called_ms=1000)
    assert [line for line in tile.lines if line.startswith("now")][-1] == "now None 0"


@pytest.mark.parametrize(
    "sketch",
    [
        f"import machine\nmachine.freq(48_000_000)\n{IDLE}",
        "import machine\nHEAP_LOCKED = True\ndef loop(tile): machine.freq(48_000_000)",
        f"import machine\nmachine.freq(48_000_000)\n{HANG}loop(None)",
        "import micropython\ndef loop(tile): micropython.heap_lock()",
    ],
)
def test_a_call_is_heard_whatever_a_sketch_has_set(sketch, tile_with):
    tile = tile_with(sketch, "rpi_pico")
    tile.start(called_ms=1500, until_ms=3000)
    assert tile.read("stage") == ["called"]
    assert tile.read("history")[3] == ""


def test_the_loaders_threshold_does_not_reach_the_app(tile_with):
    tile = tile_with(IDLE)
    assert tile.start("called") == "SystemExit 5"
    assert tile.lines[-3].startswith("left: True -1 ")


def test_the_app_and_the_loader_each_get_their_own_runtime(tile_with):
    tile = tile_with("import hextile\nprint(hextile.__path__)\nraise SystemExit")
    tile.start()
    assert tile.lines[0] == "lib/hextile"
    shutil.rmtree(tile.root / "lib/hextile")
    assert (tile.start("called"), len(tile.lines)) == ("SystemExit 5", 3)
