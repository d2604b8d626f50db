"""Copying and comparing whatever a game keeps in its attributes."""

from __future__ import annotations

import contextlib
import copy
import enum
import functools
import hashlib
import io
import itertools
import logging
import marshal
import pathlib
import random
import re
import sys
import types
from collections import defaultdict, deque
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar

T = TypeVar("T")

LIBRARY_SLOTS = ("_plywise_history", "_plywise_origin")
"""What Plywise itself keeps on a game. It is no part of the position."""
CACHE_SLOT = "_plywise_cache"

SCALARS = frozenset({int, float, bool, str, bytes, type(None), complex, range, Fraction, Decimal})


class Shared:
    """A table that never changes, so that all copies of a position can hold the same one."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Shared:
        return self


_SHARED = (
    Shared,
    enum.Enum,
    type,
    types.FunctionType,
    types.BuiltinFunctionType,
    types.ModuleType,
    io.IOBase,
    logging.Logger,
    pathlib.PurePath,
    re.Pattern,
)


def is_atom(value: object) -> bool:
    """Whether copies of a position share this value. A bare `object()` is a sentinel."""
    return type(value) in SCALARS or type(value) is object or isinstance(value, _SHARED)


def compares_by_identity(cls: Any) -> bool:
    return bool(cls.__eq__ is object.__eq__)


def is_array(value: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.ndarray)


def is_numpy_scalar(value: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.generic)


@functools.lru_cache(maxsize=512)
def slot_names(cls: type) -> tuple[str, ...]:
    return tuple(
        name
        for base in reversed(cls.__mro__)
        for name, member in vars(base).items()
        if isinstance(member, types.MemberDescriptorType)
        and name not in (*LIBRARY_SLOTS, CACHE_SLOT)
    )


@functools.lru_cache(maxsize=512)
def is_plain_class(cls: type) -> bool:
    return (
        cls is not object
        and not issubclass(cls, _SHARED)
        and all(
            base is object or base is types.SimpleNamespace or _is_written_in_python(base)
            for base in cls.__mro__
        )
    )


def _is_written_in_python(cls: type) -> bool:
    heap_type, immutable_type = 1 << 9, 1 << 8
    own_new = vars(cls).get("__new__")
    return (
        cls.__flags__ & (heap_type | immutable_type) == heap_type
        and not isinstance(own_new, types.BuiltinFunctionType)
        and type(cls).__name__ not in ("pybind11_type", "nb_type")
    )


def is_plain_object(value: object) -> bool:
    """Whether the value's attributes are all there is to it."""
    cls: type = type(value)
    return not is_atom(value) and is_plain_class(cls)


def attributes(thing: object) -> dict[str, Any]:
    """An object's own attributes, from its `__dict__` and its slots. Do not change the result."""
    own: dict[str, Any] = getattr(thing, "__dict__", {})
    cls: type = type(thing)
    slots = slot_names(cls)
    if not slots or isinstance(thing, types.SimpleNamespace):
        return own
    return {name: getattr(thing, name) for name in slots if hasattr(thing, name)} | own


def own_attributes(game: object) -> dict[str, Any]:
    """Without those in which Plywise keeps a move that is half played, or a round's moves."""
    return {n: value for n, value in attributes(game).items() if not n.startswith("_plywise_")}


def is_generated(function: Any) -> bool:
    """Whether `dataclass` wrote it."""
    function = getattr(function, "__wrapped__", function)
    return hasattr(function, "__code__") and function.__code__.co_filename == "<string>"


def clone(value: T, memo: dict[int, Any] | None = None) -> T:
    """`copy.deepcopy`, several times faster on the data that games hold."""
    result: T = _clone(value, {} if memo is None else memo)
    return result


def _clone(value: Any, memo: dict[int, Any]) -> Any:
    cls: Any = type(value)
    if cls in SCALARS:
        return value
    if id(value) in memo:
        return memo[id(value)]
    twin: Any
    if cls is list:
        twin = memo[id(value)] = value[:]
        if not SCALARS.issuperset(map(type, value)):
            for index, item in enumerate(value):  # Rows of a board are most of all copying.
                if (
                    type(item) is list
                    and id(item) not in memo
                    and SCALARS.issuperset(map(type, item))
                ):
                    twin[index] = memo[id(item)] = item[:]
                elif type(item) not in SCALARS:
                    twin[index] = _clone(item, memo)
    elif cls is tuple or cls is frozenset:
        if SCALARS.issuperset(map(type, value)):
            return value
        twin = memo[id(value)] = cls([_clone(item, memo) for item in value])
    elif cls is dict and SCALARS.issuperset(map(type, itertools.chain(value, value.values()))):
        twin = memo[id(value)] = value.copy()
    elif cls is dict:
        twin = memo[id(value)] = {}
        for key, item in value.items():
            twin[_clone(key, memo)] = item if type(item) in SCALARS else _clone(item, memo)
    elif cls is set:
        plain = SCALARS.issuperset(map(type, value))
        twin = memo[id(value)] = value.copy() if plain else {_clone(item, memo) for item in value}
    elif isinstance(value, tuple) and hasattr(cls, "_make") and not attributes(value):
        twin = memo[id(value)] = tuple.__new__(cls, [_clone(item, memo) for item in value])
    elif not _copies_plainly(cls) and is_atom(value):
        return value
    elif _copies_plainly(cls):
        twin = memo[id(value)] = object.__new__(cls)
        for name, item in attributes(value).items():
            object.__setattr__(twin, name, item if type(item) in SCALARS else _clone(item, memo))
    else:
        twin = copy.deepcopy(value, memo)
    return twin


@functools.lru_cache(maxsize=512)
def _copies_plainly(cls: type) -> bool:
    hooks = ("__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__")
    custom = any(hook in vars(base) for base in cls.__mro__[:-1] for hook in hooks)
    return is_plain_class(cls) and not custom


def freeze(value: Any, ordered: bool = False, _open: tuple[int, ...] = ()) -> Any:
    """Nested tuples of scalars that are equal, and print alike, when the values are equal.

    With `ordered`, dicts that differ only in their order differ too.
    """
    cls = type(value)
    if cls in SCALARS:
        return value
    if isinstance(value, enum.Enum):
        return freeze(value.value) if isinstance(value, int | str) else (cls.__name__, value.name)
    if id(value) in _open:
        return ("cycle", _open.index(id(value)))
    inside = (*_open, id(value))
    if isinstance(value, list | tuple | deque | bytearray):
        if SCALARS.issuperset(map(type, value)):
            return tuple(value)
        return tuple([freeze(item, ordered, inside) for item in value])
    if isinstance(value, set | frozenset):
        return ("set", *sorted((freeze(item, ordered, inside) for item in value), key=repr))
    if isinstance(value, dict | defaultdict):
        entries = [freeze(entry, ordered, inside) for entry in value.items()]
        return ("dict", *(entries if ordered else sorted(entries, key=repr)))
    if is_numpy_scalar(value):
        return value.item()
    if is_array(value):
        if value.dtype.hasobject:
            return freeze(value.tolist(), ordered, inside)
        return (value.shape, value.dtype.str, value.tobytes())
    if is_atom(value):
        return (cls.__name__, id(value))
    if isinstance(value, random.Random):
        return value.getstate()
    if isinstance(value, types.MethodType):
        return (id(value.__func__), freeze(value.__self__, ordered, inside))
    if is_plain_object(value):
        fields = sorted(attributes(value).items())
        return (cls.__name__, *[(name, freeze(item, ordered, inside)) for name, item in fields])
    return _freeze_foreign(value, ordered, inside)


def _freeze_foreign(value: Any, ordered: bool, inside: tuple[int, ...]) -> Any:
    """An object written in C shows its contents only through the pickling protocol."""
    try:
        recipe = value.__reduce_ex__(4)
    except TypeError:
        return (type(value).__name__, id(value))
    if isinstance(recipe, str):
        return recipe
    _, arguments, *rest = recipe
    contents = [list(part) if hasattr(part, "__next__") else part for part in rest]
    return (type(value).__name__, freeze([arguments, contents], ordered, inside))


def digest(value: object, ordered: bool = False) -> bytes:
    """128 bits that stand for a value within one process."""
    return hashlib.blake2b(ascii(freeze(value, ordered)).encode(), digest_size=16).digest()


LARGE = 2000
"""A value with this many parts is a table: too costly to copy or freeze at every move."""


def is_large(value: object) -> bool:
    waiting, seen, count = [value], set(), 0
    while waiting and count < LARGE:
        item: Any = waiting.pop()
        if is_atom(item) or id(item) in seen:
            continue
        seen.add(id(item))
        if is_array(item):
            count += item.size
        elif isinstance(item, list | tuple | set | frozenset | dict | deque):
            count += len(item)
            if count < LARGE:
                waiting.extend(item.values() if isinstance(item, dict) else item)
        elif is_plain_object(item):
            waiting.append(list(attributes(item).values()))
    return count >= LARGE


def table_digest(table: Any) -> object:
    """As `digest`, at a speed that suits a word list."""
    if isinstance(table, set | frozenset) and SCALARS.issuperset(map(type, table)):
        return len(table), hash(frozenset(table))
    with contextlib.suppress(ValueError):
        if type(table) in (list, tuple) and not any(isinstance(item, dict) for item in table):
            return hashlib.blake2b(marshal.dumps(table, 2), digest_size=16).digest()
    return digest(table)


class Snapshot:
    """Remembers a value, to tell later whether it, or another, still equals it."""

    def __init__(self, value: object) -> None:
        self._large = is_large(value)
        self._kept = clone(value) if self._large else self._describe(value)

    @staticmethod
    def _describe(value: object) -> tuple[type, str]:
        return type(value), repr(freeze(value, ordered=True))

    def matches(self, value: Any) -> bool:
        return (
            tables_equal(value, self._kept) if self._large else self._describe(value) == self._kept
        )


def tables_equal(first: Any, second: Any) -> bool:
    """Equality of large values, at the speed of `==` where that has an answer."""
    if type(first) is not type(second):
        return False
    try:
        if first is second or (not is_array(first) and first == second):
            return True
    except ValueError:  # Arrays inside it do not compare to one answer.
        pass
    return bool(freeze(first) == freeze(second))
