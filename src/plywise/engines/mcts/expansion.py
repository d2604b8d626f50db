"""Giving a node its children, with all that is known of them before they are tried."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.mcts import nodes, proofs
from plywise.engines.mcts.nodes import edge_at, node_at, rave_at
from plywise.engines.networks import guide_kernel
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers
from plywise.runtime.kernels import add_shared, fence, floats, inlined, routine

_UNTRIED, _FIRST_PLAY_REDUCTION = 1e5, 0.1


@inlined
def _room_for(search: Any, count: int) -> int:
    """The index of the first of so many new nodes, or 0 if they do not fit."""
    first = search.tree_size
    if count > search.tree_room - first:
        return 0
    if search.is_shared:
        first = add_shared(search.shared_size, count)
    search.tree_size = min(first + count, search.tree_room)
    return int(first) if first + count <= search.tree_room else 0


@inlined
def _lay_out(search: Any, first: int, count: int, mover: int) -> None:
    """From the moves on the stack. A player's come in random order."""
    for index in range(count):
        child = node_at(search.tree, first + index)
        child.mean, child.visits, child.uncertainty, child.root_log = _UNTRIED, 0, 1.0, 0.0
        child.count = child.waiting = child.is_proven = 0
        child.prior = floats(search.odds)[index] if mover < 0 else 0.0
        place = index if mover < 0 else random_numbers.below(search, index + 1)
        paths.copy_move(search, edge_at(search, first + index), edge_at(search, first + place))
        paths.copy_move(search, edge_at(search, first + place), paths.move_at(search, index))
    for index in range(first, first + count if search.has_rave else 0):
        rave = rave_at(search.rave, index)
        rave.total, rave.visits, rave.slot = 0, 0, nodes.rave_slot(search, edge_at(search, index))


@routine
def _ask_game(search: Any, first: int, count: int, ply: int) -> None:
    """Its priorities are the priors, scaled to run from 0 to 1."""
    priorities, lowest, highest = floats(search.odds), np.inf, -np.inf
    for index in range(count if search.has_priority else 0):
        move = edge_at(search, first + index)
        given = rule.move_priority(search.rules, paths.about(search, ply, move))
        priorities[index] = given = min(max(given, -1e300), 1e300)
        lowest, highest = min(lowest, given), max(highest, given)
    for index in range(count):
        share = (priorities[index] - lowest) / (highest - lowest) if highest > lowest else 0.5
        node_at(search.tree, first + index).prior = share


@routine
def set_priors(search: Any, first: int, count: int, value: float) -> None:
    """From `odds`. An untried move starts a little below its position, so not all must be tried."""
    first_play = nodes.scaled(search, value) - _FIRST_PLAY_REDUCTION * search.spread
    for place in range(count):
        child = node_at(search.tree, first + place)
        child.prior = floats(search.odds)[place]
        child.mean = child.mean if child.is_proven else first_play


@inlined
def _add_children(search: Any, node: Any, ply: int) -> None:
    count = paths.list_moves(search, ply, 0)
    mover = paths.to_move(search, ply) if count else 0
    if mover < 0:
        if not search.has_chance:
            paths.fail(search, paths.SURPRISE)
        count = paths.list_chances(search, ply, 0)
    first = _room_for(search, count) if count and not paths.failed(search) else 0
    if first == 0:
        return
    _lay_out(search, first, count, mover)
    if mover >= 0 and search.has_guide:
        if count > 1:
            state, moves = paths.state_at(search, ply), edge_at(search, first)
            value = guide_kernel.weigh_moves(search, state, mover, moves, count)
            set_priors(search, first, count, value)
    elif mover >= 0 and (search.has_priority or search.has_rave):
        _ask_game(search, first, count, ply)
    if not paths.failed(search):
        node.first, node.mover = first, mover
        fence()
        node.count = count


@routine
def expand(search: Any, index: int, ply: int) -> None:
    """It stays a leaf if the game is over, the tree is full, or another thread is at work on it."""
    node = node_at(search.tree, index)
    if not nodes.claim(search, index):
        return
    if node.count == 0:
        _add_children(search, node, ply)
    nodes.release(search, index)
    if node.count and node.mover >= 0 and search.proofs and ply < search.ending_plies:
        proofs.find_endings(search, node, ply)
