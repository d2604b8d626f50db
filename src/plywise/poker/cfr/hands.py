"""The private hands of a subgame, and their order on each board."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.poker.cfr import kernel
from plywise.poker.cfr.float8 import BYTES, LANES

Range = NDArray[Any]
"""A weight for each hand."""


def padded(count: int) -> int:
    return -(-count // LANES) * LANES


class Hands:
    """Each is two cards, and hands that share one cannot meet.

    `strengths` is by the card to come and hand, and -1 for a hand that holds that card. With no
    card to come it has one row. `card_chance` is the chance of each card that two hands leave.
    """

    def __init__(self, cards: NDArray[Any], strengths: NDArray[Any], card_chance: float) -> None:
        self.cards, self.strengths, self.card_chance = cards, strengths, card_chance
        self.count, self.card_count = len(cards), int(cards.max()) + 1
        self.width = padded(self.count + 1)
        """Of a row before the card. The spare places have no reach, and pad the other rows."""
        mixed = np.random.default_rng(0).permutation(self.count)  # Neighbours share fewer cards.
        self.orders, self.ties = [np.arange(self.count)], [np.array([self.count], np.int32)]
        for row in strengths:
            order = mixed[np.argsort(row[mixed] << 32 | np.arange(self.count))]
            order = order[row[order] >= 0]
            self.orders.append(order)
            self.ties.append(np.flatnonzero(np.diff(row[order], append=-1)).astype(np.int32) + 1)
        self.widths = [self.width, *(padded(len(order)) for order in self.orders[1:])]

    def records(self, buckets: NDArray[Any] | None) -> NDArray[Any]:
        """`buckets` is by board and hand, where board 0 is before the card."""
        records = np.zeros((len(self.orders), self.width), kernel.HAND)
        records["place"], offsets = self.count, self.cards * BYTES
        for board, order in enumerate(self.orders):
            own = records[board, : len(order)]
            own["one"], own["other"], own["place"] = offsets[order, 0], offsets[order, 1], order
            own["bucket"] = 0 if buckets is None else buckets[board, order]
        return records

    def unblocked(self, weights: Range) -> Range:
        """For each hand, the weight of those that it can meet."""
        by_card = np.bincount(self.cards.ravel(), np.repeat(weights, 2), self.card_count)
        found = weights.sum() - by_card[self.cards[:, 0]] - by_card[self.cards[:, 1]] + weights
        return np.where(found > 1e-12 * weights.sum(), found, 0)

    def per_hand(self, values: NDArray[Any], other: Range) -> NDArray[Any]:
        """Counterfactual values as expected payoffs, which are 0 where no hand can be met."""
        met = self.unblocked(other)
        return np.divide(values, met, out=np.zeros(values.shape), where=met > 0)  # type: ignore[no-any-return]
