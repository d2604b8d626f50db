"""The globals and class attributes that a job's code reads, for the process that is to run it.

Importing a module there gives what its file says, and the caller may since have set other values.
"""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from plywise.core.reach import Reach, Variable
from plywise.core.values import compares_by_identity, is_plain_object
from plywise.support.errors import Unsupported

_UNSET = object()


class _Constant(NamedTuple):
    owner: type | str
    """A class, or the name of a module."""
    name: str
    digest: str
    value: tuple[Any, ...]
    """Empty if it cannot be sent."""
    is_data: bool
    """The user's data is always put in place. Code, and our own, only where it differs."""

    @property
    def variable(self) -> Variable:
        owner = self.owner
        return Variable(
            vars(importlib.import_module(owner)) if isinstance(owner, str) else owner, self.name
        )


def _put(variable: Variable, value: Any) -> Any:
    """Gives what was there."""
    owner, name = variable
    before = (vars(owner) if isinstance(owner, type) else owner).get(name, _UNSET)
    if value is before:
        return before
    if isinstance(owner, type):
        delattr(owner, name) if value is _UNSET else setattr(owner, name, value)
    elif value is _UNSET:
        del owner[name]
    else:
        owner[name] = value
    return before


@dataclass
class Constants:
    _all: list[_Constant]
    _files: dict[str, str]
    _in_force: ClassVar[list[Constants]] = []
    _displaced: ClassVar[list[tuple[Variable, Any]]] = []

    @classmethod
    def read_by(cls, contents: Any, can_be_sent: Callable[[Any], bool]) -> Constants:
        reach, found = Reach(contents), []
        for variable in reach.variables:
            owner, value = variable.owner, variable.read()
            is_class = isinstance(owner, type)
            module = str(owner.__module__ if is_class else owner.get("__name__"))
            is_imported = module in sys.modules and (is_class or vars(sys.modules[module]) is owner)
            if module != "__main__" and is_imported:  # The rest travels with its functions.
                is_code = callable(value) or hasattr(type(value), "__get__")
                is_data = not is_code and (not is_class or reach.is_own(owner))
                sent = (value,) if can_be_sent(value) else ()
                found.append(
                    _Constant(
                        owner if is_class else module,
                        variable.name,
                        reach.digest_of(value),
                        sent,
                        is_data,
                    )
                )
        return cls(found, reach.files())

    @property
    def modules(self) -> set[str]:
        return {each.owner for each in self._all if isinstance(each.owner, str)}

    def known_by_identity(self) -> list[Any]:
        """Such as `EMPTY = object()`. A position that is sent later must hold the very same."""
        values = (value for each in self._all if each.is_data for value in each.value)
        return [
            value
            for value in values
            if type(value) is object
            or (is_plain_object(value) and compares_by_identity(type(value)))
        ]

    def put_in_force(self) -> None:
        """What an earlier job set in this process is taken back first."""
        if self._in_force and self._in_force[0] is self:
            return
        while self._displaced:
            _put(*self._displaced.pop())
        self._in_force[:], reach = [self], Reach()
        for each in self._all:
            variable = each.variable
            if each.value and (each.is_data or reach.digest_of(variable.read()) != each.digest):
                self._displaced.append((variable, _put(variable, each.value[0])))
            if hasattr(cached := variable.read(), "cache_clear"):
                cached.cache_clear()

    def require_same(self, contents: Any) -> None:
        reach = Reach(contents)
        differing = [
            str(each.variable)
            for each in self._all
            if not (each.value and each.is_data)
            and reach.digest_of(each.variable.read()) != each.digest
        ]
        files = reach.files()
        differing += [name for name, digest in self._files.items() if files.get(name) != digest]
        if differing:
            raise Unsupported(
                f"A worker would not play by your rules: {', '.join(differing[:8])} is not the "
                "same there, and cannot be sent. Make it the same on every worker, or use none."
            )
