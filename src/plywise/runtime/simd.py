"""Vector instructions for kernels. A value is a block of numbers, which stays in registers."""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir

from plywise.runtime.declarations import Vector, operation
from plywise.runtime.kernels import emit_call

BLOCK = 128
"""Bytes."""
SINGLES, SHORTS = BLOCK // 4, BLOCK // 2


_SINGLES, _SHORTS = Vector(np.float32, SINGLES), Vector(np.int16, SHORTS)
_WIDE = ir.VectorType(ir.IntType(32), SHORTS)


def spread(builder: Any, number: Any, count: int) -> Any:
    first = builder.insert_element(
        ir.VectorType(number.type, count)(ir.Undefined), number, ir.IntType(32)(0)
    )
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), count)(None))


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


@operation(_SINGLES, np.int64)
def load(builder: Any, address: Any) -> Any:
    return emit_load(builder, address, ir.FloatType(), SINGLES)


@operation(_SINGLES, np.float32)
def filled(builder: Any, number: Any) -> Any:
    return spread(builder, number, SINGLES)


@operation(_SINGLES, _SINGLES, _SINGLES, _SINGLES)
def add_product(builder: Any, total: Any, one: Any, other: Any) -> Any:
    return emit_call(builder, f"llvm.fmuladd.v{SINGLES}f32", total.type, one, other, total)


@operation(_SINGLES, _SINGLES, np.float32, np.float32)
def where_below(builder: Any, block: Any, limit: Any, number: Any) -> Any:
    """The number in each lane that is below the limit, and 0 in the others."""
    is_below = builder.fcmp_ordered("<", block, spread(builder, limit, SINGLES))
    return builder.select(is_below, spread(builder, number, SINGLES), block.type(None))


@operation(np.float32, _SINGLES)
def total(builder: Any, block: Any) -> Any:
    return emit_call(
        builder,
        f"llvm.vector.reduce.fadd.v{SINGLES}f32",
        ir.FloatType(),
        ir.FloatType()(0),
        block,
        fastmath=("reassoc",),
    )


@operation(_SHORTS, np.int64)
def load_shorts(builder: Any, address: Any) -> Any:
    return emit_load(builder, address, ir.IntType(16), SHORTS)


@operation(np.int64, _SHORTS, np.int16, _SHORTS)
def weigh_squares(builder: Any, block: Any, ceiling: Any, weights: Any) -> Any:
    """The sum of each weight times its number squared, with numbers held between 0 and the ceiling.

    A weight times the ceiling must fit 16 bits.
    """
    held = _clamp(builder, block, ceiling.type(0), ceiling)
    products = builder.mul(
        builder.sext(builder.mul(held, weights), _WIDE), builder.sext(held, _WIDE)
    )
    return builder.sext(
        emit_call(builder, f"llvm.vector.reduce.add.v{SHORTS}i32", _WIDE.element, products),
        ir.IntType(64),
    )


store = operation(None, np.int64, _SINGLES)(emit_store)
store_shorts = operation(None, np.int64, _SHORTS)(emit_store)
clamp = operation(_SINGLES, _SINGLES, np.float32, np.float32)(_clamp)
add = operation(_SINGLES, _SINGLES, _SINGLES)(ir.IRBuilder.fadd)
multiply = operation(_SINGLES, _SINGLES, _SINGLES)(ir.IRBuilder.fmul)
add_shorts = operation(_SHORTS, _SHORTS, _SHORTS)(ir.IRBuilder.add)
