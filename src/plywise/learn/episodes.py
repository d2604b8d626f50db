"""A game of self-play as numbers, and what each of its positions should have been worth."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

MOST_PLIES = 500
"""A longer game is taken to be drawn."""
_FORESIGHT = 0.9
"""Lambda: how much of a position's target comes from later ones, and not from its own search."""


@dataclass
class Episode:
    players: list[int] = field(default_factory=list)
    values: list[Sequence[float]] = field(default_factory=list)
    """What each search found for every player. An infinity is a win or a loss."""
    inputs: list[Any] = field(default_factory=list)
    """`None` where the position is not one to learn from."""
    payoffs: Sequence[float] = ()

    def targets(self, scaled: Callable[[Any], Any], ending: Any) -> NDArray[np.float64]:
        """For each position's player, the lambda-return, on the scale that `scaled` gives."""
        later, found = np.asarray(ending, float), np.zeros(len(self.players))
        values = scaled(np.array(self.values, float))
        for ply in reversed(range(len(self.players))):
            later = _FORESIGHT * later + (1 - _FORESIGHT) * values[ply]
            found[ply] = later[self.players[ply]]
        return found


class Sparring(Protocol):
    def play(self, seed: int, sides: Sequence[Any], learning: bool) -> Episode:
        """One game from a random opening, with these weights in each seat."""

    def stop(self) -> None:
        """From another thread. `play` then raises `Stopped`."""


class Stopped(Exception):
    pass
