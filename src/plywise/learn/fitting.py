"""Fitting linear weights, one batch of positions after another.

The weights so far, and how sure they are, stand in for all earlier positions, so none is kept.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from plywise.engines.playing.samples import Samples

Floats = NDArray[np.float64]
_NEWTON_STEPS = 3
_PRIOR_POSITIONS, _PRIOR_SHARE = 200, 0.05
"""The weights so far also count for this many positions in which each feature appears.

In a small batch it is that share of its positions.
"""
_MOVER_PRIOR = 1000


def steepness(values: Floats, scores: Floats) -> float:
    """The k for which the logistic of k times an estimate best foretells the score."""
    if not (spread := float(np.std(values))) > 0:
        return 1.0

    def loss(k: float) -> float:
        return float(np.sum(np.logaddexp(0, k * values) - scores * k * values))

    return float(
        optimize.minimize_scalar(loss, bounds=(0.3 / spread, 10 / spread), method="bounded").x
    )


def leads_of(payoffs: Floats) -> Floats:
    """Of two opposed players: infinite for a win or a loss, and 0 for a draw."""
    other = payoffs[:, ::-1]
    return np.select([payoffs > other, payoffs < other], [np.inf, -np.inf], 0.0)


def with_leads(samples: Samples) -> Floats:
    """Alpha-beta's values, with the endings on their scale."""
    return np.where(samples.is_ending[:, None], leads_of(samples.values), samples.values)


def of_movers(values: Floats, movers: NDArray[np.integer]) -> Floats:
    return np.asarray(values[np.arange(len(values)), movers])


def results_of(payoffs: Floats, movers: NDArray[np.integer]) -> Floats:
    """1 for a win, 0 for a loss, and a half for a draw."""
    return np.asarray((np.sign(of_movers(leads_of(payoffs), movers)) + 1) / 2)


@dataclass
class Fit:
    weights: Floats
    """The last is for being the side to move, which no game's features need to cover."""
    certainty: Floats
    steepness: float
    """0 where estimates are payoffs, and not the odds of a win."""
    batches: int = 0
    """Each counts in proportion to its number, since a weaker player made the earlier ones."""

    @classmethod
    def starting_from(cls, weights: Floats, steepness: float) -> Fit:
        return cls(np.append(weights, 0.0), np.zeros((len(weights) + 1,) * 2), steepness)

    def scaled(self, values: Floats) -> Floats:
        return special.expit(self.steepness * values) if self.steepness else values

    def update(self, inputs: NDArray[np.float32], targets: Floats) -> float:
        """Returns the mean squared error of the weights as they were."""
        inputs = np.column_stack([inputs, np.ones(len(inputs), np.float32)])
        self.batches += 1
        self.certainty = self.certainty * (self.batches - 1) / self.batches
        present = np.count_nonzero(inputs, axis=0)
        typical = np.einsum("ij,ij->j", inputs, inputs, dtype=float) / np.maximum(present, 1)
        k, slope = self.steepness or 1.0, self.steepness**2 / 4 or 1.0
        ridge = (
            _PRIOR_POSITIONS
            * slope
            * np.append(np.where(present, typical, 1)[:-1], _MOVER_PRIOR / _PRIOR_POSITIONS)
        )
        ridge *= min(_PRIOR_SHARE * len(inputs) / _PRIOR_POSITIONS, 1)
        prior, first, errors = self.certainty + np.diag(ridge), self.weights.copy(), []
        for _ in range(_NEWTON_STEPS if self.steepness else 1):
            foretold = self.scaled((inputs @ self.weights.astype(np.float32)).astype(float))
            errors.append(float(np.mean((foretold - targets) ** 2)))
            bends = (
                k * np.sqrt(np.maximum(foretold * (1 - foretold), 0.02))
                if self.steepness
                else np.ones(len(inputs))
            )
            weighted = inputs * bends[:, None].astype(np.float32)
            curvature = (weighted.T @ weighted).astype(float)
            gradient = k * ((foretold - targets).astype(np.float32) @ inputs) + prior @ (
                self.weights - first
            )
            self.weights = self.weights - np.linalg.solve(curvature + prior, gradient)
        self.certainty = self.certainty + curvature
        return errors[0]
