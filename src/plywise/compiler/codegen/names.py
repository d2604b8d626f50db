"""Reading and binding names: locals, enclosing functions, globals and builtins."""

from __future__ import annotations

import importlib
from typing import Any

from plywise.compiler import assumptions
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.types import Value
from plywise.compiler.shapes import MISSING


def outer_object(code: Emitter, name: str) -> Any:
    """What a name means outside the rules, which is assumed not to change."""
    function = code.frame.scope.source.function
    free, namespace = function.__code__.co_freevars, function.__globals__
    look_up: Any = (id(namespace), name), assumptions.global_of, function, name
    if name in free:
        look_up = (function, "cell", name), assumptions.cell_of, function, free.index(name)
    key, read, *arguments = look_up
    return read(*arguments) if code.frame.is_library else code.unit.assume(key, read, *arguments)


def read(code: Emitter, name: str) -> Value:
    if variable := code.frame.scope.variable(name):
        if not code.frame.is_library:
            code.note_variable(variable)
        return code.present(code.read(variable), UnboundLocalError)
    thing = outer_object(code, name)
    if thing is MISSING and not code.frame.is_library:
        code.throw(NameError)
    return code.constant(thing)


def bind(code: Emitter, name: str, value: Value) -> None:
    variable = code.frame.scope.variable(name)
    if variable is None:
        raise CannotCompile(
            f"{name} is assigned, which is shared by all positions",
            "Keep all that changes in attributes of self.",
        )
    if not code.frame.is_library:
        code.note_variable(variable, is_bound=True)
    code.variables[variable] = value


def import_module(code: Emitter, name: str, level: int = 0) -> Value:
    package = code.frame.scope.source.function.__globals__.get("__package__")
    try:
        return code.constant(importlib.import_module("." * level + name, package))
    except ImportError:
        code.throw(ImportError)
