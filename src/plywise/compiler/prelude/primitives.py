"""What the prelude cannot write in Python. None of these checks its arguments."""

from __future__ import annotations

import enum
from functools import partial
from typing import Any

import numpy as np

from plywise.compiler.codegen import (
    arrays,
    integers,
    iteration,
    numbers,
    objects,
    operators,
    places,
    sequences,
)
from plywise.compiler.codegen.classes import class_of, primitive
from plywise.compiler.codegen.emitter import UNKNOWN, Emitter
from plywise.compiler.codegen.origins import is_library
from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.types import (
    FLOAT,
    Lazy,
    Number,
    Symbol,
    Tuple,
    Value,
    boolean,
    heaps_in,
    items_of,
    make_tuple,
)


class _Nothing(enum.Enum):
    NOTHING = enum.auto()


NOTHING: Any = _Nothing.NOTHING
"""An argument that was left out, where `None` is a value like any other."""

size = primitive(sequences.length)
item_at = primitive(sequences.item_at)
put_at = primitive(sequences.put_at)
value_at = primitive(sequences.value_at)
put_value_at = primitive(sequences.put_value_at)
tag_at = primitive(sequences.tag_at)
put_tag_at = primitive(sequences.put_tag_at)
next_tagged = primitive(sequences.next_tagged)
is_indexed = primitive(sequences.is_indexed)
index_word = primitive(sequences.index_word)
has_domain = primitive(lambda code, table: code.constant(bool(places.domain_of(code, table))))
can_place = primitive(lambda code, table, key: code.constant(places.can_place(code, table, key)))
are_masks = primitive(places.are_masks)
find_by_place = primitive(places.find_by_place)
index_entry = primitive(places.index_entry)
clear_places = primitive(places.clear_places)
set_bit = primitive(places.set_bit)
clear_bit = primitive(places.clear_bit)
add_bits = primitive(places.add_bits)
has_bits = primitive(places.has_bits)
push = primitive(sequences.push)
grow_to = primitive(sequences.grow_to)
refit = primitive(sequences.refit)
shrink_to = primitive(sequences.shrink_to)
move_entries = primitive(sequences.move_entries)
touch = primitive(sequences.touch)
as_run = primitive(sequences.as_run)
window = primitive(sequences.window)
concatenate = primitive(sequences.concatenate)
checked_position = primitive(sequences.checked_position)
note_order = primitive(iteration.note_order)
pick = primitive(sequences.pick)
as_index = primitive(numbers.as_index)
copy_fields = primitive(objects.copy_fields)


@primitive
def empty(
    code: Emitter, cls: Value, room: Value | None = None, flavour: Value | None = None
) -> Value:
    """A new container, with room for that many entries."""
    capacity = 0 if room is None else code.known(room)
    capacity = code.resize(room, 64) if room and capacity is UNKNOWN else capacity
    kind = flavour and code.needs_known(flavour, "a defaultdict's factory or a deque's maxlen")
    return sequences.new(code, code.known(cls), capacity, kind)


@primitive
def empty_like(code: Emitter, container: Value) -> Value:
    heap = container.type.heap
    return sequences.new(code, heap.cls, 0, heap.flavour)


@primitive
def flavour_of(code: Emitter, container: Value) -> Value:
    return code.constant(container.type.heap.flavour)


@primitive
def record(code: Emitter, cls: Value, *fields: Value) -> Value:
    """An immutable object of a prelude class, held in registers. The class names its `_fields`."""
    return make_tuple(fields, code.known(cls))


@primitive
def comes_sorted(code: Emitter, items: Value) -> Value:
    domain = places.domain_of(code, items)
    return code.constant(bool(domain and domain.is_sorted and places.is_mask(code, items)))


@primitive
def is_symbol(code: Emitter, value: Value) -> Value:
    return code.constant(isinstance(value.type, Symbol))


@primitive
def is_number(code: Emitter, value: Value) -> Value:
    return code.constant(isinstance(value.type, Number))


@primitive
def is_generator(code: Emitter, value: Value) -> Value:
    return code.constant(isinstance(value.type, Lazy))


@primitive
def is_short_tuple(code: Emitter, value: Value) -> Value:
    """Whether it is a tuple whose length is known at compile time."""
    return code.constant(isinstance(value.type, Tuple) and issubclass(value.type.cls, tuple))


@primitive
def is_constant(code: Emitter, value: Value) -> Value:
    return code.constant(code.known(value) is not UNKNOWN)


@primitive
def at_compile_time(code: Emitter, function: Value, *arguments: Value) -> Value:
    """The result of a Python function on constants and symbols."""
    result = code.tabulate(code.known(function), *arguments)
    if result is None:
        raise CannotCompile(
            "a value here must be a constant, or one of a few strings or enum members"
        )
    return result


@primitive
def map_items(code: Emitter, function: Value, *tuples: Value) -> Value:
    """A tuple of the function's result for each position of some short tuples."""
    rows = zip(*(items_of(each) for each in tuples), strict=True)
    return make_tuple([code.call(function, *row) for row in rows])


@primitive
def kept_apart(code: Emitter, items: Value) -> Value:
    """A short tuple to loop over, so that the containers in it need share no form."""
    return make_tuple(items_of(items), iteration.Unrolled) if heaps_in(items.type) else items


@primitive
def cannot_compile(code: Emitter, what: Value, rewrite: Value | None = None) -> None:
    raise CannotCompile(code.known(what), *([code.known(rewrite)] if rewrite else []))


@primitive
def give_up(code: Emitter, what: Value) -> None:
    code.give_up_if("true", code.known(what))


@primitive
def is_scrambled(code: Emitter) -> Value:
    """Whether the items of this call come in the order of a set, in a rule that must be exact."""
    return code.constant(code.spot.node in code.unit.order_checks.ties)


@primitive
def must_be_exact(code: Emitter) -> Value:
    return code.constant(code.instance in code.unit.order_checks.exact)


@primitive
def matches(code: Emitter, item: Value, wanted: Value) -> Value:
    return boolean(operators.matches(code, item, wanted))


@primitive
def give_up_over_order(code: Emitter) -> None:
    code.give_up_if("true", *sequences.ORDER_OF_A_SET)


@primitive
def type_of(code: Emitter, value: Value) -> Value:
    def each(member: Value) -> Value:
        cls = class_of(code, member)
        is_disguised = is_library(cls) and not code.frame.is_library
        return code.constant(getattr(cls, "stands_for", cls) if is_disguised else cls)

    return code.by_class(value, each)


@primitive
def as_float(code: Emitter, number: Value) -> Value:
    return Value(FLOAT, (numbers.to_double(code, number),))


@primitive
def is_finite(code: Emitter, number: Value) -> Value:
    return boolean(numbers.is_finite(code, number.operand))


@primitive
def c_function(code: Emitter, name: Value, *floats: Value) -> Value:
    """A function of doubles from the C library, or an LLVM intrinsic."""
    return Value(FLOAT, (code.intrinsic("double", code.known(name), *(x.typed for x in floats)),))


@primitive
def cast(code: Emitter, number: Value, dtype: Value) -> Value:
    name = np.dtype(code.needs_known(dtype, "a dtype")).name
    return code.dispatch(
        number, lambda x: numbers.cast(code, arrays.as_number(code, x), name, True)
    )


@primitive
def map_cells(code: Emitter, function: Value, *operands: Value) -> Value:
    return arrays.elementwise(code, partial(code.call, function), operands)


truncate = primitive(numbers.truncate)
bit_length = primitive(
    lambda code, x: integers.count_bits(code, integers.plain(code, x), leading=True)
)
bit_count = primitive(
    lambda code, x: integers.count_bits(code, integers.plain(code, x), leading=False)
)
is_instance = primitive(operators.is_instance)
