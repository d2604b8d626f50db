"""The methods of `dict` and its kin."""

from __future__ import annotations

import functools
from collections import Counter, OrderedDict, defaultdict
from typing import Any

from plywise.compiler.codegen.classes import (
    models,
    passes_order_on,
    replaces,
)
from plywise.compiler.prelude.early import default_from
from plywise.compiler.prelude.lists import touching
from plywise.compiler.prelude.primitives import (
    NOTHING,
    at_compile_time,
    empty,
    empty_like,
    flavour_of,
    has_domain,
    is_generator,
    item_at,
    matches,
    note_order,
    pick,
    put_value_at,
    record,
    size,
    touch,
    value_at,
)
from plywise.compiler.prelude.tables import (
    Items,
    Keys,
    Table,
    Values,
    add_entry,
    bucket,
    code_at,
    find,
    position_of,
    remove_all,
    remove_entry,
)


def _pairs(source: Any) -> Any:
    if isinstance(source, dict):
        yield from source.items()
    elif not is_generator(source) and hasattr(source, "keys"):
        for key in source.keys():  # noqa: SIM118
            yield key, source[key]
    else:
        yield from source


def _merged_into(table: Any, first: Any) -> Any:
    """`first | table`, of the class of `table`."""
    result = empty_like(table)
    result._fill(first)
    result._fill(table)
    return result


@models(dict)
class DictMethods(Table):
    def _insert(self: Any, key: Any, value: Any) -> None:
        code = 0 if has_domain(self) else bucket(key)
        if (position := position_of(self, key) if has_domain(self) else find(self, key, code)) < 0:
            add_entry(self, code, key, value)
        else:
            put_value_at(self, position, value)

    def _fill(self: Any, source: Any) -> None:
        for key, value in _pairs(source):
            self._insert(key, value)

    def _absent(self: Any, key: Any) -> Any:
        raise KeyError

    def __getitem__(self: Any, key: Any) -> Any:
        position = position_of(self, key)
        return self._absent(key) if position < 0 else value_at(self, position)

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        touch(self)
        self._insert(key, value)

    def __delitem__(self: Any, key: Any) -> None:
        self.pop(key)

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, dict) or size(self) != size(other):
            return False
        for position in range(size(self)):
            found = position_of(other, item_at(self, position))
            if found < 0 or not matches(value_at(self, position), value_at(other, found)):
                return False
        return True

    def __or__(self: Any, other: Any) -> Any:
        result = self.copy()
        result._fill(other)
        return result

    def __ior__(self: Any, other: Any) -> Any:
        self.update(other)
        return self

    def __reversed__(self: Any) -> Any:
        return reversed(list(self))

    def get(self: Any, key: Any, default: Any = None) -> Any:
        position = position_of(self, key)
        return default if position < 0 else value_at(self, position)

    def setdefault(self: Any, key: Any, default: Any = None) -> Any:
        if (position := position_of(self, key)) >= 0:
            return value_at(self, position)
        self[key] = default
        return default

    def pop(self: Any, key: Any, default: Any = NOTHING) -> Any:
        touch(self)
        if (position := position_of(self, key)) < 0:
            if default is NOTHING:
                raise KeyError
            return default
        value = value_at(self, position)
        remove_entry(self, position)
        return value

    def popitem(self: Any) -> Any:
        if not self:
            raise KeyError
        note_order(self)
        pick(self)
        key = item_at(self, size(self) - 1)
        return key, self.pop(key)

    def update(self: Any, source: Any) -> None:
        touch(self)
        self._fill(touching(source, self))

    clear = remove_all

    @passes_order_on
    def copy(self: Any) -> Any:
        result = empty_like(self)
        note_order(self)
        pick(self)
        for position in range(size(self)):
            add_entry(
                result, code_at(self, position), item_at(self, position), value_at(self, position)
            )
        return result

    def keys(self: Any) -> Any:
        return record(Keys, self)

    def values(self: Any) -> Any:
        return record(Values, self)

    def items(self: Any) -> Any:
        return record(Items, self)


@replaces(dict)
def dict_(source: Any = (), /, **named: Any) -> Any:
    result = empty(dict)
    result._fill(source)
    result._fill(named)
    return result


@replaces(dict.fromkeys)
def fromkeys(keys: Any, value: Any = None) -> Any:
    return {key: value for key in keys}  # noqa: C420


@models(OrderedDict)
class OrderedDictMethods(DictMethods):
    __ror__ = _merged_into

    def __eq__(self: Any, other: Any) -> Any:
        ordered = not isinstance(other, OrderedDict) or list(self) == list(other)
        return DictMethods.__eq__(self, other) and ordered

    def move_to_end(self: Any, key: Any) -> None:
        self[key] = self.pop(key)


@models(defaultdict)
class DefaultdictMethods(DictMethods):
    __ror__ = _merged_into

    def _absent(self: Any, key: Any) -> Any:
        factory = flavour_of(self)
        if factory is None:
            raise KeyError
        value = self[key] = factory()
        return value


def _identity(value: Any) -> Any:
    return value


@functools.lru_cache(maxsize=256, typed=True)
def _always(value: Any) -> Any:
    return functools.partial(_identity, value)


@replaces(defaultdict)
def defaultdict_(factory: Any = None, source: Any = ()) -> Any:
    if is_generator(factory):  # An inner function cannot be stored, but a constant result can.
        factory = at_compile_time(_always, default_from(factory))
    result = empty(defaultdict, 0, factory)
    result._fill(source)
    return result


@models(Counter)
class CounterMethods(DictMethods):
    def _absent(self: Any, key: Any) -> Any:
        return 0

    def _count(self: Any, source: Any, sign: Any) -> None:
        if isinstance(source, dict):
            for key, count in source.items():
                self._add(key, sign * count)
        else:
            for key in source:
                self._add(key, sign)

    def _add(self: Any, key: Any, amount: Any) -> None:
        if (position := position_of(self, key)) >= 0:
            put_value_at(self, position, value_at(self, position) + amount)
        else:
            add_entry(self, 0 if has_domain(self) else bucket(key), key, 0 + amount)

    def update(self: Any, source: Any) -> None:
        touch(self)
        self._count(touching(source, self), 1)

    def subtract(self: Any, source: Any) -> None:
        touch(self)
        self._count(touching(source, self), -1)

    def _combined(self: Any, other: Any, combine: Any) -> Any:
        result = empty(Counter)
        for key in [*self, *other]:
            if (count := combine(self[key], other.get(key, 0))) > 0:
                result._insert(key, count)
        return result

    def __add__(self: Any, other: Any) -> Any:
        return self._combined(other, lambda mine, theirs: mine + theirs)

    def __sub__(self: Any, other: Any) -> Any:
        return self._combined(other, lambda mine, theirs: mine - theirs)

    def __or__(self: Any, other: Any) -> Any:
        return self._combined(other, max) if isinstance(other, Counter) else NotImplemented

    def __and__(self: Any, other: Any) -> Any:
        return self._combined(other, min)

    def _become(self: Any, counts: Any) -> Any:
        self._refill(counts)
        return self

    def __iadd__(self: Any, other: Any) -> Any:
        return self._become(self + other)

    def __isub__(self: Any, other: Any) -> Any:
        return self._become(self - other)

    def __ior__(self: Any, other: Any) -> Any:
        return self._become(self._combined(other, max))

    def __iand__(self: Any, other: Any) -> Any:
        return self._become(self & other)

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, Counter):
            return DictMethods.__eq__(self, other)
        return all(self[key] == other[key] for key in [*self, *other])

    def __le__(self: Any, other: Any) -> Any:
        return all(self[key] <= other[key] for key in [*self, *other])

    def __delitem__(self: Any, key: Any) -> None:
        self.pop(key, None)

    def total(self: Any) -> Any:
        return sum(self.values())

    def elements(self: Any) -> Any:
        for key, count in self.items():
            for _ in range(count):
                yield key

    def most_common(self: Any, count: Any = None) -> Any:
        ranked = sorted(self.items(), key=lambda entry: entry[1], reverse=True)
        return ranked if count is None else ranked[: max(count, 0)]


@replaces(Counter)
def counter(source: Any = (), /, **named: Any) -> Any:
    result = empty(Counter)
    result._count(source, 1)
    result._count(named, 1)
    return result
