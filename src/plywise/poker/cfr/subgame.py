"""A public tree with at most one card to come: its strategy, its values, and CFR."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.poker.cfr import kernel
from plywise.poker.cfr.float8 import LANE_BYTES, LANES
from plywise.poker.cfr.hands import Hands, Range
from plywise.poker.cfr.layout import Layout, aligned
from plywise.poker.cfr.tree import DEAL, Node

_REGRET_POWER, _AVERAGE_POWER = 1.5, 4
"""Discounted CFR, with negative regrets dropped."""
_NEGLIGIBLE = 1e-20
"""Of a stake. Floats far smaller than this are very slow."""
_NODE_BYTES = 900


def bytes_needed(early: int, late: int, largest_late: int, hands: Hands) -> int:
    """For a tree with so many nodes before and after the card, and so many after one deal."""
    learnt: int = early * hands.width + late * sum(hands.widths[1:])
    return 2 * LANE_BYTES * (learnt + (early + largest_late) * hands.width) + _NODE_BYTES * (
        early + late
    )


class Subgame:
    """With `buckets`, by board and hand, the strategy is given by the nodes' `mix`.

    Boards count from 1, by the rows of `hands.strengths`, and 0 is before the card.
    """

    def __init__(self, root: Node, hands: Hands, buckets: NDArray[Any] | None = None) -> None:
        self.root, self.hands, self.iterations = root, hands, 0
        self._first_board = int(len(hands.strengths) == 1)
        top = Node(DEAL, 0, root.stakes, [root]) if self._first_board else root
        self._layout = layout = Layout(top, hands.width)
        self._source = kernel.AVERAGE if buckets is None else kernel.GIVEN
        self._seen = aligned(1 + layout.most_actions, hands.width)
        self._hands = hands.records(buckets)
        self._learnt = self._reserve([layout.rows[n > 0] for n in range(len(hands.widths))])
        self._arrays = {
            "steps": layout.steps,
            "batches": layout.batches,
            "parts": layout.parts,
            "boards": self._boards(),
            "seen": self._seen,
            "lane_reach": aligned(hands.width, LANES),
            "lane_values": aligned(hands.width, LANES),
            "card_sums": aligned(hands.card_count, LANES),
            "gathered": aligned(layout.most_actions, hands.width),
        }
        self._memory = np.zeros(1, kernel.PASS)
        self._task = task = self._memory[0]
        for name, array in self._arrays.items():
            task[name] = array.ctypes.data
        task["part_count"], task["board_count"] = len(layout.parts), len(hands.widths)
        task["card_count"], task["card_chance"] = hands.card_count, hands.card_chance
        task["bucket_count"] = next((n.mix.shape[1] for n in top.walk() if n.mix is not None), 0)
        task["negligible"] = _NEGLIGIBLE * max(root.stakes)

    def _reserve(self, rows: list[int]) -> list[NDArray[Any]]:
        """For each board, its regrets and the sums of its strategy."""
        is_learnt = self._source != kernel.GIVEN
        shapes = [(2, n * is_learnt, w) for n, w in zip(rows, self.hands.widths, strict=True)]
        ends = np.cumsum(np.prod(shapes, axis=1))
        return list(map(np.reshape, np.split(aligned(ends[-1]), ends[:-1]), shapes))

    def _boards(self) -> NDArray[Any]:
        boards = [
            (
                records.ctypes.data,
                learnt.shape[2] * LANE_BYTES,
                ties.ctypes.data,
                len(ties),
                learnt[0].ctypes.data,
                learnt[1].ctypes.data,
            )
            for records, ties, learnt in zip(
                self._hands, self.hands.ties, self._learnt, strict=True
            )
        ]
        return np.array(boards, kernel.BOARD)

    def _board_of(self, node: Node, board: int) -> int:
        is_early = self._layout.numbers[node] < self._layout.early_nodes
        return 0 if is_early else board or self._first_board

    def _traverse(self, player: int, other: Range, node: Node, board: int) -> NDArray[Any]:
        task, count = self._task, self.hands.count
        task["watched"], task["watched_board"] = (
            self._layout.numbers[node],
            self._board_of(node, board),
        )
        self._layout.reach[0, :count], self._seen[:] = other, 0
        kernel.traverse.load()(self._memory.ctypes.data, player)
        return self._seen[: 1 + len(node.children), :count].astype(float)

    def begin_iteration(self) -> None:
        grown = self.iterations**_REGRET_POWER
        self.iterations += 1
        self._task["kept"], self._task["weight"] = (
            grown / (grown + 1),
            self.iterations**_AVERAGE_POWER,
        )

    def learn(self, player: int, other: Range) -> NDArray[Any]:
        """The player's half of an iteration. It gives their counterfactual values."""
        self._task["aim"], self._task["source"] = kernel.LEARN, kernel.REGRETS
        values: NDArray[Any] = self._traverse(player, other, self.root, 0)[0]
        return values

    def iterate(self, ranges: Sequence[Range]) -> None:
        self.begin_iteration()
        for player in range(2):
            self.learn(player, ranges[1 - player])

    def values(
        self,
        player: int,
        other: Range,
        node: Node | None = None,
        board: int = 0,
        best: bool = False,
    ) -> NDArray[Any]:
        """Counterfactual, at a node and then after each action. `other` is the range at the root.

        With `best`, the player responds as well as they can to the other's strategy.
        """
        self._task["aim"] = kernel.RESPOND if best else kernel.FOLLOW
        self._task["source"] = self._source
        return self._traverse(player, other, node or self.root, board)

    def strategy(self, node: Node, board: int = 0) -> NDArray[Any]:
        """The chance of each action with each hand. One that never gets there goes by regrets."""
        board = self._board_of(node, board)
        row = self._layout.steps["row"][self._layout.numbers[node]]
        order, weights = self.hands.orders[board], np.zeros((len(node.children), self.hands.count))
        regrets, sums = self._learnt[board][:, row : row + len(node.children), : len(order)]
        weights[:, order] = np.where(sums.any(axis=0), sums, regrets)
        weights[:, ~weights.any(axis=0)] = 1
        chances: NDArray[Any] = weights / weights.sum(axis=0)
        return chances

    def best_responses(self, ranges: Sequence[Range]) -> tuple[float, float]:
        """What each can expect by responding best. Their mean is the exploitability."""
        deals = ranges[0] @ self.hands.unblocked(ranges[1])
        first, second = (ranges[n] @ self.values(n, ranges[1 - n], best=True)[0] for n in range(2))
        return float(first / deals), float(second / deals)
