"""Selective search: negamax that cuts unpromising moves short, and so proves nothing."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.alphabeta import corrections, leaves, nodes, ordering, pruning, sharing
from plywise.engines.alphabeta import transpositions as table
from plywise.engines.alphabeta.move_picker import for_the_table, table_move_among
from plywise.engines.alphabeta.quiescence import quiescence
from plywise.engines.alphabeta.records import frame_at
from plywise.engines.alphabeta.scores import (
    LOWEST,
    VOID,
    Score,
    amount,
    below,
    just_above,
    negated,
    ordinal,
    seen_by,
)
from plywise.engines.alphabeta.transpositions import AT_LEAST, AT_MOST, EXACT, NO_MOVE
from plywise.engines.run import path as paths
from plywise.engines.search import lines
from plywise.runtime.kernels import routine


@routine
def selective(
    search: Any, ply: int, depth: int, first: int, alpha: Score, beta: Score, side: int
) -> Score:
    """As `negamax`. The search does without `search.excluded`, if that is a move."""
    # 1. Check extension, the horizon, limits and endings. The moves may never need listing.
    excluded, search.excluded = search.excluded, NO_MOVE
    is_whole, is_forced = excluded == NO_MOVE, nodes.is_forced(search, ply)
    depth += is_forced and is_whole and pruning.may_extend(search, ply, depth)
    if depth <= 0:
        return quiescence(search, ply, depth, first, alpha, beta, side, is_forced)
    is_settled, score = nodes.enter(search, ply, alpha, beta, side)
    if is_settled:
        return score
    uses_table = search.table and is_whole
    key = nodes.key_of(search, ply) if uses_table else (0, 0)
    is_settled, score = leaves.final_score(search, ply, paths.is_finished(search, ply, first))
    if is_settled:
        return seen_by(side, score)

    # 2. The transposition table, and the estimate.
    known = table.probe(search, key, ply, side) if uses_table else table.nothing_known(excluded)
    if nodes.table_cuts_off(search, known, depth, alpha, beta):
        return known.score
    is_scout, frame = beta == just_above(alpha), frame_at(search.frames, ply)
    mover, alpha, beta = nodes.movers_window(search, ply, alpha, beta, side)
    turn, level, child = side * mover, mover * search.level, frame_at(search.frames, ply + 1)
    known = table.turned(known, turn)
    if is_whole:
        frame.estimate = np.nan if is_forced else corrections.estimate(search, ply, mover)
        frame_at(search.frames, ply + 2).cutoffs = 0
        ordering.learn_from_estimates(search, ply, mover)

    # 3. Reverse futility and null move pruning, for a mover who is ahead.
    if is_scout and is_whole and not is_forced and beta[0] == level:
        guess = pruning.refined_estimate(frame.estimate, known)
        lead = guess - amount(beta[1])
        if pruning.reverse_futility(search, ply, depth, lead):
            return seen_by(turn, (level, ordinal(guess - lead / 2)))
        left = pruning.play_null_move(search, ply, depth, lead)
        if left >= 0:
            child.expects_cutoff, low, high = (
                not frame.expects_cutoff,
                negated(beta),
                negated(alpha),
            )
            score = negated(selective(search, ply + 1, left, first, low, high, -mover))
            if paths.failed(search):
                return VOID
            frame.code = 0  # The line that a later fault replays has no null move here.
            if not below(score, beta):
                return seen_by(turn, score if score[0] == level else beta)

    # 4. Singular extension of a move much better than all others, or multi-cut if they do as well.
    extension = 0
    if pruning.may_be_singular(search, ply, depth, known):
        bar, search.excluded = pruning.bar_for_others(search, depth, known), known.move
        paths.return_to(search, ply)
        low = (bar[0], bar[1] - (mover < 0))  # A tie goes to the root player's opponent.
        others = selective(search, ply, (depth - 1) // 2, first, low, just_above(low), mover)
        if not below(low, others):
            extension = 1 + (
                is_scout and pruning.is_doubly_singular(search, ply, depth, others, bar)
            )
        elif not below(bar, beta):
            return seen_by(turn, bar)
        else:  # With others nearly as good, a cutoff needs less proof.
            extension = -frame.expects_cutoff if below(known.score, beta) else -2
    depth -= known.move == NO_MOVE and pruning.internal_reduction(search, depth)

    # 5. Each move in turn. Those that promise nothing are skipped, once some move does not lose.
    paths.return_to(search, ply)
    count = paths.list_moves(search, ply, first)
    depth += is_whole and extension == 0 and pruning.is_only_answer(search, ply, depth, count)
    first_alpha, best, best_index = alpha, LOWEST, NO_MOVE
    table_move = table_move_among(search, known, first, count)
    is_hopeless = False  # Once one quiet move is, the order of the rest does not matter.
    for step in range(not is_whole and table_move != NO_MOVE, sharing.steps(search, depth, count)):
        tried = step if step < count else step - count
        is_late = is_hopeless or pruning.is_late(search, ply, depth, tried)
        index, priority, learnt = sharing.next_free_move(
            search, ply, depth, key, first, count, step, table_move, mover, is_late
        )
        if index == NO_MOVE:
            continue
        move, reduced = paths.move_at(search, first + index), 0
        deficit = pruning.deficit_of(frame.estimate, alpha, level) if best[0] >= level else np.nan
        if best[0] >= level and not is_forced:
            reduced = pruning.before_playing(search, ply, depth, tried, move, priority, deficit)
        if reduced == 0:
            nodes.make_move(search, ply, first + index, mover, tried)
            if tried > 0 and not is_forced:
                reduced = pruning.after_playing(
                    search, ply, depth, tried, priority, learnt, is_scout, deficit
                )
        if reduced == pruning.FUTILE:
            is_hopeless = True
            hope = frame.estimate + pruning.futility_margin(search, depth)
            best = pruning.allowing_for(best, alpha, hope)
        if reduced < 0:
            continue

        # Principal-variation search, and late move reductions: a surprise is searched again.
        is_scouting = reduced > 0 or (search.ordering and tried > 0 and depth > 1 and not is_scout)
        while True:
            left = depth - 1 - reduced + extension * (tried == 0)
            low, high = negated(just_above(alpha) if is_scouting else beta), negated(alpha)
            child.expects_cutoff = is_scouting or (is_scout and not frame.expects_cutoff)
            score = negated(selective(search, ply + 1, left, first + count, low, high, -mover))
            if paths.failed(search):
                return VOID
            if not (is_scouting and below(alpha, score) and (reduced > 0 or below(score, beta))):
                break
            is_scouting, reduced, search.ply = reduced > 0 and not is_scout, 0, ply + 1
        if below(best, score):
            best, best_index = score, index
        if not below(score, beta):
            frame.cutoffs += 1
            if search.ordering:
                ordering.reward(search, ply, first, index, tried, mover, depth)
            break
        if below(alpha, score) and best_index == index:
            lines.extend_line(search, ply, move)
            alpha = score

    # 6. Remember it, unless a mere bound would replace a much deeper entry.
    bounds = nodes.bounds_of(best, first_alpha, beta)
    if bounds == AT_MOST and is_whole:
        ordering.reward_last_move(search, ply, depth, mover, frame.expects_cutoff or not is_scout)
    if search.corrections and is_whole and not is_forced and best[0] == level:
        corrections.learn(search, ply, depth, best, bounds, first + best_index, mover)
    if uses_table and (bounds == EXACT or known.depth < depth + pruning.MUCH_DEEPER):
        move = for_the_table(search, first, best_index) if bounds & AT_LEAST else known.move
        table.store(search, key, ply, depth, best, bounds, move, mover)
    return seen_by(turn, best)
