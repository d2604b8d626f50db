"""Bringing a game's inputs and payoffs to the sizes that a network works with."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.compiler.profile import Profile
from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.identity import usual_start
from plywise.core.inheritance import declared
from plywise.core.inputs import Inputs
from plywise.engines.networks.encoding.sampling import positions_met
from plywise.engines.search.engine import finite_bound

_SAMPLES = 500


def input_scales(game: Game, inputs: Inputs) -> NDArray[np.float32]:
    """Each feature is divided by its usual size, where it is not 0."""
    if inputs.reader is not None:
        return np.ones(inputs.count, np.float32)
    positions = positions_met(usual_start(game))
    with blaming(game):
        rows: Any = np.array(
            [
                inputs.of(each, max(each.to_move(), 0))
                for each in positions[:: len(positions) // _SAMPLES + 1]
            ],
            float,
        )
    sizes = np.sqrt((rows**2).sum(axis=0) / np.count_nonzero(rows, axis=0).clip(1))
    return np.asarray(1 / np.where((sizes > 1e-30) & np.isfinite(sizes), sizes, 1), np.float32)


def payoff_range(game: Game, profile: Profile) -> tuple[float, float]:
    """Where payoffs take many values, good play may go past those of random games."""
    payoffs, bound = profile.payoffs, finite_bound(profile)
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
