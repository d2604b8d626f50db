"""Checking the arguments that many calls share."""

from __future__ import annotations

import inspect
import numbers
from collections.abc import Callable, Iterable
from typing import Any, Literal

from plywise.support.errors import FormatError, unknown
from plywise.support.limits import DEFAULT_MEMORY, MIN_MEMORY
from plywise.support.text import parse_size

Native = bool | Literal["require"]
"""`True` compiles what it can, `False` interprets, and `"require"` makes falling back an error."""


def whole_number(name: str, value: Any, lowest: int) -> int:
    whole = isinstance(value, numbers.Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not whole or value < lowest:
        raise FormatError(f"{name} must be a whole number, {lowest} or more, not {value!r}.")
    return int(value)


def duration(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not float(value) >= 0:
        raise FormatError(f"{name} must be a number, 0 or more, not {value!r}.")
    return float(value)


def switch(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise FormatError(f"{name} must be true or false, not {value!r}.")
    return bool(value)


def memory_budget(memory: int | str | None) -> int:
    budget = DEFAULT_MEMORY if memory is None else parse_size(memory)
    if budget < MIN_MEMORY:
        hint = f" Give a unit: '{budget}MB'." * (str(memory) == str(budget))
        raise FormatError(f"memory must be at least 1MB, not {budget} bytes.{hint}")
    return budget


def check_native(native: object) -> None:
    if native is not True and native is not False and native != "require":
        raise FormatError(f"native must be True, False or 'require', not {native!r}.")


def option_names(function: Callable[..., Any]) -> list[str] | None:
    """What it takes by keyword, or `None` if it takes anything."""
    parameters = inspect.signature(function).parameters.values()
    if any(each.kind == each.VAR_KEYWORD for each in parameters):
        return None
    return [
        each.name
        for each in parameters
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    ]


def check_names(given: Iterable[str], known: Iterable[str]) -> None:
    names = list(known)
    for name in given:
        if name not in names:
            raise unknown("option", name, names)


def check_watchers(stop: object = None, on_progress: object = None) -> None:
    if stop is not None and not callable(getattr(stop, "is_set", None)):
        raise FormatError(f"stop= takes a threading.Event, not {stop!r:.80}.")
    if on_progress is not None and not callable(on_progress):
        raise FormatError(f"on_progress= takes a function, not {on_progress!r:.80}.")
