"""Sets and dicts: entries in order of arrival, each with a 16-bit tag of its key's hash.

Those whose keys turn out to be few have a domain instead, and such a set is only a mask.
"""

from __future__ import annotations

from collections import abc
from typing import Any

import numpy as np

from plywise.compiler.codegen.classes import (
    by_class,
    models,
    order_free,
    outlined,
    replaces,
)
from plywise.compiler.codegen.places import SetBits
from plywise.compiler.prelude.early import read_ahead
from plywise.compiler.prelude.lists import remove_span, touching
from plywise.compiler.prelude.primitives import (
    add_bits,
    are_masks,
    at_compile_time,
    can_place,
    cannot_compile,
    clear_bit,
    clear_places,
    empty,
    find_by_place,
    give_up,
    has_bits,
    has_domain,
    index_entry,
    index_word,
    is_constant,
    is_generator,
    is_indexed,
    is_symbol,
    item_at,
    map_items,
    matches,
    next_tagged,
    note_order,
    pick,
    push,
    put_tag_at,
    record,
    set_bit,
    shrink_to,
    size,
    tag_at,
    touch,
    value_at,
)
from plywise.runtime import buckets
from plywise.runtime.buckets import (
    INDEX_SHIFT,
    LARGEST_WHOLE_FLOAT,
    MASK,
    MULTIPLIER,
    TAG_SHIFT,
)


@by_class
def bucket(key: Any) -> Any:
    """The native twin of `buckets.bucket`."""
    if isinstance(key, (list, set, dict, np.ndarray)):
        raise TypeError
    if is_symbol(key) or (is_constant(key) and isinstance(key, (int, tuple))):
        return at_compile_time(buckets.bucket, key)
    if at_compile_time(hasattr, type(key), "stands_for"):
        cannot_compile("a Fraction or a method is a key")
    if at_compile_time(buckets.is_odd_tuple, type(key)):
        return 0
    if isinstance(key, complex):
        return bucket((key.real, key.imag)) if key.imag else bucket(key.real)
    if isinstance(key, (str, tuple, bytes)):
        code = 1
        item: Any
        for item in key:
            part = ord(item) if type(key) is str else bucket(item)
            code = ((code ^ code >> 29) + part) * MULTIPLIER & MASK
        return code
    if isinstance(key, (int, np.integer, np.bool_)):
        whole = int(key)
        return whole * MULTIPLIER & MASK
    if isinstance(key, (float, np.floating)):
        return bucket(int(key)) if abs(float(key)) < LARGEST_WHOLE_FLOAT else 0
    if isinstance(key, frozenset):
        total = 0
        for position in entries_of(key):
            part = bucket(item_at(key, position)) >> 7
            total = total + part & MASK
        return total * MULTIPLIER & MASK
    names = at_compile_time(buckets.compared_fields, type(key))
    return bucket(map_items(lambda name: getattr(key, name), names)) if names else 0


@outlined
def find(table: Any, key: Any, code: Any) -> Any:
    """The position of a key, or -1."""
    if is_indexed(table):
        mask = index_word(table, 0)
        place = code >> INDEX_SHIFT & mask
        while entry := index_word(table, place + 1):
            if matches(item_at(table, entry - 1), key):
                return entry - 1
            place = place + 1 & mask
        return -1
    position = -1
    while (position := next_tagged(table, code >> TAG_SHIFT, position + 1)) < size(table):
        if matches(item_at(table, position), key):
            return position
    return -1


def entries_of(table: Any) -> Any:
    """Their positions, for a loop that does not depend on their order."""
    return record(SetBits, table) if are_masks(table) else range(size(table))


def _search(table: Any, key: Any) -> Any:
    """For a key of another type than its domain's, which may yet equal one of those."""
    bucket(key)  # It raises if the key has no hash.
    for position in entries_of(table):
        if matches(item_at(table, position), key):
            return position
    return -1


def position_of(table: Any, key: Any) -> Any:
    if can_place(table, key):
        return find_by_place(table, key)
    return _search(table, key) if has_domain(table) else find(table, key, bucket(key))


def code_at(table: Any, position: Any) -> Any:
    """As much of a key's bucket as a tag needs."""
    if has_domain(table):
        return bucket(item_at(table, position))
    return tag_at(table, position) << TAG_SHIFT & MASK


def holds_entry(table: Any, other: Any, position: Any) -> Any:
    """Whether `table` has the key at a position of `other`."""
    key = item_at(other, position)
    if has_domain(table):
        return position_of(table, key) >= 0
    return find(table, key, bucket(key) if is_indexed(table) else code_at(other, position)) >= 0


def add_entry(table: Any, code: Any, *entry: Any) -> None:
    if are_masks(table):
        set_bit(table, entry[0])
    elif has_domain(table):
        index_entry(table, entry[0], size(table))
        push(table, *entry)
    else:
        push(table, *entry)
        put_tag_at(table, size(table) - 1, code >> TAG_SHIFT)


def remove_entry(table: Any, position: Any) -> None:
    if are_masks(table):
        clear_bit(table, position)
        return
    if has_domain(table):
        index_entry(table, item_at(table, position), -1)
        for later in range(position + 1, size(table)):
            index_entry(table, item_at(table, later), later - 1)
    remove_span(table, position, 1)


def remove_all(table: Any) -> None:
    touch(table)
    if has_domain(table):
        clear_places(table)
    if not are_masks(table):
        shrink_to(table, 0)


def _first(table: Any) -> Any:
    for position in entries_of(table):
        return position
    raise KeyError


def _newest(table: Any, length: Any) -> Any:
    return item_at(table, length - 1) if has_domain(table) else tag_at(table, length - 1)


def positions(table: Any) -> Any:
    note_order(table)
    if are_masks(table):
        yield from record(SetBits, table)
        return
    length = size(table)
    if not length:
        return
    newest = _newest(table, length)
    for position in range(length):
        yield position
        if size(table) != length:
            raise RuntimeError
        if _newest(table, length) != newest:
            give_up("keys are swapped during a loop over them")


class Table:
    __len__ = size

    def _refill(self: Any, other: Any) -> None:
        self.clear()
        self._fill(other)

    def __iter__(self: Any) -> Any:
        for position in positions(self):
            yield item_at(self, position)

    def __contains__(self: Any, key: Any) -> Any:
        return position_of(self, key) >= 0


def as_table(items: Any) -> Any:
    if isinstance(items, Keys):
        return items.table
    return items if isinstance(items, (set, frozenset, dict)) else set(items)


def is_subset(first: Any, second: Any) -> Any:
    if are_masks(first, second):
        return not has_bits(first, second, False)
    if size(first) > size(second):
        return False
    for position in entries_of(first):
        if not holds_entry(second, first, position):
            return False
    return True


def add_selected(result: Any, source: Any, other: Any, shared: Any) -> Any:
    """Add the keys of `source` that `other` has, or those that it lacks."""
    if are_masks(result, source, source if other is None else other):
        add_bits(result, source, other, shared)
        return result
    for position in entries_of(source):
        if other is None or holds_entry(other, source, position) == shared:
            add_entry(result, code_at(source, position), item_at(source, position))
    return result


def _is_set(other: Any) -> Any:
    return isinstance(other, (set, frozenset, Keys, Items))


class SetOperators:
    def __or__(self: Any, other: Any) -> Any:
        return self.union(other) if _is_set(other) else NotImplemented

    def __and__(self: Any, other: Any) -> Any:
        if not _is_set(other):
            return NotImplemented
        is_view_of_set = isinstance(self, Keys) and not isinstance(other, Keys)
        return self._shared(other, len(self) < len(other) + is_view_of_set)

    def __sub__(self: Any, other: Any) -> Any:
        return self.difference(other) if _is_set(other) else NotImplemented

    def __xor__(self: Any, other: Any) -> Any:
        return self.symmetric_difference(other) if _is_set(other) else NotImplemented

    def __eq__(self: Any, other: Any) -> Any:
        return _is_set(other) and len(self) == len(other) and self.issubset(other)

    def __le__(self: Any, other: Any) -> Any:
        return self.issubset(other) if _is_set(other) else NotImplemented

    def __lt__(self: Any, other: Any) -> Any:
        return len(self) < len(other) and self.issubset(other) if _is_set(other) else NotImplemented

    def issubset(self: Any, other: Any) -> Any:
        return is_subset(as_table(self), as_table(other))

    def issuperset(self: Any, other: Any) -> Any:
        return is_subset(as_table(other), as_table(self))

    @order_free
    def isdisjoint(self: Any, other: Any) -> Any:
        if are_masks(self, other):
            return not has_bits(self, other, True)
        return not any(key in self for key in other)

    def _selected(self: Any, other: Any, shared: Any) -> Any:
        result = empty(frozenset if isinstance(self, frozenset) else set)
        return add_selected(result, as_table(self), other, shared)

    def _shared(self: Any, other: Any, keeps_own: Any) -> Any:
        """Which of two equal members is kept shows, if they are 1 and True, say."""
        result = empty(frozenset if isinstance(self, frozenset) else set)
        if keeps_own:
            return add_selected(result, as_table(self), as_table(other), True)
        return add_selected(result, as_table(other), as_table(self), True)

    def copy(self: Any) -> Any:
        return self._selected(None, True)

    def union(self: Any, *others: Any) -> Any:
        result = self.copy()
        for other in others:
            result._fill(other)
        return result

    def intersection(self: Any, *others: Any) -> Any:
        if not others:
            return self.copy()
        other = others[0]
        result = self._shared(other, isinstance(other, (set, frozenset)) and len(self) < len(other))
        return result.intersection(*others[1:]) if others[1:] else result

    def difference(self: Any, *others: Any) -> Any:
        if not others:
            return self.copy()
        result = self._selected(as_table(others[0]), False)
        return result.difference(*others[1:]) if others[1:] else result

    def symmetric_difference(self: Any, other: Any) -> Any:
        other = as_table(other)
        return add_selected(self._selected(other, False), other, as_table(self), False)


@models(frozenset)
class FrozensetMethods(Table, SetOperators):
    def _insert(self: Any, key: Any) -> None:
        if are_masks(self):
            set_bit(self, key)
        elif find(self, key, code := bucket(key)) < 0:
            add_entry(self, code, key)

    @order_free
    def _fill(self: Any, keys: Any) -> None:
        if are_masks(self, keys):
            add_bits(self, keys, None, True)
            return
        for key in keys:
            self._insert(key)


@models(set)
class SetMethods(FrozensetMethods):
    def add(self: Any, key: Any) -> None:
        touch(self)
        self._insert(key)

    def update(self: Any, *others: Any) -> None:
        touch(self)
        for other in others:
            self._fill(touching(other, self))

    def discard(self: Any, key: Any) -> None:
        touch(self)
        if (position := position_of(self, key)) >= 0:
            remove_entry(self, position)

    def remove(self: Any, key: Any) -> None:
        touch(self)
        if (position := position_of(self, key)) < 0:
            raise KeyError
        remove_entry(self, position)

    def pop(self: Any) -> Any:
        touch(self)
        if not self:
            raise KeyError
        note_order(self)
        pick(self)
        position = _first(self) if are_masks(self) else size(self) - 1
        key = item_at(self, position)
        remove_entry(self, position)
        return key

    clear = remove_all

    def _become(self: Any, keys: Any) -> Any:
        self.clear()
        return add_selected(self, keys, None, True)

    def difference_update(self: Any, *others: Any) -> None:
        for other in others:
            if is_generator(other):  # It may read the set as that shrinks.
                for key in other:
                    self.discard(key)
            else:
                self._become(self.difference(other))

    def intersection_update(self: Any, *others: Any) -> None:
        self._become(self.intersection(*others))

    def symmetric_difference_update(self: Any, other: Any) -> None:
        self._become(self.symmetric_difference(other))

    def __ior__(self: Any, other: Any) -> Any:
        if not _is_set(other):
            return NotImplemented
        self.update(other)
        return self

    def __iand__(self: Any, other: Any) -> Any:
        return self._become(self & other)

    def __isub__(self: Any, other: Any) -> Any:
        return self._become(self - other)

    def __ixor__(self: Any, other: Any) -> Any:
        return self._become(self ^ other)


@replaces(set)
def set_(keys: Any = ()) -> Any:
    result = empty(set)
    result._fill(keys)
    return result


@replaces(frozenset)
def frozenset_(keys: Any = ()) -> Any:
    result = empty(frozenset)
    result._fill(keys)
    return result


class View:
    _fields = ("table",)
    table: Any

    def __len__(self: Any) -> Any:
        return size(self.table)

    def __iter__(self: Any) -> Any:
        for position in positions(self.table):
            yield self._at(position)

    def __reversed__(self: Any) -> Any:
        yield from reversed(read_ahead(lambda: list(self)))


@abc.KeysView.register
class Keys(View, SetOperators):
    def _at(self: Any, position: Any) -> Any:
        return item_at(self.table, position)

    def __contains__(self: Any, key: Any) -> Any:
        return key in self.table


@abc.ValuesView.register
class Values(View):
    def _at(self: Any, position: Any) -> Any:
        return value_at(self.table, position)


@abc.ItemsView.register
class Items(View, SetOperators):
    def _at(self: Any, position: Any) -> Any:
        return item_at(self.table, position), value_at(self.table, position)
