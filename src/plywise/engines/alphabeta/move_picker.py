"""The move picker: the table's move, then the rest by rank, with losing captures put off."""

from __future__ import annotations

from typing import Any

from plywise.engines.alphabeta import ordering, pruning
from plywise.engines.alphabeta.transpositions import NO_MOVE, Known
from plywise.engines.run import path as paths
from plywise.runtime.kernels import inlined


@inlined
def table_move_among(search: Any, known: Known, first: int, count: int) -> int:
    """The place of the table's move among those at `first`, or `NO_MOVE`."""
    if not search.selective:
        return known.move if search.ordering and known.move < count else NO_MOVE
    for index in range(count if search.ordering and known.move != NO_MOVE else 0):
        if for_the_table(search, first, index) == known.move:
            return index
    return NO_MOVE


@inlined
def for_the_table(search: Any, first: int, index: int) -> int:
    """A selective search keeps a move's code, which also finds it among the noisy moves alone."""
    return ordering.move_code(search, first + index, -1) if search.selective else index


@inlined
def next_move(
    search: Any,
    ply: int,
    depth: int,
    first: int,
    count: int,
    tried: int,
    table_move: int,
    side: int,
    in_any_order: bool,
) -> tuple[int, float, int]:
    """Its place, its priority and what has been learnt of it. The table's often saves ranking."""
    if tried == 0 and table_move != NO_MOVE:
        return table_move, 0.0, 0
    if not search.ordering or count == 1:
        return tried, 0.0, 0
    if tried == (table_move != NO_MOVE):
        ordering.rank_moves(search, ply, first, count, side, table_move)
    while True:
        rank = ordering.pick(search, first, count, tried, in_any_order)
        move = paths.move_at(search, first + rank.index)
        may_lose = search.exchanges and depth > 0 and rank.priority > 0
        if not may_lose or pruning.gain_of(search, ply, move) >= 0:
            return rank.index, rank.priority, rank.learnt
        ordering.set_priority(rank, ordering.LOSING)
