"""Calling whatever a value is: a closure, a function, a builtin, a class or a method."""

from __future__ import annotations

import dataclasses
import enum
import functools
import inspect
import math
import types
import typing
from collections.abc import Callable
from typing import Any

import numpy as np

from plywise.compiler.codegen import functions, memos, objects, operators
from plywise.compiler.codegen.classes import Primitive, find_member, is_compilable, replacement_for
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.origins import PRELUDE, is_library, is_third_party
from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.types import Lazy, Number, Symbol, Value, make_tuple
from plywise.compiler.shapes import MISSING
from plywise.core import randomness
from plywise.core.game import Game
from plywise.core.values import is_generated

Keywords = dict[str, Value]

_PURE = frozenset(
    {abs, bin, bool, chr, divmod, float, hex, int, len, max, min, ord, pow, repr, round, str, sum}
    | {function for function in vars(math).values() if callable(function)}
    | {np.dtype, np.iinfo, np.finfo, frozenset, tuple}
)
_ENTRIES, _DIGESTED = f"{PRELUDE}.entries", ("observe", "key", "repetition_key", "canonical_key")
_RANDOM = ("uses randomness", randomness.ADVICE)
_CLOCK = ("reads the clock", "Rules must depend on the position alone.")
_IO = ("does input or output", "Rules run millions of times a second: keep this out of them.")
_IMPURE_MODULES = {
    **dict.fromkeys(("random", "_random", "secrets", "uuid"), _RANDOM),
    **dict.fromkeys(("time", "datetime"), _CLOCK),
    **dict.fromkeys(("io", "_io", "os", "posix", "nt", "logging", "pathlib", "warnings"), _IO),
}


def impurity(thing: Any) -> tuple[str, str] | None:
    """What makes a function unfit for rules, and what to write instead."""
    if thing is print or thing is input or thing is open:
        return _IO
    for each in (thing, getattr(thing, "__self__", None)):
        module = getattr(each, "__module__", None) or type(each).__module__
        if module.startswith("numpy.random"):
            return _RANDOM
        if found := _IMPURE_MODULES.get(module.partition(".")[0]):
            return found
    return None


def refuse(thing: Any, name: str | None = None) -> CannotCompile:
    name = name or getattr(thing, "__name__", type(thing).__name__)
    if found := impurity(thing):
        return CannotCompile(f"{name}() {found[0]}", found[1])
    return CannotCompile(f"{name}() has no native form", "Write what it does with plain loops.")


def call_value(code: Emitter, callee: Value, arguments: list[Value], keywords: Keywords) -> Value:
    def each(member: Value) -> Value:
        kind = member.type
        if isinstance(kind, Lazy) and not kind.is_generator:
            return functions.call_source(code, kind.source, kind.scope, arguments, keywords)
        if isinstance(kind, Symbol):
            return code.dispatch_symbol(
                member, lambda one: call_object(code, code.known(one), arguments, keywords)
            )
        if isinstance(kind, Number):
            code.throw(TypeError)
        return code.method(member, "__call__", *arguments, **keywords)

    return code.dispatch(callee, each)


def fold_call(
    code: Emitter, function: Callable[..., Any], arguments: list[Value], keywords: Keywords
) -> Value | None:
    def apply(*things: Any) -> Any:
        given = len(arguments)
        return function(*things[:given], **dict(zip(keywords, things[given:], strict=True)))

    return (
        None if "key" in keywords else operators.fold(code, apply, *arguments, *keywords.values())
    )


def call_object(code: Emitter, thing: Any, arguments: list[Value], keywords: Keywords) -> Value:
    if isinstance(thing, Primitive):
        return thing.emit(code, *arguments, **keywords) or code.none
    if not callable(thing):
        code.throw(TypeError)
    if type(thing).__hash__ is None:
        raise refuse(thing)
    if thing in _PURE and (folded := fold_call(code, thing, arguments, keywords)) is not None:
        return folded
    if replacement := replacement_for(thing):
        return call_object(code, replacement, arguments, keywords)
    if isinstance(thing, type):
        return _construct(code, thing, arguments, keywords)
    if isinstance(thing, types.FunctionType) and (not is_third_party(thing) or _is_order(thing)):
        return _call_function(code, thing, arguments, keywords)
    if isinstance(thing, typing.NewType) and len(arguments) == 1:
        return arguments[0]
    if isinstance(origin := typing.get_origin(thing), type):  # As in `Stack[int]()`.
        return call_object(code, origin, arguments, keywords)
    if impurity(thing):
        raise refuse(thing)
    if isinstance(thing, functools.partial):
        given = {name: code.constant(item) for name, item in thing.keywords.items()}
        return call_object(
            code, thing.func, [*map(code.constant, thing.args), *arguments], given | keywords
        )
    if isinstance(thing, types.MethodType) and not is_third_party(thing):
        if isinstance(thing.__self__, Game):
            raise CannotCompile(
                "a bound method of a game is stored", "Call self.method() directly."
            )
        return call_object(
            code, thing.__func__, [code.constant(thing.__self__), *arguments], keywords
        )
    if (inner := unwrapped(thing)) is not thing:
        if hasattr(thing, "cache_info"):
            return memos.call(code, inner, arguments, keywords)
        return call_object(code, inner, arguments, keywords)
    if isinstance(thing, types.MethodDescriptorType | types.WrapperDescriptorType) and arguments:
        return code.method(arguments[0], thing.__name__, *arguments[1:], **keywords)
    raise refuse(thing)


def _is_order(function: types.FunctionType) -> bool:
    """Whether `functools.total_ordering` supplied it."""
    return function.__module__ == "functools" and "_from_" in function.__code__.co_name


def unwrapped(thing: Any) -> Any:
    """The plain function under `functools.cache` or Numba's `jit`."""
    if hasattr(thing, "cache_info"):
        return thing.__wrapped__
    return getattr(thing, "py_func", thing)


def _call_function(
    code: Emitter, function: types.FunctionType, arguments: list[Value], keywords: Keywords
) -> Value:
    source = code.unit.source(function)
    if code.frame.is_library and code.frame.scope.source.function.__module__ == _ENTRIES:
        if function is getattr(code.unit.cls, "legal_moves", None):
            source = source.for_listing()
        elif function.__name__ == code.instance.rule and code.instance.rule in _DIGESTED:
            source = source.for_digesting()
    if is_library(function) and getattr(function, "by_class", False):
        return code.by_class(
            arguments[0],
            lambda first: functions.call_source(
                code, source, None, [first, *arguments[1:]], keywords
            ),
        )
    return functions.call_source(code, source, None, arguments, keywords)


def _bind_fields(code: Emitter, cls: type, arguments: list[Value], keywords: Keywords) -> Keywords:
    try:
        return dict(inspect.signature(cls).bind(*arguments, **keywords).arguments)
    except TypeError:
        code.throw(TypeError)


def new_named_tuple(
    code: Emitter, cls: Any, arguments: list[Value], keywords: Keywords, after: type | None = None
) -> Value:
    bases = cls.__mro__[cls.__mro__.index(after) + 1 :] if after else cls.__mro__
    maker = next(base for base in bases if "__new__" in vars(base))
    if not after and is_compilable(find_member(code, cls, "__init__")):
        raise CannotCompile(f"{cls.__name__} is a tuple with an __init__ of its own")
    if "_fields" not in vars(maker):
        own = getattr(code.unit.class_attribute(maker, "__new__"), "__func__", tuple.__new__)
        return call_object(code, own, [code.constant(cls), *arguments], keywords)
    given = _bind_fields(code, maker, arguments, keywords)
    defaults = dict(zip(cls._fields[::-1], (maker.__new__.__defaults__ or ())[::-1], strict=False))
    return make_tuple([given.get(n) or code.constant(defaults[n]) for n in cls._fields], cls)


def _construct(code: Emitter, cls: Any, arguments: list[Value], keywords: Keywords) -> Value:
    if issubclass(cls, enum.Enum):
        by_value = code.tabulate(cls, *arguments)
        return by_value or code.call(enum.EnumType.__call__, code.constant(cls), *arguments)
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return new_named_tuple(code, cls, arguments, keywords)
    result = blank_object(code, cls)
    initialise(code, result, find_member(code, cls, "__init__"), arguments, keywords)
    return result


def blank_object(code: Emitter, cls: Any) -> Value:
    if is_third_party(cls) or cls.__new__ not in (object.__new__, Game.__new__):
        raise refuse(cls)
    return objects.new_object(code, cls)


def initialise(
    code: Emitter, new: Value, init: Any, arguments: list[Value], keywords: Keywords
) -> Value:
    if init is object.__init__:
        return code.none
    if not is_generated(init):
        return call_object(code, init, [new, *arguments], keywords)
    cls = next(base for base in new.type.heap.cls.__mro__ if vars(base).get("__init__") is init)
    given = _bind_fields(code, cls, arguments, keywords)
    for field in dataclasses.fields(cls):
        if field.name in given:
            value = given.pop(field.name)
        elif field.default_factory is not dataclasses.MISSING:
            value = call_object(code, field.default_factory, [], {})
        elif field.default is not dataclasses.MISSING:
            value = code.constant(field.default)
        else:
            continue
        objects.write_field(code, new, field.name, value, building=True)
    if find_member(code, cls, "__post_init__") is not MISSING:
        code.method(new, "__post_init__", *given.values())
    return code.none


def arity(code: Emitter, callee: Any, bound: bool) -> int | None:
    """How many positional arguments a callee needs, if that is one number."""
    if isinstance(callee, Lazy):
        parameters = callee.source.node.args
        plain = not parameters.vararg and not parameters.defaults
        return len(parameters.posonlyargs + parameters.args) if plain else None
    try:
        signature = inspect.signature(callee)
    except (TypeError, ValueError):
        return None
    positional = [p for p in signature.parameters.values() if p.kind <= p.VAR_POSITIONAL]
    if any(p.kind == p.VAR_POSITIONAL for p in positional):
        return None
    return sum(p.default is p.empty for p in positional) - bound
