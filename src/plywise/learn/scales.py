"""Bringing a game's inputs to the sizes that a network works with."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.identity import usual_start
from plywise.core.inputs import Inputs
from plywise.engines.networks.encoding.sampling import positions_met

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
