"""Making a `td` network stronger, by fitting it to its own rollouts with the luck taken off."""

from __future__ import annotations

import os
import threading
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from plywise.compiler.finding import rules_for
from plywise.core import identity
from plywise.core.game import Game
from plywise.engines.networks import td
from plywise.engines.networks.judging import DEFAULT, Judgement, looked_up
from plywise.engines.networks.network import aligned
from plywise.engines.run.attempt import Attempt
from plywise.engines.run.worker import Clock
from plywise.engines.run.workspace import Workspace, rules_needed
from plywise.learn import rollout_kernel
from plywise.learn.replay import Arrays, Replay
from plywise.learn.rollout_kernel import SAMPLE
from plywise.learn.td_fit_kernel import MOST_STEPS
from plywise.learn.team import Budget, Team
from plywise.learn.trainer import Lesson, Trainer, annealed, checked_size
from plywise.runtime.abi import INPUT
from plywise.runtime.table import address_of
from plywise.support.errors import Unsupported
from plywise.support.text import read_bytes

_FORESIGHT, _NOISE = 0.8, 0.012
"""Lambda; and by what share of the payoffs' range moves are blurred, to meet near misses too."""
_RATE, _REUSE, _DRAWS_AT_ONCE, _PLAYING_SHARE = 0.015, 20, 2000, 0.9
_RAREST, _RARITY, _DECAY = 0.002, 0.25, 0.015
"""Rows decay after each batch, or those of rare inputs would keep their noise."""
_WINDOW, _REPLAY_BYTES, _MEMORY, _MOST_INPUTS = 0.7, 2 << 30, 8 << 20, 1 << 16


def _joined(parts: list[tuple[Any, Any]]) -> tuple[Any, Any]:
    """Each part is samples, and their indices."""
    start = 0
    for samples, indices in parts:
        samples["first"] += start
        start += len(indices)
    samples, indices = map(np.concatenate, zip(*parts, strict=True))
    return samples, indices


@dataclass(frozen=True)
class _Rollouts:
    """One thread's games. Gives how many there were, with their samples and indices."""

    network: td.ValueNetwork
    seed: int
    numbers: range
    seconds: float

    def _set_up(self, space: Workspace, room: int) -> None:
        rungs, record = self.network.arrays["rungs"], space.record
        space.reserve("rises", len(rungs) - 1, np.float64)[:] = np.diff(rungs)
        space.reserve("found", MOST_STEPS, np.float64)
        space.reserve("gaps", (space.max_ply, MOST_STEPS), np.float64)
        space.reserve("samples", space.max_ply, SAMPLE)
        space.reserve("indices", 2 * space.max_ply * room, np.uint16)
        space.reserve("listed", room, INPUT)
        record["steps"], record["foresight"] = len(rungs) - 1, _FORESIGHT
        record["noise"] = _NOISE * np.ptp(rungs)
        space.enter_root()

    def _play(self, space: Workspace, number: int) -> tuple[Any, Any]:
        record, samples = space.record, space.reserved("samples")
        samples[: record["count"]] = 0
        record["random"] = np.random.default_rng([self.seed, number]).integers(1 << 62)
        record["count"] = record["index_count"] = 0
        space.run(rollout_kernel.play_game, 0)
        space.check()
        indices = space.reserved("indices")[: record["index_count"]]
        return samples[: record["count"]].copy(), indices.copy()

    def __call__(self, game: Game, stop: threading.Event) -> tuple[int, tuple[Any, Any]]:
        judgement, played = Judgement.of(game, None, self.network), list[tuple[Any, Any]]()
        rules, clock = rules_for(game, judgement.evaluation), Clock(self.seconds, stop)
        needed = rules_needed(game, "utility", "inputs")
        while True:
            table = judgement.attach(rules.open(game, needed, (), True))
            space = Workspace(rollout_kernel.ROLLOUT, table, game, rules.profile, _MEMORY)
            with Attempt(rules, table, game, needed) as attempt:
                self._set_up(space, self.network.inputs(game).room)
                while len(played) < len(self.numbers) and not (played and clock.expired):
                    played.append(self._play(space, self.numbers[len(played)]))
            if attempt.is_sound:
                return len(played), _joined(played)


def _widened(arrays: Arrays, inputs: int, width: int) -> Arrays:
    """New units have no say at first, so the network starts as it was."""
    wide = td.first_weights(inputs, width, len(arrays["biases2"]))
    wide["rows1"][:] = 0
    for name, array in wide.items():
        array[tuple(map(slice, arrays[name].shape))] = arrays[name]
    return arrays | wide


class RolloutTrainer(Trainer):
    def __init__(
        self, game: Game, threads: int, weights: Any = None, width: int | None = None
    ) -> None:
        network = looked_up(game, DEFAULT if weights is None else weights)
        if isinstance(network, str | os.PathLike) and weights is not None:
            read_bytes(network)  # It may be missing.
        if not isinstance(network, td.ValueNetwork):
            raise Unsupported("rollouts improve a network that td has made. Give it as weights=.")
        self._inputs, rungs = network.inputs(game), network.arrays["rungs"]
        profile, sums = rules_for(game, network.evaluation(game)).profile, rungs + rungs[::-1]
        are_opposed = profile.players == 2 and profile.payoffs.constant_sum
        if not (
            are_opposed and np.allclose(sums, profile.payoffs.total or 0) and profile.has_chance
        ):
            raise Unsupported("rollouts are for chance turns, and two players alike and opposed.")
        if self._inputs.source != "own" or self._inputs.count > _MOST_INPUTS:
            raise Unsupported(f"rollouts need active_inputs(), of {_MOST_INPUTS:,} at most.")
        least = len(network.arrays["biases0"])
        width = checked_size("width", least if width is None else width, least=least)
        self._arrays = _widened(dict(network.arrays), self._inputs.count, width)
        self._identity, self.team = identity.identity_of_rules(game), Team(game, threads)
        self.features = self._inputs.names
        self.design = {"width": width, "weights": network.stored.checksum()}
        self.replay = Replay(_REPLAY_BYTES, _WINDOW)
        for kernel in (rollout_kernel.play_game, rollout_kernel.fit_to):
            kernel.load()  # Compiling should not count as time spent learning.

    def _fit(self, seed: int, draws: int, rate: float) -> float:
        assert self.replay is not None
        shards, rng = list(self.replay.shards.values()), np.random.default_rng(seed)
        sizes = np.array([len(each["samples"]) for each in shards])
        # A rare input counts for more, with a smaller row, so that it learns in fewer steps.
        counts = np.bincount(shards[-1]["indices"], minlength=self._inputs.count)
        amounts = ((counts / (2 * sizes[-1]) + _RAREST) ** -_RARITY).astype(np.float32)
        rows = self._arrays["rows0"]
        rows /= amounts[:, None]
        network, _kept = td.lay_out(self._inputs, self._arrays, 2)
        fit, batches = np.zeros(1, rollout_kernel.FIT), draws // _DRAWS_AT_ONCE + 1
        fit["network"], fit["random"] = address_of(network), seed
        fit["amounts"] = address_of(amounts)
        for done, number in enumerate(rng.choice(len(shards), batches, p=sizes / sizes.sum())):
            fit["samples"], fit["indices"] = (
                address_of(shards[number][name]) for name in ("samples", "indices")
            )
            # A round ends on settled weights.
            fit["count"], fit["rate"] = sizes[number], rate * (1 - done / batches)
            rollout_kernel.fit_to.load()(address_of(fit), _DRAWS_AT_ONCE)
            rows *= np.float32(1 - fit["rate"][0] * _DECAY)
        rows *= amounts[:, None]
        return float(fit["loss"][0]) / (batches * _DRAWS_AT_ONCE)

    def learn(self, seed: int, budget: Budget, progress: float) -> Lesson:
        assert self.replay is not None
        began, playing = time.monotonic(), Budget(budget.seconds * _PLAYING_SHARE, budget.games)
        games, parts = zip(
            *self.team.each(partial(_Rollouts, self.weights(), seed), playing), strict=True
        )
        (samples, indices), seconds = _joined(list(parts)), time.monotonic() - began
        self.replay.add(
            {"samples": samples.view(np.int32).reshape(len(samples), -1), "indices": indices}
        )
        loss = self._fit(seed, _REUSE * len(samples), annealed(_RATE, progress))
        return Lesson(sum(games), len(samples), loss, seconds)

    def state(self) -> Arrays:
        return self._arrays

    def restore(self, arrays: Arrays) -> None:
        self._arrays = {name: aligned(array) for name, array in arrays.items()}

    def weights(self) -> Any:
        arrays = {name: array.copy() for name, array in self._arrays.items()}
        return td.ValueNetwork.new(self._identity, self._inputs, {}, arrays)
