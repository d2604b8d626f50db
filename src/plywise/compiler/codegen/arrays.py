"""NumPy arrays: cells, views, and loops over every cell with broadcasting."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from plywise.compiler.codegen import integers, numbers, sequences
from plywise.compiler.codegen.emitter import UNKNOWN, Emitter
from plywise.compiler.codegen.lattice import Use
from plywise.compiler.codegen.signals import CannotCompile, Unreachable
from plywise.compiler.codegen.types import (
    NEVER,
    Array,
    Bool,
    Caveat,
    Float,
    Number,
    Ref,
    Run,
    Symbol,
    Tuple,
    Type,
    Value,
    heaps_in,
    int_between,
    items_of,
    make_tuple,
    members_of,
    within,
)
from plywise.compiler.shapes import MAX_NESTING
from plywise.runtime import abi

_MAX_SIDE = 1 << 30


def shape_of(array: Value) -> list[str]:
    return list(array.parts[1 : 1 + array.type.ndim])


def _strides_of(array: Value) -> list[str]:
    return list(array.parts[1 + array.type.ndim :])


def _view(array: Value, pointer: str, shape: list[str], strides: list[str]) -> Value:
    return Value(replace(array.type, ndim=len(shape)), (pointer, *shape, *strides))


def _noting(array: Value, caveats: Caveat) -> Value:
    return Value(replace(array.type, caveats=array.type.caveats | caveats), array.parts)


def read_only(code: Emitter, array: Value) -> Value:
    return _noting(array, Caveat.READ_ONLY)


def laid_out_like(code: Emitter, array: Value, *models: Value) -> Value:
    for model in models:
        if model.type.ndim > 1:
            array = _noting(array, model.type.caveats & Caveat.NOT_BY_ROWS)
    return array


def lies_by_rows(code: Emitter, array: Value) -> Value:
    return code.constant(array.type.ndim == 1 or Caveat.NOT_BY_ROWS not in array.type.caveats)


def is_written(code: Emitter, array: Value) -> Value:
    return code.constant(Use.WRITTEN in array.type.heap.use)


def touch(code: Emitter, array: Value) -> None:
    if Caveat.READ_ONLY in array.type.caveats:
        code.give_up_if("true", "a view that may be read-only is written", "Write to the array.")
    sequences.touch(code, array)


def _times(code: Emitter, first: str, second: str) -> str:
    if first.isdigit() and second.isdigit():
        return str(int(first) * int(second))
    return first if second == "1" else code.op(f"mul nsw i64 {first}, {second}")


def _advance(code: Emitter, array: Value, pointer: str, index: str, stride: str) -> str:
    return code.offset(pointer, _times(code, index, stride), np.dtype(array.type.dtype).itemsize)


def _stored_as(dtype: str) -> str:
    return {"float64": "double", "float32": "float"}.get(dtype, f"i{8 * np.dtype(dtype).itemsize}")


def _memory(array: Value) -> str:
    return "state" if array.type.heap.resident else "item"


def _load(code: Emitter, array: Value, pointer: str) -> Value:
    dtype = array.type.dtype
    kind, stored = numbers.scalar_type(dtype), _stored_as(dtype)
    code.note_read(array.type.heap)
    operand = code.load(stored, pointer, _memory(array))
    if stored != kind.parts[0]:
        how = {"b": "trunc", "f": "fpext", "i": "sext", "u": "zext"}[np.dtype(dtype).kind]
        operand = code.op(f"{how} {stored} {operand} to {kind.parts[0]}")
    return Value(kind, (operand,))


def _store(code: Emitter, array: Value, pointer: str, value: Value, wrapping: bool) -> None:
    dtype = array.type.dtype
    cell = code.dispatch(
        value, lambda each: numbers.cast(code, as_number(code, each), dtype, wrapping)
    )
    stored, operand = _stored_as(dtype), cell.operand
    if stored != cell.type.parts[0]:
        how = (
            "zext"
            if isinstance(cell.type, Bool)
            else "fptrunc"
            if isinstance(cell.type, Float)
            else "trunc"
        )
        operand = code.op(f"{how} {cell.typed} to {stored}")
    code.store(stored, operand, pointer, _memory(array))


def as_number(code: Emitter, value: Value) -> Value:
    """A number, or an IntEnum member as one."""
    if isinstance(value.type, Array) and not value.type.ndim:
        return _load(code, value, value.operand)
    if isinstance(value.type, Symbol):
        things = code.unit.symbols.of(value.type)
        if all(isinstance(thing, int) for thing in things):
            return code.tabulate(int, value) or value
    if not isinstance(value.type, Number):
        raise CannotCompile("a NumPy array is given something other than a number")
    return value


def new(code: Emitter, shape: list[str], dtype: str, cell_bytes: int | None = None) -> Value:
    strides, count = [], "1"
    for side in reversed(shape):
        strides.append(count)
        count = _times(code, side, count)
        if not count.isdigit():
            too_many = code.either(
                *(code.op(f"icmp ugt i64 {n}, {_MAX_SIDE}") for n in (side, count))
            )
            code.fault_if(too_many, abi.Fault.ARENA_FULL)
    pointer = code.allocate(_times(code, count, str(cell_bytes or np.dtype(dtype).itemsize)))
    kind = Array(sequences.new_heap(code, np.ndarray), dtype, len(shape))
    return Value(kind, (pointer, *shape, *reversed(strides)))


def empty(code: Emitter, shape: Value, dtype: Value) -> Value:
    if type(listed := code.known(shape)) is list:
        shape = code.constant(tuple(listed))
    if not isinstance(shape.type, Tuple | Number):
        raise CannotCompile("an array's shape must be a tuple or an int")
    sides = items_of(shape) if isinstance(shape.type, Tuple) else [shape]
    room = int_between(0, 1 << 62)
    sizes = [integers.confine(code, numbers.as_index(code, s), room, ValueError) for s in sides]
    name = np.dtype(code.needs_known(dtype, "a dtype")).name
    numbers.scalar_type(name)
    return new(code, [code.resize(size, 64) for size in sizes], name)


def shape(code: Emitter, array: Value) -> Value:
    return make_tuple([Value(sequences.LENGTH, (side,)) for side in shape_of(array)])


def rearranged(code: Emitter, array: Value, order: Value) -> Value:
    """A view with the axes in another order."""
    ndim = array.type.ndim
    axes = [axis + ndim * (axis < 0) for axis in code.needs_known(order, "an order of axes")]
    if sorted(axes) != list(range(ndim)):
        code.throw(ValueError)
    sides, strides = shape_of(array), _strides_of(array)
    array = array if axes == sorted(axes) else _noting(array, Caveat.NOT_BY_ROWS)
    return _view(array, array.operand, [sides[a] for a in axes], [strides[a] for a in axes])


def restrided(code: Emitter, array: Value, start: Value, sides: Value, strides: Value) -> Value:
    """Any view of the same cells. The caller has checked that it stays inside them."""
    operands = [[code.resize(each, 64) for each in items_of(value)] for value in (sides, strides)]
    return _view(
        array, _advance(code, array, array.operand, code.resize(start, 64), "1"), *operands
    )


def strides(code: Emitter, array: Value) -> Value:
    kind = int_between(-_MAX_SIDE, _MAX_SIDE)
    return make_tuple([Value(kind, (stride,)) for stride in _strides_of(array)])


def is_basic(code: Emitter, index: Value) -> bool:
    """Whether an index gives a cell or a view, and not a copy."""
    kind = index.type
    parts = kind.items if isinstance(kind, Tuple) and issubclass(kind.cls, tuple) else (kind,)
    return not any(
        isinstance(part, Ref | Run) or (isinstance(part, Tuple) and part.cls is not slice)
        for part in parts
    )


def _select(code: Emitter, array: Value, index: Value) -> Value:
    """The view that a basic index selects. One cell is a view with no axes."""
    plain_tuple = isinstance(index.type, Tuple) and issubclass(index.type.cls, tuple)
    parts = items_of(index) if plain_tuple else [index]
    axes = list(zip(shape_of(array), _strides_of(array), strict=True))
    knowns = [code.known(part) if isinstance(part.type, Symbol) else UNKNOWN for part in parts]
    spare = len(axes) - sum(each is not None and each is not Ellipsis for each in knowns)
    if spare < 0:
        code.throw(IndexError)
    pointer, kept = array.operand, []
    for part, known in zip(parts, knowns, strict=True):
        if known is None:
            kept.append(("1", "0"))
        elif known is Ellipsis:
            kept += [axes.pop(0) for _ in range(spare)]
        elif isinstance(part.type, Bool):
            raise CannotCompile("an array is indexed by a bool", "Use int(...).")
        else:
            side, stride = axes.pop(0)
            size = Value(sequences.LENGTH, (side,))
            if not isinstance(part.type, Tuple):
                start = sequences.checked_position(code, part, size)
            elif code.known(part) == slice(None):
                kept.append((side, stride))
                continue
            else:
                start, step, count = items_of(code.method(part, "_span", size))
                if kept or code.known(step) != 1:
                    array = _noting(array, Caveat.NOT_BY_ROWS)
                kept.append((code.resize(count, 64), _times(code, stride, code.resize(step, 64))))
            pointer = _advance(code, array, pointer, code.resize(start, 64), stride)
    kept += axes
    return _view(array, pointer, [side for side, _ in kept], [stride for _, stride in kept])


def _spelt_out(code: Emitter, array: Value, index: Value) -> Value:
    """`tuple(row)` as an int for each axis, which is what it nearly always is."""
    kind = index.type
    if not (isinstance(kind, Run) and kind.cls is tuple) or heaps_in(kind):
        return index
    if kind.item == NEVER:
        raise Unreachable
    items, ndim = sequences.Items(code, index), array.type.ndim
    what = "an array is indexed by a tuple whose length is not its number of axes"
    code.give_up_if(code.op(f"icmp ne i64 {items.length()}, {ndim}"), what, "Write each index.")
    return make_tuple([items.get(str(axis)) for axis in range(ndim)])


def get_item(code: Emitter, array: Value, index: Value) -> Value:
    index = _spelt_out(code, array, index)
    if not is_basic(code, index):
        return code.method(array, "_gather", index)
    view = _select(code, array, index)
    if view.type.ndim:
        return view
    if any(
        isinstance(kind, Symbol) and ... in code.unit.symbols.of(kind)
        for kind in within(index.type)
    ):
        return view
    return _load(code, view, view.operand)


def set_item(code: Emitter, array: Value, index: Value, value: Value) -> Value | None:
    index = _spelt_out(code, array, index)
    if not is_basic(code, index):
        return code.method(array, "_scatter", index, value)
    touch(code, array)
    view = _select(code, array, index)
    if isinstance(value.type, Array):
        value = code.call(np.array, value)  # A copy, since the two may overlap.
    elif isinstance(value.type, Ref | Tuple | Run):
        value = code.call(np.array, value, code.constant(np.dtype(array.type.dtype).type))
    fill(code, view, value)
    return None


def fill(code: Emitter, target: Value, source: Value) -> None:
    """Assign a number or an array to every cell."""
    sides = shape_of(target)
    if isinstance(source.type, Array):
        if source.type.ndim > len(sides):
            raise CannotCompile("an array is assigned to a view with fewer dimensions")
        source = _stretched(code, source, sides)

    def assign(pointers: list[str]) -> None:
        whole = isinstance(source.type, Array)
        _store(
            code, target, pointers[0], _load(code, source, pointers[1]) if whole else source, whole
        )

    _each_cell(
        code, sides, [each for each in (target, source) if isinstance(each.type, Array)], assign
    )


def _stretched(code: Emitter, array: Value, sides: list[str]) -> Value:
    """A view of the array broadcast to a shape."""
    steps = ["0"] * (len(sides) - array.type.ndim)
    for own, stride, side in zip(
        shape_of(array), _strides_of(array), sides[len(steps) :], strict=True
    ):
        if own != side:
            differs = code.op(f"icmp ne i64 {own}, {side}")
            code.raise_if(code.both(differs, code.op(f"icmp ne i64 {own}, 1")), ValueError)
            steps.append(code.select(differs, "i64", "0", stride))
        else:
            steps.append(stride)
    return _view(array, array.operand, sides, steps)


def _each_cell(
    code: Emitter, sides: list[str], views: list[Value], body: Callable[[list[str]], None]
) -> None:
    def descend(axis: int, pointers: list[str]) -> None:
        if axis == len(sides):
            body(pointers)
            return

        def turn(index: str) -> None:
            moved = zip(views, pointers, strict=True)
            descend(axis + 1, [_advance(code, v, p, index, _strides_of(v)[axis]) for v, p in moved])

        code.count(sides[axis], turn)

    descend(0, [view.operand for view in views])


def dtype_for(code: Emitter, kind: Type) -> str:
    """The dtype that NumPy gives to numbers of this type."""
    samples: list[Any] = []
    for member in members_of(kind):
        if isinstance(member, Symbol) and all(
            isinstance(x, int) for x in code.unit.symbols.of(member)
        ):
            samples.append(1)
        elif isinstance(member, Number):
            samples.append(numbers.sample(member))
        else:
            raise CannotCompile(
                "a NumPy array is made of something other than numbers", "Use lists."
            )
    return np.result_type(*samples).name if samples else "float64"


def elementwise(code: Emitter, function: Callable[..., Value], operands: Sequence[Value]) -> Value:
    """A new array of the function's result for each cell of the broadcast operands."""
    operands = [
        code.call(np.asarray, each) if isinstance(each.type, Ref | Tuple | Run) else each
        for each in operands
    ]
    operands = [
        _load(code, x, x.operand) if isinstance(x.type, Array) and not x.type.ndim else x
        for x in operands
    ]
    given = [each for each in operands if isinstance(each.type, Array)]
    if not given:
        return function(*operands)
    sides = ["1"] * max(array.type.ndim for array in given)
    for array in given:
        for axis, side in enumerate(shape_of(array), len(sides) - array.type.ndim):
            if sides[axis] not in ("1", side):
                side = code.select(code.op(f"icmp eq i64 {side}, 1"), "i64", sides[axis], side)
            sides[axis] = side
    views = [_stretched(code, array, sides) for array in given]
    # The dtype shows only once the function is lowered, so the last pass's is used.
    learnt = code.remembered("dtype", dict)
    result = new(code, sides, learnt.get("dtype", "float64"))

    def compute(pointers: list[str]) -> None:
        cells = iter([_load(code, *each) for each in zip(views, pointers[1:], strict=True)])
        value = function(*(next(cells) if isinstance(x.type, Array) else x for x in operands))
        if learnt.get("dtype") != (dtype := dtype_for(code, value.type)):
            learnt["dtype"], code.instance.stale = dtype, True
        _store(code, result, pointers[0], value, wrapping=True)

    _each_cell(code, sides, [result, *views], compute)
    if learnt.get("dtype", "float64") != result.type.dtype:
        raise Unreachable
    return laid_out_like(code, result, *given)


def nested_dtype(code: Emitter, nested: Value) -> Value:
    """The dtype and the number of dimensions of `np.array(nested)`."""
    kinds, depth = [nested.type], 0
    cells: list[Any] = []
    while kinds:
        inner: list[Type] = []
        for kind in (kinds_here := [member for each in kinds for member in members_of(each)]):
            if isinstance(kind, Array) and not kind.ndim:
                cells.append(np.dtype(kind.dtype))
            elif isinstance(kind, Array):
                fewer = Array(kind.origin, kind.dtype, kind.ndim - 1)
                inner.append(fewer if fewer.ndim else numbers.scalar_type(kind.dtype))
            elif isinstance(kind, Ref) and kind.heap.cls is bytearray:
                inner.append(numbers.scalar_type("uint8"))
            elif isinstance(kind, Ref) and kind.heap.kind == "list":
                inner.append(kind.heap.slot("item").read(code.instance))
            elif isinstance(kind, Run | Tuple) and issubclass(kind.cls, tuple):
                inner += kind.items if isinstance(kind, Tuple) else [kind.item]
            elif isinstance(kind, Symbol) and kind.strings and len(kinds_here) > 1:
                continue  # It may never arrive. If it does, storing it gives up.
            else:
                cells.append(np.dtype(dtype_for(code, kind)))
        if NEVER in inner and not cells:
            raise Unreachable if code.unit.plan is None else CannotCompile("an array of nothing")
        kinds, depth = list(dict.fromkeys(inner)), depth + bool(inner)
        if depth > MAX_NESTING:
            raise CannotCompile("an array is made of lists that nest to any depth")
    return code.constant((np.result_type(*cells).type if cells else np.float64, depth))
