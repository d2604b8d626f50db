"""Alpha-beta that changes no value, and so can prove one. With `pruning` off it is minimax."""

from __future__ import annotations

from typing import Any

from plywise.engines.alphabeta import leaves, nodes, ordering, sharing
from plywise.engines.alphabeta import transpositions as table
from plywise.engines.alphabeta.move_picker import table_move_among
from plywise.engines.alphabeta.quiescence import quiescence
from plywise.engines.alphabeta.scores import (
    LOWEST,
    VOID,
    Score,
    below,
    just_above,
    negated,
    seen_by,
)
from plywise.engines.alphabeta.transpositions import AT_LEAST, NO_MOVE, TO_THE_END
from plywise.engines.run import path as paths
from plywise.engines.search import lines
from plywise.runtime.kernels import routine


@routine
def negamax(
    search: Any, ply: int, depth: int, first: int, alpha: Score, beta: Score, side: int
) -> Score:
    """The score of the position at `ply`: exact inside the window, and a bound outside it.

    Its moves go on the stack at `first`.
    """
    # 1. The horizon, limits and endings.
    if depth <= 0:
        is_forced = nodes.is_forced(search, ply)
        return quiescence(search, ply, depth, first, alpha, beta, side, is_forced)
    horizons, repeats = search.horizons, search.repeats
    is_settled, score = nodes.enter(search, ply, alpha, beta, side)
    if is_settled:
        return score
    key = nodes.key_of(search, ply) if search.table else (0, 0)
    count = paths.list_moves(search, ply, first)
    is_settled, score = leaves.final_score(search, ply, count == 0)
    if is_settled:
        return seen_by(side, score)

    # 2. The transposition table.
    known = table.probe(search, key, ply, side) if search.table else table.nothing_known()
    if nodes.table_cuts_off(search, known, depth, alpha, beta):
        return known.score

    # 3. Each move in turn.
    is_scout = beta == just_above(alpha)
    mover, alpha, beta = nodes.movers_window(search, ply, alpha, beta, side)
    first_alpha, best, best_index = alpha, LOWEST, NO_MOVE
    table_move = table_move_among(search, known, first, count)
    for step in range(sharing.steps(search, depth, count)):
        tried = step if step < count else step - count
        index, _, _ = sharing.next_free_move(
            search, ply, depth, key, first, count, step, table_move, mover, False
        )
        if index == NO_MOVE:
            continue
        nodes.make_move(search, ply, first + index, mover, tried)

        # Principal-variation search: show that a later move is no better, or search it in full.
        is_scouting = search.ordering and tried > 0 and depth > 1 and not is_scout
        while True:
            low, high = negated(just_above(alpha) if is_scouting else beta), negated(alpha)
            score = negated(negamax(search, ply + 1, depth - 1, first + count, low, high, -mover))
            if paths.failed(search):
                return VOID
            if not (is_scouting and below(alpha, score) and below(score, beta)):
                break
            is_scouting, search.ply = False, ply + 1
        if below(best, score):
            best, best_index = score, index
        if not below(score, beta):
            if search.ordering:
                ordering.reward(search, ply, first, index, tried, mover, depth)
            break
        if below(alpha, score) and best_index == index:
            lines.extend_line(search, ply, paths.move_at(search, first + index))
            alpha = score if search.pruning else alpha

    # 4. Remember it. A score that repetition had a part in holds for this path alone.
    if search.table:
        bounds = nodes.bounds_of(best, first_alpha, beta)
        move = best_index if bounds & AT_LEAST or known.move == NO_MOVE else known.move
        draft = TO_THE_END if search.horizons == horizons else depth
        table.store(
            search, key, ply, draft, best, bounds * (search.repeats == repeats), move, mover
        )
    return seen_by(side * mover, best)
