"""Reading, setting and calling `owner.name`, in Python's order of look-up."""

from __future__ import annotations

import ast
import enum
import functools
import operator
import types
from collections.abc import Callable
from typing import Any

from plywise.compiler import assumptions
from plywise.compiler.codegen import calls, objects
from plywise.compiler.codegen.classes import Primitive, class_of, find_member, is_compilable
from plywise.compiler.codegen.emitter import UNKNOWN, Emitter
from plywise.compiler.codegen.origins import is_library, is_third_party
from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.types import (
    GameSelf,
    Number,
    Ref,
    Symbol,
    Tuple,
    Value,
    items_of,
    make_tuple,
)
from plywise.compiler.shapes import MISSING
from plywise.core.values import is_generated

_OUTSIDE_THE_POSITION = "Keep all that changes in attributes of self."
_RECORD_FIELDS = {
    complex: ("real", "imag"),
    range: ("start", "stop", "step"),
    slice: ("start", "stop", "step"),
}

_BY_NAME = {"__iter__": iter, "__next__": next, "__setattr__": object.__setattr__}
"""Methods written in C that rules call by name, and the functions that do the same."""

Fallback = Callable[[], Value]


def _is_object(value: Value) -> bool:
    return isinstance(value.type, Ref) and value.type.heap.kind == "object"


def _is_method(member: Any) -> bool:
    inner = calls.unwrapped(member)
    return isinstance(inner, types.FunctionType | Primitive | staticmethod | classmethod)


def _own(code: Emitter, owner: Value, name: str, otherwise: Fallback) -> Value:
    """The attribute of the instance itself."""
    kind = owner.type
    if isinstance(kind, GameSelf):
        return objects.read_game_attribute(code, name, otherwise)
    if _is_object(owner):
        return objects.read_field(code, owner, name, otherwise)
    if isinstance(kind, Tuple):
        fields = _RECORD_FIELDS.get(kind.cls) or getattr(kind.cls, "_fields", ())
        if name in fields:
            return items_of(owner)[fields.index(name)]
    return otherwise()


def _of_namespace(code: Emitter, thing: Any, name: str, absent: Fallback) -> Value:
    """An attribute of a module or a class, which is assumed not to change."""
    if code.frame.is_library and (is_third_party(thing) or not isinstance(thing, type)):
        found = getattr(thing, name, MISSING)
    elif is_third_party(thing):
        found = getattr(thing, name, MISSING)
        if not callable(found) or not is_third_party(found):  # Data, or a function patched in.
            code.unit.assume((thing, name), assumptions.attribute_of, thing, name)
    elif isinstance(thing, type) and isinstance(
        code.unit.class_attribute(thing, name), classmethod
    ):
        found = code.unit.class_attribute(thing, name).__func__
        return code.call(functools.partial, code.constant(found), code.constant(thing))
    else:
        found = code.unit.assume((thing, name), assumptions.attribute_of, thing, name)
    return absent() if found is MISSING else code.constant(found)


def _of_symbol(code: Emitter, owner: Value, name: str, absent: Fallback) -> Value:
    cls = class_of(code, owner)
    if issubclass(cls, type | types.ModuleType):
        return code.dispatch_symbol(
            owner, lambda one: _of_namespace(code, code.known(one), name, absent)
        )
    things = code.unit.symbols.of(owner.type)
    if not hasattr(things[0], name):
        return absent()
    if not issubclass(cls, enum.Enum) and cls.__name__ not in ("iinfo", "finfo") and cls is not str:
        if not hasattr(things[0], "itemsize"):
            raise calls.refuse(things[0], f"{cls.__name__}.{name}")
    if issubclass(cls, enum.Enum) and name not in ("name", "value", "_name_", "_value_"):
        for thing in things:  # A property of theirs runs now, and may read anything.
            code.unit.assume((id(thing), name), assumptions.attribute_of, thing, name)
    return code.tabulate(operator.attrgetter(name), owner) or absent()


def get(code: Emitter, owner: Value, name: str, absent: Fallback | None = None) -> Value:
    def raise_absent() -> Value:
        code.throw(AttributeError)

    return code.by_class(owner, lambda member: _get(code, member, name, absent or raise_absent))


def _get(
    code: Emitter, owner: Value, name: str, absent: Fallback, after: type | None = None
) -> Value:
    cls = class_of(code, owner)
    if name == "__class__":
        return code.constant(cls)
    if name == "__dict__" and (isinstance(owner.type, GameSelf) or _is_object(owner)):
        return code.call(vars, owner)
    namespace = issubclass(cls, type | types.ModuleType)
    member = MISSING if namespace else find_member(code, cls, name, after)
    if isinstance(member, property) and not (
        isinstance(owner.type, Symbol) and is_third_party(member.fget)
    ):
        return calls.call_object(code, member.fget, [owner], {})

    def of_class() -> Value:
        if _is_method(member) or isinstance(member, types.MethodDescriptorType):
            return code.call(types.MethodType, owner, code.constant(name))
        if isinstance(member, functools.cached_property) and not isinstance(owner.type, Symbol):
            value = calls.call_object(code, member.func, [owner], {})
            put(code, owner, name, value)
            return value
        if isinstance(owner.type, Symbol):
            return _of_symbol(code, owner, name, absent)
        if member is MISSING or isinstance(member, types.MemberDescriptorType):
            if (hook := find_member(code, cls, "__getattr__")) is MISSING:
                return absent()
            if absent.__name__ != "raise_absent":
                raise CannotCompile(f"{cls.__name__}.{name} is looked up dynamically")
            return _call_hook(code, hook, owner, code.constant(name))
        if hasattr(type(member), "__get__"):
            raise CannotCompile(f"{cls.__name__}.{name} has no native form")
        return code.constant(member)

    return of_class() if after else _own(code, owner, name, of_class)


def get_from_super(code: Emitter, owner: Value, after: type, name: str) -> Value:
    if _is_method(find_member(code, class_of(code, owner), name, after)):
        raise CannotCompile(f"super().{name} is not called at once")
    return _get(code, owner, name, lambda: code.throw(AttributeError), after)


def put(code: Emitter, owner: Value, name: str, value: Value, bypass: bool = False) -> None:
    """`owner.name = value`. With `bypass`, as `object.__setattr__` does it."""

    def each(target: Value) -> None:
        cls = class_of(code, target)
        if name == "__dict__":
            if not _is_fresh_copy(code.node) or not hasattr(class_of(code, value), "_move_to"):
                raise CannotCompile("an object's __dict__ is replaced", "Use its update().")
            code.method(value, "_move_to", target)
            return
        if isinstance(target.type, Symbol) and code.known(target) is not None:
            what = f"{getattr(code.known(target), '__name__', cls.__name__)}.{name} is assigned"
            raise CannotCompile(f"{what}, which is shared by all positions", _OUTSIDE_THE_POSITION)
        member, hook = (find_member(code, cls, each) for each in (name, "__setattr__"))
        if is_compilable(hook) and not bypass:
            _call_hook(code, hook, target, code.constant(name), value)
        elif isinstance(member, property) and member.fset is not None:
            calls.call_object(code, member.fset, [target, value], {})
        elif isinstance(member, property) or (is_generated(hook) and not bypass):
            code.throw(AttributeError)
        elif isinstance(getattr(type(member), "__set__", None), types.FunctionType):
            raise CannotCompile(f"{cls.__name__}.{name} has a __set__ of its own")
        elif isinstance(target.type, GameSelf):
            objects.write_game_attribute(code, name, value)
        elif _is_object(target):
            objects.write_field(code, target, name, value, _is_being_built(code, target))
        else:
            code.throw(AttributeError)

    code.by_class(owner, each)


def _is_fresh_copy(node: ast.AST) -> bool:
    """Whether nothing else can hold the dict that is assigned."""
    match node:
        case ast.Assign([_], ast.Call(ast.Attribute(_, "copy"))):
            return True
    return False


def _call_hook(code: Emitter, hook: Any, *arguments: Value) -> Value:
    """Inlined, so that the attribute's name is a constant in it."""
    code.unit.always_inline.add(code.unit.source(hook).node)
    return calls.call_object(code, hook, list(arguments), {})


def is_plain(code: Emitter, owner: Value, name: str) -> bool:
    """Whether reading and setting `owner.name` run no code of the class."""
    if not (isinstance(owner.type, GameSelf) or _is_object(owner)):
        return False
    member, hook = (find_member(code, class_of(code, owner), n) for n in (name, "__setattr__"))
    is_shared = member is not MISSING and not isinstance(member, types.MemberDescriptorType)
    return not is_shared and not isinstance(hook, types.FunctionType)


def own_attribute(code: Emitter, owner: Value, name: str, default: Value | None) -> Value:
    """As the owner's `__dict__` has it."""
    return _own(code, owner, name, lambda: default or code.throw(KeyError))


def put_own_attribute(code: Emitter, owner: Value, name: str, value: Value) -> None:
    if isinstance(owner.type, GameSelf):
        objects.write_game_attribute(code, name, value)
    else:
        objects.write_field(code, owner, name, value, building=False)


def _is_being_built(code: Emitter, target: Value) -> bool:
    scope = code.frame.scope
    if scope.source.name not in ("__init__", "__post_init__"):
        return False
    return code.read((scope.key, scope.source.node.args.args[0].arg)) == target


def note_rebuilding(code: Emitter, owner: Value) -> None:
    """`__init__` is called by name. Unless the object is still being built, that changes it."""

    def each(member: Value) -> None:
        if _is_object(member) and not _is_being_built(code, member):
            objects.mark_written(code, member)

    code.dispatch(owner, each)


def call_method(
    code: Emitter,
    receiver: Value,
    name: str,
    arguments: list[Value],
    keywords: calls.Keywords,
    after: type | None = None,
) -> Value:
    def each(owner: Value) -> Value:
        cls = class_of(code, owner)
        if issubclass(cls, type) and name == "__new__":
            return calls.blank_object(code, code.needs_known(arguments[0], "the class"))
        if issubclass(cls, type | types.ModuleType):
            return calls.call_value(code, get(code, owner, name), arguments, keywords)
        member = find_member(code, cls, name, after)
        constant = isinstance(owner.type, Symbol | Number) and not name.startswith("_")
        if constant and issubclass(cls, str | int | float) and not is_rule(cls, name):
            folded = calls.fold_call(
                code, lambda x, *a, **k: getattr(x, name)(*a, **k), [owner, *arguments], keywords
            )
            if folded is not None:
                return folded

        def of_class() -> Value:
            return _call_member(code, owner, member, name, arguments, keywords, after)

        if (
            after
            or isinstance(member, property)
            or not isinstance(owner.type, GameSelf | Ref | Tuple)
        ):
            return of_class()
        own = _own(code, owner, name, lambda: code.missing)
        return code.branch(
            code.is_symbol(own, MISSING),
            of_class,
            lambda: calls.call_value(code, code.without(own, MISSING), arguments, keywords),
        )

    return code.by_class(receiver, each)


def is_rule(cls: type, name: str) -> bool:
    """Whether a method is the user's own code."""
    member = getattr(cls, name, None)
    return isinstance(member, types.FunctionType) and not is_third_party(member)


def _call_member(
    code: Emitter,
    owner: Value,
    member: Any,
    name: str,
    arguments: list[Value],
    keywords: calls.Keywords,
    after: type | None,
) -> Value:
    cls = class_of(code, owner)
    if name == "__init__" and _is_object(owner):
        return calls.initialise(code, owner, member, arguments, keywords)
    if isinstance(member, staticmethod):
        return calls.call_object(code, member.__func__, arguments, keywords)
    if isinstance(member, classmethod):
        return calls.call_object(code, member.__func__, [code.constant(cls), *arguments], keywords)
    if name == "_replace" and isinstance(owner.type, Tuple):
        fields = dict(zip(cls._fields, items_of(owner), strict=True))  # type: ignore[attr-defined]
        code.raise_if("true" if keywords.keys() - fields.keys() else "false", TypeError)
        return make_tuple(list((fields | keywords).values()), cls)
    if _is_method(member):
        if isinstance(owner.type, Symbol) and issubclass(cls, str) and not is_rule(cls, name):
            owner = owner if name in ("format", "__mod__", "join") else code.as_text(owner)
        elif isinstance(owner.type, Symbol) and is_third_party(member):
            raise calls.refuse(code.unit.symbols.of(owner.type)[0], f"{cls.__name__}.{name}")
        return calls.call_object(code, member, [owner, *arguments], keywords)
    if member is object.__init__:
        return code.none
    if isinstance(member, types.WrapperDescriptorType) and name in _BY_NAME:
        return calls.call_object(code, _BY_NAME[name], [owner, *arguments], keywords)
    if name == "__next__" and member is MISSING and is_library(cls):
        return calls.call_object(code, next, [owner], {})
    if member is MISSING and is_library(cls):
        raise CannotCompile(f"{name} of {cls.__name__.lower()} has no native form")
    if member is MISSING and name.startswith("__"):
        code.throw(TypeError)
    if (
        member is not MISSING
        and hasattr(type(member), "__get__")
        and not isinstance(member, property)
    ):
        thing = code.known(owner)
        raise calls.refuse(cls if thing is UNKNOWN else thing, f"{cls.__name__}.{name}")
    return calls.call_value(code, get(code, owner, name), arguments, keywords)
