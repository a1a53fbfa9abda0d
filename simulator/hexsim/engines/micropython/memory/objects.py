"""Reads MicroPython objects straight from linear memory, so the tile cannot tell.

An object is one word (representation A of py/obj.h): a tagged small integer, string number or
constant, or else the address of a structure whose first word is its type.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from hexsim.engines.base import Peeked

NONE = 6
_FALSE = 14
_TRUE = 30
_TAG_MASK = 7
_QSTR_TAG = 2
_DIGIT_BITS = 16
_MAX_NAME_BYTES = 255
_HEADER_BYTES = 16
_INSTANCE_TYPE_FLAG = 0x200
_IS_ORDERED = 4
_MAP_FLAG_BITS = 3
_NEVER_USED, _DELETED = EMPTY_KEYS = (0, 4)

# In a type, the bytes that say which of its slots holds these, counting from 1.
CALL_AT, PROTOCOL_AT, PARENT_AT, MEMBERS_AT = 10, 17, 18, 19
FIRST_SLOT = 5


class StateAddresses(NamedTuple):
    """Where `mp_state_ctx` starts, with the constants below it, and some of its fields."""

    start: int
    loaded_modules: int
    last_qstr_pool: int
    pystack_start: int
    pystack_current: int


class Objects:
    def __init__(self, memory: memoryview, state: StateAddresses) -> None:
        self.state = state
        self.bytes = memory
        self.words = memory.cast("I")
        self._last_address = len(memory) - _HEADER_BYTES
        self._names: dict[str, int] = {}
        # Only a guess, which spares the search of a table when the same path is read again.
        self._last_found_at: dict[int, int] = {}
        self._type_names: dict[int, str] = {}

    def field(self, address: int, index: int) -> int:
        return self.words[(address >> 2) + index]

    def fields(self, address: int, count: int) -> list[int]:
        return self.words[address >> 2 : (address >> 2) + count].tolist()

    def set_field(self, address: int, index: int, value: int) -> None:
        self.words[(address >> 2) + index] = value

    def text(self, qstr: int) -> str:
        """Return an interned string by its number."""
        return self._pooled(*self._place_of(qstr)).decode(errors="replace")

    def is_interned(self, value: int) -> bool:
        return value & _TAG_MASK == _QSTR_TAG

    def string(self, value: int) -> str:
        if value & _TAG_MASK == _QSTR_TAG:
            return self.text(value >> 3)
        return self.data(value).decode(errors="replace") if self.kind(value) == "str" else ""

    def name(self, text: str) -> int:
        """Return the object of an interned string, or 0 if nothing has that name."""
        if text not in self._names and (qstr := self._interned(text.encode())) is not None:
            self._names[text] = qstr << 3 | _QSTR_TAG
        return self._names.get(text, 0)

    def forget_name(self, text: str) -> None:
        """Empty an interned string, so that code loaded later cannot name what it names."""
        pool, index = self._place_of(self.name(text) >> 3)
        self.bytes[self.field(pool, 5) + index] = 0
        del self._names[text]

    def data_address(self, value: int) -> int:
        """Return where the contents of a str or bytes lie, even if it is interned."""
        if value & _TAG_MASK != _QSTR_TAG:
            return self.field(value, 3)
        pool, index = self._place_of(value >> 3)
        return self.field(pool, 6 + index)

    def kind(self, value: int) -> str:
        """Return a built-in type's name, `instance` for any other, or nothing for a non-object."""
        words = self.words
        kind = words[value >> 2] if self._is_address(value) else 0
        if not self._is_address(kind) or words[kind >> 2] != self._type_type:
            return ""
        if words[(kind >> 2) + 1] & _INSTANCE_TYPE_FLAG:
            return "instance"
        if kind not in self._type_names:
            self._type_names[kind] = self.type_name(kind)
        return self._type_names[kind]

    def type_name(self, kind: int) -> str:
        return self.text(self.field(kind, 1) >> 16)

    def slot(self, kind: int, at: int) -> int:
        """Return a slot of a type, or 0 if it has none."""
        number = self.bytes[kind + at]
        return self.field(kind, FIRST_SLOT + number - 1) if number else 0

    def is_class(self, kind: int) -> bool:
        """Return whether a type was made by a class statement."""
        return bool(self.field(kind, 1) & _INSTANCE_TYPE_FLAG)

    def data(self, value: int) -> bytes:
        """Return the contents of a str, bytes or bytearray."""
        index = value >> 2
        start = self.words[index + 3]
        return self.bytes[start : start + self.words[index + 2]].tobytes()

    def fill(self, value: int, data: bytes) -> None:
        """Set the contents of a bytearray, which must have been made at least as long."""
        index = value >> 2
        start = self.words[index + 3]
        self.words[index + 2] = len(data)
        self.bytes[start : start + len(data)] = data

    def items(self, value: int) -> list[int]:
        """Return the contents of a list, or of any kind of tuple."""
        if self.kind(value) == "list":
            return self.fields(self.field(value, 3), self.field(value, 2))
        return self.fields(value + 8, self.field(value, 1))

    def length(self, value: int) -> int:
        """Return the length of a container or a string, or 0 for any other object."""
        match self.kind(value):
            case "list" | "set" | "str" | "bytes" | "bytearray" | "array":
                return self.field(value, 2)
            case "tuple":
                return self.field(value, 1)
            case "dict" | "OrderedDict":
                return self.field(value, 1) >> _MAP_FLAG_BITS
        return 0

    def members(self, owner: int) -> dict[int, int]:
        """Return the contents of a dict, or the attributes of an instance: they lie alike."""
        flags, size, start = self.fields(owner + 4, 3) if owner else (0, 0, 0)
        slots = self.fields(start, 2 * (flags >> _MAP_FLAG_BITS if flags & _IS_ORDERED else size))
        pairs = zip(slots[::2], slots[1::2], strict=True)
        return {key: value for key, value in pairs if key not in EMPTY_KEYS}

    def attribute(self, owner: int, name: str) -> int:
        """Return what a module or an instance holds itself, leaving its class aside, or else 0."""
        kind, key = self.kind(owner), self._names.get(name) or self.name(name)
        if not key or kind not in ("module", "instance"):
            return 0
        table = self.field(owner, 1) if kind == "module" else owner
        words = self.words
        count, first = 2 * words[(table >> 2) + 2], words[(table >> 2) + 3] >> 2
        index = self._last_found_at.get(key, count)
        if index >= count or words[first + index] != key:
            keys = words[first : first + count : 2].tolist()
            if key not in keys:
                return 0
            index = self._last_found_at[key] = 2 * keys.index(key)
        return words[first + index + 1]

    def module(self, name: str) -> int:
        return self.members(self.state.loaded_modules)[self.name(name)]

    def forget_module(self, name: str) -> None:
        """Delete an entry of `sys.modules`."""
        modules = self.state.loaded_modules
        flags, size, start = self.fields(modules + 4, 3)
        index = 2 * self.fields(start, 2 * size)[::2].index(self.name(name))
        self.set_field(start, index, _DELETED)
        self.set_field(start, index + 1, 0)
        self.set_field(modules, 1, flags - (1 << _MAP_FLAG_BITS))

    def module_name(self, module: int) -> str:
        return self.string(self.attribute(module, "__name__"))

    def plain(self, value: int) -> Peeked:
        """Return an integer, a bool or bytes as CPython's own, and anything else as None."""
        if value & 1:
            return (value >> 1) - (value >> 31 << 31)
        if value in (_FALSE, _TRUE):
            return value == _TRUE
        kind = self.kind(value)
        if kind == "int":
            flags, count, start = self.fields(value + 4, 3)
            size = int.from_bytes(self.bytes[start : start + count * _DIGIT_BITS // 8], "little")
            return -size if flags & 1 else size
        return self.data(value) if kind in ("bytes", "bytearray") else None

    def _is_address(self, value: int) -> bool:
        return 0 < value < self._last_address and not value & 3

    @cached_property
    def _type_type(self) -> int:
        dict_type = self.field(self.state.loaded_modules, 0)
        return self.field(dict_type, 0)

    def _interned(self, wanted: bytes) -> int | None:
        if len(wanted) > _MAX_NAME_BYTES:
            return None
        for pool, first, count in self._pools():
            start = self.field(pool, 5)
            lengths, index = self.bytes[start : start + count].tobytes(), -1
            while (index := lengths.find(len(wanted), index + 1)) >= 0:
                if self._pooled(pool, index) == wanted:
                    return first + index
        return None

    def _place_of(self, qstr: int) -> tuple[int, int]:
        for pool, first, _ in self._pools():
            if qstr >= first:
                return pool, qstr - first
        raise LookupError(qstr)

    def _pools(self) -> Iterator[tuple[int, int, int]]:
        pool = self.field(self.state.last_qstr_pool, 0)
        while pool:
            previous, first, _, count = self.fields(pool, 4)
            yield pool, first & 0x7FFFFFFF, count
            pool = previous

    def _pooled(self, pool: int, index: int) -> bytes:
        start = self.field(pool, 6 + index)
        return self.bytes[start : start + self.bytes[self.field(pool, 5) + index]].tobytes()


class Globals:
    """The variables of a loaded module, through which the host and the guest pass values."""

    def __init__(self, objects: Objects, module: str) -> None:
        self._objects = objects
        self._module = objects.module(module)

    def __getitem__(self, name: str) -> int:
        found = self._objects.attribute(self._module, name)
        assert found, name
        return found

    def fill(self, name: str, data: bytes) -> None:
        self._objects.fill(self[name], data)

    def put(self, name: str, *values: int) -> None:
        """Set the first items of a list."""
        for index, value in enumerate(values, self._objects.field(self[name], 3) >> 2):
            self._objects.words[index] = value
