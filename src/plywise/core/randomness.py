"""Where rules use `random`, and what to write in its place."""

from __future__ import annotations

import ast
import inspect
import linecache
import textwrap
import types
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from plywise.core.reach import Reach

ADVICE = "Draw with plywise.roll, pick or Deck, in play() or setup()."
_MOST_LINES = 6
_IN_PLACE_OF = {
    "shuffle": "keep the cards in a pw.Deck({0}), and take each with .draw()",
    "permutation": "keep the cards in a pw.Deck({0}), and take each with .draw()",
    "sample": "write pw.Deck({0}).draw({1})",
    "choice": "write pw.pick({0})",
    "choices": "write pw.pick({0}, weights) for each one",
    "randint": "write pw.pick(range({0}, {1} + 1))",
    "randrange": "write pw.pick(range({all}))",
    "integers": "write pw.pick(range({all}))",
    "random": "for odds of p, write pw.pick([True, False], [p, 1 - p])",
    "uniform": "write pw.pick() of a list of the values that it may take",
}


def _is_random(owner: ast.expr, outer: dict[str, Any]) -> bool:
    """A function of `random` or of NumPy's, or a method of something named like a generator."""
    if isinstance(owner, ast.Name):
        found = outer.get(owner.id)
        return "random" in type(getattr(found, "__self__", None)).__module__
    text = ast.unparse(getattr(owner, "value", owner))
    module = getattr(outer.get(text), "__name__", text).lower()
    return any(word in module for word in ("random", "rng", "rand"))


def _replacement(call: ast.Call, outer: dict[str, Any]) -> str | None:
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    if name not in _IN_PLACE_OF or not _is_random(call.func, outer):
        return None
    given = [ast.unparse(each) for each in call.args]
    is_numpys = "np." in ast.unparse(call.func) or "numpy." in ast.unparse(call.func)
    if name == "randint" and not is_numpys and given[:1] == ["1"] and len(given) == 2:
        return f"write pw.roll({given[1]})"
    name = "integers" if name == "randint" and is_numpys else name
    return _IN_PLACE_OF[name].format(*given, "...", "...", all=", ".join(given))


def _calls_in(function: types.FunctionType) -> Iterator[tuple[str, int, str]]:
    with suppress(OSError, SyntaxError):
        lines, first = inspect.getsourcelines(function)
        for node in ast.walk(ast.parse(textwrap.dedent("".join(lines)))):
            if isinstance(node, ast.Call) and (text := _replacement(node, function.__globals__)):
                yield function.__code__.co_filename, first + node.lineno - 1, text


def random_calls(cls: type, *methods: str) -> str:
    """A sentence and the lines, among all that these methods call. Nothing if none is found."""
    reach = Reach(cls, members=methods)
    found = sorted(
        {call for each in filter(reach.is_own, reach.functions) for call in _calls_in(each)}
    )
    listed = (
        f"\n  {path}, line {line}:\n    {linecache.getline(path, line).strip()}\n  Instead, {text}."
        for path, line, text in found[:_MOST_LINES]
    )
    return f"Let Plywise draw, in play() or setup():{''.join(listed)}" if found else ""
