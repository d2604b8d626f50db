"""Games between searches with given weights: to learn from, or to compare them."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from plywise.core.game import Game
from plywise.engines.search import alphabeta_setup
from plywise.engines.search.methods import obstacle_to_alphabeta
from plywise.engines.search.root_kernel import search_root
from plywise.engines.search.searching import prepare_search
from plywise.engines.search.settings import Settings
from plywise.engines.search.sparring.kernel import play_game
from plywise.engines.workspace import rules_needed
from plywise.learn.crew import Budget, Crew
from plywise.learn.episodes import Episode, Sparring, round_score
from plywise.learn.native_sparring import NativeSparring
from plywise.learn.plain_sparring import PlainSparring
from plywise.native.evaluation import Evaluation
from plywise.native.rules import rules_for
from plywise.native.table import Table

_MOST_OPENING_PLIES, _OPENING_SHARE = 10, 0.4


class Gym:
    def __init__(
        self, game: Game, evaluation: Evaluation, settings: Settings, solves: bool = False
    ) -> None:
        self.game, self._settings, self._solves = game, settings, solves
        rules = rules_for(game, evaluation)
        self.profile = rules.profile
        self.is_won_or_lost = obstacle_to_alphabeta(self.profile) is None
        hooks = alphabeta_setup.hooks_needed(game, settings, "alphabeta")
        self.crew = Crew(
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

    def _sparring(self, learning: bool, table: Table) -> Sparring:
        if self.is_won_or_lost and not (self._solves and learning):
            return NativeSparring(
                self.game, table, self.profile, self._settings, self._opening_plies
            )
        return PlainSparring(
            self.game,
            self.profile,
            self._settings,
            self._opening_plies,
            self.is_won_or_lost,
            self._solves,
        )

    def self_play(self, weights: Any, seed: int, budget: Budget) -> list[Episode]:
        sides = [weights] * self.profile.players
        return self.crew.run(
            partial(self._sparring, True),
            lambda sparring, number: sparring.play(seed + number, sides, True),
            budget,
        )

    def duel(self, own: Any, other: Any, seed: int, budget: Budget) -> list[float]:
        """The mean score of `own` in each round, in which it takes every seat on one opening."""
        seats = range(self.profile.players)

        def play_round(sparring: Sparring, number: int) -> float:
            def play(seat: int) -> Sequence[float]:
                return sparring.play(
                    seed + number, [own if each == seat else other for each in seats], False
                ).payoffs

            return round_score(play, len(seats))

        return self.crew.run(
            partial(self._sparring, False), play_round, budget.in_rounds(len(seats))
        )
