"""The tree that every Monte Carlo kernel grows: its nodes and their statistics.

Means are scaled so that the profiled games' payoffs run from 0 to 1. It is a tree and not a graph,
so a value that depends on the path, as repetition makes it, stays on that path.

Threads that share a tree lock a node only to expand or prove it. They may lose each other's visits.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.run import path as paths
from plywise.engines.search import leaf_values, playouts
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import (
    fence,
    float_bits,
    floats,
    inlined,
    record_type,
    record_view,
    take_lock,
    words,
)

NODE = record_type(
    ("mean", np.float64),  # For the player who moved here.
    "visits",
    ("uncertainty", np.float32),  # One over the root of its visits, or in PUCT of one more.
    ("root_log", np.float32),  # The root of their logarithm. Selection need not wait for it.
    ("prior", np.float32),  # After a chance turn, the probability.
    ("first", np.int32),  # Its children are neighbours. A move lies at its node's index in `edges`.
    ("count", np.int32),
    ("waiting", np.int16),  # The descents through it that await the network. Or a lock.
    ("mover", np.int8),
    ("is_proven", np.int8),
)
RAVE = record_type(("total", np.float32), ("visits", np.float32), ("slot", np.int32))
"""Beside each node: how its move did when it was played later on, and the move's hash."""
SEARCH = record_type(
    *("tree", "edges", "tree_size", "tree_room"),
    *("is_shared", "shared_size"),  # The address of the size of a tree that threads share.
    "root_state",
    "first_choice",  # The root's child to go to, if not 0. Or `NO_CHILD`.
    "trail",  # The node at each ply of the descent.
    "root_totals",  # For each move of the root: the simulations, then every player's payoffs.
    "root_bests",  # For each: the best payoff of a simulation, and the fewest plies to it.
    *("player", "has_chance"),
    ("exploration", np.float64),
    ("bound", np.float64),  # What an infinite payoff counts as.
    *((name, np.float64) for name in ("zero", "scale", "lowest_seen", "highest_seen")),
    "spread_kind",
    *((name, np.float64) for name in ("spread", "judged", "mean_payoff", "squares")),
    # Proofs.
    "proofs",  # Beside each proven node: every player's payoff, then the plies to the end.
    ("best_payoff", np.float64),  # A move that gets this needs no comparing with the others.
    *("has_priority", "rave", "players_of_moves", "marks"),
    "ending_plies",  # So near the root, a new node's moves are all tried for an ending.
    *("has_guide", "has_convolutions", "leaf_values"),
    *((name, np.float64) for name in ("prior_weight", "temperature", "value_share")),
    *playouts.FIELDS,
    *leaf_values.FIELDS,
    *("has_batch", "batch", "awaited", "first_item", "saved_trails"),
    base=paths.PATH,
)
search_at, node_at, rave_at = record_view(SEARCH), record_view(NODE), record_view(RAVE)
NO_CHILD, RAVE_SLOTS = -1, 1 << 16
FIXED_SPREAD, BY_RANGE, BY_DEVIATION = range(3)
_NODE_SIZE, _LOCK = NODE.itemsize, NODE.fields["waiting"][1]  # type: ignore[index]
_LEAST_SPREAD = 0.03
_BITS_OF_ONE, _LOG_A_BIT = 1023 << 52, math.log(2) / (1 << 52)


@inlined
def edge_at(search: Any, index: int) -> int:
    return int(search.edges + index * search.move_size)


@inlined
def totals_at(search: Any, place: int) -> Any:
    return floats(search.root_totals + place * (search.players + 1) * WORD)


@inlined
def rave_slot(search: Any, move: int) -> int:
    return paths.move_hash(search, move) & RAVE_SLOTS - 1


@inlined
def claim(search: Any, index: int) -> bool:
    return bool(not search.is_shared or take_lock(search.tree + index * _NODE_SIZE + _LOCK))


@inlined
def release(search: Any, index: int) -> None:
    if search.is_shared:
        fence()
        node_at(search.tree, index).waiting = 0


@inlined
def scaled(search: Any, payoff: float) -> float:
    return float((paths.finite(payoff, search.bound) - search.zero) * search.scale)


@inlined
def _note_at_root(search: Any, child: int) -> None:
    payoffs, place = floats(search.payoffs), child - node_at(search.tree, 0).first
    totals = totals_at(search, place)
    best, own = floats(search.root_bests + place * 2 * WORD), payoffs[search.player]
    if totals[0] == 0 or own > best[0] or (own == best[0] and search.ply < best[1]):
        best[0], best[1] = own, search.ply
    totals[0] += 1
    for player in range(search.players):
        payoff = payoffs[player]
        totals[1 + player] += paths.finite(payoff, search.bound)


@inlined
def _count_visit(node: Any) -> None:
    """A float's bits are nearly its logarithm: within 0.06, at a tenth of the cost."""
    node.visits += 1
    log = (float_bits(float(node.visits + 1)) - _BITS_OF_ONE) * _LOG_A_BIT
    node.root_log = math.sqrt(np.float32(log))


@inlined
def _note_spread(search: Any, payoff: float, is_known: bool) -> None:
    """The scale of exploration: the range of the payoffs seen, or twice their deviation.

    A proven line that is played again and again would make that 0, so it does not count.
    """
    seen = search.highest_seen - search.lowest_seen
    if search.spread_kind == BY_DEVIATION and not is_known:
        search.judged, gap = search.judged + 1, payoff - search.mean_payoff
        search.mean_payoff += gap / search.judged
        search.squares += gap * (payoff - search.mean_payoff)
    if search.spread_kind == BY_DEVIATION and seen > 0:
        search.spread = math.sqrt((4 * search.squares + 1) / (search.judged + 1) + _LEAST_SPREAD**2)
    else:
        search.spread = seen if seen > 0 and search.spread_kind == BY_RANGE else 1.0


@inlined
def back_up(search: Any, depth: int) -> None:
    """Add `payoffs` to each node of the trail, and leave them scaled."""
    payoffs, trail = floats(search.payoffs), words(search.trail)
    if depth:
        _note_at_root(search, trail[1])
    for player in range(search.players):
        payoffs[player] = scaled(search, payoffs[player])
        search.lowest_seen = min(search.lowest_seen, payoffs[player])
        search.highest_seen = max(search.highest_seen, payoffs[player])
    _note_spread(search, payoffs[search.player], node_at(search.tree, trail[depth]).is_proven != 0)
    node = node_at(search.tree, 0)
    _count_visit(node)
    for ply in range(1, depth + 1):
        payoff, node = payoffs[max(node.mover, 0)], node_at(search.tree, trail[ply])
        _count_visit(node)
        if not node.is_proven:
            share = 1.0 / node.visits
            node.mean = payoff if share == 1 else node.mean + (payoff - node.mean) * share
            if search.has_guide or search.has_batch:
                share /= 1 + share
            node.uncertainty = math.sqrt(np.float32(share))
