"""Running the UCT kernel in slices, and reading its tree."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from plywise.engines.search import uct_kernel
from plywise.engines.search.engine import Engine, Finding, Memory, finite_bound
from plywise.engines.search.settings import Settings
from plywise.engines.worker import Clock, Worker
from plywise.native.table import address_of

EXPLORATION = math.sqrt(0.5)
"""For payoffs scaled to [0, 1]. It is the usual square root of 2 on payoffs of -1 and 1."""
_SLICE_SECONDS = 0.1
_FIRST_SLICE = 256


class Uct(Engine):
    kernel = uct_kernel.simulate
    record_type = uct_kernel.SEARCH
    keeps_states = False

    @staticmethod
    def rules_needed(settings: Settings, method: str) -> set[str]:
        return {"utility"}

    def _prepare(self) -> None:
        record, space, words = self.record, self.space, self.table.move_words
        room = self.settings.budget * 2 // 3 // (uct_kernel.NODE.itemsize + 8 * words)
        record["tree_size"], record["tree_room"] = 1, min(room, (1 << 31) - 1)
        self._tree = space.reserve(
            "tree", int(record["tree_room"]), uct_kernel.NODE, at_random=True
        )
        self._edges = space.reserve("edges", (len(self._tree), words))
        self._totals = space.reserve(
            "root_totals", (len(self.root.moves), self.table.players), np.float64
        )
        self._bests = space.reserve("root_bests", (len(self.root.moves), 2), np.float64)
        space.reserve("trail", space.max_ply + 2)
        record["root_state"] = address_of(space.root)
        record["random"] = random.Random(self.settings.seed or 0).getrandbits(63)
        record["exploration"], record["bound"] = EXPLORATION, finite_bound(self.profile)
        record["lowest_mean"], record["highest_mean"] = math.inf, -math.inf
        self._numbers: list[int] = []

    def improve(self, worker: Worker, clock: Clock, memory: Memory) -> Iterator[None]:
        self._prepare()
        size = _FIRST_SLICE if self.settings.on_progress else 1 << 62
        while True:
            began = clock.elapsed
            finished = self.run_kernel(worker, size)
            self._read()
            if not finished or clock.expired:
                return
            yield
            size = min(4 * size, max(int(size * _SLICE_SECONDS / (clock.elapsed - began)), 1))

    def _children(self, index: int) -> Any:
        node = self._tree[index]
        return self._tree[node["first"] : node["first"] + node["count"]]

    def _most_visited(self, index: int) -> int:
        children = self._children(index)
        tied = np.flatnonzero(children["visits"] == children["visits"].max())
        return int(self._tree[index]["first"] + tied[children["total"][tied].argmax()])

    def _read(self) -> None:
        tree, root = self._tree, self.root
        if tree[0]["visits"] == 0:
            return
        visits = self._children(0)["visits"]
        self._numbers = self._numbers or [
            self.number_of(words) for words in self._edges[1 : 1 + len(visits)]
        ]
        totals = zip(
            self._numbers, visits.tolist(), self._totals[:, root.player].tolist(), strict=True
        )
        moves = {
            number: {"visits": n, "value": total / n if n else None} for number, n, total in totals
        }
        if self.table.players == 1 and not self.profile.has_chance:
            # Nothing can spoil a puzzle's best line, so it counts and the mean does not.
            best = max(
                np.flatnonzero(visits), key=lambda n: (self._bests[n, 0], -self._bests[n, 1])
            )
            self.finding = Finding(
                (float(self._bests[best, 0]),), [root.moves[self._numbers[best]]], moves, 1
            )
            return
        line, index = [], 0
        while (
            tree[index]["count"]
            and tree[index]["mover"] >= 0
            and self._children(index)["visits"].any()
        ):
            index = self._most_visited(index)
            line.append(self.table.read_move(self._edges[index]))
        chosen = slice(None) if root.mover < 0 else [self._most_visited(0) - 1]
        values = self._totals[chosen].sum(axis=0) / visits[chosen].sum()
        self.finding = Finding(tuple(values.tolist()), line, moves, len(line))
