"""The worth of the best five among five to seven cards."""

from __future__ import annotations

from plywise.poker.cards import RANK_COUNT

CATEGORIES = (
    "high card",
    "pair",
    "two pair",
    "three of a kind",
    "straight",
    "flush",
    "full house",
    "four of a kind",
    "straight flush",
)
HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT_FLUSH = range(9)
SUIT = (1 << RANK_COUNT) - 1
CATEGORY_SHIFT = 2 * RANK_COUNT


def size_of(ranks: int) -> int:
    """Numba has no `bit_count`, but compiles this loop to the same instruction."""
    count = 0
    while ranks:
        ranks &= ranks - 1
        count += 1
    return count


def highest(ranks: int, count: int) -> int:
    for _ in range(size_of(ranks) - count):
        ranks &= ranks - 1
    return ranks


def straights_in(ranks: int) -> int:
    """A bit for each, at its lowest card. The ace is also put below the two."""
    run = ranks << 1 | ranks >> RANK_COUNT - 1
    return run & run >> 1 & run >> 2 & run >> 3 & run >> 4


def worth(category: int, leading: int, kickers: int) -> int:
    """Sets of ranks of one size compare as their numbers do."""
    return category << CATEGORY_SHIFT | leading << RANK_COUNT | kickers


def strength(cards: int) -> int:
    """Higher is better, and equal hands are equal."""
    clubs, diamonds = cards & SUIT, cards >> RANK_COUNT & SUIT
    hearts, spades = cards >> 2 * RANK_COUNT & SUIT, cards >> 3 * RANK_COUNT
    for suit in (clubs, diamonds, hearts, spades):
        if size_of(suit) >= 5:  # That leaves too few cards for a full house.
            if straights_in(suit):
                return worth(STRAIGHT_FLUSH, highest(straights_in(suit), 1), 0)
            return worth(FLUSH, highest(suit, 5), 0)
    ranks = clubs | diamonds | hearts | spades
    fours = clubs & diamonds & hearts & spades
    threes = clubs & diamonds & (hearts | spades) | hearts & spades & (clubs | diamonds)
    twos = ranks & ~(clubs ^ diamonds ^ hearts ^ spades) | threes
    if fours:
        return worth(QUADS, fours, highest(ranks ^ fours, 1))
    if threes and size_of(twos) > 1:
        return worth(FULL_HOUSE, highest(threes, 1), highest(twos ^ highest(threes, 1), 1))
    if straights_in(ranks):
        return worth(STRAIGHT, highest(straights_in(ranks), 1), 0)
    if threes:
        return worth(TRIPS, threes, highest(ranks ^ threes, 2))
    if size_of(twos) > 1:
        return worth(TWO_PAIR, highest(twos, 2), highest(ranks ^ highest(twos, 2), 1))
    if twos:
        return worth(PAIR, twos, highest(ranks ^ twos, 3))
    return worth(HIGH_CARD, highest(ranks, 5), 0)
