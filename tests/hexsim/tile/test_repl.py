"""Unless a test names an engine, it runs on both against the same expected values."""

import sys

import pytest

from hexsim import InputError, Table
from hexsim.engines import make_engine

SKETCH = """
    class Named:
        def __repr__(self):
            return "I am named"

    color = 0
    loops = 0

    def fail():
        raise ValueError("no")

    def stubborn():
        while True:
            try:
                while True:
                    pass
            except BaseException:
                pass

    def loop(tile):
        global loops
        loops += 1
        tile.set_color(color)
        tile.set_value(color & 255)
        tile.rest()
"""


@pytest.fixture
def start(write_sketch):
    def start(engine, source=SKETCH):
        table = Table(engine=engine, keep_going=True)
        tile = table.add((0, 0), write_sketch(source))
        table.run(0.2)
        return table, tile

    return start


@pytest.fixture(params=["cpython", "micropython"])
def engine(request):
    return request.param


def assert_alive(table, tile):
    assert tile.repl("color = 0x102030") == ""
    table.run(0.025)
    assert (tile.lights, table.failures) == ((0x102030,) * 6, [])


def test_replies(start, engine):
    table, tile = start(engine)
    file = f"{tile.firmware.name}.py"
    expected = {
        "": "",
        "loops + 1": "2",
        "None": "",
        "'é' * 2  # twice": "'éé'",
        "{'b': {2, 1}, 'a': 0.5}": "{'a': 0.5, 'b': {1, 2}}",
        "Named()": "I am named",
        "print('a', end=''); print('b'); 3": "ab\n3",
        "[tile.faces[i].index for i in (1,\n 2)]": "[1, 2]",
        "  def twice(f):\r\n    return 2 * f()\r\n  @twice\r\n  def six():\r\n    return 3\r\n": "",
        "six": "6",
        "'tile' in globals()": "True",
        "import machine\nmachine.Pin('LED', machine.Pin.OUT).on()": "",
        "x = 1\nprint(x)\nfail()\nx = 2": (
            f'1\n  File "<repl>", line 3, in <module>\n  File "{file}", line 9, in fail\n'
            "ValueError: no"
        ),
        "x = 3\nx +": '  File "<repl>", line 2\nSyntaxError: invalid syntax',
        "x": "1",
        "raise SystemExit": '  File "<repl>", line 1, in <module>\nSystemExit',
        "print('x' * 12000)": "x" * 9999 + "…",
    }
    assert {code: tile.repl(code) for code in expected} == expected
    assert tile.pin("LED").value == 1
    assert_alive(table, tile)


def test_tile_is_only_lent(start, engine):
    table, tile = start(engine, "def loop(t):\n global seen\n seen = 'tile' in globals()")
    tile.repl("tile.set_value(1)")
    table.run(0.1)
    assert tile.inspect("seen") is False


def test_the_log_has_the_code_and_the_reply(start, engine):
    table, tile = start(engine)
    tile.repl("for i in (1, 2):\n    print(i)")
    assert [(line.tile, line.ms, line.text) for line in table.log] == [
        ((0, 0), 200, text) for text in (">>> for i in (1, 2):", "...     print(i)", "1", "2")
    ]


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("while True: pass", "EndlessLoop"),
        ("while True:\n try: stubborn()\n finally: continue", "EndlessLoop"),
        ("import time\ntime.sleep(500)", "EndlessLoop"),
        ("def down(): down()\ndown()", "RecursionError"),
        ("(" * 1000, "SyntaxError"),
        ("a\0", "SyntaxError"),
        ("exit()", "NameError"),
        ("license()", "NameError"),
    ],
    ids=range(8),
)
def test_the_tile_survives(start, engine, code, error):
    table, tile = start(engine)
    *frames, last = tile.repl(code).splitlines()
    assert last.startswith(f"{error}: ")
    assert 1 <= len(frames) <= 5
    assert_alive(table, tile)


class Terminal:
    def __getattr__(self, name):
        pytest.fail(f"the host's terminal was asked for {name}")


def test_help_is_part_of_the_reply(start, engine, monkeypatch):
    table, tile = start(engine)
    monkeypatch.setattr(sys, "stdin", Terminal())
    assert "set_color" in tile.repl("help(tile)")
    assert "help(" in tile.repl("help()")
    assert_alive(table, tile)


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("input('name? ')", "NotImplementedError: reading sys.stdin is not simulated"),
        ("import builtins; builtins.input()", "EOFError"),
        ("import pdb; pdb.Pdb().set_trace(); 1", "BdbQuit"),
    ],
)
def test_nothing_typed_waits_at_the_hosts_terminal(start, monkeypatch, code, error):
    table, tile = start("cpython")
    monkeypatch.setattr(sys, "stdin", Terminal())
    assert tile.repl(code).splitlines()[-1].startswith(error)
    assert_alive(table, tile)


def test_it_is_deterministic(start, engine):
    runs = []
    for _ in range(2):
        table, tile = start(engine)
        tile.repl("print(Named(), object())\nwhile True: color += 1")
        table.run(0.2)
        runs.append((tile.inspect("color"), list(table.log), table.trace_hash))
    assert runs[0] == runs[1]


def test_a_sleep_keeps_the_tile_busy(start, engine):
    table, tile = start(engine)
    tile.repl("import time; time.sleep_ms(100)")
    table.run(0.09)
    assert tile.inspect("loops") == 1
    table.run(0.02)
    assert tile.inspect("loops") == 2


def test_a_reset_reboots_the_tile(start, engine):
    table, tile = start(engine)
    tile.repl("color = 5; import machine; machine.reset()")
    table.run(0.2)
    assert (tile.boots, tile.inspect("color"), table.failures) == (2, 0, [])


def test_refusals(start, engine):
    table, tile = start(engine)
    with pytest.raises(InputError, match="at most 2,000 characters"):
        tile.repl("1" * 2001)
    tile.repl("color = None")
    table.run(0.1)
    with pytest.raises(InputError, match="has crashed"):
        tile.repl("1")
    tile.power_off()
    with pytest.raises(InputError, match="is off"):
        tile.repl("1")


def test_it_takes_from_the_heap_and_cannot_exhaust_it(start):
    table, tile = start(make_engine("micropython", 26_000), f"{SKETCH}\n    HEAP_LOCKED = True")
    tile.repl("kept = None")
    used_bytes = tile.heap.used_bytes
    tile.repl("kept = bytearray(2000)")
    assert 2000 <= tile.heap.used_bytes - used_bytes < 2200
    for _ in range(2):
        reply = tile.repl("while True: kept = (kept, 1)")
        assert "MemoryError: the heap of 26,000 bytes is full" in reply
        assert tile.repl("len(kept)") == "2000"
    assert_alive(table, tile)


def test_a_heap_with_no_room_for_the_prompt(start):
    source = """
        kept = None
        def loop(tile):
            global kept
            try:
                while True:
                    kept = (kept, 1)
            except MemoryError:
                tile.rest()
    """
    table, tile = start(make_engine("micropython", 24_000), source)
    assert "MemoryError: the heap of 24,000 bytes is full" in tile.repl("1")
    table.run(0.2)
    assert not table.failures
