"""`print` and logging, of which only the effects on the position are compiled."""

from __future__ import annotations

import ast
import logging
from typing import Any

from plywise.compiler.codegen import (
    attributes,
)
from plywise.compiler.codegen.classes import class_of
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.types import (
    GameSelf,
    Ref,
    Tuple,
    Value,
    heaps_under,
    within,
)
from plywise.core.values import is_generated


def only_prints(function: Any, node: ast.Call) -> bool:
    if function is print:
        return all(keyword.arg in ("sep", "end", "flush") for keyword in node.keywords)
    owner = getattr(function, "__self__", None)
    is_logging = (
        isinstance(owner, logging.Logger) or getattr(function, "__module__", 0) == "logging"
    )
    return is_logging and getattr(function, "__name__", "") in ("debug", "info")


def leave_out(code: Emitter, node: ast.Call, function: Any) -> None:
    code.unit.first_print = code.unit.first_print or code.location
    for argument in (*node.args, *(keyword.value for keyword in node.keywords)):
        _without_formatting(code, argument, is_shown=function is print)


def _without_formatting(code: Emitter, node: ast.expr, is_shown: bool) -> None:
    """Do all that a text which nothing will read does to the position."""
    match node:
        case ast.JoinedStr(parts) | ast.Tuple(parts):
            inner = parts
        case ast.FormattedValue(value, _, spec):
            inner = [value, *filter(None, [spec])]
        case ast.Starred(value):
            items = code.call(list, code.expression(value))
            code.iterate(items, lambda item: _show(code, item) if is_shown else None)
            return
        case ast.BinOp(left, ast.Add() | ast.Mod(), right) if (
            _is_text(left) or _is_text(right)
        ) and "%(" not in ast.unparse(left):
            inner = [left, right]
        case ast.Call(function, given, named) if _is_text(node):
            inner = [*given, *(keyword.value for keyword in named)]
            inner += [function.value] if isinstance(function, ast.Attribute) else []
        case _:
            shown = code.expression(node)
            if is_shown:
                _show(code, shown)
            return
    for each in inner:
        _without_formatting(code, each, is_shown or not isinstance(node, ast.Tuple))


def _show(code: Emitter, value: Value) -> None:
    """A class's own `__str__` may change something, as by reading a defaultdict."""
    heaps = heaps_under(value.type)
    kinds = [
        k
        for t in (value.type, *(s.type for h in heaps for s in h.slots.values()))
        for k in within(t)
    ]
    owners = [Value(kind, ()) for kind in kinds if isinstance(kind, Ref | GameSelf | Tuple)]
    for cls in {class_of(code, owner) for owner in owners}:
        if any(attributes.is_rule(cls, name) for name in ("__str__", "__repr__", "__format__")):
            if not is_generated(cls.__repr__) or attributes.is_rule(cls, "__str__"):
                code.call(str, value)
                return


def _is_text(node: ast.expr) -> bool:
    match node:
        case ast.Constant(str()) | ast.JoinedStr() | ast.Call(ast.Name("str" | "repr")):
            return True
        case ast.Call(ast.Attribute(inner, "format")) | ast.BinOp(inner, ast.Add() | ast.Mod()):
            return _is_text(inner)
    return False
