"""A plan as the plain data with which Python writes and reads states."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.compiler.codegen import domains, layouts, types
from plywise.compiler.codegen.lattice import Symbols
from plywise.compiler.codegen.storage import is_stamped
from plywise.compiler.codegen.unit import Plan
from plywise.compiler.shapes import MISSING
from plywise.runtime import abi, codec

_PLAIN = {types.Int: int, types.Bool: bool, types.Float: float}


def codec_for(plan: Plan, symbols: Symbols) -> codec.Codec:
    forms = _Forms(plan, symbols)
    return codec.Codec(
        {name: (place.offset, forms.of(place.layout)) for name, place in plan.attributes.items()},
        tuple((pool.offset, forms.pool(pool.layout)) for pool in plan.pools.values()),
        plan.size,
        forms.of(plan.move),
        plan.move_words * abi.WORD,
        MISSING,
    )


class _Forms:
    def __init__(self, plan: Plan, symbols: Symbols) -> None:
        self._pools, self._symbols = list(plan.pools), symbols

    def of(self, layout: layouts.Layout) -> codec.Form:
        kind = layout.type
        if isinstance(layout, layouts.Pooled):
            return codec.Pooled(kind.heap.cls, self._pools.index(kind.heap))
        if isinstance(layout, layouts.Interned):
            return codec.Interned(
                kind.heap.cls, codec.Keys(dict(enumerate(layout.things))), layout.size
            )
        if isinstance(layout, layouts.Shared):
            return codec.Mutable(self._plain(layout.inner), may_be_shared=True)
        if isinstance(kind, types.Ref) and is_stamped(kind.heap):
            return codec.Mutable(self._plain(layout), may_be_shared=False)
        return self._plain(layout)

    def pool(self, layout: layouts.Entries) -> codec.Entries:
        return self._entries(layout, ((0, self._plain(layout.entry.fields[0])),))

    def _places(self, record: layouts.Record) -> codec.Places:
        return tuple(zip(record.offsets, map(self.of, record.fields), strict=False))

    def _plain(self, layout: layouts.Layout) -> codec.Form:
        kind = layout.type
        if isinstance(layout, layouts.Scalar):
            return self._scalar(layout)
        if isinstance(layout, layouts.Choice):
            return codec.Choice(tuple(map(self.of, layout.members)))
        if isinstance(layout, layouts.Record):
            return codec.Record(kind.cls, self._places(layout))
        if isinstance(layout, layouts.Entries):
            return self._entries(layout, self._places(layout.entry))
        if isinstance(layout, layouts.Bits):
            return codec.Bits(kind.heap.cls, self._keys(kind.heap), layout.size)
        if isinstance(layout, layouts.Fields):
            names = tuple(layouts.field_names(kind.heap))
            return codec.Fields(
                kind.heap.cls, names, self._places(layout.record), layout.mask_width
            )
        if isinstance(layout, layouts.Cells):
            return codec.Cells(
                np.ndarray, np.dtype(kind.dtype), kind.ndim, layout.shape, layout.byte_count
            )
        return codec.TheGame() if kind == types.GAME else codec.Form()

    def _scalar(self, layout: layouts.Scalar) -> codec.Form:
        kind: Any = layout.type
        if isinstance(kind, types.Symbol):
            things = dict(zip(sorted(kind.members), self._symbols.of(kind), strict=True))
            return codec.Symbol(things, layout.width)
        cls = np.dtype(kind.dtype).type if kind.dtype else _PLAIN[type(kind)]
        bounds = (kind.low, kind.high) if isinstance(kind, types.Int) else (0, 1)
        is_float = isinstance(kind, types.Float)
        return codec.Number(cls, layout.width, layout.signed, None if is_float else bounds)

    def _entries(self, layout: layouts.Entries, columns: codec.Places) -> codec.Entries:
        kind, is_run = layout.type, isinstance(layout.type, types.Run)
        return codec.Entries(
            kind.cls if is_run else kind.heap.cls,
            None if is_run else kind.heap.flavour,
            columns,
            layout.entry.size,
            layout.capacity,
            layout.length_width,
            layout.data_offset,
            self._keys(kind.heap) if layout.places else None,
        )

    def _keys(self, heap: Any) -> codec.Keys:
        """Heaps share a domain, and compiled code may count on each having only its own type."""
        kind, keys = heap.slot("item").type, enumerate(heap.domain.keys)
        own = {place: parts for place, parts in keys if domains.can_be(kind, parts)}
        return codec.Keys({n: domains.key_from(self._symbols, kind, own[n]) for n in own})
