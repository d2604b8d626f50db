"""128 bits that stand for a value: for keys, and for the arguments of a cached function."""

from __future__ import annotations

from collections import deque
from typing import Any

import numpy as np

from plywise.compiler.codegen import hashing
from plywise.compiler.codegen.classes import by_class, order_free, primitive
from plywise.compiler.codegen.hashing import SEEDS
from plywise.compiler.prelude.ndarrays import Bytes
from plywise.compiler.prelude.primitives import (
    at_compile_time,
    cannot_compile,
    is_number,
    is_short_tuple,
    is_symbol,
    kept_apart,
    map_items,
)
from plywise.core.draws import Deck
from plywise.runtime.buckets import MASK, compared_fields

absorb = primitive(hashing.absorb_scalar)


def digest(value: Any) -> Any:
    return _absorbed(value, SEEDS)


@by_class
def _absorbed(value: Any, key: Any) -> Any:
    if is_symbol(value) and isinstance(value, int):  # An IntEnum's member equals its number.
        return absorb(key, int(value))
    if is_number(value) or (is_symbol(value) and not isinstance(value, str)):
        return absorb(key, value)
    if isinstance(value, (set, frozenset, dict)):
        return absorb(
            _absorbed(_unordered(value.items() if isinstance(value, dict) else value), key), -1
        )
    if isinstance(value, complex):
        return _absorbed((value.real, value.imag), key)
    if isinstance(value, Bytes):
        return _absorbed(value.cells, key)
    if isinstance(value, np.ndarray):
        return _absorbed_all(value.flat, _absorbed(value.shape, key))
    if isinstance(value, str):
        return _absorbed_all((ord(letter) for letter in value), absorb(key, -2))
    if is_short_tuple(value):
        return _absorbed_all(kept_apart(value), absorb(key, -3))
    if isinstance(value, (list, tuple, deque, bytearray, bytes, Deck)):
        return _absorbed_all(value, absorb(key, -3))
    names = at_compile_time(compared_fields, type(value))
    if names is None:
        cannot_compile("key() holds an object that is compared by identity", "Use tuples.")
    return _absorbed(map_items(lambda name: getattr(value, name), names), key)


def _absorbed_all(items: Any, key: Any) -> Any:
    count = 0
    for item in items:
        key, count = _absorbed(item, key), count + 1
    return absorb(key, count)


@order_free
def _unordered(items: Any) -> Any:
    first = second = 0
    for item in items:
        own_first, own_second = absorb(_absorbed(item, SEEDS), 0)
        first, second = first + own_first & MASK, second + own_second & MASK
    return first, second
