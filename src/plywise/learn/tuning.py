"""Tuning: the weights of a game's own features, from self-play or from solved values."""

from __future__ import annotations

import math
from concurrent.futures import Executor

import numpy as np

from plywise.core.game import Game, defines
from plywise.core.weights import Weights, resolve_weights, save_linear
from plywise.engines.run.executors import Dispatcher
from plywise.engines.search.settings import Settings
from plywise.learn.episodes import Episode, results_of
from plywise.learn.fitting import Fit, steepness
from plywise.learn.game_runner import GameRunner
from plywise.learn.replay import Arrays
from plywise.learn.thread_team import Budget
from plywise.learn.trainer import Lesson, Trainer
from plywise.runtime.evaluation import Evaluation
from plywise.support.errors import FormatError, LimitExceeded, Unsupported, unknown
from plywise.support.storage import FilePath

TARGETS = ("play", "solved")
_MOST_FEATURES, _LARGEST_FEATURE, _USUAL_NODES, _FORESIGHT = 4000, 1e15, 1000, 0.9


def runner_for(
    game: Game, threads: int, depth: int | None, nodes: int | None, solves: bool = False
) -> GameRunner:
    if not defines(game, "features"):
        raise Unsupported(
            f"This method weighs a game's features(), and {type(game).__name__} has none."
        )
    return GameRunner(
        game,
        Evaluation(weighted=True, for_tuning=True),
        Settings.checked(
            threads=threads,
            depth=depth,
            nodes=_USUAL_NODES if nodes is None and depth is None else nodes,
        ),
        solves,
    )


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
        self._solves = target == "solved"
        self._runner = runner_for(game, threads, depth, nodes, self._solves)
        self._runner.team.on_game = lambda: self.on_game()
        self.features = self._runner.profile.feature_names
        if len(self.features) > _MOST_FEATURES:
            raise LimitExceeded(
                f"Tuning takes up to {_MOST_FEATURES:,} features, not {len(self.features):,}."
            )
        self._first = np.array(resolve_weights(game, self.features, weights))
        self._is_given = weights is not None
        self._fit: Fit | None = None

    @property
    def _now(self) -> np.ndarray:
        return self._first if self._fit is None else self._fit.weights[:-1]

    def _first_fit(self, episodes: list[Episode], inputs: np.ndarray) -> Fit:
        """The scale of the first weights is kept, since a game's margins are on that scale."""
        if not self._runner.is_won_or_lost:
            return Fit.starting_from(self._first, 0.0)
        return Fit.starting_from(self._first, steepness(inputs @ self._first, results_of(episodes)))

    def share_out(self, executor: Executor) -> Dispatcher:
        return self._runner.share_out(executor)

    def learn(self, seed: int, budget: Budget, progress: float) -> Lesson:
        episodes = self._runner.self_play(self._now, seed, budget)
        if not (rows := [each.kept for each in episodes if len(each.kept)]):
            return Lesson(len(episodes), 0, 0.0)
        if not np.abs(inputs := np.concatenate(rows)).max() < _LARGEST_FEATURE:
            return Lesson(len(episodes), len(inputs), math.nan)
        fit = self._fit = self._fit or self._first_fit(episodes, inputs)
        targets = [
            fit.scaled(each.own_values) if self._solves else each.targets(fit.scaled, _FORESIGHT)
            for each in episodes
        ]
        return Lesson(len(episodes), len(inputs), fit.update(inputs, np.concatenate(targets)))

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
        save_linear(path, self._runner.game, self.weights())
