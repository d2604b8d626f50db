"""How threads share a node's moves out, after Weill's ABDADA.

Each thread shows the move that it is searching at each ply. Another that comes to the same move
puts it off until it has tried the rest, and by then the table often has the answer.
"""

from __future__ import annotations

from typing import Any

from plywise.engines.alphabeta import ordering
from plywise.engines.alphabeta.move_picker import next_move
from plywise.engines.alphabeta.transpositions import NO_MOVE
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import inlined, no_literal, routine, share_word, shared_word

_LEAST_DEPTH = 4
"""Nearer the leaves, hearing from another core takes longer than searching the move."""
_PUT_OFF = -1 << 63


@inlined
def steps(search: Any, depth: int, count: int) -> int:
    """A shared node goes through its moves twice."""
    return 2 * count if search.claims and depth >= _LEAST_DEPTH else count


@routine
def _claim(search: Any, ply: int, mark: int, may_wait: bool) -> bool:
    """False if another thread has the move, and it may wait."""
    claims = search.claims + ply * search.threads * WORD
    for other in range(search.threads if may_wait else 0):
        if other != search.thread and shared_word(claims + other * WORD) == mark:
            return False
    share_word(claims + search.thread * WORD, mark)
    return True


@inlined
def next_free_move(
    search: Any,
    ply: int,
    depth: int,
    key: tuple[int, int],
    first: int,
    count: int,
    step: int,
    table_move: int,
    side: int,
    in_any_order: bool,
) -> tuple[int, float, int]:
    """As `next_move`, or `NO_MOVE` if this step has none. Nobody waits for the first move."""
    if step < count:
        index, priority, learnt = next_move(
            search, ply, depth, first, count, step, table_move, side, in_any_order
        )
    else:
        rank = ordering.rank_at(search.ranks, first + step - count)
        if step == count or rank.order != _PUT_OFF:
            return no_literal(NO_MOVE), 0.0, no_literal(0)
        index, priority, learnt = rank.index, rank.priority, rank.learnt
    is_shared = steps(search, depth, count) > count
    if is_shared and not _claim(search, ply, key[0] + index, 0 < step < count):
        ordering.rank_at(search.ranks, first + step).order, index = _PUT_OFF, NO_MOVE
    return no_literal(index), priority, no_literal(learnt)
