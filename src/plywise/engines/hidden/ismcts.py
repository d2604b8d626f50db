"""Feeding the ISMCTS kernel with worlds, and reading its root."""

from __future__ import annotations

import random
from collections.abc import Iterator
from functools import partial

import numpy as np

from plywise.compiler.profile import Profile
from plywise.core import hiding
from plywise.core.advice import Advice
from plywise.core.game import defines
from plywise.core.notation import as_key
from plywise.engines.hidden import ismcts_kernel as kernel
from plywise.engines.hidden.worlds import Worlds
from plywise.engines.run.root import Root
from plywise.engines.run.worker import Stopped, Worker
from plywise.engines.run.workspace import OutOfRoom, Workspace
from plywise.engines.search.engine import finite_bound
from plywise.engines.search.settings import Settings
from plywise.runtime.abi import WORD
from plywise.runtime.table import RuleFault, Table, address_of

RULES_NEEDED = frozenset({"utility", "observe", "playout_move"})
_EXPLORATION, _FIRST_POOL, _POOL = 0.7, 8, 32
_NODES_A_REUSE, _MOST_REUSE = 64, 48
"""A world costs more than a simulation, so the longer a search runs, the more each is used."""


class Ismcts:
    def __init__(self, root: Root, table: Table, profile: Profile, settings: Settings) -> None:
        self._root, self._table, self._limit = root, table, settings.nodes
        space = Workspace(kernel.SEARCH, table, root.game, profile, settings.budget, False)
        self._space, record = space, space.record
        edge_bytes = kernel.EDGE.itemsize + kernel.NODE.itemsize + table.move_words * WORD
        room = record["edge_room"] = min(settings.budget // 2 // edge_bytes, 1 << 30)
        if len(root.moves) > room:
            raise OutOfRoom(f"{len(root.moves):,} moves do not fit in {settings.budget:,} bytes.")
        self._pool = table.new_states(_POOL)
        record["pool"], record["player"] = address_of(self._pool), root.player
        record["random"] = random.Random(f"ismcts {settings.seed or 0}").getrandbits(63)
        record["exploration"] = (
            _EXPLORATION if settings.exploration is None else settings.exploration
        )
        record["bound"] = finite_bound(profile)
        record["has_policy"] = defines(root.game, "playout_move")
        space.reserve("key", 2)
        space.reserve("buckets", kernel.BUCKETS, np.int32)
        space.reserve("tree", room + 1, kernel.NODE)
        space.reserve("trails", table.players)
        space.reserve("choices", space.max_ply, kernel.CHOICE)
        self._edges = space.reserve("edges", room, kernel.EDGE)
        self._moves = space.reserve("edge_moves", (room, table.move_words))
        self._totals = space.reserve("root_totals", (len(root.moves), table.players), np.float64)

    def advise(self, worlds: Worlds, worker: Worker) -> Iterator[Advice]:
        record, root = self._space.record, self._root
        while True:
            done = int(record["nodes"])
            count = (_POOL if done else _FIRST_POOL) * min(done // _NODES_A_REUSE + 1, _MOST_REUSE)
            count = count if self._limit is None else min(count, self._limit - done)
            pool = self._pool[: min(count, _POOL)]
            worlds.fill(pool)
            if not done:
                self._require_same_moves(0)
            record["pool_count"] = len(pool)
            worker.run(partial(self._space.run, kernel.simulate, count))
            try:
                is_finished = self._space.check()
            except RuleFault as fault:
                start = self._table.read_state(pool[record["world"]])
                raise RuleFault(fault.code, fault.line, start) from None
            if record["is_telltale"]:
                self._require_same_moves(int(record["world"]))
                raise hiding.telltale_turn(root.game)
            if record["nodes"]:
                yield self._advice()
            if not is_finished:
                raise Stopped

    def _require_same_moves(self, number: int) -> None:
        if self._root.mover >= 0:
            world = self._table.read_state(self._pool[number])
            hiding.require_same_moves(self._root.game, self._root.moves, world)

    def _advice(self) -> Advice:
        root, nodes = self._root, int(self._space.record["nodes"])
        if root.mover < 0:
            return Advice(None, (self._totals[0] / nodes).tolist(), nodes=nodes)
        visits = self._edges["visits"][: len(root.moves)]
        means = self._totals / visits.clip(1)[:, None]
        best = np.lexsort([means[:, root.mover], visits])[-1]
        tried = {n: self._table.read_move(self._moves[n]) for n in np.flatnonzero(visits)}
        return Advice(
            tried[best],
            means[best].tolist(),
            {as_key(move): float(means[n, root.mover]) for n, move in tried.items()},
            nodes,
            {as_key(move): int(visits[n]) for n, move in tried.items()},
        )
