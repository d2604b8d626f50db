"""The methods of NumPy arrays."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.compiler.codegen import arrays
from plywise.compiler.codegen.classes import by_class, models, primitive
from plywise.compiler.prelude.builtins import is_round
from plywise.compiler.prelude.primitives import (
    NOTHING,
    at_compile_time,
    cannot_compile,
    give_up,
    is_short_tuple,
    map_cells,
    map_items,
    must_be_exact,
    record,
)

_BLOCK = 128
_FLOAT32_REACH = 1 << 12

new_array = primitive(arrays.empty)
fill = primitive(arrays.fill)
rearranged = primitive(arrays.rearranged)
restrided = primitive(arrays.restrided)
strides_of = primitive(arrays.strides)
read_only = primitive(arrays.read_only)
laid_out_like = primitive(arrays.laid_out_like)
lies_by_rows = primitive(arrays.lies_by_rows)
is_written = primitive(arrays.is_written)
scalar_class = primitive(lambda code, array: code.constant(np.dtype(array.type.dtype).type))


def axes_with_last(ndim: int, axis: int) -> tuple[int, ...]:
    return (*(each for each in range(ndim) if each != axis % ndim), range(ndim)[axis])


def sum_class(cls: Any) -> Any:
    return type(np.ones(1, cls).sum())


def _reversed_axes(ndim: int) -> tuple[int, ...]:
    return tuple(reversed(range(ndim)))


def indices(shape: Any) -> Any:
    """Every index of an array of this shape, in C order."""
    if len(shape) == 0:
        yield ()
    elif len(shape) == 1:
        for last in range(shape[0]):
            yield (last,)
    else:
        for first in range(shape[0]):
            for rest in indices(shape[1:]):
                yield (first, *rest)


def check_axis(array: Any, axis: Any) -> None:
    if not -array.ndim <= axis < array.ndim:
        give_up("an array has no such axis")


def reduced(array: Any, axis: Any, cls: Any, reduce: Any) -> Any:
    """`reduce` on all the cells, or on each line of them along an axis."""
    if axis is None:
        return reduce(array)
    if isinstance(axis, tuple):
        return reduced_in_turn(array, at_compile_time(_last_first, array.ndim, axis), cls, reduce)
    check_axis(array, axis)
    if array.ndim == 1:
        return reduce(array)
    lines = rearranged(array, at_compile_time(axes_with_last, array.ndim, axis))
    result = new_array(lines.shape[:-1], cls)
    for index in indices(result.shape):
        result[index] = reduce(lines[index])
    return result


def _last_first(ndim: int, axes: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(sorted((range(ndim)[axis] for axis in axes), reverse=True))


def reduced_in_turn(array: Any, axes: Any, cls: Any, reduce: Any) -> Any:
    result = reduced(array, axes[0], cls, reduce)
    return reduced_in_turn(result, axes[1:], cls, reduce) if axes[1:] else result


def _total(array: Any) -> Any:
    cls = at_compile_time(sum_class, scalar_class(array))
    total = cls(0)
    for cell in array.flat:
        total = total + cls(cell)
    return total


def _float_total(array: Any) -> Any:
    """Up to a block, in NumPy's order: eight sums that take turns, and then the cells left over."""
    if not (array.size <= _BLOCK and _is_one_row(array)):
        return _total(unrounded(array))
    cells = array if array.ndim == 1 else array.ravel()
    whole = len(cells) - len(cells) % 8
    a = b = c = d = e = f = g = h = scalar_class(array)(0)
    for position in range(whole):
        a, b, c, d, e, f, g, h = b, c, d, e, f, g, h, a + cells[position]
    total = ((a + b) + (c + d)) + ((e + f) + (g + h))
    for position in range(whole, len(cells)):
        total = total + cells[position]
    return total


def _is_one_row(array: Any) -> Any:
    return array.ndim == 1 or (lies_by_rows(array) and array._is_contiguous())


def _holds_floats(array: Any) -> Any:
    return scalar_class(array) in (np.float32, np.float64)


def unrounded(array: Any) -> Any:
    """The array, if its cells add up to the same in any order, as NumPy's order is not known."""
    if _holds_floats(array) and must_be_exact():
        reach = 0.0
        for cell in array.flat:
            reach += abs(float(cell))
            if not is_round(float(cell)) or (array.itemsize == 4 and reach > _FLOAT32_REACH):
                give_up("NumPy adds floats in an order of its own, and these would round")
    return array


def _any(array: Any) -> Any:
    found = np.False_
    for cell in array.flat:  # With no early exit, the loop is a few vector instructions.
        found = found | (cell != 0)
    return found


def _best(array: Any, largest: Any) -> Any:
    """The first extreme cell and its flat position. NaN beats everything, as in NumPy."""
    best, where = NOTHING, 0
    for position, cell in enumerate(array.flat):
        if best is NOTHING or (best == best and not (cell <= best if largest else cell >= best)):
            best, where = cell, position
    if best is NOTHING:
        raise ValueError
    return best, np.int64(where)


@by_class
def _as_indices(part: Any, side: Any) -> Any:
    array = np.asarray(part)
    if array.ndim != 1:
        cannot_compile("an array is indexed by an array of several dimensions")
    if scalar_class(array) is not np.bool_:
        return array
    if len(array) != side:
        raise IndexError
    return array.nonzero()[0]


def selected(array: Any, index: Any) -> Any:
    """The basic indices that an index by a mask, or by lists of positions, stands for."""
    if isinstance(index, np.ndarray) and scalar_class(index) is np.bool_:
        if index.shape != array.shape[: index.ndim]:
            raise IndexError
        return [place for place in indices(index.shape) if index[place]]
    parts = index if is_short_tuple(index) else (index,)
    if isinstance(index, tuple) and not is_short_tuple(index):
        cannot_compile(
            "an array is indexed by a tuple of unknown length", "Write array[row, column]."
        )
    if any(map_items(lambda part: isinstance(part, slice) or part is None, parts)):
        cannot_compile("an array is indexed by both a slice and a list", "Index it in two steps.")
    if len(parts) > array.ndim:
        raise IndexError
    columns = map_items(
        lambda part, side: part if np.isscalar(part) else _as_indices(part, side),
        parts,
        array.shape[: len(parts)],
    )
    lengths = [len(column) for column in columns if not np.isscalar(column)]
    if min(lengths) != max(lengths):
        give_up("an array is indexed by lists of different lengths")
    return [
        map_items(lambda column: column if np.isscalar(column) else column[position], columns)  # noqa: B023
        for position in range(lengths[0])
    ]


def _evenly_spaced(sides: Any, strides: Any) -> Any:
    if len(sides) < 2:
        return True
    joins = sides[0] == 1 or sides[1] == 1 or strides[0] == strides[1] * sides[1]
    return joins and _evenly_spaced(sides[1:], strides[1:])


def _check_is_view(array: Any) -> None:
    if is_written(array) and not lies_by_rows(array):
        give_up("NumPy may copy this array to reshape it, and it is written to")


def _index_length(index: Any) -> Any:
    if isinstance(index, np.ndarray) and scalar_class(index) is np.bool_:
        return index.ndim
    return len(index) if is_short_tuple(index) else 1


class Bytes:
    """What `tobytes` gives, as far as a key needs it."""

    _fields = ("cells",)
    cells: Any

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, Bytes):
            cannot_compile("bytes have no native form")
        if self.cells and other.cells and type(self.cells[0]) is not type(other.cells[0]):
            give_up("the bytes of arrays of two dtypes are compared")
        return self.cells == other.cells


@models(np.ndarray)
class ArrayMethods:
    __getitem__ = primitive(arrays.get_item)
    __setitem__ = primitive(arrays.set_item)
    shape = property(primitive(arrays.shape))

    @property
    def ndim(self: Any) -> Any:
        return len(self.shape)

    @property
    def size(self: Any) -> Any:
        return math.prod(self.shape)

    @property
    def dtype(self: Any) -> Any:
        return at_compile_time(np.dtype, scalar_class(self))

    @property
    def itemsize(self: Any) -> Any:
        return self.dtype.itemsize

    @property
    def T(self: Any) -> Any:  # noqa: N802
        return rearranged(self, at_compile_time(_reversed_axes, self.ndim))

    @property
    def flat(self: Any) -> Any:
        return (self[index] for index in indices(self.shape))

    def __len__(self: Any) -> Any:
        if self.ndim == 0:
            raise TypeError
        return self.shape[0]

    def __int__(self: Any) -> Any:
        return int(self._as_scalar())

    def __float__(self: Any) -> Any:
        return float(self._as_scalar())

    def __index__(self: Any) -> Any:
        return self._as_scalar()

    def _as_scalar(self: Any) -> Any:
        if self.ndim:
            give_up("an array with axes is used as a number")
        return self[()]

    def __iter__(self: Any) -> Any:
        return (self[position] for position in range(len(self)))

    def __reversed__(self: Any) -> Any:
        return iter(self[::-1])

    def __bool__(self: Any) -> Any:
        if self.size != 1:
            raise ValueError
        return bool(self.any())

    def __contains__(self: Any, value: Any) -> Any:
        return (self == value).any()

    def __abs__(self: Any) -> Any:
        return map_cells(abs, self)

    def _gather(self: Any, index: Any) -> Any:
        if isinstance(index, np.ndarray) and index.ndim > 1 and scalar_class(index) is not np.bool_:
            return self[index.flatten()].reshape(index.shape + self.shape[1:])
        places = selected(self, index)
        result = new_array((len(places), *self.shape[_index_length(index) :]), scalar_class(self))
        for position, place in enumerate(places):
            result[position] = self[place]
        return result

    def _scatter(self: Any, index: Any, values: Any) -> None:
        places = selected(self, index)
        spread = new_array((len(places), *self.shape[_index_length(index) :]), scalar_class(self))
        spread[...] = values
        for position, place in enumerate(places):
            self[place] = spread[position]

    def astype(self: Any, dtype: Any) -> Any:
        result = new_array(self.shape, dtype)
        fill(result, self)
        return laid_out_like(result, self)

    def copy(self: Any) -> Any:
        result = new_array(self.shape, scalar_class(self))
        fill(result, self)
        return result

    def fill(self: Any, value: Any) -> None:
        self[...] = value

    def item(self: Any, *index: Any) -> Any:
        if not index and self.size != 1:
            raise ValueError
        return (self[index] if len(index) == self.ndim else self.flatten()[(*index, 0)[0]]).item()

    def tobytes(self: Any) -> Any:
        return record(Bytes, tuple(self.flat))

    def tolist(self: Any) -> Any:
        return [part.tolist() for part in self]

    def transpose(self: Any, *axes: Any) -> Any:
        if not axes:
            return self.T
        return rearranged(self, axes[0] if isinstance(axes[0], tuple) else axes)

    def flatten(self: Any) -> Any:
        return restrided(self.copy(), 0, (self.size,), (1,))

    def ravel(self: Any) -> Any:
        if not self._is_contiguous():
            return self.flatten()
        _check_is_view(self)
        return restrided(self, 0, (self.size,), (1,))

    def _is_contiguous(self: Any) -> Any:
        step, contiguous = 1, True
        for side, stride in map_items(lambda *pair: pair, self.shape, strides_of(self))[::-1]:
            contiguous = contiguous and (side == 1 or stride == step)
            step *= side
        return contiguous

    def reshape(self: Any, *shape: Any) -> Any:
        given = shape[0] if isinstance(shape[0], tuple) else shape
        known = abs(math.prod(given))
        sides = map_items(lambda side: self.size // max(known, 1) if side == -1 else side, given)
        if math.prod(sides) != self.size or min(sides) < 0 or given.count(-1) > 1:
            raise ValueError
        cells = self
        if self._is_contiguous():
            _check_is_view(self)
        else:
            # NumPy copies when leading axes with gaps are merged. In other cases it may not.
            merged = max(self.ndim - len(sides) + 1, 1)
            if sides[1:] != self.shape[merged:] or _evenly_spaced(
                self.shape[:merged], strides_of(self)[:merged]
            ):
                give_up("a view with gaps is reshaped")
            cells = self.copy()
        return restrided(cells, 0, sides, strides_of(new_array(sides, np.bool_)))

    def diagonal(self: Any, offset: Any = 0) -> Any:
        if self.ndim != 2:
            cannot_compile("a diagonal beyond two dimensions has no native form")
        (rows, columns), (down, across) = self.shape, strides_of(self)
        top, left = max(-offset, 0), max(offset, 0)
        length = max(min(rows - top, columns - left), 0)
        return read_only(restrided(self, top * down + left * across, (length,), (down + across,)))

    def trace(self: Any, offset: Any = 0) -> Any:
        return self.diagonal(offset).sum()

    def sum(self: Any, axis: Any = None) -> Any:
        if _holds_floats(self) and (axis is None or self.ndim == 1):
            return reduced(self, axis, scalar_class(self), _float_total)
        cls = at_compile_time(sum_class, scalar_class(self))
        return reduced(unrounded(self), axis, cls, _total)

    def prod(self: Any, axis: Any = None) -> Any:
        cls = at_compile_time(sum_class, scalar_class(self))
        if _holds_floats(self) and must_be_exact() and not _is_one_row(self):
            give_up("NumPy multiplies floats in an order of its own")
        return reduced(self, axis, cls, lambda line: math.prod(line.flat, start=cls(1)))

    def mean(self: Any, axis: Any = None) -> Any:
        floats = self if scalar_class(self) is np.float32 else self.astype(np.float64)
        return floats.sum(axis) / (self.size if axis is None else self.shape[axis])

    def cumsum(self: Any) -> Any:
        result = self.flatten().astype(at_compile_time(sum_class, scalar_class(self)))
        for position in range(1, len(result)):
            result[position] += result[position - 1]
        return result

    def any(self: Any, axis: Any = None) -> Any:
        return reduced(self, axis, np.bool_, _any)

    def all(self: Any, axis: Any = None) -> Any:
        return ~(self == 0).any(axis)

    def max(self: Any, axis: Any = None) -> Any:
        return reduced(self, axis, scalar_class(self), lambda line: _best(line, True)[0])

    def min(self: Any, axis: Any = None) -> Any:
        return reduced(self, axis, scalar_class(self), lambda line: _best(line, False)[0])

    def argmax(self: Any, axis: Any = None) -> Any:
        return reduced(self, axis, np.int64, lambda line: _best(line, True)[1])

    def argmin(self: Any, axis: Any = None) -> Any:
        return reduced(self, axis, np.int64, lambda line: _best(line, False)[1])

    def clip(self: Any, low: Any = None, high: Any = None) -> Any:
        return np.clip(self, low, high)

    def dot(self: Any, other: Any) -> Any:
        return np.dot(self, other)

    def nonzero(self: Any) -> Any:
        places = np.argwhere(self)
        return map_items(
            lambda axis: places[:, axis], at_compile_time(_reversed_axes, self.ndim)[::-1]
        )

    def sort(self: Any) -> None:
        self[...] = np.sort(self)
