"""NNUE: a network that learns what alpha-beta's own searches and games say of quiet positions."""

from __future__ import annotations

import itertools
import math
import time
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from plywise.compiler.finding import rules_for
from plywise.core import identity
from plywise.core.game import Game, defines
from plywise.core.weights import Weights, resolve_weights
from plywise.engines.networks import nnue_fit_kernel as fitting
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.engines.networks.judging import looked_up
from plywise.engines.networks.network import Network, aligned, point_at
from plywise.engines.networks.nnue import Nnue, buckets_by_count
from plywise.engines.networks.nnue_kernel import CEILING
from plywise.engines.playing.actor import Actor, Plan
from plywise.engines.playing.samples import Samples
from plywise.engines.search.methods import obstacle_to_alphabeta
from plywise.learn.fitting import of_movers, results_of, steepness, with_leads
from plywise.learn.replay import Arrays, Replay
from plywise.learn.team import Budget, Team
from plywise.learn.trainer import Lesson, Trainer, annealed, checked_size, opening_plies
from plywise.learn.tuning import by_depth, hopeless_estimate
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.simd import SHORTS
from plywise.runtime.table import address_of
from plywise.support import options
from plywise.support.errors import FormatError, LimitExceeded, Unsupported

_USUAL_NODES, _USUAL_WIDTH, _MOST_INPUTS, _BUCKETS = 100, 64, 1 << 16, 4
_FORESIGHT, _WINDOW, _REPLAY_BYTES = 0.84, 0.9, 3 << 30
_REUSE, _BATCH, _FEWEST_STEPS = 14, 4096, 200
"""Each new position pays for so many to be drawn from the replay buffer."""
_RATE, _MOMENTUM, _MEMORY = 0.003, 0.9, 0.999
_LIFETIME, _LIFETIME_ON_A_BOARD, _STEPS_A_SMOOTHING = 1.3, 20, 8
"""Weights decay over so many passes of the buffer, or they would learn its noise.

On a board they are drawn to their neighbours' instead, which makes far more of few positions.
"""
_PLAYING_SHARE, _GROWTH = 0.8, 1.4
"""When the buffer has grown by so much, the network starts afresh: old units get stuck."""
_WARM_SHARE = 0.3
"""Of the steps and of the rate, from a teacher's weights: more would forget what it knew."""
_LARGEST_SHORT = (1 << 15) - 1
_LARGEST_OUTPUT = _LARGEST_SHORT // CEILING


class NnueTrainer(Trainer):
    def __init__(
        self,
        game: Game,
        threads: int,
        weights: Weights | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        width: int | None = None,
        inputs: str | None = None,
        alone: bool | None = None,
    ) -> None:
        found = looked_up(game, weights)
        self._teacher = teacher = found if isinstance(found, Nnue) else None
        if teacher is not None:
            if inputs not in (None, source := teacher.inputs(game).source):
                raise FormatError(f"{teacher.origin} has inputs={source}, which its pupil keeps.")
            weights, inputs = teacher.linear, source
        elif isinstance(found, Network) and found.model != "player":
            raise FormatError(f"{found.origin} is a {found.model} network, and not an nnue.")
        if inputs == "features":
            raise FormatError(
                "nnue adds to what the features give. Its own inputs are own or attributes."
            )
        self._inputs = inputs_of(
            game, inputs or ("own" if defines(game, "active_inputs") else "attributes")
        )
        has_own = game.feature_weights is not None and teacher is None
        has_linear = defines(game, "features") and (weights is not None or has_own)
        if weights is not None and not has_linear:
            raise Unsupported(
                f"weights= needs features(), which {type(game).__name__} does not have."
            )
        self._game, self.team = game, Team(game, threads)
        self._settings = by_depth(depth, nodes, _USUAL_NODES)
        evaluation = Evaluation(weighted=has_linear, inputs=self._inputs, by_network=True)
        profile = rules_for(game, evaluation).profile
        if obstacle := obstacle_to_alphabeta(profile):
            raise Unsupported(
                f"nnue is for alpha-beta, which cannot play {type(game).__name__}: {obstacle[0]}. "
                "Use td."
            )
        self._opening = opening_plies(profile)
        was_alone = teacher is not None and teacher.is_alone
        self._is_alone = was_alone if alone is None else options.switch("alone", alone)
        self._is_alone &= has_linear
        self._names = profile.feature_names if has_linear else ()
        self._is_warm = teacher is not None and was_alone == self._is_alone
        self._linear = np.array(resolve_weights(game, self._names, weights) if has_linear else [])
        if width is None:
            width = len(teacher.arrays["biases"]) if teacher else _USUAL_WIDTH
        self._width = -(-checked_size("width", width) // SHORTS) * SHORTS
        self._identity = identity.identity_of_rules(game)
        self.features, self.replay = self._inputs.names, Replay(_REPLAY_BYTES, _WINDOW)
        self.design: dict[str, Any] = {"width": self._width, "weights": self._linear.tolist()}
        self.design["weights"] += [teacher.stored.checksum()] if teacher else []
        self.design |= {"alone": True} if self._is_alone else {}
        self._fresh_at = 0
        self._steps, self._steepness, self._edges = 0, 1.0, np.zeros(_BUCKETS - 1, np.int64)
        self._lay_out()
        fitting.add_gradient.load()
        Actor(game, self._plan())  # Compiling should not count as time spent learning.

    def _plan(self) -> Plan:
        """A network must also see wins that are a move or two away, as searches end among them."""
        return Plan(
            replace(self._settings, weights=self._teacher or self.weights()),
            self._inputs.source,
            (self._opening // 2, self._opening),
            every_viewer=True,
            hopeless=hopeless_estimate(self._game, math.nan),
        )

    def _lay_out(self) -> None:
        """Every weight is in one array, so that a step is a few operations on the whole."""
        seats, rng = 1 if self._inputs.are_relative else 2, np.random.default_rng(0)
        if seats * self._inputs.count > _MOST_INPUTS:
            raise LimitExceeded(
                f"nnue takes up to {_MOST_INPUTS // seats:,} inputs, not {self._inputs.count:,}."
            )
        shapes = {
            "rows": (seats, self._inputs.count, self._width),
            "biases": (self._width,),
            "outputs": (_BUCKETS, 2, self._width),
            "offsets": (self._width,),
        }
        ends = list(itertools.accumulate(map(math.prod, shapes.values()), initial=0))
        self._all, self._gradient, self._mean, self._square = self._state = aligned(
            np.zeros((4, ends[-1]), np.float32)
        )
        self._parts = {
            name: self._all[start:end].reshape(shape)
            for (name, shape), (start, end) in zip(
                shapes.items(), itertools.pairwise(ends), strict=True
            )
        }
        self._parts["rows"][:], self._parts["biases"][:] = rng.normal(0, 0.05, shapes["rows"]), 0.3
        if self._teacher is not None and self._is_warm:
            self._start_from(self._teacher)

    def _start_from(self, teacher: Nnue) -> None:
        """The units that it lacks have no say at first."""
        arrays, parts = teacher.arrays, self._parts
        width = min(len(arrays["biases"]), self._width)
        scale = teacher.details["scale"] * CEILING**2 * self._steepness
        for name, factor in (("rows", 1 / CEILING), ("biases", 1 / CEILING), ("outputs", scale)):
            parts[name][..., :width] = arrays[name][..., :width] * factor
        parts["offsets"][:_BUCKETS] = arrays["offsets"] * self._steepness
        self._edges = np.array(teacher.details["bucket_edges"])

    def _shard(self, played: Samples) -> Arrays:
        """Each position has two rows: as the opponent sees it, and as the mover does."""
        own = np.flatnonzero(played.is_quiet)[1::2]
        rows, both = played.rows[own], played[np.column_stack([own, own - 1]).ravel()]
        if not self._steps:
            edges = np.quantile(rows["inputs"], np.arange(1, _BUCKETS) / _BUCKETS)
            self._edges = edges.astype(np.int64)
            results = results_of(played.payoffs[own], rows["mover"])
            known = self._teacher and self._teacher.details.get("steepness")
            self._steepness = known or steepness(rows["linear"].astype(float), results)
        indices, counts = both.indices.astype(np.uint16), both.rows["inputs"]
        if not self._inputs.are_relative:
            indices += np.repeat(both.rows["viewer"].astype(np.uint16) * self._inputs.count, counts)
        samples = np.zeros(len(own), fitting.SAMPLE)
        samples["first"], samples["linear"] = (
            (counts.cumsum() - counts)[::2],
            rows["linear"].clip(-1e30, 1e30) * (bool(self._names) and not self._is_alone),
        )
        samples["own"], samples["other"] = counts[::2], counts[1::2]
        odds = special.expit(self._steepness * with_leads(played))
        returns = played.lambda_returns(odds, _FORESIGHT)
        # A teacher's searches know enough that later blunders would mostly add noise.
        targets = (returns + odds) / 2 if self._teacher else returns
        samples["target"] = of_movers(targets[own], rows["mover"])
        return {"samples": samples.view(np.int32).reshape(len(samples), -1), "indices": indices}

    def _step(self, rate: float, decay: float) -> None:
        """AdamW."""
        self._steps += 1
        self._mean += (1 - _MOMENTUM) * (self._gradient - self._mean)
        self._square += (1 - _MEMORY) * (self._gradient**2 - self._square)
        unbiased = math.sqrt(1 - _MEMORY**self._steps) / (1 - _MOMENTUM**self._steps)
        self._all -= rate * (
            unbiased * self._mean / (np.sqrt(self._square) + 1e-4) + decay * self._all
        )
        # Tiny numbers are slow to work with.
        self._gradient[:] = 1e-12

    def _smooth(self, share: float) -> None:
        rows = self._parts["rows"]
        board = rows[:, self._inputs.grid]
        for axis in (-3, -2):
            lines = np.moveaxis(board, axis, 0)
            flow = min(share, 0.25) * (lines[1:] - lines[:-1])
            lines[1:] -= flow
            lines[:-1] += flow
        rows[:, self._inputs.grid] = board

    def _fit(self, seed: int, positions: int, rate: float) -> float:
        assert self.replay is not None
        if self._is_warm:
            positions, rate = int(positions * _WARM_SHARE), rate * _WARM_SHARE
        shards = [
            (address_of(each["samples"]), address_of(each["indices"]), len(each["samples"]))
            for each in self.replay.shards.values()
        ]
        batch = min(_BATCH, positions * _REUSE // _FEWEST_STEPS + 16)
        arrays = self._parts | {
            "shards": np.array(shards, fitting.SHARD),
            "buckets": buckets_by_count(self._edges, self._inputs.room),
            "drawn": np.zeros(2 * batch, fitting.DRAWN),
            "sums": aligned(np.zeros(2 * self._width, np.float32)),
        }
        record = np.zeros(1, fitting.FIT)
        point_at(record, arrays)
        record["shard_count"], record["largest_shard"] = (
            len(shards),
            max(each[-1] for each in shards),
        )
        record["row_size"], record["to_gradient"] = arrays["biases"].nbytes, self._all.nbytes
        record["random"], record["steepness"] = seed, self._steepness
        steps, add_gradient = positions * _REUSE // batch + 1, fitting.add_gradient.load()
        has_board = self._inputs.grid is not None
        passes = min(batch / sum(each[-1] for each in shards), 0.1)
        for step in range(steps):
            add_gradient(address_of(record), batch)
            pace = rate * (1 - step / steps)  # So that a round ends on settled weights.
            self._step(pace, passes / _RATE / (_LIFETIME_ON_A_BOARD if has_board else _LIFETIME))
            if has_board and step % _STEPS_A_SMOOTHING == 0:
                self._smooth(_STEPS_A_SMOOTHING * passes * pace / _RATE)
        return float(record["loss"][0]) / (steps * batch)

    def learn(self, seed: int, budget: Budget, progress: float) -> Lesson:
        began = time.monotonic()
        played = self.team.self_play(
            self._plan(), seed, Budget(budget.seconds * _PLAYING_SHARE, budget.games)
        )
        playing = time.monotonic() - began
        if not (positions := int(played.is_quiet.sum()) // 2):
            return Lesson(played.games, 0, 0.0, playing)
        assert self.replay is not None
        self.replay.add(self._shard(played))
        held = sum(len(each["samples"]) for each in self.replay.shards.values())
        if held >= _GROWTH * self._fresh_at:
            self._lay_out()
            self._steps, self._fresh_at = 0, held
            loss = self._fit(seed, held, _RATE)
        else:
            loss = self._fit(seed, positions, annealed(_RATE / 3, progress))
        return Lesson(played.games, positions, loss, playing)

    def state(self) -> Arrays:
        return {
            "weights": self._state,
            "edges": self._edges,
            "steps": np.array([self._steps, self._fresh_at]),
            "steepness": np.array([self._steepness]),
        }

    def restore(self, arrays: Arrays) -> None:
        self._state[:], self._edges = arrays["weights"], arrays["edges"]
        (self._steps, self._fresh_at), self._steepness = (
            arrays["steps"].tolist(),
            float(arrays["steepness"][0]),
        )

    def weights(self) -> Any:
        def shorts(array: Any, scale: float) -> Any:
            return np.rint(array * scale).clip(-_LARGEST_SHORT, _LARGEST_SHORT).astype(np.int16)

        parts = self._parts
        fineness = _LARGEST_OUTPUT / (float(np.abs(parts["outputs"]).max()) or 1)
        arrays = {
            "rows": shorts(parts["rows"], CEILING),
            "biases": shorts(parts["biases"], CEILING),
            "outputs": shorts(parts["outputs"], fineness),
            "offsets": parts["offsets"][:_BUCKETS] / self._steepness,
            "linear": self._linear,
        }
        details = {
            "linear": list(self._names),
            "alone": self._is_alone,
            "steepness": self._steepness,
            "bucket_edges": self._edges.tolist(),
            "scale": 1 / (CEILING**2 * fineness * self._steepness),
        }
        return Nnue.new(self._identity, self._inputs, details, arrays)
