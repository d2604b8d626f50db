"""Words for moves, cards and observations, from the classes and fields that they have."""

from __future__ import annotations

import dataclasses
import enum
import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from plywise.core.values import attributes, is_generated, is_plain_object

_COORDINATES = {"x", "y", "z", "q", "r", "c", "i", "j", "row", "col", "column", "file", "rank"}
_SEATS = {"player", "seat", "opponent", "victim"}
_LINKS = {"source": "from", "src": "from", "origin": "from", "dst": "to", "dest": "to"}
_LINKS |= {"destination": "to", "target": "to"}
_VAGUE = {"Play", "Move", "Action", "Turn", "Choice", "Act", "Card"}


def plain_name(move: Any) -> str:
    """By its values alone. Stored files depend on this spelling, and it can always be typed."""
    if isinstance(move, enum.Enum):
        return move.name or str(move.value)
    if isinstance(move, tuple) and move:
        nested = any(isinstance(part, tuple) for part in move)
        return ("-" if nested else ",").join(map(plain_name, move))
    return str(move)


def fields_of(thing: Any) -> dict[str, Any] | None:
    """Of a named tuple or an object."""
    if isinstance(thing, tuple) and hasattr(thing, "_fields"):
        return dict(zip(thing._fields, thing, strict=True))
    if dataclasses.is_dataclass(thing) and not isinstance(thing, type):
        return {each.name: getattr(thing, each.name, None) for each in dataclasses.fields(thing)}
    return attributes(thing) if is_plain_object(thing) else None


def _has_own_text(thing: Any) -> bool:
    methods = (type(thing).__str__, type(thing).__repr__)
    is_users = (hasattr(m, "__code__") and not is_generated(m) for m in methods)
    return not isinstance(thing, enum.Enum) and any(is_users) and not _is_bare_tuple(thing)


def _is_bare_tuple(thing: Any) -> bool:
    cls: Any = type(thing)
    return (
        cls.__str__ is object.__str__ and getattr(cls.__repr__, "__module__", "") == "collections"
    )


def spaced(name: str) -> str:
    """`DrawTwo` and `DRAW_TWO` as `draw two`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_+", " ", name).strip().lower()


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def words_for(part: Any) -> str:
    """For a part of a move or of an observation."""
    if isinstance(part, enum.Enum):
        return spaced(plain_name(part))
    if isinstance(name := getattr(part, "name", None), str):
        return name
    if _has_own_text(part):
        return str(part)
    if (fields := fields_of(part)) is not None:
        if fields.keys() <= _COORDINATES:
            return ",".join(map(words_for, fields.values()))
        return " ".join(filter(None, (_labelled(name, each) for name, each in fields.items())))
    if isinstance(part, Mapping):
        counted = isinstance(part, Counter)
        pairs = [(words_for(key), words_for(n)) for key, n in part.items() if n or not counted]
        return ", ".join(f"{n} {key}" if counted else f"{key} {n}" for key, n in pairs) or "none"
    if isinstance(part, tuple) and part and all(type(each) is int for each in part):
        return plain_name(part)
    if isinstance(part, list | tuple | set | frozenset):
        items = [f"({words_for(each)})" if _is_group(each) else words_for(each) for each in part]
        return ", ".join(sorted(items) if isinstance(part, set | frozenset) else items) or "none"
    return "-" if part is None else ("no", "yes")[part] if type(part) is bool else str(part)


def _is_group(part: Any) -> bool:
    return type(part) in (list, tuple, set, frozenset, dict, Counter) and len(part) > 1


def _labelled(name: str, value: Any) -> str:
    if value is None or value is False:
        return ""
    if value is True:
        return spaced(name)
    return f"{spaced(name)} {value}" if type(value) in (int, float) else words_for(value)


def card_name(card: Any) -> str:
    if isinstance(card, enum.Enum | str) or type(card) is tuple:
        return move_name(card, lambda *_: False)
    if fields := fields_of(card):
        if fields.keys() == {"rank", "suit"} and not _has_own_text(card):
            return f"{capitalised(words_for(fields['rank']))} of {words_for(fields['suit'])}"
    return words_for(card)


def move_name(move: Any, is_a_seat: Callable[[str, int], bool]) -> str:
    """`is_a_seat` tells whether a field such as `target`, with this value, means a player."""
    fields = fields_of(move)
    if fields is None:
        is_plain = type(move) is not tuple or _is_of_plain_values(move)
        return plain_name(move) if is_plain else _tuple_name(move)
    if _has_own_text(move):
        return str(move)
    if fields and fields.keys() <= _COORDINATES:
        return plain_name(tuple(fields.values()))
    verb, text = type(move).__name__, ""
    first = next(iter(fields.values()), None)
    for name, value in fields.items():
        if type(value) is int and (name in _SEATS or (name == "target" and is_a_seat(name, value))):
            text += f" on Player {value + 1}"
        elif name in _LINKS and value is not None and value is not False:
            text += f" {_LINKS[name]} {words_for(value)}"
        elif (not text and is_a_thing(value)) or (len(fields) == 1 and type(value) is int):
            text += f" {words_for(value)}"
        elif words := _labelled(name, value):
            label = f"{spaced(name)} " * is_a_thing(value)
            text += f"{',' * bool(text)} {label}{words}"
    says_enough = verb in _VAGUE and is_a_thing(first) and next(iter(fields)) not in _LINKS
    return capitalised(text.strip() if says_enough else spaced(verb) + text)


def is_a_thing(part: Any) -> bool:
    """Whether it says by itself what it is, as a number does not."""
    return part is not None and (isinstance(part, enum.Enum) or not isinstance(part, int | float))


def _is_of_plain_values(move: Any) -> bool:
    if type(move) is tuple:
        return all(map(_is_of_plain_values, move))
    is_place = (fields := fields_of(move)) is not None and fields.keys() <= _COORDINATES
    return is_place or (move is not None and not isinstance(move, enum.Enum) and fields is None)


def _tuple_name(move: tuple[Any, ...]) -> str:
    parts = list(move)
    while len(parts) > 1 and parts[-1] is None:
        parts.pop()
    return capitalised(" ".join(map(words_for, parts)))


def observation_text(seen: Any, between: str = "; ") -> str:
    """`between` parts a dict's entries, or an object's fields."""
    if isinstance(seen, enum.Enum):
        return str(seen.name)
    if type(seen) in (tuple, list):
        parts = ((observation_text(each), isinstance(each, tuple | list)) for each in seen)
        return " ".join(f"({text})" if is_group else text or "-" for text, is_group in parts)
    fields = seen if type(seen) is dict else None if _has_own_text(seen) else fields_of(seen)
    if fields and all(type(name) is str for name in fields) and "name" not in fields:
        return between.join(f"{name}: {words_for(value)}" for name, value in fields.items())
    return "" if seen is None else str(seen) if type(seen) is bool else words_for(seen)
