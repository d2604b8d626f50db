"""A seat that chooses by iterative deepening: alpha-beta, expectiminimax or max^n."""

from __future__ import annotations

import math
from typing import Any

from plywise.engines.alphabeta import leaves, nodes, transpositions
from plywise.engines.alphabeta.records import root_at, search_at
from plywise.engines.alphabeta.scores import amount
from plywise.engines.playing import notes, records
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers
from plywise.runtime.kernels import call_kernel, floats, int32s, kernel, routine, words

_TRUSTED_NODES, _OVERRUN = 1000, 10
"""In self-play an iteration is finished, unless it takes so many times the nodes of a move."""


@routine
def _order_root(seat: Any, loop: Any) -> None:
    """By priority. Among equals, as listed or at random."""
    search = search_at(seat.search, 0)
    priorities, search.root_count, search.root_room = floats(seat.scratch), seat.count, seat.count
    records.copy_words(search.moves, loop.moves, seat.count * loop.move_size)
    for index in range(seat.count):
        place = random_numbers.below(seat, index + 1) if seat.shuffles else index
        root_at(search.roots, index).index = root_at(search.roots, place).index
        root_at(search.roots, place).index = index
    for turn in range(seat.count if search.has_priority else 0):
        index, place = root_at(search.roots, turn).index, turn
        move = paths.move_at(search, index)
        priorities[index] = rule.move_priority(search.rules, paths.about(search, 0, move))
        while place and priorities[root_at(search.roots, place - 1).index] < priorities[index]:
            root_at(search.roots, place).index = root_at(search.roots, place - 1).index
            place -= 1
        root_at(search.roots, place).index = index
    for ply in range(max(seat.last_ply, 0), loop.ply + 1 if search.selective else 0):
        int32s(search.past_filter)[paths.key_at(loop.keys, ply).low & leaves.FILTER_SIZE - 1] = 1
    if loop.notes:  # One table serves both players.
        search.key_salt ^= seat.player
    if search.table and seat.last_ply < 0:
        transpositions.forget(search)
    if search.table:
        transpositions.grow_older(search)


@routine
def _is_decided(seat: Any, depth: int) -> bool:
    search = search_at(seat.search, 0)
    plies = abs(search.best_detail) * (1 + search.selective)
    is_in_sight = search.best_ending != search.level and plies <= depth
    return bool(is_in_sight and seat.stops_at_a_win)


@routine
def _keep_time(seat: Any, path: Any, spent: float) -> None:
    """The pace of a few nodes says little, so the last one known has its say."""
    weight = _TRUSTED_NODES / seat.pace if seat.pace > 0 else 0.0
    seat.pace = (path.nodes + seat.pace * weight) / max(spent + weight, 1e-7)
    path.node_limit = min(seat.nodes, path.nodes + int((seat.seconds - spent) * seat.pace))


@routine
def _is_noisy(search: Any, move: int) -> bool:
    paths.return_to(search, 0)
    given = paths.onto_stack(search, 0, search.root_room)
    count = rule.noisy_moves(search.rules, given) if search.has_noise else 0
    for index in range(search.root_room, min(search.root_room + count, search.move_room)):
        if paths.is_same_move(search, move, paths.move_at(search, index)):
            return True
    return nodes.is_forced(search, 0)


@routine
def _note_values(seat: Any, loop: Any) -> None:
    """Alpha-beta's wins and losses are infinite."""
    found = floats(notes.notes_at(loop.notes, 0).found)
    if seat.is_alphabeta:
        search = search_at(seat.search, 0)
        lead = math.inf if search.best_ending > search.level else -math.inf
        lead = amount(search.best_detail) if search.best_ending == search.level else lead
        found[seat.player], found[1 - seat.player] = lead, -lead
        notes.notes_at(loop.notes, 0).payoff = amount(search.best_ending)
        return
    values = floats(seat.values)
    for player in range(loop.players):
        other = values[0] if player == seat.player else loop.total - values[0]
        found[player] = values[player] if seat.value_count > 1 else other


@kernel("deepening seat")
def think(address: int, _: int) -> int:
    seat = records.seat_at(address, 0)
    loop, path = records.loop_at(seat.loop, 0), records.path_at(seat.search, 0)
    records.enter(seat)
    words(seat.player_at)[0] = seat.player
    paths.copy_move(loop, seat.move, loop.moves)
    if seat.is_alphabeta:
        _order_root(seat, loop)
    began = records.now(loop)
    for depth in range(1, seat.depth + 1):
        if seat.seconds > 0 and depth > 1:
            _keep_time(seat, path, records.since(loop, began))
        if loop.notes:
            path.node_limit = min(seat.nodes * float(_OVERRUN), 2.0**62) if depth > 1 else 2.0**62
        horizons, words(seat.best_lengths)[0] = words(seat.horizons)[0], 0
        call_kernel(seat.entry, seat.search, depth)
        is_whole = not paths.failed(path)
        is_better = search_at(seat.search, 0).improved != 0 if seat.is_alphabeta else depth == 1
        if words(seat.best_lengths)[0] and (is_whole or is_better):
            paths.copy_move(loop, seat.move, seat.best_lines)
        if is_whole and loop.notes:
            _note_values(seat, loop)
        if not is_whole or words(seat.horizons)[0] == horizons or path.nodes >= seat.nodes:
            break
        if seat.is_alphabeta and _is_decided(seat, depth):
            break
    if not records.has_failed(seat) and loop.notes and seat.is_alphabeta:
        notes.notes_at(loop.notes, 0).is_noisy = _is_noisy(search_at(seat.search, 0), seat.move)
    return records.FAILED if records.has_failed(seat) else records.CHOSE
