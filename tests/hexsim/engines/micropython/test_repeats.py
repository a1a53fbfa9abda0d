"""Feeding a repeated heartbeat with the next call must change nothing but the number of calls."""

import pytest

from hexsim import Faults, Table
from hexsim.engines import make_engine
from hexsim.engines.micropython.machine import MicroPythonMachine
from hexsim.engines.micropython.wasm import Interpreter

CELLS = [(0, 0), (1, 0), (0, 1), (1, 1)]
ROUGH = Faults(
    loss=0.1, burst=0.02, corrupt=0.02, garble=0.02, truncate=0.02, duplicate=0.05, jitter_ms=9
)
# All that a repeat does reaches the wire, the lights and the log, and garbage is made throughout.
TELLTALE = """
    import gc

    def setup(tile):
        global first
        first = tile.faces[0]

    def loop(tile):
        silence = bytes(face.silent_beats for face in tile.faces)
        if not tile.random(9):
            tile.faces[tile.random(5)].send(silence)
            tile.set_value(sum(silence) & 255)
            print(silence, gc.mem_free())
        for face in tile.faces:
            face.receive(bytearray(16))
        if tile.button.single_clicked():
            tile.faces.reverse()
        tile.rest(70)

    def draw(tile):
        for face in tile.faces:
            face.set_color(face.silent_beats)
"""


@pytest.fixture
def both_ways(monkeypatch):
    """Return what a run gives and how many calls it makes, without the shortcut and with it."""
    calls, apply = [], Interpreter.apply
    monkeypatch.setattr(Interpreter, "apply", lambda *given: calls.append(0) or apply(*given))

    def run(script):
        for defers in False, True:
            monkeypatch.setattr(MicroPythonMachine, "defers_repeats", defers)
            calls.clear()
            yield script(), len(calls)

    return run


def rough_run(firmware, look, **options):
    table = Table(seed=3, engine=make_engine("micropython", **options), faults=ROUGH)
    one, two, three, _ = tiles = [table.add(cell, firmware) for cell in CELLS]
    seen = []
    for mishap in (
        lambda: table.cut(one.cell, two.cell, one_way=True),
        lambda: three.stall(0.5),
        lambda: table.rotate(two.cell),
        one.reboot,
        two.click,
        lambda: three.hold(7),
        lambda: table.run(11),
        one.click,
    ):
        mishap()
        for _ in range(30):
            table.run(0.029)
            seen += [look(tile) for tile in tiles if tile.machine]
    return table.trace_hash, table.harm, list(table.log), seen


@pytest.mark.parametrize(
    "look",
    [
        lambda tile: tile.lights,
        lambda tile: tile.peek("first.silent_beats"),
        lambda tile: tile.inspect("first.silent_beats"),
    ],
    ids=["lights", "peek", "inspect"],
)
def test_a_sketch_runs_and_looks_the_same_under_faults(both_ways, write_sketch, look):
    firmware = write_sketch(TELLTALE)
    (plain, plain_calls), (quick, quick_calls) = both_ways(lambda: rough_run(firmware, look))
    assert quick == plain
    assert len(set(quick[-1])) > 2
    assert quick_calls < plain_calls


def test_a_processor_is_charged_for_every_frame_as_it_comes(both_ways, write_sketch):
    firmware = write_sketch(TELLTALE)
    plain, quick = both_ways(lambda: rough_run(firmware, lambda tile: tile.lights, cpu="rp2040"))
    assert quick == plain


def test_a_game_under_faults_leaves_the_same_trace_in_far_fewer_calls(both_ways, game_stage):
    def play():
        stage = game_stage("blob:12", "1,2", engine="micropython")
        stage.begin()
        stage.table.faults = ROUGH
        stage.finish()
        return stage.table.trace_hash

    (plain, plain_calls), (quick, quick_calls) = both_ways(play)
    assert quick == plain
    assert quick_calls < 0.8 * plain_calls
