"""Iterables side by side. A generator drives its consumer, so only one column can be lazy."""

from __future__ import annotations

import itertools
from collections import deque
from typing import Any

import numpy as np

from plywise.compiler.codegen.classes import by_class, replaces
from plywise.compiler.prelude.builtins import Cursor
from plywise.compiler.prelude.early import read_ahead
from plywise.compiler.prelude.primitives import as_run as as_tuple
from plywise.compiler.prelude.primitives import (
    cannot_compile,
    empty,
    is_constant,
    is_generator,
    item_at,
    map_items,
    push,
    size,
)

_SEQUENCES = (list, tuple, str, range, bytes, bytearray, deque, np.ndarray)


@by_class
def indexable(items: Any) -> Any:
    """Something with `len` and `[]` that holds the same items."""
    return items if isinstance(items, _SEQUENCES) else list(items)


def _is_lazy(column: Any) -> Any:
    return is_generator(column) or isinstance(column, Cursor)


def _has_lazy(columns: Any) -> Any:
    return len(columns) > 0 and (_is_lazy(columns[0]) or _has_lazy(columns[1:]))


@replaces(zip)
def zip_(*columns: Any, strict: Any = False) -> Any:
    if not columns:
        return iter(())
    if is_constant(strict) and not strict and not _is_lazy(columns[0]) and _has_lazy(columns):
        return _prefixed(columns[0], zip_(*columns[1:]))
    if any(map_items(lambda column: isinstance(column, Cursor), columns[1:])):
        cannot_compile("an iterator is zipped with another, or strictly", "Index the list instead.")
    return _zipped(columns[0], columns[1:], strict)


def _prefixed(column: Any, rows: Any) -> Any:
    """The column is asked first, so no row is drawn once it has ended."""
    items = read_ahead(lambda: indexable(column))
    if len(items) == 0:
        return
    item = items[0]
    for following, row in enumerate(rows, 1):
        yield (item, *row)
        if following >= len(items):
            return
        item = items[following]


def _zipped(first: Any, columns: Any, strict: Any) -> Any:
    others = read_ahead(lambda: map_items(indexable, columns))
    position = 0
    for item in first:
        if any(position >= len(other) for other in others):
            if strict:
                raise ValueError
            return
        yield (item, *map_items(lambda other: other[position], others))  # noqa: B023
        position += 1
    if strict and any(position != len(other) for other in others):
        raise ValueError


@replaces(zip, starred=True)
def transposed(rows: Any, strict: Any = False) -> Any:
    rows = [indexable(row) for row in rows]
    if strict and any(len(row) != len(rows[0]) for row in rows):
        raise ValueError
    return _columns_of(rows)


def _columns_of(rows: Any) -> Any:
    for position in range(min([len(row) for row in rows], default=0)):
        column = empty(list, size(rows))
        for number in range(size(rows)):
            push(column, item_at(rows, number)[position])
        yield as_tuple(column, tuple)


@replaces(map)
def map_(function: Any, *columns: Any) -> Any:
    if len(columns) == 1:
        return (function(item) for item in columns[0])
    return (function(*row) for row in zip(*columns))  # noqa: B905


@replaces(itertools.zip_longest)
def zip_longest(*columns: Any, fillvalue: Any = None) -> Any:
    lists = read_ahead(lambda: map_items(list, columns))
    for position in range(max(map_items(len, lists))):
        yield map_items(lambda each: each[position] if position < len(each) else fillvalue, lists)  # noqa: B023
