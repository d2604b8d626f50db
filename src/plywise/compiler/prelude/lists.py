"""Lists, and the deques and bytearrays that are stored as lists."""

from __future__ import annotations

from collections import deque
from typing import Any

import numpy as np

from plywise.compiler.codegen import sequences
from plywise.compiler.codegen.classes import (
    by_class,
    models,
    passes_order_on,
    primitive,
    replaces,
    sorts,
)
from plywise.compiler.prelude import sorting
from plywise.compiler.prelude.primitives import (
    as_index,
    as_run,
    cannot_compile,
    checked_position,
    concatenate,
    empty,
    empty_like,
    flavour_of,
    give_up,
    grow_to,
    is_generator,
    item_at,
    move_entries,
    push,
    put_at,
    refit,
    shrink_to,
    size,
    touch,
)
from plywise.compiler.prelude.tuples import Immutable, Sequence, clipped, gathered, repeated


@by_class
@passes_order_on
def add_all(items: Any, target: Any) -> None:
    if isinstance(items, (list, deque)):  # By count, since it may be the target itself.
        start, count = size(target), size(items)
        grow_to(target, start + count)
        for position in range(count):
            put_at(target, start + position, item_at(items, position))
    else:
        for item in items:
            push(target, item)


def touching(items: Any, target: Any) -> Any:
    """A generator may read the container that it fills, so each item counts as a change."""
    return _each_touching(items, target) if is_generator(items) else items


def _each_touching(items: Any, target: Any) -> Any:
    for item in items:
        touch(target)
        yield item


def remove_span(items: Any, start: Any, count: Any) -> None:
    move_entries(items, start + count, start, size(items) - start - count)
    shrink_to(items, size(items) - count)


def open_gap(items: Any, start: Any, count: Any) -> None:
    length = size(items)
    grow_to(items, length + count)
    move_entries(items, start, start + count, length - start)


class Mutable(Sequence):
    __setitem__ = primitive(sequences.set_item)

    def _fill(self: Any, items: Any) -> None:
        add_all(items, self)

    @passes_order_on
    def _refill(self: Any, items: Any) -> None:
        touch(self)
        refit(self, size(items))
        for position in range(size(items)):
            put_at(self, position, item_at(items, position))

    def append(self: Any, item: Any) -> None:
        touch(self)
        push(self, item)

    def extend(self: Any, items: Any) -> None:
        touch(self)
        add_all(touching(items, self), self)

    def __iadd__(self: Any, items: Any) -> Any:
        self.extend(items)
        return self

    def insert(self: Any, index: Any, item: Any) -> None:
        touch(self)
        position = clipped(index, size(self), 0)
        open_gap(self, position, 1)
        put_at(self, position, item)

    def pop(self: Any, index: Any = None) -> Any:
        touch(self)
        position = checked_position(-1 if index is None else index, size(self))
        item = item_at(self, position)
        if index is None:
            shrink_to(self, position)
        else:
            remove_span(self, position, 1)
        return item

    @passes_order_on
    def remove(self: Any, item: Any) -> None:
        touch(self)
        remove_span(self, self.index(item), 1)

    def __delitem__(self: Any, index: Any) -> None:
        touch(self)
        if not isinstance(index, slice):
            remove_span(self, checked_position(index, size(self)), 1)
            return
        start, step, count = index._span(size(self))  # type: ignore[attr-defined]
        if step == 1:
            remove_span(self, start, count)
            return
        for turn in range(count):  # From the back, so that positions stay true.
            remove_span(self, start + step * (turn if step < 0 else count - 1 - turn), 1)

    def clear(self: Any) -> None:
        touch(self)
        shrink_to(self, 0)

    @passes_order_on
    def reverse(self: Any) -> None:
        touch(self)
        sorting.flip(self)

    def copy(self: Any) -> Any:
        result = empty_like(self)
        add_all(self, result)
        return result


@models(list)
class ListMethods(Mutable):
    def _slice(self: Any, bounds: Any) -> Any:
        return gathered(self, bounds)

    def _assign_slice(self: Any, bounds: Any, items: Any) -> None:
        new = list(items)
        touch(self)
        start, step, count = bounds._span(size(self))
        if size(new) != count:
            if step != 1:
                raise ValueError
            remove_span(self, start, count)
            open_gap(self, start, size(new))
        for position in range(size(new)):
            put_at(self, start + position * step, item_at(new, position))

    def __add__(self: Any, other: Any) -> Any:
        if not isinstance(other, list):
            return NotImplemented
        result = empty(list, size(self) + size(other))
        add_all(self, result)
        add_all(other, result)
        return result

    def __mul__(self: Any, times: Any) -> Any:
        return repeated(self, times)

    __rmul__ = __mul__

    def __imul__(self: Any, times: Any) -> Any:
        self[:] = repeated(self, times)
        return self

    @sorts
    def sort(self: Any, *, key: Any = None, reverse: Any = False) -> None:
        touch(self)
        if key is None:
            sorting.sort(self, None, reverse)
            return
        items = list(self)
        shrink_to(self, 0)  # In CPython, the key finds the list empty.
        try:
            sorting.sort(items, key, reverse)
            if size(self):
                give_up("a list is changed while it is sorted")
        finally:
            add_all(items, self)


@replaces(list)
def list_(items: Any = ()) -> Any:
    result = empty(list)
    add_all(items, result)
    return result


def _unless_itself(items: Any) -> Any:
    """A copy of what may be the deque that is being extended."""
    return items if is_generator(items) else list(items)


@models(deque)
class DequeMethods(Mutable):
    @property
    def maxlen(self: Any) -> Any:
        return flavour_of(self)

    def append(self: Any, item: Any) -> None:
        touch(self)
        push(self, item)
        if self.maxlen is not None and size(self) > self.maxlen:
            remove_span(self, 0, 1)

    def appendleft(self: Any, item: Any) -> None:
        touch(self)
        open_gap(self, 0, 1)
        put_at(self, 0, item)
        if self.maxlen is not None and size(self) > self.maxlen:
            shrink_to(self, self.maxlen)

    def extend(self: Any, items: Any) -> None:
        if self.maxlen is None:
            Mutable.extend(self, items)
            return
        for item in _unless_itself(items):
            self.append(item)

    def extendleft(self: Any, items: Any) -> None:
        for item in _unless_itself(items):
            self.appendleft(item)

    def insert(self: Any, index: Any, item: Any) -> None:
        if size(self) == self.maxlen:
            raise IndexError
        Mutable.insert(self, index, item)

    def popleft(self: Any) -> Any:
        return self.pop(0)

    def rotate(self: Any, steps: Any = 1) -> None:
        touch(self)
        old = list(self)
        for position in range(size(old)):
            put_at(self, (position + steps) % size(old), item_at(old, position))


@replaces(deque)
def deque_(iterable: Any = (), maxlen: Any = None) -> Any:
    result = empty(deque, 0, maxlen)
    result.extend(iterable)
    return result


def _byte(value: Any) -> Any:
    if isinstance(value, (bytes, bytearray)):
        cannot_compile("bytes are searched for a run of bytes", "Look for an int, or use a string.")
    if not 0 <= value < 256:
        raise ValueError
    return as_index(value)


class ByteSearches(Sequence):
    def __contains__(self: Any, value: Any) -> Any:
        return Sequence.__contains__(self, _byte(value))

    def count(self: Any, value: Any) -> Any:
        return Sequence.count(self, _byte(value))

    def index(self: Any, value: Any, start: Any = 0, stop: Any = None) -> Any:
        return Sequence.index(self, _byte(value), start, stop)


@models(bytearray)
class BytearrayMethods(ByteSearches):
    pop, clear, reverse, copy = Mutable.pop, Mutable.clear, Mutable.reverse, Mutable.copy

    def __setitem__(self: Any, index: Any, value: Any) -> None:
        touch(self)
        put_at(self, checked_position(index, size(self)), _byte(value))

    def append(self: Any, value: Any) -> None:
        touch(self)
        push(self, _byte(value))

    def _slice(self: Any, bounds: Any) -> Any:
        return bytearray(gathered(self, bounds))


def _has_wide_cells(source: Any) -> Any:
    return isinstance(source, np.ndarray) and source.itemsize > 1


@replaces(bytearray)
@by_class
def bytearray_(source: Any) -> Any:
    if _has_wide_cells(source):
        cannot_compile("the memory of an array is read as bytes", "Use its tolist().")
    if isinstance(source, int) and source < 0:
        raise ValueError
    result = empty(bytearray)
    for value in [0] * source if isinstance(source, int) else source:
        push(result, _byte(value))
    return result


@models(bytes)
class BytesMethods(ByteSearches, Immutable):
    def __add__(self: Any, other: Any) -> Any:
        return (
            concatenate(self, bytes(other))
            if isinstance(other, (bytes, bytearray))
            else NotImplemented
        )

    def __mul__(self: Any, times: Any) -> Any:
        return self._repeat(times)

    __rmul__ = __mul__


@replaces(bytes)
@by_class
def bytes_(source: Any) -> Any:
    return source.tobytes() if _has_wide_cells(source) else as_run(bytearray(source), bytes)
