"""What compiled code has built in from outside the position, and whether that still holds."""

from __future__ import annotations

import builtins
import functools
import types
from collections.abc import Callable
from typing import Any

from plywise.compiler.shapes import MISSING
from plywise.core.values import SCALARS, Snapshot, attributes, is_atom, is_plain_object


class Assumption:
    """That `look_up(*arguments)` stays what it is now. It is made afresh when unpickled."""

    def __init__(self, look_up: Callable[..., Any], *arguments: Any) -> None:
        self.look_up, self.arguments = look_up, arguments
        self.value = value = look_up(*arguments)
        is_code = callable(value) or isinstance(value, types.CodeType | property | classmethod)
        stays = is_code or (is_atom(value) and not isinstance(value, int | float | str))
        self._snapshot = None if stays else Snapshot(value)

    def __reduce__(self) -> Any:
        return Assumption, (self.look_up, *self.arguments)

    def holds(self) -> bool:
        now = self.look_up(*self.arguments)
        if isinstance(now, types.MethodType | types.BuiltinMethodType):  # Bound anew each time.
            return bool(now == self.value)
        if self._snapshot is None or (now is self.value and self._cannot_change):
            return now is self.value
        return self._snapshot.matches(now)

    @functools.cached_property
    def _cannot_change(self) -> bool:
        waiting = [self.value]
        while waiting:
            if type(item := waiting.pop()) in (tuple, frozenset):
                waiting += item
            elif type(item) not in SCALARS:
                return False
        return True


def code_of(function: types.FunctionType) -> types.CodeType:
    return function.__code__


def defaults_of(function: types.FunctionType) -> list[Any] | None:
    given = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    return given or None


def global_of(function: types.FunctionType, name: str) -> Any:
    namespace = function.__globals__
    return namespace[name] if name in namespace else getattr(builtins, name, MISSING)


def cell_of(function: Any, number: int) -> Any:
    try:
        return function.__closure__[number].cell_contents
    except ValueError:
        return MISSING


def member_of(cls: type, name: str, after: type | None) -> Any:
    """What the class or its bases define under the name, or `MISSING`."""
    bases = cls.__mro__[cls.__mro__.index(after) + 1 :] if after else cls.__mro__
    return next((vars(base)[name] for base in bases if name in vars(base)), MISSING)


def attribute_of(namespace: Any, name: str) -> Any:
    """Of a module or a class."""
    found = getattr(namespace, name, MISSING)
    return dict(found) if isinstance(found, types.MappingProxyType) else found


def carried_by(function: Any) -> list[Any]:
    """The data that a method, a `partial` or a callable object brings with it."""
    if isinstance(function, functools.partial):
        return [function.args, function.keywords, carried_by(function.func)]
    if isinstance(function, types.MethodType):
        return [function.__self__]
    return [attributes(function)] if is_plain_object(function) else []
