"""The move picker: the table's move, then the rest by rank, with losing captures put off."""

from __future__ import annotations

from typing import Any

from plywise.engines.alphabeta import ordering, selective
from plywise.engines.run import path as paths
from plywise.runtime.kernels import inlined

NO_TABLE_MOVE = -1


@inlined
def next_move(
    search: Any,
    ply: int,
    depth: int,
    first: int,
    count: int,
    tried: int,
    table_move: int,
    sign: int,
    is_hopeless: bool,
) -> tuple[int, float, int]:
    """Its place, its priority and what has been learnt of it. The table's often saves ranking."""
    if tried == 0 and table_move != NO_TABLE_MOVE:
        return table_move, 0.0, 0
    if not search.ordering or count == 1:
        return tried, 0.0, 0
    if tried == (table_move != NO_TABLE_MOVE):
        ordering.rank_moves(search, ply, first, count, sign, table_move)
    while True:
        rank = ordering.pick(
            search, first, count, tried, is_hopeless or selective.is_late(search, ply, depth, tried)
        )
        may_lose = search.exchanges and depth > 0 and rank.priority > 0 and not paths.failed(search)
        if (
            not may_lose
            or selective.gain_of(search, ply, paths.move_at(search, first + rank.index)) >= 0
        ):
            return rank.index, rank.priority, rank.learnt
        ordering.set_priority(rank, ordering.LOSING)
