"""PUCT: handing batches of positions to a user's network, on the caller's own thread."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core.errors import FormatError
from plywise.core.game import Game
from plywise.engines.encoding import encoding
from plywise.engines.search.engine import Memory
from plywise.engines.search.mcts import puct_kernel
from plywise.engines.search.mcts.monte_carlo import SLICE_SECONDS, MonteCarlo
from plywise.engines.search.mcts.trees import Parts
from plywise.engines.search.settings import Settings
from plywise.engines.worker import Clock, Worker
from plywise.native.codec import DoesNotFit

_EXPLORATION = 0.75
"""The usual 1.5 on payoffs of -1 and 1."""


class Puct(MonteCarlo):
    kernel = puct_kernel.exchange

    @staticmethod
    def rules_needed(game: Game, settings: Settings, method: str) -> set[str]:
        return {"utility", "features"}

    def _parts(self) -> Parts:
        return Parts(proofs=True, rave=False)

    def _usual_exploration(self) -> float:
        return _EXPLORATION

    def _reserve_batch(self, moves: tuple[Any, ...]) -> None:
        space, record, size = self.space, self.record, self.settings.batch
        record["batch_room"], record["move_count"] = size, len(moves)
        record["feature_count"] = width = len(self.profile.feature_names)
        space.reserve("batch_trails", (size, space.max_ply + 2))
        self._features = space.reserve("batch_features", (size, width), np.float64)
        self._legal = space.reserve("batch_legal", (size, len(moves) + 1), np.float64)
        self._priors = space.reserve("batch_priors", self._legal.shape, np.float64)
        self._values = space.reserve("batch_values", (size, self.table.players), np.float64)
        words = np.full((len(moves), self.table.move_words), -1)
        for number, move in enumerate(moves):
            with suppress(DoesNotFit):  # Then it cannot come up in this search.
                words[number] = self.table.write_move(move)
        space.reserve("move_numbers", len(moves))[:] = order = np.lexsort(words.T[::-1])
        space.reserve("known_moves", words.shape)[:] = words[order]

    def _consult(self, count: int) -> None:
        assert self.settings.network is not None
        counts = self._legal[:count]
        answer = self.settings.network(self._features[:count].astype(np.float32), counts > 0)
        priors, self._values[:count] = _checked(answer, counts > 0, self.table.players)
        priors = np.where(priors.sum(axis=1, keepdims=True) > 0, priors, counts)
        self._priors[:count] = priors / priors.sum(axis=1, keepdims=True) / np.maximum(counts, 1)
        counts[:] = 0

    def improve(self, worker: Worker, clock: Clock, memory: Memory) -> Iterator[None]:
        self.plant(worker, clock, memory, threads=1)
        self._reserve_batch(encoding(self.root.game).moves)
        shown, record = clock.elapsed, self.record
        try:
            while self.run_kernel(worker, int(not clock.expired)) and not clock.expired:
                if record["batch_count"]:
                    self._consult(int(record["batch_count"]))
                elif record["nodes"] >= record["node_limit"] or self._trees[0].proof(0) is not None:
                    break
                if self.settings.on_progress and clock.elapsed - shown > SLICE_SECONDS:
                    shown = clock.elapsed
                    self.harvest({})
                    yield
        finally:
            # A tree with unanswered leaves is of no use to a later search.
            self.harvest({} if record["batch_count"] else memory)


def _checked(
    answer: Any, legal: NDArray[np.bool_], players: int
) -> tuple[NDArray[Any], NDArray[Any]]:
    wanted = legal.shape, (len(legal), players)
    try:
        priors, values = (np.asarray(each, np.float64) for each in answer)
    except (TypeError, ValueError):
        raise FormatError(
            f"network= must return two arrays, priors and values, of shapes {wanted}."
        ) from None
    if (priors.shape, values.shape) != wanted:
        raise FormatError(
            f"network= must return arrays of shapes {wanted}, not {priors.shape, values.shape}."
        )
    priors = np.where(legal, priors, 0)
    if not np.isfinite(values).all() or not np.isfinite(priors).all() or (priors < 0).any():
        raise FormatError(
            "network= must return finite values, and priors that are probabilities, not logits."
        )
    return priors, values
