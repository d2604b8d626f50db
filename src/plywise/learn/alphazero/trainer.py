"""Short spells of self-play and of fitting, in turn."""

from __future__ import annotations

import math
import statistics
import time
from functools import partial
from typing import Any

import numpy as np

from plywise.compiler.finding import rules_for
from plywise.compiler.profile import Profile
from plywise.core import identity
from plywise.core.game import Game
from plywise.engines.networks import policy
from plywise.engines.networks.encoding.encoding import encoding, inputs_of
from plywise.engines.networks.payoffs import payoff_range
from plywise.engines.playing.actor import Actor, Plan
from plywise.engines.playing.samples import Samples
from plywise.learn.alphazero import fitting, layout
from plywise.learn.alphazero.samples import Examples
from plywise.learn.replay import Arrays, Replay
from plywise.learn.scales import input_scales
from plywise.learn.self_play import gumbel_search
from plywise.learn.suitability import numbered_moves
from plywise.learn.team import Budget, Team
from plywise.learn.trainer import Lesson, Trainer, annealed, opening_plies
from plywise.runtime.evaluation import Evaluation
from plywise.support import options
from plywise.support.errors import Unsupported, unknown

_USUAL_SIMULATIONS = {"dense": 32, "residual": 16}
_RATE, _REUSE, _WINDOW, _REPLAY_BYTES = 0.002, 4, 0.25, 2 << 30
_BATCHES = {"dense": 512, "residual": 128}
_FEWEST_SLOTS, _MOST_SLOTS = {"dense": 32, "residual": 8}, 256
_PRODUCTS_AT_ONCE, _ACCELERATED = 1e11, 16
"""Only so many games are played at once that they end within a few seconds."""
_SPELL_SECONDS, _SPELLS_A_BUDGET = 2.0, 8
_OPENING_SHARE, _MOST_OPENING_PLIES, _ANY = 0.6, 14, 1 << 62


def _or_usual(name: str, given: int | None, usual: int, least: int) -> int:
    return usual if given is None else options.whole_number(name, given, least)


def _values_to_learn(profile: Profile, payoffs: tuple[float, float]) -> int:
    """One, where a player's payoff says what the other's is."""
    is_opposed = (
        profile.players == 2
        and profile.payoffs.constant_sum
        and math.isclose(sum(payoffs), profile.payoffs.total or 0)
    )
    return 1 if is_opposed else profile.players


def _slots(network: str, products_a_game: float) -> int:
    """How many games to play at once: a power of two."""
    affordable = 1 << int(_PRODUCTS_AT_ONCE / products_a_game).bit_length() >> 1
    return min(max(affordable, _FEWEST_SLOTS[network]), _MOST_SLOTS)


class AlphaZeroTrainer(Trainer):
    def __init__(
        self,
        game: Game,
        threads: int,
        network: str = "dense",
        width: int | None = None,
        layers: int | None = None,
        simulations: int | None = None,
        inputs: str | None = None,
    ) -> None:
        if network not in layout.USUAL:
            raise unknown("network", network, layout.USUAL)
        usual_width, usual_layers = layout.USUAL[network]
        width = _or_usual("width", width, usual_width, 1)
        layers = _or_usual("layers", layers, usual_layers, 0)
        simulations = _or_usual("simulations", simulations, _USUAL_SIMULATIONS[network], 2)
        numbers, self._inputs, self._game = encoding(game, inputs), inputs_of(game, inputs), game
        if network == "residual" and numbers.grid is None:
            raise Unsupported(
                "A residual network needs a board, and none was found in the inputs of "
                f"{type(game).__name__} ({numbers.source}). Use network=dense, or give it "
                "active_inputs()."
            )
        profile = rules_for(game, Evaluation(inputs=self._inputs)).profile
        moves = policy.move_labels(numbered_moves(game, inputs))
        self._players, payoffs = profile.players, payoff_range(game, profile)
        values = _values_to_learn(profile, payoffs)
        self._samples = Examples(self._inputs, numbers.symmetries, payoffs, values, len(moves))
        self._fixed: Arrays = {"scales": input_scales(game, self._inputs)}
        if network == "residual" and numbers.grid is not None:
            self._fixed |= {
                "grid": np.moveaxis(numbers.grid, 0, -1).astype(np.int32, order="C"),
                "move_cells": layout.move_cells(game, numbers),
            }
        weights = layout.first_weights(
            numbers, network == "residual", width, layers, self._players, values
        )
        usual_plies = max(statistics.median(map(len, profile.lines)), 1)
        products = layout.products(weights, 1 if numbers.grid is None else numbers.grid[0].size)
        slots = _slots(network, products * simulations * usual_plies)
        if fitting.start_devices(threads):
            slots *= _ACCELERATED
        self._opening = opening_plies(profile, _OPENING_SHARE, _MOST_OPENING_PLIES)
        self._slots, self._simulations, self.team = slots, simulations, Team(game, threads)
        self._learner, self._batch = fitting.Learner(weights, self._fixed), _BATCHES[network]
        self._details = {"moves": moves, "payoffs": list(payoffs)}
        self.features, self.replay = self._inputs.names, Replay(_REPLAY_BYTES, _WINDOW)
        self.design = {"network": network, "width": width, "layers": layers, "moves": moves}
        self.advice = (
            " Give it longer, or try inputs=attributes."
            if self._inputs.source == "features"
            else " Give it longer."
        )
        self._actor: Actor | None = None
        self._compile(len(moves) + 1)

    def _compile(self, moves: int) -> None:
        """Off the clock."""
        before = self.state()
        features, targets, values = (
            np.zeros((self._batch, size), np.float32)
            for size in (self._inputs.count, moves, self._samples.values)
        )
        self._learner.step(
            0, (features, movers := np.zeros(self._batch, np.int32), targets, values)
        )
        self.restore(before)
        self._learner.logits(features[:1], movers[:1], self._slots)

    def _plan(self, **guide: Any) -> Plan:
        settings = gumbel_search(self._simulations, self._slots, self._inputs.source, **guide)
        return Plan(settings, self._inputs.source, (0, self._opening))

    def _play(self, actor: Actor, seed: int, games: float, seconds: float) -> Samples:
        """Elsewhere, each worker plays one batch of games, and NumPy runs the network."""
        if not self.team.is_elsewhere:
            return actor.play(
                range(int(min(actor.ended + games, _ANY))), seconds, self.team.waiting
            )
        batches = Budget(games=min(games, self.team.size * self._slots))
        return self.team.self_play(self._plan(weights=self.weights()), seed, batches)

    def learn(self, seed: int, budget: Budget, progress: float) -> Lesson:
        assert self.replay is not None
        logits = partial(self._learner.logits, size=self._slots)
        guide = policy.guide(logits, self._players, *self._samples.payoffs)
        actor = self._actor = self._actor or Actor(self._game, self._plan(network=guide), seed)
        rng, deadline = np.random.default_rng(seed), time.perf_counter() + budget.seconds
        spell = min(_SPELL_SECONDS, budget.seconds / _SPELLS_A_BUDGET)
        games, positions, losses, playing, actor.network_seconds = 0, 0, list[float](), 0.0, 0.0
        while games < budget.games and (began := time.perf_counter()) < deadline:
            played = self._play(actor, seed + games, budget.games - games, spell)
            games, playing = games + played.games, playing + time.perf_counter() - began
            if not (fresh := int(played.is_quiet.sum())):
                continue
            self.replay.add(self._samples.rows(played), goes_on=positions > 0)
            positions, shards = positions + fresh, list(self.replay.shards.values())
            steps = fresh * _REUSE // self._batch + 1
            for batch in self._samples.batches(shards, steps, self._batch, rng):
                losses.append(self._learner.step(annealed(_RATE, progress), batch))
                self.team.waiting()
                if not math.isfinite(losses[-1]):
                    return Lesson(games, positions, math.nan)
        return Lesson(
            games, positions, statistics.fmean(losses or [0]), playing, actor.network_seconds
        )

    def state(self) -> Arrays:
        return self._learner.state()

    def restore(self, arrays: Arrays) -> None:
        self._learner.restore(arrays)

    def weights(self) -> Any:
        game = identity.identity_of_rules(self._game)
        return policy.PolicyNetwork.new(
            game, self._inputs, self._details, self._learner.weights | self._fixed
        )
