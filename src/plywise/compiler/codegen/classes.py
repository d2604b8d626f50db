"""Which Python class a compiled value has, and which code implements its methods."""

from __future__ import annotations

import sys
import types
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.trail import Trait
from plywise.compiler.codegen.types import (
    Bool,
    Float,
    GameSelf,
    Int,
    Lazy,
    Ref,
    Run,
    Symbol,
    Tuple,
    Value,
)
from plywise.compiler.shapes import MISSING
from plywise.core.values import is_generated

F = TypeVar("F")

MODELS: dict[type, type] = {}
"""For a class written in C, the prelude's class that says what its methods do."""
REPLACEMENTS: dict[Any, Any] = {}
"""For a function written in C, the prelude's function that does the same."""
_NAMED: dict[tuple[str, str], Any] = {}
STARRED: dict[Any, Any] = {}
"""What `function(*rows)` does, where the number of rows is not known."""


@dataclass(frozen=True, eq=False)
class Primitive:
    """A function that the prelude calls, and that emits IR when it is compiled."""

    emit: Callable[..., Value | None]


def primitive(emit: Callable[..., Value | None]) -> Any:
    return Primitive(emit)


def models(*classes: type) -> Callable[[F], F]:
    def register(model: Any) -> Any:
        MODELS.update(dict.fromkeys(classes, model))
        return model

    return register


def replaces(*originals: Any, starred: bool = False) -> Callable[[F], F]:
    def register(function: F) -> F:
        (STARRED if starred else REPLACEMENTS).update(dict.fromkeys(originals, function))
        return function

    return register


def replaces_named(module: str, name: str) -> Callable[[F], F]:
    """For a library that is imported only if the rules do that."""

    def register(function: F) -> F:
        _NAMED[module, name] = function
        return function

    return register


def replacement_for(thing: Any) -> Any:
    if thing in REPLACEMENTS:
        return REPLACEMENTS[thing]
    own = (each for (m, n), each in _NAMED.items() if getattr(sys.modules.get(m), n, None) is thing)
    return next(own, None)


def _marks(**marks: Any) -> Callable[[F], F]:
    def mark(function: F) -> F:
        vars(function).update(marks)
        return function

    return mark


outlined = _marks(outlined=True)
"""Compile a prelude function once for each kind of argument, instead of inlining it."""
by_class = _marks(by_class=True)
"""Compile a prelude function for each class of its first argument, so `isinstance` is static."""
order_free = _marks(order_free=True, trait=Trait.IGNORES)
"""The result does not depend on the order in which the argument is iterated."""
minds_ties = _marks(trait=Trait.IGNORES)
passes_order_on = _marks(trait=Trait.PASSES_ON)
sorts = _marks(trait=Trait.SORTS)


def class_of(code: Emitter, value: Value) -> type:
    """The class of a value that is no union. A symbol's members must share one."""
    kind = value.type
    if isinstance(kind, Bool | Int | Float):
        own = {Bool: bool, Int: int, Float: float}[type(kind)]
        return np.dtype(kind.dtype).type if kind.dtype else own
    if isinstance(kind, Tuple | Run):
        return kind.cls
    if isinstance(kind, Ref):
        return kind.heap.cls
    if isinstance(kind, Symbol):
        return type(code.unit.symbols.of(kind)[0])
    if isinstance(kind, Lazy):
        return types.GeneratorType if kind.is_generator else types.FunctionType
    assert isinstance(kind, GameSelf)
    return code.unit.cls


def find_member(code: Emitter, cls: type, name: str, after: type | None = None) -> Any:
    """What a class defines under a name, with the prelude standing in for C. Else `MISSING`."""
    bases = cls.__mro__[cls.__mro__.index(after) + 1 :] if after else cls.__mro__
    for base in bases:
        if base in MODELS:
            if (member := code.unit.class_attribute(MODELS[base], name)) is not vars(object).get(
                name, MISSING
            ):
                return member
            if name in vars(base):
                break
        elif name in vars(base):
            break
    return code.unit.class_attribute(cls, name, after)


def is_compilable(member: Any) -> bool:
    """Whether a member has source or a primitive, unlike what `object` and `dataclass` supply."""
    return isinstance(member, Primitive) or (
        isinstance(member, types.FunctionType) and not is_generated(member)
    )
