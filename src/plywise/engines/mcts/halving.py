"""Choosing at the root by Gumbel search (Danihelka and others, 2022), which suits small budgets.

It draws a few moves by their priors, and halves them round by round. `draws` has each move's log
prior plus its noise.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.mcts.nodes import node_at, totals_at
from plywise.engines.networks.guide_kernel import softmax
from plywise.runtime import random_numbers
from plywise.runtime.kernels import floats, inlined, routine

_MOST_CONSIDERED, _VISITS_ASSUMED, _VALUE_WEIGHT, _LEAST_RANGE = 16, 50, 0.4, 0.25
_LEAST_PRIOR = 1e-12


@inlined
def _child(search: Any, place: int) -> Any:
    return node_at(search.tree, node_at(search.tree, 0).first + place)


@inlined
def _log_prior(search: Any, place: int) -> float:
    return math.log(_child(search, place).prior + _LEAST_PRIOR)


@routine
def draw(search: Any, draws: Any) -> None:
    for place in range(node_at(search.tree, 0).count):
        noise = -math.log(-math.log(random_numbers.fraction(search)))
        draws[place] = _log_prior(search, place) + noise


@routine
def _weigh_values(search: Any) -> int:
    """Write in `odds` what each move's value adds to its logit. Gives the most visits of any.

    An untried move is taken to be as good as the others are on average.
    """
    count, most, weight, weighted = node_at(search.tree, 0).count, 0, _LEAST_PRIOR, 0.0
    lowest, highest = np.inf, -np.inf
    for place in range(count):
        child = _child(search, place)
        if child.visits or child.is_proven:
            lowest, highest = min(lowest, child.mean), max(highest, child.mean)
            weight += child.prior + _LEAST_PRIOR
            weighted += (child.prior + _LEAST_PRIOR) * child.mean
            most = max(most, int(totals_at(search, place)[0]))
    scale = (_VISITS_ASSUMED + most) * _VALUE_WEIGHT / max(highest - lowest, _LEAST_RANGE)
    for place in range(count):
        child = _child(search, place)
        is_known = child.visits or child.is_proven
        floats(search.odds)[place] = scale * (child.mean if is_known else weighted / weight)
    return most


@inlined
def _best_with(search: Any, draws: Any, visits: int) -> int:
    best, best_score = 0, -np.inf
    for place in range(node_at(search.tree, 0).count):
        score = draws[place] + floats(search.odds)[place]
        if totals_at(search, place)[0] == visits and score > best_score:
            best, best_score = place, score
    return int(node_at(search.tree, 0).first + best)


@inlined
def _visits_due(moves: int, simulations: int, done: int) -> int:
    """How often the move to try next has been tried, in sequential halving."""
    alive = max(min(moves, _MOST_CONSIDERED, simulations // 2), 2)
    rounds, visits = math.ceil(math.log2(alive)), 0
    while True:
        each = max(simulations // (rounds * alive), 1)
        if done < each * alive:
            return int(visits + done // alive)
        done, visits, alive = done - each * alive, visits + each, max(alive // 2, 2)


@routine
def next_child(search: Any, draws: Any, simulations: int) -> int:
    _weigh_values(search)
    due = _visits_due(node_at(search.tree, 0).count, simulations, search.nodes)
    return _best_with(search, draws, due)


@routine
def conclude(search: Any, draws: Any) -> int:
    """Gives the child to play, and leaves the improved policy in `odds`."""
    best, count = _best_with(search, draws, _weigh_values(search)), node_at(search.tree, 0).count
    for place in range(count):
        floats(search.odds)[place] += _log_prior(search, place)
    softmax(floats(search.odds), count)
    return best
