"""Tuples, ranges and slices, and what all sequences share."""

from __future__ import annotations

from typing import Any

from plywise.compiler.codegen import integers, numbers, sequences
from plywise.compiler.codegen.classes import models, primitive, replaces
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.types import Value, integer, make_tuple
from plywise.compiler.prelude.digests import digest
from plywise.compiler.prelude.primitives import (
    as_index,
    as_run,
    checked_position,
    concatenate,
    empty,
    grow_to,
    is_short_tuple,
    item_at,
    matches,
    push,
    put_at,
    record,
    size,
    window,
)

_assume_length = primitive(lambda code, n: integers.assume_within(code, n, sequences.LENGTH))


def clipped(bound: Any, length: Any, lowest: Any) -> Any:
    """A slice's bound, counted from the start and kept within the sequence."""
    bound = as_index(bound)
    if bound < 0:
        return max(bound + length, lowest)
    return min(bound, length + lowest)


def steps_between(start: Any, stop: Any, step: Any) -> Any:
    if step == 1:
        return max(stop - start, 0)
    if step > 0:
        return (stop - start - 1) // step + 1 if start < stop else 0
    return (start - stop - 1) // -step + 1 if stop < start else 0


@models(slice)
class SliceMethods:
    def indices(self: Any, length: Any) -> Any:
        start, stop, step = self.start, self.stop, self.step
        step = 1 if step is None else as_index(step)
        if step == 0:
            raise ValueError
        if step > 0:
            first = 0 if start is None else clipped(start, length, 0)
            return first, length if stop is None else clipped(stop, length, 0), step
        first = length - 1 if start is None else clipped(start, length, -1)
        return first, -1 if stop is None else clipped(stop, length, -1), step

    def _span(self: Any, length: Any) -> Any:
        """The first position, the step, and how many items there are."""
        start, stop, step = self.indices(length)
        return start, step, _assume_length(steps_between(start, stop, step))


@replaces(slice)
def slice_(*bounds: Any) -> Any:
    if len(bounds) == 1:
        return record(slice, None, bounds[0], None)
    return record(slice, bounds[0], bounds[1], None if len(bounds) == 2 else bounds[2])


@replaces(range)
@primitive
def range_(code: Emitter, *bounds: Value) -> Value:
    given = [numbers.as_index(code, bound, OverflowError) for bound in bounds]
    if not 1 <= len(given) <= 3:
        code.throw(TypeError)
    start, stop, step = [integer(0)] * (len(given) == 1) + given + [integer(1)] * (len(given) < 3)
    code.raise_if(integers.compare(code, "==", step, integer(0)), ValueError)
    return make_tuple([start, stop, step], range)


@models(range)
class RangeMethods:
    def __len__(self: Any) -> Any:
        return steps_between(self.start, self.stop, self.step)

    def __contains__(self: Any, value: Any) -> Any:
        if value is None or isinstance(value, (str, tuple)):
            return False
        inside = (
            self.start <= value < self.stop if self.step > 0 else self.stop < value <= self.start
        )
        return inside and (value - self.start) % self.step == 0

    def __getitem__(self: Any, index: Any) -> Any:
        if isinstance(index, slice):
            start, stop, step = index.indices(len(self))
            return range(
                self.start + start * self.step, self.start + stop * self.step, step * self.step
            )
        return self.start + checked_position(index, len(self)) * self.step

    def __reversed__(self: Any) -> Any:
        last = self.stop - 1 if self.step == 1 else self.start + (len(self) - 1) * self.step
        yield from range(last, self.start - self.step, -self.step)

    def index(self: Any, value: Any) -> Any:
        if value not in self:
            raise ValueError
        return int(value - self.start) // self.step


def gathered(sequence: Any, bounds: Any) -> Any:
    """A slice's items in a new list."""
    start, step, count = bounds._span(size(sequence))
    result = empty(list, count)
    grow_to(result, count)
    for position in range(count):
        put_at(result, position, item_at(sequence, start + position * step))
    return result


def repeated(sequence: Any, times: Any) -> Any:
    length, times = size(sequence), max(as_index(times), 0)
    result = empty(list, length * times)
    grow_to(result, length * times)
    for turn in range(times if length else 0):
        for position in range(length):
            put_at(result, turn * length + position, item_at(sequence, position))
    return result


def _backwards(sequence: Any, position: Any) -> Any:
    while 0 <= position < size(sequence):
        yield item_at(sequence, position)
        position -= 1


class Sequence:
    __len__ = primitive(sequences.length)
    __getitem__ = primitive(sequences.get_item)

    def __contains__(self: Any, value: Any) -> Any:
        for item in self:
            if matches(item, value):
                return True
        return False

    def __reversed__(self: Any) -> Any:
        return _backwards(self, size(self) - 1)

    def count(self: Any, value: Any) -> Any:
        total = 0
        for item in self:
            total += matches(item, value)
        return total

    def index(self: Any, value: Any, start: Any = 0, stop: Any = None) -> Any:
        length = size(self)
        end = length if stop is None else clipped(stop, length, 0)
        for position in range(clipped(start, length, 0), end):
            if matches(item_at(self, position), value):
                return position
        raise ValueError

    def _equals(self: Any, other: Any) -> Any:
        if size(self) != size(other):
            return False
        for position in range(size(self)):
            if not matches(item_at(self, position), item_at(other, position)):
                return False
        return True

    def _precedes(self: Any, other: Any, or_equal: Any) -> Any:
        for position in range(min(size(self), size(other))):
            mine, theirs = item_at(self, position), item_at(other, position)
            if not matches(mine, theirs):
                return bool(mine < theirs)
        return size(self) <= size(other) if or_equal else size(self) < size(other)


class Immutable(Sequence):
    def _slice(self: Any, bounds: Any) -> Any:
        if bounds.step is not None:
            return as_run(gathered(self, bounds), type(self))
        start, _, count = bounds._span(size(self))
        return window(self, start, count)

    def _repeat(self: Any, times: Any) -> Any:
        return as_run(repeated(self, times), type(self))


@models(tuple)
class TupleMethods(Immutable):
    __mul__ = __rmul__ = primitive(sequences.repeat_tuple)
    _digest = digest

    def __add__(self: Any, other: Any) -> Any:
        return concatenate(self, other) if isinstance(other, tuple) else NotImplemented


@replaces(tuple)
def tuple_(items: Any = ()) -> Any:
    if is_short_tuple(items):
        return items[:]
    if type(items) is tuple:
        return items
    result = empty(list)
    for item in items:
        push(result, item)
    return as_run(result, tuple)
