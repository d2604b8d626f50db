"""The parts of a kernel, declared without Numba, which is needed only to compile them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Pointer:
    item: Any


@dataclass(frozen=True)
class Vector:
    """Numbers that stay in registers together. Those of floats have the usual arithmetic."""

    item: Any
    count: int


@dataclass(frozen=True)
class Words:
    """A tuple of so many ints."""

    count: int


@dataclass(eq=False)
class Routine:
    function: Callable[..., Any]
    is_inlined: bool


@dataclass(eq=False)
class Operation:
    """Its types are NumPy's, a record's dtype, those above, or `None`."""

    result: Any
    arguments: tuple[Any, ...]
    emit: Callable[..., Any]


also_in_kernels: list[Callable[..., Any]] = []
"""Plain functions that both Python and kernels call."""


def routine(function: F) -> F:
    """A function that only kernels call."""
    declared: Any = Routine(function, is_inlined=False)
    return declared  # type: ignore[no-any-return]


def inlined(function: F) -> F:
    declared: Any = Routine(function, is_inlined=True)
    return declared  # type: ignore[no-any-return]


def operation(result: Any, *arguments: Any) -> Callable[[Callable[..., Any]], Any]:
    """A function that kernels call, from one that is given an `IRBuilder` and emits it."""
    return functools.partial(Operation, result, arguments)
