"""Exact pivoting: Lemke's algorithm, linear programs, and the vertices of a polytope.

Rows hold whole numbers. Ties in the ratio test are broken lexicographically, which is what makes
degenerate games safe: it cannot cycle, and it reaches every vertex.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from plywise.engines.equilibria.exact import Number, common_denominator, tidy
from plywise.engines.equilibria.watch import Watch

Row = dict[int, int]
"""The entries that are not 0, by column."""
RIGHT = -1
"""The column of the right-hand side."""


class Tableau:
    """Variable `n` is the slack of row `n`, and those are the first basis. It never changes."""

    def __init__(self, rows: list[Row], basis: tuple[int, ...]) -> None:
        self.rows, self.basis = rows, basis

    @classmethod
    def of(cls, rows: Sequence[Mapping[int, Number]]) -> Tableau:
        whole = []
        for number, row in enumerate(rows):
            scale = common_denominator(row.values())
            whole.append(
                {number: scale}
                | {column: int(entry * scale) for column, entry in row.items() if entry}
            )
        return cls(whole, tuple(range(len(rows))))

    def least_ratio(self, column: int, candidates: list[int]) -> int:
        rows = self.rows
        for other in itertools.chain([RIGHT], range(len(rows))):
            if len(candidates) == 1:
                break
            least = candidates[:1]
            top = rows[candidates[0]].get(other, 0)
            bottom = abs(rows[candidates[0]][column])
            for number in candidates[1:]:
                above, below = rows[number].get(other, 0), abs(rows[number][column])
                if (gap := above * bottom - top * below) < 0:
                    least, top, bottom = [number], above, below
                elif gap == 0:
                    least.append(number)
            candidates = least
        return candidates[0]

    def leaving(self, column: int) -> int | None:
        """The row that blocks this variable as it grows, if any does."""
        blocking = [number for number, row in enumerate(self.rows) if row.get(column, 0) > 0]
        return self.least_ratio(column, blocking) if blocking else None

    def pivot(self, number: int, column: int) -> Tableau:
        own = self.rows[number]
        if own[column] < 0:
            own = {each: -entry for each, entry in own.items()}
        rows = [
            _eliminated(row, own, column) if column in row and n != number else row
            for n, row in enumerate(self.rows)
        ]
        rows[number] = own
        return Tableau(rows, (*self.basis[:number], column, *self.basis[number + 1 :]))

    def values(self) -> dict[int, Number]:
        """Of the variables that are not 0."""
        return {
            column: tidy(Fraction(row[RIGHT], row[column]))
            for column, row in zip(self.basis, self.rows, strict=True)
            if RIGHT in row
        }


def _eliminated(row: Row, pivot_row: Row, column: int) -> Row:
    keep, take = pivot_row[column], row[column]
    mixed = {each: entry * keep for each, entry in row.items()}
    for each, entry in pivot_row.items():
        mixed[each] = mixed.get(each, 0) - entry * take
    divisor = math.gcd(*mixed.values())
    return {each: entry // divisor for each, entry in mixed.items() if entry}


def lemke(
    matrix: Sequence[Mapping[int, Number]], offsets: Sequence[Number], watch: Watch
) -> list[Number] | None:
    """Some z >= 0 with w = matrix z + offsets >= 0, and each z or its w 0. `None` on a ray."""
    size = len(offsets)
    if min(offsets, default=0) >= 0:
        return [0] * size
    artificial = 2 * size
    tableau = Tableau.of(
        [
            {size + column: -entry for column, entry in row.items()}
            | {artificial: -1, RIGHT: offset}
            for row, offset in zip(matrix, offsets, strict=True)
        ]
    )
    column, row = artificial, tableau.least_ratio(artificial, list(range(size)))
    for count in itertools.count():
        left, tableau = tableau.basis[row], tableau.pivot(row, column)
        if left == artificial or RIGHT not in tableau.rows[tableau.basis.index(artificial)]:
            break
        column = (left + size) % artificial
        if (blocking := tableau.leaving(column)) is None:
            return None
        row = blocking
        watch.tick("pivots", count)
    values = tableau.values()
    return [values.get(size + number, 0) for number in range(size)]


def maximise(
    gains: Sequence[Number],
    rows: Sequence[Sequence[Number]],
    limits: Sequence[Number],
    watch: Watch,
) -> list[Number] | None:
    """The x >= 0 with `rows` x <= `limits` that gains most, or `None` if there is no such x."""
    width = len(gains)
    duals = [{width + n: row[column] for n, row in enumerate(rows)} for column in range(width)]
    primals = [{column: -entry for column, entry in enumerate(row)} for row in rows]
    found = lemke(duals + primals, [*(-gain for gain in gains), *limits], watch)
    return found and found[:width]


def vertices(matrix: Sequence[Sequence[Number]]) -> Iterator[dict[int, Number]]:
    """Of {x >= 0: matrix x <= 1}, for a positive matrix. x follows the slacks. Some come twice."""
    height, width = len(matrix), len(matrix[0])
    first = Tableau.of([dict(enumerate(row, height)) | {RIGHT: 1} for row in matrix])
    seen, stack = {frozenset(first.basis)}, [first]
    while stack:
        tableau = stack.pop()
        yield tableau.values()
        basis = frozenset(tableau.basis)
        for column in range(height + width):
            if column not in basis and (row := tableau.leaving(column)) is not None:
                if (following := basis ^ {column, tableau.basis[row]}) not in seen:
                    seen.add(following)
                    stack.append(tableau.pivot(row, column))
