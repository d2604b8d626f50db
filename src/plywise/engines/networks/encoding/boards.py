"""Finding a board in the names of inputs, such as `ice[-1,2]=3`, `white has 2,3` or `b[0] bit 54`.

A wrong guess loses nothing but its use: symmetries are tried in play, and patterns are learnt.
"""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

_PAIR = re.compile(r"(?<=[\[ =])(?=((-?\d+)(?:,|\]\[)(-?\d+))(?:\]|$))")
_NESTED = re.compile(r"(?<=\[)(\d)(?:,|\]\[)(\d)(?:,|\]\[)(\d)(?:,|\]\[)(\d)(?=\])")
_SMALL_BITBOARD = re.compile(r"(?<=\[)([0-8])\] bit ([0-8])$")
_SINGLE = re.compile(r"(?<=\[)\d+(?=\])|(?<= bit )\d+$")
_SHORTEST, _MOST_CELLS, _MOST_PLANES = 3, 1024, 64
Cell = tuple[int, ...]
Family = dict[tuple[str, Cell], int]
"""Inputs whose names differ only in a plane and a cell."""


def _families(names: Sequence[str]) -> dict[str, Family]:
    found = defaultdict[str, Family](dict)
    for number, name in enumerate(names):
        pairs = [(each.span(1), each.groups()[1:]) for each in _PAIR.finditer(name)]
        pairs += [(each.span(), each.groups()) for each in _NESTED.finditer(name)]
        pairs += [(each.span(), each.groups()) for each in _SMALL_BITBOARD.finditer(name)]
        for (start, end), cell in pairs + [(n.span(), [n[0]]) for n in _SINGLE.finditer(name)]:
            kind = re.sub(r"-?\d+", "", name[:start]) + "," * len(cell)
            found[kind][f"{name[:start]}*{name[end:]}", tuple(map(int, cell))] = number
    return found


def _in_rows(kind: str, family: Family) -> Family:
    """A flat one is taken to be nearly square, and a bitboard may have a spare bit in each row."""
    if len((cells := [cell for _, cell in family])[0]) == 2:
        is_part = any(plane.endswith("[*") for plane, _ in family) and len(set(cells)) != 81
        return {} if is_part else family  # A few bits of larger bitboards are no board.
    if len(cells[0]) == 4:  # Boards within a board.
        rows, columns = (max(cell[axis] for cell in cells) + 1 for axis in (2, 3))
        return {(p, (a * rows + r, b * columns + c)): n for (p, (a, b, r, c)), n in family.items()}
    size = max(cells)[0] + 1
    shapes = [
        (whole // rows, rows)
        for whole in range(size, size + 1 + kind.endswith(" bit ,"))
        for rows in range(_SHORTEST, math.isqrt(whole) + 1)
        if whole % rows == 0 and whole // rows <= 1.5 * rows
    ]
    width, rows = min(shapes, key=lambda shape: shape[0] - shape[1], default=(0, 0))
    columns = width - (width * rows > size)
    rowed = ((plane, divmod(cell, width), n) for (plane, (cell,)), n in family.items() if width)
    return {(plane, cell): n for plane, cell, n in rowed if cell[1] < columns}


def _boxes(families: list[Family]) -> Iterator[tuple[int, Any, Any]]:
    for family in families:
        cells = np.array(list({cell for _, cell in family}))
        low, shape = cells.min(axis=0), np.ptp(cells, axis=0) + 1
        if shape.min() >= _SHORTEST and shape.prod() <= min(2 * len(cells), _MOST_CELLS):
            yield len(cells), low.tolist(), shape.tolist()


def nestings(names: Sequence[str], grid: Any) -> list[Any]:
    """The ways in which a board of nine by nine may be nine small ones, if something counts those.

    Its rows may be the rows of the whole, or each a small board.
    """
    rest = np.delete(np.array(names), grid.ravel()).tolist()
    cells = ({cell for _, cell in family} for family in _families(rest).values())
    is_counted = any(len(own) == 9 and max(own) in ((8,), (2, 2)) for own in cells)
    if grid.shape[1:] != (9, 9) or not (is_counted or _NESTED.search(names[grid[0, -1, -1]])):
        return []
    return [grid, grid.reshape(-1, 3, 3, 3, 3).swapaxes(2, 3).reshape(grid.shape)]


def board_in(names: Sequence[str]) -> Any:
    """The inputs' numbers by plane, row and column, or `None`. Gaps get numbers after the last."""
    families = [own for each in _families(names).items() if (own := _in_rows(*each))]
    if (largest := max(_boxes(families), default=None)) is None:
        return None
    (size, low, shape), planes, taken = largest, dict[str, Any](), set[int]()
    for family in sorted(families, key=lambda own: -len({cell for _, cell in own})):
        cells = np.array([cell for _, cell in family]) - low
        is_inside = ((cells >= 0) & (cells < shape)).all()
        if (
            is_inside
            and 2 * len(np.unique(cells, axis=0)) > size
            and taken.isdisjoint(family.values())
        ):
            taken.update(family.values())
            for ((plane, _), number), cell in zip(family.items(), cells.tolist(), strict=True):
                planes.setdefault(plane, np.full(shape, -1))[tuple(cell)] = number
    if len(planes) > _MOST_PLANES:
        return None
    grid = np.array(list(planes.values()))
    grid[grid < 0] = len(names) + np.arange((grid < 0).sum())
    return grid
