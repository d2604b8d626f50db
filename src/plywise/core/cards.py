"""What a drawn card is as a move, and the order in which a deck keeps its cards.

`compiler/prelude/draws.py` does the same natively, and the two must agree.
"""

from __future__ import annotations

import dataclasses
import enum
import functools
import numbers
from typing import Any

from plywise.core.values import attributes, freeze, is_generated, is_plain_class

NUMBER, TEXT, TUPLE, MEMBER, NOTHING, OBJECT, OTHER = range(7)


@functools.lru_cache(maxsize=512)
def kind_of(cls: Any) -> int:
    for kind, classes in ((NUMBER, numbers.Real), (TEXT, str), (TUPLE, tuple), (MEMBER, enum.Enum)):
        if issubclass(cls, classes):
            return kind
    return NOTHING if cls is type(None) else OBJECT if is_plain_class(cls) else OTHER


def _kind(card: Any) -> int:
    cls: Any = type(card)
    return kind_of(cls)


@functools.lru_cache(maxsize=512)
def equals_by_fields(cls: Any) -> bool:
    """Whether `==` tells two of its objects apart just when some field does."""
    is_dataclass = dataclasses.is_dataclass(cls) and is_generated(cls.__eq__)
    return is_dataclass and all(field.compare for field in dataclasses.fields(cls))


def is_frozen(cls: Any) -> bool:
    return equals_by_fields(cls) and cls.__dataclass_params__.frozen


def member_rank(member: Any) -> int:
    return list(type(member).__members__.values()).index(member)


def order_key(card: Any) -> tuple[Any, ...]:
    """Objects go by their fields in the order of their names, with containers last."""
    kind = _kind(card)
    if kind == TUPLE:
        return kind, tuple(map(order_key, card))
    if kind == MEMBER:
        return kind, type(card).__name__, member_rank(card)
    if kind == OBJECT:
        keys = [order_key(field) for _, field in sorted(attributes(card).items())]
        return kind, type(card).__name__, sorted(keys, key=lambda key: key[0] == OTHER)
    return kind, card if kind in (NUMBER, TEXT) else ascii(freeze(card))


def as_outcome(card: Any) -> Any:
    """The card itself. A copy of a plain object would not equal it, so its fields stand for it."""
    if type(card) is tuple:
        return tuple(map(as_outcome, card))
    if _kind(card) == OBJECT and not equals_by_fields(card.__class__):
        fields = (as_outcome(field) for _, field in sorted(attributes(card).items()))
        return type(card).__name__, *fields
    return card


def is_value(option: Any) -> bool:
    """Whether an equal one would do as well. That is not so of two players who are level."""
    kind = _kind(option)
    if kind == TUPLE:
        return all(map(is_value, option))
    return is_frozen(type(option)) if kind == OBJECT else kind != OTHER
