"""The types of Python objects that the rules read but never write."""

from __future__ import annotations

import types
from typing import Any

import numpy as np

from plywise.compiler.codegen.lattice import Heap, Symbols, Use, join_all
from plywise.compiler.codegen.origins import is_third_party
from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.types import (
    GAME,
    NATURAL,
    Array,
    Bool,
    Float,
    Int,
    Number,
    Ref,
    Run,
    Symbol,
    Tuple,
    Type,
    heaps_under,
    is_text,
    members_of,
)
from plywise.compiler.shapes import ARRAY_KINDS, CONTAINERS, MAX_TUPLE, are_coordinates
from plywise.core.values import Shared, attributes, freeze, is_plain_object
from plywise.runtime.codec import fields_of, flavour_of
from plywise.support.limits import MAX_INT_BITS

_MAX_TUPLE_PARTS = 32
_MAX_SYMBOL_STRINGS = 256


def number_type(thing: Any) -> Number | None:
    cls = type(thing)
    if cls is int:
        if thing.bit_length() > MAX_INT_BITS + 1:
            raise CannotCompile(f"an integer has more than {MAX_INT_BITS} bits")
        return Int(None, thing, thing)
    if cls is bool or cls is np.bool_:
        return Bool(None if cls is bool else "bool")
    if cls is float or cls is np.float64 or cls is np.float32:
        return Float(None if cls is float else cls.__name__)
    if isinstance(thing, np.integer):
        return Int(thing.dtype.name, int(thing), int(thing))
    return None


def is_number_array(thing: object) -> bool:
    if type(thing) is not np.ndarray:
        return False
    return thing.dtype.kind in ARRAY_KINDS and thing.dtype != np.float16


def member_for(symbols: Symbols, kind: Type, thing: Any) -> Type | None:
    """The member of `kind` that would hold the object, going by its outside alone."""
    number = number_type(thing)
    members = members_of(kind)
    for member in members:
        if isinstance(member, Number):
            fits = number is not None and number.family == member.family
        elif isinstance(member, Symbol):
            plain = str(thing) if isinstance(thing, np.str_) else thing
            fits = symbols.find(plain) in member.members
        elif isinstance(member, Tuple):
            fits = type(thing) is member.cls and len(fields_of(thing)) == len(member.items)
        elif isinstance(member, Run):
            fits = type(thing) is member.cls or (is_text(member) and isinstance(thing, np.str_))
        elif isinstance(member, Array):
            fits = is_number_array(thing) and (thing.dtype, thing.ndim) == (
                member.dtype,
                member.ndim,
            )
        else:
            fits = isinstance(member, Ref) and type(thing) is member.heap.cls
            fits = fits and flavour_of(thing) == member.heap.flavour  # type: ignore[attr-defined]
        if fits:
            return member
    return None


class ConstantTypes:
    def __init__(self, symbols: Symbols, game: object) -> None:
        self.symbols, self.game = symbols, game
        self._classes: dict[str | None, dict[Any, Any]] = {}
        self._types: dict[int, tuple[Any, Type]] = {}
        self._frozen: dict[str, Any] = {}

    def type_of(self, thing: Any, owner: str | None = None, kin: Any = None) -> Type:
        """`kin` holds the heaps that the thing's siblings use, which it can share."""
        if type(thing) is frozenset:  # Folding makes a new one in every pass.
            kept = self._frozen.setdefault(ascii(freeze(thing)), thing)
            if kept is not thing:
                return self._remember(thing, self.type_of(kept, owner, kin))
        if id(thing) in self._types:
            known = self._types[id(thing)][1]
            for heap in heaps_under(known) if owner else ():  # Two attributes may share it.
                heap.root().owners.add(str(owner))
            return known
        cls = type(thing)
        kin = {} if kin is None else kin
        if number := number_type(thing):
            return number
        if cls is bytes:
            return Run(NATURAL, bytes)
        if cls in (tuple, range, slice, complex) or (
            isinstance(thing, tuple) and hasattr(cls, "_fields")
        ):
            return self._remember(thing, self._tuple_type(thing, owner, kin))
        if is_number_array(thing):
            heap = self._heap(thing, owner, kin)
            return self._remember(thing, Array(heap, thing.dtype.name, thing.ndim))
        is_object = isinstance(thing, Shared) or is_plain_object(thing)
        if cls in CONTAINERS or (is_object and not _is_library_object(thing)):
            if thing is self.game:
                return GAME
            heap = self._heap(
                thing, owner, kin if cls in CONTAINERS else self._classes.setdefault(owner, {})
            )
            kind = self._remember(thing, Ref(heap))
            if cls in CONTAINERS:
                contents = {"item": thing} | (
                    {"value": thing.values()} if heap.kind == "dict" else {}
                )
            else:
                contents = {name: [item] for name, item in attributes(thing).items()}
            for name, things in contents.items():
                common = self._common_type(things, owner, kin.setdefault((cls, name), {}))
                heap.root().slot(name).widen(common)
            return kind
        return self.symbols.type_of([str(thing) if isinstance(thing, np.str_) else thing])

    def by_heap(self) -> dict[Heap, list[Any]]:
        found: dict[Heap, list[Any]] = {}
        for thing, kind in self._types.values():
            if isinstance(kind, Ref):
                found.setdefault(kind.heap, []).append(thing)
        return found

    def _remember(self, thing: object, kind: Type) -> Type:
        self._types[id(thing)] = (thing, kind)
        return kind

    def _heap(self, thing: Any, owner: str | None, kin: dict[Any, Any]) -> Heap:
        key = (type(thing), flavour_of(thing) if type(thing) in CONTAINERS else None, "heap")
        if key not in kin:
            kin[key] = Heap(self.symbols, type(thing), Use.CONSTANT, key[1])
        heap: Heap = kin[key].root()
        heap.owners.update([owner] if owner else [])
        return heap

    def _tuple_type(self, thing: Any, owner: str | None, kin: dict[Any, Any]) -> Type:
        items = fields_of(thing)
        if type(thing) is not tuple or len(items) <= MAX_TUPLE:
            kinds = [self.type_of(x, owner, kin.setdefault(n, {})) for n, x in enumerate(items)]
            record = Tuple(tuple(kinds), type(thing))
            if type(thing) is not tuple or len(record.parts) <= _MAX_TUPLE_PARTS:
                return record
        return Run(self._common_type(items, owner, kin.setdefault("run", {})), tuple)

    def _common_type(self, things: Any, owner: str | None, kin: dict[Any, Any]) -> Type:
        ints = [thing for thing in things if type(thing) is int]
        strings = sorted({thing for thing in things if type(thing) is str})
        others = [thing for thing in things if type(thing) not in (int, str)]
        others += [min(ints), max(ints)] if ints else []
        kinds = [self.type_of(thing, owner, kin) for thing in others]
        if len(strings) > _MAX_SYMBOL_STRINGS and not are_coordinates(strings):
            kinds.append(self.symbols.text_type(strings))
        elif strings:
            kinds.append(self.symbols.type_of(strings))
        return join_all(self.symbols, kinds)


def _is_library_object(thing: object) -> bool:
    """Such objects as random generators and caches are opaque, though written in Python."""
    cls = type(thing)
    if cls is types.SimpleNamespace:
        return False
    return is_third_party(cls) or cls.__module__.startswith(("plywise.compiler", "plywise.runtime"))
