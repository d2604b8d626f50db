"""Every position that can be reached from a root, and the methods that value them all."""

from __future__ import annotations

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.compiler.profile import Profile
from plywise.core.game import Game
from plywise.core.history import bare_copy
from plywise.engines.run import path as paths
from plywise.engines.run.worker import Stopped
from plywise.engines.run.workspace import Workspace
from plywise.engines.solve.graphs import graph_kernel, induction_kernel, retrograde_kernel
from plywise.engines.solve.graphs.retrograde_kernel import UNKNOWN
from plywise.engines.solve.settings import INDUCTION, RETROGRADE, VALUE_ITERATION
from plywise.runtime.abi import OVER, WORD
from plywise.runtime.codec import DoesNotFit
from plywise.runtime.kernels import Kernel
from plywise.runtime.table import RuleFault, Table, address_of
from plywise.support.errors import LimitExceeded, Unsupported

_MOST_POSITIONS = (1 << 30) - 1
_KEPT_BYTES = 60
"""For each position: key, mover, first edge, parent, depth, plies, best move, and the index."""
_RETROGRADE_BYTES, _INDUCTION_BYTES = 36, 44
_INTERPRETED_STATE_BYTES = 2048
_FIRST_SLOTS = 1 << 10
_ACCURACY = 1e-13
_STACKS_SHARE = 8


class TooLarge(LimitExceeded):
    pass


class Graph:
    def __init__(self, table: Table, game: Game, profile: Profile, memory: int) -> None:
        self.table, self.game, self.profile, self.memory = table, game, profile, memory
        self.space = space = Workspace(
            graph_kernel.GRAPH, table, game, profile, memory // _STACKS_SHARE, keeps_states=False
        )
        self.record = record = space.record
        self.stage, self.method = (
            "listing positions",
            RETROGRADE if self.is_won_or_lost else INDUCTION,
        )
        scratch = _RETROGRADE_BYTES if self.is_won_or_lost else _INDUCTION_BYTES
        record["repetition"], record["has_chance"] = paths.ALLOWED, profile.has_chance
        record["byte_budget"], record["enough"] = memory, np.nan
        record["bytes_a_position"] = size = _KEPT_BYTES + scratch + WORD * table.players
        record["bytes_an_edge"] = edge_size = 12 if profile.has_chance else 8
        record["bytes_a_state"] = table.state_size if table.native else _INTERPRETED_STATE_BYTES
        record["most_positions"] = most = min(memory // size + 1, _MOST_POSITIONS)
        self._arrays = {
            name: space.reserve(name, most + 1, np.int32, at_random=True)
            for name in ("movers", "parents", "depths")
        }
        for name, shape, kind in (
            ("values", (most, table.players), np.float64),
            ("first_edges", most + 1, np.int64),
            ("position_keys", (most, 2), np.int64),
            ("index", max(4 * most + 4, _FIRST_SLOTS), np.int32),
            ("targets", memory // edge_size, np.int32),
            ("edge_odds", memory // edge_size * profile.has_chance, np.float64),
            ("scratch", 2, np.int64),
        ):
            self._arrays[name] = space.reserve(name, shape, kind, at_random=memory > 64 << 20)
        record["index_mask"] = _FIRST_SLOTS - 1

    @property
    def is_won_or_lost(self) -> bool:
        """Whether retrograde analysis applies."""
        return self.profile.is_opposed and not self.profile.has_chance

    @property
    def kernels(self) -> list[Kernel]:
        solving = (
            retrograde_kernel.work_backwards
            if self.is_won_or_lost
            else induction_kernel.work_by_groups
        )
        return [graph_kernel.work_on_positions, solving]

    def __len__(self) -> int:
        return int(self.record["count"])

    def __getitem__(self, name: str) -> NDArray[Any]:
        """One of the arrays, cut to what is in use."""
        edges = int(self.record["edge_count"])
        length = {"first_edges": len(self) + 1, "targets": edges, "edge_odds": edges}
        return self._arrays[name][: length.get(name, len(self))]

    def children(self, position: int) -> NDArray[Any]:
        first, end = self["first_edges"][position : position + 2]
        return self["targets"][first:end]

    def line_to(self, position: int) -> list[Any]:
        """A shortest line from the root."""
        places = []
        while position:
            parent = int(self["parents"][position])
            places.append(self.children(parent).tolist().index(position))
            position = parent
        table, states, line = self.table, self.table.new_states(2), []
        table.write_state(self.game, states[0])
        for ply, place in enumerate(reversed(places)):
            move = table.list_moves("legal_moves", states[ply % 2])[0][place]
            line.append(table.read_move(move))
            table.call("play", states[ply % 2], states[1 - ply % 2], move)
        return line

    def find(self, game: Game) -> tuple[int, list[Any]] | None:
        """The position's number, and its moves in the order of its children."""
        table, state = self.table, self.space.root
        try:
            table.write_state(game, state)
            table.call("key", state, self._arrays["scratch"])
            position = graph_kernel.work_on_positions.load()(self.space.address, graph_kernel.FIND)
            if position == graph_kernel.ABSENT:
                return None
            moves = table.list_moves("legal_moves", state)[0]
        except (DoesNotFit, RuleFault):  # Every position in the graph fits, and has a key.
            return None
        return position, [table.read_move(move) for move in moves]

    def explore(self, only_best: bool = False) -> None:
        """With `only_best`, a puzzle is explored only as far as its nearest perfect solution."""
        record, table = self.record, self.table
        room = min(self.memory // int(record["bytes_a_state"]), int(record["most_positions"])) + 2
        layers = [table.new_states(room) for _ in range(2)]
        record["layer"], record["next_layer"] = map(address_of, layers)
        bounds = (
            self.profile.payouts(self.game).bounds if only_best and table.players == 1 else None
        )
        if bounds and self.is_won_or_lost and bounds[1] >= record["draw_utility"]:
            record["enough"] = bounds[1]
        try:
            table.write_state(self.game, layers[0][0])
            self._run(graph_kernel.work_on_positions, graph_kernel.EXPLORE)
        except RuleFault as fault:
            line = self.line_to(int(record["expanded"])) + fault.line
            raise RuleFault(fault.code, line, bare_copy(self.game)) from None
        done = int(record["expanded"])
        self.is_whole = done == len(self)
        self["movers"][done:], self["values"][done:] = OVER, -np.inf
        self["first_edges"][done:] = record["edge_count"]
        self.checksum = self._checksum()

    def _run(self, kernel: Kernel, task: int) -> None:
        kernel.load()(self.space.address, task)
        if self.space.check():
            return
        name = type(self.game).__name__
        if self.record["is_full"]:
            raise TooLarge(
                f"{name} has more than {len(self):,} positions, which is all that "
                f"{self.memory / (1 << 20):,.0f} MB can hold. Give more memory."
            )
        if self.record["is_unsettled"]:
            raise Unsupported(
                f"{name} can go round in circles and its payoffs are not opposed. "
                "No strategy was found from which no player would want to depart."
            )
        raise Stopped

    def _checksum(self) -> int:
        """Of all that the rules said. It is the same for the same rules, however they ran."""
        total, endings = 0, self["values"][self["movers"] == OVER]
        rounded = [
            (each + 0.0).astype(np.float32)
            for each in (endings.clip(-1e38, 1e38), self["edge_odds"])
        ]
        for array in (self["movers"], self["first_edges"], self["targets"], *rounded):
            total = zlib.crc32(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data, total)
        return zlib.crc32(repr(float(self.record["draw_utility"]) + 0.0).encode(), total)

    def adopt(self, **arrays: NDArray[Any]) -> None:
        self._arrays |= arrays

    def _reserve(self, kind: Any, *names: str, count: int | None = None) -> None:
        for name in names:
            size = len(self) + 1 if count is None else count
            self._arrays[name] = self.space.reserve(name, size, kind, at_random=True)

    def solve(self, method: str) -> None:
        self.stage = "valuing positions"
        kept = {*self._arrays, "plies", "best"}
        self._reserve(np.int32, "plies", "best", "queue")
        self["plies"][:] = np.where(self["movers"] == OVER, 0, UNKNOWN)
        self["best"][:] = UNKNOWN
        record = self.record
        # Endless play that pays both players less than a draw is not an opposed outcome.
        opposed = self.table.players == 1 or 2 * record["draw_utility"] == record["total"]
        record["is_opposed"] = opposed and (
            self.table.players == 1 or (self.table.players == 2 and record["constant_sum"])
        )
        if method == INDUCTION and self._has_cycles():
            raise self._refusal_of_cycles()
        if (
            self.is_won_or_lost
            and method != VALUE_ITERATION
            and (opposed or not self._has_cycles())
        ):
            self._work_backwards()
            self.method = INDUCTION if method == INDUCTION else RETROGRADE
        else:
            self._work_by_groups()
        for name in self._arrays.keys() - kept:
            del self._arrays[name]
            self.space.reserve(name, 0)

    def _refusal_of_cycles(self) -> Unsupported:
        return Unsupported(
            f"{INDUCTION} cannot be right for {type(self.game).__name__}: positions can repeat. "
            f"Use {RETROGRADE if self.is_won_or_lost else VALUE_ITERATION}."
        )

    def _has_cycles(self) -> bool:
        self._reserve(np.int32, "order", "lowlinks", "trail", "cursors")
        self._run(induction_kernel.work_by_groups, induction_kernel.FIND_CYCLES)
        self.record["solved"] = 0
        return bool(self.record["has_cycles"])

    def _work_backwards(self) -> None:
        record, kernel = self.record, retrograde_kernel.work_backwards
        self._reserve(np.int64, "first_sources")
        self._reserve(np.int32, "endings")
        self._reserve(np.int32, "waiting", count=2 * len(self))
        self._reserve(np.int32, "sources", count=int(record["edge_count"]))
        self._run(kernel, retrograde_kernel.REVERSE)
        alone = self.table.players == 1
        if not alone:
            record["draw_utility"] = record["total"] / 2
        endings = np.flatnonzero(self["movers"] == OVER).astype(np.int32)
        margins = self["values"][endings, 0] - record["draw_utility"]
        if not alone:
            self["plies"][endings[margins == 0]] = UNKNOWN
        for task, own in (
            (retrograde_kernel.FIRST_PLAYER, margins >= 0 if alone else margins > 0),
            (retrograde_kernel.SECOND_PLAYER, margins < 0),
        ):
            record["ending_count"] = count = int(own.sum())
            self["endings"][:count] = endings[own][np.argsort(-abs(margins[own]), kind="stable")]
            self._run(kernel, task)
        self._run(kernel, retrograde_kernel.DRAWS)
        self["plies"][endings] = 0

    def _work_by_groups(self) -> None:
        record, values = self.record, self["values"]
        self._reserve(np.int32, "order", "lowlinks", "trail", "cursors")
        self._reserve(np.float64, "floors", "ceilings", "traps")
        largest = max(
            -values.min(initial=0, where=np.isfinite(values)),
            values.max(initial=0, where=np.isfinite(values)),
        )
        if np.isinf(values).any() and (self.profile.has_chance or self._has_cycles()):
            largest = max(2 * largest, self.profile.finite_bound)
            values.clip(-largest, largest, out=values)
        self._reserve(np.int32, "order")
        record["tolerance"] = _ACCURACY * max(largest, abs(record["draw_utility"]))
        self._run(induction_kernel.work_by_groups, induction_kernel.SOLVE)
        self.method = VALUE_ITERATION if record["has_cycles"] else INDUCTION
