"""What a network is told of a position."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core import contract, features
from plywise.core.game import Game
from plywise.support.limits import MASK_BITS

SOURCES = ("own", "features", "attributes", "structure", "board")
_REPEATS = 8
"""How often `sparse_features` may name each place, on average."""


@dataclass(frozen=True, eq=False)
class Inputs:
    source: str
    names: tuple[str, ...]
    reader: Callable[[Any, int], Iterable[int]] | None = None
    """Gives the inputs that are on. Without one, the inputs are the game's features."""
    grid: NDArray[np.int64] | None = None
    """The numbers of those that lie on a board, by plane, row and column."""

    @property
    def count(self) -> int:
        return len(self.names)

    @property
    def room(self) -> int:
        """The most entries that the compiled rule writes."""
        return self.count if self.reader else _REPEATS * self.count + 1024

    @property
    def masks(self) -> int:
        """How many the game gives, if its inputs come from `input_masks`, or else 0."""
        return -(-self.count // MASK_BITS) if self.reader is Game.active_inputs else 0

    @property
    def are_relative(self) -> bool:
        """Whether they speak of a player and the others, and not of seats."""
        return self.source in ("own", "features", "board")

    def of(self, game: Game, player: int) -> NDArray[np.float32]:
        if self.reader is None:
            listed = features.listed(type(game).features(game, player), self.names)
            with np.errstate(over="ignore"):
                return np.array([contract.number(each, "features") for each in listed]).astype(
                    np.float32
                )
        found = np.zeros(self.count, np.float32)
        if self.masks:
            masks = list(type(game).input_masks(game, player))
            if len(masks) != self.masks or not all(0 <= mask < 1 << MASK_BITS for mask in masks):
                raise contract.Breach(
                    f"input_masks() must give {self.masks} masks of {MASK_BITS} bits, not {masks}."
                )
        for index in map(operator.index, self.reader(game, player)):
            if not 0 <= index < self.count or found[index]:
                shape = "its board" if self.source == "board" else "input_shape"
                fault = (
                    "twice" if 0 <= index < self.count else f"but {shape} has {self.count} inputs"
                )
                raise contract.Breach(f"{self.reader.__name__}() gives {index} {fault}.")
            found[index] = 1
        return found
