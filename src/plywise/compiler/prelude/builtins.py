"""The built-in functions that are not the constructor of some type."""

from __future__ import annotations

import enum
import functools
import itertools
import operator
import sys
import types
import typing
from collections import abc
from typing import Any

import numpy as np

from plywise.compiler.codegen import attributes, objects, operators
from plywise.compiler.codegen.classes import (
    by_class,
    class_of,
    minds_ties,
    order_free,
    primitive,
    replaces,
)
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.iteration import Names
from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.types import Symbol, Value, make_tuple
from plywise.compiler.prelude.primitives import (
    NOTHING,
    as_index,
    at_compile_time,
    cannot_compile,
    copy_fields,
    empty,
    give_up,
    give_up_over_order,
    is_finite,
    is_generator,
    is_instance,
    is_scrambled,
    is_short_tuple,
    matches,
    record,
    type_of,
)
from plywise.core.values import slot_names

_COMPENSATED_SUM = sys.version_info >= (3, 12)
_COMPENSATES_INTS = sys.version_info >= (3, 14)
_LARGEST_ROUND, _ROUND_PARTS = float(1 << 24), float(1 << 12)

replaces(isinstance)(is_instance)
replaces(type)(type_of)


@replaces(len)
@primitive
def len_(code: Emitter, value: Value) -> Value:
    return code.by_class(
        value, lambda one: operators.fold(code, len, one) or code.method(one, "__len__")
    )


def _by_name(code: Emitter, name: Value, emit: Any) -> Value:
    if not isinstance(name.type, Symbol):
        raise CannotCompile("an attribute's name is computed", "Use a dict.")
    return code.dispatch_symbol(name, lambda one: emit(code.known(one)))


@replaces(getattr)
@primitive
def getattr_(code: Emitter, owner: Value, name: Value, default: Value | None = None) -> Value:
    absent = None if default is None else lambda: default
    return _by_name(code, name, lambda text: attributes.get(code, owner, text, absent))


@replaces(setattr)
@primitive
def setattr_(code: Emitter, owner: Value, name: Value, value: Value) -> Value:
    return _by_name(code, name, lambda text: attributes.put(code, owner, text, value))


@replaces(object.__setattr__)
@primitive
def set_despite_freezing(code: Emitter, owner: Value, name: Value, value: Value) -> Value:
    return _by_name(code, name, lambda text: attributes.put(code, owner, text, value, bypass=True))


@primitive
def own_attribute(code: Emitter, owner: Value, name: Value, default: Value | None = None) -> Value:
    return _by_name(code, name, lambda text: attributes.own_attribute(code, owner, text, default))


@primitive
def put_own_attribute(code: Emitter, owner: Value, name: Value, value: Value) -> Value:
    return _by_name(code, name, lambda text: attributes.put_own_attribute(code, owner, text, value))


@primitive
def attribute_names(code: Emitter, owner: Value) -> Value:
    """All that it may have. A loop over them is unrolled, so that each keeps its type."""
    return make_tuple([code.constant(name) for name in objects.names_of(code, owner)], Names)


@primitive
def is_in_a_copy(code: Emitter) -> Value:
    return code.constant(any(word in code.spot.source.name.lower() for word in ("copy", "clone")))


blank_like = primitive(lambda code, value: objects.new_object(code, class_of(code, value)))


@replaces(vars)
@by_class
def vars_(owner: Any) -> Any:
    if not at_compile_time(_has_only_a_dict, type(owner)):
        cannot_compile("the __dict__ of this has no native form", "Name each attribute.")
    return record(Attributes, owner)


def _has_only_a_dict(cls: type) -> bool:
    is_plain = not issubclass(cls, type | types.ModuleType | enum.Enum | tuple)
    return is_plain and "__dict__" in dir(cls) and not slot_names(cls)


class Attributes:
    """An object's `__dict__`, as far as `__setattr__` and methods that copy use it."""

    _fields = ("owner",)
    owner: Any

    def __getitem__(self: Any, name: Any) -> Any:
        return own_attribute(self.owner, name)

    def __setitem__(self: Any, name: Any, value: Any) -> None:
        put_own_attribute(self.owner, name, value)

    def __contains__(self: Any, name: Any) -> Any:
        return own_attribute(self.owner, name, NOTHING) is not NOTHING

    def __iter__(self: Any) -> Any:
        cannot_compile("a loop over a __dict__ has no native form", "Name each attribute.")

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, Attributes):
            cannot_compile("comparing a __dict__ has no native form", "Name each attribute.")
        for name in attribute_names(other.owner):
            if name in other and name not in self:
                return False
        for name in attribute_names(self.owner):
            if name in self and not (name in other and matches(self[name], other[name])):
                return False
        return True

    def items(self: Any) -> Any:
        if not is_in_a_copy():  # Elsewhere their order might show, and it is not kept.
            cannot_compile("a loop over a __dict__ has no native form", "Name each attribute.")
        for name in attribute_names(self.owner):
            if (value := self.get(name, NOTHING)) is not NOTHING:
                yield name, value

    def copy(self: Any) -> Any:
        twin = blank_like(self.owner)
        copy_fields(self.owner, twin)
        return record(CopiedAttributes, twin)

    def get(self: Any, name: Any, default: Any = None) -> Any:
        return own_attribute(self.owner, name, default)

    def update(self: Any, other: Any) -> None:
        if isinstance(other, Attributes):
            copy_fields(other.owner, self.owner)
        else:
            for name, value in other.items():
                self[name] = value


class CopiedAttributes(Attributes):
    """Those that no object has yet."""

    def _move_to(self: Any, owner: Any) -> None:
        for name in attribute_names(owner):
            if name in vars(owner):
                give_up("the __dict__ of an object that has attributes is replaced")
        copy_fields(self.owner, owner)


@replaces(hasattr)
def hasattr_(owner: Any, name: Any) -> Any:
    return getattr(owner, name, NOTHING) is not NOTHING


@replaces(callable)
@primitive
def callable_(code: Emitter, value: Value) -> Value:
    return code.by_class(value, lambda one: code.constant("__call__" in dir(class_of(code, one))))


@primitive
def call_method(code: Emitter, owner: Value, name: Value, *arguments: Value) -> Value:
    return _by_name(code, name, lambda text: code.method(owner, text, *arguments))


@replaces(types.MethodType)
def bound_method(owner: Any, name: Any) -> Any:
    return record(Method, owner, name)


class Method:
    """A value like any other, so a table of methods can be built and looked up."""

    _fields = ("owner", "name")
    stands_for = types.MethodType

    def __call__(self: Any, *arguments: Any) -> Any:
        return call_method(self.owner, self.name, *arguments)


@replaces(typing.cast)
def cast(kind: Any, value: Any) -> Any:
    return value


@replaces(enum.EnumType.__call__)
def enum_member(cls: Any, value: Any) -> Any:
    if isinstance(value, cls):
        return value
    combinations = at_compile_time(_flag_combinations, cls)
    if combinations is not None and 0 <= value < len(combinations):
        return combinations[value]
    for member in cls:
        if member.value == value:
            return member
    if at_compile_time(_is_lenient, cls):
        give_up("an enum is made from a value that is none of its members'")
    raise ValueError


@functools.lru_cache(maxsize=64)
def _flag_combinations(cls: Any) -> tuple[Any, ...] | None:
    every = (
        functools.reduce(operator.or_, (m.value for m in cls), 0)
        if issubclass(cls, enum.Flag)
        else 0
    )
    return tuple(map(cls, range(every + 1))) if 0 < every < 1024 and not every & every + 1 else None


def _is_lenient(cls: Any) -> bool:
    return bool(cls._missing_.__func__ is not enum.Enum._missing_.__func__)  # type: ignore[attr-defined]


@replaces(operator.contains)
@order_free
def contains(items: Any, value: Any) -> Any:
    for item in items:
        if matches(item, value):
            return True
    return False


@replaces(any)
@order_free
def any_(items: Any) -> Any:
    for item in items:
        if item:
            return True
    return False


@replaces(all)
@order_free
def all_(items: Any) -> Any:
    for item in items:
        if not item:
            return False
    return True


@replaces(sum)
def sum_(items: Any, start: Any = 0) -> Any:
    return _total(items, start) if isinstance(start, (int, float)) else _chained(items, start)


def _chained(items: Any, total: Any) -> Any:
    for item in items:
        total = total + item
    return total


def is_round(number: Any) -> Any:
    """Whether it has so few binary digits that sums of such floats are exact, in any order."""
    return abs(number) < _LARGEST_ROUND and (number * _ROUND_PARTS).is_integer()


@order_free
def _total(items: Any, total: Any) -> Any:
    """From Python 3.12, the rounding error is carried along, until an item is no plain number."""
    lost, is_plain = 0.0, _COMPENSATED_SUM
    for item in items:
        if is_scrambled() and not isinstance(item, (int, np.integer, np.bool_)):
            if not isinstance(item, (float, np.floating)) or not is_round(float(item)):
                give_up_over_order()
        if _COMPENSATED_SUM and is_plain and type(total) is float:
            if type(item) is float or (_COMPENSATES_INTS and isinstance(item, int)):
                larger, smaller = (total, item) if abs(total) >= abs(item) else (item, total)
                lost += (larger - (total + item)) + smaller
            elif not isinstance(item, int):
                total, is_plain = total + lost if is_finite(lost) else total, False
        if _COMPENSATES_INTS and isinstance(item, complex):
            if not (is_round(item.real) and is_round(item.imag)):
                give_up("sum() adds complex numbers that are not whole")
        total = total + item
    if _COMPENSATED_SUM and is_plain and type(total) is float and is_finite(lost):
        return total + lost
    return total


@minds_ties
def _extreme(arguments: Any, key: Any, default: Any, largest: Any) -> Any:
    if len(arguments) == 2 and key is None:
        first, second = arguments
        return second if (second > first if largest else second < first) else first
    best = best_rank = NOTHING
    is_tied = False
    for item in arguments[0] if len(arguments) == 1 else arguments:
        rank = item if key is None else key(item)
        if best_rank is NOTHING or (rank > best_rank if largest else rank < best_rank):
            best, best_rank, is_tied = item, rank, False
        elif is_scrambled() and not (rank < best_rank if largest else rank > best_rank):
            is_tied = is_tied or item != best
    if is_tied:
        give_up_over_order()
    if best is not NOTHING:
        return best
    if default is NOTHING:
        raise ValueError
    return default


@order_free
def _extreme_value(arguments: Any, default: Any, largest: Any) -> Any:
    return _extreme(arguments, None, default, largest)


@replaces(max)
def max_(*arguments: Any, key: Any = None, default: Any = NOTHING) -> Any:
    return (
        _extreme_value(arguments, default, True)
        if key is None
        else _extreme(arguments, key, default, True)
    )


@replaces(min)
def min_(*arguments: Any, key: Any = None, default: Any = NOTHING) -> Any:
    return (
        _extreme_value(arguments, default, False)
        if key is None
        else _extreme(arguments, key, default, False)
    )


def _several(arguments: Any) -> Any:
    listed = list(arguments)
    if len(listed) == 1:
        give_up("max() or min() is given one starred argument")
    return listed


replaces(max, starred=True)(lambda arguments, key=None: max_(_several(arguments), key=key))
replaces(min, starred=True)(lambda arguments, key=None: min_(_several(arguments), key=key))


@replaces(enumerate)
def enumerate_(items: Any, start: Any = 0) -> Any:
    count = as_index(start)
    for item in items:
        yield count, item
        count += 1


@replaces(iter)
@by_class
def iter_(items: Any) -> Any:
    if isinstance(items, (list, tuple, str, range)):
        return Cursor(items)
    if is_generator(items) or isinstance(items, Cursor):
        return items
    return items.__iter__() if _has_next(items) else (item for item in items)


def _has_next(items: Any) -> Any:
    return not is_generator(items) and at_compile_time(hasattr, type(items), "__next__")


@replaces(abc.Iterator)
@by_class
def stepping(iterator: Any) -> Any:
    """What a loop goes over, given what a class's `__iter__` returned."""
    return _steps(iterator) if _has_next(iterator) else iterator


def _steps(iterator: Any) -> Any:
    while True:
        try:
            item = iterator.__next__()
        except StopIteration:
            return
        yield item


@abc.Iterator.register
class Cursor:
    """An iterator over a sequence. Unlike a generator, it can be taken up again and again."""

    def __init__(self, items: Any) -> None:
        self.items, self.position = items, 0

    def __iter__(self) -> Any:
        while 0 <= self.position < len(self.items):
            self.position += 1
            yield self.items[self.position - 1]
        self.position = -1


class Cycle(Cursor):
    """The first round reads the sequence as it is by then, and later rounds repeat that."""

    def __init__(self, items: Any) -> None:
        self.items, self.position = items, 0
        self.seen, self.repeats = empty(list), False

    def __iter__(self) -> Any:
        while True:
            self.repeats = self.repeats or len(self.seen) >= len(self.items)
            if not self.repeats:
                self.seen.append(self.items[len(self.seen)])
            elif not self.seen:
                return
            place = self.position % len(self.seen)
            self.position = place + 1
            yield self.seen[place]


@replaces(itertools.cycle)
@by_class
def cycle(items: Any) -> Any:
    if isinstance(items, (list, tuple, str, range)):
        return Cycle(items)
    is_enum = isinstance(items, type)
    return Cycle(list(items)) if is_enum else _cycled(items)


def _cycled(items: Any) -> Any:
    seen = []
    for item in items:
        seen.append(item)
        yield item
    while seen:
        yield from seen


@replaces(next)
@by_class
def next_(iterator: Any, default: Any = NOTHING) -> Any:
    if not (is_generator(iterator) or isinstance(iterator, Cursor) or _has_next(iterator)):
        cannot_compile("next() of this iterator has no native form", "Use a for loop.")
    for item in stepping(iterator):
        return item
    if default is NOTHING:
        raise StopIteration
    return default


@replaces(reversed)
def reversed_(items: Any) -> Any:
    if is_short_tuple(items):
        return (item for item in items[::-1])
    return (
        items.__reversed__()
        if hasattr(items, "__len__") and not callable(items)
        else iter(list(items)[::-1])
    )


@replaces(filter)
def filter_(test: Any, items: Any) -> Any:
    return (item for item in items if (item if test is None else test(item)))
