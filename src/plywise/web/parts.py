"""A move as the words that it is made of, so that it can be chosen part by part."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from plywise.core.values import attributes, is_plain_object

VERB = -1
"""The slot of a move's kind. Each of its fields has a slot too, within which order is free."""
_OF_A_PLAYER = re.compile(r"target|player|seat|opponent|victim|who")
_TITLES = ("name", "title", "label")
Part = tuple[str, int]


def spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("_", " ").strip().capitalize()


def fields_of(value: Any) -> Mapping[str, Any]:
    if hasattr(value, "_asdict"):
        return dict(value._asdict())
    own = attributes(value) if is_plain_object(value) and not isinstance(value, enum.Enum) else {}
    return {name: each for name, each in own.items() if not name.startswith("_")}


def is_square(value: Any) -> bool:
    return type(value) is tuple and list(map(type, value)) == [int, int]


def word(value: Any) -> str:
    """What a thing is called, on the table and in a move alike."""
    if isinstance(value, enum.Enum):
        return spaced(str(value.name))
    if isinstance(value, bool) or value is None:
        return {True: "yes", False: "no", None: "\u2013"}[value]
    if fields := fields_of(value):
        named = [fields[name] for name in _TITLES if name in fields]
        return " ".join(word(each) for each in named[:1] or fields.values() if each is not None)
    if isinstance(value, Mapping):
        return ", ".join(f"{word(count)} {word(key)}" for key, count in value.items() if count)
    if isinstance(value, list | tuple | set | frozenset):
        return ("," if is_square(value) else " ").join(map(word, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def _words(name: str, value: Any) -> Iterator[str]:
    if type(value) is int and _OF_A_PLAYER.fullmatch(name):
        yield f"Player {value + 1}"
    elif type(value) in (tuple, list, frozenset) and not is_square(value):
        yield from map(word, value)
    elif value is not None:
        yield word(value)


def _parts(move: Any, name: str, has_verb: bool) -> list[Part]:
    fields = fields_of(move)
    if any(title in fields for title in _TITLES):  # The move is a card.
        return [(word(move), 0)]
    if not fields and isinstance(move, tuple) and not is_square(move):
        fields = {str(slot): each for slot, each in enumerate(move)}
    if not fields:
        words = name.split() if isinstance(move, str) else [word(move)]
        return [(text, slot) for slot, text in enumerate(words)]
    found = [(text, slot) for slot, each in enumerate(fields.items()) for text in _words(*each)]
    if not has_verb:
        return found
    if type(move) is tuple:
        return [(text, slot or VERB) for text, slot in found]
    return [(spaced(type(move).__name__), VERB), *found]


def parts_of(moves: Sequence[Any], names: Sequence[str]) -> list[list[Part]]:
    """Moves of several classes begin with their kind, and so does a tuple with a word first."""
    has_kinds = len(set(map(type, moves))) > 1
    return [
        _parts(move, name, type(move[0]) is str if type(move) is tuple and move else has_kinds)
        for move, name in zip(moves, names, strict=True)
    ]
