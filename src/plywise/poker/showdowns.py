"""The evaluator, compiled, for many sets of cards at once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.poker import cards, ranking
from plywise.poker.cfr.hands import Hands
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


def runouts(board: Sequence[int]) -> list[list[int]]:
    """The whole boards that a turn or a river can end as."""
    if len(board) == cards.BOARD_SIZES[cards.RIVER]:
        return [list(board)]
    return [[*board, card] for card in range(cards.DECK_SIZE) if card not in board]


def strengths_by_runout(board: Sequence[int]) -> NDArray[np.int64]:
    """Of each hand, or -1 where it holds a card of the board."""
    boards = np.array([cards.as_set(each) for each in runouts(board)])[:, None]
    return np.where(HAND_SETS & boards, -1, strengths(HAND_SETS | boards))


def hands_on(board: Sequence[int], numbers: NDArray[Any]) -> Hands:
    """For the solver: these of `HANDS`, on a turn or a river."""
    to_come = cards.DECK_SIZE - len(board) - 4 if len(runouts(board)) > 1 else 1
    return Hands(HAND_CARDS[numbers], strengths_by_runout(board)[:, numbers], 1 / to_come)
