"""Retrograde analysis of a graph, for one player or two opposed, without chance.

A player's wins are spread back one payoff at a time, the greatest first.
"""

from __future__ import annotations

from typing import Any

from plywise.engines.endgames import retrograde
from plywise.engines.run import path as paths
from plywise.engines.solve.graphs.graph_kernel import edges_of, graph_at, values_of
from plywise.runtime.kernels import inlined, int32s, kernel, routine, words

UNKNOWN = -1
REVERSE, FIRST_PLAYER, SECOND_PLAYER, DRAWS = range(4)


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
        waiting[2 * position + winner] = 1 if int32s(graph.movers)[position] == winner else moves
    taken = 0
    while taken < graph.ending_count and not paths.failed(graph):
        payoff, ended = values_of(graph, endings[taken])[0], 0
        while taken < graph.ending_count and values_of(graph, endings[taken])[0] == payoff:
            queue[ended], ended, taken = 2 * endings[taken] + winner, ended + 1, taken + 1
        for place in range(ended, retrograde.spread(graph, ended)):
            position = queue[place] >> 1
            _settle(graph, position, int32s(graph.best)[position])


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
        retrograde.reverse_edges(graph, 0)
    elif task == DRAWS:
        _hold_draws(graph)
    else:
        _spread(graph, task - FIRST_PLAYER)
    return 0
