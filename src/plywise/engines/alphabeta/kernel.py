"""Alpha-beta for two players with opposed payoffs. With `pruning` off it is minimax.

Scores and windows are passed from the root player's side, and a node turns them to its own mover's.
So a player may move twice running, and the estimate is always the root player's own.
docs/search.md says what the table may and may not be trusted with.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.alphabeta import leaves, ordering, selective
from plywise.engines.alphabeta import transpositions as table
from plywise.engines.alphabeta.move_picker import NO_TABLE_MOVE, next_move
from plywise.engines.alphabeta.records import frame_at
from plywise.engines.alphabeta.scores import BEYOND, Score, amount, below, ordinal, seen_by
from plywise.engines.alphabeta.transpositions import AT_LEAST, AT_MOST, DECIDED, NO_MOVE, TO_THE_END
from plywise.engines.run import path as paths
from plywise.engines.search import lines
from plywise.runtime import kernels as rule
from plywise.runtime.kernels import inlined, routine

MAX_QUIESCENCE = 32
_VOID, _UNLISTED = (0, 0), -1


@inlined
def _is_trusted(search: Any, entry: Any, depth: int) -> bool:
    """Where repetition counts, another path may have another value: share only estimates."""
    exact = entry.depth == TO_THE_END or entry.flags & DECIDED
    return bool(
        entry.depth >= depth
        and (search.repetition == paths.ALLOWED or search.selective or not exact)
    )


@inlined
def _has_free_key(search: Any) -> bool:
    """A selective search takes positions that count as repeats to be worth the same."""
    return bool(search.selective and search.repetition == paths.DRAW)


@inlined
def _key_of(search: Any, ply: int) -> tuple[int, int]:
    """Its entry is fetched from memory meanwhile."""
    if _has_free_key(search):
        key = paths.key_at(search.keys, search.past + ply)
    else:
        rule.key(search.rules, (paths.state_at(search, ply), search.key))
        key = paths.key_at(search.key, 0)
    table.fetch_early(search, key.low ^ search.key_salt)
    return key.low ^ search.key_salt, key.high


@inlined
def _advance(search: Any, ply: int, index: int, sign: int) -> None:
    frame_at(search.frames, ply).code = (
        ordering.move_code(search, index, sign) if search.selective else 0
    )
    paths.advance(search, ply, paths.move_at(search, index))
    if _has_free_key(search):
        leaves.fetch_estimate(search, ply + 1)
        if search.table:
            _key_of(search, ply + 1)


@routine
def visit(search: Any, ply: int, depth: int, first: int, low: Score, high: Score) -> Score:
    """The score of the position at `ply`: exact inside the window, and a bound outside it."""
    # 1. Limits, endings by repetition, and lines that are longer than a win in hand.
    left_out, search.left_out = search.left_out, NO_TABLE_MOVE
    if paths.failed(search) or not paths.count_node(search):
        return _VOID
    lines.clear_line(search, ply)
    if leaves.is_drawn(search, ply):
        return leaves.draw(search)
    if search.selective and selective.mate_distance(search, ply, low, high):
        return low if low[0] > search.level else high
    state = paths.state_at(search, ply)
    frame = frame_at(search.frames, ply)
    is_whole = left_out == NO_TABLE_MOVE
    horizons = search.horizons
    repeats = search.repeats
    is_scout = low[0] == high[0] and low[1] + 1 == high[1]

    # 2. A threat that must be met is searched a ply further.
    is_forced = search.has_must_respond and rule.must_respond(search.rules, (state,)) != 0
    depth += (
        is_forced and is_whole and search.extensions and 0 <= depth < search.extension_limit - ply
    )

    # 3. Endings, and the horizon. A selective search may never need to list the moves.
    uses_table = (
        search.table
        and is_whole
        and (depth > 0 or _has_free_key(search))
        and not paths.failed(search)
    )
    key_low, key_high = _key_of(search, ply) if uses_table else (0, 0)
    if paths.failed(search):
        return _VOID
    count = (
        paths.list_moves(search, ply, first) if depth > 0 and not search.selective else _UNLISTED
    )
    if count == 0 or (count == _UNLISTED and paths.is_finished(search, ply, first)):
        return leaves.ending(search, ply)
    is_known, known = leaves.endgame(search, ply) if search.endgames else (False, _VOID)
    if is_known:
        return known
    if depth <= 0 and (not search.quiescence or depth <= -MAX_QUIESCENCE or ply >= search.max_ply):
        return search.level, ordinal(leaves.estimate(search, ply))

    # 4. The table. Its entry has time to arrive from memory while the estimate is made.
    is_estimated = not is_forced and (depth <= 0 or search.selective)
    estimate = leaves.estimate(search, ply) if is_estimated and search.selective else np.nan
    stored_move, known_bounds, known_depth = left_out, 0, 0
    if uses_table and table.look_up(search, key_low, key_high):
        entry = table.found(search)
        stored_move = NO_TABLE_MOVE if entry.move == NO_MOVE else entry.move
        known = table.stored_score(search, entry, ply)
        known_bounds, known_depth = entry.flags * (known[0] == search.level), entry.depth
        too_high = entry.flags & AT_LEAST and not below(known, high)
        too_low = entry.flags & AT_MOST and not below(low, known)
        if (too_high or too_low) and _is_trusted(search, entry, depth):
            search.horizons += entry.depth != TO_THE_END
            return known

    # 5. Whose move it is, and the window and the estimate from their side.
    mover = 0 if paths.failed(search) else rule.to_move(search.rules, (state,))
    if mover < 0:
        paths.fail(search, paths.SURPRISE)
    sign = 1 if mover == search.player else -1
    alpha, beta = (low, high) if sign > 0 else (seen_by(sign, high), seen_by(sign, low))
    first_alpha, best, level = alpha, (-BEYOND, 0), sign * search.level
    if is_estimated and not search.selective:
        estimate = leaves.estimate(search, ply)
    frame.estimate = sign * estimate
    guess = selective.refined_estimate(search, frame.estimate, sign, known, known_bounds)
    if paths.failed(search):
        return _VOID

    # 6. Past the horizon, quiescence goes on, with the estimate as a move that is always open.
    is_quiescent = depth <= 0 and not is_forced
    if is_quiescent:
        best = (level, ordinal(guess))
        if not below(best, beta) or not search.has_noise:
            return seen_by(sign, best)
        alpha = best if below(alpha, best) and search.pruning else alpha
        listed = rule.noisy_moves(
            search.rules, (state, paths.move_at(search, first), search.move_room - first)
        )
        count = paths.admit(search, ply, first, listed)

    # 7. A mover who is far ahead, or still ahead after passing, is not searched.
    elif search.selective and is_scout and is_whole and not is_forced and beta[0] == level:
        lead = guess - amount(beta[1])
        if selective.reverse_futility(search, ply, depth, lead):
            return search.level, ordinal(sign * (guess - lead / 2))
        left = selective.play_null_move(search, ply, depth, lead)
        frame_at(search.frames, ply + 1).expects_cutoff = not frame.expects_cutoff
        score = (
            seen_by(sign, visit(search, ply + 1, left, first, low, high)) if left >= 0 else alpha
        )
        if not below(score, beta):
            return seen_by(sign, score if score[0] == level else beta)

    # 8. A move that is much better than all the others is searched a ply further.
    is_singular = False
    if stored_move != NO_TABLE_MOVE and selective.may_be_singular(
        search, ply, depth, sign, known_bounds, known_depth
    ):
        bar, search.left_out, search.ply = (
            selective.bar_for_others(search, depth, sign, known),
            stored_move,
            ply,
        )
        is_singular = below(
            bar, visit(search, ply, (depth - 1) // 2, first, bar, (bar[0], bar[1] + 1))
        ) == (sign < 0)
        if not is_singular and not below(seen_by(sign, bar), beta):
            return bar
    if paths.failed(search):
        return _VOID
    if count == _UNLISTED:
        search.ply = ply
        count = paths.list_moves(search, ply, first)
    depth -= stored_move == NO_TABLE_MOVE and selective.internal_reduction(search, depth)

    # 9. Each move in turn. Those that promise nothing are skipped, once some move does not lose.
    table_move = (
        stored_move
        if search.ordering and stored_move < count and not is_quiescent
        else NO_TABLE_MOVE
    )
    best_index = NO_TABLE_MOVE
    is_hopeless = False  # Once one quiet move is, the order of the rest does not matter.
    for tried in range(not is_whole and table_move != NO_TABLE_MOVE, count):
        index, priority, learnt = next_move(
            search, ply, depth, first, count, tried, table_move, sign, is_hopeless
        )
        move = paths.move_at(search, first + index)
        may_skip = search.selective and best[0] >= level
        reduced = 0
        deficit = amount(alpha[1]) - frame.estimate if alpha[0] == level else np.nan
        if may_skip and not paths.failed(search):
            reduced = selective.before_playing(
                search, ply, depth, tried, move, priority, is_forced, deficit
            )
        if reduced == 0 and not paths.failed(search):
            _advance(search, ply, first + index, sign)
            if (
                search.selective
                and tried > 0
                and depth > 0
                and not is_forced
                and not paths.failed(search)
            ):
                reduced = selective.after_playing(
                    search,
                    ply,
                    depth,
                    tried,
                    priority,
                    learnt,
                    is_scout,
                    deficit if may_skip else np.nan,
                )
        if paths.failed(search):
            return _VOID
        if reduced == selective.SKIP_THE_REST:
            break
        if reduced < 0:
            is_hopeless |= reduced == selective.FUTILE and depth > 0
            best = (
                selective.allowing_for_futile(search, best, alpha, frame.estimate)
                if reduced == selective.FUTILE
                else best
            )
            continue

        # 10. Principal-variation search: show that a later move is no better, or search it in full.
        scouting = reduced > 0 or (search.ordering and tried > 0 and depth > 1 and not is_scout)
        while True:
            limit = (alpha[0], alpha[1] + 1) if scouting else beta
            left = depth - 1 - reduced + (is_singular and tried == 0)
            window = (alpha, limit) if sign > 0 else (seen_by(sign, limit), seen_by(sign, alpha))
            frame_at(search.frames, ply + 1).expects_cutoff = scouting or (
                is_scout and not frame.expects_cutoff
            )
            score = seen_by(sign, visit(search, ply + 1, left, first + count, window[0], window[1]))
            if paths.failed(search):
                return _VOID
            if not (scouting and below(alpha, score) and (reduced > 0 or below(score, beta))):
                break
            scouting, reduced, search.ply = reduced > 0 and not is_scout, 0, ply + 1
        if below(best, score):
            best, best_index = score, index
        if not below(score, beta):
            if search.ordering and depth > 0:
                ordering.reward(search, ply, first, index, tried, sign, depth)
            break
        if below(alpha, score) and best_index == index:
            lines.extend_line(search, ply, move)
            alpha = score if search.pruning else alpha

    # 11. Remember it. A score that repetition had a part in holds for this path alone.
    at_least, at_most = below(first_alpha, best), below(best, beta)
    is_shallow = (
        search.selective and depth + 3 <= known_depth and not (at_least and at_most and depth > 0)
    )
    if uses_table and not is_shallow and not paths.failed(search):
        if is_quiescent or (not at_least and (stored_move != NO_TABLE_MOVE or search.selective)):
            best_index = stored_move
        at_least, at_most = (at_least, at_most) if sign > 0 else (at_most, at_least)
        bounds = (AT_LEAST * at_least | AT_MOST * at_most) * (
            search.repeats == repeats or search.selective
        )
        draft = (
            TO_THE_END if search.horizons == horizons and not search.selective else max(depth, 0)
        )
        table.store(
            search, key_low, key_high, ply, draft, seen_by(sign, best), bounds, best_index & NO_MOVE
        )
    return seen_by(sign, best)
