"""Short spells of self-play and of fitting, in turn."""

from __future__ import annotations

import math
import statistics
import time
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np

from plywise.compiler.finding import rules_for
from plywise.compiler.profile import Profile
from plywise.core import identity
from plywise.core.game import Game
from plywise.engines.mcts.gumbel.actor import Actor, Plan, Record, numbered_moves
from plywise.engines.networks import policy
from plywise.engines.networks.encoding.encoding import encoding, inputs_of
from plywise.engines.run.executors import Dispatcher
from plywise.learn.alphazero import fitting, layout
from plywise.learn.alphazero.samples import Samples
from plywise.learn.remote_actors import play_share, shares
from plywise.learn.replay import Arrays, Replay
from plywise.learn.scales import input_scales, payoff_range
from plywise.learn.thread_team import Budget
from plywise.learn.trainer import Lesson, Trainer, annealed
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
_OPENING_SHARE, _MOST_OPENING_PLIES = 0.6, 14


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
        self._samples = Samples(self._inputs, numbers.symmetries, payoffs, values)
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
        opening_plies = min(int(_OPENING_SHARE * usual_plies), _MOST_OPENING_PLIES)
        self._plan = Plan(slots, simulations, payoffs, inputs, opening_plies)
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
        self._dispatcher: Dispatcher | None = None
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
        self._learner.logits(features[:1], movers[:1], self._plan.slots)

    def _guide(self, plan: Plan) -> Any:
        return policy.guide(
            partial(self._learner.logits, size=plan.slots), self._players, *plan.payoffs
        )

    def share_out(self, executor: Executor) -> Dispatcher:
        self._dispatcher = Dispatcher(executor, play_share, (self._game, None))
        return self._dispatcher

    def _play_elsewhere(self, dispatcher: Dispatcher, seed: int, most: float) -> list[Record]:
        """An actor with its games on each worker, where NumPy runs the network."""
        games = int(min(most, dispatcher.size * self._plan.slots))
        tasks = shares(self._plan, seed, games, -(-games // dispatcher.size), self.weights())
        found = [each for _, own in dispatcher.each(tasks, self.on_game) for each in own]
        return sorted(found, key=lambda each: each.number)

    def learn(self, seed: int, budget: Budget, progress: float) -> Lesson:
        assert self.replay is not None
        actor = self._actor = self._actor or Actor(self._game, self._plan, seed)
        rng = np.random.default_rng(seed)
        deadline = time.perf_counter() + budget.seconds
        limit = actor.ended + budget.games
        games, positions, losses, playing, actor.network_seconds = 0, 0, list[float](), 0.0, 0.0
        while games < budget.games and (began := time.perf_counter()) < deadline:
            if self._dispatcher is not None:
                found = self._play_elsewhere(self._dispatcher, seed + games, budget.games - games)
            else:
                spell = min(_SPELL_SECONDS, budget.seconds / _SPELLS_A_BUDGET)
                found = actor.play(self._guide(self._plan), limit, spell, self.on_game)
            games, playing = games + len(found), playing + time.perf_counter() - began
            if found := [each for each in found if len(each.players)]:
                self.replay.add(rows := self._samples.rows(found), goes_on=positions > 0)
                positions += (fresh := len(rows["movers"]))
                for batch in self._samples.batches(
                    list(self.replay.shards.values()),
                    fresh * _REUSE // self._batch + 1,
                    self._batch,
                    rng,
                ):
                    losses.append(self._learner.step(annealed(_RATE, progress), batch))
                    self.on_game()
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
