"""The private hands of a subgame, and their order on each board."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywise.poker.cfr import kernel
from plywise.poker.cfr.float8 import BYTES, LANES

Range = NDArray[Any]
"""A weight for each hand."""


def padded(count: int) -> int:
    return -(-count // LANES) * LANES


class Runout(NamedTuple):
    """A board with one card more than its parent. They count from 1: board 0 is the start."""

    parent: int
    chance: float
    """Given two hands that it does not block. If it stands for several cards, that of them all."""
    strengths: NDArray[Any]
    """Of each hand, and -1 for one that it blocks."""


class Hands:
    """Each is two cards, and hands that share one cannot meet.

    With no card to come there is one runout. Those of one parent stand together. For a board whose
    children stand for several cards, `twins` has the first hand that is like each.
    """

    def __init__(
        self,
        cards: NDArray[Any],
        runouts: Sequence[Runout],
        twins: Mapping[int, NDArray[Any]] = MappingProxyType({}),
    ) -> None:
        self.cards, self.count, self.card_count = cards, len(cards), int(cards.max()) + 1
        self.runouts = [Runout(0, 1, np.zeros(self.count, np.int64)), *runouts]
        self.width = padded(self.count + 1)
        """Of a row before the last card. The spare places have no reach, and pad the other rows."""
        spare = np.arange(self.count, self.width)
        self.twins = {n: np.append(own, spare).astype(np.int32) for n, own in twins.items()}
        self.children, self.levels = [range(0)] * len(self.runouts), [0]
        """By board. Its level is how many cards have come."""
        for number, (parent, _, _) in enumerate(runouts, 1):
            self.children[parent] = range(self.children[parent].start or number, number + 1)
            self.levels.append(self.levels[parent] + 1)
        mixed = np.random.default_rng(0).permutation(self.count)  # Neighbours share fewer cards.
        self.orders, self.ties, self.widths = [], [], list[int]()
        for (_, _, row), children in zip(self.runouts, self.children, strict=True):
            order, ends = np.arange(self.count), np.array([self.count])
            if not children:
                order = mixed[np.argsort(row[mixed] << 32 | order)]
                order = order[row[order] >= 0]
                ends = np.flatnonzero(np.diff(row[order], append=-1)) + 1
            self.orders.append(order)
            self.ties.append(ends.astype(np.int32))
            self.widths.append(self.width if children else padded(len(order)))

    def possible(self, board: int) -> NDArray[np.bool_]:
        return self.runouts[board].strengths >= 0

    def records(self, buckets: NDArray[Any] | None) -> NDArray[Any]:
        """`buckets` is by board and hand."""
        records = np.zeros((len(self.orders), self.width), kernel.HAND)
        records["place"], offsets = self.count, self.cards * BYTES
        for board, order in enumerate(self.orders):
            own = records[board, : len(order)]
            own["one"], own["other"] = offsets[order].T
            own["place"] = np.where(self.possible(board)[order], order, self.count)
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
