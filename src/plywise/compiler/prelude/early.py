"""Calls made sooner than CPython makes them. The driver checks that nothing can tell."""

from __future__ import annotations

from typing import Any

from plywise.compiler.codegen.classes import primitive
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.functions import read_ahead_error
from plywise.compiler.codegen.scopes import Frame
from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.types import Value
from plywise.compiler.prelude.primitives import give_up


def _without_raising(function: Any) -> Any:
    try:
        return function()
    except Exception:
        give_up("an iterator raises an error at an item that CPython may not reach")


def _call_early(code: Emitter, function: Value, overtaken: Frame, error: CannotCompile) -> Value:
    with code.recording() as early:
        result = code.call(_without_raising, function)
    rest = overtaken.until_return.enter_context(code.recording())
    code.instance.reordered.append((early, rest, error))
    return result


@primitive
def read_ahead(code: Emitter, read: Value) -> Value:
    """`read()`, ahead of the rest of this generator and of the loop over it."""
    return _call_early(code, read, code.frame, read_ahead_error(code))


@primitive
def default_from(code: Emitter, factory: Value) -> Value:
    """`factory()`, ahead of the rest of the function that called this one."""
    what = "what a defaultdict's function reads is changed later"
    error = CannotCompile(what, "Use dict.get with a default.", code.location)
    return _call_early(code, factory, code.frame.caller or code.frame, error)
