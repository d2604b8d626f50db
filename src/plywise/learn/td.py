"""TD(lambda) from self-play, as in TD-Gammon. Threads share one set of weights, with no lock."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from plywise.compiler.finding import rules_for
from plywise.compiler.profile import Profile
from plywise.core import identity
from plywise.core.game import Game
from plywise.core.inheritance import declared
from plywise.core.inputs import Inputs
from plywise.engines.networks import td
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.engines.networks.network import aligned, point_at
from plywise.engines.networks.payoffs import payoff_range
from plywise.engines.playing.actor import Actor, Plan
from plywise.engines.run.worker import Clock
from plywise.engines.search.recipe import Recipe
from plywise.engines.search.settings import Settings
from plywise.learn import td_fit_kernel
from plywise.learn.replay import Arrays
from plywise.learn.scales import input_scales
from plywise.learn.td_fit_kernel import MOST_STEPS
from plywise.learn.team import Budget, Team
from plywise.learn.trainer import Lesson, Trainer, annealed, checked_size
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.table import Table
from plywise.support.limits import MAX_PLAYERS

_RATE, _FIRST_FORESIGHT, _LAST_FORESIGHT = 0.025, 0.7, 0.2
"""Lambda falls as the estimates come to deserve more trust than the results of games."""
_EXPLORATION, _EXPLORATION_WITH_CHANCE = 0.12, 0.01
_ONE_MOVE_AHEAD = Settings(
    depth=1,
    **dict.fromkeys(("table", "ordering", "quiescence", "selective"), False),  # type: ignore[arg-type]
    recipe=Recipe(by_depth=True),
)


class _Growing(td.ValueNetwork):
    def attach(self, table: Table, inputs: Inputs) -> None:
        td.attach(table, inputs, self.arrays)


def _rungs(game: Game, profile: Profile) -> Any:
    """The payoffs themselves, where they are few."""
    (low, high), seen = payoff_range(game, profile), profile.payoffs
    if seen.simply_won_or_lost and profile.players > 1:
        return np.array([low, high])
    if (
        declared(game, "utility_bounds") == (low, high)
        and high - low <= MOST_STEPS
        and all(each == round(each) for each in (*seen.distinct, low, high))
    ):
        return np.array(
            [
                each
                for each in np.arange(low, high + 1)
                if each or each in (*seen.distinct, low, high)
            ]
        )
    return np.linspace(low, high, MOST_STEPS + 1)


@dataclass(frozen=True)
class _Study:
    """One thread's games. Gives their number, the positions learnt from, and the loss in all."""

    plan: Plan
    progress: float
    seed: int
    numbers: range
    seconds: float

    def __call__(self, game: Game, stop: threading.Event) -> tuple[int, int, float]:
        lesson = np.zeros(1, td_fit_kernel.LESSON)
        scratch = {name: np.zeros(MAX_PLAYERS * MOST_STEPS) for name in ("targets", "later_inputs")}
        point_at(lesson, scratch)
        lesson["rate"], fallen = annealed(_RATE, self.progress), self.progress**0.5
        lesson["foresight"] = _FIRST_FORESIGHT + (_LAST_FORESIGHT - _FIRST_FORESIGHT) * fallen
        actor = Actor(game, self.plan, self.seed, (td_fit_kernel.learn, lesson))
        actor.play(self.numbers, self.seconds, Clock(stop=stop).check)
        return actor.ended, int(lesson["positions"][0]), float(lesson["loss"][0])


class TdTrainer(Trainer):
    def __init__(
        self, game: Game, threads: int, width: int = 128, inputs: str | None = None
    ) -> None:
        self._game, self._inputs = game, inputs_of(game, inputs)
        self._profile = rules_for(game, Evaluation(inputs=self._inputs, by_network=True)).profile
        self.team = Team(game, threads)
        self._identity, self.features = (
            identity.identity_of_rules(game),
            self._inputs.names,
        )
        self.design = {"width": (width := checked_size("width", width))}
        self._arrays = {
            "rungs": _rungs(game, self._profile),
            "scales": input_scales(game, self._inputs),
        }
        outputs = (len(self._arrays["rungs"]) - 1) * (
            1 if self._inputs.are_relative else self._profile.players
        )
        self._arrays |= td.first_weights(self._inputs.count, width, outputs)
        self.advice = " Try inputs=attributes." * (self._inputs.source == "features")
        td_fit_kernel.learn.load()  # Compiling should not count as time spent learning.
        Actor(game, self._plan())

    def _plan(self) -> Plan:
        """It looks one move ahead, by the very arrays that are being trained."""
        network = _Growing.new(self._identity, self._inputs, {}, self._arrays)
        return Plan(
            replace(_ONE_MOVE_AHEAD, weights=network),
            self._inputs.source,
            blunders=_EXPLORATION_WITH_CHANCE if self._profile.has_chance else _EXPLORATION,
            every_viewer=self._inputs.are_relative,
            keeps_chance=True,
        )

    def learn(self, seed: int, budget: Budget, progress: float) -> Lesson:
        began = time.monotonic()
        done = self.team.each(partial(_Study, self._plan(), progress, seed), budget)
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
