"""Running CFR to a target, in slices short enough for Ctrl-C."""

from __future__ import annotations

import itertools
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engines.equilibria import cfr_kernel
from plywise.engines.equilibria.sequences import Sequences
from plywise.engines.equilibria.tree import Behaviour
from plywise.engines.equilibria.watch import Watch
from plywise.runtime.table import address_of

VARIANTS = {
    "cfr": cfr_kernel.VANILLA,
    "cfr+": cfr_kernel.PLUS,
    "dcfr": cfr_kernel.DISCOUNTED,
    "mccfr": cfr_kernel.SAMPLED,
}
_GROWTH = 1.03
"""Exploitability is measured each time that the iterations have grown by this factor."""
_SAMPLES_BETWEEN_MEASURES, _SLICE_SECONDS = 100, 0.02


@dataclass
class Training:
    """All that is needed to go on. The arrays have one player's sequences, then the other's."""

    regrets: NDArray[np.float64]
    sums: NDArray[np.float64]
    random: int
    iterations: int = 0
    convergence: list[tuple[int, float]] = field(default_factory=list)

    @classmethod
    def fresh(cls, sequences: Sequences, seed: int | None) -> Training:
        size = sum(sequences.counts)
        return cls(np.zeros(size), np.zeros(size), random.Random(seed).getrandbits(63))


class Minimiser:
    def __init__(self, sequences: Sequences, method: str, training: Training) -> None:
        self._sequences, self.training, self._run = sequences, training, cfr_kernel.run.load()
        self._arrays: list[dict[str, NDArray[Any]]] = []
        self._sides, self._record = np.zeros(2, cfr_kernel.SIDE), np.zeros(1, cfr_kernel.SOLVER)
        solver = self._solver = self._record[0]
        solver["sides"], solver["variant"] = address_of(self._sides), VARIANTS[method]
        solver["iterations"], solver["random"] = training.iterations, training.random
        nodes, reach = zip(*sequences.endings(rough=True), strict=True)
        places = np.array([sequences.last[node] for node in nodes], np.int32)
        payoffs = np.array([sequences.tree.payoffs[node][0] for node in nodes], float) * reach
        for player, own in enumerate((payoffs, -payoffs)):
            self._set_up(player, places[:, player], places[:, 1 - player], own)
        if method == "mccfr":
            self._nodes = self._node_records()
            self._visits = np.zeros(len(sequences.tree), cfr_kernel.VISIT)
            solver["nodes"], solver["visits"] = address_of(self._nodes), address_of(self._visits)

    def _set_up(
        self, player: int, rows: NDArray[Any], columns: NDArray[Any], payoffs: NDArray[Any]
    ) -> None:
        sequences, side = self._sequences, self._sides[player]
        sets, count = sequences.tree.sets_of(player), sequences.counts[player]
        own = slice(player * sequences.counts[0], player * sequences.counts[0] + count)
        order = np.argsort(rows, kind="stable")
        arrays: dict[str, Any] = {
            "starts": np.array([*(sequences.starts[number] for number in sets), count], np.int64),
            "before": np.array([sequences.before[number] for number in sets], np.int64),
            "rows": np.searchsorted(rows[order], np.arange(count + 1)).astype(np.int32),
            "columns": columns[order],
            "payoffs": payoffs[order],
            "regrets": self.training.regrets[own],
            "sums": self.training.sums[own],
            **{name: np.zeros(count) for name in ("odds", "weights", "worth")},
        }
        side["sequences"], side["sets"] = count, len(sets)
        for name, array in arrays.items():
            side[name] = address_of(array)
        self._arrays.append(arrays)

    def _node_records(self) -> NDArray[Any]:
        tree, starts = self._sequences.tree, self._sequences.starts
        records = []
        for node, (turn, parent, action) in enumerate(zip(tree.turns, *tree.links, strict=True)):
            odds = (
                float(tree.turns[parent].odds[action]) if node and tree.turns[parent].odds else 1.0
            )
            if turn is None:
                records.append((cfr_kernel.ENDING, 0, 1, 0, odds, float(tree.payoffs[node][0])))
            else:
                records.append(
                    (
                        turn.player,
                        len(turn.actions),
                        tree.sizes[node],
                        0 if turn.odds else starts[tree.sets[node]],
                        odds,
                        0.0,
                    )
                )
        return np.array(records, cfr_kernel.NODE)

    def measure(self) -> float:
        """The average strategy's exploitability, by exact best responses."""
        training, address = self.training, address_of(self._record)
        self._run(address, cfr_kernel.MEASURE)
        training.iterations, training.random = (
            int(self._solver["iterations"]),
            int(self._solver["random"]),
        )
        found = max(float(self._sides["best"].sum()) / 2, 0.0)
        if training.iterations > (training.convergence[-1][0] if training.convergence else 0):
            training.convergence.append((training.iterations, found))
        return found

    def average(self) -> Behaviour:
        self.measure()
        sequences, odds = self._sequences, [arrays["odds"].tolist() for arrays in self._arrays]
        return [
            tuple(odds[turn.player][sequences.span(n)])
            for n, turn in enumerate(sequences.tree.set_turns)
        ]

    def run(
        self, target: float | None, limit: int | None, watch: Watch, keep: Callable[[], object]
    ) -> None:
        """`limit` counts the iterations of earlier runs too. `keep` is called often."""
        step = _SAMPLES_BETWEEN_MEASURES if self._solver["variant"] == cfr_kernel.SAMPLED else 1
        clock, batch = watch.clock, 1
        found, done = self.measure(), self.training.iterations
        for goal in itertools.accumulate(
            itertools.repeat(step), lambda last, _: max(last + step, int(last * _GROWTH))
        ):
            if (
                (target is not None and found <= target)
                or clock.expired
                or (limit is not None and done >= limit)
            ):
                return
            goal = goal if limit is None else min(goal, limit)
            if done >= goal:
                continue
            while done < goal and not clock.expired:
                count, began = min(batch, goal - done), time.perf_counter()
                self._run(address_of(self._record), count)
                done += count
                batch = max(int(count * _SLICE_SECONDS / (time.perf_counter() - began + 1e-6)), 1)
                watch.report("iterations", done, found)
                keep()
            found = self.measure()
