"""Plain UCT: descend by upper confidence bounds, add one level, play out at random, back up."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines import path as paths
from plywise.native import kernels as rule
from plywise.native.abi import WORD
from plywise.native.kernels import floats, inlined, kernel, record_type, record_view, routine, words

NODE = record_type(
    "visits",
    (
        "total",
        np.float64,
    ),  # The payoffs of the player who moved here; after chance, the root player's.
    ("odds", np.float32),
    ("first", np.int32),  # Its children are neighbours. A move lies at its node's index in `edges`.
    ("count", np.int32),
    ("mover", np.int32),
)
SEARCH = record_type(
    *("tree", "edges", "tree_size", "tree_room"),
    "root_state",
    "trail",  # The node at each ply of the descent.
    "root_totals",  # For each move of the root, every player's payoffs.
    "root_bests",  # For each: the best payoff of a simulation, and the fewest plies to it.
    "player",
    "random",
    ("exploration", np.float64),
    ("bound", np.float64),  # What an infinite payoff counts as.
    ("lowest_mean", np.float64),
    ("highest_mean", np.float64),
    base=paths.PATH,
)
search_at, node_at = record_view(SEARCH), record_view(NODE)

_RANDOM_BITS = 32


@inlined
def _random(search: Any) -> int:
    """The high bits of a 64-bit linear congruential generator, with Knuth's constants."""
    search.random = search.random * 6364136223846793005 + 1442695040888963407
    return int(search.random >> (64 - _RANDOM_BITS) & (1 << _RANDOM_BITS) - 1)


@inlined
def _below(search: Any, count: int) -> int:
    return _random(search) * count >> _RANDOM_BITS


@inlined
def _fraction(search: Any) -> float:
    return (_random(search) + 0.5) / (1 << _RANDOM_BITS)


@routine
def _options(search: Any, ply: int) -> tuple[int, int]:
    """List the moves at the bottom of the stack. Returns how many there are, and the mover."""
    count = paths.list_moves(search, ply, 0)
    mover = rule.to_move(search.rules, (paths.state_at(search, ply),)) if count else 0
    if mover < 0 and not paths.failed(search):
        count = paths.list_chances(search, ply, 0)
    return (0 if paths.failed(search) else count), mover


@routine
def _expand(search: Any, node: Any, ply: int) -> None:
    count, mover = _options(search, ply)
    if count > search.tree_room - search.tree_size:
        search.tree_room = (
            search.tree_size
        )  # The tree is full, and simulations go on from its leaves.
        return
    node.first, node.count, node.mover = search.tree_size, count, mover
    search.tree_size += count
    for index in range(count):
        child = node_at(search.tree, node.first + index)
        child.visits, child.total, child.count = 0, 0.0, 0
        child.odds = floats(search.odds)[index] if mover < 0 else 0.0
        edge = search.edges + (node.first + index) * search.move_size
        paths.copy_move(search, edge, paths.move_at(search, index))


@inlined
def _select(search: Any, node: Any) -> int:
    best = int(node.first)
    if node.mover < 0:
        left = _fraction(search)
        for index in range(node.first, node.first + node.count):
            odds = node_at(search.tree, index).odds
            best = index if odds > 0 else best
            left -= odds
            if left <= 0:
                break
        return best
    # Payoffs are scaled by the range seen so far, so that one constant serves every game.
    spread = search.highest_mean - search.lowest_mean
    reach = (
        search.exploration * (spread if spread > 0 else 1.0) * math.sqrt(math.log(node.visits + 1))
    )
    best_bound, unvisited = -np.inf, 0
    for index in range(node.first, node.first + node.count):
        child = node_at(search.tree, index)
        if child.visits == 0:
            unvisited += 1
            best = index if _below(search, unvisited) == 0 else best
        elif unvisited == 0:
            share = 1.0 / child.visits
            bound = child.total * share + reach * math.sqrt(share)
            if bound > best_bound:
                best, best_bound = index, bound
    return best


@inlined
def _play_out(search: Any, ply: int) -> None:
    """Play at random to the end, and leave the result in `payoffs`."""
    while not paths.is_drawn(search, ply) and ply < search.max_ply:
        count, mover = _options(search, ply)
        if count == 0:
            paths.read_payoffs(search, ply)
            return
        choice = _below(search, count)
        if mover < 0:
            left = _fraction(search)
            for index in range(count):
                odds = floats(search.odds)[index]
                choice = index if odds > 0 else choice
                left -= odds
                if left <= 0:
                    break
        paths.advance(search, ply, paths.move_at(search, choice))
        if rule.stop_requested(search.rules):
            paths.fail(search, paths.STOPPED)
        if paths.failed(search):
            return
        ply += 1
    for player in range(search.players):
        floats(search.payoffs)[player] = search.draw_utility


@inlined
def _back_up(search: Any, depth: int) -> None:
    payoffs, trail = floats(search.payoffs), words(search.trail)
    root = node_at(search.tree, 0)
    totals = floats(search.root_totals + (trail[1] - root.first) * search.players * WORD)
    for player in range(search.players):
        if abs(payoffs[player]) == np.inf:
            payoffs[player] = math.copysign(search.bound, payoffs[player])
        search.lowest_mean = min(search.lowest_mean, payoffs[player])
        search.highest_mean = max(search.highest_mean, payoffs[player])
        totals[player] += payoffs[player]
    best = floats(search.root_bests + (trail[1] - root.first) * 2 * WORD)
    own = payoffs[search.player]
    if (
        node_at(search.tree, trail[1]).visits == 0
        or own > best[0]
        or (own == best[0] and search.ply < best[1])
    ):
        best[0], best[1] = own, search.ply
    root.visits += 1
    for ply in range(depth):
        mover, child = node_at(search.tree, trail[ply]).mover, node_at(search.tree, trail[ply + 1])
        child.visits += 1
        child.total += payoffs[mover if mover >= 0 else search.player]


@kernel("UCT")
def simulate(address: int, simulations: int) -> int:
    search = search_at(address, 0)
    trail = words(search.trail)
    for _ in range(simulations):
        if not paths.count_node(search):
            return 0
        search.ply = trail[0] = 0
        ply, node = search.ply, node_at(search.tree, 0)
        for at in range(search.state_size // WORD):
            words(search.states)[at] = words(search.root_state)[at]
        while not paths.failed(search) and ply < search.max_ply:
            may_grow = search.tree_size < search.tree_room and (node.visits > 0 or ply == 0)
            if node.count == 0 and may_grow and not paths.is_drawn(search, ply):
                _expand(search, node, ply)
            if node.count == 0:
                break
            index = trail[ply + 1] = _select(search, node)
            paths.advance(search, ply, search.edges + index * search.move_size)
            ply, node = ply + 1, node_at(search.tree, index)
        if ply == 0:
            paths.fail(search, paths.MOVES_FULL)
        if not paths.failed(search):
            _play_out(search, ply)
        if paths.failed(search):
            search.nodes -= 1
            return 0
        _back_up(search, ply)
    return 0
