"""What the wording of a game's source says of its table. It is the same in every position, so it
can give nothing hidden away.
"""

from __future__ import annotations

import ast
import functools
import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

_ATTRIBUTE = re.compile(r"\bself\.(\w+)(\[)?")


def _definition(method: Callable[..., Any]) -> Any:
    try:
        return ast.parse(textwrap.dedent(inspect.getsource(method))).body[0]
    except (OSError, TypeError, SyntaxError):
        return ast.parse("def unknown(self, argument): ...").body[0]


def _name_of(part: ast.expr) -> str:
    """`self.hands[player]` is a hand."""
    if found := _ATTRIBUTE.search(ast.unparse(part)):
        return found[1].removesuffix("s" * bool(found[2])).lstrip("_")
    return part.id if isinstance(part, ast.Name) else ""


@functools.lru_cache(32)
def names_of_parts(observe: Callable[..., Any]) -> list[str]:
    """Of the tuple that it returns, with "" where nothing names one."""
    ends = [node.value for node in ast.walk(_definition(observe)) if isinstance(node, ast.Return)]
    parts = ends[0].elts if len(ends) == 1 and isinstance(ends[0], ast.Tuple | ast.List) else []
    return (
        [] if any(isinstance(each, ast.Starred) for each in parts) else list(map(_name_of, parts))
    )


def _takings(definition: Any) -> Iterator[tuple[str, ast.expr, str]]:
    """Each way in which something is taken from a collection: how, from what, and by what."""
    for node in ast.walk(definition):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args:
            yield node.func.attr, node.func.value, ast.unparse(node.args[0])
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Del):
            yield "pop", node.value, ast.unparse(node.slice)


@functools.lru_cache(32)
def popped_by(play: Callable[..., Any]) -> str | None:
    """The name of the one list that a move is an index into, as in `self.row.pop(move)`."""
    definition = _definition(play)
    moves = [each.arg for each in getattr(getattr(definition, "args", None), "args", ())[1:2]]
    names = {_name_of(own) for how, own, by in _takings(definition) if how == "pop" and by in moves}
    return names.pop() if len(names) == 1 else None


@functools.lru_cache(32)
def removes_by_value(play: Callable[..., Any]) -> bool:
    """Whether it takes things by what they are, and never by where they lie."""
    definition = _definition(play)
    ways = {how for how, _, by in _takings(definition) if not by.lstrip("-").isdecimal()}
    # As in `card = hand[move]` and then `hand.remove(card)`.
    sources = {ast.unparse(own) for how, own, _ in _takings(definition) if how == "remove"}
    looked_up = (node.value for node in ast.walk(definition) if isinstance(node, ast.Subscript))
    looks_up = not sources.isdisjoint(map(ast.unparse, looked_up))
    return bool(ways & {"remove", "discard"}) and "pop" not in ways and not looks_up
