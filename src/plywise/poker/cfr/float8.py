"""Eight floats as one value of a kernel, with the usual arithmetic."""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from plywise.runtime.declarations import Vector, operation
from plywise.runtime.simd import emit_load, emit_store, spread

LANES, LANE_BYTES = 8, 4
BYTES = LANES * LANE_BYTES
_FLOAT8, _WORD = Vector(np.float32, LANES), ir.IntType(64)


@operation(_FLOAT8, np.int64)
def load(builder: Any, address: Any) -> Any:
    return emit_load(builder, address, ir.FloatType(), LANES)


store = operation(None, np.int64, _FLOAT8)(emit_store)


_SHORT, _INTS = ir.IntType(16), ir.VectorType(ir.IntType(32), LANES)
_DROPPED, _LEAST_BITS = 13, 127 - 36 << 23
"""A compact number has no sign, six bits of exponent from 2**-36, and ten of fraction."""


@operation(_FLOAT8, np.int64)
def load_compact(builder: Any, address: Any) -> Any:
    kept = builder.zext(emit_load(builder, address, _SHORT, LANES), _INTS)
    bits = builder.add(builder.shl(kept, _INTS(_DROPPED)), _INTS(_LEAST_BITS))
    bits = builder.select(builder.icmp_signed(">", kept, _INTS(None)), bits, kept)
    return builder.bitcast(bits, ir.VectorType(ir.FloatType(), LANES))


@operation(None, np.int64, _FLOAT8)
def store_compact(builder: Any, address: Any, block: Any) -> None:
    """To the nearest. No number may be below zero."""
    bits = builder.sub(builder.bitcast(block, _INTS), _INTS(_LEAST_BITS - (1 << _DROPPED - 1)))
    kept = builder.ashr(bits, _INTS(_DROPPED))
    for sign, end in (("<", _INTS(None)), (">", _INTS(0xFFFF))):
        kept = builder.select(builder.icmp_signed(sign, kept, end), end, kept)
    emit_store(builder, address, builder.trunc(kept, ir.VectorType(_SHORT, LANES)))


def unpacked(numbers: NDArray[Any]) -> NDArray[Any]:
    """As floats, if they are compact."""
    if numbers.dtype != np.uint16:
        return numbers
    bits = (numbers.astype(np.int32) << _DROPPED) + _LEAST_BITS
    return np.where(numbers, bits.view(np.float32), 0)


@operation(_FLOAT8, np.float32)
def filled(builder: Any, number: Any) -> Any:
    return spread(builder, number, LANES)


@operation(_FLOAT8, _FLOAT8, _FLOAT8)
def larger(builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", one, other), one, other)


@operation(_FLOAT8, _FLOAT8, _FLOAT8, _FLOAT8)
def if_positive(builder: Any, test: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", test, test.type(None)), then, otherwise)


def _transpose(builder: Any, sources: list[Any], targets: list[Any]) -> None:
    """It swaps the corners of ever larger squares."""
    rows = [emit_load(builder, address, ir.FloatType(), LANES) for address in sources]
    order = ir.VectorType(ir.IntType(32), LANES)
    for side in (1, 2, 4):
        upper = order([LANES + lane - side if lane & side else lane for lane in range(LANES)])
        lower = order([LANES + lane if lane & side else lane + side for lane in range(LANES)])
        for top in (row for row in range(LANES) if not row & side):
            pair = rows[top], rows[top + side]
            rows[top] = builder.shuffle_vector(*pair, upper)
            rows[top + side] = builder.shuffle_vector(*pair, lower)
    for address, row in zip(targets, rows, strict=True):
        emit_store(builder, address, row)


def _in_rows(builder: Any, rows: Any, offset: Any) -> list[Any]:
    table = builder.inttoptr(rows, _WORD.as_pointer())
    return [builder.add(builder.load(builder.gep(table, [_WORD(n)])), offset) for n in range(LANES)]


def _in_lanes(builder: Any, lanes: Any, offset: Any) -> list[Any]:
    start = builder.add(lanes, builder.mul(offset, _WORD(LANES)))
    return [builder.add(start, _WORD(n * BYTES)) for n in range(LANES)]


@operation(None, np.int64, np.int64, np.int64)
def rows_to_lanes(builder: Any, rows: Any, lanes: Any, offset: Any) -> None:
    """Eight floats from a byte offset, in each of eight rows. `rows` has their addresses."""
    _transpose(builder, _in_rows(builder, rows, offset), _in_lanes(builder, lanes, offset))


@operation(None, np.int64, np.int64, np.int64)
def lanes_to_rows(builder: Any, lanes: Any, rows: Any, offset: Any) -> None:
    _transpose(builder, _in_lanes(builder, lanes, offset), _in_rows(builder, rows, offset))
