"""What the endings seen so far say about a game's payoffs."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.history import Walk
from plywise.core.inheritance import declared
from plywise.core.values import clone

_DISTINCT_KEPT = 8
_GAMES_TRIED, _PLIES_TRIED = 30, 500


@dataclass
class Payoffs:
    """A summary of endings. It is a guess about the rest, which engines check at every ending."""

    total: float | None = None
    """The declared sum, or that of the first ending's payoffs."""
    constant_sum: bool = True
    low: float = math.inf
    high: float = -math.inf
    largest_finite: float = 0.0
    distinct: set[float] = field(default_factory=set)

    def add(self, payoffs: Sequence[float]) -> None:
        if self.total is None:
            self.total = 0.0 if contract.sums_to(payoffs, 0) else contract.payoff_sum(payoffs)
        self.constant_sum &= contract.sums_to(payoffs, self.total)
        self.low, self.high = min(self.low, *payoffs), max(self.high, *payoffs)
        self.largest_finite = max(self.largest_finite, contract.largest_finite(payoffs))
        if len(self.distinct) < _DISTINCT_KEPT:
            self.distinct.update(payoffs)

    def draw_utility(self, game: Game) -> float:
        if game.draw_utility is not None:
            return contract.number(game.draw_utility, "draw_utility")
        if self.constant_sum and self.total is not None and contract.player_count(game) > 1:
            return self.total / contract.player_count(game)
        return 0.0

    @property
    def simply_won_or_lost(self) -> bool:
        """Whether every win seen pays the same."""
        return len(self.distinct - {(self.total or 0.0) / 2}) <= 2


def sample_payoffs(start: Game) -> Payoffs:
    """The payoffs of a few seeded random games."""
    payoffs, rng = Payoffs(declared(start, "utility_sum")), random.Random(0)
    for _ in range(_GAMES_TRIED):
        game = clone(start)
        line: list[Any] = []
        with blaming(start, line):
            while len(line) < _PLIES_TRIED and (moves := contract.moves_of(game)):
                line.append(rng.choice(moves))
                game.play(line[-1])
            if len(line) < _PLIES_TRIED:
                payoffs.add(contract.utilities(game, contract.player_count(game)))
    return payoffs


def outcome(game: Game) -> tuple[float, ...] | None:
    """Every player's utility once the game is over, by repetition too; else `None`."""
    walk = Walk(game, only_looks=True)
    players = contract.player_count(game)
    with blaming(game, walk.played):
        if walk.drawn() and contract.moves_of(walk.game):
            seen = Payoffs() if game.draw_utility is not None else sample_payoffs(walk.past.start)
            return (seen.draw_utility(game),) * players
        return contract.utilities(walk.game, players) if walk.is_over() else None


def agreed_outcome(game: Game) -> tuple[float, ...] | None:
    """As `outcome`, for people and outside engines, who may stop where they agree on the rest."""
    if (payoffs := outcome(game)) is None or not hasattr(game, "agreed_payoffs"):
        return payoffs
    with blaming(game):
        return tuple(map(float, game.after().agreed_payoffs()))
