"""What training has gained: a score against the untrained `auto`, at equal time."""

from __future__ import annotations

import statistics
from collections.abc import Callable
from typing import Any

from plywise.arena.duels import Duel, play_duel
from plywise.compiler.finding import rules_for
from plywise.compiler.profile import Profile
from plywise.core.game import Game
from plywise.engines.networks.judging import Judgement
from plywise.engines.run.executors import dispatcher_for
from plywise.engines.search.settings import Settings
from plywise.learn.thread_team import Budget

OPPONENT = "the untrained auto at equal time"
_GAMES, _LEAST_MOVE_SECONDS, _MOST_MOVE_SECONDS = 100, 0.001, 0.02


def move_seconds(profile: Profile, game_seconds: float) -> float:
    """With no limit in time, the least."""
    plies = max(statistics.median(map(len, profile.lines)), 1)
    wanted = game_seconds / plies if game_seconds < float("inf") else 0
    return min(max(wanted, _LEAST_MOVE_SECONDS), _MOST_MOVE_SECONDS)


def scores_against_untrained(
    game: Game, weights: Any, seed: int, budget: Budget, threads: int, waiting: Callable[[], object]
) -> list[float]:
    """One for each round."""
    profile = rules_for(game, Judgement.of(game, None, None).evaluation).profile
    pace = move_seconds(profile, budget.seconds * threads / _GAMES)
    rounds = budget.in_rounds(max(profile.players, 2)).games / threads
    duels = [
        Duel(Settings(weights=weights), Settings(), pace, seed + (n << 32), budget.seconds, rounds)
        for n in range(threads)
    ]
    with dispatcher_for(None, play_duel, game, threads) as dispatcher:
        return [score for _, scores in dispatcher.each(duels, waiting) for score in scores]
