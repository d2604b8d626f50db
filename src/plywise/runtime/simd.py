"""Vector instructions for kernels. A value is a block of numbers, which stays in registers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from plywise.runtime.kernels import types

BLOCK = 128
"""Bytes."""
SINGLES, SHORTS = BLOCK // 4, BLOCK // 2


class Block(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, count: int) -> None:
        self.element, self.count = element, count
        super().__init__(f"{count} x {element}")


@register_model(Block)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, block: Block) -> None:
        element = manager.lookup(block.element).get_value_type()
        super().__init__(manager, block, ir.VectorType(element, block.count))


_SINGLES, _SHORTS = Block(types.float32, SINGLES), Block(types.int16, SHORTS)
_WIDE = ir.VectorType(ir.IntType(32), SHORTS)


def operation(result: Any, *arguments: Any) -> Callable[[Callable[..., Any]], Any]:
    """A function that kernels call, from one that emits its instructions."""

    def decorate(body: Callable[..., Any]) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            answer = body(builder, *values)
            return context.get_dummy_value() if result == types.none else answer

        found = result(*arguments), emit
        by_count = (lambda _, a: found, lambda _, a, b: found, lambda _, a, b, c: found)
        return intrinsic(by_count[len(arguments) - 1])

    return decorate


def spread(builder: Any, number: Any, count: int) -> Any:
    first = builder.insert_element(
        ir.VectorType(number.type, count)(ir.Undefined), number, ir.IntType(32)(0)
    )
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), count)(None))


def _call(builder: Any, name: str, result: Any, *values: Any, **flags: Any) -> Any:
    kind = ir.FunctionType(result, [each.type for each in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values, **flags)


def emit_load(builder: Any, address: Any, element: Any, count: int) -> Any:
    return builder.load(
        builder.inttoptr(address, ir.VectorType(element, count).as_pointer()), align=1
    )


def emit_store(builder: Any, address: Any, block: Any) -> None:
    builder.store(block, builder.inttoptr(address, block.type.as_pointer()), align=1)


def _clamp(builder: Any, block: Any, low: Any, high: Any) -> Any:
    compare = builder.fcmp_ordered if block.type.element == ir.FloatType() else builder.icmp_signed
    low, high = (spread(builder, each, block.type.count) for each in (low, high))
    block = builder.select(compare(">", block, low), block, low)
    return builder.select(compare("<", block, high), block, high)


@operation(_SINGLES, types.int64)
def load(builder: Any, address: Any) -> Any:
    return emit_load(builder, address, ir.FloatType(), SINGLES)


@operation(_SINGLES, types.float32)
def filled(builder: Any, number: Any) -> Any:
    return spread(builder, number, SINGLES)


@operation(_SINGLES, _SINGLES, _SINGLES, _SINGLES)
def add_product(builder: Any, total: Any, one: Any, other: Any) -> Any:
    return _call(builder, f"llvm.fmuladd.v{SINGLES}f32", total.type, one, other, total)


@operation(_SINGLES, _SINGLES, types.float32, types.float32)
def where_below(builder: Any, block: Any, limit: Any, number: Any) -> Any:
    """The number in each lane that is below the limit, and 0 in the others."""
    is_below = builder.fcmp_ordered("<", block, spread(builder, limit, SINGLES))
    return builder.select(is_below, spread(builder, number, SINGLES), block.type(None))


@operation(types.float32, _SINGLES)
def total(builder: Any, block: Any) -> Any:
    return _call(
        builder,
        f"llvm.vector.reduce.fadd.v{SINGLES}f32",
        ir.FloatType(),
        ir.FloatType()(0),
        block,
        fastmath=("reassoc",),
    )


@operation(_SHORTS, types.int64)
def load_shorts(builder: Any, address: Any) -> Any:
    return emit_load(builder, address, ir.IntType(16), SHORTS)


@operation(types.int64, _SHORTS, types.int16, _SHORTS)
def weigh_squares(builder: Any, block: Any, ceiling: Any, weights: Any) -> Any:
    """The sum of each weight times its number squared, with numbers held between 0 and the ceiling.

    A weight times the ceiling must fit 16 bits.
    """
    held = _clamp(builder, block, ceiling.type(0), ceiling)
    products = builder.mul(
        builder.sext(builder.mul(held, weights), _WIDE), builder.sext(held, _WIDE)
    )
    return builder.sext(
        _call(builder, f"llvm.vector.reduce.add.v{SHORTS}i32", _WIDE.element, products),
        ir.IntType(64),
    )


store = operation(types.none, types.int64, _SINGLES)(emit_store)
store_shorts = operation(types.none, types.int64, _SHORTS)(emit_store)
clamp = operation(_SINGLES, _SINGLES, types.float32, types.float32)(_clamp)
add = operation(_SINGLES, _SINGLES, _SINGLES)(ir.IRBuilder.fadd)
multiply = operation(_SINGLES, _SINGLES, _SINGLES)(ir.IRBuilder.fmul)
add_shorts = operation(_SHORTS, _SHORTS, _SHORTS)(ir.IRBuilder.add)
