"""Packs come from neighbours, so any bytes must be safe to read."""

import zlib

from hypothesis import given
from hypothesis import strategies as st

from hexloader import packs
from hexloader.files import PAGE_BYTES
from hexloader.manifest import name_of


def deflated(part):
    return zlib.compress(part, wbits=-packs.WINDOW_BITS)


@given(st.lists(st.binary(min_size=1, max_size=40), min_size=1, max_size=8), st.integers(20, 100))
def test_a_pack_gives_back_the_first_parts_that_fit(pieces, repeats):
    parts = [piece * repeats for piece in pieces]
    records = [packs.make_record(p, deflated(p) * (n % 2)) for n, p in enumerate(parts)]
    pack = packs.make_pack(records)
    found = [(name, packs.part_in(pack[a:b])) for name, a, b in packs.records_in(pack)]
    assert found == [(name_of(part), part) for part in parts[: len(found)]]
    assert len(pack) <= PAGE_BYTES
    assert len(found) == len(parts) or len(pack) + len(records[len(found)]) > PAGE_BYTES


@given(st.binary(max_size=100))
def test_garbage_holds_no_large_part_and_raises_nothing(garbage):
    for _, start, end in packs.records_in(garbage):
        assert len(packs.part_in(garbage[start:end])) <= PAGE_BYTES


def test_a_part_never_inflates_past_its_size():
    assert packs.part_in(packs.make_record(bytes(10), deflated(bytes(100_000)))) == bytes(10)
