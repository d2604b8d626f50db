"""N-tuple networks: tables of patterns that learn the payoffs of alpha-beta's own games."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.compiler.finding import rules_for
from plywise.core import identity
from plywise.core.game import Game, defines
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.engines.networks.network import point_at
from plywise.engines.networks.nnue import buckets_by_count
from plywise.engines.networks.ntuple import MOST_STATES, MOST_TUPLES, Layout, NTuple
from plywise.engines.networks.ntuple_kernel import ZERO
from plywise.engines.playing.actor import Actor, Plan
from plywise.engines.playing.samples import Samples
from plywise.engines.search.methods import obstacle_to_alphabeta
from plywise.learn import ntuple_fit_kernel as fitting
from plywise.learn.fitting import of_movers
from plywise.learn.replay import Arrays, Replay
from plywise.learn.team import Budget, Team
from plywise.learn.trainer import Lesson, Trainer, annealed, opening_plies
from plywise.learn.tuning import by_depth
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.table import address_of
from plywise.support.errors import RulesError, Unsupported
from plywise.support.limits import MASK_BITS

_USUAL_NODES, _STAGES, _FORESIGHT, _BLUNDERS = 100, 10, 0.6, 0.15
_WINDOW, _REPLAY_BYTES, _REUSE, _PLAYING_SHARE = 0.5, 1 << 30, 6, 0.8
_RATE, _CAUTION, _FORGETTING, _LARGEST = 0.006, 0.5, 0.7, 0.25
"""As shares of the greatest payoff, but for what is kept of AdaGrad's sums from round to round."""


def _layout(game: Game) -> Layout:
    shape: Any = game.input_shape
    if not (game.input_tuples and defines(game, "active_inputs") and len(shape or ()) == 3):
        raise Unsupported(
            "ntuple needs input_tuples, and inputs of the game's own with planes, rows and columns."
        )
    groups = [[list(map(int, each)) for each in group] for group in game.input_tuples]
    cells, every = shape[1] * shape[2], [each for group in groups for each in group]
    are_sound = all(each and len(set(each) & set(range(cells))) == len(each) for each in every)
    if not are_sound or any(len(set(map(len, group))) != 1 for group in groups):
        raise RulesError(
            f"The tuples of a group in input_tuples have one length, and cells below {cells}."
        )
    layout = Layout(groups, shape[0], cells)
    if len(layout.tuples) > MOST_TUPLES or layout.base ** max(map(len, every)) > MOST_STATES:
        raise Unsupported(f"ntuple takes {MOST_TUPLES} tuples, of {MOST_STATES:,} states each.")
    return layout


def _twins(layout: Layout) -> NDArray[np.int32]:
    twins = np.arange(layout.starts[-1], dtype=np.int32)
    for start, (first, *others) in zip(layout.starts, layout.groups, strict=False):
        shape = (layout.base,) * len(first)
        own = twins[start : start + layout.base ** len(first)].reshape(shape).T
        for other in (each for each in others if set(each) == set(first)):
            own[...] = np.minimum(own, own.transpose([first.index(cell) for cell in other]))
    return twins


class NTupleTrainer(Trainer):
    def __init__(
        self, game: Game, threads: int, depth: int | None = None, nodes: int | None = None
    ) -> None:
        self._layout, self._inputs = _layout(game), inputs_of(game, "own")
        profile = rules_for(game, Evaluation(inputs=self._inputs, by_network=True)).profile
        if obstacle := obstacle_to_alphabeta(profile):
            raise Unsupported(
                f"ntuple is for alpha-beta, which cannot play {type(game).__name__}: {obstacle[0]}."
            )
        self._settings = replace(by_depth(depth, nodes, _USUAL_NODES), selective=False)
        self._opening, self._bound = opening_plies(profile, 0.5, 40), profile.finite_bound / 2
        self._identity, self._twins = identity.identity_of_rules(game), _twins(self._layout)
        self.team, self.replay = Team(game, threads), Replay(_REPLAY_BYTES, _WINDOW)
        self.features, self.design = self._inputs.names, {"input_tuples": self._layout.groups}
        self._weights = np.zeros((1 + _STAGES, len(self._twins)), fitting.WEIGHT)
        self._edges = np.zeros(_STAGES - 1, np.int64)
        fitting.descend.load()
        Actor(game, self._plan())  # Compiling should not count as time spent learning.

    def _plan(self) -> Plan:
        """Long random openings give it lopsided positions too, of which a search is full."""
        settings = replace(self._settings, weights=self.weights())
        return Plan(settings, "own", (min(self._opening, 4), self._opening), _BLUNDERS)

    def _shard(self, played: Samples) -> Arrays:
        margins = np.copysign(played.rows["payoff"][:, None], played.values)
        values = np.where(np.isinf(played.values), margins, played.values)
        values = values.clip(-self._bound, self._bound)
        is_kept = ~played.is_ending & (played.rows["is_random"] == 0)
        targets = played.lambda_returns(values, _FORESIGHT, stops=True)[is_kept]
        kept = played[is_kept]
        on = np.zeros((len(kept), -(-self._inputs.count // MASK_BITS) * MASK_BITS), bool)
        on[np.repeat(np.arange(len(kept)), kept.rows["inputs"]), kept.indices] = True
        if not self._edges.any():
            self._edges = np.quantile(on.sum(1), np.arange(1, _STAGES) / _STAGES).astype(np.int64)
        return {
            "masks": np.packbits(on, 1, "little").view(np.int64),
            "targets": of_movers(targets, kept.rows["mover"]).astype(np.float32),
        }

    def _fit(self, seed: int, steps: int, rate: float) -> float:
        assert self.replay is not None
        shards = self.replay.shards.values()
        arrays = {n: np.concatenate([each[n] for each in shards]) for n in ("masks", "targets")}
        arrays |= {"weights": self._weights, "twins": self._twins}
        arrays["stages"] = buckets_by_count(self._edges, self._inputs.count)
        (network, _kept), record = self._layout.record(), np.zeros(1, fitting.FIT)
        point_at(record, arrays | {"network": network})
        record["count"], record["mask_count"] = arrays["masks"].shape
        record["stage_size"], record["most_inputs"] = len(self._twins), self._inputs.count
        record["random"], record["rate"] = seed, rate * self._bound
        record["caution"] = (_CAUTION * self._bound) ** 2
        self._weights["squares"] *= _FORGETTING
        fitting.descend.load()(address_of(record), steps)
        return float(record["loss"][0]) / steps

    def learn(self, seed: int, budget: Budget, progress: float) -> Lesson:
        began = time.monotonic()
        budget = Budget(budget.seconds * _PLAYING_SHARE, budget.games)
        played = self.team.self_play(self._plan(), seed, budget)
        playing = time.monotonic() - began
        if (played.is_ending | (played.rows["is_random"] != 0)).all():
            return Lesson(played.games, 0, 0.0, playing)
        assert self.replay is not None
        self.replay.add(shard := self._shard(played))
        positions = len(shard["targets"])
        loss = self._fit(seed, positions * _REUSE, annealed(_RATE, 0.8 * progress))
        return Lesson(played.games, positions, loss, playing)

    def state(self) -> Arrays:
        return {"weights": self._weights.view(np.float32), "edges": self._edges}

    def restore(self, arrays: Arrays) -> None:
        self._weights.view(np.float32)[:], self._edges = arrays["weights"], arrays["edges"]

    def weights(self) -> Any:
        shared, *own = self._weights["value"][:, self._twins]
        scale = _LARGEST * self._bound / ZERO
        details = {
            "tuples": self._layout.groups,
            "planes": self._layout.base - 1,
            "bucket_edges": self._edges.tolist(),
            "scale": scale,
        }
        packed = (np.rint((shared + own) / scale) + ZERO).clip(0, 255).astype(np.uint8, order="C")
        return NTuple.new(self._identity, self._inputs, details, {"weights": packed})
