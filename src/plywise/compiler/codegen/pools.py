"""Unpacking and packing objects that refer to each other, such as a piece and its owner.

Each such class has a pool in the state, and a reference is a number in it. Objects are numbered
in the order that packing meets them, so equal positions have equal bytes.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from plywise.compiler.codegen import storage
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.scopes import Exits
from plywise.compiler.codegen.types import Value
from plywise.compiler.codegen.unit import Pool
from plywise.runtime import abi


def _pools(code: Emitter) -> list[Pool]:
    assert code.unit.plan is not None
    return list(code.unit.plan.pools.values())


def _address_slot(code: Emitter, pool: Pool, index: str) -> str:
    addresses = storage.pool_addresses(code, pool.layout.type.heap)
    return code.offset(code.offset(addresses, abi.WORD), index, abi.WORD)


def _entry(code: Emitter, pool: Pool, index: str) -> str:
    return code.offset(
        code.offset("%state", pool.offset + pool.layout.data_offset), index, pool.layout.entry.size
    )


def _stored_count(code: Emitter, pool: Pool) -> str:
    return storage.stored_length(code, pool.layout, code.offset("%state", pool.offset))


def _each_stored(code: Emitter, emit: Callable[[Pool, str], None]) -> None:
    for pool in _pools(code):
        code.count(_stored_count(code, pool), partial(emit, pool))


def make_objects(code: Emitter) -> None:
    """Empty, so that whatever is unpacked next can point to them."""

    def make(pool: Pool, index: str) -> None:
        code.store(
            "ptr",
            storage.new_object(code, pool.layout.type.heap),
            _address_slot(code, pool, index),
            "item",
        )

    _each_stored(code, make)


def fill_objects(code: Emitter) -> None:
    def fill(pool: Pool, index: str) -> None:
        fields: Any = pool.layout.entry.fields[0]
        target = code.load("ptr", _address_slot(code, pool, index), "item")
        storage.unpack_fields(code, fields, _entry(code, pool, index), target, "state")

    _each_stored(code, fill)


def forget_numbers(code: Emitter) -> None:
    for pool in _pools(code):
        code.store("i64", "0", storage.pool_addresses(code, pool.layout.type.heap), "item")
        code.clear(code.offset("%state", pool.offset), pool.layout.size)


def pack_objects(code: Emitter) -> None:
    """Packing one object may number more, in any pool, so go round until none is waiting."""

    def is_waiting(pool: Pool) -> str:
        numbered = code.load("i64", storage.pool_addresses(code, pool.layout.type.heap), "item")
        return code.op(f"icmp ult i64 {_stored_count(code, pool)}, {numbered}")

    def pack_next(pool: Pool, exits: Exits, _: str) -> None:
        code.leave_unless(is_waiting(pool), exits)
        layout, index = pool.layout, _stored_count(code, pool)
        count_at = code.offset("%state", pool.offset)
        storage.store_unsigned(
            code, layout.length_width, code.op(f"add i64 {index}, 1"), count_at, "state"
        )
        thing = Value(layout.type, (code.load("ptr", _address_slot(code, pool, index), "item"),))
        storage.pack_contents(
            code, layout.entry.fields[0], thing, _entry(code, pool, index), "state"
        )

    finished: Exits = []

    def one_round(_: str) -> None:
        waiting = "false"
        for pool in _pools(code):
            waiting = code.either(waiting, is_waiting(pool))
        code.leave_unless(waiting, finished)
        for pool in _pools(code):
            drained: Exits = []
            code.loop(partial(pack_next, pool, drained))
            code.merge(drained)

    code.loop(one_round)
    code.merge(finished)
