"""Iterative deepening around the max^n and expectiminimax kernel."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from plywise.core.game import Game
from plywise.core.inheritance import declared
from plywise.engines.expectimax import maxn_kernel
from plywise.engines.run.worker import Clock, Worker
from plywise.engines.search.engine import Engine, Finding, Memory
from plywise.engines.search.settings import Settings
from plywise.runtime.abi import WORD

_MOST_ENTRIES = 1 << 20


class MaxN(Engine):
    kernel = maxn_kernel.search_root
    record_type = maxn_kernel.SEARCH

    @staticmethod
    def rules_needed(game: Game, settings: Settings, method: str) -> set[str]:
        return {"utility", "evaluate", *["key"] * settings.table}

    def prepare(self, memory: Memory) -> None:
        record, space, profile = self.record, self.space, self.profile
        record["has_estimate"], record["has_chance"] = profile.evaluation.exists, profile.has_chance
        record["opposed"] = profile.players == 2 and profile.payoffs.constant_sum
        record["bound"] = profile.finite_bound
        self.reserve_lines()
        self._values = space.reserve("values", (space.max_ply + 2, profile.players + 1), np.float64)
        self._root_values = space.reserve("root_values", space.move_room, np.float64)
        space.reserve("key", 2)
        if self.settings.table and self.root.game.repetition == "allowed":
            words = maxn_kernel.ENTRY.itemsize // WORD + profile.players + 1
            room = min(
                self.settings.budget // 2 // (words * WORD),
                int(record["node_limit"]) + 1,
                _MOST_ENTRIES,
            )
            record["table_size"] = size = 1 << room.bit_length() - 1
            space.reserve("table", (size, words))

    def improve(self, worker: Worker, clock: Clock, memory: Memory) -> Iterator[None]:
        self.prepare(memory)
        record = self.record
        for depth in self.depths(by_default=True):
            to_the_end = self.deepen(worker, depth)
            if to_the_end is None:
                if record["roots_done"] and not self.finding.depth and self.root.mover >= 0:
                    self._read(0, to_the_end=False)
                return
            self._read(self.reached(depth, to_the_end), to_the_end)
            yield
            if to_the_end or self.finding.proven or clock.expired:
                return

    def _read(self, depth: int, to_the_end: bool) -> None:
        done = int(self.record["roots_done"])
        values = zip(self.space.moves[:done], self._root_values[:done].tolist(), strict=True)
        moves = {
            self.number_of(words): {"value": value}
            for words, value in values
            if not math.isnan(value)
        }
        line = self.best_line() or self.finding.line
        self.finding = Finding(
            tuple(self._values[0, :-1].tolist()),
            line,
            moves,
            depth,
            to_the_end and self.has_true_means,
        )
        bounds, alone = declared(self.root.game, "utility_bounds"), self.table.players == 1
        if alone and not self.profile.has_chance and bounds and self.finding.values[0] == bounds[1]:
            # A line that ends before the horizon ends in a payoff, and none is higher.
            self.finding.proven |= bool(self._values[0, -1] < depth)
