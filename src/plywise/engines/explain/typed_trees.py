"""A tree as an exercise gives it: nested lists, with `(probability, subtree)` for chance."""

from __future__ import annotations

import math
import numbers
import re
from fractions import Fraction
from typing import Any

from plywise.core.contract import PROBABILITY_TOLERANCE
from plywise.support.errors import FormatError

DEEPEST = 100
_TOKEN = re.compile(r"[][()]|[^][()\s,;]+")
_SPELLINGS = str.maketrans({"\u2212": "-", "\u2013": "-", "\u221e": "inf", "\ufeff": ""})
_CLOSERS = {"[": "]", "(": ")"}


def _number(token: str) -> float:
    try:
        return float(Fraction(token) if "/" in token else token)
    except (ValueError, ZeroDivisionError, OverflowError):
        raise FormatError(f"The tree has {token!r} where a number or a bracket belongs.") from None


def parse(text: str) -> Any:
    """Python's own spelling, in which commas may be left out and odds may be fractions."""
    stack: list[tuple[str, list[Any]]] = [("", [])]
    for token in _TOKEN.findall(text.translate(_SPELLINGS).lower()):
        if token in _CLOSERS:
            stack.append((_CLOSERS[token], []))
        elif token == stack[-1][0]:
            items = stack.pop()[1]
            stack[-1][1].append(items if token == "]" else tuple(items))
        else:
            stack[-1][1].append(_number(token))
    if len(stack) > 1:
        raise FormatError(f"The tree lacks a closing {stack[-1][0]!r}.")
    if len(stack[0][1]) != 1:
        raise FormatError("A tree is one list, such as [[3,12,8],[2,4,6],[14,5,2]].")
    return stack[0][1][0]


def is_chance(tree: Any) -> bool:
    return isinstance(tree, list) and isinstance(tree[0], tuple)


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not math.isnan(value)


def check(tree: Any, depth: int = 0) -> int:
    """Gives the depth of its deepest leaf."""
    if _is_number(tree):
        return depth
    if not isinstance(tree, list) or not tree:
        raise FormatError(f"A node is a number or a list of nodes, not {tree!r:.60}.")
    if depth >= DEEPEST:
        raise FormatError(f"A typed tree may be at most {DEEPEST} levels deep.")
    if any(isinstance(each, tuple) for each in tree):
        if not all(
            isinstance(each, tuple) and len(each) == 2 and _is_number(each[0]) and 0 <= each[0] <= 1
            for each in tree
        ):
            raise FormatError(
                "Round brackets are for a chance node, a list of (probability, node) pairs. "
                f"This is none: {tree!r:.60}"
            )
        if abs((total := sum(odds for odds, _ in tree)) - 1) > PROBABILITY_TOLERANCE:
            raise FormatError(
                f"The probabilities of a chance node sum to {float(total):g}, not 1. "
                "Thirds are 1/3."
            )
        tree = [subtree for _, subtree in tree]
    return max(check(subtree, depth + 1) for subtree in tree)
