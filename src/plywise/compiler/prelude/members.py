"""Attributes and methods by name: `getattr`, an object's `__dict__`, and bound methods."""

from __future__ import annotations

import enum
import types
from typing import Any

from plywise.compiler.codegen import attributes, objects
from plywise.compiler.codegen.classes import (
    by_class,
    class_of,
    primitive,
    replaces,
)
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.iteration import Unrolled
from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.types import Symbol, Value, make_tuple
from plywise.compiler.prelude.primitives import (
    NOTHING,
    at_compile_time,
    cannot_compile,
    copy_fields,
    give_up,
    matches,
    record,
)
from plywise.core.values import slot_names


def _by_name(code: Emitter, name: Value, emit: Any) -> Value:
    if not isinstance(name.type, Symbol):
        raise CannotCompile("an attribute's name is computed", "Use a dict.")
    return code.dispatch_symbol(name, lambda one: emit(code.known(one)))


@replaces(getattr)
@primitive
def getattr_(code: Emitter, owner: Value, name: Value, default: Value | None = None) -> Value:
    absent = None if default is None else lambda: default
    return _by_name(code, name, lambda text: attributes.get(code, owner, text, absent))


@replaces(setattr)
@primitive
def setattr_(code: Emitter, owner: Value, name: Value, value: Value) -> Value:
    return _by_name(code, name, lambda text: attributes.put(code, owner, text, value))


@replaces(object.__setattr__)
@primitive
def set_despite_freezing(code: Emitter, owner: Value, name: Value, value: Value) -> Value:
    return _by_name(code, name, lambda text: attributes.put(code, owner, text, value, bypass=True))


@primitive
def own_attribute(code: Emitter, owner: Value, name: Value, default: Value | None = None) -> Value:
    return _by_name(code, name, lambda text: attributes.own_attribute(code, owner, text, default))


@primitive
def put_own_attribute(code: Emitter, owner: Value, name: Value, value: Value) -> Value:
    return _by_name(code, name, lambda text: attributes.put_own_attribute(code, owner, text, value))


@primitive
def attribute_names(code: Emitter, owner: Value) -> Value:
    """All that it may have. A loop over them is unrolled, so that each keeps its type."""
    return make_tuple([code.constant(name) for name in objects.names_of(code, owner)], Unrolled)


@primitive
def is_in_a_copy(code: Emitter) -> Value:
    return code.constant(any(word in code.spot.source.name.lower() for word in ("copy", "clone")))


blank_like = primitive(lambda code, value: objects.new_object(code, class_of(code, value)))


@replaces(vars)
@by_class
def vars_(owner: Any) -> Any:
    if not at_compile_time(_has_only_a_dict, type(owner)):
        cannot_compile("the __dict__ of this has no native form", "Name each attribute.")
    return record(Attributes, owner)


def _has_only_a_dict(cls: type) -> bool:
    is_plain = not issubclass(cls, type | types.ModuleType | enum.Enum | tuple)
    return is_plain and "__dict__" in dir(cls) and not slot_names(cls)


class Attributes:
    """An object's `__dict__`, as far as `__setattr__` and methods that copy use it."""

    _fields = ("owner",)
    owner: Any

    def __getitem__(self: Any, name: Any) -> Any:
        return own_attribute(self.owner, name)

    def __setitem__(self: Any, name: Any, value: Any) -> None:
        put_own_attribute(self.owner, name, value)

    def __contains__(self: Any, name: Any) -> Any:
        return own_attribute(self.owner, name, NOTHING) is not NOTHING

    def __iter__(self: Any) -> Any:
        cannot_compile("a loop over a __dict__ has no native form", "Name each attribute.")

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, Attributes):
            cannot_compile("comparing a __dict__ has no native form", "Name each attribute.")
        for name in attribute_names(other.owner):
            if name in other and name not in self:
                return False
        for name in attribute_names(self.owner):
            if name in self and not (name in other and matches(self[name], other[name])):
                return False
        return True

    def items(self: Any) -> Any:
        if not is_in_a_copy():  # Elsewhere their order might show, and it is not kept.
            cannot_compile("a loop over a __dict__ has no native form", "Name each attribute.")
        for name in attribute_names(self.owner):
            if (value := self.get(name, NOTHING)) is not NOTHING:
                yield name, value

    def copy(self: Any) -> Any:
        twin = blank_like(self.owner)
        copy_fields(self.owner, twin)
        return record(CopiedAttributes, twin)

    def get(self: Any, name: Any, default: Any = None) -> Any:
        return own_attribute(self.owner, name, default)

    def update(self: Any, other: Any) -> None:
        if isinstance(other, Attributes):
            copy_fields(other.owner, self.owner)
        else:
            for name, value in other.items():
                self[name] = value


class CopiedAttributes(Attributes):
    """Those that no object has yet."""

    def _move_to(self: Any, owner: Any) -> None:
        for name in attribute_names(owner):
            if name in vars(owner):
                give_up("the __dict__ of an object that has attributes is replaced")
        copy_fields(self.owner, owner)


@replaces(hasattr)
def hasattr_(owner: Any, name: Any) -> Any:
    return getattr(owner, name, NOTHING) is not NOTHING


@replaces(callable)
@primitive
def callable_(code: Emitter, value: Value) -> Value:
    return code.by_class(value, lambda one: code.constant("__call__" in dir(class_of(code, one))))


@primitive
def call_method(code: Emitter, owner: Value, name: Value, *arguments: Value) -> Value:
    return _by_name(code, name, lambda text: code.method(owner, text, *arguments))


@replaces(types.MethodType)
def bound_method(owner: Any, name: Any) -> Any:
    return record(Method, owner, name)


class Method:
    """A value like any other, so a table of methods can be built and looked up."""

    _fields = ("owner", "name")
    stands_for = types.MethodType

    def __call__(self: Any, *arguments: Any) -> Any:
        return call_method(self.owner, self.name, *arguments)
