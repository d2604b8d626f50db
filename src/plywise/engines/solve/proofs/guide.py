"""Ordering an exact search's moves by a shallow one, with the game's estimate."""

from __future__ import annotations

import math
from typing import Any

from plywise.engines.run import path as paths
from plywise.engines.solve.proofs import nodes, scores
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import floats, inlined, routine

LEAST_HEIGHT = 1
"""A node's height is how far it is above the last ply with a heavy tree below it."""
_PLIES_A_DEPTH, _WINDOW, _SPREAD = 3, 3, 0.6
"""The last two are in units of the estimate's error."""
_CHANCE, _CHANCE_BY_HEIGHT, _LEAD, _NEARLY_SURE = 48, 5, 5, 30
"""What each counts for beside a move's priority."""
_NEAR = 5 * scores.RANK_SPAN


@inlined
def rate_moves(search: Any, ply: int, first: int, count: int) -> None:
    for index in range(first, first + count):
        move = paths.about(search, ply, paths.move_at(search, index))
        floats(search.odds)[index] = rule.move_priority(search.rules, move)


@inlined
def take_best(search: Any, first: int, count: int) -> int:
    """The address of the move with the highest rating, which it then loses."""
    ratings, best = floats(search.odds), first
    for index in range(first + 1, first + count):
        best = index if ratings[index] > ratings[best] else best
    ratings[best] = -math.inf
    return paths.move_at(search, best)


@routine
def estimate(search: Any, ply: int, first: int, depth: int, alpha: float, beta: float) -> float:
    """For the first player, by plain alpha-beta."""
    search.nodes += 1
    count = paths.list_moves(search, ply, first) if depth > 0 and ply < search.max_ply else 0
    if count == 0:
        state = paths.state_at(search, ply)
        if paths.is_over(search, ply):
            return float(rule.utility(search.rules, (state, 0)))
        return float(rule.evaluate(search.rules, (state, 0)))
    is_first, is_sorted = paths.to_move(search, ply) == 0, depth > 1 and search.has_priority
    if is_sorted:
        rate_moves(search, ply, first, count)
    best = -math.inf if is_first else math.inf
    for index in range(first, first + count):
        move = take_best(search, first, count) if is_sorted else paths.move_at(search, index)
        paths.advance(search, ply, move)
        value = estimate(search, ply + 1, first + count, depth - 1, alpha, beta)
        if is_first:
            best, alpha = max(best, value), max(alpha, value)
        else:
            best, beta = min(best, value), min(beta, value)
        if alpha >= beta or nodes.must_stop(search):
            break
    return best


@routine
def add_promise(search: Any, ply: int, first: int, mover: int, base: int, count: int) -> None:
    """The logarithm of each child's chance to give the mover what they need.

    So among moves that are sure to, the one with the highest priority goes first.
    """
    height, error = search.last_heavy_ply - ply, search.estimate_error
    depth, sign = (height - LEAST_HEIGHT) // _PLIES_A_DEPTH, 1 - 2 * mover
    line, weight = (
        scores.payoff_between(search, search.first_need),
        _CHANCE + _CHANCE_BY_HEIGHT * height,
    )
    low, high = line - _WINDOW * error, line + _WINDOW * error
    for index in range(count):
        child = nodes.node_at(base, index)
        paths.advance(search, ply, child.move)
        value = min(max(estimate(search, ply + 1, first, depth, low, high), low), high)
        lead = sign * (value - line) / (_SPREAD * error)
        child.promise += _LEAD * lead - weight * math.log1p(math.exp(-lead))
        if nodes.sure(child, mover) >= nodes.need(search, mover) - _NEAR:
            child.promise += _NEARLY_SURE
