"""From profiled shapes to first types, and from final types to the layout of a state and a move."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Any

import numpy as np

from plywise.compiler.codegen import domains, interning, recalling
from plywise.compiler.codegen.constant_types import number_type
from plywise.compiler.codegen.lattice import Heap, Slot, Use, join_all
from plywise.compiler.codegen.layouts import (
    Bits,
    Cells,
    Choice,
    Entries,
    Fields,
    Interned,
    Layout,
    Pooled,
    Record,
    Scalar,
    Shared,
    Working,
    field_names,
)
from plywise.compiler.codegen.origins import is_library
from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.storage import is_stamped
from plywise.compiler.codegen.types import (
    GAME,
    NEVER,
    Array,
    Bool,
    Float,
    GameSelf,
    Int,
    Ref,
    Run,
    Symbol,
    Tuple,
    Type,
    Union,
    heaps_in,
    heaps_under,
    is_text,
    within,
)
from plywise.compiler.codegen.unit import Plan, Pool, StateAttribute, Unit
from plywise.compiler.shapes import CONTAINERS, Extent, Parts, Shape
from plywise.core.game import Game
from plywise.runtime import abi
from plywise.runtime.codec import POOL_NUMBER_BYTES
from plywise.support.limits import MAX_STATE_BYTES

# An int is stored wide enough for this many times the largest value seen in its place.
_ALONE, _AMONG_FEW, _IN_BULK = 1 << 16, 1 << 8, 3
_FEW = 4
_MOVE_MARGINS = (1 << 56, 1 << 24, 1 << 8, 2)
_UNSEEN = Extent(0, 40)
"""What is guessed of a place that no profiled game has filled."""


class Planner:
    def __init__(self, unit: Unit, shapes: dict[str, Shape], move_shape: Shape) -> None:
        self.unit, self.shapes, self.move_shape = unit, shapes, move_shape
        self.heaps: dict[Parts, list[Heap]] = defaultdict(list)
        self._open: list[Heap] = []
        self._array_places: dict[Heap, int] = {}
        self._may_overlap: set[Heap] = set()
        self._loose: set[Heap] = set()
        self._attribute = ""
        self._pooled: dict[Heap, Ref] = {}
        self._interned: dict[Heap, tuple[Any, ...]] = {}

    # First types

    def seed(self, slot: Slot, shape: Shape) -> None:
        slot.widen(self._type_of(shape))
        slot.is_profiled = slot.type != NEVER

    def note_aliases(self, aliases: dict[tuple[Parts, Parts], None]) -> None:
        for first, second in aliases:
            for heap in self.heaps.get(first, []):
                for other in self.heaps.get(second, []):
                    heap.root().absorb(other.root())
                    heap.root().use |= Use.ALIASED

    def _type_of(self, shape: Shape) -> Type:
        symbols = self.unit.symbols
        kinds: list[Any] = [Int(dtype, seen.low, seen.high) for dtype, seen in shape.ints.items()]
        kinds += [GAME if cls is Game else number_type(cls(0)) for cls in shape.scalars]
        kinds += [symbols.type_of(shape.symbols.values())] if shape.symbols else []
        if shape.holds_text:
            kinds.append(symbols.text_type(shape.letters))
        elif shape.strings:
            letters = shape.letters if shape.longest_string == 1 else set()
            kinds.append(symbols.type_of(sorted(shape.strings.keys() | letters)))
        for key, parts in shape.parts.items():
            kinds += self._compound_types(key, parts)
        return join_all(symbols, kinds)

    def _compound_types(self, key: Any, parts: Parts) -> list[Type]:
        cls = key[0] if isinstance(key, tuple) else key
        if key is tuple or key is bytes:
            return [Run(self._type_of(parts.children["item"]), key)]
        if isinstance(key, tuple) and cls is not np.ndarray:
            return [Tuple(tuple(map(self._type_of, parts.children.values())), cls)]
        if parts in self.heaps:
            return [Ref(heap) for heap in self.heaps[parts]]
        flavours = list(parts.flavours) if cls in CONTAINERS else [None]
        heaps = self.heaps[parts] = [
            Heap(self.unit.symbols, cls, Use.NONE, each) for each in flavours
        ]
        for heap in heaps:
            for name, child in parts.children.items():
                self.seed(heap.root().slot(name), child)
        return [Array(heap, *key[1:]) if cls is np.ndarray else Ref(heap) for heap in heaps]

    # Layouts

    def plan(self) -> Plan:
        unit, shapes, move_shape = self.unit, self.shapes, self.move_shape
        self._choose_forms()
        loose = self._loose_attributes()
        self._array_places, self._pooled, self._may_overlap = {}, {}, set()
        layouts = {}
        for name, slot in unit.state.items():
            self._attribute = f"self.{name}"
            layouts[name] = self._layout(slot.type, [shapes[name]], _ALONE, in_state=True)
        attributes, offsets, size, reserved = {}, {}, 0, recalling.KEPT_BYTES
        # A load that straddles two recent stores stalls, so the most aligned attributes go first.
        for name in sorted(layouts, key=lambda name: -math.gcd(layouts[name].size, abi.WORD)):
            offsets[name], size = size, size + layouts[name].size
        for name, layout in layouts.items():
            for part in _all_layouts(layout):
                if isinstance(part.type, Ref) and not isinstance(part, Interned):
                    part.type.heap.resident = None if name in loose else part
            attributes[name] = StateAttribute(
                layout, offsets[name], reserved if name in loose else None
            )
            reserved += _rounded(Working(layout.type).size) if name in loose else 0
        pools: dict[Heap, Pool] = {}
        while waiting := [kind for heap, kind in self._pooled.items() if heap not in pools]:
            layout = layouts[f"pool {len(pools)}"] = self._pool_layout(waiting[0])
            pools[waiting[0].heap] = Pool(layout, size, reserved)
            size, reserved = size + layout.size, reserved + abi.WORD * (layout.capacity + 1)
        if size > MAX_STATE_BYTES:
            raise CannotCompile(
                f"a position takes {size:,} bytes, past the limit of {MAX_STATE_BYTES:,}"
            )
        shares = any(
            isinstance(part, Shared) for each in layouts.values() for part in _all_layouts(each)
        )
        self._attribute = "a move"
        moves = [
            self._layout(unit.move.type, [move_shape], margin, False) for margin in _MOVE_MARGINS
        ]
        move = next(each for each in moves if _rounded(each.size) == _rounded(moves[-1].size))
        return Plan(
            attributes,
            pools,
            _rounded(size),
            move,
            _rounded(move.size) // abi.WORD,
            reserved + abi.WORD * size * shares,
            reserved if shares else None,
            frozenset(self._may_overlap),
        )

    def loose_heaps(self) -> set[Heap]:
        """Those that a plan would unpack. This leaves nothing chosen."""
        self._choose_forms()
        self._loose_attributes()
        for heap in (*self.unit.symbols.heaps, *self.unit.heaps_of_state()):
            heap.interned, heap.domain = {}, None
        return self._loose

    def _choose_forms(self) -> None:
        unit, constants = self.unit, self.unit.constant_types.by_heap()
        slots = [*unit.state.values(), unit.move]
        held = [heap for slot in slots for heap in heaps_under(slot.type)]
        heaps = dict.fromkeys([*held, *(heap.root() for heap in unit.symbols.heaps)])
        seen: dict[Heap, list[Parts]] = defaultdict(list)
        for parts, own in self.heaps.items():
            for heap in own:
                seen[heap.root()].append(parts)
        tables = {
            heap: domains.Sightings(
                [key for table in constants.get(heap, ()) for key in table],
                _children(seen[heap], "item"),
                max((parts.length.high for parts in seen[heap]), default=0),
            )
            for heap in heaps
            if heap.kind in ("set", "dict")
        }
        for heap in heaps:
            heap.resident, heap.interned = None, {}
        unit.domains = domains.assign(unit.symbols, tables, unit.guesses.spread, unit.given_domains)
        self._interned = interning.choose(unit, held, constants) if unit.guesses.interns else {}

    def _loose_attributes(self) -> set[str]:
        """The attributes that must be unpacked into the arena, because references to them move."""
        state = self.unit.state
        reach = {name: heaps_under(slot.type, interned_too=False) for name, slot in state.items()}
        loose = set(heaps_under(self.unit.move.type))
        loose.update(inner for heap in self._interned for inner in heaps_under(Ref(heap)))
        for heap in (heap for heaps in reach.values() for heap in heaps):
            if heap.use & (Use.BUILT | Use.CONSTANT | Use.ALIASED) or _is_pooled(heap):
                loose.add(heap)
            for slot in heap.slots.values():
                moves = slot.assigned if heap.kind == "object" else Use.WRITTEN in heap.use
                loose.update(heaps_in(slot.type) if moves else ())
                loose.update(
                    h for k in within(slot.type) if isinstance(k, Run) for h in heaps_in(k)
                )
        names = {
            name
            for name, slot in state.items()
            if (slot.assigned and reach[name]) or any(isinstance(k, Run) for k in within(slot.type))
        }
        while True:
            loose.update(heap for name in names for heap in reach[name])
            more = {name for name in state if loose.intersection(reach[name])} - names
            if not more:
                self._loose = loose
                return names
            names |= more

    def _layout(self, kind: Any, shapes: list[Shape], margin: int, in_state: bool) -> Layout:
        if isinstance(kind, Int):
            return self._int_layout(kind, shapes, margin)
        if isinstance(kind, Bool | Float):
            return Scalar(kind, 1 if isinstance(kind, Bool) else abi.WORD)
        if isinstance(kind, Symbol):
            return Scalar(kind, next(n for n in (1, 2, 4) if max(kind.members) < 1 << 8 * n))
        if isinstance(kind, Union):
            return Choice(
                kind, tuple(self._layout(m, shapes, margin, in_state) for m in kind.members)
            )
        if isinstance(kind, Tuple):
            if is_library(kind.cls):
                name = getattr(kind.cls, "stands_for", kind.cls).__name__
                raise CannotCompile(
                    f"{self._attribute} may hold a {name}, which has no native form"
                )
            seen = [s.parts[key] for s in shapes if (key := (kind.cls, len(kind.items))) in s.parts]
            margin = _AMONG_FEW if margin == _ALONE else margin
            fields = [
                self._layout(item, _children(seen, n), margin, in_state)
                for n, item in enumerate(kind.items)
            ]
            return Record(kind, tuple(fields))
        if isinstance(kind, Run):
            return self._run_layout(kind, shapes, margin, in_state)
        if isinstance(kind, GameSelf):
            return Layout(kind)
        if isinstance(kind, Ref) and kind.heap in self._interned:
            return Interned(kind, self._interned[kind.heap])
        if isinstance(kind, Ref) and in_state and _is_pooled(kind.heap):
            self._pooled.setdefault(kind.heap, kind)
            return Pooled(kind)
        return (
            self._heap_layout(kind, shapes, margin, in_state)
            if isinstance(kind, Ref)
            else Layout(NEVER)
        )

    def _int_layout(self, kind: Int, shapes: list[Shape], margin: int) -> Scalar:
        signed = kind.low < 0
        full = np.dtype(kind.dtype).itemsize if kind.dtype else kind.bits // 8
        if kind.unsigned and kind.bits == 64 <= self.unit.word_bits and margin > _IN_BULK:
            return Scalar(kind, full, signed)  # A set of squares, of which few may have been seen.
        seen = [extent for shape in shapes for extent in shape.ints.values()] or [_UNSEEN]
        largest = max(max(extent.high, -extent.low, 1) for extent in seen)
        needed = (largest * margin << 8 * self.unit.guesses.roominess).bit_length() + signed
        return Scalar(
            kind, min(full, next((n for n in (1, 2, 4, 8) if 8 * n >= needed), full)), signed
        )

    def _capacity(self, lengths: list[Extent], may_be_fixed: bool) -> tuple[int, bool]:
        roominess = self.unit.guesses.roominess
        longest = max((extent.high for extent in lengths), default=0)
        if may_be_fixed and lengths and all(extent.low == longest for extent in lengths):
            return longest, True
        return (longest + longest // 2 + _FEW) << roominess, False

    def _run_layout(self, kind: Run, shapes: list[Shape], margin: int, in_state: bool) -> Entries:
        seen = [
            parts
            for shape in shapes
            for key, parts in shape.parts.items()
            if key is kind.cls or (isinstance(key, tuple) and key[0] is kind.cls)
        ]
        lengths = [parts.length for parts in seen]
        if is_text(kind):
            lengths = [Extent(0, shape.longest_string) for shape in shapes]
        capacity, fixed = self._capacity(lengths, not self.unit.guesses.roominess)
        items = [child for parts in seen for child in parts.children.values()]
        item = self._layout(kind.item, items, _inner_margin(margin, capacity), in_state)
        return Entries(kind, Record(None, (item,)), capacity, fixed, tagged=False)

    def _seen(self, heap: Heap) -> list[Parts]:
        return [
            parts for parts, heaps in self.heaps.items() if heap in (each.root() for each in heaps)
        ]

    def _pool_layout(self, kind: Ref) -> Entries:
        seen = self._seen(kind.heap)
        most = max((parts.length.high for parts in seen), default=0)
        may_grow = kind.heap.use & (Use.BUILT | Use.CONSTANT) or self.unit.guesses.roominess
        capacity = (most + most // 2 + 1) << self.unit.guesses.roominess if may_grow else most
        if capacity >= 1 << 8 * POOL_NUMBER_BYTES:
            raise CannotCompile(f"a position holds too many {kind.heap.cls.__name__} objects")
        entry = self._contents_layout(kind, seen, [], _AMONG_FEW, in_state=True)
        return Entries(kind, Record(None, (entry,)), capacity, fixed=False, tagged=False)

    def _heap_layout(self, kind: Ref, shapes: list[Shape], margin: int, in_state: bool) -> Layout:
        heap = kind.heap
        if heap in self._open:
            raise CannotCompile(
                f"{self._attribute} holds containers that may hold "
                "others of their kind, to any depth",
                "Keep them in one list, and refer to them by index.",
            )
        # All the objects of a heap get one layout, so that code can use any of them in place.
        seen = self._seen(heap)
        key = (np.ndarray, kind.dtype, kind.ndim) if isinstance(kind, Array) else heap.cls
        seen += [s.parts[key] for s in shapes if key in s.parts and s.parts[key] not in seen]
        margin = margin if not in_state else _AMONG_FEW
        self._open.append(heap)
        try:
            layout = self._contents_layout(kind, seen, shapes, margin, in_state)
        finally:
            self._open.pop()
        if isinstance(layout, Cells):
            places = self._array_places[heap] = self._array_places.get(heap, 0) + 1
            movable = heap in self._loose and (places > 1 or self._open)
            if in_state and movable and Use.WRITTEN in heap.use:
                self._may_overlap.add(heap)
            if heap in self._may_overlap and Use.ALIASED in heap.use:
                raise CannotCompile(
                    f"{self._attribute} holds one changing NumPy array in two places",
                    "Store array.copy(), or use one array with another dimension.",
                )
            return layout
        may_share = Use.ALIASED in heap.use or (self.unit.guesses.sharing and heap in self._loose)
        return Shared(kind, layout) if in_state and may_share and is_stamped(heap) else layout

    def _contents_layout(
        self, kind: Ref, seen: list[Parts], shapes: list[Shape], margin: int, in_state: bool
    ) -> Layout:
        heap = kind.heap
        if isinstance(kind, Array):
            key = (np.ndarray, kind.dtype, kind.ndim)
            here = [shape.parts[key] for shape in shapes if key in shape.parts] or seen
            sides = {each for parts in here for each in parts.flavours if len(each) == kind.ndim}
            item = np.dtype(kind.dtype).itemsize
            if len(sides) == 1:
                return Cells(kind, shape := sides.pop(), math.prod(shape) * item)
            sizes = [Extent(0, math.prod(each)) for each in sides]
            return Cells(kind, None, self._capacity(sizes, may_be_fixed=False)[0] * item)
        if heap.kind == "object":
            fields = [
                self._layout(heap.slots[name].type, _children(seen, name), margin, in_state)
                for name in field_names(heap)
            ]
            return Fields(kind, Record(None, tuple(fields)))
        if heap.domain and heap.kind == "set":
            return Bits(kind, heap.domain.words)
        is_guessed = Use.BUILT in heap.use or Use.RESIZED not in heap.use
        steady = not heap.use & (Use.RESIZED | Use.REFILLED) or (
            is_guessed and not self.unit.guesses.roominess
        )
        capacity, fixed = self._capacity([parts.length for parts in seen], steady)
        places = len(heap.domain.keys) if heap.domain else 0
        capacity = min(capacity, places or capacity)
        columns = [
            self._layout(
                heap.slot(name).type,
                _children(seen, name),
                _inner_margin(margin, capacity),
                in_state,
            )
            for name in heap.columns
        ]
        entry = Record(None, tuple(columns))
        return Entries(kind, entry, capacity, fixed, heap.kind != "list", places)


def _is_pooled(heap: Heap) -> bool:
    return heap.kind == "object" and any(
        heap in heaps_under(slot.type) for slot in heap.slots.values()
    )


def _children(seen: list[Parts], name: Any) -> list[Shape]:
    return [parts.children[name] for parts in seen if name in parts.children]


def _inner_margin(margin: int, capacity: int) -> int:
    return min(margin, _AMONG_FEW if capacity <= _FEW // 2 else _IN_BULK)


def _rounded(size: int) -> int:
    return max(-(-size // abi.WORD), 1) * abi.WORD


def _all_layouts(layout: Layout) -> list[Layout]:
    found = [layout]
    for each in found:
        for name in ("fields", "members"):
            found += getattr(each, name, ())
        found += [
            getattr(each, name) for name in ("entry", "record", "inner") if hasattr(each, name)
        ]
    return found
