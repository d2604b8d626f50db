"""What training reports, and the player that it returns."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from plywise.arena.matches import statistics
from plywise.arena.players import SearchPlayer
from plywise.engines.search.settings import Settings


@dataclass(frozen=True)
class Strength:
    """Against a fixed opponent."""

    score: float
    interval: tuple[float, float]
    """95%."""
    rounds: int

    @property
    def elo(self) -> float:
        return statistics.elo_of(self.score)

    @property
    def elo_interval(self) -> tuple[float, float]:
        return statistics.elo_of(self.interval[0]), statistics.elo_of(self.interval[1])


def strength_of(scores: Sequence[float]) -> Strength:
    return Strength(*statistics.score_interval([(2 * score, 2) for score in scores]), len(scores))


@dataclass(frozen=True)
class TrainingProgress:
    """The counts cover earlier runs that this one goes on from."""

    seconds: float = 0.0
    games: int = 0
    positions: int = 0
    loss: float = math.nan
    strength: Strength | None = None
    stage: str = ""
    games_a_second: float | None = None
    """While the last round was playing."""
    network_share: float | None = None
    """Of that time, in `alphazero`."""


class TrainedPlayer(SearchPlayer):
    """It searches with `weights`. `curve` is the progress after each round of training.

    After `ablate`, `worth` has the strength of all the features against all but each.
    """

    def __init__(
        self,
        weights: Any,
        opponent: str,
        curve: Sequence[TrainingProgress] = (),
        worth: dict[str, Strength] | None = None,
        interrupted: bool = False,
    ) -> None:
        super().__init__(Settings.checked(weights=weights))
        self.weights = weights
        self.opponent = opponent
        self.curve = list(curve)
        self.worth = worth or {}
        self.interrupted = interrupted

    @property
    def strength(self) -> Strength | None:
        """From the last test."""
        return next((each.strength for each in reversed(self.curve) if each.strength), None)
