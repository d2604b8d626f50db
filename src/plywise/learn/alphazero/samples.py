"""Games as rows for the replay buffer, and batches drawn from it in every symmetry."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from plywise.core.inputs import Inputs
from plywise.engines.mcts.gumbel.actor import Record
from plywise.engines.networks.encoding.symmetries import Symmetry
from plywise.learn.episodes import lambda_returns
from plywise.learn.replay import Arrays

_FORESIGHT, _ROWS_AT_ONCE = 0.85, 1 << 13


@dataclass(frozen=True)
class Samples:
    inputs: Inputs
    symmetries: Sequence[Symmetry]
    payoffs: tuple[float, float]
    values: int
    """How many players' the network gives, from the mover on."""

    def _targets(self, game: Record) -> Any:
        (low, high), players = self.payoffs, len(game.payoffs)
        found = lambda_returns(
            game.values,
            game.payoffs.clip(low, high) if game.is_whole else game.values[-1],
            _FORESIGHT,
        )
        return (
            np.take_along_axis(
                found, (game.players[:, None] + np.arange(self.values)) % players, axis=1
            )
            - low
        ) / (high - low)

    def rows(self, games: Sequence[Record]) -> Arrays:
        features = np.concatenate([each.features for each in games])
        return {
            "features": np.packbits(features != 0, axis=1) if self.inputs.reader else features,
            "movers": np.concatenate([each.players for each in games]).astype(np.int32),
            "policy": np.concatenate([each.policy for each in games]).astype(np.float16),
            "values": np.concatenate([self._targets(each) for each in games]).astype(np.float32),
        }

    def batches(
        self, shards: Sequence[Arrays], count: int, size: int, rng: np.random.Generator
    ) -> Iterator[tuple[Any, ...]]:
        sizes = np.array([len(each["movers"]) for each in shards])
        while count > 0:
            own = min(count, _ROWS_AT_ONCE // size + 1)
            picks = [
                rng.integers(0, whole, part)
                for whole, part in zip(
                    sizes, rng.multinomial(own * size, sizes / sizes.sum()), strict=True
                )
            ]
            features, movers, policy, values = (
                np.concatenate(
                    [shard[name][pick] for shard, pick in zip(shards, picks, strict=True)]
                )
                for name in ("features", "movers", "policy", "values")
            )
            features = (
                np.unpackbits(features, axis=1, count=self.inputs.count)
                if self.inputs.reader
                else features
            )
            ways = len(self.symmetries) + 1
            for first, symmetry in enumerate(self.symmetries):
                features[first::ways], policy[first::ways] = (
                    features[first::ways][:, symmetry.inputs],
                    policy[first::ways][:, symmetry.moves],
                )
            for pick in rng.permutation(own * size).reshape(own, size):
                yield (
                    features[pick].astype(np.float32),
                    movers[pick],
                    policy[pick].astype(np.float32),
                    values[pick],
                )
            count -= own
