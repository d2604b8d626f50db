"""Blending a playout's result with the evaluation of the position that it began from.

An evaluation may be on any scale, or plain wrong. So it counts only through its regression on the
playouts of this search, and only as far as it has predicted them.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import floats, inlined, record_type, record_view, routine

FIELDS: tuple[Any, ...] = (
    "fits",  # A `FIT` for each player, or 0 with no evaluation.
    "is_estimated",
    *((name, np.float64) for name in ("lowest_estimate", "highest_estimate", "least_explained")),
    *((name, np.float64) for name in ("fitted", "covariance", "of_estimates", "of_payoffs")),
)
FIT = record_type(*((name, np.float64) for name in ("estimate", "mean_estimate", "mean_payoff")))
_fit_at = record_view(FIT)
_GREATEST_SHARE, _SHARE_OF_EXPLAINED, _FEWEST, _BY_LUCK = 0.6, 5.0, 30, 4.0


@routine
def estimate(search: Any, ply: int) -> None:
    """Before the playout."""
    state = paths.state_at(search, ply)
    search.is_estimated = not (paths.is_drawing(search, state) or paths.is_over(search, ply))
    for player in range(search.players if search.is_estimated else 0):
        given = rule.evaluate(search.rules, (state, player))
        bounded = min(max(given, search.lowest_estimate), search.highest_estimate)
        _fit_at(search.fits, player).estimate = bounded


@inlined
def _explained(search: Any) -> float:
    """The share of the playouts' variance."""
    if search.fitted < _FEWEST or not search.covariance > 0:
        return 0.0
    return float(search.covariance / search.of_estimates * search.covariance / search.of_payoffs)


@inlined
def _predicted(search: Any, player: int) -> float:
    fit, slope = _fit_at(search.fits, player), search.covariance / search.of_estimates
    return float(fit.mean_payoff + slope * (fit.estimate - fit.mean_estimate))


@routine
def stand_alone(search: Any) -> bool:
    """Put the prediction in `payoffs`, if it is good enough to do without a playout."""
    is_good = _explained(search) > search.least_explained + _BY_LUCK / max(search.fitted, 1)
    for player in range(search.players if search.is_estimated and is_good else 0):
        floats(search.payoffs)[player] = _predicted(search, player)
    return bool(search.is_estimated and is_good)


@routine
def blend(search: Any) -> None:
    """After it, into `payoffs`."""
    if not search.is_estimated:
        return
    payoffs = floats(search.payoffs)
    search.fitted += 1
    for player in range(search.players):
        fit, payoffs[player] = (
            _fit_at(search.fits, player),
            paths.finite(payoffs[player], search.bound),
        )
        across, up = fit.estimate - fit.mean_estimate, payoffs[player] - fit.mean_payoff
        fit.mean_estimate += across / search.fitted
        fit.mean_payoff += up / search.fitted
        search.covariance += across * (payoffs[player] - fit.mean_payoff)
        search.of_estimates += across * (fit.estimate - fit.mean_estimate)
        search.of_payoffs += up * (payoffs[player] - fit.mean_payoff)
    share = min(_SHARE_OF_EXPLAINED * _explained(search), _GREATEST_SHARE)
    for player in range(search.players if share else 0):
        payoffs[player] += share * (_predicted(search, player) - payoffs[player])
