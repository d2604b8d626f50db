"""PUCT: gather a batch of leaves for the network, then take in its answers.

A descent that awaits an answer counts as a loss meanwhile, which sends the next one elsewhere.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.mcts import nodes
from plywise.engines.mcts.nodes import edge_at, node_at
from plywise.engines.run import batch_kernel
from plywise.engines.run import path as paths
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import floats, inlined, kernel, routine, words

_MOST_ENDINGS = 4096
"""Descents that need no network, before the batch is handed over as it is."""


@inlined
def _saved_trail(search: Any, item: int) -> Any:
    """The trail's nodes, and at the very end its depth."""
    return words(search.batch_trails + item * (search.max_ply + 2) * WORD)


@inlined
def _select(search: Any, node: Any) -> int:
    exploration = search.exploration * math.sqrt(node.visits + node.waiting)
    best, best_bound = int(node.first), -np.inf
    for index in range(node.first, node.first + node.count):
        child = node_at(search.tree, index)
        known = max(child.visits, 1)
        bound = child.mean * known / (known + child.waiting)
        bound += (
            exploration * child.prior / (1 + child.visits + child.waiting) * (not child.is_proven)
        )
        if bound > best_bound:
            best, best_bound = index, bound
    return best


@routine
def _ask(search: Any, ply: int) -> None:
    """Add the position to the batch."""
    mover = nodes.mover_at(search, ply)
    count = paths.list_moves(search, ply, 0)
    trail = _saved_trail(search, search.batch_count)
    if not batch_kernel.ask(search, ply, max(mover, 0), count):
        return
    for at in range(ply + 1):
        trail[at] = words(search.trail)[at]
        node_at(search.tree, trail[at]).waiting += 1
    trail[search.max_ply + 1] = ply


@routine
def _descend(search: Any) -> bool:
    """False if it reached a leaf that is in the batch already."""
    nodes.start_descent(search)
    ply, node, trail = search.ply, node_at(search.tree, 0), words(search.trail)
    while not paths.failed(search):
        if node.is_proven:
            nodes.recall_proof(search, trail[ply])
            break
        if ply == search.max_ply:
            paths.call_it_a_draw(search)
            break
        if node.count == 0:
            is_drawn = paths.is_drawn(search, ply)
            if not is_drawn and nodes.expand(search, node, ply):
                if node.count == 0 or node.mover >= 0:
                    _ask(search, ply)
                    return True
                continue
            if is_drawn:
                paths.call_it_a_draw(search)
            else:
                paths.read_payoffs(search, ply)
            if not paths.failed(search):
                nodes.note_ending(search, trail[ply], node_at(search.tree, trail[ply - 1]).mover)
                nodes.spread_proofs(search, ply)
            break
        if node.mover >= 0 and node.visits == 0:
            return False
        trail[ply + 1] = nodes.draw_child(search, node) if node.mover < 0 else _select(search, node)
        paths.advance(search, ply, edge_at(search, trail[ply + 1]))
        ply, node = ply + 1, node_at(search.tree, trail[ply + 1])
    if not paths.failed(search):
        nodes.back_up(search, ply)
        search.nodes += 1
    return True


@routine
def _take_answer(search: Any, item: int) -> None:
    """An untried move starts from the value of the position before it."""
    trail = _saved_trail(search, item)
    depth = search.ply = trail[search.max_ply + 1]
    for player in range(search.players):
        floats(search.payoffs)[player] = floats(search.batch_values)[item * search.players + player]
    for at in range(depth + 1):
        words(search.trail)[at] = trail[at]
        node_at(search.tree, trail[at]).waiting -= 1
    node = node_at(search.tree, trail[depth])
    for index in range(node.first, node.first + node.count):
        child = node_at(search.tree, index)
        child.prior = batch_kernel.prior_of(search, item, edge_at(search, index))
        child.mean = nodes.scaled(search, floats(search.payoffs)[node.mover])
    nodes.back_up(search, depth)
    search.nodes += depth > 0  # The root's own evaluation visits no move.


@kernel("PUCT")
def exchange(address: int, gathers: int) -> int:
    """Take in the answers to the last batch. With `gathers`, then fill the next."""
    search = nodes.search_at(address, 0)
    for item in range(search.batch_count):
        _take_answer(search, item)
    search.batch_count = 0
    for _ in range(_MOST_ENDINGS * gathers):
        is_full = search.batch_count >= min(search.batch_room, search.node_limit - search.nodes)
        if (
            is_full
            or node_at(search.tree, 0).is_proven
            or paths.failed(search)
            or not _descend(search)
        ):
            break
    return 0
