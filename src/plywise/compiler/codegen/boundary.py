"""What every rule of the table does first and last, and its access to the engine's buffers."""

from __future__ import annotations

from plywise.compiler.codegen import hashing, integers, pools, recalling, storage
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.functions import has_lazy
from plywise.compiler.codegen.layouts import Working
from plywise.compiler.codegen.signals import TOO_SMALL, Cause, StartAgain, Unreachable
from plywise.compiler.codegen.trail import DRAWS
from plywise.compiler.codegen.types import (
    FLOAT,
    NEVER,
    Tuple,
    Value,
    heaps_under,
    int_between,
    items_of,
    make_tuple,
    natural,
    nesting,
)
from plywise.compiler.codegen.unit import StateAttribute
from plywise.core.contract import Breach
from plywise.runtime import abi
from plywise.support.limits import MAX_MOVES, RANDOM_BITS

_SMALL_STATE = 48


def _loose_attributes(code: Emitter, written_only: bool) -> list[StateAttribute]:
    """Those that this rule needs unpacked, or packed again."""
    unit, plan = code.unit, code.unit.plan
    assert plan is not None
    effects = unit.rule_effects[str(code.instance.rule)]
    loose = {
        name: place for name, place in plan.attributes.items() if place.unpacked_at is not None
    }
    used = [name for name in loose if name in effects.reads | effects.writes]
    if written_only:
        reach = {name: [name, *heaps_under(unit.state[name].type)] for name in used}
        used = [name for name in used if effects.writes.intersection(reach[name])]
    # Attributes that share objects are numbered together.
    return (
        list(loose.values())
        if used and (plan.aliases_at is not None or plan.pools or plan.may_overlap)
        else [loose[name] for name in used]
    )


def _copy_parent(code: Emitter, size: int) -> None:
    """A small state goes a word at a time, which lets the optimiser keep it in registers."""
    if size > _SMALL_STATE:
        is_apart = code.op("icmp ne ptr %state, %parent")
        code.when(is_apart, lambda: code.copy("%state", "%parent", size))
        return
    offsets = range(0, size, abi.WORD)
    words = [code.load("i64", "%parent", "state", offset) for offset in offsets]
    for offset, word in zip(offsets, words, strict=True):
        code.store("i64", word, "%state", "state", offset)


def enter(code: Emitter) -> None:
    plan = code.unit.plan
    if plan is None:
        return
    code.do(f"call void @empty_arena(ptr %context, i64 {plan.reserved})")
    recalling.forget(code)
    if DRAWS in code.unit.rule_effects[str(code.instance.rule)].writes:
        code.set_context("draws", "-1")  # Only `play` goes on to allow them.
    load_parent(code)


def load_parent(code: Emitter) -> None:
    """Make the state that of the parent, if the rule has one, and unpack it."""
    if (plan := code.unit.plan) is None:
        return
    base = code.context("arena_base", "ptr")
    if code.instance.rule in abi.MAKE_STATES:
        _copy_parent(code, plan.size)
    places = _loose_attributes(code, written_only=False)
    if places:
        pools.make_objects(code)
    for place in places:
        value = storage.load(code, place.layout, code.offset("%state", place.offset))
        code.store_parts(value, code.offset(base, place.unpacked_at or 0))
    if places:
        pools.fill_objects(code)


def leave(code: Emitter) -> None:
    places = _loose_attributes(code, written_only=True) if code.unit.plan is not None else []
    if places:
        pools.forget_numbers(code)
        code.packed_arrays = code.stack_space(abi.WORD)
        code.store("ptr", "null", code.packed_arrays, "item")
        for place in places:
            unpacked = code.offset(code.context("arena_base", "ptr"), place.unpacked_at or 0)
            value = storage.load(code, Working(place.layout.type), unpacked)
            storage.store(code, place.layout, value, code.offset("%state", place.offset))
        pools.pack_objects(code)


def setting(code: Emitter, name: Value) -> Value:
    return code.constant(code.unit.settings[code.known(name)])


def given_player(code: Emitter) -> Value:
    return Value(int_between(0, max(code.unit.settings["players"] - 1, 1)), ("%player",))


def given_random(code: Emitter) -> Value:
    return Value(int_between(0, (1 << RANDOM_BITS) - 1), ("%random",))


def given_index(code: Emitter) -> Value:
    return Value(int_between(0, (1 << 62) - 1), ("%index",))


def given_move(code: Emitter) -> Value:
    kind, plan = code.unit.move.read(code.instance), code.unit.plan
    if kind == NEVER:
        raise Unreachable
    return storage.load(code, plan.move if plan else Working(kind), "%move", "output")


def _confined(code: Emitter, value: Value, depth: int) -> Value:
    """Fault if the value nests deeper, and go on with the kinds that do not."""

    def each(member: Value) -> Value:
        kind = member.type
        if nesting(kind) <= depth:
            return member
        if depth == 0 or not isinstance(kind, Tuple):
            code.fault_if("true", TOO_SMALL)
        return make_tuple([_confined(code, item, depth - 1) for item in items_of(member)], kind.cls)

    return value if nesting(value.type) <= depth else code.dispatch(value, each)


def store_move(code: Emitter, move: Value, place: str) -> None:
    if (plan := code.unit.plan) is not None:
        code.clear(place, plan.move_words * abi.WORD)
        storage.store(code, plan.move, move, place, "output")


def put_move(code: Emitter, index: Value, move: Value, odds: Value | None = None) -> None:
    # A dealt card may be kept, and later be part of a move. To types, any move might be kept.
    depth = code.unit.settings["move_nesting"]
    if code.unit.guesses.confine_moves:
        move = _confined(code, move, depth)
    elif nesting(move.type) > depth + 1:
        code.unit.guesses.confine_moves = True
        raise StartAgain
    if code.unit.settings["draws"] and not has_lazy(move.type):
        code.unit.choice.widen(move.type)
    move, plan = code.fit(move, code.unit.move), code.unit.plan

    def write() -> None:
        if plan is not None:
            store_move(code, move, code.offset("%out", index.operand, plan.move_words * abi.WORD))
        if odds is not None:
            code.store(
                "double", odds.operand, code.offset("%odds", index.operand, abi.WORD), "output"
            )

    room = "1" if code.instance.rule == "playout_move" else "%room"
    code.when(code.op(f"icmp slt i64 {code.resize(index, 64)}, {room}"), write)


def put_generated(code: Emitter, moves: Value) -> Value:
    """Gives their number. One that a generator would skip may be written, but is not counted."""
    counter = code.stack_space(abi.WORD)
    code.store("i64", "0", counter, "header")

    def take_if(move: Value, wanted: str = "true") -> None:
        count = code.load("i64", counter, "header")

        def beyond_the_room() -> None:
            code.fault_if(code.op(f"icmp sgt i64 {count}, {MAX_MOVES}"), Cause("raise", Breach))

        fits = code.op(f"icmp slt i64 {count}, %room")
        code.branch(fits, lambda: put_move(code, natural(count), move), beyond_the_room)
        more = code.op(f"add nuw nsw i64 {count}, {code.op(f'zext i1 {wanted} to i64')}")
        code.store("i64", more, counter, "header")

    vars(take_if)["take_if"] = take_if
    code.iterate(moves, take_if)
    return natural(code.load("i64", counter, "header"))


def put_key(code: Emitter, key: Value) -> None:
    for number, word in enumerate(hashing.absorb(code, hashing.as_pair(code, key), "0", "0")):
        code.store("i64", word, "%out", "output", number * abi.WORD)


def put_float(code: Emitter, index: Value, number: Value) -> None:
    place = code.offset("%out", code.resize(integers.plain(code, index), 64), abi.WORD)
    code.store("double", number.operand, place, "output")


def put_mask(code: Emitter, index: Value, mask: Value) -> None:
    place = code.offset("%out", code.resize(integers.plain(code, index), 64), abi.WORD)
    code.store("i64", code.resize(integers.plain(code, mask), 64), place, "output")


def put_input(code: Emitter, place: Value, index: Value, amount: Value) -> None:
    at = code.offset("%out", code.resize(integers.plain(code, place), 64), abi.INPUT.itemsize)
    number = code.op(f"trunc i64 {code.resize(integers.plain(code, index), 64)} to i32")
    code.store("i32", number, at, "output")
    code.store(
        "float",
        code.op(f"fptrunc double {amount.operand} to float"),
        at,
        "output",
        abi.INPUT["index"].itemsize,
    )


def weight(code: Emitter, index: Value) -> Value:
    place = code.offset(
        code.context("weights", "ptr"), code.resize(integers.plain(code, index), 64), abi.WORD
    )
    return Value(FLOAT, (code.load("double", place, "output"),))
