"""TD(lambda) from self-play, as in TD-Gammon. Threads share one set of weights, with no lock."""

from __future__ import annotations

import random
import time
from concurrent.futures import Executor
from typing import Any

import numpy as np

from plywise.compiler.finding import rules_for
from plywise.compiler.profile import Profile
from plywise.core import identity
from plywise.core.game import Game
from plywise.core.inheritance import declared
from plywise.core.inputs import Inputs
from plywise.engines.networks import td, td_kernel, td_play_kernel
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.engines.networks.network import aligned
from plywise.engines.run.executors import Dispatcher
from plywise.engines.run.worker import Stopped
from plywise.engines.run.workspace import Workspace, rules_needed
from plywise.learn.replay import Arrays
from plywise.learn.scales import input_scales, payoff_range
from plywise.learn.thread_team import Budget, ThreadTeam
from plywise.learn.trainer import Lesson, Trainer, annealed
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.table import Table
from plywise.support import options
from plywise.support.errors import Unsupported

_STEPS, _GAMES_A_JOB = 8, 8
_RATE, _FIRST_FORESIGHT, _LAST_FORESIGHT = 0.025, 0.7, 0.2
"""Lambda falls as the estimates come to deserve more trust than the results of games."""
_EXPLORATION, _EXPLORATION_WITH_CHANCE = 0.12, 0.01
_MOST_PLIES, _MEMORY = 2000, 256 << 20


def _rungs(game: Game, profile: Profile) -> Any:
    """The payoffs themselves, where they are few."""
    (low, high), seen = payoff_range(game, profile), profile.payoffs
    if seen.simply_won_or_lost and profile.players > 1:
        return np.array([low, high])
    if (
        declared(game, "utility_bounds") == (low, high)
        and high - low <= _STEPS
        and all(each == round(each) for each in (*seen.distinct, low, high))
    ):
        return np.array(
            [
                each
                for each in np.arange(low, high + 1)
                if each or each in (*seen.distinct, low, high)
            ]
        )
    return np.linspace(low, high, _STEPS + 1)


class _Learner:
    """One thread's."""

    def __init__(
        self,
        game: Game,
        table: Table,
        profile: Profile,
        inputs: Inputs,
        arrays: Arrays,
        progress: float,
    ) -> None:
        td.attach(table, inputs, arrays)
        space = self._space = Workspace(td_play_kernel.PLAY, table, game, profile, _MEMORY)
        record = space.record
        record["most_plies"], record["rate"], record["foresight"] = (
            min(_MOST_PLIES, space.max_ply),
            annealed(_RATE, progress),
            _FIRST_FORESIGHT + (_LAST_FORESIGHT - _FIRST_FORESIGHT) * progress**0.5,
        )
        record["exploration"] = _EXPLORATION_WITH_CHANCE if profile.has_chance else _EXPLORATION
        record["constant_sum"] = False
        space.reserve("explored", _MOST_PLIES + 1)
        space.reserve("targets", table.players * len(arrays["rungs"]), np.float64)
        space.reserve("earlier_inputs", table.players)
        space.enter_root()

    def stop(self) -> None:
        self._space.table.context["stop"] = 1

    def learn(self, seed: int, games: int) -> tuple[int, int, float]:
        record = self._space.record
        record["random"] = random.Random(seed).getrandbits(63)
        record["positions"] = record["loss"] = 0
        td_play_kernel.play_and_learn.load()(self._space.address, games)
        if not self._space.check():
            raise Stopped
        return games, int(record["positions"]), float(record["loss"])


class TdTrainer(Trainer):
    def __init__(
        self, game: Game, threads: int, width: int = 128, inputs: str | None = None
    ) -> None:
        self._game, self._inputs = game, inputs_of(game, inputs)
        rules = rules_for(game, Evaluation(inputs=self._inputs, by_network=True))
        self._profile, needed = rules.profile, rules_needed(game, "utility", "evaluate", "inputs")
        self._team = ThreadTeam(game, rules, needed, threads)
        self._team.on_game = lambda: self.on_game()
        self._identity, self.features = (
            identity.identity_of_rules(game),
            self._inputs.names,
        )
        self.design = {"width": (width := options.whole_number("width", width, 1))}
        self._arrays = {
            "rungs": _rungs(game, self._profile),
            "scales": input_scales(game, self._inputs),
        }
        outputs = (len(self._arrays["rungs"]) - 1) * (
            1 if self._inputs.are_relative else self._profile.players
        )
        self._arrays |= td.first_weights(self._inputs.count, width, outputs)
        self.advice = " Try inputs=attributes." * (self._inputs.source == "features")
        for kernel in (td_kernel.evaluate, td_play_kernel.play_and_learn):
            kernel.load()

    def share_out(self, executor: Executor) -> Dispatcher:
        raise Unsupported(
            "td changes its weights after every game, so its games cannot be played elsewhere. "
            "Use threads, or the method alphazero."
        )

    def learn(self, seed: int, budget: Budget, progress: float) -> Lesson:
        began = time.monotonic()
        done = self._team.run(
            lambda table: _Learner(
                self._game, table, self._profile, self._inputs, self._arrays, progress
            ),
            lambda learner, number: learner.learn(
                seed + number, int(min(_GAMES_A_JOB, budget.games - number * _GAMES_A_JOB))
            ),
            Budget(budget.seconds, budget.games / _GAMES_A_JOB),
        )
        games, positions, loss = map(sum, zip(*done, strict=True))
        return Lesson(games, positions, loss / max(positions, 1), time.monotonic() - began)

    def state(self) -> Arrays:
        return self._arrays

    def restore(self, arrays: Arrays) -> None:
        self._arrays = {name: aligned(array) for name, array in arrays.items()}

    def weights(self) -> Any:
        return td.ValueNetwork.new(
            self._identity,
            self._inputs,
            {},
            {name: array.copy() for name, array in self._arrays.items()},
        )
