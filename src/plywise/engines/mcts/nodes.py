"""The tree that every Monte Carlo kernel grows: its nodes, its statistics and its proofs.

Means are scaled so that the profiled games' payoffs run from 0 to 1. It is a tree and not a graph,
so a value that depends on the path, as repetition makes it, stays on that path.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.run import batch_kernel
from plywise.engines.run import path as paths
from plywise.engines.search import leaf_values, playouts
from plywise.runtime import random_numbers
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import (
    float_bits,
    floats,
    inlined,
    record_type,
    record_view,
    routine,
    words,
)

NODE = record_type(
    ("mean", np.float64),  # For the player who moved here.
    "visits",
    ("uncertainty", np.float32),  # One over the root of its visits.
    ("root_log", np.float32),  # The root of their logarithm. Selection need not wait for it.
    ("prior", np.float32),  # After a chance turn, the probability.
    ("first", np.int32),  # Its children are neighbours. A move lies at its node's index in `edges`.
    ("count", np.int32),
    ("waiting", np.int16),  # The descents through it that await the network.
    ("mover", np.int8),
    ("is_proven", np.int8),
)
RAVE = record_type(("total", np.float32), ("visits", np.float32), ("slot", np.int32))
"""Beside each node: how its move did when it was played later on, and the move's hash."""
SEARCH = record_type(
    *("tree", "edges", "tree_size", "tree_room"),
    "root_state",
    "trail",  # The node at each ply of the descent.
    "root_totals",  # For each move of the root: the simulations, then every player's payoffs.
    "root_bests",  # For each: the best payoff of a simulation, and the fewest plies to it.
    *("player", "has_chance"),
    ("exploration", np.float64),
    ("bound", np.float64),  # What an infinite payoff counts as.
    *((name, np.float64) for name in ("zero", "scale", "lowest_seen", "highest_seen")),
    "goes_by_deviation",
    *((name, np.float64) for name in ("spread", "judged", "mean_payoff", "squares")),
    # Proofs.
    "proofs",  # Beside each proven node: every player's payoff, then the plies to the end.
    ("best_payoff", np.float64),  # A move that gets this needs no comparing with the others.
    *("has_priority", "rave", "players_of_moves", "marks", "batch_trails"),
    *("finds_endings", "has_guide", "leaf_values"),
    *((name, np.float64) for name in ("prior_weight", "value_share")),
    *playouts.FIELDS,
    *leaf_values.FIELDS,
    *batch_kernel.FIELDS,
    base=paths.PATH,
)
search_at, node_at, rave_at = record_view(SEARCH), record_view(NODE), record_view(RAVE)
UNTRIED = 1e5
"""The mean of a move before its first visit."""
_LEAST_SPREAD = 0.03
_BITS_OF_ONE, _LOG_A_BIT = 1023 << 52, math.log(2) / (1 << 52)


@inlined
def edge_at(search: Any, index: int) -> int:
    return int(search.edges + index * search.move_size)


@inlined
def proof_at(search: Any, index: int) -> Any:
    return floats(search.proofs + index * (search.players + 1) * WORD)


@inlined
def scaled(search: Any, payoff: float) -> float:
    return float((paths.finite(payoff, search.bound) - search.zero) * search.scale)


@inlined
def start_descent(search: Any) -> None:
    search.ply = words(search.trail)[0] = 0
    search.simulation += 1
    paths.copy_state(search, search.states, search.root_state)


@inlined
def mover_at(search: Any, ply: int) -> int:
    mover = paths.to_move(search, ply)
    if mover < 0 and not search.has_chance:
        paths.fail(search, paths.SURPRISE)
    return int(mover)


@routine
def expand(search: Any, node: Any, ply: int) -> int:
    """Gives the number of moves. The node gets children for them, in random order, if they fit."""
    count = paths.list_moves(search, ply, 0)
    mover = mover_at(search, ply) if count else 0
    if mover < 0:
        count = paths.list_chances(search, ply, 0)
    if paths.failed(search):
        return 0
    first = search.tree_size
    if count > search.tree_room - first:
        return int(count)
    node.first, node.count, node.mover = first, count, mover
    search.tree_size += count
    for index in range(count):
        child = node_at(search.tree, first + index)
        child.mean, child.visits, child.uncertainty, child.root_log = UNTRIED, 0, 1.0, 0.0
        child.count = child.waiting = child.is_proven = 0
        child.prior = floats(search.odds)[index] if mover < 0 else 0.0
        place = index if mover < 0 else random_numbers.below(search, index + 1)
        paths.copy_move(search, edge_at(search, first + index), edge_at(search, first + place))
        paths.copy_move(search, edge_at(search, first + place), paths.move_at(search, index))
    return int(count)


@routine
def draw_child(search: Any, node: Any) -> int:
    chosen, left = int(node.first), random_numbers.fraction(search)
    for index in range(node.first, node.first + node.count):
        odds = node_at(search.tree, index).prior
        chosen = index if odds > 0 else chosen
        left -= odds
        if left <= 0:
            break
    return chosen


@inlined
def _note_at_root(search: Any, child: int) -> None:
    payoffs, place = floats(search.payoffs), child - node_at(search.tree, 0).first
    totals = floats(search.root_totals + place * (search.players + 1) * WORD)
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
    if search.goes_by_deviation and not is_known:
        search.judged, gap = search.judged + 1, payoff - search.mean_payoff
        search.mean_payoff += gap / search.judged
        search.squares += gap * (payoff - search.mean_payoff)
    if search.goes_by_deviation and seen > 0:
        search.spread = math.sqrt((4 * search.squares + 1) / (search.judged + 1) + _LEAST_SPREAD**2)
    else:
        search.spread = seen if seen > 0 else 1.0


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
            node.mean = payoff if node.visits == 1 else node.mean + (payoff - node.mean) * share
            node.uncertainty = math.sqrt(np.float32(share))


@inlined
def _mark_proven(search: Any, index: int, parent_mover: int) -> None:
    node = node_at(search.tree, index)
    node.is_proven, node.uncertainty = 1, 0.0
    node.mean = scaled(search, proof_at(search, index)[max(parent_mover, 0)])


@routine
def note_ending(search: Any, index: int, parent_mover: int) -> None:
    """The node is an ending, whose payoffs were just read."""
    for player in range(search.players):
        proof_at(search, index)[player] = floats(search.payoffs)[player]
    proof_at(search, index)[search.players] = 0
    _mark_proven(search, index, parent_mover)


@inlined
def recall_proof(search: Any, index: int) -> None:
    for player in range(search.players):
        floats(search.payoffs)[player] = proof_at(search, index)[player]
    search.ply += int(proof_at(search, index)[search.players])


@routine
def _prove_choice(search: Any, node: Any, proof: Any) -> bool:
    best, is_complete = -1, True
    for index in range(node.first, node.first + node.count):
        if not node_at(search.tree, index).is_proven:
            is_complete = False
        elif best < 0 or _is_better(search, node.mover, index, best):
            best = index
    enough = max(search.best_payoff, search.highest_payoff)
    if best < 0 or not (is_complete or proof_at(search, best)[node.mover] >= enough):
        return False
    for place in range(search.players + 1):
        proof[place] = proof_at(search, best)[place]
    proof[search.players] += 1
    return True


@inlined
def _is_better(search: Any, mover: int, index: int, rival: int) -> bool:
    """Of equal payoffs a win is better sooner, and a loss later."""
    own, other, plies = proof_at(search, index), proof_at(search, rival), search.players
    if own[mover] != other[mover]:
        return bool(own[mover] > other[mover])
    is_loss = search.players > 1 and own[mover] < search.draw_utility
    return bool(own[plies] > other[plies] if is_loss else own[plies] < other[plies])


@routine
def spread_proofs(search: Any, depth: int) -> None:
    """Go up the trail from this ply, for as long as a node's children settle it.

    Proofs stop at a chance turn.
    """
    trail = words(search.trail)
    for ply in range(depth, -1, -1):
        node = node_at(search.tree, trail[ply])
        if not node.is_proven:
            if node.mover < 0 or not _prove_choice(search, node, proof_at(search, trail[ply])):
                return
            _mark_proven(search, trail[ply], node_at(search.tree, trail[max(ply - 1, 0)]).mover)
