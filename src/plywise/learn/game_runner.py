"""Games between searches with given weights: to learn from, or to compare them."""

from __future__ import annotations

import math
import statistics
import threading
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from plywise.compiler.finding import rules_for
from plywise.core.game import Game
from plywise.engines.alphabeta import configuring
from plywise.engines.alphabeta.root_kernel import search_root
from plywise.engines.alphabeta.self_play_kernel import play_game
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.engines.run.executors import Dispatcher
from plywise.engines.run.worker import Clock
from plywise.engines.run.workspace import rules_needed
from plywise.engines.search.methods import obstacle_to_alphabeta
from plywise.engines.search.settings import Settings
from plywise.engines.searching import prepare_search
from plywise.learn.episodes import Episode, SelfPlayer, round_score
from plywise.learn.native_self_play import NativeSelfPlayer
from plywise.learn.plain_self_play import PlainSelfPlayer
from plywise.learn.thread_team import Budget, ThreadTeam
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.table import Table
from plywise.support.errors import RulesError

_MOST_OPENING_PLIES, _OPENING_SHARE = 10, 0.4
_MOST_JOBS = 1 << 40


class _Recipe(NamedTuple):
    """From which a worker makes a runner of its own."""

    game: Game
    evaluation: Evaluation
    inputs: str | None
    settings: Settings
    solves: bool
    features: tuple[str, ...]


class _Share(NamedTuple):
    sides: Sequence[Any]
    """Weights: one set for self-play, or two for a duel."""
    seed: int
    budget: Budget


def _play_share(recipe: _Recipe, share: _Share, stop: threading.Event) -> list[Any]:
    inputs = inputs_of(recipe.game, recipe.inputs) if recipe.inputs else None
    runner = GameRunner(
        recipe.game, replace(recipe.evaluation, inputs=inputs), recipe.settings, recipe.solves
    )
    if runner.profile.feature_names != recipe.features:
        raise RulesError("On a worker, features() gives other names, or another order.")
    runner.team.on_game = Clock(stop=stop).check
    play: Any = runner.self_play if len(share.sides) == 1 else runner.duel
    return list(play(*share.sides, share.seed, share.budget))


class GameRunner:
    def __init__(
        self, game: Game, evaluation: Evaluation, settings: Settings, solves: bool = False
    ) -> None:
        self.game, self._settings, self._solves = game, settings, solves
        self._evaluation = evaluation
        self._dispatcher: Dispatcher | None = None
        rules = rules_for(game, evaluation)
        self.profile = rules.profile
        self.is_won_or_lost = obstacle_to_alphabeta(self.profile) is None
        hooks = configuring.hooks_needed(game, settings, "alphabeta")
        self.team = ThreadTeam(
            game,
            rules,
            rules_needed(game, "utility", "evaluate", "features", "inputs", *hooks),
            settings.threads,
        )
        self._opening_plies = min(
            _MOST_OPENING_PLIES,
            max(int(_OPENING_SHARE * statistics.median(map(len, self.profile.lines))), 1),
        )
        if self.is_won_or_lost:
            search_root.load()
            play_game.load()
        elif evaluation.for_tuning:
            prepare_search(game, replace(settings, weights=[0.0] * len(self.profile.feature_names)))

    def _self_player(self, learning: bool, table: Table) -> SelfPlayer:
        if self.is_won_or_lost and not (self._solves and learning):
            return NativeSelfPlayer(
                self.game, table, self.profile, self._settings, self._opening_plies
            )
        return PlainSelfPlayer(
            self.game,
            self.profile,
            self._settings,
            self._opening_plies,
            self.is_won_or_lost,
            self._solves,
        )

    def share_out(self, executor: Executor) -> Dispatcher:
        inputs = self._evaluation.inputs
        recipe = _Recipe(
            self.game,
            replace(self._evaluation, inputs=None),
            inputs.source if inputs else None,
            replace(self._settings, threads=1),
            self._solves,
            self.profile.feature_names,
        )
        self._dispatcher = Dispatcher(executor, _play_share, recipe)
        return self._dispatcher

    def _elsewhere(
        self, dispatcher: Dispatcher, sides: Any, seed: int, budget: Budget, seats: int = 1
    ) -> list[Any]:
        """One share of the seeds for each worker, which plays until they or the time run out."""
        jobs = min(budget.games / seats, _MOST_JOBS)
        each = math.ceil(jobs / dispatcher.size)
        tasks = [
            _Share(sides, seed + first, Budget(budget.seconds, min(each, jobs - first) * seats))
            for first in range(0, math.ceil(jobs), each)
        ]
        done = sorted(dispatcher.each(tasks, self.team.on_game), key=lambda pair: pair[0].seed)
        return [answer for _, answers in done for answer in answers]

    def self_play(self, weights: Any, seed: int, budget: Budget) -> list[Episode]:
        if self._dispatcher is not None:
            return self._elsewhere(self._dispatcher, [weights], seed, budget)
        sides = [weights] * self.profile.players
        return self.team.run(
            partial(self._self_player, True),
            lambda self_player, number: self_player.play(seed + number, sides, True),
            budget,
        )

    def duel(self, own: Any, other: Any, seed: int, budget: Budget) -> list[float]:
        """The mean score of `own` in each round, in which it takes every seat on one opening."""
        seats = range(self.profile.players)
        if self._dispatcher is not None:
            return self._elsewhere(self._dispatcher, [own, other], seed, budget, len(seats))

        def play_round(self_player: SelfPlayer, number: int) -> float:
            def play(seat: int) -> Sequence[float]:
                return self_player.play(
                    seed + number, [own if each == seat else other for each in seats], False
                ).payoffs

            return round_score(play, len(seats))

        return self.team.run(
            partial(self._self_player, False), play_round, budget.in_rounds(len(seats))
        )
