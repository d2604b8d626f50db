"""Which child a descent goes to: by UCB1, by RAVE, by PUCT, or by the odds of a chance turn."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.mcts.nodes import node_at, rave_at
from plywise.runtime import random_numbers
from plywise.runtime.kernels import bits_float, float_bits, inlined, routine
from plywise.support.limits import MAX_MOVES

_RAVE_EQUIVALENCE = 2000.0
"""At about this many visits, a move's own mean counts as much as its mean when played later."""
_PRIOR_VISITS, _PLACE_MASK = 12.0, MAX_MOVES - 1


@inlined
def _exploration_at(search: Any, node: Any) -> float:
    """UCB's c * sqrt(ln N), on the scale of the payoffs seen."""
    return np.float32(search.exploration * search.spread) * node.root_log  # type: ignore[no-any-return]


@inlined
def _prior_weight_at(search: Any, node: Any) -> Any:
    """PUCT's c * sqrt(N)."""
    return np.float32(
        search.prior_weight * search.spread * math.sqrt(max(node.visits + node.waiting, 1))
    )


@inlined
def _tagged(bound: float, place: int) -> float:
    """With a child's place in its lowest bits, so that finding the greatest needs no branch."""
    return float(bits_float(float_bits(bound) & ~_PLACE_MASK | place))


@inlined
def _by_ucb(search: Any, node: Any) -> float:
    """With progressive bias: a prior that fades with the move's visits."""
    exploration, best = _exploration_at(search, node), -np.inf
    for place in range(node.count):
        child = node_at(search.tree, node.first + place)
        bonus = child.uncertainty * (exploration + child.prior * child.uncertainty)
        best = max(best, _tagged(child.mean + bonus, place))
    return best


@routine
def _by_puct(search: Any, node: Any) -> float:
    """A descent that awaits the network counts as a loss, which sends the next one elsewhere."""
    exploration, weight = _exploration_at(search, node), _prior_weight_at(search, node)
    best = -np.inf
    for place in range(node.count):
        child = node_at(search.tree, node.first + place)
        mean, doubt = child.mean, child.uncertainty
        if child.waiting and not child.is_proven:
            mean *= max(child.visits, 1) / (max(child.visits, 1) + child.waiting)
            doubt = np.float32(1 / math.sqrt(1 + child.visits + child.waiting))
        best = max(
            best, _tagged(mean + doubt * (exploration + weight * child.prior * doubt), place)
        )
    return best


@routine
def _by_rave(search: Any, node: Any) -> float:
    """Gelly and Silver's blend. A prior counts as a few visits, so not every move must be tried."""
    exploration, best = _exploration_at(search, node), -np.inf
    weight = _prior_weight_at(search, node) * search.has_guide
    for index in range(node.first, node.first + node.count):
        child, rave = node_at(search.tree, index), rave_at(search.rave, index)
        visits = child.visits + _PRIOR_VISITS
        total = child.visits * child.mean + _PRIOR_VISITS * (
            0.5 if search.has_guide else child.prior
        )
        discount = 1 + rave.visits / _RAVE_EQUIVALENCE
        mean = (rave.total + total * discount) / (rave.visits + visits * discount)
        bound = (
            child.mean
            if child.is_proven
            else mean
            + exploration * min(child.uncertainty, _PRIOR_VISITS**-0.5)
            + weight * child.prior * child.uncertainty * child.uncertainty
        )
        best = max(best, _tagged(bound, index - node.first))
    return best


@routine
def _by_chance(search: Any, node: Any) -> int:
    chosen, left = int(node.first), random_numbers.fraction(search)
    for index in range(node.first, node.first + node.count):
        odds = node_at(search.tree, index).prior
        chosen = index if odds > 0 else chosen
        left -= odds
        if left <= 0:
            break
    return chosen


@routine
def _least_tried(search: Any, node: Any, chosen: int) -> int:
    """Of the open moves. A puzzle has nothing to gain from playing a proven line again."""
    fewest = np.inf
    for index in range(node.first, node.first + node.count):
        child = node_at(search.tree, index)
        if not child.is_proven and child.visits < fewest:
            chosen, fewest = index, child.visits
    return chosen


@inlined
def select(search: Any, node: Any) -> int:
    if node.mover < 0:
        return _by_chance(search, node)
    if search.has_rave:
        best = _by_rave(search, node)
    elif search.has_guide or search.has_batch:
        best = _by_puct(search, node)
    else:
        best = _by_ucb(search, node)
    chosen = node.first + (float_bits(best) & _PLACE_MASK)
    is_puzzle = search.players == 1 and not search.has_chance
    is_spent = is_puzzle and node_at(search.tree, chosen).is_proven
    return _least_tried(search, node, chosen) if is_spent else int(chosen)
