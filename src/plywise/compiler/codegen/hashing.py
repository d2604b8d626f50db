"""128-bit keys: of a state's bytes, and of the words of a value."""

from __future__ import annotations

from functools import partial
from operator import attrgetter
from typing import Any

from plywise.compiler.codegen import integers, storage
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.lattice import Use
from plywise.compiler.codegen.layouts import Choice, Entries, Fields, Layout, Record, Shared
from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.types import (
    WORD,
    Float,
    Int,
    Ref,
    Run,
    Symbol,
    Tuple,
    Type,
    Value,
    heaps_under,
    items_of,
    make_tuple,
    members_of,
)
from plywise.compiler.codegen.unit import Pool, StateAttribute
from plywise.core.game import CHOSEN
from plywise.core.inheritance import left_out_of
from plywise.core.values import freeze
from plywise.runtime import abi
from plywise.runtime.codec import ALIAS_BYTES

# The fractional digits of pi: any irregular words would do.
SEEDS = (0x243F6A8885A308D3, 0x13198A2E03707344)
_SALTS = (0xA4093822299F31D1, 0x082EFA98EC4E6C89, 0x452821E638D01377, 0xBE5466CF34E90C6D)
_STEP = 2 * abi.WORD
_UNROLLED_BYTES = 256

Pair = tuple[str, str]
_START: Pair = (str(SEEDS[0]), str(SEEDS[1]))


def _folded_product(code: Emitter, first: str, second: str) -> str:
    wide = [code.op(f"zext i64 {word} to i128") for word in (first, second)]
    product = code.op(f"mul i128 {wide[0]}, {wide[1]}")
    high = code.op(f"trunc i128 {code.op(f'lshr i128 {product}, 64')} to i64")
    return code.op(f"xor i64 {high}, {code.op(f'trunc i128 {product} to i64')}")


def absorb(code: Emitter, key: Pair, first: str, second: str) -> Pair:
    """Two lanes that share nothing but their input."""

    def lane(own: str, one: str, other: str, salts: tuple[int, ...]) -> str:
        salted = code.op(f"xor i64 {code.op(f'add i64 {own}, {salts[0]}')}, {one}")
        return _folded_product(code, salted, code.op(f"xor i64 {other}, {salts[1]}"))

    return lane(key[0], first, second, _SALTS[:2]), lane(key[1], second, first, _SALTS[2:])


def as_value(key: Pair) -> Value:
    return make_tuple([Value(WORD, (word,)) for word in key])


def as_pair(code: Emitter, key: Value) -> Pair:
    first, second = (code.resize(word, 64) for word in items_of(key))
    return first, second


def absorb_scalar(code: Emitter, key: Value, value: Value) -> Value:
    """A number or a symbol. The second word tells the kinds, and the signs, apart."""
    pair = as_pair(code, key)
    if isinstance(value.type, Symbol):
        return as_value(absorb(code, pair, code.op(f"zext {value.typed} to i64"), "2"))
    if isinstance(value.type, Float):
        return as_value(absorb(code, pair, code.op(f"bitcast {value.typed} to i64"), "3"))
    whole = integers.plain(code, value)
    bits = whole.type.bits + 64
    wide = code.resize(whole, bits)
    words = [
        code.op(f"trunc i{bits} {code.op(f'lshr i{bits} {wide}, {shift}')} to i64")
        for shift in range(0, bits, 64)
    ]
    for first, second in zip(words[::2], [*words[1::2], "0"], strict=False):
        pair = absorb(code, pair, first, second)
    return as_value(pair)


def _has_two_spellings(code: Emitter, kind: Type) -> bool:
    """Whether it may hold one value in two forms, such as 1 and an IntEnum's 1."""
    members = members_of(kind)
    symbols = [
        s for each in members if isinstance(each, Symbol) for s in code.unit.symbols.of(each)
    ]
    plain = [freeze(each) for each in symbols if isinstance(each, int | str)]
    integers = sum(isinstance(each, Int) for each in members)
    integers += any(isinstance(each, int) for each in plain)
    return integers > 1 or len(set(plain)) < len(plain)


def _require_one_spelling(code: Emitter) -> None:
    """A repeat must be seen, and equal positions would have unequal bytes."""
    for name, slot in code.unit.state.items():
        inner = (each.type for heap in heaps_under(slot.type) for each in heap.slots.values())
        waiting = [slot.type, *inner]
        for kind in waiting:
            if _has_two_spellings(code, kind):
                raise CannotCompile(
                    f"self.{name} mixes plain values with enum members or NumPy's, under a "
                    "repetition rule",
                    "Keep to one kind, or write repetition_key().",
                )
            for member in members_of(kind):
                waiting += member.items if isinstance(member, Tuple) else ()
                waiting += [member.item] if isinstance(member, Run) else ()


class _StateHash:
    def __init__(self, code: Emitter, by_order: bool) -> None:
        self.code, self.by_order = code, by_order

    def _is_unordered(self, layout: Layout) -> bool:
        if not isinstance(layout, Entries) or not layout.tagged:
            return False
        assert isinstance(layout.type, Ref)
        heap = layout.type.heap
        return heap.kind == "set" or not self.by_order or Use.ORDERED not in heap.use

    def _is_plain(self, layout: Layout) -> bool:
        """Whether equal values have equal bytes."""
        if isinstance(layout, Entries):
            return not layout.tagged and self._is_plain(layout.entry)
        if isinstance(layout, Record | Choice):
            return all(
                map(self._is_plain, layout.fields if isinstance(layout, Record) else layout.members)
            )
        if isinstance(layout, Fields | Shared):
            return self._is_plain(layout.record if isinstance(layout, Fields) else layout.inner)
        return True

    def _carried(self, key: Pair, limit: str, step: object) -> Pair:
        code = self.code
        variable = (code.unit.scope_key(code.site("key")), "key")
        code.variables[variable] = as_value(key)

        def turn(index: str) -> None:
            assert callable(step)
            code.variables[variable] = as_value(step(as_pair(code, code.read(variable)), index))

        code.count(limit, turn)
        key = as_pair(code, code.read(variable))
        del code.variables[variable]
        return key

    def of_bytes(self, key: Pair, pointer: str, size: int) -> Pair:
        code, start = self.code, 0
        if size > _UNROLLED_BYTES:
            step = lambda key, index: self.of_bytes(key, code.offset(pointer, index, _STEP), _STEP)  # noqa: E731
            key, start = self._carried(key, str(size // _STEP), step), size // _STEP * _STEP
        for at in range(start, size, _STEP):
            words = [
                storage.load_unsigned(
                    code, min(size - each, abi.WORD), code.offset(pointer, each), "state"
                )
                if each < size
                else "0"
                for each in (at, at + abi.WORD)
            ]
            key = absorb(code, key, *words)
        return key

    def of(self, key: Pair, layout: Layout, pointer: str) -> Pair:
        code = self.code
        if self._is_plain(layout):
            return self.of_bytes(key, pointer, layout.size)
        if isinstance(layout, Record):
            start = 0
            for field, at in zip(layout.fields, layout.offsets, strict=False):
                if not self._is_plain(field):
                    key = self.of_bytes(key, code.offset(pointer, start), at - start)
                    key, start = self.of(key, field, code.offset(pointer, at)), at + field.size
            return self.of_bytes(key, code.offset(pointer, start), layout.size - start)
        if isinstance(layout, Fields | Shared):
            width, inner = (
                (layout.mask_width, layout.record)
                if isinstance(layout, Fields)
                else (ALIAS_BYTES, layout.inner)
            )
            return self.of(self.of_bytes(key, pointer, width), inner, code.offset(pointer, width))
        if isinstance(layout, Choice):
            key = self.of_bytes(key, pointer, 1)

            def member(inner: Layout) -> Value:
                return as_value(self.of(key, inner, code.offset(pointer, 1)))

            cases = [([tag], partial(member, inner)) for tag, inner in enumerate(layout.members)]
            return as_pair(code, code.switch("i8", code.load("i8", pointer, "state"), cases))
        assert isinstance(layout, Entries)
        return self._of_entries(key, layout, pointer)

    def _of_entries(self, key: Pair, layout: Entries, pointer: str) -> Pair:
        code, data = self.code, self.code.offset(pointer, layout.data_offset)
        length = storage.stored_length(code, layout, pointer)

        def add(total: Pair, index: str) -> Pair:
            entry = code.offset(data, index, layout.entry.size)
            if not self._is_unordered(layout):
                return self.of(total, layout.entry, entry)
            own = absorb(code, self.of(_START, layout.entry, entry), "0", "0")
            return code.op(f"add i64 {total[0]}, {own[0]}"), code.op(
                f"add i64 {total[1]}, {own[1]}"
            )

        return absorb(code, absorb(code, key, length, "0"), *self._carried(_START, length, add))


def hash_added(code: Emitter, key: Value, hook: Value) -> Value:
    """A key of the game's own, with what a subclass has added to the state."""
    cls: Any = type(code.unit.game)
    pair, plan, name = as_pair(code, key), code.unit.plan, code.known(hook)
    if plan and (added := sorted(left_out_of(cls, name) & plan.attributes.keys())):
        hasher = _StateHash(code, by_order=name == "key")
        parts: list[StateAttribute | Pool] = [plan.attributes[each] for each in added]
        for part in (*parts, *plan.pools.values()):
            pair = hasher.of(pair, part.layout, code.offset("%state", part.offset))
    return as_value(pair)


def hash_open_position(code: Emitter) -> Value:
    """Of a simultaneous game's state, without the round's moves."""
    key, plan = _START, code.unit.plan
    if plan is not None:
        _require_one_spelling(code)
        if plan.pools or plan.aliases_at is not None:
            raise CannotCompile("objects of the position are shared", "Write observe().")
        for name, part in plan.attributes.items():
            if name != CHOSEN:
                place = code.offset("%state", part.offset)
                key = _StateHash(code, by_order=False).of(key, part.layout, place)
    return as_value(key)


def hash_state(code: Emitter, by_order: Value) -> Value:
    """With `by_order`, dicts whose order may affect play differ if their order does."""
    key, plan = _START, code.unit.plan
    if plan is not None:
        if not code.known(by_order):
            _require_one_spelling(code)
        parts: list[StateAttribute | Pool] = [*plan.attributes.values(), *plan.pools.values()]
        state = Record(None, tuple(part.layout for part in sorted(parts, key=attrgetter("offset"))))
        key = _StateHash(code, code.known(by_order)).of(key, state, "%state")
    return as_value(key)
