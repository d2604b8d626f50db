"""Calls of functions under `functools.cache`.

Results of a fixed size are kept in the table's memo, where a new one may replace an old one. Any
other result lies in the arena, which does not outlast the rule, so it is computed afresh.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from plywise.compiler.codegen import hashing
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.lattice import Slot
from plywise.compiler.codegen.layouts import Working
from plywise.compiler.codegen.types import (
    NEVER,
    GameSelf,
    Lazy,
    Type,
    Value,
    heaps_under,
    make_tuple,
    within,
)
from plywise.runtime import abi

_KEY_BYTES = 2 * abi.WORD


def call(code: Emitter, function: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    given = make_tuple([*arguments, *keywords.values()])
    slot: Slot = code.remembered("memo", lambda: Slot(code.unit.symbols))
    kind = slot.read(code.instance)

    def compute() -> Value:
        return code.fit(code.call(function, *arguments, **keywords), slot)

    if _are_values(given.type) and _fits_entry(kind):
        number = code.unit.memos.setdefault((function, *keywords, kind), len(code.unit.memos))
        return _recall(code, number, given, kind, compute)
    result = compute()
    if code.unit.plan is None:  # The kind of the result is not yet known.
        return result
    for instance in code.unit.instances.values():
        if instance.scope.source.function is function and instance in instance.effects.reachable():
            what = f"{function.__name__}() is recursive, and its cache has no native form"
            code.give_up_if("true", what, "Let it take values and return a few numbers.")
    return result


def _are_values(kind: Type) -> bool:
    """Whether the cache knows them by what they hold, and not by their identity."""
    return not any(isinstance(each, GameSelf | Lazy) for each in within(kind)) and all(
        heap.cls is frozenset for heap in heaps_under(kind)
    )


def _fits_entry(kind: Type) -> bool:
    room = abi.MEMO_ENTRY - _KEY_BYTES
    return kind != NEVER and "ptr" not in kind.parts and Working(kind).size <= room


def _recall(
    code: Emitter, number: int, arguments: Value, kind: Type, compute: Callable[[], Value]
) -> Value:
    digest = code.method(arguments, "_digest")
    key = hashing.absorb(code, hashing.as_pair(code, digest), str(number), "0")
    place = code.op(f"and i64 {key[0]}, {abi.MEMO_ENTRIES - 1}")
    entry = code.offset(code.context("memo", "ptr"), place, abi.MEMO_ENTRY)
    stored = code.offset(entry, _KEY_BYTES)
    low, high = (
        code.op(f"icmp eq i64 {word}, {code.load('i64', entry, 'item', n * abi.WORD)}")
        for n, word in enumerate(key)
    )

    def kept() -> Value:
        result = compute()
        if result.type == kind:  # Otherwise the slot has widened, and this is lowered again.
            code.store_parts(result, stored)
            for n, word in enumerate(key):
                code.store("i64", word, entry, "item", n * abi.WORD)
        return result

    return code.branch(code.both(low, high), lambda: code.load_parts(kind, stored), kept)
