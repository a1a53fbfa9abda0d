"""A VM's memory, as the words in which it differs from another VM of the same firmware."""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hexsim.engines.micropython.host.vm import Vm
from hexsim.engines.micropython.wasm import Instance

Words = NDArray[np.uint32]


class Difference(NamedTuple):
    """`steps` lead from each changed word to the next. They compress better than addresses."""

    ranges: list[slice]
    steps: bytearray
    values: bytearray


def words_of(vm: Vm) -> Words:
    memory = np.frombuffer(vm.objects.bytes, np.uint8)
    return np.concatenate([memory[part] for part in vm.written_ranges()]).view(np.uint32)


def difference(vm: Vm, base: Words) -> Difference:
    words = words_of(vm)
    places = np.flatnonzero(words != _resized(base, len(words)))
    steps = np.diff(places, prepend=0).astype(np.uint32)
    return Difference(vm.written_ranges(), bytearray(steps.data), bytearray(words[places].data))


def fill(instance: Instance, base: Words, changes: Difference) -> None:
    """Give a new instance the memory that `difference` saw."""
    words = _resized(base, sum(part.stop - part.start for part in changes.ranges) // 4).copy()
    places = np.frombuffer(changes.steps, np.uint32).cumsum()
    words[places] = np.frombuffer(changes.values, np.uint32)
    rest = words.data.cast("B")
    for part in changes.ranges:
        size = part.stop - part.start
        instance.bytes[part], rest = rest[:size], rest[size:]


def locate(view: memoryview) -> tuple[Instance, int, int, str]:
    """Return the arguments with which `view_of` gives this view of a VM's memory."""
    instance: Instance = view.obj.instance()  # type: ignore[attr-defined]
    start = _address(view) - _address(instance.bytes)
    return instance, start, start + view.nbytes, view.format


def view_of(instance: Instance, start: int, end: int, format: Any) -> memoryview:
    view: memoryview = instance.bytes[start:end].cast(format)
    return view


def _resized(words: Words, count: int) -> Words:
    return words[:count] if count <= len(words) else np.pad(words, (0, count - len(words)))


def _address(view: memoryview) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(view))
