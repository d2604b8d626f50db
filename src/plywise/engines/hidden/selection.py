"""Choosing at a node of ISMCTS: by UCB1, or by regret matching where moves are made at once.

UCB settles on one move, which an opponent who moves at the same time can exploit. The average of
regret matching tends to an equilibrium (Hart and Mas-Colell; Lanctot, Lisy and Winands).
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.hidden.records import edge_at, node_at
from plywise.runtime import random_numbers
from plywise.runtime.kernels import floats, inlined, routine

_MOST_EXPLORED, _EXPLORING = 0.4, 1.2


@routine
def by_ucb(search: Any, node: Any) -> int:
    """On the scale of the payoffs' own spread. Untried moves come first, in random order."""
    spread = 2 * math.sqrt(search.squares / search.samples) if search.squares > 0 else 1.0
    exploration = search.exploration * spread * math.sqrt(math.log(node.visits + 1))
    best, highest, place = node.first, -np.inf, random_numbers.below(search, node.count)
    for _ in range(node.count):
        place = place + 1 if place + 1 < node.count else 0
        edge = edge_at(search.edges, node.first + place)
        if edge.visits == 0:
            return int(node.first + place)
        bound = edge.total / edge.visits + exploration / math.sqrt(edge.visits)
        if bound > highest:
            best, highest = node.first + place, bound
    return int(best)


@inlined
def _explored(node: Any) -> float:
    """The share of choices that are made at random."""
    return float(min(_MOST_EXPLORED, _EXPLORING / math.sqrt(math.sqrt(node.rounds + 1.0))))


@inlined
def _regret_in_all(search: Any, node: Any) -> float:
    total = 0.0
    for index in range(node.first, node.first + node.count):
        total += max(edge_at(search.edges, index).regret, 0.0)
    return total


@inlined
def _matched(node: Any, edge: Any, in_all: float) -> float:
    return float(max(edge.regret, 0.0) / in_all if in_all > 0 else 1 / node.count)


@routine
def by_regret(search: Any, node: Any) -> tuple[int, float]:
    """An edge, and how likely it was."""
    in_all, explored, left = (
        _regret_in_all(search, node),
        _explored(node),
        random_numbers.fraction(search),
    )
    index, odds = node.first - 1, 0.0
    while left > 0 and index + 1 < node.first + node.count:
        index += 1
        own = _matched(node, edge_at(search.edges, index), in_all)
        odds = own + explored * (1 / node.count - own)
        left -= odds
    return index, odds


@inlined
def _sampled_value(search: Any, index: int, choice: Any, payoff: float) -> float:
    """Unbiased, with the move's mean as a baseline that takes out most of the variance."""
    edge = edge_at(search.edges, index)
    mean = edge.total / edge.visits
    return float(mean + (payoff - mean) / choice.odds if index == choice.edge else mean)


@routine
def add_regrets(search: Any, choice: Any, payoff: float) -> None:
    """Later rounds weigh more in the average, since the first know nothing."""
    node = node_at(search.tree, choice.node)
    in_all, expected = _regret_in_all(search, node), 0.0
    node.rounds += 1
    for index in range(node.first, node.first + node.count):
        edge = edge_at(search.edges, index)
        odds = _matched(node, edge, in_all)
        edge.share += node.rounds * odds
        expected += odds * _sampled_value(search, index, choice, payoff)
    for index in range(node.first, node.first + node.count):
        edge_at(search.edges, index).regret += (
            _sampled_value(search, index, choice, payoff) - expected
        )


@routine
def settle(search: Any) -> None:
    """Write `root_odds`: all on the most visited move, or else the average mix.

    The others answered the mix with its exploration, so that stays in, for moves that earn a place.
    """
    node, odds = node_at(search.tree, search.root), floats(search.root_odds)
    shares, best, total = (
        node.rounds * (node.rounds + 1) / 2,
        edge_at(search.edges, node.first),
        0.0,
    )
    chosen, explored = 0, _explored(node)
    for place in range(node.count):
        edge = edge_at(search.edges, node.first + place)
        if (edge.visits, edge.total) > (best.visits, best.total):
            chosen, best = place, edge
        own = edge.share / shares if node.rounds else 0.0
        odds[place] = (own + explored * (1 / node.count - own)) * (own > explored / node.count)
        total += odds[place]
    for place in range(node.count):
        odds[place] = odds[place] / total if total > 0 else place == chosen
