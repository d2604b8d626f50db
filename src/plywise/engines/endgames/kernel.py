"""Solving a range of numbered positions, slice by slice.

A move stays in its slice, or leads to a position that is solved already. So each slice's moves are
listed once, and those that stay go to retrograde analysis. Side 0 of a claim is the side to move.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.endgames import retrograde
from plywise.engines.endgames.probing import DRAWN, LOST, WON, result_at
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import (
    floats,
    inlined,
    int16s,
    int32s,
    kernel,
    no_literal,
    record_type,
    record_view,
    routine,
    uint8s,
    words,
)

FINE, OUT_OF_ROOM, NOT_YET_SOLVED, MISNUMBERED, UNEVEN_PAYOFFS, TOO_LONG = range(6)
COUNTS = "positions", "unfinished", "won", "lost", "longest"
BUILDER = record_type(
    *retrograde.FIELDS,
    *("edge_room", "seeds", "plies"),
    *("results", "solved"),  # Of earlier rounds, and how many those are.
    *("own_results", "own_first"),  # Of this range, at the address where number 0 would be.
    *("first", "done", "complaint"),  # The slice's first number, and the next to list.
    *COUNTS,
    ("win", np.float64),
    base=paths.PATH,
)
builder_at = record_view(BUILDER)
_STAYS, _NEVER, _MOST_PLIES = -1, 1 << 30, (1 << 15) - 1


@routine
def _ending(builder: Any, mover: int) -> int:
    paths.read_payoffs(builder, no_literal(2))
    own, other = floats(builder.payoffs)[mover], floats(builder.payoffs)[1 - mover]
    if own == other:
        return DRAWN
    if builder.win == builder.win and builder.win != max(own, other):
        builder.complaint = UNEVEN_PAYOFFS
    builder.win = max(own, other)
    return WON if own > other else LOST


@inlined
def _after_move(builder: Any, mover: int, edge: int) -> int:
    """The mover's result from the child at ply 2. One that stays in the slice becomes this edge."""
    if paths.is_over(builder, 2):
        return _ending(builder, mover)
    index = rule.endgame_index(builder.rules, (paths.state_at(builder, 2),))
    changes_sides = paths.to_move(builder, 2) != mover
    if builder.first <= index < builder.first + builder.count:
        int32s(builder.targets)[edge] = 2 * (index - builder.first) + changes_sides
        return _STAYS
    is_own = builder.own_first <= index < builder.first
    if not (is_own or 0 <= index < builder.solved):
        builder.complaint = NOT_YET_SOLVED
        return DRAWN
    result = result_at(builder.own_results if is_own else builder.results, index)
    return WON + LOST - result if changes_sides and result != DRAWN else result


@inlined
def _list_moves(builder: Any, index: int) -> None:
    """The root is at ply 0, the position at ply 1, and its children at ply 2."""
    position, state, edges = (
        index - builder.first,
        paths.state_at(builder, 1),
        words(builder.first_edges),
    )
    edge, count, builder.ply = edges[position], 0, 1
    edges[position + 1], int16s(builder.plies)[position] = edge, 0
    if rule.set_endgame(builder.rules, (paths.state_at(builder, 0), state, index)):
        builder.positions, count = builder.positions + 1, paths.list_moves(builder, 1, 0)
    if count == 0:
        return
    if rule.endgame_index(builder.rules, (state,)) != index:
        builder.complaint = MISNUMBERED
    if edge + count > builder.edge_room:
        builder.complaint = OUT_OF_ROOM
        return
    mover, can_draw, result = paths.to_move(builder, 1), False, LOST
    for move in range(count):
        paths.advance(builder, 1, paths.move_at(builder, move))
        result = _after_move(builder, mover, edge)
        if result == WON:
            edge = edges[position]
            break
        edge, can_draw = edge + (result == _STAYS), can_draw | (result == DRAWN)
    builder.unfinished, edges[position + 1], staying = (
        builder.unfinished + 1,
        edge,
        edge - edges[position],
    )
    waiting = int32s(builder.waiting)
    waiting[2 * position], waiting[2 * position + 1] = 1, _NEVER if can_draw else staying
    if result == WON or not (staying or can_draw):
        int32s(builder.queue)[builder.seeds] = 2 * position + (result != WON)
        builder.seeds += 1


@routine
def _settle_slice(builder: Any) -> None:
    plies, tail = int16s(builder.plies), builder.seeds
    if words(builder.first_edges)[builder.count]:
        retrograde.reverse_edges(builder, 1)
        tail = retrograde.spread(builder, tail)
    for place in range(tail):
        position, is_lost = int32s(builder.queue)[place] >> 1, int32s(builder.queue)[place] & 1
        own = 1 if place < builder.seeds else 1 + abs(plies[int32s(builder.best)[position]])
        plies[position], builder.longest = -own if is_lost else own, max(builder.longest, own)
        index = builder.first + position
        uint8s(builder.own_results)[index >> 2] |= (LOST if is_lost else WON) << 2 * (index & 3)
        builder.won, builder.lost = builder.won + 1 - is_lost, builder.lost + is_lost
    if builder.longest > _MOST_PLIES:
        builder.complaint = TOO_LONG
    builder.first, builder.seeds = builder.first + builder.count, 0


@kernel("endgame")
def solve_until(address: int, end: int) -> int:
    builder = builder_at(address, 0)
    while builder.done < end and paths.count_node(builder):
        _list_moves(builder, builder.done)
        if builder.complaint or paths.failed(builder):
            break
        builder.done += 1
        if builder.done == builder.first + builder.count:
            _settle_slice(builder)
    return 0


@kernel("renumbering")
def renumber(address: int, end: int) -> int:
    """Write in `targets` the number of the position that `set_endgame` makes of each, or -1."""
    builder = builder_at(address, 0)
    root, state = paths.state_at(builder, 0), paths.state_at(builder, 1)
    for index in range(end):
        is_set = rule.set_endgame(builder.rules, (root, state, index))
        int32s(builder.targets)[index] = (
            rule.endgame_index(builder.rules, (state,)) if is_set else -1
        )
    return 0
