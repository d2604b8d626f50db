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

HISTORY_BITS, KEYED_HISTORY_BITS, FOLLOW_UP_BITS = 14, 16, 17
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
_LATE = 6
"""A move after this many others was not expected to be good."""
_THREAT_BONUS, _SWING_BONUS = HISTORY_LIMIT // 2, 80_000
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
def _known_by(search: Any, ply: int, index: int, side: int) -> tuple[int, int]:
    """A move's place in the history table, and its code among follow-ups."""
    code = move_code(search, index, side)
    if not search.has_history_key:
        return code, code
    key = rule.history_key(search.rules, paths.about(search, ply, paths.move_at(search, index)))
    key ^= key >> 32
    key = (key ^ key >> 16) & 0xFFFF  # Small keys stay as they are, and so share cache lines.
    return code ^ key * _SPREAD >> 40 & (1 << KEYED_HISTORY_BITS) - 1, key + ((side > 0) << 16)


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
def threatens(search: Any, ply: int, move: int) -> bool:
    return bool(search.has_threats and rule.threatens(search.rules, paths.about(search, ply, move)))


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
        place, alike = _known_by(search, ply, first + index, side)
        rank.index, rank.order = index, int32s(search.history)[place]
        rank.learnt = rank.order + KILLER * (2 * (code == killers[0]) + (code == killers[1]))
        if search.selective:
            rank.learnt += (follow_ups[alike ^ answer] + follow_ups[alike ^ sequel]) * _COARSE
    for index in range(count):  # Apart, so that those reads overlap.
        rank, hint = rank_at(search.ranks, first + index), priority_of(search, ply, first + index)
        if search.selective and search.has_noise and hint > 0:
            hint *= 1 + _NOISY_SWAY / HISTORY_LIMIT * rank.order
        elif threatens(search, ply, paths.move_at(search, first + index)):
            rank.learnt += _THREAT_BONUS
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
def note_move(search: Any, ply: int, index: int, side: int, tried: int) -> None:
    """For the plies below to learn about it."""
    frame = frame_at(search.frames, ply)
    frame.place, frame.code = _known_by(search, ply, index, side)
    frame.is_quiet = not search.has_noise or priority_of(search, ply, index) <= 0
    frame.side, frame.tried = side, tried


@inlined
def _learn_history(search: Any, place: int, bonus: int) -> None:
    history = int32s(search.history)
    history[place] += bonus - history[place] * abs(bonus) // HISTORY_LIMIT


@inlined
def _learn_follow_ups(search: Any, ply: int, code: int, bonus: int) -> None:
    for back in range(1, 3):
        follow_ups, place = int16s(search.follow_ups), code ^ _follow_up_salt(search, ply, back)
        follow_ups[place] += bonus // _COARSE - follow_ups[place] * abs(bonus) // HISTORY_LIMIT


@inlined
def _learn(search: Any, ply: int, index: int, side: int, bonus: int, is_noisy: bool) -> None:
    place, code = _known_by(search, ply, index, side)
    _learn_history(search, place, bonus)
    if search.selective and not is_noisy:
        _learn_follow_ups(search, ply, code, bonus)


@inlined
def _bonus(search: Any, depth: int) -> int:
    if search.selective:
        return (2 * min(depth, _DEEPEST_BONUS) - 1) * _SELECTIVE_BONUS
    return min(depth, 32) ** 2 * _BONUS


@routine
def reward(
    search: Any, ply: int, first: int, index: int, tried: int, side: int, depth: int
) -> None:
    """The move caused a cutoff. A selective search also marks down those that were tried first."""
    is_noisy = search.selective and search.has_noise and priority_of(search, ply, first + index) > 0
    code, bonus = move_code(search, first + index, side), _bonus(search, depth)
    killers = words(search.killers + ply * KILLERS_A_PLY * WORD)
    if killers[0] != code and not is_noisy:
        killers[1], killers[0] = killers[0], code
    _learn(search, ply, first + index, side, bonus, is_noisy)
    for earlier in range(tried if search.selective else 0):
        rank = rank_at(search.ranks, first + earlier)
        was_noisy = not is_quiet(search, rank.priority)
        if was_noisy or not is_noisy:  # A noisy move's cutoff says little of quiet ones.
            _learn(search, ply, first + rank.index, side, -bonus, was_noisy)


@routine
def reward_last_move(search: Any, ply: int, depth: int, mover: int, is_surprise: bool) -> None:
    """No answer to it was good enough. That is news if one was expected, or the move came late."""
    last = frame_at(search.frames, ply - 1)
    if last.is_quiet and last.side != mover and (is_surprise or last.tried > _LATE):
        _learn_history(search, last.place, _bonus(search, depth))
        _learn_follow_ups(search, ply - 1, last.code, _bonus(search, depth))


@inlined
def learn_from_estimates(search: Any, ply: int, mover: int) -> None:
    """A quiet move that raises its player's estimate is worth trying early."""
    last = frame_at(search.frames, ply - 1)
    swing = last.side * mover * frame_at(search.frames, ply).estimate - last.estimate
    if last.is_quiet and swing == swing:
        share = max(min(swing / search.margin, 1.0), -1.0)
        _learn_history(search, last.place, int(share * _SWING_BONUS))
