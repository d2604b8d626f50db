"""Expectiminimax with Ballard's star pruning, for one player or two opposed.

Values are the root player's. A chance node keeps bounds on its mean, from the outcomes searched
and the bounds of the others, and stops once they are outside its window (Star1). Trying just one
move after each outcome first often gives a bound that is enough (Star2).
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.run import path as paths
from plywise.engines.search import lines
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import (
    floats,
    inlined,
    kernel,
    no_literal,
    record_type,
    record_view,
    routine,
)

ENTRY = record_type(
    *("key_low", "key_high"),
    *((name, np.float64) for name in ("low", "high")),
    ("depth", np.int16),
    ("met_horizon", np.int16),
    ("best", np.int32),  # The best move's place among the legal ones.
)
SEARCH = record_type(
    *("has_estimate", "has_priority", "orders", "all_moves", "player", "horizons"),
    ("bound", np.float64),  # What an infinite value counts as in a mean.
    *((name, np.float64) for name in ("floor", "ceiling", "value")),
    "broke_bounds",  # Whether an estimate was outside them, which voids the pruning.
    *("table", "table_size", "scratch"),
    "notes",  # Beside each move on the stack: its priority, or an outcome's bound.
    *("root_values", "root_exact", "root_best", "roots_done"),
    *lines.FIELDS,
    base=paths.PATH,
)
search_at, _entry_at = record_view(SEARCH), record_view(ENTRY)
_WHOLE, _FIRST_MOVE = range(2)
_TRIED = -np.inf
_SLACK = 1e-12
"""Windows are widened by this share of the range, so that rounding never cuts off a best move."""


@routine
def _leaf(search: Any, ply: int, finished: bool) -> float:
    if finished:
        paths.read_payoffs(search, ply)
        value = floats(search.payoffs)[search.player]
    else:
        search.leaves += 1
        search.horizons += 1
        value, state = search.draw_utility, paths.state_at(search, ply)
        if search.has_estimate and not paths.is_drawing(search, state):
            value = rule.evaluate(search.rules, (state, search.player))
    value = paths.finite(value, search.bound)
    if not search.floor <= value <= search.ceiling and not paths.failed(search):
        search.broke_bounds = 1
        paths.fail(search, paths.STOPPED)
    return float(value)


@inlined
def _rate_moves(search: Any, ply: int, depth: int, first: int, count: int, sign: int) -> None:
    """By the game's priority, or above large subtrees by the estimate after the move."""
    for index in range(first, first + count):
        move, rating = paths.move_at(search, index), 0.0
        if search.has_priority:
            rating = rule.move_priority(search.rules, paths.about(search, ply, move))
        elif search.has_estimate and depth > 2 and count > 1:
            paths.advance(search, ply, move)
            horizons, finished = search.horizons, paths.is_finished(search, ply + 1, first + count)
            rating, search.horizons = sign * _leaf(search, ply + 1, finished), horizons
        floats(search.notes)[index] = max(rating, -1e300)


@inlined
def _next_move(search: Any, first: int, count: int) -> int:
    notes, best = floats(search.notes), first
    for index in range(first, first + count):
        best = index if notes[index] > notes[best] else best
    notes[best] = _TRIED
    return best


@inlined
def _note_root(search: Any, index: int, value: float, is_exact: bool) -> None:
    floats(search.root_values)[index], floats(search.root_exact)[index] = value, is_exact
    search.roots_done += 1


@routine
def _visit(
    search: Any, ply: int, depth: int, first: int, alpha: float, beta: float, scope: int
) -> float:
    """The value, or if that is outside the window, a bound on it there.

    With `_FIRST_MOVE`, the mover tries only one move. If the answer is then no bound in their
    favour, it means nothing.
    """
    if not paths.count_node(search):
        return 0.0
    lines.clear_line(search, ply)
    if paths.is_drawn(search, ply):
        return float(search.draw_utility)
    depth = paths.with_draws(search, ply, depth)
    if depth == 0:
        return _leaf(search, ply, paths.is_finished(search, ply, first))
    hint, key_low, key_high, entry = -1, 0, 0, _entry_at(search.table, 0)
    if search.table_size:
        rule.key(search.rules, (paths.state_at(search, ply), search.scratch))
        key_low = paths.key_at(search.scratch, 0).low
        key_high = paths.key_at(search.scratch, 0).high
        entry = _entry_at(search.table, key_low & search.table_size - 1)
        if entry.key_low == key_low and entry.key_high == key_high:
            hint = entry.best
            fits = entry.depth == depth or (entry.depth < depth and not entry.met_horizon)
            if (
                fits
                and ply > 0
                and (entry.low >= beta or entry.high <= alpha or entry.low == entry.high)
            ):
                search.horizons += entry.met_horizon
                return float(entry.low if entry.low >= beta else entry.high)
    count = paths.list_moves(search, ply, first)
    if count == 0:
        return _leaf(search, ply, True)
    horizons, best = search.horizons, first
    mover = paths.to_move(search, ply)
    if mover < 0:
        count = paths.list_chances(search, ply, first)
        odds, notes, whole = floats(search.odds), floats(search.notes), no_literal(0)
        slack = _SLACK * (search.ceiling - search.floor)
        is_bounded = slack < np.inf
        # Each outcome's note is a bound on it: with `side` 1 from below, and with -1 from above.
        side, noted, left = 0, 0.0, 0.0
        for index in range(first, first + count):
            left += odds[index]
        if is_bounded and search.orders and depth > 1 and ply > 0:
            side = _side_of_outcomes(search, ply, first, count)
            side *= beta < search.ceiling if side > 0 else alpha > search.floor
        worst = search.floor if side > 0 else search.ceiling
        noted = left * worst if side else 0.0
        for index in range(first, first + count if side else 0):
            notes[index] = worst
            if odds[index] > 0:
                enough = (
                    worst + ((beta if side > 0 else alpha) - noted) / odds[index] + side * slack
                )
                paths.advance(search, ply, paths.move_at(search, index))
                low, high = (-np.inf, enough) if side > 0 else (enough, np.inf)
                notes[index] = _visit(
                    search, ply + 1, depth - 1, first + count, low, high, whole + _FIRST_MOVE
                )
                noted += odds[index] * (notes[index] - worst)
                if noted >= beta + slack if side > 0 else noted <= alpha - slack:
                    return float(noted - side * slack)
        value = 0.0
        for index in range(first, first + count):
            if odds[index] == 0:
                continue
            left -= odds[index]
            noted -= odds[index] * notes[index] if side else 0.0
            low, high, least, most = -np.inf, np.inf, -np.inf, np.inf
            if is_bounded and ply > 0:
                least = value + (noted if side > 0 else left * search.floor) - slack
                most = value + (noted if side < 0 else left * search.ceiling) + slack
                low, high = (alpha - most) / odds[index], (beta - least) / odds[index]
            paths.advance(search, ply, paths.move_at(search, index))
            outcome = _visit(search, ply + 1, depth - 1, first + count, low, high, whole)
            if ply == 0 and not paths.failed(search):
                _note_root(search, index, outcome, True)
            if outcome <= low:
                value = min(most + odds[index] * outcome, alpha)
                break
            if outcome >= high:
                value = max(least + odds[index] * outcome, beta)
                break
            value += odds[index] * outcome
    else:
        sign, value = 1 if mover == search.player else -1, -np.inf
        low, high = (alpha, beta) if sign > 0 else (-beta, -alpha)
        if search.orders:
            _rate_moves(search, ply, depth, first, count, sign)
            hint = search.root_best if ply == 0 else hint
            if 0 <= hint < count:
                floats(search.notes)[first + hint] = np.inf
        for tried in range(1 if scope == _FIRST_MOVE else count):
            index = _next_move(search, first, count) if search.orders else first + tried
            paths.advance(search, ply, paths.move_at(search, index))
            window = (low, high) if sign > 0 else (-high, -low)
            own = sign * _visit(
                search, ply + 1, depth - 1, first + count, window[0], window[1], no_literal(0)
            )
            if paths.failed(search):
                return 0.0
            if ply == 0:
                _note_root(search, index, own, own > low)
            if own > value:
                value, best = own, index
                lines.extend_line(search, ply, paths.move_at(search, index))
            if value >= high:
                break
            low = low if ply == 0 and search.all_moves else max(low, value)
        value *= sign
    if ply == 0:
        search.root_best = best
    if search.table_size and scope == _WHOLE and not paths.failed(search):
        entry.key_low, entry.key_high, entry.best = key_low, key_high, best - first
        entry.low, entry.high = (
            value if value > alpha else -np.inf,
            value if value < beta else np.inf,
        )
        entry.depth, entry.met_horizon = depth, search.horizons != horizons
    return float(value)


@routine
def _side_of_outcomes(search: Any, ply: int, first: int, count: int) -> int:
    """1 if the root player moves after every outcome, -1 if the opponent does, and else 0."""
    side = 0
    for index in range(first, first + count):
        if floats(search.odds)[index] == 0:
            continue
        paths.advance(search, ply, paths.move_at(search, index))
        if paths.is_over(search, ply + 1):
            return 0
        mover = paths.to_move(search, ply + 1)
        own = 1 if mover == search.player else -1
        if mover < 0 or side == -own:
            return 0
        side = own
    return side


@kernel("expectiminimax")
def search_root(address: int, depth: int) -> int:
    search = search_at(address, 0)
    search.roots_done = search.ply = 0
    ply = first = no_literal(0)
    search.value = _visit(search, ply, depth, first, -np.inf, np.inf, no_literal(_WHOLE))
    return 0
