"""Intervals, Elo and the sequential test.

The games of a round share an opening and dice, so a round is the unit that is independent.
Its spread is measured against that of independent games with no draws, and two imaginary rounds
of those keep a short match, or a clean sweep, from looking certain.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plywise.arena.matches.results import Interval, SequentialTest

Round = tuple[float, int]
"""A total, and how many games it is over."""
Z, _CONFIDENCE, _FEW_ROUNDS = 1.959964, 0.975, 40
_IMAGINED_ROUNDS, _COIN_VARIANCE = 2, 0.25
_ELO_A_LOGIT = 400 / math.log(10)
_IMAGINED_DRAWS = 0.5
"""Against an average player. They keep a rating finite when every game was won."""


def elo_of(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return _ELO_A_LOGIT * math.log(score / (1 - score))


def _score_of(elo: float) -> float:
    return 0.5 + 0.5 * math.tanh(elo / _ELO_A_LOGIT / 2)


def _mean_and_squares(rounds: Sequence[Round]) -> tuple[float, float, int]:
    games = sum(size for _, size in rounds)
    mean = sum(total for total, _ in rounds) / games
    return mean, sum((total - mean * size) * (total - mean * size) for total, size in rounds), games


def worth_of(mean: float, squares: float, games: int, rounds: int) -> float:
    """The number of independent wins and losses that would say as much."""
    size = games / rounds
    imagined = _IMAGINED_ROUNDS * size * _COIN_VARIANCE
    return games * ((games - size) * mean * (1 - mean) + imagined) / (squares + imagined)


def _score_and_worth(rounds: Sequence[Round]) -> tuple[float, float]:
    mean, squares, games = _mean_and_squares(rounds)
    return mean, worth_of(mean, squares, games, len(rounds))


def wilson(mean: float, games: float, z: float = Z) -> Interval:
    pull = z * z / games
    centre, half = mean + pull / 2, math.sqrt(pull * mean * (1 - mean) + pull * pull / 4)
    low, high = (centre - half) / (1 + pull), (centre + half) / (1 + pull)
    return max(min(low, mean), 0), min(max(high, mean), 1)


def student(freedom: int) -> float:
    """For 95%. Past a few dozen, Fisher's series is as good as SciPy, which is slow to import."""
    if freedom > _FEW_ROUNDS:
        return Z + (Z**3 + Z) / 4 / freedom + (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96 / freedom**2
    from scipy.special import stdtrit

    return float(stdtrit(freedom, _CONFIDENCE))


def _distinct(rounds: Sequence[Round], counts: Sequence[int] | None) -> tuple[list[Round], float]:
    """Those that are no copies, and the share of their worth that is left when some weigh more.

    `counts` says how often each round was played, and is 0 for the copies. The share is Kish's.
    """
    counts = counts or [1] * len(rounds)
    kept = [each for each, count in zip(rounds, counts, strict=True) if count]
    return kept, sum(counts) ** 2 / sum(count * count for count in counts) / len(kept)


def score_interval(
    rounds: Sequence[Round], counts: Sequence[int] | None = None
) -> tuple[float, Interval]:
    if not rounds:
        return 0.5, (0.0, 1.0)
    mean, (distinct, share) = _mean_and_squares(rounds)[0], _distinct(rounds, counts)
    return mean, wilson(mean, _score_and_worth(distinct)[1] * share)


def payoff_interval(
    rounds: Sequence[Round], span: float, counts: Sequence[int] | None = None
) -> tuple[float, Interval]:
    """Student's, with one imaginary game the whole `span` of the payoffs away."""
    if not rounds:
        return 0.0, (-math.inf, math.inf)
    mean, (distinct, share) = _mean_and_squares(rounds)[0], _distinct(rounds, counts)
    (_, squares, games), count = _mean_and_squares(distinct), len(distinct)
    if count < 2:
        return mean, (-math.inf, math.inf)
    half = (
        student(count - 1)
        * math.sqrt((squares * count / (count - 1) + span * span) / share)
        / games
    )
    return mean, (mean - half, mean + half)


def sequential_test(
    rounds: Sequence[Round], elo0: float, elo1: float, alpha: float, beta: float
) -> SequentialTest:
    """Wald's, with the normal approximation."""
    bounds, llr = (math.log(beta / (1 - alpha)), math.log((1 - beta) / alpha)), 0.0
    if rounds:
        mean, worth = _score_and_worth(rounds)
        low, high, tempered = _score_of(elo0), _score_of(elo1), (mean * worth + 2) / (worth + 4)
        llr = worth * (high - low) * (2 * mean - low - high) / (2 * tempered * (1 - tempered))
    verdict = "H0" if llr <= bounds[0] else "H1" if llr >= bounds[1] else None
    return SequentialTest(elo0, elo1, llr, bounds, verdict)


def ratings(entrants: int, meetings: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Bradley and Terry's, from their mean, with the half-widths of their intervals.

    A meeting is two entrants, the first's total against the second in one round, and its games.
    """
    table = np.array(meetings, float).reshape(-1, 4)
    (first, second), (totals, sizes) = table[:, :2].astype(int).T, table[:, 2:].T
    logits = np.zeros(entrants)
    for _ in range(100):
        expected = 0.5 + 0.5 * np.tanh((logits[first] - logits[second]) / 2)
        against_average = 0.5 + 0.5 * np.tanh(logits / 2)
        errors, weights = totals - sizes * expected, sizes * expected * (1 - expected)
        slope = (
            _IMAGINED_DRAWS * (0.5 - against_average)
            + np.bincount(first, errors, entrants)
            - np.bincount(second, errors, entrants)
        )
        curvature = np.diag(_IMAGINED_DRAWS * against_average * (1 - against_average))
        for rows, columns, sign in (
            (first, first, 1),
            (second, second, 1),
            (first, second, -1),
            (second, first, -1),
        ):
            np.add.at(curvature, (rows, columns), sign * weights)
        step = np.linalg.solve(curvature, slope)
        logits += step / max(abs(step).max(), 1)
        if abs(step).max() < 1e-9:
            break
    imagined = _IMAGINED_ROUNDS * _COIN_VARIANCE * (sizes.mean() if len(sizes) else 1)
    free = max(1 - (entrants - 1) / max(len(sizes), 1), 0)
    spread = (errors @ errors + imagined) / (free * weights.sum() + imagined)
    centring = np.eye(entrants) - 1 / entrants
    variances = np.diag(centring @ np.linalg.inv(curvature) @ centring) * spread
    return _ELO_A_LOGIT * (logits - logits.mean()), _ELO_A_LOGIT * Z * np.sqrt(variances)
