"""What training has gained: a score against the untrained `auto`, at equal time."""

from __future__ import annotations

import statistics
from typing import Any

from plywise.arena.duels import Duel
from plywise.compiler.finding import rules_for
from plywise.compiler.profile import Profile
from plywise.core.game import Game
from plywise.engines.networks.judging import Judgement
from plywise.engines.search.settings import Settings
from plywise.learn.team import Budget, Team

OPPONENT = "the untrained auto at equal time"
_GAMES, _LEAST_MOVE_SECONDS, _MOST_MOVE_SECONDS = 100, 0.001, 0.02


def move_seconds(profile: Profile, game_seconds: float) -> float:
    """With no limit in time, the least."""
    plies = max(statistics.median(map(len, profile.lines)), 1)
    wanted = game_seconds / plies if game_seconds < float("inf") else 0
    return min(max(wanted, _LEAST_MOVE_SECONDS), _MOST_MOVE_SECONDS)


def scores_in_duel(
    team: Team, own: Settings, other: Settings, seats: int, seed: int, budget: Budget, **terms: Any
) -> list[float]:
    """One for each round. The terms are those of `Duel`."""

    def duel(rounds: range, seconds: float) -> Duel:
        return Duel(own, other, seed + rounds.start, seconds, len(rounds), **terms)

    return [score for each in team.each(duel, budget.in_rounds(max(seats, 2))) for score in each]


def scores_against_untrained(
    game: Game, weights: Any, seed: int, budget: Budget, team: Team
) -> list[float]:
    profile = rules_for(game, Judgement.of(game, None, None).evaluation).profile
    pace = move_seconds(profile, budget.seconds * team.size / _GAMES)
    sides = Settings(weights=weights), Settings()
    return scores_in_duel(team, *sides, profile.players, seed, budget, move_seconds=pace)
