"""Loops over anything. The body is a callback, so a generator is inlined around its consumer."""

from __future__ import annotations

import ast
import enum
from collections import deque
from collections.abc import Callable, Iterator, MappingView
from functools import partial
from typing import Any

from plywise.compiler.codegen import integers, places, sequences
from plywise.compiler.codegen.classes import class_of, find_member, is_compilable
from plywise.compiler.codegen.emitter import UNKNOWN, Emitter
from plywise.compiler.codegen.lattice import Heap, Use
from plywise.compiler.codegen.origins import is_library
from plywise.compiler.codegen.scopes import Exits, Frame
from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.types import (
    Number,
    Ref,
    Run,
    Symbol,
    Tuple,
    Value,
    int_between,
    integer,
    is_tuple,
    items_of,
    make_tuple,
)
from plywise.compiler.shapes import MAX_TUPLE

Consumer = Callable[[Value], None]

_UNROLLED_SIZE = 500
"""Instructions that one loop over a few constants may unroll into."""
_MOST_UNROLLED = 32
_PURE_BUILTINS = frozenset({"abs", "bool", "float", "int", "isinstance", "len"})
_SHORT_LOOP = 1024
"""A range that may be longer than this polls the stop flag."""
_ENDLESS_LOOP = 1 << 41
"""The prelude's loops poll only if no container's length bounds them."""


class Unrolled:
    """A tuple that a loop is unrolled over, however long."""


def iterate(code: Emitter, iterable: Value, consume: Consumer) -> None:
    """Emit `consume` for each item of a value that is neither a union nor a generator."""
    kind, thing = iterable.type, code.known(iterable)
    if isinstance(kind, Tuple) and kind.cls is range:
        _over_range(code, iterable, consume)
    elif isinstance(kind, Tuple) and kind.cls is Unrolled:
        for name in items_of(iterable):
            consume(name)
    elif isinstance(kind, Tuple) and kind.cls is places.SetBits:
        places.over_bits(code, iterable, consume)
    elif isinstance(kind, Tuple) and is_tuple(kind):
        _unroll(code, items_of(iterable), consume)
    elif isinstance(thing, enum.EnumType):
        _unroll(code, [code.constant(member) for member in thing], consume)  # type: ignore[var-annotated]
    elif type(thing) in (list, tuple, str) and len(thing) <= MAX_TUPLE:
        _unroll(code, [code.constant(item) for item in thing], consume)
    elif isinstance(kind, Symbol) and issubclass(class_of(code, iterable), str):
        _over_items(code, code.as_text(iterable), consume)
    elif isinstance(kind, Ref) and kind.heap.cls is deque:
        _over_items(code, iterable, partial(_leaving_alone, code, kind.heap, consume))
    elif isinstance(kind, Run) or (isinstance(kind, Ref) and kind.heap.kind == "list"):
        _over_items(code, iterable, consume)
    elif isinstance(kind, Number) or thing is None:
        code.throw(TypeError)
    elif is_compilable(member := find_member(code, class_of(code, iterable), "__iter__")):
        if is_library(member):
            code.iterate(code.method(iterable, "__iter__"), consume)
            return
        code.iterate(code.call(Iterator, code.method(iterable, "__iter__")), consume)
    else:
        raise CannotCompile(
            f"looping over a {class_of(code, iterable).__name__} has no native form"
        )


def container_behind(iterable: Value) -> Value | None:
    """The list, set or dict that it is, or is a view of."""
    kind = iterable.type
    if isinstance(kind, Tuple) and issubclass(kind.cls, MappingView):
        return items_of(iterable)[0]
    is_container = isinstance(kind, Ref) and kind.heap.kind in ("list", "set", "dict")
    return iterable if is_container else None


def _unroll(code: Emitter, items: list[Value], consume: Consumer) -> None:
    """Each item gets its own copy of the body, where it is a constant, unless that is too long."""
    for done, item in enumerate(items, 1):
        before = code.size
        consume(item)
        rest = items[done:]
        if len(rest) > 1 and (code.size - before) * len(rest) > _UNROLLED_SIZE:
            _over_items(code, code.as_run(make_tuple(rest)), consume)
            return


def _over_items(code: Emitter, sequence: Value, consume: Consumer) -> None:
    thing = code.known(sequence)
    # The length is read at every turn, because the body may append.
    code.count(
        lambda: sequences.Items(code, sequence).length(),
        lambda index: consume(sequences.Items(code, sequence).get(index)),
        is_source=True,
        turns=len(thing) if thing is not UNKNOWN and len(thing) <= _MOST_UNROLLED else 0,
    )


def _leaving_alone(code: Emitter, heap: Heap, consume: Consumer, item: Value) -> None:
    with code.recording() as turn:
        consume(item)
    if heap.root() in turn.with_callees().writes:
        code.give_up_if("true", "a deque is changed during a loop over one", "Loop over list(...).")


def _over_range(code: Emitter, numbers: Value, consume: Consumer) -> None:
    start, stop, step = items_of(numbers)
    rises = integers.compare(code, ">", step, integer(0))
    if code.known(step) not in (1, -1):
        for end in (stop, step):
            near_overflow = integers.outside(code, end, int_between(-(1 << 62), (1 << 62) - 1))
            code.give_up_if(near_overflow, "a range reaches 2**62")
    low = start.type.low if rises == "true" else min(start.type.low, stop.type.low + 1)
    high = start.type.high if rises == "false" else max(start.type.high, stop.type.high - 1)
    if rises == "true" and start.type.low >= stop.type.high:
        return
    polls = (high - low > _SHORT_LOOP and not code.frame.is_library) or high - low > _ENDLESS_LOOP
    exits: Exits = []

    def turn(counter: str) -> None:
        below, above = (code.op(f"icmp {p} i64 {counter}, {stop.operand}") for p in ("slt", "sgt"))
        code.leave_unless(code.select(rises, "i1", below, above), exits)
        if polls:
            code.poll()
        consume(integer(low) if low == high else Value(int_between(low, high), (counter,)))

    code.loop(turn, start.operand, step.operand, is_source=True)
    code.merge(exits)


def _keeps_items_apart(frame: Frame) -> bool:
    """Whether a generator treats each item alone, whatever came before it."""
    source = frame.scope.source
    if not isinstance(source.node, ast.GeneratorExp):
        return frame.is_library and source.name in ("positions", "__iter__")
    first = source.node.generators[0].iter  # It was evaluated before the generator began.
    inside = set(ast.walk(source.node)) - set(ast.walk(first))
    calls = (getattr(each.func, "id", "") for each in inside if isinstance(each, ast.Call))
    return _PURE_BUILTINS.issuperset(calls) and not any(
        isinstance(each, ast.NamedExpr) for each in inside
    )


def note_order(code: Emitter, table: Value) -> None:
    """A set or dict is being iterated. Its order may matter, unless its items go straight to a sum
    or the like.
    """
    for frame in code.frame.chain():
        if frame.order_free:
            return
        if not (_keeps_items_apart(frame) if frame.consumer else frame.is_library):
            break
    table.type.heap.use |= Use.ORDERED
    code.instance.effects.reads.add(f"order of a {table.type.heap.kind}")


def unpack(code: Emitter, value: Value, count: int, star: int | None = None) -> list[Value]:
    """The items for `a, b = value`. The target at `star` takes a list of what is left."""

    def each(member: Value) -> Value:
        kind: Any = member.type
        if isinstance(kind, Tuple) and issubclass(kind.cls, tuple):
            items = items_of(member)
            if star is None:
                if len(items) != count:
                    code.throw(ValueError)
                return make_tuple(items)
        if isinstance(kind, Number) or code.known(member) is None:
            code.throw(TypeError)
        is_list = isinstance(kind, Ref) and kind.heap.cls is list
        if not (is_list or is_tuple(kind) or isinstance(kind, Run)):
            member = code.call(list, member)
        size = sequences.length(code, member)
        needed = integer(count - (star is not None))
        code.raise_if(
            integers.compare(code, "!=" if star is None else "<", size, needed), ValueError
        )
        items = []
        for position in range(count):
            if position == star:
                bounds = [integer(star), code.constant(star + 1 - count or None), code.none]
                items.append(
                    code.call(list, sequences.get_item(code, member, make_tuple(bounds, slice)))
                )
            else:
                from_end = star is not None and position > star
                index = integer(position - count if from_end else position)
                thing = code.known(member)
                if thing is not UNKNOWN:
                    items.append(code.constant(thing[index.type.low]))
                else:
                    items.append(sequences.get_item(code, member, index))
        return make_tuple(items)

    return items_of(code.by_class(value, each))
