"""Noticing rules that keep part of the position in a class or global variable."""

from __future__ import annotations

import random
import types
from collections.abc import Callable
from functools import partial
from typing import Any

from plywise.core.reach import Reach, cells_of
from plywise.core.values import Snapshot, is_atom, is_large


def _is_data(value: object) -> bool:
    is_code = (
        callable(value) or isinstance(value, types.ModuleType) or hasattr(type(value), "__get__")
    )
    return not is_code and not isinstance(value, random.Random)


def _cell(function: types.FunctionType, name: str) -> Any:
    return cells_of(function).get(name)


class SharedState:
    """Watches the variables that a game's methods can reach, other than its attributes."""

    def __init__(self, cls: type) -> None:
        reach = Reach(cls)
        self._readers: dict[str, Callable[[], Any]] = {
            str(variable): variable.read for variable in reach.variables
        }
        for function in filter(reach.is_own, reach.functions):
            for name in function.__code__.co_freevars:
                self._readers[name] = partial(_cell, function, name)
            if function.__defaults__ and function.__name__ != "__init__":
                self._readers[f"a default argument of {function.__name__}()"] = partial(
                    getattr, function, "__defaults__"
                )
        self._values = {name: read() for name, read in self._readers.items()}
        self._snapshots = {
            name: Snapshot(value)
            for name, value in self._values.items()
            if _is_data(value) and (is_atom(value) or not is_large(value))
        }

    def changed(self) -> list[str]:
        return [
            name
            for name, kept in self._snapshots.items()
            if not kept.matches(self._readers[name]())
        ]

    def replaced(self) -> list[str]:
        """Functions and large tables, whose contents are not watched."""
        return [
            name
            for name, value in self._values.items()
            if name not in self._snapshots and self._readers[name]() is not value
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
