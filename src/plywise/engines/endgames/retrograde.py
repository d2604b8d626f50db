"""Retrograde analysis, for `solve_all` and for endgame databases.

A claim is twice a position, plus 0 or 1 to say which side wins it. It holds once so many of its
children's claims do: one where the winner moves, and all where the loser does. Claims are spread
breadth first, so the winner gets the shortest way and the loser the longest. What is never
reached is a draw, by an ending or by endless play.

A record that is given here has the fields in `FIELDS`.
"""

from __future__ import annotations

from typing import Any

from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import inlined, int32s, words

FIELDS = (
    *("count", "first_edges", "targets"),  # The moves of each position.
    *("first_sources", "sources"),  # The same, reversed.
    "waiting",  # For each claim.
    "queue",
    "best",  # For each position whose claim holds, the child that decided that.
)


@inlined
def reverse_edges(graph: Any, shift: int) -> None:
    """With a `shift` of 1, each target has a last bit that says if the sides change names."""
    starts, targets, edges = (
        words(graph.first_sources),
        int32s(graph.targets),
        words(graph.first_edges),
    )
    for position in range(graph.count + 1):
        starts[position] = 0
    for edge in range(edges[graph.count]):
        starts[targets[edge] >> shift] += 1
    for position in range(graph.count):
        starts[position + 1] += starts[position]
    for position in range(graph.count):
        for edge in range(edges[position], edges[position + 1]):
            child = targets[edge] >> shift
            starts[child] -= 1
            int32s(graph.sources)[starts[child]] = 2 * position + (targets[edge] & shift)


@inlined
def spread(graph: Any, tail: int) -> int:
    """From the claims in the queue, which gains those that follow. Gives its length."""
    queue, waiting, starts, head = (
        int32s(graph.queue),
        int32s(graph.waiting),
        words(graph.first_sources),
        0,
    )
    while head < tail:
        if rule.stop_requested(graph.rules):
            paths.fail(graph, paths.STOPPED)
            break
        child, side, head = queue[head] >> 1, queue[head] & 1, head + 1
        for edge in range(starts[child], starts[child + 1]):
            claim = int32s(graph.sources)[edge] ^ side
            waiting[claim] -= 1
            if waiting[claim] == 0:
                queue[tail], int32s(graph.best)[claim >> 1], tail = claim, child, tail + 1
    return tail
