"""Values: constants, conversions, and running code for each type that a value may have."""

from __future__ import annotations

import ast
import enum
import itertools
import math
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Final

import numpy as np

from plywise.compiler.codegen import ir
from plywise.compiler.codegen.flow import Flow
from plywise.compiler.codegen.ir import Edge
from plywise.compiler.codegen.lattice import Slot, join_all
from plywise.compiler.codegen.layouts import Working
from plywise.compiler.codegen.scopes import Variable
from plywise.compiler.codegen.signals import TOO_SMALL, CannotCompile, Unreachable
from plywise.compiler.codegen.trail import Deed
from plywise.compiler.codegen.types import (
    NEVER,
    Bool,
    Float,
    Int,
    Lazy,
    Ref,
    Run,
    Symbol,
    Tuple,
    Type,
    Union,
    Value,
    int_between,
    integer,
    is_text,
    items_of,
    make_tuple,
    members_of,
    split,
    within,
)
from plywise.compiler.codegen.unit import Effects, Instance, Place
from plywise.compiler.shapes import MAX_TUPLE, MISSING
from plywise.runtime import abi
from plywise.runtime.codec import from_fields

_FEWEST_ROWS = 16
"""With fewer, a branch for each lets the code that follows fold."""
_MAX_COMBINATIONS = 4096
_WORDS = (1, "B"), (2, "H"), (abi.WORD, "Q")


class _Unknown(enum.Enum):
    UNKNOWN = enum.auto()


UNKNOWN: Final = _Unknown.UNKNOWN


class Emitter(Flow):
    """Operations build on this. `Lowering` supplies the methods that recurse into Python code."""

    def expression(self, node: ast.expr) -> Value:
        raise NotImplementedError

    def statements(self, nodes: Sequence[ast.stmt]) -> None:
        raise NotImplementedError

    def call(self, callee: Any, /, *arguments: Value, **keywords: Value) -> Value:
        """Call a value, or a Python function."""
        raise NotImplementedError

    def method(self, receiver: Value, name: str, /, *arguments: Value, **keywords: Value) -> Value:
        raise NotImplementedError

    def attribute(self, owner: Value, name: str) -> Value:
        raise NotImplementedError

    def iterate(self, iterable: Value, consume: Callable[[Value], None]) -> None:
        raise NotImplementedError

    def truth(self, value: Value) -> str:
        raise NotImplementedError

    def assign(self, target: ast.expr, value: Value) -> None:
        raise NotImplementedError

    def test(self, node: ast.expr) -> tuple[Edge | None, Edge | None]:
        """The paths on which a condition is true and false."""
        raise NotImplementedError

    def bring_up_to_date(self, callee: Instance) -> None:
        raise NotImplementedError

    # Constants

    def constant(self, thing: Any, owner: str | None = None) -> Value:
        if type(thing) is int and thing.bit_length() < 64:
            return integer(thing)
        known = self.unit.symbol_values.get(id(thing))
        if known is None:
            kind = self.unit.constant_types.type_of(thing, owner)
            known = Value(kind, self.unit.constants.parts(thing, kind))
            if isinstance(kind, Symbol) and self.known(known) is thing:
                self.unit.symbol_values[id(thing)] = known
        return known

    def known(self, value: Value) -> Any:
        """The Python object that the value always is, or `UNKNOWN`."""
        kind, parts = value
        if isinstance(kind, Symbol):
            single = len(kind.members) == 1
            return self.unit.symbols.objects[next(iter(kind.members))] if single else UNKNOWN
        if isinstance(kind, Int):
            number: Any = kind.low if kind.low == kind.high else UNKNOWN
        elif isinstance(kind, Bool):
            number = {"true": True, "false": False}.get(parts[0], UNKNOWN)
        elif isinstance(kind, Float):
            number = ir.parse_float(parts[0]) if parts[0].startswith("0x") else UNKNOWN
        elif isinstance(kind, Tuple):
            items = [self.known(item) for item in items_of(value)]
            is_view = not issubclass(kind.cls, tuple | range | slice | complex)
            if is_view or any(item is UNKNOWN for item in items):
                return UNKNOWN
            return from_fields(kind.cls, items)
        elif isinstance(kind, Ref | Run):
            constants = self.unit.constants
            thing = constants.objects.get(parts[0], UNKNOWN)
            # A slice or a view may start where the constant does.
            return thing if thing is UNKNOWN or constants.parts(thing, kind) == parts else UNKNOWN
        else:
            return UNKNOWN
        return np.dtype(kind.dtype).type(number) if kind.dtype and number is not UNKNOWN else number

    def needs_known(self, value: Value, what: str) -> Any:
        thing = self.known(value)
        if thing is UNKNOWN:
            raise CannotCompile(f"{what} is not a constant", "Write it out.")
        return thing

    def tabulate(self, function: Callable[..., Any], *values: Value) -> Value | None:
        """Run a pure function now on every combination of constants and symbols, if few."""
        options = []
        for value in values:
            if isinstance(value.type, Symbol):
                options.append(self.unit.symbols.of(value.type))
            elif (thing := self.known(value)) is not UNKNOWN:
                options.append([thing])
            else:
                return None
        if math.prod(map(len, options)) > _MAX_COMBINATIONS:
            return None
        outcomes: list[Any] = []
        for combination in itertools.product(*options):
            try:
                with np.errstate(all="ignore"):
                    result = function(*combination)
            except CannotCompile:
                raise
            except Exception as error:
                outcomes.append(type(error))
            else:
                outcomes.append((result,))
        varying = [
            value for value, choices in zip(values, options, strict=True) if len(choices) > 1
        ]
        if len(varying) == 1 and _are_int_rows(outcomes):
            return self._row_for(varying[0], outcomes)
        outcomes = [
            self.constant(each[0]) if isinstance(each, tuple) else each for each in outcomes
        ]
        index = "0"
        for value, choices in zip(values, options, strict=True):
            if len(choices) > 1:
                ranks = {number: rank for rank, number in enumerate(sorted(value.type.members))}
                rank = self.look_up(
                    [ranks.get(n, 0) for n in range(max(ranks) + 1)], self._id(value)
                )
                scaled = self.op(f"mul i64 {index}, {len(choices)}")
                index = self.op(f"add i64 {scaled}, {rank}")
        return self._choose(outcomes, index)

    def _row_for(self, symbol: Value, outcomes: list[Any]) -> Value:
        """A tuple of ints, such as a move's squares, from a table for each of its items."""
        by_id = dict(zip(sorted(symbol.type.members), outcomes, strict=True))
        usual, index = next(each for each in outcomes if isinstance(each, tuple)), self._id(symbol)
        outcomes, items = [by_id.get(number, usual) for number in range(max(by_id) + 1)], []
        self._raise_errors(outcomes, index)
        for column in zip(
            *((each if isinstance(each, tuple) else usual)[0] for each in outcomes), strict=True
        ):
            kind = int_between(min(column), max(column))
            numbers = [each % (1 << 64) for each in column]
            items.append(
                integer(kind.low)
                if kind.low == kind.high
                else Value(kind, (self.look_up(numbers, index),))
            )
        return make_tuple(items)

    def _raise_errors(self, outcomes: list[Any], index: str) -> None:
        for error in dict.fromkeys(each for each in outcomes if isinstance(each, type)):
            raised = self.look_up([int(each is error) for each in outcomes], index)
            self.raise_if("true" if raised == "1" else self.op(f"icmp ne i64 {raised}, 0"), error)

    def _id(self, symbol: Value) -> str:
        return self.op(f"zext i32 {symbol.operand} to i64")

    def look_up(self, numbers: Sequence[int], index: str) -> str:
        if len(set(numbers)) == 1:
            return str(numbers[0])
        width, letter = next(each for each in _WORDS if max(numbers) < 1 << 8 * each[0])
        table = self.unit.constants.table(struct.pack(f"<{len(numbers)}{letter}", *numbers))
        word = self.load(f"i{8 * width}", self.offset(table, index, width), "item")
        return word if width == abi.WORD else self.op(f"zext i{8 * width} {word} to i64")

    def _choose(self, outcomes: list[Any], index: str) -> Value:
        """One of a list of constant values and exception classes."""
        self._raise_errors(outcomes, index)
        values = [each for each in outcomes if isinstance(each, Value)]
        if not values:
            raise Unreachable
        if all(value == values[0] for value in values):
            return values[0]
        kind = join_all(self.unit.symbols, dict.fromkeys(value.type for value in values))
        if kind.parts in (("i64",), ("i32",), ("i1",)):
            operands = [
                (each if isinstance(each, Value) else values[0]).operand for each in outcomes
            ]
            numbers = [int({"true": "1", "false": "0"}.get(text, text)) for text in operands]
            word = self.look_up([number % (1 << 64) for number in numbers], index)
            narrow = (
                word if kind.parts == ("i64",) else self.op(f"trunc i64 {word} to {kind.parts[0]}")
            )
            return Value(kind, (narrow,))
        groups: dict[Value, list[int]] = {}
        for position, each in enumerate(outcomes):
            if isinstance(each, Value):
                groups.setdefault(each, []).append(position)
        return self.switch("i64", index, [(keys, partial(_same, v)) for v, keys in groups.items()])

    # Unions

    def dispatch(self, value: Value, emit: Callable[[Value], Value | None]) -> Value:
        """Emit code for each member of a union.

        Some may never arrive here, such as a `None` that an earlier test has ruled out, so a
        member that cannot be compiled only gives up if it does.
        """
        if not isinstance(value.type, Union):
            return emit(value) or self.none
        members = split(value.type.members, value.parts[1:])
        return self._tolerant("i8", value.operand, [([n], m) for n, m in enumerate(members)], emit)

    def dispatch_symbol(
        self, value: Value, emit: Callable[[Value], Value | None], key: Callable[[Any], Any] = id
    ) -> Value:
        """Emit code for each member of a symbol, or for each group of them."""
        if len(value.type.members) == 1:
            return emit(value) or self.none
        symbols = self.unit.symbols
        groups: dict[Any, list[int]] = {}
        for number in sorted(value.type.members):
            groups.setdefault(key(symbols.objects[number]), []).append(number)
        cases = [
            (group, Value(symbols.subset(group), value.parts if group[1:] else (str(group[0]),)))
            for group in groups.values()
        ]
        return self._tolerant("i32", value.operand, cases, emit)

    def by_class(self, value: Value, emit: Callable[[Value], Value | None]) -> Value:
        """Emit code for each Python class that the value may have."""

        def each(member: Value) -> Value | None:
            if isinstance(member.type, Symbol) and len(member.type.members) > 1:
                return self.dispatch_symbol(member, emit, type)
            return emit(member)

        return self.dispatch(value, each)

    def _tolerant(
        self,
        part: str,
        operand: str,
        cases: list[tuple[list[int], Value]],
        emit: Callable[[Value], Value | None],
    ) -> Value:
        if len(cases) == 1:
            return emit(cases[0][1]) or self.none
        refusals: list[CannotCompile] = []
        finished: list[Value] = []
        frame, node = self.frame, self.node

        def attempt(member: Value) -> Value | None:
            start, self.block = self.block, self.new_block()
            start.end = f"br label %{self.block.label}"
            try:
                result = emit(member)
            except CannotCompile as refusal:
                self.frame, self.node, self.block = frame, node, start
                refusals.append(refusal)
                self.give_up_if("true", refusal.what, refusal.rewrite)
                raise Unreachable from None
            finished.append(member)
            return result

        try:
            return self.switch(part, operand, [(keys, partial(attempt, m)) for keys, m in cases])
        except Unreachable:
            if refusals and not finished:
                raise refusals[0] from None
            raise

    def narrow(self, value: Value, keep: Callable[[Type], Type | None]) -> Value:
        """The value on a path where it is known to be one of fewer members."""
        if isinstance(value.type, Union):
            members = split(value.type.members, value.parts[1:])
        else:
            members = [value]
        kept = [(n, Value(kind, m.parts)) for n, m in enumerate(members) if (kind := keep(m.type))]
        if not kept:
            raise Unreachable
        if len(kept) == 1:
            return kept[0][1]
        if [member for _, member in kept] == members:
            return value
        tag = "0"
        for new, (old, _) in enumerate(kept):
            tag = self.select(self.op(f"icmp eq i8 {value.operand}, {old}"), "i8", str(new), tag)
        kind = Union(tuple(member.type for _, member in kept))
        return Value(kind, (tag, *(part for _, member in kept for part in member.parts)))

    def without(self, value: Value, thing: object) -> Value:
        """The value on a path where it is not this symbol."""
        symbols = self.unit.symbols

        def keep(kind: Type) -> Type | None:
            if not isinstance(kind, Symbol):
                return kind
            rest = kind.members - {symbols.number(thing)}
            return symbols.subset(rest) if rest else None

        return self.narrow(value, keep)

    def is_symbol(self, value: Value, thing: object) -> str:
        kind, parts = value
        if not isinstance(kind, (Union, Symbol)):
            return "false"
        number = self.unit.symbols.number(thing)
        if isinstance(kind, Union):
            for tag, member in enumerate(split(kind.members, parts[1:])):
                if isinstance(member.type, Symbol) and number in member.type.members:
                    tagged = self.op(f"icmp eq i8 {parts[0]}, {tag}")
                    return self.both(tagged, self.is_symbol(member, thing))
        if not isinstance(kind, Symbol) or number not in kind.members:
            return "false"
        return "true" if len(kind.members) == 1 else self.op(f"icmp eq i32 {parts[0]}, {number}")

    def present(self, value: Value, error: type[Exception]) -> Value:
        """Raise if a variable or an attribute has no value."""
        absent = self.is_symbol(value, MISSING)
        if absent == "false":
            return value
        self.raise_if(absent, error)
        return self.without(value, MISSING)

    # Conversions

    def resize(self, value: Value, bits: int) -> str:
        """An integer's operand in another width, modulo that width."""
        kind = value.type
        if kind.low == kind.high:
            return str((kind.low + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1))
        if bits == kind.bits:
            return value.operand
        how = "trunc" if bits < kind.bits else "zext" if kind.low >= 0 else "sext"
        return self.op(f"{how} {value.typed} to i{bits}")

    def convert(self, value: Value, kind: Type) -> Value:
        """The same value, as a type that its own has been joined into."""
        own = value.type
        if own == kind:
            return value
        if isinstance(own, Union):
            if isinstance(kind, Union) and _families(own) == _families(kind) and _alike(own, kind):
                return Value(kind, value.parts)
            converted = self.dispatch(value, lambda member: self.convert(member, kind))
            return Value(kind, converted.parts)
        if isinstance(own, Symbol) and own.strings and any(map(is_text, members_of(kind))):
            if own.strings != own.members:
                return self.by_class(value, lambda group: self.convert(group, kind))
            value = self.as_text(value)
            return self.convert(value, kind)
        if isinstance(kind, Union):
            return self._inject(value, kind)
        if isinstance(kind, Int):
            return Value(kind, (self.resize(value, kind.bits),))
        if isinstance(kind, Tuple):
            pairs = zip(items_of(value), kind.items, strict=True)
            return Value(kind, tuple(p for item, to in pairs for p in self.convert(item, to).parts))
        if isinstance(kind, Run):
            return self._as_run(value, kind)
        return Value(kind, value.parts)

    def _inject(self, value: Value, union: Union) -> Value:
        families = _families(union)
        family = value.type.family if value.type.family in families else "Run:tuple"
        tag = families.index(family)
        parts = [str(tag)]
        for number, member in enumerate(union.members):
            parts += (
                self.convert(value, member).parts if number == tag else map(ir.zero, member.parts)
            )
        return Value(union, tuple(parts))

    def _as_run(self, value: Value, kind: Run) -> Value:
        if isinstance(value.type, Run) and _alike(value.type.item, kind.item):
            return Value(kind, value.parts)
        if (thing := self.known(value)) is not UNKNOWN:
            key = ("run", value.parts, value.type)
            thing = self.instance.memory.setdefault(key, kind.cls(thing))
            return Value(kind, self.unit.constants.parts(thing, kind))
        stride = Working(kind.item).size
        if isinstance(value.type, Tuple):
            items = items_of(value)
            data = self.allocate(stride * len(items))
            for position, item in enumerate(items):
                self.store_parts(
                    self.convert(item, kind.item), self.offset(data, position * stride)
                )
            return Value(kind, (data, str(len(items))))
        old, length = value.parts
        data = self.allocate(self.op(f"mul i64 {length}, {stride}"))

        def move(index: str) -> None:
            source = self.offset(old, index, Working(value.type.item).size)
            item = self.convert(self.load_parts(value.type.item, source), kind.item)
            self.store_parts(item, self.offset(data, index, stride))

        self.count(length, move)
        return Value(kind, (data, length))

    def as_run(self, value: Value) -> Value:
        """A tuple or a string in the form that can be indexed by a variable."""
        if isinstance(value.type, Tuple):
            return self._as_run(value, Run(join_all(self.unit.symbols, value.type.items), tuple))
        return self.as_text(value) if isinstance(value.type, Symbol) else value

    def as_text(self, value: Value) -> Value:
        """String symbols as a run of letters."""
        symbols = self.unit.symbols
        strings = dict(zip(sorted(value.type.members), symbols.of(value.type), strict=True))
        spellings = {n: str.__str__(text) for n, text in strings.items()}
        kind = symbols.text_type(spellings.values())
        if len(strings) == 1:
            return Value(kind, self.unit.constants.parts(next(iter(spellings.values())), kind))
        ordered = [spellings.get(number, "") for number in range(max(strings) + 1)]
        letters = [symbols.number(letter) for text in ordered for letter in text]
        table = self.unit.constants.table(struct.pack(f"<{len(letters)}i", *letters))
        starts = [0, *itertools.accumulate(map(len, ordered))]
        data = self.offset(table, self.look_up(starts, self._id(value)), 4)
        # Gaps take a real length, so that strings of one length need no table.
        lengths = [len(spellings.get(n, spellings[max(strings)])) for n in range(len(ordered))]
        return Value(kind, (data, self.look_up(lengths, self._id(value))))

    # Memory

    def allocate(self, size: int | str) -> str:
        """Room in the arena, which is emptied when the next rule is called."""
        if isinstance(size, int):
            size = -(-size // abi.WORD) * abi.WORD
        else:
            size = self.op(f"and i64 {self.op(f'add i64 {size}, 7')}, -8")
        start = self.op(f"call ptr @allocate(ptr %context, i64 {size})")
        self.fault_if(self.op(f"icmp eq ptr {start}, null"), abi.Fault.ARENA_FULL)
        return start

    def load_parts(self, kind: Type, pointer: str) -> Value:
        if kind == NEVER:
            raise Unreachable
        places = zip(kind.parts, Working(kind).offsets, strict=False)
        return Value(kind, tuple(self.load(part, pointer, "item", at) for part, at in places))

    def store_parts(self, value: Value, pointer: str) -> None:
        offsets = Working(value.type).offsets
        for part, operand, at in zip(value.type.parts, value.parts, offsets, strict=False):
            self.store(part, operand, pointer, "item", at)

    def fit(self, value: Value, slot: Slot) -> Value:
        """Widen a slot of the heap or the state to hold the value, and convert the value to it."""
        if any(isinstance(each, Lazy) for each in within(value.type)):
            raise CannotCompile(
                "a generator or an inner function is stored in a container or an attribute",
                "Store list(...) of it, or a function defined at the top of the module.",
            )
        if isinstance(value.type, Union) and slot.is_profiled and not self.unit.guesses.roominess:
            value = self._without_strays(value, slot)
        slot.widen(value.type)
        return self.convert(value, slot.read(self.instance))

    def _without_strays(self, value: Value, slot: Slot) -> Value:
        """To types, any move might be kept where a dealt card is. Other kinds of move fault."""
        held = {kind.family for kind in members_of(slot.read(self.instance))}
        moves = members_of(self.unit.move.read(self.instance))
        strays = {kind.family for kind in moves if isinstance(kind, Tuple | Ref)} - held
        if not held.intersection(_families(value.type)) or "Run:tuple" in held:
            return value
        for tag, family in enumerate(_families(value.type)):
            if family in strays:
                self.fault_if(self.op(f"icmp eq i8 {value.operand}, {tag}"), TOO_SMALL)
        return self.narrow(value, lambda kind: None if kind.family in strays else kind)

    @contextmanager
    def recording(self) -> Iterator[Effects]:
        """What the code emitted inside reads, writes and calls."""
        self.recorders.append(effects := Effects())
        try:
            yield effects
        finally:
            self.recorders.remove(effects)

    def note_read(self, place: Place) -> None:
        self.note(Deed.READ, place)
        for effects in self.recorders:
            effects.reads.add(place)

    def note_write(self, place: Place) -> None:
        self.note(Deed.WRITE, place)
        for effects in self.recorders:
            effects.writes.add(place)

    def note_variable(self, variable: Variable, is_bound: bool = False) -> None:
        for effects in self.recorders:
            (effects.variables_bound if is_bound else effects.variables_read).add(variable)

    def intrinsic(self, result: str, name: str, *typed_operands: str) -> str:
        """Call an LLVM intrinsic or a pure function of the C library."""
        kinds = ", ".join(operand.rpartition(" ")[0] for operand in typed_operands)
        pure = "" if name.startswith("llvm.") else " nounwind willreturn memory(none)"
        self.unit.declarations[f"declare {result} @{name}({kinds}){pure}"] = None
        return self.op(f"call {result} @{name}({', '.join(typed_operands)})")


def _same(value: Value) -> Value:
    return value


def _families(union: Union) -> list[str]:
    return [member.family for member in union.members]


def _alike(narrow: Any, wide: Any) -> bool:
    """Whether a value's parts mean the same in a wider type."""
    if narrow == NEVER:
        return True
    if narrow.family != wide.family or narrow.parts != wide.parts:
        return False
    if isinstance(narrow, Run):
        return _alike(narrow.item, wide.item)
    if isinstance(narrow, Tuple | Union):
        inner = [
            getattr(kind, "items", None) or getattr(kind, "members", ()) for kind in (narrow, wide)
        ]
        return len(inner[0]) == len(inner[1]) and all(map(_alike, *inner))
    return True


def _are_int_rows(outcomes: list[Any]) -> bool:
    """Whether all that are no errors are plain tuples of as many small ints."""
    rows = [each[0] for each in outcomes if isinstance(each, tuple)]
    if len(rows) < _FEWEST_ROWS or any(
        type(row) is not tuple or len(row) != len(rows[0]) for row in rows
    ):
        return False
    return len(rows[0]) <= MAX_TUPLE and all(
        type(item) is int and item.bit_length() < 63 for row in rows for item in row
    )
