"""Dealing unseen cards again, so that nobody gets a suit in which they have shown out."""

from __future__ import annotations

import functools
import itertools
import math
import random

from plywise.games.bridge.cards import SUIT_CARDS, numbers_in

Shares = tuple[int, ...]


@functools.lru_cache(maxsize=1 << 14)
def _splits(suits: tuple[tuple[int, Shares], ...], room: Shares) -> dict[Shares, int]:
    """Each way to share out the first suit, and in how many deals of all the suits it occurs.

    A suit is its length, and for each hand 1 if that may hold it.
    """
    (length, may_hold), ways = suits[0], {}
    limits = [
        range(min(space, length) * may + 1) for space, may in zip(room, may_hold, strict=True)
    ]
    for shares in (each for each in itertools.product(*limits) if sum(each) == length):
        left = tuple(space - share for space, share in zip(room, shares, strict=True))
        later = sum(_splits(suits[1:], left).values()) if suits[1:] else 1
        ways[shares] = later * math.factorial(length) // math.prod(map(math.factorial, shares))
    return ways


def redeal(hands: list[int], ruled_out: list[int], rng: random.Random) -> list[int]:
    """Every deal that avoids what is ruled out for each hand is as likely as any other."""
    pool, room = sum(hands), tuple(hand.bit_count() for hand in hands)
    suits = tuple(
        ((pool & suit).bit_count(), tuple(int(not out & suit) for out in ruled_out))
        for suit in SUIT_CARDS
    )
    dealt = [0] * len(hands)
    for number, suit in enumerate(SUIT_CARDS):
        ways, cards = _splits(suits[number:], room), numbers_in(pool & suit)
        shares = rng.choices(list(ways), list(ways.values()))[0]
        rng.shuffle(cards)
        for hand, share in enumerate(shares):
            dealt[hand] |= sum(1 << cards.pop() for _ in range(share))
        room = tuple(space - share for space, share in zip(room, shares, strict=True))
    return dealt
