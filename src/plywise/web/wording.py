"""What the wording of a game's source says of its table. It is the same in every position, so it
can give nothing hidden away.
"""

from __future__ import annotations

import ast
import functools
import inspect
import re
import textwrap
from collections.abc import Callable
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


@functools.lru_cache(32)
def popped_by(play: Callable[..., Any]) -> str | None:
    """The name of the one list that a move is an index into, as in `self.row.pop(move)`."""
    definition = _definition(play)
    arguments = getattr(getattr(definition, "args", None), "args", ())
    moves = [each.arg for each in arguments[1:2]]
    names = {
        _name_of(node.func.value)
        for node in ast.walk(definition)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        if node.func.attr == "pop" and list(map(ast.unparse, node.args)) == moves
    }
    return names.pop() if len(names) == 1 else None
