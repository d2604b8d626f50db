"""The raw operations on sets and dicts that have a domain: masks, and indexes by place."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from plywise.compiler.codegen import integers
from plywise.compiler.codegen.domains import Domain, are_distinct, is_plain_tuple, leaves
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.layouts import Entries, Header
from plywise.compiler.codegen.scopes import Exits
from plywise.compiler.codegen.signals import Cause
from plywise.compiler.codegen.types import (
    NEVER,
    Bool,
    Int,
    Ref,
    Symbol,
    Tuple,
    Value,
    boolean,
    int_between,
    items_of,
    split,
)
from plywise.runtime import abi

OUTSIDE = Cause("outside")
_POSITION = int_between(-1, 1 << 16)


def domain_of(code: Emitter, table: Value) -> Domain | None:
    if not isinstance(table.type, Ref) or table.type.heap.kind not in ("set", "dict"):
        return None
    table.type.heap.slot("item").read(code.instance)
    domain: Domain | None = table.type.heap.domain
    return domain


def is_mask(code: Emitter, table: Value) -> bool:
    return domain_of(code, table) is not None and table.type.heap.kind == "set"


def _domain(code: Emitter, table: Value) -> Domain:
    domain = domain_of(code, table)
    assert domain is not None
    return domain


# Keys


def can_place(code: Emitter, table: Value, key: Value) -> bool:
    """Whether the key equals one of the domain only if it has the same parts."""

    def is_alike(own: Any, kind: Any) -> bool:
        if isinstance(own, Tuple):
            is_as_long = is_plain_tuple(kind) and len(kind.items) == len(own.items)
            return is_as_long and all(map(is_alike, own.items, kind.items))
        if isinstance(own, Symbol):
            symbols = code.unit.symbols
            return isinstance(kind, Symbol) and are_distinct(symbols.of(own) + symbols.of(kind))
        return isinstance(kind, Bool) or (isinstance(kind, Int) and kind.magnitude < 64)

    domain = domain_of(code, table)
    return domain is not None and is_alike(domain.kind, key.type)


def _rank(code: Emitter, axis: Any, part: Value) -> str:
    """Along the axis. It is as long as the axis, or more, if the part is not on it."""
    if isinstance(axis, range):
        return code.op(f"sub i64 {code.resize(integers.plain(code, part), 64)}, {axis.start}")
    ranks = {number: rank for rank, number in enumerate(axis)}
    usual = ranks.get(min(part.type.members), len(axis))
    table = [
        ranks.get(number, len(axis)) if number in part.type.members else usual
        for number in range(max(part.type.members) + 1)
    ]
    return code.look_up(table, code.op(f"zext i32 {part.operand} to i64"))


def _place(code: Emitter, domain: Domain, key: Value) -> tuple[str, str]:
    """A place that is safe to read, and whether it is the key's."""
    place, is_inside = "0", "true"
    for axis, part in zip(domain.axes, split(tuple(leaves(key.type)), key.parts), strict=True):
        rank = _rank(code, axis, part)
        if isinstance(axis, range) or not part.type.members <= set(axis):
            is_inside = code.both(is_inside, code.op(f"icmp ult i64 {rank}, {len(axis)}"))
        place = code.op(f"add i64 {code.op(f'mul i64 {place}, {len(axis)}')}, {rank}")
    place = code.select(is_inside, "i64", place, "0")
    if domain.chosen:
        none = len(domain.chosen)
        corners = itertools.product(*domain.axes)
        place = code.look_up([domain.places.get(corner, none) for corner in corners], place)
        is_inside = code.both(is_inside, code.op(f"icmp ult i64 {place}, {none}"))
        place = code.select(is_inside, "i64", place, "0")
    return place, is_inside


def _place_for(code: Emitter, table: Value, key: Value) -> str:
    """Of a key that is being stored."""
    key, domain = code.fit(key, table.type.heap.slot("item")), _domain(code, table)
    # If storing it has widened the type, this pass is void.
    place, is_inside = _place(code, domain, key) if can_place(code, table, key) else ("0", "false")
    code.fault_if(code.op(f"xor i1 {is_inside}, true"), OUTSIDE)
    return place


def key_at(code: Emitter, table: Value, place: str) -> Value:
    domain, kind = _domain(code, table), table.type.heap.slot("item").type
    if [leaf.parts for leaf in leaves(kind)] != [leaf.parts for leaf in leaves(domain.kind)]:
        return code.load_parts(kind, table.operand)  # The type has widened: this pass is void.
    parts = []
    for number, axis in enumerate(domain.axes):
        low = axis.start if isinstance(axis, range) else 0
        is_place = len(domain.axes) == 1 and isinstance(axis, range)
        part = place if is_place else code.look_up([k[number] - low for k in domain.keys], place)
        is_int = isinstance(axis, range)
        parts.append(code.op(f"add i64 {part}, {low}" if is_int else f"trunc i64 {part} to i32"))
    return Value(kind, tuple(parts))


# Sets


class Mask:
    def __init__(self, code: Emitter, table: Value) -> None:
        self.code, self.domain, heap = code, _domain(code, table), table.type.heap
        self.start = table.operand if heap.resident else code.offset(table.operand, Header.FIELDS)
        self.memory = "state" if heap.resident else "mask"
        self.part = "i64" if self.domain.words == 1 else f"<{self.domain.words} x i64>"
        code.note_read(heap)

    def load(self) -> str:
        return self.code.load(self.part, self.start, self.memory)

    def store(self, words: str) -> None:
        self.code.store(self.part, words, self.start, self.memory)

    def word_and_bit(self, place: str) -> tuple[str, str]:
        code = self.code
        word = "0" if self.domain.words == 1 else code.op(f"lshr i64 {place}, 6")
        bit = code.op(f"shl i64 1, {code.op(f'and i64 {place}, 63')}")
        return code.offset(self.start, word, abi.WORD), bit

    def folded(self, how: str, words: str) -> str:
        if self.domain.words == 1:
            return words
        name = f"llvm.vector.reduce.{how}.v{self.domain.words}i64"
        return self.code.intrinsic("i64", name, f"{self.part} {words}")

    def is_empty(self, words: str) -> str:
        return self.code.op(f"icmp eq i64 {self.folded('or', words)}, 0")

    def count(self) -> str:
        lanes = "" if self.domain.words == 1 else f"v{self.domain.words}"
        given = f"{self.part} {self.load()}"
        return self.folded("add", self.code.intrinsic(self.part, f"llvm.ctpop.{lanes}i64", given))

    def without(self, words: str, other: str) -> str:
        shared = self.code.op(f"and {self.part} {words}, {other}")
        return self.code.op(f"xor {self.part} {words}, {shared}")


def are_masks(code: Emitter, *tables: Value) -> Value:
    """Over one domain."""
    domains = [domain_of(code, table) if is_mask(code, table) else None for table in tables]
    return code.constant(all(each and each is domains[0] for each in domains))


def set_bit(code: Emitter, table: Value, key: Value) -> None:
    mask = Mask(code, table)
    at, bit = mask.word_and_bit(_place_for(code, table, key))
    word = code.op(f"or i64 {code.load('i64', at, mask.memory)}, {bit}")
    code.store("i64", word, at, mask.memory)


def clear_bit(code: Emitter, table: Value, place: Value) -> None:
    mask = Mask(code, table)
    at, bit = mask.word_and_bit(code.resize(place, 64))
    others = code.op(f"xor i64 {bit}, -1")
    code.store(
        "i64", code.op(f"and i64 {code.load('i64', at, mask.memory)}, {others}"), at, mask.memory
    )


def add_bits(code: Emitter, result: Value, source: Value, other: Value, shared: Value) -> None:
    """Those of `source` that `other` has, or those that it lacks. It may be `None`."""
    if (kind := source.type.heap.slot("item").read(code.instance)) != NEVER:
        result.type.heap.slot("item").widen(kind)
    mask, words = Mask(code, result), Mask(code, source).load()
    if code.known(other) is not None:
        both = code.op(f"and {mask.part} {words}, {Mask(code, other).load()}")
        words = code.select(code.truth(shared), mask.part, both, mask.without(words, both))
    mask.store(code.op(f"or {mask.part} {mask.load()}, {words}"))


def has_bits(code: Emitter, table: Value, other: Value, shared: Value) -> Value:
    """Whether `table` has any that `other` has, or any that it lacks."""
    mask, theirs = Mask(code, table), Mask(code, other).load()
    both = code.op(f"and {mask.part} {mask.load()}, {theirs}")
    words = both if code.known(shared) else mask.without(mask.load(), both)
    return boolean(code.negate(mask.is_empty(words)))


class SetBits:
    """The places of a mask's keys, to loop over."""

    _fields = ("table",)


def over_bits(code: Emitter, bits: Value, consume: Callable[[Value], None]) -> None:
    mask, cursor = Mask(code, items_of(bits)[0]), code.stack_space(2 * abi.WORD)
    words, before, exits = mask.domain.words, mask.load(), Exits()

    def go_to(word: str) -> None:
        left = code.load("i64", code.offset(mask.start, word, abi.WORD), mask.memory)
        code.store("i64", left, cursor, "item")
        code.store("i64", word, cursor, "item", abi.WORD)

    def skip_empty_words(found: Exits) -> None:
        code.leave_unless(code.op(f"icmp eq i64 {code.load('i64', cursor, 'item')}, 0"), found)
        word = code.op(f"add i64 {code.load('i64', cursor, 'item', abi.WORD)}, 1")
        code.leave_unless(code.op(f"icmp ult i64 {word}, {words}"), exits)
        go_to(word)

    def turn(_: str) -> None:
        found: Exits = []
        code.loop(lambda _: skip_empty_words(found))
        code.merge(found)
        left, word = (code.load("i64", cursor, "item", at) for at in (0, abi.WORD))
        rest = code.op(f"and i64 {left}, {code.op(f'add i64 {left}, -1')}")
        code.store("i64", rest, cursor, "item")
        bit = code.intrinsic("i64", "llvm.cttz.i64", f"i64 {left}", "i1 1")
        place = code.op(f"or i64 {code.op(f'shl i64 {word}, 6')}, {bit}")
        consume(Value(int_between(0, 1 << 40), (place,)))
        changes = code.op(f"xor {mask.part} {mask.load()}, {before}")
        what = "a set is changed during a loop over it"
        code.give_up_if(code.negate(mask.is_empty(changes)), what, "Loop over a copy.")

    go_to("0")
    code.loop(turn, is_source=True)
    code.merge(exits)


# Dicts. A byte at each place has the position of its entry plus one, or 0.


def _index(code: Emitter, table: Value) -> tuple[str, str]:
    code.note_read(heap := table.type.heap)
    if isinstance(heap.resident, Entries):
        return code.offset(table.operand, heap.resident.length_width), "state"
    return code.load("ptr", table.operand, "data", Header.TAGS), "mask"


def index_entry(code: Emitter, table: Value, key: Value, position: Value) -> None:
    index, memory = _index(code, table)
    byte = code.op(f"trunc i64 {code.op(f'add i64 {code.resize(position, 64)}, 1')} to i8")
    code.store("i8", byte, code.offset(index, _place_for(code, table, key)), memory)


# Both


def find_by_place(code: Emitter, table: Value, key: Value) -> Value:
    """The key's position, or -1. In a mask, a position is a place."""
    place, is_inside = _place(code, _domain(code, table), key)
    if is_mask(code, table):
        mask = Mask(code, table)
        at, bit = mask.word_and_bit(place)
        own = code.op(f"and i64 {code.load('i64', at, mask.memory)}, {bit}")
        is_inside = code.both(is_inside, code.op(f"icmp ne i64 {own}, 0"))
        place = code.op(f"and i64 {place}, {_bound(mask.domain)}")
    else:
        index, memory = _index(code, table)
        byte = code.load("i8", code.offset(index, place), memory)
        place = code.op(f"sub i64 {code.op(f'zext i8 {byte} to i64')}, 1")
    return Value(_POSITION, (code.select(is_inside, "i64", place, "-1"),))


def _bound(domain: Domain) -> int:
    """Masking by this tells the optimiser that a place is not negative."""
    return (1 << len(domain.keys).bit_length()) - 1


def clear_places(code: Emitter, table: Value) -> None:
    if is_mask(code, table):
        Mask(code, table).store("zeroinitializer")
    else:
        code.clear(_index(code, table)[0], len(_domain(code, table).keys))
