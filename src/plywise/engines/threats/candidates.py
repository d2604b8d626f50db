"""The attacker's moves that are worth trying, each with what it takes from the budget.

A move costs about four for each halving of its chance of being the right one.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.threats import board, network
from plywise.engines.threats.board import (
    ATTACKER,
    BLOCK,
    DEFENDER,
    LONGEST,
    NO_POINT,
    ONES,
    THREES,
    TWOS,
    frame_at,
    move_at,
)
from plywise.runtime.kernels import (
    floats,
    inlined,
    int16s,
    lowest_bit,
    no_literal,
    record_type,
    record_view,
    routine,
    singles,
)

TALLY = record_type(("lines", np.int32), ("is_listed", np.int32))
_tally_at = record_view(TALLY)
(
    W_UNRELATED_FOUR,
    W_THREE,
    W_THREE_SLOPE,
    W_UNRELATED,
    W_GUIDED,
    W_FLOOR,
    W_NULL,
    W_STEP,
    W_MARGIN,
    W_SLOPE,
    W_BASE,
    W_JUDGED,
    W_T2,
    W_TD1,
    W_TD2,
    W_TREL,
) = range(16)


@inlined
def w(search: Any, n: int) -> float:
    return floats(search.tuning)[n]


@inlined
def _exactly(planes: Any, word: int, plane: int) -> int:
    return int(planes[BLOCK * word + plane] & ~planes[BLOCK * word + plane - 1])


@routine
def open_four_point(search: Any, ply: int, side: int) -> int:
    """One that makes two fours, with different gaps."""
    planes = board.planes_at(search, ply, side)
    for word in range(search.line_words):
        lines = planes[BLOCK * word + THREES]
        while lines:
            line, lines = 64 * word + lowest_bit(lines), lines & lines - 1
            one = board.other_gap(search, line, NO_POINT)
            two = board.other_gap(search, line, one)
            for point, gap in ((one, two), (two, one)):
                for part in range(word, search.line_words):
                    others = (
                        planes[BLOCK * part + THREES]
                        & board.through(search, point)[part]
                        & ~board.through(search, gap)[part]
                    )
                    if others:
                        return point
    return NO_POINT


@inlined
def _sort(search: Any, first: int, count: int) -> None:
    for index in range(first + 1, first + count):
        move = move_at(search.moves, index)
        point, score, node, at = move.point, move.score, move.node, index
        while at > first and move_at(search.moves, at - 1).score < score:
            later, earlier = move_at(search.moves, at), move_at(search.moves, at - 1)
            later.point, later.score, later.node, at = (
                earlier.point,
                earlier.score,
                earlier.node,
                at - 1,
            )
        move = move_at(search.moves, at)
        move.point, move.score, move.node = point, score, node


@routine
def order_replies(search: Any, ply: int, first: int, count: int, is_judged: bool) -> int:
    """The likeliest to hold come first, and fours last. Gives how many are no fours."""
    plain = 0
    for index in range(first, first + count):
        move = move_at(search.moves, index)
        point = no_literal(move.point)
        if board.count_through(search, ply, DEFENDER, THREES, point):
            move.score = -np.inf
            continue
        plain += 1
        if is_judged:
            board.defend_at(search, ply, point)
            move.score = network.judge(search, ply + 1)
            board.take_back(search, point)
        else:
            move.score = (
                3 * board.count_through(search, ply, ATTACKER, TWOS, point)
                + 2 * board.count_through(search, ply, DEFENDER, TWOS, point)
                + board.count_through(search, ply, ATTACKER, ONES, point)
            )
    _sort(search, first, count)
    return plain


@inlined
def _is_related(search: Any, ply: int, plane: int, point: int, stone: int) -> bool:
    planes, lines = board.planes_at(search, ply, ATTACKER), 0
    for word in range(search.line_words):
        lines |= (
            planes[BLOCK * word + plane]
            & board.through(search, point)[word]
            & board.through(search, stone)[word]
        )
    return lines != 0


@inlined
def _list_gaps(search: Any, ply: int, plane: int, first: int, least: int) -> int:
    """The points in so many of the attacker's lines of this plane, that are not yet listed."""
    planes, count = board.planes_at(search, ply, ATTACKER), 0
    for word in range(search.line_words):
        lines = _exactly(planes, word, plane)
        while lines:
            points, lines = (
                board.points_of(search, 64 * word + lowest_bit(lines)),
                lines & lines - 1,
            )
            for place in range(LONGEST):
                point = points[place]
                tally = _tally_at(search.tallies, point)
                tally.lines += board.is_empty(search, point)
                if tally.lines == least and not tally.is_listed:
                    move_at(search.moves, first + count).point, tally.is_listed = point, 1
                    count += 1
    return count


@routine
def list_threats(search: Any, ply: int, budget: int) -> int:
    frame = frame_at(search, ply)
    first = frame.first_move
    for point in range(search.points + 1):
        tally = _tally_at(search.tallies, point)
        tally.is_listed = tally.lines = 0
    fours = _list_gaps(search, ply, THREES, first, 1)
    for index in range(first, first + fours):
        move = move_at(search.moves, index)
        is_related = _is_related(search, ply, THREES, move.point, frame.last)
        move.score = 100 * is_related + board.count_through(search, ply, ATTACKER, TWOS, move.point)
    _sort(search, first, fours)
    for index in range(first, first + fours):
        move = move_at(search.moves, index)
        is_fertile = move.score % 100 > board.count_through(
            search, ply, ATTACKER, THREES, move.point
        )
        move.cost = (
            (move.score < 100) * w(search, W_UNRELATED_FOUR)
            + (index - first) // 2
            + 2 * (not is_fertile)
        )
    if budget < w(search, W_THREE):
        return fours
    is_threatened = open_four_point(search, ply, no_literal(DEFENDER)) != NO_POINT
    listed, threes, start = _list_gaps(search, ply, TWOS, first + fours, 2), 0, first + fours
    for index in range(start, start + listed):
        point = move_at(search.moves, index).point
        if is_threatened and not board.count_through(search, ply, DEFENDER, THREES, point):
            continue
        move = move_at(search.moves, start + threes)
        move.point, threes = point, threes + 1
        move.score = (
            board.count_through(search, ply, ATTACKER, ONES, point)
            + w(search, W_T2) * _tally_at(search.tallies, point).lines
            + w(search, W_TD1) * board.count_through(search, ply, DEFENDER, ONES, point)
            + w(search, W_TD2) * board.count_through(search, ply, DEFENDER, TWOS, point)
            + w(search, W_TREL) * _is_related(search, ply, TWOS, point, frame.last)
        )
    _sort(search, start, threes)
    for rank in range(threes):
        move = move_at(search.moves, start + rank)
        is_related = _is_related(search, ply, TWOS, move.point, frame.last)
        move.cost = (
            w(search, W_THREE)
            + w(search, W_THREE_SLOPE) * math.log2(rank + 1)
            + w(search, W_UNRELATED) * (not is_related)
        )
    return fours + threes


@routine
def list_judged(search: Any, ply: int, budget: int) -> int:
    """By the network's policy, once it has judged the position."""
    network.normalise(search)
    first, count = frame_at(search, ply).first_move, 0
    for slot in range(1, search.active_count + 1):
        logit = singles(search.logits)[slot]
        if logit > -12:
            move, count = move_at(search.moves, first + count), count + 1
            move.point, move.score = int16s(search.active)[slot], logit
    _sort(search, first, count)
    for rank in range(count):
        move = move_at(search.moves, first + rank)
        doubt = w(search, W_SLOPE) * min(-move.score, w(search, W_TD1) * math.log(rank + 1) + 1)
        if doubt > budget:
            return rank
        if board.count_through(search, ply, ATTACKER, THREES, move.point):
            move.cost = doubt + w(search, W_T2)
        elif board.count_through(search, ply, ATTACKER, TWOS, move.point) > 1:
            move.cost = doubt + w(search, W_BASE)
        else:
            move.cost = doubt + w(search, W_TD2)
    return count
