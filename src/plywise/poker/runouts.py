"""The boards that can follow one. Of cards whose suits are alike, one stands for all."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.poker import showdowns
from plywise.poker.cards import BOARD_SIZES, DECK_SIZE, RANK_COUNT, RIVER, SUIT_COUNT
from plywise.poker.cfr.hands import Hands, Range, Runout

Renaming = NDArray[Any]
"""What each card becomes when suits are swapped."""
UNCHANGED: Renaming = np.arange(DECK_SIZE)
_HOLE_CARDS = 4


def renamed_hands(renaming: Renaming) -> NDArray[Any]:
    """What each of `HANDS` becomes."""
    low, high = np.sort(renaming[showdowns.HAND_CARDS]).T
    numbers: NDArray[Any] = high * (high - 1) // 2 + low
    return numbers


def symmetries(board: Sequence[int], ranges: Sequence[Range]) -> list[Renaming]:
    """The renamings that change neither the board nor a range. The first changes nothing."""
    renamings = (
        np.array(suits).repeat(RANK_COUNT) * RANK_COUNT + UNCHANGED % RANK_COUNT
        for suits in itertools.permutations(range(SUIT_COUNT))
    )
    return [
        each
        for each in renamings
        if set(each[list(board)]) == set(board)
        and all(np.array_equal(own[renamed_hands(each)], own) for own in ranges)
    ]


class Runouts:
    def __init__(self, board: Sequence[int], alike: Sequence[Renaming] = (UNCHANGED,)) -> None:
        self.boards, self._alike, self._dealt = [tuple(board)], [alike], list[tuple[int, float]]()
        for parent, cards in enumerate(self.boards):
            if len(cards) == BOARD_SIZES[RIVER]:
                break
            alike, left = self._alike[parent], DECK_SIZE - len(cards) - _HOLE_CARDS
            for card, images in enumerate(np.transpose(alike).tolist()):
                if card not in cards and card == min(images):
                    self.boards.append((*cards, card))
                    self._alike.append([each for each in alike if each[card] == card])
                    self._dealt.append((parent, len(set(images)) / left))

    def after(self, board: int, card: int) -> tuple[int, Renaming]:
        """The board that stands for this one and the card, and the renaming that leads there."""
        renaming = min(self._alike[board], key=lambda each: each[card])
        return self.boards.index((*self.boards[board], renaming[card])), renaming

    def hands(self, numbers: NDArray[Any]) -> Hands:
        """For the solver: these of `HANDS`, in rising order, among which are each one's twins."""
        boards, own = self.boards[1:] or self.boards, showdowns.HAND_SETS[numbers]
        strengths = showdowns.strengths_on(boards, own)
        dealt = zip(self._dealt or [(0, 1.0)], strengths, strict=True)
        twins = {
            parent: numbers.searchsorted(np.min([renamed_hands(n)[numbers] for n in alike], 0))
            for parent in {parent for parent, _ in self._dealt}
            if len(alike := self._alike[parent]) > 1
        }
        return Hands(showdowns.HAND_CARDS[numbers], [Runout(*a, b) for a, b in dealt], twins)
