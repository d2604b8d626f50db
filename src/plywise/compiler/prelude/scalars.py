"""The methods of ints and floats, their constructors, and `math`."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from plywise.compiler.codegen.classes import by_class, models, replaces
from plywise.compiler.prelude.primitives import (
    NOTHING,
    as_float,
    as_index,
    at_compile_time,
    bit_count,
    bit_length,
    c_function,
    cannot_compile,
    cast,
    give_up,
    is_finite,
    is_number,
    is_symbol,
    record,
    truncate,
)

_SHORTEST_SIDE, _LONGEST_SIDE = 1e-140, 1e140
"""Between these, a square and its rounding error are ordinary floats."""
NUMPY_SCALARS = (
    *(np.bool_, np.float32, np.float64),
    *(np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64),
)


@models(int)
class IntMethods:
    bit_length = bit_length
    bit_count = bit_count

    def _power(self: Any, exponent: Any) -> Any:
        result, base = 1, self
        while exponent:
            if exponent & 1:
                result *= base
            exponent >>= 1
            if exponent:
                base *= base
        return result


@models(float)
class FloatMethods:
    def is_integer(self: Any) -> Any:
        return is_finite(self) and c_function("llvm.floor.f64", self) == self

    def _modulo(self: Any, other: Any) -> Any:
        remainder = c_function("fmod", self, other)
        if remainder == 0:
            return c_function("llvm.copysign.f64", 0.0, other)
        return remainder + other if (remainder < 0) != (other < 0) else remainder

    def _floor_divide(self: Any, other: Any) -> Any:
        remainder = c_function("fmod", self, other)
        quotient = (self - remainder) / other
        if remainder != 0 and (remainder < 0) != (other < 0):
            quotient -= 1.0
        if quotient == 0:
            return c_function("llvm.copysign.f64", 0.0, self / other)
        whole = c_function("llvm.floor.f64", quotient)
        return whole + 1.0 if quotient - whole > 0.5 else whole


@replaces(complex)
@by_class
def complex_(real: Any, imag: Any = 0.0) -> Any:
    if isinstance(real, complex):
        return real if imag == 0 else give_up("complex() is given two complex numbers")
    return record(complex, float(real), float(imag))


@models(complex)
class ComplexMethods:
    """Enough for complex numbers as the squares of a board."""

    def __add__(self: Any, other: Any) -> Any:
        return complex(self.real + complex(other).real, self.imag + complex(other).imag)

    def __sub__(self: Any, other: Any) -> Any:
        return complex(self.real - complex(other).real, self.imag - complex(other).imag)

    def __rsub__(self: Any, other: Any) -> Any:
        return complex(other) - self

    def __mul__(self: Any, other: Any) -> Any:
        by = complex(other)
        return complex(
            self.real * by.real - self.imag * by.imag, self.real * by.imag + self.imag * by.real
        )

    __radd__, __rmul__ = __add__, __mul__

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, complex) and not is_number(other):
            return False
        return self.real == complex(other).real and self.imag == complex(other).imag

    def __neg__(self: Any) -> Any:
        return complex(-self.real, -self.imag)

    def __abs__(self: Any) -> Any:
        return c_function("hypot", self.real, self.imag)

    def __bool__(self: Any) -> Any:
        return self.real != 0 or self.imag != 0

    def conjugate(self: Any) -> Any:
        return complex(self.real, -self.imag)


@models(*NUMPY_SCALARS)
class NumpyScalarMethods:
    bit_count = bit_count

    def item(self: Any) -> Any:
        if isinstance(self, np.bool_):
            return bool(self)
        return int(self) if isinstance(self, np.integer) else float(self)

    tolist = item

    def astype(self: Any, dtype: Any) -> Any:
        return cast(self, dtype)

    def any(self: Any) -> Any:
        return self != 0

    all = any


def _scalar_constructor(cls: type) -> None:
    @replaces(cls)
    def construct(value: Any = 0) -> Any:
        return cast(value, cls)


for _cls in NUMPY_SCALARS:
    _scalar_constructor(_cls)


@replaces(bool, operator.truth)
def bool_(value: Any = False) -> Any:
    return not not value  # noqa: SIM208


@replaces(int, math.trunc)
@by_class
def int_(value: Any, base: Any = 10) -> Any:
    if is_number(value):
        return truncate(value)
    if is_symbol(value) and base == 10:
        return at_compile_time(int, value)
    if isinstance(value, str):
        return value._to_int(base)  # type: ignore[attr-defined]
    return value.__int__()


@replaces(float)
@by_class
def float_(value: Any) -> Any:
    if is_number(value):
        return as_float(value)
    if is_symbol(value):
        return at_compile_time(float, value)
    if isinstance(value, str):
        cannot_compile("float() of text has no native form")
    return value.__float__()


@replaces(operator.index)
def index(value: Any) -> Any:
    return as_index(value)


@replaces(abs, operator.abs)
@by_class
def abs_(value: Any) -> Any:
    if isinstance(value, (float, np.floating)):
        magnitude = c_function("llvm.fabs.f64", as_float(value))
        return cast(magnitude, type(value)) if isinstance(value, np.floating) else magnitude
    if isinstance(value, np.bool_):
        return value
    if isinstance(value, (int, np.integer)):
        return -value if value < 0 else +value
    return value.__abs__()


@replaces(divmod)
def divmod_(first: Any, second: Any) -> Any:
    return first // second, first % second


@replaces(pow)
def pow_(base: Any, exponent: Any, modulus: Any = None) -> Any:
    if modulus is None:
        return base**exponent
    if exponent < 0:
        give_up("pow() is asked for a modular inverse")
    result, base = 1 % modulus, base % modulus
    while exponent:
        if exponent & 1:
            result = result * base % modulus
        base = base * base % modulus
        exponent >>= 1
    return result


@replaces(round)
@by_class
def round_(value: Any, digits: Any = None) -> Any:
    if not isinstance(value, (float, np.floating)):
        if digits is not None and digits < 0:
            give_up("an int is rounded to tens")
        return _whole(value)
    if digits is None:
        return int(c_function("llvm.rint.f64", as_float(value)))
    if not 0 <= digits <= 15 or not abs(value) * 10.0**digits < 2.0**52:
        give_up("a float is rounded to very few or very many digits")
    # Python rounds the exact product, so the product's own rounding error breaks a false tie.
    scale, number = 10.0**digits, as_float(value)
    scaled = number * scale
    error = 0.0 if isinstance(value, np.floating) else c_function("fma", number, scale, -scaled)
    whole = c_function("llvm.rint.f64", scaled)
    if abs(scaled - whole) == 0.5 and error != 0:
        whole = scaled + (0.5 if error > 0 else -0.5)
    return cast(whole / scale, type(value)) if isinstance(value, np.floating) else whole / scale


def _real_function(original: Any) -> None:
    name = {"gamma": "tgamma"}.get(original.__name__, original.__name__)
    error = OverflowError if name in ("exp", "expm1", "sinh", "cosh") else ValueError

    @replaces(original)
    def apply(value: Any) -> Any:
        number = float(value)
        result = c_function(name, number)
        if not is_finite(result) and (is_finite(number) or (result != result and number == number)):
            raise error
        return result


for _name in [
    "sqrt",
    "exp",
    "expm1",
    "log2",
    "log10",
    "log1p",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "sinh",
    "cosh",
    "tanh",
    "erf",
    "fabs",
]:
    _real_function(getattr(math, _name))


@replaces(math.log)
def log(value: Any, base: Any = NOTHING) -> Any:
    if value <= 0:
        raise ValueError
    result = c_function("log", float(value))
    return result if base is NOTHING else result / log(base)


@replaces(math.pow)
def real_power(base: Any, exponent: Any) -> Any:
    return float(base) ** float(exponent)


@replaces(math.atan2)
def atan2(y: Any, x: Any) -> Any:
    return c_function("atan2", float(y), float(x))


@replaces(math.copysign)
def copysign(magnitude: Any, sign: Any) -> Any:
    return c_function("llvm.copysign.f64", float(magnitude), float(sign))


def _length(sides: Any) -> Any:
    """Rounded once, like CPython's and unlike C's: `lost` keeps what each step rounds away."""
    total = lost = 0.0
    for each in sides:
        side = float(each)
        if side != 0 and not _SHORTEST_SIDE < abs(side) < _LONGEST_SIDE:
            give_up("a distance is very large, very small or not a number")
        square = side * side
        larger, smaller = max(total, square), min(total, square)
        total = larger + smaller
        lost += (larger - total) + smaller + c_function("fma", side, side, -square)
    root = c_function("sqrt", total)
    return root and root + (c_function("fma", -root, root, total) + lost) / (2 * root)


@replaces(math.hypot)
def hypot(*sides: Any) -> Any:
    return _length(sides)


@replaces(math.dist)
def dist(first: Any, second: Any) -> Any:
    return _length(float(a) - float(b) for a, b in zip(first, second, strict=True))


def _whole(value: Any) -> Any:
    if not isinstance(value, (int, np.integer, np.bool_)):
        cannot_compile("something other than a number is rounded")
    return int(value)


@replaces(math.floor)
@by_class
def floor(value: Any) -> Any:
    if isinstance(value, (float, np.floating)):
        return int(c_function("llvm.floor.f64", as_float(value)))
    return _whole(value)


@replaces(math.ceil)
@by_class
def ceil(value: Any) -> Any:
    if isinstance(value, (float, np.floating)):
        return int(c_function("llvm.ceil.f64", as_float(value)))
    return _whole(value)


@replaces(math.isfinite)
def isfinite(value: Any) -> Any:
    return is_finite(float(value))


@replaces(math.isnan)
def isnan(value: Any) -> Any:
    return float(value) != float(value)


@replaces(math.isinf)
def isinf(value: Any) -> Any:
    return abs(float(value)) == math.inf


@replaces(math.isclose)
def isclose(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    if a == b or isinf(a) or isinf(b):
        return bool(a == b)
    return bool(abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol))


@replaces(math.gcd)
def gcd(*values: Any) -> Any:
    result = 0
    for value in values:
        other = abs(int(value))
        while other:
            result, other = other, result % other
    return result


@replaces(math.lcm)
def lcm(*values: Any) -> Any:
    result = 1
    for value in values:
        result = abs(result * value) // gcd(result, value) if result and value else 0
    return result


@replaces(math.isqrt)
def isqrt(value: Any) -> Any:
    if value < 0:
        raise ValueError
    root = int(value)
    following = (root + 1) // 2
    while following < root:
        root, following = following, (following + value // following) // 2
    return root


@replaces(math.perm)
def perm(count: Any, chosen: Any = None) -> Any:
    chosen = count if chosen is None else chosen
    if count < 0 or chosen < 0:
        raise ValueError
    result = 1
    for factor in range(count, count - chosen, -1):
        result *= factor
    return result


@replaces(math.factorial)
def factorial(count: Any) -> Any:
    return perm(count)


@replaces(math.comb)
def comb(count: Any, chosen: Any) -> Any:
    if count < 0 or chosen < 0:
        raise ValueError
    result = 1 if chosen <= count else 0
    for step in range(min(chosen, count - chosen)):
        result = result * (count - step) // (step + 1)
    return result


@replaces(math.prod)
def prod(values: Any, *, start: Any = 1) -> Any:
    for value in values:
        start = start * value
    return start
