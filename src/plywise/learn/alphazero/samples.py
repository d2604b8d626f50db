"""Games as rows for the replay buffer, and batches drawn from it in every symmetry."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from plywise.core.inputs import Inputs
from plywise.engines.networks.encoding.symmetries import Symmetry
from plywise.engines.playing.notes import CUT_OFF
from plywise.engines.playing.samples import Samples
from plywise.learn.replay import Arrays

_FORESIGHT, _ROWS_AT_ONCE = 0.85, 1 << 13


@dataclass(frozen=True)
class Examples:
    inputs: Inputs
    symmetries: Sequence[Symmetry]
    payoffs: tuple[float, float]
    values: int
    """How many players' the network gives, from the mover on."""

    moves: int

    def rows(self, played: Samples) -> Arrays:
        """A game that was cut off ends at its last value."""
        (low, high), chosen = self.payoffs, played[played.is_quiet]
        values, cut = (
            played.values.clip(low, high),
            np.flatnonzero(played.rows["viewer"] == CUT_OFF),
        )
        cut = cut[played.is_quiet[cut - 1]]
        values[cut] = values[cut - 1]
        returns = played.lambda_returns(values, _FORESIGHT)[played.is_quiet]
        movers, features = chosen.rows["mover"].astype(np.int32), chosen.features(self.inputs.count)
        seats = (movers[:, None] + np.arange(self.values)) % values.shape[1]
        targets = (np.take_along_axis(returns, seats, axis=1) - low) / (high - low)
        return {
            "features": np.packbits(features != 0, axis=1) if self.inputs.reader else features,
            "movers": movers,
            "policy": chosen.policy(self.moves + 1).astype(np.float16),
            "values": targets.astype(np.float32),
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
