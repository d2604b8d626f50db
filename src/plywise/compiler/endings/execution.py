"""Running a rule on a position of which little is known, for one case at a time.

What cannot be followed is an unknown, which could be anything. So the cases cover all that the
rule can do, and perhaps more.
"""

from __future__ import annotations

import ast
import builtins
import enum
import functools
import inspect
import math
import operator
import types
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.source import COMPREHENSIONS, Source, assigned_names, source_of
from plywise.compiler.endings import terms
from plywise.compiler.endings.terms import Case, Impossible, Term, is_known, is_numeric
from plywise.core.game import Game
from plywise.core.reach import MUTATORS, Reach, cells_of
from plywise.core.values import SCALARS, attributes

_LONGEST_LOOP, _LARGEST_TABLE, _LARGEST_MODULUS = 2, 8, 4
"""Past these, a loop is not followed item by item, a table entry by entry, or a remainder."""
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Pow: operator.pow,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.MatMult: operator.matmul,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_ODD = (int, float, round, math.tanh, math.atan, math.trunc, np.tanh)
_PURE = (*_ODD, abs, len, range, str, tuple, list, sorted, min, max, sum, slice, np.sign)
_PURE_METHODS = ("index", "find", "get", "count", "lower", "upper", "replace", "swapcase")


class CannotFollow(Exception):
    """Even with unknowns, nothing can be said."""


class _Leave(Exception):
    def __init__(self, how: type, value: Any = None) -> None:
        self.how, self.value = how, value


class Method(NamedTuple):
    function: Any
    owner: Any


@dataclass
class Frame:
    source: Source
    names: dict[str, Any]
    depth: int
    """How many more calls within calls are followed."""
    unbound: Callable[[str], Any] | None = None


def _attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise Impossible from None


def _is_among(thing: Any, functions: Sequence[Any]) -> bool:
    return any(thing is each for each in functions)


def _is_short(value: Any, most: int = _LONGEST_LOOP) -> bool:
    return isinstance(value, tuple | list | range | str | dict) and len(value) <= most


def _always_returns(block: Sequence[ast.stmt]) -> bool:
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _always_returns(last.body) and _always_returns(last.orelse)
    return isinstance(last, ast.Return | ast.Raise)


@functools.lru_cache(maxsize=1024)
def _outline(statement: ast.stmt) -> tuple[list[list[ast.stmt]], list[ast.AST]]:
    """The blocks by which a statement can return, and the rest of its nodes."""
    exits, rest = [], list[ast.AST]([statement])
    for node in rest:
        for _, field in ast.iter_fields(node):
            inner = [
                n for n in (field if isinstance(field, list) else [field]) if isinstance(n, ast.AST)
            ]
            if not isinstance(node, ast.FunctionDef) and _always_returns(
                block := [n for n in inner if isinstance(n, ast.stmt)]
            ):
                jumps = [
                    any(isinstance(n, ast.Break | ast.Continue) for n in ast.walk(s)) for s in block
                ]
                first = max((place + 1 for place, jump in enumerate(jumps) if jump), default=0)
                if first < len(block):
                    exits.append(block[first:])
                    inner = inner[:first]
            rest += inner
    is_tried = any(isinstance(node, ast.Try) for node in rest)  # An exit may raise, and not be one.
    return exits, list(ast.walk(statement)) if is_tried else rest


@functools.lru_cache(maxsize=256)
def _source_and_signature(function: Any, _: object) -> tuple[Source, inspect.Signature] | None:
    try:
        source = source_of(function, trusted=is_ours(function))
    except CannotCompile:
        return None
    if source.facts.yields or source.facts.rebinds or source.facts.global_names:
        return None
    return source, inspect.signature(function, follow_wrapped=False)


def is_ours(function: Any) -> bool:
    return str(function.__globals__.get("__name__")).startswith("plywise.")


class Execution:
    def __init__(
        self, game: Game, case: Case, reach: Reach, values_of: Callable[[str], Sequence[Any] | None]
    ) -> None:
        """`values_of` gives all that an attribute of the game can hold, if that is known."""
        self.cls, self.case, self._reach, self._values_of = type(game), case, reach, values_of
        self.game, self._own = case.unknown(), attributes(game)

    def ask(self, rule: str, depth: int, *arguments: Any) -> Any:
        return self._call(self._attribute(self.game, rule, depth), list(arguments), {}, depth + 1)

    def _call(self, callee: Any, given: list[Any], named: dict[str, Any], depth: int) -> Any:
        if isinstance(callee, Method):
            callee, given = callee.function, [callee.owner, *given]
        if hasattr(callee, "cache_info"):
            callee = callee.__wrapped__
        if isinstance(callee, types.FunctionType) and depth and callee in self._reach.functions:
            if (frame := self._enter(callee, given, named, depth - 1)) is not None:
                return self._run(frame)
        if not named and (found := self._builtin(callee, given)) is not NotImplemented:
            return found
        if not _is_among(callee, _PURE) and any(isinstance(each, list | dict) for each in given):
            raise CannotFollow  # It may change them.
        return self.case.unknown(callee, given, named)

    def _enter(
        self, function: Any, given: list[Any], named: dict[str, Any], depth: int
    ) -> Frame | None:
        if (found := _source_and_signature(function, function.__code__)) is None:
            return None
        source, signature = found
        bound = _attempt(lambda: signature.bind(*given, **named))
        bound.apply_defaults()
        return Frame(source, dict(bound.arguments), depth)

    def _run(self, frame: Frame) -> Any:
        if isinstance(node := frame.source.node, ast.Lambda):
            return self.value(node.body, frame)
        try:
            self._block(node.body, frame)
        except _Leave as leaving:
            return leaving.value
        return None

    def _builtin(self, callee: Any, given: list[Any]) -> Any:
        case = self.case
        first: Any = given[0] if given else None
        if isinstance(callee, types.MethodDescriptorType):
            if callee.__name__ not in _PURE_METHODS:
                return NotImplemented
            if len(given) > 1 and _is_short(first, _LARGEST_TABLE):
                given = [first, self._pinned(given[1], list(first), object()), *given[2:]]
            return (
                _attempt(callee, *given)
                if is_known([list(first or ()), given[1:2]])
                else NotImplemented
            )
        if is_known(given) and (_is_among(callee, _PURE) or isinstance(callee, enum.EnumType)):
            return _attempt(callee, *given)
        if callee is bool and given:
            return case.is_true(first)
        if callee is any or callee is all:
            is_listed = isinstance(first, list | tuple)
            return callee(
                map(case.is_true, first)
                if is_listed
                else [case.is_true(case.unknown(callee, first))]
            )
        items = first if len(given) == 1 else given
        if isinstance(items, list | tuple) and items and all(map(is_numeric, items)):
            if callee is sum and items is first:
                return functools.reduce(terms.add, items)
            if callee is max or callee is min:
                return callee(items, key=functools.cmp_to_key(self._order))
        if (
            len(given) == 1
            and isinstance(first, list | tuple)
            and _is_among(callee, (len, list, tuple))
        ):
            return callee(first)
        if isinstance(first, Term) and is_known(given[1:]):
            if callee is np.sign:
                return case.sign(first)
            if callee is float:
                return first
            if _is_among(callee, (*_ODD, abs)):
                way = terms.leading_sign(first)
                size = case.unknown(callee, terms.multiply(first, way), given[1:])
                return size if callee is abs else terms.multiply(size, way)
        return NotImplemented

    def _order(self, left: Any, right: Any) -> int:
        if is_known([left, right]):
            return int(left > right) - int(left < right)
        return self.case.sign(terms.add(left, terms.multiply(right, -1)))

    def _pinned(self, value: Any, candidates: Sequence[Any], otherwise: Any) -> Any:
        if is_known(value):
            return value
        return next((each for each in candidates if self.case.is_equal(value, each)), otherwise)

    def _block(self, block: Sequence[ast.stmt], frame: Frame) -> None:
        for statement in block:
            self._statement(statement, frame)

    def _statement(self, node: ast.stmt, frame: Frame) -> None:
        match node:
            case ast.Return(value):
                raise _Leave(ast.Return, value and self.value(value, frame))
            case ast.Break() | ast.Continue():
                raise _Leave(type(node))
            case ast.Raise():
                raise Impossible
            case ast.Pass() | ast.Assert() | ast.Expr(ast.Constant()):
                pass
            case ast.If(test, body, otherwise):
                self._block(
                    body if self.case.is_true(self.value(test, frame)) else otherwise, frame
                )
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value) if (
                _is_local(target)
            ):
                self._bind(target, self.value(value, frame), frame)
            case ast.AugAssign(ast.Name(name), op, value) if is_numeric(frame.names.get(name)):
                frame.names[name] = self.binary(op, frame.names[name], self.value(value, frame))
            case ast.For(target, items) if _is_local(target) and _is_short(
                each := self.value(items, frame)
            ):
                self._loop(node, each, frame)
            case _:
                self._skip(node, frame)

    def _loop(self, node: ast.For, items: Any, frame: Frame) -> None:
        for item in items:
            self._bind(node.target, item, frame)
            try:
                self._block(node.body, frame)
            except _Leave as leaving:
                if leaving.how is ast.Break:
                    return
                if leaving.how is ast.Return:
                    raise
        self._block(node.orelse, frame)

    def _skip(self, node: ast.stmt, frame: Frame) -> None:
        """All that it may set becomes unknown, and it may return in any of its ways."""
        exits, nodes = _outline(node)
        mentioned = sorted(
            {each.id for each in nodes if isinstance(each, ast.Name)} & frame.names.keys()
        )
        cause = self.case.unknown(node, [frame.names[name] for name in mentioned])
        stores = [
            n
            for n in nodes
            if isinstance(n, ast.Attribute | ast.Subscript) and not isinstance(n.ctx, ast.Load)
        ]
        if any(frame.names.get(_root(each)) == self.game for each in stores):
            raise CannotFollow
        if not isinstance(node, ast.For | ast.While) and any(
            isinstance(n, ast.Break | ast.Continue) for n in nodes
        ):
            raise CannotFollow
        may_change = stores or any(
            isinstance(n, ast.Expr | ast.AugAssign) or getattr(n, "attr", "") in MUTATORS
            for n in nodes
        )
        held = [
            name
            for name, value in frame.names.items()
            if may_change and value != self.game and not is_constant(value)
        ]
        for name in (*assigned_names(ast.Module([node], [])), *held):
            frame.names[name] = self.case.unknown(cause, name, frame.names.get(name))
        self._block(self.case.choose((cause, "exit"), [*exits, []]), frame)

    def _bind(self, target: ast.expr, value: Any, frame: Frame) -> None:
        if isinstance(target, ast.Name):
            frame.names[target.id] = value
            return
        assert isinstance(target, ast.Tuple | ast.List)
        is_listed = isinstance(value, tuple | list) and len(value) == len(target.elts)
        for place, each in enumerate(target.elts):
            self._bind(
                each, value[place] if is_listed else self.case.unknown("item", value, place), frame
            )

    def value(self, node: ast.expr, frame: Frame) -> Any:
        case, value = self.case, functools.partial(self.value, frame=frame)
        case.spend()
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name):
                return self._variable(name, frame)
            case ast.NamedExpr(ast.Name(name), given):
                frame.names[name] = value(given)
                return frame.names[name]
            case ast.Attribute(ast.Call(ast.Name("super"), []), name):
                return self._inherited(name, frame)
            case ast.Attribute(owner, name):
                return self._attribute(value(owner), name, frame.depth)
            case ast.Subscript(container, ast.Slice() as span):
                ends = [end and value(end) for end in (span.lower, span.upper, span.step)]
                if isinstance(whole := value(container), Term) or not is_known(ends):
                    return case.unknown(slice, whole, ends)
                return _attempt(operator.getitem, whole, slice(*ends))
            case ast.Subscript(container, index):
                return self._item(value(container), value(index))
            case ast.Tuple(items) | ast.List(items) if not _has_star(items):
                return (tuple if isinstance(node, ast.Tuple) else list)(map(value, items))
            case ast.Dict(keys, items) if all(keys) and is_constant(
                known := tuple(value(k) for k in keys if k)
            ):
                return dict(zip(known, map(value, items), strict=True))
            case ast.IfExp(test, body, otherwise):
                return value(body if case.is_true(value(test)) else otherwise)
            case ast.BoolOp(op, [*others, last]):
                for each in map(value, others):
                    if case.is_true(each) == isinstance(op, ast.Or):
                        return each
                return value(last)
            case ast.UnaryOp(ast.Not(), operand):
                return not case.is_true(value(operand))
            case ast.UnaryOp(op, operand):
                if is_known(given := value(operand)):
                    return _attempt(_OPERATORS[type(op)], given)
                return (
                    terms.multiply(given, -1)
                    if isinstance(op, ast.USub)
                    else case.unknown(type(op), given)
                )
            case ast.BinOp(left, op, right):
                return self.binary(op, value(left), value(right))
            case ast.Compare(left, ops, rest):
                return self._compare(value(left), ops, map(value, rest))
            case ast.Call(callee, given, named) if not _has_star(given) and all(
                k.arg for k in named
            ):
                advances = getattr(callee, "id", "") == "next" and isinstance(given[0], ast.Name)
                if advances or getattr(callee, "attr", "") in MUTATORS:
                    raise CannotFollow
                return self._call(
                    value(callee),
                    list(map(value, given)),
                    {str(k.arg): value(k.value) for k in named},
                    frame.depth,
                )
            case ast.ListComp(item, [loop]) | ast.GeneratorExp(item, [loop]) if _is_local(
                loop.target
            ) and _is_short(items := value(loop.iter)):
                return list(self._comprehension(item, loop, items, frame))
        return case.unknown(self._shape(node, frame, {}))

    def _comprehension(
        self, item: ast.expr, loop: ast.comprehension, items: Any, frame: Frame
    ) -> Iterator[Any]:
        if any(
            isinstance(each, ast.NamedExpr) for part in (item, *loop.ifs) for each in ast.walk(part)
        ):
            raise CannotFollow
        inner = Frame(frame.source, dict(frame.names), frame.depth, frame.unbound)
        for each in items:
            self._bind(loop.target, each, inner)
            if all(self.case.is_true(self.value(test, inner)) for test in loop.ifs):
                yield self.value(item, inner)

    def _shape(self, node: Any, frame: Frame, bound: dict[str, int]) -> Any:
        """The node as data, with the value of each simple part that uses no variable of its own."""
        if isinstance(node, list):
            return tuple(self._shape(each, frame, bound) for each in node)
        if not isinstance(node, ast.AST):
            return node
        if isinstance(node, ast.NamedExpr):
            frame.names[node.target.id] = self.case.unknown(object())
        if isinstance(node, (*COMPREHENSIONS, ast.Lambda)):
            names = sorted(Source(node, frame.source.function).facts.local_names)
            bound = bound | {name: len(bound) + number for number, name in enumerate(names)}
        if isinstance(node, ast.Name) and node.id in bound:
            return "bound", bound[node.id]
        if isinstance(node, ast.Name | ast.BinOp | ast.Subscript | ast.Attribute | ast.IfExp):
            if not any(
                isinstance(n, ast.Call | ast.NamedExpr) or getattr(n, "id", "") in bound
                for n in ast.walk(node)
            ):
                try:
                    return self.value(node, frame)
                except Impossible:  # It may never be evaluated.
                    return object()
        return type(node), *(self._shape(each, frame, bound) for _, each in ast.iter_fields(node))

    def _variable(self, name: str, frame: Frame) -> Any:
        if name in frame.names:
            return frame.names[name]
        function = frame.source.function
        if name in frame.source.facts.local_names:
            return frame.unbound(name) if frame.unbound else self.case.unknown(object())
        for space in (cells_of(function), function.__globals__, vars(builtins)):
            if name in space and name not in self._reach.written:
                return space[name]
        return self.case.unknown(object())

    def _inherited(self, name: str, frame: Frame) -> Any:
        lineage, own = self.cls.__mro__, cells_of(frame.source.function).get("__class__")
        if own not in lineage or next(iter(frame.names.values()), None) != self.game:
            return self.case.unknown(object())
        bases = lineage[lineage.index(own) + 1 :]
        member = next((vars(base)[name] for base in bases if name in vars(base)), None)
        return self._member(member, self.game, self.cls, frame.depth)

    def _member(self, member: Any, owner: Any, cls: type, depth: int) -> Any:
        if isinstance(member, property):
            return self._call(member.fget, [owner], {}, depth)
        if isinstance(member, staticmethod):
            return member.__func__
        if isinstance(member, classmethod):
            return Method(member.__func__, cls)
        return Method(member, owner) if callable(member) else self.case.unknown(owner, member)

    def _attribute(self, owner: Any, name: str, depth: int) -> Any:
        is_game = isinstance(owner, Term) and owner == self.game
        if is_game and (values := self._values_of(name)) is not None:
            return self.case.choose((owner, name), values)
        if isinstance(owner, Term) and not is_game:
            return self.case.unknown(owner, name)
        cls = self.cls if is_game else type(owner)
        member = inspect.getattr_static(cls, name, None)
        is_code = isinstance(
            member,
            property | staticmethod | classmethod | types.FunctionType | types.MethodDescriptorType,
        )
        if is_game and name in self._own:
            return self.case.unknown(owner, name)
        if (is_code or hasattr(member, "cache_info")) and not isinstance(
            owner, type | types.ModuleType
        ):
            return self._member(member, owner, cls, depth)
        if is_game or name in self._reach.written:
            return self.case.unknown(owner, name)
        return _attempt(getattr, owner, name)

    def _item(self, container: Any, index: Any) -> Any:
        if type(container) in (dict, list, tuple, str) and len(container) <= _LARGEST_TABLE:
            size = len(container)
            keys = list(container) if isinstance(container, dict) else range(-size, size)
            index = self._pinned(index, keys, object())
        if isinstance(container, Term) or not is_known(index):
            return self.case.unknown("item", container, index)
        return _attempt(operator.getitem, container, index)

    def binary(self, op: ast.operator, left: Any, right: Any) -> Any:
        if is_known([left, right]):
            return _attempt(_OPERATORS[type(op)], left, right)
        if is_numeric(left) and is_numeric(right):
            match op:
                case ast.Add():
                    return terms.add(left, right)
                case ast.Sub():
                    return terms.add(left, terms.multiply(right, -1))
                case ast.Mult():
                    return terms.multiply(left, right)
                case ast.Div():
                    inverse = (
                        self.case.unknown("1 /", right)
                        if isinstance(right, Term)
                        else _attempt(operator.truediv, 1, right)
                    )
                    return terms.multiply(left, inverse)
                case ast.Mod() | ast.BitAnd() if (
                    type(right) is int and 0 < right <= _LARGEST_MODULUS
                ):
                    count = right + isinstance(op, ast.BitAnd)
                    return self.case.choose((type(op), left, right), range(count))
        return self.case.unknown(type(op), left, right)

    def _compare(self, left: Any, ops: Sequence[ast.cmpop], rest: Iterator[Any]) -> bool:
        for op, right in zip(ops, rest, strict=True):
            if not self._holds(op, left, right):
                return False
            left = right
        return True

    def _holds(self, op: ast.cmpop, left: Any, right: Any) -> bool:
        case, is_fixed = self.case, is_known([left, right])
        if isinstance(op, ast.Is | ast.IsNot | ast.Eq | ast.NotEq):
            by_identity = isinstance(op, ast.Is | ast.IsNot)
            if by_identity and not any(
                each is None or isinstance(each, enum.Enum) for each in (left, right)
            ):
                is_same = (
                    left is right if is_fixed else case.is_true(case.unknown("is", left, right))
                )
            else:
                is_same = (
                    left is right
                    if by_identity and is_fixed
                    else _attempt(case.is_equal, left, right)
                )
            return bool(is_same) == isinstance(op, ast.Is | ast.Eq)
        if isinstance(op, ast.In | ast.NotIn):
            if isinstance(right, tuple | list) and len(right) <= _LARGEST_TABLE:
                is_in = any(case.is_equal(left, each) for each in right)
            else:
                is_in = (
                    _attempt(operator.contains, right, left)
                    if is_fixed
                    else case.is_true(case.unknown("in", left, right))
                )
            return bool(is_in) == isinstance(op, ast.In)
        if is_fixed:
            return bool(_attempt(_OPERATORS[type(op)], left, right))
        left, right = (each if is_numeric(each) else case.unknown(each) for each in (left, right))
        return bool(_OPERATORS[type(op)](self._order(left, right), 0))


def is_constant(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(is_constant, value))
    return type(value) in SCALARS or isinstance(value, enum.Enum)


def _is_local(target: ast.expr) -> bool:
    if isinstance(target, ast.Tuple | ast.List):
        return all(map(_is_local, target.elts))
    return isinstance(target, ast.Name)


def _has_star(items: Sequence[ast.expr]) -> bool:
    return any(isinstance(each, ast.Starred) for each in items)


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", "")
