"""Loading and storing a value by its layout: unpacking from a state, and packing into one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from plywise.compiler.codegen import integers
from plywise.compiler.codegen.constants import contiguous_strides
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.lattice import Heap, Use
from plywise.compiler.codegen.layouts import (
    Bits,
    Cells,
    Choice,
    Entries,
    Fields,
    Header,
    Interned,
    Layout,
    Pooled,
    Record,
    Scalar,
    Shared,
    Working,
    working_entry,
    working_fields,
)
from plywise.compiler.codegen.scopes import Exits
from plywise.compiler.codegen.signals import TOO_SMALL, Cause, Unreachable
from plywise.compiler.codegen.types import (
    NEVER,
    Bool,
    Float,
    GameSelf,
    Int,
    Run,
    Value,
    int_between,
    integer,
    items_of,
    natural,
    split,
)
from plywise.runtime import abi
from plywise.runtime.codec import ALIAS_BYTES, TAG_BYTES

_MOST_ENTRIES = 1 << 32
_FIRST_BYTES = 512
"""A new list starts with about this much room, so that few ever grow."""


def load_unsigned(code: Emitter, width: int, pointer: str, memory: str) -> str:
    stored = code.load(f"i{8 * width}", pointer, memory)
    return stored if width == abi.WORD else code.op(f"zext i{8 * width} {stored} to i64")


def store_unsigned(code: Emitter, width: int, operand: str, pointer: str, memory: str) -> None:
    if width < abi.WORD:
        operand = code.op(f"trunc i64 {operand} to i{8 * width}")
    code.store(f"i{8 * width}", operand, pointer, memory)


def stored_length(code: Emitter, layout: Entries, pointer: str, memory: str = "state") -> str:
    if layout.fixed:
        return str(layout.capacity)
    return load_unsigned(code, layout.length_width, pointer, memory)


def allocate_many(code: Emitter, count: int | str, size: int) -> str:
    if isinstance(count, int):
        return code.allocate(min(count, _MOST_ENTRIES) * size)
    code.fault_if(code.op(f"icmp ugt i64 {count}, {_MOST_ENTRIES}"), abi.Fault.ARENA_FULL)
    return code.allocate(code.op(f"mul i64 {count}, {size}"))


def new_container(code: Emitter, heap: Heap, capacity: int | str = 0, length: str = "0") -> str:
    """The header of a list, set or dict in the arena."""
    stride, tagged = working_entry(heap).size, heap.kind != "list"
    if tagged:
        heap.slot("item").read(code.instance)  # Its domain goes with that.
    if heap.domain and heap.kind == "set":
        header = code.allocate(Header.FIELDS + abi.WORD * heap.domain.words)
        code.store("i64", "0", header, "header", Header.STAMP)
        code.clear(code.offset(header, Header.FIELDS), abi.WORD * heap.domain.words)
        return header
    if capacity == 0:
        capacity = max(4, _FIRST_BYTES // max(stride, abi.WORD))
    if heap.domain:
        capacity = len(heap.domain.keys) + 1  # So it never grows.
    # Three blocks, so that the optimiser can drop each on its own.
    header = code.allocate(Header.END if tagged else Header.TAGS)
    code.store("i64", length, header, "header", Header.LENGTH)
    code.store("i64", str(capacity), header, "capacity", Header.CAPACITY)
    code.store("ptr", allocate_many(code, capacity, stride), header, "data", Header.DATA)
    if is_stamped(heap):
        code.store("i64", "0", header, "header", Header.STAMP)
    if heap.domain:
        code.store(
            "ptr", index := code.allocate(len(heap.domain.keys)), header, "data", Header.TAGS
        )
        code.clear(index, len(heap.domain.keys))
    elif tagged:
        code.store("ptr", allocate_many(code, capacity, TAG_BYTES), header, "data", Header.TAGS)
        code.store("ptr", "null", header, "header", Header.INDEX)
    return header


def new_object(code: Emitter, heap: Heap) -> str:
    pointer = code.allocate(Header.FIELDS + working_fields(heap).size)
    code.store("i64", "0", pointer, "header", Header.PRESENT)
    code.store("i64", "0", pointer, "header", Header.STAMP)
    return pointer


def is_stamped(heap: Heap) -> bool:
    """Whether it would show if one object of the heap were packed as two."""
    return bool(heap.use & (Use.WRITTEN | Use.IDENTITY))


def refuse_constant(code: Emitter, heap: Heap, pointer: str) -> None:
    """Fault if an object that is about to change is one of the heap's constants."""
    if Use.CONSTANT in heap.use:
        below = code.op(f"icmp ult ptr {pointer}, {code.context('arena_base', 'ptr')}")
        above = code.op(f"icmp ugt ptr {pointer}, {code.context('arena_end', 'ptr')}")
        cause = Cause("constant", frozenset(heap.owners), code.location)
        code.fault_if(code.either(below, above), cause)


def load(code: Emitter, layout: Layout, pointer: str, memory: str = "state") -> Value:
    kind = layout.type
    if kind == NEVER:
        raise Unreachable
    if isinstance(layout, Working):
        return code.load_parts(kind, pointer)
    if isinstance(layout, Scalar):
        return Value(kind, (_load_scalar(code, layout, pointer, memory),))
    if isinstance(layout, Record):
        places = zip(layout.fields, layout.offsets, strict=False)
        items = [load(code, field, code.offset(pointer, at), memory) for field, at in places]
        return Value(kind, tuple(part for item in items for part in item.parts))
    if isinstance(layout, Choice):

        def member(inner: Layout) -> Value:
            return code.convert(load(code, inner, code.offset(pointer, 1), memory), kind)

        cases = [([tag], partial(member, inner)) for tag, inner in enumerate(layout.members)]
        return code.switch("i8", code.load("i8", pointer, memory), cases)
    if isinstance(layout, Cells):
        return _unpack_cells(code, layout, pointer, memory)
    if isinstance(kind, GameSelf):
        return Value(kind, ())
    if isinstance(layout, Pooled):
        number = load_unsigned(code, layout.size, pointer, memory)
        return code.load_parts(kind, code.offset(pool_addresses(code, kind.heap), number, abi.WORD))
    if isinstance(layout, Interned):
        table, _ = code.unit.constants.parts(layout.things, Run(kind, tuple))
        number = load_unsigned(code, layout.size, pointer, memory)
        return code.load_parts(kind, code.offset(table, number, abi.WORD))
    if isinstance(layout, Shared):
        return _unpack_shared(code, layout, pointer)
    if not isinstance(kind, Run) and kind.heap.resident is not None:
        return Value(kind, (pointer,))
    if isinstance(layout, Entries):
        return _unpack_entries(code, layout, pointer, memory)
    if isinstance(layout, Bits):
        header = new_container(code, kind.heap)
        code.copy(code.offset(header, Header.FIELDS), pointer, layout.size)
        return Value(kind, (header,))
    assert isinstance(layout, Fields)
    target = new_object(code, kind.heap)
    unpack_fields(code, layout, pointer, target, memory)
    return Value(kind, (target,))


def _unpack_cells(code: Emitter, layout: Cells, pointer: str, memory: str) -> Value:
    kind, cells = layout.type, code.offset(pointer, layout.data_offset)
    if kind.heap.resident is None:
        source, cells = cells, code.allocate(layout.byte_count)
        code.copy(cells, source, layout.byte_count)
    if layout.shape is not None:
        return Value(kind, (cells, *map(str, (*layout.shape, *contiguous_strides(layout.shape)))))
    sides = [code.load("i64", pointer, memory, abi.WORD * axis) for axis in range(kind.ndim)]
    return Value(kind, (cells, *sides, *(_product(code, sides[n + 1 :]) for n in range(kind.ndim))))


def _product(code: Emitter, factors: Sequence[str]) -> str:
    return reduce(lambda a, b: code.op(f"mul i64 {a}, {b}"), factors, "1")


def unpack_fields(code: Emitter, layout: Fields, pointer: str, target: str, memory: str) -> None:
    present = load_unsigned(code, layout.mask_width, pointer, memory)
    code.store("i64", present, target, "header", Header.PRESENT)
    source, fields = code.offset(pointer, layout.mask_width), code.offset(target, Header.FIELDS)
    _copy_fields(
        code, present, (layout.record, source), (working_fields(layout.type.heap), fields), memory
    )


def pool_addresses(code: Emitter, heap: Heap) -> str:
    """A count, then the address of each object of a pool: so objects are numbered from 1."""
    assert code.unit.plan is not None
    return code.offset(code.context("arena_base", "ptr"), code.unit.plan.pools[heap].addresses_at)


def _number_in_pool(code: Emitter, value: Value) -> str:
    assert code.unit.plan is not None
    stamp, addresses = _read_stamp(code, value), pool_addresses(code, value.type.heap)
    capacity = code.unit.plan.pools[value.type.heap].layout.capacity

    def newly() -> Value:
        number = code.op(f"add i64 {code.load('i64', addresses, 'item')}, 1")
        code.fault_if(code.op(f"icmp ugt i64 {number}, {capacity}"), TOO_SMALL)
        code.store("i64", number, addresses, "item")
        code.store("i64", number, value.operand, "header", Header.STAMP)
        code.store_parts(value, code.offset(addresses, number, abi.WORD))
        return natural(number)

    return code.branch(code.op(f"icmp eq i64 {stamp}, 0"), newly, lambda: natural(stamp)).operand


def _load_scalar(code: Emitter, layout: Scalar, pointer: str, memory: str) -> str:
    part, stored = layout.type.parts[0], f"i{8 * layout.width}"
    if isinstance(layout.type, Float):
        return code.load(part, pointer, memory)
    operand = code.load(stored, pointer, memory)
    if isinstance(layout.type, Bool):
        return code.op(f"trunc i8 {operand} to i1")
    how = "sext" if layout.signed else "zext"
    return operand if stored == part else code.op(f"{how} {stored} {operand} to {part}")


def _entry_in_arena(kind: Any) -> Record:
    return (
        Record(None, (Working(kind.item),)) if isinstance(kind, Run) else working_entry(kind.heap)
    )


def _copy_entries(
    code: Emitter, length: str, source: tuple[Record, str], target: tuple[Record, str], memory: str
) -> None:
    def copy_one(index: str) -> None:
        ends = [(entry, code.offset(data, index, entry.size)) for entry, data in (source, target)]
        for column in range(len(source[0].fields)):
            _copy_field(code, column, ends[0], ends[1], memory)

    code.count(length, copy_one)


def _copy_field(
    code: Emitter, number: int, source: tuple[Record, str], target: tuple[Record, str], memory: str
) -> None:
    (old, old_at), (new, new_at) = source, target
    value = load(code, old.fields[number], code.offset(old_at, old.offsets[number]), memory)
    store(code, new.fields[number], value, code.offset(new_at, new.offsets[number]), memory)


def _copy_fields(
    code: Emitter, present: str, source: tuple[Record, str], target: tuple[Record, str], memory: str
) -> None:
    for bit in range(len(source[0].fields)):
        has_it = code.op(f"icmp ne i64 {code.op(f'and i64 {present}, {1 << bit}')}, 0")
        code.when(has_it, partial(_copy_field, code, bit, source, target, memory))


def _unpack_entries(code: Emitter, layout: Entries, pointer: str, memory: str) -> Value:
    kind, length = layout.type, stored_length(code, layout, pointer, memory)
    entry = _entry_in_arena(kind)
    if isinstance(kind, Run):
        data = code.allocate(layout.capacity * entry.size)
        parts: tuple[str, ...] = (data, length)
    else:
        header = new_container(code, kind.heap, max(layout.capacity, 1), length)
        data, parts = code.load("ptr", header, "data", Header.DATA), (header,)
        if layout.tagged:
            tags = code.load("ptr", header, "data", Header.TAGS)
            code.copy(tags, code.offset(pointer, layout.length_width), layout.tag_bytes)
    source = code.offset(pointer, layout.data_offset)
    _copy_entries(code, length, (layout.entry, source), (entry, data), memory)
    return Value(kind, parts)


def _offset_in_state(code: Emitter, pointer: str) -> str:
    here, start = (code.op(f"ptrtoint ptr {each} to i64") for each in (pointer, "%state"))
    return code.op(f"sub i64 {here}, {start}")


def _unpack_shared(code: Emitter, layout: Shared, pointer: str) -> Value:
    assert code.unit.plan is not None
    assert code.unit.plan.aliases_at is not None
    addresses = code.offset(code.context("arena_base", "ptr"), code.unit.plan.aliases_at)
    stamp = load_unsigned(code, ALIAS_BYTES, pointer, "state")

    def first_copy() -> Value:
        value = load(code, layout.inner, code.offset(pointer, ALIAS_BYTES))
        code.store_parts(value, code.offset(addresses, _offset_in_state(code, pointer), abi.WORD))
        return value

    def later_copy() -> Value:
        first = code.op(f"sub i64 {stamp}, 1")
        return code.load_parts(layout.type, code.offset(addresses, first, abi.WORD))

    return code.branch(code.op(f"icmp eq i64 {stamp}, 0"), first_copy, later_copy)


def store(code: Emitter, layout: Layout, value: Value, pointer: str, memory: str = "state") -> None:
    """Store a value of the layout's type, or fault if the layout is too small for it."""
    if isinstance(layout, Working):
        code.store_parts(value, pointer)
    elif isinstance(layout, Scalar):
        _store_scalar(code, layout, value, pointer, memory)
    elif isinstance(layout, Record):
        for field, item, at in zip(layout.fields, items_of(value), layout.offsets, strict=False):
            store(code, field, item, code.offset(pointer, at), memory)
    elif isinstance(layout, Choice):
        code.clear(pointer, layout.size)
        code.store("i8", value.operand, pointer, memory)
        members = zip(layout.members, split(value.type.members, value.parts[1:]), strict=True)
        stores = [partial(store, code, *each, code.offset(pointer, 1), memory) for each in members]
        code.switch("i8", value.operand, [([tag], emit) for tag, emit in enumerate(stores)])
    elif isinstance(layout, Cells):
        _pack_cells(code, layout, value, pointer)
    elif isinstance(layout, Pooled):
        store_unsigned(code, layout.size, _number_in_pool(code, value), pointer, memory)
    elif isinstance(layout, Shared):
        _pack_shared(code, layout, value, pointer)
    elif isinstance(layout, Interned):
        number = code.load("i64", value.operand, "header", Header.STAMP)
        store_unsigned(code, layout.size, number, pointer, memory)
    elif isinstance(layout, Entries | Fields | Bits):
        if memory == "state" and not isinstance(layout.type, Run) and is_stamped(layout.type.heap):
            stamp = _read_stamp(code, value)
            code.fault_if(code.op(f"icmp ne i64 {stamp}, 0"), Cause("sharing"))
            code.store("i64", "1", value.operand, "header", Header.STAMP)
        pack_contents(code, layout, value, pointer, memory)


def _store_scalar(code: Emitter, layout: Scalar, value: Value, pointer: str, memory: str) -> None:
    bits, operand = 8 * layout.width, value.operand
    if isinstance(layout.type, Float):
        code.store("double", operand, pointer, memory)
        return
    if isinstance(layout.type, Int):
        low = -(1 << bits - 1) if layout.signed else 0
        room = int_between(low, low + (1 << bits) - 1)
        code.fault_if(integers.outside(code, value, room), TOO_SMALL)
    if value.type.parts[0] != f"i{bits}":
        how = "zext" if isinstance(layout.type, Bool) else "trunc"
        operand = code.op(f"{how} {value.typed} to i{bits}")
    code.store(f"i{bits}", operand, pointer, memory)


def _read_stamp(code: Emitter, value: Value) -> str:
    refuse_constant(code, value.type.heap, value.operand)
    return code.load("i64", value.operand, "header", Header.STAMP)


def _pack_shared(code: Emitter, layout: Shared, value: Value, pointer: str) -> None:
    stamp = _read_stamp(code, value)
    code.clear(pointer, layout.size)
    store_unsigned(code, ALIAS_BYTES, stamp, pointer, "state")

    def first_copy() -> None:
        place = code.op(f"add i64 {_offset_in_state(code, pointer)}, 1")
        code.store("i64", place, value.operand, "header", Header.STAMP)
        pack_contents(code, layout.inner, value, code.offset(pointer, ALIAS_BYTES), "state")

    code.when(code.op(f"icmp eq i64 {stamp}, 0"), first_copy)


def pack_contents(code: Emitter, layout: Any, value: Value, pointer: str, memory: str) -> None:
    kind = layout.type
    if isinstance(layout, Bits):
        code.copy(pointer, code.offset(value.operand, Header.FIELDS), layout.size)
        return
    code.clear(pointer, layout.size)
    if isinstance(layout, Fields):
        present = code.load("i64", value.operand, "header", Header.PRESENT)
        store_unsigned(code, layout.mask_width, present, pointer, memory)
        source = (working_fields(kind.heap), code.offset(value.operand, Header.FIELDS))
        target = (layout.record, code.offset(pointer, layout.mask_width))
        _copy_fields(code, present, source, target, memory)
        return
    if isinstance(kind, Run):
        data, length = value.parts
    else:
        data = code.load("ptr", value.operand, "data", Header.DATA)
        length = code.load("i64", value.operand, "header", Header.LENGTH)
    misfit = integers.compare(
        code, "!=" if layout.fixed else ">", natural(length), integer(layout.capacity)
    )
    code.fault_if(misfit, TOO_SMALL)
    if not layout.fixed:
        store_unsigned(code, layout.length_width, length, pointer, memory)
    if layout.tagged:
        tags = code.load("ptr", value.operand, "data", Header.TAGS)
        size = layout.places or code.op(f"mul i64 {length}, {TAG_BYTES}")
        code.copy(code.offset(pointer, layout.length_width), tags, size)
    target = (layout.entry, code.offset(pointer, layout.data_offset))
    _copy_entries(code, length, (_entry_in_arena(kind), data), target, memory)


def _refuse_overlap(code: Emitter, array: Value) -> None:
    """With those packed before it. Packing would make two of what is one in CPython."""
    low, item = code.op(f"ptrtoint ptr {array.operand} to i64"), np.dtype(array.type.dtype).itemsize
    high = code.op(f"add i64 {low}, {item}")
    for side, stride in zip(array.parts[1:], array.parts[1 + array.type.ndim :], strict=False):
        last = code.intrinsic("i64", "llvm.usub.sat.i64", f"i64 {side}", "i64 1")
        reach = _product(code, [stride, last, str(item)])
        back, on = (
            code.intrinsic("i64", f"llvm.{f}.i64", f"i64 {reach}", "i64 0")
            for f in ("smin", "smax")
        )
        low, high = code.op(f"add i64 {low}, {back}"), code.op(f"add i64 {high}, {on}")
    span, cursor, exits = code.allocate(3 * abi.WORD), code.stack_space(abi.WORD), Exits()
    earlier = code.load("ptr", code.packed_arrays, "item")
    for part, operand, at in (("ptr", earlier, 0), ("i64", low, 1), ("i64", high, 2)):
        code.store(part, operand, span, "item", at * abi.WORD)
    code.store("ptr", span, code.packed_arrays, "item")
    code.store("ptr", earlier, cursor, "item")

    def compare(_: str) -> None:
        other = code.load("ptr", cursor, "item")
        code.leave_unless(code.op(f"icmp ne ptr {other}, null"), exits)
        starts_before = code.op(f"icmp ult i64 {code.load('i64', other, 'item', abi.WORD)}, {high}")
        ends_after = code.op(f"icmp ugt i64 {code.load('i64', other, 'item', 2 * abi.WORD)}, {low}")
        what = "one changing NumPy array is held in two places"
        code.give_up_if(code.both(starts_before, ends_after), what, "Store array.copy().")
        code.store("ptr", code.load("ptr", other, "item"), cursor, "item")

    code.loop(compare)
    code.merge(exits)


def _pack_cells(code: Emitter, layout: Cells, value: Value, pointer: str) -> None:
    if is_stamped(value.type.heap):
        refuse_constant(code, value.type.heap, value.operand)
    for size, wanted in zip(value.parts[1:], layout.shape or (), strict=False):
        code.fault_if(code.op(f"icmp ne i64 {size}, {wanted}"), TOO_SMALL)
    if code.packed_arrays and code.unit.plan and value.type.heap in code.unit.plan.may_overlap:
        _refuse_overlap(code, value)
    sides = value.parts[1 : 1 + value.type.ndim]
    size = _product(code, [*sides, str(np.dtype(value.type.dtype).itemsize)])
    if layout.shape is None:
        code.fault_if(code.op(f"icmp ugt i64 {size}, {layout.byte_count}"), TOO_SMALL)
        code.clear(pointer, layout.size)
        for axis, side in enumerate(sides):
            code.store("i64", side, pointer, "state", abi.WORD * axis)
    size = size if layout.shape is None else str(layout.size)
    code.copy(code.offset(pointer, layout.data_offset), code.method(value, "copy").operand, size)
