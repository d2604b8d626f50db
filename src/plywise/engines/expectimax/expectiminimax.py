"""Iterative deepening around the pruned expectiminimax kernel."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from plywise.core.game import Game, defines
from plywise.core.inheritance import declared
from plywise.engines.expectimax import expectiminimax_kernel
from plywise.engines.run.worker import Clock, Worker
from plywise.engines.search.engine import Engine, Finding, Memory
from plywise.engines.search.settings import Settings

_FIRST_ENTRIES = 1 << 10


class Expectiminimax(Engine):
    kernel = expectiminimax_kernel.search_root
    record_type = expectiminimax_kernel.SEARCH
    bytes_a_move = 24

    @staticmethod
    def rules_needed(game: Game, settings: Settings, method: str) -> set[str]:
        return {
            "utility",
            "evaluate",
            *["key"] * settings.table,
            *["move_priority"] * settings.ordering,
        }

    def _bounds(self) -> tuple[float, float]:
        """Pruned leaves go unseen, so estimates are bounded only if the game says so."""
        game, record, evaluation = self.root.game, self.record, self.profile.evaluation
        is_own = self.settings.evaluate is None and self.settings.weights is None
        bounds = (
            (declared(game, "utility_bounds") if is_own else None)
            if evaluation.exists
            else self.payouts.bounds
        )
        if bounds is None:
            return -math.inf, math.inf
        low, high = (
            each if math.isfinite(each) else math.copysign(record["bound"], each) for each in bounds
        )
        low, high = min(low, record["draw_utility"]), max(high, record["draw_utility"])
        seen = self.profile.estimates
        return (low, high) if low <= seen[0] and seen[1] <= high else (-math.inf, math.inf)

    def _resize_table(self, afresh: bool = False) -> None:
        """It starts small, since fresh pages cost more than a shallow search."""
        record, entry = self.record, expectiminimax_kernel.ENTRY
        wanted = min(
            _FIRST_ENTRIES + 4 * int(record["nodes"]), self.settings.budget // 2 // entry.itemsize
        )
        size = 1 << wanted.bit_length() - 1
        is_sound = self.settings.table and self.root.game.repetition == "allowed"
        if is_sound and (afresh or size > record["table_size"]):
            self.space.reserve("table", size, entry, at_random=True)
            record["table_size"] = size

    def prepare(self, memory: Memory) -> None:
        record, space, settings = self.record, self.space, self.settings
        record["has_estimate"], record["bound"] = (
            self.profile.evaluation.exists,
            self.profile.finite_bound,
        )
        record["has_priority"] = defines(self.root.game, "move_priority")
        record["orders"], record["all_moves"], record["root_best"] = (
            settings.ordering,
            settings.all_moves,
            -1,
        )
        record["floor"], record["ceiling"] = self._bounds()
        self.reserve_lines()
        space.reserve("scratch", 2)
        space.reserve("notes", space.move_room, np.float64)
        self._values = space.reserve("root_values", len(self.root.moves), np.float64)
        self._exact = space.reserve("root_exact", len(self.root.moves), np.float64)
        self._resize_table()

    def prepare_for_any_root(self) -> None:
        super().prepare_for_any_root()
        if self.profile.evaluation.exists:  # No estimate can then break them.
            self.record["floor"], self.record["ceiling"] = -math.inf, math.inf

    def improve(self, worker: Worker, clock: Clock, memory: Memory) -> Iterator[None]:
        self.prepare(memory)
        record = self.record
        for depth in self.depths(by_default=True):
            self._values[:] = np.nan
            self._resize_table()
            to_the_end = self.deepen(worker, depth)
            if record["broke_bounds"]:
                record["broke_bounds"], record["floor"], record["ceiling"] = 0, -math.inf, math.inf
                self._resize_table(afresh=True)
                to_the_end = self.deepen(worker, depth)
            if to_the_end is None:
                if record["roots_done"] and not self.finding.depth and self.root.mover >= 0:
                    self._read(float(np.nanmax(self._values)), 0, to_the_end=False)
                return
            self._read(float(record["value"]), self.reached(depth, to_the_end), to_the_end)
            yield
            if to_the_end or clock.expired:
                return

    def _read(self, value: float, depth: int, to_the_end: bool) -> None:
        moves: dict[int, dict[str, Any]] = {
            self.number_of(self.space.moves[index]): {
                "value": float(self._values[index]),
                "bound": "exact" if self._exact[index] else "upper",
            }
            for index in np.flatnonzero(~np.isnan(self._values))
        }
        values = [float(self.record["total"]) - value] * self.table.players
        values[self.root.player] = value
        self.finding = Finding(tuple(values), self.best_line() or self.finding.line, moves, depth)
        if to_the_end and self.has_true_means:
            self.claim_proof()
