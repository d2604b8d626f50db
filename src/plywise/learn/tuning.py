"""Tuning: the weights of a game's own features, from self-play or from solved values."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from plywise.compiler.profile import Profile
from plywise.core.game import Game, defines
from plywise.core.weights import Weights, resolve_weights, save_linear
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.engines.playing.actor import Actor, Plan
from plywise.engines.search.methods import obstacle_to_alphabeta
from plywise.engines.search.recipe import Recipe
from plywise.engines.search.settings import Settings
from plywise.learn.fitting import Fit, leads_of, of_movers, results_of, steepness, with_leads
from plywise.learn.replay import Arrays
from plywise.learn.solved_endings import SolvedEndings
from plywise.learn.team import Budget, Team
from plywise.learn.trainer import Lesson, Trainer, opening_plies
from plywise.support.errors import FormatError, LimitExceeded, Unsupported, unknown
from plywise.support.storage import FilePath

TARGETS = ("play", "solved")
_MOST_FEATURES, _LARGEST_FEATURE, _USUAL_NODES, _FORESIGHT = 4000, 1e15, 1000, 0.9
_MEMORY, _HOPELESS_MARGINS = 32 << 20, 9


def by_depth(depth: int | None, nodes: int | None, usual_nodes: int) -> Settings:
    nodes = usual_nodes if nodes is None and depth is None else nodes
    settings = Settings.checked(depth=depth, nodes=nodes, memory=_MEMORY)
    return replace(settings, recipe=Recipe(by_depth=True))


def hopeless_estimate(game: Game, otherwise: float) -> float:
    return _HOPELESS_MARGINS * (game.selective_margin or otherwise)


def search_by_features(
    game: Game, depth: int | None, nodes: int | None
) -> tuple[Settings, Profile]:
    """Its weights are all 0. This compiles."""
    if not defines(game, "features"):
        raise Unsupported(
            f"This method weighs a game's features(), and {type(game).__name__} has none."
        )
    if (count := inputs_of(game, "features").count) > _MOST_FEATURES:
        raise LimitExceeded(f"Tuning takes up to {_MOST_FEATURES:,} features, not {count:,}.")
    settings = replace(by_depth(depth, nodes, _USUAL_NODES), weights=[0.0] * count)
    return settings, Actor(game, Plan(settings, "features")).profile


class Tuner(Trainer):
    def __init__(
        self,
        game: Game,
        threads: int,
        weights: Weights | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        target: str = "play",
    ) -> None:
        if target not in TARGETS:
            raise unknown("target", target, TARGETS)
        self._game, self._solves, self.team = game, target == "solved", Team(game, threads)
        self._settings, profile = search_by_features(game, depth, nodes)
        self.features, self._opening = profile.feature_names, opening_plies(profile)
        self._is_won_or_lost = obstacle_to_alphabeta(profile) is None
        self._first = np.array(resolve_weights(game, self.features, weights))
        self._is_given = weights is not None
        self._fit: Fit | None = None

    @property
    def _now(self) -> np.ndarray:
        return self._first if self._fit is None else self._fit.weights[:-1]

    def _plan(self) -> Plan:
        hopeless = hopeless_estimate(self._game, math.inf) if self._is_won_or_lost else math.nan
        settings = replace(self._settings, weights=self._now.tolist())
        return Plan(settings, "features", (self._opening // 2, self._opening), hopeless=hopeless)

    def _fit_for(self, inputs: Any, payoffs: Any, movers: Any) -> Fit:
        """The scale of the first weights is kept, since a game's margins are on that scale."""
        if self._fit is None:
            scale = self._is_won_or_lost and steepness(
                inputs @ self._first, results_of(payoffs, movers)
            )
            self._fit = Fit.starting_from(self._first, float(scale))
        return self._fit

    def _from_solved(self, seed: int, budget: Budget) -> Lesson:
        shares = self.team.each(partial(SolvedEndings, self._plan(), seed), budget)
        games = [game for share in shares for game in share]
        if not (solved := [position for game in games for position in game]):
            return Lesson(len(games), 0, 0.0)
        movers, inputs, values = map(np.array, zip(*solved, strict=True))
        if not np.abs(inputs).max() < _LARGEST_FEATURE:
            return Lesson(len(games), len(inputs), math.nan)
        fit = self._fit_for(inputs, values, movers)
        targets = fit.scaled(leads_of(values) if self._is_won_or_lost else values)
        return Lesson(len(games), len(inputs), fit.update(inputs, of_movers(targets, movers)))

    def learn(self, seed: int, budget: Budget, progress: float) -> Lesson:
        if self._solves:
            return self._from_solved(seed, budget)
        played = self.team.self_play(self._plan(), seed, budget)
        if not (is_kept := played.is_quiet).any():
            return Lesson(played.games, 0, 0.0)
        inputs, movers = played[is_kept].features(len(self.features)), played.rows["mover"][is_kept]
        if not np.abs(inputs).max() < _LARGEST_FEATURE:
            return Lesson(played.games, len(inputs), math.nan)
        fit = self._fit_for(inputs, played.payoffs[is_kept], movers)
        values = fit.scaled(with_leads(played) if self._is_won_or_lost else played.values)
        targets = of_movers(played.lambda_returns(values, _FORESIGHT)[is_kept], movers)
        return Lesson(played.games, len(inputs), fit.update(inputs, targets))

    def state(self) -> Arrays:
        fit = self._fit
        learnt = (
            {}
            if fit is None
            else {
                "weights": fit.weights,
                "certainty": fit.certainty,
                "steepness": np.array([fit.steepness]),
                "batches": np.array([fit.batches]),
            }
        )
        return {"first": self._first, **learnt}

    def restore(self, arrays: Arrays) -> None:
        if self._is_given and not np.allclose(self._first, arrays["first"]):
            raise FormatError("The checkpoint started from other weights than those given.")
        self._first = arrays["first"]
        if "weights" in arrays:
            self._fit = Fit(
                arrays["weights"],
                arrays["certainty"],
                float(arrays["steepness"][0]),
                int(arrays["batches"][0]),
            )

    def weights(self) -> dict[str, float]:
        return dict(zip(self.features, self._now.tolist(), strict=True))

    def save(self, path: FilePath) -> None:
        save_linear(path, self._game, self.weights())
