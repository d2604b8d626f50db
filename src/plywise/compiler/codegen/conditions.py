"""Conditions as paths, with short circuits, and what each path shows about a variable."""

from __future__ import annotations

import ast
from collections.abc import Callable
from contextlib import suppress

from plywise.compiler.codegen import comprehensions, operators, sequences
from plywise.compiler.codegen.classes import class_of
from plywise.compiler.codegen.emitter import UNKNOWN, Emitter
from plywise.compiler.codegen.ir import Edge
from plywise.compiler.codegen.scopes import Exits
from plywise.compiler.codegen.signals import Unreachable
from plywise.compiler.codegen.types import Ref, Symbol, Type, Union, Value, boolean, items_of

Paths = tuple[Edge | None, Edge | None]
_COMPARISONS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


def gather(code: Emitter, edges: list[Edge | None]) -> Edge | None:
    exits = [(edge, code.none) for edge in edges if edge is not None]
    if not exits:
        return None
    code.merge(exits)
    return code.leave()


def test(code: Emitter, node: ast.expr) -> Paths:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return test(code, node.operand)[::-1]
    if not isinstance(node, ast.BoolOp):
        try:
            paths = code.fork(code.truth(code.expression(node)))
        except Unreachable:
            return None, None
        return _refine(code, node, paths)
    step = 1 if isinstance(node.op, ast.And) else -1
    decided: list[Edge | None] = []
    onward: Edge | None = code.leave()
    for operand in node.values:
        if onward is not None:
            code.resume(onward)
            onward, ended = test(code, operand)[::step]
            decided.append(ended)
    return (onward, gather(code, decided))[::step]  # type: ignore[return-value]


def _refine(code: Emitter, node: ast.expr, paths: Paths) -> Paths:
    """Drop from a tested variable's type what it cannot be on each path."""
    yes, no = paths
    if yes is None or no is None:
        return paths
    if isinstance(node, ast.Name):
        return _narrowed(code, node, yes, lambda value: code.without(value, None)), no
    match node:
        case ast.Compare(subject, [ast.Is()], [ast.Name() | ast.Constant() as other]):
            return yes, _where_it_is_not(code, subject, other, no)
        case ast.Compare(subject, [ast.IsNot()], [ast.Name() | ast.Constant() as other]):
            return _where_it_is_not(code, subject, other, yes), no
        case ast.Call(ast.Name("isinstance"), [subject, classes]):
            return _by_class(code, subject, classes, yes, no)
    return paths


def _where_it_is_not(code: Emitter, subject: ast.expr, other: ast.expr, edge: Edge) -> Edge | None:
    code.resume(edge)
    symbol = code.expression(other)
    edge, thing = code.leave(), code.known(symbol)
    if isinstance(symbol.type, Symbol) and thing is not UNKNOWN:
        return _narrowed(code, subject, edge, lambda value: code.without(value, thing))
    return edge


def _by_class(code: Emitter, subject: ast.expr, named: ast.expr, yes: Edge, no: Edge) -> Paths:
    code.resume(yes)
    classes = code.known(code.expression(named))
    yes = code.leave()

    def keep(wanted: bool) -> Callable[[Value], Value]:
        def test_member(kind: Type) -> Type | None:
            if isinstance(kind, Symbol):
                things = code.unit.symbols.of(kind)
                kept = [thing for thing in things if isinstance(thing, classes) == wanted]
                return code.unit.symbols.type_of(kept) if kept else None
            return kind if issubclass(class_of(code, Value(kind, ())), classes) == wanted else None

        return lambda value: code.narrow(value, test_member)

    return _narrowed(code, subject, yes, keep(True)), _narrowed(code, subject, no, keep(False))


def _narrowed(
    code: Emitter, node: ast.expr, edge: Edge, narrow: Callable[[Value], Value]
) -> Edge | None:
    variable = code.frame.scope.variable(node.id) if isinstance(node, ast.Name) else None
    if variable is None:
        return edge
    code.resume(edge)
    value = code.read(variable)
    # A plain symbol gains nothing by it, unless a sentinel drops out.
    if isinstance(value.type, Union) or (isinstance(value.type, Symbol) and code.frame.is_library):
        try:
            if (narrower := narrow(value)) != value:
                code.variables[variable] = narrower
        except Unreachable:
            return None
    return code.leave()


def boolean_operation(code: Emitter, node: ast.BoolOp) -> Value:
    """`and` or `or` where the operand itself is wanted."""
    exits: Exits = []
    is_or = isinstance(node.op, ast.Or)
    with suppress(Unreachable):
        for operand in node.values[:-1]:
            value = code.expression(operand)
            yes, no = _refine(code, operand, code.fork(code.truth(value)))
            decided, onward = (yes, no) if is_or else (no, yes)
            code.follow(decided, lambda v=value: code.without(v, None) if is_or else v, exits)  # type: ignore[misc]
            if onward is None:
                raise Unreachable
            code.resume(onward)
        code.jump(exits, code.expression(node.values[-1]))
    return code.merge(exits)


def comparison(code: Emitter, node: ast.Compare) -> Value:
    exits: Exits = []
    with suppress(Unreachable):
        left = code.expression(node.left)
        for operator, operand in zip(node.ops, node.comparators, strict=True):
            last = operand is node.comparators[-1]
            left, result = _compare(code, operator, left, operand, last)
            if last:
                code.jump(exits, result)
            code.leave_unless(code.truth(result), exits, result)
    return code.merge(exits)


def _compare(
    code: Emitter, operator: ast.cmpop, left: Value, node: ast.expr, last: bool
) -> tuple[Value, Value]:
    """The right operand, and the result."""
    negated = isinstance(operator, ast.NotIn | ast.IsNot | ast.NotEq)
    written_out = (
        last
        and isinstance(node, ast.List)
        and not any(isinstance(e, ast.Starred) for e in node.elts)
    )
    is_list = isinstance(left.type, Ref) and left.type.heap.cls is list
    if isinstance(operator, ast.In | ast.NotIn):
        right = comprehensions.loop_source(code, node) if last else code.expression(node)
        truth = operators.contains(code, right, left)
    elif isinstance(operator, ast.Is | ast.IsNot):
        right = code.expression(node)
        truth = operators.identical(code, left, right)
    elif written_out and is_list and isinstance(operator, ast.Eq | ast.NotEq):
        right = comprehensions.loop_source(code, node)
        truth = _equals_items(code, left, items_of(right))
    else:
        right = code.expression(node)
        return right, operators.compare(code, _COMPARISONS[type(operator)], left, right)
    return right, boolean(code.negate(truth) if negated else truth)


def _equals_items(code: Emitter, items: Value, wanted: list[Value]) -> str:
    def all_equal() -> Value:
        same = "true"
        sequences.pick(code, items)
        for position, item in enumerate(wanted):
            own = sequences.Items(code, items).get(str(position))
            same = code.both(same, operators.matches(code, own, item))
        return boolean(same)

    as_long = operators.equal(code, sequences.length(code, items), code.constant(len(wanted)))
    return code.branch(as_long, all_equal, lambda: boolean("false")).operand
