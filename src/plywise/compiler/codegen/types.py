"""The types of compiled values.

A value is a type and a flat list of LLVM operands, its parts. Tuples and unions live in
registers; only lists, sets, dicts, objects, arrays and runs point to memory.
"""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

if TYPE_CHECKING:
    from plywise.compiler.codegen.lattice import Heap
    from plywise.compiler.codegen.scopes import Scope
    from plywise.compiler.codegen.source import Source

T = TypeVar("T")


class cached_property(Generic[T]):  # noqa: N801
    """The standard one takes a lock in Python 3.11, which is a tenth of the time to compile."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value


@dataclass(frozen=True)
class Type:
    @cached_property
    def parts(self) -> tuple[str, ...]:
        """The LLVM type of each part."""
        return ()

    @cached_property
    def family(self) -> str:
        """Types of one family join into one; different families make a union."""
        return type(self).__name__

    def __getstate__(self) -> dict[str, Any]:
        """A family holds ids, which are those of one process."""
        return {name: value for name, value in vars(self).items() if name != "family"}


@dataclass(frozen=True)
class Never(Type):
    """No value: the items of a list that nothing has been added to."""


@dataclass(frozen=True)
class GameSelf(Type):
    """The position itself. Every function is given its address, so it needs no part."""


@dataclass(frozen=True)
class Number(Type):
    dtype: str | None = None
    """The dtype of a NumPy scalar, whose arithmetic differs from Python's."""

    @cached_property
    def family(self) -> str:
        return f"{type(self).__name__}:{self.dtype}"


@dataclass(frozen=True)
class Bool(Number):
    @cached_property
    def parts(self) -> tuple[str, ...]:
        return ("i1",)


@dataclass(frozen=True)
class Float(Number):
    """Held as a double. A float32 is rounded after every operation."""

    @cached_property
    def parts(self) -> tuple[str, ...]:
        return ("double",)


@dataclass(frozen=True)
class Int(Number):
    """An integer within known bounds, which decide its width and which checks it needs."""

    low: int = -(1 << 63)
    high: int = (1 << 63) - 1

    @cached_property
    def magnitude(self) -> int:
        return max(max(self.high, 0).bit_length(), max(-self.low - 1, 0).bit_length())

    @cached_property
    def bits(self) -> int:
        needed = self.magnitude + (self.low < 0)
        return max(64, -(-needed // 64) * 64)

    @cached_property
    def unsigned(self) -> bool:
        """Whether the top bit is a value bit, as in a 64-bit bitboard."""
        return self.magnitude == self.bits

    @cached_property
    def parts(self) -> tuple[str, ...]:
        return (f"i{self.bits}",)

    def holds(self, other: Int) -> bool:
        return self.low <= other.low and other.high <= self.high


@dataclass(frozen=True)
class Symbol(Type):
    """One of a known set of Python objects: `None`, strings, enum members, functions, classes."""

    members: frozenset[int]
    strings: frozenset[int] = frozenset()
    """The members that are plain strings."""

    @cached_property
    def parts(self) -> tuple[str, ...]:
        return ("i32",)


@dataclass(frozen=True)
class Tuple(Type):
    """A tuple of known length. `cls` may also be a NamedTuple, `range` or `slice`."""

    items: tuple[Type, ...]
    cls: type = tuple

    @cached_property
    def parts(self) -> tuple[str, ...]:
        return tuple(part for item in self.items for part in item.parts)

    @cached_property
    def family(self) -> str:
        return f"Tuple:{len(self.items)}:{self.cls.__name__}:{id(self.cls)}"


@dataclass(frozen=True)
class Run(Type):
    """A tuple or a string of any length: an address and a count. A letter is a `Symbol`."""

    item: Type
    cls: type

    @cached_property
    def parts(self) -> tuple[str, ...]:
        return ("ptr", "i64")

    @cached_property
    def family(self) -> str:
        return f"Run:{self.cls.__name__}"


@dataclass(frozen=True, eq=False)
class Ref(Type):
    """A list, set, dict or object."""

    origin: Heap

    @property
    def heap(self) -> Heap:
        return self.origin.root()

    @cached_property
    def parts(self) -> tuple[str, ...]:
        return ("ptr",)

    @cached_property
    def family(self) -> str:
        heap = self.origin
        return f"Ref:{heap.cls.__name__}:{id(heap.cls)}:{heap.flavour!r}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ref) and self.family == other.family and self.heap is other.heap

    def __hash__(self) -> int:
        return hash(self.family)


class Caveat(enum.Flag):
    """What may be so of NumPy's array, and does not show in the native one."""

    NONE = 0
    READ_ONLY = enum.auto()
    NOT_BY_ROWS = enum.auto()
    """Its cells lie in another order, or with gaps. New native arrays always lie by rows."""


@dataclass(frozen=True, eq=False)
class Array(Ref):
    """A NumPy array or a view of one: an address, then its shape, then its strides in items."""

    dtype: str
    ndim: int
    caveats: Caveat = Caveat.NONE

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Array) and self.caveats == other.caveats and super().__eq__(other)

    __hash__ = Ref.__hash__

    @cached_property
    def parts(self) -> tuple[str, ...]:
        return ("ptr",) + ("i64",) * (2 * self.ndim)

    @cached_property
    def family(self) -> str:
        return f"Array:{self.dtype}:{self.ndim}"


@dataclass(frozen=True)
class Lazy(Type):
    """A closure or a generator. It is inlined where it is used, so it has no parts."""

    source: Source
    scope: Scope
    """A generator's own variables; for a closure, its defaults, inside the scope it closes over."""
    is_generator: bool

    @cached_property
    def family(self) -> str:
        return f"Lazy:{self.scope.key}"


@dataclass(frozen=True)
class Union(Type):
    """A tag, then the parts of every member. Only the tagged member's parts mean anything."""

    members: tuple[Type, ...]

    @cached_property
    def parts(self) -> tuple[str, ...]:
        return ("i8", *(part for member in self.members for part in member.parts))


class Value(NamedTuple):
    type: Any
    parts: tuple[str, ...]

    @property
    def operand(self) -> str:
        return self.parts[0]

    @property
    def typed(self) -> str:
        """The first part as an instruction's operand, such as `i64 %5`."""
        return f"{self.type.parts[0]} {self.parts[0]}"


NEVER, GAME, BOOL, FLOAT, INT = Never(), GameSelf(), Bool(), Float(), Int()
NATURAL = Int(None, 0)
WORD = Int(None, 0, (1 << 64) - 1)
TRUE, FALSE = Value(BOOL, ("true",)), Value(BOOL, ("false",))


@lru_cache(maxsize=4096)
def int_between(low: int, high: int) -> Int:
    return Int(None, low, high)


@lru_cache(maxsize=4096, typed=True)
def integer(number: int, dtype: str | None = None) -> Value:
    return Value(Int(dtype, number, number), (str(number),))


def natural(operand: str) -> Value:
    return Value(NATURAL, (operand,))


def boolean(operand: str) -> Value:
    return Value(BOOL, (operand,))


def make_tuple(items: list[Value] | tuple[Value, ...], cls: type = tuple) -> Value:
    parts = tuple(part for item in items for part in item.parts)
    return Value(Tuple(tuple(item.type for item in items), cls), parts)


def split(kinds: tuple[Type, ...], parts: tuple[str, ...]) -> list[Value]:
    values, start = [], 0
    for kind in kinds:
        values.append(Value(kind, parts[start : start + len(kind.parts)]))
        start += len(kind.parts)
    return values


def items_of(value: Value) -> list[Value]:
    """The items of a `Tuple`."""
    return split(value.type.items, value.parts)


def members_of(kind: Type) -> tuple[Type, ...]:
    if isinstance(kind, Union):
        return kind.members
    return () if kind == NEVER else (kind,)


def within(kind: Type) -> Iterator[Type]:
    """The type and all that it holds by value, without following references."""
    yield kind
    inner = kind.items if isinstance(kind, Tuple) else ()
    inner = kind.members if isinstance(kind, Union) else inner
    for each in (kind.item,) if isinstance(kind, Run) else inner:
        yield from within(each)


def nesting(kind: Type) -> int:
    """How many tuples deep it goes."""
    if isinstance(kind, Tuple | Run) and not is_text(kind):
        return 1 + max(
            map(nesting, kind.items if isinstance(kind, Tuple) else [kind.item]), default=0
        )
    return max(map(nesting, kind.members)) if isinstance(kind, Union) else 0


def heaps_in(kind: Type) -> list[Heap]:
    return [each.heap for each in within(kind) if isinstance(each, Ref)]


def heaps_under(kind: Type, interned_too: bool = True) -> list[Heap]:
    """Every heap that can be reached from a value of the type."""
    found: list[Heap] = []
    kinds = [kind]
    for each in kinds:
        for heap in heaps_in(each):
            if heap not in found and (interned_too or not heap.interned):
                found.append(heap)
                kinds += [slot.type for slot in heap.slots.values()]
    return found


def is_tuple(kind: Type) -> bool:
    return isinstance(kind, Tuple | Run) and issubclass(kind.cls, tuple)


def is_text(kind: Type) -> bool:
    return isinstance(kind, Run) and kind.cls is str
