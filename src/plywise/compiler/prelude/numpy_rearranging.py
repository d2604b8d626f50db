"""NumPy's functions that add, drop or move cells, and convolution, which finds rows of pieces."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.compiler.codegen.classes import replaces, replaces_named
from plywise.compiler.prelude.ndarrays import (
    check_axis,
    new_array,
    rearranged,
    scalar_class,
    unrounded,
)
from plywise.compiler.prelude.numpy_functions import array, asarray, common_class, concatenate, full
from plywise.compiler.prelude.primitives import (
    as_index,
    at_compile_time,
    cannot_compile,
    give_up,
    is_number,
)


def _row(values: Any) -> Any:
    return asarray([values] if is_number(values) else values).flatten()


def _vector(values: Any) -> Any:
    values = asarray(values)
    if values.ndim != 1:
        cannot_compile("this is native only for arrays of one dimension")
    return values


@replaces(np.append)
def append(arr: Any, values: Any, axis: Any = None) -> Any:
    return (
        concatenate((_row(arr), _row(values))) if axis is None else concatenate((arr, values), axis)
    )


@replaces(np.delete)
def delete(arr: Any, obj: Any, axis: Any = None) -> Any:
    if axis is not None and axis != 0:
        return np.swapaxes(delete(np.swapaxes(arr, 0, axis), obj, 0), 0, axis)
    rows = _row(arr) if axis is None else asarray(arr)
    kept = full(len(rows), True)
    kept[_row(obj) if isinstance(obj, tuple) else obj] = False
    return rows[kept]


@replaces(np.insert)
def insert(arr: Any, obj: Any, values: Any) -> Any:
    cells = _row(arr)
    if not -len(cells) <= obj <= len(cells):
        raise IndexError
    new = array([values] if is_number(values) else values, scalar_class(cells))
    return concatenate((cells[:obj], new, cells[obj:]))


@replaces(np.take)
def take(values: Any, indices: Any) -> Any:
    places = indices if is_number(indices) else asarray(indices)
    if isinstance(places, np.ndarray) and scalar_class(places) is np.bool_:
        cannot_compile("np.take() is given a mask")
    return _row(values)[places]


@replaces(np.repeat)
def repeat(values: Any, repeats: Any) -> Any:
    if repeats < 0:
        raise ValueError
    cells = _row(values)
    return array([cell for cell in cells for _ in range(repeats)], scalar_class(cells))


@replaces(np.tile)
def tile(values: Any, reps: Any) -> Any:
    if reps < 0:
        raise ValueError
    cells = _vector(values)
    return array([cell for _ in range(reps) for cell in cells], scalar_class(cells))


def _swapped(ndim: int, first: int, second: int) -> tuple[int, ...]:
    axes = list(range(ndim))
    axes[first], axes[second] = axes[second], axes[first]
    return tuple(axes)


@replaces(np.swapaxes)
def swapaxes(values: Any, axis1: Any, axis2: Any) -> Any:
    values = asarray(values)
    check_axis(values, axis1)
    check_axis(values, axis2)
    return rearranged(values, at_compile_time(_swapped, values.ndim, axis1, axis2))


@replaces(np.expand_dims)
def expand_dims(values: Any, axis: Any) -> Any:
    values = asarray(values)
    if not -values.ndim - 1 <= axis <= values.ndim:
        give_up("an array has no such axis")
    return values[(slice(None),) * (axis % (values.ndim + 1)) + (None,)]


@replaces(np.stack)
def stack(parts: Any, axis: Any = 0) -> Any:
    return array(parts) if axis == 0 else concatenate([expand_dims(p, axis) for p in parts], axis)


@replaces(np.dstack)
def dstack(parts: Any) -> Any:
    if asarray(parts[0]).ndim != 2:
        cannot_compile("np.dstack() is native only for tables")
    return stack(parts, 2)


@replaces(np.argsort)
def argsort(values: Any, kind: Any = None) -> Any:
    cells = _vector(values)
    order = sorted(range(len(cells)), key=lambda position: cells[position])
    for rank in range(len(order)):
        cell = cells[order[rank]]
        if cell != cell or (kind != "stable" and rank and cell == cells[order[rank - 1]]):
            give_up("np.argsort() meets NaN, or a tie without kind='stable'")
    return array(order, np.int64)


@replaces(np.ravel_multi_index)
def ravel_multi_index(multi_index: Any, dims: Any) -> Any:
    position = 0
    for place, side in zip(multi_index, dims, strict=True):
        if not 0 <= as_index(place) < side:
            raise ValueError
        position = position * int(side) + int(place)
    return np.int64(position)


def _span(side: Any, width: Any, mode: Any) -> Any:
    """Where the result starts in the full convolution, and its length."""
    if side == 0 or width == 0 or (mode != "full" and width > side):
        give_up("a convolution's kernel is empty, or larger than the array")
    if mode == "full":
        return 0, side + width - 1
    if mode == "same":
        return (width - 1) // 2, side
    if mode != "valid":
        raise ValueError
    return width - 1, side - width + 1


@replaces_named("scipy.signal", "convolve2d")
def convolve2d(in1: Any, in2: Any, mode: Any = "full") -> Any:
    cells, kernel = unrounded(asarray(in1)), unrounded(asarray(in2))
    cls = at_compile_time(common_class, scalar_class(cells), scalar_class(kernel))
    if cls is np.bool_ or cls is np.float32:
        cannot_compile("a convolution of two masks, or of float32, has no native form", "Use ints.")
    (rows, columns), (height, width) = cells.shape, kernel.shape
    (top, down), (left, across) = _span(rows, height, mode), _span(columns, width, mode)
    result = new_array((down, across), cls)
    for row in range(top, top + down):
        for column in range(left, left + across):
            total = cls(0)
            for up in range(max(row - rows + 1, 0), min(row + 1, height)):
                for back in range(max(column - columns + 1, 0), min(column + 1, width)):
                    total = total + cells[row - up, column - back] * kernel[up, back]
            result[row - top, column - left] = total
    return result


@replaces(np.convolve)
def convolve(first: Any, second: Any, mode: Any = "full") -> Any:
    first, second = _vector(first)[None], _vector(second)[None]
    if first.size < second.size:
        return convolve2d(second, first, mode)[0]
    return convolve2d(first, second, mode)[0]
