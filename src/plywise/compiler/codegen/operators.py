"""Python's operators on any values: folded if constant, else by number, tuple or method."""

from __future__ import annotations

import dataclasses
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from plywise.compiler.codegen import arrays, integers, numbers
from plywise.compiler.codegen.classes import class_of, find_member, is_compilable
from plywise.compiler.codegen.emitter import UNKNOWN, Emitter
from plywise.compiler.codegen.lattice import Use
from plywise.compiler.codegen.numbers import OPERATORS
from plywise.compiler.codegen.origins import is_library
from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.types import (
    FALSE,
    TRUE,
    Array,
    Bool,
    Float,
    GameSelf,
    Lazy,
    Number,
    Ref,
    Run,
    Symbol,
    Tuple,
    Union,
    Value,
    boolean,
    int_between,
    is_text,
    is_tuple,
    items_of,
    make_tuple,
    members_of,
    within,
)
from plywise.core.values import compares_by_identity
from plywise.runtime import buckets

_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_MAX_PAIRS = 256


class _NotFoldable(CannotCompile):
    pass


def _is_mutable(thing: Any) -> bool:
    if isinstance(thing, tuple):
        return any(map(_is_mutable, thing))
    return isinstance(thing, list | set | dict | np.ndarray) or hasattr(thing, "__next__")


def fold(code: Emitter, function: Callable[..., Any], *values: Value) -> Value | None:
    """The result of a pure function of constants and symbols, unless each call needs its own."""

    def immutable_result(*things: Any) -> Any:
        result = function(*things)
        if _is_mutable(result):
            raise _NotFoldable("")
        if isinstance(result, tuple | str) and any(isinstance(t, set | frozenset) for t in things):
            code.unit.has_hash_order = True
        return result

    for value in values:
        if any(isinstance(k, Ref) and k.heap.kind == "object" for k in within(value.type)):
            return None  # Its methods are rules too, and may read what changes.
    try:
        return code.tabulate(immutable_result, *values)
    except _NotFoldable:
        return None


def _dunder(symbol: str, prefix: str = "") -> str:
    return f"__{prefix}{OPERATORS[symbol].__name__.rstrip('_')}__"


def _pairwise(
    code: Emitter, left: Value, right: Value, emit: Callable[[Value, Value], Value]
) -> Value:
    return code.by_class(left, lambda a: code.by_class(right, lambda b: emit(a, b)))


def _unwrapped(code: Emitter, value: Value) -> Value:
    """A symbol as the int or the text that it also is."""
    if isinstance(value.type, Symbol):
        cls = class_of(code, value)
        if issubclass(cls, str):
            return code.as_text(value)
        if issubclass(cls, int | float):
            return code.tabulate(int if issubclass(cls, int) else float, value) or value
    return value


def _member(code: Emitter, value: Value, name: str) -> Any:
    return find_member(code, class_of(code, value), name)


def _has_method(code: Emitter, value: Value, name: str) -> bool:
    return is_compilable(_member(code, value, name))


def _is_subclass(code: Emitter, right: Value, left: Value) -> bool:
    """Python then asks the right operand first."""
    return class_of(code, left) in class_of(code, right).__mro__[1:]


def _try_methods(
    code: Emitter, attempts: list[tuple[Value, str, Value]], otherwise: Callable[[], Value]
) -> Value:
    for number, (receiver, name, other) in enumerate(attempts):
        if _has_method(code, receiver, name):
            result = code.method(receiver, name, other)
            return code.branch(
                code.is_symbol(result, NotImplemented),
                partial(_try_methods, code, attempts[number + 1 :], otherwise),
                partial(code.without, result, NotImplemented),
            )
    return otherwise()


def _unsupported(code: Emitter, symbol: str, *values: Value) -> Value:
    classes = [class_of(code, value) for value in values]
    if type(None) in classes:
        code.throw(TypeError)
    names = " and ".join(cls.__name__ for cls in classes)
    raise CannotCompile(f"the operator {symbol} on {names} has no native form")


def truth(code: Emitter, value: Value) -> str:
    kind = value.type
    if isinstance(kind, Number):
        return numbers.truth(code, value)
    if isinstance(kind, Union):
        return code.dispatch(value, lambda member: boolean(truth(code, member))).operand
    if isinstance(kind, Symbol):
        return (code.tabulate(bool, value) or TRUE).operand
    for name in () if isinstance(kind, Lazy) else ("__bool__", "__len__"):
        if _has_method(code, value, name):
            return truth(code, code.method(value, name))
    return "true"


def unary(code: Emitter, symbol: str, value: Value, modulo: int = 0) -> Value:
    function = numbers.UNARY_OPERATORS[symbol]

    def each(member: Value) -> Value:
        if isinstance(member.type, Number):
            return numbers.unary(code, symbol, member, modulo)
        if isinstance(member.type, Array):
            return arrays.elementwise(code, partial(numbers.unary, code, symbol), [member])
        if isinstance(member.type, Symbol) and (folded := fold(code, function, member)):
            return folded
        return code.method(member, f"__{function.__name__}__")

    return code.dispatch(value, each)


def binary(
    code: Emitter, symbol: str, left: Value, right: Value, in_place: bool = False, modulo: int = 0
) -> Value:
    def each(a: Value, b: Value) -> Value:
        if isinstance(a.type, Number) and isinstance(b.type, Number):
            return numbers.binary(code, symbol, a, b, modulo)
        if isinstance(a.type, Array) or isinstance(b.type, Array):
            return _array_binary(code, symbol, a, b, in_place)
        if not isinstance(a.type, Ref) and _few(a, b):
            if (folded := fold(code, OPERATORS[symbol], a, b)) is not None:
                return folded
        if not (symbol == "%" and class_of(code, a) is str):
            a, b = _unwrapped(code, a), _unwrapped(code, b)
        if isinstance(a.type, Number) and isinstance(b.type, Number):
            return numbers.binary(code, symbol, a, b, modulo)
        reflected = _dunder(symbol, "r")
        attempts = [(a, _dunder(symbol), b), (b, reflected, a)]
        if _is_subclass(code, b, a) and _member(code, b, reflected) != _member(code, a, reflected):
            attempts.reverse()
        attempts = [(a, _dunder(symbol, "i"), b)] * in_place + attempts
        return _try_methods(code, attempts, partial(_unsupported, code, symbol, a, b))

    return _pairwise(code, left, right, each)


def _few(left: Value, right: Value) -> bool:
    sizes = [len(v.type.members) if isinstance(v.type, Symbol) else 1 for v in (left, right)]
    return min(sizes) == 1 or sizes[0] * sizes[1] <= _MAX_PAIRS


def _array_binary(code: Emitter, symbol: str, left: Value, right: Value, in_place: bool) -> Value:
    if symbol == "@":
        return code.call(np.dot, left, right)
    result = arrays.elementwise(code, partial(binary, code, symbol), [left, right])
    if not in_place or not isinstance(left.type, Array):
        return result
    if not np.can_cast(result.type.dtype, left.type.dtype, "same_kind"):
        code.throw(TypeError)
    arrays.touch(code, left)
    arrays.fill(code, left, result)
    return left


def compare(code: Emitter, symbol: str, left: Value, right: Value) -> Value:
    if symbol in ("==", "!="):
        same = _equal_symbols(code, left, right) or _equal_symbols(code, right, left)
        if same is not None:
            return boolean(same if symbol == "==" else code.negate(same))
    return _pairwise(code, left, right, partial(_compare_members, code, symbol))


def equal(code: Emitter, left: Value, right: Value) -> str:
    return truth(code, compare(code, "==", left, right))


def matches(code: Emitter, item: Value, wanted: Value) -> str:
    """Equality as containers test it. They also find the very same NaN, which we cannot."""
    if all(any(isinstance(k, Float) for k in members_of(v.type)) for v in (item, wanted)):
        nans = [code.negate(equal(code, each, each)) for each in (item, wanted)]
        code.give_up_if(code.both(*nans), "NaN is looked for in a container", "Use None.")
    return equal(code, item, wanted)


def _equals_only_itself(thing: object) -> bool:
    return type(thing) is str or compares_by_identity(type(thing)) or thing is None


def _equal_symbols(code: Emitter, left: Value, right: Value) -> str | None:
    """The common case, with no branch: symbols that are equal only if they are the same."""
    if not isinstance(right.type, Symbol):
        return None
    if isinstance(left.type, Symbol):
        things = code.unit.symbols.of(Symbol(left.type.members | right.type.members))
        one_enum = len({type(thing) for thing in things} - {type(None)}) == 1
        if all(map(_equals_only_itself, things)) or (one_enum and hasattr(things[-1], "_value_")):
            return identical(code, left, right)
    elif code.known(right) is None and not any(isinstance(k, Ref) for k in within(left.type)):
        return code.is_symbol(left, None)
    return None


def _compare_members(code: Emitter, symbol: str, a: Value, b: Value) -> Value:
    if isinstance(a.type, Array) or isinstance(b.type, Array):
        return arrays.elementwise(code, partial(compare, code, symbol), [a, b])
    if not (isinstance(a.type, Number) and isinstance(b.type, Number)):
        if _few(a, b) and (folded := fold(code, OPERATORS[symbol], a, b)) is not None:
            return folded
        if symbol in ("==", "!=") and (same := _equal_symbols(code, a, b)) is not None:
            return boolean(same if symbol == "==" else code.negate(same))
        if all(isinstance(v.type, Symbol) and v.type.strings for v in (a, b)):
            texts = sorted(code.unit.symbols.of(Symbol(a.type.members | b.type.members)))
            ranks = {text: rank for rank, text in enumerate(texts)}
            a, b = (code.tabulate(ranks.get, side) or side for side in (a, b))
        a, b = _unwrapped(code, a), _unwrapped(code, b)
    if isinstance(a.type, Number) and isinstance(b.type, Number):
        return numbers.compare(code, symbol, a, b)
    attempts = [(a, _dunder(symbol), b), (b, _dunder(_MIRRORED[symbol]), a)]
    if _is_subclass(code, b, a):
        attempts.reverse()
    if symbol == "!=" and not _has_own_inequality(code, [attempt[0] for attempt in attempts]):
        return boolean(code.negate(equal(code, a, b)))
    return _try_methods(code, attempts, partial(_compare_by_default, code, symbol, a, b))


def _has_own_inequality(code: Emitter, asked: list[Value]) -> bool:
    """Whether a `__ne__` is reached before any `__eq__`."""
    for value in asked:
        if _has_method(code, value, "__ne__") or _has_method(code, value, "__eq__"):
            return _has_method(code, value, "__ne__")
    return False


def _compare_by_default(code: Emitter, symbol: str, a: Value, b: Value) -> Value:
    cls = class_of(code, a)
    if (
        isinstance(a.type, Tuple)
        and isinstance(b.type, Tuple)
        and is_tuple(a.type)
        and is_tuple(b.type)
    ):
        return boolean(_compare_tuples(code, symbol, items_of(a), items_of(b)))
    lists = all(isinstance(v.type, Ref) and v.type.heap.kind == "list" for v in (a, b))
    lists = lists or cls is bytes
    if any(all(map(test, (a.type, b.type))) for test in (is_text, is_tuple)) or (
        lists and cls is class_of(code, b)
    ):
        a, b = code.as_run(a), code.as_run(b)
        if symbol == "==":
            return code.method(a, "_equals", b)
        first, second = (a, b) if "<" in symbol else (b, a)
        return code.method(first, "_precedes", second, code.constant("=" in symbol))
    if cls is class_of(code, b) and (names := _dataclass_fields(cls, symbol)) is not None:
        fields = [make_tuple([code.attribute(side, name) for name in names]) for side in (a, b)]
        return compare(code, symbol, *fields)
    if symbol != "==":
        return _unsupported(code, symbol, a, b)
    if {cls, class_of(code, b)} == {bytes, bytearray}:
        return code.method(a, "_equals", b)
    if (
        cls is class_of(code, b)
        and not compares_by_identity(cls)
        and not _has_method(code, a, "__eq__")
    ):
        raise CannotCompile(f"comparing two {cls.__name__} values has no native form")
    return boolean(identical(code, a, b))


def _dataclass_fields(cls: Any, symbol: str) -> tuple[str, ...] | None:
    if symbol == "==" or (dataclasses.is_dataclass(cls) and cls.__dataclass_params__.order):  # type: ignore[union-attr]
        return buckets.compared_fields(cls)
    return None


def _compare_tuples(code: Emitter, symbol: str, left: list[Value], right: list[Value]) -> str:
    if not left or not right or (symbol == "==" and len(left) != len(right)):
        return "true" if OPERATORS[symbol](len(left), len(right)) else "false"
    same = matches(code, left[0], right[0])

    def rest() -> Value:
        return boolean(_compare_tuples(code, symbol, left[1:], right[1:]))

    def first() -> Value:
        if symbol == "==":
            return FALSE
        return boolean(truth(code, compare(code, symbol, left[0], right[0])))

    # Plain numbers cannot raise, so they need no branch.
    harmless = Number | Symbol if symbol == "==" else Number
    if all(isinstance(item.type, harmless) for item in left + right):
        return code.select(same, "i1", rest().operand, first().operand)
    return code.branch(same, rest, first).operand


def identical(code: Emitter, left: Value, right: Value) -> str:
    """`left is right`."""
    for one, other in ((left, right), (right, left)):
        if isinstance(one.type, Symbol) and len(one.type.members) == 1 and not one.type.strings:
            return code.is_symbol(other, code.known(one))

    def each(a: Value, b: Value) -> Value:
        kind = a.type
        if class_of(code, a) is str is class_of(code, b) and Run in (type(kind), type(b.type)):
            raise CannotCompile("strings are compared with `is`", "Use ==.")
        if isinstance(kind, Ref) and isinstance(b.type, Ref) and kind.family == b.type.family:
            kind.heap.use |= Use.IDENTITY
            b.type.heap.use |= Use.IDENTITY
            if isinstance(kind, Array):
                raise CannotCompile("arrays are compared with `is`")
            # Objects can be the same only if their heaps are, so let packing see them together.
            kind.heap.absorb(b.type.heap)
            return boolean(code.op(f"icmp eq {a.typed}, {b.operand}"))
        if kind.family != b.type.family and not (is_tuple(kind) and is_tuple(b.type)):
            return FALSE
        if isinstance(kind, Symbol):
            if not kind.members & b.type.members:
                return FALSE
            single = len(kind.members | b.type.members) == 1
            return TRUE if single else boolean(code.op(f"icmp eq {a.typed}, {b.operand}"))
        if isinstance(kind, GameSelf):
            return TRUE
        if isinstance(kind, Number) and not isinstance(kind, Float) and not kind.dtype:
            same = numbers.compare(code, "==", a, b).operand
            if not isinstance(kind, Bool):
                uncached = integers.outside(code, a, int_between(-5, 256))
                code.give_up_if(
                    code.both(same, uncached), "large ints are compared with `is`", "Use ==."
                )
            return boolean(same)
        raise CannotCompile(
            f"{class_of(code, a).__name__} values are compared with `is`", "Use ==."
        )

    return code.dispatch(left, lambda a: code.dispatch(right, lambda b: each(a, b))).operand


def contains(code: Emitter, container: Value, item: Value) -> str:
    def each(member: Value) -> Value:
        if not isinstance(member.type, Array):
            if (folded := fold(code, operator.contains, member, item)) is not None:
                return folded
        if isinstance(member.type, Tuple) and is_tuple(member.type):
            found = "false"
            for candidate in items_of(member):
                found = code.either(found, matches(code, candidate, item))
            return boolean(found)
        member = _unwrapped(code, member)
        if not isinstance(member.type, Lazy) and _has_method(code, member, "__contains__"):
            return boolean(truth(code, code.method(member, "__contains__", item)))
        return code.call(operator.contains, member, item)

    return code.by_class(container, each).operand


def get_item(code: Emitter, container: Value, index: Value) -> Value:
    def each(a: Value, b: Value) -> Value:
        kind, thing = a.type, code.known(a)
        is_slice = isinstance(b.type, Tuple) and b.type.cls is slice
        if isinstance(kind, Symbol) or (type(thing) in (list, tuple, dict, str) and not is_slice):
            if (folded := code.tabulate(operator.getitem, a, b)) is not None:
                return folded
        if thing is None:
            code.throw(TypeError)
        if isinstance(kind, Symbol) and thing is not UNKNOWN and hasattr(thing, "__members__"):
            return get_item(code, _members_by_name(code, thing), b)
        return code.method(_unwrapped(code, a), "__getitem__", b)

    def one(a: Value) -> Value:
        keyed = isinstance(a.type, Ref) and a.type.heap.kind == "dict" and code.known(a) is UNKNOWN
        return each(a, index) if keyed else code.dispatch(index, lambda b: each(a, b))

    return code.by_class(container, one)


def _members_by_name(code: Emitter, enumeration: Any) -> Value:
    return code.constant(code.unit.settings.setdefault(enumeration, dict(enumeration.__members__)))


def is_instance(code: Emitter, value: Value, classes: Value) -> Value:
    wanted = code.needs_known(classes, "the class given to isinstance")
    return code.by_class(
        value, lambda each: code.constant(_is_kind_of(class_of(code, each), wanted))
    )


def _is_kind_of(cls: type, wanted: Any) -> bool:
    real = getattr(cls, "stands_for", cls) if is_library(cls) else cls
    return issubclass(cls, wanted) or issubclass(real, wanted)
