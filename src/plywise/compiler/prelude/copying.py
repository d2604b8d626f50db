"""`copy`, `dataclasses.replace` and `Game.after`, for rules that look ahead on a copy."""

from __future__ import annotations

import copy
import dataclasses
from collections import deque
from typing import Any

import numpy as np

from plywise.compiler.codegen import calls, objects, sequences
from plywise.compiler.codegen.classes import (
    by_class,
    class_of,
    outlined,
    passes_order_on,
    primitive,
    replaces,
)
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.types import (
    INT,
    NEVER,
    GameSelf,
    Ref,
    Tuple,
    Value,
    heaps_in,
    integer,
    within,
)
from plywise.compiler.prelude.primitives import (
    at_compile_time,
    cannot_compile,
    copy_fields,
    give_up,
    is_short_tuple,
    item_at,
    map_items,
    note_order,
    pick,
    push,
    record,
    size,
    value_at,
)
from plywise.compiler.prelude.tables import add_entry, code_at, entries_of
from plywise.core.draws import Deck
from plywise.core.game import Game
from plywise.support.errors import IllegalMove


@primitive
def is_mutable(code: Emitter, value: Value) -> Value:
    """Whether a deep copy is anything but the value itself."""
    is_remade = any(isinstance(k, Tuple) and _has_own_new(k.cls) for k in within(value.type))
    return code.constant(
        isinstance(value.type, GameSelf) or bool(heaps_in(value.type)) or is_remade
    )


def _has_own_new(cls: type) -> bool:
    """`copy` calls that of a named tuple again."""
    maker = next(base for base in cls.__mro__ if "__new__" in vars(base))
    return hasattr(cls, "_make") and "_fields" not in vars(maker)


@primitive
def address_of(code: Emitter, value: Value) -> Value:
    """With its heap, since an object and its first field may lie at one address in the state."""
    if isinstance(value.type, GameSelf):
        return code.constant((0, 0))
    numbers = code.unit.settings.setdefault("heap numbers", {})
    heap = integer(numbers.setdefault(value.type.heap, len(numbers) + 1))
    return code.call(
        record, code.constant(tuple), Value(INT, (heap.operand,)), _as_int(code, value)
    )


def _as_int(code: Emitter, value: Value) -> Value:
    return Value(INT, (code.op(f"ptrtoint ptr {value.parts[0]} to i64"),))


@primitive
def blank_twin(code: Emitter, value: Value) -> Value:
    """An empty object or container. All the copies of one heap's objects share a heap."""
    if isinstance(value.type, GameSelf):
        return objects.new_object(code, code.unit.cls)
    heap = value.type.heap
    if heap.kind == "object":
        return objects.new_object(code, heap.cls)
    return sequences.new(code, heap.cls, 0, heap.flavour)


@primitive
def count_as_twin(code: Emitter, value: Value, twin: Value) -> None:
    if isinstance(value.type, GameSelf):
        return
    if not isinstance(twin.type, Ref) or twin.type.family != value.type.family:
        raise CannotCompile("a __deepcopy__ gives an object of another class")
    value.type.heap.copies.widen(twin.type)


@primitive
def is_copying(code: Emitter) -> Value:
    return code.constant(code.spot.source.name == "__deepcopy__")


@primitive
def twin_at(code: Emitter, value: Value, address: Value) -> Value:
    kind = value.type.heap.copies.read(code.instance) if isinstance(value.type, Ref) else NEVER
    if kind == NEVER:
        code.give_up_if("true", "a copy of the game holds the game")
    return Value(kind, (code.op(f"inttoptr {address.typed} to ptr"),))


pointer_of = primitive(_as_int)


@primitive
def blank_object(code: Emitter, value: Value) -> Value:
    return calls.blank_object(code, class_of(code, value))


@replaces(copy.copy)
@by_class
def shallow_copy(value: Any) -> Any:
    if at_compile_time(_has_own_new, type(value)):
        return type(value)(*value)
    if not is_mutable(value) or isinstance(value, tuple):
        return value
    if isinstance(value, (list, deque, bytearray, set, frozenset, dict, np.ndarray)):
        return value.copy()
    _refuse_stand_in(value)
    if hasattr(value, "__copy__"):
        return value.__copy__()
    twin = blank_object(value)
    copy_fields(value, twin, lambda field: field)
    return twin


@replaces(copy.deepcopy)
def deepcopy(value: Any, memo: Any = None) -> Any:
    if memo is not None and not isinstance(memo, Memo):
        cannot_compile("deepcopy is given a memo of the rules' own", "Leave it out.")
    return _deep(value, {} if memo is None else memo.copies)


class Identity:
    """What `id` gives. An address means nothing outside one call, so it is only a memo's key."""

    _fields = ("value",)

    def __eq__(self: Any, other: Any) -> Any:
        cannot_compile("ids are compared", "Use `is`.")


@replaces(id)
def id_(value: Any) -> Any:
    if not is_copying():
        cannot_compile("id() has no native form", "Use `is`, or give each object a number.")
    return record(Identity, value)


class Memo:
    """What a class's own `__deepcopy__` is given."""

    _fields = ("copies",)
    copies: Any

    def __setitem__(self: Any, key: Any, twin: Any) -> None:
        _note_twin(self.copies, key.value, twin)


def _note_twin(memo: Any, value: Any, twin: Any) -> None:
    count_as_twin(value, twin)
    memo[address_of(value)] = pointer_of(twin)


@by_class
def _deep(value: Any, memo: Any) -> Any:
    if not is_mutable(value):
        return value
    if is_short_tuple(value):
        items = map_items(lambda item: _deep(item, memo), value)
        return items if type(value) is tuple else type(value)(*items)
    if isinstance(value, tuple):
        return tuple([_deep(item, memo) for item in value])
    if isinstance(value, np.ndarray):
        if address_of(value) in memo:
            give_up("a deep copy meets one array twice")
        memo[address_of(value)] = pointer_of(value)
        return value.copy()
    _refuse_stand_in(value)
    return _deep_object(value, memo)


@primitive
def _refuse_stand_in(code: Emitter, value: Value) -> None:
    if isinstance(value.type, Tuple):
        raise CannotCompile("a bound method, a view or a queue is copied")


@outlined
@passes_order_on
def _deep_object(value: Any, memo: Any) -> Any:
    address = address_of(value)
    if address in memo:
        return twin_at(value, memo[address])
    if hasattr(value, "__deepcopy__"):
        twin = value.__deepcopy__(record(Memo, memo))
        _note_twin(memo, value, twin)
        return twin
    twin = blank_twin(value)
    _note_twin(memo, value, twin)
    if isinstance(value, (list, deque, bytearray, Deck)):
        for item in value:
            push(twin, _deep(item, memo))
    elif isinstance(value, dict):
        note_order(value)
        pick(value)
        for position in range(size(value)):
            entry = _deep(item_at(value, position), memo), _deep(value_at(value, position), memo)
            _add_copy(twin, value, position, *entry)
    elif isinstance(value, (set, frozenset)):
        for position in entries_of(value):
            _add_copy(twin, value, position, _deep(item_at(value, position), memo))
    else:
        copy_fields(value, twin, lambda field: _deep(field, memo))
    return twin


def _add_copy(twin: Any, table: Any, position: Any, *entry: Any) -> None:
    if is_mutable(entry[0]):  # Its copy may have another hash.
        twin._insert(*entry)
    else:
        add_entry(twin, code_at(table, position), *entry)


@replaces(dataclasses.replace)
@primitive
def replace(code: Emitter, original: Value, /, **changes: Value) -> Value:
    def each(member: Value) -> Value:
        cls = class_of(code, member)
        if not dataclasses.is_dataclass(cls):
            code.throw(TypeError)
        kept = [
            field.name
            for field in dataclasses.fields(cls)
            if field.init and field.name not in changes
        ]
        return code.call(cls, **{name: code.attribute(member, name) for name in kept}, **changes)

    return code.by_class(original, each)


@replaces(Game.after)
def after(game: Any, *moves: Any) -> Any:
    if game.repetition != "allowed":
        cannot_compile("after() needs the history here", "Use copy.deepcopy(self) and play().")
    twin = copy.deepcopy(game)
    for move in moves:
        if twin.is_over() or move not in twin.legal_moves():
            raise IllegalMove
        twin.play(move)
    return twin
