"""Small parts of the standard library: fractions, queues, namespaces and `hash`."""

from __future__ import annotations

import functools
import math
import operator
import queue
import sys
import types
from collections import deque
from fractions import Fraction
from typing import Any

import numpy as np

from plywise.compiler.codegen import objects
from plywise.compiler.codegen.classes import by_class, primitive, replaces
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.types import Value
from plywise.compiler.prelude.primitives import (
    at_compile_time,
    cannot_compile,
    give_up,
    is_symbol,
    record,
)
from plywise.runtime.buckets import MASK, is_odd_tuple

_MODULUS = sys.hash_info.modulus
_PRIMES = 11400714785074694791, 14029467366897019727, 2870177450012600261


@by_class
def _terms(number: Any) -> Any:
    if isinstance(number, Ratio):
        return number.numerator, number.denominator
    if is_symbol(number) and isinstance(number, Fraction):
        return at_compile_time(operator.methodcaller("as_integer_ratio"), number)
    if not isinstance(number, int):
        cannot_compile("a Fraction meets something other than an int", "Use float() on it.")
    return int(number), 1


@replaces(Fraction)
def fraction(numerator: Any = 0, denominator: Any = 1) -> Any:
    (a, b), (c, d) = _terms(numerator), _terms(denominator)
    if c == 0:
        raise ZeroDivisionError
    common = math.gcd(a * d, b * c) * (1 if c > 0 else -1)
    return record(Ratio, a * d // common, b * c // common)


class Ratio:
    """A `Fraction` that a rule makes, such as the probability of a card."""

    _fields = ("numerator", "denominator")
    stands_for = Fraction
    numerator: Any
    denominator: Any

    def _minus(self: Any, other: Any) -> Any:
        """The numerator of the difference, over the product of the denominators."""
        above, below = _terms(other)
        return self.numerator * below - above * self.denominator

    def __sub__(self: Any, other: Any) -> Any:
        return fraction(self._minus(other), self.denominator * _terms(other)[1])

    def __neg__(self: Any) -> Any:
        return record(Ratio, -self.numerator, self.denominator)

    def __rsub__(self: Any, other: Any) -> Any:
        return -(self - other)

    def __add__(self: Any, other: Any) -> Any:
        return -(-self - other)

    def __mul__(self: Any, other: Any) -> Any:
        above, below = _terms(other)
        return fraction(self.numerator * above, self.denominator * below)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self: Any, other: Any) -> Any:
        return fraction(self, other)

    def __rtruediv__(self: Any, other: Any) -> Any:
        return fraction(other, self)

    def __eq__(self: Any, other: Any) -> Any:
        return other is not None and self._minus(other) == 0

    def __lt__(self: Any, other: Any) -> Any:
        return self._minus(other) < 0

    def __le__(self: Any, other: Any) -> Any:
        return self._minus(other) <= 0

    def __gt__(self: Any, other: Any) -> Any:
        return self._minus(other) > 0

    def __ge__(self: Any, other: Any) -> Any:
        return self._minus(other) >= 0

    def __bool__(self: Any) -> Any:
        return self.numerator != 0

    def __float__(self: Any) -> Any:
        return self.numerator / self.denominator


@replaces(queue.Queue)
def queue_() -> Any:
    return record(Queue, deque())


class Queue:
    _fields = ("queue",)
    stands_for = queue.Queue
    queue: Any

    def put(self: Any, item: Any) -> None:
        self.queue.append(item)

    def get(self: Any) -> Any:
        if not self.queue:
            give_up("an empty queue is waited on")
        return self.queue.popleft()

    def qsize(self: Any) -> Any:
        return len(self.queue)

    def empty(self: Any) -> Any:
        return not self.queue


@replaces(functools.cmp_to_key)
def cmp_to_key(mycmp: Any) -> Any:
    return lambda item: record(Compared, item, mycmp)


class Compared:
    _fields = ("item", "compare")
    item: Any
    compare: Any

    def __lt__(self: Any, other: Any) -> Any:
        return self.compare(self.item, other.item) < 0

    def __gt__(self: Any, other: Any) -> Any:
        return self.compare(self.item, other.item) > 0


@replaces(types.SimpleNamespace)
@primitive
def namespace(code: Emitter, /, **fields: Value) -> Value:
    made = objects.new_object(code, types.SimpleNamespace)
    for name, value in fields.items():
        objects.write_field(code, made, name, value, building=True)
    return made


@replaces(hash)
@by_class
def hash_(value: Any) -> Any:
    """Only of what has the same hash in every process."""
    if isinstance(value, (int, np.integer)) and not is_symbol(value):
        whole = int(value)
        size = abs(whole) % _MODULUS
        return size if whole >= 0 else -max(size, 2 * (size > 0))
    if isinstance(value, tuple) and not at_compile_time(_has_own_hash, type(value)):
        return _hash_of_tuple(value)
    if not at_compile_time(_has_own_hash, type(value)) or is_symbol(value):
        cannot_compile(
            "hash() is native only for ints and tuples of them", "Keep the value itself."
        )
    own = value.__hash__()
    return own if own != -1 and -(1 << 63) <= own < 1 << 63 else hash_(own)


def _has_own_hash(cls: type) -> bool:
    return isinstance(cls.__hash__, types.FunctionType) or is_odd_tuple(cls)


def _hash_of_tuple(items: Any) -> Any:
    """The rounds of xxHash, as in CPython."""
    code = _PRIMES[2]
    for item in items:
        code = code + hash_(item) * _PRIMES[1] & MASK
        code = (code << 31 | code >> 33) * _PRIMES[0] & MASK
    code = code + (len(items) ^ _PRIMES[2] ^ 3527539) & MASK
    if code == MASK:
        give_up("a tuple's hash is -1")
    return code - (1 << 64) if code >> 63 else code
