"""Exact numbers, from what people write and back."""

from __future__ import annotations

import functools
import math
import numbers
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

Number = Any
"""An int or a `Fraction` where it is exact, and else a float."""
_SIMPLE_DENOMINATOR, _ULPS = 10**6, 4
_WRITTEN_BITS = 70


def exact(value: Any) -> Number:
    """A float stands for the fraction that was meant, such as 1/3 or 1/10. May raise ValueError."""
    if type(value) is int:
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, Fraction | Decimal | str):
        try:
            return tidy(Fraction(value))
        except ArithmeticError as error:
            raise ValueError(error) from None
    return _meant(float(value))


@functools.lru_cache(maxsize=4096)
def _meant(value: float) -> Number:
    if not math.isfinite(value):
        raise ValueError(f"{value} is not finite")
    simple = Fraction(value).limit_denominator(_SIMPLE_DENOMINATOR)
    return tidy(simple if abs(simple - value) <= _ULPS * math.ulp(value) else Fraction(repr(value)))


def tidy(value: Fraction) -> Number:
    """Ints are much quicker."""
    return value.numerator if value.denominator == 1 else value


def shares(weights: Sequence[Number]) -> tuple[Number, ...]:
    """Scaled to sum to 1."""
    total = sum(weights)
    if total == 1:
        return tuple(weights)
    return tuple(
        each / total if isinstance(total, float) else tidy(Fraction(each, total))
        for each in weights
    )


def common_denominator(values: Iterable[Number]) -> int:
    return math.lcm(*{each.denominator for each in values})


def shown(value: Number) -> Number:
    """As results give it."""
    return value if isinstance(value, float) else Fraction(value)


def written(value: Number, digits: int = 6) -> str:
    if isinstance(value, float) or value.denominator.bit_length() > _WRITTEN_BITS:
        return f"{float(value) + 0.0:.{digits}g}"
    return str(value)


def listed(values: Iterable[Number]) -> str:
    return ", ".join(map(written, values))


def about(log10: float) -> str:
    """A count of any size, from its logarithm."""
    return f"{round(10**log10):,}" if log10 < 11 else f"{10 ** (log10 % 1):.1f}e{int(log10)}"
