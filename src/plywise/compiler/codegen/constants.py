"""The place in memory of Python objects that the rules read but never write."""

from __future__ import annotations

import struct
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from plywise.compiler.codegen import ir
from plywise.compiler.codegen.constant_types import member_for
from plywise.compiler.codegen.domains import parts_of
from plywise.compiler.codegen.lattice import Heap, Symbols
from plywise.compiler.codegen.layouts import (
    Header,
    Record,
    Working,
    field_names,
    working_entry,
    working_fields,
)
from plywise.compiler.codegen.types import (
    GAME,
    Array,
    Bool,
    Float,
    Int,
    Ref,
    Run,
    Symbol,
    Tuple,
    Type,
    Union,
    is_text,
)
from plywise.core.values import attributes, is_large
from plywise.runtime import abi, buckets
from plywise.runtime.codec import exact, fields_of

_SMALLEST_INDEXED = 33
_IN_BLOCK = "@+"


def contiguous_strides(shape: tuple[int, ...]) -> list[int]:
    return [int(np.prod(shape[axis + 1 :])) for axis in range(len(shape))]


@dataclass
class _Blob:
    data: bytearray = field(default_factory=bytearray)
    pointers: dict[int, str] = field(default_factory=dict)

    def add(self, part: str, operand: str) -> None:
        if part == "ptr" and operand[0] == "@":
            self.pointers[len(self.data)] = operand
            self.data += bytes(abi.WORD)
        elif part == "double":
            self.data += struct.pack("<d", 0.0 if operand == "0.0" else ir.parse_float(operand))
        else:
            number = {"true": 1, "false": 0, "null": 0}.get(operand)
            number = int(operand) if number is None else number
            self.data += number.to_bytes(ir.size_of(part), "little", signed=number < 0)

    def literal(self) -> str:
        pieces, start = [], 0
        for offset, name in self.pointers.items():
            pieces += [ir.bytes_literal(self.data[start:offset]), f"ptr {name}"]
            start = offset + abi.WORD
        pieces.append(ir.bytes_literal(self.data[start:]))
        kinds = ", ".join(piece.split(' c"')[0] if piece[0] == "[" else "ptr" for piece in pieces)
        return f"<{{{kinds}}}> <{{{', '.join(pieces)}}}>"


class Constants:
    """Small constants become LLVM globals, which fold. Large ones lie in a block outside."""

    def __init__(self, symbols: Symbols, game: object) -> None:
        self.symbols, self.game = symbols, game
        self.objects: dict[str, Any] = {}
        """The object behind each global's name."""
        self.large, self.large_pointers = bytearray(), list[int]()
        """The block, and the places in it that hold an offset, to be made an address."""
        self._names: dict[Any, str] = {}
        self._kinds: dict[str, Type] = {}
        self._offsets: dict[Any, int] = {}
        self._tables: dict[bytes, str] = {}
        self._by_address = False
        self._lines: list[str] = []

    def parts(self, thing: Any, kind: Any) -> tuple[str, ...]:
        """The object's operands, as a value of a type that holds it."""
        if kind == GAME:
            return ()
        if isinstance(kind, Bool):
            return ("true" if thing else "false",)
        if isinstance(kind, Int):
            return (str(int(thing)),)
        if isinstance(kind, Float):
            return (ir.float_literal(float(thing)),)
        if isinstance(kind, Symbol):
            return (str(self.symbols.number(str(thing) if isinstance(thing, np.str_) else thing)),)
        if isinstance(kind, Tuple):
            pairs = zip(fields_of(thing), kind.items, strict=True)
            return tuple(part for item, each in pairs for part in self.parts(item, each))
        if isinstance(kind, Union):
            chosen = (
                next(m for m in kind.members if m == GAME)
                if thing is self.game
                else member_for(self.symbols, kind, thing)
            )
            parts = [str(kind.members.index(chosen))]
            for member in kind.members:
                parts += (
                    self.parts(thing, member) if member is chosen else map(ir.zero, member.parts)
                )
            return tuple(parts)
        if isinstance(kind, Array):
            sizes = [*thing.shape, *contiguous_strides(thing.shape)]
            return (self._pointer(thing, kind), *map(str, sizes))
        return (self._pointer(thing, kind), *([str(len(thing))] if isinstance(kind, Run) else []))

    def table(self, data: bytes) -> str:
        """The name of a global that holds these bytes."""
        return self._tables.setdefault(data, f"@table.{len(self._tables)}")

    def _pointer(self, thing: Any, kind: Type) -> str:
        key: Any = id(thing)
        if isinstance(kind, Run):
            key = thing if is_text(kind) else (thing if kind.cls is bytes else id(thing), kind.item)
        if self._by_address and key not in self._names:
            return f"{_IN_BLOCK}{self._offset(key, thing, kind)}"
        if key not in self._names:
            name = self._names[key] = f"@constant.{len(self._names)}"
            self.objects[name], self._kinds[name] = thing, kind
        return self._names[key]

    def _offset(self, key: Any, thing: Any, kind: Type) -> int:
        if key not in self._offsets:
            if isinstance(kind, Ref) and not isinstance(kind, Array):
                # The place comes first, because the object may be reached from inside itself.
                size = Header.FIELDS + working_fields(kind.heap).size + Header.END
                size += abi.WORD * kind.heap.domain.words if kind.heap.domain else 0
                self._offsets[key] = self._reserve(size)
                self._fill(self._offsets[key], self._contents(thing, kind))
            else:
                blob = self._contents(thing, kind)
                self._offsets[key] = self._fill(self._reserve(len(blob.data)), blob)
        return self._offsets[key]

    def _reserve(self, size: int) -> int:
        start = len(self.large)
        self.large += bytes(max(-(-size // abi.WORD), 1) * abi.WORD)
        return start

    def _fill(self, start: int, blob: _Blob) -> int:
        """The block cannot name a global, so it gets a copy of each."""
        for at, name in blob.pointers.items():
            if name.startswith(_IN_BLOCK):
                offset = int(name.removeprefix(_IN_BLOCK))
            else:
                offset = self._offset(name, self.objects[name], self._kinds[name])
            blob.data[at : at + abi.WORD] = offset.to_bytes(abi.WORD, "little")
            self.large_pointers.append(start + at)
        self.large[start : start + len(blob.data)] = blob.data
        return start

    def _place(self, blob: _Blob, name: str) -> str:
        if self._by_address:
            return f"{_IN_BLOCK}{self._fill(self._reserve(len(blob.data)), blob)}"
        self._lines.append(f"{name} = private constant {blob.literal()}, align 8")
        return name

    def _entries(self, rows: Any, entry: Record) -> _Blob:
        blob = _Blob()
        for row in rows:
            for thing, column in zip(row, entry.fields, strict=True):
                for part, operand in zip(
                    column.type.parts, self.parts(thing, column.type), strict=True
                ):
                    blob.add(part, operand)
        return blob

    def _contents(self, thing: Any, kind: Any, name: str = "") -> _Blob:
        if isinstance(kind, Array):
            return _Blob(bytearray(np.ascontiguousarray(thing, kind.dtype).tobytes()))
        if is_text(kind):
            return _Blob(
                bytearray(struct.pack(f"<{len(thing)}i", *map(self.symbols.number, thing)))
            )
        if isinstance(kind, Run):
            return self._entries(zip(thing), Record(None, (Working(kind.item),)))
        if kind.heap.kind == "object":
            return self._object(thing, kind.heap)
        rows = list(thing.items() if kind.heap.kind == "dict" else zip(thing))
        domain = kind.heap.domain
        places = [domain.places[parts_of(self.symbols, key)] for key in thing] if domain else []
        if domain and kind.heap.kind == "set":
            mask = sum(1 << place for place in places).to_bytes(abi.WORD * domain.words, "little")
            return _Blob(bytearray(Header.FIELDS) + mask)
        if kind.heap.kind == "set":
            rows.sort(key=lambda row: buckets.bucket(row[0]))  # The same in every process.
        blob = _Blob()
        for number in (len(rows), 0, len(rows)):
            blob.add("i64", str(number))
        blob.add("ptr", self._place(self._entries(rows, working_entry(kind.heap)), name + ".data"))
        if domain:
            index = bytearray(len(domain.keys))
            for position, place in enumerate(places, 1):
                index[place] = position
            blob.add("ptr", self._place(_Blob(index), name + ".index"))
        elif kind.heap.kind != "list":
            codes = [buckets.bucket(row[0]) for row in rows]
            tags = np.array([code >> buckets.TAG_SHIFT for code in codes], np.uint16).tobytes()
            blob.add("ptr", self._place(_Blob(bytearray(tags + bytes(abi.SLACK))), name + ".tags"))
            indexed = len(rows) >= _SMALLEST_INDEXED
            blob.add("ptr", self._place(_index(codes), name + ".index") if indexed else "null")
        return blob

    def _object(self, thing: Any, heap: Heap) -> _Blob:
        names, own = field_names(heap), attributes(thing)
        blob = _Blob()
        blob.add("i64", str(sum(1 << bit for bit, name in enumerate(names[:64]) if name in own)))
        blob.add("i64", str(heap.interned[exact(thing)] if heap.interned else 0))
        for name in names:
            kind = heap.slots[name].type
            parts = self.parts(own[name], kind) if name in own else map(ir.zero, kind.parts)
            for part, operand in zip(kind.parts, parts, strict=True):
                blob.add(part, operand)
        return blob

    def definitions(self, mentioned: set[str]) -> tuple[str, dict[str, int]]:
        """The IR of the globals that the code mentions, and the offsets of the large ones."""
        self._lines = []
        external: dict[str, int] = {}
        known_before = set(self.objects)
        done: set[str] = set()
        waiting = sorted(mentioned & known_before)
        while waiting:
            name = waiting.pop()
            if name in done:
                continue
            done.add(name)
            thing, kind = self.objects[name], self._kinds[name]
            self._by_address = is_large(thing)
            if self._by_address:
                external[name] = self._offset(name, thing, kind)
                continue
            first_line = len(self._lines)
            self._place(self._contents(thing, kind, name), name)
            waiting += ir.CONSTANT_NAME.findall("\n".join(self._lines[first_line:]))
        self._by_address = False
        for data, name in self._tables.items():
            self._lines.append(f"{name} = private constant {ir.bytes_literal(data)}, align 8")
        return "\n".join(self._lines), external


def _index(codes: list[int]) -> _Blob:
    """A mask, then that many positions plus one, with 0 for an empty place."""
    mask = (1 << (2 * len(codes)).bit_length()) - 1
    places = [0] * (mask + 1)
    for position, code in enumerate(codes):
        place = code >> buckets.INDEX_SHIFT & mask
        while places[place]:
            place = (place + 1) & mask
        places[place] = position + 1
    return _Blob(bytearray(np.array([mask, *places], np.uint32).tobytes()))
