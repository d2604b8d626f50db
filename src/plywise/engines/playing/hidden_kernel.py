"""A seat that chooses by ISMCTS, on worlds from the game's history."""

from __future__ import annotations

from typing import Any

from plywise.engines.hidden import history_kernel, ismcts_kernel
from plywise.engines.hidden.records import (
    LEVELS,
    POOL,
    edge_move,
    node_at,
    search_at,
    simulations_after,
)
from plywise.engines.playing import records
from plywise.engines.run import path as paths
from plywise.runtime import random_numbers
from plywise.runtime.kernels import call_kernel, inlined, kernel, routine


@inlined
def _walk(seat: Any, task: int, amount: int) -> None:
    history_kernel.histories_at(seat.walk, 0).task = task
    call_kernel(seat.walk_entry, seat.walk, amount)


@routine
def _mix(seat: Any, loop: Any, plies: int) -> bool:
    """False if it takes Python to tell whether the walk is stuck."""
    walk = history_kernel.histories_at(seat.walk, 0)
    walk.player, walk.plies, walk.random = seat.player, plies, random_numbers.new_seed(seat)
    paths.copy_state(loop, walk.states, loop.start)
    records.copy_words(walk.line, loop.line, plies * loop.move_size)
    _walk(seat, history_kernel.BEGIN, 0)
    if not (walk.has_suspects or paths.failed(walk)):
        _walk(seat, history_kernel.FINISH, history_kernel.MIXES)
    return not walk.has_suspects


@routine
def _move_on(seat: Any, search: Any, loop: Any) -> None:
    kept = search.tree_size, search.edge_count, search.root_known, search.root_time
    paths.copy_state(loop, search.levels, seat.root)
    records.enter(seat)
    search.tree_size, search.edge_count, search.root_known, search.root_time = kept
    plies, search.player = loop.ply - seat.last_ply, seat.player
    search.ply = plies if seat.last_ply >= 0 and plies < LEVELS else -1
    since = loop.line + seat.last_ply * loop.move_size
    records.copy_words(search.line, since, search.ply * loop.move_size)
    records.fill(search.root_totals, seat.count * (search.players + 1), 0)
    call_kernel(seat.entry, seat.search, ismcts_kernel.MOVE_ON)


@kernel("ISMCTS seat")
def think(address: int, _: int) -> int:
    seat = records.seat_at(address, 0)
    search, loop = search_at(seat.search, 0), records.loop_at(seat.loop, 0)
    plies, began = loop.round_ply if loop.has_rounds else loop.ply, records.now(loop)
    is_known = search.is_open or plies == 0
    if not is_known and (plies > seat.walk_room or not _mix(seat, loop, plies)):
        return records.GAVE_UP
    if paths.failed(search):
        return records.FAILED
    _move_on(seat, search, loop)
    paths.copy_state(loop, search.pool, loop.round_state if search.is_open else loop.start)
    while search.nodes < seat.nodes and not (search.is_telltale or paths.failed(search)):
        count = min(simulations_after(search.nodes), seat.nodes - search.nodes)
        search.pool_count = 1 if is_known else min(count, POOL)
        if not is_known:
            _walk(seat, history_kernel.DRAW, search.pool_count)
        if paths.failed(search):
            break
        seat.is_simulating = True
        call_kernel(seat.entry, seat.search, count)
        seat.is_simulating = paths.failed(search)
        if 0 < seat.seconds <= records.since(loop, began):
            break
    if paths.failed(search):
        return records.FAILED
    root = node_at(search.tree, search.root)
    if search.is_telltale or search.root == 0 or root.count != seat.count:
        return records.GAVE_UP
    call_kernel(seat.entry, seat.search, ismcts_kernel.SETTLE)
    place = random_numbers.weighted(seat, search.root_odds, root.count)
    paths.copy_move(search, seat.move, edge_move(search, root.first + place))
    for index in range(seat.count):
        if paths.is_same_move(loop, seat.move, paths.move_at(loop, index)):
            return records.CHOSE
    return records.GAVE_UP
