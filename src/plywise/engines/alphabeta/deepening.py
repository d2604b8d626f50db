"""Iterative deepening around the alpha-beta kernel, and when its answer is a proof."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.history import Walk, bare_copy
from plywise.engines.alphabeta import configuring, ordering, records, root_kernel
from plywise.engines.alphabeta.leaves import FAR
from plywise.engines.alphabeta.scores import BEYOND, from_ordinal
from plywise.engines.alphabeta.transpositions import Transpositions
from plywise.engines.endgames.database import open_endgames
from plywise.engines.run.worker import Clock, Worker, alongside, set_stop
from plywise.engines.search.engine import Engine, Finding, Memory
from plywise.engines.search.settings import Settings
from plywise.runtime.table import RuleFault, address_of
from plywise.support.errors import PlywiseError

_SECOND_LOOK = {True: 2_000_000, False: 20_000}
"""The nodes spent looking for a bigger win, where none has been seen but nothing rules one out."""
_AHEAD_MARGINS, _EXHAUSTIVE_SHARE, _EXHAUSTIVE_PLIES = 2, 0.5, 7
"""Well ahead, a selective search also tries every move for a quick win, which pruning can hide.

It spends half as many nodes on that as on the search itself.
"""
_MOVES_COMPARED = 64
_STEADY, _UNSTEADY = 0.6, 1.3
"""No iteration is begun after this share of the time aimed at, by whether the best move stays."""
_CONTESTED, _UNCONTESTED, _TELLING_DEPTH = 1.75, 1.3, 5
"""That is multiplied by the first, less the second times the best move's share of the nodes."""
_SCORED = ["index", "ending", "detail", "exact"]


class AlphaBeta(Engine):
    kernel = root_kernel.search_root
    record_type = records.SEARCH
    bytes_a_move = ordering.RANK.itemsize
    _helpers: tuple[AlphaBeta, ...] = ()
    _is_certain = _may_stop_soon = False
    _cleared = _exhaustive_nodes = 0
    """The depth to which every move has been tried for a win, and what that has cost."""

    @staticmethod
    def rules_needed(game: Game, settings: Settings, method: str) -> set[str]:
        return {"utility", "evaluate", *configuring.hooks_needed(game, settings, method)}

    def prepare(self, memory: Memory) -> None:
        configuring.set_up(self.space, self.profile, self.settings, self.method)
        self._set_out(self._root_order(), memory)
        if not (self.root.is_wide and self._lists_root_natively()):
            for number, move in enumerate(self.root.moves):
                self.space.moves[number] = self.table.write_move(move)

    def prepare_for_any_root(self) -> None:
        configuring.set_up(self.space, self.profile, self.settings, self.method)
        self._set_out([0] * len(self.root.moves), {})
        self.record["nodes"], self.record["grows_table"] = 0, True

    def _set_out(self, order: list[int], memory: Memory) -> None:
        record, space, settings, moves = self.record, self.space, self.settings, self.root.moves
        self.reserve_lines()
        record["root_count"], record["root_room"] = len(order), len(moves)
        record["exact_moves"] = (
            len(order) + 1 if settings.all_moves or not record["pruning"] else settings.lines
        )
        if record["exact_moves"] > 1:
            record["aspiration"] = False
        if settings.lines > 1:
            space.reserve(
                "root_lines", (len(moves), int(record["line_room"]), self.table.move_words)
            )
            space.reserve("root_lengths", len(moves))
        self._roots = space.reserve("roots", len(order), records.ROOT)
        self._roots["index"] = order
        if record["pruning"] and settings.table:
            self._transpositions = self._table_for(memory)
            record["table"] = self._transpositions.address
        if settings.endgames is not None:
            database = open_endgames(settings.endgames, self.root.game)
            record["endgames"], self._probe = database.probe_for(self.root.game)

    def _lists_root_natively(self) -> bool:
        """True if the table has put the root's moves on the stack, in the same order."""
        table, space, moves = self.table, self.space, self.root.moves
        count = table.call("legal_moves", space.root, space.moves, space.move_room)
        sample = range(0, count, count // _MOVES_COMPARED + 1)
        return count == len(moves) and all(
            table.read_move(space.moves[n]) == moves[n] for n in sample
        )

    def _root_order(self) -> list[int]:
        game, moves = bare_copy(self.root.game), self.root.moves
        order = list(range(len(moves)))
        with blaming(game):
            if self.settings.among is not None:
                walk = Walk(self.root.game)
                order = sorted({self.place_of(walk.find(each)) for each in self.settings.among})
                self.finding.line = [moves[order[0]]]
            if self.record["has_priority"]:
                order.sort(key=lambda n: -type(game).move_priority(game, moves[n]))
        return order

    def _table_for(self, memory: Memory) -> Transpositions:
        """A player's table lasts for as long as keys mean the same."""
        owner = getattr(self.table, "program", self.profile)
        kept = memory.get("transpositions")
        if kept is None or kept[0] is not owner:
            memory.clear()
            kept = memory["transpositions"] = (owner, Transpositions(self.settings.budget // 2))
        table: Transpositions = kept[1]
        return table

    def _help(self, memory: Memory, depths: range) -> None:
        """Search the same root, only to fill the table. A fault is left for the main thread."""
        with suppress(RuleFault, PlywiseError):
            self.space.enter_root()
            self.prepare(memory)
            for depth in depths:
                self.space.run(self.kernel, depth)
                if not self.space.check():
                    return

    def _helpers_work(self, memory: Memory, depths: range) -> Iterator[Callable[[], object]]:
        """Each other thread runs the same search. They share the table, and moves by `sharing`."""
        count = self.settings.threads if self.table.native and self.record["table"] else 1
        self.record["grows_table"], limit = True, self.record["node_limit"]
        self.record["node_limit"] = max(limit // count, min(limit, 1))
        if count > 1 and self.record["ordering"]:
            self.record["threads"] = count
            self.space.reserve("claims", (self.space.max_ply + 2, count))
        for number in range(1, count):
            if getattr(table := self.open_table(), "program", None) is not getattr(
                self.table, "program", self
            ):
                return  # Another search has had the rules compiled again.
            helper = AlphaBeta(
                self.root, table, self.profile, self.settings, self.method, self.open_table
            )
            for field in ("node_limit", "claims", "threads"):
                helper.record[field] = self.record[field]
            helper.record["thread"] = number
            self._helpers += (helper,)
            yield partial(helper._help, memory, depths)

    def counted(self, field: str) -> int:
        return sum(int(each.record[field]) for each in (self, *self._helpers))

    def improve(self, worker: Worker, clock: Clock, memory: Memory) -> Iterator[None]:
        if self.settings.endgames is not None:
            game = self.root.game
            clock.pause_for(
                lambda: open_endgames(self.settings.endgames or "", game).probe_for(game)
            )
        self.prepare(memory)
        if self.record["table"]:
            self._transpositions.begin_search()
        for name in configuring.LEARNT if self.record["selective"] and self.record["table"] else ():
            if self.record[name]:
                self.record[name] = address_of(memory.setdefault(name, self.space.reserved(name)))
        depths = self.depths(by_default=self.settings.method != "minimax")
        with alongside(
            self._helpers_work(memory, depths),
            lambda: set_stop(each.table for each in self._helpers),
        ):
            yield from self._iterate(worker, clock, depths)

    def _iterate(self, worker: Worker, clock: Clock, depths: range) -> Iterator[None]:
        record, looking_again = self.record, False
        for depth in depths:
            before, to_the_end = self.finding, self.deepen(worker, depth)
            if to_the_end is None:
                self._keep_unfinished()
                return
            self._read(self.reached(depth, to_the_end), to_the_end)
            if record["selective"] and not to_the_end and self._is_well_ahead:
                self._look_for_quick_win(worker)
            yield
            if self._is_certain or clock.expired or self._has_thought_enough(clock, before):
                return
            if self._may_stop_soon and not looking_again:
                looking_again, budget = True, record["nodes"] + _SECOND_LOOK[self.table.native]
                self._node_limit, record["node_limit"] = (
                    record["node_limit"],
                    min(budget, record["node_limit"]),
                )
            elif looking_again and not self._may_stop_soon:
                looking_again, record["node_limit"] = False, self._node_limit
            if record["ordering"] and self.settings.lines > 1:
                self._roots[:] = self._roots[
                    np.lexsort([-self._roots[name] for name in ("detail", "ending", "exact")])
                ]

    def _has_thought_enough(self, clock: Clock, before: Finding) -> bool:
        if (aim := self.settings.aim_seconds) is None:
            return False
        player = self.root.player
        has_dropped = (
            self.finding.values[player] < before.values[player] - self.record["margin"] / 4
        )
        is_steady = self.finding.line[:1] == before.line[:1] and not has_dropped
        aim *= _STEADY if is_steady else _UNSTEADY
        if self.finding.depth >= _TELLING_DEPTH and self.record["exact_moves"] == 1:
            nodes = self._roots["nodes"]
            aim *= _CONTESTED - _UNCONTESTED * nodes[0] / max(nodes.sum(), 1)
        return len(self._roots) == 1 or clock.elapsed > aim

    @property
    def _is_well_ahead(self) -> bool:
        record = self.record
        if self.settings.aim_seconds is not None and not self.finding.plies:
            return False  # On a clock, the time is better spent on winning at all.
        lead = self.finding.values[self.root.player] - record["total"] / 2
        return bool(
            record["exact_moves"] == 1
            and lead > (0 if self.finding.plies else _AHEAD_MARGINS * record["margin"])
        )

    def _look_for_quick_win(self, worker: Worker) -> None:
        """It goes on from the depth that it last finished, for as long as its nodes last."""
        record, plies, began = self.record, self.finding.plies, int(self.record["nodes"])
        earned = int(_EXHAUSTIVE_SHARE * (began - self._exhaustive_nodes)) - self._exhaustive_nodes
        if plies and self._cleared < _EXHAUSTIVE_PLIES and self.settings.aim_seconds is None:
            earned = max(earned, _SECOND_LOOK[self.table.native])
        longest = min(plies - 2 if plies else self.finding.depth, self.space.max_ply)
        floor = (int(record["best_ending"]), -plies) if plies else (int(record["level"]), BEYOND)
        with configuring.exhaustive(record, floor, earned):
            while self._cleared < longest and self.run_kernel(worker, self._cleared + 1):
                self._cleared += 1
                if record["improved"]:
                    moves, best = self.finding.moves, self._roots[_SCORED][0].tolist()
                    self.finding = replace(
                        self._finding(self.finding.depth),
                        moves=moves | {best[0]: self._move_finding(*best)},
                    )
                    break
        self._exhaustive_nodes += int(record["nodes"]) - began
        if plies := self.finding.plies:
            self._is_certain = self._cleared >= plies - 2 or (
                self._is_certain and self._cleared >= _EXHAUSTIVE_PLIES
            )

    def _value(self, ending: int, detail: int) -> float:
        return from_ordinal(detail if ending == self.record["level"] else ending)

    def _move_finding(self, index: int, ending: int, detail: int, exact: bool) -> dict[str, Any]:
        found: dict[str, Any] = {
            "value": self._value(ending, detail),
            "bound": "exact" if exact else "upper",
        }
        if exact and ending != self.record["level"] and abs(detail) < FAR:
            found["plies"] = abs(detail)
        if exact and self.record["root_lines"]:
            replies = self.space.reserved("root_lines")[
                index, : self.space.reserved("root_lengths")[index]
            ]
            found["line"] = [self.root.moves[index], *map(self.table.read_move, replies)]
        return found

    def _finding(self, depth: int) -> Finding:
        record = self.record
        ending, detail = int(record["best_ending"]), int(record["best_detail"])
        value = self._value(ending, detail)
        total = float(record["total"])
        values = (value, float(f"{total - value:.15g}") if total else 0.0 - value)
        moves: dict[int, dict[str, Any]] = dict(self.finding.moves)
        done = self._roots[_SCORED][: record["roots_done"]]
        for root in (done[done["exact"] != 0] if self.root.is_wide else done).tolist():
            moves[root[0]] = self._move_finding(*root)
        line = self.best_line() or self.finding.line
        plies = None if ending == record["level"] or abs(detail) >= FAR else abs(detail)
        return Finding(values[:: -1 if self.root.player else 1], line, moves, depth, plies=plies)

    def _keep_unfinished(self) -> None:
        """The last best move is searched first, so one that has replaced it is better."""
        record, finding = self.record, self.finding
        is_new = (
            record["ordering"]
            and self.best_line()[:1] != finding.line[:1]
            and finding.plies is None
        )
        if record["improved"] and (not finding.depth or is_new):
            self.finding = self._finding(finding.depth)
            if self.finding.values[self.root.player] < record["total"] / 2:
                self.finding.plies = None  # A move not yet searched may escape.

    def _read(self, depth: int, to_the_end: bool) -> None:
        finding = self.finding = self._finding(depth)
        value, record = finding.values[self.root.player], self.record
        # With `all_moves`, every move must be settled before the search may stop.
        exact = self._roots["ending"][self._roots["exact"] != 0]
        settled = (
            record["exact_moves"] == 1
            or not record["pruning"]
            or bool(np.all(exact != record["level"]))
        )
        decided = finding.plies is not None and finding.plies <= depth
        if record["selective"]:
            self._is_certain = to_the_end or (
                decided and settled and 2 * (finding.plies or 0) + 2 <= depth
            )
            self._may_stop_soon = False
            return
        bounds = self._bounds if decided else None
        extreme = math.isinf(value) or (
            bounds is not None and (value in bounds or record["total"] - value in bounds)
        )
        is_exact = to_the_end or (decided and bool(extreme))
        # A database knows nothing of the game's history.
        is_blind = self.counted("endgame_hits") and record["repetition"]
        if is_exact and self.settings.among is None and not is_blind:
            self.claim_proof()
        self._is_certain = to_the_end or (is_exact and settled)
        seen = (float(record["lowest_payoff"]), float(record["highest_payoff"]))
        as_big_as_any_seen = (
            bounds is None and self.profile.payoffs.simply_won_or_lost and value in seen
        )
        self._may_stop_soon = decided and settled and as_big_as_any_seen

    @cached_property
    def _bounds(self) -> tuple[float, float] | None:
        return self.payouts.bounds
