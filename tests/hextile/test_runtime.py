import colorsys
import math
from collections import Counter
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from hexsim import Table
from hextile import RED, WHITE, Timer, dim, ticks_diff
from hextile.paint import hsb, lighten, rescale, rgb, sin8
from hextile.random import Random

PERIOD = 1 << 30


def test_loop_runs_fifty_times_a_second_unless_it_rests(write_sketch):
    counting = "loops = 0\ndef loop(tile):\n    global loops\n    loops += 1\n"
    table = Table(clock_error=0)
    busy = table.add((0, 0), write_sketch(counting))
    resting = table.add((5, 0), write_sketch(counting + "    tile.rest(500)"))
    table.run(1)
    before = busy.peek("loops"), resting.peek("loops")
    table.run(30)
    assert (busy.peek("loops") - before[0], resting.peek("loops") - before[1]) == (1500, 60)


@given(st.integers(0, PERIOD - 1), st.integers(-PERIOD // 2, PERIOD // 2 - 1))
def test_ticks_diff_crosses_the_wrap(start, span):
    assert ticks_diff((start + span) % PERIOD, start) == span


def test_a_timer_crosses_the_wrap_and_stays_expired():
    tile = SimpleNamespace(now_ms=PERIOD - 10)
    timer = Timer(tile)
    assert timer.expired()
    timer.set(30)
    tile.now_ms = 19
    assert (timer.expired(), timer.remaining()) == (False, 1)
    tile.now_ms = 20
    assert timer.expired()
    tile.now_ms = PERIOD - 5
    assert timer.expired()


def test_random_is_inclusive_and_even():
    random = Random(7)
    counts = Counter(random.random(5) for _ in range(6000))
    assert sorted(counts) == list(range(6))
    assert all(900 < count < 1100 for count in counts.values())


def test_close_seeds_draw_apart():
    counts = Counter(Random(seed).random(3) for seed in range(2000))
    assert all(430 < counts[value] < 570 for value in range(4))


def test_colours():
    assert (dim(WHITE, 255), dim(WHITE, 0), dim(RED, 127)) == (WHITE, 0, 0x7F0000)
    assert (lighten(RED, 0), lighten(RED, 255), rgb(1, 2, 3)) == (RED, WHITE, 0x010203)
    assert rescale(5, 0, 10, 100, 200) == 150


def test_hues_and_sines_are_within_a_step():
    for turn in range(256):
        assert abs(sin8(turn) - 128 - 127 * math.sin(turn / 128 * math.pi)) < 1
        exact = colorsys.hsv_to_rgb(turn / 256, 1, 255)
        assert all(abs(a - b) <= 1 for a, b in zip(hsb(turn).to_bytes(3), exact, strict=True))
