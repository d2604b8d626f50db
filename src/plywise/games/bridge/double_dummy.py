"""What each card is worth with all hands in view, from the DDS library that endplay carries."""

from __future__ import annotations

import threading
from collections.abc import Sequence

from plywise.games.bridge.cards import CARDS, SEATS, SUITS, write_deal
from plywise.support.errors import Unsupported

_one_at_a_time = threading.Lock()
"""The library has one work area for all callers."""


def load() -> None:
    try:
        import endplay.dds  # noqa: F401
    except ImportError:
        raise Unsupported(
            "The bridge player needs endplay: pip install 'plywise[bridge]'. Without it, the "
            "method ismcts plays, less well."
        ) from None


def tricks_by_card(
    hands: list[int], trumps: int, leader: int, trick: Sequence[int]
) -> dict[str, int]:
    """The tricks that the side on play takes from here on, counting the one in progress."""
    from endplay.dds import solve_board
    from endplay.types import Deal, Denom, Player

    whole = list(hands)
    for seat, card in enumerate(trick, leader):
        whole[seat % len(SEATS)] |= 1 << card
    deal = Deal(write_deal(whole))
    deal.trump, deal.first = Denom(trumps), Player(leader)
    for card in trick:
        deal.play(CARDS[card])
    with _one_at_a_time:
        solved = list(solve_board(deal))
    return {SUITS[card.suit] + card.rank.abbr: tricks for card, tricks in solved}
