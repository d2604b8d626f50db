"""How values lie in memory.

In the arena a value is simply its parts (`Working`). In a state or a move it is flat, small and
free of addresses, with every unused byte zero, so that copying is `memcpy`.
"""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from typing import Any

from plywise.compiler.codegen.ir import size_of
from plywise.compiler.codegen.lattice import Heap
from plywise.compiler.codegen.types import cached_property
from plywise.runtime import abi
from plywise.runtime.codec import ALIAS_BYTES, POOL_NUMBER_BYTES, TAG_BYTES


class Header:
    """Offsets in an arena object. A list ends at `TAGS`; an object has only the first two."""

    LENGTH = PRESENT = 0
    """A container's length, or one bit for each field that an object has been given."""
    STAMP = 8
    """Where the object was packed in the state, plus one. Or its number, if it is interned."""
    CAPACITY = FIELDS = 16
    DATA = 24
    TAGS = 32
    """A set's or dict's 16-bit hash of each key, searched a vector at a time. Or, if a dict has a
    domain, its index by place. A set with a domain is only a mask, at `FIELDS`.
    """
    INDEX = 40
    """A large constant table's open-addressing index, or null."""
    END = 48


TAGS_PER_VECTOR = 16
MAX_FIELDS = 64


@dataclass(frozen=True)
class Layout:
    type: Any

    @cached_property
    def size(self) -> int:
        return 0


@dataclass(frozen=True)
class Working(Layout):
    @cached_property
    def offsets(self) -> list[int]:
        return [0, *itertools.accumulate(map(size_of, self.type.parts))]

    @cached_property
    def size(self) -> int:
        return self.offsets[-1]


@dataclass(frozen=True)
class Scalar(Layout):
    """An int, bool, float or symbol."""

    width: int
    signed: bool = False

    @cached_property
    def size(self) -> int:
        return self.width


@dataclass(frozen=True)
class Record(Layout):
    """Fields side by side: a tuple, an entry of a container, or the whole state."""

    fields: tuple[Layout, ...]

    @cached_property
    def offsets(self) -> list[int]:
        return [0, *itertools.accumulate(each.size for each in self.fields)]

    @cached_property
    def size(self) -> int:
        return self.offsets[-1]


@dataclass(frozen=True)
class Choice(Layout):
    """A union: a byte for the tag, then whichever member it names."""

    members: tuple[Layout, ...]

    @cached_property
    def size(self) -> int:
        return 1 + max(member.size for member in self.members)


@dataclass(frozen=True)
class Entries(Layout):
    """A container or a run: its length unless that is fixed, a table's tags, then its entries."""

    entry: Record
    capacity: int
    fixed: bool
    tagged: bool
    places: int = 0
    """The size of a dict's domain, if it has an index in place of tags."""

    @cached_property
    def tag_bytes(self) -> int:
        return self.places or TAG_BYTES * self.capacity * self.tagged

    @cached_property
    def length_width(self) -> int:
        return 0 if self.fixed else 1 if self.capacity < 256 else 4

    @cached_property
    def data_offset(self) -> int:
        return self.length_width + self.tag_bytes

    @cached_property
    def size(self) -> int:
        return self.data_offset + self.capacity * self.entry.size


@dataclass(frozen=True)
class Bits(Layout):
    """A set that has a domain."""

    words: int

    @cached_property
    def size(self) -> int:
        return abi.WORD * self.words


@dataclass(frozen=True)
class Interned(Layout):
    """One of a known few objects that never change, such as a card: its number among them."""

    things: tuple[Any, ...] = field(compare=False)

    @cached_property
    def size(self) -> int:
        return 1 if len(self.things) <= 256 else 2


@dataclass(frozen=True)
class Fields(Layout):
    """An object: a bit for each field that it has, then the fields in `field_names` order."""

    record: Record

    @cached_property
    def mask_width(self) -> int:
        return 1 if len(self.record.fields) <= 8 else 8

    @cached_property
    def size(self) -> int:
        return self.mask_width + self.record.size


@dataclass(frozen=True)
class Cells(Layout):
    """A NumPy array, in C order. If it has no one `shape`, a word for each side comes first."""

    shape: tuple[int, ...] | None
    byte_count: int

    @cached_property
    def size(self) -> int:
        return self.data_offset + self.byte_count

    @cached_property
    def data_offset(self) -> int:
        return abi.WORD * self.type.ndim if self.shape is None else 0


@dataclass(frozen=True)
class Shared(Layout):
    """An object that may be held twice: 0 and the object, or where its first copy lies plus one."""

    inner: Layout

    @cached_property
    def size(self) -> int:
        return ALIAS_BYTES + self.inner.size


@dataclass(frozen=True)
class Pooled(Layout):
    """An object of a class whose objects refer to each other: its number in the state's pool of
    them.
    """

    @cached_property
    def size(self) -> int:
        return POOL_NUMBER_BYTES


def field_names(heap: Heap) -> list[str]:
    return sorted(heap.slots)


def working_entry(heap: Heap) -> Record:
    return Record(None, tuple(Working(heap.slot(name).type) for name in heap.columns))


def working_fields(heap: Heap) -> Record:
    return Record(None, tuple(Working(heap.slots[name].type) for name in field_names(heap)))
