"""Cards and two-card hands. A set of cards has a bit for each."""

from __future__ import annotations

import re
from collections.abc import Iterable

from plywise.support.errors import FormatError

RANKS, SUITS, SYMBOLS = "23456789TJQKA", "cdhs", "♣♦♥♠"
CARDS = tuple(rank + suit for suit in SUITS for rank in RANKS)
NUMBERS = {card: number for number, card in enumerate(CARDS)}
RANK_COUNT, SUIT_COUNT, DECK_SIZE = len(RANKS), len(SUITS), len(CARDS)
PREFLOP, FLOP, TURN, RIVER = range(4)
STREETS, BOARD_SIZES = ("pre-flop", "flop", "turn", "river"), (0, 3, 4, 5)
HANDS = tuple((low, high) for high in range(DECK_SIZE) for low in range(high))
HAND_COUNT, CLASS_COUNT = len(HANDS), RANK_COUNT**2
_IN_LETTERS = str.maketrans(SYMBOLS + "♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f\ufeff")


def hand_number(one: int, other: int) -> int:
    """Its place in `HANDS`."""
    high = max(one, other)
    return high * (high - 1) // 2 + min(one, other)


def hand_class(one: int, other: int) -> int:
    """Its place in the grid, by rows from AA: suited hands lie above the pairs."""
    first, second = RANK_COUNT - 1 - one % RANK_COUNT, RANK_COUNT - 1 - other % RANK_COUNT
    if one // RANK_COUNT == other // RANK_COUNT:
        return min(first, second) * RANK_COUNT + max(first, second)
    return max(first, second) * RANK_COUNT + min(first, second)


def class_name(place: int) -> str:
    row, column = divmod(place, RANK_COUNT)
    suits = "" if row == column else "s" if row < column else "o"
    return RANKS[-1 - min(row, column)] + RANKS[-1 - max(row, column)] + suits


def hand_name(hand: int) -> str:
    cards = sorted(HANDS[hand], key=lambda card: (card % RANK_COUNT, card), reverse=True)
    return "".join(CARDS[card] for card in cards)


def as_set(cards: Iterable[int]) -> int:
    return sum(1 << card for card in cards)


def in_letters(text: str) -> str:
    return text.translate(_IN_LETTERS).replace("10", "T")


def read_card(text: str) -> str | None:
    card = in_letters(text).strip().capitalize()
    return card if card in NUMBERS else None


def read_cards(given: str | Iterable[str]) -> list[int]:
    """From `AsKd`, `As Kd`, `[A♠, K♦]` or a list of names."""
    try:
        text = given if isinstance(given, str) else " ".join(given)
    except TypeError:
        raise FormatError(f"Give cards as text, such as 'As Kd', not {given!r:.80}.") from None
    cards: list[int] = []
    for found in re.finditer(r"[^\s,;|/()\[\]'\"-]{1,2}", in_letters(text)):
        if (card := read_card(found[0])) is None:
            raise FormatError(
                f"{found[0]!r} is not a card. Write a rank from {RANKS} and then a suit from "
                f"{SUITS}, as in As or Td."
            )
        if NUMBERS[card] in cards:
            raise FormatError(f"The card {card} is repeated. Each card can appear only once.")
        cards.append(NUMBERS[card])
    return cards
