"""Retrograde analysis over numbered positions: list every move once, then settle ply by ply."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import (
    floats,
    inlined,
    int16s,
    int32s,
    kernel,
    record_type,
    record_view,
    routine,
    words,
)

LIST_MOVES = 0
"""In place of the plies to settle."""
MOVER_WINS, MOVER_LOSES, ENDS_DRAWN = -1, -2, -3
"""In place of a child that is finished. Any other is twice its index, +1 if the turn stays."""
FINE, OUT_OF_ROOM, LEAVES_DATABASE, MISNUMBERED, UNEVEN_PAYOFFS = range(5)

BUILDER = record_type(
    *("count", "done", "complaint"),
    *("starts", "children", "child_room"),
    "plies",
    *("open", "open_count"),  # The positions that have moves, and no result yet.
    ("win", np.float64),
    base=paths.PATH,
)
builder_at = record_view(BUILDER)


@routine
def _child(builder: Any, ply: int, mover: int) -> int:
    state = paths.state_at(builder, ply)
    if paths.is_over(builder, ply):
        paths.read_payoffs(builder, ply)
        own, other = floats(builder.payoffs)[mover], floats(builder.payoffs)[1 - mover]
        if own == other:
            return ENDS_DRAWN
        if builder.win == builder.win and builder.win != max(own, other):
            builder.complaint = UNEVEN_PAYOFFS
        builder.win = max(own, other)
        return MOVER_WINS if own > other else MOVER_LOSES
    index = rule.endgame_index(builder.rules, (state,))
    if not 0 <= index < builder.count:
        builder.complaint = LEAVES_DATABASE
    return int(2 * index + (paths.to_move(builder, ply) == mover))


@routine
def _list_moves(builder: Any) -> None:
    """The root is at ply 0, each position in turn at ply 1, and its children at ply 2."""
    starts, state = words(builder.starts), paths.state_at(builder, 1)
    while builder.done < builder.count and paths.count_node(builder):
        index, count, mover, builder.ply = builder.done, 0, 0, 1
        if rule.set_endgame(builder.rules, (paths.state_at(builder, 0), state, index)):
            count = paths.list_moves(builder, 1, 0)
        if count:
            mover = paths.to_move(builder, 1)
            builder.complaint = MISNUMBERED * (rule.endgame_index(builder.rules, (state,)) != index)
        if starts[index] + count > builder.child_room:
            builder.complaint = OUT_OF_ROOM
        for move in range(count):
            if not builder.complaint:
                paths.advance(builder, 1, paths.move_at(builder, move))
                int32s(builder.children)[starts[index] + move] = _child(builder, 2, mover)
        if builder.complaint or paths.failed(builder):
            return
        int32s(builder.open)[builder.open_count] = index
        builder.open_count += count > 0
        starts[index + 1], builder.done = starts[index] + count, index + 1


@inlined
def _result(builder: Any, index: int, plies: int) -> int:
    """From the children that end in fewer plies. 0 if they do not settle it."""
    all_lose = True
    for edge in range(words(builder.starts)[index], words(builder.starts)[index + 1]):
        child = int32s(builder.children)[edge]
        if child >= 0:
            theirs = int16s(builder.plies)[child >> 1]
            own = (theirs if child & 1 else -theirs) * (abs(theirs) < plies)
        else:
            own = (child == MOVER_WINS) - (child == MOVER_LOSES)
        if own > 0:
            return plies
        all_lose &= own < 0
    return -plies * all_lose


@kernel("endgame")
def build(address: int, plies: int) -> int:
    """Returns how many positions end in exactly so many plies."""
    builder = builder_at(address, 0)
    if plies == LIST_MOVES:
        _list_moves(builder)
        return 0
    waiting, kept = int32s(builder.open), 0
    for place in range(builder.open_count):
        index = waiting[place]
        result = int16s(builder.plies)[index] = _result(builder, index, plies)
        waiting[kept], kept = index, kept + (result == 0)
    settled, builder.open_count = builder.open_count - kept, kept
    return int(settled)
