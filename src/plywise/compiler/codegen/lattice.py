"""How types meet. Inference only ever widens, so lowering again and again comes to rest.

A `Slot` is a place whose type outlives one pass: a parameter, a result, a loop variable, an
attribute, the items of a list. A `Heap` is all the mutable objects that may be confused with each
other; when two meet they become one, and so share a representation.
"""

from __future__ import annotations

import enum
import itertools
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.types import (
    NEVER,
    Array,
    Int,
    Ref,
    Run,
    Symbol,
    Tuple,
    Type,
    Union,
    is_text,
    members_of,
    nesting,
    within,
)
from plywise.compiler.shapes import CONTAINERS, MAX_NESTING, MAX_TUPLE, are_coordinates
from plywise.runtime.codec import symbol_key

if TYPE_CHECKING:
    from plywise.compiler.codegen.domains import Domain
    from plywise.compiler.codegen.layouts import Layout

_MAX_TUPLE_LENGTHS = 3
_MAX_TYPE_SIZE = 400
_MAX_STRING_GROWTH = 3
_MAX_STRINGS = 256


class Reader(Protocol):
    stale: bool


class Use(enum.Flag):
    """What the rules do with the objects of a heap."""

    NONE = 0
    WRITTEN = enum.auto()
    RESIZED = enum.auto()
    REFILLED = enum.auto()
    """Some get the contents of another, which may well be as long."""
    BUILT = enum.auto()
    """Some are made while a rule runs."""
    CONSTANT = enum.auto()
    """Some are module constants, or attributes that never change."""
    ALIASED = enum.auto()
    IDENTITY = enum.auto()
    ORDERED = enum.auto()
    """The order of a dict's keys may affect play."""


class Symbols:
    """Numbers for the Python objects that compiled code handles as symbols."""

    def __init__(self) -> None:
        self.objects: list[Any] = []
        self.changes = 0
        """Counts every widening of a slot in the compilation that these symbols belong to."""
        self.heaps: list[Heap] = []
        """All that it has made."""
        self._numbers: dict[Any, int] = {}

    def find(self, thing: object) -> int | None:
        return self._numbers.get(symbol_key(thing))

    def number(self, thing: object) -> int:
        number = self._numbers.setdefault(symbol_key(thing), len(self.objects))
        if number == len(self.objects):
            self.objects.append(thing)
        return number

    def type_of(self, things: Iterable[object]) -> Symbol:
        return self.subset(map(self.number, things))

    def subset(self, numbers: Iterable[int]) -> Symbol:
        members = frozenset(numbers)
        return Symbol(members, frozenset(n for n in members if type(self.objects[n]) is str))

    def of(self, kind: Symbol) -> list[Any]:
        return [self.objects[number] for number in sorted(kind.members)]

    def text_type(self, strings: Iterable[str]) -> Run:
        letters = sorted(set(itertools.chain.from_iterable(strings)))
        return Run(self.type_of(letters) if letters else NEVER, str)


class Slot:
    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.type: Type = NEVER
        self.readers: set[Reader] = set()
        self.assigned = False
        """Whether a rule puts a new value here."""
        self.is_profiled = False
        """Whether profiled games have shown what it holds."""
        self._string_growth = 0

    def read(self, reader: Reader) -> Type:
        self.readers.add(reader)
        return self.type

    def widen(self, kind: Type, exact_at_first: bool = False) -> None:
        old, new = None, self.type
        while old is not self.type:  # Joining heaps that hold themselves can widen this slot.
            old = self.type
            new = join(self.symbols, old, kind)
        if new != old and not (exact_at_first and old == NEVER):
            new = coarsen(self._tame_strings(self.type, new))
        if new != old:
            if sum(1 for _ in within(new)) > _MAX_TYPE_SIZE or nesting(new) > 2 * MAX_NESTING:
                raise CannotCompile("a tuple here nests without bound", "Use a list.")
            self.type = new
            self.symbols.changes += 1
            for reader in self.readers:
                reader.stale = True

    def _tame_strings(self, old: Type, new: Type) -> Type:
        """Strings that keep getting longer, or are very many, are text and not symbols."""
        before, after = (self._strings_in(kind) for kind in (old, new))
        if before and max(map(len, after), default=0) > max(map(len, before)):
            self._string_growth += 1
        if (self._string_growth < _MAX_STRING_GROWTH and len(after) <= _MAX_STRINGS) or (
            len(after) > _MAX_STRINGS and are_coordinates(after)
        ):
            return new

        def as_text(kind: Type) -> Type:
            if isinstance(kind, Symbol) and any(len(text) > 1 for text in self._strings_in(kind)):
                return join(self.symbols, kind, Run(NEVER, str))
            return kind

        return _map_leaves(new, as_text, self.symbols)

    def _strings_in(self, kind: Type) -> list[str]:
        found = (each.strings for each in within(kind) if isinstance(each, Symbol))
        return [self.symbols.objects[number] for numbers in found for number in numbers]


class Heap:
    def __init__(self, symbols: Symbols, cls: type, use: Use, flavour: Any = None) -> None:
        self.symbols, self.cls, self.use, self.flavour = symbols, cls, use, flavour
        self.kind = CONTAINERS.get(cls, "array" if cls is np.ndarray else "object")
        self.slots: dict[str, Slot] = {}
        self.owners: set[str] = set()
        """The constant attributes of the game that hold some of its objects."""
        self.resident: Layout | None = None
        """How its objects lie in the state, if rules use them there without unpacking."""
        self.domain: Domain | None = None
        """The keys that its sets or dicts can have, if they are few."""
        self.interned: dict[Any, int] = {}
        """Its objects' numbers, by `codec.exact`, if those are all that a state holds."""
        self.common_fields: set[str] = set()
        """Those that all of them have."""
        self.copies = Slot(symbols)
        """The type of its deep copies."""
        self.watchers: set[Reader] = set()
        """Code that must be lowered again if the objects gain a field."""
        self._merged_into: Heap | None = None
        symbols.heaps.append(self)

    def root(self) -> Heap:
        heap = self
        while heap._merged_into is not None:
            heap = heap._merged_into
        return heap

    def slot(self, name: str) -> Slot:
        if name not in self.slots:
            self.slots[name] = Slot(self.symbols)
            for watcher in self.watchers:
                watcher.stale = True
        return self.slots[name]

    @property
    def columns(self) -> tuple[str, ...]:
        """The slots of one entry of a container. A dict's keys are its items."""
        return ("item", "value") if self.kind == "dict" else ("item",)

    def absorb(self, other: Heap) -> None:
        if other is self:
            return
        other._merged_into = self
        self.use |= other.use
        self.owners |= other.owners
        if self.slots.keys() - other.slots.keys():
            for watcher in other.watchers:
                watcher.stale = True
        self.watchers |= other.watchers
        _merge_slots(other.copies, lambda: self.root().copies)
        for name, slot in list(other.slots.items()):
            _merge_slots(slot, lambda name=name: self.root().slot(name))  # type: ignore[misc]


def _merge_slots(slot: Slot, find_target: Callable[[], Slot]) -> None:
    target = find_target()
    target.readers |= slot.readers
    target.assigned |= slot.assigned
    target.is_profiled |= slot.is_profiled
    target.widen(slot.type)
    if find_target() is not target:
        _merge_slots(target, find_target)
    if find_target().type != slot.type:
        for reader in slot.readers:
            reader.stale = True


def dtype_range(dtype: str) -> Int:
    limits = np.iinfo(dtype)
    return Int(dtype, int(limits.min), int(limits.max))


def coarsen(kind: Type) -> Type:
    """Round integer bounds out to the register's, so that a counter settles in one step."""

    def rounded(leaf: Type) -> Type:
        if not isinstance(leaf, Int):
            return leaf
        if leaf.dtype:
            return dtype_range(leaf.dtype)
        half = 1 << (leaf.bits - 1)
        return Int(None, 0 if leaf.low >= 0 else -half, (2 * half if leaf.unsigned else half) - 1)

    return _map_leaves(kind, rounded, None)


def _map_leaves(kind: Type, change: Callable[[Type], Type], rejoin: Symbols | None) -> Type:
    if isinstance(kind, Tuple):
        return Tuple(tuple(_map_leaves(item, change, rejoin) for item in kind.items), kind.cls)
    if isinstance(kind, Run):
        return kind if is_text(kind) else Run(_map_leaves(kind.item, change, rejoin), kind.cls)
    if isinstance(kind, Union):
        members = tuple(_map_leaves(member, change, rejoin) for member in kind.members)
        return join_all(rejoin, members) if rejoin else Union(members)
    return change(kind)


def join_all(symbols: Symbols, kinds: Iterable[Type]) -> Type:
    joined: Type = NEVER
    for kind in kinds:
        joined = join(symbols, joined, kind)
    return joined


def join(symbols: Symbols, first: Type, second: Type) -> Type:
    """The narrowest type that holds both. Heaps that meet here are merged for good."""
    if first == second or second == NEVER:
        return first
    if first == NEVER:
        return second
    families: dict[str, Type] = {}
    for member in members_of(first) + members_of(second):
        same = families.get(member.family)
        families[member.family] = member if same is None else _join_kin(symbols, same, member)
    members = _fold_strings(symbols, _fold_tuples(symbols, list(families.values())))
    if len(members) == 1:
        return members[0]
    return Union(tuple(sorted(members, key=lambda member: member.family)))


def _join_kin(symbols: Symbols, first: Any, second: Any) -> Any:
    if isinstance(first, Int):
        return Int(first.dtype, min(first.low, second.low), max(first.high, second.high))
    if isinstance(first, Symbol):
        return Symbol(first.members | second.members, first.strings | second.strings)
    if isinstance(first, Tuple):
        pairs = zip(first.items, second.items, strict=True)
        return Tuple(tuple(join(symbols, a, b) for a, b in pairs), first.cls)
    if isinstance(first, Run):
        return Run(join(symbols, first.item, second.item), first.cls)
    if isinstance(first, Ref):
        first.heap.absorb(second.heap)
    if isinstance(first, Array):
        return replace(first, caveats=first.caveats | second.caveats)
    return first


def _fold_tuples(symbols: Symbols, members: list[Type]) -> list[Type]:
    """Tuples of many lengths become one run."""
    tuples = [member for member in members if isinstance(member, Tuple) and member.cls is tuple]
    runs = [member for member in members if isinstance(member, Run) and member.cls is tuple]
    longest = max((len(member.items) for member in tuples), default=0)
    few = len(tuples) <= (_MAX_TUPLE_LENGTHS if longest <= MAX_TUPLE else 1)
    if not tuples or (few and not runs):
        return members
    items = [item for member in tuples for item in member.items] + [run.item for run in runs]
    others = [member for member in members if member not in tuples and member not in runs]
    return [*others, Run(join_all(symbols, items), tuple)]


def _fold_strings(symbols: Symbols, members: list[Type]) -> list[Type]:
    """Beside text, string symbols are text too, so that each string has one form."""
    text = next((member for member in members if is_text(member)), None)
    symbol = next((member for member in members if isinstance(member, Symbol)), None)
    if text is None or symbol is None or not symbol.strings:
        return members
    spelt = symbols.text_type(symbols.objects[number] for number in symbol.strings)
    rest = symbol.members - symbol.strings
    others = [member for member in members if member is not text and member is not symbol]
    return [*others, _join_kin(symbols, text, spelt), *([Symbol(rest)] if rest else [])]
