"""Simulations: select a leaf, expand it, find its value, and back that up.

Each step has its variants, which the record's fields choose. With none of them this is plain UCT.
"""

from __future__ import annotations

from typing import Any

from plywise.engines.mcts import batched_leaves, expansion, nodes, proofs, selection
from plywise.engines.mcts.nodes import edge_at, node_at, rave_at
from plywise.engines.networks import guide_kernel
from plywise.engines.run import move_numbers
from plywise.engines.run import path as paths
from plywise.engines.search import averages, leaf_values, playouts
from plywise.runtime.kernels import (
    fence,
    floats,
    inlined,
    kernel,
    no_literal,
    prefetch,
    routine,
    words,
)
from plywise.support.limits import MAX_PLAYERS

_CACHE_LINE, _NODE_SIZE = 64, nodes.NODE.itemsize
_PLAYOUT_EVERY = 8
"""Where an evaluation stands alone, these playouts go on checking it."""
_CROWDED_VISITS = 16
"""Once the tree is half full, a node needs this many visits to get children."""


@routine
def _update_rave(search: Any, depth: int, end: int) -> None:
    """Going back from the end, the first to play each move overwrites the later ones."""
    played_by, stamp = words(search.players_of_moves), search.simulation * MAX_PLAYERS
    for ply in range(end - 1, -1, -1):
        node = node_at(search.tree, words(search.trail)[min(ply, depth)])
        mover = words(search.movers)[ply]
        if mover < 0:
            continue
        played_by[nodes.rave_slot(search, search.line + ply * search.move_size)] = stamp + mover
        payoff = floats(search.payoffs)[mover]
        for index in range(node.first, node.first + node.count if ply < depth else 0):
            rave = rave_at(search.rave, index)
            counts = played_by[rave.slot] == stamp + mover
            rave.visits += counts
            rave.total += counts * payoff


@inlined
def _is_ripe(search: Any, node: Any) -> bool:
    """A batch gives priors along with a leaf's value, so then a node gets children at once."""
    wanted = 1 if 2 * search.tree_size < search.tree_room else _CROWDED_VISITS
    return bool(node.waiting == 0 if search.has_batch else node.visits >= wanted)


@inlined
def _descend(search: Any) -> int:
    """Gives the ply of the leaf."""
    ply = search.ply = index = words(search.trail)[0] = no_literal(0)
    node, search.simulation = node_at(search.tree, 0), search.simulation + 1
    paths.copy_state(search, search.states, search.root_state)
    while not paths.failed(search) and ply < search.max_ply and not node.is_proven:
        if node.count == 0 and (ply == 0 or _is_ripe(search, node)):
            if not paths.is_drawn(search, ply):
                expansion.expand(search, index, ply)
        if node.count == 0 or node.is_proven or paths.failed(search):
            break
        fence()
        is_unvalued = search.has_batch and node.visits == 0 and node.mover >= 0
        if is_unvalued or search.first_choice == nodes.NO_CHILD:
            break
        is_given = ply == 0 and search.first_choice
        index = search.first_choice if is_given else selection.select(search, node)
        words(search.trail)[ply + 1], words(search.movers)[ply] = index, node.mover
        node = node_at(search.tree, index)
        if search.is_shared and node.visits == 0 and not node.is_proven:
            node.mean = 0  # A virtual loss, until its first visit is backed up.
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
        if search.simulation % _PLAYOUT_EVERY and leaf_values.stand_alone(search):
            return -1
    end = playouts.play_out(search, depth)
    if search.fits and end > depth and not paths.failed(search):
        leaf_values.blend(search)
    return end


@kernel("Monte Carlo")
def simulate(address: int, simulations: int) -> int:
    """With a batch, it first takes the answers to the last, and returns when the next is due."""
    search = nodes.search_at(address, 0)
    root, trail = node_at(search.tree, 0), words(search.trail)
    if search.has_guide or search.has_batch:
        move_numbers.index_moves(search)
    if search.has_batch:
        batched_leaves.take_answers(search)
    for _ in range(simulations):
        is_due = search.has_batch and batched_leaves.is_due(search)
        if is_due or root.is_proven or not paths.count_node(search):
            return 0
        end = depth = _descend(search)
        if root.count == 0:
            paths.fail(search, paths.MOVES_FULL)
        if node_at(search.tree, trail[depth]).is_proven:
            proofs.recall(search, depth)
        elif search.has_batch and batched_leaves.is_open(search, depth):
            search.nodes -= 1  # It counts once it is answered.
            if batched_leaves.ask(search, depth):
                continue
            return 0
        else:
            end = _judge(search, depth)
            if search.proofs and end == depth < search.max_ply and not paths.failed(search):
                parent = node_at(search.tree, trail[depth - 1])
                proofs.note_ending(search, trail[depth], parent.mover)
                proofs.spread(search, depth)
        if paths.failed(search):
            search.nodes -= 1
            return 0
        nodes.back_up(search, depth)
        if search.has_rave:
            _update_rave(search, depth, max(end, depth))
        if search.has_averages:
            averages.learn(search, no_literal(0), end)
    return 0
