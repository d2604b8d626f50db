"""Not running a function again for an answer that it has given.

A function of a few small numbers that reads nothing of the position, such as a cell's neighbours,
fills a table as it is called. A method such as `winner()` keeps its last result until the rule
ends, if that rule changes nothing that the method reads.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from plywise.compiler.codegen import ir, storage
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.lattice import Heap, Use
from plywise.compiler.codegen.layouts import Header, Working, working_entry
from plywise.compiler.codegen.origins import is_library
from plywise.compiler.codegen.trail import Deed
from plywise.compiler.codegen.types import (
    GAME,
    NEVER,
    Array,
    Bool,
    Int,
    Ref,
    Symbol,
    Tuple,
    Type,
    Value,
    heaps_under,
    items_of,
    make_tuple,
    natural,
    within,
)
from plywise.compiler.codegen.unit import Effects, Instance, Place, Recalls, Unit
from plywise.runtime import abi

_MOST_KEPT, _KEPT_SLOT = 8, 64
KEPT_BYTES = _MOST_KEPT * _KEPT_SLOT
"""At the start of the arena, for each kept method: whose result it holds, then that result."""
_OFF, _EMPTY, _THE_GAME = "0", "1", "2"
_MOST_TABLES, _INDEX_BITS, _FEWEST_BITS, _RESULT_BYTES = 16, 14, 3, 256
_ENTRY_BYTES = abi.WORD + _RESULT_BYTES
"""In a table: 0 until it is filled, then 1 more than its length, followed by the result."""


def choose(unit: Unit, rules: dict[str, Instance]) -> Recalls:
    state: set[Place] = {*unit.state, *unit.heaps_of_state()}
    reached = {name: rule.effects.reachable() for name, rule in rules.items()}
    live = dict.fromkeys(each for instances in reached.values() for each in instances)
    costly = [each for each in live if _is_costly(each)]
    tabled = [each for each in costly if _suits_a_table(each, state)][:_MOST_TABLES]
    keepers = {
        method: {
            name
            for name, rule in rules.items()
            if method in reached[name] and _repeats(rule, method) and _holds(rule, method, state)
        }
        for method in costly
        if method not in tabled and _takes_only_self(method)
    }
    kept = [method for method, names in keepers.items() if names][:_MOST_KEPT]
    by_rule = {
        name: {method: name in keepers[method] for method in kept if method in reached[name]}
        for name in rules
    }
    return Recalls(tabled, kept, by_rule)


def _is_costly(instance: Instance) -> bool:
    """Anything with no loop is as quick to work out as to look up."""
    below = instance.effects.reachable()
    is_plain = not instance.outputs and instance.scope.parent is None and instance not in below
    is_users = not is_library(instance.scope.source.function) and instance.result.type != NEVER
    return is_plain and is_users and any(map(_has_loop, [instance, *below]))


def _has_loop(instance: Instance) -> bool:
    return ir.SHORT_LOOP in instance.text or ir.UNROLLED_LOOP in instance.text


# Tables


def _bits_of(kinds: list[Type]) -> list[int] | None:
    """The share of a table's index for each argument. Larger ones are not looked up."""
    if not kinds or not all(isinstance(kind, Int | Bool | Symbol) for kind in kinds):
        return None
    own = [
        max(k.members).bit_length() if isinstance(k, Symbol) else int(isinstance(k, Bool))
        for k in kinds
    ]
    ints = sum(isinstance(kind, Int) for kind in kinds)
    each = (_INDEX_BITS - sum(own)) // max(ints, 1)
    is_wide = any(isinstance(kind, Int) and kind.magnitude > 63 for kind in kinds)  # A bitboard.
    if each < _FEWEST_BITS * bool(ints) or is_wide:
        return None
    return [each if isinstance(kind, Int) else bits for kind, bits in zip(kinds, own, strict=True)]


def _suits_a_table(instance: Instance, state: set[Place]) -> bool:
    effects, result = instance.effects.with_callees(), instance.result.type
    kinds = [kind for slot in instance.parameters.values() for kind in within(slot.type)]
    leaves = [kind for kind in kinds if kind != GAME and not isinstance(kind, Tuple)]
    if state & (effects.reads | effects.writes) or _bits_of(leaves) is None:
        return False
    if not isinstance(result, Ref):
        return "ptr" not in result.parts and Working(result).size <= _RESULT_BYTES
    heap = result.heap
    if isinstance(result, Array) or Use.CONSTANT in heap.use or heap.cls is not list:
        return False
    return "ptr" not in heap.slot("item").type.parts and 0 < _stride(heap) <= _RESULT_BYTES


def _stride(heap: Heap) -> int:
    return working_entry(heap).size


def _leaves(value: Value) -> list[Value]:
    if isinstance(value.type, Tuple):
        return [leaf for item in items_of(value) for leaf in _leaves(item)]
    return [] if value.type == GAME else [value]


def _entry_for(code: Emitter, callee: Instance, arguments: list[Value]) -> tuple[str, str]:
    """Its address, and whether that may be used."""
    leaves, index, excess = _leaves(make_tuple(arguments)), "0", "0"
    for leaf, bits in zip(leaves, _bits_of([leaf.type for leaf in leaves]) or (), strict=True):
        word = leaf.operand if leaf.type.parts[0] == "i64" else code.op(f"zext {leaf.typed} to i64")
        excess = code.op(f"or i64 {excess}, {code.op(f'lshr i64 {word}, {bits}')}")
        index = code.op(f"or i64 {code.op(f'shl i64 {index}, {bits}')}, {word}")
    # Where a loop is unrolled, the arguments may turn out constant, and then so is the result.
    folds = code.intrinsic("i1", "llvm.is.constant.i64", f"i64 {index}")
    number = code.unit.memos.setdefault(callee, len(code.unit.memos))
    start = abi.MEMO_ENTRIES * abi.MEMO_ENTRY + number * abi.TABLE_BYTES
    entry = code.offset(code.offset(code.context("memo", "ptr"), start), index, _ENTRY_BYTES)
    return entry, code.both(code.op(f"icmp eq i64 {excess}, 0"), code.negate(folds))


def _from_table(
    code: Emitter, callee: Instance, arguments: list[Value], compute: Callable[[], Value]
) -> Value:
    kind = callee.result.read(code.instance)
    entry, is_usable = _entry_for(code, callee, arguments)
    stored = code.offset(entry, abi.WORD)
    mark = code.branch(
        is_usable, lambda: natural(code.load("i64", entry, "kept")), lambda: natural("0")
    ).operand

    def recalled() -> Value:
        if not isinstance(kind, Ref):
            return code.load_parts(kind, stored)
        room, length = _RESULT_BYTES // _stride(kind.heap), code.op(f"sub i64 {mark}, 1")
        header = storage.new_container(code, kind.heap, room, length)
        size = code.op(f"mul i64 {length}, {_stride(kind.heap)}")
        code.copy(code.load("ptr", header, "data", Header.DATA), stored, size)
        return Value(kind, (header,))

    def computed() -> Value:
        result, length, size = compute(), "0", "0"
        if isinstance(kind, Ref):
            length = code.load("i64", result.operand, "header", Header.LENGTH)
            size = code.op(f"mul i64 {length}, {_stride(kind.heap)}")

        def keep() -> None:
            if isinstance(kind, Ref):
                code.copy(stored, code.load("ptr", result.operand, "data", Header.DATA), size)
            else:
                code.store_parts(result, stored)
            code.store("i64", code.op(f"add i64 {length}, 1"), entry, "kept")

        code.when(code.both(is_usable, code.op(f"icmp ule i64 {size}, {_RESULT_BYTES}")), keep)
        return result

    return code.branch(code.op(f"icmp ne i64 {mark}, 0"), recalled, computed)


# Kept results


def _takes_only_self(instance: Instance) -> bool:
    kinds = [slot.type for slot in instance.parameters.values()]
    is_object = len(kinds) == 1 and isinstance(kinds[0], Ref) and kinds[0].heap.kind == "object"
    fits = Working(instance.result.type).size <= _KEPT_SLOT - abi.WORD
    return fits and (is_object or kinds == [GAME])


def _repeats(rule: Instance, method: Instance) -> bool:
    """Whether the rule may call it twice. A call from a function with a loop may."""
    counts: dict[Instance, float] = {method: 1}

    def calls(caller: Instance) -> float:
        if caller not in counts:
            counts[caller] = math.inf  # Until it is known, which only recursion sees.
            times = 2 if caller.rule is None and _has_loop(caller) else 1
            counts[caller] = times * sum(map(calls, caller.calls))
        return counts[caller]

    return calls(rule) > 1


def _holds(rule: Instance, method: Instance, state: set[Place]) -> bool:
    """Whether its result stays true, and stays as it is, for the rest of the rule."""
    others = [rule]
    for each in others:
        others += [c for c in each.effects.callees if c is not method and c not in others]
    changed = Effects(writes={place for each in others for place in each.effects.writes})
    own, given = method.effects.with_callees(), next(iter(method.parameters.values())).type
    made, inputs = heaps_under(method.result.type), {*state, *heaps_under(given)}
    steps = (step for each in others for step in each.trail.steps if step.deed is Deed.MAKE)
    built = {step.place.root() for step in steps if step.place.kind == "object"}
    return not (
        own.writes & inputs
        or built & own.reads  # What an `__init__` sets does not count as written.
        or changed.with_callees().writes & {*own.reads, *made}
        or any(Use.IDENTITY in heap.use for heap in made)
        or (rule.rule in abi.MAKE_STATES and state.intersection(made))
    )


def _slot_of(code: Emitter, method: Instance) -> str:
    number = code.unit.recalls.kept.index(method)
    return code.offset(code.context("arena_base", "ptr"), number * _KEPT_SLOT)


def forget(code: Emitter) -> None:
    """As a rule starts."""
    for method, keeps in code.unit.recalls.by_rule[str(code.instance.rule)].items():
        code.store("i64", _EMPTY if keeps else _OFF, _slot_of(code, method), "kept")


def _kept(code: Emitter, method: Instance, owner: Value, compute: Callable[[], Value]) -> Value:
    kind, slot = method.result.read(code.instance), _slot_of(code, method)
    places = list(zip(kind.parts, Working(kind).offsets, strict=False))
    key = code.op(f"ptrtoint ptr {owner.operand} to i64") if owner.parts else _THE_GAME
    held = code.load("i64", slot, "kept")

    def recalled() -> Value:
        return Value(kind, tuple(code.load(p, slot, "kept", abi.WORD + at) for p, at in places))

    def computed() -> Value:
        result = compute()

        def keep() -> None:
            code.store("i64", key, slot, "kept")
            for (part, at), operand in zip(places, result.parts, strict=True):
                code.store(part, operand, slot, "kept", abi.WORD + at)

        code.when(code.op(f"icmp ne i64 {held}, {_OFF}"), keep)
        return result

    return code.branch(code.op(f"icmp eq i64 {held}, {key}"), recalled, computed)


def call(
    code: Emitter, callee: Instance, arguments: list[Value], compute: Callable[[], Value]
) -> Value:
    if callee in code.unit.recalls.tabled:
        return _from_table(code, callee, arguments, compute)
    if callee in code.unit.recalls.kept:
        return _kept(code, callee, arguments[0], compute)
    return compute()
