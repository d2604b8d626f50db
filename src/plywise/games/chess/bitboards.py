"""Sets of squares as ints, with a1 as bit 0, b1 as bit 1 and h8 as bit 63, and how pieces reach."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

WHITE, BLACK = range(2)
PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, EMPTY = range(7)
LETTERS = "pnbrqk"
SQUARE_NAMES = tuple(file + rank for rank in "12345678" for file in "abcdefgh")

FULL = (1 << 64) - 1
FILES = tuple(0x0101010101010101 << file for file in range(8))
RANKS = tuple(0xFF << 8 * rank for rank in range(8))
LIGHT_SQUARES = 0x55AA55AA55AA55AA
BITS = tuple(1 << square for square in range(64))
Step = tuple[int, int]


def _ray(square: int, step: Step, length: int = 7) -> list[int]:
    places = ((square % 8 + n * step[0], square // 8 + n * step[1]) for n in range(1, length + 1))
    return [8 * rank + file for file, rank in places if 0 <= file < 8 and 0 <= rank < 8]


def _table(steps: Iterable[Step], length: int = 7) -> tuple[int, ...]:
    steps = list(steps)
    return tuple(
        sum(BITS[each] for step in steps for each in _ray(square, step, length))
        for square in range(64)
    )


_AXES = ((1, 0), (0, 1), (1, 1), (-1, 1))
"""Each leads up the numbering: along a rank, a file, and the two diagonals."""
_WAYS = (*_AXES, *((-across, -up) for across, up in _AXES))
_ABOVE = tuple(_table([way]) for way in _WAYS[:4])
_BELOW = tuple(_table([way]) for way in _WAYS[4:])

KNIGHT_REACH = _table(
    ((a, b) for a in (-2, -1, 1, 2) for b in (-2, -1, 1, 2) if abs(a) != abs(b)), 1
)
KING_REACH = _table(_WAYS, 1)
PAWN_REACH = (_table([(-1, 1), (1, 1)], 1), _table([(-1, -1), (1, -1)], 1))
STRAIGHT = _table(way for way in _WAYS if 0 in way)
DIAGONAL = _table(way for way in _WAYS if 0 not in way)


def _between(square: int) -> tuple[int, ...]:
    found = [0] * 64
    for ray in (_ray(square, way) for way in _WAYS):
        for count, other in enumerate(ray):
            found[other] = sum(BITS[each] for each in ray[:count])
    return tuple(found)


def _rays_through(square: int) -> tuple[int, ...]:
    rays = [table[square] for table in _ABOVE + _BELOW]
    return tuple(next((ray for ray in rays if ray & bit), 0) for bit in BITS)


BETWEEN = tuple(map(_between, range(64)))
RAY_THROUGH = tuple(map(_rays_through, range(64)))
"""From one square, through another, to the edge."""


def lowest(squares: int) -> int:
    return (squares & -squares).bit_length() - 1 & 63


def each_of(squares: int) -> Iterator[int]:
    while squares:
        yield lowest(squares)
        squares &= squares - 1


def _along(axis: int, square: int, occupied: int) -> int:
    """Subtracting the nearest piece below flips every bit up to the nearest piece above."""
    above, below = _ABOVE[axis][square], _BELOW[axis][square]
    blockers, nearest = above & occupied, BITS[(below & occupied | 1).bit_length() - 1 & 63]
    return (above | below) & (blockers ^ blockers - nearest)


def rook_reach(square: int, occupied: int) -> int:
    return _along(0, square, occupied) | _along(1, square, occupied)


def bishop_reach(square: int, occupied: int) -> int:
    return _along(2, square, occupied) | _along(3, square, occupied)


def forward(squares: int, side: int) -> int:
    return squares << 8 & FULL if side == WHITE else squares >> 8


def westward(squares: int) -> int:
    return squares >> 1 & ~FILES[7]


def eastward(squares: int) -> int:
    return squares << 1 & (FULL ^ FILES[0])


def sideways(squares: int) -> int:
    return westward(squares) | eastward(squares)


def upside_down(squares: int) -> int:
    squares = squares >> 8 & 0x00FF00FF00FF00FF | (squares & 0x00FF00FF00FF00FF) << 8
    squares = squares >> 16 & 0x0000FFFF0000FFFF | (squares & 0x0000FFFF0000FFFF) << 16
    return squares >> 32 & 0xFFFFFFFF | (squares & 0xFFFFFFFF) << 32


def mirrored(squares: int) -> int:
    squares = squares >> 1 & 0x5555555555555555 | (squares & 0x5555555555555555) << 1
    squares = squares >> 2 & 0x3333333333333333 | (squares & 0x3333333333333333) << 2
    return squares >> 4 & 0x0F0F0F0F0F0F0F0F | (squares & 0x0F0F0F0F0F0F0F0F) << 4
