"""List, set and dict comprehensions, and the loops of generator expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from plywise.compiler.codegen import filtering, sequences
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.scopes import Exits, Scope
from plywise.compiler.codegen.signals import Unreachable
from plywise.compiler.codegen.source import Source
from plywise.compiler.codegen.types import Value, make_tuple

FIRST = ".first"
"""The variable that holds the outermost iterable, which Python evaluates at once."""


def loop_source(code: Emitter, node: ast.expr) -> Value:
    """An expression that is only looped over or searched: a list written there can be a tuple."""
    if isinstance(node, ast.List) and not any(isinstance(e, ast.Starred) for e in node.elts):
        return make_tuple([code.expression(element) for element in node.elts])
    return code.expression(node)


def open_scope(code: Emitter, node: Any) -> Scope:
    outer = code.frame.scope
    source = Source(node, outer.source.function)
    scope = Scope(code.unit.scope_key(code.site(node)), source, source.facts.local_names, outer)
    code.variables[scope.key, FIRST] = loop_source(code, node.generators[0].iter)
    return scope


def run_clauses(
    code: Emitter, node: Any, innermost: Callable[[], None], into: Value | None = None
) -> None:
    """`into` is the list that `innermost` appends to, if that is all that it does."""

    def clause(number: int) -> None:
        if number == len(node.generators):
            innermost()
            return
        loop = node.generators[number]

        def consume(item: Value) -> None:
            code.assign(loop.target, item)
            if into and loop is node.generators[-1] and len(loop.ifs) == 1:
                if filtering.applies(code, into, node.elt, loop.ifs[0]):
                    filtering.append_if(code, into, node.elt, loop.ifs[0], is_visible=False)
                    return
            skipped: Exits = []
            code.follow(code.leave(), lambda: filtered(skipped), skipped)
            code.merge(skipped)

        def filtered(skipped: Exits) -> None:
            for condition in loop.ifs:
                passed, failed = code.test(condition)
                skipped += [(failed, code.none)] if failed else []
                if passed is None:
                    raise Unreachable
                code.resume(passed)
            clause(number + 1)

        if number == 0:
            iterable = code.read((code.frame.scope.key, FIRST))
            del code.variables[code.frame.scope.key, FIRST]
        else:
            iterable = loop_source(code, loop.iter)
        with code.frame.looping(*node.generators[number:]):
            code.iterate(iterable, consume)

    clause(0)


def build(code: Emitter, node: ast.ListComp | ast.SetComp | ast.DictComp) -> Value:
    scope, caller = open_scope(code, node), code.frame
    result = sequences.new(code, {ast.ListComp: list, ast.SetComp: set}.get(type(node), dict))

    def add() -> None:
        if isinstance(node, ast.ListComp):
            sequences.push(code, result, code.expression(node.elt))
        elif isinstance(node, ast.SetComp):
            code.method(result, "_insert", code.expression(node.elt))
        else:
            code.method(result, "_insert", code.expression(node.key), code.expression(node.value))

    code.frame = code.inner_frame(scope)
    try:
        run_clauses(code, node, add, result if isinstance(node, ast.ListComp) else None)
    finally:
        code.frame = caller
    for name in scope.names:
        code.variables.pop((scope.key, name), None)
    return result
