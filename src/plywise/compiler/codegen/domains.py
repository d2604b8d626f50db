"""The few keys that some sets and dicts can have: cells, tuples of small ints, names.

Each key then has a place. A set is a mask with a bit for each place, and a dict finds an entry by a
byte at its key's place. All whose keys have one outline share a domain, so that masks combine a
word at a time. The ranges of ints are guesses, which a key from outside widens.
"""

from __future__ import annotations

import enum
import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from plywise.compiler.codegen.lattice import Heap, Symbols
from plywise.compiler.codegen.signals import NO_INTS, TIGHT
from plywise.compiler.codegen.types import (
    Int,
    Symbol,
    Tuple,
    Type,
    cached_property,
    int_between,
)
from plywise.compiler.shapes import Extent, Shape
from plywise.runtime import buckets

_MOST_PLACES = {"set": 1024, "dict": 255}
_MOST_CORNERS = 1 << 14
_UNSEEN = {1: Extent(-32, 479), 2: Extent(-4, 27)}
"""What is guessed of each int in a key, by how many it has."""
_MARGINS = {1: 16, 2: 2, 3: 1}

Axis = range | tuple[int, ...]
"""The ints that one part of a key can be, or the numbers of its symbols."""


@dataclass(frozen=True)
class Domain:
    kind: Type
    axes: tuple[Axis, ...]
    chosen: tuple[tuple[int, ...], ...] | None
    """The keys that have a place, if not all that the axes span."""
    is_sorted: bool
    """Whether the places are in the order of `<`."""

    @cached_property
    def keys(self) -> Sequence[tuple[int, ...]]:
        """By place, each as its parts."""
        return self.chosen or list(itertools.product(*self.axes))

    @cached_property
    def places(self) -> dict[tuple[int, ...], int]:
        return {key: place for place, key in enumerate(self.keys)}

    @property
    def words(self) -> int:
        return -(-len(self.keys) // 64)


def leaves(kind: Type) -> list[Any]:
    return [leaf for item in kind.items for leaf in leaves(item)] if type(kind) is Tuple else [kind]


def parts_of(symbols: Symbols, key: Any) -> tuple[int, ...]:
    if isinstance(key, tuple):
        return tuple(part for item in key for part in parts_of(symbols, item))
    return (key if type(key) is int else symbols.number(key),)


def key_from(symbols: Symbols, kind: Any, parts: Iterable[int]) -> Any:
    parts = iter(parts)
    if isinstance(kind, Tuple):
        items = [key_from(symbols, item, parts) for item in kind.items]
        return tuple.__new__(kind.cls, items)
    return symbols.objects[next(parts)] if isinstance(kind, Symbol) else next(parts)


def can_be(kind: Type, parts: Sequence[int]) -> bool:
    return all(
        part in leaf.members if isinstance(leaf, Symbol) else leaf.low <= part <= leaf.high
        for leaf, part in zip(leaves(kind), parts, strict=True)
    )


def are_distinct(things: Iterable[Any]) -> bool:
    """Whether none equals another, nor any but itself of its class."""
    classes: set[Any] = {type(thing) for thing in things} - {type(None)}
    if not all(cls is str or issubclass(cls, enum.Enum) for cls in classes):
        return False
    by_value = [cls for cls in classes if cls.__eq__ is not object.__eq__]
    return len(by_value) <= 1 and all(c.__eq__ in (int.__eq__, str.__eq__) for c in by_value)


def is_plain_tuple(kind: Type) -> bool:
    is_tuple = isinstance(kind, Tuple) and issubclass(kind.cls, tuple)
    return is_tuple and kind.cls.__hash__ is tuple.__hash__ and not buckets.is_odd_tuple(kind.cls)  # type: ignore[attr-defined]


def _outline(symbols: Symbols, kind: Any) -> Hashable:
    if isinstance(kind, Int):
        return int if kind.bits == 64 and not kind.unsigned and not kind.dtype else None
    if isinstance(kind, Symbol):
        things = symbols.of(kind)
        return frozenset(map(type, things)) if are_distinct(things) else None
    if not is_plain_tuple(kind) or not kind.items:
        return None
    inner = [_outline(symbols, item) for item in kind.items]
    return (kind.cls, *inner) if all(inner) else None


@dataclass
class Sightings:
    """What is known of the keys of one heap."""

    constants: list[Any]
    shapes: list[Shape]
    most: int = 0
    """The keys that one table in a position has had."""


def _seen_ints(kind: Any, shapes: list[Shape]) -> list[list[int]]:
    """For each part of a key, the ends of its extents."""
    if not isinstance(kind, Tuple):
        return [[end for s in shapes for e in s.ints.values() for end in (e.low, e.high)]]
    seen = [s.parts[key] for s in shapes if (key := (kind.cls, len(kind.items))) in s.parts]
    inner = ([parts.children[n] for parts in seen] for n in range(len(kind.items)))
    return [ends for pair in zip(kind.items, inner, strict=True) for ends in _seen_ints(*pair)]


class _Keys:
    """Those of some heaps with one outline."""

    def __init__(self, symbols: Symbols, heaps: dict[Heap, Sightings]) -> None:
        self.symbols, self.kinds = symbols, [heap.slot("item").type for heap in heaps]
        self.constants = {parts_of(symbols, k) for each in heaps.values() for k in each.constants}
        self.seen = _seen_ints(self.kinds[0], [s for each in heaps.values() for s in each.shapes])
        self.most = max(each.most for each in heaps.values())
        self.columns = list(zip(*map(leaves, self.kinds), strict=True))
        self.ints = sum(isinstance(column[0], Int) for column in self.columns)

    def _axis(self, number: int, margin: int, unseen: Extent | None) -> Axis:
        column = self.columns[number]
        if isinstance(column[0], Symbol):
            members = sorted(frozenset().union(*(leaf.members for leaf in column)))
            return tuple(sorted(members, key=lambda n: _text_of(self.symbols.objects[n])))
        ends = self.seen[number] + [key[number] for key in self.constants]
        ends = [min(ends) - margin, max(ends) + margin] if ends else []
        ends += [unseen.low, unseen.high] if unseen else []
        low = max(min(ends, default=0), min(leaf.low for leaf in column))
        return range(low, min(max(ends, default=-1), low + _MOST_CORNERS) + 1)

    def _axes(self, margin: int = 0, unseen: Extent | None = None) -> tuple[Axis, ...]:
        return tuple(self._axis(n, margin, unseen) for n in range(len(self.columns)))

    def domain(self, spread: int) -> Domain | None:
        if self.ints and spread >= NO_INTS:
            return None
        spans = self._axes(_MARGINS.get(self.ints, 0))
        if self.ints and (spread > TIGHT or not all(spans)):
            spans = self._axes(_MARGINS.get(self.ints, 0) + 1, _UNSEEN.get(self.ints))
        elif self.ints > 2 and self._constants_are_all():
            axes = self._axes()
            ranks = [{part: rank for rank, part in enumerate(axis)} for axis in axes]
            order = sorted(self.constants, key=lambda key: list(map(dict.get, ranks, key)))
            return self._made(axes, tuple(order))
        return self._made(spans, None) if 0 < _corners(spans) <= _MOST_PLACES["set"] else None

    def _constants_are_all(self) -> bool:
        """As when the edges that have been drawn are some of a constant set of all edges."""
        if not max(self.most, 1) <= len(self.constants) <= _MOST_PLACES["set"]:
            return False
        columns = zip(self.seen, zip(*self.constants, strict=True), strict=True)
        is_covered = all(min(own) <= end <= max(own) for ends, own in columns for end in ends)
        return is_covered and _corners(self._axes()) <= _MOST_CORNERS

    def _made(self, axes: tuple[Axis, ...], chosen: Any) -> Domain:
        def narrowed(kind: Any) -> Type:
            if isinstance(kind, Tuple):
                return Tuple(tuple(map(narrowed, kind.items)), kind.cls)
            axis = next(waiting)
            is_int = isinstance(axis, range)
            return int_between(axis[0], axis[-1]) if is_int else self.symbols.subset(axis)

        waiting = iter(axes)
        kind = narrowed(self.kinds[0])
        is_sorted = all(isinstance(k, Int) or k.members == k.strings for k in leaves(kind))
        return Domain(kind, axes, chosen, is_sorted and _has_plain_order(kind))


def _has_plain_order(kind: Type) -> bool:
    return not isinstance(kind, Tuple) or (
        kind.cls.__lt__ is tuple.__lt__ and all(map(_has_plain_order, kind.items))  # type: ignore[operator]
    )


def _text_of(thing: object) -> str:
    return thing if type(thing) is str else ""


def _corners(axes: Iterable[Axis]) -> int:
    return math.prod(map(len, axes))


def _covers(symbols: Symbols, domain: Domain, heap: Heap, sightings: Sightings) -> bool:
    kind = heap.slot("item").type
    columns = zip(domain.axes, leaves(kind), _seen_ints(kind, sightings.shapes), strict=True)
    return (
        len(domain.keys) <= _MOST_PLACES[heap.kind]
        and all(set(getattr(leaf, "members", ends)) <= set(axis) for axis, leaf, ends in columns)
        and all(parts_of(symbols, key) in domain.places for key in sightings.constants)
    )


def assign(
    symbols: Symbols, heaps: dict[Heap, Sightings], spread: int, given: dict[Hashable, Domain]
) -> dict[Hashable, Domain]:
    """Set each heap's domain. Those `given` are kept, as earlier code has laid out the state."""
    groups: dict[Hashable, dict[Heap, Sightings]] = defaultdict(dict)
    for heap, sightings in heaps.items():
        heap.domain, outline = None, _outline(symbols, heap.slot("item").type)
        is_few = len(sightings.constants) <= _MOST_PLACES[heap.kind]
        is_seen = sightings.constants or sightings.shapes
        keys = _Keys(symbols, {heap: sightings}) if outline and is_few else None
        # One table with far-flung keys must not spoil the domain of the rest.
        if keys and (keys.domain(spread) or not is_seen):
            if heap.kind == "set" or is_seen or not keys.ints:
                groups[outline][heap] = sightings
    found = dict(given)
    for outline, group in groups.items():
        if domain := given.get(outline) or _Keys(symbols, group).domain(spread):
            found[outline] = domain
            for heap, sightings in group.items():
                heap.domain = domain if _covers(symbols, domain, heap, sightings) else None
    return found
