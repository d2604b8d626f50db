"""Operators on bools, ints, floats and NumPy scalars, with the meaning that each has in Python."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from plywise.compiler.codegen import integers, ir
from plywise.compiler.codegen.emitter import UNKNOWN, Emitter
from plywise.compiler.codegen.lattice import dtype_range
from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.types import (
    FLOAT,
    INT,
    Bool,
    Float,
    Int,
    Number,
    Ref,
    Symbol,
    Value,
    int_between,
    integer,
)

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "@": operator.matmul,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
UNARY_OPERATORS: dict[str, Callable[[Any], Any]] = {
    "-": operator.neg,
    "+": operator.pos,
    "~": operator.invert,
}
_FLOAT_INSTRUCTIONS = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv"}
_FLOAT_PREDICATES = {"==": "oeq", "!=": "une", "<": "olt", "<=": "ole", ">": "ogt", ">=": "oge"}
_BITWISE = {"&": "and", "|": "or", "^": "xor"}
_EXACT_IN_A_FLOAT = int_between(-(1 << 53), 1 << 53)
_INFINITY = ir.float_literal(math.inf)


def sample(kind: Number) -> Any:
    """A Python object of the type, to ask NumPy what an operation on it gives."""
    one = True if isinstance(kind, Bool) else 1 if isinstance(kind, Int) else 1.0
    return np.dtype(kind.dtype).type(one) if kind.dtype else one


def scalar_type(dtype: str) -> Number:
    if dtype == "bool":
        return Bool(dtype)
    if dtype in ("float32", "float64"):
        return Float(dtype)
    if np.dtype(dtype).kind not in "iu":
        raise CannotCompile(f"NumPy's {dtype} has no native form", "Use ints, bools or float64.")
    return dtype_range(dtype)


def truth(code: Emitter, value: Value) -> str:
    if isinstance(value.type, Bool):
        return value.operand
    return compare(code, "!=", value, integer(0)).operand


def to_double(code: Emitter, value: Value, exactly: bool = False) -> str:
    if isinstance(value.type, Float):
        return value.operand
    value = integers.plain(code, value)
    if value.type.low == value.type.high and _EXACT_IN_A_FLOAT.holds(value.type):
        return ir.float_literal(value.type.low)
    if exactly:
        inexact = integers.outside(code, value, _EXACT_IN_A_FLOAT)
        code.give_up_if(inexact, "an integer beyond 2**53 is divided, or compared with a float")
    return integers.to_double(code, value)


def _magnitude(code: Emitter, operand: str) -> str:
    return code.intrinsic("double", "llvm.fabs.f64", f"double {operand}")


def is_finite(code: Emitter, operand: str) -> str:
    return code.op(f"fcmp olt double {_magnitude(code, operand)}, {_INFINITY}")


def truncate(code: Emitter, value: Value) -> Value:
    """`int(value)`."""
    if not isinstance(value.type, Float):
        return integers.plain(code, value)
    code.raise_if(code.op(f"fcmp uno double {value.operand}, 0.0"), ValueError)
    code.raise_if(code.negate(is_finite(code, value.operand)), OverflowError)
    huge = code.op(
        f"fcmp oge double {_magnitude(code, value.operand)}, {ir.float_literal(2.0**63)}"
    )
    code.give_up_if(huge, "a float beyond 2**63 is made an int")
    return Value(INT, (code.op(f"fptosi double {value.operand} to i64"),))


def cast(code: Emitter, value: Value, dtype: str, wrapping: bool = False) -> Value:
    """A number as a NumPy scalar."""
    kind = scalar_type(dtype)
    if isinstance(kind, Bool):
        return Value(kind, (truth(code, value),))
    if isinstance(kind, Int):
        whole = truncate(code, value)
        if not value.type.dtype and not isinstance(value.type, Float):
            return integers.confine(code, whole, kind, OverflowError)
        if isinstance(value.type, Float) or not wrapping:
            code.give_up_if(integers.outside(code, whole, kind), f"a number does not fit {dtype}")
        return integers.wrap(code, whole, kind)
    operand = to_double(code, value)
    if dtype == "float32" and value.type != kind:
        operand = code.op(f"fpext float {code.op(f'fptrunc double {operand} to float')} to double")
    return Value(kind, (operand,))


def as_index(code: Emitter, value: Value, error: type[Exception] = IndexError) -> Value:
    """What Python accepts as an index or a count, as a 64-bit int."""

    def each(member: Value) -> Value | None:
        if isinstance(member.type, Symbol):
            return code.tabulate(operator.index, member)
        if isinstance(member.type, Ref) and hasattr(member.type.heap.cls, "__index__"):
            return as_index(code, code.method(member, "__index__"), error)
        if not isinstance(member.type, Int) and member.type != Bool():
            code.throw(TypeError)
        return integers.confine(code, integers.plain(code, member), INT, error)

    return code.dispatch(value, each)


def compare(code: Emitter, symbol: str, left: Value, right: Value) -> Value:
    numpy = left.type.dtype or right.type.dtype
    kind = Bool("bool" if numpy else None)
    if not isinstance(left.type, Float) and not isinstance(right.type, Float):
        sides = (integers.plain(code, side) for side in (left, right))
        return Value(kind, (integers.compare(code, symbol, *sides),))
    if (folded := code.tabulate(OPERATORS[symbol], left, right)) is not None:
        return folded
    if numpy:
        dtype = np.result_type(sample(left.type), sample(right.type)).name
        left, right = cast(code, left, dtype), cast(code, right, dtype)
    x, y = (to_double(code, side, exactly=True) for side in (left, right))
    return Value(kind, (code.op(f"fcmp {_FLOAT_PREDICATES[symbol]} double {x}, {y}"),))


def binary(code: Emitter, symbol: str, left: Value, right: Value, modulo: int = 0) -> Value:
    huge = symbol in ("**", "<<") and isinstance(right.type, Int) and right.type.high > 8192
    if not huge and (folded := code.tabulate(OPERATORS[symbol], left, right)) is not None:
        return folded
    try:
        result = OPERATORS[symbol](sample(left.type), sample(right.type))
    except TypeError:
        code.throw(TypeError)
    if isinstance(result, bool | np.bool_):
        instruction = _BITWISE.get(symbol) or {"+": "or", "*": "and"}[symbol]
        operand = code.op(f"{instruction} {left.typed}, {right.operand}")
        return Value(Bool("bool" if isinstance(result, np.bool_) else None), (operand,))
    if isinstance(result, np.generic):
        return _numpy_binary(code, symbol, left, right, result.dtype.name)
    if isinstance(result, float):
        return _float_binary(code, symbol, left, right)
    return _int_binary(
        code, symbol, integers.plain(code, left), integers.plain(code, right), modulo
    )


def _int_binary(code: Emitter, symbol: str, left: Value, right: Value, modulo: int) -> Value:
    if symbol in _BITWISE:
        return integers.bitwise(code, symbol, left, right, modulo)
    if symbol in ("//", "%"):
        return integers.divide(code, symbol, left, right)
    if symbol == "<<":
        return integers.shift_left(code, left, right, modulo)
    if symbol == ">>":
        return integers.shift_right(code, left, right)
    if symbol != "**":
        return integers.arithmetic(code, symbol, left, right, modulo)
    negative = integers.compare(code, "<", right, integer(0))
    if right.type.high <= 0:
        return code.branch(
            negative, lambda: _float_binary(code, "**", left, right), lambda: integer(1)
        )
    code.give_up_if(negative, "an int is raised to a negative power", "Make the base a float.")
    if code.known(left) == 2:
        return integers.shift_left(code, integer(1), right, modulo)
    if code.known(right) == 2:
        return integers.arithmetic(code, "*", left, left, modulo)
    return code.method(left, "_power", right)


def _float_binary(code: Emitter, symbol: str, left: Value, right: Value) -> Value:
    both_ints = not isinstance(left.type, Float) and not isinstance(right.type, Float)
    x, y = (Value(FLOAT, (to_double(code, side, both_ints),)) for side in (left, right))
    if symbol in ("/", "//", "%"):
        code.raise_if(code.negate(truth(code, y)), ZeroDivisionError)
    result = _ieee(code, symbol, x, y)
    if symbol == "**":
        finite = code.both(is_finite(code, x.operand), is_finite(code, y.operand))
        undefined = code.both(finite, code.negate(is_finite(code, result.operand)))
        code.give_up_if(undefined, "a power has no finite real value")
    return result


def _ieee(code: Emitter, symbol: str, x: Value, y: Value) -> Value:
    if symbol in _FLOAT_INSTRUCTIONS:
        return Value(FLOAT, (code.op(f"{_FLOAT_INSTRUCTIONS[symbol]} {x.typed}, {y.operand}"),))
    if symbol == "**":
        return Value(FLOAT, (code.intrinsic("double", "pow", x.typed, y.typed),))
    x, y = Value(FLOAT, x.parts), Value(FLOAT, y.parts)
    return code.method(x, "_floor_divide" if symbol == "//" else "_modulo", y)


def _numpy_binary(code: Emitter, symbol: str, left: Value, right: Value, dtype: str) -> Value:
    left, right = cast(code, left, dtype), cast(code, right, dtype)
    if symbol in ("//", "%"):
        code.give_up_if(code.negate(truth(code, right)), "a NumPy number is divided by zero")
    kind = scalar_type(dtype)
    if not isinstance(kind, Int):
        return cast(code, _ieee(code, symbol, left, right), dtype)
    if symbol == "**":
        code.raise_if(integers.compare(code, "<", right, integer(0)), ValueError)
    whole = _int_binary(
        code, symbol, integers.plain(code, left), integers.plain(code, right), modulo=64
    )
    result = code.dispatch(whole, lambda member: truncate(code, member))
    return integers.wrap(code, result, kind)


def unary(code: Emitter, symbol: str, value: Value, modulo: int = 0) -> Value:
    function = UNARY_OPERATORS[symbol]
    if code.known(value) is not UNKNOWN and (folded := code.tabulate(function, value)):
        return folded
    kind = value.type
    if isinstance(kind, Float):
        if symbol == "~":
            code.throw(TypeError)
        return value if symbol == "+" else Value(kind, (code.op(f"fneg {value.typed}"),))
    if kind == Bool("bool"):
        if symbol != "~":
            code.throw(TypeError)
        return Value(kind, (code.negate(value.operand),))
    result = integers.plain(code, value)
    modulo = 64 if kind.dtype else modulo
    if symbol == "-":
        result = integers.arithmetic(code, "-", integer(0), result, modulo)
    elif symbol == "~":
        result = integers.invert(code, result, modulo)
    return integers.wrap(code, result, dtype_range(kind.dtype)) if kind.dtype else result
