"""Appending under a condition without a branch.

Whether a cell is free is the least predictable test in a game, and a wrong guess costs the
processor more than the rest of the loop. So the item is always written, and only counted if wanted.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from plywise.compiler.codegen import names, sequences
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.scopes import Exits
from plywise.compiler.codegen.signals import Unreachable
from plywise.compiler.codegen.types import GAME, Int, Ref, Union, Value
from plywise.compiler.shapes import MISSING


def _is_harmless(code: Emitter, node: ast.expr, in_arithmetic: bool = False) -> bool:
    """Whether evaluating it can neither raise, nor change anything, nor lose a narrowed type."""
    if isinstance(node, ast.Constant):
        return not in_arithmetic or type(node.value) is int
    if isinstance(node, ast.Tuple):
        return not in_arithmetic and all(_is_harmless(code, each) for each in node.elts)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub | ast.Mult):
        return _is_harmless(code, node.left, True) and _is_harmless(code, node.right, True)
    variable = code.frame.scope.variable(node.id) if isinstance(node, ast.Name) else None
    if variable is None:
        return _is_constant_int(code, node)
    value = code.read(variable)
    if in_arithmetic:
        return isinstance(value.type, Int) and not value.type.dtype
    return not isinstance(value.type, Union) and code.is_symbol(value, MISSING) == "false"


def _is_constant_int(code: Emitter, node: ast.expr) -> bool:
    """Such as `WIDTH` or `self.size`."""
    match node:
        case ast.Name(name):
            return type(names.outer_object(code, name)) is int
        case ast.Attribute(ast.Name(owner), name) if variable := code.frame.scope.variable(owner):
            is_fixed = code.read(variable).type == GAME and type(code.unit.fixed.get(name)) is int
            return is_fixed and code.unit.class_attribute(code.unit.cls, name) is MISSING
    return False


def applies(code: Emitter, target: Value, item: ast.expr, condition: ast.expr) -> bool:
    is_list = isinstance(target.type, Ref) and target.type.heap.cls is list
    return is_list and _may_come_first(code, item, condition)


def _may_come_first(code: Emitter, item: ast.expr, condition: ast.expr) -> bool:
    # The condition may bind or change what the item reads, if it has a walrus or calls a closure.
    rebinds = code.frame.scope.source.facts.rebinds or any(
        isinstance(n, ast.NamedExpr) for n in ast.walk(condition)
    )
    return not rebinds and _is_harmless(code, item)


def append_if(
    code: Emitter, target: Value, item: ast.expr, condition: ast.expr, is_visible: bool
) -> None:
    push = partial(sequences.push_if, code, target, is_visible=is_visible)
    _take_if(code, push, item, condition)


def _take_if(
    code: Emitter, take: Callable[[Value, str], None], item: ast.expr, condition: ast.expr
) -> None:
    """Tests before the last of an `and` keep their branches, since they guard it."""
    is_and = isinstance(condition, ast.BoolOp) and isinstance(condition.op, ast.And)
    *guards, last = condition.values if is_and else [condition]  # type: ignore[attr-defined]
    exits: Exits = []

    def guarded() -> None:
        for guard in guards:
            passed, failed = code.test(guard)
            exits.extend([(failed, code.none)] if failed else [])
            if passed is None:
                raise Unreachable
            code.resume(passed)
        wanted = code.truth(code.expression(last))
        if wanted != "false":
            take(code.expression(item), wanted)

    code.follow(code.leave(), guarded, exits)
    code.merge(exits)


def append_statement(code: Emitter, node: ast.If) -> bool:
    """Lower `if condition: items.append(item)`, if that is what this is and `items` is a local
    list. The same goes for a `yield` to a consumer that can `take_if`.
    """
    match node:
        case ast.If(body=[ast.Expr(ast.Yield(ast.expr() as item))], orelse=[]) if (
            take := getattr(code.frame.consumer, "take_if", None)
        ) and not code.frame.open_finally:
            if _may_come_first(code, item, node.test):
                _take_if(code, take, item, node.test)
                return True
        case ast.If(
            body=[ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [item], []))],
            orelse=[],
        ) if variable := code.frame.scope.variable(name):
            target = code.read(variable)
            if applies(code, target, item, node.test):
                append_if(code, target, item, node.test, is_visible=True)
                return True
    return False
