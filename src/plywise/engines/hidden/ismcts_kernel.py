"""Information-set MCTS. Each simulation plays one sampled world to its end.

A node is all that its mover has seen and done since the root, so nobody's choice depends on what is
hidden from them, and choices that are made at once stay so. Each player gains a node a simulation.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import (
    floats,
    inlined,
    int32s,
    kernel,
    no_literal,
    record_type,
    record_view,
    routine,
    words,
)
from plywise.support.limits import RANDOM_BITS

SEARCH = record_type(
    *("player", "random", "has_policy", "key"),
    *(("exploration", np.float64), ("bound", np.float64)),
    *("pool", "pool_count", "world"),
    *("buckets", "tree", "tree_size", "edges", "edge_moves", "edge_count", "edge_room"),
    "trails",  # For each player, a hash of what they know, or `_LEFT`.
    *("choices", "choice_count"),
    "root_totals",  # Each player's payoffs, after each move of the root.
    *("root_sign", "is_telltale"),  # The root's mover and moves, and whether some world's differed.
    *(("samples", np.float64), ("mean", np.float64), ("squares", np.float64)),  # Of the payoffs.
    base=paths.PATH,
)
NODE = record_type("key", "next", "first", "count", "visits")
EDGE = record_type("visits", ("total", np.float64))
CHOICE = record_type("node", "edge", "mover")
_search_at, _node_at = record_view(SEARCH), record_view(NODE)
_edge_at, _choice_at = record_view(EDGE), record_view(CHOICE)
BUCKETS, ROOT = 1 << 18, 1
_LEFT, _NO_NODE = 0, 0


@inlined
def _mixed(known: int, news: int) -> int:
    mixed = (known ^ known >> RANDOM_BITS) * paths.SPREAD + news
    return (mixed ^ mixed >> RANDOM_BITS) * paths.SPREAD | 1


@inlined
def _with_move(search: Any, known: int, move: int) -> int:
    for at in range(search.move_size // WORD):
        known = _mixed(known, words(move)[at])
    return known


@inlined
def _edge_move(search: Any, edge: int) -> int:
    return int(search.edge_moves + edge * search.move_size)


@routine
def _sign_of(search: Any, mover: int, count: int) -> int:
    """The same for the same moves in any order."""
    sign = mover
    for index in range(count):
        sign += _with_move(search, count, paths.move_at(search, index))
    return sign


@routine
def _node_for(search: Any, key: int, count: int) -> int:
    """A new one takes the moves on the stack."""
    buckets, bucket = int32s(search.buckets), key >> RANDOM_BITS & BUCKETS - 1
    number = np.int64(buckets[bucket])
    while number != _NO_NODE and _node_at(search.tree, number).key != key:
        number = _node_at(search.tree, number).next
    if number != _NO_NODE or search.edge_count + count > search.edge_room:
        return int(number)
    search.tree_size += 1
    node = _node_at(search.tree, search.tree_size)
    node.key, node.next, node.first, node.count = key, buckets[bucket], search.edge_count, count
    for index in range(count):
        paths.copy_move(
            search, _edge_move(search, node.first + index), paths.move_at(search, index)
        )
    buckets[bucket], search.edge_count = search.tree_size, search.edge_count + count
    return int(search.tree_size)


@routine
def _select(search: Any, node: Any) -> int:
    """UCB1, on the scale of the payoffs' own spread. Untried moves come first, in random order."""
    spread = 2 * math.sqrt(search.squares / search.samples) if search.squares > 0 else 1.0
    exploration = search.exploration * spread * math.sqrt(math.log(node.visits + 1))
    best, highest, place = node.first, -np.inf, random_numbers.below(search, node.count)
    for _ in range(node.count):
        place = place + 1 if place + 1 < node.count else 0
        edge = _edge_at(search.edges, node.first + place)
        if edge.visits == 0:
            return int(node.first + place)
        bound = edge.total / edge.visits + exploration / math.sqrt(edge.visits)
        if bound > highest:
            best, highest = node.first + place, bound
    return int(best)


@routine
def _choose_in_tree(search: Any, ply: int, mover: int, count: int) -> int:
    trails = words(search.trails)
    known = 1 if ply == 0 else trails[mover]  # Every world has the one root.
    number = _node_for(search, _mixed(known, _sign_of(search, mover, count)), count)
    if number == _NO_NODE:
        trails[mover] = _LEFT
        return paths.move_at(search, random_numbers.below(search, count))
    node, choice = _node_at(search.tree, number), _choice_at(search.choices, search.choice_count)
    choice.node, choice.edge, choice.mover = number, _select(search, node), mover
    search.choice_count += 1
    move = _edge_move(search, choice.edge)
    trails[mover] = _with_move(search, trails[mover], move) if node.visits else _LEFT
    return move


@inlined
def _look_around(search: Any, state: int) -> None:
    trails = words(search.trails)
    for player in range(search.players):
        if trails[player] != _LEFT:
            rule.observe(search.rules, (state, player, search.key))
            trails[player] = _mixed(trails[player], words(search.key)[0])


@routine
def _next_move(search: Any, ply: int, is_in_trees: bool) -> int:
    """Its address, or 0 at the end of the game."""
    state, first = paths.state_at(search, ply), no_literal(0)
    if search.has_policy and not is_in_trees:
        answer = rule.playout_move(search.rules, (state, search.moves, random_numbers.bits(search)))
        if answer >= 0:
            return int(search.moves * answer)
    count = paths.list_moves(search, ply, first)
    mover = paths.to_move(search, ply) if count else 0
    if ply == 0 and not paths.failed(search):
        sign = _sign_of(search, mover, count if mover >= 0 else first)
        search.is_telltale = count == 0 or (search.root_sign != 0 and search.root_sign != sign)
        search.root_sign = sign
    if count == 0 or search.is_telltale or paths.failed(search):
        return 0
    if mover < 0:
        count = paths.list_chances(search, ply, first)
        return paths.move_at(search, random_numbers.weighted(search, search.odds, count))
    if is_in_trees and count > (ply > 0) and words(search.trails)[mover] != _LEFT:
        return _choose_in_tree(search, ply, mover, count)
    return paths.move_at(search, random_numbers.below(search, count))


@routine
def _back_up(search: Any, is_root_a_choice: bool) -> None:
    payoffs = floats(search.payoffs)
    row = _choice_at(search.choices, 0).edge if is_root_a_choice else 0
    for player in range(search.players):
        payoffs[player] = payoff = paths.finite(payoffs[player], search.bound)
        floats(search.root_totals)[row * search.players + player] += payoff
        search.samples, gap = search.samples + 1, payoff - search.mean
        search.mean += gap / search.samples
        search.squares += gap * (payoff - search.mean)
    for index in range(search.choice_count):
        choice = _choice_at(search.choices, index)
        edge = _edge_at(search.edges, choice.edge)
        edge.visits, edge.total = edge.visits + 1, edge.total + payoffs[choice.mover]
        _node_at(search.tree, choice.node).visits += 1


@routine
def _simulate(search: Any) -> None:
    world, trails = search.pool + search.world * search.state_size, words(search.trails)
    paths.copy_state(search, search.states, world)
    for player in range(search.players):
        trails[player] = 1
    search.ply = search.choice_count = 0
    ply, tree_plies, is_root_a_choice = search.ply, search.max_ply, False
    while ply < search.max_ply and not rule.stop_requested(search.rules):
        if ply < tree_plies:
            _look_around(search, paths.state_at(search, ply))
        move = _next_move(search, ply, ply < tree_plies)
        if move == 0 or paths.failed(search):
            break
        is_root_a_choice |= ply == 0 and search.choice_count > 0
        if trails[search.player] == _LEFT:  # The others get about one more turn in their trees.
            tree_plies = min(tree_plies, ply + search.players)
        paths.advance(search, ply, move)
        ply += 1
    if rule.stop_requested(search.rules):
        paths.fail(search, paths.STOPPED)
    if search.is_telltale or paths.failed(search):
        return
    paths.call_it_a_draw(search)
    if ply < search.max_ply:
        paths.read_payoffs(search, ply)
    if not paths.failed(search):
        _back_up(search, is_root_a_choice)


@kernel("ISMCTS")
def simulate(address: int, simulations: int) -> int:
    search = _search_at(address, 0)
    for number in range(simulations):
        search.world = number % search.pool_count
        _simulate(search)
        if search.is_telltale or paths.failed(search):
            break
        search.nodes += 1
    return 0
