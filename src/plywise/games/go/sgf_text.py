"""The games of an SGF file, each spelt as sgfmill needs it."""

from __future__ import annotations

import re
from collections.abc import Iterator

_START = re.compile(r"\(\s*;")
_VALUE = r"\[(?:[^\\\]]|\\.)*+\]?"
_TOKEN = re.compile(
    rf"(?P<name>[A-Za-z]++)\s*+(?P<values>(?:{_VALUE}\s*+)*+)|{_VALUE}|.", re.DOTALL
)
_OF_POINTS = ("B", "W", "AB", "AW", "AE")
_OF_NUMBERS = ("SZ", "KM", "HA", "GM")
_READ = (*_OF_POINTS, *_OF_NUMBERS, "PL", "RU")
_SPLIT_LETTER = re.compile(r"[\x80-\xff\u0152-\u2122]\\\]\s*(?:[;()]|[A-Z]+\[)")


def _tidied(name: str, values: str) -> str:
    """Old files have names such as AddBlack, of which only the capitals count."""
    name = name.upper() if name.upper() in _READ or name.islower() else re.sub("[a-z]", "", name)
    if name in _OF_POINTS:
        return name + "".join(values.split()).lower().replace("[pass]", "[]")
    if name in _OF_NUMBERS:
        return name + "".join(values.split()).replace(",", ".")
    return name + values


def games_in(text: str) -> Iterator[str]:
    end = 0
    while start := _START.search(text, end):
        parts, depth = [], 0
        for token in _TOKEN.finditer(text, start.start()):
            parts.append(_tidied(token["name"], token["values"]) if token["name"] else token[0])
            depth, end = depth + (token[0] == "(") - (token[0] == ")"), token.end()
            if not depth:
                break
        yield "".join(parts)


def may_hide_a_node(game: str) -> bool:
    """In Shift JIS, GBK and Big5, half of a letter can be the backslash that escapes a `]`."""
    return bool(_SPLIT_LETTER.search(game))
