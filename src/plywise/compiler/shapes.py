"""The types, sizes and ranges that profiling has seen in one place of a position."""

from __future__ import annotations

import enum
import re
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from plywise.core.draws import Deck
from plywise.core.game import Game
from plywise.core.values import attributes, is_atom, is_plain_object
from plywise.runtime.codec import flavour_of
from plywise.support.limits import MAX_INT_BITS

MAX_SYMBOLS = 250
_MAX_COORDINATES, _COORDINATES = 4096, re.compile("([a-z][0-9]{1,2}){1,2}[a-z]?")
_FEW_STRINGS, _SHORT_STRING = 30, 6
MAX_TUPLE = 12
"""A longer tuple is a sequence of like items, not a record."""
MAX_NESTING = 12
ARRAY_KINDS = "biuf"
CONTAINERS: dict[type, str] = {
    list: "list",
    deque: "list",
    bytearray: "list",
    Deck: "list",
    set: "set",
    frozenset: "set",
    dict: "dict",
    defaultdict: "dict",
    OrderedDict: "dict",
    Counter: "dict",
}


class Missing(enum.Enum):
    """Stands for a variable or an attribute that has no value."""

    MISSING = enum.auto()


MISSING = Missing.MISSING


@dataclass(eq=False)
class Extent:
    low: int
    high: int


@dataclass(eq=False)
class Parts:
    """Everything seen of one class of container or object."""

    length: Extent
    """For objects, how many one position holds."""
    children: dict[Any, Shape] = field(default_factory=dict)
    flavours: dict[Any, None] = field(default_factory=dict)
    """A defaultdict's factories, a deque's bounds, or an array's shapes."""


@dataclass(eq=False)
class Shape:
    ints: dict[str | None, Extent] = field(default_factory=dict)
    """By NumPy dtype, or `None` for Python's own."""
    scalars: dict[type, None] = field(default_factory=dict)
    symbols: dict[tuple[type, Any], Any] = field(default_factory=dict)
    strings: dict[str, None] = field(default_factory=dict)
    first_strings: int = 0
    """How many of them the first position has, such as the names of its cards."""
    letters: set[str] = field(default_factory=set)
    longest_string: int = 0
    parts: dict[Any, Parts] = field(default_factory=dict)
    """By class; for short tuples by class and length; for arrays by class, dtype and dimensions."""

    @property
    def nesting(self) -> int:
        """How many tuples deep it goes."""
        tuples = [
            p for key, p in self.parts.items() if isinstance(key, tuple) or key in (tuple, bytes)
        ]
        inner = [child.nesting for parts in tuples for child in parts.children.values()]
        return bool(tuples) + max(inner, default=0)

    @property
    def holds_text(self) -> bool:
        """Whether its strings are too many to be names: boards or words, more likely."""
        limit = MAX_SYMBOLS if self.longest_string <= _SHORT_STRING else _FEW_STRINGS
        limit = min(limit + self.first_strings, MAX_SYMBOLS)
        if len(self.strings) > limit and are_coordinates(self.strings):
            return False
        return self.longest_string > 1 and len(self.strings) > limit


class Observer:
    """Widens shapes to hold the values it is shown."""

    def __init__(self) -> None:
        self.changes = 0
        self.widest_int = 0
        self.generous = False
        """Whether to leave room for more growth, because a guess has been too small before."""
        self.aliases: dict[tuple[Parts, Parts], None] = {}
        """Places that held one and the same mutable object."""
        self.refusal: str | None = None
        self.visited: dict[int, Parts] = {}
        """The mutable objects of the position being seen."""
        self.population: dict[type, int] = {}
        self.game: object = None
        self.is_at_start = False
        self._classes: dict[type, Parts] = {}
        self._waiting: list[Any] = []
        self._open: list[int] = []

    def see(self, shape: Shape, value: Any) -> None:
        cls = type(value)
        if cls is int:
            self._see_int(shape, None, value)
        elif cls is str:
            self._see_string(shape, value)
        elif cls is bool or cls is float or isinstance(value, np.bool_ | np.float32 | np.float64):
            self._note(shape.scalars, cls, None)
        elif isinstance(value, np.integer):
            self._see_int(shape, value.dtype.name, int(value))
        elif isinstance(value, np.str_):
            self._see_string(shape, str(value))
        elif cls is complex:
            self._see_tuple(shape, complex, (value.real, value.imag))
        elif cls is bytes:
            self._see_all(self._parts(shape, bytes, len(value)), "item", value)
        elif cls is range:
            self._see_tuple(shape, range, (value.start, value.stop, value.step))
        elif cls is tuple or (isinstance(value, tuple) and hasattr(cls, "_fields")):
            self._see_tuple(shape, cls, value)
        elif value is None or (is_atom(value) and cls.__module__ not in ("fractions", "decimal")):
            self._note(shape.symbols, (cls, value), value)
            if len(shape.symbols) > MAX_SYMBOLS and not isinstance(value, enum.Enum):
                self.refusal = f"it holds many {cls.__name__} values"
        else:
            self._see_mutable(shape, value)

    def _note(self, seen: dict[Any, Any], key: Any, value: Any) -> None:
        if key not in seen:
            seen[key] = value
            self.changes += 1

    def _stretch(self, extent: Extent, value: int, may_overshoot: bool = True) -> None:
        if not extent.low <= value <= extent.high:
            reach = value * (3 if self.generous and may_overshoot else 1)
            extent.low = min(extent.low, value, reach)
            extent.high = max(extent.high, value, reach if value > extent.high else value)
            self.changes += 1

    def _see_int(self, shape: Shape, dtype: str | None, value: int) -> None:
        extent = shape.ints.get(dtype)
        if extent is None:
            self._note(shape.ints, dtype, Extent(value, value))
        elif extent.low <= value <= extent.high:
            return
        self._stretch(shape.ints[dtype], value, dtype is None and value.bit_length() < 60)
        self.widest_int = max(self.widest_int, value.bit_length())
        if value.bit_length() > MAX_INT_BITS:
            self.refusal = f"it holds an integer of more than {MAX_INT_BITS} bits"

    def _see_string(self, shape: Shape, text: str) -> None:
        if text in shape.strings:
            return
        if len(shape.strings) <= (
            _MAX_COORDINATES if _COORDINATES.fullmatch(text) else MAX_SYMBOLS
        ):
            self._note(shape.strings, text, None)
            shape.first_strings += self.is_at_start
        if len(text) > shape.longest_string or not shape.letters.issuperset(text):
            shape.longest_string = max(shape.longest_string, len(text))
            shape.letters.update(text)
            self.changes += 1

    def _parts(self, shape: Shape, key: Any, length: int) -> Parts:
        if key not in shape.parts:
            self._note(shape.parts, key, Parts(Extent(length, length)))
        parts = shape.parts[key]
        self._stretch(parts.length, length)
        return parts

    def _see_tuple(self, shape: Shape, cls: type, items: tuple[Any, ...]) -> None:
        if not self._enter(items):
            return
        if cls is tuple and len(items) > MAX_TUPLE:
            self._see_all(self._parts(shape, tuple, len(items)), "item", items)
        else:
            parts = self._parts(shape, (cls, len(items)), len(items))
            for position, item in enumerate(items):
                self.see(_child(parts, position), item)
        self._open.pop()

    def _see_all(self, parts: Parts, name: str, items: Any) -> None:
        child = _child(parts, name)
        kinds = set(map(type, items))
        if kinds == {int}:
            items = (min(items), max(items))
        elif len(kinds) == 1 and kinds <= {str, bool, type(None)}:
            items = dict.fromkeys(items)
        for item in items:
            self.see(child, item)

    def _enter(self, value: object) -> bool:
        if id(value) in self._open or len(self._open) > MAX_NESTING:
            self.refusal = "it holds containers that hold themselves, or nest very deeply"
            return False
        self._open.append(id(value))
        return True

    def _see_mutable(self, shape: Shape, value: Any) -> None:
        cls = type(value)
        if value is self.game and value is not None:
            self._note(shape.scalars, Game, None)
            return
        if cls not in CONTAINERS and is_plain_object(value) and not isinstance(value, Deck):
            self._see_object(shape, value)
            return
        if not self._enter(value):
            return
        parts = None
        if cls is np.ndarray and value.dtype.kind in ARRAY_KINDS and value.dtype != np.float16:
            parts = self._parts(shape, (cls, value.dtype.name, value.ndim), value.size)
            self._note(parts.flavours, value.shape, None)
        elif cls in CONTAINERS:
            parts = self._parts(shape, cls, len(value))
            self._note(parts.flavours, flavour_of(value), None)
            self._see_all(parts, "item", value)
            if isinstance(value, dict):
                self._see_all(parts, "value", value.values())
        else:
            described = f"NumPy array of {value.dtype}" if cls is np.ndarray else cls.__name__
            self.refusal = f"it holds a {described} that changes"
        self._open.pop()
        if parts is not None and cls is not frozenset:
            if id(value) in self.visited:
                self._note(self.aliases, (self.visited[id(value)], parts), None)
            self.visited.setdefault(id(value), parts)

    def _see_object(self, shape: Shape, thing: Any) -> None:
        """All the objects of a class have one shape, so that they may refer to each other."""
        parts = self._classes.setdefault(type(thing), Parts(Extent(0, 0)))
        self._note(shape.parts, type(thing), parts)
        if id(thing) in self.visited:
            self._note(self.aliases, (parts, parts), None)
            return
        self.visited[id(thing)] = parts
        self._waiting.append(thing)
        if len(self._waiting) > 1:
            return  # A queue, and not recursion, since chains of objects can be long.
        outer, self._open = self._open, []
        for each in self._waiting:
            for name, item in attributes(each).items():
                self.see(_child(self._classes[type(each)], name), item)
        for cls, count in Counter(map(type, self._waiting)).items():
            self.population[cls] = self.population.get(cls, 0) + count
            self._stretch(self._classes[cls].length, self.population[cls])
        self._waiting, self._open = [], outer

    def begin(self, game: object = None, is_start: bool = False) -> None:
        """What follows is one position, or one move."""
        self.game, self.is_at_start = game, is_start
        self.visited.clear()
        self.population.clear()


def _child(parts: Parts, name: Any) -> Shape:
    if name not in parts.children:
        parts.children[name] = Shape()
    return parts.children[name]


def are_coordinates(strings: Collection[str]) -> bool:
    """Such as d4 or e2e4. However many there are, they are names, and not words to take apart."""
    return len(strings) <= _MAX_COORDINATES and all(
        _COORDINATES.fullmatch(each) for each in strings if each
    )
