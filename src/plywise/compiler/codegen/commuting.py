"""Reading from its syntax whether the turns of a loop can come in any order."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from plywise.compiler.codegen.source import COMPREHENSIONS, own_nodes

SUM, PRODUCT, ADD = "sum", "product", "add"
"""Manners of changing something. Changes of one manner commute, unless floats round them."""
_OPERATORS: dict[type, str] = {
    **dict.fromkeys((ast.Add, ast.Sub), SUM),
    ast.Mult: PRODUCT,
    **dict.fromkeys((ast.BitOr, ast.Or), "or"),
    **dict.fromkeys((ast.BitAnd, ast.And), "and"),
    ast.BitXor: "xor",
}
_METHODS = {
    **dict.fromkeys(("add", "append", "appendleft", "extend", "update"), ADD),
    **dict.fromkeys(("discard", "remove", "difference_update"), "remove"),
}
_KEYED_METHODS = ("add", "discard", "remove", "get", "pop", "setdefault")
_LOOPS = (ast.For, ast.While, *COMPREHENSIONS)


def names_in(*nodes: ast.AST, doing: type = ast.expr_context) -> set[str]:
    found = (each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name))
    return {each.id for each in found if isinstance(each.ctx, doing)}


def holds(outer: ast.AST, node: ast.AST) -> bool:
    return any(each is node for each in ast.walk(outer))


def yields(loop: ast.AST) -> bool:
    inside = (loop, *own_nodes(loop))
    return isinstance(loop, ast.GeneratorExp) or any(
        isinstance(each, ast.Yield | ast.YieldFrom) for each in inside
    )


def returns_in(loop: ast.AST) -> list[ast.Return]:
    body = (each for line in getattr(loop, "body", ()) for each in (line, *own_nodes(line)))
    return [each for each in body if isinstance(each, ast.Return)]


def breaking_blocks(block: Sequence[Any]) -> Iterator[Sequence[ast.stmt]]:
    """The blocks that end a loop with this body."""
    for line in block:
        if isinstance(line, ast.Break):
            yield block
        for part in (
            ("orelse",) if isinstance(line, _LOOPS) else ("body", "orelse", "handlers", "cases")
        ):
            yield from breaking_blocks(getattr(line, part, ()))


def read_after(loop: Any, function: ast.AST) -> set[str]:
    later = (each for each in ast.walk(function) if isinstance(each, ast.Name))
    return names_in(*(each for each in later if each.lineno > loop.end_lineno), doing=ast.Load)


def is_constant_store(manner: str | None) -> bool:
    return manner is not None and manner.startswith("=")


def _stored(value: ast.expr, varying: set[str]) -> str | None:
    return None if names_in(value) & varying else f"= {ast.unparse(value)}"


def changes_of(
    name: str, region: Iterable[ast.AST], varying: set[str]
) -> tuple[str | None, list[ast.AST]]:
    """The one manner in which a variable is changed without being looked at, and the statements."""
    manners: set[str | None] = set()
    statements, waiting = [], list(region)
    while waiting:
        node = waiting.pop()
        if found := _change(node, name, varying):
            manners.add(found[0])
            statements.append(node)
            waiting += found[1]
        elif isinstance(node, ast.Name) and node.id == name:
            manners.add(None)
        else:
            waiting += ast.iter_child_nodes(node)
    return manners.pop() if len(manners) == 1 else None, statements


def _change(node: ast.AST, name: str, varying: set[str]) -> tuple[str | None, list[Any]] | None:
    """If the statement changes the variable: how, and by which expressions."""

    def others(operands: list[ast.expr]) -> list[ast.expr]:
        return [each for each in operands if ast.unparse(each) != name]

    match node:
        case ast.AugAssign(ast.Name(target), op, value) if target == name:
            return _OPERATORS.get(type(op)), [value]
        case ast.If(
            ast.Compare(left, [ast.Lt() | ast.Gt() | ast.LtE() | ast.GtE()], [right]), [line], []
        ):
            rivals = others([left, right])
            if len(rivals) == 1 and ast.unparse(line) == f"{name} = {ast.unparse(rivals[0])}":
                return ast.unparse(node), rivals
        case ast.Assign([ast.Name(target)], value) if target == name:
            match value:
                case ast.BinOp(ast.Name(first), op, right) if first == name:
                    return _OPERATORS.get(type(op)), [right]
                case ast.BoolOp(logic, [_, _] as values) if len(others(values)) == 1:
                    return _OPERATORS[type(logic)], others(values)
                case ast.Call(ast.Name("max" | "min" as best), values, []) if (
                    others(values) != values
                ):
                    return best, others(values)
            return _stored(value, varying), [value]
    return None


def manner_of(node: ast.AST, kind: str, varying: set[str]) -> str | None:
    """How a node that writes to a container or an attribute does so without looking at it."""
    match node:
        case ast.Call(ast.Attribute(attr=method)):
            return None if (method, kind) == ("update", "dict") else _METHODS.get(method)
        case ast.AugAssign(op=op):
            return _OPERATORS.get(type(op))
        case ast.Assign([ast.Subscript() | ast.Attribute()], value):
            return _stored(value, varying)
        case ast.Delete() | ast.Subscript() if kind == "dict":  # A defaultdict writes when read.
            return type(node).__name__
    return None


def receiver_of(node: ast.AST) -> ast.expr | None:
    """The container or object that a node reads or writes."""
    match node:
        case ast.Call(ast.Attribute(owner)) | ast.Subscript(owner) | ast.Attribute(owner):
            return owner
        case ast.Assign([target]) | ast.Delete([target]) | ast.AugAssign(target):
            return receiver_of(target) or target
    return None


def _key_of(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Compare(key, [ast.In() | ast.NotIn()]):
            return [key]
        case ast.Call(ast.Attribute(attr=method), [key, *_]) if method in _KEYED_METHODS:
            return [key]
        case ast.Subscript(owner, key):
            return [*(_key_of(owner) if isinstance(owner, ast.Subscript) else []), key]
        case ast.Attribute(owner):
            return [owner]
        case ast.Assign([target]) | ast.Delete([target]) | ast.AugAssign(target):
            return _key_of(target)
    return []


def is_membership_test(node: ast.AST) -> bool:
    match node:
        case ast.Compare(ops=[ast.In() | ast.NotIn()]) | ast.BinOp(op=ast.Sub()):
            return True
    return False


def keeps_to_one_key(
    uses: dict[Any, bool], context: ast.AST, varying: set[str], item: set[str]
) -> bool:
    """Whether these nodes, true for those that write, all use one entry of a container, and it
    cannot matter which turn gets to that entry first. So it is in `if square not in seen:`.
    """
    keys = [_key_of(node) for node in uses]
    if not keys[0] or len({tuple(map(ast.unparse, key)) for key in keys}) > 1:
        return False
    parts = [part for key in keys[0] for part in getattr(key, "elts", [key])]
    known = {part.id for part in parts if isinstance(part, ast.Name)}
    if item and item <= known:
        return True
    if sum(uses.values()) > 1:
        return False
    first = min(uses, key=_start)
    around = (each for each in ast.walk(context) if isinstance(each, _LOOPS))
    *_, innermost = context, *(each for each in around if all(holds(each, use) for use in uses))
    known = _determined(known, context, _start(first), varying, item)
    texts = {
        ast.unparse(each) for each in (*keys[0], *parts, *filter(None, map(receiver_of, uses)))
    }
    return not _read_from(innermost, _start(first), texts) & varying - known


def _start(node: Any) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _determined(
    known: set[str], context: ast.AST, start: tuple[int, int], varying: set[str], item: set[str]
) -> set[str]:
    """The variables that follow from the known ones, or that are only bound from `start` on."""
    stores = [n for n in ast.walk(context) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store]
    earlier = {each.id for each in stores if _start(each) < start}
    known = known | {each.id for each in stores} - earlier - item
    for line in sorted((n for n in ast.walk(context) if isinstance(n, ast.Assign)), key=_start):
        bound = names_in(*line.targets, doing=ast.Store)
        if names_in(line.value) & varying <= known:
            known |= bound - item
        elif bound and bound <= known and isinstance(line.value, ast.Tuple):
            known |= {each.id for each in line.value.elts if isinstance(each, ast.Name)}
    return known


def _read_from(node: ast.AST, start: tuple[int, int], apart_from: set[str]) -> set[str]:
    if isinstance(node, ast.expr) and ast.unparse(node) in apart_from:
        return set()
    if isinstance(node, ast.Name):
        return {node.id} if _start(node) >= start else set()
    return set().union(
        *(_read_from(each, start, apart_from) for each in ast.iter_child_nodes(node))
    )


def last_entry_wins(node: ast.AST, varying: set[str]) -> bool:
    """Whether it is a dict comprehension that may give one key several values."""
    if not isinstance(node, ast.DictComp):
        return False
    known = {
        each.id for each in getattr(node.key, "elts", [node.key]) if isinstance(each, ast.Name)
    }
    for clause in node.generators:
        match clause:
            case ast.comprehension(ast.Tuple([key, value]), ast.Call(ast.Attribute(attr="items"))):
                known |= names_in(value) if names_in(key) <= known else set()
    return bool(names_in(node.value) & varying - known)
