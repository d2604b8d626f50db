"""Counterfactual regret minimisation on the sequence form.

The obvious way walks the whole tree in every iteration. But all that a player needs from the tree
is each sequence's payoff against the other's weights, which is one sparse product. The rest is a
pass over their own information sets, of which there are far fewer than nodes.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.runtime.abi import RANDOM_INCREMENT, RANDOM_MULTIPLIER
from plywise.runtime.kernels import (
    floats,
    inlined,
    int32s,
    kernel,
    record_type,
    record_view,
    routine,
    words,
)

VANILLA, PLUS, DISCOUNTED, SAMPLED = range(4)
MEASURE = 0
"""In place of a count of iterations: find what each player's best response gets."""
ENDING, CHANCE = -2, -1

SIDE = record_type(
    "sequences",
    "sets",
    "starts",  # Each set's first sequence. One more entry ends the last.
    "before",  # The sequence that leads to each set.
    "rows",  # The player's payoffs as a sparse matrix: where each sequence's entries start,
    "columns",  # the other's sequence for each entry,
    "payoffs",  # and the payoff times chance's odds.
    "regrets",
    "sums",  # Of the weights of all iterations: the average strategy, not yet scaled.
    "odds",  # Of each action, in the current strategy.
    "weights",  # Of each sequence: the product of its actions' odds.
    "worth",
    ("best", np.float64),
)
NODE = record_type(
    "mover", "count", "size", "sequence", ("odds", np.float64), ("payoff", np.float64)
)
"""For sampling. `odds` are chance's for reaching it, and `sequence` is the mover's first."""
VISIT = record_type("node", "parent", "sequence", ("odds", np.float64), ("value", np.float64))
SOLVER = record_type("sides", "variant", "iterations", "random", "nodes", "visits")
side_at, node_at, visit_at, solver_at = map(record_view, (SIDE, NODE, VISIT, SOLVER))

_POSITIVE_POWER, _NEGATIVE_KEPT = 1.5, 0.5
"""Brown and Sandholm's discounts: alpha is 3/2 and beta 0. Their gamma of 2 is in `_iterate`."""


@inlined
def _match(source: Any, odds: Any, first: int, end: int) -> None:
    """In proportion to what is positive."""
    total = 0.0
    for each in range(first, end):
        total += max(source[each], 0.0)
    for each in range(first, end):
        odds[each] = max(source[each], 0.0) / total if total > 0 else 1 / (end - first)


@routine
def _weigh(side: Any, source: int) -> None:
    starts, odds, weights = words(side.starts), floats(side.odds), floats(side.weights)
    weights[0] = 1.0
    for number in range(side.sets):
        first, end, reach = starts[number], starts[number + 1], weights[words(side.before)[number]]
        _match(floats(source), odds, first, end)
        for each in range(first, end):
            weights[each] = reach * odds[each]


@routine
def _multiply(side: Any, other: Any) -> None:
    rows = int32s(side.rows)
    columns = int32s(side.columns)
    payoffs = floats(side.payoffs)
    weights = floats(other.weights)
    for sequence in range(side.sequences):
        total = 0.0
        for entry in range(rows[sequence], rows[sequence + 1]):
            total += payoffs[entry] * weights[columns[entry]]
        floats(side.worth)[sequence] = total


@routine
def _regret(side: Any, positive_kept: float, negative_kept: float) -> None:
    starts = words(side.starts)
    odds = floats(side.odds)
    worth = floats(side.worth)
    regrets = floats(side.regrets)
    for number in range(side.sets - 1, -1, -1):
        first, end, value = starts[number], starts[number + 1], 0.0
        for each in range(first, end):
            value += odds[each] * worth[each]
        for each in range(first, end):
            regret = regrets[each] + (worth[each] - value)
            regrets[each] = regret * (positive_kept if regret > 0 else negative_kept)
        worth[words(side.before)[number]] += value


@routine
def _iterate(solver: Any) -> None:
    """The players update in turn, each against the other's newest strategy."""
    t = float(solver.iterations)
    weight, positive_kept, negative_kept = 1.0, 1.0, 1.0
    if solver.variant == PLUS:
        weight, negative_kept = t, 0.0
    elif solver.variant == DISCOUNTED:
        weight = t * t
        positive_kept = 1 - 1 / (t**_POSITIVE_POWER + 1)
        negative_kept = _NEGATIVE_KEPT
    for player in range(2):
        side = side_at(solver.sides, player)
        for each in range(side.sequences):
            floats(side.sums)[each] += weight * floats(side.weights)[each]
        _multiply(side, side_at(solver.sides, 1 - player))
        _regret(side, positive_kept, negative_kept)
        _weigh(side, side.regrets)


@inlined
def _uniform(solver: Any) -> float:
    solver.random = solver.random * RANDOM_MULTIPLIER + RANDOM_INCREMENT
    return float((solver.random >> 11) & ((1 << 53) - 1)) / (1 << 53)


@routine
def _sample_subtree(solver: Any, player: int) -> int:
    """List every action of the player's, and one of each other turn's. Returns the count."""
    root, place, count = visit_at(solver.visits, 0), 0, 1
    root.node, root.value = 0, 0.0
    while place < count:
        child = visit_at(solver.visits, place).node + 1
        node = node_at(solver.nodes, child - 1)
        side = side_at(solver.sides, max(node.mover, 0))
        if node.mover >= 0:
            _match(
                floats(side.regrets), floats(side.odds), node.sequence, node.sequence + node.count
            )
        left, is_drawn = _uniform(solver), False
        for action in range(node.count):
            sequence = node.sequence + action
            odds = (
                node_at(solver.nodes, child).odds
                if node.mover == CHANCE
                else floats(side.odds)[sequence]
            )
            if node.mover == 1 - player:
                floats(side.sums)[sequence] += solver.iterations * odds
            left -= odds
            if node.mover == player or (not is_drawn and (left < 0 or action == node.count - 1)):
                visit, is_drawn, count = visit_at(solver.visits, count), True, count + 1
                visit.node, visit.parent, visit.value = child, place, 0.0
                visit.sequence, visit.odds = (sequence, odds) if node.mover == player else (0, 1.0)
            child += node_at(solver.nodes, child).size
        place += 1
    return count


@routine
def _sample(solver: Any) -> None:
    """External sampling, with each iteration weighted by its number."""
    for player in range(2):
        count = _sample_subtree(solver, player)
        for place in range(count - 1, 0, -1):
            visit = visit_at(solver.visits, place)
            node = node_at(solver.nodes, visit.node)
            if node.mover == ENDING:
                visit.value = -node.payoff if player else node.payoff
            visit_at(solver.visits, visit.parent).value += visit.odds * visit.value
        for place in range(1, count):
            visit = visit_at(solver.visits, place)
            if visit.sequence:
                regret = visit.value - visit_at(solver.visits, visit.parent).value
                floats(side_at(solver.sides, player).regrets)[visit.sequence] += (
                    solver.iterations * regret
                )


@routine
def _respond(side: Any, other: Any) -> None:
    _multiply(side, other)
    starts, worth = words(side.starts), floats(side.worth)
    for number in range(side.sets - 1, -1, -1):
        best = -np.inf
        for each in range(starts[number], starts[number + 1]):
            best = max(best, worth[each])
        worth[words(side.before)[number]] += best
    side.best = worth[0]


@kernel("CFR")
def run(address: int, iterations: int) -> int:
    """After `MEASURE`, each side's `odds` and `weights` are those of the average strategy."""
    solver = solver_at(address, 0)
    for player in range(2):
        side = side_at(solver.sides, player)
        if iterations == MEASURE or solver.variant != SAMPLED:
            _weigh(side, side.sums if iterations == MEASURE else side.regrets)
    for player in range(2 * (iterations == MEASURE)):
        _respond(side_at(solver.sides, player), side_at(solver.sides, 1 - player))
    for _ in range(iterations):
        solver.iterations += 1
        if solver.variant == SAMPLED:
            _sample(solver)
        else:
            _iterate(solver)
    return 0
