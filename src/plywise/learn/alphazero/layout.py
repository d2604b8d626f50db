"""The shapes of a new network for `policy.forward`, and its first weights."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.core.game import Game
from plywise.engines.networks.encoding.anchors import anchors_of
from plywise.engines.networks.encoding.encoding import Encoding
from plywise.learn.replay import Arrays

USUAL = {"dense": (256, 2), "residual": (32, 3)}
"""The width, and the layers or blocks after the first."""
_CELL_CHANNELS, _HEAD_WIDTH = 3, 64


def move_cells(game: Game, numbers: Encoding) -> Any:
    """For each move, the one cell of the board that it always changes, or -1."""
    first, second = anchors_of(game, numbers, numbers.grid, 2).T
    return np.where(second < 0, first, -1).astype(np.int32)


def first_weights(
    numbers: Encoding, is_residual: bool, width: int, layers: int, players: int, values: int
) -> Arrays:
    rng, arrays, inputs = np.random.default_rng(0), Arrays(), len(numbers.feature_names)

    def add(name: str, *shape: int, size: float = 1) -> None:
        arrays[name] = rng.normal(0, size * math.sqrt(2 / math.prod(shape[:-1])), shape).astype(
            np.float32
        )
        arrays[f"{name}.biases"] = np.zeros(shape[-1], np.float32)

    add("first", inputs, width, size=0.1 if is_residual else 1)
    arrays["movers"] = np.stack([arrays.pop("first.biases")] * players)
    if is_residual and numbers.grid is not None:
        add("stem", 3, 3, len(numbers.grid) + 1, width)
        for number in range(layers):
            add(f"inner{number}", 3, 3, width, width)
            add(f"pooled{number}", width, width, size=0.1)
            add(f"outer{number}", 3, 3, width, width, size=0.2)
        add("cells", width, _CELL_CHANNELS, size=0.3)
        add("whole", width + (_CELL_CHANNELS - 1) * numbers.grid[0].size, width := _HEAD_WIDTH)
    for number in range(0 if is_residual else layers):
        add(f"inner{number}", width, width, size=0.5)
    add("policy", width, len(numbers.moves) + 1, size=0.05)
    add("value", width, values, size=0.05)
    return arrays


def products(weights: Arrays, cells: int) -> int:
    """How many multiplications one position takes."""
    return sum(array.size * (cells if array.ndim == 4 else 1) for array in weights.values())
