"""The sea, the ships and their berths. A set of squares is an int, with a1 as bit 0."""

from __future__ import annotations

from collections.abc import Iterator

SIDE, COLUMNS = 10, "abcdefghij"
SQUARES = tuple(f"{column}{row + 1}" for row in range(SIDE) for column in COLUMNS)
SHIPS = ("carrier", "battleship", "cruiser", "submarine", "destroyer")
LENGTHS = (5, 4, 3, 3, 2)


def _berths(length: int) -> Iterator[tuple[str, int]]:
    for first in range(len(SQUARES)):
        for step, room in ((1, SIDE - first % SIDE), (SIDE, SIDE - first // SIDE)):
            if length <= room:
                squares = range(first, first + step * length, step)
                yield f"{SQUARES[first]}-{SQUARES[squares[-1]]}", sum(1 << n for n in squares)


BERTHS = tuple(tuple(name for name, _ in _berths(length)) for length in LENGTHS)
"""For each ship, where it can lie, by its two ends."""
COVERED = {name: 1 << number for number, name in enumerate(SQUARES)} | {
    name: squares for length in sorted(set(LENGTHS)) for name, squares in _berths(length)
}
"""The squares of a shot or of a berth."""


def each_of(squares: int) -> list[int]:
    return [number for number in range(len(SQUARES)) if squares >> number & 1]
