"""Backward induction, and value iteration wherever positions can lead back to each other.

Tarjan's algorithm gives the groups of such positions, each after all that it leads to. A position
that is on no cycle takes its values straight from its children.
"""

from __future__ import annotations

from typing import Any

from plywise.core.game import CHANCE
from plywise.engines.run import path as paths
from plywise.engines.solve.graphs import iteration_kernel
from plywise.engines.solve.graphs.graph_kernel import edges_of, graph_at, values_of
from plywise.engines.solve.graphs.retrograde_kernel import UNKNOWN
from plywise.runtime import kernels as rule
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import floats, inlined, int32s, kernel, routine, words

_DONE = (1 << 31) - 1
SOLVE, FIND_CYCLES = range(2)


@inlined
def _is_possible(graph: Any, position: int, edge: int) -> bool:
    return bool(int32s(graph.movers)[position] != CHANCE or floats(graph.edge_odds)[edge] > 0)


@routine
def _back_up(graph: Any, position: int) -> None:
    """Of equal moves the first is taken, but a lone player takes the shortest."""
    mover = int32s(graph.movers)[position]
    targets = int32s(graph.targets)
    plies = int32s(graph.plies)
    if mover == CHANCE:
        for player in range(graph.players):
            column = graph.values + WORD * player
            values_of(graph, position)[player] = iteration_kernel.mean(
                graph, position, column, graph.players
            )
    elif mover >= 0:
        first = best = words(graph.first_edges)[position]
        for edge in edges_of(graph, position):
            own = values_of(graph, targets[best])[mover]
            rival = values_of(graph, targets[edge])[mover]
            is_shorter = graph.players == 1 and 0 <= plies[targets[edge]] < plies[targets[best]]
            if rival > own or (rival == own and is_shorter):
                best = edge
        int32s(graph.best)[position] = best - first
        plies[position] = UNKNOWN if plies[targets[best]] == UNKNOWN else plies[targets[best]] + 1
        for player in range(graph.players):
            values_of(graph, position)[player] = values_of(graph, targets[best])[player]


@routine
def _finish_group(graph: Any, start: int, end: int, task: int) -> None:
    """The group is `queue[start:end]`."""
    position = int32s(graph.queue)[start]
    is_cycle = end - start > 1
    for edge in edges_of(graph, position):
        is_cycle |= int32s(graph.targets)[edge] == position and _is_possible(graph, position, edge)
    graph.has_cycles |= is_cycle
    if task == SOLVE and is_cycle:
        iteration_kernel.solve_group(graph, start, end)
    elif task == SOLVE:
        _back_up(graph, position)
    for place in range(start, end):
        int32s(graph.order)[int32s(graph.queue)[place]] = _DONE
    graph.solved += end - start


@routine
def _search_from(graph: Any, root: int, task: int) -> None:
    """`order` is a position's place on the stack `queue`, plus 1, or 0 before it is seen."""
    order, lowlinks, stack = int32s(graph.order), int32s(graph.lowlinks), int32s(graph.queue)
    trail, cursors = int32s(graph.trail), int32s(graph.cursors)
    depth, height = 0, 1
    trail[0], cursors[0], stack[0], order[root], lowlinks[0] = root, 0, root, 1, 1
    while depth >= 0 and not paths.failed(graph):
        position = trail[depth]
        edge = words(graph.first_edges)[position] + cursors[depth]
        if edge < words(graph.first_edges)[position + 1]:
            cursors[depth] += 1
            child = int32s(graph.targets)[edge]
            if not _is_possible(graph, position, edge):
                continue
            if order[child] == 0:
                stack[height], height, depth = child, height + 1, depth + 1
                order[child], trail[depth], cursors[depth], lowlinks[depth] = (
                    height,
                    child,
                    0,
                    height,
                )
            else:
                lowlinks[depth] = min(lowlinks[depth], order[child])
            continue
        if lowlinks[depth] == order[position]:
            start = order[position] - 1
            _finish_group(graph, start, height, task)
            height = start
        else:
            lowlinks[depth - 1] = min(lowlinks[depth - 1], lowlinks[depth])
        depth -= 1
        if rule.stop_requested(graph.rules):
            paths.fail(graph, paths.STOPPED)


@kernel("backward induction")
def work_by_groups(address: int, task: int) -> int:
    graph = graph_at(address, 0)
    for position in range(graph.count):  # Only moves of probability 0 lead to any but the first.
        if int32s(graph.order)[position] == 0 and not paths.failed(graph):
            _search_from(graph, position, task)
    return 0
