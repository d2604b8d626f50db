"""A public tree with cards to come: its strategy, its values, and CFR."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engines.run.worker import alongside
from plywise.poker.cfr import kernel
from plywise.poker.cfr.float8 import LANE_BYTES, LANES, unpacked
from plywise.poker.cfr.hands import Hands, Range
from plywise.poker.cfr.layout import Layout, aligned
from plywise.poker.cfr.tree import DEAL, Node

_REGRET_POWER, _AVERAGE_POWER = 1.5, 4
"""Discounted CFR, with negative regrets dropped."""
_NODE_BYTES, _HAND_BYTES = 900, 32


def bytes_needed(nodes: Sequence[int], hands: Hands, is_compact: bool, threads: int) -> int:
    """For a tree with so many nodes after no card, one card and so on."""
    learnt = sum(
        nodes[level] * width for level, width in zip(hands.levels, hands.widths, strict=True)
    )
    own = sum(nodes) * (2 * LANE_BYTES * hands.width + _NODE_BYTES)
    boards = len(hands.runouts) * hands.width * _HAND_BYTES
    return learnt * (2 * LANE_BYTES >> is_compact) + threads * own + boards


class _Walker:
    """One thread's rows, and its orders for the kernel."""

    def __init__(self, root: Node, hands: Hands) -> None:
        self.layout = layout = Layout(root, hands.width)
        self.arrays = {
            "steps": layout.steps,
            "batches": layout.batches,
            "parts": layout.parts,
            "lane_reach": aligned(hands.width, LANES),
            "lane_values": aligned(hands.width, LANES),
            "card_sums": aligned(hands.card_count, LANES),
            "gathered": aligned(layout.most_actions, hands.width),
        }
        early = layout.early_nodes
        self.reach, self.values = layout.reach[:early], layout.values[:early]


class Subgame:
    """With `buckets`, by board and hand, the strategy is given by the nodes' `mix`.

    If it `is_compact`, what it learns takes half the room, and is good to three digits.
    """

    def __init__(
        self,
        root: Node,
        hands: Hands,
        buckets: NDArray[Any] | None = None,
        is_compact: bool = False,
        threads: int = 1,
    ) -> None:
        self.root, self.hands, self.iterations = root, hands, 0
        self._first_board = int(len(hands.children[0]) == 1)
        top = Node(DEAL, 0, root.stakes, [root]) if self._first_board else root
        self._walkers = [_Walker(top, hands) for _ in hands.children[0][:threads]]
        self._layout = layout = self._walkers[0].layout
        self._source = kernel.AVERAGE if buckets is None else kernel.GIVEN
        self._seen = aligned(1 + layout.most_actions, hands.width)
        self._hands = hands.records(buckets)
        self._learnt = self._reserve(np.uint16 if is_compact else np.float32)
        self._boards = np.array(list(map(self._board, range(len(hands.runouts)))), kernel.BOARD)
        self._tasks = tasks = np.zeros(len(self._walkers), kernel.PASS)
        for thread, walker in enumerate(self._walkers):
            for name, array in (
                walker.arrays | {"boards": self._boards, "seen": self._seen}
            ).items():
                tasks[name][thread] = array.ctypes.data
        tasks["thread"], tasks["threads"] = range(len(tasks)), len(tasks)
        tasks["card_count"], tasks["is_compact"] = hands.card_count, is_compact
        tasks["bucket_count"] = next((n.mix.shape[1] for n in top.walk() if n.mix is not None), 0)
        tasks["unit"] = 1 / max(root.stakes)

    def _reserve(self, kind: type) -> list[NDArray[Any]]:
        """For each board, its regrets and the sums of its strategy."""
        is_learnt, rows, hands = self._source != kernel.GIVEN, self._layout.rows, self.hands
        shapes = [
            (2, rows[level] * is_learnt, width)
            for level, width in zip(hands.levels, hands.widths, strict=True)
        ]
        ends = np.cumsum(np.prod(shapes, axis=1))
        return list(map(np.reshape, np.split(aligned(ends[-1], kind=kind), ends[:-1]), shapes))

    def _board(self, number: int) -> tuple[float, ...]:
        hands, (regrets, sums) = self.hands, self._learnt[number]
        ties, children = hands.ties[number], hands.children[number]
        parent, chance, _ = hands.runouts[number]
        twins = hands.twins[number].ctypes.data if number in hands.twins else 0
        return (
            *(self._hands[number].ctypes.data, hands.widths[number] * LANE_BYTES),
            *(ties.ctypes.data, len(ties), regrets.ctypes.data, sums.ctypes.data),
            *(parent, children.start, children.stop, twins, chance),
        )

    def _board_of(self, node: Node, board: int) -> int:
        """The one on which the node is played, of those that lead to this."""
        board = board or self._first_board
        while self.hands.levels[board] > self._layout.levels[node]:
            board = self.hands.runouts[board].parent
        return board

    def _traverse(self, player: int, other: Range, node: Node, board: int) -> NDArray[Any]:
        tasks, count, (first, *others) = self._tasks, self.hands.count, self._walkers
        tasks["player"], tasks["watched"] = player, self._layout.numbers[node]
        tasks["watched_board"] = self._board_of(node, board)
        first.reach[0, :count], self._seen[:] = other, 0
        own, *runs = (
            partial(kernel.traverse.load(), tasks.ctypes.data + thread * tasks.itemsize)
            for thread in range(len(tasks))
        )
        own(kernel.DOWN)
        for walker in others:
            walker.reach[:], walker.values[:] = first.reach, 0
        with alongside([partial(run, kernel.DEALT) for run in runs], lambda: None):
            own(kernel.DEALT)
        for walker in others:
            first.values += walker.values
        own(kernel.UP)
        return self._seen[: 1 + len(node.children), :count].astype(float)

    def begin_iteration(self) -> None:
        done, self.iterations = self.iterations, self.iterations + 1
        self._tasks["kept"] = done**_REGRET_POWER / (done**_REGRET_POWER + 1)
        self._tasks["faded"] = (done / self.iterations) ** _AVERAGE_POWER

    def learn(self, player: int, other: Range) -> NDArray[Any]:
        """The player's half of an iteration. It gives their counterfactual values."""
        self._tasks["aim"], self._tasks["source"] = kernel.LEARN, kernel.REGRETS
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
        self._tasks["aim"] = kernel.RESPOND if best else kernel.FOLLOW
        self._tasks["source"] = self._source
        return self._traverse(player, other, node or self.root, board)

    def strategy(self, node: Node, board: int = 0) -> NDArray[Any]:
        """The chance of each action with each hand. One that never gets there goes by regrets."""
        board = self._board_of(node, board)
        row = self._layout.steps["row"][self._layout.numbers[node]]
        order, weights = self.hands.orders[board], np.zeros((len(node.children), self.hands.count))
        regrets, sums = unpacked(
            self._learnt[board][:, row : row + len(node.children), : len(order)]
        )
        weights[:, order] = np.where(sums.any(axis=0), sums, regrets)
        weights[:, ~weights.any(axis=0)] = 1
        chances: NDArray[Any] = weights / weights.sum(axis=0)
        return chances

    def best_responses(self, ranges: Sequence[Range]) -> tuple[float, float]:
        """What each can expect by responding best. Their mean is the exploitability."""
        deals = ranges[0] @ self.hands.unblocked(ranges[1])
        first, second = (ranges[n] @ self.values(n, ranges[1 - n], best=True)[0] for n in range(2))
        return float(first / deals), float(second / deals)
