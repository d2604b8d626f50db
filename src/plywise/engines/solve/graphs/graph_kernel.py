"""Listing every reachable position, breadth first, and finding a position among them.

Positions are numbered in the order found, so the numbers depend on the rules and on nothing else.
Only two layers of states are kept.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.core.game import CHANCE
from plywise.engines.endgames import retrograde
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.abi import OVER, WORD
from plywise.runtime.kernels import (
    floats,
    inlined,
    int32s,
    kernel,
    record_type,
    record_view,
    routine,
    words,
)

GRAPH = record_type(
    *retrograde.FIELDS,
    *("edge_count", "expanded"),
    # For each position.
    *("position_keys", "movers", "parents", "depths", "values", "plies"),
    # For each move.
    "edge_odds",
    # An open-addressing table of position numbers, plus 1.
    *("index", "index_mask"),
    *("layer", "next_layer", "layer_peak", "next_layer_peak"),
    *("byte_budget", "bytes_a_position", "bytes_an_edge", "bytes_a_state", "most_positions"),
    "is_full",
    "has_chance",
    ("enough", np.float64),  # A puzzle's highest payoff: nothing past such an ending matters.
    "scratch",
    # Solving.
    *("endings", "ending_count", "solved"),
    *("order", "lowlinks", "trail", "cursors", "floors", "ceilings", "traps"),
    *("has_cycles", "is_unsettled", "is_opposed"),
    *((name, np.float64) for name in ("tolerance", "error")),
    base=paths.PATH,
)
graph_at = record_view(GRAPH)
EXPLORE, FIND = range(2)
ABSENT = -1


@inlined
def _slot_of(graph: Any, key: Any) -> int:
    """The slot that holds this key, or the empty one where it belongs."""
    slot = key.low & graph.index_mask
    while int32s(graph.index)[slot]:
        other = paths.key_at(graph.position_keys, int32s(graph.index)[slot] - 1)
        if other.low == key.low and other.high == key.high:
            break
        slot = (slot + 1) & graph.index_mask
    return int(slot)


@routine
def _double_index(graph: Any) -> None:
    graph.index_mask = 2 * graph.index_mask + 1
    index = int32s(graph.index)
    for slot in range(graph.index_mask + 1):
        index[slot] = 0
    for position in range(graph.count):
        slot = paths.key_at(graph.position_keys, position).low & graph.index_mask
        while index[slot]:
            slot = (slot + 1) & graph.index_mask
        index[slot] = position + 1


@inlined
def _number(graph: Any, key: Any, parent: int, depth: int) -> int:
    slot = _slot_of(graph, key)
    position = int32s(graph.index)[slot] - 1
    if position == ABSENT:
        position = graph.count
        own = paths.key_at(graph.position_keys, position)
        own.low, own.high = key.low, key.high
        int32s(graph.index)[slot] = graph.count = position + 1
        int32s(graph.parents)[position], int32s(graph.depths)[position] = parent, depth
        if 2 * graph.count > graph.index_mask:
            _double_index(graph)
    return int(position)


@inlined
def _would_overflow(graph: Any, more: int, in_next_layer: int) -> bool:
    graph.next_layer_peak = max(graph.next_layer_peak, in_next_layer + more)
    size = (graph.count + more) * graph.bytes_a_position + (
        graph.edge_count + more
    ) * graph.bytes_an_edge
    size += (graph.layer_peak + graph.next_layer_peak) * graph.bytes_a_state
    return bool(size > graph.byte_budget or graph.count + more > graph.most_positions)


@routine
def _expand(graph: Any, position: int, next_start: int) -> None:
    """The position's state is at `graph.states`."""
    graph.ply, depth = 0, int32s(graph.depths)[position]
    count = paths.list_moves(graph, 0, 0)
    if paths.failed(graph):
        return
    mover = rule.to_move(graph.rules, (graph.states,)) if count else OVER
    int32s(graph.movers)[position] = mover
    if mover == OVER:
        paths.read_payoffs(graph, graph.ply)
        for player in range(graph.players):
            floats(graph.values)[position * graph.players + player] = floats(graph.payoffs)[player]
    elif mover == CHANCE:
        if not graph.has_chance:
            paths.fail(graph, paths.SURPRISE)
        count = paths.list_chances(graph, 0, 0)
    if _would_overflow(graph, count, graph.count - next_start):
        graph.is_full = 1
        paths.fail(graph, paths.STOPPED)
    for index in range(count):
        if paths.failed(graph):
            return
        state = graph.next_layer + (graph.count - next_start) * graph.state_size
        move = paths.move_at(graph, index)
        paths.note_move(graph, 0, move)
        rule.play(graph.rules, (graph.states, state, move))
        rule.key(graph.rules, (state, graph.scratch))
        if paths.failed(graph):
            return
        target = _number(graph, paths.key_at(graph.scratch, 0), position, depth + 1)
        int32s(graph.targets)[graph.edge_count] = target
        if mover == CHANCE:
            floats(graph.edge_odds)[graph.edge_count] = floats(graph.odds)[index]
        graph.edge_count += 1
    words(graph.first_edges)[position + 1] = graph.edge_count


@routine
def _explore(graph: Any) -> None:
    """The root's state is the first of `layer`."""
    rule.key(graph.rules, (graph.layer, graph.scratch))
    _number(graph, paths.key_at(graph.scratch, 0), ABSENT, 0)
    start, end = 0, 1
    while start < end:
        for position in range(start, end):
            if not paths.count_node(graph):
                return
            graph.expanded = position
            graph.states = graph.layer + (position - start) * graph.state_size
            _expand(graph, position, end)
            if paths.failed(graph):
                return
            is_ending = int32s(graph.movers)[position] == OVER
            if is_ending and floats(graph.payoffs)[0] == graph.enough:
                graph.expanded = position + 1
                return
        start, end = end, graph.count
        graph.layer, graph.next_layer = graph.next_layer, graph.layer
        graph.layer_peak, graph.next_layer_peak = graph.next_layer_peak, graph.layer_peak
    graph.expanded = graph.count


@kernel("exploring")
def work_on_positions(address: int, task: int) -> int:
    """`FIND` gives the number of the position whose key is in `scratch`, or `ABSENT`."""
    graph = graph_at(address, 0)
    if task == FIND:
        return int(int32s(graph.index)[_slot_of(graph, paths.key_at(graph.scratch, 0))] - 1)
    _explore(graph)
    return 0


@inlined
def edges_of(graph: Any, position: int) -> Any:
    return range(words(graph.first_edges)[position], words(graph.first_edges)[position + 1])


@inlined
def values_of(graph: Any, position: int) -> Any:
    return floats(graph.values + position * graph.players * WORD)
