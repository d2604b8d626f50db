"""Noticing rules that keep part of the position in a class or global variable."""

from __future__ import annotations

import inspect
import random
import types
from collections.abc import Callable, Iterator
from typing import Any

from plywise.core.game import Game
from plywise.core.values import Snapshot, is_atom, is_large


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)


def _is_data(value: object) -> bool:
    is_code = (
        callable(value) or isinstance(value, types.ModuleType) or hasattr(type(value), "__get__")
    )
    return not is_code and not isinstance(value, random.Random)


class SharedState:
    """Watches the variables that a game's methods can reach, other than its attributes."""

    def __init__(self, cls: type) -> None:
        self._readers: dict[str, Callable[[], Any]] = {}
        self._modules = {base.__module__ for base in cls.__mro__} - {Game.__module__, "builtins"}
        self._visited: set[int] = set()
        self._visit(cls)
        values = {name: read() for name, read in self._readers.items()}
        self._snapshots = {
            name: Snapshot(value)
            for name, value in values.items()
            if _is_data(value) and (is_atom(value) or not is_large(value))
        }

    def _visit(self, thing: Any) -> None:
        thing = getattr(thing, "fget", None) if isinstance(thing, property) else thing
        thing = thing.__func__ if isinstance(thing, staticmethod | classmethod) else thing
        is_code = isinstance(thing, type | types.FunctionType)
        if not is_code or thing.__module__ not in self._modules or id(thing) in self._visited:
            return
        self._visited.add(id(thing))
        if isinstance(thing, type):
            for name, member in vars(thing).items():
                if not name.startswith("_abc") and (not name.startswith("__") or callable(member)):
                    self._readers[f"{thing.__name__}.{name}"] = lambda name=name: vars(thing).get(
                        name
                    )  # type: ignore[misc]
                    self._visit(member)
            for base in thing.__bases__:
                self._visit(base)
            return
        for name in set(_names_in(thing.__code__)) & thing.__globals__.keys():
            self._readers[name] = lambda name=name: thing.__globals__.get(name)  # type: ignore[misc]
            self._visit(thing.__globals__[name])
        for name in thing.__code__.co_freevars:
            self._readers[name] = lambda name=name: _free_variable(thing, name)  # type: ignore[misc]
            self._visit(_free_variable(thing, name))
        if thing.__defaults__ and thing.__name__ != "__init__":
            self._readers[f"a default argument of {thing.__name__}()"] = lambda: thing.__defaults__

    def changed(self) -> list[str]:
        return [
            name
            for name, kept in self._snapshots.items()
            if not kept.matches(self._readers[name]())
        ]

    def looks_like_a_cache(self, name: str) -> bool:
        return isinstance(self._readers[name](), dict) and any(
            word in name.lower() for word in ("cache", "memo")
        )

    @staticmethod
    def complaint(changed: list[str]) -> str:
        return (
            f"The rules change {' and '.join(changed)}: state in a "
            "class or global variable is shared "
            "by all positions. Keep all that changes in attributes that __init__ sets on self."
        )


def _free_variable(function: types.FunctionType, name: str) -> Any:
    try:
        return inspect.getclosurevars(function).nonlocals[name]
    except ValueError:  # It has not been given a value.
        return None
