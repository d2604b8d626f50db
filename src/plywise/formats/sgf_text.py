"""SGF as text: finding the games of a file, and their trees as lines of nodes and back."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from sgfmill import sgf_grammar, sgf_properties

from plywise.core.records import MAX_NESTING, Node
from plywise.games.go.rules import LETTERS, PASS
from plywise.support.errors import FormatError

_START = re.compile(r"\(\s*(?:;|[A-Z]{1,2}\[)")
_VALUE = r"\[(?:[^\\\]]|\\.)*+\]?"
_TOKEN = re.compile(
    rf"(?P<name>[A-Za-z]++)\s*+(?P<values>(?:{_VALUE}\s*+)*+)|(?P<open>\(\s*+;?)|{_VALUE}|.",
    re.DOTALL,
)
_OF_POINTS = ("B", "W", "AB", "AW", "AE")
_OF_NUMBERS = ("SZ", "KM", "GM")
_READ = (*_OF_POINTS, *_OF_NUMBERS, "HA", "PL", "RU")
_OF_LINES = ("C", "GC")
_NODES_A_ROW = 12


def _tidied(name: str, values: str) -> str:
    """Old files have names such as AddBlack, of which only the capitals count."""
    name = name.upper() if name.upper() in _READ or name.islower() else re.sub("[a-z]", "", name)
    if name in _OF_POINTS:
        return name + "".join(values.split()).lower().replace("[pass]", "[]")
    if name in _OF_NUMBERS:
        return name + "".join(values.split()).replace(",", ".")
    return name + values


def games_in(text: str) -> Iterator[str]:
    """Each spelt as sgfmill needs it. Some servers leave out the `;` after a bracket."""
    end = 0
    while start := _START.search(text, end):
        parts, depth = [], 0
        for token in _TOKEN.finditer(text, start.start()):
            if token["name"]:
                parts.append(_tidied(token["name"], token["values"]))
            else:
                parts.append("(;" if token["open"] else token[0])
            depth, end = depth + bool(token["open"]) - (token[0] == ")"), token.end()
            if not depth:
                break
        yield "".join(parts)


def unescaped(name: str, value: bytes) -> str:
    read = sgf_grammar.text_value if name in _OF_LINES else sgf_grammar.simpletext_value
    return str(read(value).decode())


def point_of(name: str, size: int) -> str:
    if name == PASS:
        return ""
    return chr(ord("a") + LETTERS.index(name[0])) + chr(ord("a") + size - int(name[1:]))


def name_of(point: str, size: int) -> str | None:
    places = [ord(letter) - ord("a") for letter in point]
    if len(places) == 2 and all(0 <= place < size for place in places):
        return f"{LETTERS[places[0]]}{size - places[1]}"
    return PASS if point in ("", "tt") else None


def points_in(node: Node, name: str, size: int) -> set[str]:
    """Of a property such as AB, which may give rectangles."""
    values = [each.encode() for each in node.properties.get(name, ()) if each]
    places = sgf_properties.interpret_point_list(values, sgf_properties.Presenter(size, "UTF-8"))
    return {f"{LETTERS[column]}{row + 1}" for row, column in places}


def _node(raw: dict[str, list[bytes]], size: int) -> Node:
    own = {name: [each.decode() for each in values] for name, values in raw.items() if name != "C"}
    points = own.get("B") or own.get("W")
    comments = [unescaped("C", each) for each in raw.get("C", ())]
    return Node(name_of(points[0], size) if points else None, comments, properties=own)


def line_of(tree: Any, size: int, depth: int = 0) -> list[Node]:
    """From one of sgfmill's coarse trees."""
    if depth > MAX_NESTING:
        raise FormatError(f"variations nest more than {MAX_NESTING} deep.")
    line: list[Node] = []
    trees = [tree]
    while trees:
        nodes = [_node(each, size) for each in trees[0].sequence]
        nodes[0].variations = [line_of(each, size, depth + 1) for each in trees[1:]]
        line += nodes
        trees = trees[0].children
    return line


def text_of(line: list[Node]) -> str:
    """The rest of the line is the first branch wherever there are variations."""
    parts, closings = [], []
    for number, node in enumerate(line):
        values = dict(node.properties)
        if node.comments:
            values["C"] = [sgf_grammar.escape_text("\n".join(node.comments).encode()).decode()]
        if node.variations:
            parts.append("\n(")
            closings.append(")" + "".join(f"\n{text_of(each)}" for each in node.variations))
        elif number % _NODES_A_ROW == 1:
            parts.append("\n")
        parts.append(";" + "".join(f"{name}[{']['.join(own)}]" for name, own in values.items()))
    return "".join(["(", *parts, *reversed(closings), ")"])
