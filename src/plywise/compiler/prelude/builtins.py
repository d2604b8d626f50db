"""The built-in functions that are not the constructor of some type."""

from __future__ import annotations

import enum
import functools
import itertools
import operator
import sys
import typing
from collections import abc
from typing import Any

import numpy as np

from plywise.compiler.codegen import operators
from plywise.compiler.codegen.classes import (
    by_class,
    minds_ties,
    order_free,
    primitive,
    replaces,
)
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.types import Value
from plywise.compiler.prelude.primitives import (
    NOTHING,
    as_index,
    at_compile_time,
    cannot_compile,
    empty,
    give_up,
    give_up_over_order,
    is_finite,
    is_generator,
    is_instance,
    is_scrambled,
    is_short_tuple,
    matches,
    type_of,
)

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
