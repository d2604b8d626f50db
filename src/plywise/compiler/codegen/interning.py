"""Objects that no rule makes, changes or tells apart by identity, such as frozen cards.

They can only be those of the first position and of the constants. So they are compiled in, and a
state holds their numbers.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from plywise.compiler.codegen.lattice import Heap, Use
from plywise.compiler.codegen.types import GAME, Ref, heaps_in, heaps_under, within
from plywise.compiler.codegen.unit import Unit
from plywise.compiler.shapes import CONTAINERS
from plywise.core.values import attributes, is_plain_object
from plywise.runtime.codec import DoesNotFit, exact

_MOST = 4096


def _is_steady(heap: Heap) -> bool:
    inside = heaps_under(Ref(heap))
    kinds = [slot.type for each in inside for slot in each.slots.values()]
    return (
        heap.kind == "object"
        and Use.BUILT not in heap.use
        and not any(each.use & (Use.WRITTEN | Use.IDENTITY) for each in inside)
        and not any(GAME in within(kind) or heap in heaps_in(kind) for kind in kinds)
    )


def _objects_in(roots: Iterable[Any], game: object) -> Iterator[Any]:
    waiting, met = list(roots), {id(game)}
    for thing in waiting:
        if id(thing) in met:
            continue
        met.add(id(thing))
        if type(thing) in CONTAINERS or isinstance(thing, tuple):
            waiting += [*thing, *thing.values()] if isinstance(thing, dict) else thing
        elif is_plain_object(thing):
            waiting += attributes(thing).values()
            yield thing


def choose(
    unit: Unit, held: Iterable[Heap], constants: dict[Heap, list[Any]]
) -> dict[Heap, tuple[Any, ...]]:
    """Of the heaps that a state or a move holds, those to intern, each with all its objects."""
    steady = [heap for heap in dict.fromkeys(held) if _is_steady(heap)]
    inner = {each for heap in steady for each in heaps_under(Ref(heap))[1:]}
    own, chosen = attributes(unit.game), {}
    for heap in (heap for heap in steady if heap not in inner):
        names = [name for name, slot in unit.state.items() if heap in heaps_under(slot.type)]
        first = _objects_in((own.get(name) for name in names), unit.game)
        things = [*(each for each in first if type(each) is heap.cls), *constants.get(heap, ())]
        with suppress(DoesNotFit):
            distinct = {exact(thing): thing for thing in things}
            if 0 < len(distinct) <= _MOST:
                heap.interned = {key: number for number, key in enumerate(distinct)}
                heap.common_fields = set.intersection(*(set(attributes(t)) for t in things))
                chosen[heap] = tuple(distinct.values())
    return chosen
