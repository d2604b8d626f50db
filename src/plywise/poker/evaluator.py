"""The strength of hands, for users: by their names, or many at once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plywise.poker import ranking, showdowns
from plywise.poker.cards import CARDS, DECK_SIZE, as_set, read_cards
from plywise.support.errors import FormatError

_HAND_SIZES = (5, 6, 7)


def strength(cards: str | Sequence[str]) -> int:
    """Of the best five among five to seven cards. Higher is better, and equal hands are equal."""
    if len(numbers := read_cards(cards)) not in _HAND_SIZES:
        raise FormatError(f"A hand is 5, 6 or 7 cards, not {len(numbers)}.")
    return ranking.strength(as_set(numbers))


def strengths(hands: ArrayLike) -> NDArray[Any]:
    """The `strength` of each row, at native speed. A card is its place in `CARDS`."""
    try:
        rows = np.asarray(hands)
    except ValueError:
        raise FormatError("Every row must have the same number of cards.") from None
    is_table = rows.ndim == 2 and rows.shape[1] in _HAND_SIZES and rows.dtype.kind in "iu"
    if not is_table or ((rows < 0) | (rows >= DECK_SIZE)).any():
        raise FormatError(
            f"Give rows of 5, 6 or 7 places in poker.CARDS, from 0 to {DECK_SIZE - 1}."
        )
    sets = np.zeros(len(rows), np.int64)
    for column in rows.T:
        sets |= 1 << column.astype(np.int64)
    for row in np.flatnonzero(np.bitwise_count(sets) != rows.shape[1])[:1]:
        names = " ".join(CARDS[card] for card in rows[row])
        raise FormatError(f"Row {row} repeats a card: {names}.")
    return showdowns.strengths(sets)


def category(strength: int) -> str:
    """Such as `"two pair"`."""
    number = strength >> ranking.CATEGORY_SHIFT if isinstance(strength, int | np.integer) else -1
    if not 0 <= number < len(ranking.CATEGORIES):
        raise FormatError(f"category() takes what strength() gives, not {strength!r:.80}.")
    return ranking.CATEGORIES[number]
