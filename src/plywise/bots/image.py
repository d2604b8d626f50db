"""The code and memory that a search runs in, as blocks of bytes and the pointers between them."""

from __future__ import annotations

import mmap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.runtime.abi import WORD
from plywise.runtime.simd import BLOCK
from plywise.runtime.table import address_of

Place = tuple[int, int]
"""A block's number, and an offset in it."""


@dataclass
class Image:
    blocks: list[tuple[int, bytes, bool]] = field(default_factory=list)
    """Each one's size, the bytes that it starts with, and whether they are code."""
    pointers: list[tuple[Place, Place | str]] = field(default_factory=list)
    """Where one lies, and what it points to: a place, or a function of the C library."""
    known: dict[int, Place] = field(default_factory=dict)
    """The places of addresses in this process."""

    def add(self, data: bytes, size: int = 0, is_code: bool = False) -> int:
        self.blocks.append((max(size, len(data), 1), data.rstrip(b"\0"), is_code))
        return len(self.blocks) - 1

    def copy_memory(self, owner: object, *addresses: int) -> list[Place]:
        """Add the owner's arrays at these addresses, and all that their records point to."""
        arrays = sorted(_arrays_of(owner), key=lambda array: -array.nbytes)
        starts: dict[int, Place] = {}

        def place_of(address: int) -> Place | None:
            for array in arrays if address not in self.known else ():
                if 0 <= (offset := address - address_of(array)) < max(array.nbytes, 1):
                    block, start = starts.get(id(array)) or add(array)
                    return block, start + offset
            return self.known.get(address)

        def add(array: NDArray[Any]) -> Place:
            start = address_of(array) % BLOCK  # Vector loads stay as well aligned as they are here.
            data = bytearray(b"" if _is_scratch(array) else array.tobytes())
            block = self.add(b"", start + array.nbytes + BLOCK)
            starts[id(array)] = block, start
            for offset in _word_offsets(array):
                if target := place_of(int.from_bytes(data[offset : offset + WORD], "little")):
                    data[offset : offset + WORD] = bytes(WORD)
                    self.pointers.append(((block, start + offset), target))
            self.blocks[block] = self.blocks[block][0], (bytes(start) + data).rstrip(b"\0"), False
            return block, start

        return [place for address in addresses if (place := place_of(address))]


def _arrays_of(owner: object) -> Iterator[NDArray[Any]]:
    """Whatever a kernel points to is kept alive by its engine, and so can be reached from that."""
    waiting, seen = [owner], set()
    while waiting:
        thing: Any = waiting.pop()
        if id(thing) in seen:
            continue
        seen.add(id(thing))
        if isinstance(thing, np.ndarray):
            yield from [thing] * thing.flags.c_contiguous
        elif isinstance(thing, list | tuple | dict):
            waiting += thing.values() if isinstance(thing, dict) else thing
        elif type(thing).__module__.startswith("plywise.engines.") or hasattr(thing, "context"):
            waiting += vars(thing).values()


def _is_scratch(array: NDArray[Any]) -> bool:
    """Bytes from the system: a table, a tree or an arena. They may hold an earlier search's."""
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array.dtype == np.uint8 and isinstance(getattr(array.base, "obj", None), mmap.mmap)


def _word_offsets(array: NDArray[Any]) -> list[int]:
    """Only a few records hold addresses. The rest of memory is numbers."""
    fields = (array.dtype.fields or {}).values() if array.size <= BLOCK else ()
    offsets = [each[1] for each in fields if each[0] == np.int64]
    return [
        row * array.itemsize + at for row in range(array.size * bool(offsets)) for at in offsets
    ]
