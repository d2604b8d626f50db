"""PUCT: handing batches of positions to a user's network, on the caller's own thread."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from plywise.core.game import Game
from plywise.engines.mcts import nodes, puct_kernel
from plywise.engines.mcts.monte_carlo import SLICE_SECONDS, MonteCarlo
from plywise.engines.mcts.trees import Parts
from plywise.engines.networks.encoding.encoding import Encoding, encoding
from plywise.engines.run import batches
from plywise.engines.run.worker import Clock, Worker
from plywise.engines.search.engine import Memory
from plywise.engines.search.settings import Settings

_EXPLORATION = 0.75
"""The usual 1.5 on payoffs of -1 and 1."""


class Puct(MonteCarlo):
    kernel = puct_kernel.exchange

    @staticmethod
    def rules_needed(game: Game, settings: Settings, method: str) -> set[str]:
        return {"utility"}

    def _parts(self) -> Parts:
        return Parts(proofs=True, rave=False)

    def _usual_exploration(self) -> float:
        return _EXPLORATION

    def _reserve_batch(self, numbers: Encoding) -> None:
        space, size = self.space, min(self.settings.batch, np.iinfo(nodes.NODE["waiting"]).max)
        space.reserve("batch_trails", (size, space.max_ply + 2))
        assert self.profile.evaluation.inputs is not None
        self._batch = batches.Batch(space, size, self.profile.evaluation.inputs, numbers.moves)

    def improve(self, worker: Worker, clock: Clock, memory: Memory) -> Iterator[None]:
        self.plant(worker, clock, memory, threads=1)
        self._reserve_batch(encoding(self.root.game, self.settings.inputs))
        shown, record = clock.elapsed, self.record
        try:
            while self.run_kernel(worker, int(not clock.expired)) and not clock.expired:
                if record["batch_count"]:
                    self._batch.consult(self.settings.network)
                elif record["nodes"] >= record["node_limit"] or self._trees[0].proof(0) is not None:
                    break
                if self.settings.on_progress and clock.elapsed - shown > SLICE_SECONDS:
                    shown = clock.elapsed
                    self.harvest({})
                    yield
        finally:
            # A tree with unanswered leaves is of no use to a later search.
            self.harvest({} if record["batch_count"] else memory)
