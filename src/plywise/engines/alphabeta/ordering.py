"""The order in which alpha-beta tries moves: the game's hint, then killers, then history."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.alphabeta.records import frame_at
from plywise.engines.alphabeta.scores import ordinal
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import (
    inlined,
    int16s,
    int32s,
    record_type,
    record_view,
    routine,
    words,
)

RANK = record_type(
    "order",  # The hint, roughly, and below it what was learnt: one number is quicker to compare.
    ("priority", np.float64),
    *(("learnt", np.int32), ("index", np.int32)),
)
rank_at = record_view(RANK)

HISTORY_BITS, FOLLOW_UP_BITS = 14, 17
KILLERS_A_PLY, _SMALL_MOVES, _LEARNT_BITS = 2, 1 << HISTORY_BITS - 1, 27
HISTORY_LIMIT = 1 << 20
KILLER = 8 * HISTORY_LIMIT
_COARSE = 64
"""Follow-ups count in these, to fit 16 bits."""
LOSING = -1e300
"""The hint of a move that the exchange has shown to lose."""
_SPREAD = -0x61C8864680B583EB
_PICKED_WITH_CARE = 32
"""After this many moves without a cutoff, finding the best of the rest costs more than it saves."""
_BONUS, _SELECTIVE_BONUS, _DEEPEST_BONUS = 16, 16384, 8
_NOISY_SWAY = 0.5
"""Capture history: the share by which it may change the priority of a noisy move."""


@inlined
def move_code(search: Any, index: int, side: int) -> int:
    """A number for a move and its player: its place in the history table."""
    move = words(paths.move_at(search, index))
    if search.move_size == WORD and 0 <= move[0] < _SMALL_MOVES:
        return int(move[0] + _SMALL_MOVES * (side > 0))  # Alike moves then share a cache line.
    code, at = (move[0] + (side << 40)) * _SPREAD, 1
    while at * WORD < search.move_size:
        code, at = (code ^ code >> 32 ^ move[at]) * _SPREAD, at + 1
    return int(((code ^ code >> 32) * _SPREAD) >> (64 - HISTORY_BITS) & (1 << HISTORY_BITS) - 1)


@inlined
def _follow_up_salt(search: Any, ply: int, back: int) -> int:
    """With a move's code, its place among the sequels to the move so many plies before."""
    code = frame_at(search.frames, max(ply - back, 0)).code
    return int((code + back) * _SPREAD >> 40 & (1 << FOLLOW_UP_BITS) - 1)


@inlined
def priority_of(search: Any, ply: int, index: int) -> float:
    if not search.has_priority:
        return 0.0
    move = paths.move_at(search, index)
    return float(rule.move_priority(search.rules, paths.about(search, ply, move)))


@inlined
def set_priority(rank: Any, hint: float) -> None:
    rank.priority, rank.order = hint, (ordinal(hint) >> _LEARNT_BITS << _LEARNT_BITS) + rank.learnt


@routine
def rank_moves(search: Any, ply: int, first: int, count: int, side: int, without: int) -> None:
    """Fill in the ranks at `first`. The move at `without`, if any, was tried and comes first."""
    killers = words(search.killers + ply * KILLERS_A_PLY * WORD)
    answer = _follow_up_salt(search, ply, 1)
    sequel = _follow_up_salt(search, ply, 2)
    follow_ups = int16s(search.follow_ups)
    for index in range(count):
        rank, code = rank_at(search.ranks, first + index), move_code(search, first + index, side)
        rank.index, rank.order = index, int32s(search.history)[code]
        rank.learnt = rank.order + KILLER * (2 * (code == killers[0]) + (code == killers[1]))
        if search.selective:
            rank.learnt += (follow_ups[code ^ answer] + follow_ups[code ^ sequel]) * _COARSE
    for index in range(count):  # Apart, so that those reads overlap.
        rank, hint = rank_at(search.ranks, first + index), priority_of(search, ply, first + index)
        if search.selective and search.has_noise and hint > 0:
            hint *= 1 + _NOISY_SWAY / HISTORY_LIMIT * rank.order
        set_priority(rank, hint)
    if without > 0:
        _swap(rank_at(search.ranks, first), rank_at(search.ranks, first + without))


@inlined
def _swap(one: Any, other: Any) -> None:
    one.order, other.order = other.order, one.order
    one.priority, other.priority = other.priority, one.priority
    one.learnt, other.learnt = other.learnt, one.learnt
    one.index, other.index = other.index, one.index


@inlined
def pick(search: Any, first: int, count: int, tried: int, is_late: bool) -> Any:
    """The rank of the best move not yet tried."""
    next_up = rank_at(search.ranks, first + tried)
    if tried < _PICKED_WITH_CARE and not is_late:
        best, highest = tried, next_up.order
        for other in range(tried + 1, count):
            order = rank_at(search.ranks, first + other).order
            best, highest = best + (other - best) * (order > highest), max(order, highest)
        _swap(next_up, rank_at(search.ranks, first + best))
    return next_up


@inlined
def is_quiet(search: Any, hint: float) -> bool:
    """In a game with noisy moves, those are the ones with a priority above 0."""
    return bool(not search.has_noise or LOSING < hint <= 0)


@inlined
def _learn(search: Any, ply: int, code: int, bonus: int, is_noisy: bool) -> None:
    history = int32s(search.history)
    history[code] += bonus - history[code] * abs(bonus) // HISTORY_LIMIT
    for back in range(1, 3 if search.selective and not is_noisy else 0):
        follow_ups, place = int16s(search.follow_ups), code ^ _follow_up_salt(search, ply, back)
        follow_ups[place] += bonus // _COARSE - follow_ups[place] * abs(bonus) // HISTORY_LIMIT


@routine
def reward(
    search: Any, ply: int, first: int, index: int, tried: int, side: int, depth: int
) -> None:
    """The move caused a cutoff. A selective search also marks down those that were tried first."""
    is_noisy = search.selective and search.has_noise and priority_of(search, ply, first + index) > 0
    code = move_code(search, first + index, side)
    killers = words(search.killers + ply * KILLERS_A_PLY * WORD)
    if killers[0] != code and not is_noisy:
        killers[1], killers[0] = killers[0], code
    bonus = (
        (2 * min(depth, _DEEPEST_BONUS) - 1) * _SELECTIVE_BONUS
        if search.selective
        else min(depth, 32) ** 2 * _BONUS
    )
    _learn(search, ply, code, bonus, is_noisy)
    for earlier in range(tried if search.selective else 0):
        rank = rank_at(search.ranks, first + earlier)
        was_noisy = not is_quiet(search, rank.priority)
        if was_noisy or not is_noisy:  # A noisy move's cutoff says little of quiet ones.
            _learn(search, ply, move_code(search, first + rank.index, side), -bonus, was_noisy)
