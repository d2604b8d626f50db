"""Alpha-beta's scores: exact on any payoff scale, and ordered as the game's meaning requires.

A score is a pair of ints, compared in order. For the opponent, both are negated:

    ending                      detail
    the payoff of a win         minus its distance     a bigger win, then a faster one
    the payoff of a draw        an estimate            every estimate lies between wins and losses
    the payoff of a loss        its distance           a smaller loss, then a slower one

Floats are stored as ordinals, ints in the same order, so the next score up is `detail + 1`.
"""

from __future__ import annotations

import struct

from plywise.runtime.kernels import bits_float, float_bits, inlined

Score = tuple[int, int]

_MAGNITUDE = (1 << 63) - 1
BEYOND = 0x7FF8 << 48
"""An ordinal past infinity's."""
LOWEST, VOID = (-BEYOND, 0), (0, 0)
"""Below every score, and what is returned after a fault."""


@inlined
def ordinal(value: float) -> int:
    bits: int = float_bits(value)
    return bits if bits >= 0 else -(bits & _MAGNITUDE)


@inlined
def amount(number: int) -> float:
    """The inverse of `ordinal`."""
    magnitude: float = bits_float(abs(number))
    return magnitude if number >= 0 else -magnitude


def from_ordinal(number: int) -> float:
    magnitude: float = struct.unpack("<d", struct.pack("<q", abs(int(number))))[0]
    return magnitude if number >= 0 else -magnitude


def to_ordinal(value: float) -> int:
    magnitude: int = struct.unpack("<q", struct.pack("<d", abs(value)))[0]
    return magnitude if value >= 0 else -magnitude


@inlined
def below(first: Score, second: Score) -> bool:
    return (first[0] < second[0]) | ((first[0] == second[0]) & (first[1] < second[1]))


@inlined
def just_above(score: Score) -> Score:
    return score[0], score[1] + 1


@inlined
def negated(score: Score) -> Score:
    return -score[0], -score[1]


@inlined
def seen_by(side: int, score: Score) -> Score:
    """The same score with 1, and the opponent's with -1."""
    return side * score[0], side * score[1]
