import re
from pathlib import Path

import pytest

from hexsim import InputError
from hexsim.board.pins import PinState
from hexsim.engines import make_engine
from hexsim.engines.micropython.measure.meter import MeasuringEngine
from hextools.boards import find_board

BUZZER = """
import time
from machine import ADC, PWM, Pin

buzzer = PWM(Pin(5), freq=440, duty_u16=0)
light = ADC(Pin(27))
switch = Pin("GP6", Pin.IN, Pin.PULL_UP)
led = Pin("LED", Pin.OUT)

def loop(tile):
    led.value(not switch())
    buzzer.freq(200 + (light.read_u16() >> 6))
    if tile.button.pressed():
        buzzer.duty_u16(32768)
        time.sleep_ms(300)
        buzzer.duty_u16(0)
"""


def test_inputs_reach_the_sketch_and_outputs_show_at_their_moments(start):
    table = start(BUZZER)
    tile = table[0, 0]
    table.run(1)
    assert (tile.pin("LED"), tile.pin(6)) == (PinState("out", 0), PinState("in", 1))
    tile.set_pin(6, 0)
    tile.set_pin("GP27", analog=64 * 240)
    tile.reboot()
    table.run(1)
    tile.press()
    table.run(0.2)
    assert (tile.pin(25).value, tile.pin(5).freq, tile.pin(5).duty_u16) == (1, 440, 32768)
    table.run(0.2)
    assert tile.pin(5).duty_u16 == 0
    tile.power_off()
    assert tile.pin(5) == PinState()
    assert table.failures == []


def test_pins_and_the_clock_allocate_nothing_and_a_sleep_counts_in_a_tick(start):
    meter = MeasuringEngine()
    table = start(BUZZER, engine=meter, clock_error=0)
    table.run(1)
    table[0, 0].click()
    table.run(1)
    [measured] = meter.measurements()
    assert not measured.allocations
    assert 300_000 < measured.worst_ticks["running"].total_us < 310_000
    assert not {"machine", "time", "_board"} & set(measured.modules)


@pytest.mark.parametrize(
    ("statement", "board", "error", "words"),
    [
        ("machine.Pin(22)", None, "ValueError", "pin GP22 for its button"),
        ("machine.PWM(28)", None, "ValueError", "pin GP28 for its lights"),
        ("machine.ADC(0)", None, "ValueError", "pin GP26 for sending on face 0"),
        ("machine.ADC(27)", "rpi_pico", "ValueError", "pin GP27 for receiving on face 0"),
        ("machine.Pin('D3')", "teensy40", "ValueError", "pin D3 for its button"),
        ("machine.Pin(5)", "teensy40", "ValueError", 'only named pins; write "D5"'),
        ("machine.ADC(22)", "teensy40", "ValueError", 'only named pins; write "D22"'),
        ("machine.Pin('D34')", "teensy40", "ValueError", "has no pin 'D34'"),
        ("machine.Pin('D5')", None, "ValueError", "has no pin 'D5'"),
        ("machine.Pin(1.5)", None, "ValueError", "has no pin"),
        ("machine.ADC(machine.Pin(1))", None, "ValueError", "GP1 has no ADC"),
        ("machine.PWM(5).freq(0)", None, "ValueError", "freq too small: the lowest is 8 Hz"),
        ("machine.PWM(5, 440, 100)", None, "TypeError", "extra positional"),
        ("machine.PWM(5, center=1)", None, "TypeError", "extra keyword"),
        ("machine.PWM('D32')", "teensy40", "ValueError", "doesn't support PWM: pin D32"),
        ("machine.PWM('D5', 17)", "teensy40", "ValueError", "frequency too low"),
        ("machine.PWM('D5', 50, 65536)", "teensy40", "ValueError", "larger than period"),
        ("machine.PWM('D5', xor=1)", "teensy40", "NotImplementedError", "not simulated"),
        ("machine.Pin('D5', value=1)", "teensy40", "TypeError", "'mode' argument required"),
        ("machine.Pin(5, 1, drive=1)", None, "TypeError", "extra keyword"),
        ("machine.Pin(3 * 10)", None, "ValueError", "invalid pin"),
        ("machine.Pin('GP23')", None, "ValueError", "unknown named pin"),
        ("machine.Pin.board.GP23", None, "AttributeError", "GP23"),
        ("machine.Pin.board.GP22.on()", None, "ValueError", "pin GP22 for its button"),
        ("machine.PWM(machine.Pin.cpu.GPIO28)", None, "ValueError", "GP28 for its lights"),
        ("machine.Pin.ALT", "teensy40", "AttributeError", "ALT"),
        ("machine.ADC.CORE_TEMP", "teensy40", "AttributeError", "CORE_TEMP"),
        ("machine.SDCard", None, "AttributeError", "SDCard"),
        ("machine.freq(123_456_000)", None, "ValueError", "cannot change frequency"),
        ("machine.freq(12_000_000)", None, "ValueError", "cannot change frequency"),
        ("machine.freq(48e6)", None, "TypeError", "whole number"),
        ("machine.freq(402_000_000)", None, "NotImplementedError", "not simulated"),
        ("machine.freq(600_000_000)", "teensy40", "NotImplementedError", "cannot change"),
        ("machine.PWM(5).freq(261.6)", None, "TypeError", "whole numbers"),
        ("machine.Pin(5).irq(print, 1)", None, "NotImplementedError", "level is not simulated"),
        ("machine.I2S(0)", None, "NotImplementedError", "machine.I2S is not simulated"),
        ("machine.I2S.RX", None, "NotImplementedError", "machine.I2S is not simulated"),
    ],
)
def test_what_cannot_be_used_is_refused_by_name(failure, statement, board, error, words):
    cause = failure(f"import machine\n{statement}", pinout=board and find_board(board).pinout)
    assert (cause.error, cause.line) == (error, 2)
    assert words in cause.message


@pytest.mark.parametrize(
    ("pin", "options"),
    [(22, {"value": 1}), ("X", {}), (5, {"value": 2}), (5, {"analog": 70_000})],
)
def test_a_wrong_input_is_refused(start, pin, options):
    with pytest.raises(InputError):
        start("")[0, 0].set_pin(pin, **options)


def test_a_tile_knows_its_id_and_can_reset_itself(start):
    table = start(
        """
        import machine, os
        def setup(tile):
            print(machine.unique_id() == tile.serial, os.uname().sysname, machine.reset_cause())
        def loop(tile):
            if tile.button.single_clicked():
                try:
                    machine.reset()
                except Exception:
                    pass
                print("never")
        """
    )
    table.run(1)
    table[0, 0].click()
    table.run(1)
    assert [line.text for line in table.log] == ["True rp2 1", "True rp2 3"]
    assert (table[0, 0].boots, table.failures) == (2, [])


def test_the_manuals_first_example_runs(start):
    page = (Path(__file__).parents[3] / "docs/reference/virtual-board.md").read_text("utf-8")
    table = start(re.search(r"```python[^\n]*\n(.*?)```", page, re.DOTALL)[1], keep_going=False)
    tile = table[0, 0]
    table.run(1)
    assert (tile.pin(4).freq, tile.pin(4).duty_u16) == (440, 30000)
    tile.set_pin(27, analog=20_000)
    table.run(1)
    assert tile.pin(4).duty_u16 == 0


def test_a_picos_pins_have_its_names(printed):
    assert printed(
        """
        from machine import Pin
        class Led(Pin):
            def __init__(self):
                super().__init__("LED", Pin.OUT, value=1)
        print(Pin(Pin.board.GP5, Pin.IN, Pin.PULL_UP).value(), Pin(5))
        print(Pin.board.LED is Pin.cpu.GPIO25 is Pin(25), Pin("GPIO23"))
        print(Led().value(), Pin(6, Pin.OPEN_DRAIN, Pin.PULL_UP).value())
        """
    ) == [
        "1 Pin(GPIO5, mode=IN, pull=PULL_UP)",
        "True Pin(GPIO23, mode=ALT, pull=PULL_DOWN, alt=31)",
        "1 1",
    ]


def test_a_teensy_has_its_own_names_constants_and_pwm(start):
    source = """
        from machine import PWM, Pin
        print(Pin.board.A4, Pin.PULL_UP, Pin("D5", Pin.IN, Pin.PULL_UP, drive=Pin.DRIVE_1)())
        first, second = PWM("D6", 200, 1000), PWM("D9")
        print(second.freq(), second.duty_u16())
        second.init(5000, 7)
        print(first.freq())
        """
    table = start(source, pinout=find_board("teensy40").pinout, keep_going=False)
    table.run(1)
    assert [line.text for line in table.log] == ["Pin(GPIO_AD_B1_01) 2 1", "-1 -1", "200"]
    assert table[0, 0].pin("D6") == PinState("pwm", 0, 5000, 1000)


def test_pins_share_a_slice_and_a_channel(start):
    table = start(
        """
        from machine import PWM, Pin
        low = PWM(Pin(4), 200, duty_u16=1000)
        high = PWM(Pin(5), freq=5000, duty_ns=50_000, invert=True)
        print(low.freq(), low.duty_u16(), high.duty_u16(), high.duty_ns())
        PWM(7, 1000, duty_u16=10)
        PWM(23, duty_u16=20)
        PWM(0, 1000, duty_u16=10)
        PWM(1).deinit()
        """,
        keep_going=False,
    )
    table.run(1)
    assert [line.text for line in table.log] == ["5000 999 16384 50000"]
    pin = table[0, 0].pin
    assert (pin(4), pin(5)) == (PinState("pwm", 0, 5000, 1000), PinState("pwm", 1, 5000, 49151))
    assert (pin(7), pin(0)) == (PinState("pwm", 0, 1000, 20), PinState())


def test_a_new_clock_changes_pwm_and_leaves_the_faces_working(start):
    source = """
        import machine
        tone = machine.PWM(4, 1000, duty_u16=1)
        print(machine.freq())
        machine.freq(50_000_000)
        print(machine.freq(), tone.freq())
        def loop(tile):
            global touching
            touching = not tile.is_alone()
        """
    table = start(source, tiles=2, keep_going=False)
    table.run(1)
    table[0, 0].reboot()
    table.run(1)
    assert [line.text for line in table.log] == ["125000000", "50000000 400"] * 3
    assert (table[0, 0].pin(4).freq, table[0, 0].peek("touching")) == (400, True)


SLOWED = """
import machine, time
def work():
    began = time.ticks_us()
    for _ in range(1000):
        pass
    return time.ticks_diff(time.ticks_us(), began)
def loop(tile):
    global usual, slow
    usual = work()
    machine.freq(%d)
    slow = work()
    machine.freq(125_000_000)
"""


@pytest.mark.parametrize("engine", ["micropython"])
def test_work_takes_as_long_as_the_clock_of_its_moment_makes_it(start):
    table = start(SLOWED % 25_000_000, engine=make_engine("micropython", cpu="rp2040"))
    table.run(0.5)
    assert table[0, 0].peek("slow") == pytest.approx(5 * table[0, 0].peek("usual"), rel=0.02)
    worst_us = []
    for hertz in (125_000_000, 25_000_000):
        start(SLOWED % hertz, engine=(meter := MeasuringEngine())).run(0.5)
        worst_us.append(meter.measurements()[0].worst_ticks["running"].tick_us)
    assert 2.3 < worst_us[1] / worst_us[0] < 3


@pytest.mark.parametrize("board", ["rpi_pico_rev2", "rpi_pico2_rev2", "teensy40"])
def test_the_heap_is_the_boards(printed, board):
    pinout = find_board(board).pinout
    [heap] = printed("import gc\nprint(gc.mem_free() + gc.mem_alloc())", pinout=pinout)
    # The collector's tables take a little of it.
    assert int(heap) == pytest.approx(pinout.spec.heap_bytes, rel=0.03)
