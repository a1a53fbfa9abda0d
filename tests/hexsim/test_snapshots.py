"""A table that is restored from a snapshot runs on just as one that was never interrupted."""

import gc
import weakref
from itertools import product

import numpy as np
import pytest

from hexsim import Faults, Table
from hexsim.engines.micropython.engine import MicroPythonEngine
from hexsim.engines.micropython.wasm.addresses import GC_POOL_END
from hexsim.engines.micropython.wasm.collector import SCRATCH_BYTES
from hexsim.snapshots import SnapshotStore, UncopyableError

BUSY = """
import hashlib
import random
import time
from machine import I2C, Pin, Timer

bus = I2C(0, sda=Pin(4), scl=Pin(5))
digest = hashlib.sha256()
diary = open("diary", "a")
heard = []
beats = turns = 0

def beat(_):
    global beats
    beats += 1

timer = Timer(period=45, callback=beat)

def loop(tile):
    global heard, turns
    if tile.button.single_clicked():
        print(digest.digest())
        raise ValueError(turns)
    turns += 1
    if turns % 3:
        return
    heard = heard[-4:] + [[face.value for face in tile.faces], random.random()]
    bus.writeto_mem(0x20, turns & 7, bytes([beats & 255]))
    seen = bus.readfrom_mem(0x20, 0, 16)
    digest.update(seen)
    for face in tile.faces:
        face.set_value((sum(seen) + random.getrandbits(8) + time.ticks_us()) & 255)
    if turns % 9 == 0:
        diary.write(repr(heard[-2:]))
        print(turns, end=" " if turns % 2 else "\\n")
    if turns % 27 == 0:
        diary.flush()

def draw(tile):
    tile.set_color(tile.random(0xFFFF))
"""

IDLE = "def loop(tile):\n    pass\n"

A, B, C = CELLS = (0, 0), (1, 0), (0, 1)
ROUGH = Faults(loss=0.1, burst=0.02, corrupt=0.1, duplicate=0.1, jitter_ms=3, bounce_ms=2)
STEPS = [
    lambda table, _: None,
    lambda table, _: table[A].click(),
    lambda table, _: table[B].device("registers").set({9: 77}),
    lambda table, hand: hand.append(table.lift(C)),
    lambda table, _: table[B].reboot(),
    lambda table, hand: table.put(hand.pop(), rotation=2),
    lambda table, _: table[C].repl("turns += 100"),
    lambda table, _: table[B].stall(0.3),
    lambda table, _: table.set_link_faults(B, C, Faults(garble=0.5)),
    lambda table, _: table[A].reboot(),
    lambda table, _: table[C].click(),
    lambda table, _: table[B].power_off(),
    lambda table, _: table.add((2, 0), table[A].firmware),
    lambda table, _: table[B].reboot(),
    lambda table, _: table[A].device("registers").set_fault("unplugged"),
]


def lay(firmware, cells=CELLS, **options):
    table = Table(seed=3, keep_going=True, **{"engine": "micropython"} | options)
    for cell in cells:
        table.add(cell, firmware)
    return table


def everything(table):
    tiles = [
        (tile.lights, tile.files, tile.heap, tile.boots, tile.peek("beats"), str(tile.error))
        for tile in table.tiles.values()
    ]
    devices = [tile.device("registers").outputs for tile in table.tiles.values()]
    failures = list(map(str, table.failures))
    return table.now_us, table.trace_hash, table.harm, list(table.log), failures, tiles, devices


def take_step(step, table, hand):
    step(table, hand)
    table.run(0.2137)
    return everything(table)


@pytest.mark.parametrize(
    ("link", "engine"),
    [("uart", {"cpu": "rp2040"}), ("ir-raw", {"heap_bytes": 64 << 10, "frozen": True})],
)
def test_a_restored_table_gives_the_same_trace_under_faults_and_hands(write_sketch, link, engine):
    firmware, store = write_sketch(BUSY), SnapshotStore()

    def begin():
        table = lay(firmware, link=link, engine=MicroPythonEngine(**engine), faults=ROUGH)
        table.attach("registers", sda=4, scl=5, address=0x20)
        return table, []

    table, hand = begin()
    wanted = [take_step(step, table, hand) for step in STEPS]
    assert [failure.cause.error for failure in table.failures] == [
        *["ValueError"] * 2,
        "OSError",
    ]
    assert table[B].files["diary"]
    assert {"loss", "corrupt", "bounce", "jitter"} <= table.harm.keys()

    original, copy, snapshots = begin(), begin(), []
    for step, expected in zip(STEPS, wanted, strict=True):
        snapshots.append(store.take(original))
        assert take_step(step, *original) == expected
        copy = store.take(copy).restore()
        assert take_step(step, *copy) == expected
    for first in (9, 9):
        copy = snapshots[first].restore()
        assert [take_step(step, *copy) for step in STEPS[first:]] == wanted[first:]


def test_a_snapshot_leaves_out_only_memory_that_a_vm_writes_before_it_reads(write_sketch):
    table = lay(write_sketch(BUSY), [A])
    table.attach("registers", sda=4, scl=5, address=0x20)
    table.run(1)
    vm = table[A].machine._vm
    copy = SnapshotStore().take(table).restore()[A].machine._vm
    assert copy.instance is not vm.instance
    words = np.array(vm.instance.words)
    differs = words != np.array(copy.instance.words)
    differs[vm._scratch // 4 :][: SCRATCH_BYTES // 4] = False
    vm.heap.lift_limit()
    differs[vm.heap.used_ranges()[1].stop // 4 : vm.instance.words[GC_POOL_END // 4] // 4] = False
    assert not differs[: vm._reserve // 4].any()
    # Inside the blocks that nobody uses, `malloc` has left the mark of where its memory once ended.
    assert len(set(words[differs])) == 1


def test_a_large_table_is_copied_and_the_snapshot_keeps_none_of_it_alive(write_sketch):
    table = lay(write_sketch(IDLE), list(product(range(20), repeat=2)))
    snapshot, original = SnapshotStore().take(table), weakref.ref(table)
    del table
    gc.collect()
    assert original() is None
    assert all(wire.peer for wire in snapshot.restore()[5, 5]._port.wires)


def test_equal_files_are_kept_once_and_go_with_their_last_snapshot(write_sketch):
    table, store = lay(write_sketch(IDLE)), SnapshotStore()
    for tile in table.tiles.values():
        tile.board.flash.install({"data": np.random.default_rng(1).bytes(100_000)})
    snapshots = [store.take(table) for _ in range(3)]
    assert 100_000 < store.shared_bytes < 110_000
    assert max(snapshot.own_bytes for snapshot in snapshots) < 50_000
    assert snapshots[0].restore()[A].files == table[A].files
    snapshots.clear()
    gc.collect()
    assert store.shared_bytes == 0


def test_what_cannot_be_copied_is_refused(write_sketch):
    on_cpython = lay(write_sketch(IDLE), engine="cpython")
    with pytest.raises(UncopyableError, match="not on the micropython engine"):
        SnapshotStore().take(on_cpython)
    with_a_script = lay(write_sketch(IDLE))
    with_a_script.after(1, (each for each in "ab").__next__)
    with pytest.raises(UncopyableError, match="generator"):
        SnapshotStore().take(with_a_script)
