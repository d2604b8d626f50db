"""The lowest and highest payoff, where the source of `utility` shows them.

A forced win is the game's exact value only if no bigger win exists. Random games cannot show that,
but `return 1 if won else -1` does.
"""

from __future__ import annotations

import ast
import itertools
import operator
import types
from collections.abc import Iterable
from typing import Any

from plywise.core.game import Game
from plywise.core.values import attributes
from plywise.native.compiler.signals import CannotCompile
from plywise.native.compiler.source import Source, source_of

_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_MAX_VALUES, _MAX_DEPTH = 64, 24
Values = set[Any]


class _Unknown(Exception):
    pass


def payoff_bounds(game: Game) -> tuple[float, float] | None:
    if game.utility_bounds is not None:
        return game.utility_bounds
    try:
        numbers = [
            float(each) for each in _Reader(game).results(type(game).utility) if each is not None
        ]
        return min(numbers), max(numbers)
    except (_Unknown, CannotCompile, ArithmeticError, TypeError, ValueError):
        return None


class _Reader:
    """Finds every value that an expression can have, whichever way its conditions go."""

    def __init__(self, game: Game) -> None:
        self.game, self.depth = game, 0

    def results(self, function: Any) -> Values:
        if not isinstance(function, types.FunctionType):
            raise _Unknown
        source = source_of(function)
        if isinstance(source.node, ast.Lambda):
            return self.values(source.node.body, source)
        returns = (each.value for each in ast.walk(source.node) if isinstance(each, ast.Return))
        return self._any_of((each for each in returns if each), source)

    def _any_of(self, nodes: Iterable[ast.expr], source: Source) -> Values:
        return set().union(*(self.values(node, source) for node in nodes))

    def values(self, node: ast.expr, source: Source) -> Values:
        self.depth += 1
        found = self._values(node, source) if self.depth < _MAX_DEPTH else None
        self.depth -= 1
        if found is None or len(found) > _MAX_VALUES:
            raise _Unknown
        return found

    def _values(self, node: ast.expr, source: Source) -> Values | None:
        match node:
            case ast.Constant(value):
                return {value}
            case (
                ast.Compare() | ast.UnaryOp(ast.Not()) | ast.Call(ast.Name("bool" | "any" | "all"))
            ):
                return {0, 1}
            case ast.UnaryOp(ast.USub(), operand):
                return {-each for each in self.values(operand, source) if each is not None}
            case ast.IfExp(_, body, otherwise):
                return self._any_of((body, otherwise), source)
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                pairs = itertools.product(self.values(left, source), self.values(right, source))
                return {_OPERATORS[type(op)](*pair) for pair in pairs if None not in pair}
            case ast.Subscript(ast.Tuple(items) | ast.List(items)):
                return self._any_of(items, source)
            case ast.Call(ast.Name("float" | "int" as name), [argument]):
                return set(
                    map({"float": float, "int": int}[name], self.values(argument, source) - {None})
                )
            case ast.Call(ast.Attribute(ast.Name("self"), name)) if name not in attributes(
                self.game
            ):
                return self.results(getattr(type(self.game), name, None))
            case ast.Name(name) if name in source.facts.local_names:
                return self._of_local(name, source)
            case ast.Name(name) if name not in source.function.__code__.co_freevars:
                return self._of_number(source.function.__globals__.get(name, self))
        return None

    def _of_local(self, name: str, source: Source) -> Values | None:
        if source.function is type(self.game).utility and name == source.node.args.args[-1].arg:
            stores, given = 0, {0, 1}
        else:
            stores = sum(
                each.arg == name for each in ast.walk(source.node) if isinstance(each, ast.arg)
            )
            given = set()
        nodes = list(ast.walk(source.node))
        stores += sum(
            isinstance(n, ast.Name) and n.id == name and isinstance(n.ctx, ast.Store) for n in nodes
        )
        plain = [
            n.value
            for n in nodes
            if isinstance(n, ast.Assign) and [getattr(t, "id", "") for t in n.targets] == [name]
        ]
        return (
            given | self._any_of(plain, source)
            if len(plain) == stores and (plain or given)
            else None
        )

    @staticmethod
    def _of_number(value: object) -> Values | None:
        return {value} if isinstance(value, int | float) else None
