"""The fields of helper objects, and the attributes of the game itself."""

from __future__ import annotations

from collections.abc import Callable

from plywise.compiler.codegen import sequences, storage
from plywise.compiler.codegen.emitter import UNKNOWN, Emitter
from plywise.compiler.codegen.layouts import (
    MAX_FIELDS,
    Fields,
    Header,
    Layout,
    Working,
    field_names,
    working_fields,
)
from plywise.compiler.codegen.signals import CannotCompile, StartAgain
from plywise.compiler.codegen.types import GAME, Ref, Value, heaps_under, within
from plywise.compiler.shapes import MISSING
from plywise.core.game import Game
from plywise.core.values import attributes


def new_object(code: Emitter, cls: type) -> Value:
    if issubclass(cls, Game) and code.unit.settings["draws"]:
        raise CannotCompile("a game that draws is copied by its own rules", "Work on self.")
    heap = sequences.new_heap(code, cls)
    return Value(Ref(heap), (storage.new_object(code, heap),))


def _field(code: Emitter, owner: Value, name: str) -> tuple[Layout, str, int, tuple[int, str]]:
    """A field's layout, address and bit, then the width and memory class of the object's mask."""
    heap = owner.type.heap
    number = field_names(heap).index(name)
    if number >= MAX_FIELDS - 1:
        raise CannotCompile(f"{heap.cls.__name__} has {MAX_FIELDS} attributes or more")
    if isinstance(heap.resident, Fields):
        record, start, mask = heap.resident.record, heap.resident.mask_width, "state"
    else:
        record, start, mask = working_fields(heap), Header.FIELDS, "header"
    address = code.offset(owner.operand, start + record.offsets[number])
    return record.fields[number], address, 1 << number, (min(start, 8), mask)


def read_field(code: Emitter, owner: Value, name: str, otherwise: Callable[[], Value]) -> Value:
    heap = owner.type.heap
    if (thing := code.known(owner)) is not UNKNOWN:
        own = attributes(thing)
        return code.constant(own[name]) if name in own else otherwise()
    heap.watchers.add(code.instance)
    if name not in heap.slots:
        return otherwise()
    code.note_read(heap)
    heap.slots[name].read(code.instance)
    layout, address, bit, (width, memory) = _field(code, owner, name)
    if heap.interned and name in heap.common_fields:
        return storage.load(code, layout, address)
    present = storage.load_unsigned(code, width, owner.operand, memory)
    has_it = code.op(f"icmp ne i64 {code.op(f'and i64 {present}, {bit}')}, 0")
    return code.branch(has_it, lambda: storage.load(code, layout, address), otherwise)


def write_field(code: Emitter, owner: Value, name: str, value: Value, building: bool) -> None:
    """While `building`, nothing else can see the object, so it does not count as changed."""
    if building:
        storage.refuse_constant(code, owner.type.heap, owner.operand)
    else:
        sequences.touch(code, owner)
        owner.type.heap.slot(name).assigned = True
    value = code.fit(value, owner.type.heap.slot(name))
    layout, address, bit, (width, memory) = _field(code, owner, name)
    storage.store(code, layout, value, address)
    present = storage.load_unsigned(code, width, owner.operand, memory)
    storage.store_unsigned(code, width, code.op(f"or i64 {present}, {bit}"), owner.operand, memory)


def _game_attribute(code: Emitter, name: str) -> tuple[Layout, str]:
    kind, plan = code.unit.state[name].read(code.instance), code.unit.plan
    if plan is None:
        return Working(kind), "%state"
    place = plan.attributes[name]
    if place.unpacked_at is None:
        return place.layout, code.offset("%state", place.offset)
    return Working(kind), code.offset(code.context("arena_base", "ptr"), place.unpacked_at)


def read_game_attribute(code: Emitter, name: str, otherwise: Callable[[], Value]) -> Value:
    unit = code.unit
    if name in unit.fixed:
        unit.fixed_used.add(name)
        return code.constant(unit.fixed[name], owner=name)
    if name not in unit.state:
        return otherwise()
    code.note_read(name)
    value = storage.load(code, *_game_attribute(code, name))
    absent = code.is_symbol(value, MISSING)
    return code.branch(absent, otherwise, lambda: code.without(value, MISSING))


def write_game_attribute(code: Emitter, name: str, value: Value) -> None:
    unit = code.unit
    if name not in unit.state:
        unit.guesses.written.add(name)
        raise StartAgain
    code.note_write(name)
    unit.state[name].assigned = True
    value = code.fit(value, unit.state[name])
    layout, address = _game_attribute(code, name)
    storage.store(code, layout, value, address)


def names_of(code: Emitter, owner: Value) -> list[str]:
    """The attributes that an object, or the game, may have."""
    if not isinstance(owner.type, Ref):
        return [*code.unit.fixed, *code.unit.state]
    owner.type.heap.watchers.add(code.instance)
    return field_names(owner.type.heap)


def copy_fields(code: Emitter, owner: Value, twin: Value, copy_one: Value | None = None) -> None:
    """Give a new `twin` each attribute of an object, or of the game, passed through `copy_one`.

    Without that, the twin may be any object, and gets the very same values.
    """
    if not isinstance(twin.type, Ref):
        raise CannotCompile("all the game's attributes are replaced at once", "Set each by name.")
    for name in names_of(code, owner):
        if isinstance(owner.type, Ref):
            value = read_field(code, owner, name, lambda: code.missing)
        else:
            value = read_game_attribute(code, name, lambda: code.missing)
        # The rules never change a constant, so copies of the game can share it.
        shared = not isinstance(owner.type, Ref) and name in code.unit.fixed
        if any(
            kind == GAME
            for heap in heaps_under(value.type)
            for s in heap.slots.values()
            for kind in within(s.type)
        ):
            raise CannotCompile(
                "a game whose parts refer back to it is copied",
                "Pass the game as an argument instead.",
            )

        def copy(name: str = name, value: Value = value, shared: bool = shared) -> None:
            value = code.without(value, MISSING)
            value = value if shared or not copy_one else code.call(copy_one, value)
            write_field(code, twin, name, value, building=copy_one is not None)

        code.when(code.negate(code.is_symbol(value, MISSING)), copy)


def mark_written(code: Emitter, owner: Value) -> None:
    sequences.touch(code, owner)
    owner.type.heap.watchers.add(code.instance)
    for slot in owner.type.heap.slots.values():
        slot.assigned = True
