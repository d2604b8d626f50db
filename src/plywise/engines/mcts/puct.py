"""PUCT: handing batches of positions to a user's network, on the caller's own thread."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from plywise.core.game import Game
from plywise.engines.mcts import nodes
from plywise.engines.mcts.monte_carlo import SLICE_SECONDS, MonteCarlo
from plywise.engines.mcts.trees import Parts
from plywise.engines.networks.batches import Batch, numbered_from
from plywise.engines.networks.encoding.encoding import encoding
from plywise.engines.run.worker import Clock, Worker
from plywise.engines.run.workspace import Workspace
from plywise.engines.search.engine import Memory
from plywise.engines.search.settings import Settings

_EXPLORATION = 0.75
"""The usual 1.5 on payoffs of -1 and 1."""
_MOST_ENDINGS = 4096
"""Descents that need no network, before a batch is handed over as it is."""


class Puct(MonteCarlo):
    @staticmethod
    def rules_needed(game: Game, settings: Settings, method: str) -> set[str]:
        return {"utility"}

    def _parts(self) -> Parts:
        return Parts(proofs=True, rave=False)

    def _usual_exploration(self) -> float:
        return _EXPLORATION

    def _describe(self, space: Workspace, seed: int) -> None:
        super()._describe(space, seed)
        record, inputs = space.record, self.profile.evaluation.inputs
        record["prior_weight"], record["exploration"] = record["exploration"], 0
        record["spread_kind"], record["ending_plies"] = nodes.FIXED_SPREAD, 0
        size = min(self.settings.batch, np.iinfo(nodes.NODE["waiting"]).max)
        space.reserve("saved_trails", (size, space.max_ply + 2))
        assert inputs is not None
        start = numbered_from(self.root.game, self.settings.network)
        self.batch = Batch(space, size, inputs, encoding(start, inputs.source).moves)

    def improve(self, worker: Worker, clock: Clock, memory: Memory) -> Iterator[None]:
        self.plant(worker, clock, memory, threads=1)
        shown, record = clock.elapsed, self.record
        try:
            while (
                self.run_kernel(worker, _MOST_ENDINGS * (not clock.expired)) and not clock.expired
            ):
                self.batch.consult(self.settings.network)
                if self._trees[0].proof(0) is not None and not record["awaited"]:
                    break
                if self.settings.on_progress and clock.elapsed - shown > SLICE_SECONDS:
                    shown = clock.elapsed
                    self.harvest({})
                    yield
        finally:
            # A tree with unanswered leaves is of no use to a later search.
            self.harvest({} if record["awaited"] else memory)
