"""A number for each endgame, so that a move never leads to a later slice.

The board is turned so that the stronger side is White. The number is made of, in order: the
material, where each side's men are, who is to move, and where each side's kings are. A slice has
the men in fixed places, so only a king's move stays in it. Men are ranked from the crowning row,
so one that moves lowers the rank. Some numbers have men on one square, and stand for no position.

Sets of squares here have 32 bits, with no gaps.
"""

from __future__ import annotations

import bisect
import itertools
import math
from typing import NamedTuple

from plywise.games.checkers.rules import BLACK, WHITE, Rules

MOST_PIECES, _SQUARES, _MENS_SQUARES, _ROW = 8, 32, 28, 4
CHOICES = tuple(
    tuple(math.comb(squares, count) for squares in range(_SQUARES + 1))
    for count in range(MOST_PIECES + 1)
)
_REVERSED = tuple(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_ALL = (1 << _SQUARES) - 1


class Material(NamedTuple):
    men: int
    kings: int
    their_men: int
    their_kings: int


def _placings(own: Material) -> tuple[int, int, int]:
    """Of the weaker side's men, of the stronger side's kings, and of the weaker's."""
    free = _SQUARES - own.men - own.their_men
    return (
        CHOICES[own.their_men][_MENS_SQUARES],
        CHOICES[own.kings][free],
        CHOICES[own.their_kings][free - own.kings],
    )


def _round(own: Material) -> tuple[int, int]:
    """A capture or a crowning leads to an earlier one."""
    return sum(own), own.men + own.their_men


def _code(men: int, kings: int, their_men: int, their_kings: int) -> int:
    return (
        (men * MOST_PIECES + kings) * MOST_PIECES + their_men
    ) * MOST_PIECES + their_kings & 4095


_SIDES = [(count - kings, kings) for count in range(1, MOST_PIECES) for kings in range(count + 1)]
_PAIRS = (
    Material(*own, *other) for other, own in itertools.combinations_with_replacement(_SIDES, 2)
)
_MATERIALS = tuple(sorted((each for each in _PAIRS if sum(each) <= MOST_PIECES), key=_round))
_PLACINGS = tuple(map(_placings, _MATERIALS))
_SIZES = (2 * CHOICES[own.men][_MENS_SQUARES] * math.prod(_placings(own)) for own in _MATERIALS)
_FIRSTS = tuple(itertools.accumulate(_SIZES, initial=0))
_CODES = {_code(*own): number for number, own in enumerate(_MATERIALS)}
_NUMBERS = tuple(_CODES.get(code, 0) for code in range(MOST_PIECES**4))


def slices(pieces: int) -> list[list[range]]:
    numbers = (number for number, own in enumerate(_MATERIALS) if sum(own) <= pieces)
    return [
        [range(_FIRSTS[n], _FIRSTS[n + 1], 2 * _PLACINGS[n][1] * _PLACINGS[n][2]) for n in own]
        for _, own in itertools.groupby(numbers, lambda n: _round(_MATERIALS[n]))
    ]


def closed_up(bits: int) -> int:
    return bits & 0xFF | bits >> 1 & 0xFF00 | bits >> 2 & 0xFF0000 | bits >> 3 & 0xFF000000


def _with_gaps(bits: int) -> int:
    return bits & 0xFF | (bits & 0xFF00) << 1 | (bits & 0xFF0000) << 2 | (bits & 0xFF000000) << 3


def turned(bits: int) -> int:
    high = _REVERSED[bits & 255] << 24 | _REVERSED[bits >> 8 & 255] << 16
    return high | _REVERSED[bits >> 16 & 255] << 8 | _REVERSED[bits >> 24 & 255]


def _rank(bits: int, taken: int) -> int:
    """Among the sets of as many squares, of those that are not taken."""
    rank = order = 0
    while bits:
        order, before = order + 1, (bits & -bits) - 1 & ~taken & _ALL
        rank, bits = rank + CHOICES[order][before.bit_count()], bits & bits - 1
    return rank


def _unranked(rank: int, count: int, taken: int) -> int:
    bits = 0
    for order in range(count, 0, -1):
        place = 0
        for step in (16, 8, 4, 2, 1):
            place += step * (CHOICES[order][place + step] <= rank)
        rank, bits = rank - CHOICES[order][place], bits | 1 << place
    while taken and bits:
        bits, taken = bits + (bits & -(taken & -taken)) & _ALL, taken & taken - 1
    return bits


def _strength(men: int, kings: int) -> int:
    """The men are as their own side sees them."""
    return (men.bit_count() + kings.bit_count()) << 40 | kings.bit_count() << 32 | men


def index_of(game: Rules) -> int:
    if (game.black | game.white).bit_count() > MOST_PIECES or not (game.black and game.white):
        return -1
    men, their_men = closed_up(game.white & ~game.kings), closed_up(game.black & ~game.kings)
    kings, their_kings = closed_up(game.white & game.kings), closed_up(game.black & game.kings)
    taken, their_men, waits = men | their_men, turned(their_men), game.turn == BLACK
    if _strength(men, kings) < _strength(their_men, their_kings) + waits:
        men, their_men, taken, waits = their_men, men, turned(taken), not waits
        kings, their_kings = turned(their_kings), turned(kings)
    number = _NUMBERS[
        _code(men.bit_count(), kings.bit_count(), their_men.bit_count(), their_kings.bit_count())
    ]
    placings = _PLACINGS[number]
    index = _rank(men >> _ROW, 0) * placings[0] + _rank(their_men >> _ROW, 0)
    index = (2 * index + waits) * placings[1] + _rank(kings, taken)
    return _FIRSTS[number] + index * placings[2] + _rank(their_kings, taken | kings)


def set_to(game: Rules, index: int) -> bool:
    number = bisect.bisect_right(_FIRSTS, index) - 1
    own, placings = _MATERIALS[number], _PLACINGS[number]
    rest, their_kings = divmod(index - _FIRSTS[number], placings[2])
    rest, kings = divmod(rest, placings[1])
    (men, their_men), waits = divmod(rest >> 1, placings[0]), rest & 1
    if own.men == own.their_men and own.kings == own.their_kings and men < their_men + waits:
        return False  # It has a number with the board turned.
    men = _unranked(men, own.men, 0) << _ROW & _ALL
    their_men = turned(_unranked(their_men, own.their_men, 0) << _ROW & _ALL)
    if men & their_men:
        return False
    kings = _unranked(kings, own.kings, men | their_men)
    their_kings = _unranked(their_kings, own.their_kings, men | their_men | kings)
    game.white, game.black = _with_gaps(men | kings), _with_gaps(their_men | their_kings)
    game.kings, game.quiet_plies = _with_gaps(kings | their_kings), 0
    game.turn = BLACK if waits else WHITE
    return True
