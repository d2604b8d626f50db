"""Iterative deepening around the alpha-beta kernel, and when its answer is a proof."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from plywise.core.blame import blaming
from plywise.core.game import defines
from plywise.core.history import bare_copy
from plywise.engines.search import alphabeta_kernel, ordering
from plywise.engines.search.engine import Engine, Finding, Memory
from plywise.engines.search.scores import from_ordinal, to_ordinal
from plywise.engines.search.settings import Settings
from plywise.engines.search.transpositions import Transpositions
from plywise.engines.worker import Clock, Worker
from plywise.native.payoff_bounds import payoff_bounds

_SECOND_LOOK = {True: 2_000_000, False: 20_000}
"""The nodes spent looking for a bigger win, where none has been seen but nothing rules one out."""


class AlphaBeta(Engine):
    kernel = alphabeta_kernel.search_root
    record_type = alphabeta_kernel.SEARCH
    bytes_a_move = ordering.RANK.itemsize

    @staticmethod
    def rules_needed(settings: Settings, method: str) -> set[str]:
        switches = {
            "key": settings.table,
            "move_priority": settings.ordering,
            "noisy_moves": settings.quiescence,
        }
        return {
            "utility",
            "evaluate",
            *(rule for rule, on in switches.items() if on and method == "alphabeta"),
        }

    def _prepare(self, memory: Memory) -> None:
        record, space, settings, game = self.record, self.space, self.settings, self.root.game
        pruning = record["pruning"] = self.method == "alphabeta"
        record["ordering"] = pruning and settings.ordering
        record["quiescence"] = pruning and settings.quiescence and defines(game, "noisy_moves")
        record["all_moves"] = settings.all_moves
        record["has_estimate"] = self.profile.evaluation.exists
        record["has_hints"] = defines(game, "move_priority")
        record["level"] = to_ordinal(float(record["total"]) / 2)
        self.reserve_lines()
        space.reserve("key", 2)
        space.reserve("ranks", space.move_room, ordering.RANK)
        space.reserve("killers", (space.max_ply + 2) * ordering.KILLERS_A_PLY).fill(-1)
        space.reserve("history", 1 << ordering.HISTORY_BITS)
        count = record["root_count"] = len(self.root.moves)
        self._roots = space.reserve("roots", count, alphabeta_kernel.ROOT)
        self._roots["index"] = self._hinted_order() if record["ordering"] else np.arange(count)
        for number, move in enumerate(self.root.moves):
            space.moves[number] = self.table.write_move(move)
        if pruning and settings.table:
            self._transpositions = self._table_for(memory)
            self._transpositions.begin_search()
            record["table"] = self._transpositions.address

    def _hinted_order(self) -> list[int]:
        game, moves = bare_copy(self.root.game), self.root.moves
        with blaming(game):
            return sorted(
                range(len(moves)), key=lambda n: -type(game).move_priority(game, moves[n])
            )

    def _table_for(self, memory: Memory) -> Transpositions:
        """A player's table lasts for as long as keys mean the same."""
        owner = getattr(self.table, "program", self.profile)
        kept = memory.get("transpositions")
        if kept is None or kept[0] is not owner:
            memory.clear()
            kept = memory["transpositions"] = (owner, Transpositions(self.settings.budget // 2))
        table: Transpositions = kept[1]
        return table

    def improve(self, worker: Worker, clock: Clock, memory: Memory) -> Iterator[None]:
        record = self.record
        self._prepare(memory)
        depths = self.depths(by_default=self.method == "alphabeta")
        looking_again = False
        for depth in depths:
            to_the_end = self.deepen(worker, depth)
            if to_the_end is None:
                self._keep_unfinished()
                return
            self._read(self.reached(depth, to_the_end), to_the_end)
            yield
            if self._is_certain or clock.expired:
                return
            if self._may_stop_soon and not looking_again:
                looking_again, budget = True, record["nodes"] + _SECOND_LOOK[self.table.native]
                self._node_limit, record["node_limit"] = (
                    record["node_limit"],
                    min(budget, record["node_limit"]),
                )
            elif looking_again and not self._may_stop_soon:
                looking_again, record["node_limit"] = False, self._node_limit
            if record["ordering"]:
                best = int(record["best_root"])
                self._roots[: best + 1] = np.roll(self._roots[: best + 1], 1)

    def _value(self, ending: int, detail: int) -> float:
        return from_ordinal(detail if ending == self.record["level"] else ending)

    def _finding(self, depth: int) -> Finding:
        record = self.record
        ending, detail = int(record["best_ending"]), int(record["best_detail"])
        value = self._value(ending, detail)
        total = float(record["total"])
        values = (value, float(f"{total - value:.15g}") if total else 0.0 - value)
        moves: dict[int, dict[str, Any]] = dict(self.finding.moves)
        for index, *score, exact in self._roots[: record["roots_done"]].tolist():
            moves[index] = {"value": self._value(*score), "bound": "exact" if exact else "upper"}
        line = self.best_line() or self.finding.line
        plies = None if ending == record["level"] else abs(detail)
        return Finding(values[:: -1 if self.root.player else 1], line, moves, depth, plies=plies)

    def _keep_unfinished(self) -> None:
        """The last best move is searched first, so one that has replaced it is better."""
        record, finding = self.record, self.finding
        improved = record["ordering"] and record["best_root"] > 0 and finding.plies is None
        if record["roots_done"] and (not finding.depth or improved):
            self.finding = self._finding(finding.depth)
            if self.finding.values[self.root.player] < record["total"] / 2:
                self.finding.plies = None  # A move not yet searched may escape.

    def _read(self, depth: int, to_the_end: bool) -> None:
        finding = self.finding = self._finding(depth)
        value, record = finding.values[self.root.player], self.record
        decided = finding.plies is not None and finding.plies <= depth
        bounds = self._bounds if decided else None
        extreme = math.isinf(value) or (
            bounds is not None and (value in bounds or record["total"] - value in bounds)
        )
        finding.proven = to_the_end or (decided and bool(extreme))
        # With `all_moves`, every move must be settled before the search may stop.
        settled = not self.settings.all_moves or bool(
            np.all(self._roots["ending"] != record["level"])
        )
        self._is_certain = to_the_end or (finding.proven and settled)
        seen = (float(record["lowest_payoff"]), float(record["highest_payoff"]))
        as_big_as_any_seen = (
            bounds is None and self.profile.payoffs.simply_won_or_lost and value in seen
        )
        self._may_stop_soon = decided and settled and as_big_as_any_seen

    @cached_property
    def _bounds(self) -> tuple[float, float] | None:
        return payoff_bounds(self.root.game)
