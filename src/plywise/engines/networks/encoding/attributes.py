"""Inputs for a game that names none: a function that reads its changing attributes.

The function is written as Python source, so that it compiles with the rules. Each input is on or
off. A value that the sampled games never showed turns nothing on, or counts as the nearest seen.
"""

from __future__ import annotations

import enum
import itertools
import linecache
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from plywise.core import contract
from plywise.core.draws import Deck
from plywise.core.game import Game
from plywise.core.inputs import Inputs
from plywise.core.values import Snapshot, attributes, is_plain_object
from plywise.support.errors import Unsupported

_FEW_NUMBERS, _FEW_NAMES, _STEPS, _MOST_KEYS = 17, 40, 16, 1024
_MASK_BITS, _MOST_BITS = 24, 1024
"""An int with more bits than the first is taken to be a set of squares, and no amount."""
_DEEPEST, _MOST_AN_ATTRIBUTE, _VALUES_READ = 5, 1 << 14, 200_000
_KINDS: dict[str, Any] = {
    "name": (type(None), str, enum.Enum),
    "int": (int, np.integer, np.bool_),
    "float": (float, np.floating),
    "array": np.ndarray,
    "sequence": (list, tuple, deque, bytes, bytearray),
    "set": (set, frozenset),
    "dict": dict,
    "deck": Deck,
}
_serial = itertools.count()


@dataclass
class Part:
    """Reads one value. Its lines yield numbers from `at`, with the value in `item`."""

    names: list[str]
    lines: list[str]
    shape: tuple[int, ...] = ()
    """Of `names`, where they are laid out in several dimensions."""

    @property
    def dimensions(self) -> tuple[int, ...]:
        return self.shape or (len(self.names),)


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def joined(*parts: Part) -> Part:
    return Part([n for own in parts for n in own.names], [n for own in parts for n in own.lines])


def label(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(label, value))
    return value.name if isinstance(value, enum.Enum) else str(value)


def is_key(value: Any) -> bool:
    return (
        all(map(is_key, value))
        if isinstance(value, tuple)
        else isinstance(value, (*_KINDS["name"], int))
    )


def _kind_of(value: Any) -> Any:
    found = next((kind for kind, types in _KINDS.items() if isinstance(value, types)), None)
    return found or (
        type(value) if is_plain_object(value) and not isinstance(value, Game) else None
    )


def _square_of(keys: list[Any]) -> tuple[int, ...]:
    """The rows and columns, if the keys are the cells of a board."""
    if all(
        type(key) is tuple and len(key) == 2 and all(type(n) is int and 0 <= n < 32 for n in key)
        for key in keys
    ):
        return tuple(max(axis) + 1 for axis in zip(*keys, strict=True))
    return ()


class Writer:
    def __init__(self) -> None:
        self.constants: dict[str, Any] = {}

    def _constant(self, value: Any) -> str:
        self.constants[name := f"KNOWN_{len(self.constants)}"] = value
        return name

    def read(self, values: Sequence[Any], item: str, at: str, depth: int) -> Part:
        """Each kind of value gets inputs of its own."""
        groups: dict[Any, list[Any]] = {}
        for value in values[:: len(values) // _VALUES_READ + 1] if depth < _DEEPEST else ():
            groups.setdefault(_kind_of(value), []).append(value)
        whole = Part([], [])
        for kind in sorted(filter(None, groups), key=lambda kind: getattr(kind, "__name__", kind)):
            method = getattr(self, f"_{kind}") if isinstance(kind, str) else self._object
            part = method(groups[kind], item, f"{at} + {len(whole.names)}", depth + 1)
            if len(groups) == 1:
                return part
            if part.names:
                types = tuple(sorted({type(each) for each in groups[kind]}, key=str))
                whole.lines += [
                    f"{'el' * bool(whole.lines)}if isinstance({item}, {self._constant(types)}):",
                    *indented(part.lines),
                ]
                whole.names += part.names
        return whole

    def _keys(self, keys: Any) -> tuple[list[Any], tuple[int, ...]]:
        known = contract.sorted_moves(set(filter(is_key, keys)))[:_MOST_KEYS]
        shape = _square_of(known) if known else ()
        return (list(itertools.product(*map(range, shape))) if shape else known), shape

    def _look_up(self, keys: list[Any], item: str, depth: int, then: list[str]) -> list[str]:
        codes = self._constant({key: code for code, key in enumerate(keys)})
        return [f"code{depth} = {codes}.get({item}, -1)", f"if code{depth} >= 0:", *indented(then)]

    def _name(self, values: list[Any], item: str, at: str, depth: int) -> Part:
        distinct = set(values)
        if (
            len(distinct) > _FEW_NAMES
            and all(type(each) is str for each in distinct)
            and max(map(len, distinct)) > 5
        ):
            return self._sequence(values, item, at, depth)
        keys = contract.sorted_moves(distinct)[:_MOST_KEYS]
        return Part(
            [f"={label(key)}" for key in keys],
            self._look_up(keys, item, depth, [f"yield {at} + code{depth}"]),
        )

    def _int(self, values: list[Any], item: str, at: str, depth: int) -> Part:
        low, high = int(min(values)), int(max(values))
        if high - low < _FEW_NUMBERS:
            return Part(
                [f"={n}" for n in range(low, high + 1)],
                [f"yield {at} + min(max(int({item}), {low}), {high}) - {low}"],
            )
        bits = min(high.bit_length(), _MOST_BITS) if low >= 0 else 0
        side = math.isqrt(max(bits - 1, 0)) + 1
        bits = side**2 if bits > _MASK_BITS and side**2 - bits < side // 2 else bits
        steps = (
            self._float(values, item, f"{at} + {bits}", depth)
            if bits <= _MASK_BITS
            else Part([], [])
        )
        lines = [
            f"left{depth} = int({item}) & {(1 << bits) - 1}",
            f"while left{depth}:",
            f"    yield {at} + (left{depth} & -left{depth}).bit_length() - 1",
            f"    left{depth} &= left{depth} - 1",
        ]
        return Part(
            [f" bit {n}" for n in range(bits)] + steps.names, lines * bool(bits) + steps.lines
        )

    def _float(self, values: list[Any], item: str, at: str, depth: int, most: int = _STEPS) -> Part:
        ordered = sorted(float(each) for each in values if abs(each) < 1e300)
        steps = (
            sorted({ordered[n * (len(ordered) - 1) // most] for n in range(most)})
            if ordered
            else []
        )
        lines = [
            f"for code{depth}, step{depth} in enumerate({self._constant(tuple(steps))}):",
            f"    if {item} > step{depth}:",
            f"        yield {at} + code{depth}",
        ]
        return Part([f">{step:.12g}" for step in steps], lines)

    def _cells(
        self, cells: list[Any], shape: tuple[int, ...], listing: str, at: str, depth: int
    ) -> Part:
        child = self.read(cells, f"cell{depth}", f"at{depth}", depth)
        if not (size := len(child.names)):
            return child
        if math.prod(shape) * size > _MOST_AN_ATTRIBUTE:
            shape = (max(_MOST_AN_ATTRIBUTE // size, 1),)
        lines = [
            f"for place{depth}, cell{depth} in enumerate({listing}):",
            f"    if place{depth} >= {math.prod(shape)}:",
            "        break",
            f"    at{depth} = {at} + place{depth} * {size}",
            *indented(child.lines),
        ]
        names = [
            f"[{label(place)}]{name}"
            for place in itertools.product(*map(range, shape))
            for name in child.names
        ]
        return Part(names, lines, shape + child.dimensions)

    def _sequence(self, values: list[Any], item: str, at: str, depth: int) -> Part:
        return self._cells(
            [cell for each in values for cell in each], (max(map(len, values)),), item, at, depth
        )

    def _array(self, values: list[Any], item: str, at: str, depth: int) -> Part:
        shape = max((each.shape for each in values), key=math.prod)
        return self._cells(
            [cell for each in values for cell in each.ravel().tolist()],
            shape,
            f"{item}.flat",
            at,
            depth,
        )

    def _set(self, values: list[Any], item: str, at: str, depth: int) -> Part:
        keys, shape = self._keys(itertools.chain(*values))
        lines = [
            f"for code{depth}, key{depth} in enumerate({self._constant(keys)}):",
            f"    if key{depth} in {item}:",
            f"        yield {at} + code{depth}",
        ]
        return Part([f" has {label(key)}" for key in keys], lines, shape and (*shape, 1))

    def _deck(self, values: list[Any], item: str, at: str, depth: int) -> Part:
        return self._float(list(map(len, values)), f"len({item})", at, depth)

    def _dict(self, values: list[Any], item: str, at: str, depth: int) -> Part:
        keys, shape = self._keys(itertools.chain(*values))
        child = self.read(
            [cell for each in values for cell in each.values()], f"cell{depth}", f"at{depth}", depth
        )
        if len(keys) * len(child.names) > _MOST_AN_ATTRIBUTE:
            keys, shape = keys[: _MOST_AN_ATTRIBUTE // len(child.names)], ()
        then = [f"at{depth} = {at} + code{depth} * {len(child.names)}", *child.lines]
        lines = [
            f"for key{depth}, cell{depth} in {item}.items():",
            *indented(self._look_up(keys, f"key{depth}", depth, then)),
        ]
        return Part(
            [f"[{label(key)}]{name}" for key in keys for name in child.names],
            lines,
            (shape or (len(keys),)) + child.dimensions,
        )

    def fields(
        self, things: list[Any], names: list[str], item: str, at: str, depth: int
    ) -> list[Part]:
        parts: list[Part] = []
        for name in filter(str.isidentifier, names):
            own, first = f"field{depth}_{next(_serial)}", sum(len(each.names) for each in parts)
            is_always_there = all(name in attributes(thing) for thing in things)
            part = self.read(
                [attributes(thing).get(name) for thing in things], own, f"{at} + {first}", depth
            )
            if part.names:
                fetch = (
                    f"{own} = {item}.{name}"
                    if is_always_there
                    else f"{own} = getattr({item}, {name!r}, None)"
                )
                parts.append(
                    Part(
                        [f".{name}{each}" for each in part.names], [fetch, *part.lines], part.shape
                    )
                )
        return parts

    def extras(self, positions: list[Game], at: int) -> Part:
        """Inputs that are no attribute."""
        return Part([], [])

    def board(self, parts: list[Part], names: list[str]) -> Any:
        return _grid(parts)

    def _object(self, values: list[Any], item: str, at: str, depth: int) -> Part:
        names = sorted({name for each in values for name in attributes(each)})
        return joined(*self.fields(values, names, item, at, depth))


def _planes(numbers: Any, ends_in_bits: bool) -> Any:
    """An attribute's inputs as planes of rows and columns, or `None`.

    The last axis tells a cell's values apart, unless it is the bits of an int.
    """
    shape = numbers.shape if ends_in_bits else numbers.shape[:-1]
    for axis in range(len(shape) - 1 - ends_in_bits):
        if min(shape[axis : axis + 2]) > 2:
            return np.moveaxis(numbers, (axis, axis + 1), (-2, -1)).reshape(
                -1, *shape[axis : axis + 2]
            )
    for axis, size in enumerate(shape):
        if size > 4 and (side := math.isqrt(size)) ** 2 == size:
            return np.moveaxis(numbers, axis, -1).reshape(-1, side, side)
    return None


def _grid(parts: list[Part]) -> Any:
    """The planes of the largest board."""
    boards, first = list[Any](), 0
    for part in parts:
        numbers = np.arange(first, first := first + len(part.names)).reshape(part.dimensions)
        if (
            planes := _planes(numbers, part.names[-1].rpartition(" ")[0].endswith(" bit"))
        ) is not None:
            boards.append(planes)
    if not boards:
        return None
    largest = max(boards, key=lambda planes: planes.size).shape[1:]
    return np.concatenate([planes for planes in boards if planes.shape[1:] == largest])


def inputs_from_attributes(positions: list[Game], writer: Writer, source: str) -> Inputs:
    first = (
        {name: Snapshot(value) for name, value in attributes(positions[0]).items()}
        if positions
        else {}
    )
    changing = {
        name for game in positions for name, value in attributes(game).items() if name not in first
    }
    for name, kept in first.items():
        if not all(
            kept.matches(attributes(game).get(name))
            for game in positions[:: len(positions) // 400 + 1]
        ):
            changing.add(name)
    changing = {name for name in changing if not name.startswith("_plywise_")}
    changing.difference_update(*(getattr(game, "_not_inputs", ()) for game in positions[:1]))
    if not (parts := writer.fields(positions, sorted(changing), "game", "0", 0)):
        raise Unsupported(
            "No attribute of the game was seen to change, so a network has nothing to read. Give "
            "it features()."
        )
    parts += filter(
        lambda part: part.names, [writer.extras(positions, sum(len(part.names) for part in parts))]
    )
    names = [name[1:] for part in parts for name in part.names]
    lines = [
        *(line for part in parts for line in part.lines),
        f"yield {len(names) + 1} + game.to_move()",
    ]
    names += [
        "chance to move",
        *(f"player {seat} to move" for seat in range(contract.player_count(positions[0]))),
    ]
    text = "\n".join(["def read(game, player):", *indented(lines), ""])
    file = f"<inputs {next(_serial)}>"
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    exec(
        compile(text, file, "exec"), writer.constants
    )  # It holds attribute names and numbers only.
    grid = writer.board(parts, names)
    names += [f"gap {n}" for n in range(len(names), 0 if grid is None else grid.max() + 1)]
    return Inputs(source, tuple(names), writer.constants["read"], grid)
