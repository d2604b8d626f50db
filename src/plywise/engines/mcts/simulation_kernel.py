"""Simulations: descend by upper confidence bounds, add one level, judge it, and back up.

With no `proofs`, `rave`, priors, averages, policy or estimates this is plain UCT.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.mcts import nodes
from plywise.engines.mcts.nodes import edge_at, node_at, rave_at
from plywise.engines.networks import guide_kernel
from plywise.engines.run import move_numbers
from plywise.engines.run import path as paths
from plywise.engines.search import averages, leaf_values, playouts
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import (
    bits_float,
    float_bits,
    floats,
    inlined,
    kernel,
    no_literal,
    prefetch,
    routine,
    words,
)
from plywise.support.limits import MAX_MOVES, MAX_PLAYERS

RAVE_SLOTS = 1 << 16
_RAVE_EQUIVALENCE = 2000.0
"""At about this many visits, a move's own mean counts as much as its mean when played later."""
_PRIOR_VISITS, _FIRST_PLAY_REDUCTION = 12.0, 0.1
_CACHE_LINE, _NODE_SIZE = 64, nodes.NODE.itemsize
_PLACE_MASK = MAX_MOVES - 1
_CROWDED_VISITS = 16
"""Once the tree is half full, a node needs this many visits to get children."""


@inlined
def _exploration_at(search: Any, node: Any) -> float:
    """UCB's c * sqrt(ln N), on the scale of the payoffs seen."""
    return np.float32(search.exploration * search.spread) * node.root_log  # type: ignore[no-any-return]


@inlined
def _bias_at(search: Any, node: Any) -> Any:
    """What a prior is worth at a move's first visit. A network's grows as in PUCT."""
    return np.float32(
        search.prior_weight * search.spread * math.sqrt(node.visits + 1) if search.has_guide else 1
    )


@inlined
def _tagged(bound: float, place: int) -> float:
    """With a child's place in its lowest bits, so that finding the greatest needs no branch."""
    return float(bits_float(float_bits(bound) & ~_PLACE_MASK | place))


@inlined
def _select(search: Any, node: Any) -> int:
    """UCB1, with progressive bias: a prior that fades with the move's visits."""
    exploration, bias, best = _exploration_at(search, node), _bias_at(search, node), -np.inf
    for place in range(node.count):
        child = node_at(search.tree, node.first + place)
        bonus = child.uncertainty * (exploration + bias * child.prior * child.uncertainty)
        best = max(best, _tagged(child.mean + bonus, place))
    return int(node.first + (float_bits(best) & _PLACE_MASK))


@routine
def _select_with_rave(search: Any, node: Any) -> int:
    """Gelly and Silver's blend. A prior counts as a few visits, so not every move must be tried."""
    exploration, best = _exploration_at(search, node), -np.inf
    bias = _bias_at(search, node) * search.has_guide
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
            + bias * child.prior * child.uncertainty * child.uncertainty
        )
        best = max(best, _tagged(bound, index - node.first))
    return int(node.first + (float_bits(best) & _PLACE_MASK))


@routine
def _set_priors(search: Any, node: Any, ply: int) -> None:
    """The game's priorities, scaled to run from 0 to 1."""
    priorities, lowest, highest = floats(search.odds), np.inf, -np.inf
    for index in range(node.count if search.has_priority else 0):
        move = edge_at(search, node.first + index)
        given = rule.move_priority(search.rules, paths.about(search, ply, move))
        priorities[index] = given = min(max(given, -1e300), 1e300)
        lowest, highest = min(lowest, given), max(highest, given)
    for index in range(node.count):
        share = (priorities[index] - lowest) / (highest - lowest) if highest > lowest else 0.5
        node_at(search.tree, node.first + index).prior = share


@routine
def _ask_guide(search: Any, node: Any, ply: int) -> None:
    """An untried move starts a little below its position, so that not every one must be tried."""
    state, moves = paths.state_at(search, ply), edge_at(search, node.first)
    value = guide_kernel.weigh_moves(search, state, node.mover, moves, node.count)
    first_play = nodes.scaled(search, value) - _FIRST_PLAY_REDUCTION * search.spread
    for place in range(node.count):
        child = node_at(search.tree, node.first + place)
        child.prior, child.mean = floats(search.odds)[place], first_play


@inlined
def _rave_slot(search: Any, move: int) -> int:
    return paths.move_hash(search, move) & RAVE_SLOTS - 1


@routine
def _find_endings(search: Any, node: Any, ply: int) -> None:
    """Prove the moves that end the game, before any is tried."""
    for index in range(node.first, node.first + node.count):
        if rule.stop_requested(search.rules):
            return
        paths.advance(search, ply, edge_at(search, index))
        if paths.is_over(search, ply + 1):
            paths.read_payoffs(search, ply + 1)
            if not paths.failed(search):
                nodes.note_ending(search, index, node.mover)
    if not paths.failed(search):
        search.ply = ply
        nodes.spread_proofs(search, ply)


@routine
def _inform(search: Any, node: Any, ply: int) -> None:
    """Give new children what is known of them."""
    for index in range(node.first, node.first + node.count if search.has_rave else 0):
        rave = rave_at(search.rave, index)
        rave.total, rave.visits, rave.slot = 0, 0, _rave_slot(search, edge_at(search, index))
    if node.mover >= 0 and search.has_guide:
        if node.count > 1:
            _ask_guide(search, node, ply)
    elif node.mover >= 0 and (search.has_priority or search.has_rave):
        _set_priors(search, node, ply)
    if node.mover >= 0 and search.proofs and (search.finds_endings or ply < 2):
        _find_endings(search, node, ply)


@routine
def _update_rave(search: Any, depth: int, end: int) -> None:
    """Going back from the end, the first to play each move overwrites the later ones."""
    played_by, stamp = words(search.players_of_moves), search.simulation * MAX_PLAYERS
    for ply in range(end - 1, -1, -1):
        node = node_at(search.tree, words(search.trail)[min(ply, depth)])
        mover = words(search.movers)[ply]
        if mover < 0:
            continue
        played_by[_rave_slot(search, search.line + ply * search.move_size)] = stamp + mover
        payoff = floats(search.payoffs)[mover]
        for index in range(node.first, node.first + node.count if ply < depth else 0):
            rave = rave_at(search.rave, index)
            counts = played_by[rave.slot] == stamp + mover
            rave.visits += counts
            rave.total += counts * payoff


@inlined
def _descend(search: Any) -> int:
    """Gives the ply of the leaf."""
    nodes.start_descent(search)
    ply, node = search.ply, node_at(search.tree, 0)
    ripe = 1 if 2 * search.tree_size < search.tree_room else _CROWDED_VISITS
    while not paths.failed(search) and ply < search.max_ply and not node.is_proven:
        if (
            node.count == 0
            and (node.visits >= ripe or ply == 0)
            and not paths.is_drawn(search, ply)
        ):
            nodes.expand(search, node, ply)
            if node.count and (search.proofs or search.has_rave):
                _inform(search, node, ply)
        if node.count == 0 or node.is_proven or paths.failed(search):
            break
        if node.mover < 0:
            index = nodes.draw_child(search, node)
        else:
            index = _select_with_rave(search, node) if search.has_rave else _select(search, node)
        words(search.trail)[ply + 1], words(search.movers)[ply] = index, node.mover
        node = node_at(search.tree, index)
        for line in range(4):
            prefetch(search.tree + node.first * _NODE_SIZE + line * _CACHE_LINE)
        prefetch(edge_at(search, node.first))
        paths.advance(search, ply, edge_at(search, index))
        ply += 1
        if search.repetition:
            playouts.may_repeat(search, ply)
    return int(ply)


@inlined
def _past_draws(search: Any, start: int) -> int:
    """A move that is half played has no estimate. Gives the ply reached."""
    ply = start
    while ply < search.max_ply and paths.is_drawing(search, paths.state_at(search, ply)):
        words(search.movers)[ply] = -1
        paths.advance(search, ply, paths.random_outcome(search, ply, 0))
        ply += 1
    return ply


@routine
def _judge_by_guide(search: Any, depth: int) -> int:
    """As `play_out`, but it gives -1 for an estimate that took no move."""
    ply, share = _past_draws(search, depth), search.value_share
    if share == 0 or paths.is_drawn(search, ply) or paths.is_finished(search, ply, 0):
        return playouts.play_out(search, ply)
    payoffs, values = floats(search.payoffs), floats(search.leaf_values)
    guide_kernel.value_seats(search, ply, search.leaf_values)
    end = playouts.play_out(search, ply) if share < 1 else ply
    for player in range(search.players):
        played = paths.finite(payoffs[player], search.bound) if share < 1 else 0.0
        payoffs[player] = share * values[player] + (1 - share) * played
    return end if end > depth else -1


@inlined
def _judge(search: Any, depth: int) -> int:
    """Put a leaf's value in `payoffs`. Gives the length of the line, or -1."""
    if search.has_guide:
        return _judge_by_guide(search, depth)
    if search.fits:
        leaf_values.estimate(search, depth)
    end = playouts.play_out(search, depth)
    if search.fits and end > depth and not paths.failed(search):
        leaf_values.blend(search)
    return end


@kernel("Monte Carlo")
def simulate(address: int, simulations: int) -> int:
    search = nodes.search_at(address, 0)
    root, trail = node_at(search.tree, 0), words(search.trail)
    if search.has_guide:
        move_numbers.index_moves(search)
    for _ in range(simulations):
        if root.is_proven or not paths.count_node(search):
            return 0
        end = depth = _descend(search)
        if root.count == 0:
            paths.fail(search, paths.MOVES_FULL)
        if node_at(search.tree, trail[depth]).is_proven:
            nodes.recall_proof(search, trail[depth])
        else:
            end = _judge(search, depth)
            if search.proofs and end == depth < search.max_ply and not paths.failed(search):
                nodes.note_ending(
                    search, trail[depth], node_at(search.tree, trail[depth - 1]).mover
                )
                nodes.spread_proofs(search, depth)
        if paths.failed(search):
            search.nodes -= 1
            return 0
        nodes.back_up(search, depth)
        if search.has_rave:
            _update_rave(search, depth, max(end, depth))
        if search.has_averages:
            averages.learn(search, no_literal(0), end)
    return 0
