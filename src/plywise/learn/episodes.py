"""A game of self-play as numbers, and what each of its positions should have been worth."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import signal

from plywise.arena.matches.standings import scores_of

MOST_PLIES = 500
"""A longer game is taken to be drawn."""


@dataclass
class Episode:
    players: Any
    values: Any
    """What each search found for every player. An infinity is a win or a loss."""
    is_kept: Any
    """Whether each position is one to learn from."""
    payoffs: Sequence[float] = ()
    kept: Any = ()
    """Those positions: a row of features for each, or else their notes and their inputs."""

    @property
    def own_values(self) -> Any:
        return np.array(
            [values[player] for values, player in zip(self.values, self.players, strict=True)],
            float,
        )[self.is_kept]

    def targets(self, scaled: Callable[[Any], Any], foresight: float) -> Any:
        """For the player of each position kept, on the scale that `scaled` gives."""
        if not len(self.players):
            return np.zeros(0)
        found = lambda_returns(
            scaled(np.asarray(self.values, float)), scaled(np.array(self.payoffs, float)), foresight
        )
        return found[np.arange(len(found)), self.players][self.is_kept]


def results_of(episodes: Sequence[Episode]) -> NDArray[np.float64]:
    """For the player of each position kept: 1 for a win, 0 for a loss, and a half for a draw."""
    leads = [
        np.array(each.payoffs)[np.array(each.players, int)[each.is_kept]]
        if each.payoffs
        else each.own_values
        for each in episodes
    ]
    return np.asarray((np.sign(np.concatenate(leads)) + 1) / 2)


def lambda_returns(values: Any, ending: Any, foresight: float) -> NDArray[np.float64]:
    """`foresight` is lambda: how much of a target comes from later positions, not from its own."""
    found, _ = signal.lfilter(
        [1 - foresight], [1, -foresight], values[::-1], axis=0, zi=[foresight * ending]
    )
    return np.asarray(found[::-1])


class SelfPlayer(Protocol):
    def play(self, seed: int, sides: Sequence[Any], learning: bool) -> Episode:
        """One game from a random opening, with these weights in each seat."""

    def stop(self) -> None:
        """From another thread. `play` then raises `Stopped`."""


def round_score(play: Callable[[int], Sequence[float]], seats: int) -> float:
    """A player's mean score from 0 to 1. `play` gives the payoffs with that player in one seat.

    In a game for one, the opponent plays the same game alone, when a seat too many is asked for.
    """
    if seats == 1:
        return scores_of([play(0)[0], play(1)[0]])[0]
    return statistics.fmean(scores_of(play(seat))[seat] for seat in range(seats))
