"""NumPy's everyday functions."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from plywise.compiler.codegen import arrays
from plywise.compiler.codegen.classes import by_class, primitive, replaces
from plywise.compiler.prelude.ndarrays import (
    axes_with_last,
    check_axis,
    fill,
    indices,
    laid_out_like,
    new_array,
    read_only,
    rearranged,
    restrided,
    scalar_class,
    strides_of,
    unrounded,
)
from plywise.compiler.prelude.primitives import (
    as_float,
    at_compile_time,
    c_function,
    cannot_compile,
    cast,
    give_up,
    is_number,
    is_short_tuple,
    map_cells,
    map_items,
    must_be_exact,
)

nested_dtype = primitive(arrays.nested_dtype)


def common_class(*classes: Any) -> Any:
    """What NumPy promotes to. Python's own numbers give way to its scalars."""
    samples = (cls(1) if issubclass(cls, np.generic | float | bool) else 1 for cls in classes)
    return np.result_type(*samples).type


def _float_class(cls: Any) -> Any:
    return type(np.sqrt(cls(1)))


def _promoted(first: Any, second: Any) -> Any:
    return at_compile_time(common_class, type(first), type(second))


@replaces(np.isscalar)
def isscalar(value: Any) -> Any:
    return isinstance(value, (int, float, str, np.generic))


def _nested_shape(nested: Any, depth: Any) -> Any:
    if isinstance(nested, np.ndarray):
        return nested.shape
    if depth == 1:
        return (len(nested),)
    if not nested:
        give_up("an array is made from an empty list of rows")
    return (len(nested), *_nested_shape(nested[0], depth - 1))


@by_class
def _copy_in(nested: Any, target: Any) -> None:
    if len(nested) != len(target):
        raise ValueError
    for position, item in enumerate(nested):
        if isinstance(item, str):
            give_up("a NumPy array is made of strings")
        if target.ndim == 1:
            target[position] = item
        else:
            _copy_in(item, target[position])


@by_class
def _has_cell_of(nested: Any, cls: Any) -> Any:
    if isinstance(nested, np.ndarray):
        return scalar_class(nested) is cls
    if isinstance(nested, bytearray):
        return cls is np.uint8
    if isinstance(nested, (int, float, np.generic)):
        return _promoted(nested, nested) is cls
    if isinstance(nested, str):
        give_up("a NumPy array is made of strings")
    for item in nested:
        if _has_cell_of(item, cls):
            return True
    return len(nested) == 0 and cls is np.float64


def _check_dtype(nested: Any, cls: Any) -> None:
    """NumPy goes by the cells that are there, and `nested_dtype` by all that might be."""
    if not _has_cell_of(nested, cls):
        give_up("an array is made from a list that is empty, or whose kinds of number vary")


@replaces(np.array, np.copy)
@by_class
def array(nested: Any, dtype: Any = None) -> Any:
    if isinstance(nested, np.ndarray):
        return nested.astype(scalar_class(nested) if dtype is None else dtype)
    if isinstance(nested, range):
        return array(list(nested), dtype)
    cls, depth = nested_dtype(nested)
    if depth == 0:
        return full((), nested, dtype)
    if dtype is None:
        _check_dtype(nested, cls)
    result = new_array(_nested_shape(nested, depth), cls if dtype is None else dtype)
    _copy_in(nested, result)
    return result


@replaces(np.asarray)
@by_class
def asarray(nested: Any, dtype: Any = None) -> Any:
    if isinstance(nested, np.ndarray) and (dtype is None or nested.dtype == dtype):
        return nested
    return array(nested, dtype)


@replaces(np.fromiter)
def fromiter(items: Any, dtype: Any) -> Any:
    return array(list(items), dtype)


@replaces(np.full)
def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    result = new_array(shape, _promoted(fill_value, fill_value) if dtype is None else dtype)
    fill(result, fill_value)
    return result


def _filled(original: Any, like: Any, value: int) -> None:
    @replaces(original)
    def make(shape: Any, dtype: Any = float) -> Any:
        return full(shape, value, dtype)

    @replaces(like)
    def make_like(model: Any, dtype: Any = None) -> Any:
        return full_like(model, value, dtype)


_filled(np.zeros, np.zeros_like, 0)
_filled(np.empty, np.empty_like, 0)
_filled(np.ones, np.ones_like, 1)


@replaces(np.full_like)
def full_like(model: Any, fill_value: Any, dtype: Any = None) -> Any:
    model = asarray(model)
    cls = scalar_class(model) if dtype is None else dtype
    return laid_out_like(full(model.shape, fill_value, cls), model)


@replaces(np.arange)
def arange(*bounds: Any, dtype: Any = np.int64) -> Any:
    if any(map_items(lambda bound: isinstance(bound, float), bounds)):
        cannot_compile("np.arange() of floats has no native form", "Scale a range of ints.")
    return array(list(range(*bounds)), dtype)


@replaces(np.eye, np.identity)
def eye(side: Any, *, dtype: Any = float) -> Any:
    result = full((side, side), 0, dtype)
    fill(result.diagonal(), 1)
    return result


def _as_method(original: Any) -> None:
    name = {"amax": "max", "amin": "min"}.get(original.__name__, original.__name__)

    @replaces(original)
    def call(values: Any, axis: Any = None) -> Any:
        values = asarray([values] if is_number(values) else values)
        return getattr(values, name)() if axis is None else getattr(values, name)(axis)


_original: Any
for _original in (
    *(np.sum, np.prod, np.mean, np.any, np.all, np.max, np.min, np.amax, np.amin),
    *(np.argmax, np.argmin, np.cumsum, np.nonzero, np.ravel, np.transpose, np.reshape),
):
    _as_method(_original)


@replaces(np.diagonal)
def diagonal(values: Any, offset: Any = 0) -> Any:
    return asarray(values).diagonal(offset)


@replaces(np.diag)
def diag(values: Any, k: Any = 0) -> Any:
    if asarray(values).ndim != 2:
        cannot_compile("np.diag() of a vector has no native form")
    return diagonal(values, k)


@replaces(np.trace)
def trace(values: Any, offset: Any = 0) -> Any:
    return asarray(values).trace(offset)


@replaces(np.count_nonzero)
def count_nonzero(values: Any, axis: Any = None) -> Any:
    return (asarray(values) != 0).sum(axis)


@replaces(np.argwhere)
def argwhere(values: Any) -> Any:
    values = asarray(values)
    result, count = new_array((values.size + 1, values.ndim), np.int64), 0
    for index in indices(values.shape):  # Writing every index and counting some needs no branch.
        for axis, place in enumerate(index):
            result[count, axis] = place
        count += bool(values[index])
    return result[:count]


@replaces(np.flatnonzero)
def flatnonzero(values: Any) -> Any:
    return argwhere(asarray(values).flatten())[:, 0]


@replaces(np.ndindex)
def ndindex(*shape: Any) -> Any:
    return indices(shape[0] if isinstance(shape[0], tuple) else shape)


@replaces(np.ndenumerate)
def ndenumerate(values: Any) -> Any:
    return ((index, values[index]) for index in indices(values.shape))


@replaces(np.unravel_index)
def unravel_index(position: Any, shape: Any) -> Any:
    if not 0 <= position < math.prod(shape):
        raise ValueError
    if len(shape) == 1:
        return (np.int64(position),)
    return (*unravel_index(position // shape[-1], shape[:-1]), np.int64(position % shape[-1]))


@replaces(np.where)
def where(condition: Any, *choices: Any) -> Any:
    if not choices:
        return asarray(condition).nonzero()
    return map_cells(
        lambda test, x, y: cast(x if test else y, _promoted(x, y)), condition, *choices
    )


@replaces(np.array_equal)
def array_equal(first: Any, second: Any) -> Any:
    first, second = asarray(first), asarray(second)
    return first.shape == second.shape and bool((first == second).all())


@replaces(np.isin)
def isin(values: Any, allowed: Any) -> Any:
    allowed = asarray(allowed)
    return map_cells(lambda cell: np.bool_(cell in allowed), values)


def _as_numpy(value: Any) -> Any:
    return cast(value, _promoted(value, value))


def _operand(value: Any) -> Any:
    """Python's bools add as ints, and NumPy's do not."""
    return np.bool_(value) if isinstance(value, bool) else value


def _ufunc(original: Any, function: Any) -> None:
    @replaces(original)
    def apply(*operands: Any) -> Any:
        return map_cells(lambda *cells: _as_numpy(function(*map_items(_operand, cells))), *operands)


def _real_ufunc(original: Any) -> None:
    name = original.__name__
    _ufunc(
        original,
        lambda x: cast(c_function(name, as_float(x)), at_compile_time(_float_class, type(x))),
    )


for _original in (np.sqrt, np.exp, np.log, np.log2, np.log1p, np.tanh, np.sin, np.cos):
    _real_ufunc(_original)
for _original, _function in (
    (np.abs, abs),
    (np.add, operator.add),
    (np.subtract, operator.sub),
    (np.multiply, operator.mul),
    (np.greater, operator.gt),
    (np.greater_equal, operator.ge),
    (np.less, operator.lt),
    (np.less_equal, operator.le),
    (np.equal, operator.eq),
    (np.not_equal, operator.ne),
    (np.bitwise_and, operator.and_),
    (np.bitwise_or, operator.or_),
    (np.bitwise_xor, operator.xor),
    (np.logical_not, operator.not_),
    (np.isnan, math.isnan),
    (np.isinf, math.isinf),
    (np.isfinite, math.isfinite),
):
    _ufunc(_original, _function)
_ufunc(np.mod, lambda x, y: cast(x, _promoted(x, y)) % y)
_ufunc(np.square, lambda x: np.int8(x) if isinstance(x, np.bool_) else x * x)
_ufunc(np.sign, lambda x: x if x != x else cast(int(x > 0) - int(x < 0), _promoted(x, x)))
_ufunc(np.logical_and, lambda x, y: bool(x) & bool(y))
_ufunc(np.logical_or, lambda x, y: bool(x) | bool(y))
_ufunc(np.logical_xor, lambda x, y: bool(x) ^ bool(y))
_ufunc(np.maximum, lambda x, y: cast(x if x >= y or x != x else y, _promoted(x, y)))
_ufunc(np.minimum, lambda x, y: cast(x if x <= y or x != x else y, _promoted(x, y)))


@replaces(np.clip)
def clip(values: Any, low: Any, high: Any) -> Any:
    if low is None and high is None:
        return array(values)
    values = values if low is None else np.maximum(values, low)
    return values if high is None else np.minimum(values, high)


@replaces(np.dot, np.matmul)
def dot(first: Any, second: Any) -> Any:
    first, second = asarray(first), asarray(second)
    if first.ndim > 2 or second.ndim > 2:
        cannot_compile("a product of arrays of three dimensions has no native form")
    if first.shape[-1] != len(second):
        raise ValueError
    cls = at_compile_time(common_class, scalar_class(first), scalar_class(second))
    if first.ndim == 1 and second.ndim == 1:
        total = cls(0)
        if cls in (np.float32, np.float64) and must_be_exact():
            unrounded(unrounded(first) * unrounded(second))
        for position in range(len(first)):
            total = total + first[position] * second[position]
        return total
    result = new_array(first.shape[:-1] + second.shape[1:], cls)
    for position in range(len(result)):
        result[position] = (
            dot(first[position], second) if first.ndim == 2 else dot(first, second[:, position])
        )
    return result


def _along(axis: int, bounds: Any) -> Any:
    return (slice(None),) * axis + (bounds,)


@replaces(np.flip)
def flip(values: Any, axis: Any = None) -> Any:
    values = asarray(values)
    if axis is None:
        return values[(slice(None, None, -1),) * values.ndim]
    check_axis(values, axis)
    return values[_along(axis % values.ndim, slice(None, None, -1))]


@replaces(np.flipud)
def flipud(values: Any) -> Any:
    return flip(values, 0)


@replaces(np.fliplr)
def fliplr(values: Any) -> Any:
    return asarray(values)[:, ::-1]


@replaces(np.rot90)
def rot90(values: Any, k: Any = 1) -> Any:
    values = asarray(values)
    if values.ndim != 2:
        cannot_compile("np.rot90() beyond two dimensions has no native form")
    for _ in range(k % 4):
        values = values[:, ::-1].T
    return values


@replaces(np.roll)
def roll(values: Any, shift: Any, axis: Any = None) -> Any:
    values = asarray(values)
    if axis is None and values.ndim > 1:
        return roll(values.flatten(), shift).reshape(values.shape)
    if is_short_tuple(shift):
        if len(shift) != len(axis):
            cannot_compile("np.roll() has not one shift for each axis")
        rolled = roll(values, shift[0], axis[0])
        return roll(rolled, shift[1:], axis[1:]) if shift[1:] else rolled
    result = values.copy()
    order = at_compile_time(axes_with_last, values.ndim, axis or 0)
    source, target = rearranged(values, order), rearranged(result, order)
    for index in indices(source.shape):
        target[(*index[:-1], (index[-1] + shift) % source.shape[-1])] = source[index]
    return result


@replaces(np.lib.stride_tricks.sliding_window_view)
def sliding_window_view(values: Any, window_shape: Any, axis: Any = None) -> Any:
    values = asarray(values)
    window = window_shape if isinstance(window_shape, tuple) else (window_shape,)
    if axis is None and len(window) != values.ndim:
        raise ValueError
    axes = at_compile_time(_window_axes, values.ndim, axis)
    for along, width in map_items(lambda *pair: pair, axes, window):
        if not 0 <= width <= values.shape[along]:
            raise ValueError
    return read_only(_windowed(values, axes, window))


def _window_axes(ndim: int, axis: Any) -> tuple[int, ...]:
    axes = range(ndim) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    return tuple(range(ndim)[each] for each in axes)


def _windowed(values: Any, axes: Any, window: Any) -> Any:
    if not axes:
        return values
    axis, sides, steps = axes[0], values.shape, strides_of(values)
    if window[0] > sides[axis]:
        raise ValueError
    sides = (*sides[:axis], sides[axis] - window[0] + 1, *sides[axis + 1 :], window[0])
    return _windowed(restrided(values, 0, sides, (*steps, steps[axis])), axes[1:], window[1:])


@replaces(np.pad)
def pad(values: Any, pad_width: Any, mode: Any = "constant", constant_values: Any = 0) -> Any:
    if mode != "constant" or not is_number(pad_width):
        cannot_compile("np.pad() is native only with a constant, the same width all round")
    if pad_width < 0:
        raise ValueError
    values = asarray(values)
    result = full(
        map_items(lambda side: side + 2 * pad_width, values.shape),
        constant_values,
        scalar_class(values),
    )
    result[map_items(lambda side: slice(pad_width, pad_width + side), values.shape)] = values
    return result


@replaces(np.concatenate)
def concatenate(parts: Any, axis: Any = 0) -> Any:
    parts = (
        map_items(asarray, parts) if is_short_tuple(parts) else [asarray(part) for part in parts]
    )
    check_axis(parts[0], axis)
    axis %= parts[0].ndim
    cls = nested_dtype(parts)[0]
    _check_dtype(parts, cls)
    before, after = parts[0].shape[:axis], parts[0].shape[axis + 1 :]
    result = new_array((*before, sum([part.shape[axis] for part in parts]), *after), cls)
    start = 0
    for part in parts:
        if part.shape[:axis] != before or part.shape[axis + 1 :] != after:
            raise ValueError
        result[_along(axis, slice(start, start + part.shape[axis]))] = part
        start += part.shape[axis]
    return result


@replaces(np.hstack)
def hstack(parts: Any) -> Any:
    parts = map_items(atleast_1d, parts) if is_short_tuple(parts) else list(map(atleast_1d, parts))
    return concatenate(parts, 0 if parts[0].ndim == 1 else 1)


@replaces(np.atleast_1d)
def atleast_1d(values: Any) -> Any:
    values = asarray(values)
    return values if values.ndim else values[None]


@replaces(np.vstack)
def vstack(parts: Any) -> Any:
    return array(parts) if asarray(parts[0]).ndim == 1 else concatenate(parts)


def _in_order(cells: Any, cls: Any) -> Any:
    listed = sorted(cells)
    if any(cell != cell for cell in listed):
        give_up("an array with NaN is sorted")
    return array(listed, cls)


@replaces(np.sort)
def sort(values: Any) -> Any:
    values = asarray(values)
    if values.ndim != 1:
        cannot_compile("np.sort() of a table has no native form", "Sort each row.")
    return _in_order(values, scalar_class(values))


@replaces(np.unique)
def unique(values: Any) -> Any:
    values = asarray(values)
    return _in_order(set(values.flat), scalar_class(values))


@replaces(np.diff)
def diff(values: Any) -> Any:
    values = asarray(values)
    later, earlier = values[..., 1:], values[..., :-1]
    return later != earlier if scalar_class(values) is np.bool_ else later - earlier


@replaces(np.bincount)
def bincount(values: Any, minlength: Any = 0) -> Any:
    result = full(max(int(max(values, default=-1)) + 1, minlength), 0, np.int64)
    for value in values:
        if value < 0:
            raise ValueError
        result[value] += 1
    return result
