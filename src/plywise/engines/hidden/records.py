"""What the parts of information-set MCTS share: its records, and its table of nodes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.run import path as paths
from plywise.engines.search import leaf_values, playouts
from plywise.runtime.abi import WORD
from plywise.runtime.declarations import also_in_kernels
from plywise.runtime.kernels import inlined, int32s, record_type, record_view, routine, words
from plywise.support.limits import RANDOM_BITS

SEARCH = record_type(
    *("player", "key", "levels"),  # A level is the state after a whole move, with its draws.
    *("has_rounds", "is_open"),  # An open game hides nothing but the moves of a round.
    *(("exploration", np.float64), ("bound", np.float64)),
    *("pool", "pool_count", "world"),
    *("buckets", "tree", "tree_size", "edges", "edge_moves", "edge_count", "edge_room"),
    *("minds", "choices", "choice_count"),
    *("root", "root_choice"),  # The player's first node, and its place among the choices.
    *("root_known", "root_time"),  # What the player knows there, and the levels before it.
    "root_totals",  # For each move of the root: the simulations, then every player's payoffs.
    "root_odds",  # How likely each is to be played.
    *("round", "round_size", "round_choices", "cells", "cell_count", "options"),  # See `rounds`.
    *("root_sign", "is_telltale"),  # The root's mover and moves, and whether some world's differed.
    *(("samples", np.float64), ("mean", np.float64), ("squares", np.float64)),  # Of the payoffs.
    *playouts.FIELDS,
    *leaf_values.FIELDS,
    base=paths.PATH,
)
NODE = record_type("key", "next", "first", "count", "visits", "rounds")
EDGE = record_type("visits", *((name, np.float64) for name in ("total", "regret", "share")))
CHOICE = record_type("node", "edge", "mover", ("odds", np.float64))
"""Its odds are 0 unless it was drawn by regret matching."""
MIND = record_type(
    "known",  # The sum of a hash of each thing that the player has seen and done, with its time.
    "level",  # The first that is not in it yet.
    "delay",  # From a level to its time.
    "has_left",  # The tree.
)
search_at, node_at, edge_at = record_view(SEARCH), record_view(NODE), record_view(EDGE)
choice_at, mind_at = record_view(CHOICE), record_view(MIND)
BUCKETS, LEVELS, NO_NODE, NO_CHOICE = 1 << 18, 256, 0, -1
FIRST_POOL, POOL = 8, 32


def simulations_after(done: int) -> int:
    """For the next pool. A world costs more than a simulation, so long searches use each more."""
    return POOL * (int(0.7 * math.sqrt(done)) + 1) if done else FIRST_POOL


also_in_kernels.append(simulations_after)


@inlined
def mixed(known: int, news: int) -> int:
    spread = (known ^ known >> RANDOM_BITS) * paths.SPREAD + news
    return (spread ^ spread >> RANDOM_BITS) * paths.SPREAD | 1


@inlined
def with_move(search: Any, known: int, move: int) -> int:
    for at in range(search.move_size // WORD):
        known = mixed(known, words(move)[at])
    return known


@inlined
def edge_move(search: Any, edge: int) -> int:
    return int(search.edge_moves + edge * search.move_size)


@inlined
def _bucket_of(key: int) -> int:
    return key >> RANDOM_BITS & BUCKETS - 1


@routine
def node_for(search: Any, key: int, count: int) -> int:
    """A new one takes the moves on the stack."""
    buckets, bucket = int32s(search.buckets), _bucket_of(key)
    number = np.int64(buckets[bucket])
    while number != NO_NODE and node_at(search.tree, number).key != key:
        number = node_at(search.tree, number).next
    if number != NO_NODE or search.edge_count + count > search.edge_room:
        return int(number)
    search.tree_size += 1
    node = node_at(search.tree, search.tree_size)
    node.key, node.next, node.first, node.count = key, buckets[bucket], search.edge_count, count
    node.visits = node.rounds = 0
    for index in range(count):
        edge = edge_at(search.edges, node.first + index)
        edge.visits, edge.total, edge.regret, edge.share = 0, 0.0, 0.0, 0.0
        paths.copy_move(search, edge_move(search, node.first + index), paths.move_at(search, index))
    buckets[bucket], search.edge_count = search.tree_size, search.edge_count + count
    return int(search.tree_size)


@routine
def forget(search: Any) -> None:
    for number in range(1, search.tree_size + 1):
        int32s(search.buckets)[_bucket_of(node_at(search.tree, number).key)] = NO_NODE
    search.tree_size = search.edge_count = 0
