"""Past the horizon: only noisy moves are searched, until the position is quiet enough to judge."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.alphabeta import corrections, leaves, nodes, ordering, pruning
from plywise.engines.alphabeta import transpositions as table
from plywise.engines.alphabeta.move_picker import for_the_table, next_move, table_move_among
from plywise.engines.alphabeta.scores import LOWEST, VOID, Score, below, negated, ordinal, seen_by
from plywise.engines.alphabeta.transpositions import AT_LEAST, NO_MOVE
from plywise.engines.run import path as paths
from plywise.engines.search import lines
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import routine

MAX_QUIESCENCE = 32


@routine
def quiescence(
    search: Any,
    ply: int,
    depth: int,
    first: int,
    alpha: Score,
    beta: Score,
    side: int,
    is_forced: bool,
) -> Score:
    """As `negamax`, for a `depth` of 0 or less. A mover who `is_forced` tries every move."""
    # 1. Limits and endings.
    is_settled, score = nodes.enter(search, ply, alpha, beta, side)
    if is_settled:
        return score
    uses_table = search.table and nodes.has_free_key(search)
    key = nodes.key_of(search, ply) if uses_table else (0, 0)
    is_settled, score = leaves.final_score(search, ply, paths.is_finished(search, ply, first))
    if is_settled:
        return seen_by(side, score)
    is_last = not search.quiescence or depth <= -MAX_QUIESCENCE or ply >= search.max_ply
    if is_last:
        return seen_by(side, (search.level, ordinal(leaves.estimate(search, ply))))

    # 2. The transposition table.
    known = table.probe(search, key, ply, side) if uses_table else table.nothing_known()
    if nodes.table_cuts_off(search, known, depth, alpha, beta):
        return known.score

    # 3. Standing pat: the estimate is a move that is always open.
    mover, alpha, beta = nodes.movers_window(search, ply, alpha, beta, side)
    first_alpha, level, estimate = alpha, mover * search.level, np.nan
    best, best_index = LOWEST, NO_MOVE
    tries_threats = not is_forced and pruning.tries_threats(search, ply, depth)
    if is_forced:
        count = paths.list_moves(search, ply, first)
    else:
        estimate = corrections.estimate(search, ply, mover)
        guess = pruning.refined_estimate(estimate, table.turned(known, side * mover))
        best = (level, ordinal(guess))
        if not below(best, beta) or not search.has_noise:
            return seen_by(side * mover, best)
        alpha = best if below(alpha, best) and search.pruning else alpha
        if tries_threats:
            count = paths.list_moves(search, ply, first)
        else:
            listed = rule.noisy_moves(search.rules, paths.onto_stack(search, ply, first))
            count = paths.admit(search, ply, first, listed)

    # 4. Each move in turn. A selective search skips some, once it has one that does not lose.
    table_move = table_move_among(search, known, first, count)
    for tried in range(count):
        index, priority, _ = next_move(
            search, ply, depth, first, count, tried, table_move, mover, False
        )
        move = paths.move_at(search, first + index)
        if tries_threats and ordering.priority_of(search, ply, first + index) <= 0:
            if not pruning.is_safe_threat(search, ply, move):
                continue
        elif search.selective and best[0] >= level:
            if is_forced and pruning.has_enough_evasions(search, tried, priority):
                break
            most = pruning.most_won(search, ply, move)  # Delta pruning.
            if most < 0 or most <= pruning.deficit_of(estimate, alpha, level):
                best = pruning.allowing_for(best, alpha, estimate + most)
                continue
        nodes.make_move(search, ply, first + index, mover, tried)
        low, high, threatens = negated(beta), negated(alpha), nodes.is_forced(search, ply + 1)
        score = negated(
            quiescence(search, ply + 1, depth - 1, first + count, low, high, -mover, threatens)
        )
        if paths.failed(search):
            return VOID
        if below(best, score):
            best, best_index = score, index
        if not below(score, beta):
            break
        if below(alpha, score) and best_index == index:
            lines.extend_line(search, ply, move)
            alpha = score if search.pruning else alpha

    # 5. Remember it, unless that would replace a much deeper entry.
    if uses_table and known.depth < depth + pruning.MUCH_DEEPER:
        bounds = nodes.bounds_of(best, first_alpha, beta)
        has_move = bounds & AT_LEAST and best_index != NO_MOVE
        move = for_the_table(search, first, best_index) if has_move else known.move
        table.store(search, key, ply, 0, best, bounds, move, mover)
    return seen_by(side * mover, best)
