"""The evaluator, compiled, for many sets of cards at once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.poker import cards, ranking
from plywise.runtime import declarations
from plywise.runtime.kernels import kernel, words

declarations.also_in_kernels += (
    *(ranking.size_of, ranking.highest, ranking.straights_in, ranking.worth, ranking.strength),
    *(cards.hand_number, cards.hand_class),
)

HAND_CARDS = np.array(cards.HANDS)
HAND_SETS = (1 << HAND_CARDS).sum(axis=1)
HAND_CLASSES = np.array([cards.hand_class(*hand) for hand in cards.HANDS])


@kernel("hand evaluator")
def evaluate_in_place(address: int, count: int) -> int:
    sets = words(address)
    for n in range(count):
        sets[n] = ranking.strength(sets[n])
    return 0


def strengths(sets: NDArray[Any]) -> NDArray[np.int64]:
    found = np.array(sets, np.int64, order="C")
    evaluate_in_place.load()(found.ctypes.data, found.size)
    return found


def possible_hands(seen: Sequence[int]) -> NDArray[np.bool_]:
    possible: NDArray[np.bool_] = HAND_SETS & cards.as_set(seen) == 0
    return possible


def strengths_on(boards: Sequence[Sequence[int]], hands: NDArray[Any]) -> NDArray[np.int64]:
    """By board and set of two cards, and -1 where the hand holds a card of the board."""
    sets = np.array([cards.as_set(each) for each in boards])[:, None]
    return np.where(hands & sets, -1, strengths(hands | sets))
