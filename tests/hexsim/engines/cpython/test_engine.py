import gc
from functools import partial
from threading import get_ident

import pytest

from hexsim import Firmware, Table, TileCrashedError
from hexsim.engines.cpython import threads, watchdog


def crash_of(firmware):
    table = Table()
    table.add((2, 3), firmware)
    with pytest.raises(TileCrashedError) as caught:
        table.run(1)
    assert caught.value.failure.tile == (2, 3)
    return caught.value.failure.cause


def test_each_tile_has_its_own_copy_of_a_package(tmp_path):
    (package := tmp_path / "counter").mkdir()
    (package / "tally.py").write_text("count = []")
    (tmp_path / "shared.py").write_text("from micropython import const\nseen = [const(1)]")
    (package / "__init__.py").write_text(
        "import shared\nfrom . import tally\n"
        "def setup(tile):\n"
        "    tally.count.append(1); shared.seen.append(1)\n"
        "    print(len(tally.count), end=' '); print(len(shared.seen))\n"
        "def loop(tile): pass\n"
    )
    table = Table()
    for q in range(3):
        table.add((q, 0), Firmware.from_path(package))
    table.run(1)
    assert [line.text for line in table.log] == ["1 2"] * 3


@pytest.mark.parametrize(
    ("source", "error", "line"),
    [
        ("def loop(tile):\n    1 / 0", "ZeroDivisionError", 2),
        ("\n\nx = 1\ndef loop(tile:\n", "SyntaxError", 2),
        ("x = 1\nimport nothing_of_the_kind", "ImportError", 2),
        ("import sys\ndef loop(tile):\n    sys.exit()", "SystemExit", 3),
        ("def loop(tile):\n    loop(tile)", "RecursionError", 2),
        ("x = 1", "AttributeError", 1),
    ],
)
def test_a_failure_names_its_line(write_sketch, source, error, line):
    cause = crash_of(write_sketch(source))
    assert (cause.error, cause.line) == (error, line)
    assert cause.file.endswith("sketch0.py")
    assert "hexsim" not in cause.traceback


@pytest.mark.parametrize(
    "source",
    [
        "def loop(tile):\n    while True: pass",
        "import time\nwhile True: time.sleep(0.01)",
        "def loop(tile):\n    while True:\n        try: abs(1)\n        except: pass",
    ],
)
def test_an_endless_loop_is_broken_into(write_sketch, monkeypatch, source):
    monkeypatch.setattr(watchdog, "PATIENCE_S", 0.5)
    cause = crash_of(write_sketch(source))
    assert cause.error == "EndlessLoop"
    assert cause.line >= 2


def test_nothing_is_collected_while_the_frames_of_a_stack_are_made(request):
    """On CPython 3.11 that can crash the process, if the stack is another thread's."""
    collections = []

    def look_from(depth):
        if depth:
            return look_from(depth - 1)
        collections.clear()
        return threads.stacks()[get_ident()], len(collections)

    request.addfinalizer(partial(gc.set_threshold, *gc.get_threshold()))
    request.addfinalizer(gc.callbacks.pop)
    gc.callbacks.append(lambda *_: collections.append(None))
    gc.set_threshold(20, 10**6, 10**6)
    frames, count = look_from(300)
    assert [frame.f_code.co_name for frame in frames].count("look_from") == 301
    # One just before and one just after, each told of twice.
    assert count <= 4
    assert gc.isenabled()


def test_a_look_at_the_stacks_keeps_no_locals_alive(request):
    def look(view):
        threads.stacks()

    request.addfinalizer(gc.enable)
    gc.disable()
    buffer = bytearray(1)
    look(memoryview(buffer))
    # This raises for as long as the view lives.
    buffer.append(1)
    assert buffer == b"\0\1"


def test_the_rest_can_keep_going(write_sketch):
    table = Table(keep_going=True)
    broken = table.add((0, 0), write_sketch("def loop(tile): raise KeyError(1)"))
    sound = table.add((1, 0), write_sketch("def loop(tile): tile.set_color(7)"))
    table.run(1)
    assert (len(table.failures), broken.error.error, broken.machine) == (1, "KeyError", None)
    assert sound.lights == (7,) * 6
