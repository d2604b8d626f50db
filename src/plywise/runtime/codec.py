"""Python objects to the bytes of a state or a move, and back.

A form says how one value lies in those bytes. Forms are plain data, and this file needs only the
standard library, so a cached program and an exported bot both use it without the compiler.
"""

from __future__ import annotations

import struct
import types
from collections import defaultdict, deque
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from plywise.core.values import (
    attributes,
    clone,
    is_array,
    is_atom,
    is_numpy_scalar,
    is_plain_object,
)
from plywise.runtime import buckets

TAG_BYTES, ALIAS_BYTES, POOL_NUMBER_BYTES = 2, 4, 2
_INT_CODES = {1: "Bb", 2: "Hh", 4: "Ii", 8: "Qq"}
_DEEPEST = 12
_FACTORIES: dict[Any, Any] = {}


class DoesNotFit(Exception):
    """A value is of another type, or larger, than its form allows."""


def fields_of(thing: Any) -> tuple[Any, ...]:
    """The items of a tuple, or of what is held as one."""
    if isinstance(thing, complex):
        return thing.real, thing.imag
    return thing if isinstance(thing, tuple) else (thing.start, thing.stop, thing.step)


def from_fields(cls: Any, fields: list[Any]) -> Any:
    """A named tuple's own `__new__` has had its say already."""
    return tuple.__new__(cls, fields) if issubclass(cls, tuple) else cls(*fields)


def flavour_of(container: Any) -> Any:
    """What tells containers of one class apart, other than their items."""
    if isinstance(container, deque):
        return container.maxlen
    factory = container.default_factory if isinstance(container, defaultdict) else None
    if isinstance(factory, types.FunctionType) and not (
        factory.__closure__ or factory.__defaults__
    ):
        # A lambda in `__init__` is a new object for each game, but always does the same.
        return _FACTORIES.setdefault((factory.__code__, id(factory.__globals__)), factory)
    return factory


def symbol_key(thing: object) -> object:
    if isinstance(thing, str | bytes):
        plain = str(thing) if isinstance(thing, str) and is_numpy_scalar(thing) else thing
        return type(plain), plain
    return id(thing)


def exact(thing: Any, depth: int = 0) -> Any:
    """Equal only for values that no rule could tell apart, unless by `is`."""
    cls = type(thing)
    if is_atom(thing):
        return cls, repr(thing) if isinstance(thing, float | complex) else thing
    if depth > _DEEPEST:
        raise DoesNotFit
    if isinstance(thing, set | frozenset):
        return cls, frozenset(exact(item, depth + 1) for item in thing)
    if isinstance(thing, tuple | list | deque | dict):
        items = thing.items() if isinstance(thing, dict) else thing
    elif is_plain_object(thing):
        items = sorted(attributes(thing).items())
    else:
        raise DoesNotFit
    return cls, flavour_of(thing), *(exact(item, depth + 1) for item in items)


class Bytes:
    """Those of one state or move, and what is known so far of the objects in them."""

    def __init__(self, data: Any, game: object = None) -> None:
        self.data, self.game = data, game
        self.places: dict[int, Any] = {}
        """Each mutable object's place by its id when writing, and the reverse when reading."""
        self.pools: dict[int, dict[int, Any]] = defaultdict(dict)
        """The same for the numbers in each pool."""

    def put(self, number: int, at: int, width: int, signed: bool = False) -> None:
        try:
            self.data[at : at + width] = number.to_bytes(width, "little", signed=signed)
        except OverflowError:
            raise DoesNotFit from None

    def get(self, at: int, width: int, signed: bool = False) -> int:
        return int.from_bytes(self.data[at : at + width], "little", signed=signed)

    def write(self, form: Form, thing: Any, at: int) -> None:
        if not form.takes(thing, self.game):
            raise DoesNotFit
        form.write(self, thing, at)


@dataclass(repr=False)
class Form:
    """By itself, that of a place that nothing has ever been put in."""

    def takes(self, thing: Any, game: object) -> bool:
        """Going by the thing's outside alone."""
        return False

    def write(self, out: Bytes, thing: Any, at: int) -> None:
        pass

    def read(self, source: Bytes, at: int) -> Any:
        return source.game


Places = tuple[tuple[int, Form], ...]
"""Forms side by side, each with its offset."""


@dataclass(repr=False)
class TheGame(Form):
    def takes(self, thing: Any, game: object) -> bool:
        return thing is game and thing is not None


@dataclass(repr=False)
class Number(Form):
    cls: Any
    """Python's or NumPy's."""
    width: int
    signed: bool
    bounds: tuple[int, int] | None
    """A float has none."""

    def takes(self, thing: Any, game: object) -> bool:
        if type(thing) is self.cls:
            return True
        return is_numpy_scalar(thing) and self.cls.__module__ == "numpy" and thing.dtype == self.cls

    def write(self, out: Bytes, thing: Any, at: int) -> None:
        if self.bounds is None:
            struct.pack_into("<d", out.data, at, thing)
        elif self.bounds[0] <= (number := int(thing)) <= self.bounds[1]:
            out.put(number, at, self.width, self.signed)
        else:
            raise DoesNotFit

    def read(self, source: Bytes, at: int) -> Any:
        if self.bounds is None:
            return self.cls(struct.unpack_from("<d", source.data, at)[0])
        return self.cls(source.get(at, self.width, self.signed))


@dataclass(repr=False)
class Symbol(Form):
    things: dict[int, Any]
    width: int

    @cached_property
    def _numbers(self) -> dict[object, int]:
        return {symbol_key(thing): number for number, thing in self.things.items()}

    def __reduce__(self) -> Any:
        return Symbol, (self.things, self.width)

    def takes(self, thing: Any, game: object) -> bool:
        return symbol_key(thing) in self._numbers

    def write(self, out: Bytes, thing: Any, at: int) -> None:
        out.put(self._numbers[symbol_key(thing)], at, self.width)

    def read(self, source: Bytes, at: int) -> Any:
        return self.things.get(source.get(at, self.width))


@dataclass(repr=False)
class Choice(Form):
    """A byte for the tag, then whichever member it names."""

    members: tuple[Form, ...]

    def takes(self, thing: Any, game: object) -> bool:
        return True

    def write(self, out: Bytes, thing: Any, at: int) -> None:
        for tag, member in enumerate(self.members):
            if member.takes(thing, out.game):
                out.data[at] = tag
                return member.write(out, thing, at + 1)
        raise DoesNotFit

    def read(self, source: Bytes, at: int) -> Any:
        return self.members[source.data[at]].read(source, at + 1)


@dataclass(repr=False)
class Record(Form):
    cls: Any
    fields: Places

    def takes(self, thing: Any, game: object) -> bool:
        return type(thing) is self.cls and len(fields_of(thing)) == len(self.fields)

    def write(self, out: Bytes, thing: Any, at: int) -> None:
        for (offset, field), item in zip(self.fields, fields_of(thing), strict=True):
            out.write(field, item, at + offset)

    def read(self, source: Bytes, at: int) -> Any:
        items = [field.read(source, at + offset) for offset, field in self.fields]
        return from_fields(self.cls, items)


@dataclass(repr=False)
class Keys:
    """A few values that are known by number."""

    things: dict[int, Any]

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return {exact(thing): number for number, thing in self.things.items()}

    def __reduce__(self) -> Any:
        return Keys, (self.things,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Keys) and self._numbers == other._numbers

    def number(self, thing: Any) -> int:
        if (number := self._numbers.get(exact(thing))) is None:
            raise DoesNotFit
        return number


@dataclass(repr=False)
class Interned(Form):
    cls: Any
    things: Keys
    width: int

    def takes(self, thing: Any, game: object) -> bool:
        return type(thing) is self.cls

    def write(self, out: Bytes, thing: Any, at: int) -> None:
        out.put(self.things.number(thing), at, self.width)

    def read(self, source: Bytes, at: int) -> Any:
        return clone(self.things.things[source.get(at, self.width)])


@dataclass(repr=False)
class Bits(Form):
    """A set, with a bit for each key that it could have."""

    cls: Any
    keys: Keys
    width: int

    def takes(self, thing: Any, game: object) -> bool:
        return type(thing) is self.cls

    def write(self, out: Bytes, thing: Any, at: int) -> None:
        out.put(sum(1 << self.keys.number(key) for key in thing), at, self.width)

    def read(self, source: Bytes, at: int) -> Any:
        mask = source.get(at, self.width)
        return self.cls(key for place, key in self.keys.things.items() if mask >> place & 1)


@dataclass(repr=False)
class Entries(Form):
    """Its length, unless that is fixed; a set's or a dict's tags; then the entries."""

    cls: Any
    flavour: Any
    columns: Places
    entry_size: int
    capacity: int
    length_width: int
    data_offset: int
    keys: Keys | None = None
    """If so, in place of tags there is a byte for each: the position of its entry plus one."""

    def takes(self, thing: Any, game: object) -> bool:
        if self.cls is str:
            return type(thing) is str or (isinstance(thing, str) and is_numpy_scalar(thing))
        return type(thing) is self.cls and self.flavour in (flavour_of(thing), ...)

    def write(self, out: Bytes, thing: Any, at: int) -> None:
        if len(thing) > self.capacity or (not self.length_width and len(thing) < self.capacity):
            raise DoesNotFit
        if self.length_width:
            out.put(len(thing), at, self.length_width)
        if type(thing) in (list, tuple) and self._packs_at_once(out, thing, at):
            return
        rows = list(thing.items() if isinstance(thing, dict) else zip(thing))
        if isinstance(thing, set | frozenset):
            rows.sort(key=lambda row: buckets.bucket(row[0]))  # The same in every process.
        for position, row in enumerate(rows):
            start = at + self.data_offset + position * self.entry_size
            for (offset, column), item in zip(self.columns, row, strict=True):
                out.write(column, item, start + offset)
            if self.keys:
                out.data[at + self.length_width + self.keys.number(row[0])] = position + 1
            elif self.data_offset > self.length_width:
                tag = buckets.bucket(row[0]) >> buckets.TAG_SHIFT
                out.put(tag, at + self.length_width + position * TAG_BYTES, TAG_BYTES)

    def _packs_at_once(self, out: Bytes, items: Any, at: int) -> bool:
        """A row of plain ints, which is most of most boards."""
        form = self.columns[0][1]
        if not isinstance(form, Number) or form.cls is not int or form.width not in _INT_CODES:
            return False
        low, high = form.bounds or (0, 0)
        if set(map(type, items)) != {int} or min(items) < low or max(items) > high:
            return False
        code = _INT_CODES[form.width][form.signed]
        try:
            struct.pack_into(f"<{len(items)}{code}", out.data, at + self.data_offset, *items)
        except struct.error:
            raise DoesNotFit from None
        return True

    def read(self, source: Bytes, at: int) -> Any:
        length = source.get(at, self.length_width) if self.length_width else self.capacity
        starts = (at + self.data_offset + n * self.entry_size for n in range(length))
        rows: Any = [[form.read(source, row + n) for n, form in self.columns] for row in starts]
        if issubclass(self.cls, dict):
            return (
                defaultdict(self.flavour, rows) if self.cls is defaultdict else self.cls(dict(rows))
            )
        items = [row[0] for row in rows]
        if self.cls is deque:
            return deque(items, self.flavour)
        return "".join(items) if self.cls is str else self.cls(items)


@dataclass(repr=False)
class Fields(Form):
    """An object: a bit for each field that it has, then the fields."""

    cls: Any
    names: tuple[str, ...]
    fields: Places
    mask_width: int

    def takes(self, thing: Any, game: object) -> bool:
        return type(thing) is self.cls and thing is not game

    def write(self, out: Bytes, thing: Any, at: int) -> None:
        own = attributes(thing)
        if own.keys() - self.names:
            raise DoesNotFit
        out.put(sum(1 << bit for bit, n in enumerate(self.names) if n in own), at, self.mask_width)
        for name, (offset, field) in zip(self.names, self.fields, strict=True):
            if name in own:
                out.write(field, own[name], at + self.mask_width + offset)

    def read(self, source: Bytes, at: int) -> Any:
        return self.fill(source, at, object.__new__(self.cls))

    def fill(self, source: Bytes, at: int, thing: Any) -> Any:
        present = source.get(at, self.mask_width)
        for bit, (name, (offset, field)) in enumerate(zip(self.names, self.fields, strict=True)):
            if present >> bit & 1:
                object.__setattr__(thing, name, field.read(source, at + self.mask_width + offset))
        return thing


@dataclass(repr=False)
class Cells(Form):
    """A NumPy array, in C order. If it has no one `shape`, a word for each side comes first."""

    cls: Any
    dtype: Any
    ndim: int
    shape: tuple[int, ...] | None
    room: int

    def takes(self, thing: Any, game: object) -> bool:
        is_alike = is_array(thing) and (thing.dtype, thing.ndim) == (self.dtype, self.ndim)
        return is_alike and type(thing) is self.cls

    def write(self, out: Bytes, thing: Any, at: int) -> None:
        if self.shape not in (thing.shape, None) or thing.nbytes > self.room:
            raise DoesNotFit
        sides = struct.pack(f"<{self.ndim}q", *thing.shape) if self.shape is None else b""
        out.data[at : at + len(sides) + thing.nbytes] = sides + thing.tobytes()

    def read(self, source: Bytes, at: int) -> Any:
        shape = self.shape
        if shape is None:
            shape, at = struct.unpack_from(f"<{self.ndim}q", source.data, at), at + 8 * self.ndim
        return self.cls(shape, self.dtype, source.data, at).copy()


@dataclass(repr=False)
class Mutable(Form):
    """An object whose identity shows. If it `may_be_shared`, it starts with its first place + 1."""

    inner: Form
    may_be_shared: bool

    def takes(self, thing: Any, game: object) -> bool:
        return self.inner.takes(thing, game)

    def write(self, out: Bytes, thing: Any, at: int) -> None:
        if id(thing) not in out.places:
            out.places[id(thing)] = at if self.may_be_shared else None
            self.inner.write(out, thing, at + ALIAS_BYTES * self.may_be_shared)
        elif self.may_be_shared and (first := out.places[id(thing)]) is not None:
            out.put(first + 1, at, ALIAS_BYTES)
        else:
            raise DoesNotFit

    def read(self, source: Bytes, at: int) -> Any:
        if not self.may_be_shared:
            return self.inner.read(source, at)
        if first := source.get(at, ALIAS_BYTES):
            return source.places[first - 1]
        return source.places.setdefault(at, self.inner.read(source, at + ALIAS_BYTES))


@dataclass(repr=False)
class Pooled(Form):
    """One of some objects that refer to each other, as its number in a pool of them."""

    cls: Any
    pool: int

    def takes(self, thing: Any, game: object) -> bool:
        return type(thing) is self.cls and thing is not game

    def write(self, out: Bytes, thing: Any, at: int) -> None:
        numbered = out.pools[self.pool]
        out.put(
            numbered.setdefault(id(thing), (len(numbered) + 1, thing))[0], at, POOL_NUMBER_BYTES
        )

    def read(self, source: Bytes, at: int) -> Any:
        return source.pools[self.pool][source.get(at, POOL_NUMBER_BYTES)]


@dataclass(repr=False)
class Codec:
    attributes: dict[str, tuple[int, Form]]
    pools: tuple[tuple[int, Entries], ...]
    size: int
    move: Form
    move_size: int
    missing: object
    """Stands for an attribute that a position does not have."""

    def encode(self, game: object) -> bytearray:
        out, own = Bytes(bytearray(self.size), game), attributes(game)
        for name, (offset, form) in self.attributes.items():
            try:
                out.write(form, own.get(name, self.missing), offset)
            except DoesNotFit:
                raise DoesNotFit(name) from None
        self._write_pools(out)
        data: bytearray = out.data
        return data

    def _write_pools(self, out: Bytes) -> None:
        """In the order of `pools.pack_objects`, so that equal positions get equal bytes."""
        done = [0] * len(self.pools)
        while any(count < len(out.pools[pool]) for pool, count in enumerate(done)):
            for pool, (offset, form) in enumerate(self.pools):
                while waiting := list(out.pools[pool].values())[done[pool] :]:
                    for done[pool], thing in waiting:
                        if done[pool] > form.capacity:
                            raise DoesNotFit
                        at = offset + form.data_offset + (done[pool] - 1) * form.entry_size
                        form.columns[0][1].write(out, thing, at)
                out.put(done[pool], offset, form.length_width)

    def decode(self, data: bytes, cls: type, constants: dict[str, Any]) -> Any:
        source = Bytes(data, object.__new__(cls))
        for pool, (offset, form) in enumerate(self.pools):
            numbers = range(1, source.get(offset, form.length_width) + 1)
            source.pools[pool] = {number: object.__new__(form.cls) for number in numbers}
        values = {name: form.read(source, at) for name, (at, form) in self.attributes.items()}
        for pool, (offset, form) in enumerate(self.pools):
            fields: Any = form.columns[0][1]
            for number, thing in source.pools[pool].items():
                fields.fill(
                    source, offset + form.data_offset + (number - 1) * form.entry_size, thing
                )
        for name, value in (constants | values).items():
            if value is not self.missing:
                object.__setattr__(source.game, name, value)
        return source.game

    def encode_move(self, move: Any) -> bytearray:
        data = bytearray(self.move_size)
        Bytes(data).write(self.move, move, 0)
        return data

    def decode_move(self, data: bytes) -> Any:
        return self.move.read(Bytes(data), 0)
