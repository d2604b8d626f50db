"""The raw operations on lists, sets, dicts, tuples and strings, from which the prelude builds."""

from __future__ import annotations

import operator
from functools import partial
from typing import Any

from plywise.compiler.codegen import integers, ir, numbers, places, storage
from plywise.compiler.codegen.emitter import UNKNOWN, Emitter
from plywise.compiler.codegen.lattice import Heap, Use, join_all
from plywise.compiler.codegen.layouts import (
    TAGS_PER_VECTOR,
    Entries,
    Header,
    Record,
    Working,
    working_entry,
)
from plywise.compiler.codegen.scopes import Exits
from plywise.compiler.codegen.signals import TOO_SMALL, Unreachable
from plywise.compiler.codegen.trail import Deed
from plywise.compiler.codegen.types import (
    NEVER,
    Int,
    Ref,
    Run,
    Symbol,
    Tuple,
    Union,
    Value,
    boolean,
    int_between,
    integer,
    items_of,
    make_tuple,
    natural,
)
from plywise.runtime.codec import TAG_BYTES

LENGTH = int_between(0, 1 << 40)
"""No arena holds more, so sums and products of a few lengths need no overflow check."""

ORDER_OF_A_SET = "the result may depend on the order of a set", "Use sorted(...) of the set."


class Items:
    """A container or a run, wherever it lies: in the arena, among the constants or in the state."""

    def __init__(self, code: Emitter, value: Value) -> None:
        self.code, self.value, self.pointer = code, value, value.operand
        self.heap: Heap | None = None if isinstance(value.type, Run) else value.type.heap
        resident = self.heap.resident if self.heap else None
        self.resident = resident if isinstance(resident, Entries) else None
        if self.heap:
            code.note_read(self.heap)

    @property
    def entry(self) -> Record:
        if self.resident:
            return self.resident.entry
        if self.heap:
            return working_entry(self.heap.root())
        return Record(None, (Working(self.value.type.item),))

    def _header(self, part: str, offset: int) -> str:
        memory = {Header.CAPACITY: "capacity", Header.DATA: "data", Header.TAGS: "data"}.get(
            offset, "header"
        )
        return self.code.load(part, self.pointer, memory, offset)

    def length(self) -> str:
        if places.is_mask(self.code, self.value):
            return places.Mask(self.code, self.value).count()
        if self.resident:
            return storage.stored_length(self.code, self.resident, self.pointer)
        return self._header("i64", Header.LENGTH) if self.heap else self.value.parts[1]

    def address(self, index: str) -> str:
        if self.resident:
            data = self.code.offset(self.pointer, self.resident.data_offset)
        else:
            data = self._header("ptr", Header.DATA) if self.heap else self.pointer
        return self.code.offset(data, index, self.entry.size)

    def tag_address(self, index: str) -> str:
        if self.resident:
            tags = self.code.offset(self.pointer, self.resident.length_width)
        else:
            tags = self._header("ptr", Header.TAGS)
        return self.code.offset(tags, index, TAG_BYTES)

    @property
    def tag_memory(self) -> str:
        return "state" if self.resident else "item"

    def get(self, index: str, column: int = 0) -> Value:
        if self.heap:
            self.heap.slot(self.heap.columns[column]).read(self.code.instance)
        address = self.code.offset(self.address(index), self.entry.offsets[column])
        return storage.load(self.code, self.entry.fields[column], address)

    def fit(self, item: Value, column: int = 0) -> Value:
        assert self.heap is not None
        return self.code.fit(item, self.heap.root().slot(self.heap.columns[column]))

    def put(self, index: str, item: Value, column: int = 0) -> None:
        item = self.fit(item, column)
        address = self.code.offset(self.address(index), self.entry.offsets[column])
        storage.store(self.code, self.entry.fields[column], item, address)

    def resize(self, length: str, growing: bool) -> None:
        assert self.heap is not None
        code = self.code
        self.heap.root().use |= Use.RESIZED
        if growing:
            code.note(Deed.GROW, self.heap)
        if self.resident:
            if growing:
                full = code.op(f"icmp ugt i64 {length}, {self.resident.capacity}")
                code.fault_if(full, TOO_SMALL)
            else:
                dropped = code.op(f"sub i64 {self.length()}, {length}")
                code.clear(self.address(length), code.op(f"mul i64 {dropped}, {self.entry.size}"))
            storage.store_unsigned(
                code, self.resident.length_width or 1, length, self.pointer, "state"
            )
            return
        if growing and not self.heap.domain:
            full = code.op(f"icmp ugt i64 {length}, {self._header('i64', Header.CAPACITY)}")
            code.when(full, partial(self._grow, length), ir.UNLIKELY)
        code.store("i64", length, self.pointer, "header", Header.LENGTH)

    def _grow(self, length: str) -> None:
        assert self.heap is not None
        code, used = self.code, self.length()
        capacity = code.op(f"shl i64 {length}, 1")
        code.store("i64", capacity, self.pointer, "capacity", Header.CAPACITY)
        blocks = {Header.DATA: self.entry.size} | (
            {Header.TAGS: TAG_BYTES} if self.heap.kind != "list" else {}
        )
        for field, size in blocks.items():
            block = storage.allocate_many(code, capacity, size)
            code.copy(block, self._header("ptr", field), code.op(f"mul i64 {used}, {size}"))
            code.store("ptr", block, self.pointer, "data", field)


def _position(code: Emitter, index: Value) -> str:
    return code.resize(numbers.as_index(code, index), 64)


def new(code: Emitter, cls: type, capacity: int | str = 0, flavour: Any = None) -> Value:
    heap = new_heap(code, cls, flavour)
    return Value(Ref(heap), (storage.new_container(code, heap, capacity),))


def new_heap(code: Emitter, cls: type, flavour: Any = None) -> Heap:
    """The heap of the objects that are made at this point of the code."""
    heap: Heap = code.remembered(
        (cls, flavour), lambda: Heap(code.unit.symbols, cls, Use.BUILT, flavour)
    )
    code.note(Deed.MAKE, heap)
    return heap.root()


def check_order(code: Emitter, container: Value) -> None:
    """Give up if it has several items, where `ordering` has found that their order would show."""
    if (container.type.heap, code.spot.node) in code.unit.order_checks.several:
        several = code.op(f"icmp ugt i64 {Items(code, container).length()}, 1")
        code.give_up_if(several, *ORDER_OF_A_SET)


def pick(code: Emitter, container: Value) -> None:
    """Declare that an entry is about to be used by its position."""
    code.note(Deed.PICK, container.type.heap)
    check_order(code, container)


def _pick_in_list(code: Emitter, sequence: Value) -> None:
    if isinstance(sequence.type, Ref) and sequence.type.heap.kind == "list":
        pick(code, sequence)


def new_list(code: Emitter, items: list[Value]) -> Value:
    result = new(code, list, len(items))
    entries = Items(code, result)
    for item in items:
        entries.fit(item)
    for position, item in enumerate(items):
        entries.put(str(position), item)
    code.store("i64", str(len(items)), result.operand, "header", Header.LENGTH)
    return result


def length(code: Emitter, sequence: Value) -> Value:
    if isinstance(sequence.type, Tuple):
        return integer(len(sequence.type.items))
    if (thing := code.known(sequence)) is not UNKNOWN:
        return integer(len(thing))
    if isinstance(sequence.type, Symbol):
        sequence = code.as_text(sequence)
    return Value(LENGTH, (Items(code, sequence).length(),))


def item_at(code: Emitter, sequence: Value, index: Value) -> Value:
    """The item at a position that is known to be in range."""
    if isinstance(sequence.type, Union):
        return code.dispatch(sequence, lambda member: item_at(code, member, index))
    if isinstance(sequence.type, Tuple):
        items, position = items_of(sequence), code.known(index)
        if not items:
            raise Unreachable
        if position is not UNKNOWN:
            if not 0 <= position < len(items):
                raise Unreachable
            return items[int(position)]
        if code.known(sequence) is UNKNOWN or len(items) <= 2:
            cases = [([n], partial(Value, *item)) for n, item in enumerate(items)]
            return code.switch("i64", _position(code, index), cases)
    if places.is_mask(code, sequence):
        return places.key_at(code, sequence, _position(code, index))
    _pick_in_list(code, sequence)
    return Items(code, code.as_run(sequence)).get(_position(code, index))


def checked_position(code: Emitter, index: Value, size: Value) -> Value:
    """An index counted from the start, or IndexError."""
    index = numbers.as_index(code, index)
    if index.type.low == index.type.high and size.type.low == size.type.high:
        if not -size.type.low <= index.type.low < size.type.low:
            code.throw(IndexError)
        return integer(index.type.low % size.type.low)
    operand = index.operand
    if index.type.low < 0:
        negative = integers.compare(code, "<", index, integer(0))
        operand = code.select(
            negative, "i64", code.op(f"add i64 {operand}, {size.operand}"), operand
        )
    if index.type.low < 0 or index.type.high >= size.type.low:
        code.raise_if(code.op(f"icmp uge i64 {operand}, {size.operand}"), IndexError)
    return Value(LENGTH, (operand,))


def get_item(code: Emitter, sequence: Value, index: Value) -> Value:
    if isinstance(index.type, Tuple) and index.type.cls is slice:
        bounds = code.known(index)
        if isinstance(sequence.type, Tuple) and bounds is not UNKNOWN:
            return make_tuple(items_of(sequence)[bounds])
        return code.method(code.as_run(sequence), "_slice", index)
    return item_at(code, sequence, checked_position(code, index, length(code, sequence)))


def set_item(code: Emitter, sequence: Value, index: Value, item: Value) -> Value | None:
    if isinstance(index.type, Tuple) and index.type.cls is slice:
        return code.method(sequence, "_assign_slice", index, item)
    touch(code, sequence)
    _pick_in_list(code, sequence)
    position = checked_position(code, index, length(code, sequence))
    Items(code, sequence).put(position.operand, item)
    return None


def touch(code: Emitter, container: Value) -> None:
    """Declare that an object which may be seen elsewhere is about to change."""
    heap = container.type.heap
    heap.use |= Use.WRITTEN
    code.note_write(heap)
    storage.refuse_constant(code, heap, container.operand)


def push(code: Emitter, container: Value, *entry: Value) -> None:
    items = Items(code, container)
    fitted = [items.fit(item, column) for column, item in enumerate(entry)]
    end = items.length()
    items.resize(code.op(f"add nuw nsw i64 {end}, 1"), growing=True)
    for column, item in enumerate(fitted):
        items.put(end, item, column)


def push_if(code: Emitter, target: Value, item: Value, wanted: str, is_visible: bool) -> None:
    """`is_visible` unless the list is still being built."""
    if (
        target.type.heap.resident or Use.CONSTANT in target.type.heap.use
    ):  # It may have no spare room.
        code.when(
            wanted,
            lambda: code.method(target, "append", item) if is_visible else push(code, target, item),
        )
        return
    if is_visible:
        touch(code, target)
    push(code, target, item)
    items = Items(code, target)
    unwanted = code.op(f"zext i1 {code.negate(wanted)} to i64")
    items.resize(code.op(f"sub nuw i64 {items.length()}, {unwanted}"), growing=False)


def put_at(code: Emitter, container: Value, index: Value, item: Value) -> None:
    Items(code, container).put(_position(code, index), item)


def value_at(code: Emitter, table: Value, index: Value) -> Value:
    return Items(code, table).get(_position(code, index), column=1)


def put_value_at(code: Emitter, table: Value, index: Value, item: Value) -> None:
    Items(code, table).put(_position(code, index), item, column=1)


def grow_to(code: Emitter, container: Value, size: Value) -> None:
    """The new entries hold nothing yet: the caller must put each before anything reads it."""
    Items(code, container).resize(_position(code, size), growing=True)


def refit(code: Emitter, container: Value, size: Value) -> None:
    """As `grow_to`, for a list that is about to be filled anew."""
    items, heap = Items(code, container), container.type.heap
    resized = heap.use & Use.RESIZED
    code.note(Deed.GROW, heap)
    if items.resident and items.resident.fixed:
        differs = code.op(f"icmp ne i64 {_position(code, size)}, {items.resident.capacity}")
        code.fault_if(differs, TOO_SMALL)
    else:
        items.resize("0", growing=False)
        items.resize(_position(code, size), growing=True)
    heap.use = heap.use & ~Use.RESIZED | resized | Use.REFILLED


def shrink_to(code: Emitter, container: Value, size: Value) -> None:
    Items(code, container).resize(_position(code, size), growing=False)


def move_entries(
    code: Emitter, container: Value, source: Value, target: Value, count: Value
) -> None:
    _pick_in_list(code, container)
    items = Items(code, container)
    old, new, many = (_position(code, each) for each in (source, target, count))
    size = code.op(f"mul i64 {many}, {items.entry.size}")
    code.copy(items.address(new), items.address(old), size, overlap=True)
    if container.type.heap.kind != "list" and not container.type.heap.domain:
        size = code.op(f"mul i64 {many}, {TAG_BYTES}")
        code.copy(items.tag_address(new), items.tag_address(old), size, overlap=True)


def tag_at(code: Emitter, table: Value, index: Value) -> Value:
    items = Items(code, table)
    address = items.tag_address(_position(code, index))
    return natural(storage.load_unsigned(code, TAG_BYTES, address, items.tag_memory))


def put_tag_at(code: Emitter, table: Value, index: Value, tag: Value) -> None:
    items = Items(code, table)
    address = items.tag_address(_position(code, index))
    storage.store_unsigned(code, TAG_BYTES, tag.operand, address, items.tag_memory)


def next_tagged(code: Emitter, table: Value, tag: Value, start: Value) -> Value:
    """The first position from `start` that has the tag. Any at or past the length means none."""
    items, lanes = Items(code, table), TAGS_PER_VECTOR
    vector, end = f"<{lanes} x i16>", items.length()
    one = code.op(
        f"insertelement {vector} poison, i16 {code.op(f'trunc {tag.typed} to i16')}, i32 0"
    )
    wanted = code.op(
        f"shufflevector {vector} {one}, {vector} poison, <{lanes} x i32> zeroinitializer"
    )
    exits: Exits = []

    def turn(index: str) -> None:
        code.leave_unless(code.op(f"icmp slt i64 {index}, {end}"), exits, Value(LENGTH, (index,)))
        tags = code.op(
            f"freeze {vector} {code.load(vector, items.tag_address(index), items.tag_memory)}"
        )
        equal = code.op(f"icmp eq {vector} {tags}, {wanted}")
        mask = code.op(
            f"zext i{lanes} {code.op(f'bitcast <{lanes} x i1> {equal} to i{lanes}')} to i64"
        )
        lane = code.intrinsic("i64", "llvm.cttz.i64", f"i64 {mask}", "i1 0")
        found = Value(LENGTH, (code.op(f"add i64 {index}, {lane}"),))
        code.leave_unless(code.op(f"icmp eq i64 {mask}, 0"), exits, found)

    code.loop(turn, _position(code, start), str(lanes))
    return code.merge(exits)


def is_indexed(code: Emitter, table: Value) -> Value:
    """Whether the table is a large constant, with an index of its own."""
    constant = Use.CONSTANT in table.type.heap.use
    index = code.load("ptr", table.operand, "header", Header.INDEX) if constant else "null"
    # Never a literal: which code is reached must not depend on what is learnt later.
    return boolean(code.op(f"icmp ne ptr {index}, null"))


def index_word(code: Emitter, table: Value, place: Value) -> Value:
    index = code.load("ptr", table.operand, "header", Header.INDEX)
    return Value(
        LENGTH, (storage.load_unsigned(code, 4, code.offset(index, place.operand, 4), "item"),)
    )


def as_run(code: Emitter, fresh_list: Value, cls: Value) -> Value:
    """A list that nothing else refers to, as a tuple or a string, without copying."""
    pick(code, fresh_list)
    items = Items(code, fresh_list)
    item = fresh_list.type.heap.slot("item").read(code.instance)
    return Value(Run(item, code.known(cls)), (items.address("0"), items.length()))


def window(code: Emitter, run: Value, start: Value, count: Value) -> Value:
    return Value(
        run.type, (Items(code, run).address(_position(code, start)), _position(code, count))
    )


def concatenate(code: Emitter, left: Value, right: Value) -> Value:
    """Two tuples, or two strings."""
    if isinstance(left.type, Tuple) and isinstance(right.type, Tuple):
        return make_tuple(items_of(left) + items_of(right))
    left, right = code.as_run(left), code.as_run(right)
    kind = Run(join_all(code.unit.symbols, (left.type.item, right.type.item)), left.type.cls)
    stride = Working(kind.item).size if kind.item != NEVER else 0
    sides = [code.convert(side, kind) for side in (left, right)]
    sizes = [code.op(f"mul i64 {side.parts[1]}, {stride}") for side in sides]
    data = code.allocate(code.op(f"add i64 {sizes[0]}, {sizes[1]}"))
    code.copy(data, sides[0].operand, sizes[0])
    code.copy(code.offset(data, sizes[0]), sides[1].operand, sizes[1])
    return Value(kind, (data, code.op(f"add i64 {left.parts[1]}, {right.parts[1]}")))


def repeat_tuple(code: Emitter, items: Value, times: Value) -> Value:
    count = code.known(times)
    if isinstance(items.type, Tuple) and isinstance(times.type, Int) and count is not UNKNOWN:
        if operator.index(count) * len(items.type.items) <= 12:
            return make_tuple(items_of(items) * count)
    return code.method(code.as_run(items), "_repeat", times)
