"""Retrograde analysis: from the endings backwards, for one player or two opposed, without chance.

A player's wins are spread back one payoff at a time, the greatest first. Within a payoff they are
spread breadth first, so the winner gets the shortest way and the loser the longest. What is never
reached is a draw, by an ending or by endless play.
"""

from __future__ import annotations

from typing import Any

from plywise.engines.run import path as paths
from plywise.engines.solve.graphs.graph_kernel import edges_of, graph_at, values_of
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import inlined, int32s, kernel, routine, words

UNKNOWN = -1
REVERSE, FIRST_PLAYER, SECOND_PLAYER, DRAWS = range(4)


@routine
def _reverse_edges(graph: Any) -> None:
    starts, targets = words(graph.first_sources), int32s(graph.targets)
    for edge in range(graph.edge_count):
        starts[targets[edge]] += 1
    for position in range(graph.count):
        starts[position + 1] += starts[position]
    for position in range(graph.count):
        for edge in edges_of(graph, position):
            starts[targets[edge]] -= 1
            int32s(graph.sources)[starts[targets[edge]]] = position


@inlined
def _settle(graph: Any, position: int, child: int) -> None:
    """`child` decides the position, except that a lone player picks among all that are known."""
    plies, targets = int32s(graph.plies), int32s(graph.targets)
    best, first = UNKNOWN, words(graph.first_edges)[position]
    for edge in edges_of(graph, position):
        other = targets[edge]
        if plies[other] == UNKNOWN:
            continue
        own, rival = values_of(graph, child)[0], values_of(graph, other)[0]
        is_better = graph.players == 1 and (
            rival > own or (rival == own and plies[other] < plies[child])
        )
        if is_better or (best == UNKNOWN and rival == own and plies[other] == plies[child]):
            best, child = edge - first, other
    int32s(graph.best)[position], plies[position] = best, plies[child] + 1
    for player in range(graph.players):
        values_of(graph, position)[player] = values_of(graph, child)[player]
    graph.solved += 1


@routine
def _spread(graph: Any, winner: int) -> None:
    """`endings` lists the winner's, from the best."""
    queue, waiting, endings = int32s(graph.queue), int32s(graph.waiting), int32s(graph.endings)
    for position in range(graph.count):
        moves = len(edges_of(graph, position))
        waiting[position] = 1 if int32s(graph.movers)[position] == winner else moves
    taken = 0
    while taken < graph.ending_count:
        payoff, head, tail = values_of(graph, endings[taken])[0], 0, 0
        while taken < graph.ending_count and values_of(graph, endings[taken])[0] == payoff:
            queue[tail], tail, taken = endings[taken], tail + 1, taken + 1
        while head < tail:
            if rule.stop_requested(graph.rules):
                paths.fail(graph, paths.STOPPED)
                return
            child, head = queue[head], head + 1
            for edge in range(
                words(graph.first_sources)[child], words(graph.first_sources)[child + 1]
            ):
                position = int32s(graph.sources)[edge]
                waiting[position] -= 1
                if waiting[position] == 0 and int32s(graph.plies)[position] == UNKNOWN:
                    _settle(graph, position, child)
                    queue[tail], tail = position, tail + 1


@routine
def _hold_draws(graph: Any) -> None:
    plies, targets = int32s(graph.plies), int32s(graph.targets)
    for position in range(graph.count):
        if plies[position] == UNKNOWN and int32s(graph.movers)[position] >= 0:
            for player in range(graph.players):
                values_of(graph, position)[player] = graph.draw_utility
            first = edge = words(graph.first_edges)[position]
            while plies[targets[edge]] != UNKNOWN:
                edge += 1
            int32s(graph.best)[position] = edge - first


@kernel("retrograde")
def work_backwards(address: int, task: int) -> int:
    graph = graph_at(address, 0)
    if task == REVERSE:
        _reverse_edges(graph)
    elif task == DRAWS:
        _hold_draws(graph)
    else:
        _spread(graph, task - FIRST_PLAYER)
    return 0
