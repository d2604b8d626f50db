"""The attacker's moves that are worth trying, each with what it takes from the budget.

A move costs more the less likely the network finds it, and the more replies it leaves.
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
    NO_POINT,
    ONES,
    THREES,
    TWOS,
    frame_at,
    move_at,
)
from plywise.runtime.kernels import (
    inlined,
    int16s,
    lowest_bit,
    no_literal,
    routine,
    singles,
)

FOURS_ONLY = 2
"""With no more budget than this, the network is not asked."""
_FOUR, _THREE, _QUIET = 1, 3, 7
_DOUBT, _BY_RANK, _LEAST_LOGIT = 4.0, 1.3, -12.0
"""A move's doubt is held to what its rank allows. Or the network would only confirm itself."""
_AFRESH, _BARREN, _RELATED = 2, 2, 100
"""For a four that is not in line with the last move, and one that makes nothing else. A score."""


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


@routine
def list_fours(search: Any, ply: int) -> int:
    """One that builds on the last move is free, so a chain of them is followed to its end."""
    frame, planes = frame_at(search, ply), board.planes_at(search, ply, ATTACKER)
    first, count = frame.first_move, 0
    for word in range(search.line_words):
        lines = planes[BLOCK * word + THREES]
        while lines:
            line, is_related = (
                64 * word + lowest_bit(lines),
                board.through(search, frame.last)[word] & lines & -lines != 0,
            )
            one, lines = board.other_gap(search, line, NO_POINT), lines & lines - 1
            for point in (one, board.other_gap(search, line, one)):
                at = first
                while at < first + count and move_at(search.moves, at).point != point:
                    at += 1
                move = move_at(search.moves, at)
                if at == first + count:
                    move.point, move.score, count = point, 0, count + 1
                move.score = max(
                    move.score,
                    _RELATED * is_related + board.count_through(search, ply, ATTACKER, TWOS, point),
                )
    _sort(search, first, count)
    for rank in range(count):
        move = move_at(search.moves, first + rank)
        is_barren = move.score % _RELATED == board.count_through(
            search, ply, ATTACKER, THREES, move.point
        )
        move.cost = _AFRESH * (move.score < _RELATED) + _BARREN * is_barren + rank // 2
    return count


@routine
def list_judged(search: Any, ply: int, budget: int) -> int:
    """By the network's policy, once it has judged the position."""
    network.normalise(search)
    first, count = frame_at(search, ply).first_move, 0
    for slot in range(1, search.active_count + 1):
        logit = singles(search.logits)[slot]
        if logit > _LEAST_LOGIT:
            move, count = move_at(search.moves, first + count), count + 1
            move.point, move.score = int16s(search.active)[slot], logit
    _sort(search, first, count)
    for rank in range(count):
        move = move_at(search.moves, first + rank)
        doubt = _DOUBT * min(-move.score, _BY_RANK * math.log(rank + 1) + 1)
        if doubt > budget:
            return rank
        if board.count_through(search, ply, ATTACKER, THREES, move.point):
            move.cost = doubt + _FOUR
        elif board.count_through(search, ply, ATTACKER, TWOS, move.point) > 1:
            move.cost = doubt + _THREE
        else:
            move.cost = doubt + _QUIET
    return count
