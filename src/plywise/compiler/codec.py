"""Python objects to the bytes of a state or a move, and back."""

from __future__ import annotations

import struct
from collections import defaultdict, deque
from typing import Any

import numpy as np

from plywise.compiler.codegen import buckets
from plywise.compiler.codegen.constant_types import fields_of, member_for
from plywise.compiler.codegen.lattice import Heap, Symbols
from plywise.compiler.codegen.layouts import (
    ALIAS_BYTES,
    TAG_BYTES,
    Cells,
    Choice,
    Entries,
    Fields,
    Layout,
    Pooled,
    Record,
    Scalar,
    Shared,
    field_names,
)
from plywise.compiler.codegen.storage import is_stamped
from plywise.compiler.codegen.types import GAME, Bool, Float, Int, Ref, Run, Symbol, members_of
from plywise.compiler.codegen.unit import Pool
from plywise.core.values import attributes

_PLAIN = {int: Int, bool: Bool, float: Float}


class DoesNotFit(Exception):
    """A value is of another type, or larger, than the layout allows."""


class Writer:
    def __init__(self, symbols: Symbols, size: int, game: object = None) -> None:
        self.symbols, self.data, self._game = symbols, bytearray(size), game
        self._pooled: dict[Heap, dict[int, tuple[int, Any]]] = defaultdict(dict)
        self._places: dict[int, int | None] = {}

    def _number(self, number: int, at: int, width: int, signed: bool = False) -> None:
        try:
            self.data[at : at + width] = number.to_bytes(width, "little", signed=signed)
        except OverflowError:
            raise DoesNotFit from None

    def write(self, layout: Layout, thing: Any, at: int) -> None:
        if (
            type(layout) is Scalar
            and _PLAIN.get(type(thing)) is type(layout.type)
            and not getattr(layout.type, "dtype", None)
        ):
            self._scalar(layout, thing, at)
            return
        is_game = thing is self._game and thing is not None and GAME in members_of(layout.type)
        member = GAME if is_game else member_for(self.symbols, layout.type, thing)
        if member is None:
            raise DoesNotFit
        if isinstance(layout, Choice):
            tag = self.data[at] = layout.type.members.index(member)
            layout, at = layout.members[tag], at + 1
        if isinstance(layout, Pooled):
            numbered = self._pooled[layout.type.heap]
            self._number(
                numbered.setdefault(id(thing), (len(numbered) + 1, thing))[0], at, layout.size
            )
            return
        if isinstance(member, Ref) and is_stamped(member.heap):
            if id(thing) in self._places:
                first = self._places[id(thing)]
                if first is None or not isinstance(layout, Shared):
                    raise DoesNotFit
                self._number(first + 1, at, ALIAS_BYTES)
                return
            self._places[id(thing)] = at if isinstance(layout, Shared) else None
        if isinstance(layout, Shared):
            layout, at = layout.inner, at + ALIAS_BYTES
        if isinstance(layout, Scalar):
            self._scalar(layout, thing, at)
        elif isinstance(layout, Record):
            self._record(layout, fields_of(thing), at)
        elif isinstance(layout, Entries):
            self._entries(layout, thing, at)
        elif isinstance(layout, Fields):
            self._object(layout, thing, at)
        elif isinstance(layout, Cells):
            if thing.shape != layout.shape:
                raise DoesNotFit
            self.data[at : at + layout.size] = thing.tobytes()

    def write_pools(self, pools: dict[Heap, Pool]) -> None:
        """In the order that `pools.pack_objects` takes them, so that equal positions get equal
        bytes.
        """
        done = dict.fromkeys(pools, 0)
        while any(done[heap] < len(self._pooled[heap]) for heap in pools):
            for heap, pool in pools.items():
                layout = pool.layout
                while waiting := list(self._pooled[heap].values())[done[heap] :]:
                    for done[heap], thing in waiting:
                        if done[heap] > layout.capacity:
                            raise DoesNotFit
                        at = pool.offset + layout.data_offset + (done[heap] - 1) * layout.entry.size
                        self._object(layout.entry.fields[0], thing, at)  # type: ignore[arg-type]
                self._number(done[heap], pool.offset, layout.length_width)

    def _scalar(self, layout: Scalar, thing: Any, at: int) -> None:
        kind = layout.type
        if isinstance(kind, Float):
            struct.pack_into("<d", self.data, at, thing)
        elif isinstance(kind, Symbol):
            self._number(
                self.symbols.number(str(thing) if isinstance(thing, np.str_) else thing),
                at,
                layout.width,
            )
        elif isinstance(kind, Int) and not kind.low <= int(thing) <= kind.high:
            raise DoesNotFit
        else:
            self._number(int(thing), at, layout.width, layout.signed)

    def _record(self, layout: Record, items: Any, at: int) -> None:
        for field, item, offset in zip(layout.fields, items, layout.offsets, strict=False):
            self.write(field, item, at + offset)

    def _entries(self, layout: Entries, container: Any, at: int) -> None:
        if len(container) > layout.capacity or (layout.fixed and len(container) < layout.capacity):
            raise DoesNotFit
        rows = list(container.items() if isinstance(container, dict) else zip(container))
        if isinstance(container, set | frozenset):
            rows.sort(key=lambda row: buckets.bucket(row[0]))  # The same in every process.
        if not layout.fixed:
            self._number(len(rows), at, layout.length_width)
        for position, row in enumerate(rows):
            self._record(layout.entry, row, at + layout.data_offset + position * layout.entry.size)
            if layout.tagged:
                tag = buckets.bucket(row[0]) >> buckets.TAG_SHIFT
                self._number(tag, at + layout.length_width + position * TAG_BYTES, TAG_BYTES)

    def _object(self, layout: Fields, thing: Any, at: int) -> None:
        names, own = field_names(layout.type.heap), attributes(thing)
        if own.keys() - set(names):
            raise DoesNotFit
        self._number(
            sum(1 << bit for bit, name in enumerate(names) if name in own), at, layout.mask_width
        )
        for name, field, offset in zip(
            names, layout.record.fields, layout.record.offsets, strict=False
        ):
            if name in own:
                self.write(field, own[name], at + layout.mask_width + offset)


class Reader:
    def __init__(self, symbols: Symbols, data: bytes, game: object = None) -> None:
        self.symbols, self.data, self._game = symbols, data, game
        self._shared: dict[int, Any] = {}
        self._pooled: dict[Heap, list[Any]] = {}

    def make_pooled(self, pools: dict[Heap, Pool]) -> None:
        for heap, pool in pools.items():
            count = self._number(pool.offset, pool.layout.length_width)
            self._pooled[heap] = [object.__new__(heap.cls) for _ in range(count)]

    def fill_pooled(self, pools: dict[Heap, Pool]) -> None:
        for heap, pool in pools.items():
            entry, start = pool.layout.entry, pool.offset + pool.layout.data_offset
            for index, thing in enumerate(self._pooled[heap]):
                self._fill(entry.fields[0], start + index * entry.size, thing)

    def _number(self, at: int, width: int, signed: bool = False) -> int:
        return int.from_bytes(self.data[at : at + width], "little", signed=signed)

    def read(self, layout: Layout, at: int) -> Any:
        kind = layout.type
        if isinstance(layout, Scalar):
            return self._scalar(layout, at)
        if isinstance(layout, Choice):
            return self.read(layout.members[self.data[at]], at + 1)
        if isinstance(layout, Record):
            items = self._record(layout, at)
            return tuple(items) if kind.cls is tuple else kind.cls(*items)
        if isinstance(layout, Entries):
            return self._entries(layout, at)
        if isinstance(layout, Cells):
            cells = np.frombuffer(self.data[at : at + layout.size], kind.dtype)
            return cells.reshape(layout.shape).copy()
        if isinstance(layout, Shared):
            if first := self._number(at, ALIAS_BYTES):
                return self._shared[first - 1]
            return self._shared.setdefault(at, self.read(layout.inner, at + ALIAS_BYTES))
        if isinstance(layout, Pooled):
            return self._pooled[kind.heap][self._number(at, layout.size) - 1]
        return self._game if kind == GAME else self._fill(layout, at, object.__new__(kind.heap.cls))

    def _fill(self, layout: Any, at: int, thing: Any) -> Any:
        present = self._number(at, layout.mask_width)
        for bit, name in enumerate(field_names(layout.type.heap)):
            if present >> bit & 1:
                offset = at + layout.mask_width + layout.record.offsets[bit]
                object.__setattr__(thing, name, self.read(layout.record.fields[bit], offset))
        return thing

    def _scalar(self, layout: Scalar, at: int) -> Any:
        kind = layout.type
        if isinstance(kind, Float):
            number = struct.unpack_from("<d", self.data, at)[0]
        else:
            number = self._number(at, layout.width, layout.signed)
        if isinstance(kind, Symbol):
            return self.symbols.objects[number]
        if kind.dtype:
            return np.dtype(kind.dtype).type(number)
        return bool(number) if isinstance(kind, Bool) else number

    def _record(self, layout: Record, at: int) -> list[Any]:
        return [
            self.read(field, at + offset)
            for field, offset in zip(layout.fields, layout.offsets, strict=False)
        ]

    def _entries(self, layout: Entries, at: int) -> Any:
        kind = layout.type
        length = layout.capacity if layout.fixed else self._number(at, layout.length_width)
        start = at + layout.data_offset
        rows: list[Any] = [
            self._record(layout.entry, start + n * layout.entry.size) for n in range(length)
        ]
        items = [row[0] for row in rows]
        if isinstance(kind, Run):
            return "".join(items) if kind.cls is str else kind.cls(items)
        cls, flavour = kind.heap.cls, kind.heap.flavour
        if kind.heap.kind == "dict":
            return defaultdict(flavour, rows) if cls is defaultdict else cls(dict(rows))
        return deque(items, flavour) if cls is deque else cls(items)
