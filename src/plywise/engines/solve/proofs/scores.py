"""One whole number for an ending: its payoff first, then the faster win or the slower loss.

A payoff is known by its rank on a ladder. Even ranks are the ladder's levels, with an even game at
0, and each odd rank holds every payoff between two levels. A value that ends in such a gap is
found by making the ladder finer there. One player's score is minus the other's.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.runtime.kernels import floats, inlined, routine

RANK_SPAN = 1 << 20
HALF_SPAN = RANK_SPAN // 2
FAR = 1 << 18
"""The plies of a win that is sure, but of unknown length."""
HOPELESS = -2000 * RANK_SPAN
_MOST_LEVELS, _GAP_PARTS = 256, 32

FIELDS = (
    "levels",  # The ladder, from the lowest level to the highest.
    "level_count",
    "top_rank",  # That of the greatest win there can be.
    ("even_payoff", np.float64),
    ("levels_a_unit", np.float64),
)


@inlined
def score_of(rank: int, plies: int) -> int:
    return rank * RANK_SPAN - plies * (int(rank > 0) - int(rank < 0))


@inlined
def later(score: int, plies: int) -> int:
    """The same ending, seen from so many plies earlier in the game."""
    return score - plies * (int(score > HALF_SPAN) - int(score < -HALF_SPAN))


@routine
def _searched_rank(ladder: Any, margin: float) -> int:
    levels, low, high = floats(ladder.levels), 0, ladder.level_count
    while low < high:
        middle = (low + high) // 2
        if levels[middle] < margin:
            low = middle + 1
        else:
            high = middle
    on_level = low < ladder.level_count and levels[low] == margin
    return int(2 * low - ladder.level_count + on_level)


@inlined
def rank_of(ladder: Any, margin: float) -> int:
    """The rank of a payoff that is `margin` above an even game's."""
    guess = margin * ladder.levels_a_unit + ladder.level_count * 0.5
    if 0 <= guess < ladder.level_count and floats(ladder.levels)[int(guess)] == margin:
        return int(2 * int(guess) + 1 - ladder.level_count)
    return _searched_rank(ladder, margin)


@inlined
def at_least(ladder: Any, margin: float, plies: int) -> int:
    """The score that is sure with this margin, in so many plies, or in any if they are negative."""
    rank = rank_of(ladder, margin)
    if rank & 1:
        rank, plies = rank - 1, -1
    return score_of(rank, plies if plies >= 0 else FAR if rank > 0 else 1)


@inlined
def payoff_between(ladder: Any, need: int) -> float:
    """The first player's, half way from the best payoff that is not enough to the worst that is."""
    above = ((need + HALF_SPAN) // RANK_SPAN + ladder.level_count) // 2
    levels, above = floats(ladder.levels), min(max(above, 1), ladder.level_count - 1)
    return float(ladder.even_payoff + (levels[max(above - 1, 0)] + levels[above]) / 2)


def rank_in(score: int) -> int:
    return (score + HALF_SPAN) // RANK_SPAN


def plies_in(score: int) -> int:
    return abs(score - rank_in(score) * RANK_SPAN)


def make_score(rank: int, plies: int) -> int:
    return rank * RANK_SPAN - plies * ((rank > 0) - (rank < 0))


def any_score_of(rank: int) -> int:
    """A score below all those of this rank, and above all those of the next lower."""
    return rank * RANK_SPAN - HALF_SPAN + 1


class Ladder:
    def __init__(self, even: float, margins: Iterable[float], greatest: float | None) -> None:
        """`greatest` is the margin that no win exceeds, where that is known."""
        self.even, self.greatest = even, greatest
        wins = {abs(margin) for margin in (*margins, greatest or 0)} - {0}
        self._wins = sorted(each for each in wins if greatest is None or each <= greatest)
        self.levels = np.array([*(-each for each in reversed(self._wins)), 0, *self._wins], float)
        self.top_rank = 2 * len(self._wins) + (greatest is None)

    @classmethod
    def around(cls, even: float, seen: Iterable[float], greatest: float | None) -> Ladder:
        """With the payoffs seen, and where those look like points, all the whole steps too."""
        margins = {abs(payoff - even) for payoff in seen} - {0}
        if len(margins) > 2 and all((2 * each).is_integer() for each in margins):
            step = math.gcd(*(int(2 * each) for each in margins)) / 2
            reach = greatest if greatest is not None else 2 * max(margins)
            if reach / step <= _MOST_LEVELS:
                margins |= {step * n for n in range(int(reach / step) + 1)}
        return cls(even, margins, greatest)

    def refined(self, gap: int, payoff: float) -> Ladder:
        """With more levels in the gap of this rank, among them a payoff that was seen there."""
        ends = [0, *self._wins][abs(gap) // 2 :][:2]
        margin = abs(payoff - self.even)
        top = ends[1] if len(ends) > 1 and math.isfinite(ends[1]) else 2 * margin
        parts = np.linspace(ends[0], top, _GAP_PARTS + 1).tolist() if math.isfinite(top) else []
        kept = self._wins if len(self._wins) < _MOST_LEVELS else ends
        return Ladder(self.even, [*kept, *parts, margin], self.greatest)

    def write(self, record: Any) -> None:
        record["levels"], record["level_count"] = self.levels.ctypes.data, len(self.levels)
        record["top_rank"], record["even_payoff"] = self.top_rank, self.even
        record["levels_a_unit"] = 1 / self._wins[0] if self._wins else 1

    def bounds_of(self, scores: NDArray[Any]) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
        """Sure scores as payoffs and plies, which outlast the ladder. Unknown plies are -1."""
        ranks = (scores.astype(np.int64) + HALF_SPAN) // RANK_SPAN
        places = (ranks + len(self.levels) - 1) // 2
        payoffs = np.where(places < 0, -np.inf, self.levels[np.maximum(places, 0)] + self.even)
        plies = (ranks * RANK_SPAN - scores) * np.sign(ranks)
        known = (ranks % 2 == 0) & (places >= 0) & (plies >= 0) & (plies < FAR // 2)
        return payoffs, np.where(known, plies, -1).astype(np.int32)

    def scores_of(self, payoffs: NDArray[Any], plies: NDArray[Any]) -> NDArray[np.int64]:
        """The reverse of `bounds_of`, which rounds down."""
        margins, plies = payoffs.astype(float) - self.even, plies.astype(np.int64)
        places = np.searchsorted(self.levels, margins, side="right") - 1
        ranks = 2 * places + 1 - len(self.levels)
        known = (self.levels[places] == margins) & (plies >= 0)
        distance = np.where(known, plies, np.where(ranks > 0, FAR, 0))
        return np.where(places < 0, HOPELESS, ranks * RANK_SPAN - np.sign(ranks) * distance)
