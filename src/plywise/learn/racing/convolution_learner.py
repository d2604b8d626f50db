"""A convolutional guide's weights, and fitting them to recent samples from boards of any size."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from plywise.core import identity
from plywise.core.game import Game
from plywise.core.inputs import Inputs
from plywise.engines.networks.convolutional.layout import Layout, spread_filters
from plywise.engines.networks.convolutional.network import ConvolutionalNetwork, profile_for
from plywise.engines.networks.convolutional.winograd import SPREADING, TILE
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.engines.networks.network import aligned, point_at
from plywise.engines.networks.payoffs import opposed_range
from plywise.engines.networks.policy import move_labels, on_one_thread
from plywise.engines.playing.actor import Plan
from plywise.engines.playing.samples import Samples
from plywise.engines.search.settings import Settings
from plywise.learn.racing import gradient_kernel, muon
from plywise.learn.racing.board import Boards
from plywise.learn.racing.guide_learner import OPENING, mean_loss
from plywise.learn.racing.shards import SHARE_BITS, describe, packed
from plywise.learn.replay import Arrays
from plywise.learn.trainer import annealed
from plywise.runtime.simd import SINGLES
from plywise.runtime.table import address_of

_LEARNT = ("embedding", "filters", "pooled", "biases", "heads")
_RATE, _BATCH, _MOST_REUSE, _AVERAGING = 0.004, 256, 10, 0.04
_EARLY_GAIN, _EARLY_STEPS, _SETTLED_STEPS = 5, 1000, 1_000_000
"""The first steps are longer, or a short run would end before the weights had grown."""
_VALUE_WEIGHT, _ENDING_WEIGHT = 4.0, 2.0
_FORESIGHT, _MOST_FORESEEN = 0.9, 4


def _first_weights(layout: Layout, width: int, blocks: int, heads: int) -> Arrays:
    """A block starts by adding little, and an input off the board by adding nothing."""
    rng, layers = np.random.default_rng(0), 2 * blocks
    spread = np.resize([1, 0.2], layers)[:, None, None, None, None] * math.sqrt(2 / (9 * width))
    arrays = {
        "embedding": rng.normal(0, 0.4, (layout.embedded, width)),
        "filters": rng.normal(0, 1, (layers, TILE, TILE, width, width)) * spread,
        "pooled": rng.normal(0, 0.1 / math.sqrt(width), (layers + 1, width, width)),
        "biases": np.zeros((layers + 1, width)),
        "heads": rng.normal(0, 0.01, (heads, width)),
    }
    arrays["embedding"][len(layout.grid) : -1] = 0
    arrays["pooled"][-1] *= 10
    return {name: array.astype(np.float32) for name, array in arrays.items()}


class ConvolutionLearner:
    """Threads each find a gradient, and take turns to step. What plays is an average of steps."""

    fitting_share, simulations, temperature = 0.3, 32, 1.07
    """Evened priors keep the policy from growing ever sharper where no move is better."""

    def __init__(
        self,
        games: Sequence[Game],
        inputs: Inputs,
        shape: tuple[int, int],
    ) -> None:
        """`games` are the variants, and `shape` is the width and the number of blocks."""
        self._boards, self._inputs = Boards(games, inputs.source), inputs
        layout = self._boards.layouts[0]
        self._identity = identity.identity_of_rules(games[0])
        self._details = {"moves": move_labels(self._boards.moves), "planes": len(layout.grid)}
        self._foreseen = min(len(layout.grid), _MOST_FORESEEN)
        self._ranges = [
            opposed_range(g, profile_for(g, inputs_of(g, inputs.source))) for g in games
        ]
        self._fixed: Arrays = {"rungs": np.array(self._ranges[0])}
        if inputs.source != "board":
            self._fixed |= {"grid": layout.grid, "anchors": layout.anchors}
        heads = layout.whole_outputs + layout.anchors.shape[1] + self._foreseen
        width = -(-shape[0] // SINGLES) * SINGLES
        self.start_from(_first_weights(layout, width, shape[1], heads), steps=0)
        self._add_gradients, self._lock = gradient_kernel.add_gradients.load(), threading.Lock()

    def start_from(self, weights: Any, steps: int = _SETTLED_STEPS) -> None:
        self.restore(
            {name: weights[name] for name in _LEARNT}
            | {f"average.{name}": weights[name] for name in _LEARNT}
            | {f"momentum.{name}": np.zeros_like(weights[name]) for name in _LEARNT}
            | {"steps": np.array([steps])}
        )

    def restore(self, arrays: Arrays) -> None:
        self.arrays = {name: aligned(array) for name, array in arrays.items()}
        self._spread, self._mirrored = map(aligned, [spread_filters(arrays["filters"])] * 2)
        self._respread()

    def _respread(self) -> None:
        filters = self.arrays["filters"]
        self._spread[:] = spread_filters(filters)
        self._mirrored[:] = spread_filters(filters[:, ::-1, ::-1].swapaxes(3, 4))

    def network(self) -> ConvolutionalNetwork:
        arrays = {name: self.arrays[f"average.{name}"].copy() for name in _LEARNT} | self._fixed
        made: ConvolutionalNetwork = ConvolutionalNetwork.new(
            self._identity, self._inputs, self._details, arrays
        )
        return made

    def plan(self, settings: Settings) -> Plan:
        return Plan(settings, self._inputs.source, OPENING, hurries=True)

    def shard_of(self, played: Samples, variant: int) -> Arrays:
        """A game that was hurried to its end counts as the last search judged it."""
        low, high = self._ranges[variant]
        values = played.lambda_returns(played.values.clip(low, high), _FORESIGHT, stops=True)
        rows, numbers = played.rows, np.arange(len(played))
        values = (values[numbers, rows["viewer"].clip(0)] - low) / (high - low)
        views = 2 * (np.cumsum(played.is_ending) - played.is_ending) + rows["viewer"].clip(0)
        lasts = np.zeros(2 * played.games, int)
        np.maximum.at(lasts, views[~played.is_ending], numbers[~played.is_ending])
        is_kept = played.is_quiet | (lasts[views] == numbers) & ~played.is_ending
        endings = (np.cumsum(is_kept) - 1)[lasts[views]]
        shard = packed(played[is_kept], np.nan_to_num(values[is_kept]), endings[is_kept])
        return shard | {"variant": np.array([variant])}

    def new_gradient(self) -> Arrays:
        like = {name: self.arrays[name] for name in _LEARNT} | {"filters": self._spread}
        return {name: aligned(np.zeros_like(array)) for name, array in like.items()}

    def record(self, shards: Sequence[Arrays], variant: int, gradient: Arrays) -> tuple[Any, Any]:
        """For one thread and variant, with what must be kept."""
        weights = self.arrays | {"filters": self._spread}
        network, memory = self._boards.layouts[variant].record(weights, self._foreseen)
        record = np.zeros(1, gradient_kernel.FIT)
        own = describe(record, shards, self._boards.turnings[variant]) | gradient
        own |= {"network": network, "mirrored": self._mirrored, "logits": np.zeros(1 << SHARE_BITS)}
        own |= {"errors": aligned(memory["units"]), "mean_errors": aligned(memory["hidden"])}
        own["output_errors"] = np.zeros(len(memory["kept"]) // len(memory["keys"]), np.float32)
        record["foreseen"] = self._foreseen
        record["value_weight"], record["ending_weight"] = _VALUE_WEIGHT, _ENDING_WEIGHT
        return record, (memory, point_at(record, own))

    def _step(self, gradient: Arrays, rate: float) -> None:
        layers, width = len(self._spread), self.arrays["biases"].shape[1]
        found = gradient | {"filters": SPREADING.T @ gradient["filters"]}
        with self._lock:
            self.arrays["steps"] += 1
            rate *= 1 + _EARLY_GAIN / (1 + int(self.arrays["steps"][0]) / _EARLY_STEPS)
            for name in _LEARNT:
                own, average = self.arrays[name], self.arrays[f"average.{name}"]
                shape = (layers, -1, width) if name == "filters" else own.shape
                momentum = self.arrays[f"momentum.{name}"].reshape(shape)
                muon.step(own.reshape(shape), momentum, found[name].reshape(shape), rate)
                average += _AVERAGING * (own - average)
            self._respread()
        for array in gradient.values():
            array.fill(0)

    def fit(
        self,
        shards: Sequence[Arrays],
        progress: float,
        seed: int,
        seconds: float,
        threads: int,
        waiting: Callable[[], object],
    ) -> float:
        """Gives the mean loss."""
        deadline, by_variant = time.monotonic() + seconds, dict[int, list[Arrays]]()
        for shard in shards:
            by_variant.setdefault(int(shard["variant"][0]), []).append(shard)
        sizes = np.array([sum(len(each["samples"]) for each in own) for own in by_variant.values()])
        steps = -(-_MOST_REUSE * sizes.sum() // len(shards) // _BATCH // threads)

        def work(number: int) -> tuple[float, int]:
            rng, gradient, done = np.random.default_rng([seed, number]), self.new_gradient(), 0
            fits = [self.record(own, variant, gradient) for variant, own in by_variant.items()]
            while not done or (done < steps and time.monotonic() < deadline):
                counts = rng.multinomial(_BATCH, sizes / sizes.sum())
                for (record, _), count in zip(fits, counts.tolist(), strict=True):
                    record["random"] = rng.integers(1 << 62)
                    self._add_gradients(address_of(record), count)
                self._step(gradient, annealed(_RATE, progress))
                done += 1
            losses = (each["value_loss"][0] + each["policy_loss"][0] for each, _ in fits)
            return float(sum(losses)), done * _BATCH

        with on_one_thread():
            return mean_loss(work, threads, waiting)
