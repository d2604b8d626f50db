"""The range of payoffs that a network's outputs span."""

from __future__ import annotations

import numpy as np

from plywise.compiler.profile import Profile
from plywise.core.game import Game
from plywise.core.inheritance import declared


def payoff_range(game: Game, profile: Profile) -> tuple[float, float]:
    """Where payoffs take many values, good play may go past those of random games."""
    payoffs, bound = profile.payoffs, profile.finite_bound
    seen = [payoffs.low, payoffs.high] if payoffs.distinct else [-1, 1]
    low, high = (each if np.isfinite(each) else np.copysign(bound, each) for each in seen)
    room = (
        (high - low) / 2 * (not payoffs.simply_won_or_lost or profile.players == 1)
        if low < high
        else max(abs(low), 1)
    )
    least, most = declared(game, "utility_bounds") or (-np.inf, np.inf)
    low, high = max(low - room, least), min(high + room, most)
    return float(low), float(high if low < high else low + 1)


def opposed_range(game: Game, profile: Profile) -> tuple[float, float]:
    """One in which a player's place mirrors the other's."""
    (low, high), total = payoff_range(game, profile), profile.payoffs.total or 0.0
    low, high = max(low, total - high), min(high, total - low)
    return (low, high) if low < high else (total / 2 - 1, total / 2 + 1)
