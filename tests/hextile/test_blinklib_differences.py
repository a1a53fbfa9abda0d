"""Holds what docs/how-to/port-from-blinklib.md says of hextile, and the advice that it gives."""

from types import SimpleNamespace

import pytest

from hexsim import Table
from hexsim.network.faults import Faults
from hextile import OFF, RED, WHITE, Timer, dim, ticks_diff
from hextile.paint import rescale, rgb
from hextile.random import Random
from hextile.tile import Tile

IDLE = "def loop(tile):\n    pass"
WATCH = """
def loop(tile):
    if tile.button.single_clicked():
        print(any([face.value_changed() for face in tile.faces]), max(f.value for f in tile.faces))
"""
GESTURES = """
def loop(tile):
    for name in ("single_clicked", "double_clicked", "long_pressed", "very_long_pressed"):
        if getattr(tile.button, name)():
            print(name, tile.button.click_count)
"""


def showing(value):
    return f"def loop(tile):\n    tile.set_value({value})"


@pytest.fixture
def lay(write_sketch):
    """Lay sketches in a row, and let them meet."""

    def lay(*sources, **options):
        table = Table(clock_error=0, **options)
        for index, source in enumerate(sources):
            table.add((index, 0), write_sketch(source))
        table.run(0.5)
        return table

    return lay


def printed(table):
    return [line.text for line in table.log]


def ask(table):
    table[0, 0].click()
    table.run(1)
    return printed(table)[-1]


@pytest.mark.parametrize(("setting", "expiry_ms"), [("pass", 400), ("tile.expiry_ms = 200", 200)])
def test_a_face_expires_at_the_heartbeat_after_its_time(lay, setting, expiry_ms):
    source = f"def setup(tile):\n    {setting}\n"
    source += "def loop(tile):\n    global alone\n    alone = tile.is_alone()"
    table = lay(source, IDLE)
    table.lift((1, 0))
    table.run((expiry_ms - 55) / 1000)
    assert not table[0, 0].peek("alone")
    table.run(0.13)
    assert table[0, 0].peek("alone")


@pytest.mark.parametrize(("newcomer", "answer"), [(5, "True 5"), (0, "False 0")])
def test_a_new_neighbours_value_is_compared_with_zero(lay, write_sketch, newcomer, answer):
    table = lay(WATCH, showing(5))
    assert ask(table) == "True 5"
    table.lift((1, 0))
    table.run(1)
    assert ask(table) == "False 0"
    table.add((1, 0), write_sketch(showing(newcomer)))
    table.run(1)
    assert ask(table) == answer


def test_a_value_that_changed_back_has_changed(lay):
    table = lay(WATCH, showing("200 + tile.button.down"))
    assert (ask(table), ask(table)) == ("True 200", "False 200")
    table[1, 0].click()
    table.run(1)
    assert ask(table) == "True 200"


@pytest.mark.parametrize(
    ("call", "argument"), [("set_value", 256), ("send", b""), ("send", bytes(17))]
)
def test_what_a_face_cannot_carry_is_an_error(call, argument):
    with pytest.raises(ValueError, match=r"0 to 255|1 to 16"):
        getattr(Tile(b"id", 1, 0).faces[0], call)(argument)


@pytest.mark.parametrize("loss", [0, 0.3])
def test_no_datagram_is_replaced_lost_or_repeated(lay, loss):
    sender = """
        waiting = [b"a", b"b", b"c"]
        def loop(tile):
            for face in tile.faces:
                if face.connected and waiting and face.send(waiting[0]):
                    waiting.pop(0)
                    assert not face.send(b"x")
    """
    late_reader = """
        inbox = bytearray(16)
        def loop(tile):
            for face in tile.faces:
                if tile.button.down and face.receive(inbox):
                    print(chr(inbox[0]))
    """
    table = lay(sender, late_reader, faults=Faults(loss=loss))
    table.run(1)
    table[1, 0].hold(3)
    table.run(3)
    assert printed(table) == ["a", "b", "c"]


def test_the_very_long_press_takes_six_seconds_and_ends_the_loops(lay):
    table = lay(GESTURES + "    print('loop')")
    table[0, 0].hold(7)
    table.run(5.9)
    assert "very_long_pressed 0" not in printed(table)
    table.run(2)
    assert printed(table)[-2:] == ["very_long_pressed 0", "loop"]


@pytest.mark.parametrize(
    ("presses_s", "gap_s", "gestures"),
    [
        ([1.9], 0.1, ["single_clicked 1"]),
        ([0.1, 1.9], 0.1, ["double_clicked 2"]),
        ([0.1, 2.1], 0.1, ["long_pressed 0"]),
        ([0.2, 0.2], 0.3, ["double_clicked 2"]),
        ([0.2, 0.2], 0.4, ["single_clicked 1"] * 2),
    ],
)
def test_any_press_under_two_seconds_is_a_click(lay, presses_s, gap_s, gestures):
    table = lay(GESTURES)
    for seconds in presses_s:
        table[0, 0].press()
        table.run(seconds)
        table[0, 0].release()
        table.run(gap_s)
    table.run(1)
    assert printed(table) == gestures


def test_timers_run_on_in_sleep_and_waking_is_told_once(lay):
    table = lay("""
        from hextile import Timer
        def setup(tile):
            global plain, paused
            plain, paused = Timer(tile), Timer(tile)
            plain.set(20_000)
            paused.set(20_000)
        def loop(tile):
            global left_ms
            if tile.woke:
                paused.set(left_ms)
                print(plain.remaining(), paused.remaining() // 1000)
            left_ms = paused.remaining()
    """)
    table[0, 0].hold(6.5)
    table.run(30)
    table[0, 0].click()
    table.run(1)
    assert printed(table) == ["0 13"]


def test_a_timer_expires_on_the_dot_and_adding_counts_from_now():
    tile = SimpleNamespace(now_ms=0)
    timer = Timer(tile)
    timer.set(0)
    assert timer.expired()
    timer.set(100)
    tile.now_ms = 100
    assert timer.expired()
    tile.now_ms = 130
    timer.set(timer.remaining() + 100)
    assert timer.remaining() == 100


def test_each_tile_has_its_own_clock_numbers_and_eight_serial_bytes(lay):
    source = """
        def loop(tile):
            global now_ms, drawn, serial
            now_ms, drawn, serial = tile.now_ms, tile.random(0xFFFF), tile.serial
    """
    one, other = lay(source, source).tiles.values()
    assert abs(ticks_diff(one.peek("now_ms"), other.peek("now_ms"))) > 1000
    assert one.peek("drawn") != other.peek("drawn")
    assert len(one.peek("serial")) == 8
    assert Random(7).random(0xFFFF) == Random(7).random(0xFFFF)


def test_rescale_neither_clamps_nor_shares_equally_unless_helped():
    assert (rescale(20, 0, 10, 0, 100), rescale(0, 5, 10, 0, 100)) == (200, -100)
    assert rescale(254, 0, 255, 0, 5) == 4
    shares = [rescale(value, 0, 255 + 1, 0, 5 + 1) for value in range(256)]
    assert (shares[254], {shares.count(result) for result in range(6)}) == (5, {42, 43})


def test_channels_have_eight_bits_and_do_not_wrap():
    assert dim(RED, 8) != OFF
    assert rgb(*[31 * 255 // 31] * 3) == WHITE
    for too_bright in (lambda: rgb(256, 0, 0), lambda: dim(RED, 256)):
        with pytest.raises(ValueError, match="0 to 255"):
            too_bright()
