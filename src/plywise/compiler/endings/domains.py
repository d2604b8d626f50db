"""The few values that an attribute such as `turn` can hold, from every assignment in the rules."""

from __future__ import annotations

import ast
import inspect
import types
from collections.abc import Iterator, Sequence
from typing import Any

from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.source import Source, source_of
from plywise.compiler.endings.execution import CannotFollow, Execution, Frame, is_constant, is_ours
from plywise.compiler.endings.terms import Case, TooManyCases, in_every_case
from plywise.core.game import Game
from plywise.core.reach import Reach, functions_in, names_in
from plywise.core.values import attributes, clone

_MOST_VALUES, _MOST_STEPS, _DEPTHS = 6, 3000, (2, 1, 0)
_BY_COMPUTED_NAME = {"setattr", "delattr", "__setattr__", "__dict__", "vars", "exec"}
_ABSENT = object()


def _assignments(function: ast.AST, is_wanted: Any) -> Iterator[ast.expr | None]:
    """What is assigned to each wanted target, or `None` where that is not plain to see."""
    values: dict[ast.AST, ast.expr] = {}
    for node in ast.walk(function):  # Outer nodes come first.
        match node:
            case ast.Assign(targets, value):
                values |= dict.fromkeys(targets, value)
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.NamedExpr(target, value):
                values[target] = value
            case ast.AugAssign(target, op, value):
                values[target] = ast.BinOp(target, op, value)
            case ast.Tuple(targets) if isinstance(given := values.get(node), ast.Tuple):
                if not any(isinstance(each, ast.Starred) for each in (*targets, *given.elts)):
                    values |= zip(targets, given.elts, strict=False)
        is_read = isinstance(getattr(node, "ctx", None), ast.Load)
        if not is_read and is_wanted(node):
            yield values.get(node)


def _is_only_looked_up(function: ast.AST, name: str) -> bool:
    """Whether every use of the attribute is like `self.name[key]` or `self.name.index(item)`."""
    return all(
        isinstance(getattr(parent, "ctx", None), ast.Load)
        and (isinstance(parent, ast.Subscript) or getattr(parent, "attr", "") in ("get", "index"))
        for parent in ast.walk(function)
        for child in ast.iter_child_nodes(parent)
        if isinstance(child, ast.Attribute) and child.attr == name
    )


class Domains:
    def __init__(self, game: Game, reach: Reach) -> None:
        self._game, self._reach = game, reach
        self._methods = {
            function
            for base in type(game).__mro__
            for member in vars(base).values()
            if not isinstance(member, staticmethod | classmethod)
            for function in functions_in(member)
        }
        self._found: dict[str, list[Any] | None] = {}
        self._is_settling = False

    def cover(self, game: Game) -> bool:
        """Whether all that was found holds from this position too."""
        return all(
            values is None or _is_in(_value_in(game, name), values)
            for name, values in self._found.items()
        )

    def of(self, name: str) -> Sequence[Any] | None:
        if name not in self._found:
            self._found[name] = self._at_first(name)
            self._settle()
        values = self._found[name]
        return values and [each for each in values if each is not _ABSENT]

    def _sources(self, name: str) -> list[Source]:
        users = [each for each in self._reach.functions if name in names_in(each.__code__)]
        return [source_of(each, trusted=is_ours(each)) for each in users]

    def _at_first(self, name: str) -> list[Any] | None:
        value = _value_in(self._game, name)
        if self._reach.names & _BY_COMPUTED_NAME or hasattr(type(self._game), "__getattr__"):
            return None
        if is_constant(value) or value is _ABSENT:
            return [value]
        items = value.values() if type(value) is dict else value
        if (
            type(value) not in (list, dict)
            or len(value) > _MOST_VALUES
            or not all(map(is_constant, items))
        ):
            return None
        try:
            is_fixed = all(_is_only_looked_up(each.node, name) for each in self._sources(name))
        except CannotCompile:
            return None
        others = [each for own, each in attributes(self._game).items() if own != name]
        others += [each.read() for each in self._reach.variables if each.name != name]
        return [clone(value)] if is_fixed and not Reach(others).holds(value) else None

    def _settle(self) -> None:
        """One attribute may be set from another, so all are widened until none changes."""
        if self._is_settling:
            return
        self._is_settling, before = True, None
        while before != (before := {n: v and len(v) for n, v in self._found.items()}):
            for name in [name for name, values in self._found.items() if values is not None]:
                self._found[name] = self._widened(name)
        self._is_settling = False

    def _widened(self, name: str) -> list[Any] | None:
        values = list(self._found[name] or ())
        try:
            for source in self._sources(name):
                for value in self._assigned_in(source, name):
                    if not is_constant(value) or len(values) > _MOST_VALUES:
                        return None
                    values += [] if _is_in(value, values) else [value]
        except (CannotCompile, CannotFollow):
            return None
        return values

    def _assigned_in(self, source: Source, name: str) -> Iterator[Any]:
        first = next(iter(source.function.__code__.co_varnames), None)
        is_anothers = (
            first == "self"
            and source.function not in self._methods
            and "." in source.function.__qualname__.rpartition(">.")[2]
        )

        def is_wanted(node: ast.AST) -> bool:
            if not isinstance(node, ast.Attribute) or node.attr != name:
                return False
            return not (is_anothers and getattr(node.value, "id", "") == first)

        for node in _assignments(source.node, is_wanted):
            if node is None:
                raise CannotFollow
            yield from self._values(node, source)

    def _values(self, node: ast.expr, source: Source) -> list[Any]:
        for depth in _DEPTHS:
            try:
                return in_every_case(
                    lambda case, depth=depth: self._value(case, node, source, depth),  # type: ignore[misc]
                    _MOST_STEPS,
                    forgets=True,
                )
            except TooManyCases:
                continue
        raise CannotFollow

    def _value(self, case: Case, node: ast.expr, source: Source, depth: int) -> Any:
        """A local variable may hold whatever is assigned to it anywhere in the function."""
        execution, following = Execution(self._game, case, self._reach, self.of), set()

        def local(name: str) -> Any:
            given = list(_assignments(source.node, lambda each: _binds(each, name)))
            if name in following or (chosen := case.choose(name, given)) is None:
                return case.unknown()
            following.add(name)
            value = execution.value(chosen, frame)
            following.remove(name)
            return value if is_constant(value) else case.unknown()

        is_method = source.function in self._methods
        own = dict.fromkeys(source.function.__code__.co_varnames[:is_method], execution.game)
        inner = (each for each in ast.walk(source.node) if isinstance(each, ast.FunctionDef))
        if any(each is not source.node and node in ast.walk(each) for each in inner):
            raise CannotFollow
        frame = Frame(source, own, depth, local)
        return execution.value(node, frame)


def _binds(node: ast.AST, name: str) -> bool:
    return any(getattr(node, field, None) == name for field in ("id", "arg", "name", "rest"))


def _value_in(game: Game, name: str) -> Any:
    own = attributes(game)
    value = own[name] if name in own else inspect.getattr_static(type(game), name, _ABSENT)
    return _ABSENT if isinstance(value, types.MemberDescriptorType) else value


def _is_in(value: Any, values: list[Any]) -> bool:
    return any(type(each) is type(value) and each == value for each in values)
